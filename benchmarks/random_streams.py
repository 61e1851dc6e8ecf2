"""Compile random designs with open lanes, prove them, and feed them random gliders in bgolly.

    python -m benchmarks.random_streams [--count N] [--first SEED] [--gates N]
    python -m benchmarks.random_streams --periods N

Every third design has a clock. Only the saved file and the port map of `info --json` are used, and
every glider that leaves is compared with the design. `--periods` instead compiles guns of random
periods, and looks for their gliders to the generation.
"""

from __future__ import annotations

import argparse
import re
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, get_args

import lifecircuit
from benchmarks.golly_sweep import run_bgolly
from lifecircuit import api
from lifecircuit.life.formats import as_pattern, encode_pattern, read_pattern
from lifecircuit.life.pattern import Cell, Pattern, as_cells
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.netlist.random import random_netlist
from lifecircuit.netlist.simulate import Simulator
from lifecircuit.options import Options, Side, Stream

SLOT, SLOT_CELLS = 120, 30
SLOTS, CYCLES = 60, 8
LONGEST_PERIOD = 10_000_000
GUN = "module gun() -> (y) { reg y = 1; y <= y; }"

Lane = Mapping[str, Any]


def glider(lane: Lane, ahead: int) -> set[Cell]:
    """The cells of a lane's glider, so many slots past its entry or its probe."""
    step = SLOT_CELLS * ahead * (1 if lane["heading"] == "SE" else -1)
    return {(x + step, y + step) for x, y in lane.get("entry") or lane["probe"]}


def in_bgolly(cells: set[Cell], generations: int) -> set[Cell]:
    with TemporaryDirectory() as folder:
        start = Path(folder, "start.mc")
        start.write_bytes(encode_pattern(Pattern(as_cells(sorted(cells))), ".mc"))
        after = as_pattern(run_bgolly(start, generations, generations))
    return {(x, y) for x, y in after.cells.tolist()}


def saved_cells(circuit: lifecircuit.Circuit) -> set[Cell]:
    with TemporaryDirectory() as folder:
        circuit.save(Path(folder, "circuit.rle"))
        return {(x, y) for x, y in read_pattern(Path(folder, "circuit.rle")).cells.tolist()}


def sent(lane: Lane, cells: set[Cell], slots: int) -> list[bool]:
    """Whether a glider was at the probe in each slot, from the cells so many slots on."""
    return [glider(lane, slots - slot) <= cells for slot in range(slots)]


def fault(netlist: Netlist, circuit: lifecircuit.Circuit, random: Random) -> str | None:
    """Switches stay at 0."""
    ports, cells, model = circuit.ports, saved_cells(circuit), Simulator(netlist)
    length, steps = (ports["clock"] // SLOT, CYCLES) if ports["clock"] else (1, SLOTS)
    entries = {name: bits for name, bits in ports["inputs"].items() if "entry" in bits[0]}
    exits = {name: bits for name, bits in ports["outputs"].items() if "heading" in bits[0]}
    answers, caught = [], dict.fromkeys(entries, 0)
    for step in range(steps):
        for name, lanes in entries.items():
            value, pulse = random.getrandbits(len(lanes)), lanes[0]["pulse"]
            for lane in (lane for bit, lane in enumerate(lanes) if value >> bit & 1):
                moments: Sequence[int] = range(length)
                if pulse:  # the ends of a cycle are the hardest
                    moments = random.choices([0, length - 1, random.randrange(length)], k=2)
                cells.update(*(glider(lane, -step * length - moment) for moment in moments))
            model.set(name, caught[name] if pulse else value)
            caught[name] = value
        answers.append({name: model.get(name) for name in exits})
        model.tick()
    slots = steps * length + ports["settle"] // SLOT + 2
    after = in_bgolly(cells, SLOT * slots)
    for name, lanes in exits.items():
        for bit, lane in enumerate(lanes):
            first, seen = lane["latency"] // SLOT, sent(lane, after, slots)
            wanted = [bool(answer[name] >> bit & 1) for answer in answers]
            if seen[first::length][:steps] != wanted:
                return f"the gliders of `{name}` are not the design's"
            if lane["pulse"] and sum(seen[: steps * length]) != sum(wanted):
                return f"`{name}` sends gliders too many"
            after.difference_update(*(glider(lane, ahead) for ahead in range(-1, slots + 1)))
    box = circuit.box
    strays = (
        c
        for c in after
        if not (box.left - 64 <= c[0] <= box.right + 64 and box.top - 64 <= c[1] <= box.bottom + 64)
    )
    return next((f"a cell has strayed to {cell}" for cell in strays), None)


def attempt(seed: int, most_gates: int) -> str | None:
    random, clocked = Random(seed), seed % 3 == 2
    netlist = random_netlist(seed, random.randint(1, most_gates), clocked * random.randint(1, 3))
    ports = [*netlist.inputs, *netlist.outputs]
    chosen = {*random.sample(ports, random.randint(1, len(ports))), ports[0], ports[-1]}
    streams = tuple(
        Stream(
            name, random.choice([None, None, *get_args(Side)]), clocked and random.random() < 0.5
        )
        for name in ports
        if name in chosen
    )
    options = Options(seed, effort="low", bare=random.random() < 0.75, streams=streams)
    try:
        machine = api.build_machine(netlist, options)
        verdict = api.prove_fresh(machine)
    except lifecircuit.LifeCircuitError as error:
        return error.message
    return fault(netlist, lifecircuit.Circuit(machine), random) if verdict else str(verdict)


def gun_fault(seed: int) -> str | None:
    """A period that is refused gives way to the first that the refusal names."""
    period = Random(seed).randint(2000, LONGEST_PERIOD)
    try:
        gun = lifecircuit.compile(text=GUN, pulse="y", clock=period, bare=True, effort="low")
    except lifecircuit.LifeCircuitError as error:
        period = int(re.findall(r"\d+", error.hint)[0])
        gun = lifecircuit.compile(text=GUN, pulse="y", clock=period, bare=True, effort="low")
    (lane,), slots = gun.ports["outputs"]["y"], 3 * period // SLOT
    seen = sent(lane, in_bgolly(saved_cells(gun), SLOT * slots), slots)
    times = [SLOT * slot for slot, is_there in enumerate(seen) if is_there]
    wanted = [lane["latency"] + cycle * period for cycle in range(3)]
    print(f"       period {period:,}, {gun.box.width} x {gun.box.height}")
    return None if times == wanted else f"gliders at {times[:4]} for a period of {period}"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--gates", type=int, default=8, help="the most in one design")
    parser.add_argument("--periods", type=int, metavar="N", help="try so many guns instead")
    args, faults = parser.parse_args(), 0
    seeds = range(args.first, args.first + (args.periods or args.count))
    for seed in seeds:
        found = gun_fault(seed) if args.periods else attempt(seed, args.gates)
        faults += bool(found)
        print(f"{seed:>5}  {found or 'right'}  ({time.process_time():.0f} s of CPU)", flush=True)
    print(f"{len(seeds) - faults} of {len(seeds)} right")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
