"""A few parts and lanes, laid one at a time and never in conflict. It serves offline searches."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifecircuit.layout.db.claims import claim_of, entrance, exit_of
from lifecircuit.layout.db.records import HALF_BAND
from lifecircuit.library.block import Member
from lifecircuit.life.gliders import PERIOD, SAFE_CROSSING, SYMMETRIES, Glider

Bounds = tuple[int, int, int, int]  # of u, and then of v
FAR = 2000  # units: the length of a lane that leaves the sketch


class ConflictError(Exception):
    """What was to be added does not fit."""


class SketchLane(NamedTuple):
    start: Glider
    bounds: Bounds
    members: frozenset[Member]  # those that stand on it
    passing: bool  # it goes on to the next sketch of a row


@cache
def _bitmap(name: str, symmetry: int) -> NDArray[np.bool_]:
    squares = claim_of(name, symmetry).squares
    bitmap = np.zeros(np.ptp(squares, axis=0) + 1, bool)
    bitmap[*(squares - squares.min(axis=0)).T] = True
    return bitmap


@cache
def _outline(name: str, symmetry: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The empty squares at each end of each row."""
    bitmap = _bitmap(name, symmetry)
    return bitmap.argmax(axis=1), bitmap[:, ::-1].argmax(axis=1)


def bounds_of(member: Member) -> Bounds:
    u0, u1, v0, v1 = claim_of(*member[:2]).bounds
    u, v = member.x + member.y, member.x - member.y
    return u0 + u, u1 + u, v0 + v, v1 + v


def _shared(a: Bounds, b: Bounds) -> Bounds | None:
    if a[0] > b[1] or b[0] > a[1] or a[2] > b[3] or b[2] > a[3]:
        return None
    return max(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), min(a[3], b[3])


def _window(member: Member, own: Bounds, part: Bounds) -> NDArray[np.bool_]:
    rows = slice(part[0] - own[0], part[1] - own[0] + 1)
    return _bitmap(*member[:2])[rows, part[2] - own[2] : part[3] - own[2] + 1]


def _touches(member: Member, own: Bounds, run: SketchLane) -> bool:
    shared = _shared(own, run.bounds)
    return bool(shared and member not in run.members and _window(member, own, shared).any())


def at(glider: Glider, position: int) -> Glider:
    """The same glider, where its u or v is `position`."""
    along = glider.j if glider.heading & 1 else glider.i
    return glider.ahead((position - along) * (1 - (glider.heading & 2)))


def distance(start: Glider, end: Glider) -> int:
    return (end.i - start.i + end.j - start.j) * (1 - (start.heading & 2))


@cache
def _models(name: str, number: int, sends: bool) -> list[tuple[int, Glider]]:
    members = (Member(name, symmetry, 0, 0, 0) for symmetry in range(len(SYMMETRIES)))
    return [(m.symmetry, m.output(number) if sends else m.input(number)) for m in members]


def fitted(name: str, glider: Glider, number: int = 0, sends: bool = False) -> Iterator[Member]:
    """The part that takes this glider at an input, or sends it from an output, if one can."""
    for symmetry, model in _models(name, number, sends):
        di, dj = glider.i - model.i, glider.j - model.j
        if model.heading == glider.heading and (di + dj) % 2 == 0:
            yield Member(name, symmetry, (di + dj) // 2, (di - dj) // 2, glider.time - model.time)


@dataclass(slots=True)
class Sketch:
    members: dict[Member, Bounds] = field(default_factory=dict)
    runs: list[SketchLane] = field(default_factory=list)

    def copy(self) -> Sketch:
        return Sketch(dict(self.members), [*self.runs])

    def add(self, member: Member) -> Member:
        own = bounds_of(member)
        for other, theirs in self.members.items():
            shared = _shared(own, theirs)
            if shared and (_window(member, own, shared) & _window(other, theirs, shared)).any():
                raise ConflictError
        if any(_touches(member, own, run) for run in self.runs):
            raise ConflictError
        self.members[member] = own
        return member

    def lay(self, start: Glider, length: int, *members: Member, passing: bool = False) -> None:
        end = start.ahead(length)
        (u0, u1), (v0, v1) = sorted((start.i, end.i)), sorted((start.j, end.j))
        if start.heading & 1:
            bounds = u0 - HALF_BAND + 1, u0 + HALF_BAND, v0 + 1, v1
        else:
            bounds = u0 + 1, u1, v0 - HALF_BAND + 1, v0 + HALF_BAND
        run = SketchLane(start, bounds, frozenset(members), passing)
        for other in self.runs:
            if _shared(bounds, other.bounds) and run.members.isdisjoint(other.members):
                along_u, along_v = sorted((start, other.start), key=lambda g: g.heading & 1)
                late = at(along_u, along_v.i).time - at(along_v, along_u.j).time
                crosses = (start.heading ^ other.start.heading) & 1
                is_safe = SAFE_CROSSING <= late % PERIOD <= PERIOD - SAFE_CROSSING
                if not crosses or (run.members and other.members and not is_safe):
                    raise ConflictError
        if any(_touches(member, own, run) for member, own in self.members.items()):
            raise ConflictError
        self.runs.append(run)

    def reserve(self, start: Glider, length: int) -> None:
        """Keep room for a lane whose phase is not yet known."""
        self.lay(start, length)

    def release(self) -> None:
        self.runs = [run for run in self.runs if run.members]

    def join(self, source: Member, output: int, sink: Member, number: int = 0) -> None:
        """Lay the lane between two parts that are already there."""
        if distance(exit_of(source, output), entrance(sink, number)) < 0:
            raise ConflictError
        start = source.output(output)
        self.lay(start, distance(start, sink.input(number)), source, sink)

    def arrive(self, sink: Member, number: int = 0, passing: bool = False) -> None:
        self.lay(sink.input(number).ahead(-FAR), FAR, sink, passing=passing)

    def leave(self, source: Member, output: int = 0, passing: bool = False) -> None:
        self.lay(source.output(output), FAR, source, passing=passing)

    def pitch(self) -> int:
        """From this distance along v on, copies of it keep clear of each other."""
        low, high = np.full(4 * FAR, FAR), np.full(4 * FAR, -FAR)
        outlines = [(own, *_outline(*member[:2])) for member, own in self.members.items()]
        for (u0, u1, v0, v1), first, last in outlines + [
            (run.bounds, 0, 0) for run in self.runs if not run.passing
        ]:
            rows = slice(2 * FAR + u0, 2 * FAR + u1 + 1)
            low[rows] = np.minimum(low[rows], v0 + first)
            high[rows] = np.maximum(high[rows], v1 - last)
        return int((high - low).max()) + 1
