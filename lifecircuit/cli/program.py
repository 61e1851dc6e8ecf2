"""`lifecircuit program`."""

from __future__ import annotations

from pathlib import Path

import click

from lifecircuit.cli import arguments, sharing
from lifecircuit.cli.output import print_json, progress_bar, say
from lifecircuit.diagnostics import LifeCircuitError


def _images(assignments: tuple[str, ...]) -> dict[str, Path]:
    images: dict[str, Path] = {}
    for assignment in assignments:
        name, _, file = assignment.partition("=")
        if not name or not file:
            raise LifeCircuitError(
                f"`{assignment}` is not a memory and a file", hint="write it as in ram=program.hex"
            )
        if name in images:
            raise LifeCircuitError(f"`{name}` is given two images")
        images[name] = Path(file).expanduser()
    return images


@click.command("program")
@click.argument("path", metavar="PATTERN", type=arguments.FILE)
@click.argument("assignments", metavar="NAME=FILE...", nargs=-1, required=True)
@click.option(
    "-o", "--output", type=arguments.FILE, required=True, help="Any file that compile can write."
)
@sharing.embed_option
@arguments.json_option
def command(
    path: Path, assignments: tuple[str, ...], output: Path, no_embed: bool, as_json: bool
) -> None:
    """Replace the contents of memories in a compiled pattern, with no new layout.

    FILE is a memory image: $readmemh text, Logisim, Intel HEX, ELF, .bin or .hack. Words that it
    leaves out become 0. FILE@ADDRESS gives the address in it of the memory's first word.
    """
    images = _images(assignments)

    from lifecircuit.api import save
    from lifecircuit.circuit.storage import load_compiled
    from lifecircuit.run.program import program

    with progress_bar() as progress:
        progress("Programming", 0, 0)
        before = load_compiled(path)
        after = program(before, images)
        save(after, output, not no_embed)
    changed = {
        new.name: sum(a != b for a, b in zip(old.start, new.start, strict=True))
        for old, new in zip(before.netlist.memories, after.netlist.memories, strict=True)
        if new.name in images
    }
    if as_json:
        print_json({"output": str(output), "changed_words": changed})
    else:
        for name, count in changed.items():
            say(f"{name}: {count:,} word{'s' * (count != 1)} changed")
        say(f"wrote {output}")
