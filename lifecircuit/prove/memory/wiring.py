"""What reaches a memory's loops and latches: a select, and the guards that it passes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from lifecircuit.machine.network import Feed, Network
from lifecircuit.netlist.nodes import Memory
from lifecircuit.prove.finding import unproved
from lifecircuit.prove.memory.loops import Stop, WordLoop, find_loops, marker_stream
from lifecircuit.prove.memory.selects import Select, find_select
from lifecircuit.prove.simulation import is_loop


@dataclass(frozen=True, slots=True)
class Tap:
    """A guard that is on if the selected bit of a loop is 1, or 0 if `negated`."""

    loop: WordLoop
    turn: int  # the select is on so many slots before its word's number, modulo the lap
    negated: bool


@dataclass(frozen=True, slots=True)
class Strobe:
    """A select, some slots later, while all its guards are on."""

    select: Select
    first: Feed  # the one that leaves the select
    lag: int  # from the select
    guards: tuple[tuple[Feed, int], ...]  # each with the lag from its gate
    tap: Tap | None


class Wiring:
    """Sorts the gates around the memories. A stream is what differs from slot to slot."""

    def __init__(self, logic: Network, memories: Mapping[str, Memory]):
        self.gates = logic.gates
        self.loops: dict[str, list[WordLoop]] = {}
        self.stops: dict[int, tuple[WordLoop, Stop]] = {}
        self.markers: dict[int, int] = {}
        self.laps: dict[int, int] = {}  # of every stream
        self.tapped: set[int] = set()  # the streams that depend on contents
        self._latches: set[int] = set()
        self._selects: dict[tuple[int, bool], Select] = {}
        for name, stored in logic.memories.items():
            self.loops[name] = find_loops(logic.gates, stored, memories[name])
            for loop in self.loops[name]:
                for stop in loop.stops:
                    self._own(stop.node, stored.lap)
                    self.stops[stop.node] = loop, stop
            for watch in stored.markers:
                stream = marker_stream(logic.gates, watch, stored.lap, memories[name])
                self._own(watch.feed.source, stored.lap)
                self.markers[watch.feed.source] = stream
        self.tapped.update(self.stops)

    def _own(self, node: int, lap: int) -> None:
        if node in self.laps:
            raise unproved("two probes of a memory are on one loop", self.gates[node].place)
        self.laps[node] = lap

    def classify(self, groups: Iterable[list[int]]) -> None:
        """Follow the streams through the other gates, given in order, as far as the latches."""
        for group in groups:
            sources = {feed.source for node in group for feed in self.gates[node].feeds}
            laps = {self.laps[source] for source in sources if source in self.laps}
            if len(laps) > 1:
                raise unproved("loops of two lengths meet", self.gates[group[0]].place)
            if laps and is_loop(self.gates, group):
                self._latches.add(group[0])
            elif laps:
                self.laps[group[0]] = laps.pop()
                if sources & self.tapped:
                    self.tapped.add(group[0])

    def is_latch(self, group: list[int]) -> bool:
        return group[0] in self._latches

    def cone(self, feeds: Iterable[Feed], within: Callable[[int], bool]) -> list[int]:
        """The streams behind some feeds, each after those that it reads."""
        found: dict[int, None] = {}
        waiting = [(feed.source, False) for feed in feeds]
        while waiting:
            node, ready = waiting.pop()
            if ready:
                found[node] = None
            elif node not in found and within(node):
                waiting.append((node, True))
                if node not in self.stops and node not in self.markers:
                    waiting += [(feed.source, False) for feed in self.gates[node].feeds]
        return list(found)

    def strobe(self, feed: Feed) -> Strobe | None:
        """What a feed brings, if it is a select with guards of which at most one is a tap."""
        lag, guards, tapped = feed.latency, [], None
        while not feed.negated and feed.source in self.laps and feed.source not in self.markers:
            if feed.source in self.stops:
                return None
            # A select ranks before a loop, and that before a level.
            onward, guard = sorted(
                self.gates[feed.source].feeds,
                key=lambda one: (one.source not in self.laps, one.source in self.stops),
            )
            if guard.source in self.stops and not tapped:
                tapped = guard, lag
            elif guard.source not in self.laps:
                guards.append((guard, lag))
            else:
                break
            feed, lag = onward, lag + onward.latency
        if feed.source not in self.laps or feed.source in self.tapped:
            return None
        tap = None
        if tapped:
            guard, after = tapped
            loop, stop = self.stops[guard.source]
            turn = (lag - after - guard.latency - stop.offset) % loop.lap
            tap = Tap(loop, turn, guard.negated != stop.negated)
        return Strobe(self._select(feed), feed, lag, tuple(guards), tap)

    def _select(self, feed: Feed) -> Select:
        key = feed.source, feed.negated
        if key not in self._selects:
            cone, lap = self.cone([feed], self.laps.__contains__), self.laps[feed.source]
            self._selects[key] = find_select(self.gates, cone, self.markers, lap, feed.negated)
        return self._selects[key]
