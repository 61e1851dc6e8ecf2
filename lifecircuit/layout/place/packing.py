"""Packs rectangles by simulated annealing, where a few large ones would jam a smooth spreading.

Places are in units, from the middle of the box. A wire costs its length, and the way round any wall
that stands between its ends.
"""

from __future__ import annotations

from math import log

import numpy as np

from lifecircuit.jit import kernel, lean_kernel
from lifecircuit.layout.db.graph import Numbers
from lifecircuit.layout.db.records import Record, Records, record

POSES = 4
# `margin` keeps its middle from the edges of the box, and `firmness` weighs its overlaps. A
# slanting tile is several `pieces` in a line, a step apart, within the halves of the whole.
TILE = record(
    u="f4", v="f4", half_u="f4", half_v="f4", margin="f4", firmness="f4", pose="i4", turns="?",
    wall="?", fixed="?", first="i4", last="i4", pieces="i4", step_u=("f4", POSES),
    step_v=("f4", POSES),
)  # fmt: skip
# By end: its tile, and its place from the middle of that in each pose.
STRING = record(weight="f4", tiles=("i4", 2), u=("f4", (2, POSES)), v=("f4", (2, POSES)))
_ENDS = record(u0="f4", v0="f4", u1="f4", v1="f4")
_SWAPS, _LEAPS, _TURNS = 0.1, 0.1, 0.15  # shares of the moves
_LEAST_STEP = 10.0


@lean_kernel
def _stretch(tiles: Records, wire: Record, ends: Record) -> None:
    a, b = tiles[wire.tiles[0]], tiles[wire.tiles[1]]
    ends.u0, ends.v0 = a.u + wire.u[0, a.pose], a.v + wire.v[0, a.pose]
    ends.u1, ends.v1 = b.u + wire.u[1, b.pose], b.v + wire.v[1, b.pose]


@lean_kernel
def _detour(wall: Record, ends: Record) -> float:
    u0, v0, u1, v1 = ends.u0 - wall.u, ends.v0 - wall.v, ends.u1 - wall.u, ends.v1 - wall.v
    round_end = max(wall.half_u - max(abs(u0), abs(u1)), 0) * (v0 * v1 < 0)
    round_side = max(wall.half_v - max(abs(v0), abs(v1)), 0) * (u0 * u1 < 0)
    return 2 * float(round_end + round_side)


@lean_kernel
def _shared(half: float, other_half: float, apart: float) -> float:
    return max(min(half + other_half - abs(apart), 2 * half, 2 * other_half), 0.0)


@lean_kernel
def _overlap(a: Record, b: Record) -> float:
    if abs(a.u - b.u) >= a.half_u + b.half_u or abs(a.v - b.v) >= a.half_v + b.half_v:
        return 0.0
    a_u, a_v, b_u, b_v = a.step_u[a.pose], a.step_v[a.pose], b.step_u[b.pose], b.step_v[b.pose]
    m, n, area = (a.pieces - 1) / 2, (b.pieces - 1) / 2, 0.0
    for i in range(a.pieces):
        for j in range(b.pieces):
            u, v = (
                a.u - b.u + (i - m) * a_u - (j - n) * b_u,
                a.v - b.v + (i - m) * a_v - (j - n) * b_v,
            )
            along = _shared(a.half_u - m * abs(a_u), b.half_u - n * abs(b_u), u)
            area += along * _shared(a.half_v - m * abs(a_v), b.half_v - n * abs(b_v), v)
    return area


