"""What a latch comes to show when the same pulses reach it on every lap."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import networkx as nx

from lifecircuit.machine.network import Feed, Gate
from lifecircuit.prove.memory.loops import rotated

_NOTHING = 0, 0


class _Inner(NamedTuple):
    """A feed from another gate of the latch, by its number there."""

    gate: int
    latency: int
    negated: bool


_Side = _Inner | int  # or what a feed from outside brings in each slot of a lap


def settle(
    gates: Mapping[int, Gate], latch: list[int], pulses: Mapping[Feed, int], lap: int
) -> dict[int, tuple[bool, int]]:
    """The gates that become steady, with their levels and the slots that it takes at most."""
    # It may start at any point of the lap, so like latches can be made to look the same.
    edges = next(filter(None, (bits & ~rotated(bits, 1, lap) for bits in pulses.values())), 0)

    def side(feed: Feed) -> _Side:
        if feed in pulses:
            return rotated(pulses[feed], -edges.bit_length(), lap)
        return _Inner(latch.index(feed.source), feed.latency, feed.negated)

    found = _settle(tuple(tuple(map(side, gates[node].feeds)) for node in latch), lap)
    return {latch[number]: outcome for number, outcome in found.items()}


@lru_cache(maxsize=1024)
def _settle(gates: tuple[tuple[_Side, ...], ...], lap: int) -> dict[int, tuple[bool, int]]:
    """Each bit of these integers is a run from another point of the lap, and an unknown state.

    What is known can only grow, so every run ends up repeating.
    """
    ones = (1 << lap) - 1
    past: list[list[tuple[int, int]]] = [[] for _ in gates]  # surely on, and surely off
    longest = max(side.latency for sides in gates for side in sides if isinstance(side, _Inner))

    def arriving(side: _Side, slot: int) -> tuple[int, int]:
        if isinstance(side, int):
            on = rotated(side, -slot, lap)
            return on, on ^ ones
        values, sent = past[side.gate], slot - side.latency
        on, off = values[sent] if 0 <= sent < len(values) else _NOTHING
        return (off, on) if side.negated else (on, off)

    slot = repeating = 0
    while repeating <= longest:
        repeating += 1
        for sides, values in zip(gates, past, strict=True):
            (left_on, left_off), (right_on, right_off) = (arriving(side, slot) for side in sides)
            on, off = values[-1] if values else _NOTHING
            values.append((left_on & right_on, left_off | right_off))
            if values[-1] != (rotated(on, -1, lap), rotated(off, -1, lap)):
                repeating = 0
        slot += 1
    return {
        number: (bool(values[-1][0]), values.index(values[-1]))
        for number, values in enumerate(past)
        if ones in values[-1]
    }


def lags_within(gates: Mapping[int, Gate], latch: list[int]) -> dict[int, dict[int, int]]:
    """The fewest slots from each gate of a latch to each other."""
    graph: nx.MultiDiGraph[int] = nx.MultiDiGraph()
    graph.add_weighted_edges_from(
        (feed.source, node, feed.latency)
        for node in latch
        for feed in gates[node].feeds
        if feed.source in latch
    )
    lengths = nx.all_pairs_dijkstra_path_length(graph)
    return {node: {other: int(lag) for other, lag in lags.items()} for node, lags in lengths}
