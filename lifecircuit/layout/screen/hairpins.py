"""Lays the hairpins of a screen's loops in the triangle behind its cells.

The rows at either end have no depth there. So their long hairpins are folded towards the middle,
across the lanes of the rows between.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count, product, starmap

import numpy as np
from numpy.typing import NDArray

from lifecircuit.layout.db.records import HALF_BAND
from lifecircuit.layout.discover.sketch import bounds_of
from lifecircuit.library.delay import PITCH
from lifecircuit.library.feed import (
    CORNER,
    ROW_STEP,
    Piece,
    ScreenShape,
    feed,
    in_column,
    lengthened,
)

Rectangles = NDArray[np.int64]  # each with its bounds of u, and then of v
Laid = dict[tuple[int, bool], Piece]  # by row, and by whether it is the back hairpin
_STRAIGHT = 2  # reflectors
_LIMITS = 100  # that are tried, at most
_ALONG_U, _ALONG_V = np.array([1, 1, 0, 0]), np.array([0, 0, 1, 1])


def _around(members: Piece) -> list[int]:
    u0, u1, v0, v1 = zip(*map(bounds_of, members), strict=True)
    return [min(u0), max(u1), min(v0), max(v1)]


def _overlap(these: Rectangles, those: Rectangles) -> bool:
    low, high = these[:, None, ::2], these[:, None, 1::2]
    return bool(((low <= those[:, 1::2]) & (those[:, ::2] <= high)).all(axis=2).any())


@cache
def _outline(fold: Piece) -> Rectangles:
    """Of its two corners, its U-turn and its two lanes."""
    ends = (fold[CORNER - 1].output(), fold[CORNER].input()), (fold[-CORNER].input(),) * 2
    v0, v1 = sorted(glider.j for glider in (*ends[0], *ends[1]))[::3]
    lanes = [[start.i - HALF_BAND, start.i + HALF_BAND, v0, v1] for start, _ in ends]
    return np.array([*map(_around, (fold[:CORNER], fold[-CORNER:], fold[CORNER:-CORNER])), *lanes])


def _spare(shape: ScreenShape, row: int, back: bool) -> int:
    """The slots of a hairpin beyond the fewest."""
    return shape.spare - shape.front(row) if back else shape.front(row)


def _in_row(members: Piece, row: int) -> Piece:
    return tuple(in_column(member, row) for member in members)


def _strips(shape: ScreenShape, back: bool) -> Rectangles:
    """The lanes of the hairpins of one kind in every row, if they were all straight."""
    depth, found = _around(feed().hairpins(back)[0])[1], []
    for row, end in product(range(shape.rows), feed().ends(back)):
        lane = end.j - ROW_STEP * row
        found.append(
            [0, depth + PITCH * _spare(shape, row, back), lane - HALF_BAND, lane + HALF_BAND]
        )
    return np.array(found)


class _Half:
    """The upper rows, whose front hairpins are the long ones, or the lower rows.

    It starts from hairpins that are straight, and keeps clear of what is `laid` of the other half.
    """

    def __init__(self, shape: ScreenShape, lower: bool, laid: Laid, folded: Rectangles) -> None:
        self._shape, self._lower, self._way = shape, lower, 1 if lower else -1
        rows = [row for row in range(shape.rows) if shape.is_lower(row) == lower]
        self._rows, self._laid, self._folded = rows[:: -self._way], laid, folded  # from the end
        self._short, self._long = (_strips(shape, back) for back in (not lower, lower))
        self._own = {row: np.array([_around(laid[row, lower])]) for row in rows}
        others = (turns for key, turns in laid.items() if key[0] not in rows or key[1] != lower)
        self._turns = np.array([_around(turns) for turns in others if len(turns) == _STRAIGHT])

    def _reach(self, rectangles: Rectangles) -> int:
        """Twice the x of the upper rows' farthest corner, or twice the y of the lower rows'."""
        return int((rectangles[:, 1] - self._way * rectangles[:, 2 + (not self._lower)]).max())

    def _folds(self, row: int, limit: int) -> Iterator[tuple[Piece, int, int, Rectangles]]:
        """Those within the limit and their own half, the deepest first."""
        back, way = self._lower, self._way
        slots = feed().shortest(back) + _spare(self._shape, row, back)
        middle = -ROW_STEP * (self._rows[-1] - way / 2)
        for deeper, fold in product(reversed(range(slots)), feed().hairpins(back)[1:]):
            if (farther := slots - deeper - feed().slots(fold, back)) >= 0:
                outline = _outline(fold) + PITCH * deeper * _ALONG_U - ROW_STEP * row * _ALONG_V
                outline[2] += way * PITCH * farther * _ALONG_V
                outline[3:, 2 + back] += way * PITCH * farther
                if (outline[2, 2 + back] - middle) * way <= 0 and self._reach(outline[:2]) <= limit:
                    yield fold, deeper, farther, outline

    def _within(self, limit: int) -> tuple[Laid, Rectangles] | None:
        laid, folded, turns = dict(self._laid), self._folded, self._turns
        for row, own in ((row, self._own[row]) for row in self._rows):
            if self._reach(own) <= limit and not _overlap(own, folded):
                turns = np.r_[turns, own]
                continue
            for fold, deeper, farther, outline in self._folds(row, limit):
                checks = (outline[2:3], self._long), (outline[:3], self._short)
                if not any(starmap(_overlap, (*checks, (outline, turns), (outline, folded)))):
                    laid[row, self._lower] = _in_row(lengthened(fold, deeper, farther), row)
                    folded = np.r_[folded, outline]
                    break
            else:
                return None
        return laid, folded

    def tightest(self) -> tuple[Laid, Rectangles]:
        """With the outlines of all folds. In the loosest limit, every hairpin stays straight."""
        if not self._rows:
            return self._laid, self._folded
        short = [_around(self._laid[row, not self._lower]) for row in self._rows]
        least, most = self._reach(np.array(short)), max(map(self._reach, self._own.values()))
        step = max(most - least, PITCH) // _LIMITS + 1
        return next(filter(None, map(self._within, count(least, step))))


def hairpins(shape: ScreenShape) -> Sequence[tuple[Piece, Piece]]:
    """The front one and the back one of each row."""
    laid = {
        (row, back): _in_row(lengthened(feed().hairpins(back)[0], _spare(shape, row, back)), row)
        for row, back in product(range(shape.rows), (False, True))
    }
    folded = np.empty((0, 4), np.int64)
    for lower in (True, False):
        laid, folded = _Half(shape, lower, laid, folded).tightest()
    return [(laid[row, False], laid[row, True]) for row in range(shape.rows)]
