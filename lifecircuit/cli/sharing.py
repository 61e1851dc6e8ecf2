"""The options that fit a pattern file for posting."""

from __future__ import annotations

import click

from lifecircuit.cli import arguments

embed_option = click.option(
    "--no-embed",
    is_flag=True,
    help="Leave out the port map, netlist and source lines. The file is then a plain pattern.",
)
demo_option = click.option(
    "--demo",
    type=arguments.Assignments(),
    multiple=True,
    callback=lambda _context, _param, steps: [dict(pairs) for pairs in steps],
    help="Inputs for LifeViewer to set by itself. Repeat it for each step or clock cycle.",
)
