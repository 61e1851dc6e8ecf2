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

from lifecircuit.logic.aig import FALSE, TRUE
from lifecircuit.machine.network import Feed, Network
from lifecircuit.machine.state import Held, Home
from lifecircuit.prove.finding import Finding, ProofStopped, unproved
from lifecircuit.prove.memory.latches import lags_within, settle
from lifecircuit.prove.memory.loops import GUN, Stop, WordLoop, follows_from, rotated
from lifecircuit.prove.memory.selects import Select, as_function
from lifecircuit.prove.memory.wiring import Strobe, Tap, Wiring
from lifecircuit.prove.simulation import Simulation
from lifecircuit.prove.source import Source, Step
from lifecircuit.prove.waves import FOREVER, ON, Wave, is_known, steady
from lifecircuit.prove.words import Address, equal


class Window(NamedTuple):
    start: int
    end: int


def _overlap(windows: Iterable[Window]) -> Window:
    starts, ends = zip(*windows, strict=True)
    return Window(max(starts), min(ends))


class Memories(Wiring):
    """Also guesses, from the clock alone, when each gate on a loop can write in cycle 0."""

    def __init__(self, logic: Network, source: Source, blind: Simulation, slots: int):
        super().__init__(logic, source.memories)
        self.source, self.slots, self.stored = source, slots, logic.memories
        self.nodes = set(self.laps)
        self.writes: dict[int, Window] = {}
        self.spilt: set[WordLoop] = set()  # where a write may land past the last word
        for node, (_, stop) in self.stops.items():
            runs = blind.seen(stop.aside).runs(0, blind.end)
            if start := next((slot + 1 for slot, _, value in runs if value != ON), 0):
                end = next((slot for slot, _, value in runs if value == ON), blind.end)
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
            words = range(len(memory.start))[loop.bank * size :][:size]
            bits = range(loop.bit, len(memory.start) * memory.width, memory.width)
            held = Held(loop.memory, range(len(words)), bits[words.start : words.stop])
            arrivals = self.arrivals(loop, stop) or [self.slots]
            window = max(arrivals) - self.slots, min(arrivals)
            turning = stop.node, stop.negated, loop.lap, stop.offset
            junk = (1 << size) - (1 << len(words)) if loop in self.spilt else 0
            homes.append(Home(*turning, *window, (held,), loop.contents, junk))
        return homes

    def cycle(self, number: int, step: Step, run: Simulation) -> MemoryCycle:
        return MemoryCycle(self, number, step, run)


