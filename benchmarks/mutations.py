"""Damage compiled patterns at random, and check that no wrong one is called proved.

    python benchmarks/mutations.py [--count 500] [--seed 0] DESIGN_OR_PATTERN...

In half the cases the blueprint is changed to match the damage, so that it gives nothing away.
Every mutant that is still proved is then simulated. Exits with 1 if one of those is wrong.
"""

from __future__ import annotations

import argparse
import random
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from lifecircuit import api
from lifecircuit.circuit.model import Compiled, PlacedPart
from lifecircuit.circuit.storage import load_compiled
from lifecircuit.frontend.load import load_design
from lifecircuit.library.board import free_gliders, glider_at, pack, step, unpack
from lifecircuit.library.catalogue import parts
from lifecircuit.library.delay import PITCH
from lifecircuit.library.part import Kind
from lifecircuit.life.gliders import HEADING_STEPS, PERIOD, transform_cells
from lifecircuit.life.pattern import Cells, as_cells, symmetric_difference
from lifecircuit.machine.extract.rules import extract
from lifecircuit.machine.extract.sites import TracedLane, Violation
from lifecircuit.options import Options
from lifecircuit.prove.prover import Verdict, prove
from lifecircuit.verify.simulation import simulate

UNSOUND = "proved but wrong"
OUTCOMES = ("failed", "not proved", "proved and right", UNSOUND)


def flipped(compiled: Compiled, *groups: Cells) -> Compiled:
    cells = symmetric_difference(compiled.pattern.cells, *groups)
    return replace(compiled, pattern=replace(compiled.pattern, cells=cells))


def alive(compiled: Compiled, cells: Cells) -> Cells:
    live = set(map(tuple, compiled.pattern.cells.tolist()))
    return as_cells([cell for cell in cells.tolist() if tuple(cell) in live])


def placed_cells(cells: Cells, placed: PlacedPart) -> Cells:
    return transform_cells(cells, placed.symmetry, placed.x, placed.y)


def substitute(
    compiled: Compiled, draw: random.Random, change: Callable[[PlacedPart], PlacedPart | None]
) -> Compiled:
    """Wipe one part's footprint, and draw what `change` makes of the part."""
    listed = list(compiled.blueprint.parts)
    old = listed.pop(draw.choice([n for n, p in enumerate(listed) if len(parts()[p.name].cells)]))
    part = parts()[old.name]
    mutant = flipped(compiled, alive(compiled, placed_cells(part.footprint, old)))
    if new := change(old):
        cells = placed_cells(unpack(step(pack(part.cells), -new.time % part.period)), new)
        mutant = flipped(mutant, cells, alive(mutant, cells))
        listed.append(new)
    if draw.getrandbits(1):
        return replace(mutant, blueprint=replace(compiled.blueprint, parts=tuple(listed)))
    return mutant


def flip_cell(compiled: Compiled, draw: random.Random) -> Compiled:
    x, y = draw.choice(compiled.pattern.cells)
    return flipped(compiled, as_cells([(x + draw.randint(-2, 2), y + draw.randint(-2, 2))]))


def delete_part(compiled: Compiled, draw: random.Random) -> Compiled:
    return substitute(compiled, draw, lambda old: None)


def move_part(compiled: Compiled, draw: random.Random) -> Compiled:
    dx, dy = draw.choice([(x, y) for x in range(-3, 4) for y in range(-3, 4) if x or y])
    return substitute(compiled, draw, lambda old: replace(old, x=old.x + dx, y=old.y + dy))


def slide_part(compiled: Compiled, draw: random.Random) -> Compiled:
    """Move a part along one of its lanes, keeping it in step with that lane's gliders."""

    def slide(old: PlacedPart) -> PlacedPart:
        part, cells = parts()[old.name], draw.choice((-1, 1)) * draw.randint(1, 30)
        port = draw.choice([*part.inputs, *(output.glider for output in part.outputs)])
        di, dj = HEADING_STEPS[port.transformed(old.symmetry).heading]
        x, y = old.x + cells * (di + dj), old.y + cells * (di - dj)
        return replace(old, x=x, y=y, time=(old.time + 4 * cells) % PERIOD)

    return substitute(compiled, draw, slide)


def rephase_part(compiled: Compiled, draw: random.Random) -> Compiled:
    late = draw.randrange(1, PERIOD)
    return substitute(compiled, draw, lambda old: replace(old, time=(old.time + late) % PERIOD))


def delete_glider(compiled: Compiled, draw: random.Random) -> Compiled:
    cells = compiled.pattern.cells
    centre = draw.choice(cells)
    near = pack(cells[np.abs(cells - centre).max(axis=1) < 100] - centre)
    gliders = [unpack(glider_at(glider, 0)) + centre for glider in free_gliders(near, 0)]
    return flipped(compiled, draw.choice(gliders)) if gliders else flip_cell(compiled, draw)


