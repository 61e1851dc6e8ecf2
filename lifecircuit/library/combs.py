"""Combs: the folded lanes that hold the loops of a bank, one for each quad of ports.

A full lane cannot be crossed, so a comb is a serpentine. Its teeth point along +u and follow each
other along -v. They end at the two short sides of a right-angled triangle, whose long side is the
v axis. Where the triangle is low, a comb is wider than its quad. It then reaches along the row,
behind the next quad, whose own comb makes way.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count, pairwise
from typing import NamedTuple, TypeVar

from lifecircuit.library.block import Member
from lifecircuit.library.delay import MINUS_U, MINUS_V, PLUS_U, PLUS_V, Path
from lifecircuit.library.quads import REFLECTOR, Quad, slid
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD

PITCH = 27  # between lanes: the least at which one passes the reflector that begins the next
_BODIES = 47  # between two corners whose reflectors face each other
_LEAST_JOG = 30
_CLASHES = range(6, 26)  # differences in length at which the reflectors of two teeth touch

_Found = TypeVar("_Found")


class Side(NamedTuple):
    """The lane on one side of a comb. It may jog from the quad's column to the comb's."""

    near: int
    far: int
    row: int = 0  # of the jog
    tip: int = 0  # the row at which the tooth of the next comb ends

    def mirrored(self, axis: int) -> Side:
        return Side(axis - self.near, axis - self.far, self.row, self.tip)


class Comb(NamedTuple):
    quad: Quad
    start: Side
    end: Side
    columns: tuple[int, ...]  # of its lanes, in the order of flight
    rows: tuple[int, ...]  # of the U-turns between them, far and near by turns

    def mirrored(self, axis: int) -> Comb:
        columns = tuple(axis - column for column in reversed(self.columns))
        sides = self.end.mirrored(axis), self.start.mirrored(axis)
        return Comb(self.quad, *sides, columns, self.rows[::-1])


def _rounded(row: int, like: int) -> int:
    return row + (row - like) % 2


class Combs:
    """For ports that stand at u = `depth`. A buckaroo turns one way at odd corners and the other
    way at even ones, so every lane of one heading has the same parity."""

    def __init__(self, quads: tuple[Quad, ...], depth: int, lap: int) -> None:
        self._quads, self._depth, self._lap = quads, depth, lap
        starts = [quad.start.input() for quad in quads]
        self._left = quads[0].end.input().j
        right = max(*(s.j for s in starts), *(self._left + q.pitch - PITCH for q in quads))
        self._width = _rounded(right, starts[0].j) - self._left
        self._floor = depth + max(start.i for start in starts) + _BODIES
        self._length = PERIOD * lap // PACE  # of a loop, in units
        self._farthest = self._floor + self._length  # a single tooth would be shorter

    def fit(self) -> bool:
        """Whether the lap is long enough for any comb."""
        right = self._left + self._width
        return bool(self._comb(Side(right, right), lambda _: self._farthest, False, self._left))

    def in_rectangle(self, number: int) -> list[Comb]:
        """The shortest combs for so many quads, from the lowest v."""
        step, right = self._width + PITCH, self._left + self._width
        start = Side(right, right)
        _, comb = _least(
            lambda top: self._comb(start, lambda _: top, False, self._left), self._farthest
        )
        return [comb.mirrored(0).mirrored(step * n) for n in range(number)]

    def in_triangle(self, number: int) -> list[Comb]:
        """Those that fit the lowest one. Jogs are made only if they lower it."""
        highest = number * (self._width + PITCH) + 2 * self._floor
        while not self._row(number, 0, highest) and highest < number * self._width + self._farthest:
            highest *= 2
        height, combs = _least(partial(self._row, number, 0), highest)
        for jogs in range(1, max(number // 2, 2)):
            if self._row(number, jogs, height - PITCH):
                height, combs = _least(partial(self._row, number, jogs), height - PITCH)
        return combs

    def _row(self, number: int, jogs: int, height: int) -> list[Comb] | None:
        """One half is laid from the middle outwards, and the other is its mirror image. So many
        combs next to the outermost may make way for it. A lone comb may spread instead."""
        right = _rounded(height, self._left + self._width)
        axis, combs = 2 * right + PITCH, list[Comb]()
        if number == 1:
            widest = axis - self._floor - 2 * _BODIES
            right = _rounded(max(right + self._width // 2, widest * jogs), right)
        start = Side(right, right)
        for beyond in reversed(range(max(number // 2, 1))):
            may_jog = 0 < beyond <= jogs
            comb = self._comb(start, lambda v: min(v, axis - v), may_jog, self._floor - _BODIES)
            if not comb:
                return None
            combs.append(comb)
            near, far, row, _ = comb.end
            start = Side(near - PITCH, far - PITCH, row + _BODIES, comb.rows[-1])
        return combs[::-1] + [comb.mirrored(axis) for comb in combs if number > 1]

    def _comb(
        self, start: Side, edge: Callable[[int], int], may_jog: bool, least: int
    ) -> Comb | None:
        """The one with the fewest teeth. Its quad does not reach below the column `least`."""
        room = 4 * self._floor  # more than the port and its links can hold
        for teeth in count(1):
            narrowest = start.far - PITCH * (2 * teeth - 1)
            near = min(start.near - self._width, narrowest)
            if near < least:
                return None
            room += 2 * (edge(narrowest) + PITCH - self._floor)
            if room + 2 * (max(start.near, start.far) - near) < self._length:
                continue
            for far in {narrowest: 0, near: 0} if may_jog else [near]:
                if not 0 < far - near < _LEAST_JOG:
                    end = Side(near, far, self._floor_at(start, far))
                    if comb := self._stretched(start, end, teeth, edge):
                        return comb
        raise AssertionError

    def _floor_at(self, start: Side, column: int) -> int:
        """The nearest row for a lane along -v that begins in this column."""
        is_covered = start.near < start.far and column + _BODIES > start.near
        return _rounded(start.row + _BODIES if is_covered else self._floor, self._floor)

    def _stretched(
        self, start: Side, end: Side, teeth: int, edge: Callable[[int], int]
    ) -> Comb | None:
        """With its teeth as even as the edge allows, if they can make each loop a lap long."""
        columns = (*range(start.far, start.far - PITCH * (2 * teeth - 1), -PITCH), end.far)
        floors = [self._floor_at(start, column) for column in (start.far, *columns[1::2])]
        jogs = [abs(side.far - side.near) for side in (start, end) if side.far != side.near]
        corners = 4 * teeth - 2 + 2 * len(jogs)
        if not (quad := next((q for q in self._quads if q.closes_with(corners)), None)):
            return None
        leaving, arriving = quad.start.output(), quad.end.input()
        time = PERIOD * self._lap + arriving.time - leaving.time - corners * quad.late
        along_v = start.near - end.near - leaving.j + arriving.j + start.far - end.far + sum(jogs)
        along_u = time // PACE - along_v + 2 * self._depth + leaving.i + arriving.i
        total = along_u // 2 + sum(floors[1:-1])  # of the rows of the far U-turns
        lows = [_rounded(max(floors[n : n + 2]) + _BODIES, self._floor) for n in range(teeth)]
        highs = [min(map(edge, columns[2 * n : 2 * n + 2])) for n in range(teeth)]
        highs = [_rounded(high - 1, self._floor) for high in highs]
        if not sum(lows) <= total <= sum(highs) or any(map(int.__gt__, lows, highs)):
            return None
        if not (tips := _levelled(lows, highs, total, start.tip)):
            return None
        rows = tuple(row for pair in zip(tips, floors[1:], strict=True) for row in pair)
        return Comb(quad, start, end, columns, rows[:-1])

    def placed(self, member: Member, comb: Comb, column: int = 0) -> Member:
        """A member of a comb's quad, or of the port in one of its columns."""
        lowered = member.transformed(0, self._depth // 2, self._depth // 2)
        return slid(lowered, comb.end.near - self._left + column)

    def corners(self, comb: Comb) -> list[Member]:
        """Every reflector of its lane, for the first channel."""
        path = Path(self.placed(comb.quad.start, comb).input())
        for position, heading in _course(comb, self._depth + comb.quad.end.input().i):
            path.turn(position, heading, (REFLECTOR,))
        return path.members


def _course(comb: Comb, last_row: int) -> Iterator[tuple[int, int]]:
    """Where the lane turns, and the heading that it takes."""
    start, end = comb.start, comb.end

    def jog(row: int, first: int, second: int, heading: int) -> Iterator[tuple[int, int]]:
        if first != second:
            way = PLUS_V if second > first else MINUS_V
            yield _rounded(row, last_row + (way == MINUS_V)), way
            yield second, heading

    yield start.near, PLUS_U
    yield from jog(start.row, start.near, start.far, PLUS_U)
    for number, row in enumerate(comb.rows):
        first, second = comb.columns[number : number + 2]
        yield from jog(row, first, second, PLUS_U if number % 2 else MINUS_U)
    yield from jog(end.row, end.far, end.near, MINUS_U)
    yield last_row, PLUS_V


def _least(attempt: Callable[[int], _Found | None], most: int) -> tuple[int, _Found]:
    least = bisect_left(range(most), True, key=lambda size: bool(attempt(size)))
    if not (found := attempt(least)):
        raise ValueError("no comb is as short as this lap")
    return least, found


def _clash(tips: Iterable[int]) -> bool:
    return any(abs(one - other) in _CLASHES for one, other in pairwise(tips))


def _levelled(lows: list[int], highs: list[int], total: int, before: int) -> list[int] | None:
    """Tips within these bounds and of their parity, with this sum, to follow the one `before`."""

    def up_to(level: int) -> list[int]:
        tips = [before]
        for low, high in zip(lows, highs, strict=True):
            tip = min(max(level, low), high)
            while tip > low and _clash((tips[-1], tip)):
                tip -= 2
            tips.append(tip)
        return tips

    levels = range(min(lows), max(highs), 2)
    least = bisect_left(levels, total + before, key=lambda level: sum(up_to(level)))
    tips = up_to(levels.start + 2 * least)
    surplus = sum(tips) - before - total
    for number in [*range(1, len(tips))] * _CLASHES.stop:
        if surplus <= 0:
            break
        if tips[number] > lows[number - 1]:
            lower = [*tips[:number], tips[number] - 2, *tips[number + 1 :]]
            tips, surplus = (tips, surplus) if _clash(lower) else (lower, surplus - 2)
    return None if surplus or _clash(tips) else tips[1:]
