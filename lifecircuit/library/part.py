"""A part and its contract."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from lifecircuit.life.gliders import PERIOD, Glider
from lifecircuit.life.pattern import Cells

CHANNELS = 4  # the streams that can share one lane
SPACING = PERIOD // CHANNELS  # generations from one channel to the next


class Kind(Enum):
    GUN = "gun"  # no input; one output that is always on
    EATER = "eater"  # one input; no output
    REFLECTOR = "reflector"  # one input; one output at right angles, both named by the corner
    JUNCTION = "junction"  # inputs a and b at right angles, both named by their intersection
    LAMP = "lamp"  # one input; no output; lit while no gliders arrive


@dataclass(frozen=True, slots=True)
class Output:
    """A glider that leaves when exactly the inputs in the bit mask `when` arrived.

    A junction lists a-alone (1) and b-alone (2), which fly on untouched, and then any gliders
    that a meeting (3) makes; a splitter has no b-alone. A gun's output has `when` 0.
    """

    glider: Glider
    when: int


@dataclass(frozen=True, slots=True, eq=False)
class Part:
    """Times are on the part's own clock, and repeat every slot.

    The inputs may also come any multiple of `period` later, all together.
    """

    name: str
    kind: Kind
    cells: Cells  # at generation 0, with no input glider near; none for a bare collision
    period: int  # of the idle part; it divides the stream period
    inputs: tuple[Glider, ...]
    outputs: tuple[Output, ...]
    # Every cell that is ever alive, on any inputs, apart from free gliders on the part's own
    # lanes. A glider is free while it is intact and no other live cell is within two cells of it.
    footprint: Cells
    # Generations between which the cells can differ from the idle part plus free gliders.
    busy: tuple[int, int]
    credit: str
    # It may stand on a shared lane. A gun or a reflector is then listed once for each channel, as
    # twins that take turns of `SPACING` generations. A junction lets the other channels pass.
    shares: bool = False

    @property
    def needs_a(self) -> bool:
        """Whether this is a splitter: b must never come alone, so a gun has to feed a."""
        return self.kind is Kind.JUNCTION and all(output.when != 2 for output in self.outputs)
