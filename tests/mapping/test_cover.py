"""A covered network does what its netlist does."""

from collections import Counter
from functools import cache
from random import Random

import pytest

from lifecircuit.frontend.load import parse_design
from lifecircuit.library.blocks import FUNCTIONS
from lifecircuit.logic.aig import from_netlist
from lifecircuit.mapping.cover import Mapper
from lifecircuit.mapping.network import Link, Role
from lifecircuit.mapping.prepare import prepare
from lifecircuit.netlist.random import random_netlist
from lifecircuit.options import Options
from lifecircuit.testbench.bench import LogicBench

ADDER = "module adder(a[4], b[4], c) -> (sum[5]) { sum = a + b + c; }"
GATED = """
    module gated(data[3], store, add) -> (value[3], one) {
        reg value = 5;
        if (store) value <= add ? value + data : data;
        one = 1;
    }"""


def cover(netlist, blocks=FUNCTIONS, dividers=0, **options):
    options = Options(**{"bare": True, **options})
    prepared = prepare(netlist, options)
    aig = from_netlist(prepared.logic(), merge=options.optimise)
    return Mapper(netlist, prepared, aig, options).cover(blocks, dividers=dividers)


def cycle(network, inputs, state):
    """The outputs and the next state, from the levels on the wires while the pulse passes."""
    given = state | {
        node: inputs[name] >> bit & 1
        for name, bus in network.inputs.items()
        for bit, node in enumerate(bus)
    }

    def reads(index):
        wires = (network.wires[wire] for wire in network.nodes[index].inputs)
        return [gives(wire.source, wire.output) ^ wire.negated for wire in wires]

    @cache
    def gives(index, output):
        node = network.nodes[index]
        if index in given:
            return given[index]
        if node.role is Role.ONE or (network.clock and index == network.clock.node):
            return 1
        row = sum(bit << pin for pin, bit in enumerate(reads(index)))
        if node.role is Role.BLOCK:
            return FUNCTIONS[node.block].tables[output] >> row & 1
        return {Role.GATE: int(row == output), Role.SPLIT: row}[node.role]

    outputs = {
        name: sum(reads(node)[0] << bit for bit, node in enumerate(bus))
        for name, bus in network.outputs.items()
    }
    return outputs, {node: reads(node)[1] if reads(node)[0] else state[node] for node in state}


def agrees(network, netlist):
    bench, random = LogicBench(netlist), Random(0)
    state = {n: node.start for n, node in enumerate(network.nodes) if node.role is Role.REGISTER}
    for _ in range(40):
        inputs = {name: random.getrandbits(len(bus)) for name, bus in netlist.inputs.items()}
        bench.set(**inputs)
        outputs, state = cycle(network, inputs, state)
        if outputs != {name: bench.get(name) for name in netlist.outputs}:
            return False
        bench.tick()
    return True


def roles(network):
    return Counter(node.block or node.role for node in network.nodes)


@pytest.mark.parametrize("seed", range(18))
def test_random_netlists(seed):
    netlist = random_netlist(seed, 6 + 2 * seed, seed % 2 * (1 + seed // 4))
    network = cover(netlist, FUNCTIONS if seed % 3 else (), optimise=seed % 6 != 3)
    assert agrees(network, netlist)
    driven = sorted(wire for node in network.nodes for wire in node.outputs.values())
    read = sorted(wire for node in network.nodes for wire in node.inputs)
    assert driven == read == list(range(len(network.wires))), "a wire has two ends and no more"


def test_the_comparison_fails_on_a_wrong_polarity():
    netlist = parse_design(ADDER).netlist
    network = cover(netlist)
    network.wires[0].negated ^= True
    assert not agrees(network, netlist)


def test_an_adder_is_made_of_blocks_unless_it_is_to_stay_as_written():
    netlist = parse_design(ADDER).netlist
    assert agrees(cover(netlist), netlist)
    assert roles(cover(netlist))["full_adder"] >= 3
    assert set(roles(cover(netlist, optimise=False))).isdisjoint(FUNCTIONS)


def test_ands_of_the_same_two_signals_share_a_junction():
    netlist = parse_design("module m(a, b) -> (x, y, z) { x = a & b; y = a & ~b; z = a | b; }")
    network = cover(netlist.netlist, ())
    assert (roles(network)[Role.GATE], roles(network)[Role.SPLIT]) == (1, 0)
    assert agrees(network, netlist.netlist)


@pytest.mark.parametrize("dividers", [0, 2])
def test_bits_with_one_enable_share_a_gated_pulse(dividers):
    netlist = parse_design(GATED).netlist
    network = cover(netlist, dividers=dividers)
    sampling = [
        network.nodes[wire.sink].role for wire in network.wires if wire.link is Link.SAMPLED
    ]
    assert Counter(sampling) == {Role.REGISTER: 3, Role.GATE: 1}
    assert agrees(network, netlist)
