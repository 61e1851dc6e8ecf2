"""Pulses: outputs that send one glider in a cycle, and inputs that catch any glider of one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise

import networkx as nx

from lifecircuit.circuit.model import PortMap
from lifecircuit.logic.aig import FALSE
from lifecircuit.machine.network import CONSTANT, Feed, Gate, TimedNetwork
from lifecircuit.prove.clock import ClockWaves, run_clock
from lifecircuit.prove.equivalence import Functions
from lifecircuit.prove.finding import ProofStopped, unproved
from lifecircuit.prove.outputs import compare
from lifecircuit.prove.simulation import Simulation, in_order, is_loop
from lifecircuit.prove.source import CycleStep
from lifecircuit.prove.waves import ON, delayed

_MOST_BITS = 8  # that a catcher may remember, beside pure delays

# What the catcher's feeds hold, whether a glider has come in this cycle, and whether in the last.
_State = tuple[tuple[int, ...], int, int]


def check_pulses(
    logic: TimedNetwork, ports: PortMap, step: CycleStep, run: Simulation, now: int
) -> None:
    """In the cycle from `now`, each lane must be empty but for its output's value in one slot."""
    for name, bits in logic.pulses.items():
        due = now + ports.exits[name].latency // ports.period
        end = now + (ports.clock or 0) // ports.period
        for (feed, place), value in zip(bits, step.outputs[name], strict=True):
            spans = (now, due, FALSE), (due, due + 1, value), (due + 1, end, FALSE)
            if due >= end or not all(
                compare(run.functions, shown, wanted)[0]
                for first, last, wanted in spans
                for _, shown in run.seen(feed).samples(first, last)
            ):
                raise unproved(f"`{name}` may not send just one glider for each 1, on time", place)