def swap_probes(compiled: Compiled, draw: random.Random) -> Compiled:
    outputs = {name: list(probes) for name, probes in compiled.ports.outputs.items()}
    bits = [(probes, index) for probes in outputs.values() for index in range(len(probes))]
    if len(bits) < 2:
        return flip_cell(compiled, draw)
    (one, i), (other, j) = draw.sample(bits, 2)
    one[i], other[j] = other[j], one[i]
    swapped = {name: tuple(probes) for name, probes in outputs.items()}
    return replace(compiled, ports=replace(compiled.ports, outputs=swapped))


def _with_memory(compiled: Compiled, name: str, **changes: Any) -> Compiled:
    memories = {**compiled.ports.memories}
    memories[name] = replace(memories[name], **changes)
    return replace(compiled, ports=replace(compiled.ports, memories=memories))


def _memory_links(compiled: Compiled) -> list[TracedLane]:
    owners = ((link, link.source.placed.owner) for link in extract(compiled).links)
    return [link for link, owner in owners if owner and owner.kind == "memory"]


def flip_slot(compiled: Compiled, draw: random.Random) -> Compiled:
    """Add or remove a glider on a lane of a memory, in step with the others."""
    slots = [
        (link, PERIOD * age)
        for link in _memory_links(compiled)
        for age in range(1, len(link.contents) + 1)
        if PERIOD * age in link.window
    ]
    link, age = draw.choice(slots)
    return flipped(compiled, link.glider.cells(age))


def _glider(link: TracedLane, slot: int) -> Cells:
    """Where the glider that arrives in a slot would be; nowhere if that is inside a part."""
    age = PERIOD * (len(link.contents) - slot)
    return link.glider.cells(age) if age in link.window else as_cells([])


def u_turns(links: Iterable[TracedLane]) -> list[TracedLane]:
    return [
        link
        for link in links
        if {link.source.part.kind, link.sink.part.kind} == {Kind.REFLECTOR}
        and link.source.inputs[0].glider.heading ^ link.sink.outputs[0].glider.heading == 2
    ]


