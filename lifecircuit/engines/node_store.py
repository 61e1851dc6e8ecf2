"""HashLife's memory: growing it, collecting its garbage, and moving trees in and out."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from lifecircuit.engines import node_kernels as kernels
from lifecircuit.engines.bitmaps import aligned_zeros, next_capacity
from lifecircuit.engines.node_kernels import (
    FIRST_NODE,
    FRAME_NODE,
    FRAME_WORDS,
    FULL,
    LEAF_LEVEL,
    LEAVES,
    LEVEL,
    NODE_WORDS,
    NODES,
    REST,
    ROOT,
    ROWS_PER_LEAF,
    SLOTS_PER_ROW,
    SPARE_ROWS,
    NodeTables,
)
from lifecircuit.engines.protocol import out_of_memory
from lifecircuit.engines.simd import LEAF
from lifecircuit.life.quadtree import Quadtree
from lifecircuit.life.sorting import distinct_rows

_BYTES_PER_ROW = 4 * (NODE_WORDS + SLOTS_PER_ROW + 2)  # with its stamp and a collector's mark
_FEWEST_ROWS = 1 << 16
_POOL_HEADROOM = 16  # untouched pages cost nothing, and save moving the pool each time it fills
_SHARES_KEPT = (0.45, 0.3, 0.1, 0)  # of the room, before the squares in those nodes are added
_MOST_ROWS = (1 << 30) - 1  # slots of the hash table are numbered in 31 bits
_NO_FRAMES = np.zeros((0, FRAME_WORDS), dtype=np.int32)

_Ids = NDArray[np.int32]


class NodeStore:
    """Any call that may make room renumbers squares, except in the root and the frames given."""

    def __init__(self, memory: int):
        self._memory = memory
        self._limit = min(_MOST_ROWS, max(memory // _BYTES_PER_ROW, 2 * SPARE_ROWS))
        self.tables = _allocate(next_capacity(_FEWEST_ROWS, self._limit))
        self.collections = 0

    @property
    def root(self) -> int:
        return int(self.tables.state[ROOT])

    @property
    def level(self) -> int:
        return int(self.tables.state[LEVEL])

    def set_root(self, root: int, level: int) -> None:
        self.tables.state[[ROOT, LEVEL]] = root, level

    def reserve(self, rows: int, frames: _Ids = _NO_FRAMES) -> None:
        """Make room for so many nodes: by growing while the limit allows, then by collecting."""
        if kernels.has_room(self.tables, rows):
            return
        old = new = self.tables
        nodes, leaves = old.state[[NODES, LEAVES]].tolist()
        needed = nodes + ROWS_PER_LEAF * (leaves + 2) + rows
        room = next_capacity(max(needed, 2 * len(old.lookup) // SLOTS_PER_ROW), self._limit)
        room -= room % ROWS_PER_LEAF
        if room > len(old.nodes):
            new = _allocate(next_capacity(_POOL_HEADROOM * room, self._limit))
        if SLOTS_PER_ROW * room != len(new.lookup):
            new = new._replace(lookup=np.zeros(SLOTS_PER_ROW * room, dtype=np.int32))
        if new.nodes is old.nodes and needed <= room:
            kernels.index_squares(new)
        else:
            marks = np.ones(len(old.nodes), dtype=np.int32)
            if needed > room:
                self._mark_worth_keeping(marks, frames, room - rows)
            kernels.move_marked(old, new, marks, frames)
            new.used[:] = 0
        self.tables = new

    def _mark_worth_keeping(self, marks: _Ids, frames: _Ids, room: int) -> None:
        """Keep the futures that were used last, as far as they leave enough room free."""
        tables = self.tables
        self.collections += 1
        used_since = np.bincount(tables.used)[::-1].cumsum()[::-1]
        for share in _SHARES_KEPT:
            recent = tables.used >= max(1, int(np.count_nonzero(used_since > share * room)))
            marks[:] = recent
            for kind in (FULL, REST):
                marks[tables.nodes[:, kind][recent & (tables.nodes[:, kind + 1] != 0)]] = 1
            marks[self.root] = marks[frames[:, FRAME_NODE:]] = 1
            kernels.mark_contents(tables, marks)
            # With less than a quarter free, it would do little but collect.
            if self._rows_marked(marks) <= room * (0.6 if share else 0.75):
                return
        raise out_of_memory("HashLife", self._memory, ", or try --engine bitparallel")

    def _rows_marked(self, marks: _Ids) -> int:
        nodes, leaves = self.tables.state[[NODES, LEAVES]]
        marked_leaves = np.count_nonzero(marks[len(marks) - leaves :])
        return FIRST_NODE + int(np.count_nonzero(marks[:nodes]) + ROWS_PER_LEAF * marked_leaves)

    def load(self, tree: Quadtree) -> None:
        while tree.level <= LEAF_LEVEL:
            tree = tree.padded()
        sixteens, thirty_twos, *larger = tree.branches
        self.reserve(ROWS_PER_LEAF * len(thirty_twos) + sum(map(len, larger)))
        eights = tree.leaves.astype("<u8").view(np.uint8).reshape(-1, 8)
        # The axes are: leaf; 16-square's row, column; 8-square's row, column; row of cells.
        bytes_ = (
            eights[sixteens[thirty_twos]].reshape(-1, 2, 2, 2, 2, 8).transpose(0, 1, 3, 5, 2, 4)
        )
        bitmaps = np.ascontiguousarray(bytes_).reshape(-1, 4 * LEAF).view("<u4").astype(np.uint32)
        squares = np.empty(len(bitmaps), dtype=np.int32)
        kernels.add_leaves(self.tables, bitmaps, squares)
        for table in larger:
            quarters, squares = (
                squares[table].astype(np.int64),
                np.empty(len(table), dtype=np.int32),
            )
            kernels.add_nodes(self.tables, quarters, squares)
        self.set_root(squares[-1], tree.level)

    def tree(self) -> Quadtree:
        tables: list[NDArray[np.int64]] = []

        def descend(quarters: NDArray) -> NDArray:
            """Add a level's table, and return the different squares in it, the empty one first."""
            values, index = np.unique(quarters, return_inverse=True)
            tables.append(index.reshape(-1, 4))
            return values

        squares = np.unique([0, self.root])
        for _ in range(LEAF_LEVEL, self.level):
            squares = descend(np.abs(self.tables.nodes[squares, :4]))
        bytes_ = self.tables.leaves[-squares].astype("<u4").view(np.uint8)
        bytes_ = bytes_.reshape(-1, 2, 2, 8, 2, 2).transpose(0, 1, 4, 2, 5, 3)  # undoes `load`
        leaves = descend(np.ascontiguousarray(bytes_).view("<u8").astype(np.uint64))
        sixteens, index = distinct_rows(tables.pop())
        return Quadtree(leaves, (sixteens, index.reshape(-1, 4), *reversed(tables)))


def _allocate(rows: int) -> NodeTables:
    nodes = aligned_zeros((rows - rows % ROWS_PER_LEAF, NODE_WORDS), np.int32)
    return NodeTables(
        nodes=nodes,
        leaves=nodes.view(np.uint32).reshape(-1, LEAF),
        lookup=np.zeros(SLOTS_PER_ROW * len(nodes), dtype=np.int32),
        used=np.zeros(len(nodes), dtype=np.uint8),
        state=np.array([FIRST_NODE, 0, 0, 0, (1 << rows.bit_length()) - 1]),
    )
