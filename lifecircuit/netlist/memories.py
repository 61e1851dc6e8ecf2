"""Memories rebuilt from gates and registers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from lifecircuit.netlist.gates import Gates
from lifecircuit.netlist.nodes import Bus, Memory, Netlist, NodeId, Op, Register
from lifecircuit.netlist.rewrite import remove_dead_logic, renumber, replace_reads
from lifecircuit.netlist.tables import decode, look_up, select_word


def expand_memories(
    netlist: Netlist, keep: Callable[[Memory], bool] = lambda memory: False
) -> Netlist:
    """Turn ROMs into logic, and RAMs into registers `name[0]`, `name[1]`..., unless kept.

    The new registers follow the old ones, and other gates stay as they are.
    """
    kept = [keep(memory) for memory in netlist.memories]
    if all(kept):
        return netlist
    expanded = [memory for memory, stays in zip(netlist.memories, kept, strict=True) if not stays]
    gates = Gates()
    states = {memory.name: _states(gates, memory) for memory in expanded if memory.writes}

    def read(memory: Memory, address: Bus) -> Bus:
        if memory.writes:
            return select_word(gates, address, states[memory.name])
        return look_up(gates, address, memory.start, memory.width)

    new = replace_reads(netlist, gates, expanded, read)
    registers = [
        _word_register(gates, memory, index, state, new)
        for memory in expanded
        for index, state in enumerate(states.get(memory.name, ()))
    ]
    others = tuple(memory for memory, stays in zip(netlist.memories, kept, strict=True) if stays)
    result = renumber(replace(netlist, memories=others), gates.nodes, new)
    return remove_dead_logic(replace(result, registers=(*result.registers, *registers)))


def _states(gates: Gates, memory: Memory) -> list[Bus]:
    gates.span = memory.span
    return [tuple(gates.add(Op.STATE) for _ in range(memory.width)) for _ in memory.start]


def _word_register(
    gates: Gates, memory: Memory, index: int, state: Bus, new: dict[NodeId, NodeId]
) -> Register:
    gates.span = memory.span
    word = state
    for port in memory.writes:
        addressed = decode(gates, tuple(new[node] for node in port.address), index)
        enable = gates.and_(new[port.enable], addressed)
        word = tuple(gates.mux(enable, a, new[b]) for a, b in zip(word, port.data, strict=True))
    name, start = f"{memory.name}[{index}]", memory.start[index]
    return Register(name, state, word, start, memory.span)
