"""The tables and hot loops of HashLife.

A square is named by a number: 0 if it is empty, whatever its size; a negative number for a leaf;
a positive one for a node of four quarters. Nodes fill one pool from the front and leaves fill it
from the back, so the number is also the index. A node always comes after the nodes in it.

A node's future is its middle half some generations on. The caller gives each number of
generations a tag, and a node remembers two futures with their tags.

The hottest indices are cast to unsigned, or numba would test each for being negative.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifecircuit.engines.simd import LEAF, evolve_leaves, prefetch_row
from lifecircuit.jit import kernel

LEAF_LEVEL = LEAF.bit_length() - 1
BASE_LEVEL = LEAF_LEVEL + 1  # nodes of four leaves, whose futures are computed directly

# Columns of a node, after its four quarters: a future and its tag for each kind of step.
NODE_WORDS = 8
FULL, REST, STILL = 4, 6, 0  # a level's usual step, any shorter one, and no time at all
ROWS_PER_LEAF = LEAF // NODE_WORDS
FIRST_NODE = ROWS_PER_LEAF  # the rows before it are the empty square, as a node and as a leaf
SPARE_ROWS = 48  # enough for whatever is made between two checks for room

NODES, LEAVES, ROOT, LEVEL, NUMBER_MASK = range(5)  # entries of `NodeTables.state`
DONE, PAUSED, NO_ROOM = range(3)

# Columns of a frame. The squares are the nine overlapping parts of the node, their futures after
# the first stage, the four parts made of those, and their futures after the second stage.
FRAME_KIND, FRAME_NEXT, FRAME_NODE, FRAME_PARTS = range(4)
_FIRST_STAGE, _BOTH_STAGES = 9, 13
FRAME_WORDS = FRAME_PARTS + _BOTH_STAGES

SLOTS_PER_ROW = 2  # in the hash table
_LATEST_STAMP = 255
_POSITIVE = (1 << 31) - 1
_LOOK_AHEAD = 32  # nodes
_ROW_WEIGHTS = np.array([pow(0x1E3779B97F4A7C15, y + 1, 1 << 63) for y in range(LEAF)])

_kernel = kernel(_nrt=False)  # nothing here allocates, so skip reference counting
_inline = kernel(_nrt=False, forceinline=True)
_Quarters = tuple[int, int, int, int]
_Columns = tuple[int, ...]
_Ids = NDArray[np.int32]
_Numbers = NDArray[np.int64]


class NodeTables(NamedTuple):
    nodes: _Ids
    leaves: NDArray[np.uint32]  # the same memory, in longer rows
    lookup: _Ids  # a hash table of squares; its size limits how many rows are used
    used: NDArray[np.uint8]  # node: how full the pool was when a future was last made or reused
    state: _Numbers  # how many nodes and leaves; the whole pattern and its level; a bit mask


@_inline
def _rows_taken(store: NodeTables) -> int:
    return store.state[NODES] + ROWS_PER_LEAF * (store.state[LEAVES] + 1)


@_inline
def has_room(store: NodeTables, rows: int) -> bool:
    return SLOTS_PER_ROW * (_rows_taken(store) + rows) <= len(store.lookup)


@_inline
def _quarters(store: NodeTables, node: int) -> _Quarters:
    row = store.nodes[np.uint32(node)]
    return row[0], row[1], row[2], row[3]


@_inline
def _hash(store: NodeTables, mixed: int) -> tuple[int, int]:
    """The slot to try first, and a signature for the bits of it that a node's number leaves."""
    code = (mixed ^ mixed >> 32) * 0x2545F4914F6CDD1D
    slot = (code >> 33 & _POSITIVE) * len(store.lookup) >> 31
    return slot, code >> 1 & _POSITIVE & ~store.state[NUMBER_MASK]


@_inline
def _node_hash(store: NodeTables, quarters: _Quarters) -> tuple[int, int]:
    nw, ne, sw, se = quarters
    north, south = (nw << 32) + ne, (sw << 32) + se
    return _hash(store, north * 0x1E3779B97F4A7C15 + south * 0x3C6EF372FE94F82B)


@_inline
def _next_slot(store: NodeTables, slot: int) -> int:
    return slot + 1 if slot + 1 < len(store.lookup) else 0


