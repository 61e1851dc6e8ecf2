"""`lifecircuit verify`."""

from __future__ import annotations

from pathlib import Path

import click

from lifecircuit.cli import arguments
from lifecircuit.cli.output import CHECK_FAILED, note, print_json, print_table, progress_bar, say


@click.command("verify")
@click.argument("path", metavar="PATTERN", type=arguments.FILE)
@arguments.source_options(required=False)
@click.option(
    "--vectors",
    type=click.IntRange(min=1),
    metavar="N",
    help="Input vectors, or clock cycles, to try. Default: up to 256 vectors or 64 cycles.",
)
@click.option("--seed", type=int, default=0, metavar="N", help="Another seed gives other vectors.")
@click.option(
    "--jobs",
    type=click.IntRange(1, 256),
    default=1,
    metavar="N",
    help="Spread the vectors over N processes.",
)
@arguments.engine_option
@arguments.memory_option
@arguments.csv_option
@arguments.vcd_option
@arguments.json_option
def command(
    path: Path,
    sources: arguments.Sources,
    vectors: int | None,
    seed: int,
    jobs: int,
    engine: str | None,
    memory: int | None,
    csv: Path | None,
    vcd: Path | None,
    as_json: bool,
) -> None:
    """Flip inputs on the running pattern and compare its outputs with the design.

    Without SRC, the design is the one stored in the pattern. Exits with 1 if anything is wrong.
    """
    netlist = sources.load().netlist if sources.paths else None

    from lifecircuit import api
    from lifecircuit.circuit.storage import load_compiled
    from lifecircuit.testbench.waveform import Waveform

    compiled = load_compiled(path)
    waveform = Waveform(compiled) if vcd else None
    if jobs > 1 and (compiled.ports.clock or vcd):
        note("clock cycles and waveforms need one unbroken run, so --jobs changes nothing")
    with progress_bar() as progress:
        result = api.verify(
            compiled,
            netlist,
            vectors=vectors,
            seed=seed,
            engine=engine,
            memory=memory,
            jobs=jobs,
            waveform=waveform,
            progress=progress,
        )
    if csv:
        result.table.to_csv(csv)
    if waveform and vcd:
        waveform.save(vcd)
    if as_json:
        print_json(result.as_json() | {"table": result.table})
    else:
        print_table(list(result.table[0]), (list(row.values()) for row in result.table))
        say(str(result))
    if not result:
        raise click.exceptions.Exit(CHECK_FAILED)
