"""Finds the bits that a write leaves as they are, which need not be read and written back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from lifecircuit.netlist.gates import ONE, ZERO, Gates
from lifecircuit.netlist.nodes import Memory, Netlist, NodeId, Op, WritePort
from lifecircuit.netlist.rewrite import live_nodes

_DEEPEST = 24  # gates between a word's old value and its new one

Assumed = Mapping[NodeId, bool]


def masked_bit(gates: Gates, memory: Memory, bit: int) -> WritePort:
    """The memory's write port for one bit, enabled only when that is not written back unchanged."""
    port = memory.writes[0]
    reads = {read.data[bit]: read.address for read in memory.reads}
    nodes = gates.nodes
    hopeless: set[NodeId] = set()  # no old value was found behind these; that is never wrong

    def reduced(node: NodeId, assumed: Assumed) -> NodeId:
        """Writes that were merged into one port chose their addresses as they chose their data."""
        while node not in assumed:
            op, inputs = nodes[node].op, nodes[node].inputs
            if op is Op.MUX and inputs[0] in assumed:
                node = inputs[1 + assumed[inputs[0]]]
            else:
                return node
        return ONE if assumed[node] else ZERO

    def is_old(node: NodeId, assumed: Assumed) -> bool:
        return node in reads and [reduced(line, assumed) for line in reads[node]] == [
            reduced(line, assumed) for line in port.address
        ]

    def split(node: NodeId, assumed: Assumed, depth: int) -> tuple[NodeId, NodeId | None]:
        """When the bit changes, and to what."""
        op, inputs = nodes[node].op, nodes[node].inputs
        if is_old(node, assumed):
            return ZERO, None
        if op is Op.MUX and depth and node not in hopeless:
            select = inputs[0]
            (low_mask, low), (high_mask, high) = (
                split(inputs[1 + on], {**assumed, select: on}, depth - 1) for on in (False, True)
            )
            if (low_mask, high_mask) != (ONE, ONE):
                new = high if low is None else low if high is None else gates.mux(select, low, high)
                return gates.mux(select, low_mask, high_mask), new
            hopeless.add(node)
        for old, other in zip(inputs, reversed(inputs), strict=True):
            if op in (Op.AND, Op.OR) and is_old(old, assumed):
                return (other, ONE) if op is Op.OR else (gates.not_(other), ZERO)
        return ONE, node

    mask, new = split(port.data[bit], {}, _DEEPEST)
    return replace(port, enable=gates.and_(port.enable, mask), data=(ZERO if new is None else new,))


def with_masks(netlist: Netlist) -> list[Memory]:
    """Its memories as loops will have them: without the reads that only serve to write back."""
    gates, memories = Gates(), list(netlist.memories)
    gates.nodes = list(netlist.nodes)
    for index, memory in enumerate(memories):
        if len(memory.writes) == 1:
            bits = tuple(masked_bit(gates, memory, bit) for bit in range(memory.width))
            masked = len({port.enable for port in bits}) > 1
            # A screen's rows take whole words, so it still reads what it writes back.
            writes = memory.writes if memory.screen else bits
            memories[index] = replace(memory, writes=writes, masked=masked)
    live = live_nodes(replace(netlist, nodes=tuple(gates.nodes), memories=tuple(memories)))
    return [
        replace(own, reads=tuple(p for p in own.reads if p.data[0] in live), masked=new.masked)
        for own, new in zip(netlist.memories, memories, strict=True)
    ]
