"""`lifecircuit view`."""

from __future__ import annotations

import os
import sys
import tempfile
import webbrowser
from dataclasses import replace
from pathlib import Path

import click

from lifecircuit.cli import arguments, sharing
from lifecircuit.cli.output import note, say
from lifecircuit.cli.render import region_option
from lifecircuit.cli.subject import open_subject
from lifecircuit.files import check_destination, write_atomically
from lifecircuit.options import Options


@click.command("view")
@arguments.source_options(metavar="SRC...|PATTERN")
@click.option(
    "-o", "--output", type=arguments.FILE, help="Keep the page here. Default: a temporary file."
)
@click.option("--no-open", is_flag=True, help="Write the page, but start no browser.")
@sharing.page_embed_option
@region_option
@arguments.set_option
@arguments.layout_options
def command(
    sources: arguments.Sources,
    output: Path | None,
    no_open: bool,
    no_embed: bool,
    region: tuple[int, ...] | None,
    values: dict[str, int],
    options: Options,
) -> None:
    """Write one web page that runs a design or pattern, and open it. The page works offline."""
    if output:
        check_destination(output, (".html", ".htm"))
    subject = open_subject(sources, options, values)

    from lifecircuit.circuit.model import Compiled
    from lifecircuit.circuit.privacy import without_source_lines
    from lifecircuit.engines.protocol import cells_within
    from lifecircuit.life.pattern import Box
    from lifecircuit.present.page import page_html

    title = subject.netlist.name if isinstance(subject, Compiled) else sources.paths[0].name
    if no_embed and isinstance(subject, Compiled):
        subject = without_source_lines(subject)
    if region:  # a piece of a circuit is no longer a circuit
        pattern = subject.pattern if isinstance(subject, Compiled) else subject
        subject = replace(pattern, cells=cells_within(pattern.cells, Box(*region)))
    page = page_html(subject, title).encode()
    output = output or Path(tempfile.mkdtemp(prefix="lifecircuit-"), "view.html")
    write_atomically(output, page)
    say(str(output))
    if not (no_open or _open_in_browser(output)):
        note("found no browser to start; open the page yourself")


def _open_in_browser(page: Path) -> bool:
    # With no display, Python would fall back on a text browser, which cannot run the page.
    if sys.platform == "linux" and not any(
        os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    ):
        return False
    return webbrowser.open(page.resolve().as_uri())
