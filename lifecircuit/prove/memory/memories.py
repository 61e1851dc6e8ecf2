"""What the induction claims of memories: when each loop is written, and what it then holds."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from lifecircuit.machine.network import Feed, StoredMemory, TimedNetwork
from lifecircuit.machine.state import Held, Home
from lifecircuit.netlist.nodes import Memory
from lifecircuit.prove.memory.arrays import ResultGate, find_result
from lifecircuit.prove.memory.loops import Stop, WordLoop
from lifecircuit.prove.memory.wiring import MemoryWiring
from lifecircuit.prove.simulation import Simulation
from lifecircuit.prove.source import Source
from lifecircuit.prove.waves import OFF


class Window(NamedTuple):
    start: int
    end: int


def _held(loop: WordLoop, memory: Memory, stored: StoredMemory) -> tuple[list[int], list[int]]:
    places, depth = np.arange(stored.lap), len(memory.start)
    first = loop.bank % -(-depth // stored.bank_words) * stored.bank_words
    words, bits = places, np.full(stored.lap, loop.bit)
    if stored.frame:
        spread = stored.spreads[loop.bank]
        words, bits = spread.word(places), spread.bit(loop.bit, places)
    used = (words < min(stored.bank_words, depth - first)) & (bits < memory.width)
    bits += (first + words) * memory.width
    return places[used].tolist(), bits[used].tolist()


class Memories(MemoryWiring):
    """Also guesses, from the clock alone, when each gate on a loop can write in cycle 0."""

    def __init__(self, logic: TimedNetwork, source: Source, blind: Simulation, slots: int):
        super().__init__(logic, source.memories)
        self.source, self.slots, self.stored = source, slots, logic.memories
        self.nodes = set(self.laps)
        self.writes: dict[int, Window] = {}
        self._results: dict[int, ResultGate | None] = {}
        self.spilt: set[WordLoop] = set()  # where a write may land past the last word
        self._blind = blind

    @property
    def latest(self) -> int:
        return max((window.end for window in self.writes.values()), default=0)

    def classify(self, groups: Iterable[list[int]]) -> None:
        super().classify(groups)
        for node, (loop, stop) in self.stops.items():
            pulse = stop.aside.inverted()
            # An array's data may have constant bits, which would hide a part of the window.
            if self.stored[loop.memory].frame and (strobe := self.strobe(pulse)):
                passed = (Feed(gate, False, lag) for gate, lag in reversed(strobe.path))
                gated = (feed for feed in passed if (OFF,) in self._blind.waves[feed.source].words)
                pulse = next(gated, pulse)
            runs = self._blind.seen(pulse).stretches(0, self._blind.end)
            if start := next((slot + 1 for slot, _, word in runs if word != (OFF,)), 0):
                end = next((slot for slot, _, word in runs if word == (OFF,)), self._blind.end)
                self.writes[node] = Window(start - 1, end)

    def arrivals(self, loop: WordLoop, stop: Stop) -> list[int]:
        """When the start of each write of cycle 0 comes round to a gate."""
        writes, position = self.writes, loop.stops.index(stop)
        return [
            writes[other.node].start + stop.offset - other.offset + loop.lap * (index > position)
            for index, other in enumerate(loop.stops)
            if other.node in writes
        ]

    def homes(self) -> list[Home]:
        homes = []
        for loop, stop in self.stops.values():
            memory, size = self.source.memories[loop.memory], self.stored[loop.memory].bank_words
            held = partial(_held, loop, memory, self.stored[loop.memory])
            arrivals = self.arrivals(loop, stop) or [self.slots]
            window = max(arrivals) - self.slots, min(arrivals)
            turning = stop.node, stop.negated, loop.lap, stop.offset
            junk = (1 << size) - (1 << len(held()[0])) if loop in self.spilt else 0
            homes.append(Home(*turning, *window, (Held(loop.memory, held),), loop.contents, junk))
        return homes

    def result(self, node: int) -> ResultGate | None:
        if node not in self._results:
            self._results[node] = find_result(self, self.stored, node)
        return self._results[node]
