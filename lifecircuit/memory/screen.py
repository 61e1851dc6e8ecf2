"""A screen is written like a memory that nothing reads. A design that does read it has a copy."""

from __future__ import annotations

from dataclasses import replace

from lifecircuit.circuit.memories import describe_screen
from lifecircuit.library.feed import ScreenShape
from lifecircuit.memory.forms import Plan
from lifecircuit.netlist.arithmetic import less
from lifecircuit.netlist.gates import ONE, ZERO, Gates
from lifecircuit.netlist.nodes import Memory, Netlist
from lifecircuit.netlist.tables import look_up

SHOWN = " (shown)"  # ends its name, and tells it from its copy


def shape_of(memory: Memory) -> ScreenShape:
    rows = len(memory.start) * memory.width // memory.screen
    return ScreenShape(memory.screen, rows, memory.width)


class ScreenPlan(Plan):
    """Its words come on one lane, and each row is a loop."""

    @property
    def lap(self) -> int:
        return shape_of(self.memory).lap

    @property
    def frame(self) -> int:
        return self.memory.width

    @property
    def wait(self) -> int:
        return 0

    @property
    def gates(self) -> int:
        return self.memory.width + 2 * self.address_bits

    @property
    def area(self) -> int:
        return shape_of(self.memory).area

    def __str__(self) -> str:
        return describe_screen(self.memory)


def as_built(memory: Memory) -> list[Memory]:
    """Its screen, if it has one, and what is left."""
    if not memory.screen:
        return [memory]
    screen = replace(memory, name=memory.name + SHOWN, reads=())
    return [screen, *[replace(memory, screen=0, stored=True)] * bool(memory.reads)]


def with_screen_port(netlist: Netlist) -> Netlist:
    """Its memories as they are built. A screen's address becomes a place in a loop, then a row."""
    if not (shown := netlist.screen):
        return netlist
    gates, shape, (port,) = Gates(), shape_of(shown), shown.writes
    gates.nodes, gates.span = list(netlist.nodes), shown.span
    depth, bits = len(shown.start), (shape.places - 1).bit_length()
    table = [row << bits | place for row, place in map(shape.find, range(depth))]
    low = (*port.address, *[ZERO] * depth)[: (depth - 1).bit_length()]
    # Past the last word nothing is written, so the table may as well repeat.
    table += [table[n - (1 << n.bit_length() - 1)] for n in range(depth, 1 << len(low))]
    size = max(len(port.address), depth.bit_length())
    bound = tuple(ONE if depth >> bit & 1 else ZERO for bit in range(size))
    exists = less(gates, (*port.address, *[ZERO] * size)[:size], bound)
    address = look_up(gates, low, table, bits + shape.levels)
    write = replace(port, enable=gates.and_(port.enable, exists), address=address)
    memories = (
        replace(own, start=(0,) * (1 << len(address)), writes=(write,)) if own.screen else own
        for memory in netlist.memories
        for own in as_built(memory)
    )
    return replace(netlist, nodes=tuple(gates.nodes), memories=tuple(memories))
