"""The tables and hot loops of the bit-parallel engine.

Each tile keeps a ring of snapshots, one for each step of a stream period. Every snapshot is the
successor of the one before it unless the tile is in that phase's queue. A step recomputes only
queued tiles, and where one differs from a period ago it queues the tiles that can see the change.
Whatever is empty, still, or repeats with a period dividing the stream period therefore costs
nothing, and the result is exact for any pattern.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifecircuit.engines.simd import HALO, TILE, evolve_tile, prefetch_tile
from lifecircuit.jit import kernel
from lifecircuit.life.gliders import PERIOD

PHASES = PERIOD // HALO
BLOCK = 9  # a tile and its neighbours, in reading order
MIDDLE = 4
WHOLE_BLOCK = (1 << BLOCK) - 1
_LOOKAHEAD = 8  # tiles
STEPS, FREE = range(2)  # entries of `Tiles.counters`

_kernel = kernel(_nrt=False)  # nothing here allocates, so skip reference counting
_Numbers = NDArray[np.int64]


class Tiles(NamedTuple):
    """Tile 0 stands for every absent tile, and stays empty."""

    ring: NDArray[np.uint64]  # phase, tile, row
    places: _Numbers  # tile: its column and row in the grid of tiles
    blocks: NDArray[np.int32]  # tile: its block; the middle entry is 0 if the tile is unused
    pitches: NDArray[np.uint8]  # tile: as `evolve_tile` takes them
    changes: NDArray[np.uint16]  # tile: a bit for each tile of its block that is yet to be queued
    queued: NDArray[np.uint16]  # tile: a bit for each phase whose queue holds it
    queues: NDArray[np.int32]  # phase, position
    lengths: _Numbers  # phase
    lookup: NDArray[np.int32]  # a hash table from place to tile
    free: NDArray[np.int32]  # a stack of unused tiles
    counters: _Numbers
    rings: _Numbers  # axis: the tiles and the cells around a torus, or 0 and 0


@_kernel
def _slot(lookup: NDArray[np.int32], places: _Numbers, column: int, row: int) -> int:
    """Where the hash table holds this place, or would."""
    mixed = (column * 0x1E3779B97F4A7C15 + row) * 0x2545F4914F6CDD1D
    slot = (mixed >> 33 & 0x7FFFFFFF) * len(lookup) >> 31
    while lookup[slot] and (places[lookup[slot], 0] != column or places[lookup[slot], 1] != row):
        slot = slot + 1 if slot + 1 < len(lookup) else 0
    return slot


@_kernel
def _beside(tiles_around: int, line: int, offset: int) -> int:
    return (line + offset) % tiles_around if tiles_around else line + offset


@_kernel
def _claim(tiles: Tiles, column: int, row: int) -> int:
    """Find or make the tile at a place. Return 0 if there is no room."""
    lookup, places, rings = tiles.lookup, tiles.places, tiles.rings
    slot = _slot(lookup, places, column, row)
    if lookup[slot] or not tiles.counters[FREE]:
        return lookup[slot]
    tiles.counters[FREE] -= 1
    tile = lookup[slot] = tiles.free[tiles.counters[FREE]]
    places[tile, 0], places[tile, 1] = column, row
    for k in range(BLOCK):
        x, y = _beside(rings[0, 0], column, k % 3 - 1), _beside(rings[1, 0], row, k // 3 - 1)
        other = tiles.blocks[tile, k] = lookup[_slot(lookup, places, x, y)]
        if other:
            tiles.blocks[other, BLOCK - 1 - k] = tile
    for side in range(4):
        count, cells = rings[side // 2, 0], rings[side // 2, 1]
        line = places[tile, side // 2] + side % 2
        pitch = line * cells // count - (line - 1) * cells // count if count else TILE
        # A torus narrower than the halo repeats within its one tile, so any multiple serves.
        tiles.pitches[tile, side] = pitch * ((HALO - 1) // pitch + 1)
    return tile


@_kernel
def _spread(tiles: Tiles, changed: NDArray[np.int32], phase: int) -> bool:
    """Queue the tiles that can see the changes in these. Return False if there is no room."""
    blocks, queued, queue, rings = tiles.blocks, tiles.queued, tiles.queues[phase], tiles.rings
    length, overlapping = tiles.lengths[phase], rings[0, 0] + rings[1, 0] > 0
    for tile in changed:
        seen_by = tiles.changes[tile]
        if not seen_by:
            continue
        for k in range(BLOCK):
            if overlapping or seen_by >> k & 1:
                other = np.int64(blocks[tile, k])
                if not other:
                    x = _beside(rings[0, 0], tiles.places[tile, 0], k % 3 - 1)
                    y = _beside(rings[1, 0], tiles.places[tile, 1], k // 3 - 1)
                    other = _claim(tiles, x, y)
                    if not other:
                        tiles.lengths[phase] = length
                        return False
                queue[length] = other
                length += ~queued[other] >> phase & 1
                queued[other] |= 1 << phase
        tiles.changes[tile] = 0
    tiles.lengths[phase] = length
    return True


@_kernel
def evolve(
    tiles: Tiles, chosen: NDArray[np.int32], generations: int, out: NDArray[np.uint64], peek: bool
) -> None:
    """Write the future of some tiles into the next snapshot or, to peek, into consecutive rows."""
    source = tiles.ring[tiles.counters[STEPS] % PHASES]
    for position in range(len(chosen)):
        tile = np.int64(chosen[position])
        b, p = tiles.blocks[tile], tiles.pitches[tile]
        block = (b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7], b[8])
        job = (position if peek else tile, generations)
        prefetch_tile(out, job[0])
        prefetch_tile(source, chosen[min(position + _LOOKAHEAD, len(chosen) - 1)])
        seen_by = evolve_tile(source, block, (p[0], p[1], p[2], p[3]), out, job)
        if not peek:
            tiles.changes[tile] |= seen_by


@_kernel
def run(tiles: Tiles, steps: int, generations: int, work: int, crowd: int, evolved: bool) -> bool:
    """Take steps until about `work` tiles are done or more than `crowd` are queued.

    `evolved` says that the caller has evolved the tiles of the first step. Return False if there
    is no room; the step that failed can simply be taken again.
    """
    for _ in range(steps):
        phase = tiles.counters[STEPS] % PHASES
        following = (phase + 1) % PHASES
        queue = tiles.queues[phase][: tiles.lengths[phase]]
        if not evolved:
            if work < 0 or len(queue) > crowd:
                break
            evolve(tiles, queue, generations, tiles.ring[following], evolved)
        evolved = False
        if not _spread(tiles, queue, following):
            return False
        for tile in queue:
            tiles.queued[tile] &= ~(1 << phase)
        tiles.lengths[phase] = 0
        tiles.counters[STEPS] += 1
        work -= len(queue) + 1
    return True


@_kernel
def find(tiles: Tiles, places: _Numbers, found: NDArray[np.int32]) -> None:
    for i in range(len(places)):
        found[i] = tiles.lookup[_slot(tiles.lookup, tiles.places, places[i, 0], places[i, 1])]


@_kernel
def disturb(tiles: Tiles, places: _Numbers, seen_by: _Numbers, found: NDArray[np.int32]) -> bool:
    """Prepare for an edit of the present snapshot. Return False if there is no room."""
    phase = tiles.counters[STEPS] % PHASES
    for i in range(len(places)):
        found[i] = _claim(tiles, places[i, 0], places[i, 1])
        if not found[i]:
            return False
        # An edited snapshot neither follows from the last one nor leads to the next.
        for broken in (phase, (phase - 1) % PHASES):
            pending, tiles.changes[found[i]] = tiles.changes[found[i]], seen_by[i]
            done = _spread(tiles, found[i : i + 1], broken)
            tiles.changes[found[i]] = pending
            if not done:
                return False
    return True


@_kernel
def keep_only(tiles: Tiles, kept: NDArray[np.bool_]) -> None:
    """Free every other tile, and rebuild the hash table."""
    for slot in range(len(tiles.lookup)):
        tiles.lookup[slot] = 0
    free = 0
    for tile in range(len(kept) - 1, 0, -1):
        if kept[tile]:
            column, row = tiles.places[tile, 0], tiles.places[tile, 1]
            tiles.lookup[_slot(tiles.lookup, tiles.places, column, row)] = tile
        else:
            tiles.free[free] = tile
            free += 1
        for k in range(BLOCK):
            if not (kept[tile] and kept[tiles.blocks[tile, k]]):
                tiles.blocks[tile, k] = 0
    tiles.counters[FREE] = free
