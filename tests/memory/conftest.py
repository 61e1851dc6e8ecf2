"""Networks with made-up delays in place of a layout, to test loops of single bits in a moment."""

import random
from unittest.mock import patch

import networkx as nx
import pytest

from lifecircuit.library.delay import SLACK
from lifecircuit.logic.aig import from_netlist
from lifecircuit.machine.network import (
    CONSTANT,
    Feed,
    Gate,
    StateBit,
    StoredMemory,
    TimedNetwork,
    Watch,
)
from lifecircuit.mapping.clock import PULSE
from lifecircuit.mapping.cover import Mapper
from lifecircuit.mapping.memory.blocks import INNER_RING
from lifecircuit.mapping.network import Link, Role
from lifecircuit.mapping.prepare import prepare
from lifecircuit.options import Options
from tests.memory.timed import Timed

GUN = Feed(CONSTANT, negated=True)
HOLD = 70  # slots on the way out of every register, which no write outlasts
PAST = 2000  # slots before generation 0 for which streams are worked out
RING = 4  # the number of the ring in a matcher, counted back from its output
STATE = "latch", "register"
STREAMS = {
    "comparator": lambda one, other: [~(one ^ other)],
    "reader": lambda select, old: [select & ~old, select & old, old],
    "writer": lambda strobe, data, old: [strobe & data | ~strobe & old],
    "port": lambda window, select, data, old: [
        *STREAMS["reader"](select, old)[:2],
        *STREAMS["writer"](window & select, data, old),
    ],
}


