"""`lifecircuit run`."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from lifecircuit.cli import arguments, sharing, summary
from lifecircuit.cli.output import CHECK_FAILED, note, print_facts, print_json, progress_bar
from lifecircuit.cli.subject import is_source
from lifecircuit.diagnostics import LifeCircuitError, Span, printable
from lifecircuit.files import check_destination, write_atomically
from lifecircuit.life.limits import MAX_GENERATION_DIGITS
from lifecircuit.options import Progress, no_progress

if TYPE_CHECKING:
    from lifecircuit.life.pattern import Pattern
    from lifecircuit.life.quadtree import Quadtree
    from lifecircuit.netlist.nodes import Netlist
    from lifecircuit.run.runs import Result, Run

_R = TypeVar("_R")
_Facts = list[tuple[str, object]]


class _Generations(click.ParamType):
    name = "N"

    def __init__(self, unit: str = "generations"):
        self._unit = unit

    def convert(self, value: str, param: Any, ctx: Any) -> int:
        text = re.sub(r"(?<=\d)[,_](?=\d{3})", "", value.strip().lower())
        if found := re.fullmatch(r"([0-9]{1,9})(\^|\*\*|e)([0-9]{1,4})", text):
            first, power = int(found[1]), int(found[3])
            number = first * 10**power if found[2] == "e" else first**power
        elif re.fullmatch(r"[0-9]+", text):
            number = int(text.lstrip("0")[: MAX_GENERATION_DIGITS + 1] or 0)
        else:
            self.fail(
                f"{value!r} is not a number of {self._unit} like 1000, 1e6 or 2^64", param, ctx
            )
        if number >= 10**MAX_GENERATION_DIGITS:
            self.fail(f"it has more than {MAX_GENERATION_DIGITS:,} digits", param, ctx)
        return number


@click.command("run")
@arguments.source_options(metavar="PATTERN|SRC...")
@click.option("--logic", is_flag=True, help="Run a source's logic alone, without making any cells.")
@click.option(
    "-g",
    "--generations",
    type=_Generations(),
    help="How far to run, as in 1000, 1e6 or 2^64. Default for a circuit: until it settles.",
)
@click.option("--cycles", type=_Generations("cycles"), help="How many clock edges to let pass.")
@click.option(
    "--until",
    type=arguments.Assignments(),
    multiple=True,
    help="Run until an output or a register has this value. -g or --cycles is then a limit.",
)
@click.option(
    "--console",
    is_flag=True,
    help="Join the design's console to stdin and stdout, and report on stderr.",
)
@click.option(
    "-o",
    "--output",
    type=arguments.FILE,
    help="Save the result as .rle, .mc, .cells, .lif (1.05) or .life (1.06); add .gz to compress.",
)
@arguments.csv_option
@click.option(
    "--vcd", type=arguments.FILE, help="Write the ports and registers of each cycle to X.vcd."
)
@sharing.embed_option
@arguments.set_option
@arguments.engine_option
@arguments.memory_option
@arguments.json_option
def command(
    sources: arguments.Sources,
    logic: bool,
    generations: int | None,
    cycles: int | None,
    until: tuple[list[tuple[str, int]], ...],
    console: bool,
    output: Path | None,
    csv: Path | None,
    vcd: Path | None,
    no_embed: bool,
    values: dict[str, int],
    engine: str | None,
    memory: int | None,
    as_json: bool,
) -> None:
    """Run any Life pattern, and print its generation, population and box.

    For a compiled pattern, --set changes inputs first, and the outputs are printed too. With
    --logic, run a design's source in the same way. If --until is not met, the exit code is 1.
    """
    if vcd:
        check_destination(vcd, (".vcd",))
    wanted = dict(pair for pairs in until for pair in pairs)
    job = _Job(cycles, values, wanted, csv, vcd, console, as_json)
    if logic:
        if generations is not None or output or engine or memory:
            raise click.UsageError(
                "--logic makes no cells, so -g, -o, --engine and --memory do not apply; "
                "count with --cycles"
            )
        _run_logic(sources, job)
    elif is_source(sources) or sources.top or sources.defines or sources.include:
        raise LifeCircuitError(
            "this is a design, which `run` takes only with --logic",
            Span(str(sources.paths[0])),
            "add --logic, or compile it and run the pattern",
        )
    else:
        _run_pattern(sources.paths[0], job, generations, output, not no_embed, engine, memory)


@dataclass
class _Job:
    """What a run of cells and a run of logic have in common."""

    cycles: int | None
    inputs: dict[str, int]
    until: dict[str, int]
    csv: Path | None
    vcd: Path | None
    console: bool
    as_json: bool

    def progress(self) -> AbstractContextManager[Progress]:
        return nullcontext(no_progress) if self.console else progress_bar()

    def check_records(self, cycles: int) -> None:
        """Refuse a run that is sure to outgrow its record, before any time is spent on it."""
        from lifecircuit.testbench.trace import check_length

        if (self.csv or self.vcd) and not (self.until or self.console):
            check_length(cycles)

    def run(self, runner: Callable[..., _R], netlist: Netlist, registers: list[str]) -> _R:
        from lifecircuit.cli.terminal import joined
        from lifecircuit.testbench.trace import CycleTable, CycleWaves

        records: dict[Path, CycleTable | CycleWaves] = {}
        if self.csv:
            records[self.csv] = CycleTable(netlist)
        if self.vcd:
            records[self.vcd] = CycleWaves(netlist, registers)
        hooks = list(records.values())
        with joined(netlist) if self.console else nullcontext() as console:
            result = runner(
                cycles=self.cycles,
                inputs=self.inputs,
                until=self.until,
                hooks=hooks,
                console=console,
            )
        for path, record in records.items():
            record.save(path)
        return result

    def report(
        self, netlist: Netlist, run: Result, facts: _Facts, fields: Mapping[str, object]
    ) -> None:
        for remark in run.notes:
            if remark != run.doubt:  # that one was a warning
                note(remark)
        with redirect_stdout(sys.stderr) if self.console else nullcontext():
            if self.as_json:
                print_json({**fields, **_ports_json(run, bool(self.until))})
            else:
                print_facts([*facts, *_port_facts(netlist, run), *_console_facts(run)])
        if run.missed:
            click.echo(f"error: {printable(run.missed)}", err=True)
            click.get_current_context().exit(CHECK_FAILED)


def _run_logic(sources: arguments.Sources, job: _Job) -> None:
    if is_source(sources):
        netlist = sources.load().netlist
    else:
        from lifecircuit.circuit.storage import load_compiled
        from lifecircuit.testbench.cells import require_start

        require_start(compiled := load_compiled(sources.paths[0]))
        netlist, job.inputs = compiled.netlist, {**compiled.ports.values, **job.inputs}

    from lifecircuit.run.logic import run_logic

    if netlist.is_sequential:
        job.check_records(job.cycles or 0)
    registers = [register.name for register in netlist.registers]
    with job.progress() as progress:
        run = job.run(partial(run_logic, netlist, progress=progress), netlist, registers)
    job.report(netlist, run, [], {"engine": "logic"})


def _run_pattern(
    path: Path,
    job: _Job,
    generations: int | None,
    output: Path | None,
    embed: bool,
    engine: str | None,
    memory: int | None,
) -> None:
    from lifecircuit.circuit import storage
    from lifecircuit.engines.choose import choose_engine
    from lifecircuit.life import formats

    suffix = check_destination(output, (formats.pattern_suffix(output),)) if output else ""
    start = storage.load_pattern_or_tree(path)
    compiled = None
    if storage.has_ports(start.comments):
        compiled = storage.from_pattern(formats.as_pattern(start), str(path))
    if suffix and (lost := formats.lost_in(suffix)) and compiled and embed:
        raise LifeCircuitError(
            f"this format does not keep the {lost}, which the port map needs",
            Span(str(output)),
            "write .rle or .mc instead",
        )
    run: Run | None = None
    with job.progress() as progress:
        progress("Running", 0, 0)
        needs_ports = job.inputs or job.until or job.csv or job.vcd or job.console
        if compiled or needs_ports or job.cycles is not None:
            from lifecircuit.circuit.edges import opened
            from lifecircuit.run.runs import run_circuit

            compiled = compiled or storage.require_compiled(formats.as_pattern(start), path)
            if clock := compiled.ports.clock:
                job.check_records(job.cycles or (generations or 0) // clock - 1)
            runner = partial(
                run_circuit, compiled, generations, engine=engine, memory=memory, progress=progress
            )
            registers = [name for name, bits in compiled.ports.registers.items() if all(bits)]
            run = job.run(runner, compiled.netlist, registers)
            engine = run.engine
            end: Pattern | Quadtree = opened(run.compiled)
        elif generations is None:
            raise click.UsageError("say how many generations to run, as in -g 1000")
        else:
            engine = engine or choose_engine(start, generations, memory)
            end = _run_plain(start, generations, engine, memory)
        if output:
            progress("Writing", 0, 0)
            saved = storage.to_pattern(run.compiled, embed) if run else end
            write_atomically(output, formats.encode_pattern(saved, suffix))
    size = summary.size_json(end)
    if run:
        job.report(run.compiled.netlist, run, _size_facts(size), size | {"engine": engine})
    elif job.as_json:
        print_json(size | {"engine": engine})
    else:
        print_facts(_size_facts(size))


def _run_plain(
    start: Pattern | Quadtree, generations: int, name: str, memory: int | None
) -> Pattern | Quadtree:
    from lifecircuit.engines import create_engine, snapshot

    engine = create_engine(start, name, memory)
    engine.advance(generations)
    return snapshot(engine)


def _ports_json(run: Result, waited: bool) -> dict[str, object]:
    reached = {"reached": not run.missed} if waited else {}
    return {
        "inputs": run.inputs,
        "outputs": run.outputs,
        "settled": run.settled,
        "cycles": run.cycles,
        **reached,
        **({} if run.console is None else {"console": run.console}),
    }


def _size_facts(size: Mapping[str, Any]) -> _Facts:
    box = "empty"
    if size["box"]:
        box = "{} x {}, from ({}, {}) to ({}, {})".format(
            size["width"], size["height"], *size["box"]
        )
    return [("generation", size["generation"]), ("population", size["population"]), ("box", box)]


def _console_facts(run: Result) -> _Facts:
    from lifecircuit.cli.terminal import harmless

    lines = (run.console or "").replace("\r\n", "\n").removesuffix("\n").split("\n")
    return [("console", harmless(line.expandtabs())) for line in lines if run.console]


def _port_facts(netlist: Netlist, run: Result) -> Iterator[tuple[str, object]]:
    if run.cycles is not None:
        yield "cycles", run.cycles
    for kind, values, buses in (
        ("input", run.inputs, netlist.inputs),
        ("output", run.outputs, netlist.outputs),
    ):
        for name, value in values.items():
            width = len(buses[name])
            if not netlist.only_spells(name):
                text = netlist.format(name).text(value % (1 << width), width)
                doubt = summary.UNSETTLED if kind == "output" and not run.settled else ""
                yield kind, f"{name} = {text}{doubt}"
