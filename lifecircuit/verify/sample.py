"""The simulation that follows a compile: a few seconds of work, whatever the pattern's size."""

from __future__ import annotations

from lifecircuit.circuit.model import Compiled
from lifecircuit.machine.machine import Machine
from lifecircuit.options import Progress, no_progress
from lifecircuit.verify import stimulus
from lifecircuit.verify.simulation import Verification, follow, simulate

_SECONDS = 3
_LONGEST_SECONDS = 8  # for two vectors on the cells
_FEWEST_FOLLOWED, _MOST_FOLLOWED = 2, 8
_FOLLOWED_PER_SECOND = 100_000_000  # parts times slots


def sample(subject: Compiled | Machine, progress: Progress = no_progress) -> Verification:
    """Run the cells if that is quick. If not, follow the gliders, which trusts the design rules."""
    machine = Machine.of(subject)
    compiled = machine.compiled
    if stimulus.affordable_vectors(compiled, _LONGEST_SECONDS) > 1:
        return simulate(compiled, seconds=_SECONDS, progress=progress)
    ports = compiled.ports
    work = len(compiled.blueprint.parts) * (ports.clock or ports.settle) // ports.period
    affordable = _SECONDS * _FOLLOWED_PER_SECOND // max(work, 1)
    return follow(machine, min(max(affordable, _FEWEST_FOLLOWED), _MOST_FOLLOWED), progress)
