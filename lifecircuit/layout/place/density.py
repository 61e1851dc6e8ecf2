"""Spreading by electrostatics: nodes are charges, and crowded places push them apart."""

from __future__ import annotations

import numpy as np

from lifecircuit.jit import lean_kernel
from lifecircuit.layout.db.graph import Reals

_BORDER = 1.15  # the grid over the box; the rest keeps its periodic images apart


@lean_kernel
def _cover(grid: Reals, low: Reals, high: Reals, values: Reals, adding: bool) -> None:
    """Spread each value evenly over its rectangle of bins, or read the mean that lies there."""
    side = len(grid)
    for index in range(len(values)):
        u0, u1, v0, v1 = low[index, 0], high[index, 0], low[index, 1], high[index, 1]
        share = 1 / ((u1 - u0) * (v1 - v0))
        for row in range(max(int(u0), 0), min(int(u1) + 1, side)):
            rows = share * (min(u1, row + 1) - max(u0, row))
            for column in range(max(int(v0), 0), min(int(v1) + 1, side)):
                part = rows * (min(v1, column + 1) - max(v0, column))
                if adding:
                    grid[row, column] += part * values[index]
                else:
                    values[index] += part * grid[row, column]


class Field:
    """A grid over a box of area 1 that is centred on (0, 0), in the gliders' axes."""

    def __init__(self, side: int, aspect: float) -> None:
        self.side = side
        self.limits = np.array([(aspect / 2) ** 0.5, (0.5 / aspect) ** 0.5])  # of u + v and u - v
        self.pitch = _BORDER * self.limits.sum() / side
        fine = (np.arange(4 * side) + 0.5 - 2 * side) * self.pitch / 4
        inside = np.abs(fine[:, None] + fine) < self.limits[0]
        inside &= np.abs(fine[:, None] - fine) < self.limits[1]
        self._room = inside.reshape(side, 4, side, 4).mean(axis=(1, 3))
        waves = np.meshgrid(np.fft.fftfreq(side), np.fft.rfftfreq(side), indexing="ij")
        square = np.maximum(waves[0] ** 2 + waves[1] ** 2, 1e-12)
        self._pushes = [-1j * wave / square * self.pitch / (2 * np.pi) for wave in waves]

    def _corners(self, centres: Reals, sides: Reals) -> tuple[Reals, Reals]:
        half = np.maximum(sides / self.pitch, 1.0) / 2
        middle = centres / self.pitch + self.side / 2
        return middle - half, middle + half

    def spread(self, centres: Reals, sides: Reals, amounts: Reals) -> Reals:
        """The density, for each unit of area, of amounts that lie on rectangles."""
        grid = np.zeros((self.side, self.side))
        _cover(grid, *self._corners(centres, sides), amounts, True)
        return grid / self.pitch**2

    def read(self, grid: Reals, centres: Reals, sides: Reals) -> Reals:
        values = np.zeros(len(centres))
        _cover(grid, *self._corners(centres, sides), values, False)
        return values

    def push(self, centres: Reals, areas: Reals) -> Reals:
        """The force on each unit of charge, for squares that should fill the box evenly."""
        sides = np.sqrt(areas)[:, None].repeat(2, axis=1)
        density = self.spread(centres, sides, areas)
        spectrum = np.fft.rfft2(density - self._room * density.sum() / self._room.sum())
        grids = (np.fft.irfft2(spectrum * push, density.shape) for push in self._pushes)
        return np.stack([self.read(grid, centres, sides) for grid in grids], axis=1)

    def confine(self, centres: Reals, margins: Reals) -> Reals:
        turn = np.array([[1.0, 1.0], [1.0, -1.0]])
        limits = np.maximum(self.limits - margins[:, None], 0)
        return np.clip(centres @ turn, -limits, limits) @ turn / 2
