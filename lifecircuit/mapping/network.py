"""A network of glider junctions, before it has any geometry.

Every wire carries one bit in each slot. A wire may arrive in either polarity, since the router
can turn any corner with an inverter, so the network holds no NOT gates.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from math import lcm
from typing import NamedTuple

from lifecircuit.circuit.model import Owner
from lifecircuit.diagnostics import Span
from lifecircuit.library.bank import BankShape
from lifecircuit.library.feed import ScreenShape

Pin = tuple[int, int]  # a node and one of its outputs
EXACT_FRAME = 1 << 24  # longer than any wire, so that equal slots means equal delays


class Role(Enum):
    INPUT = auto()
    ONE = auto()
    GATE = auto()  # inputs x and y; output x + 2y is on when they have just those values
    SPLIT = auto()  # outputs 0 and 1 copy the input
    OUTPUT = auto()
    LAMP = auto()  # dark while its input is on
    DROP = auto()  # an eater for a signal that nothing reads
    DELAY = auto()  # a folded lane, which holds most of the length of a long framed path
    BANK = auto()  # loops of a memory, with their ports
    SCREEN = auto()  # a strobe and the words that it samples, or one bit of the row's address
    REGISTER = auto()  # inputs: a pulse and a sampled level; the output holds that level
    RING = auto()  # no input; the output repeats what it `holds`
    LOOP = auto()  # the same, but its inputs are a window, and a word that it then takes instead
    BLOCK = auto()  # one of the library's blocks of logic


_KINDS = {Role.ONE: "gun", Role.SPLIT: "splitter", Role.DROP: "eater", Role.DELAY: "delay line"}


class Link(Enum):
    PLAIN = auto()
    SAMPLED = auto()  # a level that the clock pulse samples; timed paths end here
    SHARED = auto()  # sampled too, but timed paths also pass on through its sink
    CLOSING = auto()  # the feedback of a loop; no timed path passes it


@dataclass(slots=True)
class Wire:
    sink: int
    source: int = -1
    output: int = 0
    negated: bool = False  # the sink reads the opposite of what the source gives
    link: Link = Link.PLAIN
    tree: int = -1  # the wires of one fan-out tree may exchange their sources
    # On a framed wire the slot number matters, modulo `frame`: the sink reads its source `shift`
    # slots late. A frame of 1 is a plain level, which may take any time.
    frame: int = 1
    shift: int = 0
    start: tuple[bool, ...] = ()  # what a closing wire brings in each slot of its sink, repeating


@dataclass(slots=True)
class Node:
    role: Role
    name: str = ""
    span: Span | None = None
    inputs: list[int] = field(default_factory=list)
    outputs: dict[int, int] = field(default_factory=dict)
    owner: Owner | None = None
    slots: int = 0  # of a delay: the most that it takes; the router may shorten it a little
    # Slots that are added to the least and the most delay from an input to an output.
    detours: Mapping[tuple[int, int], tuple[int, int]] = field(default_factory=dict)
    # By input: a slot and a frame. A change there counts only from the next such slot.
    samples: Mapping[int, tuple[int, int]] = field(default_factory=dict)
    start: bool = False  # of a register
    holds: tuple[bool, ...] = ()  # instead of that, what a ring inside its block repeats
    wakes: bool = False  # what it sent before generation 0 is not to be relied on
    block: str = ""  # its name in the library
    bank: BankShape | None = None
    pulsed_at: int | None = None  # the node that takes the pulse for its sampled inputs
    loose: bool = False  # a splitter that the placer may move within its fan-out tree

    @property
    def is_beside(self) -> bool:
        """Whether it is a bank outside the core."""
        return bool(self.bank and not self.bank.flat)

    def __str__(self) -> str:
        kind = self.block.replace("_", " ") or _KINDS.get(self.role, self.role.name.lower())
        name = self.name.removeprefix(f"{kind} ")
        return f"the {kind}{name and f' `{name}`'}" + (f" ({self.span})" if self.span else "")


@dataclass(frozen=True, slots=True)
class Tap:
    """The wire on which a named bit can be watched."""

    wire: int
    negated: bool  # the bit is the opposite of what the wire's source gives
    slot: int = 0  # of a word
    frame: int = 1


class Stored(NamedTuple):
    """A memory in loops. Its delay lines number their slots by word."""

    lap: int
    bank_words: int
    lines: tuple[tuple[int, ...], ...]  # by bank and bit; in an array, just the node of each bank
    markers: tuple[int, ...]  # the line or the matcher that holds each of its rings
    frame: int = 0  # of an array
    selects: tuple[int, ...] = ()  # a wire to each of its banks, whose lag is that of their words


class Screen(NamedTuple):
    name: str
    shape: ScreenShape
    nodes: tuple[int, ...]  # that of the strobe, and then one for each bit of a row's address


class TreeName(NamedTuple):
    text: str
    negated: bool


@dataclass(frozen=True, slots=True)
class Clock:
    node: int  # where the pulse leaves the generator
    side: int  # among that node's outputs
    ring: int  # its slots, as first built
    closing: int  # the wire that closes the ring
    line: int  # and the node that holds most of it
    counters: tuple[int, ...]  # the nodes of the dividers

    @property
    def dividers(self) -> int:
        return len(self.counters)


class Opening(NamedTuple):
    """A port whose lanes are open at a side, with the node that seals each."""

    name: str
    is_input: bool
    side: str
    pulse: bool
    nodes: list[int]


class Catching(NamedTuple):
    """The way of the strobe that tells pulse inputs when a cycle starts."""

    strobe: int  # the gate that makes it from the clock's pulse
    wait: int  # the line that keeps it back until then
    clearer: int  # a gate where it meets an input


@dataclass(slots=True)
class Network:
    nodes: list[Node] = field(default_factory=list)
    wires: list[Wire] = field(default_factory=list)
    inputs: dict[str, list[int]] = field(default_factory=dict)
    outputs: dict[str, list[int]] = field(default_factory=dict)
    lamps: dict[str, list[int]] = field(default_factory=dict)
    registers: dict[str, list[int]] = field(default_factory=dict)
    signals: dict[str, list[Tap | None]] = field(default_factory=dict)
    memories: dict[str, Stored] = field(default_factory=dict)
    rows: list[tuple[int, ...]] = field(default_factory=list)  # like blocks that abut, in order
    paddings: list[int] = field(default_factory=list)  # the delay lines that keep words in step
    names: dict[int, TreeName] = field(default_factory=dict)  # of fan-out trees
    # The node that gives each signal of the and-inverter graph, or -1 for a constant; and a node
    # that reads each of its outputs.
    hosts: list[int] = field(default_factory=list)
    readers: list[int] = field(default_factory=list)
    hints: dict[int, tuple[float, float]] = field(default_factory=dict)  # see `Aig.places`
    openings: list[Opening] = field(default_factory=list)
    abreast: list[int] = field(default_factory=list)  # nodes whose slot 0 is at generation 0
    answers: list[int] = field(default_factory=list)  # the open outputs that streams reach
    stages: list[list[int]] = field(default_factory=list)  # lines whose sinks are to be in step
    catching: Catching | None = None
    clock: Clock | None = None
    screen: Screen | None = None

    @property
    def frame(self) -> int:
        """The slots in which all serial words repeat."""
        rings = (node for node in self.nodes if node.role in (Role.RING, Role.LOOP))
        arrays = (stored.frame for stored in self.memories.values() if stored.frame)
        screens = [self.screen.shape.lap] if self.screen else []
        return lcm(*screens, *(len(node.holds) for node in rings), *arrays)

    @property
    def screen_slots(self) -> int:
        """At most so many pass while a pixel crosses the screen, from the farthest head."""
        return self.screen.shape.columns + self.screen.shape.rows + 2 if self.screen else 0

    def wire_name(self, wire: int) -> str:
        name = self.names.get(self.wires[wire].tree)
        return name.text if name else ""
