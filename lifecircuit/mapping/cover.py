"""Covers an optimised netlist with junctions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from lifecircuit.logic.aig import Aig
from lifecircuit.mapping import state
from lifecircuit.mapping.builder import MINTERMS_PER_JUNCTION, NetworkBuilder, Signal
from lifecircuit.mapping.network import Link, Network, Role, Tap
from lifecircuit.mapping.prepare import Prepared
from lifecircuit.netlist.nodes import Memory, Netlist
from lifecircuit.options import Options


def bit_name(name: str, bit: int, width: int) -> str:
    return name if width == 1 else f"{name}[{bit}]"


def cover(
    source: Netlist, prepared: Prepared, aig: Aig, dividers: int, options: Options
) -> Network:
    """`aig` is the logic of `prepared`, and `source` the netlist that it was prepared from."""
    netlist, builder = prepared.netlist, NetworkBuilder()
    network = builder.network
    stand_ins = [builder.later() for _ in range(aig.inputs)]
    signals = _cover_logic(builder, aig, stand_ins, share=options.optimise)
    results = iter([signals[literal >> 1].flipped(literal & 1) for literal in aig.outputs])
    literals = iter(aig.outputs[len(aig.outputs) - _memory_pins(netlist) :])
    cut = iter(stand_ins)
    for name, bus in netlist.inputs.items():
        for bit, node in enumerate(bus):
            builder.name, builder.span = bit_name(name, bit, len(bus)), netlist.nodes[node].span
            network.inputs.setdefault(name, []).append(builder.node(Role.INPUT))
            builder.bind(next(cut), builder.output_of(network.inputs[name][-1]))
    for name, bus in source.outputs.items():
        for bit, node in enumerate(bus):
            builder.name, builder.span = bit_name(name, bit, len(bus)), source.nodes[node].span
            signal = next(results)
            if not options.bare:
                signal, shown = builder.split(signal)
                network.lamps.setdefault(name, []).append(builder.node(Role.LAMP))
                builder.connect(~shown, network.lamps[name][-1])
            network.outputs.setdefault(name, []).append(builder.node(Role.OUTPUT))
            builder.connect(signal, network.outputs[name][-1])
    registers: dict[str, list[Signal]] = {}
    if netlist.registers or netlist.memories:
        builder.name, builder.span = "clock", None
        pulse = state.clock(builder, dividers)
        gated = [builder.both(pulse, on, Link.SAMPLED) for on in islice(results, prepared.enables)]
        for register in netlist.registers:
            for bit, node in enumerate(register.state):
                builder.name = "register " + bit_name(register.name, bit, len(register.state))
                builder.span = register.span
                own = gated[prepared.gated[node]] if node in prepared.gated else pulse
                start = bool(register.start >> bit & 1)
                value = state.register_bit(builder, own, next(results), start)
                registers.setdefault(register.name, []).append(value)
                builder.bind(next(cut), value)
        for memory, first in zip(netlist.memories, prepared.first_words, strict=True):
            _cover_bank(builder, memory, first, pulse, zip(literals, results, strict=True), cut)
    builder.finish()
    network.registers = {name: list(map(builder.tap, bits)) for name, bits in registers.items()}
    network.signals = {
        name: [
            None if bit is None else builder.tap(signals[bit >> 1].flipped(bit & 1)) for bit in bits
        ]
        for name, bits in aig.signals.items()
    }
    return network


def _memory_pins(netlist: Netlist) -> int:
    return sum(
        len(memory.writes[0].address) * (len(memory.reads) + 1) + 1 + memory.width
        for memory in netlist.memories
    )


def _cover_logic(
    builder: NetworkBuilder, aig: Aig, inputs: Sequence[Signal], share: bool
) -> list[Signal]:
    """With `share`, the ANDs of the same two signals come from one junction."""
    signals = [~builder.one, *inputs]
    open_gates: dict[tuple[int, int], tuple[int, set[int]]] = {}
    for pair, span in zip(aig.ands, aig.spans, strict=True):
        left, right = sorted(pair)
        key, minterm = (left >> 1, right >> 1), (~left & 1) + 2 * (~right & 1)
        gate, used = open_gates.get(key, (-1, set()))
        if gate < 0 or not share or len(used | {minterm}) > MINTERMS_PER_JUNCTION:
            builder.span = span
            gate, used = open_gates[key] = builder.gate(signals[key[0]], signals[key[1]]), set()
        used.add(minterm)
        signals.append(builder.output_of(gate, minterm))
    return signals


def _cover_bank(
    builder: NetworkBuilder,
    memory: Memory,
    first: int,
    pulse: Signal,
    pins: Iterator[tuple[int, Signal]],
    cut: Iterator[Signal],
) -> None:
    builder.name, builder.span = f"memory {memory.name}", memory.span
    bits = len(memory.writes[0].address)
    bank = state.Bank(builder, bits)
    selects: dict[tuple[int, ...], Signal] = {}

    def next_select() -> Signal:
        literals, address = zip(*islice(pins, bits), strict=True)
        if literals not in selects:
            selects[literals] = bank.select(address)
        return selects[literals]

    reads = [next_select() for _ in memory.reads]
    window = builder.both(pulse, next(pins)[1], Link.SAMPLED)
    select = next_select()
    data = [signal for _, signal in islice(pins, memory.width)]
    wires, slots = bank.store(window, select, data, memory.start)
    for word, slot in enumerate(slots, first):
        # A closing wire reads the opposite of its source.
        builder.network.words[f"{memory.name}[{word}]"] = [Tap(wire, True, slot) for wire in wires]
    for select in reads:
        for bit in range(memory.width):
            builder.bind(next(cut), bank.read(select, bit))
