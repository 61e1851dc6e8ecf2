"""The least and the greatest value of a term, were it worked out on whole numbers.

A running total with no declared width must hold these. Its terms are then built at the total's
width, where a difference or a negative constant is right in two's complement.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import reduce

from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.expressions import Evaluator
from lifecircuit.frontend.hdl.values import BusValue, bounds, is_signed
from lifecircuit.netlist.builder import MAX_WIDTH
from lifecircuit.netlist.gates import ONE

Extent = tuple[int, int]


class Unbounded(Exception):
    """The term's value depends on the width that it is given."""


def together(extents: Iterable[Extent]) -> Extent:
    lows, highs = zip((0, 0), *extents, strict=True)
    return sum(lows), sum(highs)


def either(extents: Iterable[Extent]) -> Extent:
    lows, highs = zip(*extents, strict=True)
    return min(lows), max(highs)


def extent(evaluator: Evaluator, node: tree.Expression) -> Extent:
    def of(inner: tree.Expression) -> Extent:
        return extent(evaluator, inner)

    match None if evaluator.is_constant(node) else node:
        case tree.Unary(operator="-", operand=operand):
            return _negated(of(operand))
        case tree.Chain(operators=("+" | "-", *_) as signs, items=items):
            pairs = zip(("+", *signs), items, strict=True)
            return together(of(item) if sign == "+" else _negated(of(item)) for sign, item in pairs)
        case tree.Chain(operators=symbols, items=items) if set(symbols) == {"*"}:
            return reduce(_product, map(of, items))
        case tree.Chain(operators=("<<",), items=(shifted, amount)):
            _, most = _as_built(evaluator, amount, lambda value: (0, (1 << value.significant) - 1))
            if 0 <= most <= MAX_WIDTH:
                least = most if evaluator.is_constant(amount) else 0
                return _product(of(shifted), (1 << least, 1 << most))
        case tree.Chain(operators=("&", *_), items=items):
            if masks := [high for low, high in map(of, items) if low >= 0]:
                return 0, min(masks)
        case tree.Ternary(condition=condition, then=then, otherwise=otherwise):
            if evaluator.is_constant(condition):
                return of(then if evaluator.condition(condition) == ONE else otherwise)
            return either([of(then), of(otherwise)])
        case tree.Selection(subject=subject, arms=arms) if not evaluator.is_constant(subject):
            return either(of(result) for _, result in arms)
        case tree.Call(
            name=tree.Identifier(text="sum"),
            arguments=(tree.Argument(value=tree.Comprehension() as c),),
        ) if "sum" not in evaluator.context.modules:
            return together(extent(inner, c.item) for inner in evaluator.each(c))

    def of_bits(value: BusValue) -> Extent:
        if isinstance(node, tree.Chain | tree.Unary | tree.Selection | tree.Call):
            wider = evaluator.scalar(node, len(value.bits) + 1)
            if isinstance(wider, BusValue) and len(wider.bits) > len(value.bits):
                raise Unbounded
        return bounds(value) if is_signed(value) else (0, (1 << value.significant) - 1)

    return _as_built(evaluator, node, of_bits)


def is_negative_choice(evaluator: Evaluator, node: tree.Expression) -> bool:
    """Such as `up ? 1 : -1`, which by itself would be too narrow for its negative number."""

    def choices(inner: tree.Expression) -> list[tree.Expression]:
        if isinstance(inner, tree.Ternary) and not evaluator.is_constant(inner.condition):
            return choices(inner.then) + choices(inner.otherwise)
        if isinstance(inner, tree.Selection) and not evaluator.is_constant(inner.subject):
            return [choice for _, result in inner.arms for choice in choices(result)]
        return [inner]

    if not all(map(evaluator.is_constant, given := choices(node))):
        return False
    numbers = list(map(evaluator.number, given))
    return any(n.value < 0 for n in numbers) and not any(n.width for n in numbers)


def _as_built(
    evaluator: Evaluator, node: tree.Expression, of_signal: Callable[[BusValue], Extent]
) -> Extent:
    value = evaluator.scalar(node)
    return of_signal(value) if isinstance(value, BusValue) else bounds(value)


def _negated(term: Extent) -> Extent:
    return -term[1], -term[0]


def _product(left: Extent, right: Extent) -> Extent:
    corners = [a * b for a in left for b in right]
    return min(corners), max(corners)
