"""The bins of the occupancy grid. A search spends most of its time asking them what overlaps.

Each bin keeps its items' bounds in four rows of bytes, so that one comparison tests them all.
A bound is measured from the bin's edge, plus one; 0 is anywhere before the bin.
"""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from lifecircuit.jit import lean_kernel
from lifecircuit.layout.db.records import BIN_CAPACITY, BIN_SHIFT, ROW_BYTES, Bin, Item

_SIDE = 1 << BIN_SHIFT
_U0, _U1, _V0, _V1 = range(4)


def _generate_within(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
    held, row, low, high = arguments
    word, vector = ir.IntType(64), ir.VectorType(ir.IntType(8), ROW_BYTES)

    def repeated(value: Any) -> Any:
        first = builder.insert_element(vector(None), builder.trunc(value, vector.element), word(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), ROW_BYTES)(None))

    offset = builder.add(builder.mul(row, word(ROW_BYTES)), word(Bin.dtype.fields["bounds"][1]))  # type: ignore[index]
    address = builder.inttoptr(
        builder.add(builder.ptrtoint(held, word), offset), vector.as_pointer()
    )
    above = builder.sub(builder.load(address, align=1), repeated(low))
    return builder.bitcast(
        builder.icmp_unsigned("<=", above, repeated(builder.sub(high, low))), word
    )


def _generate_lowest_bit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
    return builder.cttz(arguments[0], ir.IntType(1)(1))


# A bit for each item whose byte in a row is from `low` to `high`.
_within: Any = intrinsic(
    lambda _, held, row, low, high: (types.int64(held, *[types.int64] * 3), _generate_within)
)
lowest_bit: Any = intrinsic(lambda _, bits: (types.int64(types.int64), _generate_lowest_bit))


@lean_kernel
def _byte(place: int, number: int) -> int:
    return min(max(place - (number << BIN_SHIFT) + 1, 0), _SIDE)


@lean_kernel
def overlapping(held: Bin, row: int, column: int, u0: int, u1: int, v0: int, v1: int) -> int:
    """A bit for each item that overlaps a rectangle, in the first of the bins that they share."""
    left, top = _byte(u0, row), _byte(v0, column)
    bits = _within(held, _U0, left == 0, _byte(u1, row)) & _within(held, _U1, left, _SIDE)
    bits &= _within(held, _V0, top == 0, _byte(v1, column)) & _within(held, _V1, top, _SIDE)
    return bits & (1 << held.count) - 1


@lean_kernel
def insert(held: Bin, row: int, column: int, item: Item) -> bool:
    if held.count == BIN_CAPACITY:
        return False
    place, held.count = held.count, held.count + 1
    held.items[place] = item
    held.bounds[_U0, place], held.bounds[_U1, place] = _byte(item.u0, row), _byte(item.u1, row)
    held.bounds[_V0, place], held.bounds[_V1, place] = (
        _byte(item.v0, column),
        _byte(item.v1, column),
    )
    return True


@lean_kernel
def remove(held: Bin, place: int) -> None:
    held.count -= 1
    held.items[place] = held.items[held.count]
    for row in range(4):
        held.bounds[row, place] = held.bounds[row, held.count]