class MemoryCycle:
    def __init__(self, memories: Memories, number: int, step: Step, run: Simulation):
        self._memories, self._step, self._run = memories, step, run
        self._functions, self._now = run.functions, number * memories.slots
        self._windows: dict[int, Window] = {}
        self._levels: dict[Feed, tuple[Window, int]] = {}
        self._aims: dict[tuple[Select, int, int], tuple[int, list[int]] | None] = {}

    def _level(self, feed: Feed) -> tuple[Window, int]:
        """The last stretch in which a level is known, and its literal."""
        if feed not in self._levels:
            runs = self._run.seen(feed).runs(self._run.start, self._run.end)
            known = [
                (Window(start, end), value[0]) for start, end, value in runs if is_known(value)
            ]
            self._levels[feed] = known[-1] if known else (Window(FOREVER, 0), FALSE)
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

    def _hits(self, select: Select, turn: int, loop: WordLoop, address: Address) -> int:
        """Whether a select is on just when the word at an address passes in a loop."""
        size = self._memories.stored[loop.memory].bank_words
        if (select, turn, size) not in self._aims:
            self._aims[select, turn, size] = self._aim(select, turn, loop.lap, size)
        if not (aim := self._aims[select, turn, size]):
            return FALSE
        valid, index = aim
        bank = [loop.bank >> bit & 1 for bit in range(len(address) - len(index))]
        word = [*index, *bank]
        padded = [*address, *[FALSE] * (len(word) - len(address))]
        return self._functions.both(valid, equal(self._functions, word, padded))

    def _aim(self, select: Select, turn: int, lap: int, size: int) -> tuple[int, list[int]] | None:
        """Whether a select picks one word of a bank, and the bits of its number."""
        values = {(feed.source, self._level(feed)[1] ^ feed.negated) for feed in select.feeds}
        if len(values) > len(select.levels):
            return None
        levels, index = [dict(values)[node] for node in select.levels], (select.slots + turn) % lap
        bits = [index >> bit & 1 == 1 for bit in range(size.bit_length() - 1)]
        valid, *number = (
            as_function(self._functions, table, levels)
            for table in (select.single & (index < size), *bits)
        )
        return valid, number

    def _implies(self, condition: int, consequence: int) -> bool:
        functions = self._functions
        return functions.difference(functions.both(condition, consequence), condition) is None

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
            if self._implies(condition, self._hits(select, turn, loop, address)):
                return word[loop.bit], loop.lap
        return None

    def check_writes(self) -> None:
        functions = self._functions
        for name, loops in self._memories.loops.items():
            words = self._step.words[name]
            forced = [[FALSE, FALSE] for _ in words.data]  # when each bit becomes 0, and 1
            for loop in loops:
                for stop in loop.stops:
                    when = forced[loop.bit]
                    when[stop.negated] = functions.either(
                        when[stop.negated], self._write(loop, stop)
                    )
            for bit, (clears, sets) in enumerate(forced):
                if (clears, sets, words.enable) != (FALSE, FALSE, FALSE):
                    self._check_bit(loops[bit], clears, sets)

    def _check_bit(self, loop: WordLoop, clears: int, sets: int) -> None:
        functions, words = self._functions, self._step.words[loop.memory]
        old = words.at(words.address)[loop.bit]
        new = functions.either(functions.both(old, clears ^ 1), sets)
        wrong = functions.differ(new, functions.choose(words.enable, old, words.data[loop.bit]))
        wrong = functions.either(wrong, functions.both(clears, sets))
        witness = functions.difference(functions.both(wrong, words.exists(words.address)), FALSE)
        if witness is not None:
            when = self._memories.source.describe(witness, self._step)
            message = f"bit {loop.bit} of `{loop.memory}` takes the wrong next value {when}"
            raise ProofStopped(Finding("wrong", message, loop.place, words.memory.span))

    def _write(self, loop: WordLoop, stop: Stop) -> int:
        """Whether a gate overwrites the addressed word. It must leave all others alone."""
        memories, run, words = self._memories, self._run, self._step.words[loop.memory]

        def fail(cause: str) -> ProofStopped:
            message = f"bit {loop.bit} of `{loop.memory}` may be written wrongly: {cause}"
            return unproved(message, memories.gates[stop.node].place, words.memory.span)

        def is_idle(start: int, end: int) -> bool:
            return all(value == ON for _, _, value in run.seen(stop.aside).runs(start, end))

        if stop.aside == GUN:
            return FALSE
        guess = memories.writes.get(stop.node, Window(0, 0))
        start, end = self._now + guess.start, self._now + guess.end
        if start + memories.slots > run.end:
            raise fail("its pulse comes too late")
        if not is_idle(end, start + memories.slots) or not (self._now or is_idle(0, start)):
            raise fail("a pulse can come at another time of the cycle")
        if is_idle(start, end):
            return FALSE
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
        condition = TRUE
        for feed, lag in strobe.guards:
            values = [value for _, _, value in run.seen(feed).runs(start - lag, end - lag)]
            if len(values) > 1 or not is_known(values[0]):
                lost = is_known(values[0]) and not is_known(values[-1])
                raise fail(f"its {'hold' if lost else 'setup'} time is not met")
            condition = self._functions.both(condition, values[0][0])
        hits = self._hits(strobe.select, (strobe.lag - stop.offset) % loop.lap, loop, words.address)
        if not self._implies(condition, hits):
            raise fail("the select does not keep to the address")
        if not self._implies(condition, words.exists(words.address)):
            memories.spilt.add(loop)
        return condition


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
