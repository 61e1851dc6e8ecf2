"""`lifecircuit prove`."""

from __future__ import annotations

from pathlib import Path

import click

from lifecircuit.cli import arguments
from lifecircuit.cli.output import CHECK_FAILED, NOT_PROVED, print_json, progress_bar, say


@click.command("prove")
@click.argument("path", metavar="PATTERN", type=arguments.FILE)
@arguments.source_options(required=False)
@click.option(
    "--time-limit",
    type=click.IntRange(min=1, max=1_000_000),
    metavar="SECONDS",
    help="Give up on the logic after this long. Default: 120, and 1 more for each 100 parts.",
)
@arguments.json_option
def command(path: Path, sources: arguments.Sources, time_limit: int | None, as_json: bool) -> None:
    """Prove from its cells that a pattern matches the design for all inputs.

    Without SRC, the design is the one stored in the pattern. Exits with 1 if the proof fails,
    and with 3 if time runs out.
    """
    netlist = sources.load().netlist if sources.paths else None

    from lifecircuit.circuit.storage import load_compiled
    from lifecircuit.prove.prover import prove

    compiled = load_compiled(path)
    with progress_bar() as progress:
        progress("Proving", 0, 0)
        verdict = prove(compiled, netlist, time_limit)
    if as_json:
        print_json(verdict.as_json())
    else:
        say(str(verdict))
        if verdict.span and verdict.span.text:
            say(f"  {verdict.span}   {verdict.span.text.strip()}")
    if not verdict:
        raise click.exceptions.Exit(CHECK_FAILED if verdict.failed else NOT_PROVED)
