"""Compare the cycles engine with the glider engine and with bgolly, and feed it mutants.

    python -m benchmarks.cycle_sweep [--count 100] [--mutants 500] [--keep FOLDER] [PATTERN...]

Each random design has registers and a memory. It runs for 10,000 cycles with inputs changed on the
way, in Python and in the page's scripts, and every second one is saved and resumed in mid-run. The
cells must be the glider engine's at every stop, and bgolly's at two random generations. A mutant
must be declined, or give HashLife's cells. It needs bgolly and node.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from benchmarks import mutations
from benchmarks.golly_sweep import circuits, run_bgolly
from lifecircuit import api
from lifecircuit.circuit.model import Compiled
from lifecircuit.frontend.load import parse_design
from lifecircuit.life.formats import as_pattern, encode_pattern
from lifecircuit.life.pattern import Cells, Pattern, as_cells, symmetric_difference
from lifecircuit.machine.gliders.reading import Declined
from lifecircuit.machine.ports import switch_cells
from lifecircuit.netlist.nodes import Op
from lifecircuit.options import Options
from lifecircuit.present.page import bundle, page_data
from lifecircuit.run.choice import start_circuit

CYCLES = 10_000
GOLLY_STEP = 1 << 12  # HashLife is quick only in steps that are powers of 2
NEAR_CYCLES = 40  # a stretch that bgolly runs: long enough for cycles to be skipped
DRIVER = Path(__file__).with_name("cycle_driver.js")


class Stop(NamedTuple):
    generation: int
    inputs: dict[str, int] | None = (
        None  # at the start of a cycle; without them, cells are compared
    )


def random_design(seed: int) -> str:
    """A counter walks over a memory of any depth, and the inputs disturb both."""
    random = Random(seed)
    width, depth = random.randint(1, 2), random.choice([3, *range(5, 21), 40])
    bits = (depth - 1).bit_length()
    words = [random.getrandbits(width) for _ in range(depth)]
    step = random.choice(["n + 1", "n + 1", "n - 1", f"{{n[{bits - 2}:0], n[{bits - 1}] ^ t[0]}}"])
    place = random.choice(["n", "n", "n", "n ^ k"])
    write = random.choice(["if (k[0]) m[n] <= t", "m[n] <= y ^ t", "if (t[0]) m[n] <= ~y", ""])
    return f"""module random{seed}(k[2], go) -> (y[{width}], z) {{
        {"" if write else "stored"} mem m[{depth}][{width}] = {words};
        reg n[{bits}] = {random.getrandbits(bits)};
        reg t[{width}] = {random.getrandbits(width)};
        y = m[{place}];
        z = t[0] {random.choice("^&|")} k[1];
        if (go {random.choice("^|")} z) n <= {step};
        t <= {random.choice(["t + y", "t ^ y", "~y", "t + 1"])};
        {write and write + ";"}
    }}"""


def random_circuit(seed: int) -> Compiled:
    with warnings.catch_warnings(action="ignore"):
        netlist = parse_design(random_design(seed)).netlist
    return api.build(netlist, Options(seed=seed, effort="low", bare=bool(seed % 10)))


def random_stops(compiled: Compiled, random: Random, cycles: int = CYCLES) -> list[Stop]:
    """The first two comparisons, and so the third and fourth, are about NEAR_CYCLES apart."""
    clock, middle = compiled.ports.clock, random.randrange(3 * NEAR_CYCLES, cycles // 2)
    looks = [NEAR_CYCLES, middle, middle + NEAR_CYCLES, random.randrange(cycles // 2, cycles)]
    changes = {
        0,
        *random.sample(range(cycles), 30),
        *(look - random.randrange(6) for look in looks),
    }
    stops = [Stop(look * clock + random.randrange(1, clock)) for look in looks]
    for cycle in sorted(changes):
        inputs = {name: random.getrandbits(len(bus)) for name, bus in compiled.ports.inputs.items()}
        stops.append(Stop(cycle * clock, inputs))
    return [*sorted(stops, key=lambda stop: stop.generation), Stop(cycles * clock + 1)]


def in_python(compiled: Compiled, stops: Sequence[Stop], engine: str) -> list[Compiled]:
    running, found = start_circuit(compiled, 0, engine), []
    for generation, inputs in stops:
        running.advance(generation - running.generation)
        if inputs is None:
            ports = replace(compiled.ports, values=running.values)
            found.append(replace(compiled, pattern=running.engine.pattern(), ports=ports))
        else:
            running.flip(inputs)
    return found


def in_page(
    compiled: Compiled, stops: Sequence[Stop], folder: Path, damage: tuple[str, str] = ("", "")
) -> dict:
    """The cells at each stop, the last readings, and how many cycles were skipped."""
    design, script = page_data(compiled, "sweep"), bundle("clocked", "plane")
    assert damage[0] in script
    code = design["cycles"]["code"] if design["cycles"] else ""
    (folder / "sweep.cjs").write_text(code + script.replace(*damage) + DRIVER.read_text())
    moves = [(when, inputs and list(map(str, inputs.values()))) for when, inputs in stops]
    text = json.dumps({"design": design, "stops": moves})
    report = json.loads(
        subprocess.check_output(["node", folder / "sweep.cjs"], input=text.encode())
    )
    cells = map(as_cells, report["cells"])
    return report | {"cells": [some[np.lexsort(some.T)] for some in cells]}


def in_golly(compiled: Compiled, stops: Sequence[Stop], folder: Path) -> Cells:
    """The cells at the first comparison that is still to come."""
    pattern, values, path = compiled.pattern, compiled.ports.values, folder / "step.mc"
    for generation, inputs in after(compiled, stops):
        cells, distance = pattern.cells, generation - pattern.generation
        for length, step in (
            (distance - distance % GOLLY_STEP, GOLLY_STEP),
            (distance % GOLLY_STEP, 0),
        ):
            if length:
                path.write_bytes(encode_pattern(Pattern(cells), ".mc"))
                cells = as_pattern(run_bgolly(path, length, step or length)).cells
        if inputs is None:
            break
        cells = symmetric_difference(cells, switch_cells(compiled.ports, values, inputs))
        pattern, values = Pattern(cells, generation), inputs
    return cells


def after(compiled: Compiled, stops: Sequence[Stop]) -> list[Stop]:
    start = compiled.pattern.generation
    return [stop for stop in stops if stop.generation > start or not start]


def are_same(found: Sequence[Cells], wanted: Sequence[Compiled]) -> bool:
    pairs = zip(found, wanted, strict=True)
    return all(np.array_equal(cells, other.pattern.cells) for cells, other in pairs)


def compare(compiled: Compiled, seed: int, folder: Path) -> tuple[list[str], float]:
    """What differs from the glider engine, and the share of its cycles that the page skipped."""
    stops = random_stops(compiled, Random(seed))
    wanted = in_python(compiled, stops, "gliders")
    verdicts = {
        "bgolly": are_same(
            [in_golly(start, stops, folder) for start in (compiled, wanted[1])], wanted[:3:2]
        )
    }
    if seed % 2:
        compiled, *wanted = wanted
        stops = after(compiled, stops)
    found = in_python(compiled, stops, "cycles")
    verdicts["Python"] = are_same([one.pattern.cells for one in found], wanted)
    page = in_page(compiled, stops, folder)
    verdicts["the page"] = are_same(page["cells"], wanted)
    return [name for name, same in verdicts.items() if not same], page["skipped"] / CYCLES


def alter_gate(compiled: Compiled, draw: Random) -> Compiled:
    nodes, kinds = list(compiled.netlist.nodes), (Op.AND, Op.OR, Op.XOR)
    index = draw.choice([n for n, node in enumerate(nodes) if node.op in kinds])
    nodes[index] = replace(
        nodes[index], op=draw.choice([op for op in kinds if op != nodes[index].op])
    )
    return replace(compiled, netlist=replace(compiled.netlist, nodes=tuple(nodes)))


def alter_start(compiled: Compiled, draw: Random) -> Compiled:
    netlist = compiled.netlist
    if draw.getrandbits(1) or not netlist.memories:
        first, *others = netlist.registers
        netlist = replace(netlist, registers=(replace(first, start=first.start ^ 1), *others))
    else:
        first, *others = netlist.memories
        words = list(first.start)
        words[draw.randrange(len(words))] ^= 1
        netlist = replace(netlist, memories=(replace(first, start=tuple(words)), *others))
    return replace(compiled, netlist=netlist)


def alter_hint(compiled: Compiled, draw: Random) -> Compiled:
    start = compiled.blueprint.start
    at = draw.randrange(len(start) - 4)
    start = start[:at] + draw.choice("AQgw/") + start[at + 1 :]
    return replace(compiled, blueprint=replace(compiled.blueprint, start=start))


def alter_generation(compiled: Compiled, draw: Random) -> Compiled:
    ports, pattern = compiled.ports, compiled.pattern
    late = draw.choice((ports.period, ports.clock)) * draw.randint(1, 20)
    return replace(compiled, pattern=replace(pattern, generation=pattern.generation + late))


def alter_times(compiled: Compiled, draw: Random) -> Compiled:
    name, ports = draw.choice(("clock", "settle")), compiled.ports
    time = getattr(ports, name) + ports.period * draw.choice((-3, -1, 1, 2))
    return replace(compiled, ports=replace(ports, **{name: time}))


ALTERATIONS = (alter_gate, alter_start, alter_hint, alter_generation, alter_times)


def try_mutants(
    circuits: Sequence[Compiled], count: int, start: Callable = start_circuit
) -> Iterator[tuple[str, str]]:
    """Each mutation's name, and `declined`, `exact` or `WRONG`. Half are made in mid-run."""
    for number in range(count):
        draw = Random(number)
        circuit = draw.choice(circuits)
        kinds = (*mutations.MUTATIONS, *ALTERATIONS)
        kinds += (mutations.flip_slot,) * 2 * bool(circuit.ports.memories)
        mutation, clock = kinds[number % len(kinds)], circuit.ports.clock
        if draw.getrandbits(1):
            slots = draw.randrange(20 * clock // circuit.ports.period)
            (circuit,) = in_python(circuit, [Stop(slots * circuit.ports.period)], "gliders")
        yield mutation.__name__.replace("_", " "), outcome(mutation(circuit, draw), draw, start)


def outcome(mutant: Compiled, draw: Random, start: Callable) -> str:
    try:
        ours = start(mutant, 0, "cycles")
    except Declined:
        return "declined"
    ports, theirs = mutant.ports, start_circuit(mutant, 0, "hashlife")
    for cycles in (0, NEAR_CYCLES):
        inputs = {name: draw.getrandbits(len(bus)) for name, bus in ports.inputs.items()}
        for running in (ours, theirs):
            running.advance(cycles * ports.clock)
        if ours.apply(inputs) != theirs.apply(inputs):
            return "WRONG"
    is_same = np.array_equal(ours.engine.pattern().cells, theirs.engine.pattern().cells)
    return "exact" if is_same else "WRONG"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("patterns", nargs="*", type=Path, help="compiled patterns to try as well")
    parser.add_argument("--count", type=int, default=100, help="how many random designs")
    parser.add_argument("--mutants", type=int, default=500, help="of the first ten designs")
    parser.add_argument("--keep", type=Path, help="a folder that keeps them for the next run")
    options = parser.parse_args()
    verdicts, first = [], []
    with tempfile.TemporaryDirectory() as folder:
        for seed, compiled in enumerate(circuits(options, random_circuit, "clocked{}.mc")):
            first = [*first, compiled][:10]
            try:
                wrong, skipped = compare(compiled, seed, Path(folder))
                verdict = f"DIFFERS in {' and '.join(wrong)}" if wrong else "matches"
                verdict += f"; the page skipped {skipped:.0%}"
            except Declined as refusal:
                wrong, verdict = ["declined"], f"DECLINED: {refusal.cause}"
            verdicts.append(wrong)
            print(f"{compiled.netlist.name}: {verdict}", flush=True)
    print(f"{verdicts.count([])} of {len(verdicts)} match, in Python and in the page")
    tally, outcomes = Counter(try_mutants(first, options.mutants)), ("declined", "exact", "WRONG")
    print("| Mutation |", " | ".join(outcomes), "|\n| --- |" + " ---: |" * len(outcomes))
    for name in dict.fromkeys(name for name, _ in tally):
        print(f"| {name} |", " | ".join(str(tally[name, one]) for one in outcomes), "|")
    return int(any(verdicts) or any(one == "WRONG" for _, one in tally))


if __name__ == "__main__":
    sys.exit(main())
