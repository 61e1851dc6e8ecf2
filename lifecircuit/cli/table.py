"""`lifecircuit table`."""

from __future__ import annotations

from pathlib import Path

import click

from lifecircuit.cli.arguments import FILE, Sources, json_option, source_options
from lifecircuit.cli.output import print_json, say
from lifecircuit.cli.subject import is_source
from lifecircuit.files import check_destination


@click.command("table")
@source_options(metavar="SRC...|PATTERN")
@click.option("-o", "--output", type=FILE, help="Save it as X.csv, which is itself a source.")
@json_option
def command(sources: Sources, output: Path | None, as_json: bool) -> None:
    """Print a design's outputs for all its inputs and states. Nothing is laid out."""
    from lifecircuit.testbench.truth import TruthTable

    if output:
        check_destination(output, (".csv",))
    if is_source(sources):
        table = TruthTable(sources.load().netlist)
    else:
        from lifecircuit.circuit.storage import load_compiled

        table = TruthTable(load_compiled(sources.paths[0]).netlist)
    if output:
        table.to_csv(output)
    if as_json:
        print_json({"inputs": table.inputs, "outputs": table.outputs, "rows": table})
    elif not output:
        say(str(table))
