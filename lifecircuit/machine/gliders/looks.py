"""Every shape that a part can have, by its last few inputs and the generation within its slot."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain

import numpy as np

from lifecircuit.library.board import GLIDER_PERIOD, glider_at, unpack
from lifecircuit.library.catalogue import parts
from lifecircuit.library.part import Kind, Part
from lifecircuit.library.screen import courses_of, depth_of
from lifecircuit.life.gliders import PERIOD, Glider
from lifecircuit.life.pattern import Cells
from lifecircuit.machine.extract.sites import Site
from lifecircuit.machine.extract.stages import PartTimes, schedule_of, stages_at
from lifecircuit.machine.gliders.model import Numbers


@dataclass(frozen=True, eq=False)
class Looks:
    opens: int  # the part's clock when a slot begins
    depth: int  # as in `model.SITE`
    rows: list[list[Cells]]  # by age and history; equal shapes are one object

    @cached_property
    def reach(self) -> int:
        return int(np.abs(np.concatenate(list(chain(*self.rows)))).max(initial=0))

    def history_of(self, board: int, age: int) -> int:
        """A history that leaves the part with these cells."""
        shape = _shape(board)
        return next(history for history, look in enumerate(self.rows[age]) if look is shape)


def looks_of(site: Site) -> Looks:
    if site.bit:
        # Its eater comes and goes at whole slots, so that is where its own slots must begin.
        return _switch_looks(site.schedule, -site.origin)
    if site.part.kind is Kind.LAMP:
        return _lamp_looks(site.part, site.schedule.opens)
    return _part_looks(site.schedule)


@cache
def _shape(board: int) -> Cells:
    return unpack(board)


def _own_cells(schedule: PartTimes, clock: int) -> list[Cells]:
    boards = {stage.mask: stage.own for stage in stages_at(schedule, clock)}
    masks = range(1 << len(schedule.part.inputs))
    # A splitter's b never comes alone.
    return [_shape(boards[mask if mask in boards else mask | 1]) for mask in masks]


@cache
def _part_looks(schedule: PartTimes) -> Looks:
    opens = schedule.opens
    return Looks(opens, 1, [_own_cells(schedule, opens + age) for age in range(PERIOD)])


@cache
def _switch_looks(schedule: PartTimes, opens: int) -> Looks:
    eater = _part_looks(schedule_of(parts()["eater"]))
    nothing, standing = _shape(0), eater.rows[0][0]
    rows = [[nothing, nothing, standing, standing]] * PERIOD
    for clock in range(max(opens, schedule.opens), min(opens + PERIOD, schedule.exits[0])):
        passing = _shape(glider_at(schedule.part.inputs[0], clock))
        rows[clock - opens] = [nothing, passing, *eater.rows[clock - eater.opens]]
    return Looks(opens, 1, rows)


@cache
def _lamp_looks(lamp: Part, opens: int) -> Looks:
    first, courses = opens - lamp.busy[0], courses_of(lamp)
    rows = [[_shape(boards[first + age]) for boards in courses] for age in range(PERIOD)]
    return Looks(opens, depth_of(lamp), rows)


class Album:
    """Numbers the shapes and the looks that one pattern uses."""

    def __init__(self) -> None:
        self._shapes: list[Cells] = []
        self._numbers: dict[int, int] = {}  # by identity; `_shapes` keeps the objects alive
        self._looks: list[int] = []
        self._first_looks: dict[Looks, int] = {}
        self._gliders: dict[Glider, int] = {}

    def first_look(self, looks: Looks) -> int:
        if looks not in self._first_looks:
            self._first_looks[looks] = len(self._looks)
            self._looks += [self._number(shape) for row in looks.rows for shape in row]
        return self._first_looks[looks]

    def still_look(self, cells: Cells) -> int:
        self._looks.append(self._number(cells))
        return len(self._looks) - 1

    def first_shape(self, glider: Glider) -> int:
        if glider not in self._gliders:
            self._gliders[glider] = len(self._shapes)
            self._shapes += [glider.cells(age) for age in range(GLIDER_PERIOD)]
        return self._gliders[glider]

    def tables(self) -> tuple[Numbers, Numbers, Numbers]:
        """`looks`, `shapes` and `cells` of a `Scenery`."""
        return (
            np.array(self._looks, np.int32),
            np.cumsum([0, *map(len, self._shapes)], dtype=np.int32),
            np.concatenate([_shape(0), *self._shapes]).astype(np.int32, order="C"),
        )

    def _number(self, shape: Cells) -> int:
        if id(shape) not in self._numbers:
            self._numbers[id(shape)] = len(self._shapes)
            self._shapes.append(shape)
        return self._numbers[id(shape)]
