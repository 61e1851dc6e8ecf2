"""Runs moves on a layout, in batches that the cores share."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from lifecircuit.layout.db.graph import Numbers
from lifecircuit.layout.db.layout import Layout
from lifecircuit.layout.db.records import NEXT, NONE, NOW, Conflict
from lifecircuit.layout.db.scratch import MENU_SIZE, Menu, MoveRow, Scratch
from lifecircuit.layout.db.structs import Records
from lifecircuit.layout.db.tables import bind
from lifecircuit.layout.route.moves import COMMIT, FORCE, INDEX_TURNS, PROPOSE, run_moves, survey
from lifecircuit.layout.route.slides import run_slides
from lifecircuit.life.gliders import PERIOD
from lifecircuit.life.pattern import Box

_NODES_PER_MOVE = 8  # a batch has one move for so many nodes, so that its moves seldom meet
_LARGEST_BATCH = 96
_AT_A_TIME = 64  # moves between looks at the keyboard
_MOST_THREADS = 8
_WIDEST = 4  # times the least spread
# What Python spends outside the kernels on a move and on a look for conflicts, in steps of search.
_MOVE_WORK, _REVIEW_WORK, _NODE_WORK = 15_000, 300_000, 300
_REFLECTORS, _INVERTERS, _SLOW_TURNS = 0.68, 0.27, 0.05  # of the turns that a search tries


class Move(NamedTuple):
    """Nodes to lay again in this order, or one wire to route again around a point."""

    nodes: Sequence[int]
    breadth: int
    wire: int = NONE
    around: tuple[int, int] = (0, 0)
    afresh: bool = False  # whether to give up all of a route that lies beyond a conflict


@dataclass(frozen=True, slots=True)
class Snapshot:
    spots: Records
    routes: Records


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process: a forked child has its parent's pool, but not its threads."""
    return ThreadPoolExecutor(_MOST_THREADS)


def _menus(turns: Records, slow: range) -> Numbers:
    menus, ports = np.zeros((4, 4), Menu.dtype), turns["ports"]
    inverts = ports["inverted"][:, 1] == 1
    is_slow = np.isin(np.arange(len(turns)), slow)
    kinds = (inverts, _INVERTERS), (is_slow, _SLOW_TURNS), (~inverts & ~is_slow, _REFLECTORS)
    for before, after in {(a, b) for a, b in ports["heading"][:, :2].tolist()}:
        chances = (ports["heading"][:, :2] == (before, after)).all(axis=1) / turns["cost"] ** 3
        for kind, share in kinds:
            chances[kind] *= share / chances[kind].sum()
        menu, (variants,) = menus[before, after], np.nonzero(chances)
        menu["count"], menu["plain"] = len(variants), np.count_nonzero(~inverts[variants])
        menu["variants"][: len(variants)] = variants
        menu["lots"] = np.searchsorted(chances.cumsum(), (np.arange(MENU_SIZE) + 0.5) / MENU_SIZE)
    return menus


