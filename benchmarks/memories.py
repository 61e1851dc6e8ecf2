"""Measure designs with memories, and hold memories on their cells against a Python model.

    python benchmarks/memories.py table DESIGN... [--effort low] [--keep FOLDER]
    python benchmarks/memories.py words PATTERN [--count 200]
    python benchmarks/memories.py random [--count 100] [--first 0]

`table` compiles, proves and programs each design, and gives the CPU seconds. `words` overwrites
every word of a RAM, or so many scattered ones, by the ports address, data, write and value. It
reads each back at once and after 1,000 laps.
`random` compiles and proves random memories, and runs each for 200 cycles.
"""

from __future__ import annotations

import random
import resource
import time
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import click

from lifecircuit import api
from lifecircuit.circuit.memories import describe_built
from lifecircuit.circuit.model import Compiled
from lifecircuit.circuit.storage import load_compiled
from lifecircuit.frontend.load import load_design
from lifecircuit.memory.random import random_memory
from lifecircuit.netlist.simulate import Simulator
from lifecircuit.options import Effort, Options
from lifecircuit.prove.prover import prove
from lifecircuit.run.program import program
from lifecircuit.testbench.cells import CellBench

LAPS, CYCLES = 1000, 200
SIZES = (9, 3), (20, 5), (40, 3), (70, 7), (250, 13)  # the most words and bits, by turns


@click.group(help=__doc__)
def main() -> None:
    pass


def proved(compiled: Compiled) -> Compiled:
    if not (verdict := prove(compiled)):
        raise click.ClickException(f"{compiled.netlist.name}: {verdict}")
    return compiled


@main.command()
@click.argument("paths", nargs=-1, type=Path)
@click.option("--effort", type=click.Choice(["low", "normal", "high"]), default="normal")
@click.option("--keep", type=Path, help="Save the patterns in this folder.")
def table(paths: Sequence[Path], effort: Effort, keep: Path | None) -> None:
    click.echo("| Design | Area | Population | Clock | Compile | Proof | Program | Peak MB |")
    click.echo("| --- |" + " ---: |" * 7)
    for path in paths:
        netlist, draw, times = load_design(path).netlist, random.Random(0), [time.process_time()]
        compiled = api.build(netlist, Options(effort=effort, bare=True))
        times.append(time.process_time())
        proved(compiled)
        times.append(time.process_time())
        stored = [memory for memory in netlist.memories if memory.name in compiled.ports.memories]
        images = {m.name: [draw.getrandbits(m.width) for _ in m.start] for m in stored}
        programmed = program(compiled, images)
        times.append(time.process_time())
        proved(programmed)
        if keep:
            api.save(compiled, keep / f"{path.stem}.rle")
        box, peak = compiled.pattern.box, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        sizes = (box and box.area, compiled.pattern.population, compiled.ports.clock)
        seconds = (f"{end - start:.1f} s" for start, end in pairwise(times))
        cells = (path.stem, *(f"{size:,}" for size in sizes), *seconds, str(peak))
        click.echo(f"| {' | '.join(cells)} |")


@main.command()
@click.argument("path", type=Path)
@click.option("--engine", default="gliders")
@click.option("--count", type=int, help="How many words. Default: all.")
def words(path: Path, engine: str, count: int | None) -> None:
    compiled = load_compiled(path)
    (memory,), bench = compiled.netlist.memories, CellBench(compiled, engine)
    new = [word ^ (1 << memory.width) - 1 for word in memory.start]
    addresses = random.Random(0).sample(range(len(new)), count or len(new))

    def sweep(shown: Sequence[int], write: int) -> None:
        for address in addresses:
            word = shown[address]
            bench.set(address=address, data=new[address], write=write)
            if (value := bench.get("value")) != word:
                raise click.ClickException(f"word {address} is {value}, not {word}")
            bench.tick()

    sweep(memory.start, write=1)
    sweep(new, write=0)
    bench.tick(-(-LAPS * compiled.ports.memories[memory.name].lap // (compiled.ports.clock or 1)))
    sweep(new, write=0)
    click.echo(f"{len(addresses):,} words were written, and are intact after {LAPS:,} laps")


@main.command("random")
@click.option("--count", default=100)
@click.option("--first", default=0, help="The first seed.")
def random_memories(count: int, first: int) -> None:
    for seed in range(first, first + count):
        netlist, draw = random_memory(seed, *SIZES[seed % len(SIZES)]), random.Random(seed)
        start = time.process_time()
        compiled = proved(api.build(netlist, Options(effort="low", bare=True)))
        seconds = time.process_time() - start
        bench, model = CellBench(compiled, "gliders"), Simulator(netlist)
        for cycle in range(CYCLES):
            values = {name: draw.getrandbits(len(bus)) for name, bus in netlist.inputs.items()}
            bench.set(**values)
            for name, value in values.items():
                model.set(name, value)
            if any(bench.get(name) != model.get(name) for name in netlist.outputs):
                raise click.ClickException(f"seed {seed} is wrong in cycle {cycle}")
            bench.tick()
            model.tick()
        (memory,) = netlist.memories
        form, ports = describe_built(memory, compiled.ports), len(memory.reads) + len(memory.writes)
        click.echo(f"seed {seed} agrees: {form}, {ports} ports, {seconds:.1f} s")


if __name__ == "__main__":
    main()
