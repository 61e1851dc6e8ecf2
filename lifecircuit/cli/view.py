"""`lifecircuit view`."""

from __future__ import annotations

import os
import sys
import tempfile
import threading
import webbrowser
from contextlib import closing
from dataclasses import astuple, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lifecircuit.cli import arguments, sharing
from lifecircuit.cli.output import note, say
from lifecircuit.cli.render import region_option
from lifecircuit.cli.subject import is_source, open_subject
from lifecircuit.files import check_destination, write_atomically
from lifecircuit.options import Options

if TYPE_CHECKING:
    from lifecircuit.netlist.nodes import Netlist


@click.command("view")
@arguments.source_options(metavar="SRC...|PATTERN")
@click.option(
    "-o", "--output", type=arguments.FILE, help="Keep the page here. Default: a temporary file."
)
@click.option("--no-open", is_flag=True, help="Write the page, but start no browser.")
@click.option("--watch", is_flag=True, help="Serve the page, and show each edit that is saved.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="For --watch. Default: any free one."
)
@sharing.page_embed_option
@region_option
@arguments.set_option
@arguments.layout_options
def command(
    sources: arguments.Sources,
    output: Path | None,
    no_open: bool,
    watch: bool,
    port: int,
    no_embed: bool,
    region: tuple[int, ...] | None,
    values: dict[str, int],
    options: Options,
) -> None:
    """Write one web page that runs a design or pattern, and open it. The page works offline."""
    if watch and (output or region or no_embed or not is_source(sources)):
        raise click.UsageError("--watch needs a source, and takes no -o, --region or --no-embed")
    if watch:
        return _watch(sources, options, values, port, no_open)
    if port:
        raise click.UsageError("--port needs --watch")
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
    _show(output.resolve().as_uri(), no_open)


def _watch(
    sources: arguments.Sources, options: Options, values: dict[str, int], port: int, no_open: bool
) -> None:
    from lifecircuit.files import read_bytes
    from lifecircuit.frontend.load import load_design
    from lifecircuit.watch.server import Server
    from lifecircuit.watch.session import Session

    def load() -> Netlist:
        paths, top, defines, include = astuple(sources)
        return load_design(
            paths, top=top, defines=defines, include=include, fold=options.optimise
        ).netlist

    for path in sources.paths:
        read_bytes(path)  # a slip in a name is not for the page to report
    session = Session(load, options, values)
    with Server(session, port) as server, closing(session):
        session.read()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        say(server.url)
        note("watching for edits; Ctrl-C stops")
        threading.Thread(target=_show, args=(server.url, no_open), daemon=True).start()
        session.follow()


def _show(address: str, no_open: bool) -> None:
    if not (no_open or _open_in_browser(address)):
        note("found no browser to start; open the page yourself")


def _open_in_browser(address: str) -> bool:
    # With no display, Python would fall back on a text browser, which cannot run the page.
    if sys.platform == "linux" and not any(
        os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    ):
        return False
    return webbrowser.open(address)
