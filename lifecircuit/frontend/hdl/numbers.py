"""Operators on constants. They are exact, as in Python."""

from __future__ import annotations

import operator
from collections.abc import Callable

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.hdl.limits import check_number
from lifecircuit.frontend.hdl.values import Number, width_of

_Operation = Callable[[int, int], int]
COMPARISONS: dict[str, _Operation] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_BITWISE: dict[str, _Operation] = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
_WRAPPING: dict[str, _Operation] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<<": operator.lshift,
}
_OTHERS: dict[str, _Operation] = {
    ">>": operator.rshift,
    "/": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
}


def truth(value: object) -> Number:
    return Number(int(bool(value)), 1)


def unary(symbol: str, a: Number) -> Number:
    if symbol == "-":
        return Number(-a.value, a.width, wraps=a.wraps or a.value < 0, exact=True)
    if symbol == "~":
        if a.exact or not a.width:
            return Number(~a.value, a.width, exact=True)
        return Number(a.value ^ (1 << a.width) - 1, a.width)
    if symbol == "!":
        return truth(not a.value)
    ones = (a.value & (1 << width_of(a)) - 1).bit_count()
    return truth(ones == width_of(a) if symbol == "&" else ones if symbol == "|" else ones & 1)


def binary(symbol: str, a: Number, b: Number, span: Span) -> Number:
    if symbol in COMPARISONS:
        return truth(COMPARISONS[symbol](a.value, b.value))
    if symbol in _BITWISE:
        value = _BITWISE[symbol](a.value, b.value)
        width = max(width_of(a), width_of(b)) if a.width or b.width else 0
        return Number(value, width, exact=value < 0 or all(n.exact or not n.width for n in (a, b)))
    if symbol in ("/", "%") and b.value == 0:
        raise LifeCircuitError("division by zero", span, "check the constants on this line")
    if symbol in ("<<", ">>", "**") and b.value < 0:
        raise LifeCircuitError(
            f"the right side of `{symbol}` is negative ({b.value})", span, "it must be 0 or more"
        )
    if symbol == "<<":
        check_number(b.value, span)
    if symbol == "**":
        check_number(max(a.value.bit_length() - 1, 0) * b.value, span)
    value = (_WRAPPING.get(symbol) or _OTHERS[symbol])(a.value, b.value)
    check_number(value.bit_length(), span)
    if symbol == ">>":
        return Number(value, a.width, exact=a.exact)
    width = _width(symbol, a, b, value)
    check_number(width, span)
    return Number(value, width, wraps=symbol in _WRAPPING, exact=True)


def _width(symbol: str, a: Number, b: Number, result: int) -> int:
    """As for signals, if an operand has a width."""
    if symbol == "<<":
        return a.width and a.width + b.value
    if symbol not in _WRAPPING or not (a.width or b.width):
        return 0
    if symbol == "*":
        return width_of(a) + width_of(b)
    return max(width_of(a), width_of(b), max(result, 0).bit_length())
