"""Rewrites a netlist's state into the forms that loops can hold."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.logic.aig import from_netlist
from lifecircuit.mapping.serial.logic import as_memory, stores_of, without_words
from lifecircuit.memory.forms import Form, Plan
from lifecircuit.memory.plan import plan_memories, split_into_columns
from lifecircuit.netlist.gates import ONE, Gates
from lifecircuit.netlist.nodes import Netlist, NodeId, Op
from lifecircuit.options import Options
from lifecircuit.words.choice import choose_words
from lifecircuit.words.graph import Subject
from lifecircuit.words.plan import SerialPlan

MAX_GATES = 50_000
_REGISTER_GATES = 4  # what a register bit counts as
_LEAST_GATED_BITS = 2


@dataclass(frozen=True, slots=True)
class Prepared:
    netlist: Netlist
    enables: dict[NodeId, NodeId]  # of the register bits whose clock is gated, by their state
    plans: tuple[Plan, ...] = ()  # of the source's memories
    serial: SerialPlan | None = None

    def logic(self) -> Netlist:
        """For the optimiser: the same, with every node that the mapper asks for as an output."""
        ports = tuple(node for bus in self.netlist.outputs.values() for node in bus)
        enables = tuple(dict.fromkeys(self.enables.values()))
        memories = (*self.netlist.memories, *([as_memory(self.serial)] if self.serial else []))
        outputs = {"ports": ports, "enables": enables}
        return replace(self.netlist, outputs=outputs, memories=memories, displays=())

    def subject(self) -> Subject:
        return Subject(self.netlist, self.enables, tuple(stores_of(self.netlist, self.plans)))


def choose_forms(prepared: Prepared, options: Options) -> Prepared:
    """Put words on one lane wherever that pays."""
    plan = choose_words(prepared.subject(), options)
    if plan is None:
        return prepared
    enables = {s: enable for s, enable in prepared.enables.items() if s not in plan.looped}
    return replace(prepared, netlist=without_words(plan), enables=enables, serial=plan)


def prepare(netlist: Netlist, options: Options) -> Prepared:
    if options.bare:
        netlist = replace(netlist, memories=tuple(replace(m, screen=0) for m in netlist.memories))
    plans = plan_memories(netlist)
    netlist = split_into_columns(_blame_memories(netlist), plans)
    prepared = _gate_clocks(netlist) if options.optimise else Prepared(netlist, {})
    return replace(prepared, plans=plans)


def _blame_memories(netlist: Netlist) -> Netlist:
    """The gates that stand for a memory take its position, by which they find their owner."""
    nodes = list(netlist.nodes)
    for memory in netlist.memories:
        for node in (node for port in memory.reads for node in port.data):
            nodes[node] = replace(nodes[node], span=memory.span)
    return replace(netlist, nodes=tuple(nodes))


def count_gates(prepared: Prepared) -> int:
    netlist = prepared.netlist
    gates = len(from_netlist(prepared.logic()).ands)
    gates += sum(map(len, (*netlist.inputs.values(), *netlist.outputs.values())))
    gates += sum(plan.gates for plan in prepared.plans if plan.form is Form.LOOPS)
    return gates + _REGISTER_GATES * sum(len(register.state) for register in netlist.registers)


def check_size(prepared: Prepared) -> None:
    """Refuse a design that is too large, before any slow work."""
    if (gates := count_gates(prepared)) > MAX_GATES:
        name = prepared.netlist.name
        raise LifeCircuitError(
            f"`{name}` needs {gates:,} gates, and at most {MAX_GATES:,} can be laid out",
            hint="make its buses or memories smaller, or compile a part of it with --top",
        )


def _gate_clocks(netlist: Netlist) -> Prepared:
    """Bits that hold their value under one condition share a gated clock, and lose their MUX."""
    gates = Gates()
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
    return Prepared(
        replace(netlist, nodes=tuple(gates.nodes), registers=registers),
        {state: enable for state, (enable, _) in found.items()},
    )
