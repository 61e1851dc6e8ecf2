"""A growing list of gates, with constant folding and structural hashing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.netlist.nodes import Bus, NetlistNode, NodeId, Op, literal_of
from lifecircuit.netlist.operations import Literal, Literals, Operation

ZERO: NodeId = 0
ONE: NodeId = 1
MAX_NODES = 500_000
GATE_ARITY = {Op.NOT: 1, Op.AND: 2, Op.OR: 2, Op.XOR: 2, Op.MUX: 3}


def constant(value: int, width: int) -> Bus:
    return tuple(ONE if value >> bit & 1 else ZERO for bit in range(width))


def extend(bits: Bus, width: int) -> Bus:
    """Exactly `width` bits: cut, or filled with zeros."""
    return bits[:width] + (ZERO,) * (width - len(bits))


class Gates:
    """New nodes get the position in `span`. Without `fold`, every gate asked for is made."""

    def __init__(self, *, fold: bool = True) -> None:
        self.fold = fold
        self.span: Span | None = None
        self.nodes = [NetlistNode(Op.ZERO), NetlistNode(Op.ONE)]
        self.tables: dict[tuple[int, Bus], NodeId] = {}  # by truth table and address
        self.operations: list[Operation] = []
        self._known: dict[tuple[Op, Bus], NodeId] = {}

    def add(self, op: Op, inputs: Bus = ()) -> NodeId:
        """Append a node just as it is."""
        if len(self.nodes) >= MAX_NODES:
            raise LifeCircuitError(
                f"the circuit has more than {MAX_NODES:,} gates and wires",
                self.span,
                "make its buses, loops or memories smaller",
            )
        self.nodes.append(NetlistNode(op, inputs, self.position()))
        return len(self.nodes) - 1

    def position(self) -> Span | None:
        return self.span

    def literals(self, bits: Iterable[NodeId], negated: bool = False) -> Literals:
        return tuple(literal_of(self.nodes, bit, negated) for bit in bits)

    def node_of(self, literal: Literal) -> NodeId:
        return self._fold_not(literal >> 1) if literal & 1 else literal >> 1

    @contextmanager
    def folding(self) -> Iterator[None]:
        """Fold for a while: the insides of an adder or a table are not gates that a user wrote."""
        before, self.fold = self.fold, True
        try:
            yield
        finally:
            self.fold = before

    def gate(self, op: Op, *inputs: NodeId) -> NodeId:
        if not self.fold:
            return self.add(op, inputs)
        if op is Op.NOT:
            return self._fold_not(*inputs)
        if op is Op.MUX:
            return self._fold_mux(*inputs)
        return self._fold_pair(op, *sorted(inputs))

    def not_(self, a: NodeId) -> NodeId:
        return self.gate(Op.NOT, a)

    def and_(self, a: NodeId, b: NodeId) -> NodeId:
        return self.gate(Op.AND, a, b)

    def or_(self, a: NodeId, b: NodeId) -> NodeId:
        return self.gate(Op.OR, a, b)

    def xor(self, a: NodeId, b: NodeId) -> NodeId:
        return self.gate(Op.XOR, a, b)

    def mux(self, select: NodeId, low: NodeId, high: NodeId) -> NodeId:
        """`low` when `select` is 0, otherwise `high`."""
        return self.gate(Op.MUX, select, low, high)

    def reduce(self, op: Op, bits: Iterable[NodeId]) -> NodeId:
        """AND, OR or XOR of any number of bits, as a balanced tree."""
        level = list(bits) or [ONE if op is Op.AND else ZERO]
        while len(level) > 1:
            pairs = [self.gate(op, a, b) for a, b in zip(level[::2], level[1::2], strict=False)]
            level = pairs + level[2 * len(pairs) :]
        return level[0]

    def _shared(self, op: Op, inputs: Bus) -> NodeId:
        node = self._known.get((op, inputs))
        if node is None:
            node = self._known[op, inputs] = self.add(op, inputs)
        return node

    def _inverts(self, a: NodeId, b: NodeId) -> bool:
        node = self.nodes[a]
        return node.op is Op.NOT and node.inputs[0] == b

    def _fold_not(self, a: NodeId) -> NodeId:
        if a in (ZERO, ONE):
            return ONE if a == ZERO else ZERO
        if self.nodes[a].op is Op.NOT:
            return self.nodes[a].inputs[0]
        return self._shared(Op.NOT, (a,))

    def _fold_pair(self, op: Op, a: NodeId, b: NodeId) -> NodeId:
        """`a` is the earlier node, so a constant is always `a`."""
        if a == ZERO:
            return ZERO if op is Op.AND else b
        if a == ONE:
            return b if op is Op.AND else ONE if op is Op.OR else self._fold_not(b)
        if a == b:
            return ZERO if op is Op.XOR else a
        if self._inverts(b, a):
            return ZERO if op is Op.AND else ONE
        return self._shared(op, (a, b))

    def _fold_mux(self, select: NodeId, low: NodeId, high: NodeId) -> NodeId:
        if select == ZERO or low == high:
            return low
        if select == ONE:
            return high
        if low in (ZERO, select):
            return self.and_(select, high)
        if high in (ONE, select):
            return self.or_(select, low)
        if low == ONE:
            return self.or_(self.not_(select), high)
        if high == ZERO:
            return self.and_(self.not_(select), low)
        return self._shared(Op.MUX, (select, low, high))
