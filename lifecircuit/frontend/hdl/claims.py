"""The expressions of a test. One that reads signals becomes a small circuit of its own."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.hdl import numbers, slips, tree
from lifecircuit.frontend.hdl.context import Context
from lifecircuit.frontend.hdl.expressions import Evaluator, article, no_instance
from lifecircuit.frontend.hdl.indexing import check_index, slice_value
from lifecircuit.frontend.hdl.limits import INSTANCE_WORK
from lifecircuit.frontend.hdl.scope import Scope, Symbol
from lifecircuit.frontend.hdl.values import (
    BusValue,
    Mem,
    Number,
    Scalar,
    as_signal,
    as_signed,
    element_format,
    fit,
    fit_number,
    is_negative,
    is_signed,
)
from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.gates import constant
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.netlist.testcases import LEFT, RIGHT, VALUE, Check, Setting


class Claims:
    """A test sees the design's signals by their full names, unless a constant hides one."""

    def __init__(self, context: Context, netlist: Netlist) -> None:
        self._context, self._memories = context, {m.name: m for m in netlist.memories}
        present = {*netlist.inputs, *netlist.outputs, *netlist.signals, *self._memories}
        present |= {register.name for register in netlist.registers}
        self.signals = Scope()
        self.signals.symbols = {
            name: replace(symbol) for _, symbol, name in context.declared if name in present
        }

    def part(self, evaluator: Evaluator, node: tree.Expression) -> tuple[str, BusValue]:
        """The signal or word that `node` names. The bits given back are positions within it."""
        if isinstance(node, tree.Identifier):
            value = self.signals.look_up(node, "a test names ports, registers and wires").value
            if not isinstance(value, BusValue):
                hint = f"pick one word: `{node.text}[0]`"
                raise LifeCircuitError("a whole memory cannot be used here", node.span, hint)
            return node.text, replace(value, bits=tuple(range(len(value.bits))))
        assert isinstance(node, tree.Index | tree.Slice)
        if isinstance(node, tree.Index) and (memory := self._memory(node.base)):
            address = evaluator.integer(node.position)
            check_index(address, memory.words, node)
            word = BusValue.whole(tuple(range(memory.width)), format=memory.format)
            return f"{memory.name}[{address}]", word
        name, base = self.part(evaluator, node.base)
        ends = [node.position] * 2 if isinstance(node, tree.Index) else [node.high, node.low]
        piece = slice_value(base, evaluator.integer(ends[0]), evaluator.integer(ends[1]), node)
        assert isinstance(piece, BusValue)
        if isinstance(node, tree.Index):
            piece = BusValue.whole(piece.bits, format=element_format(piece.format))
        return name, piece

    def setting(
        self, evaluator: Evaluator, left: tree.Expression, right: tree.Expression
    ) -> Setting:
        root = _root(left)
        assert root
        kind = self.signals.look_up(root, "a test sets inputs, registers and memories").kind
        if kind not in ("input", "register", "memory") or (kind == "input" and "." in root.text):
            raise LifeCircuitError(
                f"`{root.text}` is {article(kind)} that the design drives, so a test cannot set it",
                root.span,
                "set an input of the top module, a register or a word of memory",
            )
        name, part = self.part(evaluator, left)
        width, what, signed = len(part.bits), f"`{name}`", is_signed(part)
        if evaluator.is_constant(right):
            number = evaluator.number(right)
            evaluator.context.slips.judge_enums(right.span, part.format, number)
            value = fit_number(number, width, what, right.span, signed)
            return Setting(name, part.bits[0], width, value)

        def outputs(inner: Evaluator) -> dict[str, Scalar]:
            bits = fit(inner.scalar(right, width), width, what, right.span, signed)
            return {VALUE: BusValue.whole(bits)}

        return Setting(name, part.bits[0], width, self._formula(evaluator.scope, [right], outputs))

    def equation(
        self, evaluator: Evaluator, claim: tree.Assertion
    ) -> tuple[tree.Expression, tree.Expression] | None:
        """The sides of `signal == ...`. A constant there runs to the end of the claim."""
        sides = _sides(claim.condition)
        root = sides and _root(sides[0])
        if not (sides and root and root.span == claim.span and root.text in self.signals.symbols):
            return None
        node = claim.condition
        if evaluator.is_constant(sides[1]) or (
            isinstance(node, tree.Chain) and node.operators == ("==",)
        ):
            return sides
        if isinstance(node, tree.Ternary) or (
            isinstance(node, tree.Chain) and node.operators[0] == "=="
        ):
            raise LifeCircuitError(
                f"it is not clear how much of this `{root.text}` is compared with",
                claim.span,
                "add parentheses: `y == (c ? a : b)` or `(y == c) ? a : b`",
            )
        return None

    def expected(
        self, evaluator: Evaluator, left: tree.Expression, right: tree.Expression
    ) -> tuple[str, int] | None:
        """The name and its bits, if a whole signal or word is compared with a constant."""
        word = (
            isinstance(left, tree.Index)
            and self._memory(left.base)
            and evaluator.is_constant(left.position)
        )
        if not ((word or isinstance(left, tree.Identifier)) and evaluator.is_constant(right)):
            return None
        name, part = self.part(evaluator, left)
        number = evaluator.number(right)
        evaluator.context.slips.judge_enums(right.span, part.format, number)
        return name, fit_number(number, len(part.bits), f"`{name}`", right.span, is_signed(part))

    def check(self, evaluator: Evaluator, claim: tree.Assertion) -> Check:
        """After `signal ==`, arithmetic wraps as it would if it were assigned to that signal."""
        node, equation = claim.condition, self.equation(evaluator, claim)
        scope = evaluator.scope
        if equation:
            node = tree.Chain(claim.span, ("==",), equation)

        def outputs(inner: Evaluator) -> dict[str, Scalar]:
            if not (
                isinstance(node, tree.Chain)
                and len(node.items) == 2
                and node.operators[0] in numbers.COMPARISONS
            ):
                return {VALUE: BusValue.whole((inner.condition(node),))}
            if equation:
                left, right = self._wrapped(inner, *equation)
            else:
                left, right = map(inner.scalar, node.items)
            symbol = node.operators[0]
            inner.context.slips.judge(node.span, symbol, slips.comparison(symbol, left, right))
            return {
                VALUE: inner.operators(node.span).binary(symbol, left, right),
                LEFT: left,
                RIGHT: right,
            }

        return Check(claim.text, self._formula(scope, [node], outputs))

    def _wrapped(
        self, inner: Evaluator, left_node: tree.Expression, right_node: tree.Expression
    ) -> tuple[Scalar, Scalar]:
        left = inner.scalar(left_node)
        if isinstance(left, Number):
            return left, inner.scalar(right_node)
        width = len(left.bits)
        right = inner.scalar(right_node, width)
        if isinstance(right, Number):
            bits = fit_number(right, width, "the left side", right_node.span, is_signed(left))
            return left, BusValue.whole(constant(bits, width), format=left.format)
        if right.needed < min(len(right.bits), width + 1) and not right.format.names:
            return left, BusValue.whole(right.resized(width), format=left.format)
        return left, right

    def _memory(self, node: tree.Expression) -> Mem | None:
        symbol = self.signals.find(node.text) if isinstance(node, tree.Identifier) else None
        return symbol.value if symbol and isinstance(symbol.value, Mem) else None

    def _formula(
        self,
        scope: Scope,
        nodes: list[tree.Expression],
        outputs: Callable[[Evaluator], Mapping[str, Scalar]],
    ) -> Netlist:
        """A netlist whose inputs and memories are those signals that the nodes read."""
        builder, span = Builder("formula"), nodes[0].span
        self._context.budget.spend(INSTANCE_WORK, span)
        values: dict[Symbol, BusValue] = {}
        for name in reversed(tree.names(nodes)):
            symbol = scope.find(name)
            if symbol and isinstance(signal := symbol.value, BusValue):
                values[symbol] = replace(signal, bits=builder.input(name, len(signal.bits)))
            elif symbol and isinstance(symbol.value, Mem):
                builder.memory(name, symbol.value.width, self._memories[name].start)
        inner = Evaluator(self._context.building(builder), scope, no_instance, values)
        for name, value in outputs(inner).items():
            result = (as_signed if is_negative(value) else as_signal)(value, span)
            builder.output(name, result.bits)
            builder.formats[name] = result.format
        return builder.finish()


def _root(node: tree.Expression) -> tree.Identifier | None:
    while isinstance(node, tree.Index | tree.Slice):
        node = node.base
    return node if isinstance(node, tree.Identifier) else None


def _sides(node: tree.Expression) -> tuple[tree.Expression, tree.Expression] | None:
    """What stands before the first `==`, and all that follows it."""
    if isinstance(node, tree.Ternary) and (sides := _sides(node.condition)):
        return sides[0], node._replace(condition=sides[1])
    if not isinstance(node, tree.Chain):
        return None
    (first, *operators), (left, *rest) = node.operators, node.items
    if first == "==":
        return left, tree.Chain(rest[0].span, tuple(operators), tuple(rest)) if operators else rest[
            0
        ]
    if first in ("&&", "||") and (sides := _sides(left)):
        return sides[0], node._replace(items=(sides[1], *rest))
    return None
