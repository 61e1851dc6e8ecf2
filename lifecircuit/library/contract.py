"""Derive a part's contract from its cells, by simulation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations

from lifecircuit.library.board import (
    free_gliders,
    glider_at,
    grow,
    is_free,
    pack,
    select,
    step,
    unpack,
)
from lifecircuit.library.part import CHANNELS, SPACING, Kind, Output, Part
from lifecircuit.life.gliders import (
    GENERATIONS_PER_UNIT,
    HEADING_STEPS,
    PERIOD,
    SAFE_CROSSING,
    Glider,
)
from lifecircuit.life.pattern import Cells

BAND_WIDTH = 8  # the diagonals on which a lane has live cells or their neighbours
_LEAD_IN = 100  # generations from the start of a trial to the arrival of its first glider
_TRIAL = 300  # generations in a trial
_HALO_UNITS = 2  # one king's move, along u or v
_NAMING_UNITS = 2  # how far inside a part the point that names a port lies, if it has no corner


class ContractError(Exception):
    """The cells do not behave as a part of the kind asked for."""


@dataclass(frozen=True, slots=True)
class Trial:
    """One slot of a part's life, with the inputs in one bit mask."""

    start: int
    states: tuple[int, ...]  # a board for each generation from `start`
    inputs: tuple[Glider, ...]
    outputs: tuple[Glider, ...]

    def entry(self, glider: Glider) -> int:
        """The first generation at which an input is not free, or has reached its named point."""
        lane = lane_side(glider, -1)
        return next(t for t in self.times if not self._in_flight(glider, t, lane))

    def exit(self, glider: Glider) -> int:
        """The generation from which an output stays free, past its named point."""
        lane = lane_side(glider, 1)
        return 1 + next(t for t in self.times[::-1] if not self._in_flight(glider, t, lane))

    @property
    def times(self) -> range:
        return range(self.start, self.start + len(self.states))

    def _in_flight(self, glider: Glider, generation: int, lane: int) -> bool:
        cells = glider_at(glider, generation)
        return cells & lane == cells and is_free(cells, self.states[generation - self.start])


def lane_side(glider: Glider, sign: int) -> int:
    """The cells whose halo lies wholly after (1) or before (-1) the glider's named point."""
    di, dj = HEADING_STEPS[glider.heading]
    return _half_plane(sign * di, sign * dj, glider.i, glider.j)


@cache
def _half_plane(di: int, dj: int, i: int, j: int) -> int:
    return select(lambda x, y: di * (x + y - i - 0.5) + dj * (x - y - j - 0.5) > _HALO_UNITS)


def evolve(board: int, generations: int) -> tuple[int, ...]:
    states = [board]
    for _ in range(generations):
        states.append(step(states[-1]))
    return tuple(states)


def idle_states(cells: Cells) -> tuple[int, ...]:
    """One period of a part that no glider touches."""
    states = [pack(cells)]
    while (following := step(states[-1])) != states[0] and len(states) <= PERIOD:
        states.append(following)
    if PERIOD % len(states):
        raise ContractError(f"the idle part's period does not divide {PERIOD}")
    return tuple(states)


def _gun_period(board: int) -> int:
    """A gun fills one channel of its lane, or all of them."""
    later = step(board, SPACING)
    made = sum(glider_at(glider, SPACING) for glider in free_gliders(later, SPACING))
    return SPACING if later == board | made else PERIOD


def run_trial(idle: Sequence[int], inputs: Sequence[Glider]) -> Trial:
    """Send the gliders at the idle part (a gun has one idle state), and see what leaves."""
    start = min(glider.time for glider in inputs) - _LEAD_IN if inputs else 0
    board = idle[start % len(idle)]
    for glider in inputs:
        board |= glider_at(glider, start)
    length = _TRIAL if inputs else _gun_period(board)
    states = evolve(board, length)
    end = start + length
    outputs = tuple(free_gliders(states[-1], end))
    if states[-1] != idle[end % len(idle)] | sum(glider_at(glider, end) for glider in outputs):
        raise ContractError("the part does not recover, or leaves debris")
    return Trial(start, states, tuple(inputs), outputs)


def at_crossing(glider: Glider, other: Glider) -> Glider:
    """Name a glider by the point where its lane meets another at right angles."""
    di, dj = HEADING_STEPS[glider.heading]
    return glider.ahead(di * (other.i - glider.i) + dj * (other.j - glider.j))


