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
_Kind = TypeVar("_Kind")
_PLACE = re.compile(r"(.+):([0-9]{1,9})(?:\.([0-9]{1,9})[-.0-9]*)?")
_INSTANCE = re.compile(r"\$flatten\\(.*?)\.\$")
_WRITE_AGAIN = "write the file with Yosys's `write_json`"


@dataclass(frozen=True, slots=True)
class YosysWire:
    name: str
    bits: Bits
    start: str  # the `init` attribute, most significant bit first
    span: Span


@dataclass(frozen=True, slots=True)
class YosysPort:
    name: str
    direction: str
    bits: Bits
    span: Span
    is_signed: bool


@dataclass(frozen=True, slots=True)
class Cell:
    type: str
    pins: dict[str, Bits]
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


@dataclass(frozen=True, slots=True)
class YosysModule:
    name: str
    ports: tuple[YosysPort, ...]
    cells: tuple[Cell, ...]
    wires: tuple[YosysWire, ...]  # the best names first: the user's own, high in the hierarchy
    memory_bits: tuple[int, ...]
    span: Span

    def bit_names(self) -> dict[Bit, str]:
        """A name from the source for each net that has one."""
        names: dict[Bit, str] = {}
        inputs = [port for port in self.ports if port.direction == "input"]
        named: list[YosysPort | YosysWire] = [*inputs, *filter(is_named, self.wires)]
        for wire in named:
            for index, bit in enumerate(wire.bits):
                names.setdefault(bit, f"{wire.name}[{index}]" if len(wire.bits) > 1 else wire.name)
        return names

    def starts(self) -> dict[Bit, str]:
        return {
            bit: mark
            for wire in self.wires
            for bit, mark in zip(wire.bits, reversed(wire.start), strict=False)
            if mark in "01"
        }


def is_named(wire: YosysWire) -> bool:
    return "$" not in wire.name


def number(value: Any) -> int:
    """A parameter or attribute, which Yosys writes in binary. Undefined bits are 0."""
    if isinstance(value, str):
        return int("0" + re.sub("[^1]", "0", value), 2)
    return value if isinstance(value, int) else 0


def find_place(places: str) -> Span | None:
    """`src` lists places such as `a.v:3.1-3.9`, among them some in Yosys's own library."""
    for place in places.split("|"):
        found = _PLACE.fullmatch(place)
        if found and int(found[2]) and not re.search("(?:techmap|simlib|simcells).v$", found[1]):
            return Span(found[1], int(found[2]), int(found[3] or 0))
    return None


class Document:
    def __init__(self, text: str, name: str) -> None:
        self._file, self._locate = Span(name), functools.cache(find_place)
        try:
            root = json.loads(text)
        except json.JSONDecodeError as error:
            span = Span(name, error.lineno, error.colno, text.split("\n")[error.lineno - 1])
            raise LifeCircuitError(f"broken JSON: {error.msg}", span, _WRITE_AGAIN) from None
        except (RecursionError, ValueError):
            raise self._malformed("the file") from None
        modules = self._typed(self._typed(root, dict, "the file").get("modules"), dict, "modules")
        self.modules = {name: self._typed(body, dict, name) for name, body in modules.items()}
        for body in self.modules.values():
            for cell in self._entries(body, "cells").values():
                self._name_pins(cell)

    def as_text(self) -> str:
        """In the plain form that Yosys's own parser takes."""
        return json.dumps({"modules": self.modules}, ensure_ascii=False)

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

    def module(self, name: str) -> YosysModule:
        body = self.modules[name]
        span = self._span(body, self._file)
        wires = {
            name: self._wire(name, entry, span)
            for name, entry in self._entries(body, "netnames").items()
        }
        ports = tuple(
            YosysPort(
                name,
                self._direction(entry.get("direction"), name),
                self._bits(entry.get("bits"), name),
                wires[name].span if name in wires else span,
                bool(number(entry.get("signed"))),
            )
            for name, entry in self._entries(body, "ports").items()
        )
        cells = tuple(self._cell(*item, span) for item in self._entries(body, "cells").items())
        memories = tuple(
            number(entry.get("width")) * number(entry.get("size"))
            for entry in self._entries(body, "memories").values()
        )
        ranked = sorted(wires.values(), key=lambda wire: (wire.name.count("."), wire.name))
        return YosysModule(name, ports, cells, tuple(ranked), memories, span)

    def _name_pins(self, cell: dict[str, Any]) -> None:
        """Until Yosys's `hierarchy` has run, pins that are wired by position are `$1`, `$2`..."""
        if inner := self.modules.get(str(cell.get("type"))):
            names = {f"${n}": port for n, port in enumerate(self._table(inner, "ports"), 1)}
            pins = self._table(cell, "connections")
            cell["connections"] = {names.get(pin, pin): bits for pin, bits in pins.items()}

    def _direction(self, value: Any, port: str) -> str:
        if value not in ("input", "output", "inout"):
            raise self._malformed(f"the direction of {port}")
        return str(value)

    def _wire(self, name: str, entry: dict[str, Any], around: Span) -> YosysWire:
        attributes = self._table(entry, "attributes")
        start = attributes.get("init", "")
        start = f"{start:b}" if isinstance(start, int) else self._typed(start, str, name)
        bits, span = self._bits(entry.get("bits"), name), self._span(entry, around)
        return YosysWire(name, bits, start, span)

    def _cell(self, name: str, entry: dict[str, Any], around: Span) -> Cell:
        pins = self._table(entry, "connections")
        inside = _INSTANCE.match(name)  # as in `$flatten\cpu.\alu.$add...`
        return Cell(
            self._typed(entry.get("type"), str, f"the type of {name}"),
            {pin: self._bits(bits, name) for pin, bits in pins.items()},
            self._table(entry, "parameters"),
            self._span(entry, around, inside[1].replace(".\\", ".") if inside else ""),
        )

    def _flag(self, module: str, attribute: str) -> bool:
        return bool(number(self._table(self.modules[module], "attributes").get(attribute)))

    def _span(self, entry: dict[str, Any], around: Span, instance: str = "") -> Span:
        places = self._table(entry, "attributes").get("src")
        span = (self._locate(places) if isinstance(places, str) else None) or around
        return replace(span, instance=instance) if instance else span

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
