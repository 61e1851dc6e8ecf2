import random

import pytest

from lifecircuit.logic.aig import AigBuilder, cut_inputs, cut_outputs, from_netlist
from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.random import random_netlist
from lifecircuit.netlist.simulate import Simulator
from lifecircuit.optimise.cost import measure


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("merge", [True, False])
def test_graph_agrees_with_the_simulator(seed, merge):
    netlist = random_netlist(seed, 40, registers=3)
    aig, simulator, draw = from_netlist(netlist, merge), Simulator(netlist), random.Random(seed)
    for _ in range(20):
        for name in netlist.inputs:
            simulator.set(name, draw.getrandbits(1))
        values = aig.simulate([simulator.value((node,)) for node in cut_inputs(netlist)], 1)
        expected = [simulator.value((node,)) for node in cut_outputs(netlist)]
        assert [values[literal] for literal in aig.outputs] == expected
        simulator.tick()


def test_state_is_cut_in_the_documented_order():
    builder = Builder("cuts")
    address, (enable,), data = builder.input("a", 2), builder.input("e"), builder.input("d")
    state = builder.register("r")
    builder.memory("m", 1, [0, 1, 0, 1])
    builder.set_next("r", builder.read("m", address))
    builder.write("m", enable, address[::-1], data)
    builder.output("o", state)
    aig = from_netlist(builder.finish())
    assert aig.inputs == 6
    assert [literal // 2 for literal in aig.outputs] == [5, 6, 1, 2, 3, 2, 1, 4]


def test_gates_as_written_are_not_merged():
    builder = Builder("twice", fold=False)
    a, b = builder.input("in", 2)
    builder.output("out", [builder.and_(a, b), builder.and_(a, b)])
    netlist = builder.finish()
    assert len(from_netlist(netlist, merge=False).ands) == 2
    assert len(from_netlist(netlist).ands) == 1


@pytest.mark.parametrize(
    ("outputs", "junctions", "full", "splitters"),
    [
        (lambda g, a, b, c: [g.differ(a, b)], 2, 0, 0),
        (lambda g, a, b, c: [g.differ(a, b), g.both(a, b)], 2, 1, 0),
        (lambda g, a, b, c: [g.choose(a, b, c)], 3, 0, 1),
        (lambda g, a, b, c: [g.both(a ^ i, b ^ j) for i in (0, 1) for j in (0, 1)], 2, 0, 2),
        (lambda g, a, b, c: [a, a ^ 1, 0, 1], 0, 0, 1),
    ],
)
def test_cost_of_small_cells(outputs, junctions, full, splitters):
    builder = AigBuilder(3)
    builder.aig.outputs = outputs(builder, *builder.inputs())
    cost = measure(builder.aig)
    assert (cost.junctions, cost.full_junctions, cost.splitters) == (junctions, full, splitters)
