"""Packs rectangles by simulated annealing, where a few large ones would jam a smooth spreading.

Places are in units, from the middle of the box. A wire costs its length, and the way round any wall
that stands between its ends. Each move looks at all rectangles, so those loops work on columns of
single floats and add up integers, which lets them vectorise and yet give the same sum everywhere.
"""

from __future__ import annotations

from math import inf, log
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifecircuit.jit import kernel, lean_kernel
from lifecircuit.layout.db.graph import Numbers, Reals
from lifecircuit.layout.db.scale import CORNER
from lifecircuit.layout.db.structs import Records, Struct
from lifecircuit.life.gliders import SYMMETRIES

Columns = NDArray[np.float32]
POSES = len(SYMMETRIES) // 2  # those that keep a body along u
_SHARE = 0.12  # of the moves, each for swaps, for leaps to a wire and for turns
_TRIES = 4  # successive moves of one tile, which share the work of pricing its old place
_ZERO = np.float32(0)


class Tile(Struct):
    u: float
    v: float
    half_u: float
    half_v: float
    margin: float  # keeps its middle from the edges of the box
    firmness: float  # weighs its overlaps
    pose: int
    turns: bool
    wall: bool
    fixed: bool
    first: int
    last: int
    pieces: int  # a slanting tile is several in a line, a step apart, within its halves
    step_u: Annotated[list[float], POSES]
    step_v: Annotated[list[float], POSES]
    first_piece: int
    wall_number: int


class TileWire(Struct):
    """By end: its tile, and its place from the middle of that in each pose."""

    weight: float
    tiles: Annotated[list[int], 2]
    u: Annotated[dict[tuple[int, int], float], (2, POSES)]
    v: Annotated[dict[tuple[int, int], float], (2, POSES)]


class Packing(NamedTuple):
    """Each tile has a range of `owned` wires. The columns follow the tiles."""

    tiles: Records
    wires: Records
    owned: Numbers
    pieces: Columns  # u, v, their halves, and the firmness
    walls: Columns  # u, v and their halves
    ends: Columns  # of each wire: u and v of both, and its weight
    width: float
    height: float


def widen(tiles: Records, taken: Reals) -> float:
    """Give each tile a rim that takes this share of its new area. Returns the whole area."""
    steps = np.abs(np.c_[tiles["step_u"][:, 0], tiles["step_v"][:, 0]])
    halves = np.c_[tiles["half_u"], tiles["half_v"]] - steps * (tiles["pieces"][:, None] - 1) / 2
    halves[:, 0] *= tiles["pieces"]
    areas, mean = halves.prod(axis=1) / (1 - taken), halves.mean(axis=1)
    rims = np.sqrt(mean**2 + areas * taken) - mean
    tiles["half_u"] += rims
    tiles["half_v"] += rims
    return 4 * float(areas.sum())


def packing_of(tiles: Records, wires: Records, owned: Numbers, size: tuple[int, int]) -> Packing:
    tiles["first_piece"] = tiles["pieces"].cumsum() - tiles["pieces"]
    tiles["wall_number"] = tiles["wall"].cumsum() - 1
    shapes = (5, tiles["pieces"].sum()), (4, tiles["wall"].sum()), (5, len(wires))
    pieces, walls, ends = (np.zeros(shape, np.float32) for shape in shapes)
    return Packing(tiles, wires, owned, pieces, walls, ends, float(size[0]), float(size[1]))


@lean_kernel(inline="always")
def _detour(walls: Columns, wall: int, ends: Columns, wire: int) -> np.int32:
    u0, u1 = ends[0, wire] - walls[0, wall], ends[2, wire] - walls[0, wall]
    v0, v1 = ends[1, wire] - walls[1, wall], ends[3, wire] - walls[1, wall]
    round_end = max(walls[2, wall] - max(abs(u0), abs(u1)), _ZERO) if v0 * v1 < _ZERO else _ZERO
    round_side = max(walls[3, wall] - max(abs(v0), abs(v1)), _ZERO) if u0 * u1 < _ZERO else _ZERO
    return np.int32(ends[4, wire] * (round_end + round_side))


@lean_kernel(inline="always")
def _shared(half: np.float32, other_half: np.float32, apart: np.float32) -> np.float32:
    most = min(half, other_half)
    return max(min(half + other_half - abs(apart), most + most), _ZERO)


@lean_kernel
def _overlap(pieces: Columns, tile: Tile, first: int, last: int) -> int:
    """With a range of pieces, weighed by firmness."""
    area = 0
    for own in range(tile.first_piece, tile.first_piece + tile.pieces):
        u, v, half_u, half_v = pieces[0, own], pieces[1, own], pieces[2, own], pieces[3, own]
        firmness = pieces[4, own]
        for other in range(np.uint32(first), np.uint32(last)):  # unsigned, so it vectorises
            along = _shared(half_u, pieces[2, other], u - pieces[0, other])
            across = _shared(half_v, pieces[3, other], v - pieces[1, other])
            area += int(np.int32(along * across * (firmness + pieces[4, other])))
    return area


@lean_kernel
def _length(packing: Packing, tile: Tile) -> float:
    length, ends = 0.0, packing.ends
    for wire in packing.owned[tile.first : tile.last]:
        span = abs(ends[0, wire] - ends[2, wire]) + abs(ends[1, wire] - ends[3, wire])
        length += ends[4, wire] * span
    return length


