"""Expressions that are legal, but seldom mean what their author meant."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lifecircuit.diagnostics import Span, warn
from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.numbers import COMPARISONS
from lifecircuit.frontend.hdl.values import (
    BusValue,
    Number,
    Scalar,
    bounds,
    count_bits,
    is_negative,
    is_signed,
    width_of,
)
from lifecircuit.netlist.formats import Format

_LISTED_MEMBERS = 6


class Slip(NamedTuple):
    message: str
    hint: str


class Slips:
    """A place is built once for each instance and loop pass. It has slipped if every time does."""

    def __init__(self) -> None:
        self._found: dict[tuple[Span, str], Slip | None] = {}

    def judge(self, span: Span, topic: str, slip: Slip | None) -> None:
        earlier = self._found.setdefault((span, topic), slip)
        if earlier and not (slip and slip.message == earlier.message):
            self._found[span, topic] = None

    def judge_enums(self, span: Span, wanted: Format, *values: Scalar) -> None:
        self.judge(span, "enum", other_enum(wanted, values))

    def report(self) -> None:
        found = [(span, slip) for (span, _), slip in self._found.items() if slip]
        for span, slip in sorted(found, key=lambda item: (item[0].file, item[0].line)):
            warn(slip.message, span, slip.hint)


def comparison(symbol: str, a: Scalar, b: Scalar) -> Slip | None:
    if isinstance(a, Number) and isinstance(b, Number):
        return None
    if a.format.names and b.format.names and a.format != b.format:
        return Slip("this compares values of two different enums", "check the names")
    test = COMPARISONS[symbol]
    if isinstance(a, BusValue) and a == b:
        return Slip(_always(test(0, 0)), "both sides are the same signal")
    signal, other = (a, b) if isinstance(a, BusValue) else (b, a)
    if is_negative(other) and not is_signed(signal):
        if symbol in ("==", "!="):
            return None
        wrapped = bounds(other)[0] % (1 << width_of(signal))
        pair = [Number(wrapped) if value is other else value for value in (a, b)]
        fixed = comparison(symbol, *pair)
        cause = f"beside an unsigned value, {bounds(other)[0]} wraps round to {wrapped}"
        return Slip(
            f"{fixed.message}: {cause}" if fixed else cause,
            "declare the value `signed`, or write `signed(x)`",
        )
    (least, most), (low, high) = _reach(a), _reach(b)
    outcomes = {test(x, y) for x in (least, most) for y in (low, high)}
    if len(outcomes) > 1 or (symbol in ("==", "!=") and least <= high and low <= most):
        return None
    first, last = _reach(signal)
    hint = f"the value runs from {first} to {last}"
    if _reach(other) == (0, 0) and not is_signed(signal):
        hint = "unsigned values are never below 0: compare the operands, or declare them `signed`"
    return Slip(_always(outcomes.pop()), hint)


def bitwise(symbol: str, a: Scalar, b: Scalar, nodes: Sequence[tree.Expression]) -> Slip | None:
    """`nodes` are the two operands as they were written."""
    narrow, wide = sorted((a, b), key=width_of)
    node = nodes[narrow is b]
    if isinstance(wide, Number) or width_of(narrow) == width_of(wide) or bounds(narrow)[0] < 0:
        return None
    if symbol == "&" and isinstance(node, tree.Unary) and node.operator == "~":
        return Slip(
            "this `~` is narrower than the other side of `&`, so the bits above it are cleared",
            "widen the value before inverting it, or use `repeat`",
        )
    if symbol != "|" and isinstance(narrow, BusValue) and width_of(narrow) == 1:
        effect = "keeps" if symbol == "&" else "changes"
        return Slip(
            f"`{symbol}` of one bit and a bus {effect} only bit 0",
            f"to reach every bit, write `repeat(bit, {width_of(wide)})` or use `?:`",
        )
    return None


def choice(values: Sequence[Scalar], width: int) -> Slip | None:
    """For a choice that is not being assigned to anything with a width."""
    if any(map(is_negative, values)) and all(isinstance(v, Number) and not v.width for v in values):
        lowest = min(bounds(value)[0] for value in values)
        return Slip(
            f"this choice is {count_bits(width)} wide, so {lowest} becomes {lowest % (1 << width)}",
            "give it to a signed wire with a width: `wire signed step[2] = ...;`",
        )
    return None


def other_enum(wanted: Format, values: Iterable[Scalar]) -> Slip | None:
    """For values that are given to, or matched against, something of the format `wanted`."""
    if wanted.names and any(v.format.names not in ((), wanted.names) for v in values):
        members = ", ".join(name for name, _ in wanted.names[:_LISTED_MEMBERS])
        more = ", ..." if wanted.names[_LISTED_MEMBERS:] else ""
        hint = f"here belong {members}{more}; to take its code, write `unsigned(...)`"
        return Slip("this value is of another enum", hint)
    return None


def backward_range(start: int, stop: int) -> Slip | None:
    if start <= stop:
        return None
    return Slip(
        "this loop never runs: a range only counts up",
        "to count down from 3 to 0, write `for k in 0..4 { const i = 3 - k; ... }`",
    )


def one_bit_sum(left: tree.Identifier, right: tree.Expression) -> Slip | None:
    """For an assignment to a name that was declared without a width."""
    if isinstance(right, tree.Ternary):
        return one_bit_sum(left, right.then) or one_bit_sum(left, right.otherwise)
    if isinstance(right, tree.Chain) and right.operators[0] in ("+", "-"):
        return Slip(
            f"`{left.text}` was given no width, so it keeps only 1 bit of this sum",
            f"declare it as `{left.text}[8]`, or as `{left.text}[1]` if one bit is meant",
        )
    return None


def repeated_update(register: tree.Identifier) -> Slip:
    return Slip(
        f"each pass of the loop reads the same old `{register.text}`, so the updates do not add up",
        f"write one update, such as `{register.text} <= {register.text} + sum(... for ...);`",
    )


def _always(outcome: object) -> str:
    return f"this comparison is always {'true' if outcome else 'false'}"


def _reach(value: Scalar) -> tuple[int, int]:
    if isinstance(value, BusValue) and not is_signed(value):
        return 0, (1 << value.significant) - 1
    return bounds(value)
