"""The one choice of engine for a compiled pattern."""

from __future__ import annotations

from lifecircuit.circuit.model import Compiled
from lifecircuit.engines import CYCLES, GLIDERS
from lifecircuit.engines.choose import choose_engine, suits_gliders
from lifecircuit.machine.machine import Machine
from lifecircuit.run.running import RunningCircuit

MANY_CYCLES = 1000  # from here on, a proof takes less time than it saves
_PROOF_SECONDS, _PROOF_SECONDS_PER_PART = 10, 0.001  # for a proof that nobody asked for


def start_circuit(
    subject: Compiled | Machine,
    generations: int,
    engine: str | None = None,
    memory: int | None = None,
    *,
    every_slot: bool = False,
) -> RunningCircuit:
    """Load a circuit into the engine named, or into the best for a run of about this length.

    `every_slot` says that the cells will be looked at all the time.
    """
    machine, notes = Machine.of(subject), []
    pattern, ports = machine.compiled.pattern, machine.compiled.ports
    wanted = [engine] if engine in (CYCLES, GLIDERS) else []
    if engine is None and suits_gliders(pattern, generations):
        is_long = ports.clock and generations >= MANY_CYCLES * ports.clock and not every_slot
        wanted = [CYCLES, GLIDERS] if is_long else [GLIDERS]
    for name in wanted:
        from lifecircuit.machine.gliders.reading import Declined

        try:
            running = _start_following(machine, name, memory, asked=bool(engine))
        except Declined as refusal:
            if engine:
                raise
            instead = "running every cell" if refusal.engine == GLIDERS else "following its gliders"
            notes = [f"{refusal.message}; {instead} instead"]
        else:
            break
    else:
        # HashLife is slow to stop several times in a slot.
        engine = engine or choose_engine(pattern, 0 if every_slot else generations, memory)
        running = RunningCircuit(pattern, ports, engine, memory)
    running.notes = notes
    return running


def _start_following(
    machine: Machine, name: str, memory: int | None, asked: bool
) -> RunningCircuit:
    ports = machine.compiled.ports
    if name == GLIDERS:
        from lifecircuit.machine.gliders.engine import GliderEngine

        return RunningCircuit.on(GliderEngine(machine, memory), name, ports)
    from lifecircuit.machine.cycles.engine import CycleEngine
    from lifecircuit.run.stepped import SteppedCircuit

    return SteppedCircuit.on(
        CycleEngine(machine, proved_start(machine, asked), memory), name, ports
    )


def proved_start(machine: Machine, asked: bool = False) -> Machine:
    """The machine at generation 0, with the homes that its proof found. Raises `Declined`."""
    from lifecircuit.machine.extract.sites import Violation
    from lifecircuit.machine.gliders.reading import Declined
    from lifecircuit.machine.start import at_start
    from lifecircuit.prove.behaviour import check_logic
    from lifecircuit.prove.prover import usual_time_limit

    compiled = machine.compiled
    if not compiled.ports.clock:
        raise Declined("it has no clock", CYCLES)
    if any(edge.pulse for edge in compiled.ports.entries.values()):
        raise Declined("pulses come in at any time", CYCLES)
    _ = machine.reading
    if not (start := at_start(machine)):
        raise Declined("it is in mid-run, and the file does not say how it started", CYCLES)
    if start.homes is None:
        limit = _PROOF_SECONDS + _PROOF_SECONDS_PER_PART * len(compiled.blueprint.parts)
        limit = usual_time_limit(compiled) if asked else limit
        try:
            finding = check_logic(start.network, compiled.ports, compiled.netlist, limit)
        except Violation as violation:
            raise Declined(violation.message, CYCLES) from None
        if finding.homes is None:
            raise Declined(f"it is not proved: {finding.message}", CYCLES)
        start.homes = finding.homes
    return start
