"""What a latch comes to show when the same pulses reach it on every lap."""

from __future__ import annotations

from collections.abc import Mapping

import networkx as nx

from lifecircuit.prove.check.memory.loops import rotated
from lifecircuit.prove.check.timed import Feed, Gate

_NOTHING = 0, 0


def settle(
    gates: Mapping[int, Gate], latch: list[int], pulses: Mapping[Feed, int], lap: int
) -> dict[int, tuple[bool, int]]:
    """The gates that become steady, with their levels and the slots that it takes at most.

    The latch starts in any state, and at any point of the lap: each bit of these integers is a run
    from another. What is known can only grow, so every run ends up repeating.
    """
    ones = (1 << lap) - 1
    past: dict[int, list[tuple[int, int]]] = {node: [] for node in latch}  # surely on, surely off
    memory = max(
        feed.latency for node in latch for feed in gates[node].feeds if feed.source in past
    )

    def arriving(feed: Feed, slot: int) -> tuple[int, int]:
        if feed in pulses:
            on = rotated(pulses[feed], -slot, lap)
            return on, on ^ ones
        values, sent = past[feed.source], slot - feed.latency
        on, off = values[sent] if 0 <= sent < len(values) else _NOTHING
        return (off, on) if feed.negated else (on, off)

    slot = repeating = 0
    while repeating <= memory:
        repeating += 1
        for node, values in past.items():
            (left_on, left_off), (right_on, right_off) = (
                arriving(feed, slot) for feed in gates[node].feeds
            )
            on, off = values[-1] if values else _NOTHING
            values.append((left_on & right_on, left_off | right_off))
            if values[-1] != (rotated(on, -1, lap), rotated(off, -1, lap)):
                repeating = 0
        slot += 1
    return {
        node: (bool(values[-1][0]), values.index(values[-1]))
        for node, values in past.items()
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
