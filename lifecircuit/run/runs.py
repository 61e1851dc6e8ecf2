"""One run of a compiled pattern: for some generations, until it settles, or until an output."""

from __future__ import annotations

from collections.abc import Mapping, Sized
from dataclasses import dataclass, field, replace
from itertools import count

from lifecircuit.circuit.model import Compiled
from lifecircuit.diagnostics import LifeCircuitError, warn
from lifecircuit.engines.protocol import checked_distance
from lifecircuit.life.pattern import Cells
from lifecircuit.machine.gliders.model import WORD_SLOTS
from lifecircuit.machine.gliders.repeats import Repeats
from lifecircuit.machine.machine import Machine
from lifecircuit.options import Progress, no_progress
from lifecircuit.run.running import RunningCircuit, start_circuit
from lifecircuit.run.signals import checked_inputs, name_hint

_OPEN_ENDED_CYCLES = 10_000  # a guess at the length of a run with no limit, for choosing an engine


@dataclass(frozen=True, slots=True, eq=False)
class Run:
    """Where a run ended."""

    compiled: Compiled = field(repr=False)
    engine: str
    inputs: dict[str, int]
    outputs: dict[str, int]
    cycles: int | None  # clock edges since generation 0; None without a clock
    notes: tuple[str, ...]
    missed: str  # why the outputs waited for did not come; empty if they did
    doubt: str = ""  # the note that the outputs were read too soon to be certain, if they were

    @property
    def settled(self) -> bool:
        return not self.doubt

    @property
    def generation(self) -> int:
        return self.compiled.pattern.generation

    @property
    def cells(self) -> Cells:
        return self.compiled.pattern.cells.copy()


def run_circuit(
    subject: Compiled | Machine,
    generations: int | None = None,
    *,
    inputs: Mapping[str, int | str] | None = None,
    until: Mapping[str, int | str] | None = None,
    engine: str | None = None,
    memory: int | None = None,
    progress: Progress = no_progress,
) -> Run:
    """Change the inputs as soon as is allowed, and run. With `until`, the length is a limit."""
    machine = Machine.of(subject)
    compiled = machine.compiled
    ports, start = compiled.ports, compiled.pattern.generation
    values = checked_inputs(compiled.netlist, inputs or {})
    wanted = _checked_outputs(compiled, until or {})
    interval = ports.clock or ports.period
    change = start + -start % interval if values else start
    limit = None if generations is None else start + checked_distance(generations)
    if limit is not None and limit < change:
        raise LifeCircuitError(
            f"inputs change only every {interval} generations, next at generation {change}",
            hint=f"run at least {change - start} generations",
        )
    waits = bool(wanted and ports.clock)
    settled = start if waits and not values else change + ports.settle
    settled = max(settled + (ports.settle - settled) % interval, ports.settle)
    if waits:
        end = start + _OPEN_ENDED_CYCLES * interval if limit is None else limit
    else:
        end = settled if limit is None or (wanted and settled < limit) else limit

    running = start_circuit(machine, end - start, engine, memory)
    notes = [f"{running.declined}; running every cell instead"] if running.declined else []
    running.advance(change - start)
    running.flip(values)
    missed = ""
    if waits:
        missed = _wait(running, wanted, settled, limit, progress)
        end = limit if missed and limit is not None else running.generation
    running.advance(end - running.generation)
    held = {name: value for name, value in running.values.items() if value}
    after = replace(compiled, pattern=running.engine.pattern(), ports=replace(ports, values=held))

    running.align(ports.period)
    if running.generation != end:
        notes.append(
            f"the outputs are read at generation {running.generation}, a multiple of {ports.period}"
        )
    outputs = running.outputs()
    if doubt := _doubt(running, change, changed=bool(values)):
        notes.append(doubt)
        warn(doubt, hint="run further, or leave out the number of generations")
    if wanted and not waits and (doubt or not wanted.items() <= outputs.items()):
        missed = _too_soon(wanted, end) if doubt else _never(wanted, "the outputs have settled")
    cycles = None
    if ports.clock:  # where the outputs were awaited, `settle` may reach the cycle's very end
        awaited = limit is None or (waits and not missed)
        cycles = (end - (ports.settle if awaited else 0)) // ports.clock
    shown = (
        _numbers(compiled, running.values, ports.inputs),
        _numbers(compiled, outputs, ports.outputs),
    )
    return Run(after, running.engine_name, *shown, cycles, tuple(notes), missed, doubt or "")


def _numbers(
    compiled: Compiled, bits: Mapping[str, int], buses: Mapping[str, Sized]
) -> dict[str, int]:
    """A signed port's bits may stand for a negative number."""
    form = compiled.netlist.format
    return {name: form(name).number(value, len(buses[name])) for name, value in bits.items()}


def _checked_outputs(compiled: Compiled, values: Mapping[str, int | str]) -> dict[str, int]:
    outputs, checked = compiled.ports.outputs, {}
    for name, value in values.items():
        if name not in outputs:
            hint = name_hint(name, outputs)
            raise LifeCircuitError(f"there is no output `{name}` to wait for", hint=hint)
        width = len(outputs[name])
        checked[name] = compiled.netlist.format(name).bits(value, width, f"output `{name}`")
    return checked


def _wait(
    running: RunningCircuit,
    wanted: Mapping[str, int],
    first: int,
    limit: int | None,
    progress: Progress,
) -> str:
    """Read the outputs once a cycle until they are as wanted, or say why they were not."""
    repeats, clock = Repeats(), running.ports.clock or 0
    for cycle in count():
        generation = first + cycle * clock
        if limit is not None and generation > limit:
            return _too_soon(wanted, limit)
        running.advance(generation - running.generation)
        if wanted.items() <= running.outputs().items():
            break
        if cycle % WORD_SLOTS == WORD_SLOTS - 1:
            progress("Running", cycle + 1, 0 if limit is None else (limit - first) // clock + 1)
            if repeats.period(running.fingerprint()):
                return _never(wanted, "the pattern is repeating itself")
    return ""


def _too_soon(wanted: Mapping[str, int], limit: int) -> str:
    return f"reached the limit, generation {limit:,}, before {_condition(wanted)}"


def _never(wanted: Mapping[str, int], reason: str) -> str:
    return f"{_condition(wanted)} will never be reached: {reason}"


def _condition(wanted: Mapping[str, int]) -> str:
    return " and ".join(f"{name} = {value}" for name, value in wanted.items())


def _doubt(running: RunningCircuit, start: int, changed: bool) -> str | None:
    """Why the outputs may be wrong, if they may. The inputs have been steady since `start`."""
    ports, steady_for = running.ports, running.generation - start
    if not ports.clock:
        # The file may have been saved just after a change, so its generation proves nothing.
        early = ports.settle - steady_for
        unsettled = early > 0 and len(running.unrest())
        return f"the outputs are certain only {early} generations later" if unsettled else None
    phase = running.generation % ports.clock
    ends_a_cycle = not phase and (steady_for if changed else running.generation)
    if phase >= ports.settle or (ends_a_cycle and ports.settle == ports.clock):
        return None
    return f"this clock cycle's outputs are certain only {ports.settle - phase} generations later"
