"""Arrays: memories whose words come and go on one lane. Each bank of one is a generated block."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from math import pow, sqrt

from lifecircuit.library.ports import MOST_READERS
from lifecircuit.netlist.nodes import Memory

NODE_AREA, SLOT_AREA = 9000, 800  # estimates: of a node with its wiring, and of a slot of delay
_FEW_NODES, _CROWDING = 200, 0.6
_LOOPS = 2, 4, 8, 16, 32, 64  # in a bank
_NEAR_BANKS, _MOST_BANKS = 8, 16  # four squares meet at the core, and four more stand behind them
_LEAST_BITS, _LEAST_FRAME, _SHORTEST_LAP = 256, 8, 32
# Fitted to generated banks, in units: the pitch of a port and the depth of its lanes, what the
# links to the loops add, and the area of a triangle for each slot that it holds.
_PORT_PITCH, _READER_DEPTH, _WRITER_DEPTH, _LINK_DEPTH = 145, 150, 180, 130
_TRIANGLE_PER_SLOT = 1000
_BLEND = 1.6  # the power with which the needs of the loops and of the ports add up
# Cells of the core's width: for the root of the slots of a delay line, to pass it, and for a bank.
_LINE_WIDTH, _PASSAGE, _BANK_WIDTH = 33, 300, 140
_CELLS_PER_SLOT, _CORE_SLOTS = 30, 40
# Nodes by their job.
_PER_ADDRESS_BIT, _PER_FOLD, _PER_PIN, _PER_BIT = 3, 3, 16, 2


def core_area(nodes: int, slots: int) -> float:
    """Beyond a few nodes, each needs more room for the wires that pass it."""
    return (
        NODE_AREA * max(nodes, 1) * pow(max(nodes / _FEW_NODES, 1), _CROWDING) + SLOT_AREA * slots
    )


def core_width(lap: int, banks: int) -> int:
    """The least that leaves room for the longest delay lines, and for the wires of the banks."""
    return max(round(_LINE_WIDTH * sqrt(lap)) + _PASSAGE, _BANK_WIDTH * min(banks, _NEAR_BANKS))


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
    def _lanes(self) -> int:
        """The depth of a row of ports."""
        readers = min(len(self.memory.reads), MOST_READERS)
        return _READER_DEPTH * readers + _WRITER_DEPTH * bool(self.memory.writes)

    @property
    def _side(self) -> float:
        """The short side of a bank's triangle, in cells."""
        needs = (
            _TRIANGLE_PER_SLOT * self.loops * self.lap,
            (_PORT_PITCH * (self.loops / 2 + 1)) ** 2,
        )
        return (
            self._lanes + _LINK_DEPTH + pow(sum(pow(need, _BLEND) for need in needs), 0.5 / _BLEND)
        )

    @property
    def gates(self) -> int:
        """The nodes that it needs in the core."""
        reads, writes = len(self.memory.reads), len(self.memory.writes)
        index_bits = self.bank_words.bit_length() - 1
        folds = (self.lap // self.frame).bit_length() - 1
        port = _PER_ADDRESS_BIT * index_bits + _PER_BIT * self.memory.width
        return (reads + writes) * (port + _PER_PIN * (self.banks - 1)) + reads * _PER_FOLD * folds

    @property
    def area(self) -> int:
        """With the strip of the core that lies between its squares."""
        memory, copies = self.memory, -(-len(self.memory.reads) // MOST_READERS)
        lines = self.lap * 2 * (len(memory.reads) + len(memory.writes))
        squares = copies * -(-self.banks // 2)
        height = (self._side + self._lanes * (self.banks > 1)) * -(-squares // 2)
        width = core_width(self.lap, copies * self.banks)
        core = max(NODE_AREA * self.gates + SLOT_AREA * lines, width * height)
        return round(min(squares, 2) * (self._side - self._lanes) * height + core)

    @property
    def crossing(self) -> int:
        """The slots that a read takes besides its lap."""
        return round(2 * self._side / _CELLS_PER_SLOT) + self.loops + _CORE_SLOTS


def arrays_for(memory: Memory) -> Iterator[Array]:
    """Every shape that could hold it, without a bank to spare."""
    is_large = len(memory.start) * memory.width >= _LEAST_BITS
    for loops in _LOOPS if memory.reads and is_large else ():
        frame = loops * -(-max(memory.width, _LEAST_FRAME) // loops)
        array = Array(memory, frame, loops, frame)
        while frame < 2 * max(memory.width, _LEAST_FRAME):
            if array.lap >= _SHORTEST_LAP and array.banks <= _MOST_BANKS:
                yield array
                if array.banks == 1:
                    break
            array = Array(memory, frame, loops, 2 * array.lap)
