"""Turn a netlist into the cheapest graph that can be found."""

from __future__ import annotations

from dataclasses import replace

from lifecircuit.logic.aig import Aig, from_netlist
from lifecircuit.logic.sweep import Sweeper
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.optimise.addresses import untangle_addresses
from lifecircuit.optimise.anneal import Schedule, anneal
from lifecircuit.optimise.cost import measure, score
from lifecircuit.optimise.origins import reconcile
from lifecircuit.optimise.restructure import flatten, shrink
from lifecircuit.options import Options

_DEPTH_WEIGHT = {"area": 0.55, "speed": 2.5}
_CARELESS = 0.005  # a depth weight
_EFFORT = {"low": 0.1, "normal": 1.0, "high": 5.0}
_HOT, _WARM, _COLD = 65.0, 55.0, 10.0
_TRIAL_SHARE = 0.13  # of the moves, spent on trying each starting point
_FEWEST_TO_SHRINK = 80  # below this many ANDs the annealer needs no head start
_MOST_FLATTENINGS = 12
_SWEEP_CONFLICTS = 100


def synthesise(netlist: Netlist, options: Options) -> Aig:
    """The netlist's logic, with the inputs and outputs that `from_netlist` gives it."""
    source = from_netlist(netlist, merge=options.optimise)
    if not options.optimise or not source.ands:
        return source
    return untangle_addresses(_improve(source, options), netlist)


def _improve(source: Aig, options: Options) -> Aig:
    """Anneal a few starting points briefly and the best of them at length."""
    weight = _DEPTH_WEIGHT[options.goal]

    def rank(aig: Aig) -> float:
        cost = measure(aig)
        return score(cost.area, cost.depth, weight)

    starts = _starting_points(source, options)
    moves = _EFFORT[options.effort] * _normal_moves(min(len(start.ands) for start in starts))
    trial = Schedule(int(moves * _TRIAL_SHARE), _HOT, _COLD, weight, options.seed)
    found = [anneal(start, trial) for start in starts]
    if options.goal == "area":
        # Some savings, such as a decoder's tree, pay for their depth only when all are made.
        found.append(anneal(min(found, key=rank), replace(trial, depth_weight=_CARELESS)))
    found.sort(key=rank)
    final = Schedule(
        int(moves * (1 - _TRIAL_SHARE * len(found))), _WARM, _COLD, weight, options.seed
    )
    for candidate in (anneal(found[0], final), *found):
        if proved := reconcile(source, candidate):
            return proved
    return source


def _normal_moves(ands: int) -> int:
    return min(40 * ands * ands, 4000 * ands, 1_000_000 + 1000 * ands)


def _starting_points(source: Aig, options: Options) -> list[Aig]:
    """The source's own structure, which suits arithmetic, and restructured forms of it."""
    sweeper = Sweeper(source.inputs, _SWEEP_CONFLICTS)
    merged = sweeper.include(source, sweeper.inputs())
    sweeper.aig.outputs = [merged[literal] for literal in source.outputs]
    starts = [sweeper.aig.trimmed()]
    if len(starts[0].ands) >= _FEWEST_TO_SHRINK:
        starts.append(shrink(starts[0], keep_depth=False))
    if options.goal == "speed":
        flat = starts[0]
        for _ in range(_MOST_FLATTENINGS):
            flatter = flatten(flat)
            if measure(flatter).depth >= measure(flat).depth:
                break
            flat = flatter
        starts.append(shrink(flat, keep_depth=True))
    return starts
