"""`lifecircuit run`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lifecircuit.cli import arguments, sharing, summary
from lifecircuit.cli.output import CHECK_FAILED, note, print_facts, print_json, progress_bar
from lifecircuit.diagnostics import LifeCircuitError, Span, printable
from lifecircuit.files import check_destination, write_atomically
from lifecircuit.life.limits import MAX_GENERATION_DIGITS

if TYPE_CHECKING:
    from lifecircuit.life.pattern import Pattern
    from lifecircuit.life.quadtree import Quadtree
    from lifecircuit.run.runs import Run


class _Generations(click.ParamType):
    name = "N"

    def convert(self, value: str, param: Any, ctx: Any) -> int:
        text = re.sub(r"(?<=\d)[,_](?=\d{3})", "", value.strip().lower())
        if found := re.fullmatch(r"([0-9]{1,9})(\^|\*\*|e)([0-9]{1,4})", text):
            first, power = int(found[1]), int(found[3])
            number = first * 10**power if found[2] == "e" else first**power
        elif re.fullmatch(r"[0-9]+", text):
            number = int(text.lstrip("0")[: MAX_GENERATION_DIGITS + 1] or 0)
        else:
            self.fail(
                f"{value!r} is not a number of generations like 1000, 1e6 or 2^64", param, ctx
            )
        if number >= 10**MAX_GENERATION_DIGITS:
            self.fail(f"it has more than {MAX_GENERATION_DIGITS:,} digits", param, ctx)
        return number


@click.command("run")
@click.argument("path", metavar="PATTERN", type=arguments.FILE)
@click.option(
    "-g",
    "--generations",
    type=_Generations(),
    help="How far to run, as in 1000, 1e6 or 2^64. Default for a circuit: until it settles.",
)
@click.option(
    "--until",
    type=arguments.Assignments(),
    multiple=True,
    help="Run until an output has this value, with -g as the limit. May be repeated.",
)
@click.option(
    "-o",
    "--output",
    type=arguments.FILE,
    help="Save the result as .rle, .mc, .cells, .lif (1.05) or .life (1.06); add .gz to compress.",
)
@sharing.embed_option
@arguments.set_option
@arguments.engine_option
@arguments.memory_option
@arguments.json_option
def command(
    path: Path,
    generations: int | None,
    until: tuple[list[tuple[str, int]], ...],
    output: Path | None,
    no_embed: bool,
    values: dict[str, int],
    engine: str | None,
    memory: int | None,
    as_json: bool,
) -> None:
    """Run any Life pattern, and print its generation, population and box.

    For a compiled pattern, --set changes inputs first, and the outputs are printed too.
    If --until is not met, the exit code is 1.
    """
    from lifecircuit.circuit import storage
    from lifecircuit.engines.choose import choose_engine
    from lifecircuit.life import formats

    suffix = check_destination(output, (formats.pattern_suffix(output),)) if output else ""
    start = storage.load_pattern_or_tree(path)
    is_circuit = storage.has_ports(start.comments)
    if suffix and (lost := formats.lost_in(suffix)) and is_circuit and not no_embed:
        raise LifeCircuitError(
            f"this format does not keep the {lost}, which the port map needs",
            Span(str(output)),
            "write .rle or .mc instead",
        )
    run: Run | None = None
    with progress_bar() as progress:
        progress("Running", 0, 0)
        if is_circuit or values or until:
            from lifecircuit.run.runs import run_circuit

            run = run_circuit(
                storage.require_compiled(formats.as_pattern(start), path),
                generations,
                inputs=values,
                until=dict(pair for pairs in until for pair in pairs),
                engine=engine,
                memory=memory,
                progress=progress,
            )
            engine = run.engine
            end: Pattern | Quadtree = run.compiled.pattern
        elif generations is None:
            raise click.UsageError("say how many generations to run, as in -g 1000")
        else:
            engine = engine or choose_engine(start, generations, memory)
            end = _run_plain(start, generations, engine, memory)
        if output:
            progress("Writing", 0, 0)
            saved = storage.to_pattern(run.compiled, not no_embed) if run else end
            write_atomically(output, formats.encode_pattern(saved, suffix))
    for remark in run.notes if run else ():
        if run and remark != run.doubt:  # that one was a warning
            note(remark)
    size = summary.size_json(end)
    if as_json:
        print_json(size | {"engine": engine} | (_ports_json(run, bool(until)) if run else {}))
    else:
        print_facts([*_size_facts(size), *(_port_facts(run) if run else ())])
    if run and run.missed:
        click.echo(f"error: {printable(run.missed)}", err=True)
        click.get_current_context().exit(CHECK_FAILED)


def _run_plain(
    start: Pattern | Quadtree, generations: int, name: str, memory: int | None
) -> Pattern | Quadtree:
    from lifecircuit.engines import create_engine, snapshot

    engine = create_engine(start, name, memory)
    engine.advance(generations)
    return snapshot(engine)


def _ports_json(run: Run, waited: bool) -> dict[str, object]:
    reached = {"reached": not run.missed} if waited else {}
    return {
        "inputs": run.inputs,
        "outputs": run.outputs,
        "settled": run.settled,
        "cycles": run.cycles,
        **reached,
    }


def _size_facts(size: Mapping[str, Any]) -> list[tuple[str, object]]:
    box = "empty"
    if size["box"]:
        box = "{} x {}, from ({}, {}) to ({}, {})".format(
            size["width"], size["height"], *size["box"]
        )
    return [("generation", size["generation"]), ("population", size["population"]), ("box", box)]


def _port_facts(run: Run) -> Iterator[tuple[str, object]]:
    netlist, ports = run.compiled.netlist, run.compiled.ports
    if run.cycles is not None:
        yield "cycles", run.cycles
    for kind, values, buses in (
        ("input", run.inputs, ports.inputs),
        ("output", run.outputs, ports.outputs),
    ):
        for name, value in values.items():
            width = len(buses[name])
            if not netlist.only_spells(name):
                text = netlist.format(name).text(value % (1 << width), width)
                doubt = summary.UNSETTLED if kind == "output" and not run.settled else ""
                yield kind, f"{name} = {text}{doubt}"
