"""Evaluating expressions: constants to numbers, and everything else to gates."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.hdl import enums, numbers, slips, tree
from lifecircuit.frontend.hdl.context import Context
from lifecircuit.frontend.hdl.functions import FUNCTIONS, call_function, number_from
from lifecircuit.frontend.hdl.habits import hint_for_name
from lifecircuit.frontend.hdl.indexing import index_value, slice_value
from lifecircuit.frontend.hdl.limits import EXPRESSION_WORK
from lifecircuit.frontend.hdl.operators import Operators
from lifecircuit.frontend.hdl.patterns import Arms
from lifecircuit.frontend.hdl.results import Results
from lifecircuit.frontend.hdl.scope import Scope, Symbol, in_dependency_order
from lifecircuit.frontend.hdl.values import (
    BusValue,
    ImageValue,
    Known,
    List,
    Mem,
    Number,
    Scalar,
    Value,
    as_signal,
    check_width,
    settled,
    width_of,
)
from lifecircuit.frontend.syntax import suggestion
from lifecircuit.netlist.gates import ONE, ZERO
from lifecircuit.netlist.nodes import BYTE, Bus, NodeId, Op

Instantiate = Callable[[tree.Call, "Evaluator"], Results]
_SMALL_NUMBER_BITS = 64


class Evaluator:
    """Evaluates in one scope. Without `instantiate`, only constants are allowed."""

    def __init__(
        self,
        context: Context,
        scope: Scope,
        instantiate: Instantiate | None = None,
        so_far: Mapping[Symbol, BusValue] | None = None,
    ) -> None:
        """`so_far` has the values, at this statement, of wires that are assigned again."""
        self.context, self.scope, self._instantiate = context, scope, instantiate
        self.so_far = so_far or {}

    def value(self, node: tree.Expression, target: int | None = None) -> Value:
        """`target` is the width that the value is about to be assigned to, if it is."""
        value = self._evaluate(node, target)
        work = width_of(value) if isinstance(value, Scalar) else 0
        if isinstance(value, Number) and work <= _SMALL_NUMBER_BITS:
            work = 0
        self.context.budget.spend(EXPRESSION_WORK + work, node.span)
        return value

    def scalar(self, node: tree.Expression, target: int | None = None) -> Scalar:
        value = self.value(node, target)
        if not isinstance(value, Scalar):
            kind = "memory" if isinstance(value, Mem) else "list"
            raise LifeCircuitError(
                f"a whole {kind} cannot be used here", node.span, "pick one word with `[index]`"
            )
        return value

    def condition(self, node: tree.Expression) -> NodeId:
        value = self.scalar(node)
        if isinstance(value, Number) and value.value < 0:
            raise LifeCircuitError(
                f"this condition is negative ({value.value})", node.span, "for `not`, write `!`"
            )
        return self.operators(node.span).condition(value)

    def constant(self, node: tree.Expression) -> Known:
        value = Evaluator(self.context, self.scope).value(node)
        assert isinstance(value, Known)
        return value

    def number(self, node: tree.Expression) -> Number:
        value = Evaluator(self.context, self.scope).scalar(node)
        assert isinstance(value, Number)
        return value

    def integer(self, node: tree.Expression) -> int:
        return self.number(node).value

    def listing(self, node: tree.Expression, *shape: int) -> List:
        """`shape` is the width and the number of the words that the list will fill."""
        value = self.constant(node)
        if isinstance(value, ImageValue):
            return self.context.words(value, *shape)
        if not isinstance(value, List):
            raise LifeCircuitError(
                "a list is needed here", node.span, 'write `[1, 2, 3]` or `"words.hex"`'
            )
        return value

    def is_constant(self, node: tree.Expression) -> bool:
        return all(symbol is not None and symbol.kind == "constant" for symbol in self.reads(node))

    def reads(self, node: tree.Expression | tree.Range) -> Iterator[Symbol | None]:
        """What an expression's width and value come from; None for a module or an unknown name."""
        for part in tree.walk(node):
            if isinstance(part, tree.Identifier):
                if not tree.is_ignored(part):
                    yield self.scope.find(part.text)
            elif isinstance(part, tree.Comprehension):
                inner = Scope(self.scope)
                inner.symbols[part.variable.text] = Symbol(part.variable, "constant")
                yield from Evaluator(self.context, inner).reads(part.item)
                yield from self.reads(part.over)
            elif part.name.text in self.context.modules:
                yield None
            else:
                for argument in part.arguments:
                    yield from self.reads(argument.value)

    def define_constants(self, statements: Sequence[tree.Statement]) -> None:
        """Declare and evaluate the constants among `statements`, in whatever order suits them."""
        constants = [statement for statement in statements if isinstance(statement, tree.Constant)]
        values = {self.scope.declare(c.name, "constant"): c.value for c in constants}
        needs = {symbol: list(self.reads(value)) for symbol, value in values.items()}
        for symbol in in_dependency_order(needs, "recursion", "give one of them a plain value"):
            symbol.value = settled(self.constant(values[symbol]))

    def passes(self, loop: tree.For | tree.Comprehension) -> Iterator[Scope]:
        """A scope for each pass of a loop."""
        items: Iterator[Known]
        if isinstance(loop.over, tree.Range):
            start, stop = self.integer(loop.over.start), self.integer(loop.over.stop)
            self.context.slips.judge(loop.over.span, "..", slips.backward_range(start, stop))
            count, items = max(stop - start, 0), map(Number, range(start, stop))
        else:
            listed = self.listing(loop.over).items
            count, items = len(listed), iter(listed)
        self.context.budget.repeat(count, loop.span)
        for position, item in enumerate(items):
            label = item.value if isinstance(item, Number) else position
            scope = Scope(self.scope, f"{self.scope.prefix}{loop.variable.text}{label}.")
            if not tree.is_ignored(loop.variable):
                scope.declare(loop.variable, "constant", item)
            yield scope

    def each(self, node: tree.Comprehension) -> list[Evaluator]:
        """One for each pass. The scopes are kept, so that no instance is made twice."""
        key, known = (self.scope, id(node)), self.context.passes
        if key not in known:
            known[key] = list(self.passes(node))
        return [Evaluator(self.context, s, self._instantiate, self.so_far) for s in known[key]]

    def arms(self, patterns: Sequence[tree.Patterns], subject: Scalar) -> Arms:
        def pattern(node: tree.Expression) -> Number:
            number = self.number(node)
            self.context.slips.judge_enums(node.span, subject.format, number)
            return number

        return Arms(patterns, subject, pattern, self.context.budget)

    def operators(self, span: Span, target: int | None = None) -> Operators:
        return Operators(self.context, span, target)

    def results(self, call: tree.Call) -> Results:
        """Make an instance of a module."""
        name = call.name.text
        if name not in self.context.modules:
            known = [*self.context.modules, *FUNCTIONS]
            hint = hint_for_name(name, "define it, or `import` the file that does")
            hint = suggestion(name, known, hint)
            raise LifeCircuitError(f"unknown module `{name}`", call.name.span, hint)
        if self._instantiate is None:
            raise _not_constant(call.name, "module")
        return self._instantiate(call, self)

    def _evaluate(self, node: tree.Expression, target: int | None) -> Value:
        match node:
            case tree.Identifier():
                return self._name(node)
            case tree.Literal():
                return Number(node.value, node.width)
            case tree.FileName():
                return self.context.image(node)
            case tree.Text():
                self.context.budget.spend(len(node.data), node.span)
                return List(tuple(Number(byte, BYTE) for byte in node.data))
            case tree.Listing():
                return List(tuple(map(self.constant, node.items)))
            case tree.Comprehension():
                return List(tuple(inner.constant(node.item) for inner in self.each(node)))
            case tree.Members():
                return enums.members(node, self.number)
            case tree.Concatenation():
                return self._concatenation(node)
            case tree.Unary():
                operand = self.scalar(node.operand, target if node.operator in "~-" else None)
                return self.operators(node.span, target).unary(node.operator, operand)
            case tree.Chain():
                return self._chain(node, target)
            case tree.Ternary():
                return self._ternary(node, target)
            case tree.Index():
                base = self.value(node.base)
                return index_value(self.context, base, self.scalar(node.position), node)
            case tree.Slice():
                high, low = self.integer(node.high), self.integer(node.low)
                return slice_value(self.scalar(node.base), high, low, node)
            case tree.Call():
                return self._call(node, target)
            case tree.Selection():
                return self._selection(node, target)

    def _name(self, name: tree.Identifier) -> Value:
        if self._instantiate is None:
            symbol = self.scope.look_up(name, "a constant is needed here: declare it with `const`")
            if symbol.kind != "constant":
                raise _not_constant(name, symbol.kind)
        else:
            symbol = self.scope.look_up(name)
        assert symbol.value is not None
        return self.so_far.get(symbol, symbol.value)

    def _concatenation(self, node: tree.Concatenation) -> Scalar:
        values = [self.scalar(item) for item in node.items]
        for item, value in zip(node.items[1:], values[1:], strict=True):
            if isinstance(value, Number) and not value.width and value.value > 1:
                raise LifeCircuitError(
                    f"the constant {value.value} has no width, which its place here needs",
                    item.span,
                    "write it in binary or hex, or take a slice: `[3:0]`; a list is `[1, 2, 3]`",
                )
        check_width(sum(map(width_of, values)), node.span)
        bits: Bus = ()
        significant = 0
        for item, value in zip(node.items[::-1], values[::-1], strict=True):
            part = as_signal(value, item.span)
            significant = len(bits) + part.significant if part.significant else significant
            bits += part.bits
        if all(isinstance(value, Number) for value in values):
            return number_from(bits)
        return BusValue(bits, significant, significant)

    def _chain(self, node: tree.Chain, target: int | None) -> Scalar:
        first = node.operators[0]
        if first in ("&&", "||"):
            return self._logical(node)
        if first in numbers.COMPARISONS:
            return self._comparison(node)
        # Only where low bits depend on low bits alone may an operand stop at the target's width.
        target = None if {">>", "/", "%", "**"} & set(node.operators) else target
        inner = None if first == "<<" else target
        values = [self.scalar(node.items[0], target)]
        values += [self.scalar(item, inner) for item in node.items[1:]]
        operators = self.operators(node.span, target)
        if first in ("+", "-"):
            return operators.total(values, node.operators)
        result = values[0]
        for index, (symbol, value) in enumerate(zip(node.operators, values[1:], strict=True)):
            if symbol in ("&", "^"):
                written = node if index else node.items[0], node.items[index + 1]
                slip = slips.bitwise(symbol, result, value, written)
                self.context.slips.judge(written[1].span, symbol, slip)
            result = operators.binary(symbol, result, value)
        return result

    def _logical(self, node: tree.Chain) -> Scalar:
        op, decisive = (Op.AND, ZERO) if node.operators[0] == "&&" else (Op.OR, ONE)
        conditions = []
        for item in node.items:
            condition = self.condition(item)
            if not self.is_constant(item):
                conditions.append(condition)
            elif condition == decisive:
                return numbers.truth(decisive == ONE)
        if not conditions:
            return numbers.truth(decisive == ZERO)
        return BusValue.whole((self.context.builder.reduce(op, conditions),))

    def _comparison(self, node: tree.Chain) -> Scalar:
        for item in node.items[1:-1]:
            if isinstance(item, tree.Chain) and item.operators[0] in ("&", "|", "^"):
                raise LifeCircuitError(
                    f"`{item.operators[0]}` binds more tightly than the comparisons around it",
                    item.span,
                    "put each comparison in parentheses, or join them with `&&` or `||`",
                )
        values = [self.scalar(item) for item in node.items]
        operators = self.operators(node.span)
        pairs = list(zip(node.operators, pairwise(values), strict=True))
        for item, (symbol, pair) in zip(node.items[1:], pairs, strict=True):
            self.context.slips.judge(item.span, symbol, slips.comparison(symbol, *pair))
        result, *others = (operators.binary(symbol, *pair) for symbol, pair in pairs)
        for other in others:
            result = operators.binary("&", result, other)
        return result

    def _ternary(self, node: tree.Ternary, target: int | None) -> Value:
        condition = self.condition(node.condition)
        if self.is_constant(node.condition):
            return self._decided([node.then, node.otherwise], int(condition != ONE), target)
        values = [self.scalar(node.then, target), self.scalar(node.otherwise, target)]
        self.context.builder.span = node.span
        return self._choose(node, target, [condition, self.context.builder.not_(condition)], values)

    def _selection(self, node: tree.Selection, target: int | None) -> Value:
        subject = self.scalar(node.subject)
        arms = self.arms([patterns for patterns, _ in node.arms], subject)
        missing = arms.missing
        if isinstance(subject, Number):
            if (taken := arms.taken(subject.value)) is not None:
                return self._decided([result for _, result in node.arms], taken, target)
            missing = subject.format.text(subject.value, width_of(subject))
        elif missing is None:
            values = [self.scalar(result, target) for _, result in node.arms]
            self.context.builder.span = node.span
            conditions = arms.conditions(self.context.builder, subject.bits)
            return self._choose(node, target, conditions, values)
        raise LifeCircuitError(
            f"this `match` has no arm for {missing}", node.span, "add one, or a last arm `_ => 0;`"
        )

    def _choose(
        self,
        node: tree.Expression,
        target: int | None,
        conditions: Sequence[NodeId],
        values: Sequence[Scalar],
    ) -> BusValue:
        if members := [value for value in values if value.format.names]:
            self.context.slips.judge(
                node.span, "?enum", slips.other_enum(members[0].format, members)
            )
        return self.operators(node.span, target).choose(conditions, values)

    def _decided(self, choices: list[tree.Expression], taken: int, target: int | None) -> Value:
        """The other choices are not built. They count towards the width, if they have one."""
        node = choices.pop(taken)
        value = self.value(node, target)
        if not isinstance(value, Scalar):
            return value
        measurer = Evaluator(
            self.context.measuring(), self.scope, self._instantiate and no_instance
        )
        others = []
        for choice in choices:
            with suppress(LifeCircuitError):
                others.append(measurer.scalar(choice, target))
        return self.operators(node.span, target).widened(value, others)

    def _call(self, call: tree.Call, target: int | None) -> Scalar:
        name = call.name.text
        if name in FUNCTIONS and name not in self.context.modules:
            return call_function(self, call, target)
        outputs = self.results(call).outputs
        if len(outputs) != 1:
            names = ", ".join(outputs)
            raise LifeCircuitError(
                f"`{name}` has {len(outputs)} outputs, so it is not one value",
                call.span,
                f"write `({names}) = {name}(...);`",
            )
        return next(iter(outputs.values()))


def no_instance(call: tree.Call, _: Evaluator) -> Results:
    raise LifeCircuitError(
        f"the module `{call.name.text}` cannot be used here",
        call.span,
        "give its result to a wire in the design, and read that",
    )


def _not_constant(name: tree.Identifier, kind: str) -> LifeCircuitError:
    return LifeCircuitError(
        f"a constant is needed here, but `{name.text}` is {article(kind)}",
        name.span,
        "use only numbers, `const`s, parameters and loop variables",
    )


def article(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"
