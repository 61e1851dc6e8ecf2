"""The built-in functions. A module of the same name takes a function's place."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.hdl import digits, tree
from lifecircuit.frontend.hdl.indexing import elements
from lifecircuit.frontend.hdl.values import (
    SIGNED,
    BusValue,
    ImageValue,
    List,
    Number,
    Scalar,
    Value,
    as_signal,
    check_width,
    element_format,
    width_of,
)
from lifecircuit.netlist.formats import PLAIN
from lifecircuit.netlist.gates import ONE
from lifecircuit.netlist.validate import SEGMENTS

if TYPE_CHECKING:
    from lifecircuit.frontend.hdl.expressions import Evaluator

FUNCTIONS = {
    "len": "len(list)",
    "log2": "log2(constant)",
    "repeat": "repeat(value, times)",
    "reverse": "reverse(value)",
    "segments": "segments(value)",
    "signed": "signed(value)",
    "sum": "sum(x[i] for i in 0..8)",
    "unsigned": "unsigned(value)",
}


def call_function(evaluator: Evaluator, call: tree.Call, target: int | None) -> Scalar:
    name = call.name.text
    arguments = [argument.value for argument in call.arguments if argument.name is None]
    if call.parameters or not len(call.arguments) == len(arguments) == 1 + (name == "repeat"):
        raise LifeCircuitError(
            f"`{name}` has the wrong arguments", call.span, f"write `{FUNCTIONS[name]}`"
        )
    if name == "len":
        return Number(len(evaluator.listing(arguments[0]).items))
    if name == "log2":
        return Number((_positive(evaluator, arguments[0]) - 1).bit_length())
    if name == "sum":
        terms = _terms(evaluator, arguments[0], target) or [Number(0)]
        terms += [Number(0)] * (len(terms) == 1)
        return evaluator.operators(call.span, target).total(terms, ["+"] * (len(terms) - 1))
    value = evaluator.scalar(arguments[0])
    if name == "signed" and isinstance(value, Number):
        size = value.width and width_of(value)
        return Number(SIGNED.number(value.value % (1 << size), size) if size else value.value)
    signal = as_signal(value, call.span)
    bits = signal.bits
    if name in ("signed", "unsigned") and isinstance(value, BusValue):
        form = SIGNED if name == "signed" else PLAIN
        return replace(value, significant=len(bits), stride=1, format=form)
    if name == "repeat":
        times = _positive(evaluator, arguments[1])
        check_width(len(bits) * times, call.span)
        bits *= times
    elif name == "reverse":
        bits = bits[::-1]
    elif name == "segments":
        width = -(-len(bits) // 4) * SEGMENTS
        check_width(width, call.span)
        evaluator.context.budget.spend(width * len(digits.HEX), call.span)
        evaluator.context.builder.span = call.span
        bits = digits.hex_digits(evaluator.context.builder, bits)
    return BusValue.whole(bits) if isinstance(value, BusValue) else number_from(bits)


def number_from(bits: Sequence[int]) -> Number:
    """The constant that these constant nodes spell."""
    return Number(sum((bit == ONE) << position for position, bit in enumerate(bits)), len(bits))


def _positive(evaluator: Evaluator, expression: tree.Expression) -> int:
    value = evaluator.integer(expression)
    if value < 1:
        raise LifeCircuitError(f"this constant is {value}", expression.span, "it must be 1 or more")
    return value


def _terms(evaluator: Evaluator, node: tree.Expression, target: int | None) -> list[Scalar]:
    """What `sum` adds: the passes of a loop, the items of a list, or elements or bits."""
    if isinstance(node, tree.Comprehension):
        return [inner.scalar(node.item, target) for inner in evaluator.each(node)]
    if isinstance(node, tree.Listing):
        return [evaluator.scalar(item, target) for item in node.items]
    value: Value = evaluator.value(node)
    if isinstance(value, BusValue):
        form = element_format(value.format)
        return [BusValue.whole(bits, format=form) for bits in elements(value)]
    if isinstance(value, Number):
        return [Number(as_signal(value, node.span).bits.count(ONE))]
    if isinstance(value, ImageValue):
        value = evaluator.context.words(value)
    if isinstance(value, List):
        evaluator.context.budget.spend(len(value.items), node.span)
        numbers: list[Scalar] = [item for item in value.items if isinstance(item, Number)]
        if len(numbers) == len(value.items):
            return numbers
    raise LifeCircuitError("this cannot be added up", node.span, f"write `{FUNCTIONS['sum']}`")
