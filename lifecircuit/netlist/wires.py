"""Wires, which may be read before they are driven, and how they become ordered gates."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.netlist.gates import GATE_ARITY, ONE, ZERO, Gates
from lifecircuit.netlist.nodes import Bus, Netlist, NodeId, Op
from lifecircuit.netlist.rewrite import renumber, roots


@dataclass(slots=True)
class NamedWire:
    name: str
    span: Span | None  # where it is driven; until then, where it was first named
    source: NodeId | None = None


def resolve_wires(draft: Netlist, wires: Mapping[NodeId, NamedWire], fold: bool) -> Netlist:
    """Replace every wire by what drives it. Refuse loops, and undriven wires that are read."""
    gates = Gates(fold=fold)
    new = {ZERO: ZERO, ONE: ONE}
    word_of = {n: (m.name, p.data) for m in draft.memories for p in m.reads for n in p.data}
    words: dict[tuple[str, Bus], Bus] = {}
    for old in _dependency_order(draft, wires):
        if old in new:
            continue
        node = draft.nodes[old]
        gates.span = node.span
        inputs = tuple(new[i] for i in _operands(draft, wires, old))
        if old in wires:
            new[old] = inputs[0]
        elif node.op in GATE_ARITY:
            new[old] = gates.gate(node.op, *inputs)
        elif node.op is Op.READ:
            memory, data = word_of[old]
            if (memory, inputs) not in words:
                words[memory, inputs] = tuple(gates.add(Op.READ, inputs) for _ in data)
            new.update(zip(data, words[memory, inputs], strict=True))
        else:
            new[old] = gates.add(node.op)
    return renumber(draft, gates.nodes, new)


def _operands(draft: Netlist, wires: Mapping[NodeId, NamedWire], node: NodeId) -> Bus:
    wire = wires.get(node)
    if wire is None:
        return draft.nodes[node].inputs
    if wire.source is None:
        raise LifeCircuitError(
            f"`{wire.name}` is read, but nothing drives it", wire.span, "give it a value"
        )
    return (wire.source,)


def _dependency_order(draft: Netlist, wires: Mapping[NodeId, NamedWire]) -> Iterator[NodeId]:
    """Depth first with an explicit stack: real logic is deeper than Python's recursion limit."""
    undriven = {node for node, wire in wires.items() if wire.source is None}
    starts = [node for node in range(len(draft.nodes)) if node not in undriven]
    done: set[NodeId] = set()
    for start in (*starts, *roots(draft)):
        if start in done:
            continue
        path = {start: iter(_operands(draft, wires, start))}
        while path:
            node = next(reversed(path))
            operand = next((i for i in path[node] if i not in done), None)
            if operand is None:
                path.popitem()
                done.add(node)
                yield node
            elif operand in path:
                walked = list(path)
                raise _loop_error([wires[n] for n in walked[walked.index(operand) :] if n in wires])
            else:
                path[operand] = iter(_operands(draft, wires, operand))


def _loop_error(loop: list[NamedWire]) -> LifeCircuitError:
    chain = " <- ".join(wire.name for wire in (*loop, loop[0]))
    return LifeCircuitError(
        f"combinational loop: `{loop[0].name}` depends on itself ({chain})",
        list(dict.fromkeys(wire.span for wire in loop if wire.span)),
        "pass one of these signals through a register",
    )
