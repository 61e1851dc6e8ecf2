"""What the page needs to skip clock cycles. `web/cycles.js` reads it."""

from __future__ import annotations

from typing import Any

import numpy as np

from lifecircuit.machine.cycles.code import generate
from lifecircuit.machine.cycles.script import script
from lifecircuit.machine.gliders.reading import Declined
from lifecircuit.machine.machine import Machine
from lifecircuit.run.choice import proved_start

_LATEST_GENERATION = 1 << 50  # from about here, the page no longer counts from generation 0


def cycles_data(machine: Machine) -> dict[str, Any] | None:
    """None unless the pattern has a clock, and is proved here from its cells."""
    compiled = machine.compiled
    if not compiled.ports.clock or compiled.pattern.generation >= _LATEST_GENERATION:
        return None
    from lifecircuit.machine.cycles.chart import TOLD_CYCLES, Chart
    from lifecircuit.machine.cycles.tracks import WARM_CYCLES

    try:
        chart = Chart(machine, proved_start(machine))
    except Declined:
        return None
    code, deduction = generate(compiled.netlist), chart.deduction
    tracks, vector = deduction.tracks, code.vector
    fields = {"inputs": vector.inputs, "outputs": code.outputs, "registers": vector.registers}
    ports = list(compiled.ports.inputs)
    return {
        "code": script(code),
        "size": code.size,
        "fields": {kind: [[name, *f] for name, f in own.items()] for kind, own in fields.items()},
        "cycle": chart.first.cycle,
        "state": chart.first.state.view(np.int32).tolist(),
        "trial": chart.trial,
        "warmCycles": WARM_CYCLES,
        "toldCycles": TOLD_CYCLES,
        "leastBack": chart.least_back,
        "tracks": {name: tracks[name].tolist() for name in tracks.dtype.names or ()},
        "offsets": deduction.offsets,
        "places": np.diff(deduction.places, prepend=0).tolist(),  # steps, which compress well
        "given": np.c_[deduction.given, deduction.levels].tolist(),
        "switches": [
            [stream, ports.index(name), bit, int(closed)]
            for stream, (name, bit, closed) in zip(
                deduction.switches.tolist(), chart.switches, strict=True
            )
        ],
    }
