"""Builds a network from signals, and makes their fan-out explicit."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from lifecircuit.circuit.model import Owner
from lifecircuit.diagnostics import Span
from lifecircuit.mapping.network import Link, Network, Node, Pin, Role, Tap, Wire

MINTERMS_PER_JUNCTION = 3  # two absent gliders can make no glider


@dataclass(slots=True, eq=False)
class Net:
    """What a node's output carries, or a stand-in for a signal that is bound later."""

    pin: Pin | None = None
    alias: Signal | None = None
    readers: list[int] = field(default_factory=list)
    first_wire: int = -1


@dataclass(frozen=True, slots=True)
class Signal:
    net: Net
    negated: bool = False
    frame: int = 1
    shift: int = 0

    def __invert__(self) -> Signal:
        return Signal(self.net, not self.negated, self.frame, self.shift)

    def flipped(self, negate: object) -> Signal:
        return ~self if negate else self

    def framed(self, frame: int, shift: int = 0) -> Signal:
        return Signal(self.net, self.negated, frame, shift)

    def resolved(self) -> Signal:
        signal = self
        while signal.net.alias is not None:
            signal = signal.net.alias.flipped(signal.negated)
        return signal


class NetworkBuilder:
    """New nodes get the position in `span` and the name in `name`."""

    def __init__(self) -> None:
        self.network = Network()
        self.span: Span | None = None
        self.name = ""
        self.owner: Owner | None = None
        self.one = Signal(Net())  # each reader gets a gun of its own
        self._nets: dict[Pin, Net] = {}
        self._reads: list[Signal] = []  # for each wire

    def node(self, role: Role) -> int:
        self.network.nodes.append(Node(role, self.name, self.span, owner=self.owner))
        return len(self.network.nodes) - 1

    def connect(self, signal: Signal, sink: int, link: Link = Link.PLAIN) -> int:
        self.network.wires.append(Wire(sink, link=link, frame=signal.frame, shift=signal.shift))
        self._reads.append(signal)
        self.network.nodes[sink].inputs.append(len(self._reads) - 1)
        return len(self._reads) - 1

    def output_of(self, node: int, output: int = 0) -> Signal:
        return Signal(self._nets.setdefault((node, output), Net((node, output))))

    def later(self) -> Signal:
        return Signal(Net())

    def bind(self, stand_in: Signal, signal: Signal) -> None:
        stand_in.net.alias = signal.flipped(stand_in.negated)

    def gate(self, x: Signal, y: Signal, link: Link = Link.PLAIN) -> int:
        """A junction; `link` says how y reaches it."""
        node = self.node(Role.GATE)
        self.connect(x, node)
        self.connect(y, node, link)
        return node

    def minterm(self, gate: int, x: bool, y: bool) -> Signal:
        return self.output_of(gate, x + 2 * y)

    def both(self, x: Signal, y: Signal, link: Link = Link.PLAIN) -> Signal:
        return self.minterm(self.gate(x, y, link), True, True)

    def split(self, signal: Signal, link: Link = Link.PLAIN) -> tuple[Signal, Signal]:
        """A splitter that placement may not move to another part of the fan-out tree."""
        node = self.node(Role.SPLIT)
        self.connect(signal, node, link)
        return self.output_of(node, 0), self.output_of(node, 1)

    def delay(self, signal: Signal, slots: int) -> Signal:
        """Lead a framed signal through a folded lane. The slot numbers stay as they are."""
        node = self.node(Role.DELAY)
        self.network.nodes[node].slots = slots
        self.connect(signal, node)
        return self.output_of(node).framed(signal.frame)

    def register(self, pulse: Signal, level: Signal, start: bool) -> Signal:
        node = self.node(Role.REGISTER)
        self.network.nodes[node].start, self.network.nodes[node].block = start, "register"
        self.connect(pulse, node)
        self.connect(level, node, Link.SAMPLED)
        return self.output_of(node)

    def block(self, name: str, inputs: Sequence[Signal]) -> int:
        node = self.node(Role.BLOCK)
        self.network.nodes[node].block = name
        for signal in inputs:
            self.connect(signal, node)
        return node

    def source_of(self, wire: int) -> int | None:
        """The node whose signal a wire brings, before there are fan-out trees. None for a gun."""
        pin = self.net_of(wire).pin
        return pin[0] if pin else None

    def fork(self, wires: Sequence[int]) -> None:
        """Let wires that bring one signal part only at splitters of their own."""
        first, *others = wires
        sink = self.network.nodes[self.network.wires[first].sink]
        self.name, self.span, self.owner = "", sink.span, sink.owner
        stem = Signal(self.net_of(first), frame=self.network.wires[first].frame)
        copies = []
        for _ in others:
            copy, rest = self.split(stem)
            copies.append(copy)
            stem = rest.framed(stem.frame)
        for wire, copy in zip(wires, [*copies, stem], strict=True):
            read = self._reads[wire]
            self._reads[wire] = replace(read, net=copy.net, negated=read.resolved().negated)

    def net_of(self, wire: int) -> Net:
        return self._reads[wire].resolved().net

    def pad(self, wire: int, slots: int) -> int:
        """Lead a framed wire through a delay line, and return its node."""
        sink = self.network.nodes[self.network.wires[wire].sink]
        self.name, self.span, self.owner = "padding", sink.span, sink.owner
        self._reads[wire] = self.delay(self._reads[wire], slots)
        self.network.wires[wire].shift = 0
        return len(self.network.nodes) - 1

    def tap(self, signal: Signal) -> Tap | None:
        """Where to watch a signal. Call it after `finish`."""
        signal = signal.resolved()
        if signal.net.first_wire < 0:
            return None
        return Tap(signal.net.first_wire, signal.negated)

    def finish(self) -> Network:
        network = self.network
        for index, read in enumerate(self._reads):
            signal = read.resolved()
            network.wires[index].negated = signal.negated
            if signal.net is self.one.net:
                sink = network.nodes[network.wires[index].sink]
                self.name, self.span, self.owner = "", sink.span, sink.owner
                signal = self.output_of(self.node(Role.ONE))
            signal.net.readers.append(index)
        for tree, net in enumerate(list(self._nets.values())):
            self._fan_out(tree, net)
        return network

    def _fan_out(self, tree: int, net: Net) -> None:
        assert net.pin is not None
        network, wires = self.network, self.network.wires
        source = network.nodes[net.pin[0]]
        self.name, self.span, self.owner = "", source.span, source.owner
        if not net.readers and source.role is Role.GATE:
            return
        if all(wires[index].sink == net.pin[0] for index in net.readers):  # no wire is a whole loop
            net.readers.append(self.connect(self.one, self.node(Role.DROP)))
        frame = max(wires[index].frame for index in net.readers)
        pins = deque([net.pin])
        pending = list(net.readers)
        for _ in net.readers[1:]:
            splitter = self.node(Role.SPLIT)
            network.nodes[splitter].loose = True
            pending.insert(len(pending) - len(net.readers), self.connect(self.one, splitter))
            wires[-1].frame = frame
            pins += [(splitter, 0), (splitter, 1)]
        for index, (node, output) in zip(pending, pins, strict=True):
            wire = wires[index]
            wire.source, wire.output, wire.tree = node, output, tree
            network.nodes[node].outputs[output] = index
        net.first_wire = net.readers[0]
