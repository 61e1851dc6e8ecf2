"""Joins the memories that are stored in loops to the rest of a network."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import isqrt

from lifecircuit.circuit.model import Owner
from lifecircuit.mapping.builder import NetworkBuilder, Signal
from lifecircuit.mapping.memory.array import WordWrite, build_array
from lifecircuit.mapping.memory.loops import Address, BitColumn, LoopMemory, Write
from lifecircuit.mapping.memory.pulses import window
from lifecircuit.mapping.network import Link, Stored
from lifecircuit.mapping.screen import cover_screen
from lifecircuit.mapping.serial.rows import pack, unpack
from lifecircuit.memory.arrays import NODE_AREA, Array
from lifecircuit.memory.forms import Form, Plan
from lifecircuit.memory.plan import column_name
from lifecircuit.memory.screen import SHOWN
from lifecircuit.netlist.nodes import Bus, Memory, Netlist, NodeId
from lifecircuit.netlist.simulate import Simulator

_CELLS_PER_SLOT = 30
# The room kept for a pulse to wait until a write has ended in every loop. The layout trims it.
_LEAST_SKEW, _SKEW = 10, 0.5  # slots, and the share of the time to cross the RAM


@dataclass(slots=True)
class WordPorts:
    """The ports of an array that serial logic uses, with no packing or unpacking between."""

    written: list[Signal] = field(default_factory=list)  # the data, and perhaps a mask
    reads: list[tuple[Address, Signal]] = field(default_factory=list)  # with their stand-ins
    nodes: set[NodeId] = field(default_factory=set)  # the READ nodes of those


def cover_memories(
    builder: NetworkBuilder, plans: Sequence[Plan], netlist: Netlist, pulse: Signal,
    leaves: Mapping[NodeId, Signal], signals: Mapping[NodeId, Signal],
    ports: Mapping[str, WordPorts], last_window: int = 0,
) -> Signal:  # fmt: skip
    """Binds the `leaves` of the READ nodes, and returns the pulse for the registers.

    A write takes a lap, in which nothing that it depends on may change. So the longest starts
    first, no other ends before it, and the registers get the pulse after the last. Serial ones get
    it sooner, by the slots of their own window.
    """
    stored = sorted((plan for plan in plans if plan.form is Form.LOOPS), key=lambda p: -p.lap)
    columns, start = {column.name: column for column in netlist.memories}, Simulator(netlist)
    laps = islice((plan.lap for plan in stored if plan.memory.writes), 1, None)

    def lines(address: Bus) -> Address:
        return tuple(signals[node] for node in address)

    def describe(column: Memory | None) -> BitColumn:
        if column is None:
            return BitColumn({}, None)
        reads = {lines(port.address): bool(start.value(port.data)) for port in column.reads}
        writes = [
            Write(signals[p.enable], lines(p.address), signals[p.data[0]]) for p in column.writes
        ]
        return BitColumn(reads, writes[0] if writes else None)

    for plan in stored:
        memory = plan.memory
        builder.name, builder.span = f"memory {memory.name}", memory.span
        builder.owner = Owner("memory", memory.name.removesuffix(SHOWN))
        writing = None
        if memory.writes:
            following = next(laps, last_window)
            skew = _LEAST_SKEW + round(_SKEW * isqrt(NODE_AREA * plan.gates) / _CELLS_PER_SLOT)
            skew += plan.array.loops if plan.array else 0
            passes_on = not following and bool(netlist.registers)
            writing, after = window(builder, plan.lap, pulse, passes_on)
            if following:
                pulse = builder.delay(pulse, max(plan.lap - following, 0) + skew)
            elif after:
                pulse = builder.delay(after, skew)
        own = [columns.get(column_name(memory, bit)) for bit in range(memory.width)]
        described, serial = list(map(describe, own)), ports.get(memory.name, WordPorts())
        if memory.screen and writing:
            bits = [column.write for column in described if column.write]
            cover_screen(builder, memory, writing, bits, next(iter(serial.written), None))
            continue
        levels = {
            port.data[0]: (lines(port.address), bit)
            for bit, column in enumerate(own)
            for port in (column.reads if column else ())
            if port.data[0] not in serial.nodes
        }
        if plan.array:
            wanted = set(levels.values())
            built, values = _cover_array(builder, plan.array, described, writing, serial, wanted)
        else:
            built, values = LoopMemory(builder, plan, described).build(writing)
        builder.network.memories[memory.name] = built
        for node, key in levels.items():
            builder.bind(leaves[node], values[key])
    return pulse


def _cover_array(
    builder: NetworkBuilder, array: Array, columns: Sequence[BitColumn], writing: Signal | None,
    serial: WordPorts, wanted: Container[tuple[Address, int]],
) -> tuple[Stored, dict[tuple[Address, int], Signal]]:  # fmt: skip
    """Packs any levels that are written into a word, and unpacks the `wanted` bits."""
    writes, write = [column.write for column in columns], None
    if writing and (first := next(filter(None, writes), None)):
        enables = [own.enable if own else ~builder.one for own in writes]
        if serial.written:
            data, mask = serial.written[0], next(iter(serial.written[1:]), None)
        else:
            levels = [own.data if own and own.data != ~builder.one else None for own in writes]
            data = pack(builder, levels, array.frame).framed(array.frame)
            mask = pack(builder, enables, array.frame) if len(set(enables)) > 1 else None
        if not mask and first.enable != builder.one:
            writing = builder.both(writing, first.enable, Link.SAMPLED)
        write = WordWrite(writing, first.address, data, mask)
    addresses = [address for column in columns for address in column.reads]
    stored, words = build_array(builder, array, addresses, write)
    for address, stand_in in serial.reads:
        builder.bind(stand_in, words[address])
    values: dict[tuple[Address, int], Signal] = {}
    for address, word in words.items():
        bits = [bit for bit in range(len(columns)) if (address, bit) in wanted]
        read = unpack(builder, word, bits, array.frame)
        values |= {(address, bit): level for bit, level in zip(bits, read, strict=True)}
    return stored, values