@_inline
def _join(store: NodeTables, quarters: _Quarters) -> int:
    nw, ne, sw, se = quarters
    if not nw | ne | sw | se:
        return 0
    slot, signature = _node_hash(store, quarters)
    while store.lookup[np.uint32(slot)]:
        node = np.int64(store.lookup[np.uint32(slot)]) ^ signature
        if not node & ~store.state[NUMBER_MASK]:  # so few strangers' rows are ever fetched
            row = store.nodes[np.uint32(node)]
            if not (row[0] ^ nw) | (row[1] ^ ne) | (row[2] ^ sw) | (row[3] ^ se):
                return int(node)
        slot = _next_slot(store, slot)
    node = store.state[NODES]
    store.lookup[np.uint32(slot)] = signature | node
    store.state[NODES] += 1
    row = store.nodes[np.uint32(node)]
    row[0], row[1], row[2], row[3], row[FULL + 1], row[REST + 1] = nw, ne, sw, se, 0, 0
    return node


@_kernel
def join(store: NodeTables, nw: int, ne: int, sw: int, se: int) -> int:
    """The one node with these quarters."""
    return _join(store, (np.int32(nw), np.int32(ne), np.int32(sw), np.int32(se)))


@_inline
def _join_all(
    store: NodeTables, wanted: tuple[_Quarters, ...], frame: _Ids, columns: _Columns
) -> None:
    """Each search misses the processor's cache twice, so let all the misses overlap."""
    for quarters in wanted:
        prefetch_row(store.lookup, _node_hash(store, quarters)[0])
    for quarters in wanted:
        slot = _node_hash(store, quarters)[0]
        prefetch_row(store.nodes, store.lookup[np.uint32(slot)] & store.state[NUMBER_MASK])
    for index in range(len(wanted)):
        frame[np.uint32(columns[index])] = _join(store, wanted[index])


@_kernel
def _keep_draft(store: NodeTables) -> int:
    """The one leaf with the cells that have been drawn in the next free leaf."""
    leaves, lookup = store.leaves, store.lookup
    draft = -1 - store.state[LEAVES]
    mixed = cells = 0
    for y in range(LEAF):
        cells |= leaves[draft, y]
        mixed += np.int64(leaves[draft, y]) * _ROW_WEIGHTS[y]
    if not cells:
        return 0
    slot = _hash(store, mixed)[0]
    while lookup[slot]:
        leaf = np.int64(lookup[slot])
        if leaf < 0:
            difference = 0
            for y in range(LEAF):
                difference |= leaves[leaf, y] ^ leaves[draft, y]
            if not difference:
                return int(leaf)
        slot = _next_slot(store, slot)
    lookup[slot] = draft
    store.state[LEAVES] += 1
    return draft


@_kernel
def add_leaves(store: NodeTables, bitmaps: NDArray[np.uint32], found: _Ids) -> None:
    for i in range(len(bitmaps)):
        for y in range(LEAF):
            store.leaves[-1 - store.state[LEAVES], y] = bitmaps[i, y]
        found[i] = _keep_draft(store)


@_kernel
def add_nodes(store: NodeTables, quarters: _Numbers, found: _Ids) -> None:
    for i in range(len(quarters)):
        found[i] = join(store, quarters[i, 0], quarters[i, 1], quarters[i, 2], quarters[i, 3])


@_kernel
def _leaf_future(store: NodeTables, node: int, generations: int) -> int:
    row, end = store.nodes[node], len(store.leaves)
    nw, ne = row[0] + end if row[0] else 0, row[1] + end if row[1] else 0
    sw, se = row[2] + end if row[2] else 0, row[3] + end if row[3] else 0
    evolve_leaves(store.leaves, (nw, ne, sw, se, end - 1 - store.state[LEAVES], generations))
    return _keep_draft(store)


