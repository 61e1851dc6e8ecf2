"""Turn a netlist into the cheapest graph that can be found."""

from __future__ import annotations

import math
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from lifecircuit.logic.aig import Aig, from_netlist
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.optimise.addresses import untangle_addresses
from lifecircuit.optimise.anneal import Cooling, anneal
from lifecircuit.optimise.cost import measure, score
from lifecircuit.optimise.origins import reconcile
from lifecircuit.optimise.restructure import starting_points
from lifecircuit.options import Options, Progress, no_progress

_STAGE = "optimising"
DELAY_WEIGHT = {"area": 0.6, "speed": 2.5}
_MOST_GROWTH = {"area": 1.15, "speed": math.inf}  # of area, for the sake of delay
_CARELESS = 0.05  # a delay weight
_EFFORT = {"low": 0.1, "normal": 1.0, "high": 5.0}
_HOT, _WARM, COLD = 55.0, 48.0, 8.0
_TRIAL_SHARE = 0.3  # of the moves, spent on trying the starting points
# ANDs. In more, annealing saves few gates, and scatters a regular design so that its wires grow.
_MOST_TO_ANNEAL = 20_000
_MOST_FOR_TWO_RUNS = 600  # ANDs; in a larger graph luck evens out, and one long run does better


def synthesise(netlist: Netlist, options: Options, progress: Progress = no_progress) -> Aig:
    """The netlist's logic, with the inputs and outputs that `from_netlist` gives it."""
    source = from_netlist(netlist, merge=options.optimise)
    if not options.optimise or not source.ands:
        return source
    return untangle_addresses(improve(source, options, progress), source, netlist)


def improve(source: Aig, options: Options, progress: Progress = no_progress) -> Aig:
    """Anneal a few starting points briefly and the best of them at length."""
    progress(_STAGE, 0, 0)
    starts = starting_points(source, speed=options.goal == "speed")
    size = min(len(start.ands) for start in starts)
    if size > _MOST_TO_ANNEAL and options.goal == "area":
        smallest = min(starts, key=lambda start: measure(start).area)
        return reconcile(source, smallest) or source
    moves = _EFFORT[options.effort] * _normal_moves(size)
    runs, weight = _Runs(int(moves), progress), DELAY_WEIGHT[options.goal]
    small = size <= _MOST_FOR_TWO_RUNS

    trials = [(start, weight) for start in starts]
    if small and options.goal == "area":
        # Some savings, such as a decoder's tree, pay for their delay only when all are made.
        trials.append((starts[0], _CARELESS))
    trial = Cooling(int(moves * _TRIAL_SHARE / len(trials)), _HOT, COLD, weight, options.seed)
    found = runs.anneal([(start, replace(trial, delay_weight=own)) for start, own in trials])
    found = _best_first(found, options)

    seeds = [2 * options.seed + 1 + run for run in range(2 if small else 1)]
    length = int(moves * (1 - _TRIAL_SHARE) / len(seeds))
    final = [(found[0], Cooling(length, _WARM, COLD, weight, seed)) for seed in seeds]
    for candidate in _best_first([*runs.anneal(final), *found], options):
        if proved := reconcile(source, candidate):
            return proved
    return source


def _normal_moves(ands: int) -> int:
    return min(30 * ands * ands, 2800 * ands, 400_000 + 1000 * ands, 1_000_000 + 60 * ands)


def _best_first(graphs: list[Aig], options: Options) -> list[Aig]:
    costs = [measure(graph) for graph in graphs]
    most = _MOST_GROWTH[options.goal] * max(min(cost.area for cost in costs), 1)
    weight = DELAY_WEIGHT[options.goal]
    ranks = [(cost.area > most, score(cost.area, cost.delay, weight)) for cost in costs]
    return [graphs[index] for index in sorted(range(len(graphs)), key=ranks.__getitem__)]


class _Runs:
    """Anneals side by side, reports the moves made, and stops all runs if the caller is stopped."""

    def __init__(self, moves: int, progress: Progress):
        self._moves, self._progress = moves, progress
        self._done, self._stopped, self._lock = 0, False, threading.Lock()

    def anneal(self, jobs: Sequence[tuple[Aig, Cooling]]) -> list[Aig]:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            try:
                return list(pool.map(lambda job: anneal(job[0], job[1], self._report), jobs))
            except BaseException:
                self._stopped = True
                raise

    def _report(self, moves: int) -> None:
        if self._stopped:
            raise KeyboardInterrupt
        with self._lock:
            before, self._done = self._done, min(self._done + moves, self._moves)
            if 100 * before // (self._moves + 1) != 100 * self._done // (self._moves + 1):
                self._progress(_STAGE, self._done, self._moves)
