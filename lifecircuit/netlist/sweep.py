"""Removing the state that no output depends on, and that which never changes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, takewhile

from lifecircuit.netlist.gates import ONE, ZERO
from lifecircuit.netlist.nodes import Netlist, NodeId, Op, Register
from lifecircuit.netlist.rewrite import remove_dead_logic
from lifecircuit.netlist.wires import NamedWire, resolve_wires


def remove_dead_state(netlist: Netlist) -> Netlist:
    """A register that loses some bits is left as pieces with names such as `pc[31:2]`."""
    following = {s: n for r in netlist.registers for s, n in zip(r.state, r.next, strict=True)}
    owners = {node: m.name for m in netlist.memories for port in m.reads for node in port.data}
    unread = {memory.name: memory for memory in netlist.memories}
    live = {ZERO, ONE}
    pending = [node for bus in netlist.outputs.values() for node in bus]
    while pending:
        if (node := pending.pop()) in live:
            continue
        live.add(node)
        pending += [following[node]] if node in following else netlist.nodes[node].inputs
        if node in owners and (memory := unread.pop(owners[node], None)):
            pending += [
                n for port in memory.writes for n in (port.enable, *port.address, *port.data)
            ]
    registers = tuple(piece for r in netlist.registers for piece in _live_pieces(r, live))
    memories = tuple(memory for memory in netlist.memories if memory.name not in unread)
    return remove_dead_logic(replace(netlist, registers=registers, memories=memories))


def remove_stuck_state(netlist: Netlist, fold: bool) -> Netlist:
    """Bits that keep their start values become constants, if all above them in the register do.

    Lower ones stay, so that words keep their places in sums.
    """
    values = _constant_values(netlist)
    stuck = {
        node: NamedWire(register.name, register.span, ONE if values[node] else ZERO)
        for register in netlist.registers
        for node in takewhile(lambda node: values[node] is not None, reversed(register.state))
    }
    return remove_dead_state(resolve_wires(netlist, stuck, fold)) if stuck else netlist


def _constant_values(netlist: Netlist) -> list[int | None]:
    """Suppose that no state ever changes, and give up each value as that proves wrong."""
    nodes = netlist.nodes
    starts = {s: r.start >> i & 1 for r in netlist.registers for i, s in enumerate(r.state)}
    following = {s: n for r in netlist.registers for s, n in zip(r.state, r.next, strict=True)}
    values: list[int | None] = []
    readers: dict[NodeId, list[NodeId]] = {}
    for index, node in enumerate(nodes):
        values.append(starts.get(index, _value(node.op, [values[i] for i in node.inputs])))
        if values[index] is not None:
            for source in (following[index],) if index in following else node.inputs:
                readers.setdefault(source, []).append(index)
    pending = list(following)
    while pending:
        index = pending.pop()
        if index in following:
            value = values[following[index]]
        else:
            value = _value(nodes[index].op, [values[i] for i in nodes[index].inputs])
        if values[index] not in (None, value):
            values[index] = None
            pending += readers.get(index, ())
    return values


def _value(op: Op, inputs: list[int | None]) -> int | None:
    """None stands for a value that may change."""
    if op is Op.MUX:
        select, low, high = inputs
        return low if select == 0 or low == high else high if select == 1 else None
    if op in (Op.AND, Op.OR):
        return (
            int(op is Op.OR) if (op is Op.OR) in inputs else None if None in inputs else inputs[0]
        )
    if op in (Op.NOT, Op.XOR):
        return None if None in inputs else (inputs.count(1) + (op is Op.NOT)) % 2
    return {Op.ZERO: 0, Op.ONE: 1}.get(op)


def _live_pieces(register: Register, live: set[NodeId]) -> Iterator[Register]:
    low = 0
    for is_live, run in groupby(node in live and node > ONE for node in register.state):
        size = len(list(run))
        if is_live and size == len(register.state):
            yield register
        elif is_live:
            yield replace(
                register,
                name=f"{register.name}[{f'{low + size - 1}:' * (size > 1)}{low}]",
                state=register.state[low : low + size],
                next=register.next[low : low + size],
                start=register.start >> low & (1 << size) - 1,
            )
        low += size
