"""The check that, in one cycle, the loops of memories take the source's next contents."""

from __future__ import annotations

from collections import defaultdict
from functools import reduce

from lifecircuit.logic.aig import FALSE, TRUE
from lifecircuit.prove.finding import Finding, ProofStopped, unproved
from lifecircuit.prove.memory.arrays import origin
from lifecircuit.prove.memory.cycle import MemoryCycle
from lifecircuit.prove.memory.loops import GUN, Stop, WordLoop
from lifecircuit.prove.memory.memories import Window
from lifecircuit.prove.memory.wiring import Strobe
from lifecircuit.prove.waves import (
    OFF,
    ON,
    is_known,
    later,
)


class Writes(MemoryCycle):
    def check(self) -> None:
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
            shown = [word for _, _, word in run.seen(feed).stretches(start - lag, end - lag)]
            if len(shown) > 1 or not all(map(is_known, shown[0])) or (frame or 1) % len(shown[0]):
                lost = all(map(is_known, shown[0])) and not all(map(is_known, shown[-1]))
                raise fail(f"its {'hold' if lost else 'setup'} time is not met")
            if len(shown[0]) == 1:
                condition = self._functions.both(condition, shown[0][0][0])
            else:  # bit i of a word has the places i - first
                first = memories.stored[loop.memory].spreads[loop.bank].bit(loop.bit, 0)
                guarding.append(later(shown[0], lag + first - stop.offset))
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

    def _is_calm(self, strobe: Strobe, gates: set[int], start: int, end: int) -> bool:
        """Whether gates that a strobe has passed are off just before and after its window."""
        lags = dict(strobe.path)
        for gate in gates:
            wave, margin = self._run.waves[gate], self._memories.loops_in_bank(gate)
            for first in (start - lags[gate] - margin, end - lags[gate]):
                if any(word != (OFF,) for _, _, word in wave.stretches(first, first + margin)):
                    return False
        return True
