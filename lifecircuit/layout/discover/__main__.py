"""The command that searches for blocks."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import click

from lifecircuit.files import write_atomically
from lifecircuit.layout.discover.search import NAMES, best_of, discover
from lifecircuit.library.blocks import blocks_as_toml


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, exists=True, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option(
    "--tries", default=100, show_default=True, help="Independent searches for each block."
)
@click.option("--width", default=100, show_default=True, help="Beginnings that each try keeps.")
@click.option("--keep", default=16, show_default=True, help="How many of the best to write.")
def main(folder: Path, names: Sequence[str], tries: int, width: int, keep: int) -> None:
    """Search for tight blocks, and write FOLDER/NAME.toml for each. Default: all of them."""
    for name in names or NAMES:
        found = discover(name, range(tries), width)
        best = best_of(name, found, keep)
        click.echo(f"{name}: {len(found)} found, at costs {[*map(round, best.values())]}")
        write_atomically(folder / f"{name}.toml", blocks_as_toml([*best]).encode())


if __name__ == "__main__":
    main()
