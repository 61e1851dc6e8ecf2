"""The JSON that Yosys writes, checked and turned into typed modules."""

from __future__ import annotations

import functools
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.hierarchy import choose_top

Bit = int | str  # a net's number, or "0", "1", "x" or "z"
Bits = tuple[Bit, ...]  # least significant first
CONSTANTS = ("0", "1", "x", "z")
BUFFER = "$_BUF_"
# Attributes that we put on the ports of every module, to know them once it is flattened.
PORT_MARKS = {"input": "lifecircuit_input", "output": "lifecircuit_output"}
STORED = "#stored"  # ends the name of the state behind a `reg` with an asynchronous reset
_Kind = TypeVar("_Kind")
_PLACE = re.compile(r"(.+):([0-9]{1,9})(?:\.([0-9]{1,9})[-.0-9]*)?")
_INSTANCE = re.compile(r"\$flatten\\(.*?)\.\$")
_WRITE_AGAIN = "write the file with Yosys's `write_json`"


@dataclass(frozen=True, slots=True)
class Source:
    """A file of the user's, which Yosys knows by another name."""

    name: str
    lines: list[str]

    def span(self, line: int, column: int = 0) -> Span:
        if not 1 <= line <= len(self.lines):
            return Span(self.name)
        return Span(self.name, line, column, self.lines[line - 1])


@dataclass(frozen=True, slots=True)
class Wire:
    name: str
    bits: Bits
    start: str  # the `init` attribute, most significant bit first
    span: Span
    direction: str = ""  # if it was a port of an instance


@dataclass(frozen=True, slots=True)
class Port:
    name: str
    direction: str
    bits: Bits
    span: Span


@dataclass(frozen=True, slots=True)
class Cell:
    type: str
    pins: dict[str, Bits]
    outputs: tuple[str, ...]  # the pins that it drives
    parameters: Mapping[str, Any]
    span: Span

    def pin(self, name: str, width: int = 1) -> Bits:
        bits = self.pins.get(name, ())
        if len(bits) != width:
            raise LifeCircuitError(
                f"the pin {name} of a `{self.type}` has {len(bits)} bits, not {width}",
                self.span,
                _WRITE_AGAIN,
            )
        return bits

    def extended(self, operand: str, width: int) -> Bits:
        """An operand, cut or padded as its signedness asks."""
        bits = self.pins.get(operand, ())
        signed = bits and number(self.parameters.get(f"{operand}_SIGNED"))
        return (bits + (bits[-1] if signed else "0",) * width)[:width]

    @property
    def memory(self) -> str:
        return str(self.parameters.get("MEMID")).removeprefix("\\")


@dataclass(frozen=True, slots=True)
class MemoryShape:
    """A memory whose ports are still cells of their own."""

    name: str
    width: int
    size: int
    offset: int
    span: Span


@dataclass(frozen=True, slots=True)
class Module:
    name: str
    ports: tuple[Port, ...]
    cells: tuple[Cell, ...]
    wires: tuple[Wire, ...]  # the best names first: the user's own, high in the hierarchy
    memories: tuple[MemoryShape, ...]
    span: Span

    def bit_names(self) -> dict[Bit, str]:
        """A name from the source for each net that has one."""
        names: dict[Bit, str] = {}
        inputs = [port for port in self.ports if port.direction == "input"]
        named: list[Port | Wire] = [*inputs, *filter(is_named, self.wires)]
        for wire in named:
            name = wire.name.removesuffix(STORED)
            for index, bit in enumerate(wire.bits):
                names.setdefault(bit, f"{name}[{index}]" if len(wire.bits) > 1 else name)
        return names

    def registers(self) -> list[Wire]:
        """The `reg` behind each flip-flop: of a net's names, the deepest that is no input."""
        free = {bit for cell in self.cells for bit in cell.pins.get("Q", ())}
        found = []
        for wire in sorted(filter(is_named, self.wires), key=lambda wire: -wire.name.count(".")):
            if wire.direction != "input" and free.intersection(wire.bits):
                free.difference_update(wire.bits)
                found.append(wire)
        return found

    def starts(self) -> dict[Bit, str]:
        return {
            bit: mark
            for wire in self.wires
            for bit, mark in zip(wire.bits, reversed(wire.start), strict=False)
            if mark in "01"
        }


def is_named(wire: Wire) -> bool:
    return "$" not in wire.name


def number(value: Any) -> int:
    """A parameter or attribute, which Yosys writes in binary. Undefined bits are 0."""
    if isinstance(value, str):
        return int("0" + re.sub("[^1]", "0", value), 2)
    return value if isinstance(value, int) else 0


def find_place(places: str, sources: Mapping[str, Source]) -> Span | None:
    """`src` lists places such as `a.v:3.1-3.9`, among them some in Yosys's own library."""
    for place in places.split("|"):
        found = _PLACE.fullmatch(place)
        if not found or not int(found[2]) or found[1].endswith("techmap.v"):
            continue
        line, column = int(found[2]), int(found[3] or 0)
        if found[1] in sources:
            return sources[found[1]].span(line, column)
        if not sources:
            return Span(found[1], line, column)
    return None


