"""Classic AND-count and depth optimisation, by aigverse: starting points for the annealer."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from aigverse import algorithms, networks

from lifecircuit.logic.aig import Aig, AigBuilder
from lifecircuit.logic.sweep import Sweeper
from lifecircuit.optimise.cost import measure

_MOST_ROUNDS = 4
_LEAST_GAIN = 0.02  # of a round, for another to follow
_SWEEP_CONFLICTS = 100
_FEWEST_TO_SHRINK = 150  # below this many ANDs the annealer needs no head start
_MOST_FLATTENINGS = 12
_WORTH_FLATTENING = 0.75  # the most of its depth that a graph may keep, if the goal is area


def starting_points(source: Aig, speed: bool) -> list[Aig]:
    """The source's own structure, which suits arithmetic, and restructured forms of it."""
    sweeper = Sweeper(source.inputs, _SWEEP_CONFLICTS)
    merged = sweeper.include(source, sweeper.inputs())
    sweeper.aig.outputs = [merged[literal] for literal in source.outputs]
    starts = [sweeper.aig.trimmed()]
    if len(starts[0].ands) >= _FEWEST_TO_SHRINK:
        starts.append(shrink(starts[0], keep_depth=False))
    flat, depths = starts[0], [measure(starts[0]).depth]
    for _ in range(_MOST_FLATTENINGS):
        flatter = flatten(flat)
        depths.append(measure(flatter).depth)
        if depths[-1] >= depths[-2]:
            break
        flat = flatter
    if speed:
        starts.append(shrink(flat, keep_depth=True))
    elif min(depths) <= _WORTH_FLATTENING * depths[0]:
        starts.append(flat)
    return starts


def shrink(aig: Aig, keep_depth: bool) -> Aig:
    """Resubstitute, refactor and rewrite until the number of ANDs all but stops falling."""
    passes: list[Callable[[networks.Aig], Any]] = [
        partial(algorithms.aig_resubstitution, max_pis=10, preserve_depth=keep_depth),
        partial(algorithms.aig_cut_rewriting, preserve_depth=keep_depth),
    ]
    if not keep_depth:
        passes.append(partial(algorithms.sop_refactoring, max_pis=10, use_reconvergence_cut=True))
    network = _export(aig)
    for _ in range(_MOST_ROUNDS):
        before = network.num_gates
        for step in passes:
            network = algorithms.cleanup_dangling(step(network))
        if network.num_gates > (1 - _LEAST_GAIN) * before:
            break
    return _import(network)


def flatten(aig: Aig) -> Aig:
    """Trade ANDs for depth along the longest paths."""
    network = algorithms.balancing(_export(aig), only_on_critical_path=True)
    return _import(algorithms.cleanup_dangling(network))


def _export(aig: Aig) -> networks.Aig:
    gates = networks.AigIndexList(aig.inputs)
    for pair in aig.ands:
        gates.add_and(*sorted(pair))
    for literal in aig.outputs:
        gates.add_output(literal)
    return gates.to_aig()


def _import(network: networks.Aig) -> Aig:
    inputs, _, gates, *rest = network.to_index_list().raw()
    ands = list(zip(rest[0 : 2 * gates : 2], rest[1 : 2 * gates : 2], strict=True))
    builder = AigBuilder(inputs)
    moved = builder.include(Aig(inputs, ands, [], [None] * gates), builder.inputs())
    builder.aig.outputs = [moved[literal] for literal in rest[2 * gates :]]
    return builder.aig.trimmed()
