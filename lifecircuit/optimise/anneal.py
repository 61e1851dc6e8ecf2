"""Simulated annealing of a graph on its area and delay, in passes over many small windows."""

from __future__ import annotations

import math
import os
import random
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifecircuit.logic.aig import Aig
from lifecircuit.optimise.cost import score
from lifecircuit.optimise.graphs import CLIMATE, NODE, PORT, SHAPE, Records
from lifecircuit.optimise.prices import JUNCTION_DELAY, SPLITTER
from lifecircuit.optimise.rewiring import new_workspace, rewire_windows
from lifecircuit.optimise.windows import MOST_NODES, SURVEY, USUAL_NODES, recut

_ANDS_PER_WINDOW = 2 * USUAL_NODES  # any denser, and windows crowd each other into scraps
_WINDOWS_PER_THREAD = 6  # fewer do not repay handing them over
_SOFTEST, _HARDEST = 2.5 * JUNCTION_DELAY, 1.25 * JUNCTION_DELAY
_PLACED_SOFTNESS = 0.04  # of the delay: the next placement will change paths by as much


@dataclass(frozen=True, slots=True)
class Cooling:
    moves: int
    hottest: float  # in the units of `prices.JUNCTION`
    coolest: float
    delay_weight: float  # see `cost.score`
    seed: int = 0
    wire_price: float = 0.0  # see `graphs.CLIMATE`


class Places(NamedTuple):
    """The u and v of each node and of each output's reader, like `Aig.places`."""

    nodes: NDArray[np.float64]
    outputs: NDArray[np.float64]
    scale: float  # turns them into the steps of `wires`


def anneal(
    aig: Aig, schedule: Cooling, report: Callable[[int], None] = lambda _: None,
    places: Places | None = None,
) -> Aig:  # fmt: skip
    """The best equivalent graph met on the way. It has no spans or signals.

    `report` gets the number of moves after each pass, and may raise to stop. With `places`, wires
    count too, in length and in delay, and the result has places of its own.
    """
    design = _Annealed(aig, schedule)
    if places:
        design.set_places(places)
    climate, done = design.climate, 0
    best_score, best = math.inf, design.snapshot()
    with ThreadPoolExecutor(design.threads) as pool:
        while True:
            share = done / max(schedule.moves, 1)
            climate["heat"] = schedule.hottest + (schedule.coolest - schedule.hottest) * share
            climate["softness"] = _SOFTEST + (_HARDEST - _SOFTEST) * share
            if places:
                climate["softness"] = max(climate["softness"], _PLACED_SOFTNESS * climate["delay"])
            design.recut()
            latest = score(int(climate["area"]), int(climate["delay"]), schedule.delay_weight)
            if latest < best_score:
                best_score, best = latest, design.snapshot()
            if done >= schedule.moves or not design.can_go_on():
                break
            moves = design.rewire(pool)
            done += moves
            report(moves)
    nodes, outputs = best
    ands = nodes[aig.first_and :][["left", "right"]].tolist()
    literals = outputs["literal"][np.argsort(outputs["node"])].tolist()
    result = Aig(aig.inputs, ands, literals, [None] * len(ands))
    if places:
        us, vs = ((nodes[axis] / places.scale).tolist() for axis in "uv")
        result.places = dict(enumerate(zip(us, vs, strict=True)))
    return result.trimmed()


class _Annealed:
    """A whole graph in the kernels' form, with the windows that are cut from it."""

    def __init__(self, aig: Aig, schedule: Cooling):
        count = 1 + len(aig.ands) // _ANDS_PER_WINDOW
        self.threads = max(min(os.cpu_count() or 1, count // _WINDOWS_PER_THREAD), 1)
        self._first, self._largest = aig.first_and, 2 * aig.size + MOST_NODES
        room = self._largest + count * MOST_NODES + 1
        self._nodes, self._spare = np.zeros(room, NODE), np.zeros(room, NODE)
        gates = self._nodes[self._first : aig.size]
        gates["left"], gates["right"] = np.array(aig.ands, np.int64).reshape(-1, 2).T
        self._outputs = outputs = np.zeros(len(aig.outputs), PORT)
        outputs["literal"], outputs["node"], outputs["uses"] = aig.outputs, range(len(outputs)), 1
        self._shape = shape = np.zeros(1, SHAPE)[0]
        shape["first"], shape["size"], shape["ports"] = self._first, aig.size, len(outputs)
        shape["dice"] = random.Random(schedule.seed).getrandbits(64)

        self.climate = np.zeros(1, CLIMATE)[0]
        used_inputs = sum(aig.cone(aig.outputs)[1 : self._first])
        used_outputs = sum(literal > 1 for literal in aig.outputs)
        self.climate["area_offset"] = SPLITTER * (used_outputs - used_inputs)
        self.climate["delay_weight"] = schedule.delay_weight
        self.climate["wire_price"] = schedule.wire_price

        rows = count, MOST_NODES
        self._windows = np.zeros(count, SHAPE), np.zeros(rows, NODE), np.zeros(rows, PORT)
        self._scratch = np.zeros(room, SURVEY), np.zeros(MOST_NODES, np.int64)
        shares = zip(*(np.array_split(array, self.threads) for array in self._windows), strict=True)
        self._jobs = [(*share, self.climate, *new_workspace()) for share in shares]

    def set_places(self, places: Places) -> None:
        nodes = self._nodes[: len(places.nodes)]
        nodes["u"], nodes["v"] = np.rint(places.scale * places.nodes.T)
        self._outputs["u"], self._outputs["v"] = np.rint(places.scale * places.outputs.T)

    def recut(self) -> None:
        old, new = self._nodes, self._spare
        recut(self._shape, old, new, self._outputs, self.climate, *self._windows, *self._scratch)
        self._nodes, self._spare = new, old

    def rewire(self, pool: ThreadPoolExecutor) -> int:
        """Each window has its own random numbers, so the number of threads changes nothing."""
        others = [pool.submit(rewire_windows, *job) for job in self._jobs[1:]]
        return int(rewire_windows(*self._jobs[0]) + sum(other.result() for other in others))

    def can_go_on(self) -> bool:
        return bool(self._first < self._shape["size"] < self._largest)

    def snapshot(self) -> tuple[Records, Records]:
        return self._nodes[: self._shape["size"]].copy(), self._outputs.copy()
