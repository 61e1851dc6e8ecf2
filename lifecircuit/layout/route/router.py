"""Runs moves on a layout, in batches that the cores share."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from math import isqrt
from typing import NamedTuple

import numpy as np

from lifecircuit.layout.db.graph import Numbers
from lifecircuit.layout.db.layout import Layout
from lifecircuit.layout.db.records import NEXT, NONE, NOW, Conflict
from lifecircuit.layout.db.scale import CORNER, NEAR
from lifecircuit.layout.db.scratch import Menu, MoveRow, Scratch
from lifecircuit.layout.db.structs import Records
from lifecircuit.layout.db.tables import bind
from lifecircuit.layout.route.moves import index_turns, run_moves, survey
from lifecircuit.layout.route.slides import run_slides
from lifecircuit.life.gliders import PERIOD
from lifecircuit.life.pattern import Box

_MOST_THREADS = 8
_WIDEST = 3 * NEAR / CORNER  # how far from its aim a search may look, over the least
# What Python spends outside the kernels on a move and on a look for conflicts, in steps of search.
_MOVE_WORK, _REVIEW_WORK = 15_000, 300_000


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
    # Reflectors, inverters and slow turns are tried by their costs, however many there are.
    kinds = 2 * inverts + is_slow
    odds = 1 / (turns["cost"] * np.bincount(kinds)[kinds])
    for before, after in {(a, b) for a, b in ports["heading"][:, :2].tolist()}:
        chances = (ports["heading"][:, :2] == (before, after)).all(axis=1) * odds / turns["cost"]
        menu, (variants,) = menus[before, after], np.nonzero(chances)
        menu["count"], menu["plain"] = len(variants), np.count_nonzero(~inverts[variants])
        menu["variants"][: len(variants)] = variants
        shares = (np.arange(len(menu["lots"])) + 0.5) / len(menu["lots"])
        menu["lots"] = np.searchsorted(chances.cumsum(), shares * chances.sum())
    return menus


class Router:
    """The only writer of a layout's spots, routes and grid."""

    def __init__(self, layout: Layout, seed: int) -> None:
        self.layout, self._random = layout, np.random.default_rng(seed)
        self._overhead = 0
        self.batch = isqrt(len(layout.nodes))  # so few moves seldom meet
        threads = min(os.cpu_count() or 1, _MOST_THREADS, self.batch)
        self._scratches = np.zeros(threads, Scratch.dtype)
        self._scratches["turns"]["menus"] = _menus(
            layout.board.variants[: layout.catalogue.turns], layout.catalogue.slow_turns
        )
        self._scratches["turns"]["count"] = layout.catalogue.turns
        run_slides(self._bound(), np.empty(0, np.int64), 0, np.empty(0, bool))  # see jit.warm_up
        index_turns(self._scratches)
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
        records["spread"] = CORNER * np.float_power(_WIDEST, self._random.random(len(moves)))
        records["seed"] = self._random.integers(1 << 62, size=len(moves))
        return records

    def run(self, moves: Sequence[Move]) -> Numbers:
        """Try the moves in order, and return the occupants that they changed."""
        wires, board = [self._wires(move) for move in moves], self.layout.board
        records = self._records(moves, wires)
        self._overhead += _MOVE_WORK * len(moves)
        self._bound()
        for members in _batches(wires, self.batch):
            batch = records[members]
            self._share_out(batch)
            run_moves(self._scratches, batch, 1, True)
            records["kept"][members] = batch["kept"]
        changed = [[*move.nodes, *(len(board.nodes) + w for w in own)] for move, own, kept
                   in zip(moves, wires, records["kept"], strict=True) if kept]  # fmt: skip
        return np.array([occupant for occupants in changed for occupant in occupants], np.int64)

    def _share_out(self, batch: Records) -> None:
        waiting = iter(range(len(batch)))

        def serve(thread: int) -> None:
            for number in waiting:
                move = batch[number : number + 1]
                run_moves(self._scratches[thread:], move, 1 + number, False)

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
        self._force([Move([node], 0) for node in nodes])

    def _force(self, moves: Sequence[Move]) -> None:
        if moves:
            records = self._records(moves, [self._wires(move) for move in moves])
            records["forced"] = True
            run_moves(self._bound(), records, 1, True)

    def conflicts(self, occupants: Numbers) -> Records:
        self._overhead += max(_REVIEW_WORK, _MOVE_WORK * self.batch)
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
        self._force([Move((), 0, wire) for wire in range(len(layout.wires))])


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
