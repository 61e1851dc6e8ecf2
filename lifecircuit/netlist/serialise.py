"""Netlists as plain JSON values, to travel inside pattern files. `schemas` says how to add more."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated, Any

from msgspec import Meta

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.netlist.formats import Format
from lifecircuit.netlist.gates import MAX_NODES
from lifecircuit.netlist.nodes import (
    CORNERS,
    Bus,
    Display,
    Key,
    Keyboard,
    Memory,
    Netlist,
    NetlistNode,
    Op,
    Printer,
    ReadPort,
    Register,
    WritePort,
)
from lifecircuit.netlist.quoting import quotable
from lifecircuit.netlist.validate import validate
from lifecircuit.schemas import Count, JsonRow, Record, checked, plain, recast

_Buses = list[tuple[str, Bus]]  # pairs, because JSON objects need not keep the order of ports
# An op, a place, and how far back each input is: small numbers compress well.
_Node = Annotated[list[str | int], Meta(min_length=2)]


class _Place(JsonRow):
    file: str
    line: Count
    text: str
    instance: str = ""


class _Register(JsonRow):
    name: str
    state: Bus
    next: Bus
    start: int
    place: int


class _Memory(JsonRow):
    name: str
    width: int
    start: tuple[int, ...]
    reads: list[tuple[Bus, Bus]]
    writes: list[tuple[int, Bus, Bus]]
    place: int


class _Display(JsonRow):
    output: str
    kind: str
    columns: int
    corner: str = CORNERS[0]
    spells: str = ""


class _Format(JsonRow):
    name: str
    signed: bool
    names: tuple[tuple[str, int], ...]
    element: int


class _Key(JsonRow):
    key: str
    input: str
    value: int


class _Netlist(Record):
    name: str
    nodes: Annotated[list[_Node], Meta(max_length=MAX_NODES)]
    inputs: _Buses
    outputs: _Buses
    signals: _Buses
    registers: list[_Register]
    memories: list[_Memory]
    displays: list[_Display]
    places: list[_Place]  # counted from 1; 0 is no place
    stored: tuple[str, ...] = ()
    formats: tuple[_Format, ...] = ()
    keys: tuple[_Key, ...] = ()
    pace: int = 0
    printer: Printer | None = None
    keyboard: Keyboard | None = None
    screen: tuple[str, int] | None = None  # a memory, and its columns


def to_json(netlist: Netlist) -> dict[str, Any]:
    """A value for `json.dumps`."""
    places: dict[tuple[str, int, str, str], int] = {}
    numbers: dict[Span | None, int] = {None: 0}

    def place(span: Span | None) -> int:
        if span and span not in numbers:
            quoted = quotable(span)
            key = quoted.file, quoted.line, quoted.text, quoted.instance
            numbers[span] = places.setdefault(key, len(places) + 1)
        return numbers[span]

    def memory(m: Memory) -> _Memory:
        reads = [(port.address, port.data) for port in m.reads]
        writes = [(port.enable, port.address, port.data) for port in m.writes]
        return recast(m, _Memory, reads=reads, writes=writes, place=place(m.span))

    stored = recast(
        netlist,
        _Netlist,
        nodes=[
            [node.op.value, place(node.span), *(index - i for i in node.inputs)]
            for index, node in enumerate(netlist.nodes)
        ],
        inputs=list(netlist.inputs.items()),
        outputs=list(netlist.outputs.items()),
        signals=list(netlist.signals.items()),
        registers=[recast(r, _Register, place=place(r.span)) for r in netlist.registers],
        memories=[memory(m) for m in netlist.memories],
        displays=[recast(display, _Display) for display in netlist.displays],
        places=[_Place(*key) for key in places],
        stored=tuple(m.name for m in netlist.memories if m.stored),
        screen=(netlist.screen.name, netlist.screen.screen) if netlist.screen else None,
        formats=tuple(recast(form, _Format, name=name) for name, form in netlist.formats.items()),
        keys=tuple(recast(key, _Key) for key in netlist.keys),
    )
    return plain(stored)


def from_json(data: Any) -> Netlist:
    """Rebuild a netlist from what `json.loads` gave, trusting none of it."""
    try:
        netlist = _read(checked(data, _Netlist))
        validate(netlist)
    except ValueError as error:
        raise LifeCircuitError(
            f"the stored netlist is damaged: {error}", hint="compile the pattern again"
        ) from None
    return netlist


def _read(stored: _Netlist) -> Netlist:
    spans = [None, *(recast(place, Span) for place in stored.places)]

    def span(place: int) -> Span | None:
        if not 0 <= place < len(spans):
            raise ValueError("a source position is missing")
        return spans[place]

    def memory(m: _Memory) -> Memory:
        reads = tuple(ReadPort(*port) for port in m.reads)
        writes = tuple(WritePort(*port) for port in m.writes)
        is_stored = m.name in stored.stored
        found = recast(m, Memory, reads=reads, writes=writes, span=span(m.place), stored=is_stored)
        name, columns = stored.screen or ("", 0)
        return replace(found, screen=columns * (name == m.name))

    rows = checked([(*row[:2], row[2:]) for row in stored.nodes], list[tuple[Op, int, Bus]])
    return recast(
        stored,
        Netlist,
        nodes=tuple(
            NetlistNode(op, tuple(index - back for back in inputs), span(place))
            for index, (op, place, inputs) in enumerate(rows)
        ),
        inputs=dict(stored.inputs),
        outputs=dict(stored.outputs),
        signals=dict(stored.signals),
        registers=tuple(recast(r, Register, span=span(r.place)) for r in stored.registers),
        memories=tuple(memory(m) for m in stored.memories),
        displays=tuple(recast(display, Display) for display in stored.displays),
        formats={form.name: recast(form, Format) for form in stored.formats},
        keys=tuple(recast(key, Key) for key in stored.keys),
    )
