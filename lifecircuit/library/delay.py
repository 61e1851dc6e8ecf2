"""Delay lines: one lane, folded by U-turns into a block.

A short line is a serpentine. A long one is a weave: a serpentine along u, and then another along v
that is laid over it. Lanes stand 30 apart, which a glider flies in half a slot. So if the two
layers are half a slot out of step at one crossing, they are at all of them.

A U-turn that is moved out by one pitch adds exactly one slot, and the ports stay as they are.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from lifecircuit.library.block import Block, Delay, Member, Port
from lifecircuit.library.catalogue import parts
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT, PERIOD, SYMMETRIES, Glider

PITCH = PERIOD // 2 // GENERATIONS_PER_UNIT
SLACK = 8  # a line can lose so many slots and stay inside its outline
_LONGEST_HAIRPIN = 17  # slots; wires take so many of these that two lanes hold the rest
_LONGEST_SERPENTINE = 63  # slots; a longer line is smaller as a weave
_MARGINS = 110  # units that the U-turns of both sides add to a lane's length
PLUS_U, PLUS_V, MINUS_U, MINUS_V = range(4)
# One of the two turns each way at any corner. In this order they make U-turns that interlock.
_CHEAPEST = ("bouncer", "buckaroo")


class Folds(NamedTuple):
    """The lanes along each axis, and the pitches by which their far U-turns move out in all."""

    along_u: int
    along_v: int  # none in a serpentine
    longer_u: int
    longer_v: int = 0


def delay_line(slots: int, nominal: int) -> Block:
    """A line whose latency is at most `slots` slots, and less than one slot short of that.

    All lines of one `nominal` have the same ports, apart from whole slots at the output.
    """
    if slots < shortest_delay(nominal):
        raise ValueError(f"a line of nominally {nominal} slots cannot be as short as {slots}")
    folds = _choose(slots, nominal)
    return (_weave(folds) if folds.along_v else _serpentine(folds)).block()


def shortest_delay(nominal: int) -> int:
    """The least `slots` that `delay_line` takes."""
    if nominal > _LONGEST_SERPENTINE:
        return _bare_slots(3, 3)
    return _bare_slots(_serpentine_lanes(nominal), 0)


def _serpentine_lanes(nominal: int) -> int:
    return 2 if nominal <= _LONGEST_HAIRPIN else 2 * round((nominal / 5) ** 0.5)


def _bare_slots(along_u: int, along_v: int) -> int:
    return along_u * along_v + along_u + along_v + 1 if along_v else along_u


def _choose(slots: int, nominal: int) -> Folds:
    if nominal <= _LONGEST_SERPENTINE:
        lanes = _serpentine_lanes(nominal)
        return Folds(lanes, 0, slots - _bare_slots(lanes, 0))
    full = _smallest_weave(nominal, nominal - SLACK)
    if slots < _bare_slots(full.along_u, full.along_v):
        return _smallest_weave(slots, slots)
    longer = slots - _bare_slots(full.along_u, full.along_v)
    share = max(slots - nominal, 0) // 2
    longer_v = min(full.longer_v + share, longer)
    return Folds(full.along_u, full.along_v, longer - longer_v, longer_v)


@cache
def _smallest_weave(slots: int, most_bare: int) -> Folds:
    """A line may be turned any way, so it needs a square: the longer side counts first."""
    options = []
    lanes = range(3, int(2 * slots**0.5), 2)
    for along_u, along_v in ((u, v) for u in lanes for v in lanes):
        longer = slots - _bare_slots(along_u, along_v)
        if not slots - most_bare <= longer <= 4 * (along_u + along_v) + SLACK:
            continue
        for rows in range(longer // (along_v // 2) + 1):
            longer_v = rows * (along_v // 2)
            columns = -(-(longer - longer_v) // (along_u // 2 + 1))
            width = PITCH * (along_v - 1 + columns) + _MARGINS + PITCH // 2
            height = PITCH * (along_u - 1 + rows) + _MARGINS
            folds = Folds(along_u, along_v, longer - longer_v, longer_v)
            options.append((max(width, height), width * height, folds))
    return min(options)[2]


def shares(total: int, count: int) -> list[int]:
    """Later U-turns stand further out, since only so do neighbours clear each other."""
    return [(total + index) // count for index in range(count)]


@cache
def _reflector(names: tuple[str, ...], heading: int, parity: int, onward: int) -> tuple[str, int]:
    for name in names:
        part = parts()[name]
        for symmetry in range(len(SYMMETRIES)):
            arriving = part.inputs[0].transformed(symmetry)
            leaving = part.outputs[0].glider.transformed(symmetry)
            fits = (arriving.i + arriving.j) % 2 == parity
            if fits and (arriving.heading, leaving.heading) == (heading, onward):
                return name, symmetry
    raise AssertionError("no reflector suits the corner")


class Path:
    """Follows one glider, and puts a reflector at each of its corners."""

    def __init__(self, glider: Glider):
        self.glider = glider
        self.members: list[Member] = []

    def turn(self, position: int, onward: int, names: tuple[str, ...] = _CHEAPEST) -> None:
        """Fly on until u or v is `position`."""
        glider = self.glider
        glider = glider.ahead(abs(position - (glider.i, glider.j)[glider.heading & 1]))
        name, symmetry = _reflector(names, glider.heading, (glider.i + glider.j) % 2, onward)
        self.members.append(Member.taking(name, symmetry, glider))
        self.glider = self.members[-1].output()

    def block(self) -> Block:
        latency, last = self.glider.time - self.members[0].input().time, len(self.members) - 1
        delays = (Delay(0, 0, latency, latency),)
        return Block(tuple(self.members), (Port(0, 0),), (Port(last, 0),), delays)


def _along_u(far_ends: list[int]) -> Path:
    """Pairs of lanes, out and back, and the turn towards the next pair."""
    near = -PITCH - 1
    path = Path(Glider(PLUS_V, near, 0, 0))
    for pair, far in enumerate(far_ends):
        path.turn(2 * PITCH * pair, PLUS_U)
        path.turn(far, PLUS_V)
        path.turn(2 * PITCH * pair + PITCH, MINUS_U)
        path.turn(near, PLUS_V)
    return path


def _serpentine(folds: Folds) -> Path:
    return _along_u([PITCH * share for share in shares(folds.longer_u, folds.along_u // 2)])


def _wobble(pair: int) -> int:
    """A far U-turn is in step one unit further out, but its corner has to be an even one."""
    return 2 * (pair % 2)


def _weave(folds: Folds) -> Path:
    pairs_u, pairs_v = folds.along_u // 2, folds.along_v // 2
    right, top = 2 * PITCH * pairs_v + 1, 2 * PITCH * pairs_u
    *first_shares, last_share = shares(folds.longer_u, pairs_u + 1)
    far = right - 1 + PITCH
    path = _along_u(
        [far + PITCH * share + _wobble(pair) for pair, share in enumerate(first_shares)]
    )
    path.turn(top, PLUS_U)
    # Three turns lead to the second layer, half a slot out of step. They also make up for a
    # wobble that is left over: the pd-pair is 20 generations slower than the buckaroo.
    left_over = pairs_u % 2 + pairs_v % 2
    path.turn(far + PITCH * last_share + (18, 14, 20)[left_over], PLUS_V)
    path.turn(top + PITCH, MINUS_U, ("pd-pair",) if left_over == 1 else _CHEAPEST)
    path.turn(right, MINUS_V)
    for pair, share in enumerate(shares(folds.longer_v, pairs_v)):
        lane = right - 2 * PITCH * pair
        path.turn(-PITCH - 1, MINUS_U)
        path.turn(lane - PITCH, PLUS_V)
        path.turn(top + PITCH * (1 + share) + _wobble(pair), MINUS_U)
        # Where the two rows of U-turns meet, only the snark is short enough.
        path.turn(lane - 2 * PITCH, MINUS_V, ("snark",) if pair == pairs_v - 1 else _CHEAPEST)
    path.turn(-PITCH - 1, MINUS_U)
    return path
