"""A compiled pattern: its cells, port map, netlist and blueprint."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from lifecircuit.circuit.arrays import Spread, fits
from lifecircuit.diagnostics import Span
from lifecircuit.life.gliders import PERIOD, Glider
from lifecircuit.life.pattern import Cell, Pattern
from lifecircuit.netlist.nodes import Memory, Netlist
from lifecircuit.netlist.operations import SerialParts


@dataclass(frozen=True, slots=True)
class Switch:
    """The cells of an eater on a gun's lane. Flipping them at a whole slot changes the input."""

    toggle: tuple[Cell, ...]


@dataclass(frozen=True, slots=True)
class Probe:
    """A bit is 1 when all the cells are alive at `phase` modulo `period` (0 if inverted).

    Outputs always have phase 0 and are never inverted. The bits of a serial register pass the same
    cells in turn, so their period is a frame.
    """

    cells: tuple[Cell, ...]
    inverted: bool = False
    phase: int = 0
    period: int = PERIOD


@dataclass(frozen=True, slots=True)
class MemoryMap:
    """A memory that is stored as gliders, in banks of loops.

    A loop's probe shows its first place at generation `phase` and on every lap after it. Each
    further place passes one slot later. Without a `frame`, a bank has a loop for each bit, and a
    place for each word. With one it is an array: see `Spread`. An array may have copies of all its
    banks, which follow them.
    """

    lap: int  # in generations
    bank_words: int  # a power of two
    banks: tuple[tuple[Probe, ...], ...]
    markers: tuple[Probe, ...]  # on the rings that tell the ports where each word is
    shown: int = 0  # the lap from generation k * clock + shown has the contents after k edges
    frame: int = 0  # in slots
    shifts: tuple[int, ...] = ()  # of each bank of an array; before format 1.3, all were 0

    def spread(self, bank: int) -> Spread:
        return Spread(self.frame, len(self.banks[bank]), self.shifts[bank] if self.shifts else 0)

    def word(self, address: int) -> tuple[Probe, ...]:
        """A probe for each bit, whose phase counts from generation 0, modulo the lap.

        An array has one for each slot of the frame. Those past the word's width show 0.
        """
        bank, index = divmod(address, self.bank_words)
        probes, spread = self.banks[bank], self.spread(bank)
        places = [spread.find(index, bit) for bit in range(self.frame)]
        return tuple(
            replace(probes[loop], phase=(probes[loop].phase + PERIOD * place) % self.lap)
            for loop, place in places or ((loop, index) for loop in range(len(probes)))
        )

    def fits(self, memory: Memory) -> bool:
        return fits(memory, self.lap // PERIOD, self.bank_words, self.frame, map(len, self.banks))

    def probes(self) -> tuple[Probe, ...]:
        return (*(probe for bank in self.banks for probe in bank), *self.markers)


@dataclass(frozen=True, slots=True)
class Edge:
    """A port whose lanes are open at one side of the pattern."""

    side: str
    gliders: tuple[tuple[Cell, ...], ...]  # for each bit, the cells of a 1 at whole slots
    pulse: bool = False
    # Of an output: the generations from the entries, or from the start of a cycle, to its glider.
    latency: int = 0
    fed: int = 0  # of an input in a file: the bits whose rigs were sending when it was saved


@dataclass(frozen=True, slots=True)
class PortMap:
    period: int
    settle: int
    clock: int | None
    inputs: Mapping[str, tuple[Switch, ...]]
    outputs: Mapping[str, tuple[Probe, ...]]
    # None stands for a bit that optimisation removed.
    registers: Mapping[str, tuple[Probe | None, ...]] = field(default_factory=dict)
    signals: Mapping[str, tuple[Probe | None, ...]] = field(default_factory=dict)
    values: Mapping[str, int] = field(default_factory=dict)  # inputs that are not 0 in the cells
    # Only in patterns of version 0.1: where and when each memory word, such as "name[3]", passes
    # in its loops. These phases may be as long as a lap.
    words: Mapping[str, tuple[Probe | None, ...]] = field(default_factory=dict)
    memories: Mapping[str, MemoryMap] = field(default_factory=dict)
    frame: int = PERIOD  # the generations in which settled serial words repeat
    # Ports with open lanes. Their switches and probes above are those of the rigs that seal them.
    entries: Mapping[str, Edge] = field(default_factory=dict)
    exits: Mapping[str, Edge] = field(default_factory=dict)
    # The signals that settle after the outputs, as they lead only to state; and by how long.
    late: Mapping[str, int] = field(default_factory=dict)
    unproved: bool = False  # its proof ran out of time, or was skipped

    @property
    def repeats(self) -> int:
        """The period that users see. Without a clock, the settled cells repeat with it."""
        return self.period if self.clock else self.frame


@dataclass(frozen=True, slots=True)
class Owner:
    """The piece of the design that a part belongs to. Dots in the name lead through instances."""

    kind: Literal["instance", "register", "memory", "clock"]
    name: str


@dataclass(frozen=True, slots=True)
class PlacedPart:
    """A library part under `transform_cells`, whose own clock reads 0 at generation `time`."""

    name: str
    symmetry: int
    x: int
    y: int
    time: int  # modulo the stream period
    role: str = ""  # such as "not", "and", "split", "turn", "input a[0]", "register count[1]"
    span: Span | None = None
    owner: Owner | None = None  # None: the top module's own logic


@dataclass(frozen=True, slots=True)
class Lane:
    """A straight run of a stream between two parts."""

    start: Glider  # its time counts modulo the stream period
    length: int  # in units of u or v
    signal: str = ""  # such as "carry" or "~sum[2]", if it has a name


@dataclass(frozen=True, slots=True)
class Label:
    """A name for viewers to show, centred on a cell."""

    text: str
    x: int
    y: int


@dataclass(frozen=True, slots=True)
class Blueprint:
    """What the compiler meant to build. Viewers draw it; checkers never trust it."""

    parts: tuple[PlacedPart, ...] = ()
    lanes: tuple[Lane, ...] = ()
    labels: tuple[Label, ...] = ()
    critical_path: tuple[tuple[Span, int], ...] = ()  # source lines, with generations of arrival
    # The corners of its lanes: x, y, and the generation at which it reaches that wire's end.
    critical_route: tuple[tuple[int, int, int], ...] = ()
    critical_rest: tuple[tuple[str, int], ...] = ()  # see circuit/critical.py
    start: str = ""  # what the lanes held at generation 0; see machine/start.py
    serial: SerialParts | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Compiled:
    pattern: Pattern
    ports: PortMap
    netlist: Netlist  # as the source gave it, before optimisation
    blueprint: Blueprint
