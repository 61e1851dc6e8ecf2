import json
import random

import networkx
import pytest

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.gates import GATE_ARITY, ONE, ZERO
from lifecircuit.netlist.memories import expand_memories
from lifecircuit.netlist.named import NamedSignals
from lifecircuit.netlist.nodes import Display, Op
from lifecircuit.netlist.random import random_netlist
from lifecircuit.netlist.serialise import from_json, to_json
from lifecircuit.netlist.simulate import Simulator
from lifecircuit.netlist.validate import validate
from lifecircuit.netlist.views import to_graph


def behaviour(netlist, cycles=100):
    validate(netlist)
    rng, simulator, rows = random.Random(0), Simulator(netlist), []
    for _ in range(cycles):
        for name, bus in netlist.inputs.items():
            simulator.set(name, rng.getrandbits(len(bus)))
        rows.append([simulator.get(name) for name in netlist.outputs])
        simulator.tick()
    return rows


def with_memories(seed):
    """A ROM that addresses a RAM with two write ports, and addresses past both their ends."""
    rng, builder = random.Random(seed), Builder("memories")
    builder.span = Span("/home/someone/m.hdl", 3, 5, "  mem m[5][3];")
    a, b, data = builder.input("a", rng.randint(1, 5)), builder.input("b", 3), builder.input("d", 3)
    for name in ("rom", "ram"):
        builder.memory(name, 3, [rng.getrandbits(3) for _ in range(rng.randint(1, 9))])
    builder.write("ram", builder.input("e")[0], a, data)
    builder.write("ram", builder.input("f")[0], b, builder.register("last", 3, 5))
    builder.set_next("last", builder.read("ram", b))
    builder.output("y", builder.read("ram", builder.read("rom", a)))
    builder.output("z", builder.read("rom", b))
    builder.signal("inner", builder.read("rom", a))
    builder.displays.append(Display("y", "pixels", 3))
    return builder.finish()


@pytest.mark.parametrize("seed", range(20))
def test_folding_keeps_the_meaning(seed):
    netlists = []
    for fold in (False, True):
        rng, builder = random.Random(seed), Builder("t", fold=fold)
        pool = [ZERO, ONE, *builder.input("x", 3)]
        for _ in range(60):
            op = rng.choice(list(GATE_ARITY))
            pool.append(builder.gate(op, *rng.choices(pool[:5] + pool[-3:], k=GATE_ARITY[op])))
        builder.output("y", pool)
        netlists.append(builder.finish())
    assert behaviour(netlists[0], 40) == behaviour(netlists[1], 40)
    assert len(netlists[1].nodes) < len(netlists[0].nodes) == 65


def test_hashing_and_dead_logic():
    builder = Builder("t")
    a, b = builder.input("x", 2)
    builder.signal("pair", (builder.xor(a, b), builder.and_(b, a)))
    builder.memory("unread", 1, [1])
    builder.read("unread", (a,))
    builder.output("y", (builder.and_(a, b), ONE))
    netlist = builder.finish()
    assert [node.op.value for node in netlist.nodes] == ["zero", "one", "input", "input", "and"]
    assert (netlist.inputs, netlist.outputs) == ({"x": (2, 3)}, {"y": (4, 1)})
    assert (netlist.signals, netlist.memories) == ({"pair[1]": (4,)}, ())


def test_deep_logic_defined_backwards():
    builder = Builder("t")
    signals = NamedSignals(builder)
    signals.declare_outputs([("0", None)])
    for index in range(5000):
        signals[str(index)] = builder.xor(signals[str(index + 1)], signals["k"])
    signals.declare_inputs([("5000", None), ("k", None)])
    simulator = Simulator(builder.finish())
    simulator.set("k", 1)
    assert (simulator.get("0"), simulator.get("1")) == (0, 1)


@pytest.mark.parametrize("seed", range(20))
def test_expanded_memories_behave_the_same(seed):
    netlist = with_memories(seed)
    flat = expand_memories(netlist)
    mixed = expand_memories(netlist, keep=lambda memory: bool(memory.writes))
    assert (flat.memories, [memory.name for memory in mixed.memories]) == ((), ["ram"])
    assert behaviour(flat) == behaviour(mixed) == behaviour(netlist)


def test_json_keeps_everything_but_directories():
    netlist = with_memories(1)
    text = json.dumps(to_json(netlist), sort_keys=True)
    back = from_json(json.loads(text))
    assert back == netlist
    assert list(back.inputs) == list(netlist.inputs)
    assert (back.nodes[-1].span, back.nodes[-1].span.text) == (Span("m.hdl", 3), "mem m[5][3];")
    assert "someone" not in text


def test_damaged_json_is_refused_or_still_runs():
    rng, whole, refused = random.Random(0), to_json(with_memories(1)), 0
    for _ in range(600):
        holder = data = json.loads(json.dumps(whole))
        key = rng.choice(list(data))
        while isinstance(holder[key], list) and holder[key] and rng.random() < 0.85:
            holder, key = holder[key], rng.randrange(len(holder[key]))
        holder[key] = rng.choice([None, -1, 0, 3, 10**30, 1.5, "and", [], {}, True])
        try:
            netlist = from_json(data)
        except LifeCircuitError:
            refused += 1
        else:
            behaviour(expand_memories(netlist), 2)
    assert refused > 400


@pytest.mark.parametrize("seed", range(20))
def test_random_netlists_have_the_size_asked_for(seed):
    netlist = random_netlist(seed, 1 + 3 * seed, seed % 4)
    validate(netlist)
    assert netlist == random_netlist(seed, 1 + 3 * seed, seed % 4)
    assert sum(node.op in GATE_ARITY for node in netlist.nodes) == 1 + 3 * seed
    assert len(netlist.registers) == seed % 4


def test_graph_view():
    netlist = random_netlist(0, 30, 2)
    graph = to_graph(netlist)
    assert networkx.is_directed_acyclic_graph(graph)
    assert graph.number_of_edges() == sum(len(node.inputs) for node in netlist.nodes)
    assert graph.nodes[netlist.registers[0].state[0]]["op"] is Op.STATE


def test_simulator_refuses_what_does_not_exist_or_fit():
    simulator = Simulator(random_netlist(0, 3))
    with pytest.raises(LifeCircuitError, match="no input `nothing`"):
        simulator.set("nothing", 0)
    with pytest.raises(LifeCircuitError, match="does not fit"):
        simulator.set("i0", 2)
    with pytest.raises(LifeCircuitError, match="no signal"):
        simulator.get("nothing")
