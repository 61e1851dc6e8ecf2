"""Where the bits of an array lie. Each of a bank's loops passes its places one after the other.

A word's select passes the loops in turn, a slot later at each. So loop j has the bit of the word
that is due j slots after the place: with a frame of f, place p holds bit (p + j) % f.

A bank whose select comes late stores its words rotated by as many slots. Its results are then in
step with those of the other banks, and none of them has to wait.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from lifecircuit.netlist.nodes import Memory

Place = TypeVar("Place", int, NDArray[np.int64])


class Spread(NamedTuple):
    """`loops` divides `frame`. Words are numbered within their bank."""

    frame: int
    loops: int
    shift: int = 0

    def word(self, place: Place) -> Place:
        return place // self.frame * self.loops + place % self.loops

    def bit(self, loop: int, place: Place) -> Place:
        return (place + loop + self.shift) % self.frame

    def find(self, word: int, bit: int) -> tuple[int, int]:
        """A bit's loop and place."""
        bit -= self.shift
        loop = (bit - word) % self.loops
        return loop, word // self.loops * self.frame + (bit - loop) % self.frame


def fits(memory: Memory, lap: int, bank_words: int, frame: int, loops: Iterable[int]) -> bool:
    """Whether banks with so many loops each can hold a memory. Without a frame, it is no array."""
    counts, banks = list(loops), -(-len(memory.start) // bank_words)
    if not frame:
        return counts == [memory.width] * banks
    if len(set(counts)) != 1 or len(counts) % banks or not counts[0]:
        return False
    divides = frame % counts[0] == lap % frame == 0
    return divides and frame >= memory.width and bank_words * frame == counts[0] * lap


def bits_of(memory: Memory, bank_words: int, frame: int) -> NDArray[np.bool_]:
    """The start values, by bank, word and bit. What is spare is 0."""
    size, spare = -(-frame // 8), -len(memory.start) % bank_words
    data = b"".join(word.to_bytes(size, "little") for word in (*memory.start, *[0] * spare))
    table = np.frombuffer(data, np.uint8).reshape(-1, bank_words, size)
    return np.unpackbits(table, axis=2, count=frame, bitorder="little").astype(bool)
