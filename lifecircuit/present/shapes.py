"""The shapes of parts and lanes. Here the cell (x, y) is the square from there to (x+1, y+1)."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

import numpy as np

from lifecircuit.circuit.model import Lane, PlacedPart
from lifecircuit.library.board import grow, pack, unpack
from lifecircuit.library.lamps import lamp_cells
from lifecircuit.library.part import Part
from lifecircuit.life.gliders import PERIOD, Glider, transform_cells
from lifecircuit.life.pattern import Cell, Cells, as_cells

Point = tuple[float, float]

_LEAST_BAR_WIDTH = 20


def glider_point(glider: Glider) -> Point:
    return (glider.i + glider.j) / 2 + 1, (glider.i - glider.j) / 2 + 0.5


def lane_ends(lane: Lane) -> tuple[Point, Point]:
    return glider_point(lane.start), glider_point(lane.start.ahead(lane.length))


@cache
def lamp_body(lamp: Part) -> int:
    """The board of the cells that are in use only while the lamp is lit."""
    dark = 0
    for generation in range(0, PERIOD, 3):
        dark |= pack(lamp_cells(lamp, False, generation))
    return pack(lamp.footprint) & ~grow(grow(grow(dark)))


@cache
def body_hull(lamp: Part) -> Cells:
    shining = 0
    for generation in range(lamp.period):
        shining |= pack(lamp_cells(lamp, True, generation))
    cells = unpack(shining & lamp_body(lamp))
    # A stream of spaceships is too thin to see from afar, so widen it.
    reach = (0, max(_LEAST_BAR_WIDTH - int(np.ptp(cells[:, 1])), 0) // 2)
    return _hull(np.concatenate([cells - reach, cells + reach]))


@cache
def footprint_hull(part: Part) -> Cells:
    return _hull(part.footprint)


def _hull(cells: Cells) -> Cells:
    """The convex hull of the cells and of the cells next to them."""
    near = as_cells(cells[:, None] + as_cells([(-1, 0), (1, 0), (0, -1), (0, 1)]))
    points = np.unique(near, axis=0).tolist()

    def side(ordered: Iterable[Cell]) -> list[Cell]:
        chain: list[Cell] = []
        for x, y in ordered:
            while len(chain) > 1:
                (x0, y0), (x1, y1) = chain[-2:]
                if (x1 - x0) * (y - y0) > (y1 - y0) * (x - x0):
                    break
                chain.pop()
            chain.append((x, y))
        return chain[:-1]

    return as_cells(side(points) + side(reversed(points)))


def placed(cells: Cells, place: PlacedPart) -> tuple[Point, ...]:
    centres = transform_cells(cells, place.symmetry, place.x, place.y) + 0.5
    return tuple(map(tuple, centres.tolist()))
