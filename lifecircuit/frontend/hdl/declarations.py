"""Making the ports, wires, registers and memories that a module declares."""

from __future__ import annotations

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.expressions import Evaluator
from lifecircuit.frontend.hdl.values import Image, List, Mem, Number, Signal, fit_number
from lifecircuit.netlist.builder import MAX_MEMORY_BITS, MAX_WIDTH
from lifecircuit.netlist.nodes import Display
from lifecircuit.netlist.validate import SEGMENTS


def shape(evaluator: Evaluator, item: tree.Declarator) -> tuple[int, int]:
    """The number of elements and the bits in each: `x[8]` is 8 elements of 1 bit."""
    if len(item.sizes) > 2:
        raise LifeCircuitError(
            f"`{item.name.text}` has more than two sizes",
            item.name.span,
            "write `name[width]` or `name[elements][width]`",
        )
    sizes = [evaluator.integer(size) for size in item.sizes]
    for size, node in zip(sizes, item.sizes, strict=True):
        if size < 1:
            raise LifeCircuitError(
                f"`{item.name.text}` has a size of {size}", node.span, "a size must be 1 or more"
            )
    count, stride = (*sizes, 1, 1)[:2]
    return count, stride


def bus_shape(evaluator: Evaluator, item: tree.Declarator) -> tuple[int, int]:
    """The bits in all, and the bits in each element."""
    count, stride = shape(evaluator, item)
    if count * stride > MAX_WIDTH:
        raise LifeCircuitError(
            f"`{item.name.text}` is wider than {MAX_WIDTH} bits", item.name.span, "make it narrower"
        )
    return count * stride, stride


def bit_names(name: str, width: int, stride: int) -> list[str]:
    if stride > 1:
        return [f"{name}[{bit // stride}][{bit % stride}]" for bit in range(width)]
    return [f"{name}[{bit}]" for bit in range(width)] if width > 1 else [name]


def declare_register(evaluator: Evaluator, item: tree.Declarator, name: str) -> Signal:
    width, stride = bus_shape(evaluator, item)
    given = evaluator.constant(item.value) if item.value else Number(0)
    if isinstance(given, Image):
        given = evaluator.context.words(given, stride, width // stride)
    if isinstance(given, List):
        words = _start_words(item, given, width // stride, stride)
        start = sum(word << index * stride for index, word in enumerate(words))
    else:
        start = fit_number(given, width, f"`{item.name.text}`", item.name.span)
    evaluator.context.builder.span = item.name.span
    return Signal.whole(evaluator.context.builder.register(name, width, start), stride)


def declare_memory(evaluator: Evaluator, item: tree.Declarator) -> Mem:
    words, width = shape(evaluator, item)
    if len(item.sizes) != 2 or words * width > MAX_MEMORY_BITS:
        raise LifeCircuitError(
            f"the memory `{item.name.text}` needs two sizes, "
            f"and may hold up to {MAX_MEMORY_BITS:,} bits",
            item.name.span,
            f"write `mem {item.name.text}[words][width];`",
        )
    evaluator.context.budget.spend(words + words * width // 8, item.name.span)
    given = evaluator.listing(item.value, width, words) if item.value else List(())
    name = evaluator.context.unique(evaluator.scope.prefix + item.name.text)
    evaluator.context.builder.span = item.name.span
    evaluator.context.builder.memory(name, width, _start_words(item, given, words, width))
    return Mem(name, words, width)


def declare_display(evaluator: Evaluator, show: tree.Show, output: Signal) -> Display:
    width, kind = len(output.bits), show.kind.text
    if kind == "segments" and show.columns is None:
        unit, columns, hint = SEGMENTS, 0, "a digit is 7 bits; `segments(value)` makes them"
    elif kind == "pixels":
        default = output.stride if output.stride > 1 else width
        unit = columns = evaluator.integer(show.columns) if show.columns else default
        hint = "every row must be full"
    else:
        raise LifeCircuitError(
            "there is no such display", show.kind.span, "write `segments` or `pixels(columns)`"
        )
    if unit < 1 or width % unit:
        raise LifeCircuitError(
            f"the {width} bits of `{show.output.text}` do not divide into groups of {unit}",
            show.span,
            hint,
        )
    return Display(show.output.text, kind, columns)


def _start_words(item: tree.Declarator, given: List, count: int, width: int) -> list[int]:
    name, span = item.name.text, item.name.span
    numbers = [word for word in given.items if isinstance(word, Number)]
    if len(given.items) > count or len(numbers) < len(given.items):
        raise LifeCircuitError(
            f"`{name}` has {count} words, but its list of {len(given.items)} start values "
            + ("is too long" if len(given.items) > count else "has lists inside it"),
            span,
            "give at most one number for each word",
        )
    words = [fit_number(word, width, f"`{name}[{i}]`", span) for i, word in enumerate(numbers)]
    return words + [0] * (count - len(words))
