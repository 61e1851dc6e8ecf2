"""What each part can look like at each moment of its slot.

A glider belongs to a part from its `entry` and to a lane again from its `exit`, so every live
cell has just one owner. A part acts at its last entry: by then it has all its inputs.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from lifecircuit.library.board import glider_at, is_free, pack, step
from lifecircuit.library.catalogue import parts
from lifecircuit.library.contract import Trial, evolve, idle_states
from lifecircuit.library.part import SPACING, Kind, Output, Part
from lifecircuit.library.screen import courses_of
from lifecircuit.life.gliders import PERIOD


@dataclass(frozen=True, slots=True)
class Stage:
    """One state that a part can be in, as boards."""

    mask: int  # the inputs of the present slot
    own: int  # the cells that belong to the part
    visible: int  # the same, and any of its outputs that are leaving its footprint


@dataclass(frozen=True, eq=False)
class PartTimes:
    """A part's times on its own clock. The slot that they describe starts at `opens`."""

    part: Part
    entries: tuple[int, ...]
    exits: tuple[int, ...]
    trials: dict[int, Trial] = field(repr=False)
    turn: int = PERIOD  # the generations of each slot in which it has cells; a twin has the rest

    @cached_property
    def opens(self) -> int:
        return min(self.entries, default=0)

    @cached_property
    def acts(self) -> int:
        return max(self.entries, default=0)


@cache
def schedule_of(part: Part) -> PartTimes:
    start, end = part.busy
    if part.kind is Kind.LAMP:
        return PartTimes(part, (start + 1,), (), {})
    trials = {}
    length = part.period if part.kind is Kind.GUN else end - start
    masks = [mask for mask in range(1 << len(part.inputs)) if not (mask == 2 and part.needs_a)]
    for mask in masks:
        inputs = tuple(glider for bit, glider in enumerate(part.inputs) if mask >> bit & 1)
        outputs = tuple(output.glider for output in part.outputs if output.when == mask)
        board = step(pack(part.cells), start) | sum(glider_at(glider, start) for glider in inputs)
        trials[mask] = Trial(start, evolve(board, length), inputs, outputs)
    entries = tuple(
        min(trial.entry(glider) for trial in trials.values() if glider in trial.inputs)
        for glider in part.inputs
    )
    exits = tuple(max((trials[out.when].exit(out.glider), *entries)) for out in part.outputs)
    return PartTimes(part, entries, exits, trials)


@cache
def twin_schedule(part: Part) -> PartTimes:
    """Of one channel of a shared gun or reflector."""
    return replace(schedule_of(part), turn=SPACING)


@cache
def switch_schedule() -> PartTimes:
    """An eater that may be absent. A glider exits once it is eaten or has flown clear."""
    eater = parts()["eater"]
    glider, cells = eater.inputs[0], pack(eater.cells)
    passing = {t: glider_at(glider, t) for t in range(eater.busy[0], eater.busy[0] + PERIOD)}
    near = [t for t, g in passing.items() if g & cells or not is_free(g, g | cells)]
    part = replace(eater, name="switch", outputs=(Output(glider, 1),))
    return PartTimes(part, schedule_of(eater).entries, (max(near[-1] + 1, eater.busy[1]),), {})


@cache
def _idle(part: Part) -> tuple[int, ...]:
    return idle_states(part.cells)


def stages_at(schedule: PartTimes, clock: int) -> list[Stage]:
    """Every state at this reading of the part's clock; of two that fit, the first is the truth."""
    part = schedule.part
    if part.kind is Kind.LAMP:
        boards = {course[clock - part.busy[0]] for course in courses_of(part)}
        stages = [Stage(0, board, board) for board in boards]
    else:
        stages = [_stage(schedule, mask, clock) for mask in schedule.trials]
    return sorted(stages, key=lambda stage: -stage.visible.bit_count())


def _stage(schedule: PartTimes, mask: int, clock: int) -> Stage:
    if clock >= schedule.opens + schedule.turn:
        return Stage(mask, 0, 0)
    part, trial = schedule.part, schedule.trials[mask]
    coming = sum(
        glider_at(glider, clock)
        for glider, entry in zip(part.inputs, schedule.entries, strict=True)
        if glider in trial.inputs and clock < entry
    )
    made = [
        (glider_at(output.glider, clock), leaving)
        for output, leaving in zip(part.outputs, schedule.exits, strict=True)
        if output.when == mask
    ]
    if clock in trial.times:
        state = trial.states[clock - trial.start]
    else:
        state = _idle(part)[clock % part.period] | sum(cells for cells, _ in made)
    gone = sum(cells for cells, leaving in made if clock >= leaving)
    own = state ^ coming ^ gone
    return Stage(mask, own, own | gone & _footprint(part))


@cache
def _footprint(part: Part) -> int:
    return pack(part.footprint)
