"""Making the ports, wires, registers and memories that a module declares."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.expressions import Evaluator
from lifecircuit.frontend.hdl.habits import hint_for_name
from lifecircuit.frontend.hdl.values import (
    SIGNED,
    BusValue,
    ImageValue,
    List,
    Mem,
    Number,
    fit_number,
)
from lifecircuit.netlist.builder import MAX_MEMORY_BITS, MAX_WIDTH
from lifecircuit.netlist.formats import PLAIN, Format


class Shape(NamedTuple):
    width: int  # the bits in all
    stride: int  # the bits in each element
    format: Format


def bus_shape(evaluator: Evaluator, item: tree.Declarator) -> Shape:
    sizes, form = _sizes(evaluator, item)
    count, stride = (*sizes, 1, 1)[:2]
    if count * stride > MAX_WIDTH:
        raise LifeCircuitError(
            f"`{item.name.text}` is wider than {MAX_WIDTH} bits",
            item.name.span,
            "make it narrower; a `mem` can be larger",
        )
    array = len(sizes) == 2 and form != PLAIN
    return Shape(count * stride, stride, replace(form, element=stride) if array else form)


def _sizes(evaluator: Evaluator, item: tree.Declarator) -> tuple[list[int], Format]:
    """An enum gives the last size."""
    sizes = [evaluator.integer(size) for size in item.sizes]
    for size, node in zip(sizes, item.sizes, strict=True):
        if size < 1:
            raise LifeCircuitError(
                f"`{item.name.text}` has a size of {size}", node.span, "a size must be 1 or more"
            )
    form = PLAIN
    if item.type and item.type.text == "signed":
        if not sizes:
            hint = f"write `signed {item.name.text}[8]`"
            raise LifeCircuitError("a signed value needs a width", item.name.span, hint)
        form = SIGNED
    elif item.type:
        member = _first_member(evaluator, item.type)
        sizes, form = [*sizes, member.width], member.format
    if len(sizes) > 2:
        raise LifeCircuitError(
            f"`{item.name.text}` has more than two sizes",
            item.name.span,
            "write `name[width]` or `name[elements][width]`; an enum gives the width itself",
        )
    return sizes, form


def _first_member(evaluator: Evaluator, name: tree.Identifier) -> Number:
    symbol = evaluator.scope.find(name.text)
    if symbol and isinstance(symbol.value, List) and symbol.value.items:
        first = symbol.value.items[0]
        if isinstance(first, Number) and first.format.names:
            return first
    hint = "a type is `signed` or the name of an enum; or is a `,` or `;` missing after it?"
    raise LifeCircuitError(f"unknown type `{name.text}`", name.span, hint_for_name(name.text, hint))


def bit_names(name: str, width: int, stride: int) -> list[str]:
    if stride > 1:
        return [f"{name}[{bit // stride}][{bit % stride}]" for bit in range(width)]
    return [f"{name}[{bit}]" for bit in range(width)] if width > 1 else [name]


def declare_register(evaluator: Evaluator, item: tree.Declarator, name: str) -> BusValue:
    """One that starts at a member of an enum has that type, unless it is given another shape."""
    width, stride, form = bus_shape(evaluator, item)
    given = evaluator.constant(item.value) if item.value else List(())
    member = isinstance(given, Number) and given.format.names and given
    if member and not item.type and (not item.sizes or (width, stride) == (member.width, 1)):
        width, form = member.width, member.format
    stride = width if form != PLAIN and not form.element else stride
    if isinstance(given, ImageValue):
        given = evaluator.context.words(given, stride, width // stride)
    _judge_enums(evaluator, item, form, given)
    if isinstance(given, List):
        words = _start_words(item, given, width // stride, stride, form)
        start = sum(word << index * stride for index, word in enumerate(words))
    else:
        signed = form.signed and not form.element
        start = fit_number(given, width, f"`{item.name.text}`", item.name.span, signed)
    evaluator.context.builder.span = item.name.span
    bits = evaluator.context.builder.register(name, width, start)
    return BusValue.whole(bits, stride if form == PLAIN else form.element or 1, form)


def declare_memory(evaluator: Evaluator, item: tree.Declarator, stored: bool) -> Mem:
    sizes, form = _sizes(evaluator, item)
    if len(sizes) != 2 or sizes[0] * sizes[1] > MAX_MEMORY_BITS:
        raise LifeCircuitError(
            f"the memory `{item.name.text}` needs two sizes, "
            f"and may hold up to {MAX_MEMORY_BITS:,} bits",
            item.name.span,
            f"write `mem {item.name.text}[words][width];`",
        )
    words, width = sizes
    context = evaluator.context
    context.budget.spend(words + words * width // 8, item.name.span)
    given = evaluator.listing(item.value, width, words) if item.value else List(())
    _judge_enums(evaluator, item, form, given)
    name = context.unique(evaluator.scope.prefix + item.name.text)
    context.builder.span = item.name.span
    context.builder.memory(name, width, _start_words(item, given, words, width, form), stored)
    return Mem(name, words, width, form)


def _judge_enums(
    evaluator: Evaluator, item: tree.Declarator, form: Format, given: Number | List
) -> None:
    starts = given.items if isinstance(given, List) else (given,)
    numbers = (start for start in starts if isinstance(start, Number))
    evaluator.context.slips.judge_enums(item.name.span, form, *numbers)


def _start_words(
    item: tree.Declarator, given: List, count: int, width: int, form: Format
) -> list[int]:
    """Those not given are 0, or the first member of an enum."""
    name, span = item.name.text, item.name.span
    numbers = [word for word in given.items if isinstance(word, Number)]
    if len(given.items) > count or len(numbers) < len(given.items):
        raise LifeCircuitError(
            f"`{name}` has {count} words, but its list of {len(given.items)} start values "
            + ("is too long" if len(given.items) > count else "has lists inside it"),
            span,
            "give at most one number for each word",
        )
    words = [
        fit_number(n, width, f"`{name}[{i}]`", span, form.signed) for i, n in enumerate(numbers)
    ]
    return words + [form.names[0][1] if form.names else 0] * (count - len(words))