class Document:
    """`sources` are the files behind the `src` attributes, when we ran Yosys on them.

    `places` are given instead when we wrote those attributes ourselves; "" is the module's own.
    """

    def __init__(
        self,
        text: str,
        name: str,
        sources: Mapping[str, Source],
        places: Mapping[str, Span] | None = None,
    ) -> None:
        self._file, self._sources, self._places = Span(name), sources, places
        self._locate = functools.cache(self._find_place)
        try:
            root = json.loads(text)
        except json.JSONDecodeError as error:
            span = Source(name, text.split("\n")).span(error.lineno, error.colno)
            raise LifeCircuitError(f"broken JSON: {error.msg}", span, _WRITE_AGAIN) from None
        except (RecursionError, ValueError):
            raise self._malformed("the file") from None
        modules = self._typed(self._typed(root, dict, "the file").get("modules"), dict, "modules")
        self.modules = {name: self._typed(body, dict, name) for name, body in modules.items()}

    def choose_top(self, top: str | None) -> str:
        """The module named, else the one marked as the top, else the one that none contains."""
        names = [name for name in self.modules if not self._flag(name, "blackbox")]
        used = {
            str(cell.get("type"))
            for name in names
            for cell in self._entries(self.modules[name], "cells").values()
        }
        marked = [name for name in names if self._flag(name, "top")]
        roots = marked or [name for name in names if name not in used]
        return choose_top(top, names, roots, self._file)

    def module(self, name: str) -> Module:
        body = self.modules[name]
        span = self._places[""] if self._places else self._span(body, self._file)
        wires = {
            name: self._wire(name, entry, span)
            for name, entry in self._entries(body, "netnames").items()
        }
        ports = tuple(
            Port(
                name,
                self._direction(entry.get("direction"), name),
                self._bits(entry.get("bits"), name),
                wires[name].span if name in wires else span,
            )
            for name, entry in self._entries(body, "ports").items()
        )
        cells = tuple(self._cell(*item, span) for item in self._entries(body, "cells").items())
        memories = tuple(
            MemoryShape(
                name,
                number(entry.get("width")),
                number(entry.get("size")),
                number(entry.get("start_offset")),
                self._span(entry, span, self._owner(entry)),
            )
            for name, entry in self._entries(body, "memories").items()
        )
        ranked = sorted(wires.values(), key=lambda wire: (wire.name.count("."), wire.name))
        return Module(name, ports, cells, tuple(ranked), memories, span)

    def _direction(self, value: Any, port: str) -> str:
        if value not in ("input", "output", "inout"):
            raise self._malformed(f"the direction of {port}")
        return str(value)

    def _wire(self, name: str, entry: dict[str, Any], around: Span) -> Wire:
        attributes = self._table(entry, "attributes")
        start = attributes.get("init", "")
        start = f"{start:b}" if isinstance(start, int) else self._typed(start, str, name)
        bits, span = self._bits(entry.get("bits"), name), self._span(entry, around)
        marked = [direction for direction, mark in PORT_MARKS.items() if mark in attributes]
        return Wire(name, bits, start, span, "inout" if marked[1:] else "".join(marked))

    def _cell(self, name: str, entry: dict[str, Any], around: Span) -> Cell:
        pins = self._table(entry, "connections")
        directions = self._table(entry, "port_directions") or {"Y": "output", "Q": "output"}
        inside = _INSTANCE.match(name)  # as in `$flatten\cpu.\alu.$add...`
        return Cell(
            self._typed(entry.get("type"), str, f"the type of {name}"),
            {pin: self._bits(bits, name) for pin, bits in pins.items()},
            tuple(pin for pin in pins if directions.get(pin) == "output"),
            self._table(entry, "parameters"),
            self._span(entry, around, inside[1].replace(".\\", ".") if inside else ""),
        )

    def _flag(self, module: str, attribute: str) -> bool:
        return bool(number(self._table(self.modules[module], "attributes").get(attribute)))

    def _owner(self, entry: dict[str, Any]) -> str:
        """The instance of a named thing: `hdlname` lists the path to it, parted by spaces."""
        return ".".join(str(self._table(entry, "attributes").get("hdlname", "")).split()[:-1])

    def _span(self, entry: dict[str, Any], around: Span, instance: str = "") -> Span:
        places = self._table(entry, "attributes").get("src")
        span = (self._locate(places) if isinstance(places, str) else None) or around
        return replace(span, instance=instance) if instance else span

    def _find_place(self, places: str) -> Span | None:
        if self._places:
            return next(filter(None, map(self._places.get, sorted(places.split("|")))), None)
        return find_place(places, self._sources)

    def _bits(self, value: Any, owner: str) -> Bits:
        bits = self._typed(value, list, f"the bits of {owner}")
        for bit in bits:
            if not isinstance(bit, int) and bit not in CONSTANTS:
                raise self._malformed(f"the bits of {owner}")
        return tuple(bits)

    def _table(self, entry: dict[str, Any], key: str) -> dict[str, Any]:
        return self._typed(entry.get(key, {}), dict, key)

    def _entries(self, entry: dict[str, Any], key: str) -> dict[str, dict[str, Any]]:
        table = self._table(entry, key)
        for name, value in table.items():
            self._typed(value, dict, name)
        return table

    def _typed(self, value: Any, kind: type[_Kind], what: str) -> _Kind:
        if not isinstance(value, kind):
            raise self._malformed(what)
        return value

    def _malformed(self, what: str) -> LifeCircuitError:
        return LifeCircuitError(
            f"this is not a Yosys netlist: cannot read {what}", self._file, _WRITE_AGAIN
        )
