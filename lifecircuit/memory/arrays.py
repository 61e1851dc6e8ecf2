"""Arrays: memories whose words come and go on one lane. Each bank of one is a generated block."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import log2, pow, sqrt
from typing import NamedTuple

from lifecircuit.library.bank import BankShape, extent, shortest_lap
from lifecircuit.library.ports import MOST_READERS, PortKind, loop_port
from lifecircuit.netlist.nodes import Memory

NODE_AREA, SLOT_AREA = 9000, 800  # estimates: of a node with its wiring, and of a slot of delay
_FEW_NODES, _CROWDING = 200, 0.35
_LOOPS = 4, 8, 16, 32, 64  # in a bank
_MOST_BANKS = 16  # four squares meet at the core, and four more stand behind them
_MOST_FLAT_BANKS, _MOST_FLAT_LOOPS = 2, 16  # more would wall the core's wires in
_LEAST_FRAME = 4
_MARGIN = 150  # units round a flat bank
_FILL = 0.75  # of the room that it takes in the core
# Cells of the core's width: for the root of the slots of a delay line, to pass it, and for a bank.
_LINE_WIDTH, _PASSAGE, _BANK_WIDTH = 30, 245, 84
CELLS_PER_SLOT = 30
# Slots of a read: through the core, for each doubling of the banks, and to bring selects in step.
_CORE_SLOTS, _MERGE_SLOTS, _STEP_SLOTS = 40, 12, 35
# Nodes by their job.
_PER_ADDRESS_BIT, _PER_FOLD, _PER_BIT, _PER_WRITER, _PER_STEP = 3, 3, 1.5, 9, 4


def core_area(nodes: int, slots: int) -> float:
    """Beyond a few nodes, each needs more room for the wires that pass it."""
    each = NODE_AREA * pow(max(nodes / _FEW_NODES, 1), _CROWDING)
    return each * max(nodes, 1) + SLOT_AREA * slots


def core_width(line: int, banks: int) -> int:
    """The least that leaves room for a delay line of so many slots, and for the banks' wires."""
    return max(round(_LINE_WIDTH * sqrt(line)) + _PASSAGE, _BANK_WIDTH * banks)


def readers_of(memory: Memory) -> int:
    """The most that one copy serves. A mask takes a reader's place among a bank's inputs."""
    return 1 if memory.masked else MOST_READERS


def copies_of(memory: Memory) -> int:
    return -(-len(memory.reads) // readers_of(memory)) or 1


def score(area: float, slots: float) -> float:
    """The population grows more slowly than the area: the bits take their gliders anyhow."""
    return pow(area, 1.5) * slots


class Outlay(NamedTuple):
    """An estimate of what a memory adds to a design."""

    area: int
    crossing: int  # the slots that a read takes besides its lap


@dataclass(frozen=True, slots=True)
class Array:
    """A word is `frame` slots. The `loops` of a bank share its bits out among them."""

    memory: Memory
    frame: int
    loops: int
    lap: int
    flat: bool = False  # its banks lie in the core

    @property
    def bank_words(self) -> int:
        return self.loops * self.lap // self.frame

    @property
    def banks(self) -> int:
        return -(-len(self.memory.start) // self.bank_words)

    @property
    def copies(self) -> int:
        return copies_of(self.memory)

    @property
    def _selects(self) -> int:
        addresses = {port.address for port in self.memory.reads}
        return len(addresses | {port.address for port in self.memory.writes})

    @property
    def shape(self) -> BankShape:
        """Of the banks with the most readers."""
        memory = self.memory
        kind = PortKind(min(len(memory.reads), readers_of(memory)), bool(memory.writes))
        return BankShape(kind, self.loops, self.lap, self.flat)

    @property
    def gates(self) -> int:
        """The nodes that it needs in the core."""
        reads, writes, banks = len(self.memory.reads), len(self.memory.writes), self.banks
        word = _PER_BIT * self.memory.width
        nodes = self._selects * (_PER_ADDRESS_BIT * log2(self.bank_words) + banks)
        nodes += reads * (word + banks + _PER_FOLD * log2(self.lap / self.frame))
        nodes += writes * (word + _PER_WRITER * banks * self.copies)
        return round(nodes + _PER_STEP * (self._selects - 1) * banks * (banks > 1))

    def outlays(self, around: int) -> Iterator[Outlay]:
        """For each way in which it can stand by logic of this area."""
        memory, count = self.memory, self.banks * self.copies
        lines = self.lap * (self._selects + len(memory.reads) + len(memory.writes))
        core = around + core_area(self.gates, lines)
        slots = _CORE_SLOTS + self.loops + _MERGE_SLOTS * log2(self.banks)
        slots += _STEP_SLOTS * (self.banks > 1 and self._selects > 1)
        for area, cells in self._in_core(core, count) if self.flat else self._beside(core, count):
            yield Outlay(round(area - around), round(slots + cells / CELLS_PER_SLOT))

    def _in_core(self, core: float, count: int) -> Iterator[tuple[float, float]]:
        """The whole area, and the cells that a read must cross."""
        depth, length = (units + _MARGIN for units in extent(self.shape))
        least_side = (length + depth + (count - 1) * min(length, depth)) / 2
        yield max(core + count * length * depth / 2 / _FILL, least_side**2), length / 2

    def _beside(self, core: float, count: int) -> Iterator[tuple[float, float]]:
        """The same, with squares on one side of the core and on both."""
        side, squares = extent(self.shape)[0], -(-count // 2)
        first, last, *_ = loop_port(self.shape.kind).bounds
        width, height = side - (last - first) * 2 / 3, side + (last - first) * (count > 1)
        line = self.lap if self.memory.writes else self.lap // 2  # the window's, or a fold's
        for sides in range(1, min(squares, 2) + 1):
            stacked = -(-squares // sides)
            tall = max(stacked * height, sqrt(core))
            between = max(core / tall, core_width(line, count))
            cells = 2 * side + (stacked - 1) // 2 * 2 * height + (sides - 1) * between
            yield (between + sides * width) * tall, cells


def arrays_for(memory: Memory) -> Iterator[Array]:
    """Every shape that could hold it, without a bank to spare."""
    for loops, flat in product(_LOOPS if memory.reads else (), (False, True)):
        frame = loops * -(-max(memory.width, _LEAST_FRAME) // loops)
        array = Array(memory, frame, loops, frame, flat)
        most = _MOST_FLAT_BANKS // array.copies if flat else _MOST_BANKS
        fits = most and (loops <= _MOST_FLAT_LOOPS or not flat)
        while fits and frame < 2 * max(memory.width, _LEAST_FRAME):
            if array.lap >= shortest_lap(array.shape.kind) and array.banks <= most:
                yield array
                if array.banks == 1:
                    break
            array = Array(memory, frame, loops, 2 * array.lap, flat)
