"""The pieces of a port whose times must agree exactly. Each is found once, and then slid about."""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from itertools import pairwise
from random import Random
from typing import NamedTuple

from lifecircuit.layout.discover.sketch import ConflictError, Sketch, at, fitted
from lifecircuit.library.block import Member
from lifecircuit.library.catalogue import parts
from lifecircuit.library.delay import MINUS_U as UP
from lifecircuit.library.delay import MINUS_V as ONWARD
from lifecircuit.library.delay import PLUS_U as DOWN
from lifecircuit.life.gliders import Glider

End = tuple[Member, int]
REFLECTORS = "bouncer", "buckaroo", "bumper", "pd-pair", "snark"
_VANISHES = [name for name in parts() if name.startswith("vanish")]
_DETOUR_TRIES, _DETOURS, _HEADS = 30_000, 16, 150


@cache
def _turns(heading: int, parity: int, onward: int) -> list[tuple[str, int]]:
    options = (m for name in REFLECTORS for m in fitted(name, Glider(heading, parity, 0, 0)))
    return [member[:2] for member in options if member.output().heading == onward]


@cache
def _junctions(heading: int, parity: int, other: int) -> list[tuple[str, int, int]]:
    return [
        (name, member.symmetry, side)
        for name in _VANISHES
        for side in range(2)
        for member in fitted(name, Glider(heading, parity, 0, 0), side)
        if member.input(1 - side).heading == other
    ]


def turn(random: Random, corner: Glider, heading: int) -> Member:
    options = _turns(corner.heading, (corner.i + corner.j) % 2, heading)
    return Member.taking(*random.choice(options), corner)


def crossing(random: Random, glider: Glider, heading: int) -> tuple[End, End]:
    """A junction with a new lane. Returns the glider's side of it, and the new lane's."""
    options = _junctions(glider.heading, (glider.i + glider.j) % 2, heading)
    name, symmetry, side = random.choice(options)
    member = Member.taking(name, symmetry, glider, side)
    return (member, side), (member, 1 - side)


def meeting(one: Glider, other: Glider) -> tuple[End, End]:
    """The junction in which just these two gliders vanish, by their sides of it."""
    one, other = (at(a, b.j if a.heading & 1 else b.i) for a, b in ((one, other), (other, one)))
    for name, symmetry, side in _junctions(one.heading, (one.i + one.j) % 2, other.heading):
        inputs = parts()[name].inputs
        if inputs[1 - side].time - inputs[side].time == other.time - one.time:
            member = Member.taking(name, symmetry, one, side)
            return (member, side), (member, 1 - side)
    raise ConflictError


def moved(member: Member, start: Glider, end: Glider) -> Member:
    """Moved and delayed as much as takes one glider to the other."""
    di, dj = end.i - start.i, end.j - start.j
    if (di + dj) % 2:
        raise ConflictError
    return member.transformed(0, (di + dj) // 2, (di - dj) // 2, end.time - start.time)


def lay_turns(sketch: Sketch, turns: list[Member]) -> None:
    for member in turns:
        sketch.add(member)
    for one, other in pairwise(turns):
        sketch.join(one, 0, other)


@cache
def detours(aside: int, later: int) -> list[list[Member]]:
    """The narrowest runs of four turns that lead a lane on, so many units aside and so late."""
    random, found = Random(0), {}
    for _ in range(_DETOUR_TRIES):
        start, way = Glider(ONWARD, random.randrange(2), 0, 0), random.choice((UP, DOWN))
        turns = [turn(random, start, way)]
        turns.append(turn(random, turns[0].output().ahead(random.randint(18, 38)), ONWARD))
        turns.append(turn(random, turns[1].output().ahead(random.randint(20, 52)), way ^ 2))
        turns.append(turn(random, at(turns[2].output(), start.i + aside), ONWARD))
        if at(turns[3].output(), 0).time == later:
            with suppress(ConflictError):
                lay_turns(sketch := Sketch(), turns)
                sketch.arrive(turns[0], passing=True)
                sketch.leave(turns[3], passing=True)
                found[tuple(turns)] = sketch.pitch()
    return [list(turns) for turns in sorted(found, key=found.__getitem__)[:_DETOURS]]


class Head(NamedTuple):
    """The loop turns twice at inverters. On the `leg` between them the fork's first lane can shoot
    it down, which writes a 1. The later lane turns to meet it after both, which writes a 0."""

    leg: End
    reflector: Member
    down: End  # the second inverter, by the side of its gun
    cleared: End

    def slid(self, start: Glider, end: Glider, onward: int) -> Head:
        """The last two junctions also move so many units along the row."""
        further = Glider(ONWARD, end.i, end.j, end.time).ahead(onward)
        return Head(
            (moved(self.leg[0], start, end), self.leg[1]),
            moved(self.reflector, start, end),
            (moved(self.down[0], start, further), self.down[1]),
            (moved(self.cleared[0], start, further), self.cleared[1]),
        )

    def lay(self, sketch: Sketch, fork: Member) -> None:
        leg, reflector, down, cleared = self
        for member in (leg[0], reflector, down[0], cleared[0]):
            sketch.add(member)
        sketch.join(fork, 1, *other_side(leg))
        sketch.join(fork, 2, reflector)
        sketch.join(reflector, 0, *other_side(cleared))
        sketch.join(*leg, *other_side(down))
        sketch.join(*down, *cleared)
        sketch.leave(*cleared)


def other_side(end: End) -> End:
    return end[0], 1 - end[1]


@cache
def heads() -> tuple[Member, list[Head]]:
    """A fork that takes a strobe from below, and heads for it."""
    random, found = Random(0), dict[Head, None]()
    forks = (m for parity in range(2) for m in fitted("fork-4l", Glider(UP, parity, 0, 0), 1))
    fork = next(member for member in forks if member.input(0).heading == ONWARD)
    while len(found) < _HEADS:
        _, leg = crossing(random, fork.output(1).ahead(random.randint(80, 81)), ONWARD)
        passing = leg[0].output(leg[1])
        _, down = crossing(random, passing.ahead(random.randint(60, 61)), DOWN)
        reflector = turn(random, at(fork.output(2), passing.i + random.randint(24, 36)), ONWARD)
        with suppress(ConflictError):
            _, cleared = meeting(reflector.output(), down[0].output(down[1]))
            (head := Head(leg, reflector, down, cleared)).lay(sketch := Sketch(), fork)
            sketch.arrive(*leg)
            found[head] = None
    return fork, list(found)
