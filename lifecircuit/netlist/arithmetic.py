"""Adders, comparators and shifters, with as few ANDs as possible: in Life, ANDs are the cost."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

from lifecircuit.netlist.gates import ONE, ZERO, Gates, extend
from lifecircuit.netlist.nodes import Bus, NodeId, Op


def add(gates: Gates, terms: Sequence[Bus], offset: int, width: int) -> Bus:
    """The low bits of the sum of `terms` and `offset`, added up column by column.

    Two terms make a ripple adder. A carry-in, or a count of single bits, wastes no adder.
    """
    columns: list[deque[NodeId]] = [deque() for _ in range(width + 1)]
    for term in terms:
        for position, bit in enumerate(term[:width]):
            if bit == ONE:
                offset += 1 << position
            elif bit != ZERO:
                columns[position].append(bit)
    for position, column in enumerate(columns[:width]):
        if offset >> position & 1:
            column.appendleft(ONE)
        while len(column) > 1:
            a, b = column.popleft(), column.popleft()
            c = column.popleft() if column else ZERO
            partial = gates.xor(a, b)
            column.append(gates.xor(partial, c))
            both = gates.and_(a, b)
            carry = gates.or_(both, c if a == ONE else gates.and_(partial, c))
            columns[position + 1].append(carry)
    return tuple(column[0] if column else ZERO for column in columns[:width])


def multiply(gates: Gates, a: Bus, b: Bus, width: int) -> Bus:
    rows = [
        (ZERO,) * shift + tuple(gates.and_(bit, line) for bit in a[: width - shift])
        for shift, line in enumerate(b[:width])
    ]
    return add(gates, rows, 0, width)


def multiply_signed(gates: Gates, a: Bus, b: Bus, width: int) -> Bus:
    """A sign bit has a negative weight, and -x is ~x - 1 (Baugh and Wooley)."""
    rows, offset = [], 0
    for shift, line in enumerate(b[:width]):
        row = [ZERO] * shift
        for position, bit in enumerate(a[: width - shift]):
            row.append(gates.and_(bit, line))
            if (position == len(a) - 1) != (shift == len(b) - 1):
                row[-1] = gates.not_(row[-1])
                offset -= 1 << shift + position
        rows.append(tuple(row))
    return add(gates, rows, offset, width)


def negated_if(gates: Gates, negative: NodeId, bits: Bus) -> Bus:
    return add(gates, [tuple(gates.xor(bit, negative) for bit in bits), (negative,)], 0, len(bits))


def divide(gates: Gates, a: Bus, b: Bus) -> tuple[Bus, Bus]:
    """Long division. With `b` at 0, every bit of the quotient is on and the remainder is `a`."""
    while len(b) > 1 and b[-1] == ZERO:
        b = b[:-1]
    quotient: Bus = ()
    rest: Bus = ()
    for bit in reversed(a):
        rest = (bit, *rest)
        size = min(len(rest), len(b) + 1)  # what is left is below `b`, unless that is 0
        low = rest[:size]
        trial = add(gates, [low, tuple(map(gates.not_, extend(b, size)))], 1, size + 1)
        fits = gates.and_(trial[size], gates.not_(gates.reduce(Op.OR, b[size:])))
        rest = tuple(gates.mux(fits, x, y) for x, y in zip(low, trial, strict=False))
        quotient = (fits, *quotient)
    zero = gates.not_(gates.reduce(Op.OR, b))
    return quotient, rest[: len(b)] + tuple(gates.and_(zero, bit) for bit in a[len(b) :])


def divide_signed(gates: Gates, a: Bus, b: Bus) -> tuple[Bus, Bus]:
    """Round down, as Python does. With `b` at 0, the quotient is -1 and the remainder is `a`."""
    whole, rest = divide(gates, negated_if(gates, a[-1], a), negated_if(gates, b[-1], b))
    width, nonzero = max(len(a), len(b)), gates.reduce(Op.OR, b)
    differ = gates.xor(a[-1], b[-1])
    inexact = gates.reduce(Op.OR, rest)
    # Below zero, an exact quotient is ~q + 1, and any other rounds down to ~q.
    flipped = tuple(gates.xor(bit, differ) for bit in (*whole, ZERO))
    quotient = add(gates, [flipped, (gates.and_(differ, gates.not_(inexact)),)], 0, len(flipped))
    rounded = gates.and_(differ, inexact)
    step = tuple(gates.and_(rounded, bit) for bit in b + b[-1:] * (width - len(b)))
    remainder = add(gates, [negated_if(gates, a[-1], extend(rest, width)), step], 0, width)
    return tuple(gates.or_(bit, gates.not_(nonzero)) for bit in quotient), remainder


def equal(gates: Gates, a: Bus, b: Bus) -> NodeId:
    return gates.reduce(Op.AND, (gates.not_(gates.xor(x, y)) for x, y in zip(a, b, strict=True)))


def less(gates: Gates, a: Bus, b: Bus) -> NodeId:
    """The borrow of `a - b`."""
    borrow = ZERO
    for x, y in zip(map(gates.not_, a), b, strict=True):
        if ONE in (x, y):
            borrow = gates.or_(gates.and_(x, y), borrow)
        else:
            borrow = gates.or_(gates.and_(x, y), gates.and_(gates.or_(x, y), borrow))
    return borrow


def shift(gates: Gates, bits: Bus, amount: Bus, left: bool, filler: NodeId = ZERO) -> Bus:
    """A barrel shifter that keeps the width of `bits`."""
    width = len(bits)
    stages = (width - 1).bit_length()
    for stage, line in enumerate(amount[:stages]):
        step = 1 << stage
        moved = ((filler,) * step + bits)[:width] if left else bits[step:] + (filler,) * step
        bits = tuple(gates.mux(line, a, b) for a, b in zip(bits, moved, strict=True))
    in_range = gates.not_(gates.reduce(Op.OR, amount[stages:]))
    return tuple(gates.mux(in_range, filler, bit) for bit in bits)


def one_of(gates: Gates, choices: Sequence[tuple[NodeId, NodeId]]) -> NodeId:
    """The bit beside the condition that is on. At most one is; if none is, any result will do."""
    conditions: dict[NodeId, list[NodeId]] = {}
    for condition, bit in choices:
        conditions.setdefault(bit, []).append(condition)
    if len(conditions) == 1:
        return choices[0][1]
    if len(conditions) == 2:
        (high, when), (low, _) = sorted(conditions.items(), key=lambda entry: len(entry[1]))
        return gates.mux(gates.reduce(Op.OR, when), low, high)
    with gates.folding():
        terms = [gates.and_(gates.reduce(Op.OR, when), bit) for bit, when in conditions.items()]
        return gates.reduce(Op.OR, terms)
