"""A compiled pattern: its cells, port map, netlist and blueprint."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from lifecircuit.diagnostics import Span
from lifecircuit.life.gliders import Glider
from lifecircuit.life.pattern import Cell, Pattern
from lifecircuit.netlist.nodes import Netlist


@dataclass(frozen=True, slots=True)
class Switch:
    """The cells of an eater on a gun's lane. Flipping them at a whole slot changes the input."""

    toggle: tuple[Cell, ...]


@dataclass(frozen=True, slots=True)
class Probe:
    """A bit is 1 when all the cells are alive `phase` generations into a slot (0 if inverted).

    Outputs always have phase 0 and are never inverted.
    """

    cells: tuple[Cell, ...]
    inverted: bool = False
    phase: int = 0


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
    values: Mapping[str, int] = field(default_factory=dict)  # the inputs that are not 0 in the file
    # For the prover: where and when each memory word, such as "name[3]", passes in its loops.
    # These phases may be as long as a lap.
    words: Mapping[str, tuple[Probe | None, ...]] = field(default_factory=dict)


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


@dataclass(frozen=True, slots=True, eq=False)
class Compiled:
    pattern: Pattern
    ports: PortMap
    netlist: Netlist  # as the source gave it, before optimisation
    blueprint: Blueprint
