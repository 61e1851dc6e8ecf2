"""Reading a pattern that was run and saved elsewhere.

Golly may drop the comments, the generation and the position. The guns are the same on any inputs,
so finding them gives back the position, and the generation modulo the period.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from lifecircuit.circuit.edges import opened, sealed
from lifecircuit.circuit.model import Compiled
from lifecircuit.circuit.switches import read_switches
from lifecircuit.diagnostics import LifeCircuitError, warn
from lifecircuit.engines.reference import step
from lifecircuit.library.catalogue import parts
from lifecircuit.library.part import Kind
from lifecircuit.life.gliders import PERIOD, transform_cells
from lifecircuit.life.pattern import Cell, Cells, Pattern, symmetric_difference
from lifecircuit.netlist.nodes import Memory
from lifecircuit.run.choice import start_circuit
from lifecircuit.run.running import RunningCircuit
from lifecircuit.run.signals import checked_words

_LANDMARK_GUNS = 8  # enough to find the place; all of them then confirm it


@dataclass(frozen=True, slots=True)
class Reading:
    generation: int | None  # at which the values were read; None if the file has lost it
    cycle: int | None
    inputs: dict[str, int]
    outputs: dict[str, int]
    registers: dict[str, int | None]  # None if the compiler removed some bits
    notes: tuple[str, ...]
    settled: bool = True  # False if the values may be in mid-change
    words: dict[str, int] = field(default_factory=dict)  # of memories, by names such as `ram[16]`


def read_saved(
    saved: Pattern, original: Compiled, generation: int | None = None, show: Sequence[str] = ()
) -> Reading:
    """Read `saved` through the ports of `original`. `generation` overrides the file's.

    `show` names memories, or parts of them such as `ram[16]` and `ram[16:31]`.
    """
    ports, notes = original.ports, []
    shown_words = [checked_words(original.netlist, text) for text in show]
    loops = [ports.memories[m.name] for m, _ in shown_words if m.name in ports.memories]
    stated = saved.generation if generation is None else generation
    shift, phase = _locate(saved.cells, original, stated % ports.period)
    rigged = sealed(Pattern(saved.cells - shift, phase), ports, any_fed=True)
    if rigged is None:
        hint = "cut away what is joined to them"
        raise LifeCircuitError("other cells lie beside the pattern's open lanes", hint=hint)
    cells = rigged.cells
    known = phase == stated % ports.period
    if generation is not None and not known:
        raise LifeCircuitError(
            f"the pattern is not at generation {generation}: its guns are {phase} generations "
            f"past a multiple of {ports.period}",
            hint="check --generation",
        )
    if generation is None and not stated:  # 0 is also what a file without a generation loads as
        known = known and shift == (0, 0) and _untouched(cells, original)

    # Without a generation, serial words are taken to be where they are when a cycle is read.
    pattern = Pattern(cells, stated if known else (ports.settle - -phase % PERIOD) % ports.frame)
    ports = replace(ports, values=read_switches(ports, cells))
    inputs = {name: ports.values.get(name, 0) for name in ports.inputs}
    running = start_circuit(
        replace(original, pattern=pattern, ports=ports), ports.clock or ports.settle
    )
    running.align(ports.period)
    if not ports.clock:
        shown = running.outputs()
        start = running.generation
        running.advance(ports.settle)
        if running.outputs() != shown:
            notes.append("the pattern had not settled, so it was run on until it had")
            start = running.generation
        words, read_at = _words(running, shown_words, 0), start if known else None
        return Reading(read_at, None, inputs, running.outputs(), {}, tuple(notes), True, words)

    cycle, words = None, {}
    if shown_words and not known:
        raise LifeCircuitError(
            "the file has lost its generation, which tells where the words of a memory are",
            hint="give --generation or save as .mc",
        )
    if known:
        # A memory's words pass for a whole lap, which may begin before the outputs are read.
        due = min([ports.settle, *(memory.shown for memory in loops)])
        cycle = max(0, -((due - running.generation) // ports.clock))
        running.advance(cycle * ports.clock + due - running.generation)
        words = _words(running, shown_words, cycle)
        running.advance(cycle * ports.clock + ports.settle - running.generation)
        if running.generation != stated:
            notes.append(f"ran on from generation {stated:,} to where cycle {cycle:,} is read")
    else:
        warn(
            f"the file has lost its generation, so the values hold only if it was saved "
            f"{ports.settle:,} past a multiple of {ports.clock:,}",
            hint="give --generation or save as .mc",
        )
    whole = running.buses(name for name, bits in ports.registers.items() if all(bits))
    registers = {name: whole.get(name) for name in ports.registers}
    read_at = running.generation if known else None
    return Reading(read_at, cycle, inputs, running.outputs(), registers, tuple(notes), known, words)


def _words(
    running: RunningCircuit, asked: Sequence[tuple[Memory, range]], cycle: int
) -> dict[str, int]:
    ports, words = running.ports, dict[str, int]()
    for memory, addresses in asked:
        names = [f"{memory.name}[{address}]" for address in addresses]
        if memory.name in ports.memories:
            words.update(zip(names, running.words(memory.name, addresses, cycle), strict=True))
        elif f"{memory.name}[0]" in ports.words:
            raise LifeCircuitError(
                "the memories of a pattern from lifecircuit 0.1 cannot be shown here",
                hint="open it with `lifecircuit view`, or compile its source again",
            )
        elif memory.writes:  # it was built as registers
            present = running.moment()
            running.advance(cycle * (ports.clock or 0) + ports.settle - running.generation)
            words |= running.buses(names)
            running.rewind(present)
        else:
            raise LifeCircuitError(
                f"`{memory.name}` is built from logic, so its words are not in the cells",
                hint="declare it `stored mem` and compile again",
            )
    return words


def _untouched(cells: Cells, original: Compiled) -> bool:
    """Whether at most the switches differ from the compiled pattern."""
    switches = {cell for bits in original.ports.inputs.values() for b in bits for cell in b.toggle}
    changed = symmetric_difference(cells, original.pattern.cells).tolist()
    return not original.pattern.generation and switches.issuperset(map(tuple, changed))


def _locate(cells: Cells, original: Compiled, likely_phase: int) -> tuple[Cell, int]:
    """How far the cells have been moved, and their generation modulo the period."""
    library = parts()
    box = opened(original).box  # without the guns that feed open lanes
    guns = [
        placed
        for placed in original.blueprint.parts
        if placed.name in library and library[placed.name].kind is Kind.GUN
        if not library[placed.name].shares
        if box and box.left <= placed.x <= box.right and box.top <= placed.y <= box.bottom
    ]
    if not guns:
        return (0, 0), likely_phase
    shapes = {name: _gun_phases(name) for name in {gun.name for gun in guns}}

    def landmarks(phase: int, count: int) -> Cells:
        return np.concatenate(
            [
                transform_cells(shapes[g.name][(phase - g.time) % PERIOD], g.symmetry, g.x, g.y)
                for g in guns[:count]
            ]
        )

    alive = _membership(cells)
    if alive(landmarks(likely_phase, len(guns))).all():
        return (0, 0), likely_phase
    for phase in sorted(range(PERIOD), key=lambda phase: phase != likely_phase):
        marks = landmarks(phase, _LANDMARK_GUNS)
        shifts = cells - marks[0]
        for mark in marks[::-1]:  # a far cell rules out most shifts at once
            if not len(shifts := shifts[alive(shifts + mark)]):
                break
        for dx, dy in shifts.tolist():
            if alive(landmarks(phase, len(guns)) + np.array([dx, dy])).all():
                return (dx, dy), phase
    raise LifeCircuitError(
        "the saved pattern does not have this circuit's guns",
        hint="name its original with --ports; a pattern that was turned, or was wrecked by a "
        f"switch flipped between multiples of {PERIOD} generations, cannot be read",
    )


def _gun_phases(name: str) -> list[Cells]:
    """A gun's own cells at each generation, without the glider that it has let go."""
    gun = parts()[name]
    inside, cells, phases = _membership(gun.footprint), gun.cells, []
    for _ in range(PERIOD):
        phases.append(cells[inside(cells)])
        cells = step(cells)
    return phases


def _membership(cells: Cells) -> Callable[[Cells], NDArray[np.bool_]]:
    def keys(some: Cells) -> NDArray[np.int64]:
        return (some[:, 0] << 32) + some[:, 1]

    table = np.append(np.sort(keys(cells)), np.iinfo(np.int64).max)
    return lambda asked: table[np.searchsorted(table, keys(asked))] == keys(asked)
