"""The test bench over the emitted cells."""

from __future__ import annotations

from dataclasses import replace

from lifecircuit.circuit.model import Compiled
from lifecircuit.diagnostics import LifeCircuitError, warn
from lifecircuit.engines.choose import suits_gliders
from lifecircuit.machine.machine import Machine
from lifecircuit.netlist.nodes import Memory
from lifecircuit.run.running import Moment, start_circuit, word
from lifecircuit.testbench.bench import Bench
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
        machine = Machine.of(subject)
        compiled = machine.compiled
        super().__init__(compiled.netlist)
        require_start(compiled)
        self._ports = ports = compiled.ports
        work = _TYPICAL_STEPS * (ports.clock or ports.settle)
        if waveform and not engine and not suits_gliders(compiled.pattern, work):
            engine = "bitparallel"  # HashLife is slow to stop several times in a slot
        self._running = start_circuit(machine, work, engine, memory)
        if self._running.declined:
            warn(f"{self._running.declined}; running every cell instead")
        self._running.align(ports.period)
        self._waveform = waveform
        self._start = self._running.moment()
        self._cycle_start: Moment = self._start
        self._outputs: dict[str, int] | None = None  # None until this cycle has settled

    @property
    def generation(self) -> int:
        return self._running.generation

    def settle(self) -> None:
        running, clock = self._running, self._ports.clock
        if self._outputs is not None and running.values == self._inputs:
            return
        self._outputs = None
        if clock and running.generation != self._cycle_start.generation:
            running.rewind(self._cycle_start)
        running.flip(self._inputs)
        self._advance(self._ports.settle)
        self._outputs = running.outputs()

    def _read(self, name: str) -> int:
        if self._outputs is not None and name in self._outputs:
            return self._outputs[name]
        bits = self._ports.registers.get(name) or self._ports.signals.get(name) or (None,)
        probes = [bit for bit in bits if bit is not None]
        if len(probes) < len(bits):
            raise LifeCircuitError(
                f"`{name}` is not in the cells: the compiler removed or merged some of it",
                hint="make it an output, or read it on the logic alone",
            )
        levels = self._running.look_ahead(probes)
        return word(levels[probe] for probe in probes)

    def _read_word(self, memory: Memory, address: int) -> int:
        loops = self._ports.memories.get(memory.name)
        if loops is None:  # it was built as registers, or as logic if nothing writes to it
            return super()._read_word(memory, address) if memory.writes else memory.start[address]
        # This cycle's write may already be under way, so look from the cycle's start.
        running, start = self._running, self._cycle_start
        shown = start.generation + loops.shown
        probes = [
            replace(probe, phase=loops.shown + (probe.phase - shown) % loops.lap)
            for probe in loops.word(address)
        ]
        present = running.moment()
        running.rewind(start)
        levels = running.look_ahead(probes)
        running.rewind(present)
        return word(levels[probe] for probe in probes)

    def _tick(self) -> None:
        self.settle()
        if clock := self._ports.clock:
            self._advance(self._cycle_start.generation + clock - self._running.generation)
            self._cycle_start, self._outputs = self._running.moment(), None

    def _restart(self) -> None:
        self._running.rewind(self._start)
        self._cycle_start, self._outputs = self._start, None

    def _advance(self, generations: int) -> None:
        if self._waveform:
            self._waveform.follow(self._running, generations)
        else:
            self._running.advance(generations)


def require_start(compiled: Compiled) -> None:
    """A clocked pattern that has been run no longer holds the start values."""
    if compiled.ports.clock and compiled.pattern.generation:
        raise LifeCircuitError(
            f"this clocked pattern has run for {compiled.pattern.generation:,} generations, "
            "so it has left its start state",
            hint="use the file that `compile` wrote; `lifecircuit read` shows this one's outputs",
        )
