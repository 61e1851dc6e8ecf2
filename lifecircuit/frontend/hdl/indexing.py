"""`x[i]` and `x[high:low]`, on signals, constants, lists and memories."""

from __future__ import annotations

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.context import Context
from lifecircuit.frontend.hdl.limits import MAX_NUMBER_BITS
from lifecircuit.frontend.hdl.values import (
    SIGNED,
    BusValue,
    ImageValue,
    List,
    Mem,
    Number,
    Scalar,
    Value,
    as_signal,
    check_width,
    common_format,
    element_format,
    signed_width,
    width_of,
)
from lifecircuit.netlist.formats import PLAIN
from lifecircuit.netlist.gates import ZERO, extend
from lifecircuit.netlist.nodes import Bus
from lifecircuit.netlist.tables import look_up, select, select_word


def index_value(context: Context, base: Value, position: Scalar, node: tree.Index) -> Value:
    builder = context.builder
    builder.span = node.span
    if isinstance(base, ImageValue):
        base = context.words(base)
    if isinstance(base, Mem):
        return BusValue.whole(
            builder.read(base.name, address(base, position, node)), format=base.format
        )
    if isinstance(position, Number):
        if isinstance(base, List):
            check_index(position.value, len(base.items), node)
            return base.items[position.value]
        word = slice_value(base, position.value, position.value, node)
        if isinstance(word, Number):
            return word
        return BusValue.whole(word.bits, format=element_format(word.format))
    with builder.folding():
        if isinstance(base, List):
            return _table(context, base, position.bits, node)
        signal = as_signal(base, node.base.span)
        if signal.stride == 1:
            bits: Bus = (select(builder, position.bits, signal.bits),)
        else:
            bits = select_word(builder, position.bits, elements(signal))
        return BusValue.whole(bits, format=element_format(signal.format))


def slice_value(base: Scalar, high: int, low: int, node: tree.Index | tree.Slice) -> Scalar:
    """A slice of an array picks whole elements."""
    if high < low:
        raise LifeCircuitError(
            f"the slice [{high}:{low}] is backwards", node.span, f"write [{low}:{high}]"
        )
    count = MAX_NUMBER_BITS if isinstance(base, Number) else len(base.bits) // base.stride
    check_index(low, count, node)
    check_index(high, count, node)
    if isinstance(base, Number):
        width = high - low + 1
        return Number(base.value >> low & (1 << width) - 1, width)
    bits = base.bits[low * base.stride : (high + 1) * base.stride]
    return BusValue.whole(bits, base.stride, base.format if base.format.element else PLAIN)


def elements(signal: BusValue) -> list[Bus]:
    starts = range(0, len(signal.bits), signal.stride)
    return [signal.bits[start : start + signal.stride] for start in starts]


def address(memory: Mem, position: Scalar, node: tree.Index) -> Bus:
    """Wide enough for every word, and no wider than it must be, so that equal addresses match."""
    bits = as_signal(position, node.position.span).bits
    used = max((index + 1 for index, bit in enumerate(bits) if bit != ZERO), default=1)
    return extend(bits, max(used, (memory.words - 1).bit_length()))


def check_index(position: int, count: int, node: tree.Index | tree.Slice) -> None:
    if not 0 <= position < count:
        what = f"`{node.base.text}`" if isinstance(node.base, tree.Identifier) else "this value"
        hint = f"its indices run from 0 to {count - 1}" if count else "it is empty"
        raise LifeCircuitError(f"the index {position} is outside {what}", node.span, hint)


def _table(context: Context, table: List, position: Bus, node: tree.Index) -> BusValue:
    """A table with a negative number in it is signed."""
    numbers = [item for item in table.items if isinstance(item, Number)]
    if not numbers or len(numbers) < len(table.items):
        raise LifeCircuitError(
            "a signal can index only a list of numbers",
            node.span,
            "use a constant index, or make the list flat",
        )
    words = [number.value for number in numbers]
    signed = min(words) < 0
    width = signed_width(*words) if signed else max(map(width_of, numbers))
    check_width(width, node.span)
    context.budget.spend(width * len(numbers), node.span)
    bits = look_up(context.builder, position, words, width)
    if signed:
        return BusValue.whole(bits, format=SIGNED)
    needed = max(n.value.bit_length() if n.exact else width_of(n) for n in numbers)
    return BusValue(bits, width, needed, format=common_format(numbers))
