"""A netlist as stable text, and as a networkx graph."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lifecircuit.netlist.nodes import Bus, Netlist, NodeId

if TYPE_CHECKING:
    import networkx


def dump(netlist: Netlist) -> str:
    """One line for each node, port and piece of state. Buses list their lowest bit first."""
    lines = [f"netlist {netlist.name}"]
    lines += [f"input {name} = {_listed(bus)}" for name, bus in netlist.inputs.items()]
    for index, node in enumerate(netlist.nodes):
        lines.append(f"n{index} = {node.op.value} {_listed(node.inputs)}".rstrip())
    for r in netlist.registers:
        lines.append(f"register {r.name} = {_listed(r.state)} <= {_listed(r.next)} from {r.start}")
    for memory in netlist.memories:
        lines.append(f"memory {memory.name} width {memory.width} from {list(memory.start)}")
        lines += [f"  read {_listed(p.data)} at {_listed(p.address)}" for p in memory.reads]
        lines += [
            f"  write {_listed(p.data)} at {_listed(p.address)} if n{p.enable}"
            for p in memory.writes
        ]
    lines += [f"signal {name} = {_listed(bus)}" for name, bus in netlist.signals.items()]
    lines += [f"output {name} = {_listed(bus)}" for name, bus in netlist.outputs.items()]
    lines += [f"display {d.output} {d.kind} {d.columns}" for d in netlist.displays]
    return "\n".join(lines) + "\n"


def to_graph(netlist: Netlist) -> networkx.MultiDiGraph[NodeId]:
    """The acyclic logic of one cycle. An edge's key says which operand it is.

    Nodes carry `op`, `span` and `instance`. The graph's own attributes say which nodes are ports
    and state.
    """
    import networkx

    graph: networkx.MultiDiGraph[NodeId] = networkx.MultiDiGraph(
        name=netlist.name,
        inputs=dict(netlist.inputs),
        outputs=dict(netlist.outputs),
        signals=dict(netlist.signals),
        registers={register.name: register for register in netlist.registers},
        memories={memory.name: memory for memory in netlist.memories},
    )
    for index, node in enumerate(netlist.nodes):
        instance = node.span.instance if node.span else ""
        graph.add_node(index, op=node.op, span=node.span, instance=instance)
        for position, operand in enumerate(node.inputs):
            graph.add_edge(operand, index, key=position)
    return graph


def _listed(bus: Bus) -> str:
    return " ".join(f"n{node}" for node in bus)