def _at_time(glider: Glider, generation: int) -> Glider:
    return glider.ahead((generation - glider.time) // GENERATIONS_PER_UNIT)


def _named_where_made(glider: Glider, trial: Trial) -> Glider:
    born = trial.exit(_at_time(glider, trial.start))
    return _at_time(glider, born).ahead(-_NAMING_UNITS)


def _name_ports(kind: Kind, trial: Trial) -> Trial:
    """Check the gliders that leave against the kind of part, and choose their named points."""
    inputs, outputs = trial.inputs, trial.outputs
    if kind is Kind.EATER and not outputs:
        gone = trial.entry(_at_time(inputs[0], trial.times[-1]))
        return replace(trial, inputs=(_at_time(inputs[0], gone).ahead(_NAMING_UNITS),))
    if (kind is Kind.GUN and len(outputs) == 1) or len(inputs) == 2:
        return replace(trial, outputs=tuple(_named_where_made(made, trial) for made in outputs))
    if len(outputs) == 1 and kind is Kind.JUNCTION:
        if _at_time(outputs[0], inputs[0].time) == inputs[0]:
            return replace(trial, outputs=inputs)
    elif len(outputs) == 1 and kind is Kind.REFLECTOR:
        arriving, leaving = inputs[0], outputs[0]
        if (arriving.heading - leaving.heading) % 2:
            corner = at_crossing(arriving, leaving)
            return replace(trial, inputs=(corner,), outputs=(at_crossing(leaving, arriving),))
    raise ContractError(f"the gliders that leave do not suit a {kind.value}")


def _extent(trial: Trial, idle: Sequence[int]) -> tuple[int, int, int]:
    """The footprint, and the first and last generation of the busy window."""
    entries = [(glider, trial.entry(glider)) for glider in trial.inputs]
    exits = [(glider, trial.exit(glider)) for glider in trial.outputs]
    footprint, busy = 0, []
    for generation, state in zip(trial.times, trial.states, strict=True):
        for glider, entry in entries:
            state ^= glider_at(glider, generation) if generation < entry else 0
        for glider, leaving in exits:
            state ^= glider_at(glider, generation) if generation >= leaving else 0
        footprint |= state
        if state != idle[generation % len(idle)]:
            busy.append(generation)
    return footprint, busy[0] - 1, busy[-1] + 1


def derive(
    name: str,
    kind: Kind,
    cells: Cells,
    inputs: Sequence[Glider],
    credit: str,
    needs_a: bool = False,
) -> Part:
    """Measure everything else about a part. Raise ContractError if it is no part."""
    idle = (pack(cells),) if kind is Kind.GUN else idle_states(cells)
    if kind is Kind.JUNCTION:
        inputs = [at_crossing(inputs[0], inputs[1]), at_crossing(inputs[1], inputs[0])]
    outputs: list[Output] = []
    footprint, starts, ends, trials = 0, [], [], []
    for mask in (1, 3) if needs_a else range(1, 1 << len(inputs)) or [0]:
        chosen = [glider for bit, glider in enumerate(inputs) if mask >> bit & 1]
        trial = _name_ports(kind, run_trial(idle, chosen))
        outputs += [Output(glider, mask) for glider in trial.outputs]
        used, start, end = _extent(trial, idle)
        footprint |= used
        starts.append(start)
        ends.append(end)
        trials.append(trial)
    busy = (min(starts), max(ends))
    if kind is Kind.GUN:
        busy = (0, trial.exit(trial.outputs[0]))
    if busy[1] - busy[0] > PERIOD:
        raise ContractError("the part is busy for longer than a slot")
    period = _gun_period(idle[0]) if kind is Kind.GUN else len(idle)
    part = Part(
        name, kind, cells, period, trial.inputs, tuple(outputs), unpack(footprint), busy, credit
    )
    _check_lanes(part)
    if part.inputs:
        trials.append(Trial(trial.start, tuple(idle[t % period] for t in trial.times), (), ()))
    return replace(part, shares=_shares(part, trials))


def _shares(part: Part, trials: Sequence[Trial]) -> bool:
    """Whether the gliders of the other channels stay free, whatever the part does with its own.

    Free gliders change nothing, so this covers every pattern of them.
    """
    start, end = part.busy
    coming = [g.delayed(SPACING * n) for n in range(1, CHANNELS) for g in part.inputs]
    if part.kind is Kind.JUNCTION and not part.needs_a:
        times, sent = range(start - SPACING, end + SPACING), part.inputs
    elif part.kind in (Kind.GUN, Kind.REFLECTOR) and end - start <= SPACING:
        times, sent = range(start, start + SPACING + 1), (part.outputs[0].glider,)
    else:
        return False
    others = coming + [g.delayed(-SPACING * n) for n in range(1, CHANNELS) for g in sent]
    return SPACING % part.period == 0 and all(
        not grow(grow(glider_at(glider, now))) & trial.states[now - trial.start]
        for now in times
        for glider in others
        for trial in trials
    )


def crosses_safely(one: Glider, other: Glider) -> bool:
    """Whether two streams at right angles pass each other untouched."""
    late = (at_crossing(one, other).time - at_crossing(other, one).time) % PERIOD
    return SAFE_CROSSING <= late <= PERIOD - SAFE_CROSSING


def _check_lanes(part: Part) -> None:
    """Outside the part, its lanes must keep apart or cross safely."""
    halo = {(x + y, x - y) for x, y in unpack(grow(pack(part.footprint))).tolist()}
    rays = [(glider, -1) for glider in part.inputs] + [(out.glider, 1) for out in part.outputs]
    for (one, one_way), (other, other_way) in combinations(rays, 2):
        if (one.heading - other.heading) % 2:
            first, second = at_crossing(one, other), at_crossing(other, one)
            meet = one_way * (first.time - one.time) > 0 < other_way * (second.time - other.time)
            inside = (first.i, first.j + (first.i + first.j) % 2) in halo
            if meet and not inside and not crosses_safely(one, other):
                raise ContractError("two lanes cross at an unsafe time")
        elif (one.heading == other.heading) == (one_way == other_way):
            gap = abs(one.i - other.i) if one.heading % 2 else abs(one.j - other.j)
            if gap < BAND_WIDTH:
                raise ContractError("two parallel lanes are too close")
