"""Sending gliders along a pattern's open lanes, and reading those that come out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from lifecircuit.circuit.model import Compiled
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.life.pattern import as_cells
from lifecircuit.machine.machine import Machine
from lifecircuit.machine.ports import word
from lifecircuit.run.choice import start_circuit
from lifecircuit.run.signals import checked_inputs


def feed(
    subject: Compiled | Machine,
    steps: Sequence[Mapping[str, int | str]],
    engine: str | None = None,
    memory: int | None = None,
) -> list[dict[str, int]]:
    """The bits of the open outputs for each step: a slot, or a cycle if there is a clock.

    An input that a step does not name keeps its value. A pulse is one glider, as its cycle starts.
    """
    machine = Machine.of(subject)
    compiled = machine.compiled
    ports, interval = compiled.ports, compiled.ports.clock or compiled.ports.period
    if not ports.exits:
        hint = "compile it with an output among its streams, or use a bench"
        raise LifeCircuitError("the pattern has no open output", hint=hint)
    given = [checked_inputs(compiled.netlist, step) for step in steps]
    running = start_circuit(
        machine, len(steps) * interval + ports.settle, engine, memory, every_slot=not ports.clock
    )
    running.align(interval)
    flips: dict[int, dict[str, int]] = defaultdict(dict)
    reads: dict[int, list[tuple[int, str]]] = defaultdict(list)
    start, pulses = running.generation, [name for name, e in ports.entries.items() if e.pulse]
    switches = {
        name for values in given[1:] for name in values if values[name] != given[0].get(name)
    }
    if not ports.clock and given:
        if slow := switches - ports.entries.keys():
            hint = "give it one value, or open it too"
            raise LifeCircuitError(
                f"the switch `{min(slow)}` cannot change in each slot", hint=hint
            )
        flips[start] = {n: value for n, value in given[0].items() if n not in ports.entries}
        start += ports.settle * bool(flips[start])
    for index, values in enumerate(given):
        now = start + index * interval
        flips[now] |= values
        flips[now + ports.period] |= dict.fromkeys(pulses, 0)
        for name, edge in ports.exits.items():
            reads[now + edge.latency].append((index, name))
    answers: list[dict[str, int]] = [dict.fromkeys(ports.exits, 0) for _ in steps]
    for generation in sorted({*flips, *reads}):
        running.advance(generation - running.generation)
        for index, name in reads[generation]:
            lanes = (running.engine.alive(as_cells(cells)) for cells in ports.exits[name].gliders)
            answers[index][name] = word(bool(alive.all()) for alive in lanes)
        running.flip(flips[generation])
    return answers
