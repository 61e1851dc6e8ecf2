"""A network of glider junctions, before it has any geometry.

Every wire carries one bit in each slot. A wire may arrive in either polarity, since the router
can turn any corner with an inverter, so the network holds no NOT gates.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto

from lifecircuit.circuit.model import Owner
from lifecircuit.diagnostics import Span

Pin = tuple[int, int]  # a node and one of its outputs


class Role(Enum):
    INPUT = auto()
    ONE = auto()
    GATE = auto()  # inputs x and y; output x + 2y is on when they have just those values
    SPLIT = auto()  # outputs 0 and 1 copy the input
    OUTPUT = auto()
    LAMP = auto()  # dark while its input is on
    DROP = auto()  # an eater for a signal that nothing reads
    DELAY = auto()  # a folded lane, which holds most of the length of a long framed path
    REGISTER = auto()  # inputs: a pulse and a sampled level; the output holds that level


class Link(Enum):
    PLAIN = auto()  # routed together with its sink, after its source
    SAMPLED = auto()  # a level that the clock pulse samples; routed once both ends exist
    CLOSING = auto()  # the feedback of a loop; routed once both ends exist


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
    loop: int = -1  # the loop that it is part of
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
    lasting: int = 0  # slots for which its outputs may still change once its inputs are steady
    start: bool = False  # of a register

    @property
    def is_junction(self) -> bool:
        return self.role in (Role.GATE, Role.SPLIT)


class Purpose(Enum):
    REGISTER = auto()  # every slot holds the bit; as short as can be
    READER = auto()  # the same, filled slot by slot from a memory
    MEMORY = auto()  # exactly one frame long; each slot is a bit
    CLOCK = auto()  # the ring that holds the clock pulse
    DIVIDER = auto()  # halves the rate of that pulse


@dataclass(slots=True)
class Loop:
    purpose: Purpose
    wires: list[int]  # the closing wire first
    frame: int = 1
    start: tuple[bool, ...] = ()  # what the closing wire brings in each slot of the frame


@dataclass(frozen=True, slots=True)
class Tap:
    """The wire on which a named bit can be watched."""

    wire: int
    negated: bool
    slot: int | None = None  # of the wire's frame, for a bit of a memory


@dataclass(slots=True)
class Network:
    nodes: list[Node] = field(default_factory=list)
    wires: list[Wire] = field(default_factory=list)
    loops: list[Loop] = field(default_factory=list)
    inputs: dict[str, list[int]] = field(default_factory=dict)
    outputs: dict[str, list[int]] = field(default_factory=dict)
    lamps: dict[str, list[int]] = field(default_factory=dict)
    registers: dict[str, list[Tap | None]] = field(default_factory=dict)
    signals: dict[str, list[Tap | None]] = field(default_factory=dict)
    words: dict[str, list[Tap | None]] = field(default_factory=dict)
    clock: Pin | None = None  # where the pulse leaves the clock generator
    dividers: int = 0
    period_step: int = 1  # the clock period is a multiple of so many slots

    def clock_nodes(self) -> set[int]:
        """The clock generator."""
        loops = [loop for loop in self.loops if loop.purpose in (Purpose.CLOCK, Purpose.DIVIDER)]
        return {self.wires[index].sink for loop in loops for index in loop.wires}

    def state_nodes(self) -> set[int]:
        """The loops that hold state, and the clock that leads to them."""
        pending = [
            self.wires[index].sink
            for loop in self.loops
            if loop.purpose is not Purpose.READER
            for index in loop.wires
        ]
        found: set[int] = set()
        while pending:
            node = pending.pop()
            if node not in found:
                found.add(node)
                pending += [wire.source for wire in self.plain_inputs(node).values()]
        return found

    def plain_inputs(self, node: int) -> dict[int, Wire]:
        wires = {index: self.wires[index] for index in self.nodes[node].inputs}
        return {index: wire for index, wire in wires.items() if wire.link is Link.PLAIN}

    def order(self) -> list[int]:
        """The nodes, each soon after the sources of its plain wires.

        State comes first, since its loops are tightest when they are laid into empty space.
        The wires from a panel's switches come next, since they have the furthest to go.
        """
        state = self.state_nodes()
        waiting = [len(self.plain_inputs(node)) for node in range(len(self.nodes))]

        def stage(node: int) -> int:
            sources = [self.nodes[wire.source].role for wire in self.plain_inputs(node).values()]
            on_panel = bool(self.lamps) and set(sources) <= {Role.INPUT}
            return 0 if node in state else 1 if on_panel else 2

        ready: tuple[list[int], ...] = ([], [], [])
        for node in reversed(range(len(self.nodes))):
            if not waiting[node]:
                ready[stage(node)].append(node)
        ordered = []
        while any(ready):
            ordered.append(next(filter(None, ready)).pop())
            outputs = [self.wires[index] for index in self.nodes[ordered[-1]].outputs.values()]
            for wire in sorted(outputs, key=lambda wire: wire.loop):
                if wire.link is Link.PLAIN:
                    waiting[wire.sink] -= 1
                    if not waiting[wire.sink]:
                        ready[stage(wire.sink)].append(wire.sink)
        return ordered
