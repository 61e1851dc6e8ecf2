"""A compiled pattern in an engine: flip its switches, run it, read its probes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from lifecircuit.circuit.model import PortMap, Probe
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.engines import Engine, create_engine
from lifecircuit.life.pattern import Cells, Pattern, symmetric_difference
from lifecircuit.machine.cycles.lookout import Lookout, Sighting
from lifecircuit.machine.gliders.model import WORD_SLOTS
from lifecircuit.machine.ports import Outputs, group_by_wait, switch_cells, word


@dataclass(frozen=True, slots=True, eq=False)
class Moment:
    state: Any  # whatever the engine needs to go back
    generation: int
    values: Mapping[str, int]
    cycle: int


class Keeper(Protocol):
    """Takes an engine back to an earlier state."""

    def save(self) -> Any: ...

    def restore(self, saved: Any, /) -> None: ...

    def fingerprint(self) -> NDArray[Any]:
        """If this is the same a multiple of 32 slots later, the pattern is going round."""


class _CellKeeper:
    def __init__(self, engine: Engine):
        self._engine = engine

    def save(self) -> Cells:
        return self._engine.pattern().cells

    fingerprint = save

    def restore(self, saved: Cells) -> None:
        # Editing the cells, unlike making a new engine, keeps what HashLife has learnt.
        if len(changed := symmetric_difference(self.save(), saved)):
            self._engine.toggle(changed)


class RunningCircuit:
    """`start_circuit` chooses an engine. This constructor takes one that runs every cell."""

    batch = WORD_SLOTS  # cycles that `watch` should be asked for at a time

    def __init__(
        self, pattern: Pattern, ports: PortMap, engine: str, memory: int | None = None
    ) -> None:
        cells = create_engine(pattern, engine, memory)
        self._begin(cells, _CellKeeper(cells), engine, ports)

    @classmethod
    def on(cls, engine: Any, name: str, ports: PortMap) -> RunningCircuit:
        """On an engine that is its own keeper."""
        running = cls.__new__(cls)
        running._begin(engine, engine, name, ports)
        return running

    def _begin(self, engine: Engine, keeper: Keeper, name: str, ports: PortMap) -> None:
        self.engine, self._keeper, self.engine_name, self.ports = engine, keeper, name, ports
        self.notes: list[str] = []  # why faster engines declined
        self.generation = engine.generation  # unlike the engine's own, it can be wound back
        self.values = {name: ports.values.get(name, 0) for name in ports.inputs}
        self.cycle = 0  # the next whose outputs `watch` reads; its caller says where to start
        # Runs whole slots in place of `advance`, to record them.
        self.follower: Callable[[RunningCircuit, int], None] | None = None
        self._outputs = Outputs(ports)
        self._mark: tuple[int, NDArray[Any]] | None = None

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

    def apply(self, values: Mapping[str, int]) -> dict[str, int]:
        """Change inputs at the next chance, and run until the outputs answer."""
        ports = self.ports
        self.follow(-self.generation % (ports.clock or ports.period))
        self.flip(values)
        self.follow(ports.settle)
        return self.outputs()

    def follow(self, generations: int) -> None:
        if self.follower:
            self.follower(self, generations)
        else:
            self.advance(generations)

    def outputs(self) -> dict[str, int]:
        """What the outputs show. The generation must be a multiple of the period."""
        return self._outputs.read(self.engine)

    def buses(self, names: Iterable[str]) -> dict[str, int]:
        """Registers or named wires, as they next pass their probes. Late wires are waited for."""
        buses, late = {name: probes_of(self.ports, name) for name in names}, self.ports.late
        levels = {}
        for wait in {late.get(name, 0) for name in buses}:
            due = (probe for name in buses if late.get(name, 0) == wait for probe in buses[name])
            levels[wait] = self.read(due, self.generation + wait)
        return {
            name: word(levels[late.get(name, 0)][probe] for probe in probes)
            for name, probes in buses.items()
        }

    def words(self, memory: str, addresses: Iterable[int], cycle: int) -> list[int]:
        """Words of a memory in loops, after so many edges. Their lap must not have begun."""
        loops = self.ports.memories[memory]
        buses = [[replace(p, period=loops.lap) for p in loops.word(n)] for n in addresses]
        start = cycle * (self.ports.clock or 0) + loops.shown
        levels = self.read((probe for probes in buses for probe in probes), start)
        return [word(levels[probe] for probe in probes) for probes in buses]

    def read(self, probes: Iterable[Probe], start: int | None = None) -> dict[Probe, bool]:
        """Read each probe when it is first due, from `start` or from now, and come back."""
        start = self.generation if start is None else start
        groups, levels = group_by_wait(probes, start), dict[Probe, bool]()
        if groups:
            present = self.moment()
            for wait, members, group in groups:
                self.advance(start + wait - self.generation)
                levels.update(zip(members, group.levels(self.engine), strict=True))
            self.rewind(present)
        return levels

    def pattern(self) -> Pattern:
        """A cell engine's own count of generations runs on when it is wound back."""
        return replace(self.engine.pattern(), generation=self.generation)

    def unrest(self) -> Cells:
        """Run one frame, and return the cells that did not come back to what they were."""
        before = self.engine.pattern().cells
        self.advance(self.ports.frame)
        return symmetric_difference(before, self.engine.pattern().cells)

    def moment(self) -> Moment:
        return Moment(self._keeper.save(), self.generation, self.values, self.cycle)

    def rewind(self, moment: Moment) -> None:
        self._keeper.restore(moment.state)
        self.generation, self.values = moment.generation, dict(moment.values)
        self.cycle = moment.cycle

    # What `run_cycles` needs.

    def begin(self, values: Mapping[str, int]) -> None:
        self.advance(self.cycle * (self.ports.clock or 0) - self.generation)
        self.flip(values)

    def mark(self, anew: bool) -> None:
        self._mark = (self.cycle, self._keeper.fingerprint()) if anew else None

    def watch(self, count: int, lookout: Lookout) -> tuple[list[Sighting], bool]:
        ports, found = self.ports, []
        tested = (name for when in lookout.triggers for name, _ in when or ())
        inner = {*lookout.names, *tested} - {*ports.inputs, *ports.outputs}
        for _ in range(count):
            if ports.clock:
                self.advance(self.cycle * ports.clock + ports.settle - self.generation)
            values = self.values | self.buses(inner) | self.outputs()
            if fired := lookout.fired(values):
                found.append(Sighting(self.cycle, fired, [values[name] for name in lookout.names]))
            self.cycle += 1
            if fired & lookout.stops:
                break
        if not self._mark or (self.cycle - self._mark[0]) % WORD_SLOTS:
            return found, False
        return found, np.array_equal(self._keeper.fingerprint(), self._mark[1])


def probes_of(ports: PortMap, name: str) -> list[Probe]:
    """Of a register or a named wire that is whole in the cells."""
    bits = ports.registers.get(name) or ports.signals.get(name) or (None,)
    if None in bits:
        raise LifeCircuitError(
            f"`{name}` is not in the cells: the compiler removed or merged some of it",
            hint="make it an output, or read it on the logic alone",
        )
    return [bit for bit in bits if bit]
