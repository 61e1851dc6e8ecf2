"""The room that a part takes.

A part claims its halo (every cell within one move of its footprint) and its own lanes up to where
they are clear of it. Nothing else may touch a claim, so things that are laid apart cannot interact.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from lifecircuit.layout.db.records import BAND, HALF_BAND, LARGEST_SHAPE, ShapeRow
from lifecircuit.layout.db.structs import Records
from lifecircuit.library.block import Member
from lifecircuit.library.catalogue import parts
from lifecircuit.library.part import Kind
from lifecircuit.library.tracing import Flight
from lifecircuit.life.gliders import HEADING_STEPS, Glider, transform_cells
from lifecircuit.life.pattern import Cells

_NEIGHBOURS = np.array([(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)])
_FAR = 2 * LARGEST_SHAPE  # bounds an empty row


@dataclass(frozen=True, slots=True, eq=False)
class Claim:
    """With the part at the origin. Reaches are the units from a contract's point to the edge."""

    squares: Cells  # as (u, v)
    bounds: tuple[int, int, int, int]  # of u, and then of v
    extent: tuple[int, ...]  # as the first four fields of its shape
    shape: Records
    input_reaches: tuple[int, ...] = ()
    output_reaches: tuple[int, ...] = ()


def band(glider: Glider, way: int, length: int) -> Cells:
    """The squares of a lane, forwards (`way` 1) or backwards (-1) from a glider's point."""
    axis, sign, start, lane = _half_line(glider, way)
    low, high = sorted((start, start + sign * length))
    squares = np.mgrid[low + 1 : high + 1, lane - HALF_BAND + 1 : lane + HALF_BAND + 1]
    return squares.reshape(2, -1).T[:, :: 1 - 2 * axis]


def _half_line(glider: Glider, way: int) -> tuple[int, int, int, int]:
    axis, point = glider.heading & 1, (glider.i, glider.j)
    return axis, way * sum(HEADING_STEPS[glider.heading]), point[axis], point[1 - axis]


def _halo(footprint: Cells) -> Cells:
    cells = (footprint[:, None] + _NEIGHBOURS).reshape(-1, 2)
    return np.stack([cells[:, 0] + cells[:, 1], cells[:, 0] - cells[:, 1]], axis=1)


def _reach(end: tuple[Glider, int], ends: list[tuple[Glider, int]], squares: Cells) -> int:
    """How far a lane runs before it is clear of the squares and of the part's other lanes."""
    axis, sign, start, lane = _half_line(*end)
    inside = squares[np.abs(2 * (squares[:, 1 - axis] - lane) - 1) < BAND, axis]
    reach = max(HALF_BAND, int(((inside - start) * sign).max(initial=0)) + (sign < 0))
    for other_axis, other_sign, other_start, other_lane in (_half_line(*e) for e in ends):
        if other_axis != axis and (lane - other_start) * other_sign > -BAND:
            reach = max(reach, (other_lane - start) * sign + HALF_BAND)
    return reach


def _measured(squares: Cells, footprint: Cells, *reaches: tuple[int, ...]) -> Claim:
    corner, far = squares.min(axis=0), squares.max(axis=0)
    shape = np.zeros((), ShapeRow.dtype)
    for axis in range(2):
        along, across = (squares - corner).T[:: 1 - 2 * axis]
        for field, extreme, empty in (("low", np.minimum, _FAR), ("high", np.maximum, -_FAR)):
            rows = np.full(LARGEST_SHAPE + BAND - 1, empty)
            extreme.at(rows, across + BAND - 1, along)
            shifted = [rows[row : row + LARGEST_SHAPE] for row in range(BAND)]
            shape["bands"][field][axis] = extreme.reduce(shifted)
            if not axis:
                shape["rows"][field] = shifted[-1]
    x, y = 2 * footprint[:, 0] - corner.sum(), 2 * footprint[:, 1] - corner[0] + corner[1]
    extent = tuple(map(int, (x.min(), x.max(), y.min(), y.max())))
    shape["left"], shape["right"], shape["top"], shape["bottom"] = extent
    bounds = int(corner[0]), int(far[0]), int(corner[1]), int(far[1])
    return Claim(squares, bounds, extent, shape, *reaches)


@cache
def claim_of(name: str, symmetry: int) -> Claim:
    part, member = parts()[name], Member(name, symmetry, 0, 0, 0)
    outputs = len(part.outputs) + (part.kind is Kind.EATER)  # an eater may be a switch
    ends = [(member.input(number), -1) for number in range(len(part.inputs))]
    ends += [(member.output(number), 1) for number in range(outputs)]
    footprint = transform_cells(part.footprint, symmetry)
    squares = halo = _halo(footprint)
    for _ in range(2):  # the second time, each lane also clears the stubs of the others
        reaches = tuple(_reach(end, ends, squares) for end in ends)
        stubs = [band(*end, reach) for end, reach in zip(ends, reaches, strict=True)]
        squares = np.concatenate([halo, *stubs])
    return _measured(squares, footprint, reaches[: len(part.inputs)], reaches[len(part.inputs) :])


@cache
def claim_of_rectangle(width: int, height: int) -> Claim:
    cells = np.mgrid[:width, :height].reshape(2, -1).T
    return _measured(_halo(cells), cells)


@cache
def claim_of_diamond(along_u: int, along_v: int) -> Claim:
    squares = np.mgrid[:along_u, :along_v].reshape(2, -1).T
    return _measured(squares, squares @ [[1, 1], [1, -1]] // 2)


def entrance(member: Member, number: int) -> Glider:
    """An input's glider, where it enters the claim."""
    return member.input(number).ahead(-claim_of(*member[:2]).input_reaches[number])


def exit_of(member: Member, number: int) -> Glider:
    return member.output(number).ahead(claim_of(*member[:2]).output_reaches[number])


def free_run(members: Sequence[Member], flight: Flight) -> tuple[Glider, int]:
    """The start and the length of the part of a lane that lies between two claims."""
    (source, output), (sink, number) = flight.source, flight.sink
    leaving = claim_of(*members[source][:2]).output_reaches[output]
    entering = claim_of(*members[sink][:2]).input_reaches[number]
    return flight.start.ahead(leaving), flight.length - leaving - entering
