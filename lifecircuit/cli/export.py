"""`lifecircuit export`."""

from __future__ import annotations

from pathlib import Path

import click

from lifecircuit.cli.arguments import FILE, Sources, json_option, source_options
from lifecircuit.cli.output import print_json
from lifecircuit.files import check_destination, write_atomically


@click.command("export")
@source_options()
@click.option("-o", "--output", type=FILE, required=True, help="A .v, .blif or .dot file.")
@click.option("--no-optimise", is_flag=True, help="Keep the gates as they are written.")
@json_option
def command(sources: Sources, output: Path, no_optimise: bool, as_json: bool) -> None:
    """Write a design's netlist as Verilog, BLIF or Graphviz, for other tools to check or draw."""
    from lifecircuit.frontend.export import WRITERS

    write = WRITERS[check_destination(output, tuple(WRITERS))]
    netlist = sources.load(fold=not no_optimise).netlist
    write_atomically(output, write(netlist).encode(errors="replace"))
    if as_json:
        print_json({"name": netlist.name, "output": str(output)})
