"""`lifecircuit read`."""

from __future__ import annotations

from collections.abc import Mapping, Sized
from dataclasses import asdict
from pathlib import Path

import click

from lifecircuit.cli import arguments, summary
from lifecircuit.cli.output import note, print_facts, print_json
from lifecircuit.diagnostics import LifeCircuitError, Span


@click.command("read")
@click.argument("path", metavar="SAVED", type=arguments.FILE)
@click.option(
    "--ports",
    type=arguments.FILE,
    metavar="ORIGINAL",
    help="The file that `compile` wrote, if SAVED has lost its comments.",
)
@click.option(
    "--generation",
    type=click.IntRange(min=0),
    metavar="N",
    help="The generation at which it was saved, if SAVED has lost that.",
)
@click.option(
    "--show",
    multiple=True,
    metavar="MEMORY",
    help="Also show a memory's words, as in ram, ram[16] or ram[16:31]. May be repeated.",
)
@arguments.json_option
def command(
    path: Path, ports: Path | None, generation: int | None, show: tuple[str, ...], as_json: bool
) -> None:
    """Read the inputs, outputs and registers of a pattern that was run and saved in Golly."""
    from lifecircuit.circuit.storage import from_pattern, load_compiled, load_pattern
    from lifecircuit.run.saved import read_saved

    saved = load_pattern(path)
    original = load_compiled(ports) if ports else from_pattern(saved, str(path))
    if original is None:
        raise LifeCircuitError(
            "the pattern has no port map; Golly drops the comments when it saves to a new file",
            Span(str(path)),
            "add --ports ORIGINAL, naming the file that `compile` wrote",
        )
    reading = read_saved(saved, original, generation, show)
    for remark in reading.notes:
        note(remark)
    if as_json:
        print_json(asdict(reading))
        return
    moment = {"generation": reading.generation, "cycle": reading.cycle}
    groups: dict[str, Mapping[str, int | None]] = {
        "input": reading.inputs,
        "register": reading.registers,
        "word": reading.words,
        "output": reading.outputs,
    }
    doubt = "" if reading.settled else summary.UNSETTLED
    known = original.ports
    buses: Mapping[str, Sized] = {**known.registers, **known.inputs, **known.outputs}

    def text(name: str, bits: int | None) -> str:
        if name in reading.words and (word := original.netlist.word_named(name)):
            return original.netlist.format(word[0].name).text(reading.words[name], word[0].width)
        form = original.netlist.format(name)
        return "(optimised away)" if bits is None else form.text(bits, len(buses[name]))

    print_facts(
        [(name, f"{number:,}") for name, number in moment.items() if number is not None]
        + [
            (kind, f"{name} = {text(name, value)}" + doubt * (kind != "input"))
            for kind, values in groups.items()
            for name, value in values.items()
            if not original.netlist.only_spells(name)
        ]
    )
