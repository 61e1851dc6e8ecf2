"""Annealing a graph that has been placed."""

import random

import numpy as np
import pytest

from lifecircuit.logic.aig import AigBuilder
from lifecircuit.optimise.anneal import Cooling, Places, anneal

SCHEDULE = Cooling(2000, 60.0, 8.0, 0.05, wire_price=18.0)


def outputs(aig, vectors):
    values = aig.simulate(vectors, 256)
    return [values[literal] for literal in aig.outputs]


def test_a_wide_and_is_regrouped_by_where_its_inputs_are():
    builder = AigBuilder(8)
    chain, *rest = builder.inputs()
    for literal in rest:
        chain = builder.both(chain, literal)
    builder.aig.outputs = [chain]
    points = np.zeros((builder.aig.size, 2))
    points[1:9, 0] = [-0.5, 0.5] * 4  # neighbours in the chain are at opposite edges
    result = anneal(builder.aig, SCHEDULE, places=Places(points, np.zeros((1, 2)), 100.0))
    us = {node: u for node, (u, _) in result.places.items()}
    gates = enumerate(result.ands, result.first_and)
    assert len(result.ands) == 7
    assert sum(abs(us[node] - us[n >> 1]) for node, pair in gates for n in pair) == 1.0  # from 4


@pytest.mark.parametrize("seed", range(8))
def test_wherever_its_nodes_are_a_graph_keeps_its_function(seed):
    dice, builder = random.Random(seed), AigBuilder(14)
    literals = builder.inputs()
    for _ in range(120):
        gate = dice.choice([builder.both, builder.either, builder.differ])
        literals.append(
            gate(*(literal ^ dice.getrandbits(1) for literal in dice.sample(literals, 2)))
        )
    builder.aig.outputs = [0, 3, literals[-1], *literals[-20:]]
    aig, points = builder.aig.trimmed(), np.random.default_rng(seed).uniform(-0.5, 0.5, (500, 2))
    result = anneal(aig, SCHEDULE, places=Places(points[: aig.size], points[-23:], 80.0))
    vectors = [dice.getrandbits(256) for _ in range(14)]
    assert result.ands != aig.ands
    assert outputs(result, vectors) == outputs(aig, vectors)
    assert sorted(result.places) == list(range(result.size))
