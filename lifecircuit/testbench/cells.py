"""The test bench over the emitted cells."""

from __future__ import annotations

from collections.abc import Sequence

from lifecircuit.circuit.model import Compiled
from lifecircuit.diagnostics import LifeCircuitError, warn
from lifecircuit.machine.machine import Machine
from lifecircuit.netlist.nodes import Memory, Netlist
from lifecircuit.run.choice import MANY_CYCLES, start_circuit
from lifecircuit.run.stepped import SteppedCircuit
from lifecircuit.testbench.bench import Bench
from lifecircuit.testbench.conditions import CONDITION, with_condition
from lifecircuit.testbench.waveform import Waveform

_TYPICAL_STEPS = 64  # a guess at the length of a test, for choosing an engine


class CellBench(Bench):
    """Flips the pattern's switches, runs Life and reads the probes.

    A clocked pattern takes inputs only at the start of a cycle. So a second change within one
    cycle winds the cells back to that start and runs the cycle again.
    """

    def __init__(
        self,
        subject: Compiled | Machine,
        engine: str | None = None,
        memory: int | None = None,
        waveform: Waveform | None = None,
    ) -> None:
        self._machine = Machine.of(subject)
        compiled = self._machine.compiled
        super().__init__(compiled.netlist)
        require_start(compiled)
        self._ports, self._memory, self._waveform = compiled.ports, memory, waveform
        # A test that turns out to be long starts again on a faster engine, and catches up.
        self._patience = MANY_CYCLES if compiled.ports.clock and not (engine or waveform) else None
        self._given: list[tuple[dict[str, int], int]] = []  # inputs, and for how many cycles
        self._warned: set[str] = set()
        self._load(_TYPICAL_STEPS, engine)

    def _load(self, steps: int, engine: str | None = None) -> None:
        ports, waveform = self._ports, self._waveform
        work = steps * (ports.clock or ports.settle)
        self._running = running = start_circuit(
            self._machine, work, engine, self._memory, every_slot=bool(waveform)
        )
        for note in set(running.notes) - self._warned:
            self._warned.add(note)
            warn(note)
        running.align(ports.period)
        running.follower = waveform.follow if waveform else None
        self._start = self._cycle_start = running.moment()
        self._outputs: dict[str, int] | None = None  # None until this cycle has settled

    @property
    def generation(self) -> int:
        return self._running.generation

    def settle(self) -> None:
        running = self._running
        if self._outputs is not None and running.values == self._inputs:
            return
        self._outputs = None
        if self._ports.clock and running.generation != self._cycle_start.generation:
            running.rewind(self._cycle_start)
        self._outputs = running.apply(self._inputs)

    def _read(self, name: str) -> int:
        if self._outputs is not None and name in self._outputs:
            return self._outputs[name]
        return self._running.buses([name])[name]

    def _read_word(self, memory: Memory, address: int) -> int:
        if memory.name not in self._ports.memories:  # it is registers, or logic if it is a ROM
            return super()._read_word(memory, address) if memory.writes else memory.start[address]
        # This cycle's write may already be under way, so look from the cycle's start.
        running = self._running
        present = running.moment()
        running.rewind(self._cycle_start)
        (word,) = running.words(memory.name, [address], self._cycle)
        running.rewind(present)
        return word

    def _tick(self, cycles: int) -> None:
        if self._patience is not None:
            self._patience -= cycles
            if self._patience < 0:
                self._catch_up()
            else:
                self._given.append((dict(self._inputs), cycles))
        self.settle()
        if clock := self._ports.clock:
            self._end_cycles(self._cycle_start.generation + cycles * clock)

    def _end_cycles(self, generation: int) -> None:
        self._running.follow(generation - self._running.generation)
        self._cycle_start, self._outputs = self._running.moment(), None

    def _catch_up(self) -> None:
        self._patience = None
        self._load(1000 * MANY_CYCLES)
        for inputs, cycles in self._given:
            self._running.flip(inputs)
            self._running.advance(cycles * (self._ports.clock or 0))
        self._cycle_start = self._running.moment()

    def cycles_until(self, formula: Netlist, most: int) -> int:
        running, ports = self._running, self._ports
        proved = {*ports.inputs, *ports.outputs, *ports.registers}
        if not (isinstance(running, SteppedCircuit) and proved.issuperset(formula.inputs)):
            return 0
        if self._waveform or not (watched := with_condition(self.netlist, formula)):
            return 0
        self.settle()
        return running.find([CONDITION], most, watched)

    def _quiet_cycles(self, outputs: Sequence[str], most: int) -> int:
        self.settle()
        running = self._running
        return running.find(outputs, most) if isinstance(running, SteppedCircuit) else 0

    def _restart(self) -> None:
        self._running.rewind(self._start)
        self._cycle_start, self._outputs, self._given = self._start, None, []


def require_start(compiled: Compiled) -> None:
    """A clocked pattern that has been run no longer holds the start values."""
    if compiled.ports.clock and compiled.pattern.generation:
        raise LifeCircuitError(
            f"this clocked pattern has run for {compiled.pattern.generation:,} generations, "
            "so it has left its start state",
            hint="use the file that `compile` wrote; `lifecircuit read` shows this one's outputs",
        )
