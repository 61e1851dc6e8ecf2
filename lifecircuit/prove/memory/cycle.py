"""One cycle of the induction: what each reader shows, and that the loops take the next contents.

No step depends on where in its lap a loop is when the cycle starts, so the clock period need not be
a whole number of laps. A stream is *regular* while it is what it would be had its levels and the
contents always been as they are in this cycle.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from lifecircuit.circuit.arrays import Spread
from lifecircuit.logic.aig import FALSE, TRUE
from lifecircuit.machine.network import Feed, Network, StoredMemory
from lifecircuit.machine.state import Held, Home
from lifecircuit.netlist.nodes import Memory
from lifecircuit.prove.finding import Finding, ProofStopped, unproved
from lifecircuit.prove.memory.arrays import Result, aim, find_result, origin
from lifecircuit.prove.memory.latches import lags_within, settle
from lifecircuit.prove.memory.loops import GUN, Stop, WordLoop, follows_from, rotated
from lifecircuit.prove.memory.selects import Select, as_function
from lifecircuit.prove.memory.wiring import Strobe, Tap, Wiring
from lifecircuit.prove.simulation import Simulation
from lifecircuit.prove.source import Source, Step
from lifecircuit.prove.waves import (
    FOREVER,
    OFF,
    ON,
    Wave,
    is_known,
    known,
    later,
    repeating,
    steady,
)
from lifecircuit.prove.words import Address, equal


class Window(NamedTuple):
    start: int
    end: int


def _overlap(windows: Iterable[Window]) -> Window:
    starts, ends = zip(*windows, strict=True)
    return Window(max(starts), min(ends))


def _held(loop: WordLoop, memory: Memory, stored: StoredMemory) -> Held:
    places, depth = np.arange(stored.lap), len(memory.start)
    first = loop.bank % -(-depth // stored.bank_words) * stored.bank_words
    words, bits = places, np.full(stored.lap, loop.bit)
    if stored.frame:
        spread = Spread(stored.frame, len(stored.banks[0]))
        words, bits = spread.word(places), spread.bit(loop.bit, places)
    used = (words < min(stored.bank_words, depth - first)) & (bits < memory.width)
    bits += (first + words) * memory.width
    return Held(loop.memory, places[used].tolist(), bits[used].tolist())


class Memories(Wiring):
    """Also guesses, from the clock alone, when each gate on a loop can write in cycle 0."""

    def __init__(self, logic: Network, source: Source, blind: Simulation, slots: int):
        super().__init__(logic, source.memories)
        self.source, self.slots, self.stored = source, slots, logic.memories
        self.nodes = set(self.laps)
        self.writes: dict[int, Window] = {}
        self._results: dict[int, Result | None] = {}
        self.spilt: set[WordLoop] = set()  # where a write may land past the last word
        for node, (_, stop) in self.stops.items():
            runs = blind.seen(stop.aside).stretches(0, blind.end)
            if start := next((slot + 1 for slot, _, word in runs if word != (ON,)), 0):
                end = next((slot for slot, _, word in runs if word == (ON,)), blind.end)
                self.writes[node] = Window(start - 1, end)
        self.latest = max((window.end for window in self.writes.values()), default=0)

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
            held = _held(loop, memory, self.stored[loop.memory])
            arrivals = self.arrivals(loop, stop) or [self.slots]
            window = max(arrivals) - self.slots, min(arrivals)
            turning = stop.node, stop.negated, loop.lap, stop.offset
            junk = (1 << size) - (1 << len(held.places)) if loop in self.spilt else 0
            homes.append(Home(*turning, *window, (held,), loop.contents, junk))
        return homes

    def result(self, node: int) -> Result | None:
        if node not in self._results:
            self._results[node] = find_result(self, self.stored, node)
        return self._results[node]

    def cycle(self, number: int, step: Step, run: Simulation) -> MemoryCycle:
        return MemoryCycle(self, number, step, run)


class MemoryCycle:
    def __init__(self, memories: Memories, number: int, step: Step, run: Simulation):
        self._memories, self._step, self._run = memories, step, run
        self._functions, self._now = run.functions, number * memories.slots
        self._windows: dict[int, Window] = {}
        self._levels: dict[Feed, tuple[Window, int]] = {}
        self._aims: dict[tuple[Select, int, str], tuple[int, list[int]]] = {}
        self._hit: dict[tuple[Select, int, str, int, Address], int] = {}
        self._waves: dict[Feed, Wave] = {}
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
                    self._windows[node] = _overlap(map(self._regular, memories.gates[node].feeds))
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

    def result(self, node: int) -> dict[int, Wave]:
        """The wave of an array's result, which is a word that a port must address."""
        memories, functions = self._memories, self._functions
        if not (result := memories.result(node)):
            return {node: Wave()}
        name, frame = result.memory, memories.stored[result.memory].frame
        conditions = {
            bank: reduce(functions.both, (self._level(feed)[1] for feed in guards), TRUE)
            for bank, guards in result.banks
        }
        for address, bits in self._step.words[name].known.items():
            hits = (self._hits(result.select, result.turn, name, b, address) for b in conditions)
            if all(map(self._implies, conditions.values(), hits)):
                reached = reduce(functions.either, conditions.values())
                word = [functions.both(reached, bit) for bit in bits] + [FALSE] * (
                    frame - len(bits)
                )
                start, end = _overlap(map(self._regular, memories.gates[node].feeds))
                shown = later(tuple(known(bit ^ 1) for bit in word), result.zero)
                return {node: repeating(shown, start, min(end, self._run.end))}
        return {node: Wave()}

    def read(self, latch: list[int]) -> dict[int, Wave]:
        """The waves of a latch. Nothing is known of one that is not fed as a reader is."""
        gates, functions = self._memories.gates, self._functions
        waves = {node: Wave() for node in latch}
        asides = [(n, f) for n in latch for f in gates[n].feeds if f.source not in waves]
        reader = _Reader(self._memories, [feed for _, feed in asides])
        cases: dict[int, list[int]] = defaultdict(list)
        for node, strobe in reader.strobes.items():
            guards = (self._level(feed)[1] for feed, _ in strobe.guards)
            cases[reduce(functions.both, guards, TRUE)].append(node)
        cases.pop(FALSE, None)
        windows = [(node, self._regular(feed)) for node, feed in asides]
        shown = {node: [FALSE, FALSE] for node in latch}  # when it is surely on, and surely off
        filled, earlier = dict.fromkeys(latch, 0), FALSE
        for condition, strobes in cases.items():
            if functions.difference(functions.both(condition, earlier), FALSE) is not None:
                return waves
            earlier = functions.either(earlier, condition)
            if not (found := self._selected_bit([reader.strobes[n] for n in strobes], condition)):
                return waves
            bit, lap = found
            for value in (False, True):
                case = functions.both(condition, bit ^ (not value))
                levels = settle(gates, latch, reader.pulses(strobes, value, lap), lap)
                for node, (level, slots) in levels.items():
                    shown[node][not level] = functions.either(shown[node][not level], case)
                    filled[node] = max(filled[node], slots)
        start, lags = max(window.start for _, window in windows), lags_within(gates, latch)
        for node, (on, off) in shown.items():
            end = min(self._run.end, *(window.end + lags[gate][node] for gate, window in windows))
            waves[node] = steady((on, off), start + filled[node], end)
        return waves

    def _selected_bit(self, strobes: Sequence[Strobe], condition: int) -> tuple[int, int] | None:
        """The bit that these strobes read together, which a port must address; and the lap."""
        taps = {(strobe.tap.loop, strobe.tap.turn) for strobe in strobes if strobe.tap}
        if len(taps) != 1:
            return None
        (loop, turn), select = taps.pop(), strobes[0].select
        for address, word in self._step.words[loop.memory].known.items():
            if self._implies(condition, self._hits(select, turn, loop.memory, loop.bank, address)):
                return word[loop.bit], loop.lap
        return None

    def check_writes(self) -> None:
        for name, loops in self._memories.loops.items():
            words, stored = self._step.words[name], self._memories.stored[name]
            banks, frame = -(-len(words.memory.start) // stored.bank_words), stored.frame
            # By copy and bit, and in an array by loop: when the bit becomes 0, and 1.
            forced = defaultdict[tuple[int, int, int], list[int]](lambda: [FALSE, FALSE])
            for loop in loops:
                for stop in loop.stops:
                    for bit, condition in self._write(loop, stop).items():
                        when = forced[loop.bank // banks, bit, loop.bit * bool(frame)]
                        when[stop.negated] = self._functions.either(when[stop.negated], condition)
            cases = {
                (bit, *when): loops[number or bit % len(loops)]
                for (_, bit, number), when in forced.items()
            }
            for (bit, clears, sets), loop in cases.items():
                if (clears, sets, words.enable) != (FALSE, FALSE, FALSE):
                    self._check_bit(loop, bit, clears, sets)

    def _check_bit(self, loop: WordLoop, bit: int, clears: int, sets: int) -> None:
        functions, words = self._functions, self._step.words[loop.memory]
        if bit >= len(words.data):
            if self._implies(sets, FALSE):
                return
            raise unproved(f"a write may fill a spare slot of `{loop.memory}`", loop.place)
        old = words.at(words.address)[bit]
        new = functions.either(functions.both(old, clears ^ 1), sets)
        wrong = functions.differ(new, functions.choose(words.enable, old, words.data[bit]))
        wrong = functions.either(wrong, functions.both(clears, sets))
        witness = functions.difference(functions.both(wrong, words.exists(words.address)), FALSE)
        if witness is not None:
            when = self._memories.source.describe(witness, self._step)
            message = f"bit {bit} of `{loop.memory}` takes the wrong next value {when}"
            raise ProofStopped(Finding("wrong", message, loop.place, words.memory.span))

    def _write(self, loop: WordLoop, stop: Stop) -> dict[int, int]:
        """Whether a gate overwrites each bit of the addressed word. It must leave all others."""
        memories, run, words = self._memories, self._run, self._step.words[loop.memory]
        frame = memories.stored[loop.memory].frame
        bits = range(frame) if frame else [loop.bit]

        def fail(cause: str) -> ProofStopped:
            what = f"loop {loop.bit} of bank {loop.bank}" if frame else f"bit {loop.bit}"
            message = f"{what} of `{loop.memory}` may be written wrongly: {cause}"
            return unproved(message, memories.gates[stop.node].place, words.memory.span)

        def is_idle(start: int, end: int) -> bool:
            return all(word == (ON,) for _, _, word in aside.stretches(start, end))

        if stop.aside == GUN:
            return dict.fromkeys(bits, FALSE)
        aside, guess = run.seen(stop.aside), memories.writes.get(stop.node, Window(0, 0))
        start, end = self._now + guess.start, self._now + guess.end
        if start + memories.slots > run.end:
            raise fail("its pulse comes too late")
        if not is_idle(end, start + memories.slots) or not (self._now or is_idle(0, start)):
            raise fail("a pulse can come at another time of the cycle")
        if is_idle(start, end):
            return dict.fromkeys(bits, FALSE)
        opens = [
            memories.writes[s.node].start - s.offset
            for s in loop.stops
            if s.node in memories.writes
        ]
        if guess.end - stop.offset > min(opens) + memories.slots:
            raise fail("one write runs into the next")
        if end - start < loop.lap:
            raise fail("its pulse is shorter than a lap")
        strobe = memories.strobe(stop.aside.inverted())
        if strobe is None or strobe.tap or memories.laps[stop.aside.source] != loop.lap:
            raise fail("its pulse does not come from a select")
        regular, lag = self._regular(strobe.first), strobe.lag - strobe.first.latency
        if regular.start + lag > start or regular.end + lag < end:
            kind = "setup" if regular.start + lag > start else "hold"
            raise fail(f"the {kind} time of its address is not met")
        condition, guarding = TRUE, []
        for feed, lag in strobe.guards:
            if feed.source in memories.lanes:
                found = origin(memories, strobe, feed, lag)
                if not found or not self._is_calm(strobe, found[2], start, end):
                    raise fail("another port can take its data")
                feed, lag, _ = found
            shown = [word for _, _, word in self._seen(feed).stretches(start - lag, end - lag)]
            if len(shown) > 1 or not all(map(is_known, shown[0])) or (frame or 1) % len(shown[0]):
                lost = all(map(is_known, shown[0])) and not all(map(is_known, shown[-1]))
                raise fail(f"its {'hold' if lost else 'setup'} time is not met")
            if len(shown[0]) == 1:
                condition = self._functions.both(condition, shown[0][0][0])
            else:  # bit i of a word has the places i - the loop's number
                guarding.append(later(shown[0], lag + loop.bit - stop.offset))
        turn = (strobe.lag - stop.offset) % loop.lap
        hits = self._hits(strobe.select, turn, loop.memory, loop.bank, words.address)
        if not self._implies(condition, hits):
            raise fail("the select does not keep to the address")
        conditions = {
            bit: reduce(
                self._functions.both, (word[bit % len(word)][0] for word in guarding), condition
            )
            for bit in bits
        }
        exists = words.exists(words.address)
        if not all(self._implies(own, exists) for own in conditions.values()):
            if frame:
                raise fail("it can be written past the last word")
            memories.spilt.add(loop)
        return conditions

    def _seen(self, feed: Feed) -> Wave:
        if feed not in self._waves:
            self._waves[feed] = self._run.seen(feed)
        return self._waves[feed]

    def _is_calm(self, strobe: Strobe, gates: set[int], start: int, end: int) -> bool:
        """Whether gates that a strobe has passed are off just before and after its window."""
        lags = dict(strobe.path)
        for gate in gates:
            wave, margin = self._run.waves[gate], self._memories.loops_in_bank(gate)
            for first in (start - lags[gate] - margin, end - lags[gate]):
                if any(word != (OFF,) for _, _, word in wave.stretches(first, first + margin)):
                    return False
        return True


class _Reader:
    """The gates from some strobes of one select to a latch. It has none if they are not such."""

    def __init__(self, wiring: Wiring, asides: list[Feed]):
        self._gates, self._asides = wiring.gates, asides
        self.strobes: dict[int, Strobe] = {}
        self._inner: list[int] = []
        feeds = list(asides)
        for node in wiring.cone(asides, lambda n: n in wiring.tapped and n not in wiring.stops):
            if strobe := wiring.strobe(Feed(node)):
                self.strobes[node] = strobe
            else:
                self._inner.append(node)
                feeds += self._gates[node].feeds
        for node in {feed.source for feed in feeds if feed != GUN} - {*self.strobes, *self._inner}:
            if not (strobe := wiring.strobe(Feed(node))):
                self.strobes = {}
                return
            self.strobes[node] = strobe
        if len({strobe.select for strobe in self.strobes.values()}) > 1:
            self.strobes = {}

    def pulses(self, chosen: Sequence[int], value: bool, lap: int) -> dict[Feed, int]:
        """What reaches the latch in each slot after the select, if only some strobes are on."""
        streams = dict.fromkeys([GUN.source, *self.strobes], 0)
        for node in chosen:
            tap: Tap | None = self.strobes[node].tap
            if tap is None or tap.negated != value:
                streams[node] = 1 << self.strobes[node].lag % lap

        def arriving(feed: Feed) -> int:
            return (
                rotated(streams[feed.source], feed.latency, lap) ^ ((1 << lap) - 1) * feed.negated
            )

        for node in self._inner:
            left, right = map(arriving, self._gates[node].feeds)
            streams[node] = left & right
        return {feed: arriving(feed) for feed in self._asides}
