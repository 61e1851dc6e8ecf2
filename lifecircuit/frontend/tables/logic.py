"""From the rows of a truth table to gates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from lifecircuit.diagnostics import Span
from lifecircuit.frontend.tables.cubes import Cube, Cubes, bits_of, count_columns
from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.gates import ONE, ZERO, Gates
from lifecircuit.netlist.nodes import Netlist, NodeId, Op

_MOST_ENUMERATED = 16  # inputs for which each value gets a bit of one long number
_GATES_IN_MUX = 3


def build_table(table: Cubes) -> Netlist:
    builder = Builder(table.name)
    builder.span = _place(table.header)
    builder.formats.update(table.formats)
    lines = [ZERO] * count_columns(table.inputs)
    for name, columns in table.inputs.items():
        for column, node in zip(columns, builder.input(name, len(columns)), strict=True):
            if column is not None:
                lines[column] = node
    count = count_columns(table.outputs)
    sets = _enumerate(table.rows, len(lines), count) if len(lines) <= _MOST_ENUMERATED else None
    nodes = []
    for column in range(count):
        rows = [row for row in table.rows if row.ones >> column & 1]
        literals = sum(row.care.bit_count() for row in rows)
        if sets and _GATES_IN_MUX * _tree_size(*sets[column], len(lines)) <= literals:
            builder.span = _place(table.header)
            nodes.append(_tree(builder, lines, *sets[column]))
        else:
            nodes.append(_sum_of_products(builder, lines, rows))
    for name, columns in table.outputs.items():
        builder.output(name, [ZERO if column is None else nodes[column] for column in columns])
    return builder.finish()


def _sum_of_products(gates: Gates, lines: Sequence[NodeId], rows: Sequence[Cube]) -> NodeId:
    products = []
    for row in rows:
        gates.span = _place(row.span)
        literals = (
            lines[column] if row.value >> column & 1 else gates.not_(lines[column])
            for column in bits_of(row.care)
        )
        products.append(gates.reduce(Op.AND, literals))
    return gates.reduce(Op.OR, products)


def _enumerate(rows: Sequence[Cube], inputs: int, outputs: int) -> list[tuple[int, int]]:
    """For each output, the values of the inputs for which it must be 1, and must be 0."""
    ones, zeros, free = ([0] * outputs for _ in range(3))
    for row in rows:
        values = 1 << row.value
        for column in bits_of(~row.care & (1 << inputs) - 1):
            values |= values << (1 << column)
        for sets, columns in ((ones, row.ones), (zeros, row.zeros), (free, row.free)):
            for column in bits_of(columns):
                sets[column] |= values
    every = (1 << (1 << inputs)) - 1
    return [
        (on, off | every & ~(on | either))
        for on, off, either in zip(ones, zeros, free, strict=True)
    ]


def _tree(gates: Gates, lines: Sequence[NodeId], ones: int, zeros: int) -> NodeId:
    """Multiplexers, which skip an input wherever its two halves of the table can agree."""

    @cache
    def node(on: int, off: int, depth: int) -> NodeId:
        if not (on and off):
            return ONE if on else ZERO
        half = 1 << depth - 1
        low, high = (on & (1 << half) - 1, off & (1 << half) - 1), (on >> half, off >> half)
        line, depth = lines[depth - 1], depth - 1
        if not (low[0] & high[1] or low[1] & high[0]):
            return node(low[0] | high[0], low[1] | high[1], depth)
        if not (low[0] & high[0] or low[1] & high[1]):  # they can be each other's opposite
            return gates.xor(line, node(low[0] | high[1], low[1] | high[0], depth))
        return gates.mux(line, node(*low, depth), node(*high, depth))

    return node(ones, zeros, len(lines))


def _tree_size(ones: int, zeros: int, inputs: int) -> int:
    gates = Gates()
    lines = [gates.add(Op.INPUT) for _ in range(inputs)]
    before = len(gates.nodes)
    _tree(gates, lines, ones, zeros)
    return len(gates.nodes) - before


def _place(span: Span) -> Span:
    """Without its text, since a row may hold notes, which no pattern should carry."""
    return replace(span, text="")
