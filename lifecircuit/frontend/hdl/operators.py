"""Operators on signals: the gates that each makes, and how wide its result is.

`target` is the width that the result is about to be assigned to, if it is. Arithmetic stops
there, and subtraction wraps there. Beside a signed operand, the others become signed too.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.hdl import numbers, slips
from lifecircuit.frontend.hdl.context import Context
from lifecircuit.frontend.hdl.values import (
    SIGNED,
    BusValue,
    Number,
    Scalar,
    as_signal,
    as_signed,
    bounds,
    check_width,
    common_format,
    is_negative,
    is_signed,
    signed_width,
    width_of,
)
from lifecircuit.netlist import arithmetic
from lifecircuit.netlist.builder import MAX_WIDTH
from lifecircuit.netlist.formats import PLAIN
from lifecircuit.netlist.gates import ONE, ZERO, extend
from lifecircuit.netlist.nodes import NodeId, Op

_GATES = {"&": Op.AND, "|": Op.OR, "^": Op.XOR}

_Term = tuple[bool, Scalar]  # whether it is subtracted, and the value


class Operators:
    """The operators at one place in the source."""

    def __init__(self, context: Context, span: Span, target: int | None) -> None:
        self._gates, self._budget, self._slips = context.builder, context.budget, context.slips
        self._span, self._target = span, target
        self._gates.span = span

    def condition(self, value: Scalar) -> NodeId:
        """Whether the value is other than 0."""
        if isinstance(value, Number):
            return ONE if value.value else ZERO
        return arithmetic.reduce(self._gates, Op.OR, value.bits)

    def unary(self, symbol: str, a: Scalar) -> Scalar:
        if isinstance(a, Number):
            return numbers.unary(symbol, a)
        if symbol == "-":
            return self.total([Number(0), a], ["-"])
        if symbol == "~":
            bits = tuple(map(self._gates.not_, a.bits))
            needed = a.needed if a.needed < a.significant else len(bits)
            return BusValue(bits, len(bits), needed, format=SIGNED if is_signed(a) else PLAIN)
        if symbol == "!":
            return BusValue.whole((self._gates.not_(self.condition(a)),))
        return BusValue.whole((arithmetic.reduce(self._gates, _GATES[symbol], a.bits),))

    def binary(self, symbol: str, a: Scalar, b: Scalar) -> Scalar:
        if isinstance(a, Number) and isinstance(b, Number):
            return numbers.binary(symbol, a, b, self._span)
        self._budget.spend(max(width_of(a), width_of(b)), self._span)
        if symbol in _GATES:
            return self._bitwise(_GATES[symbol], a, b)
        with self._gates.folding():
            if symbol in numbers.COMPARISONS:
                return BusValue.whole((self._compare(symbol, a, b),))
            if symbol == "*":
                return self._multiply(*self._operands([a, b]))
            if symbol in ("/", "%"):
                return self._divide(symbol, a, b)
            if symbol in ("<<", ">>"):
                return self._shift(as_signal(a, self._span, self._target), b, symbol == "<<")
        raise LifeCircuitError(
            f"`{symbol}` works only on constants",
            self._span,
            "for a power of two, write `1 << n`; otherwise multiply, or use a table",
        )

    def total(self, values: Sequence[Scalar], signs: Sequence[str]) -> Scalar:
        """A chain of `+` and `-`. It is one adder, up to each difference that must wrap."""
        terms: list[_Term] = [(False, values[0])]
        signed, subtracts = is_signed(values[0]), False
        for sign, value in zip(signs, values[1:], strict=True):
            first = terms[0][1]
            if len(terms) == 1 and isinstance(first, Number) and isinstance(value, Number):
                result = numbers.binary(sign, first, value, self._span)
                if sign == "-" and result.width:
                    result = replace(result, width=max(result.width, self._target or 0))
                terms = [(False, result)]
                continue
            terms.append((sign == "-", value))
            signed = signed or is_signed(value)
            subtracts = subtracts or is_negative(first) or (sign == "-") != is_negative(value)
            if subtracts and not (signed or self._target):
                terms, subtracts = [(False, self._adder(terms, False, True))], False
        return terms[0][1] if len(terms) == 1 else self._adder(terms, signed, subtracts)

    def choose(self, conditions: Sequence[NodeId], values: Sequence[Scalar]) -> BusValue:
        """The value beside the one condition that is on."""
        signals = self._operands(values)
        width = max(len(signal.bits) for signal in signals)
        self._budget.spend(width * len(values), self._span)
        self._slips.judge(self._span, "?", None if self._target else slips.choice(values, width))
        columns = zip(*(signal.resized(width) for signal in signals), strict=True)
        bits = [
            arithmetic.one_of(self._gates, list(zip(conditions, column, strict=True)))
            for column in columns
        ]
        significant, needed = max(s.significant for s in signals), max(s.needed for s in signals)
        return BusValue(tuple(bits), significant, needed, format=common_format(values))

    def widened(self, taken: Scalar, others: Sequence[Scalar]) -> Scalar:
        """The choice that constants made, as wide as it would be had a signal made it."""
        values = [taken, *others]
        if isinstance(taken, Number):
            widths = [width_of(v) for v in values if not is_negative(v)]
            if not widths or all(isinstance(v, Number) and not v.width for v in values):
                return taken
            return replace(taken, width=max(widths), exact=taken.exact or not taken.width)
        signals = self._operands(values)
        bits = signals[0].resized(max(len(signal.bits) for signal in signals))
        if bits == taken.bits and is_signed(signals[0]) == is_signed(taken):
            return taken
        if is_signed(signals[0]):
            return BusValue(bits, len(bits), taken.needed, format=SIGNED)
        return BusValue(bits, taken.significant, taken.needed)

    def _operands(self, values: Sequence[Scalar]) -> list[BusValue]:
        if any(map(is_signed, values)):
            return [as_signed(value, self._span) for value in values]
        width = max([self._target or 0, *(width_of(v) for v in values if not is_negative(v))])
        return [as_signal(value, self._span, width) for value in values]

    def _adder(self, terms: Sequence[_Term], signed: bool, subtracts: bool) -> BusValue:
        ranges = [(-bounds(v)[1], -bounds(v)[0]) if minus else bounds(v) for minus, v in terms]
        widths = [bounds(v)[0].bit_length() if is_negative(v) else width_of(v) for _, v in terms]
        if signed:
            width = signed_width(*map(sum, zip(*ranges, strict=True)))
        else:
            width = sum(max(high, 0) for _, high in ranges).bit_length()
        width = max(width, *widths)
        if self._target:
            width = self._target if subtracts and not signed else min(width, self._target)
        check_width(width, self._span)
        self._budget.spend(width * len(terms), self._span)
        offset, rows = 0, []
        with self._gates.folding():
            for minus, value in sorted(terms, key=lambda term: term[0]):
                if isinstance(value, Number):
                    offset += -value.value if minus else value.value
                elif minus:
                    rows.append(tuple(map(self._gates.not_, value.resized(width))))
                    offset += 1
                else:
                    rows.append(value.resized(width) if is_signed(value) else value.bits)
            return BusValue.arithmetic(arithmetic.add(self._gates, rows, offset, width), signed)

    def _bitwise(self, op: Op, left: Scalar, right: Scalar) -> BusValue:
        a, b = self._operands([left, right])
        if is_signed(a):
            width = max(len(a.bits), len(b.bits))
            pairs = zip(a.resized(width), b.resized(width), strict=True)
            with self._gates.folding():
                bits = tuple(self._gates.gate(op, x, y) for x, y in pairs)
            masks = [v for v in (left, right) if op is Op.AND and bounds(v)[0] >= 0]
            needed = min([max(a.needed, b.needed), *(bounds(v)[1].bit_length() for v in masks)])
            return BusValue(bits, width, needed, format=SIGNED)
        shared = [self._gates.gate(op, x, y) for x, y in zip(a.bits, b.bits, strict=False)]
        wider = max(a.bits, b.bits, key=len)
        bits = extend((*shared, *(() if op is Op.AND else wider[len(shared) :])), len(wider))
        significant = (min if op is Op.AND else max)(a.significant, b.significant)
        return BusValue(bits, significant, min(significant, max(a.needed, b.needed)))

    def _compare(self, symbol: str, left: Scalar, right: Scalar) -> NodeId:
        signals = self._operands([left, right])
        a, b = (signal.resized(max(map(width_of, signals))) for signal in signals)
        if symbol in ("==", "!="):
            result = arithmetic.equal(self._gates, a, b)
        else:
            if is_signed(signals[0]):  # inverting the signs puts the negative numbers first
                a, b = ((*bits[:-1], self._gates.not_(bits[-1])) for bits in (a, b))
            result = arithmetic.less(self._gates, *((a, b) if symbol in ("<", ">=") else (b, a)))
        return self._gates.not_(result) if symbol in ("!=", "<=", ">=") else result

    def _multiply(self, a: BusValue, b: BusValue) -> BusValue:
        width = self._limited(len(a.bits) + len(b.bits))
        self._budget.spend(width * len(b.bits), self._span)
        multiply = arithmetic.multiply_signed if is_signed(a) else arithmetic.multiply
        return BusValue.arithmetic(multiply(self._gates, a.bits, b.bits, width), is_signed(a))

    def _divide(self, symbol: str, left: Scalar, right: Scalar) -> BusValue:
        if isinstance(right, Number) and not right.value:
            raise LifeCircuitError("division by zero", self._span, "check the constants here")
        signed = any(bounds(value)[0] < 0 for value in (left, right))
        a, b = ((as_signed if signed else as_signal)(v, self._span) for v in (left, right))
        self._budget.spend(4 * len(a.bits) * len(b.bits), self._span)
        divide = arithmetic.divide_signed if signed else arithmetic.divide
        bits = divide(self._gates, a.bits, b.bits)[symbol == "%"]
        if isinstance(right, Number) and not signed:
            most = bounds(a)[1]
            most = most // right.value if symbol == "/" else min(most, right.value - 1)
            bits = bits[: max(most.bit_length(), 1)]
        check_width(len(bits), self._span)
        return BusValue.arithmetic(bits, signed)

    def _shift(self, a: BusValue, amount: Scalar, left: bool) -> BusValue:
        if isinstance(amount, Number) and amount.value < 0:
            raise LifeCircuitError(
                f"this shift is negative ({amount.value})", self._span, "shift the other way"
            )
        lines = as_signal(amount, self._span)
        fixed = amount.value if isinstance(amount, Number) else None
        most = (1 << lines.significant) - 1 if fixed is None else fixed
        width = self._limited(len(a.bits) + most) if left else len(a.bits)
        self._budget.spend(width * width.bit_length(), self._span)
        filler = a.bits[-1] if is_signed(a) and not left else ZERO
        bits = arithmetic.shift(self._gates, a.resized(width), lines.bits, left, filler)
        if left:
            return BusValue.arithmetic(bits, is_signed(a))
        kept = max(a.significant - (fixed or 0), 0)
        return (
            BusValue(bits, width, kept, format=SIGNED)
            if is_signed(a)
            else BusValue(bits, kept, kept)
        )

    def _limited(self, width: int) -> int:
        width = min(width, self._target or MAX_WIDTH + 1)
        check_width(width, self._span)
        return width