class Sketch(Timed):
    """A netlist as timed logic. The clock's pulse leaves at `settle`, half-way through a cycle."""

    def __init__(self, netlist, seed=0, settle=600, hold=HOLD):
        self.netlist, self.settle, self.clock = netlist, settle, 2 * settle + 1
        with patch("lifecircuit.memory.forms.arrays_for", return_value=()):
            prepared = prepare(netlist, Options())
        mapper = Mapper(netlist, prepared, from_netlist(prepared.logic()), Options(bare=True))
        self._network = network = mapper.cover((), self.clock)
        self._draw, self._hold, self._gates = random.Random(seed), hold, {}
        self._time()
        self._streams = {}  # of each pin, from PAST slots ago on
        flow = nx.DiGraph(
            (wire.source, wire.sink)
            for wire in network.wires
            if wire.link is not Link.CLOSING and network.nodes[wire.sink].block not in STATE
        )
        flow.add_nodes_from(range(len(network.nodes)))
        for node in nx.topological_sort(flow):
            self._run(node)
        for node in flow:
            self._add(node)
        place = (0, 0)
        inputs = {name: tuple(map(self._pin, bus)) for name, bus in network.inputs.items()}
        outputs = {
            name: tuple((self._feed(network.nodes[node].inputs[0]), place) for node in bus)
            for name, bus in network.outputs.items()
        }
        state = tuple(
            StateBit(name, bit, Feed(self._pin(node)), place)
            for name, bus in network.registers.items()
            for bit, node in enumerate(bus)
        )

        def watches(lines, lap):
            pins = (self._pin(n) - RING * bool(network.nodes[n].block) for n in lines)
            slots = (self._zeros[n] % lap for n in lines)
            return tuple(Watch(Feed(p), place, slot) for p, slot in zip(pins, slots, strict=True))

        memories = {
            name: StoredMemory(
                lap, size, tuple(watches(bank, lap) for bank in lines), watches(markers, lap)
            )
            for name, (lap, size, lines, markers, *_) in network.memories.items()
        }
        self.logic = TimedNetwork(self._gates, inputs, outputs, state, memories).folded()

    def _time(self):
        """When each node has its slot 0, and the lags that follow."""
        network, draw, least = self._network, self._draw, []
        for wire in network.wires:
            sink, source = network.nodes[wire.sink], network.nodes[wire.source]
            lag = draw.choice((1, 1, 2)) if wire.frame > 1 else draw.randint(1, 3)
            lag += max(sink.slots - SLACK, 0) + self._hold * (source.role is Role.REGISTER)
            least.append(lag)
        zeros = self._zeros = [draw.randrange(4) for _ in network.nodes]
        framed = [(w, lag) for w, lag in zip(network.wires, least, strict=True) if w.frame > 1]
        while late := [(w, lag) for w, lag in framed if self._lag(w) < lag]:
            for wire, lag in late:
                zeros[wire.sink] = max(zeros[wire.sink], zeros[wire.source] + lag - wire.shift)
        self._lags = [
            self._lag(wire) if wire.frame > 1 else lag
            for wire, lag in zip(network.wires, least, strict=True)
        ]

    def _lag(self, wire):
        return wire.shift + self._zeros[wire.sink] - self._zeros[wire.source]

    def _pin(self, node, output=0):
        return 16 * (node + 1) + 8 + output

    def _arriving(self, index):
        wire = self._network.wires[index]
        if wire.link is not Link.CLOSING:
            return (self._streams[wire.source, wire.output] << self._lags[index]) ^ -wire.negated
        if wire.start:
            return self._repeating(wire.start, self._zeros[wire.sink])
        return self._repeating([slot < PULSE for slot in range(self.clock)], self.settle)

    def _repeating(self, start, zero):
        lap = sum(start[(slot - PAST - zero) % len(start)] << slot for slot in range(len(start)))
        return sum(lap << slot for slot in range(0, 2 * PAST + self.clock, len(start)))

    def _feed(self, index):
        wire, lag = self._network.wires[index], self._lags[index]
        contents = self._arriving(index) >> PAST & (1 << lag) - 1
        return Feed(self._pin(wire.source, wire.output), wire.negated, lag, contents)

    def _run(self, index):
        node, clock = self._network.nodes[index], self._network.clock
        for output in node.outputs:
            if node.role is Role.GATE:
                x, y = map(self._arriving, node.inputs)
                stream = (x if output & 1 else ~x) & (y if output & 2 else ~y)
            elif node.holds:
                stream = self._repeating(node.holds, self._zeros[index])
                stream ^= ~self._arriving(node.inputs[0]) if node.inputs else 0
            elif node.block in STREAMS:
                stream = STREAMS[node.block](*map(self._arriving, node.inputs))[output]
            elif node.role in (Role.SPLIT, Role.DELAY):
                is_root = (index, output) == (clock.node, clock.side)
                stream = 0 if is_root else self._arriving(node.inputs[0])
            else:
                stream = -(node.start or node.role is Role.ONE)
            self._streams[index, output] = stream

    def _add(self, index):
        node = self._network.nodes[index]
        feeds = [self._feed(wire) for wire in node.inputs]
        if node.block:
            getattr(self, f"_{node.block}")(self._pin(index), index, *feeds)
        for output in () if node.block else node.outputs:
            pin = self._pin(index, output)
            if node.role is Role.GATE:
                self._gate(
                    pin, feeds[0].inverted(not output & 1), feeds[1].inverted(not output & 2)
                )
            elif node.holds:
                contents = self._streams[index, 0] >> PAST & 2**node.slots - 1
                self._gate(pin, Feed(pin, False, node.slots, contents), GUN)
            elif node.role is not Role.INPUT:
                self._gate(pin, feeds[0] if feeds else GUN, GUN)

    def _gate(self, pin, *feeds):
        self._gates[pin] = Gate(feeds, (pin, 0))
        return Feed(pin)

    def _or(self, pin, one, other):
        self._gate(pin, self._gate(pin - 1, one.inverted(), other.inverted()).inverted(), GUN)

    def _comparator(self, pin, _, one, other):
        both = self._gate(pin - 3, one, other)
        self._or(pin, both, self._gate(pin - 2, one.inverted(), other.inverted()))

    def _matcher(self, pin, index, level, twisted=False):
        stream = self._repeating(self._network.nodes[index].holds, self._zeros[index])
        back = Feed(pin - RING, twisted, INNER_RING, stream >> PAST & 2**INNER_RING - 1)
        self._comparator(pin, index, self._gate(pin - RING, back, GUN), level)

    def _twisted_matcher(self, pin, index, level):
        self._matcher(pin, index, level, twisted=True)

    def _reader(self, pin, _, select, old):
        for side, feeds in enumerate([(select, old.inverted()), (select, old), (old, GUN)]):
            self._gate(pin + side, *feeds)

    def _writer(self, pin, _, strobe, data, old):
        clear = self._gate(pin - 4, strobe, data.inverted())
        self._or(pin, self._gate(pin - 3, strobe, data), self._gate(pin - 2, clear.inverted(), old))

    def _port(self, pin, index, window, select, data, old):
        self._reader(pin, index, select, old)
        self._writer(pin + 7, index, self._gate(pin - 1, window, select), data, old)
        self._gate(pin + 2, Feed(pin + 7), GUN)

    def _latch(self, pin, index, clear, set_, slots=1):
        back = Feed(pin, False, slots, (2**slots - 1) * self._network.nodes[index].start)
        self._or(pin, set_, self._gate(pin - 2, clear.inverted(), back))

    def _register(self, pin, index, pulse, level):
        clear = self._gate(pin - 4, pulse, level.inverted())
        self._latch(pin, index, clear, self._gate(pin - 3, pulse, level), PULSE)


@pytest.fixture(scope="session")
def sketch():
    return Sketch
