"""What expressions evaluate to, and the rules for fitting a value into some bits."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.netlist.builder import MAX_WIDTH
from lifecircuit.netlist.gates import ZERO, constant
from lifecircuit.netlist.nodes import Bus


@dataclass(frozen=True, slots=True)
class Number:
    """An exact integer, known at compile time."""

    value: int
    width: int = 0  # 0 if it has no width of its own, like a decimal
    wraps: bool = False  # the result of arithmetic, so an assignment may keep its low bits


@dataclass(frozen=True, slots=True)
class Signal:
    bits: Bus
    significant: int  # every bit from here up is always 0
    needed: int  # the low bits that an assignment must keep; arithmetic needs none
    stride: int = 1  # the bits that one index picks: more than 1 in an array

    @staticmethod
    def whole(bits: Bus, stride: int = 1) -> Signal:
        return Signal(bits, len(bits), len(bits), stride)

    @staticmethod
    def arithmetic(bits: Bus) -> Signal:
        return Signal(bits, len(bits), 0)


@dataclass(frozen=True, slots=True)
class List:
    items: tuple[Known, ...]


@dataclass(frozen=True, slots=True)
class Image:
    """A file of words. It is read where it is used, because bytes pack by a memory's width."""

    path: Path


@dataclass(frozen=True, slots=True)
class Mem:
    name: str  # in the netlist
    words: int
    width: int


Scalar = Number | Signal
Known = Number | List | Image  # at compile time
Value = Known | Signal | Mem


def extend(bits: Bus, width: int) -> Bus:
    """Exactly `width` bits: cut, or filled with zeros."""
    return bits[:width] + (ZERO,) * (width - len(bits))


def check_width(width: int, span: Span) -> None:
    if width > MAX_WIDTH:
        raise LifeCircuitError(
            f"this value is wider than {MAX_WIDTH} bits", span, "take a slice of its operands"
        )


def width_of(value: Scalar) -> int:
    if isinstance(value, Signal):
        return len(value.bits)
    return max(value.width, value.value.bit_length(), 1)


def as_signal(value: Scalar, span: Span, width: int | None = None) -> Signal:
    """A negative constant wraps at `width`, the width of whatever it meets."""
    if isinstance(value, Signal):
        return value
    if value.value < 0:
        if not width:
            raise LifeCircuitError(
                f"this constant is negative ({value.value}), and nothing here gives it a width",
                span,
                "values are unsigned; a slice such as `(-1)[7:0]` takes its low bits",
            )
        return Signal.arithmetic(constant(value.value, width))
    check_width(width_of(value), span)
    length = value.value.bit_length()
    return Signal(constant(value.value, width_of(value)), length, 0 if value.wraps else length)


def fit(value: Scalar, width: int, target: str, span: Span) -> Bus:
    """Zero-extend, or keep the low bits of arithmetic. Any other loss of bits is an error."""
    if isinstance(value, Number):
        return constant(fit_number(value, width, target, span), width)
    if value.needed > width:
        raise LifeCircuitError(
            f"width mismatch: the value is {count_bits(value.needed)} wide, "
            f"but {target} is {count_bits(width)} wide",
            span,
            f"make it wider, or keep the low bits on purpose with a slice: `[{width - 1}:0]`",
        )
    return extend(value.bits, width)


def fit_number(number: Number, width: int, target: str, span: Span) -> int:
    if number.value >> width > 0 and not number.wraps:
        raise LifeCircuitError(
            f"width mismatch: {number.value} does not fit {target}, "
            f"which is {count_bits(width)} wide",
            span,
            f"it needs {count_bits(number.value.bit_length())}",
        )
    return number.value & (1 << width) - 1


def count_bits(count: int) -> str:
    return "1 bit" if count == 1 else f"{count} bits"


def settled(value: Known) -> Known:
    """A constant that is given a name must fit where it is used, however it was worked out."""
    return Number(value.value, value.width) if isinstance(value, Number) else value
