"""Selects: streams that are on in each lap while one word passes, which steady levels choose.

A select is evaluated for all values of those levels. Gates after it that only let it pass on a
condition are listed as guards, which keeps the tables as small as one bank.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lifecircuit.logic.aig import FALSE, TRUE
from lifecircuit.machine.network import Feed, Gate
from lifecircuit.prove.equivalence import Functions
from lifecircuit.prove.finding import unproved

Flags = NDArray[np.bool_]
_MOST_ENTRIES = 1 << 26


@dataclass(frozen=True, slots=True, eq=False)
class Select:
    levels: tuple[int, ...]  # nodes; the first is the lowest bit of a row's number
    feeds: tuple[Feed, ...]  # all that lead from them into the select
    table: Flags  # for each row, the slots that are on


def find_select(
    gates: Mapping[int, Gate], cone: Sequence[int], markers: Mapping[int, int], lap: int,
    negated: bool,
) -> Select:  # fmt: skip
    """The last node of `cone`, in which every node follows those that it reads."""
    inner = [node for node in cone if node not in markers]
    feeds = tuple(feed for node in inner for feed in gates[node].feeds if feed.source not in cone)
    levels = tuple(dict.fromkeys(feed.source for feed in feeds))
    if lap << len(levels) > _MOST_ENTRIES:
        raise unproved("a memory's address has too many lines", gates[cone[-1]].place)
    rows = np.arange(1 << len(levels))[:, None]
    tables: dict[int, Flags] = {node: rows >> bit & 1 == 1 for bit, node in enumerate(levels)}
    for node in cone:
        if node in markers:
            tables[node] = np.array([[markers[node] >> slot & 1 for slot in range(lap)]], bool)
        else:
            left, right = (
                np.roll(tables[feed.source], feed.latency, axis=1) != feed.negated
                for feed in gates[node].feeds
            )
            tables[node] = left & right
    table = np.broadcast_to(tables[cone[-1]] != negated, (len(rows), lap))
    return Select(levels, feeds, table)


def as_function(functions: Functions, table: Flags, levels: Sequence[int]) -> int:
    """The literal whose truth table over some literals is given."""
    if table.all() or not table.any():
        return TRUE if table[0] else FALSE
    low, high = np.split(table, 2)
    when_off = as_function(functions, low, levels[:-1])
    if np.array_equal(low, high):
        return when_off
    return functions.choose(levels[-1], when_off, as_function(functions, high, levels[:-1]))
