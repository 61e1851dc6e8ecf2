"""A compiled pattern in an engine: flip its switches, run it, read its probes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifecircuit.circuit.model import Compiled, PortMap, Probe
from lifecircuit.engines import GLIDERS, Engine, create_engine
from lifecircuit.engines.choose import choose_engine, suits_gliders
from lifecircuit.life.gliders import PERIOD
from lifecircuit.life.pattern import Cells, Pattern, as_cells, symmetric_difference
from lifecircuit.machine.machine import Machine


@dataclass(frozen=True, slots=True, eq=False)
class Moment:
    state: Any  # whatever the circuit that made it needs to go back
    generation: int
    values: Mapping[str, int]


class ProbeGroup:
    """Probes of one phase, read together."""

    def __init__(self, probes: Sequence[Probe]) -> None:
        self._cells = as_cells([cell for probe in probes for cell in probe.cells])
        self._owners = np.repeat(np.arange(len(probes)), [len(probe.cells) for probe in probes])
        self._inverted = np.array([probe.inverted for probe in probes], dtype=bool)

    def levels(self, running: RunningCircuit) -> list[bool]:
        dead = self._owners[~running.engine.alive(self._cells)]
        return ((np.bincount(dead, minlength=len(self._inverted)) == 0) ^ self._inverted).tolist()


def wait_for(probe: Probe, generation: int) -> int:
    """The generations from a whole slot until a probe shows its bit."""
    return (probe.phase - generation) % probe.period if probe.period > PERIOD else probe.phase


def group_by_wait(
    probes: Iterable[Probe], generation: int
) -> list[tuple[int, list[Probe], ProbeGroup]]:
    phases: dict[int, list[Probe]] = {}
    for probe in dict.fromkeys(probes):
        phases.setdefault(wait_for(probe, generation), []).append(probe)
    return [(phase, group, ProbeGroup(group)) for phase, group in sorted(phases.items())]


def word(bits: Iterable[bool]) -> int:
    """The number with these bits, least significant first."""
    return sum(bit << index for index, bit in enumerate(bits))


def switch_cells(ports: PortMap, old: Mapping[str, int], new: Mapping[str, int]) -> Cells:
    """The cells to flip so that the inputs named in `new` take its values."""
    return as_cells(
        [
            cell
            for name, value in new.items()
            for index, switch in enumerate(ports.inputs[name])
            if (value ^ old.get(name, 0)) >> index & 1
            for cell in switch.toggle
        ]
    )


class RunningCircuit:
    """On an engine that runs every cell."""

    def __init__(
        self, pattern: Pattern, ports: PortMap, engine: str, memory: int | None = None
    ) -> None:
        self._begin(create_engine(pattern, engine, memory), engine, ports)

    def _begin(self, engine: Engine, name: str, ports: PortMap) -> None:
        self.engine, self.engine_name, self.ports = engine, name, ports
        self.declined = ""  # why the gliders engine is not the one, if it was tried
        self.generation = engine.generation  # unlike the engine's own, it can be wound back
        self.values = {name: ports.values.get(name, 0) for name in ports.inputs}
        self._outputs = ProbeGroup([bit for bits in ports.outputs.values() for bit in bits])

    def advance(self, generations: int) -> None:
        if generations:
            self.engine.advance(generations)
            self.generation += generations

    def align(self, interval: int, offset: int = 0) -> None:
        """Run on, if need be, until the generation is `offset` past a multiple of `interval`."""
        self.advance((offset - self.generation) % interval)

    def flip(self, values: Mapping[str, int]) -> None:
        """Give inputs new values. The generation must be a multiple of the period."""
        if len(cells := switch_cells(self.ports, self.values, values)):
            self.engine.toggle(cells)
        self.values = self.values | dict(values)

    def outputs(self) -> dict[str, int]:
        """What the outputs show. The generation must be a multiple of the period."""
        levels = iter(self._outputs.levels(self))
        return {
            name: word([next(levels) for _ in bits]) for name, bits in self.ports.outputs.items()
        }

    def look_ahead(self, probes: Iterable[Probe]) -> dict[Probe, bool]:
        """Read each probe when its bit is due, however long that takes, and come back."""
        start, levels = self.moment(), dict[Probe, bool]()
        for wait, members, group in group_by_wait(probes, self.generation):
            self.advance(start.generation + wait - self.generation)
            levels.update(zip(members, group.levels(self), strict=True))
        self.rewind(start)
        return levels

    def unrest(self) -> Cells:
        """Run one frame, and return the cells that did not come back to what they were."""
        before = self.engine.pattern().cells
        self.advance(self.ports.frame)
        return symmetric_difference(before, self.engine.pattern().cells)

    def fingerprint(self) -> NDArray[Any]:
        """If this is the same a multiple of 32 slots later, the pattern is going round."""
        return self.engine.pattern().cells

    def moment(self) -> Moment:
        return Moment(self._save(), self.generation, self.values)

    def rewind(self, moment: Moment) -> None:
        self._restore(moment.state)
        self.generation, self.values = moment.generation, dict(moment.values)

    def _save(self) -> Any:
        return self.engine.pattern().cells

    def _restore(self, state: Any) -> None:
        # Editing the cells, unlike making a new engine, keeps what HashLife has learnt.
        changed = symmetric_difference(self.engine.pattern().cells, state)
        if len(changed):
            self.engine.toggle(changed)


class _FollowedCircuit(RunningCircuit):
    """On the gliders engine, which need not list its cells to come back to them."""

    def __init__(self, machine: Machine, memory: int | None) -> None:
        from lifecircuit.machine.gliders.engine import GliderEngine

        self._gliders = GliderEngine(machine, memory)
        self._begin(self._gliders, GLIDERS, machine.compiled.ports)

    def fingerprint(self) -> NDArray[Any]:
        return self._gliders.fingerprint()

    def _save(self) -> Any:
        return self._gliders.save()

    def _restore(self, state: Any) -> None:
        self._gliders.restore(state)


def start_circuit(
    subject: Compiled | Machine,
    generations: int,
    engine: str | None = None,
    memory: int | None = None,
) -> RunningCircuit:
    """Load a circuit into the engine named, or into the best for a run of about this length."""
    machine = Machine.of(subject)
    compiled = machine.compiled
    pattern, declined = compiled.pattern, ""
    if engine == GLIDERS or (engine is None and suits_gliders(pattern, generations)):
        from lifecircuit.machine.gliders.reading import Declined

        try:
            return _FollowedCircuit(machine, memory)
        except Declined as refusal:
            if engine:
                raise
            declined = refusal.message
    engine = engine or choose_engine(pattern, generations, memory)
    running = RunningCircuit(pattern, compiled.ports, engine, memory)
    running.declined = declined
    return running
