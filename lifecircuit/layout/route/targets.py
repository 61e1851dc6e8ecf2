"""Moves the targets to which nodes are drawn: after the nodes, and away from conflicts."""

from __future__ import annotations

from collections.abc import Mapping
from math import isqrt

import numpy as np

from lifecircuit.layout.db.graph import Numbers, Reals
from lifecircuit.layout.db.layout import Layout
from lifecircuit.layout.db.records import NONE
from lifecircuit.layout.db.scale import NEAR
from lifecircuit.layout.db.structs import Records
from lifecircuit.layout.powers import exp
from lifecircuit.life.pattern import Box, Cell


def _sample(grid: Reals, places: Reals) -> Reals:
    """Read between the middles of the squares of a periodic map."""
    corners, shares = np.divmod(places - 0.5, 1)
    total = np.zeros(len(places))
    for step in ((0, 0), (0, 1), (1, 0), (1, 1)):
        rows, columns = ((corners.astype(int) + step) % grid.shape).T
        total += grid[rows, columns] * np.abs(1 - shares - step).prod(axis=1)
    return total


def outflow(size: Reals, conflicts: Reals, places: Reals) -> Reals:
    """How far some places in a box are carried while the conflicts pour out a boxful of fluid.

    All of them are in cells, from the box's corner. The fluid drains evenly everywhere.
    """
    counts = np.clip(size // NEAR, 1, 2 * isqrt(len(places))).astype(int)
    pitch, ranges = size / counts, [(0, side) for side in size]
    density = np.histogramdd(np.clip(conflicts, 0, size - 1), counts, ranges)[0]
    # With its mirror images the map is periodic, and nothing flows over the edges of the box.
    density = np.pad(density / density.mean(), [(0, count) for count in counts], "symmetric")
    waves = np.meshgrid(*map(np.fft.fftfreq, density.shape, pitch / (2 * np.pi)), indexing="ij")
    square = waves[0] ** 2 + waves[1] ** 2
    spectrum = np.fft.fft2(density - 1) * exp(-square * NEAR**2) / np.maximum(square, 1e-30)
    flows = [np.fft.ifft2(-1j * wave * spectrum).real for wave in waves]
    return np.stack([_sample(flow, places / pitch) for flow in flows], axis=1)


class Targets:
    """The only writer of the targets, once a layout has been placed."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self._free = layout, ~layout.nodes["fixed"]
        self._cells = self._as_cells(layout.nodes["target_u"], layout.nodes["target_v"])

    def _as_cells(self, u: Numbers, v: Numbers) -> Reals:
        return np.stack([u + v, u - v], axis=1) / 2 - self._layout.origin

    def _move(self, steps: Reals) -> None:
        nodes, free, box = self._layout.nodes, self._free, self._layout.box
        self._cells[free] = np.clip(self._cells + steps, box[:2], box[2:])[free]
        x, y = (self._cells[free] + self._layout.origin).T
        nodes["target_u"][free], nodes["target_v"][free] = x + y, x - y

    def follow(self, shares: Reals | float) -> None:
        """Go some share of the way to the nodes, so that routing improves the placement too."""
        self._move((shares * (self._as_cells(*self._layout.centres().T) - self._cells).T).T)

    def send(self, nodes: list[int], u: int, v: int) -> None:
        free = [node for node in nodes if self._free[node]]
        self._cells[free] = self._layout.cell(u, v)
        self._layout.nodes["target_u"][free], self._layout.nodes["target_v"][free] = u, v

    def relieve(self, conflicts: Records, boxfuls: float) -> None:
        box, placed = self._layout.box, conflicts[conflicts["other"] != NONE]
        if len(placed):
            size, cells = (
                np.array([box.width, box.height]),
                self._as_cells(placed["u"], placed["v"]),
            )
            self._move(boxfuls * outflow(size, cells - box[:2], self._cells - box[:2]))

    def refit(self, old: Box) -> None:
        """Stretch the targets from an old box to the present one."""
        (corner, far), (new, new_far) = np.reshape([old, self._layout.box], (2, 2, 2))
        self._move(new + (self._cells - corner) * (new_far - new) / (far - corner) - self._cells)

    def release(self, nodes: list[int]) -> None:
        """Let fixed nodes move from where they stand."""
        self._layout.nodes["fixed"][nodes], self._free[nodes] = False, True
        self._cells[nodes] = self._as_cells(*self._layout.centres()[nodes].T)
        self._move(np.zeros(2))

    def pin(self, cells: Mapping[int, Cell]) -> list[int]:
        """Set the targets of fixed nodes, and return the nodes for which they are new."""
        targets = self._layout.nodes[["target_u", "target_v"]]
        points = {node: self._layout.point(*cell) for node, cell in cells.items()}
        moved = [node for node, point in points.items() if targets[node].tolist() != point]
        targets[moved] = [points[node] for node in moved]
        return moved
