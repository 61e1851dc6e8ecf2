"""Adders, comparators and shifters, with as few ANDs as possible: in Life, ANDs are the cost."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

from lifecircuit.netlist.gates import ONE, ZERO, Gates, constant, extend
from lifecircuit.netlist.nodes import Bus, NodeId, Op
from lifecircuit.netlist.operations import Product, Reduction, Sum

_NARROW = 3  # bits; many terms as short as this are added up column by column
_LONGEST_CHAIN = 8  # rows of a product; more are added up in halves, which work at the same time
_LEAST_REDUCED = 3  # bits


def add(gates: Gates, terms: Sequence[Bus], offset: int, width: int) -> Bus:
    """The low bits of the sum of `terms` and `offset`.

    Words go through ripple adders one after another, as they would on one lane: the proof can then
    match a serial adder's carries with these. A single bit is a carry in, and wastes no adder.
    """
    rows = [extend(term, width) for term in terms if set(term[:width]) - {ZERO, ONE}]
    fixed = (term[:width] for term in terms if not set(term[:width]) - {ZERO, ONE})
    offset += sum((bit == ONE) << position for term in fixed for position, bit in enumerate(term))
    singles = [row[0] for row in rows if set(row[1:]) <= {ZERO}]
    rows = [row for row in rows if set(row[1:]) - {ZERO}]
    narrow = [row for row in rows if width - row.count(ZERO) <= _NARROW]
    if len(narrow) > 2 or len(singles) > len(rows) + 1:
        others = [row for row in rows if row not in narrow]
        if not others:
            return _by_columns(gates, [*narrow, *zip(singles)], offset, width)
        rows, singles = [*others, _by_columns(gates, [*narrow, *zip(singles)], 0, width)], []
    offset %= 1 << width
    if offset + len(singles) < len(rows):
        singles += [ONE] * offset
    elif offset:
        rows.append(constant(offset, width))
    while len(singles) >= max(len(rows), 1):
        rows.append(extend((singles.pop(0),), width))
    total = rows[0] if rows else (ZERO,) * width
    for row in rows[1:]:
        total = _ripple(gates, total, row, singles.pop(0) if singles else ZERO)
    return total


def _full_adder(gates: Gates, a: NodeId, b: NodeId, c: NodeId) -> tuple[NodeId, NodeId]:
    a, b, c = sorted((a, b, c), key=lambda bit: bit != ONE)
    partial = gates.xor(a, b)
    carry = gates.or_(gates.and_(a, b), c if a == ONE else gates.and_(partial, c))
    return gates.xor(partial, c), carry


def _ripple(gates: Gates, a: Bus, b: Bus, carry: NodeId) -> Bus:
    total, carries = [], [carry]
    for x, y in zip(a, b, strict=True):
        bit, carry = _full_adder(gates, x, y, carry)
        total.append(bit)
        carries.append(carry)
    gates.operations.append(Sum(*map(gates.literals, (a, b, carries, total))))
    return tuple(total)


def _by_columns(gates: Gates, terms: Sequence[Bus], offset: int, width: int) -> Bus:
    columns: list[deque[NodeId]] = [deque() for _ in range(width + 1)]
    for term in terms:
        for position, bit in enumerate(term):
            if bit == ONE:
                offset += 1 << position
            elif bit != ZERO:
                columns[position].append(bit)
    for position, column in enumerate(columns[:width]):
        if offset >> position & 1:
            column.appendleft(ONE)
        while len(column) > 1:
            a, b = column.popleft(), column.popleft()
            bit, carry = _full_adder(gates, a, b, column.popleft() if column else ZERO)
            column.append(bit)
            columns[position + 1].append(carry)
    return tuple(column[0] if column else ZERO for column in columns[:width])


def _significant(bits: Bus) -> Bus:
    while bits and bits[-1] == ZERO:
        bits = bits[:-1]
    return bits


def multiply(gates: Gates, a: Bus, b: Bus, width: int) -> Bus:
    """One row for each bit of a constant operand, or else of the shorter one."""
    b, a = sorted(
        (_significant(b[:width]), _significant(a[:width])),
        key=lambda bits: (not set(bits) <= {ZERO, ONE}, len(bits)),
    )
    if len(b) > _LONGEST_CHAIN:
        half = len(b) // 2
        upper = multiply(gates, (ZERO,) * half + a, b[half:], width)
        return add(gates, [multiply(gates, a, b[:half], width), upper], 0, width)
    rows = [
        (ZERO,) * shift + tuple(gates.and_(bit, line) for bit in a[: width - shift])
        for shift, line in enumerate(b)
    ]
    first = len(gates.operations)
    product = add(gates, rows, 0, width)
    if len(b) > 2 and not set(b) <= {ZERO, ONE}:
        sums = tuple(row for row in gates.operations[first:] if isinstance(row, Sum))
        words = gates.literals(extend(a, width)), gates.literals(b), gates.literals(product)
        gates.operations[first:] = [Product(*words, sums)]
    return product


def multiply_signed(gates: Gates, a: Bus, b: Bus, width: int) -> Bus:
    """A sign bit has a negative weight, so its row is subtracted from the product of the rest."""
    if width <= min(len(a), len(b)):
        return multiply(gates, a, b, width)
    rows = [multiply(gates, a[:-1], b[:-1], width)]
    for signed, other in ((a, b + b[-1:] * width), (b, a[:-1])):
        row = (ZERO,) * (len(signed) - 1) + tuple(gates.and_(signed[-1], x) for x in other[:width])
        rows.append(tuple(map(gates.not_, extend(row, width))))
    return add(gates, rows, 2, width)


def negated_if(gates: Gates, negative: NodeId, bits: Bus) -> Bus:
    return add(gates, [tuple(gates.xor(bit, negative) for bit in bits), (negative,)], 0, len(bits))


def divide(gates: Gates, a: Bus, b: Bus) -> tuple[Bus, Bus]:
    """Long division. With `b` at 0, every bit of the quotient is on and the remainder is `a`."""
    b = _significant(b) or (ZERO,)
    quotient: Bus = ()
    rest: Bus = ()
    for bit in reversed(a):
        rest = (bit, *rest)
        size = min(len(rest), len(b) + 1)  # what is left is below `b`, unless that is 0
        low = rest[:size]
        trial = add(gates, [low, tuple(map(gates.not_, extend(b, size)))], 1, size + 1)
        fits = gates.and_(trial[size], gates.not_(reduce(gates, Op.OR, b[size:])))
        rest = tuple(gates.mux(fits, x, y) for x, y in zip(low, trial, strict=False))
        quotient = (fits, *quotient)
    zero = gates.not_(reduce(gates, Op.OR, b))
    return quotient, rest[: len(b)] + tuple(gates.and_(zero, bit) for bit in a[len(b) :])


def divide_signed(gates: Gates, a: Bus, b: Bus) -> tuple[Bus, Bus]:
    """Round down, as Python does. With `b` at 0, the quotient is -1 and the remainder is `a`."""
    whole, rest = divide(gates, negated_if(gates, a[-1], a), negated_if(gates, b[-1], b))
    width, nonzero = max(len(a), len(b)), reduce(gates, Op.OR, b)
    differ = gates.xor(a[-1], b[-1])
    inexact = reduce(gates, Op.OR, rest)
    # Below zero, an exact quotient is ~q + 1, and any other rounds down to ~q.
    flipped = tuple(gates.xor(bit, differ) for bit in (*whole, ZERO))
    quotient = add(gates, [flipped, (gates.and_(differ, gates.not_(inexact)),)], 0, len(flipped))
    rounded = gates.and_(differ, inexact)
    step = tuple(gates.and_(rounded, bit) for bit in b + b[-1:] * (width - len(b)))
    remainder = add(gates, [negated_if(gates, a[-1], extend(rest, width)), step], 0, width)
    return tuple(gates.or_(bit, gates.not_(nonzero)) for bit in quotient), remainder


def reduce(gates: Gates, op: Op, bits: Bus) -> NodeId:
    """AND, OR or XOR of the bits of one word."""
    result = gates.reduce(op, bits)
    if len(bits) >= _LEAST_REDUCED:
        word, whole = (gates.literals(bus, negated=op is Op.OR) for bus in (bits, (result,)))
        gates.operations.append(Reduction(word, whole, parity=op is Op.XOR))
    return result


def equal(gates: Gates, a: Bus, b: Bus) -> NodeId:
    same = tuple(gates.not_(gates.xor(x, y)) for x, y in zip(a, b, strict=True))
    return reduce(gates, Op.AND, same)


def less(gates: Gates, a: Bus, b: Bus) -> NodeId:
    """The borrow of `a - b`, which is the carry of `~a + b`."""
    a, borrows = tuple(map(gates.not_, a)), [ZERO]
    for x, y in zip(a, b, strict=True):
        passed = borrows[-1] if ONE in (x, y) else gates.and_(gates.or_(x, y), borrows[-1])
        borrows.append(gates.or_(gates.and_(x, y), passed))
    one, other, carries = map(gates.literals, (a, b, borrows))
    gates.operations.append(Sum(one, other, carries, (None,) * len(a)))
    return borrows[-1]


def shift(gates: Gates, bits: Bus, amount: Bus, left: bool, filler: NodeId = ZERO) -> Bus:
    """A barrel shifter that keeps the width of `bits`."""
    width = len(bits)
    stages = (width - 1).bit_length()
    for stage, line in enumerate(amount[:stages]):
        step = 1 << stage
        moved = ((filler,) * step + bits)[:width] if left else bits[step:] + (filler,) * step
        bits = tuple(gates.mux(line, a, b) for a, b in zip(bits, moved, strict=True))
    in_range = gates.not_(reduce(gates, Op.OR, amount[stages:]))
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
