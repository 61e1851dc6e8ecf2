"""A design's truth table, worked out for all rows at once."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.tables.columns import base_of
from lifecircuit.netlist.formats import Format
from lifecircuit.netlist.memories import expand_memories
from lifecircuit.netlist.nodes import Bus, Netlist, Op
from lifecircuit.testbench.table import ARROW, Table, write_csv

MAX_TABLE_BITS = 16


class _Column(NamedTuple):
    name: str
    bus: Bus
    format: Format


class TruthTable(Table):
    """Registers count as inputs, and each has an output such as `next_count`."""

    def __init__(self, netlist: Netlist) -> None:
        stored = sum(m.width * len(m.start) for m in netlist.memories if m.writes)
        buses = [*netlist.inputs.values(), *(r.state for r in netlist.registers)]
        if (bits := stored + sum(map(len, buses))) > MAX_TABLE_BITS:
            raise LifeCircuitError(
                f"a truth table of {bits:,} bits of inputs and state is too long; "
                f"the limit is {MAX_TABLE_BITS}",
                hint="make the design narrower with -D, or try chosen inputs in a test",
            )
        netlist = expand_memories(netlist)
        self._left, self._right = _columns(netlist)
        values = _evaluate(netlist, [node for c in self._left[::-1] for node in c.bus])
        columns = [_words(values, c.bus, 1 << bits) for c in (*self._left, *self._right)]
        numbers = [
            [column.format.number(word, len(column.bus)) for word in words]
            for column, words in zip((*self._left, *self._right), columns, strict=True)
        ]
        names = [column.name for column in (*self._left, *self._right)]
        super().__init__(dict(zip(names, row, strict=True)) for row in zip(*numbers, strict=True))

    @property
    def inputs(self) -> list[str]:
        return [column.name for column in self._left]

    @property
    def outputs(self) -> list[str]:
        return [column.name for column in self._right]

    def heading(self) -> list[str]:
        left, right = (
            [c.name + f"[{len(c.bus)}]" * (len(c.bus) > 1) for c in side]
            for side in (self._left, self._right)
        )
        return [*left, ARROW, *right]

    def cells(self) -> Iterator[list[str]]:
        for row in self:
            left, right = (
                [c.format.text(row[c.name] % (1 << len(c.bus)), len(c.bus)) for c in side]
                for side in (self._left, self._right)
            )
            yield [*left, "", *right]

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write a file that spreadsheets open, and that is itself a source."""
        columns = []
        for column in (*self._left, *self._right):
            texts = list(map(str, self.column(column.name)))
            if base_of(set(texts), len(column.bus)) != 10:  # it would pass for binary
                texts = list(map(hex, self.column(column.name)))
            columns.append(texts)
        columns.insert(len(self._left), [""] * len(self))
        write_csv(Path(path), self.heading(), zip(*columns, strict=True))

    def __str__(self) -> str:
        rows = [self.heading(), *self.cells()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.rjust, row, widths)) for row in rows)


def _columns(netlist: Netlist) -> tuple[list[_Column], list[_Column]]:
    taken: set[str] = set()

    def column(name: str, bus: Bus, prefix: str = "") -> _Column:
        # `ram[3]` would read back as a width.
        title = prefix + name.replace("[", "_").replace("]", "")
        while title in taken:
            title += "_"
        taken.add(title)
        return _Column(title, bus, netlist.format(name))

    states = {register.name: register.state for register in netlist.registers}
    left = [column(*port) for port in (*netlist.inputs.items(), *states.items())]
    right = [
        column(name, bus)
        for name, bus in netlist.outputs.items()
        if states.get(name) != bus and not netlist.only_spells(name)
    ]
    return left, right + [column(r.name, r.next, "next_") for r in netlist.registers]


def _evaluate(netlist: Netlist, counter: list[int]) -> list[int]:
    """For each node, a number whose bit n is its value when the nodes of `counter` spell n."""
    every = (1 << (1 << len(counter))) - 1
    given = {
        node: every // ((1 << (1 << place)) + 1) << (1 << place)
        for place, node in enumerate(counter)
    }
    values: list[int] = []
    for index, node in enumerate(netlist.nodes):
        match node.op, [values[operand] for operand in node.inputs]:
            case Op.NOT, [a]:
                values.append(a ^ every)
            case Op.AND, [a, b]:
                values.append(a & b)
            case Op.OR, [a, b]:
                values.append(a | b)
            case Op.XOR, [a, b]:
                values.append(a ^ b)
            case Op.MUX, [select, low, high]:
                values.append(low ^ select & (low ^ high))
            case _:
                values.append(given.get(index, every * (node.op is Op.ONE)))
    return values


def _words(values: list[int], bus: Bus, rows: int) -> list[int]:
    digits = [f"{values[node]:0{rows}b}"[::-1] for node in reversed(bus)]
    return [int("".join(word), 2) for word in zip(*digits, strict=True)]
