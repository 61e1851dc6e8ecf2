"""The cells of a part at any moment, gliders that are reacting in it included.

Lanes draw ideal gliders right up to a part's named points. An overlay is whatever must be
flipped on top of those, so a whole pattern is the symmetric difference of overlays and gliders.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache

from lifecircuit.library import board
from lifecircuit.library.block import Member
from lifecircuit.library.catalogue import parts
from lifecircuit.library.lamps import lamp_cells
from lifecircuit.library.part import SPACING, Kind, Part
from lifecircuit.life.gliders import PERIOD
from lifecircuit.life.pattern import Cells, symmetric_difference


def age_at_start(part: Part, clock: int) -> tuple[int, int]:
    """The slot that a part is handling at generation 0, and the time on its own clock."""
    slot, age = divmod(-clock - part.busy[0], PERIOD)
    return slot, age + part.busy[0]


def resting(members: Sequence[Member]) -> set[int]:
    """The twins whose turn it is not. The one whose turn it is has all the part's cells."""
    places, found = Counter(member[:4] for member in members), set()
    for index, member in enumerate(members):
        part = parts()[member.part]
        if places[member[:4]] > 1 and age_at_start(part, member.time)[1] >= part.busy[0] + SPACING:
            found.add(index)
    return found


@cache
def _run(part: Part, arrived: int) -> list[int]:
    cells = board.step(board.pack(part.cells), part.busy[0])
    for number, glider in enumerate(part.inputs):
        if arrived >> number & 1:
            cells |= board.glider_at(glider, part.busy[0])
    states = [cells]
    for _ in range(PERIOD - 1):
        states.append(board.step(states[-1]))
    return states


@cache
def overlay(part: Part, arrived: int, age: int) -> Cells:
    """`arrived` has a bit for each input that brings a glider in this slot."""
    ideal = [g for number, g in enumerate(part.inputs) if arrived >> number & 1 and age < g.time]
    ideal += [out.glider for out in part.outputs if out.when == arrived and age >= out.glider.time]
    if part.kind is Kind.LAMP:
        cells = lamp_cells(part, not arrived, age)
        ideal = ideal if age > part.busy[0] else []
    else:
        cells = board.unpack(_run(part, arrived)[age - part.busy[0]])
    return symmetric_difference(cells, *(glider.cells(age) for glider in ideal))
