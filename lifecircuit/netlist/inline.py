"""Copying a whole netlist into one that is being built."""

from __future__ import annotations

from collections.abc import Mapping

from lifecircuit.diagnostics import Span
from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.gates import GATE_ARITY, ONE, ZERO
from lifecircuit.netlist.nodes import Bus, Netlist, NodeId, Op
from lifecircuit.netlist.rewrite import moved_operations


def inline(
    builder: Builder, netlist: Netlist, inputs: Mapping[str, Bus], prefix: str
) -> dict[NodeId, NodeId]:
    """Return the new number of each node. Names gain `prefix`; ports are the caller's to name."""
    new = {
        old: node
        for name, bus in netlist.inputs.items()
        for old, node in zip(bus, inputs[name], strict=True)
    }
    outer = builder.span, builder.instance

    def moved(bus: Bus) -> Bus:
        return tuple(new[node] for node in bus)

    def place(span: Span | None) -> None:
        builder.span = span or outer[0]
        builder.instance = (prefix + (span.instance if span else "")).removesuffix(".")

    for register in netlist.registers:
        place(register.span)
        state = builder.register(prefix + register.name, len(register.state), register.start)
        new.update(zip(register.state, state, strict=True))
    for memory in netlist.memories:
        place(memory.span)
        builder.memory(prefix + memory.name, memory.width, memory.start, memory.stored)
    ports = {node: (m.name, p) for m in netlist.memories for p in m.reads for node in p.data}
    for old, node in enumerate(netlist.nodes):
        place(node.span)
        if node.op in GATE_ARITY:
            new[old] = builder.add(node.op, moved(node.inputs))
        elif node.op is Op.READ:
            name, port = ports[old]
            new[old] = builder.read(prefix + name, moved(port.address))[port.data.index(old)]
        elif node.op in (Op.ZERO, Op.ONE):
            new[old] = ONE if node.op is Op.ONE else ZERO
    for register in netlist.registers:
        builder.set_next(prefix + register.name, moved(register.next))
    for memory in netlist.memories:
        place(memory.span)
        for write in memory.writes:
            builder.write(
                prefix + memory.name, new[write.enable], moved(write.address), moved(write.data)
            )
    for name, bus in netlist.signals.items():
        builder.signal(prefix + name, moved(bus))
    builder.formats.update({prefix + name: form for name, form in netlist.formats.items()})
    builder.operations += moved_operations(netlist.operations, builder.nodes, new)
    builder.span, builder.instance = outer
    return new