@lean_kernel
def _detours(packing: Packing, tile: Tile) -> int:
    """The ways round a tile, and round the walls before its wires."""
    walls, ends, detours = packing.walls, packing.ends, 0
    for wire in packing.owned[tile.first : tile.last]:
        for wall in range(walls.shape[1]):
            detours += _detour(walls, wall, ends, wire)
        if tile.wall:  # which the next loop counts
            detours -= _detour(walls, tile.wall_number, ends, wire)
    for wire in range(ends.shape[1] if tile.wall else 0):
        detours += _detour(walls, tile.wall_number, ends, wire)
    return 2 * detours


@lean_kernel
def _cost(packing: Packing, tile: Tile, price: float, detouring: float, most: float) -> float:
    """Of a tile's wires, overlaps and detours. It stops adding up once it is over `most`."""
    pieces, own, cost = packing.pieces, tile.first_piece, _length(packing, tile)
    if cost <= most:
        overlap = _overlap(pieces, tile, 0, pieces.shape[1])
        cost += price * (overlap - _overlap(pieces, tile, own, own + tile.pieces))
    return cost + detouring * _detours(packing, tile) if cost <= most else cost


@lean_kernel
def _put(packing: Packing, tile: Tile, u: float, v: float, pose: int) -> None:
    right, down = max(packing.width - tile.margin, 0.0), max(packing.height - tile.margin, 0.0)
    if not tile.fixed:
        x, y = min(max(u + v, -right), right), min(max(u - v, -down), down)
        tile.u, tile.v, tile.pose = (x + y) / 2, (x - y) / 2, pose
    pieces, walls, ends, middle = packing.pieces, packing.walls, packing.ends, (tile.pieces - 1) / 2
    for piece in range(tile.pieces):
        own, step_u, step_v = tile.first_piece + piece, tile.step_u[pose], tile.step_v[pose]
        pieces[0, own] = tile.u + (piece - middle) * step_u
        pieces[1, own] = tile.v + (piece - middle) * step_v
        pieces[2, own] = tile.half_u - middle * abs(step_u)
        pieces[3, own] = tile.half_v - middle * abs(step_v)
        pieces[4, own] = tile.firmness
    if tile.wall:
        walls[0, tile.wall_number], walls[1, tile.wall_number] = tile.u, tile.v
        walls[2, tile.wall_number], walls[3, tile.wall_number] = tile.half_u, tile.half_v
    for number in packing.owned[tile.first : tile.last]:
        wire = packing.wires[number]
        for side in range(2):
            end = packing.tiles[wire.tiles[side]]
            ends[2 * side, number] = end.u + wire.u[side, end.pose]
            ends[2 * side + 1, number] = end.v + wire.v[side, end.pose]
        ends[4, number] = wire.weight


@kernel
def anneal(
    packing: Packing, draws: Reals, heat: float, stride: float, price: float, detouring: float
) -> None:
    """Try a move for each row of five random `draws`. A step is at most a `stride` long."""
    tiles, ends = packing.tiles, packing.ends
    for tile in tiles:
        _put(packing, tile, tile.u, tile.v, tile.pose)
    cost = 0.0
    for row in range(len(draws)):
        kind, first, second, third, luck = draws[row]
        tile, other = tiles[row // _TRIES % len(tiles)], tiles[int(first * len(tiles))]
        if not row % _TRIES:
            cost = _cost(packing, tile, price, detouring, inf)
        old_u, old_v, old_pose, swaps = tile.u, tile.v, tile.pose, kind < _SHARE
        other_u, other_v = other.u, other.v
        step = CORNER / 2 * (2 * stride / CORNER) ** third
        u, v, pose = old_u + step * (2 * first - 1), old_v + step * (2 * second - 1), old_pose
        if swaps:
            u, v = other_u, other_v
        elif kind < 2 * _SHARE and tile.last > tile.first:
            wire = packing.owned[tile.first + int(third * (tile.last - tile.first))]
            u = (ends[0, wire] + ends[2, wire]) / 2 + 4 * tile.half_u * (first - 0.5)
            v = (ends[1, wire] + ends[3, wire]) / 2 + 4 * tile.half_v * (second - 0.5)
        if tile.turns and (kind < 2 * _SHARE or kind > 1 - _SHARE):
            pose = int(kind * 4096) % POSES
        if tile.fixed or (swaps and (other.fixed or abs(u - old_u) + abs(v - old_v) > 2 * stride)):
            continue
        most = cost - heat * log(1 - luck)
        if swaps:  # what lies between the two counts twice, before and after
            most += _cost(packing, other, price, detouring, inf)
            _put(packing, other, old_u, old_v, other.pose)
        _put(packing, tile, u, v, pose)
        total = own = _cost(packing, tile, price, detouring, most)
        if swaps:
            total += _cost(packing, other, price, detouring, most - own)
        if total <= most:
            cost = own
            continue
        if swaps:
            _put(packing, other, other_u, other_v, other.pose)
        _put(packing, tile, old_u, old_v, old_pose)


@lean_kernel
def crowding(packing: Packing) -> float:
    """The area of all overlaps between tiles, over that of the tiles."""
    pieces, shared, whole = packing.pieces, 0.0, 0.0
    for tile in packing.tiles:
        for own in range(tile.first_piece, tile.first_piece + tile.pieces):
            u, v, half_u, half_v = pieces[0, own], pieces[1, own], pieces[2, own], pieces[3, own]
            whole += 4 * half_u * half_v
            for other in range(tile.first_piece):
                along = _shared(half_u, pieces[2, other], u - pieces[0, other])
                shared += along * _shared(half_v, pieces[3, other], v - pieces[1, other])
    return shared / whole
