"""Classic AND-count and depth optimisation, by aigverse: starting points for the annealer."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from aigverse import algorithms, networks

from lifecircuit.logic.aig import Aig, AigBuilder

_MOST_ROUNDS = 4


def shrink(aig: Aig, keep_depth: bool) -> Aig:
    """Resubstitute, refactor and rewrite until the number of ANDs stops falling."""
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
        if network.num_gates >= before:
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
