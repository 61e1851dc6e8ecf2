"""Giving a compiled pattern's inputs other values."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from lifecircuit.circuit.model import Compiled
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.engines.choose import choose_engine
from lifecircuit.life.pattern import symmetric_difference
from lifecircuit.machine.ports import switch_cells
from lifecircuit.run.running import RunningCircuit
from lifecircuit.run.signals import checked_inputs

_MOST_WAITS = 16  # streams that lead to no output may take longer than `settle` to drain


def with_inputs(compiled: Compiled, values: Mapping[str, int]) -> Compiled:
    """Flip the switches. Without a clock, also run to a steady state and call it generation 0."""
    ports, pattern = compiled.ports, compiled.pattern
    wanted = {**ports.values, **checked_inputs(compiled.netlist, values)}
    flips = switch_cells(ports, ports.values, wanted)
    if not len(flips):
        return compiled
    if ports.clock:
        if pattern.generation % ports.clock:
            raise LifeCircuitError(
                f"generation {pattern.generation:,} is not the start of a clock cycle",
                hint=f"inputs can change only at multiples of {ports.clock:,}",
            )
        pattern = replace(pattern, cells=symmetric_difference(pattern.cells, flips))
    else:
        running = RunningCircuit(pattern, ports, choose_engine(pattern, 2 * ports.settle))
        running.align(ports.period)
        running.flip(wanted)
        for _ in range(_MOST_WAITS):
            running.advance(ports.settle)
            if not len(running.unrest()):
                break
        else:
            raise LifeCircuitError("the pattern does not settle", hint="try `lifecircuit verify`")
        running.align(ports.frame)  # serial words count their slots from generation 0
        pattern = replace(pattern, cells=running.engine.pattern().cells, generation=0)
    held = {name: value for name, value in wanted.items() if value}
    return replace(compiled, pattern=pattern, ports=replace(ports, values=held))
