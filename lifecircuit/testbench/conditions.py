"""A test's condition as one more output of the design, so that compiled code can wait for it."""

from __future__ import annotations

from dataclasses import replace

from lifecircuit.netlist.nodes import Bus, Netlist, NetlistNode, Op, ReadPort
from lifecircuit.netlist.testcases import VALUE

CONDITION = "until:"  # no signal has such a name


def with_condition(design: Netlist, formula: Netlist) -> Netlist | None:
    """None if the formula reads something that is no bus of the design."""
    states = {register.name: register.state for register in design.registers}
    buses = {**design.signals, **states, **design.inputs, **design.outputs}
    if not buses.keys() >= formula.inputs.keys():
        return None
    nodes = list(design.nodes)
    new = {
        old: node
        for name, bus in formula.inputs.items()
        for old, node in zip(bus, buses[name], strict=True)
    }

    def moved(bus: Bus) -> Bus:
        return tuple(new[node] for node in bus)

    for old, node in enumerate(formula.nodes):
        if node.op is not Op.INPUT:
            new[old] = len(nodes)
            nodes.append(NetlistNode(node.op, moved(node.inputs)))
    reads = {
        memory.name: tuple(ReadPort(moved(port.address), moved(port.data)) for port in memory.reads)
        for memory in formula.memories
    }
    return replace(
        design,
        nodes=tuple(nodes),
        outputs={**design.outputs, CONDITION: moved(formula.outputs[VALUE])},
        memories=tuple(replace(m, reads=m.reads + reads.get(m.name, ())) for m in design.memories),
    )
