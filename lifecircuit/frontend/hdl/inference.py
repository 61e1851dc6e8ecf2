"""What a module leaves unsaid: which new names are wires, how wide, and which are reassigned."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.hdl import totals, tree
from lifecircuit.frontend.hdl.expressions import Evaluator
from lifecircuit.frontend.hdl.scope import Scope, Symbol, in_dependency_order
from lifecircuit.frontend.hdl.targets import resolve_target
from lifecircuit.frontend.hdl.unroll import Placed
from lifecircuit.frontend.hdl.values import (
    SIGNED,
    BusValue,
    as_signal,
    as_signed,
    bounds,
    check_width,
    common_format,
    is_signed,
    signed_width,
)
from lifecircuit.netlist.formats import PLAIN, Format
from lifecircuit.netlist.gates import ZERO
from lifecircuit.netlist.nodes import NodeId

EvaluatorFor = Callable[[Scope], Evaluator]


class Driver(NamedTuple):
    """One `=`."""

    scope: Scope
    target: tree.Expression
    value: tree.Expression
    pick: int | tree.Identifier | None = None  # which output of the instance, if it is unpacked


def drivers(placed: Placed) -> Iterator[Driver]:
    """Those of the statement itself, not of its branches."""
    match placed.statement:
        case tree.Declaration(kind="wire", items=items):
            yield from (Driver(placed.scope, i.name, i.value) for i in items if i.value)
        case tree.Assignment(target=target, value=value):
            yield Driver(placed.scope, target, value)
        case tree.Unpacking(targets=targets, value=call, picks=picks):
            for target, pick in zip(targets, picks, strict=True):
                if not tree.is_ignored(target):
                    yield Driver(placed.scope, target, call, pick)


def declare_new_wires(block: Sequence[Placed]) -> Iterator[Symbol]:
    """Assigning to a new name makes a wire. Names outside loops come first."""
    for placed in sorted(block, key=lambda item: len(item.scope.prefix)):
        for scope, name, _, _ in drivers(placed):
            if isinstance(name, tree.Identifier) and not (
                tree.is_ignored(name) or scope.find(name.text)
            ):
                yield scope.home.declare(name, "wire")


def infer_shapes(
    unsized: Sequence[Symbol], block: Sequence[Placed], evaluator_for: EvaluatorFor
) -> Iterator[tuple[Symbol, BusValue, Driver | None]]:
    """Each wire with a value of its shape, and its driver if it has only one.

    The caller must give each wire its bits before it asks for the next.
    """
    sources: dict[Symbol, list[Driver]] = {symbol: [] for symbol in unsized}
    for driver in _all_drivers(block):
        if isinstance(driver.target, tree.Identifier):
            symbol = driver.scope.find(driver.target.text)
            if symbol and symbol in sources:
                sources[symbol].append(driver)
    increments = {symbol: _take_increments(symbol, given) for symbol, given in sources.items()}
    needs = {
        symbol: [
            read
            for driver in given + increments[symbol]
            for read in evaluator_for(driver.scope).reads(driver.value)
        ]
        for symbol, given in sources.items()
    }
    for symbol, given in sources.items():
        if len(given + increments[symbol]) > 1 and symbol in needs[symbol]:
            raise _needs_width(symbol)
    hint = (
        "pass one of these signals through a register; "
        "if no single bit depends on itself, declare a width: `wire name[width];`"
    )
    for symbol in in_dependency_order(needs, "combinational loop", hint):
        given = sources[symbol]
        if increments[symbol]:
            yield symbol, _total(symbol, given, increments[symbol], evaluator_for), None
        elif len(given) == 1 and not _needs_sign(evaluator_for(given[0].scope), given[0]):
            yield symbol, _value(evaluator_for(given[0].scope), given[0]), given[0]
        else:
            values = [_one_of_many(symbol, evaluator_for(each.scope), each) for each in given]
            yield symbol, _widest(symbol, values), None


def reassigned_bits(block: Sequence[Placed], evaluator_for: EvaluatorFor) -> set[NodeId]:
    """The wire bits that one statement assigns and a later one assigns again."""
    again: set[NodeId] = set()

    def assigned(statements: Sequence[Placed]) -> set[NodeId]:
        seen: set[NodeId] = set()
        for placed in statements:
            bits = set[NodeId]().union(*map(assigned, placed.blocks))
            for driver in drivers(placed):
                target = resolve_target(evaluator_for(driver.scope), driver.target, False)
                bits.update(bit for place in target.places for bit in place.signal.bits)
            again.update(seen & bits)
            seen |= bits
        return seen

    assigned(block)
    return again


def _take_increments(symbol: Symbol, given: list[Driver]) -> list[Driver]:
    """Remove each later `n = n + x + y` from `given`, and return drivers for its `x` and `y`."""
    terms, others = [], given[:1]
    for driver in given[1:]:
        match driver.value:
            case tree.Chain(operators=signs, items=(tree.Identifier(text=first), *rest)) if (
                first == symbol.name.text and set(signs) == {"+"}
            ):
                terms += [driver._replace(value=term) for term in rest]
            case _:
                others.append(driver)
    given[:] = others
    return terms


def _total(
    symbol: Symbol, starts: Sequence[Driver], added: Sequence[Driver], evaluator_for: EvaluatorFor
) -> BusValue:
    """Signed if it has a term that may be below 0."""

    def extent(driver: Driver) -> totals.Extent:
        evaluator = evaluator_for(driver.scope)
        if driver.pick is not None:
            return bounds(_value(evaluator, driver))
        return totals.extent(evaluator, driver.value)

    try:
        # Any of the additions may be left out.
        steps = [totals.either([(0, 0), extent(driver)]) for driver in added]
        least, most = totals.together([totals.either(map(extent, starts)), *steps])
    except totals.Unbounded:
        raise _needs_width(symbol) from None
    if least < 0 or any(low < 0 for low, _ in steps):
        return _shaped(symbol, signed_width(least, most), SIGNED)
    width = max(most.bit_length(), 1)
    # It is no narrower than its terms' own bits can add up to, where they have widths of their own.
    with suppress(LifeCircuitError):
        first = [_value(evaluator_for(driver.scope), driver) for driver in starts]
        later = [_value(evaluator_for(driver.scope), driver) for driver in added]
        filled = max((1 << v.significant) - 1 for v in first)
        filled += sum((1 << v.significant) - 1 for v in later)
        width = max(width, filled.bit_length(), *(len(value.bits) for value in first))
    return _shaped(symbol, width)


def _needs_sign(evaluator: Evaluator, driver: Driver) -> bool:
    value = driver.value
    return not evaluator.is_constant(value) and totals.is_negative_choice(evaluator, value)


def _one_of_many(symbol: Symbol, evaluator: Evaluator, driver: Driver) -> BusValue:
    if totals.is_negative_choice(evaluator, driver.value):
        return _shaped(symbol, signed_width(*totals.extent(evaluator, driver.value)), SIGNED)
    return _value(evaluator, driver)


def _shaped(symbol: Symbol, width: int, form: Format = PLAIN) -> BusValue:
    check_width(width, symbol.name.span)
    return BusValue.whole((ZERO,) * width, format=form)


def _widest(symbol: Symbol, values: Sequence[BusValue]) -> BusValue:
    if any(map(is_signed, values)):
        values = [as_signed(value, symbol.name.span) for value in values]
    widest = max(values, key=lambda value: len(value.bits))
    form = widest.format if widest.format.element else common_format(values)
    return BusValue.whole(widest.bits, widest.stride, form)


def _needs_width(symbol: Symbol) -> LifeCircuitError:
    return LifeCircuitError(
        f"`{symbol.name.text}` builds on its own value, so it needs a width",
        symbol.name.span,
        f"declare one, as in `wire {symbol.name.text}[8] = 0;`",
    )


def _all_drivers(block: Sequence[Placed]) -> Iterator[Driver]:
    for placed in block:
        yield from drivers(placed)
        for branch in placed.blocks:
            yield from _all_drivers(branch)


def _value(evaluator: Evaluator, driver: Driver) -> BusValue:
    if driver.pick is None:
        return as_signal(evaluator.scalar(driver.value), driver.value.span)
    assert isinstance(driver.value, tree.Call)
    return evaluator.results(driver.value).pick(driver.pick)
