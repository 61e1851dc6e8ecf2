"""Rewrites a netlist's state into the forms that loops can hold."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.logic.aig import from_netlist
from lifecircuit.mapping.state import BANK_ADDRESS_BITS
from lifecircuit.netlist.gates import ONE, ZERO, Gates
from lifecircuit.netlist.memories import expand_memories
from lifecircuit.netlist.nodes import Bus, Memory, Netlist, NodeId, Op, ReadPort, WritePort
from lifecircuit.netlist.rewrite import renumber, replace_reads
from lifecircuit.netlist.tables import decode, select_word

MAX_GATES = 10_000
_REGISTER_GATES, _COLUMN_GATES = 4, 6  # what a register bit and a loop of RAM count as
_LEAST_LOOP_WORDS = 3  # fewer words are cheaper as registers
_LEAST_GATED_BITS = 2


@dataclass(frozen=True, slots=True)
class Prepared:
    """A netlist whose memories are single banks with one write port.

    Its last `enables` outputs are no ports: they gate the clock of the register bits in `gated`.
    """

    netlist: Netlist
    first_words: tuple[int, ...]  # of each bank, in the memory that it is named after
    enables: int = 0
    gated: dict[NodeId, int] = field(default_factory=dict)


def prepare(netlist: Netlist, gate_clocks: bool) -> Prepared:
    netlist = expand_memories(
        netlist, lambda memory: len(memory.writes) == 1 and len(memory.start) >= _LEAST_LOOP_WORDS
    )
    banked = _split_into_banks(netlist) if netlist.memories else Prepared(netlist, ())
    return _gate_clocks(banked) if gate_clocks else banked


def check_size(prepared: Prepared, source: Netlist) -> None:
    """Refuse a design that is too large, before any slow work."""
    netlist = prepared.netlist
    gates = len(from_netlist(netlist).ands)
    gates += sum(map(len, (*netlist.inputs.values(), *netlist.outputs.values())))
    gates += _REGISTER_GATES * sum(len(register.state) for register in netlist.registers)
    gates += _COLUMN_GATES * sum(bank.width * (1 + len(bank.reads)) for bank in netlist.memories)
    if gates > MAX_GATES:
        raise LifeCircuitError(
            f"`{source.name}` needs {gates:,} gates, and at most {MAX_GATES:,} can be laid out",
            hint="make its buses or memories smaller, or compile a part of it with --top",
        )


def _split_address(memory: Memory, address: Bus) -> tuple[Bus, Bus]:
    bits = min(BANK_ADDRESS_BITS, (len(memory.start) - 1).bit_length())
    return (address + (ZERO,) * bits)[:bits], address[bits:]


def _split_into_banks(netlist: Netlist) -> Prepared:
    gates, size = Gates(), 1 << BANK_ADDRESS_BITS
    reads: dict[tuple[str, int], list[ReadPort]] = {}

    def read(memory: Memory, address: Bus) -> Bus:
        low, high = _split_address(memory, address)
        words = []
        for first in range(0, len(memory.start), size):
            words.append(tuple(gates.add(Op.READ, low) for _ in range(memory.width)))
            reads.setdefault((memory.name, first), []).append(ReadPort(low, words[-1]))
        return select_word(gates, high, words)

    new = replace_reads(netlist, gates, netlist.memories, read)
    banks, first_words = [], []
    for memory in netlist.memories:
        gates.span, port_in = memory.span, memory.writes[0]
        low, high = _split_address(memory, tuple(new[node] for node in port_in.address))
        for first in range(0, len(memory.start), size):
            start = memory.start[first : first + size]
            # A slot without a word must stay 0, since an address past the end reads it.
            exists = gates.not_(_at_least(gates, low, len(start)))
            chosen = gates.and_(decode(gates, high, first // size), exists)
            enable = gates.and_(new[port_in.enable], chosen)
            write = WritePort(enable, low, tuple(new[node] for node in port_in.data))
            bank_reads = tuple(reads.get((memory.name, first), ()))
            banks.append(replace(memory, start=start, reads=bank_reads, writes=(write,)))
            first_words.append(first)
    logic = renumber(replace(netlist, memories=()), gates.nodes, new)
    return Prepared(replace(logic, memories=tuple(banks)), tuple(first_words))


def _at_least(gates: Gates, bus: Bus, bound: int) -> NodeId:
    result = ONE
    for bit, node in enumerate(bus):
        result = gates.and_(node, result) if bound >> bit & 1 else gates.or_(node, result)
    return ZERO if bound >> len(bus) else result


def _gate_clocks(banked: Prepared) -> Prepared:
    """Bits that hold their value under one condition share a gated clock, and lose their MUX."""
    netlist, gates = banked.netlist, Gates()
    gates.nodes = list(netlist.nodes)
    found: dict[NodeId, tuple[NodeId, NodeId]] = {}
    for register in netlist.registers:
        gates.span = register.span
        for state, data in zip(register.state, register.next, strict=True):
            enable = ONE
            while (node := gates.nodes[data]).op is Op.MUX and state in node.inputs[1:]:
                select, low, high = node.inputs
                enable = gates.and_(enable, select if low == state else gates.not_(select))
                data = high if low == state else low
            if enable != ONE:
                found[state] = enable, data
    sharing = Counter(enable for enable, _ in found.values())
    found = {state: pair for state, pair in found.items() if sharing[pair[0]] >= _LEAST_GATED_BITS}
    enables = list(dict.fromkeys(enable for enable, _ in found.values()))
    registers = tuple(
        replace(
            register,
            next=tuple(
                found[state][1] if state in found else data
                for state, data in zip(register.state, register.next, strict=True)
            ),
        )
        for register in netlist.registers
    )
    outputs = {**netlist.outputs, "\0enables": tuple(enables)} if enables else netlist.outputs
    return Prepared(
        replace(netlist, nodes=tuple(gates.nodes), registers=registers, outputs=outputs),
        banked.first_words,
        len(enables),
        {state: enables.index(enable) for state, (enable, _) in found.items()},
    )
