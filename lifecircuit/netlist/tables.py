"""Logic that looks a value up by its address."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from lifecircuit.netlist.gates import ONE, ZERO, Gates
from lifecircuit.netlist.nodes import Bus, NodeId, Op


def decode(gates: Gates, address: Bus, value: int) -> NodeId:
    """Whether `address` equals `value`. Halves are decoded apart, so that values share gates."""
    if value >> len(address):
        return ZERO
    if len(address) <= 1:
        return ONE if not address else address[0] if value else gates.not_(address[0])
    half = len(address) // 2
    low = decode(gates, address[:half], value & (1 << half) - 1)
    return gates.and_(low, decode(gates, address[half:], value >> half))


def select(gates: Gates, address: Bus, bits: Sequence[NodeId]) -> NodeId:
    """`bits[address]`, or 0 past the end, as a tree of multiplexers."""
    level = list(bits)
    used = (len(level) - 1).bit_length()
    for line in address[:used]:
        padded = [*level, ZERO]
        level = [gates.mux(line, padded[i], padded[i + 1]) for i in range(0, len(level), 2)]
    return gates.and_(level[0], decode(gates, address[used:], 0))


def select_word(gates: Gates, address: Bus, words: Sequence[Bus]) -> Bus:
    """`words[address]`, or 0 past the end, with one decoder for all the columns."""
    lines = [decode(gates, address, index) for index in range(len(words))]
    return tuple(
        gates.reduce(Op.OR, map(gates.and_, lines, column)) for column in zip(*words, strict=True)
    )


def look_up(gates: Gates, address: Bus, words: Sequence[int], width: int) -> Bus:
    """`words[address]`, or 0 past the end, for constant words. Equal parts are built once."""
    lines = address[: (len(words) - 1).bit_length()]

    def tree(column: int, depth: int) -> NodeId:
        if not column or not depth:
            return ONE if column else ZERO
        key, half = (column, lines[:depth]), 1 << depth - 1
        if key not in gates.tables:
            low, high = tree(column & (1 << half) - 1, depth - 1), tree(column >> half, depth - 1)
            gates.tables[key] = gates.mux(lines[depth - 1], low, high)
        return gates.tables[key]

    with gates.folding():
        in_range = decode(gates, address[len(lines) :], 0)
        columns = _columns(tuple(words[: 1 << len(lines)]), width)
        return tuple(gates.and_(tree(column, len(lines)), in_range) for column in columns)


@lru_cache(maxsize=4)  # the read ports of one memory ask in turn
def _columns(words: tuple[int, ...], width: int) -> list[int]:
    """For each bit of the word, a number with that bit of every word."""
    return [
        int("".join("01"[word >> bit & 1] for word in reversed(words)), 2) for bit in range(width)
    ]
