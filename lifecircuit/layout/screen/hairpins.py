"""Lays the hairpins of a screen's loops in the triangle behind its cells.

The rows at either end have no depth there. So their long hairpins are folded towards the middle,
across the lanes of the rows between.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count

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


class _Half:
    """The upper rows, whose front hairpins are the long ones, or the lower rows."""

    def __init__(self, shape: ScreenShape, lower: bool) -> None:
        self._shape, self._lower, self._way = shape, lower, 1 if lower else -1
        rows = [row for row in range(shape.rows) if shape.is_lower(row) == lower]
        self._rows = rows[:: -self._way]  # from the end inwards
        self._straight = {
            (row, back): self._in_row(lengthened(feed().hairpins(back)[0], slots), row)
            for row in rows
            for back, slots in ((False, shape.front(row)), (True, shape.spare - shape.front(row)))
        }
        # The rows next to these count too, in case a fold ends by the middle.
        self._short, self._long = (self._strips(back) for back in (not lower, lower))
        self._turns = np.array([_around(self._straight[row, not lower]) for row in rows])

    @staticmethod
    def _in_row(members: Piece, row: int) -> Piece:
        return tuple(in_column(member, row) for member in members)

    def _strips(self, back: bool) -> Rectangles:
        """The lanes of the hairpins of one kind in every row, if they were all straight."""
        shape, depth = self._shape, _around(feed().hairpins(back)[0])[1]
        found = []
        for row in range(shape.rows):
            slots = shape.spare - shape.front(row) if back else shape.front(row)
            for lane in (end.j - ROW_STEP * row for end in feed().ends(back)):
                found.append([0, depth + PITCH * slots, lane - HALF_BAND, lane + HALF_BAND])
        return np.array(found)

    def _reach(self, rectangles: Rectangles) -> int:
        """Twice the x of the upper rows' farthest corner, or twice the y of the lower rows'."""
        return int((rectangles[:, 1] - self._way * rectangles[:, 2 + (not self._lower)]).max())

    def _folds(self, row: int, limit: int) -> Iterator[tuple[Piece, int, int, Rectangles]]:
        """Those within the limit and their own half, the deepest first."""
        shape, back = self._shape, self._lower
        slots = feed().shortest(back) + (
            shape.spare - shape.front(row) if back else shape.front(row)
        )
        middle = -ROW_STEP * (self._rows[-1] - self._way / 2)
        for deeper in reversed(range(min(slots, limit // PITCH + ROW_STEP * shape.rows // PITCH))):
            for fold in feed().hairpins(back)[1:]:
                if (farther := slots - deeper - feed().slots(fold, back)) < 0:
                    continue
                outline = _outline(fold) + PITCH * deeper * _ALONG_U - ROW_STEP * row * _ALONG_V
                outline[2] += self._way * PITCH * farther * _ALONG_V
                outline[3:, 2 + back] += self._way * PITCH * farther
                if (
                    self._reach(outline[:2]) <= limit
                    and (outline[2, 2 + back] - middle) * self._way <= 0
                ):
                    yield fold, deeper, farther, outline

    def _within(self, limit: int) -> dict[tuple[int, bool], Piece] | None:
        laid, folded, turns = dict(self._straight), np.empty((0, 4), np.int64), self._turns
        for row in self._rows:
            own = np.array([_around(laid[row, self._lower])])
            if self._reach(own) <= limit and not _overlap(own, folded):
                turns = np.r_[turns, own]
                continue
            for fold, deeper, farther, outline in self._folds(row, limit):
                checks = (outline[2:3], self._long), (outline[:3], self._short)
                if not any(
                    _overlap(*pair) for pair in (*checks, (outline, turns), (outline, folded))
                ):
                    laid[row, self._lower] = self._in_row(lengthened(fold, deeper, farther), row)
                    folded = np.r_[folded, outline]
                    break
            else:
                return None
        return laid

    def tightest(self) -> dict[tuple[int, bool], Piece]:
        limits = count(self._reach(self._turns), PITCH // 3) if self._rows else ()
        return next(filter(None, map(self._within, limits)), {})


def hairpins(shape: ScreenShape) -> Sequence[tuple[Piece, Piece]]:
    """The front one and the back one of each row."""
    laid = _Half(shape, False).tightest() | _Half(shape, True).tightest()
    return [(laid[row, False], laid[row, True]) for row in range(shape.rows)]
