"""Set the state of a pattern at generation 0, and draw the cells as settled on it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from lifecircuit.life.gliders import PERIOD
from lifecircuit.life.pattern import Cells
from lifecircuit.life.sorting import sorted_rows
from lifecircuit.machine.cycles.deduction import Deduction
from lifecircuit.machine.cycles.tracks import Flags, Track, downstream, home_tracks, record
from lifecircuit.machine.cycles.vector import Vector
from lifecircuit.machine.gliders.engine import drawn
from lifecircuit.machine.gliders.kernels import full_agenda, solve
from lifecircuit.machine.gliders.model import WORD_SLOTS, Model, Numbers
from lifecircuit.machine.machine import Machine
from lifecircuit.machine.state import Home
from lifecircuit.netlist.nodes import Netlist

_SETTLING_CYCLES = 3


def with_state(machine: Machine, homes: Sequence[Home], netlist: Netlist) -> Cells:
    """The cells with the start values of `netlist`. None of them depends on the old ones."""
    ports, model, vector = machine.compiled.ports, machine.reading.model, Vector(netlist)
    wires, scenery, clock = model.wires, model.scenery, (ports.clock or 0) // PERIOD
    switches = list(model.switches.values())
    free = ~downstream(wires, [*(model.nodes[home.node] for home in homes), *switches])
    laps = {ports.frame // PERIOD, *(home.lap for home in homes)}
    tracks = [track._replace(span=0) for track in home_tracks(homes, vector, model.nodes)]
    tracks += _past(model, free, clock, laps)
    ring = WORD_SLOTS * (int(wires.streams["wrap"].max()) + 1)
    slots = ring * (2 + _SETTLING_CYCLES * clock // ring)  # every ring ends where it began
    closed = model.words[wires.streams["ring"][switches]] != 0
    deduction = Deduction(model, tracks, clock)
    new, _ = deduction.run(vector.start()[None], -slots, 0, slots, [(0, closed)], model.words)
    old = model.words.copy()
    solve(wires, old, full_agenda(wires), 0)

    def part(chosen: Flags, of_sites: Flags, words: Numbers, now: int) -> Cells:
        lanes = scenery.lanes[chosen[scenery.lanes["stream"]]]
        return drawn(
            scenery._replace(sites=scenery.sites[of_sites], lanes=lanes), wires, words, now
        )

    kept = free[scenery.sites["a"]] & free[scenery.sites["b"]]
    return sorted_rows(np.r_[part(free, kept, old, 0), part(~free, ~kept, new, slots * PERIOD)])


def _past(model: Model, free: Flags, clock: int, laps: Collection[int]) -> Iterator[Track]:
    """What the free streams brought to the others before generation 0.

    Markers went round as they do now. The clock had not started, so its lines were steady.
    """
    wires = model.wires
    delays = {
        stream: delay
        for a, a_delay, b, b_delay, _, _ in wires.junctions.tolist()
        for stream, delay in ((a, a_delay), (b, b_delay))
        if free[a] != free[b] and free[stream] and stream < len(model.nodes)
    }
    shown = record(wires, model.words, list(delays), _SETTLING_CYCLES * clock + max(laps))
    for (stream, delay), bits in zip(delays.items(), shown, strict=True):
        for lap in sorted(lap for lap in laps if lap % clock):
            if np.array_equal(bits[lap:], bits[:-lap]):
                yield Track(stream, bits[:lap].astype(np.int32))
                break
        else:
            ring, wrap = wires.streams[["ring", "wrap"]][stream].tolist()
            word, bit = divmod(-delay, WORD_SLOTS)
            level = model.words[ring + (word & wrap)] >> bit & 1 if delay else bits[0]
            yield Track(stream, np.array([level], np.int32))
