"""A design's inputs, registers and memories, packed into one array of 32-bit words."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifecircuit.netlist.nodes import Memory, Netlist

BITS = 32  # JavaScript's bitwise operators stop here
ONES = (1 << BITS) - 1
Words = NDArray[np.uint32]


class SavedCycle(NamedTuple):
    cycle: int
    state: Words


class BitField(NamedTuple):
    """Where a number is kept, its lowest word first."""

    first: int
    width: int

    @property
    def words(self) -> range:
        return range(self.first, self.first - (-self.width // BITS))

    def get(self, state: Words) -> int:
        if self.width <= BITS:
            return state.item(self.first) if self.width else 0
        return int.from_bytes(state[self.first : self.words.stop].astype("<u4").tobytes(), "little")

    def set(self, state: Words, value: int) -> None:
        for word in self.words:
            state[word], value = value & ONES, value >> BITS


class Vector:
    """Word 0 is always 0. So is the word after a memory's last, which is read past its end."""

    def __init__(self, netlist: Netlist):
        self.netlist, self.size = netlist, 1
        self.inputs = {name: self._take(len(bus)) for name, bus in netlist.inputs.items()}
        self.registers = {r.name: self._take(len(r.state)) for r in netlist.registers}
        self.memories = {m.name: self._take(m.width, len(m.start) + 1) for m in netlist.memories}

    def _take(self, width: int, count: int = 1) -> BitField:
        field = BitField(self.size, width)
        self.size += count * len(field.words)
        return field

    def word(self, memory: Memory, address: int) -> BitField:
        first = self.memories[memory.name]
        return BitField(first.first + address * len(first.words), first.width)

    def start(self) -> Words:
        """Every input 0, and all state at its start value."""
        state = np.zeros(self.size, np.uint32)
        for register in self.netlist.registers:
            self.registers[register.name].set(state, register.start)
        for memory in self.netlist.memories:
            self.fill(state, memory.name, memory.start)
        return state

    def fill(self, state: Words, memory: str, words: Sequence[int]) -> None:
        field = self.memories[memory]
        size = BITS // 8 * len(field.words)
        packed = np.frombuffer(b"".join(word.to_bytes(size, "little") for word in words), "<u4")
        state[field.first : field.first + len(packed)] = packed

    def positions(self, name: str, bits: Sequence[int]) -> NDArray[np.int64]:
        """Where some bits of a register, a memory or a word such as `ram[3]` are among all bits."""
        numbers = np.asarray(bits, np.int64)
        if name in self.registers:
            return BITS * self.registers[name].first + numbers
        if name not in self.memories and (word := self.netlist.word_named(name)):
            return BITS * self.word(*word).first + numbers
        field = self.memories[name]
        addresses, within = np.divmod(numbers, field.width)
        return BITS * (field.first + addresses * len(field.words)) + within
