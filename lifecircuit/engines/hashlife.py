"""Gosper's HashLife, with steps that suit glider streams.

A node of four leaves can be advanced by up to 16 generations, and each larger size by twice as
many as the last. When asked for whole stream periods this engine starts from 15 instead, so that
squares of 512 cells or more move by multiples of 120, and a steady circuit always looks the same.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.engines import node_kernels as kernels
from lifecircuit.engines.bitmaps import list_cells
from lifecircuit.engines.node_kernels import (
    BASE_LEVEL,
    DONE,
    FRAME_KIND,
    FRAME_NEXT,
    FRAME_NODE,
    FRAME_PARTS,
    FRAME_WORDS,
    FULL,
    LEAF_LEVEL,
    NODE_WORDS,
    REST,
    ROWS_PER_LEAF,
    SPARE_ROWS,
    STILL,
)
from lifecircuit.engines.node_store import NodeStore
from lifecircuit.engines.protocol import cells_within, checked_cells, checked_distance
from lifecircuit.engines.simd import LEAF
from lifecircuit.life.gliders import PERIOD
from lifecircuit.life.limits import (
    COORDINATE_BITS,
    MAX_COORDINATE,
    MAX_TREE_LEVEL,
)
from lifecircuit.life.pattern import Box, Cells, Pattern
from lifecircuit.life.quadtree import QUARTER_OFFSETS, TREE_ORIGIN, Quadtree

_LONGEST_BASE_STEP = LEAF // 2
_STREAM_BASE_STEP = PERIOD // (PERIOD & -PERIOD)  # the odd part of the period
_WORK_PER_CALL = 2_000_000  # squares between chances to notice Ctrl-C
_CALLS_PER_POOL = 16
_TOGGLES_PER_CALL = 16
_MOST_LEAVES_LISTED = 1_000_000


class HashLifeEngine:
    def __init__(self, pattern: Pattern | Quadtree, memory: int):
        if isinstance(pattern, Pattern):
            if pattern.torus:
                raise LifeCircuitError(
                    "the HashLife engine cannot run a torus", hint="use --engine bitparallel"
                )
            pattern = Quadtree.from_pattern(pattern)
        self.generation = pattern.generation
        self._comments = pattern.comments
        self._tags = {generations: generations + 1 for generations in range(_LONGEST_BASE_STEP + 1)}
        self._store = NodeStore(memory)
        self._store.load(pattern)
        self._shrink()

    @property
    def population(self) -> int:
        return self.tree().population

    def advance(self, generations: int) -> None:
        generations = checked_distance(generations)
        if not generations:
            return
        if max(self._store.level, generations.bit_length()) + 3 > MAX_TREE_LEVEL:
            raise LifeCircuitError(
                f"the pattern could grow wider than 2^{MAX_TREE_LEVEL} cells",
                hint="run fewer generations",
            )
        store = self._store
        base = _LONGEST_BASE_STEP if generations % PERIOD else _STREAM_BASE_STEP
        # The future is the middle half of the root, and must hold all that light can reach.
        self._grow(max(store.level + 2, generations.bit_length() + 3))
        plan, frames = self._plan(generations, base), np.zeros((store.level + 2, FRAME_WORDS), "i4")
        frames[store.level, [FRAME_KIND, FRAME_NEXT, FRAME_NODE]] = REST, -1, store.root
        cursor = np.array([store.level])
        while store.root:
            # Each call stamps the futures that it uses alike, so a small pool needs short calls.
            work = min(_WORK_PER_CALL, len(store.tables.nodes) // _CALLS_PER_POOL + 1)
            if kernels.compute(store.tables, frames, plan, cursor, work) == DONE:
                break
            store.reserve(SPARE_ROWS, frames)
        store.set_root(frames[-1, FRAME_PARTS], store.level - 1)
        self.generation += generations
        self._shrink()

    def bounds(self) -> Box | None:
        return self.tree().box

    def alive(self, cells: ArrayLike) -> NDArray[np.bool_]:
        cells = checked_cells(cells) - TREE_ORIGIN
        alive = np.empty(len(cells), dtype=bool)
        kernels.probe(self._store.tables, cells, alive)
        return alive & (
            np.maximum(cells, ~cells).max(axis=1) >> min(self._store.level - 1, 63) == 0
        )

    def toggle(self, cells: ArrayLike) -> None:
        cells, store = checked_cells(cells) - TREE_ORIGIN, self._store
        self._grow(int(np.maximum(cells, ~cells).max(initial=0)).bit_length() + 1)
        path = np.empty(store.level + 1, dtype=np.int64)
        for start in range(0, len(cells), _TOGGLES_PER_CALL):
            store.reserve(_TOGGLES_PER_CALL * (store.level + ROWS_PER_LEAF))
            kernels.flip(store.tables, cells[start : start + _TOGGLES_PER_CALL], path)

    def window(self, box: Box) -> Cells:
        tables, level = self._store.tables, self._store.level
        edges = [min(max(edge, -MAX_COORDINATE), MAX_COORDINATE) for edge in box]
        low, high = np.reshape(edges, (2, 2)) - TREE_ORIGIN
        squares, level = tables.nodes[self._store.root, :4], level - 1
        while level > COORDINATE_BITS + 1:  # only the corners at the centre can be in reach
            squares, level = tables.nodes[squares, [3, 2, 1, 0]], level - 1
        corners = (QUARTER_OFFSETS - 1) << level
        while True:
            near = (squares != 0) & ((corners <= high) & (corners + (1 << level) > low)).all(axis=1)
            squares, corners = squares[near], corners[near]
            if len(squares) > _MOST_LEAVES_LISTED:
                raise LifeCircuitError(
                    "the box holds too many cells to list", hint="use a smaller box"
                )
            if level == LEAF_LEVEL:
                return cells_within(list_cells(tables.leaves[squares], corners + TREE_ORIGIN), box)
            level -= 1
            squares = tables.nodes[squares, :4].ravel()
            corners = (corners[:, None] + (QUARTER_OFFSETS << level)).reshape(-1, 2)

    def pattern(self) -> Pattern:
        return self.tree().to_pattern()

    def tree(self) -> Quadtree:
        """The pattern, however large, without listing its cells."""
        return replace(self._store.tree(), generation=self.generation, comments=self._comments)

    def _plan(self, generations: int, base: int) -> NDArray[np.int64]:
        """Split the run, from the root down, into each level's full steps and one rest."""
        plan = np.zeros((self._store.level + 1, NODE_WORDS, 3), dtype=np.int64)
        rest = generations
        for level in range(self._store.level, LEAF_LEVEL, -1):
            full = base << (level - BASE_LEVEL)
            half = full // 2
            first, below = (FULL, rest - half) if rest > half else (STILL, rest)
            plan[level, FULL] = self._tag(full), FULL, FULL
            plan[level, REST] = self._tag(rest), first, FULL if below == half else REST
            rest = below
        plan[:, STILL, 0] = self._tag(0)
        return plan

    def _tag(self, generations: int) -> int:
        return self._tags.setdefault(generations, len(self._tags) + 1)

    def _grow(self, level: int) -> None:
        """Surround the root with empty space until it has at least this level."""
        store = self._store
        while store.level < level:
            store.reserve(SPARE_ROWS)
            nw, ne, sw, se = store.tables.nodes[store.root, :4].tolist()
            corners = (0, 0, 0, nw), (0, 0, ne, 0), (0, sw, 0, 0), (se, 0, 0, 0)
            quarters = [kernels.join(store.tables, *corner) for corner in corners]
            store.set_root(kernels.join(store.tables, *quarters), store.level + 1)

    def _shrink(self) -> None:
        store = self._store
        while store.level > BASE_LEVEL:
            store.reserve(SPARE_ROWS)
            nodes = store.tables.nodes
            sixteenths = nodes[nodes[store.root, :4], :4]
            middle = sixteenths[:, ::-1].diagonal()
            if np.count_nonzero(sixteenths) > np.count_nonzero(middle):
                return
            store.set_root(kernels.join(store.tables, *middle.tolist()), store.level - 1)
