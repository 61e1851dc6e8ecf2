"""Timed logic, which can be proved, run on real bits and damaged."""

import random
from dataclasses import replace

from lifecircuit.circuit.model import PortMap
from lifecircuit.life.gliders import PERIOD
from lifecircuit.machine.machine import Machine
from lifecircuit.machine.network import CONSTANT, Feed, Gate
from lifecircuit.netlist.simulate import Simulator
from lifecircuit.prove.behaviour import check_logic
from lifecircuit.prove.simulation import in_order


class Timed:
    """Its times are in slots."""

    frame = 1

    def __init__(self, compiled):
        ports = compiled.ports
        self.netlist, self.logic = compiled.netlist, Machine(compiled).network.folded()
        self.settle, self.clock, self.frame = (
            time // PERIOD for time in (ports.settle, ports.clock, ports.frame)
        )

    def check(self, logic=None, netlist=None):
        ports = PortMap(PERIOD, self.settle * PERIOD, self.clock * PERIOD, {}, {})
        ports = replace(ports, frame=self.frame * PERIOD)
        return check_logic(logic or self.logic, ports, netlist or self.netlist, 600)

    def outputs(self, vectors, logic=None):
        """What the gates show at `settle` in each cycle, worked out on real bits."""
        logic, length = logic or self.logic, self.clock * len(vectors)
        ones, cycle = (1 << length) - 1, (1 << self.clock) - 1
        streams = dict.fromkeys([CONSTANT, *logic.gates], 0)
        for name, nodes in logic.inputs.items():
            for bit, node in enumerate(nodes):
                on = (k for k, vector in enumerate(vectors) if vector[name] >> bit & 1)
                streams[node] = sum(cycle << k * self.clock for k in on)

        def arriving(feed):
            return (streams[feed.source] ^ ones * feed.negated) << feed.latency | feed.contents

        for group in in_order(logic.gates, logic.gates):
            before = None
            while before != (before := [streams[node] for node in group]):
                for node in group:
                    left, right = map(arriving, logic.gates[node].feeds)
                    streams[node] = left & right & ones
        return [
            {
                name: sum((arriving(f) >> slot & 1) << bit for bit, (f, _) in enumerate(bits))
                for name, bits in logic.outputs.items()
            }
            for slot in range(self.settle, length, self.clock)
        ]

    def behaves(self, logic=None, cycles=12, seed=0):
        draw, simulator, wanted = random.Random(seed), Simulator(self.netlist), []
        inputs = self.netlist.inputs
        vectors = [{n: draw.getrandbits(len(b)) for n, b in inputs.items()} for _ in range(cycles)]
        for vector in vectors:
            for name, value in vector.items():
                simulator.set(name, value)
            wanted.append({name: simulator.get(name) for name in self.netlist.outputs})
            simulator.tick()
        return self.outputs([*vectors, vectors[-1]], logic)[:cycles] == wanted

    def changed(self, node, side, feed):
        feeds = list(self.logic.gates[node].feeds)
        feeds[side] = feed
        return replace(self.logic, gates={**self.logic.gates, node: Gate(tuple(feeds), (node, 0))})


def mutated(built, draw):
    gates = built.logic.gates
    node, side = draw.choice(list(gates)), draw.randrange(2)
    feed = gates[node].feeds[side]
    faults = [
        replace(feed, negated=not feed.negated),
        replace(
            feed,
            contents=feed.contents ^ bool(feed.latency) << draw.randint(1, feed.latency or 1) - 1,
        ),
        Feed(0, False, 1, feed.contents & 1).after(feed),
        Feed(0, False, draw.randint(2, 90)).after(feed),
        replace(feed, source=draw.choice(list(gates)), latency=max(feed.latency, 1)),
    ]
    return built.changed(node, side, draw.choice(faults))


def refused_mutants(built, count):
    """How many of so many mutants fail the proof. The others must behave."""
    draw, refused = random.Random(0), 0
    assert built.behaves(cycles=40)
    for trial in range(count):
        mutant = mutated(built, draw)
        if built.check(mutant).status == "proved":
            assert built.behaves(mutant, cycles=40, seed=trial)
        else:
            refused += 1
    return refused
