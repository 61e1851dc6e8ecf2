"""The smallest blocks: one part, with the gun and eaters that it needs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product

from lifecircuit.layout.db.claims import band, claim_of, entrance, exit_of
from lifecircuit.layout.db.scale import NEAR
from lifecircuit.library.block import Block, Delay, Member, Port
from lifecircuit.library.catalogue import parts
from lifecircuit.library.part import Kind, Part
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD, SYMMETRIES, Glider
from lifecircuit.life.pattern import Cells

Blocks = tuple[Block, ...]
End = tuple[Glider, int]  # where a lane leaves a claim, and whether forwards (1) or backwards (-1)

_CLEAR_RUN = 60  # that a part's gun and eaters leave free on its other lanes
# A switch has a glider in it half the time, so some stand half a slot further out.
_SWITCH_GAPS = [start + odd for start in (0, PERIOD // PACE // 2) for odd in range(2)]


def keys_of(squares: Cells) -> set[complex]:
    return set((squares[:, 0] + 1j * squares[:, 1]).tolist())


@cache
def _claimed(name: str, symmetry: int) -> set[complex]:
    return keys_of(claim_of(name, symmetry).squares)


def squares_of(member: Member) -> set[complex]:
    shift = complex(member.x + member.y, member.x - member.y)
    return {key + shift for key in _claimed(*member[:2])}


def _fitted(name: str, glider: Glider, way: int) -> Iterator[Member]:
    """The part whose claim takes (`way` 1) or sends (-1) this glider just here, if one can."""
    for symmetry in range(len(SYMMETRIES)):
        own = (entrance if way > 0 else exit_of)(Member(name, symmetry, 0, 0, 0), 0)
        di, dj = glider.i - own.i, glider.j - own.j
        if own.heading == glider.heading and (di + dj) % 2 == 0:
            yield Member(name, symmetry, (di + dj) // 2, (di - dj) // 2, glider.time - own.time)


def _terminals(end: End, taken: set[complex]) -> list[Member]:
    """The nearest eater or gun for a lane, in each of its two mirror images."""
    glider, way = end
    found: dict[int, Member] = {}
    for gap in range(NEAR):
        for member in _fitted("eater" if way > 0 else "gun", glider.ahead(way * gap), way):
            if member.symmetry not in found and taken.isdisjoint(squares_of(member)):
                found[member.symmetry] = member
        if len(found) == 2 or (found and way > 0):  # an eater is as wide as its lane either way
            break
    return list(found.values())


@cache
def _completed(part: Part, gun: int | None, used: frozenset[int]) -> list[tuple[Member, ...]]:
    """A junction with a gun on one input, and an eater on each output that is not `used`."""
    core = Member(part.name, 0, 0, 0, 0)
    certain = 0 if gun is None else 1 << gun
    ends = [((entrance(core, number), -1), number == gun) for number in range(2)]
    ends += [
        ((exit_of(core, number), 1), output.when not in used)
        for number, output in enumerate(part.outputs)
        if output.when & certain == certain
    ]
    return with_terminals((core,), ends)


def with_terminals(
    members: tuple[Member, ...], ends: Sequence[tuple[End, bool]]
) -> list[tuple[Member, ...]]:
    """Each way to put a gun or an eater on the ends that are marked, clear of the others."""
    groups = [members]
    for end in (end for end, closed in ends if closed):
        lanes = [keys_of(band(*other, _CLEAR_RUN)) for other, _ in ends if other != end]
        groups = [
            (*group, terminal)
            for group in groups
            for terminal in _terminals(end, set().union(*lanes, *map(squares_of, group)))
        ]
    return groups


def _timed(members: tuple[Member, ...], inputs: Sequence[Port], outputs: Sequence[Port]) -> Block:
    delays = []
    for (i, one), (o, other) in product(enumerate(inputs), enumerate(outputs)):
        delay = members[0].output(other.number).time - members[0].input(one.number).time
        delays.append(Delay(i, o, delay, delay))
    return Block(members, tuple(inputs), tuple(outputs), tuple(delays))


def _of_kind(kind: Kind) -> list[Part]:
    return [part for part in parts().values() if part.kind is kind]


def _numbers(part: Part) -> dict[int, int]:
    return {output.when: number for number, output in enumerate(part.outputs)}


@cache
def reflectors() -> Blocks:
    """The smallest of each timing."""
    largest_first = sorted(_of_kind(Kind.REFLECTOR), key=lambda part: -len(part.cells))
    blocks = (
        _timed((Member(part.name, 0, 0, 0, 0),), [Port(0, 0)], [Port(0, 0)])
        for part in largest_first
    )
    return tuple({block.delays: block for block in blocks}.values())


@cache
def inverters() -> Blocks:
    """The signal shoots down a gun's stream, whose survivors leave at right angles."""
    return tuple(
        _timed(members, [Port(0, 1 - gun)], [Port(0, _numbers(part)[1 << gun], True)])
        for part in _of_kind(Kind.JUNCTION)
        if 3 not in _numbers(part)
        for gun in range(2)
        for members in _completed(part, gun, frozenset([1 << gun]))
    )


