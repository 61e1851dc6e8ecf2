"""`lifecircuit info`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from lifecircuit.cli import arguments, design_info, summary
from lifecircuit.cli.output import print_facts, print_json, print_table, progress_bar, say
from lifecircuit.cli.subject import is_source

if TYPE_CHECKING:
    from lifecircuit.circuit.model import Compiled
    from lifecircuit.life.pattern import Cell


@click.command("info")
@arguments.source_options(metavar="PATTERN|SRC...")
@arguments.json_option
def command(sources: arguments.Sources, as_json: bool) -> None:
    """Describe a design, a compiled pattern or any other pattern.

    For a design, count its gates, registers and memories, and estimate what compiling will give.
    For a compiled pattern, show its ports. For another, say what kind of object it is.
    """
    if is_source(sources):
        design_info.report(sources.load().netlist, as_json)
        return
    if sources.top or sources.defines or sources.include:
        raise click.UsageError("--top, -D and -I need a source file")
    path = sources.paths[0]

    from lifecircuit.circuit import storage
    from lifecircuit.circuit.edges import opened
    from lifecircuit.circuit.encoding import describe_ports
    from lifecircuit.life.formats import as_pattern

    found = storage.load_pattern_or_tree(path)
    if storage.has_ports(found.comments) and (
        compiled := storage.from_pattern(as_pattern(found), str(path))
    ):
        if as_json:
            size = summary.size_json(opened(compiled))
            named = {"name": compiled.netlist.name} | summary.words_json(compiled.blueprint.serial)
            print_json(describe_ports(compiled.ports) | named | size)
        else:
            _print_circuit(compiled)
        return

    from lifecircuit.engines.classify import classify

    with progress_bar() as progress:
        progress("Looking for a period", 0, 0)
        behaviour = classify(found)
    if as_json:
        print_json(summary.size_json(found) | behaviour.as_json())
    else:
        print_facts([("pattern", behaviour), *summary.size_facts(found)])


def _print_circuit(compiled: Compiled) -> None:
    from lifecircuit.circuit.edges import opened
    from lifecircuit.cli.lanes import print_lanes

    ports = compiled.ports
    screen = compiled.netlist.screen  # its words are listed as a memory
    names = (
        name for name in ports.registers if not (screen and name.startswith(f"{screen.name}["))
    )
    registers = ", ".join(f"{name}[{len(ports.registers[name])}]" for name in names)
    print_facts(
        [
            ("circuit", compiled.netlist.name),
            *summary.size_facts(opened(compiled)),
            ("period", f"{ports.repeats:,} generations"),
            *summary.timing_facts(ports),
            *[("proof", "not proved when it was compiled")] * ports.unproved,
            *[("registers", registers)] * bool(registers),
            *summary.word_facts(compiled.blueprint.serial),
            *summary.built_memory_facts(compiled),
        ]
    )

    def row(kind: str, name: str, width: int, bit: int, cells: tuple[Cell, ...]) -> list[object]:
        label = f"{name}[{bit}]" if width > 1 else name
        value = ports.values.get(name, 0) >> bit & 1 if kind == "input" else ""
        return [kind, label, *(cells[0] if cells else ("", "")), value]

    rows = [
        row("input", name, len(switches), bit, switch.toggle)
        for name, switches in ports.inputs.items()
        for bit, switch in enumerate(switches)
        if name not in ports.entries
    ] + [
        row("output", name, len(probes), bit, probe.cells)
        for name, probes in ports.outputs.items()
        for bit, probe in enumerate(probes)
        if name not in ports.exits
    ]
    if rows:
        say()
        print_table(["port", "name", "x", "y", "value"], rows)
    print_lanes(ports)
    say("\n--json lists every cell to flip and to read.")
