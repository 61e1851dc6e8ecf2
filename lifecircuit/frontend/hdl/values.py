"""What expressions evaluate to, and the rules for fitting a value into some bits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.netlist.builder import MAX_WIDTH
from lifecircuit.netlist.formats import PLAIN, Format
from lifecircuit.netlist.gates import ZERO, constant
from lifecircuit.netlist.nodes import Bus

SIGNED = Format(signed=True)


@dataclass(frozen=True, slots=True)
class Number:
    """An exact integer, known at compile time."""

    value: int
    width: int = 0  # 0 if it has no width of its own, like a decimal
    wraps: bool = False  # the result of arithmetic, so an assignment may keep its low bits
    exact: bool = False  # arithmetic gave it its width, so `~` still inverts the bits above that
    format: Format = PLAIN  # it has names if this is a member of an enum


@dataclass(frozen=True, slots=True)
class BusValue:
    bits: Bus
    significant: int  # every bit from here up is always 0
    needed: int  # the low bits that an assignment must keep; arithmetic needs none
    stride: int = 1  # the bits that one index picks: more than 1 in an array
    format: Format = PLAIN

    @staticmethod
    def whole(bits: Bus, stride: int = 1, format: Format = PLAIN) -> BusValue:
        return BusValue(bits, len(bits), len(bits), stride, format)

    @staticmethod
    def arithmetic(bits: Bus, signed: bool = False) -> BusValue:
        return BusValue(bits, len(bits), 0, format=SIGNED if signed else PLAIN)

    def resized(self, width: int) -> Bus:
        """Exactly `width` bits: cut, or filled with zeros or with the sign."""
        filler = self.bits[-1] if is_signed(self) else ZERO
        return self.bits[:width] + (filler,) * (width - len(self.bits))


@dataclass(frozen=True, slots=True)
class List:
    items: tuple[Known, ...]


@dataclass(frozen=True, slots=True)
class ImageValue:
    """A file of words. It is read where it is used, because bytes pack by a memory's width."""

    path: Path
    load: int | None = None  # the address in it of the first word


@dataclass(frozen=True, slots=True)
class Mem:
    name: str  # in the netlist
    words: int
    width: int
    format: Format = PLAIN


Scalar = Number | BusValue
Known = Number | List | ImageValue  # at compile time
Value = Known | BusValue | Mem


def check_width(width: int, span: Span) -> None:
    if width > MAX_WIDTH:
        raise LifeCircuitError(
            f"this value is wider than {MAX_WIDTH} bits", span, "take a slice of its operands"
        )


def width_of(value: Scalar) -> int:
    if isinstance(value, BusValue):
        return len(value.bits)
    return max(value.width, value.value.bit_length(), 1)


def is_signed(value: Scalar) -> bool:
    return value.format.signed and not value.format.element


def is_negative(value: Scalar) -> bool:
    return isinstance(value, Number) and value.value < 0


def bounds(value: Scalar) -> tuple[int, int]:
    """The least and the greatest number that the value's bits can spell."""
    if isinstance(value, Number):
        return value.value, value.value
    half = 1 << len(value.bits) - 1
    return (-half, half - 1) if is_signed(value) else (0, 2 * half - 1)


def signed_width(*numbers: int) -> int:
    """The bits that hold each of these numbers in two's complement."""
    return max((~number if number < 0 else number).bit_length() for number in numbers) + 1


def element_format(array: Format) -> Format:
    return replace(array, element=0) if array.element else PLAIN


def common_format(values: Sequence[Scalar]) -> Format:
    """That of a choice among these values."""
    if any(map(is_signed, values)):
        return SIGNED
    first = values[0].format
    return first if not first.element and all(v.format == first for v in values) else PLAIN


def as_signal(value: Scalar, span: Span, width: int | None = None) -> BusValue:
    """A negative constant wraps at `width`, the width of whatever it meets, or else its own."""
    if isinstance(value, BusValue):
        return value
    if value.value < 0:
        if not (width := width or value.width):
            raise LifeCircuitError(
                f"this constant is negative ({value.value}), and nothing here gives it a width",
                span,
                "declare a signed wire, `wire signed name[8]`, or take a slice: `(-1)[7:0]`",
            )
        check_width(width, span)
        return BusValue.arithmetic(constant(value.value, width))
    check_width(width_of(value), span)
    length = value.value.bit_length()
    bits = constant(value.value, width_of(value))
    return BusValue(bits, length, 0 if value.wraps else length, format=value.format)


def as_signed(value: Scalar, span: Span) -> BusValue:
    """The same number in two's complement, which takes an unsigned signal one more bit."""
    if isinstance(value, BusValue):
        bits = value.bits if is_signed(value) else (*value.bits, ZERO)
        return BusValue(bits, len(bits), value.needed, format=SIGNED)
    width = max(signed_width(value.value), value.width)
    check_width(width, span)
    needed = 0 if value.wraps or value.value < 0 else value.value.bit_length()
    return BusValue(constant(value.value, width), width, needed, format=SIGNED)


def fit(value: Scalar, width: int, target: str, span: Span, signed: bool = False) -> Bus:
    """Extend, or keep the low bits of arithmetic. Any other loss of bits is an error."""
    if isinstance(value, Number):
        return constant(fit_number(value, width, target, span, signed), width)
    if value.needed > width:
        raise LifeCircuitError(
            f"width mismatch: the value is {count_bits(value.needed)} wide, "
            f"but {target} is {count_bits(width)} wide",
            span,
            f"make it wider, or keep the low bits on purpose with a slice: `[{width - 1}:0]`",
        )
    return value.resized(width)


def fit_number(number: Number, width: int, target: str, span: Span, signed: bool = False) -> int:
    """A signed target takes a pattern in binary or hex as it stands, but a decimal by its value."""
    value = number.value
    if signed and not (number.width or number.wraps) and signed_width(value) > width:
        half = 1 << width - 1
        raise LifeCircuitError(
            f"width mismatch: {value} does not fit {target}, which runs from {-half} to {half - 1}",
            span,
            f"as a signed number it needs {count_bits(signed_width(value))}",
        )
    if value >> width > 0 and not number.wraps:
        raise LifeCircuitError(
            f"width mismatch: {value} does not fit {target}, which is {count_bits(width)} wide",
            span,
            f"it needs {count_bits(value.bit_length())}",
        )
    return value & (1 << width) - 1


def count_bits(count: int) -> str:
    return "1 bit" if count == 1 else f"{count} bits"


def settled(value: Known) -> Known:
    """A constant that is given a name must fit where it is used, however it was worked out."""
    return replace(value, wraps=False) if isinstance(value, Number) else value
