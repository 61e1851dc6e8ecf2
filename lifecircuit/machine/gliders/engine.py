"""The `Engine` protocol over a model."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lifecircuit.circuit.model import Compiled
from lifecircuit.engines import Engine
from lifecircuit.engines.protocol import DEFAULT_MEMORY, checked_cells, checked_distance
from lifecircuit.life.gliders import PERIOD
from lifecircuit.life.pattern import Box, Cells, Pattern, bounding_box, symmetric_difference
from lifecircuit.life.sorting import sorted_rows
from lifecircuit.machine.gliders import kernels
from lifecircuit.machine.gliders.model import WORD_SLOTS, Numbers, Scenery, Wires
from lifecircuit.machine.gliders.reading import Declined, Recognition
from lifecircuit.machine.gliders.repeats import Repeats
from lifecircuit.machine.machine import Machine

_WORD = WORD_SLOTS * PERIOD  # in generations
_WORK_PER_CALL = 20_000_000  # words of junctions between chances to notice Ctrl-C
_WORDS_BETWEEN_LOOKS = 256  # at least, when looking for a repeat
_FAR = 1 << 40  # beyond every cell, and safe to compute with
_EVERYWHERE = Box(-_FAR, -_FAR, _FAR, _FAR)
_NO_ROOM = np.empty((0, 2), np.int64)


@dataclass(frozen=True, slots=True, eq=False)
class Saved:
    reading: Recognition
    words: Numbers
    origin: int
    now: int


def drawn(
    scenery: Scenery, wires: Wires, words: Numbers, now: int, box: Box = _EVERYWHERE
) -> Cells:
    """The live cells in a box, in no order."""
    scene = scenery, wires.streams, words, now, tuple(min(max(int(n), -_FAR), _FAR) for n in box)
    cells = np.empty((kernels.draw(*scene, _NO_ROOM), 2), np.int64)
    kernels.draw(*scene, cells)
    return cells


class GliderEngine:
    """Runs a compiled pattern, or raises `Declined`."""

    def __init__(self, subject: Compiled | Machine, memory: int | None = None):
        machine = Machine.of(subject)
        self._compiled, self._memory = machine.compiled, memory
        self._load(machine)

    def _load(self, machine: Machine) -> None:
        compiled, reading = machine.compiled, machine.reading
        size = sum(table.nbytes for table in (*reading.model.wires, *reading.model.scenery))
        if size > (self._memory or DEFAULT_MEMORY):
            raise Declined(f"its tables take {size:,} bytes, which is more than --memory allows")
        origin = compiled.pattern.generation + reading.lead_in
        self.restore(Saved(reading, reading.model.words, origin, -reading.lead_in))

    def save(self) -> Saved:
        return Saved(self._reading, self._words.copy(), self._origin, int(self._now[0]))

    def restore(self, saved: Saved) -> None:
        self._reading, self._wires = saved.reading, saved.reading.model.wires
        self._words, self._origin = saved.words.copy(), saved.origin
        self._now = np.array([saved.now])  # generations since `_origin`; below 0 in the lead-in
        self._solve()

    def _solve(self) -> None:
        self._agenda = kernels.full_agenda(self._wires)
        number = max(self._now[0], 0) // _WORD
        kernels.solve(self._wires, self._words, self._agenda, number)

    @property
    def generation(self) -> int:
        return self._origin + int(self._now[0])

    @property
    def population(self) -> int:
        if early := self._early():
            return early.population
        return kernels.draw(*self._scene(), tuple(_EVERYWHERE), _NO_ROOM)

    def advance(self, generations: int) -> None:
        end = self.generation + checked_distance(generations)
        # Whole words, and whole cycles or frames, so that a pattern at rest repeats at once.
        cycle = (self._compiled.ports.clock or self._compiled.ports.frame) // PERIOD
        interval = _WORD * cycle * -(-_WORDS_BETWEEN_LOOKS // cycle)
        repeats = Repeats()
        while end - self.generation > 2 * interval:
            self._run(interval)
            if period := interval * repeats.period(self.fingerprint()):
                self._origin += (end - self.generation) // period * period
                break
        self._run(end - self.generation)

    def _run(self, generations: int) -> None:
        end = int(self._now[0]) + generations
        stride = _WORD * (_WORK_PER_CALL // (len(self._wires.streams) + 1) + 1)
        while (now := int(self._now[0])) < end:
            kernels.run(self._wires, self._words, self._agenda, self._now, min(end, now + stride))

    def fingerprint(self) -> Numbers:
        """All that decides the future, for comparing with a whole number of words later."""
        streams = self._wires.streams
        rings, wraps = (np.repeat(streams[name], streams["wrap"] + 1) for name in ("ring", "wrap"))
        ages = np.arange(len(self._words)) - rings
        return self._words[rings + (self._now[0] // _WORD - ages & wraps)]

    def bounds(self) -> Box | None:
        return bounding_box(self.pattern().cells)

    def alive(self, cells: ArrayLike) -> NDArray[np.bool_]:
        if early := self._early():
            return early.alive(cells)
        cells, atlas = checked_cells(cells), self._reading.atlas
        alive = np.empty(len(cells), dtype=bool)
        kernels.probe(*self._scene(), cells, atlas.items, atlas.spans(cells), alive)
        return alive

    def toggle(self, cells: ArrayLike) -> None:
        """Flip switches at a whole slot. Any other edit has all the cells read again."""
        cells = symmetric_difference(checked_cells(cells))
        edited = {(x, y) for x, y in cells.tolist()}
        switches = self._reading.model.switches
        flipped = [eater for eater in switches if eater <= edited]
        number, offset = divmod(int(self._now[0]), _WORD)
        if offset % PERIOD or sum(map(len, flipped)) < len(edited):
            pattern = self.pattern()
            pattern = replace(pattern, cells=symmetric_difference(pattern.cells, cells))
            self._load(Machine(replace(self._compiled, pattern=pattern)))
            return
        streams = self._wires.streams[[switches[eater] for eater in flipped]]
        self._words[streams["ring"] + (number & streams["wrap"])] ^= -1 << offset // PERIOD
        self._solve()

    def window(self, box: Box) -> Cells:
        if early := self._early():
            return early.window(box)
        scenery, now = self._reading.model.scenery, self._now[0]
        return sorted_rows(drawn(scenery, self._wires, self._words, now, box))

    def pattern(self) -> Pattern:
        cells = self.window(_EVERYWHERE)
        return Pattern(cells, self.generation, self._compiled.pattern.comments)

    def _scene(self) -> tuple[object, ...]:
        return self._reading.model.scenery, self._wires.streams, self._words, self._now[0]

    def _early(self) -> Engine | None:
        """An engine with the present cells, if the first whole slot is still to come."""
        reading, now = self._reading, int(self._now[0])
        return reading.cells_after(reading.lead_in + now, self._memory) if now < 0 else None
