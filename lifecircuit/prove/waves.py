"""Symbolic simulation of timed gates, slot by slot but only where something changes.

A value is a pair of functions: when the bit is surely 1, and when it is surely 0. So a bit that
nothing is known about is (0, 0), and every value is true of the real pattern whatever that bit is.
"""

from __future__ import annotations

import heapq
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count

import networkx as nx

from lifecircuit.logic.aig import FALSE
from lifecircuit.machine.network import Feed, Gate
from lifecircuit.prove.equivalence import Functions

Value = tuple[int, int]
UNKNOWN: Value = (FALSE, FALSE)
FOREVER = 1 << 62
_EVENTS_BETWEEN_POLLS = 4096


def known(literal: int) -> Value:
    return literal, literal ^ 1


def is_known(value: Value) -> bool:
    return value[0] == value[1] ^ 1


OFF, ON = known(0), known(1)


@dataclass(slots=True)
class Wave:
    """Each value lasts from its slot until the next. Before the first, nothing is known."""

    slots: list[int] = field(default_factory=list)
    values: list[Value] = field(default_factory=list)

    def change(self, slot: int, value: Value) -> None:
        """Take `value` from `slot` on, which is not before the last change."""
        if self.slots and self.slots[-1] == slot:
            del self.slots[-1], self.values[-1]
        if value != (self.values[-1] if self.values else UNKNOWN):
            self.slots.append(slot)
            self.values.append(value)

    def runs(self, start: int, end: int) -> Iterator[tuple[int, int, Value]]:
        """The first slot, the end and the value of each steady stretch from `start` to `end`."""
        first, last = bisect_right(self.slots, start), bisect_left(self.slots, end)
        value = self.values[first - 1] if first else UNKNOWN
        for index in range(first, last):
            yield start, self.slots[index], value
            start, value = self.slots[index], self.values[index]
        if start < end:
            yield start, end, value

    def at(self, slot: int) -> Value:
        return next(self.runs(slot, slot + 1))[2]


def steady(value: Value, start: int, end: int) -> Wave:
    return Wave([start, end], [value, UNKNOWN]) if start < end else Wave()


def add_bits(wave: Wave, start: int, bits: int, length: int) -> None:
    """Continue a wave with `length` bits, the lowest first."""
    edges = (bits ^ bits << 1 | 1) & (1 << length) - 1
    while edges:
        slot = (edges & -edges).bit_length() - 1
        wave.change(start + slot, known(bits >> slot & 1))
        edges &= edges - 1


def delayed(source: Wave, feed: Feed, start: int, end: int) -> Wave:
    """What a feed brings from `start` to `end`, if its source is known from generation 0 on."""
    wave, last = Wave(), min(end, feed.latency)
    add_bits(wave, start, feed.contents >> min(start, last), max(last - start, 0))
    for slot, _, value in source.runs(max(start - feed.latency, 0), end - feed.latency):
        wave.change(slot + feed.latency, value[::-1] if feed.negated else value)
    return wave


def in_order(gates: Mapping[int, Gate], nodes: Collection[int]) -> list[list[int]]:
    """The nodes in groups that read only themselves and earlier groups. A loop is one group."""
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(sorted(nodes))
    graph.add_edges_from(
        (feed.source, node) for node in graph for feed in gates[node].feeds if feed.source in graph
    )
    groups = nx.condensation(graph)
    return [sorted(groups.nodes[group]["members"]) for group in nx.topological_sort(groups)]


def is_loop(gates: Mapping[int, Gate], group: list[int]) -> bool:
    return len(group) > 1 or any(feed.source == group[0] for feed in gates[group[0]].feeds)


@dataclass(slots=True)
class Simulation:
    """The waves of some nodes over the slots from `start` to `end`.

    The bits in flight at `start` are unknown, unless the simulation begins `at_generation_zero`,
    or they come from the clock. Its waves, in `free_running`, are known from generation 0 on.
    """

    gates: Mapping[int, Gate]
    functions: Functions
    start: int
    end: int
    at_generation_zero: bool = False
    waves: dict[int, Wave] = field(default_factory=dict)
    free_running: Mapping[int, Wave] = field(default_factory=dict)

    def seen(self, feed: Feed, source: Wave | None = None) -> Wave:
        """What arrives at the end of a feed, from `source` if it is given."""
        if feed.source in self.free_running:
            return delayed(self.free_running[feed.source], feed, self.start, self.end)
        wave = Wave()
        # The bits in flight behind a changing input stay unknown, or they would mix with new ones.
        origin = self.waves.get(feed.source)
        if self.at_generation_zero and (origin is None or origin.at(0) in (OFF, ON)):
            add_bits(wave, 0, feed.contents, feed.latency)
        source = self.waves[feed.source] if source is None else source
        for slot, _, value in source.runs(self.start, self.end - feed.latency):
            wave.change(slot + feed.latency, value[::-1] if feed.negated else value)
        return wave

    def solve(
        self, group: list[int], pasts: Mapping[int, tuple[Wave, int]] | None = None
    ) -> dict[int, Wave]:
        """The waves of a group of nodes. `pasts` gives some of them up to a slot."""
        self.functions.check_time()
        pasts = pasts or {}
        waves = {node: Wave() for node in group}
        readers: dict[int, list[tuple[int, int, Feed]]] = defaultdict(list)
        events: list[tuple[int, int, int, int, Value]] = []  # slot, node, serial, side, value
        serial = count()
        for node in group:
            for side, feed in enumerate(self.gates[node].feeds):
                if feed.source in waves:
                    readers[feed.source].append((node, side, feed))
                wave = self.seen(feed, waves.get(feed.source))
                changes = zip(wave.slots, wave.values, strict=True)
                events += [(slot, node, next(serial), side, value) for slot, value in changes]
        for node, (past, until) in pasts.items():
            events += [(s, node, next(serial), 2, v) for s, _, v in past.runs(self.start, until)]
            events.append((until, node, next(serial), 2, UNKNOWN))
        heapq.heapify(events)
        arrived = {node: [UNKNOWN, UNKNOWN, UNKNOWN] for node in group}  # two feeds and the past
        last: dict[int, Value] = {}
        while events and events[0][0] < self.end:
            slot, node, number, side, value = heapq.heappop(events)
            if not number % _EVENTS_BETWEEN_POLLS:
                self.functions.check_time()
            arrived[node][side] = value
            if events and events[0][0] == slot and events[0][1] == node:
                continue
            left, right, value = arrived[node]
            if node not in pasts or slot >= pasts[node][1]:
                value = self._both(left, right, in_loop=bool(readers))
            if value != last.get(node):
                last[node] = value
                waves[node].change(slot, value)
                for reader, side, feed in readers.get(node, ()):
                    passed = value[::-1] if feed.negated else value
                    heapq.heappush(
                        events, (slot + feed.latency, reader, next(serial), side, passed)
                    )
        return waves

    def _both(self, left: Value, right: Value, in_loop: bool) -> Value:
        if OFF in (left, right):
            return OFF
        # Only a loop can build on partial knowledge; elsewhere it would breed useless functions.
        if not in_loop and UNKNOWN in (left, right):
            return UNKNOWN
        return self.functions.both(left[0], right[0]), self.functions.either(left[1], right[1])
