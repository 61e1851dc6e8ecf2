"""Lamps: period-30 streams that one input stream switches off.

Each input glider destroys four gliders (or spaceships) of the lamp's own stream, so a lamp is lit
by the ABSENCE of its input. A lamp's `cells` are its lit state. An input glider belongs to its lane
until generation `busy[0]` and to the lamp after that.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

from lifecircuit.library.board import glider_at, is_free, pack, step, unpack
from lifecircuit.library.contract import ContractError, evolve, idle_states, lane_side
from lifecircuit.library.part import Kind, Part
from lifecircuit.life.gliders import PERIOD, Glider
from lifecircuit.life.pattern import Cells

_MOST_STATES = 512  # a lamp that remembers nine slots has gone wrong


@dataclass(frozen=True, slots=True)
class Transform:
    """The arguments of `transform_cells` and `Glider.transformed`."""

    symmetry: int
    x: int
    y: int


# The part `segment` as the bars a to g of a digit centred on (0, 0). Footprints and input lanes
# keep clear of one another whatever the phases, and no two lanes cross.
DIGIT = (
    Transform(5, -8, -272),
    Transform(4, 94, -128),
    Transform(1, 94, 128),
    Transform(0, -8, 272),
    Transform(6, -94, 128),
    Transform(3, -94, -128),
    Transform(0, -38, 0),
)


def settling_slots(lamp: Part) -> int:
    """The slots of steady input, counted from `busy[0]`, after which the past has left no trace."""
    return -((lamp.busy[0] - lamp.busy[1]) // PERIOD)


def lamp_cells(lamp: Part, lit: bool, generation: int = 0) -> Cells:
    """The steady cells on the part's own clock, without the input gliders still on their lane."""
    start = lamp.busy[0]
    age = (generation - start) % PERIOD
    if lit:
        return unpack(step(pack(lamp.cells), generation % lamp.period))
    arriving = glider_at(lamp.inputs[0], start) if age else 0
    return unpack(step(_dark(lamp) | arriving, age))


@cache
def lamp_courses(lamp: Part) -> list[tuple[int, ...]]:
    """The boards of a slot from `busy[0]` on, for each history: the inputs of this slot and of
    those before it that still count, with the oldest in the lowest bit."""
    arriving = glider_at(lamp.inputs[0], lamp.busy[0])

    @cache
    def course(state: int, hit: int) -> tuple[int, ...]:
        return evolve(state | arriving if hit else state, PERIOD)

    # The states after each history, from lit. Lengthen it until its oldest bit makes no difference:
    # then no older one can, as the same test would show for each in turn.
    states = [step(pack(lamp.cells), lamp.busy[0])]
    while len(states) <= _MOST_STATES:
        courses = [course(state, hit) for hit in (0, 1) for state in states]
        longer = [boards[-1] for boards in courses]
        if longer[0::2] == longer[1::2]:
            return courses
        states = longer
    raise ContractError("the lamp remembers too many slots")


@cache
def _dark(lamp: Part) -> int:
    start = lamp.busy[0]
    board = step(pack(lamp.cells), start)
    for _ in range(settling_slots(lamp)):
        board = step(board | glider_at(lamp.inputs[0], start), PERIOD)
    return board


def derive_lamp(name: str, cells: Cells, glider: Glider, credit: str) -> Part:
    """Measure a lamp over every sequence of inputs, by visiting every state that it can reach.

    Raise ContractError if the lamp breaks, or if its state depends on the distant past.
    """
    idle = idle_states(cells)
    lane = lane_side(glider, -1)
    start = max(t for t in range(glider.time - PERIOD, glider.time) if _lies_in(glider, t, lane))
    flight = [glider_at(glider, start + age) for age in range(-PERIOD, 1)]
    lit = idle[start % len(idle)]

    successors: dict[int, tuple[int, int]] = {}
    footprint, waiting = 0, [lit]
    while waiting:
        if (state := waiting.pop()) in successors:
            continue
        if len(successors) == _MOST_STATES:
            raise ContractError("the lamp does not recover, or leaves debris")
        runs = evolve(state, PERIOD), evolve(state | flight[-1], PERIOD)
        for run in runs:
            for board, approaching in zip(run, flight, strict=True):
                if board & approaching or not is_free(approaching, board | approaching):
                    raise ContractError("the lamp disturbs the next glider on its lane")
                footprint |= board
        successors[state] = runs[0][-1], runs[1][-1]
        waiting += successors[state]

    slots = max(_slots_to_forget(successors, arriving) for arriving in (False, True))
    busy = (start, start + slots * PERIOD)
    return Part(name, Kind.LAMP, cells, len(idle), (glider,), (), unpack(footprint), busy, credit)


def _lies_in(glider: Glider, generation: int, region: int) -> bool:
    return not glider_at(glider, generation) & ~region


def _slots_to_forget(successors: dict[int, tuple[int, int]], arriving: bool) -> int:
    states, slots = set(successors), 0
    while len(states) > 1:
        following = {successors[state][arriving] for state in states}
        if following == states:
            raise ContractError("the lamp has no single steady state")
        states, slots = following, slots + 1
    return slots
