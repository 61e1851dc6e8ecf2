"""Writes to part of a word, against a Python model."""

import random

import pytest

from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.nodes import Op
from lifecircuit.netlist.simulate import Simulator


def random_writes(rng, depth):
    """HDL, and a function that lists its writes as (address, lowest bit, width, value)."""
    if not depth:
        at, low, high = rng.choice("aab"), *sorted(rng.choices(range(6), k=2))
        return rng.choice(
            [
                (f"m[{at}] <= d;", lambda v: [(v[at], 0, 6, v["d"])]),
                (f"m[{at}][s] <= d[0];", lambda v: [(v[at], v["s"], 1, v["d"])]),
                (
                    f"m[{at}][{high}:{low}] <= d + 1;",
                    lambda v: [(v[at], low, high - low + 1, v["d"] + 1)],
                ),
                (
                    "{m[b][5:4], m[a][1:0]} <= d[3:0];",
                    lambda v: [(v["a"], 0, 2, v["d"]), (v["b"], 4, 2, v["d"] >> 2)],
                ),
            ]
        )
    (one, first), (two, second) = (random_writes(rng, rng.randrange(depth)) for _ in "12")
    bit = rng.randrange(3)
    if rng.random() < 0.5:
        text = f"if (s[{bit}]) {{ {one} }} else {{ {two} }}"
        return text, lambda v: (first if v["s"] >> bit & 1 else second)(v)
    text = f"{one} if (s[{bit}]) {{ {two} }}"
    return text, lambda v: first(v) + second(v) * (v["s"] >> bit & 1)


@pytest.mark.parametrize("seed", range(20))
def test_random_part_writes(simulate, seed):
    rng = random.Random(seed)
    text, writes = random_writes(rng, 4)
    simulator = simulate(f"""module t(a[2], b[2], s[3], d[6]) -> (y[6]) {{
        mem m[3][6] = [63, 21]; y = m[a]; {text} }}""")
    words = [63, 21, 0, 0]
    for _ in range(60):
        values = {name: rng.getrandbits(len(bus)) for name, bus in simulator.netlist.inputs.items()}
        for name, value in values.items():
            simulator.set(name, value)
        simulator.tick()
        for address, low, width, value in writes(values):
            mask = (1 << width) - 1 << low & 63
            words[address] = words[address] & ~mask | value << low & mask
        assert simulator.words["m"] == words[:3], text


def test_byte_lanes_share_one_port_of_multiplexers(simulate):
    netlist = simulate("""module t(a[2], lanes[2], d[16]) -> (y[16]) {
        mem m[4][16]; y = m[a];
        for i in 0..2 { if (lanes[i]) m[a][8 * i + 7:8 * i] <= d[8 * i + 7:8 * i]; } }""").netlist
    ((read,), (write,)) = netlist.memories[0].reads, netlist.memories[0].writes
    nodes = [netlist.nodes[node] for node in write.data]
    assert [(node.op, *node.inputs) for node in nodes] == [
        (Op.MUX, netlist.inputs["lanes"][bit // 8], read.data[bit], netlist.inputs["d"][bit])
        for bit in range(16)
    ]


def test_the_builder_joins_masked_writes_at_one_address():
    builder = Builder("t")
    (first, second), mask, data = (
        builder.input("on", 2),
        builder.input("k", 2),
        builder.input("d", 2),
    )
    builder.memory("m", 2, [0b10])
    builder.write("m", first, [], data, mask=mask)
    builder.write("m", second, [], data[::-1], mask=[0, 1])
    netlist = builder.finish()
    assert len(netlist.memories[0].writes) == 1
    for on, k, d, word in (0, 3, 1, 0b10), (1, 1, 1, 0b11), (2, 1, 2, 0b00), (3, 3, 1, 0b11):
        simulator = Simulator(netlist)
        for name, value in {"on": on, "k": k, "d": d}.items():
            simulator.set(name, value)
        simulator.tick()
        assert simulator.words["m"] == [word]