@lean_kernel
def _cost(
    tiles: Records, wires: Records, ends: Records, owned: Numbers, walls: Numbers, index: int,
    price: float, detouring: float,
) -> float:  # fmt: skip
    """All that depends on one tile."""
    tile, overlap, length, detours = tiles[index], 0.0, 0.0, 0.0
    for number in range(len(tiles)):
        if number != index:
            overlap += _overlap(tile, tiles[number]) * (tile.firmness + tiles[number].firmness)
    for number in owned[tile.first : tile.last]:
        own, weight = ends[number], wires[number].weight
        length += weight * (abs(own.u0 - own.u1) + abs(own.v0 - own.v1))
        for wall in walls:
            detours += weight * _detour(tiles[wall], own) * (wall != index)
    for number in range(len(wires) if tile.wall else 0):
        detours += wires[number].weight * _detour(tile, ends[number])
    return length + detouring * detours + price * overlap


@lean_kernel
def _put(
    tiles: Records, wires: Records, ends: Records, owned: Numbers, index: int, u: float, v: float,
    pose: int, width: float, height: float,
) -> None:  # fmt: skip
    tile = tiles[index]
    right, down = max(width - tile.margin, 0.0), max(height - tile.margin, 0.0)
    x, y = min(max(u + v, -right), right), min(max(u - v, -down), down)
    tile.u, tile.v, tile.pose = (x + y) / 2, (x - y) / 2, pose
    for number in owned[tile.first : tile.last]:
        _stretch(tiles, wires[number], ends[number])


@kernel
def anneal(
    tiles: Records, wires: Records, owned: Numbers, draws: Records, width: float, height: float,
    heat: float, price: float, detouring: float,
) -> None:  # fmt: skip
    """Try a move for each row of six random `draws`. Each tile has a range of `owned` wires."""
    ends, walls = np.empty(len(wires), _ENDS), np.flatnonzero(tiles["wall"])
    for number in range(len(wires)):
        _stretch(tiles, wires[number], ends[number])
    for row in range(len(draws)):
        which, kind, first, second, third, luck = draws[row]
        one, other = int(which * len(tiles)), -1
        tile = tiles[one]
        old_u, old_v, old_pose = tile.u, tile.v, tile.pose
        step = _LEAST_STEP * (width / _LEAST_STEP) ** third
        u, v, pose = old_u + step * (2 * first - 1), old_v + step * (2 * second - 1), old_pose
        if kind < _SWAPS:
            other = int(first * len(tiles))
            u, v = tiles[other].u, tiles[other].v
        elif kind < _SWAPS + _LEAPS and tile.last > tile.first:
            own = ends[owned[tile.first + int(third * (tile.last - tile.first))]]
            u = (own.u0 + own.u1) / 2 + 4 * tile.half_u * (first - 0.5)
            v = (own.v0 + own.v1) / 2 + 4 * tile.half_v * (second - 0.5)
        if tile.turns and (kind < _SWAPS + _LEAPS or kind > 1 - _TURNS):
            pose = int(kind * 4096) % POSES
        if tile.fixed or one == other or (other >= 0 and tiles[other].fixed):
            continue
        change = -_cost(tiles, wires, ends, owned, walls, one, price, detouring)
        _put(tiles, wires, ends, owned, one, u, v, pose, width, height)
        change += _cost(tiles, wires, ends, owned, walls, one, price, detouring)
        if other >= 0:
            change -= _cost(tiles, wires, ends, owned, walls, other, price, detouring)
            _put(tiles, wires, ends, owned, other, old_u, old_v, tiles[other].pose, width, height)
            change += _cost(tiles, wires, ends, owned, walls, other, price, detouring)
        if change > -heat * log(1 - luck):
            _put(tiles, wires, ends, owned, one, old_u, old_v, old_pose, width, height)
            if other >= 0:
                _put(tiles, wires, ends, owned, other, u, v, tiles[other].pose, width, height)


@lean_kernel
def crowding(tiles: Records) -> float:
    """The area of all overlaps, over that of the tiles that are no walls."""
    shared, whole = 0.0, 1.0
    for index in range(len(tiles)):
        whole += 0.0 if tiles[index].wall else _overlap(tiles[index], tiles[index])
        for other in range(index):
            shared += _overlap(tiles[index], tiles[other])
    return shared / whole
