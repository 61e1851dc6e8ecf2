"""The options that fit a pattern file for posting."""

from __future__ import annotations

import click

from lifecircuit.cli import arguments

embed_option = click.option(
    "--no-embed",
    is_flag=True,
    help="Leave out the port map, netlist and source lines. The file is then a plain pattern.",
)
page_embed_option = click.option(
    "--no-embed", is_flag=True, help="Leave the lines of the source out of the page."
)
demo_option = click.option(
    "--demo",
    type=arguments.Assignments(),
    multiple=True,
    callback=lambda _context, _param, steps: [dict(pairs) for pairs in steps],
    help="Inputs for LifeViewer to set by itself. Repeat it for each step or clock cycle.",
)


def carried(no_embed: bool) -> str:
    """What anyone who has the pattern can read in it."""
    if no_embed:
        return "the cells, and the names of the design and its ports"
    return (
        "the ports, the netlist with any memory contents, and source lines without comments; "
        "--no-embed leaves these out"
    )
