"""What each latch of a memory and each result of an array shows in one cycle."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce

from lifecircuit.logic.aig import FALSE, TRUE
from lifecircuit.machine.network import Feed
from lifecircuit.prove.memory.cycle import MemoryCycle, overlap
from lifecircuit.prove.memory.latches import lags_within, settle
from lifecircuit.prove.memory.loops import GUN, rotated
from lifecircuit.prove.memory.wiring import LoopGuard, MemoryWiring, Strobe
from lifecircuit.prove.waves import (
    Wave,
    known,
    later,
    repeating,
    steady,
)


class Reads(MemoryCycle):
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
        words = self._step.words[name]
        for address, bits in words.known.items():
            hits = (self._hits(result.select, result.turn, name, b, address) for b in conditions)
            if all(map(self._implies, conditions.values(), hits)):
                reached = reduce(functions.either, conditions.values())
                # Places past the last word start as 0, and `Writes` lets nothing reach them.
                reached = functions.both(reached, words.exists(address))
                word = [functions.both(reached, bit) for bit in bits]
                word += [FALSE] * (frame - len(bits))
                start, end = overlap(map(self._regular, memories.gates[node].feeds))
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


class _Reader:
    """The gates from some strobes of one select to a latch. It has none if they are not such."""

    def __init__(self, wiring: MemoryWiring, asides: list[Feed]):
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
            tap: LoopGuard | None = self.strobes[node].tap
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
