"""Simulated annealing of a graph on its true cost, one small window at a time."""

from __future__ import annotations

import random
from dataclasses import dataclass
from functools import cache

import numpy as np

from lifecircuit.logic.aig import Aig
from lifecircuit.optimise.cost import (
    FIXED_LEVELS,
    JUNCTION,
    SPLITTER,
    THIRD_MINTERM,
    measure,
    score,
)
from lifecircuit.optimise.kernels import MOST_NODES, Words, anneal_window

# Every AND makes one more signal, which saves a splitter; every junction uses up two. So the
# area is a constant plus these prices for the first to fourth minterm of each pair of nodes.
_FIRST = JUNCTION + SPLITTER
_PRICES = np.array([_FIRST, -SPLITTER, THIRD_MINTERM - SPLITTER, _FIRST - THIRD_MINTERM], float)

_WINDOWS = ((6, 30), (8, 40), (10, 56), (8, 40), (12, 70))  # the most leaves, and the most nodes
_MOVES_PER_AND = 5


@dataclass(frozen=True, slots=True)
class Schedule:
    moves: int
    hottest: float  # in the units of `cost.JUNCTION`
    coolest: float
    depth_weight: float  # see `cost.score`
    seed: int = 0


def anneal(aig: Aig, schedule: Schedule) -> Aig:
    """The best equivalent graph met on the way. It has no spans or signals."""
    first, size = aig.first_and, aig.size
    graph = np.zeros((2 * size + 4 * MOST_NODES, 2), np.int64)
    graph[first:size] = np.array(aig.ands, np.int64).reshape(-1, 2)
    outputs = np.array(aig.outputs, np.int64)
    dice = np.array([random.Random(schedule.seed).getrandbits(64)], np.uint64)
    start = measure(aig)
    used_inputs = sum(aig.cone(aig.outputs)[1:first])
    offset = SPLITTER * (sum(literal > 1 for literal in aig.outputs) - used_inputs)
    area, depth = start.area * JUNCTION, start.depth
    best_score, best_depth = score(area, depth, schedule.depth_weight), depth
    best = graph[first:size].copy(), outputs.copy()
    done = turn = 0
    while done < schedule.moves and first < size < len(graph) - MOST_NODES:
        leaves, nodes = _WINDOWS[turn % len(_WINDOWS)]
        heat = schedule.hottest + (schedule.coolest - schedule.hottest) * done / schedule.moves
        level = schedule.depth_weight * area / (depth + FIXED_LEVELS)  # what one level is worth
        delay_prices = np.array([1.0, min(level / 4, 200 * schedule.depth_weight), level])
        size, price, depth, moves = anneal_window(
            graph, outputs, first, size, _variables(min(leaves, max(used_inputs, 2))), nodes,
            best_depth, _PRICES, delay_prices, heat, _MOVES_PER_AND, dice,
        )  # fmt: skip
        done, turn = done + moves + 1, turn + 1
        area = max(price + offset, 0)
        if (latest := score(area, depth, schedule.depth_weight)) < best_score:
            best_score, best = latest, (graph[first:size].copy(), outputs.copy())
            best_depth = depth
        best_depth = min(best_depth, depth)
    ands = [(left, right) for left, right in best[0].tolist()]
    return Aig(aig.inputs, ands, best[1].tolist(), [None] * len(ands))


@cache
def _variables(count: int) -> Words:
    """Truth tables with their rows shuffled, so that the first word tells most functions apart."""
    rows = list(range(max(64, 1 << count)))
    random.Random(0).shuffle(rows)
    bits = np.array(rows) >> np.arange(count)[:, None] & 1
    return np.packbits(bits.astype(np.uint8), axis=1).view(np.uint64)
