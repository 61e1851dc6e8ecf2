"""The `Engine` protocol over a stepper, which draws its cells only when they are asked for."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lifecircuit.engines.protocol import checked_distance
from lifecircuit.life.gliders import PERIOD
from lifecircuit.life.pattern import Box, Cells, Pattern
from lifecircuit.machine.cycles.chart import TOLD_CYCLES, Chart
from lifecircuit.machine.cycles.lookout import Lookout, Sighting
from lifecircuit.machine.cycles.stepper import Stepper
from lifecircuit.machine.cycles.tracks import WARM_CYCLES
from lifecircuit.machine.cycles.vector import SavedCycle, Words
from lifecircuit.machine.gliders.engine import GliderEngine, Saved
from lifecircuit.machine.gliders.model import WORD_SLOTS
from lifecircuit.machine.gliders.reading import Declined
from lifecircuit.machine.machine import Machine
from lifecircuit.machine.ports import switch_cells

_MOST_FLIPS = 4096  # that wait to be drawn
_CHECKPOINT_CYCLES = 4096  # at least, from one to the next
_FURTHEST_BACK = 1 << 16  # cycles that a drawing goes back, to find when a latch was last set
_DEDUCING_COST = 4  # of a cycle, in cycles of the glider engine

Inputs = Mapping[str, int]
_cycle = itemgetter(0)


@dataclass(frozen=True, slots=True, eq=False)
class History:
    """All that has happened since the cells were last drawn."""

    cells: Saved
    inputs: Inputs  # as those cells have them
    flips: list[tuple[int, Inputs]]  # all inputs from some cycles on; only ever appended to
    checkpoints: tuple[SavedCycle, ...]  # none, once the cells have been edited
    trial: int | None  # the cycle at which the state that was read from the cells is checked


class CycleEngine:
    """Runs a clocked pattern whose start has been proved, or raises `Declined`.

    A pattern in mid-run is followed glider by glider until the cells that its state would give have
    been seen to be its own. From there the proof's induction carries on.
    """

    def __init__(self, machine: Machine, start: Machine, memory: int | None = None):
        compiled = machine.compiled
        self._ports = ports = compiled.ports
        self._gliders = GliderEngine(machine, memory)
        self._chart = chart = Chart(machine, start)
        self._clock, self._stepper = chart.clock * PERIOD, Stepper(compiled.netlist)
        self.generation = compiled.pattern.generation
        inputs = {name: ports.values.get(name, 0) for name in ports.inputs}
        self._stepper.restore(chart.first)
        cells = self._gliders.save()
        self._history = History(cells, inputs, [(-1, inputs)], (chart.first,), chart.trial)
        if chart.trial is not None:
            self._rehearse(chart.trial)
        elif any(home.junk for home in start.homes or ()):
            back = 4 * chart.least_back
            if not self._deduce(WARM_CYCLES + back, back):
                raise Declined("its loops keep bits that its design does not have", "cycles")

    def _rehearse(self, trial: int) -> None:
        before, self.generation = self.save(), trial * self._clock
        if not self.can_step(trial):
            raise Declined("its gliders do not follow from its state and generation", "cycles")
        self.restore(before)

    @property
    def batch(self) -> int:
        return self._stepper.batch

    def save(self) -> tuple[History, int, int, SavedCycle]:
        return self._history, len(self._history.flips), self.generation, self._stepper.save()

    def restore(self, saved: tuple[History, int, int, SavedCycle]) -> None:
        history, flips, self.generation, snapshot = saved
        if history.cells is not self._history.cells:
            self._gliders.restore(history.cells)
        if flips < len(history.flips):
            history = replace(history, flips=history.flips[:flips])
        self._history = history
        self._stepper.restore(snapshot)

    def advance(self, generations: int) -> None:
        self.generation += checked_distance(generations)

    def flip(self, inputs: Inputs) -> None:
        """Give all the inputs their values, at the start of a cycle."""
        if len(self._history.flips) >= _MOST_FLIPS:
            self._drawn()
        self._history.flips.append((self.generation // self._clock, inputs))

    def can_step(self, cycle: int) -> bool:
        """Whether the methods that follow can tell of a cycle, which is not before the last."""
        trial = self._history.trial
        if trial is not None and self.generation >= trial * self._clock:
            self._try(trial)
        history = self._history
        return history.trial is None and any(c.cycle <= cycle for c in history.checkpoints)

    def at(self, cycle: int) -> Stepper:
        """The stepper in a cycle, for reading."""
        stepper, history = self._stepper, self._history
        if stepper.cycle > cycle:
            stepper.restore(max((c for c in history.checkpoints if c.cycle <= cycle), key=_cycle))
        flips = history.flips
        low, high = (
            bisect_left(flips, stepper.cycle, key=_cycle),
            bisect_right(flips, cycle, key=_cycle),
        )
        for when, inputs in flips[low:high]:
            stepper.seek(when)
            stepper.set(inputs)
        stepper.seek(cycle)
        return stepper

    def watch(
        self, cycle: int, count: int, lookout: Lookout, mark: Words | None
    ) -> tuple[list[Sighting], bool]:
        """As `Stepper.watch` from a cycle on, and go to where the last one's outputs are read."""
        stepper = self._checkpoint(cycle)
        found = stepper.watch(count, lookout, mark)
        self.generation = stepper.cycle * self._clock + self._ports.settle
        return found

    def _checkpoint(self, cycle: int) -> Stepper:
        stepper, history = self.at(cycle), self._history
        if cycle >= history.checkpoints[-1].cycle + _CHECKPOINT_CYCLES:
            first, *others = history.checkpoints
            self._history = replace(history, checkpoints=(first, *others[-1:], stepper.save()))
        return stepper

    def _inputs_in(self, cycle: int) -> Inputs:
        flips = self._history.flips
        index = bisect_right(flips, cycle, key=_cycle)
        return flips[index - 1][1]

    def _deduce(self, cycle: int, back: int) -> Saved | None:
        """The cells at the start of a cycle, before its flips, from what was so many earlier."""
        first, chart, cells = cycle - back, self._chart, self._history.cells
        flips = self._history.flips
        later = flips[
            bisect_right(flips, first, key=_cycle) : bisect_left(flips, cycle, key=_cycle)
        ]
        changes = [(first, self._inputs_in(first)), *later]
        states = [self.at(first + n).save().state for n in range(TOLD_CYCLES)]
        slot = first * chart.clock
        local = WORD_SLOTS + (slot - cells.origin // PERIOD) % WORD_SLOTS
        levels = [((when - first) * chart.clock, chart.closed(inputs)) for when, inputs in changes]
        words, known = chart.deduction.run(
            np.stack(states), slot, local, back * chart.clock, levels
        )
        if (known != -1).any():
            return None
        origin = (slot - local) * PERIOD
        return Saved(cells.reading, words, origin, cycle * self._clock - origin)

    def _follow(self, generation: int, inputs: Inputs, flipping: bool = True) -> Inputs:
        """Run the glider engine, whose switches are at `inputs`, and flip them on the way."""
        gliders = self._gliders
        for cycle, new in self._history.flips:
            if gliders.generation <= cycle * self._clock < generation + flipping:
                gliders.advance(cycle * self._clock - gliders.generation)
                gliders.toggle(switch_cells(self._ports, inputs, new))
                inputs = new
        gliders.advance(generation - gliders.generation)
        return inputs

    def _try(self, trial: int) -> None:
        history, gliders = self._history, self._gliders
        inputs = self._follow(trial * self._clock, history.inputs, flipping=False)
        cells, real = gliders.save(), gliders.fingerprint()
        checkpoints: tuple[SavedCycle, ...] = ()
        if deduced := self._deduce(trial, TOLD_CYCLES + self._chart.least_back):
            gliders.restore(deduced)
            if np.array_equal(gliders.fingerprint(), real):
                checkpoints = (self.at(trial).save(),)
        gliders.restore(cells)
        self._history = History(cells, inputs, history.flips, checkpoints, None)

    def _drawn(self) -> GliderEngine:
        """The glider engine, brought up to the present."""
        gliders, cycle = self._gliders, self.generation // self._clock
        steps = self.can_step(cycle)
        if steps and self._stepper.cycle < cycle - _CHECKPOINT_CYCLES:
            self._checkpoint(cycle - _CHECKPOINT_CYCLES)
        history = self._history
        inputs, latest = history.inputs, self._inputs_in(cycle)
        if gliders.generation == self.generation and inputs == latest:
            return gliders
        try:
            distance, back = cycle - gliders.generation // self._clock, self._chart.least_back
            while steps and _DEDUCING_COST * back < distance and back <= _FURTHEST_BACK:
                if deduced := self._deduce(cycle, back):
                    gliders.restore(deduced)
                    inputs = self._inputs_in(cycle - 1)
                    break
                back *= 4
            inputs = self._follow(self.generation, inputs)
            if history.trial is None:
                kept = (self.at(cycle).save(),) if steps else ()
                history = replace(history, flips=[(cycle, inputs)], checkpoints=kept)
            self._history = replace(history, cells=gliders.save(), inputs=inputs)
        except BaseException:
            gliders.restore(self._history.cells)
            raise
        return gliders

    def toggle(self, cells: ArrayLike) -> None:
        """After any edit but `flip`, the pattern is followed glider by glider."""
        self._drawn().toggle(cells)
        history, cycle = self._history, self.generation // self._clock
        flips = [(cycle, history.inputs)]
        self._history = History(self._gliders.save(), history.inputs, flips, (), None)

    def fingerprint(self) -> NDArray[np.int32]:
        return self._drawn().fingerprint()

    @property
    def population(self) -> int:
        return self._drawn().population

    def bounds(self) -> Box | None:
        return self._drawn().bounds()

    def alive(self, cells: ArrayLike) -> NDArray[np.bool_]:
        return self._drawn().alive(cells)

    def window(self, box: Box) -> Cells:
        return self._drawn().window(box)

    def pattern(self) -> Pattern:
        return self._drawn().pattern()
