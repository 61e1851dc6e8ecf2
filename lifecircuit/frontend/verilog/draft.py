"""A netlist in the making, whose bits may also be x or z, and whose faults count only if read."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.clock import ClockPin, finish_clocked, without_clock
from lifecircuit.frontend.starts import warn_of_chosen_starts
from lifecircuit.netlist.arithmetic import one_of
from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.gates import ONE, ZERO
from lifecircuit.netlist.nodes import Bus, Netlist, NetlistNode, NodeId, Op
from lifecircuit.netlist.sweep import remove_dead_state, remove_stuck_state
from lifecircuit.netlist.writes import Exclusions, merge_writes

Bit = int  # a node, or a negative number for a bit that is x or may be z
Bits = tuple[Bit, ...]  # least significant first
X: Bit = -1
Z: Bit = -2


class NetlistDraft(Builder):
    """A bit that may be z is two nodes: its value, which is 0 while it floats, and `off`."""

    def __init__(self, name: str, *, fold: bool, may_float: bool) -> None:
        super().__init__(name)
        self.may_float = may_float  # whether the source has anything that gives a z
        self.clock_pins: list[ClockPin] = []
        self.unstarted: dict[str, Span | None] = {}  # the state that has no start value
        self.floaters: dict[NodeId, tuple[str, Span, bool]] = {}  # by `off`: a net, and if a bus
        self.last_checks: list[Callable[[], None]] = []  # for when every wire is driven
        self._folds_source = fold
        self._pairs = [(ZERO, ZERO), (ZERO, ONE)]
        self._faults: dict[str, LifeCircuitError] = {}  # by the input that stands in for each
        self._names: set[str] = set()

    def unique(self, name: str) -> str:
        """Variables of blocks that have no name may share theirs."""
        if name in self._names:
            name = next(new for n in count(2) if (new := f"{name}#{n}") not in self._names)
        self._names.add(name)
        return name

    def written(self, op: Op, *inputs: NodeId) -> NodeId:
        """A gate that the source spells out."""
        if self._folds_source or min(inputs) <= ONE:
            return self.gate(op, *inputs)
        return self.add(op, inputs)

    def floating(self, value: NodeId, off: NodeId) -> Bit:
        if off in (ZERO, ONE):
            return value if off == ZERO else Z
        self._pairs.append((value, off))
        return -len(self._pairs)

    def level(self, bit: Bit) -> NodeId:
        """What logic reads: x and z are 0."""
        return bit if bit >= 0 else self._pairs[~bit][0]

    def levels(self, bits: Bits) -> Bus:
        return bits if min(bits, default=0) >= 0 else tuple(map(self.level, bits))

    def off(self, bit: Bit) -> NodeId:
        return ZERO if bit >= 0 else self._pairs[~bit][1]

    def either(self, select: NodeId, low: Bit, high: Bit) -> Bit:
        """A multiplexer that passes a z on, and takes an x as leave to choose."""
        if low >= 0 and high >= 0:
            return self.mux(select, low, high)
        if select == ZERO or low == high or (high == X and select != ONE):
            return low
        if select == ONE or low == X:
            return high
        value = self.mux(select, self.level(low), self.level(high))
        return self.floating(value, self.mux(select, self.off(low), self.off(high)))

    def choose(self, conditions: Sequence[NodeId], bits: Sequence[Bit]) -> Bit:
        """The bit beside the one condition that is on."""
        if len(bits) == 2:
            return self.either(conditions[0], bits[1], bits[0])
        choices = [choice for choice in zip(conditions, bits, strict=True) if choice[1] != X]
        if not choices:
            return X
        value = one_of(self, [(when, self.level(bit)) for when, bit in choices])
        return self.floating(value, one_of(self, [(when, self.off(bit)) for when, bit in choices]))

    def fault(self, error: LifeCircuitError) -> NodeId:
        """A bit that has no value. `error` is raised if an output comes to depend on it."""
        name = f"\n{len(self._faults)}"
        self._faults[name] = error
        return self.input(name)[0]

    def never(self, *nodes: NodeId) -> bool:
        """Whether the nodes cannot all be on together. False may mean "cannot tell"."""
        node = self.reduce(Op.AND, nodes)
        return node == ZERO or (node != ONE and self._exclusions.never_both(node, ONE))

    @cached_property
    def _exclusions(self) -> Exclusions:
        return Exclusions(self.nodes)

    def never_in_the_end(self, node: NodeId) -> bool:
        """As `never`, for the last checks: it sees through wires."""
        return node == ZERO or self._wired_exclusions.never_both(node, ONE)

    @cached_property
    def _wired_exclusions(self) -> Exclusions:
        nodes = list(self.nodes)
        for node, wire in self.wires.items():
            if wire.source is not None:
                nodes[node] = NetlistNode(Op.OR, (wire.source, ZERO))
        return Exclusions(nodes)

    def cone(self, nodes: Iterable[NodeId]) -> set[NodeId]:
        """All that the nodes follow within one cycle."""
        reached: set[NodeId] = set()
        pending = list(nodes)
        while pending:
            if (node := pending.pop()) not in reached:
                reached.add(node)
                wire = self.wires.get(node)
                pending += [wire.source or ZERO] if wire else self.nodes[node].inputs
        return reached

    def netlist(self) -> Netlist:
        for check in self.last_checks:
            check()
        self.fold = self._folds_source
        netlist, clock = finish_clocked(self, self.clock_pins)
        stand_ins = {name: netlist.inputs[name][0] for name in self._faults}
        for name, node in stand_ins.items():
            if node == clock:
                raise self._faults[name]
        inputs = {name: bus for name, bus in netlist.inputs.items() if name not in stand_ins}
        netlist = replace(netlist, inputs=inputs, signals={**netlist.signals, **netlist.inputs})
        netlist = remove_dead_state(without_clock(netlist, clock))
        kept = {each.name for each in netlist.registers} | {each.name for each in netlist.memories}
        kept |= {name.rpartition("[")[0] for name in kept}
        netlist = remove_stuck_state(netlist, self.fold)
        for name, error in self._faults.items():
            if name in netlist.signals:
                raise error
        unstarted = {name: span for name, span in self.unstarted.items() if name in kept}
        warn_of_chosen_starts(unstarted, "give one with `initial`")
        return merge_writes(netlist)
