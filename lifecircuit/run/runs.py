"""One run of a compiled pattern: for some time, until it settles, or until a value comes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from lifecircuit.circuit.edges import opened
from lifecircuit.circuit.model import Compiled
from lifecircuit.diagnostics import LifeCircuitError, warn
from lifecircuit.engines import CYCLES, GLIDERS
from lifecircuit.engines.protocol import checked_distance
from lifecircuit.life.pattern import Cells
from lifecircuit.machine.machine import Machine
from lifecircuit.options import Progress, no_progress
from lifecircuit.run.choice import start_circuit
from lifecircuit.run.console import Console, Typing
from lifecircuit.run.cycles import End, Hook, Until, run_cycles
from lifecircuit.run.running import RunningCircuit, probes_of
from lifecircuit.run.signals import checked_inputs, checked_until, numbers

REPEATING = "the circuit is repeating itself"
_OPEN_ENDED_CYCLES = 10_000  # a guess at the length of a run with no limit, for choosing an engine


@dataclass(frozen=True, slots=True, eq=False)
class Result:
    """What a run ended with."""

    inputs: dict[str, int]
    outputs: dict[str, int]
    cycles: int | None  # clock edges since the start; None without a clock
    notes: tuple[str, ...]
    missed: str  # why the values waited for did not come; empty if they did
    doubt: str = ""  # the note that the outputs were read too soon to be certain, if they were
    console: str | None = None  # what was printed, if the design can print

    @property
    def settled(self) -> bool:
        return not self.doubt


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Run(Result):
    """Where a run of the cells ended."""

    compiled: Compiled = field(repr=False)
    engine: str

    @property
    def generation(self) -> int:
        return self.compiled.pattern.generation

    @property
    def cells(self) -> Cells:
        return opened(self.compiled).cells.copy()


def run_circuit(
    subject: Compiled | Machine,
    generations: int | None = None,
    *,
    cycles: int | None = None,
    inputs: Mapping[str, int | str] | None = None,
    until: Mapping[str, int | str] | None = None,
    hooks: Sequence[Hook] = (),
    console: Console | None = None,
    engine: str | None = None,
    memory: int | None = None,
    progress: Progress = no_progress,
) -> Run:
    """Change the inputs as soon as is allowed, and run. With `until`, the length is a limit."""
    machine = Machine.of(subject)
    compiled = machine.compiled
    netlist, ports, start = compiled.netlist, compiled.ports, compiled.pattern.generation
    values, wanted = checked_inputs(netlist, inputs or {}), checked_until(netlist, until or {})
    console = console or Console(netlist)
    resumed = _resume_typing(machine, console.typing, engine) if console.typing else {}
    hooks = [*hooks, *console.hooks(values), *[Until(wanted)] * bool(wanted)]
    values = resumed | values
    for name in {name for hook in hooks for name in (*hook.reads, *(hook.when or ()))}:
        if name not in ports.inputs and name not in ports.outputs:
            probes_of(ports, name)
    interval = ports.clock or ports.period
    change = start + -start % interval if values else start
    limit = _limit(compiled, change, generations, cycles)
    has_end = limit is not None or not all(hook.is_record for hook in hooks)
    waits = bool(ports.clock and hooks and has_end)
    # The first reading. A run that was stopped at one goes on to the next.
    settled = start + bool(start) if waits and not values else change + ports.settle
    settled = max(settled + (ports.settle - settled) % interval, ports.settle)
    if waits:
        end = start + _OPEN_ENDED_CYCLES * interval if limit is None else limit
    else:
        end = settled if limit is None or (wanted and settled < limit) else limit

    running = start_circuit(machine, end - start, engine, memory)
    notes, ending = list(running.notes), End.LIMIT
    due = start + 1 + (ports.settle - start - 1) % interval
    if ports.clock and console.printing and start and ports.settle <= due < settled and due <= end:
        running.cycle = (due - ports.settle) // interval  # saved before this cycle was read
        run_cycles(running, 1, [console.printing])
    running.advance(max(change - running.generation, 0))
    running.flip(values)
    if hooks and (waits or settled <= end):
        if ports.clock:
            running.cycle = (settled - ports.settle) // interval
        else:
            running.advance(settled - running.generation)
        count = None if limit is None else (limit - settled) // interval + 1
        ending = run_cycles(running, count if waits else 1, hooks, progress)
        end = running.generation if limit is None or ending is End.DONE else end
        if (typing := console.typing) and typing in hooks and end >= running.cycle * interval:
            running.begin(typing.values)  # the run ends after the next cycle has started
    running.advance(end - running.generation)
    held = {name: value for name, value in running.values.items() if value}
    if not start and running.engine_name in (GLIDERS, CYCLES):
        from lifecircuit.machine.start import with_start

        compiled = with_start(machine)
    after = replace(compiled, pattern=running.pattern(), ports=replace(ports, values=held))

    running.align(ports.period)
    if running.generation != end:
        notes.append(
            f"the outputs are read at generation {running.generation}, a multiple of {ports.period}"
        )
    outputs = running.outputs()
    if doubt := _doubt(running, change, changed=bool(values)):
        notes.append(doubt)
        warn(doubt, hint="run further, or leave out the number of generations")
    missed = ""
    if wanted and not waits and (doubt or not wanted.items() <= outputs.items()):
        missed = too_soon(wanted, f"generation {end:,}")
        missed = missed if doubt else never(wanted, "the outputs have settled")
    elif wanted and waits and ending is not End.DONE:
        missed = too_soon(wanted, f"generation {end:,}")
        missed = never(wanted, REPEATING) if ending is End.REPEATING else missed
    elif ending is End.REPEATING and limit is None:
        notes.append(f"stopped because {REPEATING}")
    if ports.clock:  # where the outputs were awaited, `settle` may reach the cycle's very end
        awaited = generations is None or ending is End.DONE
        cycles = (end - (ports.settle if awaited else 0)) // ports.clock
    shown = numbers(netlist, running.values, ports.inputs), numbers(netlist, outputs, ports.outputs)
    result = *shown, cycles, tuple(notes), missed, doubt or "", console.text
    return Run(*result, compiled=after, engine=running.engine_name)


def _resume_typing(machine: Machine, typing: Typing, engine: str | None) -> dict[str, int]:
    """A saved pattern may be offering a byte. If it has just been taken, the offer must end."""
    keys, ports = typing.ports, machine.compiled.ports
    if not (ports.values.get(keys.valid) and ports.clock):
        return {}
    if machine.compiled.pattern.generation % ports.clock >= ports.settle:
        running = start_circuit(machine, ports.period, engine)
        running.align(ports.period)
        if running.outputs()[keys.ready]:
            return dict(typing.values)
    typing.resume(ports.values.get(keys.byte, 0))
    return {}


def _limit(
    compiled: Compiled, change: int, generations: int | None, cycles: int | None
) -> int | None:
    """The generation at which a run ends at the latest, if inputs change at `change`."""
    ports, start = compiled.ports, compiled.pattern.generation
    if cycles is not None:
        if generations is not None or not ports.clock:
            cause = "give generations or cycles, not both" if ports.clock else "there is no clock"
            raise LifeCircuitError(f"cannot count clock cycles: {cause}")
        present = max(-((ports.settle - start) // ports.clock), 0)  # the next to be read
        limit = (present + checked_distance(cycles)) * ports.clock + ports.settle
    elif generations is not None:
        limit = start + checked_distance(generations)
    else:
        return None
    if limit < change:
        raise LifeCircuitError(
            f"inputs change only every {ports.clock or ports.period} generations, "
            f"next at generation {change}",
            hint=f"run at least {change - start} generations",
        )
    return limit


def too_soon(wanted: Mapping[str, int], limit: str) -> str:
    return f"reached the limit, {limit}, before {_condition(wanted)}"


def never(wanted: Mapping[str, int], reason: str) -> str:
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
