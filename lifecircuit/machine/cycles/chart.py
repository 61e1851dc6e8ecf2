"""All that is needed to draw a proved pattern from its state, in Python and in the page."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from lifecircuit.life.gliders import PERIOD
from lifecircuit.machine.cycles.deduction import Deduction
from lifecircuit.machine.cycles.tracks import (
    LONGEST_PERIOD,
    WARM_CYCLES,
    Flags,
    downstream,
    free_tracks,
    home_tracks,
    read_state,
)
from lifecircuit.machine.cycles.vector import SavedCycle, Vector
from lifecircuit.machine.gliders.model import WORD_SLOTS
from lifecircuit.machine.gliders.reading import Declined
from lifecircuit.machine.gliders.wiring import GliderWiring
from lifecircuit.machine.machine import Machine

TOLD_CYCLES = 4  # whose states a deduction is given; it works out any later ones


class Chart:
    """`start` is the same machine at generation 0, proved. Raises `Declined`."""

    def __init__(self, machine: Machine, start: Machine):
        assert start.homes is not None
        ports, model = machine.compiled.ports, machine.reading.model
        self.clock = clock = (ports.clock or 0) // PERIOD  # in slots
        if clock > LONGEST_PERIOD:
            raise Declined(f"its clock period is over {LONGEST_PERIOD * PERIOD:,}", "cycles")
        vector = Vector(machine.compiled.netlist)
        homes = home_tracks(start.homes, vector, model.nodes)
        wires, words = model.wires, model.words
        if start is not machine:
            wires, words = GliderWiring(start.extraction).wires()
        variable = [*(model.nodes[home.node] for home in start.homes), *model.switches.values()]
        laps = {ports.frame // PERIOD, *(home.lap for home in start.homes)}
        free = free_tracks(wires, words, ~downstream(wires, variable), clock, laps)
        if free is None:
            raise Declined("one of its loops does not keep step with the clock", "cycles")
        self.deduction = Deduction(model, [*homes, *free], clock)
        longest = WORD_SLOTS * (int(model.wires.streams["wrap"].max()) + 1)
        self.least_back = TOLD_CYCLES + longest // clock  # cycles that a deduction must run
        # For each switch: its input and bit, and whether it is closed while that bit is 0.
        self.switches = [
            (
                name,
                bit,
                (site in machine.extraction.closed) != (ports.values.get(name, 0) >> bit & 1),
            )
            for site in machine.extraction.sites
            if site.bit
            for name, bit in [site.bit]
        ]
        # The first whole cycle. In mid-run its state is a guess, until it has passed a trial.
        generation = machine.compiled.pattern.generation
        slot = -(-generation // PERIOD)
        self.first = cycle, state = SavedCycle(-(-slot // clock), vector.start())
        for name, value in ports.values.items():
            vector.inputs[name].set(state, value)
        self.trial: int | None = None
        if generation:
            read_state(model, homes, slot, cycle * clock, state)
            self.trial = max(cycle + 1, WARM_CYCLES) + TOLD_CYCLES + self.least_back

    def closed(self, inputs: Mapping[str, int]) -> Flags:
        return np.array(
            [inputs[name] >> bit & 1 != at_0 for name, bit, at_0 in self.switches], bool
        )
