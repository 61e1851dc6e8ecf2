"""Faults that must be found before Yosys optimises, because it would hide them."""

from __future__ import annotations

from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.yosys.modules import BUFFER, CONSTANTS, Bit, Cell, Module, Port
from lifecircuit.netlist.builder import MAX_MEMORY_BITS

TRISTATE_HINT = "a glider stream is 0 or 1: use separate inputs and outputs, and a multiplexer"
_BITWISE = ("$not", "$pos", "$and", "$or", "$xor", "$xnor", "$mux", "$pmux")


def check_outline(module: Module) -> None:
    for memory in module.memories:
        check_memory_size(memory.name, memory.width * memory.size, memory.span)
    for port in module.ports:
        if port.direction == "inout" or "z" in port.bits:
            raise tristate_port(port)
    if not any(port.direction == "output" for port in module.ports):
        raise LifeCircuitError(
            "the circuit has no outputs", module.span, "compile the design, not its test bench"
        )


def tristate_port(port: Port) -> LifeCircuitError:
    return LifeCircuitError(f"`{port.name}` is a tri-state port", port.span, TRISTATE_HINT)


def check_drivers(module: Module) -> None:
    # Only what matters is checked: two `always` blocks may well share a loop variable.
    live = live_nets(module)
    cells = [cell for cell in module.cells if live.intersection(_driven(cell))]
    drivers: dict[Bit, Span] = {
        bit: port.span for port in module.ports if port.direction == "input" for bit in port.bits
    }
    for cell in cells:
        for bit in _driven(cell):
            if bit in drivers and bit in live:
                raise _two_drivers(module, cell, bit, drivers[bit])
            drivers[bit] = cell.span
    _check_loops(module, cells)
    for cell in module.cells:
        if cell.type == BUFFER and cell.pin("Y")[0] in CONSTANTS:
            raise LifeCircuitError(
                "a port that is tied to a constant has a second driver",
                cell.span,
                "give it a value in one place only",
            )


def check_memory_size(name: str, bits: int, span: Span) -> None:
    if bits > MAX_MEMORY_BITS:
        raise LifeCircuitError(
            f"the memory `{name}` has {bits:,} bits",
            span,
            f"use at most {MAX_MEMORY_BITS:,} bits in one memory",
        )


def _check_loops(module: Module, cells: list[Cell]) -> None:
    """Yosys would turn a ring of inverters into a constant.

    A word may feed its own higher bits, so loops through adders and the like are found later.
    """
    sources: dict[Bit, list[Bit]] = {}
    places: dict[Bit, Span] = {}
    for cell in cells:
        result = cell.pins.get("Y", ())
        for index, bit in enumerate(result):
            if len(result) == 1 or cell.type in _BITWISE:
                sources[bit] = sources_of(cell, index)
            places[bit] = cell.span
    try:
        TopologicalSorter(sources).prepare()
    except CycleError as error:
        loop, names = error.args[1][:0:-1], module.bit_names()
        named = [bit for bit in loop if bit in names] or loop[:1]
        spans = [places[bit] for bit in loop if not is_vague(module, places[bit])]
        spans = spans or declared_at(module, named[0])[:1] or [module.span]
        chain = [names.get(bit, f"net {bit}") for bit in (*named, named[0])]
        raise LifeCircuitError(
            f"combinational loop: `{chain[0]}` depends on itself ({' <- '.join(chain)})",
            list({str(span): span for span in spans}.values()),
            "pass one of these signals through a register",
        ) from None


def sources_of(cell: Cell, column: int) -> list[Bit]:
    """The nets that one bit of a cell's result may follow."""
    if cell.type not in _BITWISE:
        return inputs_of(cell)
    cases = cell.pins.get("B", ())
    data = cases[column :: len(cell.pins["Y"])] if "S" in cell.pins else cases[column : column + 1]
    return [*cell.pins.get("A", ())[column : column + 1], *data, *cell.pins.get("S", ())]


def _driven(cell: Cell) -> list[Bit]:
    return [bit for pin in cell.outputs for bit in cell.pins[pin] if isinstance(bit, int)]


def inputs_of(cell: Cell) -> list[Bit]:
    return [bit for pin, bits in cell.pins.items() if pin not in cell.outputs for bit in bits]


def live_nets(module: Module) -> set[Bit]:
    """The nets that reach an output or a memory."""
    pending = [bit for port in module.ports if port.direction == "output" for bit in port.bits]
    drivers: dict[Bit, list[Cell]] = {}
    for cell in module.cells:
        if not cell.outputs:
            pending += inputs_of(cell)
        for bit in _driven(cell):
            drivers.setdefault(bit, []).append(cell)
    live: set[Bit] = set()
    visited: set[int] = set()
    while pending:
        bit = pending.pop()
        live.add(bit)
        for cell in drivers.pop(bit, ()):
            if id(cell) not in visited:
                visited.add(id(cell))
                pending += inputs_of(cell)
    return live


def is_vague(module: Module, span: Span) -> bool:
    """Whether a cell had no place of its own."""
    return replace(span, instance="") == module.span


def declared_at(module: Module, bit: Bit) -> list[Span]:
    return [wire.span for wire in module.wires if bit in wire.bits and wire.span != module.span]


def _two_drivers(module: Module, cell: Cell, bit: Bit, other: Span) -> LifeCircuitError:
    # Yosys records no place for a plain `assign`, so the declaration stands in.
    places = [span for span in (other, cell.span) if not is_vague(module, span)]
    places += declared_at(module, bit)[: 2 - len(places)]
    return LifeCircuitError(
        f"`{module.bit_names().get(bit, 'a signal')}` has two drivers",
        sorted(set(places), key=lambda span: (span.file, span.line, span.column)) or module.span,
        "give it a value in one place only",
    )
