"""Densities of points on a coarse grid, and smooth outlines of its squares."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

Points = NDArray[np.float64]  # rows of x and y
Mask = NDArray[np.bool_]

_MOST_SQUARES = 150  # along a side
_INSET = 0.3  # of a square, so that neighbours' outlines do not cover each other


class Grid:
    """Covers some points, with room for their blur."""

    def __init__(self, points: Points, blur: float) -> None:
        self.corner = points.min(axis=0) - 2 * blur
        extent = points.max(axis=0) + 2 * blur - self.corner
        self.step = max(extent.max() / _MOST_SQUARES, blur / 6)
        columns, rows = (extent // self.step + 1).astype(int).tolist()
        self.shape = rows, columns
        lines = np.arange(max(self.shape))
        spread = max(blur / self.step, 1)
        bell = np.exp(-0.5 * ((lines[:, None] - lines) / spread) ** 2)
        self._kernel = (bell / (spread * math.sqrt(2 * math.pi))).round(9)  # tiny tails are slow

    def squares(self, points: Points) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The row and the column of each point."""
        columns, rows = ((points - self.corner) // self.step).astype(np.intp).T
        return rows.clip(0, self.shape[0] - 1), columns.clip(0, self.shape[1] - 1)

    def centres(self) -> Points:
        """Of all the squares, row by row."""
        return (np.argwhere(np.ones(self.shape))[:, ::-1] + 0.5) * self.step + self.corner

    def density(self, points: Points) -> Points:
        """Points a square, blurred."""
        counts = np.zeros(self.shape)
        np.add.at(counts, self.squares(points), 1)
        return self._blurred(counts)

    def middle(self, mask: Mask, outline: Points) -> tuple[float, float]:
        """A point deep inside one island of a mask."""
        island = Image.new("1", self.shape[::-1])
        corners = (outline - self.corner) / self.step - 0.5
        ImageDraw.Draw(island).polygon(corners.round().ravel().tolist(), 1)
        mask = mask & np.asarray(island)
        depth = mask * self._blurred(mask * self._blurred(mask.astype(float)) ** 2)
        if not depth.any():
            depth = np.asarray(island, float)
        deepest = np.argwhere(depth >= 0.995 * depth.max())
        chosen = deepest[np.abs(deepest - deepest.mean(axis=0)).sum(axis=1).argmin()]
        x, y = ((chosen[::-1] + 0.5) * self.step + self.corner).tolist()
        return x, y

    def outlines(self, mask: Mask) -> list[Points]:
        """Clockwise around each island of a mask, and the other way around each hole."""
        return [_smoothed(loop) * self.step + self.corner for loop in _boundaries(mask)]

    def _blurred(self, values: Points) -> Points:
        rows, columns = np.flatnonzero(values.any(axis=1)), np.flatnonzero(values.any(axis=0))
        down, across = self._kernel[: self.shape[0], rows], self._kernel[columns, : self.shape[1]]
        # `@` would start threads, which cost more than they save here.
        spread = np.einsum("ij,jk", down, values[np.ix_(rows, columns)])
        return np.einsum("ij,jk", spread, across).round(9)  # so that ties stay ties


def signed_area(loop: Points) -> float:
    (x, y), (next_x, next_y) = loop.T, np.roll(loop, -1, axis=0).T
    return float((x * next_y - next_x * y).sum() / 2)


def _boundaries(mask: Mask) -> Iterator[Points]:
    """The corners along each boundary, with the mask on the right."""
    padded = np.pad(mask, 1)
    onward: dict[tuple[int, int], list[tuple[int, int]]] = {}
    for outside, (x0, y0), (x1, y1) in (
        (padded[:-2, 1:-1], (0, 0), (1, 0)),
        (padded[1:-1, 2:], (1, 0), (1, 1)),
        (padded[2:, 1:-1], (1, 1), (0, 1)),
        (padded[1:-1, :-2], (0, 1), (0, 0)),
    ):
        for y, x in np.argwhere(mask & ~outside).tolist():
            onward.setdefault((x + x0, y + y0), []).append((x + x1, y + y1))
    for first, ways in onward.items():
        while ways:
            loop = [ways.pop()]
            while loop[-1] != first:
                loop.append(onward[loop[-1]].pop())
            yield np.array(loop, float)


def _smoothed(loop: Points) -> Points:
    for _ in range(min(len(loop) // 6, 5)):
        loop = (np.roll(loop, 1, axis=0) + 2 * loop + np.roll(loop, -1, axis=0)) / 4
    along = np.roll(loop, -1, axis=0) - np.roll(loop, 1, axis=0)
    inwards = along[:, ::-1] * (-1, 1) / np.maximum(np.hypot(*along.T), 1e-9)[:, None]
    return (loop + _INSET * inwards)[:: 2 if len(loop) > 24 else 1]
