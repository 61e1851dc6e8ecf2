"""The three forms of a memory, which one suits it, and what each costs."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from lifecircuit.circuit.memories import describe_expanded, describe_loops
from lifecircuit.memory.arrays import Array, Outlay, arrays_for, core_area, score
from lifecircuit.netlist.nodes import Memory

_LEAST_RAM_WORDS = 5  # fewer are smaller as registers
_MOST_LOGIC_BITS, _MOST_LOGIC_WORDS = 256, 16  # of a ROM in a clocked design
_SHORTEST_LAP, _SLOTS_PER_READ = 8, 8  # a loop must have time to pass its gates
_MOST_BANK_BITS = 4  # more banks of single bits take far longer to route, and more room
_WOVEN = 64  # slots; such a loop is a diamond, and wastes as much again round it
_CELLS_PER_SLOT, _LEAST_CYCLE = 15, 40  # for the slots that logic takes, from the side of its box
_WRITING = 0.5  # of a lap: a write may overlap the read, or have to follow it
_LOOSE_GATES = 700  # fewer pack more tightly than the estimates say
# For estimates: nodes by their job.
_PER_LOOP, _PER_WRITE, _PER_READ, _PER_LATCH, _PER_ADDRESS_BIT = 1, 5, 4, 3, 3
_PER_REGISTER_BIT, _PER_ROM_BIT = 4, 0.7


class Form(Enum):
    LOGIC = "logic"
    REGISTERS = "registers"
    LOOPS = "loops"


@dataclass(frozen=True, slots=True)
class Plan:
    """Unless they are those of an array, loops hold one bit of each word of a bank."""

    memory: Memory
    form: Form
    index_bits: int = 0  # of the address, which choose a word of a bank
    array: Array | None = None
    outlay: Outlay | None = None  # of that

    @property
    def address_bits(self) -> int:
        return (len(self.memory.start) - 1).bit_length()

    @property
    def bank_words(self) -> int:
        return 1 << self.index_bits

    @property
    def banks(self) -> int:
        return -(-len(self.memory.start) // self.bank_words)

    @property
    def lap(self) -> int:
        """In slots."""
        return self.array.lap if self.array else self.bank_words

    @property
    def frame(self) -> int:
        """The slots of a word, if it comes and goes on one lane."""
        return self.array.frame if self.array else 0

    @property
    def wait(self) -> int:
        """About how many slots a read of its loops takes."""
        return self.lap + (self.outlay.crossing if self.outlay else _crossing(self.area))

    @property
    def gates(self) -> int:
        """About how many gates take as long to lay out."""
        if self.array:
            return self.array.gates
        memory, reads = self.memory, len(self.memory.reads)
        bits, writes = memory.width * len(memory.start), len(memory.writes)
        if self.form is Form.LOGIC:
            return round(_PER_ROM_BIT * bits * reads)
        if self.form is Form.REGISTERS:
            return bits * (_PER_REGISTER_BIT + 2 * reads + 3 * (writes - 1))
        loop = _PER_LOOP + _PER_WRITE * writes + _PER_READ * reads
        column = self.banks * loop + _PER_LATCH * reads
        return memory.width * column + _PER_ADDRESS_BIT * self.index_bits * (reads + writes)

    @property
    def area(self) -> int:
        """An estimate, in cells."""
        if self.outlay:
            return self.outlay.area
        slots = self.memory.width * self.banks * self.lap if self.form is Form.LOOPS else 0
        return round(core_area(self.gates, slots * (1 + (self.lap >= _WOVEN))))

    def __str__(self) -> str:
        memory = self.memory
        if self.form is not Form.LOOPS:
            return describe_expanded(memory)
        loops = self.banks * (self.array.loops * self.array.copies if self.array else memory.width)
        return describe_loops(memory, loops, self.lap, self.frame)


def _crossing(area: float) -> int:
    return round(area**0.5 / _CELLS_PER_SLOT)


def _bit_loops(memory: Memory) -> Plan:
    """Longer loops need fewer gates, but a read may wait a lap. So the lap grows with the size."""
    depth_bits = (len(memory.start) - 1).bit_length()
    size_bits = (memory.width * len(memory.start) - 1).bit_length()
    index_bits = max(min(depth_bits, (size_bits + 13) // 3), depth_bits - _MOST_BANK_BITS)
    shortest = _SHORTEST_LAP + _SLOTS_PER_READ * max(len(memory.reads), 1)
    return Plan(memory, Form.LOOPS, max(index_bits, (shortest - 1).bit_length()))


def in_loops(memory: Memory, around: int = 0) -> Plan:
    """The plan with which the whole design has the best score, if the rest of it has an area of
    `around`."""

    def cost(plan: Plan) -> float:
        writing = _WRITING * plan.lap * len(memory.writes)
        cycle = _LEAST_CYCLE + _crossing(around) + plan.wait + writing
        is_compact = not plan.array and plan.lap < _WOVEN
        packing = min(plan.gates / _LOOSE_GATES, 1) ** 0.25 if is_compact else 1
        return score(around + packing * plan.area, cycle)

    arrays = (
        Plan(memory, Form.LOOPS, array.bank_words.bit_length() - 1, array, outlay)
        for array in arrays_for(memory)
        for outlay in array.outlays(around)
    )
    return min((_bit_loops(memory), *arrays), key=cost)


def choose_form(memory: Memory, clocked: bool, around: int = 0) -> Plan:
    words = len(memory.start)
    if not memory.writes:
        large = words > _MOST_LOGIC_WORDS and words * memory.width > _MOST_LOGIC_BITS
        is_stored = memory.stored or (large and clocked)
        return in_loops(memory, around) if is_stored else Plan(memory, Form.LOGIC)
    if len(memory.writes) == 1 and (memory.stored or words >= _LEAST_RAM_WORDS):
        return in_loops(memory, around)
    return Plan(memory, Form.REGISTERS)
