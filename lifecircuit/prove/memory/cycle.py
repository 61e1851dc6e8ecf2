"""One cycle of the induction: when the streams of a memory can be relied on, and what they select.

No step depends on where in its lap a loop is when the cycle starts, so the clock period need not be
a whole number of laps. A stream is *regular* while it is what it would be had its levels and the
contents always been as they are in this cycle.
"""

from __future__ import annotations

from collections.abc import Iterable

from lifecircuit.logic.aig import FALSE
from lifecircuit.machine.network import Feed, StoredMemory
from lifecircuit.prove.memory.arrays import aim
from lifecircuit.prove.memory.loops import Stop, WordLoop, follows_from
from lifecircuit.prove.memory.memories import Memories, Window
from lifecircuit.prove.memory.selects import Select, as_function
from lifecircuit.prove.simulation import Simulation
from lifecircuit.prove.source import CycleStep
from lifecircuit.prove.waves import (
    FOREVER,
    is_known,
)
from lifecircuit.prove.words import Address, equal


def overlap(windows: Iterable[Window]) -> Window:
    starts, ends = zip(*windows, strict=True)
    return Window(max(starts), min(ends))


class MemoryCycle:
    def __init__(self, memories: Memories, number: int, step: CycleStep, run: Simulation):
        self._memories, self._step, self._run = memories, step, run
        self._functions, self._now = run.functions, number * memories.slots
        self._windows: dict[int, Window] = {}
        self._levels: dict[Feed, tuple[Window, int]] = {}
        self._aims: dict[tuple[Select, int, str], tuple[int, list[int]]] = {}
        self._hit: dict[tuple[Select, int, str, int, Address], int] = {}
        self._implied: dict[tuple[int, int], bool] = {}

    def _level(self, feed: Feed) -> tuple[Window, int]:
        """The last stretch in which a level is known, and its literal."""
        if feed not in self._levels:
            runs = self._run.seen(feed).runs(self._run.start, self._run.end)
            steady_ = [
                (Window(start, end), value[0]) for start, end, value in runs if is_known(value)
            ]
            self._levels[feed] = steady_[-1] if steady_ else (Window(FOREVER, 0), FALSE)
        return self._levels[feed]

    def _regular(self, feed: Feed) -> Window:
        """When the end of a feed is regular."""
        memories = self._memories
        if feed.source in memories.stops:
            return self._shows_contents(feed, *memories.stops[feed.source])
        if feed.source in memories.markers:
            stream, lap = memories.markers[feed.source], memories.laps[feed.source]
            return Window(follows_from(feed, stream, lap), FOREVER)
        if feed.source not in memories.laps:
            return self._level(feed)[0]
        if feed.source not in self._windows:
            for node in memories.cone(
                [feed], lambda n: n in memories.laps and n not in self._windows
            ):
                if node not in memories.nodes:
                    self._windows[node] = overlap(map(self._regular, memories.gates[node].feeds))
        start, end = self._windows[feed.source]
        return Window(start + feed.latency, end + feed.latency)

    def _shows_contents(self, feed: Feed, loop: WordLoop, stop: Stop) -> Window:
        """The claim. A word is new from the start of a write on, as it is written in passing."""
        arrivals = self._memories.arrivals(loop, stop)
        start = follows_from(feed, loop.stream(stop), loop.lap)
        if not arrivals:
            return Window(start, FOREVER)
        if self._now:
            start = self._now - self._memories.slots + max(arrivals) + feed.latency
        return Window(start, self._now + min(arrivals) + feed.latency)

    def _hits(self, select: Select, turn: int, name: str, bank: int, address: Address) -> int:
        """Whether a select is on just when the word at an address passes in a bank."""
        if (key := (select, turn, name, bank, address)) not in self._hit:
            stored, depth = self._memories.stored[name], len(self._step.words[name].memory.start)
            if key[:3] not in self._aims:
                self._aims[key[:3]] = self._aim(select, turn, stored)
            valid, index = self._aims[key[:3]]
            bank %= -(-depth // stored.bank_words)
            word = [*index, *(bank >> bit & 1 for bit in range(len(address) - len(index)))]
            padded = [*address, *[FALSE] * (len(word) - len(address))]
            self._hit[key] = self._functions.both(valid, equal(self._functions, word, padded))
        return self._hit[key]

    def _aim(self, select: Select, turn: int, stored: StoredMemory) -> tuple[int, list[int]]:
        """Whether a select picks one word of a bank, and the bits of its number."""
        values = {(feed.source, self._level(feed)[1] ^ feed.negated) for feed in select.feeds}
        if len(values) > len(select.levels):
            return FALSE, []
        levels, (single, index) = (
            [dict(values)[node] for node in select.levels],
            aim(select, turn, stored),
        )
        bits = [index >> bit & 1 == 1 for bit in range(stored.bank_words.bit_length() - 1)]
        valid, *number = (
            as_function(self._functions, table, levels)
            for table in (single & (index < stored.bank_words), *bits)
        )
        return valid, number

    def _implies(self, condition: int, consequence: int) -> bool:
        if (key := (condition, consequence)) not in self._implied:
            both = self._functions.both(condition, consequence)
            self._implied[key] = self._functions.difference(both, condition) is None
        return self._implied[key]
