"""A bench over a mapped network whose words have all settled, so that no layout is needed.

Each wire carries an integer with a bit for each slot of the frame.
"""

from graphlib import TopologicalSorter

from lifecircuit.logic.aig import from_netlist
from lifecircuit.mapping.cover import Mapper
from lifecircuit.mapping.network import Link, Role
from lifecircuit.mapping.prepare import choose_forms, prepare
from lifecircuit.options import Options


def mapped(netlist, form="serial"):
    options = Options(bare=True, form=form)
    prepared = choose_forms(prepare(netlist, options), options)
    return Mapper(netlist, prepared, from_netlist(prepared.logic()), options).cover()


class SteadyBench:
    def __init__(self, netlist, network=None):
        self.netlist, self.network = netlist, network or mapped(netlist)
        self.frame, nodes = self.network.frame, self.network.nodes
        self.ones = (1 << self.frame) - 1
        self.held = {
            index: sum(bit << slot for slot, bit in enumerate(node.holds)) or -node.start
            for index, node in enumerate(nodes)
            if node.role in (Role.INPUT, Role.RING, Role.LOOP, Role.REGISTER)
        }
        # The clock and the window are simply on.
        self.held |= {n: -1 for n, node in enumerate(nodes) if node.name == "clock"}
        feeds = {
            index: [self.network.wires[wire].source for wire in node.inputs]
            for index, node in enumerate(nodes)
        }
        self.order = list(TopologicalSorter(feeds | dict.fromkeys(self.held, ())).static_order())
        self.settle()

    def arriving(self, index):
        wire = self.network.wires[index]
        word = (self.sent[wire.source][wire.output] ^ -wire.negated) & self.ones
        return (word << self.frame | word) >> self.frame - wire.shift % self.frame & self.ones

    def scan(self, keep, set_):
        """A latch, as it is after each slot."""
        bit = word = 0
        for slot in 2 * list(range(self.frame)):
            bit = (bit & keep >> slot | set_ >> slot) & 1
            word = word & ~(1 << slot) | bit << slot
        return word

    def serial_full_adder(self, last, a, b, carry):
        after = self.scan((a ^ b) & ~last, a & b & ~last | carry & last)
        before = after << 1 | after >> self.frame - 1
        return a ^ b ^ before, a & b | (a ^ b) & before

    def block(self, name, *words):
        match name, words:
            case "comparator", (a, b):
                return [~(a ^ b)]
            case "writer", (strobe, data, old):
                return [strobe & data | ~strobe & old]
            case "serial_adder", _:
                return self.serial_full_adder(*words, 0)
            case "serial_carry_adder" | "serial_full_adder", _:
                return self.serial_full_adder(*words)
            case "serial_comparator", (first, a, b):
                return [self.scan(~first & ~(a ^ b), ~a & b)]
            case "sampler", (gate, word):
                return [self.scan(~gate, gate & word)]
            case "packer", (marker, word, level):
                return [marker, word | marker & level]
            case "unpacker", (marker, word):
                return [marker, word & ~marker, self.scan(~marker, marker & word)]
            case "multiplier", (last, word, total, level):
                return [last, word & ~last, self.serial_full_adder(last, total, word & level, 0)[0]]
        raise AssertionError(name)

    def settle(self):
        self.sent = {}
        for index in self.order:
            node = self.network.nodes[index]
            words = [] if index in self.held else [*map(self.arriving, node.inputs)]
            if index in self.held or node.role is Role.ONE:
                self.sent[index] = [self.held.get(index, -1)] * 4
            elif node.role is Role.GATE:
                x, y = words
                self.sent[index] = [~x & ~y, x & ~y, ~x & y, x & y]
            else:
                self.sent[index] = self.block(node.block, *words) if node.block else words * 2

    def level(self, word):
        assert word & self.ones in (0, self.ones), "a level changes within the frame"
        return word & 1

    def set(self, **values):
        for name, value in values.items():
            for bit, node in enumerate(self.network.inputs[name]):
                self.held[node] = -(value >> bit & 1)
        self.settle()

    def get(self, name):
        nodes = self.network.nodes
        if name in self.network.outputs:
            bits = [self.level(self.sent[node][0]) for node in self.network.outputs[name]]
        else:
            own = enumerate(self.network.registers[name])
            bits = [self.held[n] >> bit % (len(nodes[n].holds) or 1) & 1 for bit, n in own]
        value = sum(bit << place for place, bit in enumerate(bits))
        return value - (self.netlist.format(name).signed and bits[-1] << len(bits))

    def tick(self):
        for wire in self.network.wires:
            node = self.network.nodes[wire.sink]
            if wire.link is Link.SAMPLED and node.role in (Role.LOOP, Role.REGISTER):
                pulse, data = map(self.arriving, node.inputs)
                if self.level(pulse):
                    self.held[wire.sink] = data if node.holds else -self.level(data)
        self.settle()
