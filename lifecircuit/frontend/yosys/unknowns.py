"""Values that Verilog leaves unknown and a pattern cannot: each is decided here, and reported."""

from __future__ import annotations

from dataclasses import replace

from lifecircuit.diagnostics import Span, warn
from lifecircuit.frontend.starts import warn_of_chosen_starts
from lifecircuit.frontend.yosys.checks import live_nets
from lifecircuit.frontend.yosys.draft import Draft
from lifecircuit.frontend.yosys.modules import STORED, Bit, Bits, Cell, number

_COMPARISONS = {"$eq": "0", "$eqx": "0", "$ne": None, "$nex": "1"}  # and what an x makes of them


def settle_starts(draft: Draft) -> None:
    """Give every flip-flop a start value, since Yosys takes a missing one as leave to choose."""
    starts = draft.module().starts()
    clocked = [cell for cell in draft.cells if "latch" not in cell.type.lower()]
    states: set[Bit] = {b for cell in clocked for b in cell.pins.get("Q", ()) if isinstance(b, int)}
    inputs = {bit for port in draft.ports_of("input") for bit in port.bits}
    for bit, mark in starts.items():
        if isinstance(bit, int) and bit not in draft.drivers and bit not in inputs | states:
            draft.assign((bit,), (mark,))  # a `reg` that only has a start value
    missing = (states & live_nets(draft.module())) - starts.keys()
    chosen: dict[str, Span | None] = {
        wire.name.removesuffix(STORED): wire.span
        for wire in draft.module().registers()
        if missing.intersection(wire.bits)
    }
    warn_of_chosen_starts(chosen | _unfilled_memories(draft), "give one with `initial`")
    for index, wire in enumerate(draft.wires):
        marks = [starts.get(bit, "0") if bit in states else "x" for bit in reversed(wire.bits)]
        draft.wires[index] = replace(wire, start="".join(marks) if set(marks) - {"x"} else "")
    draft.survey()


def _unfilled_memories(draft: Draft) -> dict[str, Span | None]:
    filled: dict[str, set[int]] = {}
    read = set()
    for cell in draft.cells:
        if cell.type.startswith("$meminit"):
            filled.setdefault(cell.memory, set()).update(filled_words(draft, cell))
        elif cell.type.startswith("$memrd"):
            read.add(cell.memory)
    return {
        memory.name: memory.span
        for memory in draft.module().memories
        if memory.name in read and len(filled.get(memory.name, ())) < memory.size
    }


def filled_words(draft: Draft, cell: Cell) -> range:
    """The addresses to which a `$meminit` gives start values."""
    bits = enumerate(cell.pins.get("ADDR", ()))
    first = sum(1 << column for column, bit in bits if draft.origin(bit) == "1")
    return range(first, first + number(cell.parameters.get("WORDS")))


def tie_open_outputs(draft: Draft) -> None:
    """An output that nothing drives is 0. Any other such signal is refused later, if it is read."""
    module = draft.module()
    inputs = {bit for port in draft.ports_of("input") for bit in port.bits}
    read = live_nets(module) - inputs - draft.drivers.keys()
    outputs = [(port.name, port.bits, port.span) for port in draft.ports_of("output")]
    outputs += [
        (wire.name, wire.bits, wire.span) for wire in draft.wires if wire.direction == "output"
    ]
    for name, bits, draft.span in outputs:
        columns = [i for i, bit in enumerate(bits) if isinstance(bit, int) and bit in read]
        if columns:
            loose = tuple(dict.fromkeys(bits[column] for column in columns))
            read.difference_update(loose)
            draft.assign(loose, ("0",) * len(loose))
            some = f"{len(columns)} of the {len(bits)} bits of " * (len(columns) < len(bits))
            so = "they are" if some and len(columns) > 1 else "it is"
            warn(f"nothing drives {some}the output `{name}`, so {so} 0", draft.span)
    draft.survey()


def decide_comparisons(draft: Draft) -> None:
    """No signal equals an x or z. Yosys would compare it with 0."""
    live: set[Bit] = set()
    for cell in [cell for cell in draft.cells if cell.type in _COMPARISONS]:
        columns = list(zip(*_operands(draft, cell), strict=True))
        known = [pair for pair in columns if not {"x", "z"} & set(pair)]
        if len(known) == len(columns):
            continue
        live = live or live_nets(draft.module())
        draft.span, results, outcome = cell.span, cell.pins["Y"], _COMPARISONS[cell.type]
        if cell.type.endswith("x") and all(a == b for a, b in columns if (a, b) not in known):
            outcome = None  # an x is identical to an x
        elif live.intersection(results):
            warn(
                "this compares with an x or z, which no signal ever equals",
                cell.span,
                "for wildcards, use `casez` and `?`",
            )
        draft.remove([cell])
        if outcome is None:
            a, b = zip(("0", "0"), *known, strict=True)
            widths = {"A_WIDTH": len(a), "B_WIDTH": len(b)}
            draft.add(cell.type, {**cell.parameters, **widths}, A=a, B=b, Y=results)
        else:
            draft.assign(results, (outcome, *["0"] * (len(results) - 1)))
    draft.survey()


def _operands(draft: Draft, cell: Cell) -> list[Bits]:
    width = max(len(cell.pins.get(pin, ())) for pin in "AB")
    return [tuple(map(draft.origin, cell.extended(pin, width))) for pin in "AB"]
