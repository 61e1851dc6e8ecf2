"""Merging the write ports of a memory: in Life, each one is costly."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product, zip_longest

from lifecircuit.netlist.gates import GATE_ARITY, ONE, ZERO, Gates
from lifecircuit.netlist.nodes import Bus, Netlist, NetlistNode, NodeId, Op, WritePort

_MOST_CONFLICTS = 2000  # for each question
_FUNCTIONS: dict[Op, Callable[..., bool]] = {
    Op.NOT: lambda a: not a,
    Op.AND: lambda a, b: a and b,
    Op.OR: lambda a, b: a or b,
    Op.XOR: lambda a, b: a != b,
    Op.MUX: lambda select, low, high: high if select else low,
}


class Exclusions:
    """Asks a SAT solver whether two nodes can be on together, for any inputs and state."""

    def __init__(self, nodes: Sequence[NetlistNode]) -> None:
        from pysat.solvers import Minisat22

        self._nodes, self._encoded = nodes, {ZERO, ONE}
        self._solver = Minisat22(bootstrap_with=[[-(ZERO + 1)], [ONE + 1]])  # variables start at 1

    def never_both(self, a: NodeId, b: NodeId) -> bool:
        """False may mean "cannot tell"."""
        pending = [a, b]
        while pending:
            index = pending.pop()
            node = self._nodes[index]
            if index not in self._encoded and node.op in GATE_ARITY:
                self._encoded.add(index)
                pending += node.inputs
                for row in product((False, True), repeat=len(node.inputs)):
                    values = (*(not value for value in row), _FUNCTIONS[node.op](*row))
                    pairs = zip((*node.inputs, index), values, strict=True)
                    self._solver.add_clause([n + 1 if on else -n - 1 for n, on in pairs])
        self._solver.conf_budget(_MOST_CONFLICTS)
        # Without `expect_interrupt`, the solver turns Ctrl-C into an error of its own.
        return self._solver.solve_limited([a + 1, b + 1], expect_interrupt=True) is False


def merge_writes(netlist: Netlist) -> Netlist:
    """Join neighbouring ports that share an address or are never enabled together."""
    if all(len(memory.writes) < 2 for memory in netlist.memories):
        return netlist
    gates = Gates()
    gates.nodes = list(netlist.nodes)
    exclusions, memories = Exclusions(netlist.nodes), []

    def compatible(a: WritePort, b: WritePort) -> bool:
        return a.address == b.address or exclusions.never_both(a.enable, b.enable)

    for memory in netlist.memories:
        gates.span = memory.span
        groups: list[list[WritePort]] = []
        for port in memory.writes:
            if groups and all(compatible(port, other) for other in groups[-1]):
                groups[-1].append(port)
            else:
                groups.append([port])
        memories.append(replace(memory, writes=tuple(_merged(gates, group) for group in groups)))
    return replace(netlist, nodes=tuple(gates.nodes), memories=tuple(memories))


def _merged(gates: Gates, ports: list[WritePort]) -> WritePort:
    def pick(select: NodeId, low: Bus, high: Bus) -> Bus:
        return tuple(gates.mux(select, a, b) for a, b in zip_longest(low, high, fillvalue=ZERO))

    merged = ports[0]
    for port in ports[1:]:
        merged = WritePort(
            gates.or_(merged.enable, port.enable),
            pick(port.enable, merged.address, port.address),
            pick(port.enable, merged.data, port.data),
        )
    return merged