def without_catchers(logic: TimedNetwork, ports: PortMap, functions: Functions) -> TimedNetwork:
    """Prove that each catcher acts as a switch, flipped as a cycle starts, and put one there."""
    names = [name for name, edge in ports.entries.items() if edge.pulse]
    if not names:
        return logic
    clock = run_clock(logic, functions, (ports.clock or 0) // ports.period, {})
    gates = dict(logic.gates)
    for name in names:
        for entry in logic.inputs[name]:
            if entry in logic.graph() or any(f.source == entry for f in logic.shown_feeds()):
                catcher = _Catcher(logic, clock, entry, name)
                switch = catcher.prove(functions)
                gates = {node: gate for node, gate in gates.items() if node not in catcher.order}
                feeds = switch, Feed(CONSTANT, negated=True)
                gates[catcher.level] = Gate(feeds, logic.gates[catcher.level].place)
    return replace(logic, gates=gates)


class _Catcher:
    """The gates from an entry to its second latch. Each counts time from when the entry reaches it.

    That leaves a machine of a few bits, which is tried on every sequence of gliders.
    """

    def __init__(self, logic: TimedNetwork, clock: ClockWaves, entry: int, name: str) -> None:
        self._gates, self._clock, self._entry, self._name = logic.gates, clock, entry, name
        others = logic.downstream(set(logic.variable_nodes()) - {entry})
        own = logic.downstream([entry]) - others - {entry}
        loops = [group for group in in_order(logic.gates, own) if is_loop(logic.gates, group)]
        if len(loops) < 2:
            raise self._fault()
        graph = logic.graph()
        nodes = (nx.ancestors(graph, loops[1][0]) | set(loops[1])) & own
        outside = [f for n, gate in logic.gates.items() if n not in nodes for f in gate.feeds]
        read = {feed.source for feed in (*outside, *logic.shown_feeds())} & {entry, *nodes}
        if len(read) != 1 or entry in read:
            raise self._fault()
        (self.level,) = read
        timed: nx.MultiDiGraph[int] = nx.MultiDiGraph()
        timed.add_weighted_edges_from(
            (feed.source, node, feed.latency) for node in nodes for feed in self._gates[node].feeds
        )
        lags = nx.single_source_dijkstra_path_length(timed, entry)
        self._lags = {node: int(lag) for node, lag in lags.items()}
        self._inner = [
            (n, f) for n in sorted(nodes) for f in self._gates[n].feeds if f.source in self._lags
        ]
        self._depths = [f.latency + self._lags[f.source] - self._lags[n] for n, f in self._inner]
        if sum(self._depths) > _MOST_BITS or max(self._lags.values()) > clock.slots:
            raise self._fault()
        at_once: nx.DiGraph[int] = nx.DiGraph()
        at_once.add_edges_from(
            (feed.source, node)
            for (node, feed), depth in zip(self._inner, self._depths, strict=True)
            if not depth
        )
        self.order = list(nx.topological_sort(at_once))[1:]
        end = (clock.cycles + 2) * clock.slots
        self._strobes = [
            (node, delayed(clock.waves[feed.source], feed, 0, end))
            for node in self.order
            for feed in self._gates[node].feeds
            if feed.source not in self._lags
        ]
        self._early = cache(self._shows)
        self._negated = self._early(self.level, 0)

    def prove(self, functions: Functions) -> Feed:
        """The feed by which a switch would bring the same level."""
        lag = self._lags[self.level] - 1  # the last slot of a cycle is the last that counts
        if lag < 0 or any(
            self._early(self.level, slot) != self._negated for slot in range(lag + 1)
        ):
            raise self._fault()
        held = tuple(
            sum(self._brings(feed, self._lags[node] + slot) << slot for slot in range(depth))
            for (node, feed), depth in zip(self._inner, self._depths, strict=True)
        )
        usual = self._cycle(0, {(held, 0, 0)})
        for number in range(1, self._clock.cycles + 1):
            functions.check_time()
            if not self._cycle(number, usual) <= usual:
                raise self._fault()
        return Feed(self._entry, bool(self._negated), lag, ((1 << lag) - 1) * self._negated)

    def _brings(self, feed: Feed, slot: int) -> int:
        if slot < feed.latency:
            return feed.contents >> slot & 1
        return self._early(feed.source, slot - feed.latency) ^ feed.negated

    def _shows(self, node: int, slot: int) -> int:
        """Before the entry can have reached it."""
        if node not in self._lags:
            return int(self._clock.waves[node].at(slot) == ON)
        return int(all(self._brings(feed, slot) for feed in self._gates[node].feeds))

    def _cycle(self, number: int, states: set[_State]) -> set[_State]:
        start, end = number * self._clock.slots, (number + 1) * self._clock.slots
        changes = {slot - self._lags[node] for node, wave in self._strobes for slot in wave.slots}
        edges = sorted({start, end - 1, end, *(slot for slot in changes if start < slot < end)})
        for first, last in pairwise(edges):
            shut = {node for node, wave in self._strobes if wave.at(first + self._lags[node]) != ON}
            for _ in range(first, last):
                before = states
                states = {new for old in before for new in self._step(old, shut, last == end)}
                if states == before:
                    break
        return states

    def _step(self, state: _State, shut: set[int], is_last: bool) -> Iterator[_State]:
        held, came, level = state
        for glider in (0, 1):
            shown = {self._entry: glider}

            def arriving(index: int, shown: dict[int, int] = shown) -> int:
                feed = self._inner[index][1]
                return held[index] | (shown[feed.source] ^ feed.negated) << self._depths[index]

            for node in self.order:
                feeds = (index for index, (reader, _) in enumerate(self._inner) if reader == node)
                ones = (held[i] & 1 if self._depths[i] else arriving(i) for i in feeds)
                shown[node] = int(node not in shut and all(ones))
            flags = (0, came | glider) if is_last else (came | glider, level)
            if shown[self.level] ^ self._negated != flags[1]:
                raise self._fault()
            yield tuple(arriving(index) >> 1 for index in range(len(held))), *flags

    def _fault(self) -> ProofStopped:
        return unproved(f"`{self._name}` may not be 1 just after the cycles in which gliders come")
