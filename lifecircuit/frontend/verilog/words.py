"""Verilog's arithmetic on words of known bits.

Verilog widens most operands to 32 bits, so each operation first cuts them to the bits that matter.
"""

from __future__ import annotations

from functools import lru_cache

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.netlist import arithmetic
from lifecircuit.netlist.gates import MAX_NODES, ONE, ZERO, Gates, extend
from lifecircuit.netlist.nodes import Bus, NodeId, Op

_DIGITS, _BITS = bytes.maketrans(b"\0\1", b"01"), bytes.maketrans(b"01", b"\0\1")
_CONSTANTS = frozenset((ZERO, ONE))


def number(bits: Bus, signed: bool = False) -> int | None:
    """The value of a word, if it is constant."""
    if not _CONSTANTS.issuperset(bits):
        return None
    value = int(bytes(bits[::-1]).translate(_DIGITS) or b"0", 2)
    return value - (bits[-1] << len(bits)) if signed else value


@lru_cache(maxsize=1024)
def constant(value: int, width: int) -> Bus:
    return tuple(f"{value % (1 << width):0{width}b}".encode().translate(_BITS)[::-1])


def resized(bits: Bus, width: int, signed: bool) -> Bus:
    return bits[:width] + (bits[-1] if signed else ZERO,) * (width - len(bits))


def trimmed(bits: Bus, signed: bool = False) -> Bus:
    """The same number without the high bits that `resized` would put back."""
    end = len(bits)
    while end > 1 and bits[end - 1] == (bits[end - 2] if signed else ZERO):
        end -= 1
    return bits[:end]


def add(gates: Gates, a: Bus, b: Bus, subtract: bool = False) -> Bus:
    width, x, y = len(a), number(a), number(b)
    if x is not None and y is not None:
        return constant(x - y if subtract else x + y, width)
    if y == 0 or (x == 0 and not subtract):
        return a if y == 0 else b
    if not subtract and a[-1] == b[-1] == ZERO:
        a, b = trimmed(a), trimmed(b)
        return extend(arithmetic.add(gates, [a, b], 0, max(len(a), len(b)) + 1), width)
    size = min(max(len(trimmed(a, True)), len(trimmed(b, True))) + (a[-1] | b[-1] != ZERO), width)
    terms = [a[:size], tuple(map(gates.not_, b[:size])) if subtract else b[:size]]
    return resized(arithmetic.add(gates, terms, int(subtract), size), width, True)


def multiply(gates: Gates, a: Bus, b: Bus) -> Bus:
    if number(a) is not None:
        a, b = b, a
    width, x, y = len(a), number(a), number(b)
    if x is not None and y is not None:
        return constant(x * y, width)
    if y is not None and y.bit_count() == 1:
        return ((ZERO,) * (y.bit_length() - 1) + a)[:width]
    sizes = [len(trimmed(a, signed)) * len(trimmed(b, signed)) for signed in (False, True)]
    signed = sizes[1] < sizes[0]
    a, b = trimmed(a, signed), trimmed(b, signed)
    _check_area(gates, len(a) - a.count(ZERO), len(b) - b.count(ZERO))
    product = arithmetic.multiply_signed if signed else arithmetic.multiply
    return resized(product(gates, a, b, min(len(a) + len(b), width)), width, signed)


def divide(gates: Gates, a: Bus, b: Bus, signed: bool) -> tuple[Bus, Bus]:
    """The quotient, rounded towards 0, and the remainder, which has the sign of `a`."""
    width = len(a)
    signs = (a[-1], b[-1]) if signed else (ZERO, ZERO)
    a, b = (
        trimmed(_negated_if(gates, sign, trimmed(bits, signed)))
        for sign, bits in zip(signs, (a, b), strict=True)
    )
    x, y = number(a), number(b)
    if x is not None and y:
        whole, rest = constant(x // y, len(a)), constant(x % y, len(b))
    elif y and y.bit_count() == 1:
        whole, rest = a[len(b) - 1 :], a[: len(b) - 1]
    else:
        _check_area(gates, len(a), len(b))
        whole, rest = arithmetic.divide(gates, a, b)
    return (
        resized(_negated_if(gates, gates.xor(*signs), (*whole, ZERO)), width, signed),
        resized(_negated_if(gates, signs[0], (*rest, ZERO)), width, signed),
    )


def _check_area(gates: Gates, rows: int, columns: int) -> None:
    """Each pair of bits takes several gates."""
    if 2 * rows * columns > MAX_NODES:
        raise LifeCircuitError(
            f"this works on {rows:,} by {columns:,} bits, and needs more than {MAX_NODES:,} gates",
            gates.span,
            "use narrower operands, or spread the work over several cycles",
        )


def _negated_if(gates: Gates, negative: NodeId, bits: Bus) -> Bus:
    return bits if negative == ZERO else arithmetic.negated_if(gates, negative, bits)


def power(gates: Gates, base: Bus, exponent: Bus, signed: bool, negative: NodeId) -> Bus:
    """By squaring. `signed` describes the base, and `negative` is the sign of the exponent."""
    x, y = number(base), number(exponent)
    if x is not None and y is not None and negative == ZERO:
        return constant(pow(x, y, 1 << len(base)), len(base))
    one = result = constant(1, len(base))
    square = base
    # Past as many squarings as it has bits, a word stays 0 or 1.
    exponent = trimmed((*exponent[: len(base)], gates.reduce(Op.OR, exponent[len(base) :])))
    for index, bit in enumerate(exponent):
        square = multiply(gates, square, square) if index else square
        if bit != ZERO:
            products = zip(result, multiply(gates, result, square), strict=True)
            result = tuple(gates.mux(bit, *pair) for pair in products)
    if negative == ZERO:
        return result
    # To a negative power, 1 and -1 give what the bits above gave, and every other base gives 0.
    unit = gates.or_(equal(gates, base, one), gates.reduce(Op.AND, base) if signed else ZERO)
    kept = gates.or_(unit, gates.not_(negative))
    return tuple(gates.and_(kept, bit) for bit in result)


def shift(gates: Gates, bits: Bus, amount: Bus, left: bool, signed: bool = False) -> Bus:
    width, steps, filler = len(bits), number(amount), bits[-1] if signed else ZERO
    if steps is not None:
        filled = (filler,) * min(steps, width)
        return (filled + bits)[:width] if left else bits[steps:] + filled
    moved = bits if left else trimmed(bits, signed)
    return resized(arithmetic.shift(gates, moved, trimmed(amount), left, filler), width, signed)


def equal(gates: Gates, a: Bus, b: Bus) -> NodeId:
    if number(a + b) is not None:
        return ONE if a == b else ZERO
    return arithmetic.equal(gates, *_compared(a, b))


def less(gates: Gates, a: Bus, b: Bus, signed: bool) -> NodeId:
    x, y = number(a, signed), number(b, signed)
    if x is not None and y is not None:
        return ONE if x < y else ZERO
    signed = signed and (a[-1], b[-1]) != (ZERO, ZERO)
    a, b = _compared(a, b)
    if signed:  # inverting the signs puts the negative numbers first
        a, b = ((*bits[:-1], gates.not_(bits[-1])) for bits in (a, b))
    return arithmetic.less(gates, a, b)


def _compared(a: Bus, b: Bus) -> tuple[Bus, Bus]:
    has_sign = (a[-1], b[-1]) != (ZERO, ZERO)
    size = max(len(trimmed(a, has_sign)), len(trimmed(b, has_sign)))
    return a[:size], b[:size]
