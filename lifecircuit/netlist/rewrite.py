"""Copying and renumbering the nodes of a netlist, and removing those that nothing needs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from lifecircuit.netlist.gates import ONE, ZERO, Gates
from lifecircuit.netlist.nodes import (
    Bus,
    Memory,
    Netlist,
    NetlistNode,
    NodeId,
    Op,
    ReadPort,
    WritePort,
    literal_of,
)
from lifecircuit.netlist.operations import Literals, Operation


def roots(netlist: Netlist) -> Iterator[NodeId]:
    """The nodes that outputs, registers and write ports read."""
    for bus in netlist.outputs.values():
        yield from bus
    for register in netlist.registers:
        yield from register.next
    for memory in netlist.memories:
        for port in memory.writes:
            yield from (port.enable, *port.address, *port.data)


def replace_reads(
    netlist: Netlist, gates: Gates, memories: Iterable[Memory], read: Callable[[Memory, Bus], Bus]
) -> dict[NodeId, NodeId]:
    """Copy the nodes into `gates`, and return their new numbers.

    Each read port of `memories` becomes the word that `read` builds from its new address.
    """
    ports = {n: (memory, port) for memory in memories for port in memory.reads for n in port.data}
    new: dict[NodeId, NodeId] = {}
    for old, node in enumerate(netlist.nodes):
        gates.span = node.span
        inputs = tuple(new[index] for index in node.inputs)
        if node.op in (Op.ZERO, Op.ONE):
            new[old] = ONE if node.op is Op.ONE else ZERO
        elif old not in ports:
            new[old] = gates.add(node.op, inputs)
        elif old not in new:
            memory, port = ports[old]
            new.update(zip(port.data, read(memory, inputs), strict=True))
    return new


def renumber(
    netlist: Netlist, nodes: Sequence[NetlistNode], new: Mapping[NodeId, NodeId]
) -> Netlist:
    """Move everything onto `nodes`. Read ports and named bits that `new` lacks are dropped."""

    def moved(bus: Bus) -> Bus:
        return tuple(new[node] for node in bus)

    def moved_memory(memory: Memory) -> Memory:
        reads = (
            ReadPort(moved(p.address), moved(p.data)) for p in memory.reads if p.data[0] in new
        )
        writes = (WritePort(new[p.enable], moved(p.address), moved(p.data)) for p in memory.writes)
        return replace(memory, reads=tuple(dict.fromkeys(reads)), writes=tuple(writes))

    signals = {}
    for name, bus in netlist.signals.items():
        if all(node in new for node in bus):
            signals[name] = moved(bus)
        else:
            signals.update({f"{name}[{i}]": (new[n],) for i, n in enumerate(bus) if n in new})
    memories = map(moved_memory, netlist.memories)
    return replace(
        netlist,
        nodes=tuple(nodes),
        inputs={name: moved(bus) for name, bus in netlist.inputs.items()},
        outputs={name: moved(bus) for name, bus in netlist.outputs.items()},
        registers=tuple(
            replace(r, state=moved(r.state), next=moved(r.next)) for r in netlist.registers
        ),
        memories=tuple(memory for memory in memories if memory.reads or memory.writes),
        signals=signals,
        operations=moved_operations(netlist.operations, nodes, new),
    )


def moved_operations(
    operations: Iterable[Operation], nodes: Sequence[NetlistNode], new: Mapping[NodeId, NodeId]
) -> tuple[Operation, ...]:
    """The operations of which some result is left."""

    def moved(literals: Literals) -> Literals:
        return tuple(
            None if x is None or x >> 1 not in new else literal_of(nodes, new[x >> 1], x & 1)
            for x in literals
        )

    renamed = (operation.renamed(moved) for operation in operations)
    return tuple(o for o in renamed if any(x is not None and x > 1 for x in o.results))


def live_nodes(netlist: Netlist) -> set[NodeId]:
    """Those that something reads. Inputs and state count too, so the clock never vanishes."""
    word_of = {n: p.data for memory in netlist.memories for p in memory.reads for n in p.data}
    pending = [ZERO, ONE, *roots(netlist)]
    pending += [node for bus in netlist.inputs.values() for node in bus]
    pending += [node for register in netlist.registers for node in register.state]
    live: set[NodeId] = set()
    while pending:
        node = pending.pop()
        if node not in live:
            live.update(word_of.get(node, (node,)))
            pending += netlist.nodes[node].inputs
    return live


def remove_dead_logic(netlist: Netlist) -> Netlist:
    """Drop unread gates and read ports."""
    new = {old: index for index, old in enumerate(sorted(live_nodes(netlist)))}
    kept = (netlist.nodes[old] for old in new)
    nodes = [NetlistNode(node.op, tuple(new[i] for i in node.inputs), node.span) for node in kept]
    return renumber(netlist, nodes, new)
