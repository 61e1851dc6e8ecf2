"""Parts a prepared netlist into serial words and the gates that are left."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from lifecircuit.memory.forms import Form, Plan
from lifecircuit.memory.plan import column_name
from lifecircuit.netlist.gates import ZERO
from lifecircuit.netlist.nodes import Bus, Memory, Netlist, Op, ReadPort, Register, literal_of
from lifecircuit.netlist.operations import Literal
from lifecircuit.words.graph import MemoryPorts
from lifecircuit.words.plan import SerialPlan


def stores_of(netlist: Netlist, plans: Iterable[Plan]) -> Iterator[MemoryPorts]:
    """Put the columns of each memory in loops together again."""
    columns = {column.name: column for column in netlist.memories}
    for plan in (plan for plan in plans if plan.form is Form.LOOPS):
        width = plan.memory.width
        names = tuple(column_name(plan.memory, bit) for bit in range(width))
        reads: dict[Bus, list[Literal | None]] = {}
        data, enables = [0] * width, [0] * width
        for bit, column in ((n, columns[name]) for n, name in enumerate(names) if name in columns):
            for read in column.reads:
                reads.setdefault(read.address, [None] * width)[bit] = 2 * read.data[0]
            for write in column.writes:
                data[bit] = literal_of(netlist.nodes, write.data[0])
                enables[bit] = literal_of(netlist.nodes, write.enable)
        words = {address: tuple(bits) for address, bits in reads.items()}
        written = (tuple(bits) * bool(plan.memory.writes) for bits in (data, enables))
        yield MemoryPorts(
            plan.memory.name, plan.frame, plan.area, plan.wait, names, words, *written
        )


def without_words(plan: SerialPlan) -> Netlist:
    """Its netlist, in which state that takes a word needs no level."""

    def register(own: Register) -> Register:
        bits = zip(own.state, own.next, strict=True)
        return replace(own, next=tuple(ZERO if bit in plan.looped else new for bit, new in bits))

    def column(own: Memory) -> Memory:
        idle = tuple(replace(write, data=(ZERO,)) for write in own.writes)
        return replace(own, writes=idle) if own.name in plan.written else own

    netlist = plan.netlist
    registers, memories = map(register, netlist.registers), map(column, netlist.memories)
    return replace(netlist, registers=tuple(registers), memories=tuple(memories))


def as_memory(plan: SerialPlan) -> Memory:
    """To the optimiser, the serial words are like a ROM: levels go in, and others come back."""
    nodes = plan.netlist.nodes
    unpacked = tuple(node for node in plan.unpacked if nodes[node].op not in (Op.STATE, Op.READ))
    return Memory("serial words", len(unpacked), (), (ReadPort(tuple(plan.levels), unpacked),))