def moved_turn(compiled: Compiled, link: TracedLane, slots: int) -> Compiled:
    """Move a U-turn out, so that its line is longer; or in."""
    listed, arriving = list(compiled.blueprint.parts), link.source.inputs[0]
    lost = [(link, slot) for slot in range(len(link.contents))]
    if slots < 0:
        lost += [(arriving, 0), (arriving, 1)]
        lost += [(leaving := link.sink.outputs[0], len(leaving.contents) - n) for n in (0, 1)]
    compiled = flipped(compiled, *(alive(compiled, _glider(*slot)) for slot in lost))
    di, dj = HEADING_STEPS[arriving.glider.heading]
    dx, dy = slots * PITCH // 2 * (di + dj), slots * PITCH // 2 * (di - dj)
    for site in (link.source, link.sink):
        old = site.placed
        new = replace(old, x=old.x + dx, y=old.y + dy, time=(old.time + PERIOD // 2) % PERIOD)
        idle = unpack(step(pack(site.part.cells), -new.time % site.part.period))
        compiled = flipped(compiled, alive(compiled, placed_cells(site.part.footprint, old)))
        compiled = flipped(compiled, placed_cells(idle, new))
        listed[listed.index(old)] = new
    return replace(compiled, blueprint=replace(compiled.blueprint, parts=tuple(listed)))


def lengthen_line(compiled: Compiled, draw: random.Random) -> Compiled:
    turns = u_turns(link for link in _memory_links(compiled) if link.length == PITCH)
    return moved_turn(compiled, draw.choice(turns), 1)


def wrong_paddings(compiled: Compiled, draw: random.Random, slots: int) -> Iterator[Compiled]:
    """With a padding line so many slots longer, wherever there is room for that."""
    turns = u_turns(k for k in extract(compiled).links if k.source.placed.role == "padding")
    for link in draw.sample(turns, len(turns)):
        with suppress(Violation):
            extract(mutant := moved_turn(compiled, link, slots))
            yield mutant


def lengthen_padding(compiled: Compiled, draw: random.Random, slots: int = 1) -> Compiled:
    return next(wrong_paddings(compiled, draw, slots), None) or flip_cell(compiled, draw)


def shorten_padding(compiled: Compiled, draw: random.Random) -> Compiled:
    return lengthen_padding(compiled, draw, -1)


def markers(compiled: Compiled) -> Iterator[tuple[Cells, Cells]]:
    """For each ring that marks one slot of a frame, the glider of that slot and of a neighbour."""
    links = extract(compiled).links
    for sites in nx.strongly_connected_components(nx.DiGraph((k.source, k.sink) for k in links)):
        into = {link.sink: link for link in links if {link.source, link.sink} <= sites}
        feeding = {k.source.part.kind for k in links if k.sink in sites and k.source not in sites}
        if len(sites) < 2 or feeding - {Kind.GUN}:
            continue
        link, inverted, slots = next(k for k in links if k is into.get(k.sink)), False, []
        for _ in sites:
            slots += [(bit != inverted, _glider(link, n)) for n, bit in enumerate(link.contents)]
            before = into[link.source]
            inverted ^= link.source.part.kind is Kind.JUNCTION and not link.when >> before.input & 1
            link = before
        bits = [bit for bit, _ in slots]
        odd = [slot for slot, bit in enumerate(bits) if bits.count(bit) == 1]
        if odd and len(own := slots[odd[0]][1]):
            beside = (slots[(odd[0] + side) % len(slots)][1] for side in (-1, 1))
            yield own, max(beside, key=len)


def move_marker(compiled: Compiled, draw: random.Random) -> Compiled:
    found = list(markers(compiled))
    return flipped(compiled, *draw.choice(found)) if found else flip_cell(compiled, draw)


def drop_marker(compiled: Compiled, draw: random.Random) -> Compiled:
    """So a carry is never cleared, or a bit never sampled."""
    found = list(markers(compiled))
    return flipped(compiled, draw.choice(found)[0]) if found else flip_cell(compiled, draw)


def shift_loop_probe(compiled: Compiled, draw: random.Random) -> Compiled:
    name, stored = draw.choice(list(compiled.ports.memories.items()))
    banks = list(map(list, stored.banks))
    probes, bit = draw.choice(banks), draw.randrange(len(banks[0]))
    phase = (probes[bit].phase + draw.randrange(PERIOD, stored.lap, PERIOD)) % stored.lap
    probes[bit] = replace(probes[bit], phase=phase)
    return _with_memory(compiled, name, banks=tuple(map(tuple, banks)))


def swap_loop_probes(compiled: Compiled, draw: random.Random) -> Compiled:
    name, stored = draw.choice(list(compiled.ports.memories.items()))
    probes, width = list(stored.probes()), len(stored.banks[0])
    one, other = draw.sample(range(len(probes)), 2)
    probes[one], probes[other] = probes[other], probes[one]
    count = width * len(stored.banks)
    banks = tuple(tuple(probes[first : first + width]) for first in range(0, count, width))
    return _with_memory(compiled, name, banks=banks, markers=tuple(probes[count:]))


MEMORY_MUTATIONS = (flip_slot, lengthen_line, shift_loop_probe, swap_loop_probes)
SERIAL_MUTATIONS = (lengthen_padding, shorten_padding, move_marker, drop_marker)
MUTATIONS = (
    flip_cell,
    delete_part,
    move_part,
    slide_part,
    rephase_part,
    delete_glider,
    swap_probes,
)


def experiment(
    circuits: Sequence[Compiled],
    count: int,
    seed: int = 0,
    prover: Callable[[Compiled], Verdict] = prove,
) -> Iterator[tuple[str, str]]:
    """The name of each mutation that was tried, and one of OUTCOMES."""
    for number in range(count):
        draw = random.Random(f"{seed} {number}")
        circuit = draw.choice(circuits)
        mutations = MUTATIONS + MEMORY_MUTATIONS * bool(circuit.ports.memories)
        mutations += SERIAL_MUTATIONS * (circuit.ports.frame > PERIOD)
        mutation = mutations[number % len(mutations)]
        mutant = mutation(circuit, draw)
        outcome: str = prover(mutant).status
        if outcome == "proved":
            outcome = "proved and right" if simulate(mutant, vectors=64, jobs=1) else UNSOUND
        yield mutation.__name__.replace("_", " "), outcome


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    circuits = []
    for path in options.paths:
        if path.suffix in (".rle", ".mc"):
            circuits.append(load_compiled(path))
        else:
            circuits.append(api.build(load_design([path]).netlist, Options()))
        if not (verdict := prove(circuits[-1])):
            sys.exit(f"{path}, before any damage, is {verdict}")
    tally = Counter(experiment(circuits, options.count, options.seed))
    print("| Mutation |", " | ".join(OUTCOMES), "|\n| --- |" + " ---: |" * len(OUTCOMES))
    for name in dict.fromkeys(name for name, _ in tally):
        print(f"| {name} |", " | ".join(str(tally[name, outcome]) for outcome in OUTCOMES), "|")
    return int(any(outcome == UNSOUND for _, outcome in tally))


if __name__ == "__main__":
    sys.exit(main())