class Router:
    """The only writer of a layout's spots, routes and grid."""

    def __init__(self, layout: Layout, seed: int) -> None:
        self.layout, self._random = layout, np.random.default_rng(seed)
        self.spread = 30.0  # the least distance from its aim at which a search looks for turns
        self._overhead = 0
        self._batch = min(len(layout.nodes) // _NODES_PER_MOVE + 1, _LARGEST_BATCH)
        threads = min(os.cpu_count() or 1, _MOST_THREADS, self._batch)
        self._scratches = np.zeros(threads, Scratch.dtype)
        self._scratches["turns"]["menus"] = _menus(
            layout.board.variants[: layout.catalogue.turns], layout.catalogue.slow_turns
        )
        self._scratches["turns"]["count"] = layout.catalogue.turns
        run_slides(self._bound(), np.empty(0, np.int64), 0, np.empty(0, bool))  # see jit.warm_up
        for thread in range(threads):
            run_moves(self._bound()[thread:], np.empty(0, MoveRow.dtype), 0, INDEX_TURNS)
        counts, wires = layout.nodes["pins"].tolist(), layout.nodes["wires"].tolist()
        self.wires_of = [pins[:count] for pins, count in zip(wires, counts, strict=True)]
        self.set_box(layout.box)
        self.lay_lettering()

    def lay_lettering(self) -> None:
        lettering = self.layout.nodes[-1]
        lettering["spots"][NEXT] = *lettering[["first_variant", "target_u", "target_v"]], 0
        self.force([len(self.layout.nodes) - 1])

    @property
    def work(self) -> int:
        """Steps of search so far: a measure of time that every machine agrees on."""
        return int(self._scratches["work"].sum()) + self._overhead

    @property
    def overflowed(self) -> bool:
        """Whether some place was so crowded that the grid lost track of it."""
        return bool(self._scratches["overflow"].any())

    def _bound(self) -> Records:
        bind(self._scratches, self.layout.board)  # its tables grow when the clock's length changes
        return self._scratches

    def set_prices(self, **prices: float) -> None:
        for name, price in prices.items():
            self._scratches["prices"][name] = price

    def set_box(self, box: Box) -> None:
        x, y = self.layout.origin
        self.layout.box = box
        self.set_prices(left=2 * (box.left + x), right=2 * (box.right + x))
        self.set_prices(top=2 * (box.top + y), bottom=2 * (box.bottom + y))

    def _wires(self, move: Move) -> list[int]:
        if not move.nodes:
            return [move.wire]
        return list(dict.fromkeys(wire for node in move.nodes for wire in self.wires_of[node]))

    def _records(self, moves: Sequence[Move], wires: Sequence[list[int]]) -> Records:
        records = np.zeros(len(moves), MoveRow.dtype)
        for name, lists in (("node", [move.nodes for move in moves]), ("wire", wires)):
            counts = records[f"{name}_count"] = np.array([len(items) for items in lists], int)
            column = records[f"{name}s"]
            column[np.arange(column.shape[1]) < counts[:, None]] = [n for row in lists for n in row]
        records["afresh"] = [move.afresh for move in moves]
        records["breadth"] = [move.breadth for move in moves]
        records["u"], records["v"] = np.array([move.around for move in moves]).reshape(-1, 2).T
        records["spread"] = self.spread * np.float_power(_WIDEST, self._random.random(len(moves)))
        records["seed"] = self._random.integers(1 << 62, size=len(moves))
        return records

    def run(self, moves: Sequence[Move]) -> Numbers:
        """Try the moves in order, and return the occupants that they changed."""
        wires, board = [self._wires(move) for move in moves], self.layout.board
        records = self._records(moves, wires)
        self._overhead += _MOVE_WORK * len(moves)
        self._bound()
        if self._batch == 1:
            for first in range(0, len(records), _AT_A_TIME):
                run_moves(self._scratches, records[first:][:_AT_A_TIME], 1, PROPOSE | COMMIT)
        for members in _batches(wires, self._batch) if self._batch > 1 else ():
            batch = records[members]
            self._share_out(batch)
            run_moves(self._scratches, batch, 1, COMMIT)
            records["kept"][members] = batch["kept"]
        changed = [[*move.nodes, *(len(board.nodes) + w for w in own)] for move, own, kept
                   in zip(moves, wires, records["kept"], strict=True) if kept]  # fmt: skip
        return np.array([occupant for occupants in changed for occupant in occupants], np.int64)

    def _share_out(self, batch: Records) -> None:
        waiting = iter(range(len(batch)))

        def serve(thread: int) -> None:
            for number in waiting:
                move = batch[number : number + 1]
                run_moves(self._scratches[thread:], move, 1 + number, PROPOSE)

        others = [
            _pool(os.getpid()).submit(serve, n)
            for n in range(1, min(len(self._scratches), len(batch)))
        ]
        serve(0)
        for other in others:
            other.result()

    def slide(self, occupants: Numbers) -> Numbers:
        """Try the slides of some occupants in order, and return the occupants that they changed."""
        changed = np.zeros(len(self.layout.board.lifted), bool)
        run_slides(self._bound(), occupants, int(self._random.integers(1 << 62)), changed)
        return np.flatnonzero(changed)

    def postpone(self, slots: Numbers) -> None:
        """Let each node's slot 0 be so many slots later. No cell changes."""
        layout, graph = self.layout, self.layout.graph
        layout.nodes["spots"]["time"] += PERIOD * slots[:, None]
        layout.wires["routes"]["lag"] += (slots[graph.sources] - slots[graph.sinks])[:, None]

    def propose(self, node: int, variant: int, later: int) -> None:
        """Prepare another variant with the same ports, so many slots later, for `force`."""
        spots = self.layout.nodes["spots"][node]
        spots["variant"][NEXT], spots["time"][NEXT] = variant, spots["time"][NOW] + PERIOD * later

    def force(self, nodes: Iterable[int]) -> None:
        """Put these nodes and their wires on the grid as their NEXT state has them."""
        moves = [Move([node], 0) for node in nodes]
        if moves:
            records = self._records(moves, [self._wires(move) for move in moves])
            run_moves(self._bound(), records, 1, FORCE)

    def conflicts(self, occupants: Numbers) -> Records:
        self._overhead += _REVIEW_WORK + _NODE_WORK * len(self.layout.nodes)
        found = np.empty(4 * len(occupants) + 1, Conflict.dtype)
        while (count := survey(self._bound(), occupants, found)) == len(found):
            found = np.empty(8 * len(found), Conflict.dtype)
        return found[:count]

    def snapshot(self) -> Snapshot:
        return Snapshot(self.layout.spots.copy(), self.layout.routes.copy())

    def restore(self, snapshot: Snapshot) -> None:
        """Take back all moves since the snapshot."""
        layout = self.layout
        layout.board.bins["count"][layout.board.bins["count"] > 0] = 0
        self._scratches["overflow"] = False
        layout.spots["variant"], layout.routes["count"] = NONE, NONE
        layout.nodes["spots"][:, NEXT], layout.wires["routes"][:, NEXT]["count"] = (
            snapshot.spots,
            NONE,
        )
        self.force(range(len(layout.nodes)))
        layout.wires["routes"][:, NEXT] = snapshot.routes
        moves = [Move((), 0, wire) for wire in range(len(layout.wires))]
        records = self._records(moves, [[move.wire] for move in moves])
        run_moves(self._bound(), records, 1, FORCE)


def _batches(wires: Sequence[list[int]], size: int) -> list[list[int]]:
    """Group moves so that no two in a batch share a wire, and those that do keep their order."""
    batches: list[list[int]] = []
    after: dict[int, int] = {}
    first = 0
    for number, own in enumerate(wires):
        place = max(first, *(after.get(wire, 0) for wire in own))
        while place < len(batches) and len(batches[place]) == size:
            place += 1
        if place == len(batches):
            batches.append([])
        batches[place].append(number)
        after.update(dict.fromkeys(own, place + 1))
        while first < len(batches) and len(batches[first]) == size:
            first += 1
    return batches
