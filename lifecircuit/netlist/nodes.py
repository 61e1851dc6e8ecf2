"""The netlist: one-bit nodes in topological order, with registers and memories."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum

from lifecircuit.diagnostics import Span
from lifecircuit.netlist.formats import PLAIN, Format
from lifecircuit.netlist.operations import Literal, Operation

NodeId = int
Bus = tuple[NodeId, ...]  # least significant bit first
BYTE = 8
CORNERS = ("top_left", "top_right", "bottom_left", "bottom_right")
_WORD = re.compile(r"(.+)\[(?:0x([0-9a-fA-F]{1,16})|([0-9]{1,20}))\]")


class Op(Enum):
    ZERO = "zero"
    ONE = "one"
    INPUT = "input"
    STATE = "state"  # the present value of a register bit
    READ = "read"  # one data bit of a memory's read port; its inputs are the address
    NOT = "not"
    AND = "and"  # AND, OR and XOR have exactly two inputs
    OR = "or"
    XOR = "xor"
    MUX = "mux"  # inputs: select, value when 0, value when 1


@dataclass(frozen=True, slots=True)
class NetlistNode:
    op: Op
    inputs: tuple[NodeId, ...] = ()  # always earlier nodes
    span: Span | None = field(default=None, compare=False)


def literal_of(nodes: Sequence[NetlistNode], node: NodeId, negated: int = 0) -> Literal:
    """What a node is once its NOTs are taken off. The constants are the literals 0 and 1."""
    while nodes[node].op is Op.NOT:
        node, negated = nodes[node].inputs[0], negated ^ 1
    if nodes[node].op in (Op.ZERO, Op.ONE):
        return negated ^ (nodes[node].op is Op.ONE)
    return 2 * node + negated


@dataclass(frozen=True, slots=True)
class Register:
    """Bits that take the values of `next` at every clock edge."""

    name: str
    state: Bus  # STATE nodes
    next: Bus
    start: int = 0
    span: Span | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class ReadPort:
    """Shows the addressed word within the same cycle, or 0 past the end."""

    address: Bus
    data: Bus  # READ nodes


@dataclass(frozen=True, slots=True)
class WritePort:
    """Stores `data` at the clock edge if `enable` is on and the address exists."""

    enable: NodeId
    address: Bus
    data: Bus


@dataclass(frozen=True, slots=True)
class Memory:
    name: str
    width: int
    start: tuple[int, ...]  # one value for every word
    reads: tuple[ReadPort, ...] = ()
    writes: tuple[WritePort, ...] = ()  # a later port wins; none makes a ROM
    span: Span | None = field(default=None, compare=False)
    stored: bool = False  # keep the words as gliders, so that they can be replaced after layout
    screen: int = 0  # the columns of the raster that shows it, with word 0 at the top left
    masked: bool = False  # its write may leave some bits alone; only a plan's copy tells


@dataclass(frozen=True, slots=True)
class Display:
    """How an output is shown in the cells.

    `segments`: each 7 bits (a to g, a lowest) are one digit, the lowest digit on the right.
    `pixels`: rows of `columns` lamps, with bit 0 in `corner` and bit 1 beside it.
    """

    output: str
    kind: str
    columns: int = 0
    corner: str = CORNERS[0]
    spells: str = ""  # the output whose value these digits spell, if they were made for one

    def reading_order(self, width: int) -> list[int]:
        """The bit that each pixel shows, from left to right and then from top to bottom."""
        down = -1 if self.corner.startswith("bottom") else 1
        across = -1 if self.corner.endswith("right") else 1
        columns = self.columns or width
        rows = range(0, width, columns)[::down]
        return [row + column for row in rows for column in range(columns)[::across]]


@dataclass(frozen=True, slots=True)
class Key:
    """While `key` is held in the page, `input` has `value`. Releasing it returns the input to 0."""

    key: str  # as a browser's `KeyboardEvent.key` spells it; letters are in lower case
    input: str
    value: int = 1


@dataclass(frozen=True, slots=True)
class Printer:
    """The console prints the output `byte` in each clock cycle in which `strobe` is on."""

    byte: str
    strobe: str


@dataclass(frozen=True, slots=True)
class Keyboard:
    """The console holds a byte on the input `byte`, with `valid` on, until a cycle in which the
    output `ready` is on too. With nothing to offer, both inputs are 0.
    """

    byte: str
    valid: str
    ready: str


@dataclass(frozen=True, slots=True)
class Netlist:
    name: str
    nodes: tuple[NetlistNode, ...]
    inputs: Mapping[str, Bus]
    outputs: Mapping[str, Bus]
    registers: tuple[Register, ...] = ()
    memories: tuple[Memory, ...] = ()
    signals: Mapping[str, Bus] = field(default_factory=dict)  # named wires; they keep nothing alive
    displays: tuple[Display, ...] = ()
    formats: Mapping[str, Format] = field(default_factory=dict)  # by name; plain ones are left out
    keys: tuple[Key, ...] = ()
    pace: int = 0  # clock cycles a second at which the page starts, if the design says
    operations: tuple[Operation, ...] = field(default=(), compare=False)
    printer: Printer | None = None
    keyboard: Keyboard | None = None

    def format(self, name: str) -> Format:
        """How a port, register, named wire or memory reads as a value."""
        return self.formats.get(name, PLAIN)

    def word_named(self, name: str) -> tuple[Memory, int] | None:
        """The memory and the address that a name such as `ram[16]` or `ram[0x10]` stands for."""
        if found := _WORD.fullmatch(name):
            address = int(found[2], 16) if found[2] else int(found[3])
            return next(((m, address) for m in self.memories if m.name == found[1]), None)
        return None

    def only_spells(self, output: str) -> bool:
        """Whether an output is just the digits of another, and so not worth printing."""
        return any(display.spells and display.output == output for display in self.displays)

    @property
    def screen(self) -> Memory | None:
        return next((memory for memory in self.memories if memory.screen), None)

    @property
    def is_sequential(self) -> bool:
        return bool(self.registers) or any(
            memory.writes or memory.stored for memory in self.memories
        )