@cache
def slow_turns() -> Blocks:
    """A gun feeds a fork, whose third lane turns the signal more than half a slot late."""
    fork = parts()["fork-4l"]
    return tuple(
        _timed(members, [Port(0, 0)], [Port(0, _numbers(fork)[3])])
        for members in _completed(fork, 1, frozenset([3]))
    )


@cache
def splitters() -> Blocks:
    blocks = []
    for part in _of_kind(Kind.JUNCTION):
        numbers = _numbers(part)
        for gun in range(0 if 3 not in numbers else 1 if part.needs_a else 2):
            groups = _completed(part, gun, frozenset([1 << gun, 3]))
            for members, inverted, order in product(groups, (False, True), (1, -1)):
                copies = [Port(0, numbers[3], inverted), Port(0, numbers[1 << gun], not inverted)]
                blocks.append(_timed(members, [Port(0, 1 - gun, inverted)], copies[::order]))
    return tuple(blocks)


@cache
def gates(minterms: tuple[int, ...]) -> Blocks:
    """Every junction, in every polarity of its inputs, that gives these minterms."""
    blocks = []
    for part in _of_kind(Kind.JUNCTION):
        numbers = _numbers(part)
        for side, flips in product(range(0 if part.needs_a else 2), range(4)):
            present = [minterm ^ flips for minterm in minterms]
            whens = [(mask & 1) << side | (mask >> 1) << 1 - side for mask in present]
            if all(when in numbers for when in whens):
                inputs = [Port(0, side, bool(flips & 1)), Port(0, 1 - side, bool(flips & 2))]
                outputs = [Port(0, numbers[when]) for when in whens]
                groups = _completed(part, None, frozenset(whens))
                blocks += [_timed(members, inputs, outputs) for members in groups]
    return tuple(blocks)


@cache
def guns() -> Blocks:
    return (Block((Member("gun", 0, 0, 0, 0),), (), (Port(0, 0),)),)


@cache
def switches() -> Blocks:
    """A gun, and in front of it the eater that is taken away for a 1."""
    gun = Member("gun", 0, 0, 0, 0)
    return tuple(
        Block((gun, eater), (), (Port(1, 0),))
        for gap in _SWITCH_GAPS
        for eater in _fitted("eater", exit_of(gun, 0).ahead(gap), 1)
        if squares_of(gun).isdisjoint(squares_of(eater))
    )


@cache
def eaters(any_polarity: bool) -> Blocks:
    block = Block((Member("eater", 0, 0, 0, 0),), (Port(0, 0),), ())
    return (block, replace(block, inputs=(Port(0, 0, True),)))[: 1 + any_polarity]


def lamp(name: str) -> Block:
    return Block((Member(name, 0, 0, 0, 0),), (Port(0, 0),), ())