@_kernel
def compute(store: NodeTables, frames: _Ids, plan: _Numbers, cursor: _Numbers, work: int) -> int:
    """Work towards the future of the node in the top frame, and leave it in the next frame up.

    There is one frame for each level, in place of recursion, so that the work can pause.
    `plan[level, kind]` is the step's tag and the kinds of its two stages. At the base level the
    tag is the number of generations plus one.
    """
    level, stamp = cursor[0], 1 + _LATEST_STAMP * _rows_taken(store) // (len(store.nodes) + 1)
    while level < len(frames) - 1:
        work -= 1
        if work < 0 or not has_room(store, SPARE_ROWS):
            cursor[0] = level
            return PAUSED if work < 0 else NO_ROOM
        frame = frames[np.uint32(level)]
        kind, at = np.uint32(frame[FRAME_KIND]), np.int64(frame[FRAME_NEXT])
        if at < 0:
            _split(store, frame)
            at = np.int64(0)
        elif at == _FIRST_STAGE:
            _regroup(store, frame)
        first = at < _FIRST_STAGE
        end = _FIRST_STAGE if first else _BOTH_STAGES
        step = plan[np.uint32(level), kind, 1 if first else 2]
        tag = plan[np.uint32(level - 1), np.uint32(step), 0]
        at = _take_futures(store, frame, at, end, level - 1, step, tag, stamp)
        frame[FRAME_NEXT] = at
        if at < end:
            part = frame[np.uint32(FRAME_PARTS + at)]
            level -= 1
            frame = frames[np.uint32(level)]
            frame[FRAME_KIND], frame[FRAME_NEXT], frame[FRAME_NODE] = step, -1, part
        elif not first:
            parts = frame[FRAME_PARTS + _FIRST_STAGE :]
            future = _join(store, (parts[0], parts[1], parts[2], parts[3]))
            row = store.nodes[np.uint32(frame[FRAME_NODE])]
            row[kind], row[kind + 1] = future, plan[np.uint32(level), kind, 0]
            store.used[np.uint32(frame[FRAME_NODE])] = stamp
            for column in range(FRAME_NODE, FRAME_WORDS):
                frame[column] = 0
            level += 1
            frame = frames[np.uint32(level)]
            frame[np.uint32(FRAME_PARTS + frame[FRAME_NEXT])] = future
            frame[FRAME_NEXT] += 1
    return DONE


@_inline
def _take_futures(
    store: NodeTables,
    frame: _Ids,
    start: int,
    end: int,
    level: int,
    step: int,
    tag: int,
    stamp: int,
) -> int:
    """Replace parts by their futures, as far as the first that needs a frame of its own."""
    for at in range(start, end):
        part = frame[np.uint32(FRAME_PARTS + at)]
        row = store.nodes[np.uint32(part)]
        if (part == 0) | (step != STILL) & (row[np.uint32(step + 1)] == tag):
            future, store.used[np.uint32(part)] = row[np.uint32(step)], stamp
        elif level == BASE_LEVEL:
            future = _leaf_future(store, part, tag - 1)
            if step != STILL:
                row[step], row[step + 1], store.used[part] = future, tag, stamp
        elif step == STILL:
            nodes = store.nodes
            future = join(
                store, nodes[row[0], 3], nodes[row[1], 2], nodes[row[2], 1], nodes[row[3], 0]
            )
        else:
            return at
        frame[np.uint32(FRAME_PARTS + at)] = future
    return end


@_inline
def _split(store: NodeTables, frame: _Ids) -> None:
    """Cut a node into nine overlapping parts."""
    parts = frame[FRAME_PARTS:]
    parts[0], parts[2], parts[6], parts[8] = _quarters(store, frame[FRAME_NODE])
    nw, ne = _quarters(store, parts[0]), _quarters(store, parts[2])
    sw, se = _quarters(store, parts[6]), _quarters(store, parts[8])
    between = (
        (nw[1], ne[0], nw[3], ne[2]),
        (nw[2], nw[3], sw[0], sw[1]),
        (nw[3], ne[2], sw[1], se[0]),
        (ne[2], ne[3], se[0], se[1]),
        (sw[1], se[0], sw[3], se[2]),
    )
    _join_all(store, between, parts, (1, 3, 4, 5, 7))


@_inline
def _regroup(store: NodeTables, frame: _Ids) -> None:
    """Join the nine futures of the first stage into the four parts of the second."""
    parts = frame[FRAME_PARTS:]
    corners = (
        (parts[0], parts[1], parts[3], parts[4]),
        (parts[1], parts[2], parts[4], parts[5]),
        (parts[3], parts[4], parts[6], parts[7]),
        (parts[4], parts[5], parts[7], parts[8]),
    )
    _join_all(store, corners, parts[_FIRST_STAGE:], (0, 1, 2, 3))


