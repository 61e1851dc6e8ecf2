"""A flat module that is being rewritten before Yosys optimises it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from lifecircuit.diagnostics import Span
from lifecircuit.frontend.yosys.modules import BUFFER, Bit, Bits, Cell, Module, Port


class Driver(NamedTuple):
    cell: Cell
    pin: str
    column: int


class Draft:
    """Cells may be added and their pins changed. `survey` brings `drivers` up to date."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self.ports, self.wires = list(module.ports), list(module.wires)
        self.cells = [replace(cell, pins=dict(cell.pins)) for cell in module.cells]
        self.span = module.span  # of new cells
        buses = [port.bits for port in self.ports] + [wire.bits for wire in self.wires]
        buses += [bits for cell in self.cells for bits in cell.pins.values()]
        last = max((bit for bits in buses for bit in bits if isinstance(bit, int)), default=1)
        self._numbers = count(last + 1)
        self.survey()

    def survey(self) -> None:
        self.drivers: dict[Bit, list[Driver]] = {}
        for cell in self.cells:
            for pin in cell.outputs:
                for column, bit in enumerate(cell.pins[pin]):
                    if isinstance(bit, int):
                        self.drivers.setdefault(bit, []).append(Driver(cell, pin, column))

    def module(self) -> Module:
        return replace(
            self._module, ports=tuple(self.ports), cells=tuple(self.cells), wires=tuple(self.wires)
        )

    def ports_of(self, direction: str) -> Iterator[Port]:
        return (port for port in self.ports if port.direction == direction)

    def origin(self, bit: Bit) -> Bit:
        """The net or constant that a chain of plain assignments starts from."""
        seen: set[Bit] = set()
        while bit not in seen:
            seen.add(bit)
            drivers = self.drivers.get(bit, ())
            if len(drivers) == 1 and drivers[0].cell.type == BUFFER:
                (bit,) = drivers[0].cell.pin("A")
        return bit

    def nets(self, width: int = 1) -> Bits:
        return tuple(next(self._numbers) for _ in range(width))

    def add(self, kind: str, parameters: dict[str, Any], result: str = "Y", **pins: Bits) -> None:
        self.cells.append(Cell(kind, pins, (result,), parameters, self.span))

    def gate(self, kind: str, **inputs: Bit) -> Bit:
        """A one-bit gate such as `OR`. MUX gives B when S is 1."""
        result = self.nets()
        self.add(f"$_{kind}_", {}, "Y", Y=result, **{pin: (bit,) for pin, bit in inputs.items()})
        return result[0]

    def assign(self, targets: Bits, sources: Bits) -> None:
        for target, source in zip(targets, sources, strict=True):
            self.add(BUFFER, {}, A=(source,), Y=(target,))

    def remove(self, cells: Iterable[Cell]) -> None:
        unwanted = set(map(id, cells))
        self.cells = [cell for cell in self.cells if id(cell) not in unwanted]


def reconnect(cell: Cell, pin: str, column: int, bit: Bit) -> None:
    bits = cell.pins[pin]
    cell.pins[pin] = (*bits[:column], bit, *bits[column + 1 :])


def to_json(module: Module) -> tuple[str, dict[str, Span]]:
    """The module for `read_json`, and the place that each of its `src` attributes stands for."""
    labels: dict[Span, str] = {}

    def placed(span: Span, **others: str) -> dict[str, dict[str, str]]:
        if span != module.span:
            others["src"] = labels.setdefault(span, f"place{len(labels)}")
        return {"attributes": others}

    body = {
        "ports": {p.name: {"direction": p.direction, "bits": p.bits} for p in module.ports},
        "cells": {
            f"$cell{index}": {
                "type": cell.type,
                "parameters": cell.parameters,
                "connections": cell.pins,
                **placed(cell.span),
            }
            for index, cell in enumerate(module.cells)
        },
        "memories": {
            m.name: {"width": m.width, "size": m.size, "start_offset": m.offset, **placed(m.span)}
            for m in module.memories
        },
        "netnames": {
            w.name: {"bits": w.bits, **placed(w.span, **({"init": w.start} if w.start else {}))}
            for w in module.wires
        },
    }
    text = json.dumps({"modules": {"top": body}}, ensure_ascii=False)
    return text, {label: span for span, label in labels.items()}
