"""Covers an optimised netlist with blocks and junctions."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from lifecircuit.circuit.model import Owner
from lifecircuit.diagnostics import Span
from lifecircuit.logic.aig import Aig, cut_inputs, cut_outputs
from lifecircuit.mapping.builder import MINTERMS_PER_JUNCTION, NetworkBuilder, Signal
from lifecircuit.mapping.clock import build_clock
from lifecircuit.mapping.cuts import Match, match_blocks
from lifecircuit.mapping.memory.cover import cover_memories
from lifecircuit.mapping.network import Link, Network, Role, TreeName
from lifecircuit.mapping.prepare import Prepared
from lifecircuit.mapping.serial.cover import SerialCover
from lifecircuit.mapping.serial.padding import add_padding
from lifecircuit.netlist.nodes import Netlist, NodeId
from lifecircuit.options import Options


def bit_name(name: str, bit: int, width: int) -> str:
    return name if width == 1 else f"{name}[{bit}]"


@dataclass(frozen=True, slots=True)
class Mapper:
    """`aig` is the logic of `prepared`, and `source` the netlist that it was prepared from."""

    source: Netlist
    prepared: Prepared
    aig: Aig
    options: Options

    def cover(self, blocks: Collection[str] = (), period: int = 0, dividers: int = 0) -> Network:
        """A network that may use these `blocks`, with a clock of about `period` slots."""
        matches = match_blocks(self.aig, blocks if self.options.optimise else ())
        netlist, logic, builder = self.prepared.netlist, self.prepared.logic(), NetworkBuilder()
        leaves = {node: builder.later() for node in cut_inputs(logic)}
        literal = self._cover_logic(builder, list(leaves.values()), matches)
        logic_wires = len(builder.network.wires)
        signals = dict(zip(cut_outputs(logic), map(literal.get, self.aig.outputs), strict=True))
        known = {node: signal for node, signal in signals.items() if signal}
        self._cover_ports(builder, leaves, known)
        plan, begin = self.prepared.serial, partial(self._begin, builder)
        serial = SerialCover(builder, plan, leaves, known, begin) if plan else None
        if self.source.is_sequential:
            pulse = build_clock(builder, period, dividers)
            words = (serial.ports, serial.window) if serial else ({}, 0)
            pulse = cover_memories(
                builder, self.prepared.plans, netlist, pulse, leaves, known, *words
            )
            pulse, loops = serial.close_loops(pulse) if serial else (pulse, {})
            self._cover_registers(builder, pulse, leaves, known, loops)
        add_padding(builder)
        network = builder.finish()
        self._find_hosts(network, literal, matches, logic_wires)
        inner = {
            name: [None if bit is None else literal.get(bit) for bit in bits]
            for name, bits in self.aig.signals.items()
        }
        network.signals = {
            name: [builder.tap(bit) if bit else None for bit in bits]
            for name, bits in inner.items()
        }
        if serial:
            for name in inner:
                taps = zip(network.signals[name], netlist.signals[name], strict=True)
                network.signals[name] = [tap or serial.tap(node) for tap, node in taps]
        buses = inner | {r.name: [leaves[node] for node in r.state] for r in netlist.registers}
        buses |= {name: [known[node] for node in bus] for name, bus in netlist.outputs.items()}
        buses |= {name: [leaves[node] for node in bus] for name, bus in netlist.inputs.items()}
        for name, bits in buses.items():
            for bit, signal in enumerate(bits):
                if tap := signal and builder.tap(signal):
                    text = bit_name(name, bit, len(bits))
                    network.names[network.wires[tap.wire].tree] = TreeName(text, tap.negated)
        return network

    def _find_hosts(
        self, network: Network, signals: Mapping[int, Signal], matches: Sequence[Match],
        logic_wires: int,
    ) -> None:  # fmt: skip
        """The first `logic_wires` wires lead to the graph's own gates and blocks."""
        nets = {literal >> 1: signal.resolved().net for literal, signal in signals.items()}
        blocks = {node: nets[match.outputs[0] >> 1] for match in matches for node in match.covered}
        pins = ((nets.get(node) or blocks[node]).pin for node in range(self.aig.size))
        network.hosts = [pin[0] if pin else -1 for pin in pins]
        network.hints = {network.hosts[node]: at for node, at in self.aig.places.items()}
        network.hints.pop(-1, None)
        for node in (literal >> 1 for literal in self.aig.outputs):
            outer = [network.wires[n].sink for n in nets[node].readers if n >= logic_wires]
            network.readers.append(outer[0] if outer else network.hosts[node])

    def _begin(self, builder: NetworkBuilder, span: Span | None, name: str = "") -> None:
        builder.name, builder.span, builder.owner = name, span, None
        if span and span.instance:
            builder.owner = Owner("instance", span.instance)
        for memory in self.source.memories:
            if span and span == memory.span:
                builder.owner = Owner("memory", memory.name)

    def _cover_logic(
        self, builder: NetworkBuilder, inputs: Sequence[Signal], matches: Sequence[Match]
    ) -> dict[int, Signal]:
        """The signal of each literal that is built. Unless the gates are to stay as they are
        written, the ANDs of the same two signals come from one junction."""
        aig, signals = self.aig, dict(enumerate([~builder.one, *inputs]))
        blocks = {min(literal >> 1 for literal in match.outputs): match for match in matches}
        covered = {node for match in matches for node in match.covered}
        open_gates: dict[tuple[int, int], tuple[int, set[int]]] = {}
        for node, (pair, span) in enumerate(zip(aig.ands, aig.spans, strict=True), aig.first_and):
            self._begin(builder, span)
            if match := blocks.get(node):
                feeds = [signals[literal >> 1].flipped(literal & 1) for literal in match.inputs]
                block = builder.block(match.block, feeds)
                for side, literal in enumerate(match.outputs):
                    signals[literal >> 1] = builder.output_of(block, side).flipped(literal & 1)
            if node in covered:
                continue
            left, right = sorted(pair)
            key, minterm = (left >> 1, right >> 1), (~left & 1) + 2 * (~right & 1)
            gate, used = open_gates.get(key, (-1, set()))
            if (
                gate < 0
                or not self.options.optimise
                or len(used | {minterm}) > MINTERMS_PER_JUNCTION
            ):
                gate, used = open_gates[key] = builder.gate(signals[key[0]], signals[key[1]]), set()
            used.add(minterm)
            signals[node] = builder.output_of(gate, minterm)
        return {
            2 * n + flip: signal.flipped(flip) for n, signal in signals.items() for flip in (0, 1)
        }

    def _cover_ports(
        self,
        builder: NetworkBuilder,
        leaves: Mapping[NodeId, Signal],
        signals: Mapping[NodeId, Signal],
    ) -> None:
        netlist, network = self.prepared.netlist, builder.network
        for name, bus in netlist.inputs.items():
            for bit, node in enumerate(bus):
                self._begin(builder, netlist.nodes[node].span, bit_name(name, bit, len(bus)))
                network.inputs.setdefault(name, []).append(builder.node(Role.INPUT))
                builder.bind(leaves[node], builder.output_of(network.inputs[name][-1]))
        spelt = {display.spells for display in netlist.displays}
        for name, bus in netlist.outputs.items():
            for bit, node in enumerate(bus):
                self._begin(builder, netlist.nodes[node].span, bit_name(name, bit, len(bus)))
                builder.owner = None
                network.outputs.setdefault(name, []).append(builder.node(Role.OUTPUT))
                builder.connect(signals[node], network.outputs[name][-1])
                if not self.options.bare and name not in spelt:
                    network.lamps.setdefault(name, []).append(builder.node(Role.LAMP))
                    builder.connect(~signals[node], network.lamps[name][-1])

    def _cover_registers(
        self, builder: NetworkBuilder, pulse: Signal, leaves: Mapping[NodeId, Signal],
        signals: Mapping[NodeId, Signal], loops: Mapping[NodeId, int],
    ) -> None:  # fmt: skip
        """Those that are serial have their `loops` already."""
        enables, declared = self.prepared.enables, {r.name for r in self.source.registers}
        pulses: dict[NodeId | None, Signal] = {None: pulse}
        for register in self.prepared.netlist.registers:
            nodes = builder.network.registers.setdefault(register.name, [])
            for bit, (state, data) in enumerate(zip(register.state, register.next, strict=True)):
                if state in loops:
                    nodes.append(loops[state])
                    continue
                name = bit_name(register.name, bit, len(register.state))
                self._begin(builder, register.span, f"register {name}")
                if register.name in declared:
                    builder.owner = Owner("register", register.name)
                if (enable := enables.get(state)) is not None and enable not in pulses:
                    pulses[enable] = builder.both(pulse, signals[enable], Link.SAMPLED)
                start = bool(register.start >> bit & 1)
                builder.bind(leaves[state], builder.register(pulses[enable], signals[data], start))
                nodes.append(len(builder.network.nodes) - 1)
