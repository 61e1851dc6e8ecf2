"""Symbolic simulation of timed gates: a whole word at a time, and only where something changes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from math import lcm

import networkx as nx

from lifecircuit.logic.aig import FALSE
from lifecircuit.machine.network import Feed, Gate
from lifecircuit.prove.equivalence import Functions
from lifecircuit.prove.feedback import Feedback, Past
from lifecircuit.prove.waves import (
    NOTHING,
    OFF,
    ON,
    UNKNOWN,
    Value,
    Wave,
    Word,
    add_bits,
    brought,
    delayed,
    follows_from,
    is_constant,
    is_known,
    known,
    repeating,
)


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


def latch_feeders(gates: Mapping[int, Gate], groups: list[list[int]]) -> set[int]:
    """The gates that only one gate reads, which is a latch's or another of these."""
    readers = Counter(feed.source for gate in gates.values() for feed in gate.feeds)
    feeders: set[int] = set()
    for group in reversed(groups):
        if group[0] in feeders or is_loop(gates, group):
            sources = (feed.source for node in group for feed in gates[node].feeds)
            feeders.update(source for source in sources if readers[source] == 1)
    return feeders


@dataclass(slots=True)
class Simulation:
    """The waves of some nodes over the slots from `start` to `end`.

    The bits in flight at `start` are unknown, unless the simulation begins `at_generation_zero`,
    or they come from gates that are known from generation 0 on: the clock, whose waves are
    `free_running`, or the `rings`, which always repeat one word.
    """

    gates: Mapping[int, Gate]
    functions: Functions
    start: int
    end: int
    at_generation_zero: bool = False
    waves: dict[int, Wave] = field(default_factory=dict)
    free_running: Mapping[int, Wave] = field(default_factory=dict)
    rings: Mapping[int, Word] = field(default_factory=dict)
    feeders: Collection[int] = ()  # what is partly known of these may tell a latch enough

    def seen(self, feed: Feed) -> Wave:
        """What arrives at the end of a feed."""
        if feed.source in self.free_running:
            return delayed(self.free_running[feed.source], feed, self.start, self.end)
        if feed.source in self.rings:
            word = brought(self.rings[feed.source], feed)
            return repeating(word, max(self.start, follows_from(feed, word)), self.end)
        source = self.waves[feed.source]
        wave = _in_flight(feed, source.word_at(0)) if self.at_generation_zero else Wave()
        for slot, _, word in source.stretches(self.start, self.end - feed.latency):
            wave.repeat(slot + feed.latency, brought(word, feed))
        return wave

    def solve(self, group: list[int]) -> dict[int, Wave]:
        """The waves of a gate, or of the gates of a latch."""
        self.functions.check_time()
        if not is_loop(self.gates, group):
            feeds_latch = group[0] in self.feeders and _has_frame(self.rings.values())
            both = self._both_for_latch if feeds_latch else self._both
            return {group[0]: self._gate(self.gates[group[0]], both)}
        given = self._outside(group)
        words = (word for wave, _ in given.values() for word in wave.words)
        if not (_has_frame(words) and _has_frame(self.rings.values())):
            loop = Feedback(self.gates, group, given | self._inside(group), {})
            waves = loop.run(self.start, self.end, self._both_fully, self.functions.check_time)
            return {node: self._settled(wave) for node, wave in waves.items()}
        # A serial latch, which a marker clears or sets in each frame.
        # What it holds behind a changing input stays unknown, or it would mix with the new values.
        if all(is_constant(wave.word_at(0)) for wave, _ in given.values()):
            given |= self._inside(group)
        loop = Feedback(self.gates, group, given, {})
        poll = self.functions.check_time
        return loop.run(self.start, self.end, self._both_briefly, poll, partial=False)

    def solve_state(self, group: list[int], lap: int, pasts: Mapping[int, Past]) -> dict[int, Wave]:
        """The waves of a loop that holds a word of `lap` slots. `pasts` gives how they begin."""
        given = self._outside(group) | self._inside(group)
        loop = Feedback(self.gates, group, given, pasts, lap)
        return loop.run(self.start, self.end, self._both_fully, self.functions.check_time)

    def _outside(self, group: list[int]) -> dict[Feed, Past]:
        feeds = (feed for node in group for feed in self.gates[node].feeds)
        return {feed: (self.seen(feed), self.end) for feed in feeds if feed.source not in group}

    def _inside(self, group: list[int]) -> dict[Feed, Past]:
        """The gliders that a loop starts with."""
        feeds = (feed for node in group for feed in self.gates[node].feeds if feed.source in group)
        return {f: (_in_flight(f, (OFF,)), f.latency) for f in feeds if self.at_generation_zero}

    def _gate(self, gate: Gate, both: Callable[[Value, Value], Value]) -> Wave:
        wave, (left, right) = Wave(), map(self.seen, gate.feeds)
        for start, end, one in left.stretches(self.start, self.end):
            for first, last, other in right.stretches(start, end):
                if last == first + 1:
                    wave.change(first, both(one[first % len(one)], other[first % len(other)]))
                else:
                    size = lcm(len(one), len(other))
                    pair = one * (size // len(one)), other * (size // len(other))
                    wave.repeat(first, tuple(map(both, *pair)))
        wave.repeat(self.end, NOTHING)
        return wave

    def _both(self, left: Value, right: Value) -> Value:
        """Only a loop can build on partial knowledge; here it would breed useless functions."""
        if UNKNOWN in (left, right):
            return OFF if OFF in (left, right) else UNKNOWN
        return self._both_fully(left, right)

    def _both_for_latch(self, left: Value, right: Value) -> Value:
        return (FALSE, left[1] or right[1]) if UNKNOWN in (left, right) else self._both(left, right)

    def _both_fully(self, left: Value, right: Value) -> Value:
        on = self.functions.both(left[0], right[0])
        if left[0] == left[1] ^ 1 and right[0] == right[1] ^ 1:
            return on, on ^ 1
        return on, self.functions.either(left[1], right[1])

    def _both_briefly(self, left: Value, right: Value) -> Value:
        """Partial knowledge lasts until the next gate that acts: enough to clear and then set.

        Any more would make a function for each slot of a carry chain with an unknown start.
        """
        if not is_known(left) or right in (OFF, ON):
            left, right = right, left
        if left in (OFF, ON):
            return right if left == ON else OFF
        if not is_known(left):
            return FALSE, left[1] or right[1]
        if is_known(right):
            return known(self.functions.both(left[0], right[0]))
        if self.functions.implies(left[0], right[0]):
            return left
        return OFF if self.functions.implies(left[0], right[1]) else (FALSE, left[1])

    def _settled(self, wave: Wave) -> Wave:
        """Forget what a latch shows while it fills: all of it, or else its longest-lived value."""
        runs = [stretch for stretch in wave.runs(self.start, self.end) if stretch[2] != UNKNOWN]
        longest = max(runs, key=lambda stretch: stretch[1] - stretch[0], default=None)
        kept = Wave()
        for stretch in runs:
            if is_known(stretch[2]) or stretch is longest:
                kept.change(stretch[0], stretch[2])
                kept.change(stretch[1], UNKNOWN)
        return kept


def _has_frame(words: Iterable[Word]) -> bool:
    return any(len(word) > 1 for word in words)


def _in_flight(feed: Feed, first: Word) -> Wave:
    """The gliders that a feed starts with, if its source begins with a word that has constants.

    Those behind a changing input stay unknown, or they would mix with new ones.
    """
    wave = Wave()
    if len(first) > 1:
        word = brought(tuple(value if value in (OFF, ON) else UNKNOWN for value in first), feed)
        wave.repeat(follows_from(feed, word), word)
    elif is_constant(first):
        add_bits(wave, 0, feed.contents, feed.latency)
    return wave
