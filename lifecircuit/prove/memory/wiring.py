"""What reaches a memory's loops and latches: a select, and the guards that it passes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from lifecircuit.machine.network import Feed, TimedNetwork
from lifecircuit.netlist.nodes import Memory
from lifecircuit.prove.finding import unproved
from lifecircuit.prove.memory.loops import Stop, WordLoop, find_loops, marker_stream
from lifecircuit.prove.memory.selects import Select, find_select
from lifecircuit.prove.simulation import is_loop


@dataclass(frozen=True, slots=True)
class LoopGuard:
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
    tap: LoopGuard | None
    path: tuple[
        tuple[int, int], ...
    ]  # the gates that it has passed, from the last, with their lags


class MemoryWiring:
    """Sorts the gates around the memories. A stream is what differs from slot to slot."""

    def __init__(self, logic: TimedNetwork, memories: Mapping[str, Memory]):
        self.gates = logic.gates
        self.loops: dict[str, list[WordLoop]] = {}
        self.stops: dict[int, tuple[WordLoop, Stop]] = {}
        self.markers: dict[int, int] = {}
        self.laps: dict[int, int] = {}  # of every stream
        self.tapped: set[int] = set()  # the streams that depend on contents
        # In arrays: the gates of a word's lane, with their feeds from the lane and from a strobe;
        # and the ORs of what is read, with their counts of terms. A result has all of its banks'.
        self.lanes: dict[int, tuple[Feed, Feed]] = {}
        self.sums: dict[int, int] = {}
        self.results: set[int] = set()
        self._arrays: dict[int, str] = {}  # whose streams these are
        self._banks: dict[int, set[int]] = {}  # and whose loops they have read
        self._stored = logic.memories
        self._strobes: dict[Feed, Strobe | None] = {}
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
            if stored.frame:
                stops = (stop.node for loop in self.loops[name] for stop in loop.stops)
                markers = (watch.feed.source for watch in stored.markers)
                self._arrays |= dict.fromkeys((*stops, *markers), name)
        self.tapped.update(self.stops)

    def _own(self, node: int, lap: int) -> None:
        if node in self.laps:
            raise unproved("two probes of a memory are on one loop", self.gates[node].place)
        self.laps[node] = lap

    def classify(self, groups: Iterable[list[int]]) -> None:
        """Follow the streams through the other gates, given in order, as far as the latches
        and the results."""
        for group in groups:
            sources = {feed.source for node in group for feed in self.gates[node].feeds}
            laps = {self.laps[source] for source in sources if source in self.laps}
            if len(laps) > 1:
                raise unproved("loops of two lengths meet", self.gates[group[0]].place)
            if laps and is_loop(self.gates, group):
                self._latches.add(group[0])
            elif laps:
                if name := next(filter(None, map(self._arrays.get, sources)), None):
                    self._sort(group[0], name)
                if group[0] not in self.results:
                    self.laps[group[0]] = laps.pop()
                    if sources & self.tapped:
                        self.tapped.add(group[0])

    def _sort(self, node: int, name: str) -> None:
        """Find what a gate of an array does."""
        feeds, stored = self.gates[node].feeds, self._stored[name]
        for source in (feed.source for feed in feeds):
            own = {self.stops[source][0].bank} if source in self.stops else self._banks.get(source)
            self._banks[node] = self._banks.get(node, set()) | (own or set())
        if all(feed.source in self.tapped and feed.source not in self.stops for feed in feeds):
            self.sums[node] = sum(1 if f.negated else self.sums.get(f.source, 0) for f in feeds)
            if self.sums[node] >= len(self._banks[node]) * stored.bank_words:
                self.results.add(node)
                return
        self._arrays[node] = name
        for lane, shot in zip(feeds, reversed(feeds), strict=True):
            is_lane = lane.source not in self.laps or (
                lane.source in self.lanes and not lane.negated
            )
            others = self.markers, self.lanes, self.tapped
            is_strobe = shot.source in self.laps and not any(shot.source in s for s in others)
            if is_lane and is_strobe and shot.negated and self._has_guard(shot.source):
                self.lanes[node] = lane, shot

    def _has_guard(self, node: int) -> bool:
        """A select that has passed none is not yet on its way to the ports."""
        return any(map(self._is_guard, self.gates[node].feeds))

    def loops_in_bank(self, node: int) -> int:
        return len(self._stored[self._arrays[node]].banks[0])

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
        if feed not in self._strobes:
            self._strobes[feed] = self._trace(feed)
        return self._strobes[feed]

    def _is_guard(self, feed: Feed) -> bool:
        return feed.source not in self.laps or feed.source in self.lanes

    def _trace(self, feed: Feed) -> Strobe | None:
        lag, guards, tapped, path = feed.latency, [], None, []
        while not feed.negated and feed.source in self.laps and feed.source not in self.markers:
            if feed.source in self.stops:
                return None
            # A select ranks before a loop, and that before a level.
            onward, guard = sorted(
                self.gates[feed.source].feeds,
                key=lambda one: (self._is_guard(one), one.source in self.stops),
            )
            if guard.source in self.stops and not tapped:
                tapped = guard, lag
            elif self._is_guard(guard):
                guards.append((guard, lag))
            else:
                break
            path.append((feed.source, lag))
            feed, lag = onward, lag + onward.latency
        if self._is_guard(feed) or feed.source in self.tapped:
            return None
        tap = None
        if tapped:
            guard, after = tapped
            loop, stop = self.stops[guard.source]
            turn = (lag - after - guard.latency - stop.offset) % loop.lap
            tap = LoopGuard(loop, turn, guard.negated != stop.negated)
        return Strobe(self._select(feed), feed, lag, tuple(guards), tap, tuple(path))

    def _select(self, feed: Feed) -> Select:
        key = feed.source, feed.negated
        if key not in self._selects:
            cone, lap = self.cone([feed], self.laps.__contains__), self.laps[feed.source]
            self._selects[key] = find_select(self.gates, cone, self.markers, lap, feed.negated)
        return self._selects[key]
