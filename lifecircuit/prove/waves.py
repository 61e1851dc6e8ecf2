"""What is known of a stream: stretches of time, in each of which a word repeats.

A value is a pair of functions: when the bit is surely 1, and when it is surely 0. So a bit that
nothing is known about is (0, 0), and every value is true of the real pattern whatever that bit is.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import lcm

from lifecircuit.logic.aig import FALSE
from lifecircuit.machine.network import Feed

Value = tuple[int, int]
Word = tuple[Value, ...]  # slot t shows value t % len(word); a level is a word of one value
UNKNOWN: Value = (FALSE, FALSE)
NOTHING: Word = (UNKNOWN,)
FOREVER = 1 << 62


def known(literal: int) -> Value:
    return literal, literal ^ 1


def is_known(value: Value) -> bool:
    return value[0] == value[1] ^ 1


OFF, ON = known(0), known(1)


def is_constant(word: Word) -> bool:
    return {OFF, ON}.issuperset(word)


def word_of(bits: int, length: int) -> Word:
    return tuple(known(bits >> slot & 1) for slot in range(length))


def later(word: Word, slots: int) -> Word:
    turn = -slots % len(word)
    return word[turn:] + word[:turn]


def brought(word: Word, feed: Feed) -> Word:
    """A word as it arrives at the end of a feed."""
    if feed.negated:
        word = tuple([(off, on) for on, off in word])
    return later(word, feed.latency)


def follows_from(feed: Feed, word: Word) -> int:
    """The slot from which the gliders that a feed starts with agree with a word's constants."""
    for slot in reversed(range(feed.latency)):
        if word[slot % len(word)] == known(~feed.contents >> slot & 1):
            return slot + 1
    return 0


@dataclass(slots=True)
class Wave:
    """Each word repeats from its slot until the next. Before the first, nothing is known."""

    slots: list[int] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)

    def repeat(self, slot: int, word: Word) -> None:
        """Take `word` from `slot` on, which is not before the last change."""
        if word.count(word[0]) == len(word):
            word = word[:1]
        if self.slots and self.slots[-1] == slot:
            del self.slots[-1], self.words[-1]
        if word != (self.words[-1] if self.words else NOTHING):
            self.slots.append(slot)
            self.words.append(word)

    def change(self, slot: int, value: Value) -> None:
        self.repeat(slot, (value,))

    def extend(self, start: int, values: Sequence[Value], period: int) -> None:
        """Go on with a value for each slot, in as few words of the `period` as will do."""
        word = self.words[-1] if self.words else NOTHING
        for slot, value in enumerate(values, start):
            if value != word[slot % len(word)]:
                word = tuple(values[slot - start : slot - start + period])
                filler = value if word.count(value) == len(word) else UNKNOWN
                word = later(word + (filler,) * (period - len(word)), slot)
                self.repeat(slot, word)

    def stretches(self, start: int, end: int) -> Iterator[tuple[int, int, Word]]:
        """The first slot, the end and the word of each stretch from `start` to `end`."""
        first, last = bisect_right(self.slots, start), bisect_left(self.slots, end)
        word = self.words[first - 1] if first else NOTHING
        for index in range(first, last):
            yield start, self.slots[index], word
            start, word = self.slots[index], self.words[index]
        if start < end:
            yield start, end, word

    def runs(self, start: int, end: int) -> Iterator[tuple[int, int, Value]]:
        """The same for values. A word that is not a level is spelt out slot by slot."""
        for first, last, word in self.stretches(start, end):
            if len(word) == 1:
                yield first, last, word[0]
            else:
                yield from ((slot, slot + 1, word[slot % len(word)]) for slot in range(first, last))

    def samples(self, start: int, end: int, period: int = 1) -> Iterator[tuple[int, Value]]:
        """Enough slots, with their values, to compare the wave with any word of the `period`."""
        for first, last, word in self.stretches(start, end):
            for slot in range(first, min(last, first + lcm(period, len(word)))):
                yield slot, word[slot % len(word)]

    def word_at(self, slot: int) -> Word:
        index = bisect_right(self.slots, slot)
        return self.words[index - 1] if index else NOTHING

    def at(self, slot: int) -> Value:
        word = self.word_at(slot)
        return word[slot % len(word)]

    def since(self, slot: int) -> int:
        """When the stretch began that a slot lies in."""
        index = bisect_right(self.slots, slot)
        return self.slots[index - 1] if index else 0


def repeating(word: Word, start: int, end: int) -> Wave:
    wave = Wave()
    if start < end:
        wave.repeat(start, word)
        wave.repeat(end, NOTHING)
    return wave


def steady(value: Value, start: int, end: int) -> Wave:
    return repeating((value,), start, end)


def add_bits(wave: Wave, start: int, bits: int, length: int) -> None:
    """Continue a wave with `length` bits, the lowest first."""
    edges = (bits ^ bits << 1 | 1) & (1 << length) - 1
    while edges:
        slot = (edges & -edges).bit_length() - 1
        wave.change(start + slot, known(bits >> slot & 1))
        edges &= edges - 1


def delayed(source: Wave, feed: Feed, start: int, end: int) -> Wave:
    """What a feed brings from `start` to `end`, if its source is known from generation 0 on."""
    wave, last = Wave(), min(end, feed.latency)
    add_bits(wave, start, feed.contents >> min(start, last), max(last - start, 0))
    for slot, _, word in source.stretches(max(start - feed.latency, 0), end - feed.latency):
        wave.repeat(slot + feed.latency, brought(word, feed))
    return wave