@_kernel
def _quarter(x: int, y: int, level: int, top: int) -> int:
    """Which quarter of its square at this level holds a cell, in a tree centred on (0, 0)."""
    bit = min(level - 1, 63)
    return ((y >> bit & 1) * 2 + (x >> bit & 1)) ^ (3 if level == top else 0)


@_kernel
def probe(store: NodeTables, cells: _Numbers, alive: NDArray[np.bool_]) -> None:
    """Look up cells that lie within the root."""
    top = store.state[LEVEL]
    for i in range(len(cells)):
        x, y, square = cells[i, 0], cells[i, 1], store.state[ROOT]
        for level in range(top, LEAF_LEVEL, -1):
            square = store.nodes[square, _quarter(x, y, level, top)]
        alive[i] = store.leaves[square, y & LEAF - 1] >> (x & LEAF - 1) & 1 != 0


@_kernel
def flip(store: NodeTables, cells: _Numbers, path: _Numbers) -> None:
    """Toggle cells that lie within the root, by making new squares along the path to each."""
    top, nodes, leaves = store.state[LEVEL], store.nodes, store.leaves
    for i in range(len(cells)):
        x, y, square = cells[i, 0], cells[i, 1], store.state[ROOT]
        for level in range(top, LEAF_LEVEL, -1):
            path[level] = square
            square = nodes[square, _quarter(x, y, level, top)]
        draft = -1 - store.state[LEAVES]
        for row in range(LEAF):
            leaves[draft, row] = leaves[square, row]
        leaves[draft, y & LEAF - 1] ^= 1 << (x & LEAF - 1)
        square = _keep_draft(store)
        for level in range(BASE_LEVEL, top + 1):
            for quarter in range(4):
                path[quarter] = nodes[path[level], quarter]
            path[_quarter(x, y, level, top)] = square
            square = join(store, path[0], path[1], path[2], path[3])
        store.state[ROOT] = square


@_kernel
def mark_contents(store: NodeTables, marks: _Ids) -> None:
    """Mark every square that lies in a marked node."""
    for node in range(store.state[NODES] - 1, 0, -1):
        if marks[node]:
            for quarter in range(4):
                marks[store.nodes[node, quarter]] = 1


@_kernel
def index_squares(store: NodeTables) -> None:
    """Enter every square in an empty hash table."""
    leaves, store.state[LEAVES] = store.state[LEAVES], 0
    for _ in range(leaves):
        _keep_draft(store)
    end = store.state[NODES]
    for node in range(FIRST_NODE, end):  # they all differ, so none needs comparing
        coming = _quarters(store, min(node + _LOOK_AHEAD, end - 1))
        prefetch_row(store.lookup, _node_hash(store, coming)[0])
        slot, signature = _node_hash(store, _quarters(store, node))
        while store.lookup[slot]:
            slot = _next_slot(store, slot)
        store.lookup[slot] = signature | node


@_kernel
def move_marked(old: NodeTables, new: NodeTables, marks: _Ids, frames: _Ids) -> None:
    """Copy the marked squares, and renumber them in `frames`. The stores may be the same."""
    nodes, leaves = old.state[NODES], old.state[LEAVES]
    marks[0], number = 0, FIRST_NODE
    for node in range(FIRST_NODE, nodes):  # number them first, as futures can point forwards
        if marks[node]:
            marks[node] = number
            number += 1
    kept = 0
    for leaf in range(-1, -1 - leaves, -1):
        if marks[leaf]:
            kept += 1
            for y in range(LEAF):
                new.leaves[-kept, y] = old.leaves[leaf, y]
            marks[leaf] = -kept
    for node in range(FIRST_NODE, nodes):
        if marks[node]:
            row, copy = old.nodes[node], new.nodes[marks[node]]
            for quarter in range(4):
                copy[quarter] = marks[row[quarter]]
            for kind in (FULL, REST):
                future = row[kind] if row[kind + 1] else 0
                lost = future != 0 and not marks[future]
                copy[kind], copy[kind + 1] = marks[future], 0 if lost else row[kind + 1]
    new.state[NODES], new.state[LEAVES] = number, kept
    for slot in range(len(new.lookup)):
        new.lookup[slot] = 0
    index_squares(new)
    new.state[ROOT], new.state[LEVEL] = marks[old.state[ROOT]], old.state[LEVEL]
    for frame in frames:
        for column in range(FRAME_NODE, FRAME_WORDS):
            frame[column] = marks[frame[column]]
