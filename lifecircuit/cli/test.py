"""`lifecircuit test`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lifecircuit.cli import arguments
from lifecircuit.cli.output import CHECK_FAILED, UNPROVED, print_json, progress_bar, say
from lifecircuit.cli.subject import build, is_source, open_subject
from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.netlist.testcases import Case, Design
from lifecircuit.options import Options
from lifecircuit.testbench.table import Table

if TYPE_CHECKING:
    from lifecircuit.circuit.model import Compiled
    from lifecircuit.testbench.bench import Bench
    from lifecircuit.testbench.cases import Outcome
    from lifecircuit.testbench.recording import RecordingBench
    from lifecircuit.testbench.waveform import Waveform

_SHOWN_MISMATCHES = 10
_WIDEST_CELL = 40


@dataclass
class _Rig:
    """Makes the bench that the options ask for."""

    logic: bool
    options: Options
    engine: str | None
    memory: int | None
    record: bool
    compiled: Compiled | None = None  # given, if the user named a pattern
    waveform: Waveform | RecordingBench | None = None

    def bench_for(self, design: Design, cases: Sequence[Case]) -> Bench:
        from lifecircuit.testbench.harness import Harness, HarnessBench

        if self.logic or self.compiled:
            return self.bench(design.observable)
        harness = Harness(design, cases)
        return HarnessBench(harness, self.bench(harness.netlist))

    def bench(self, netlist: Netlist) -> Bench:
        from lifecircuit.testbench.bench import LogicBench
        from lifecircuit.testbench.recording import RecordingBench

        if self.logic and self.record:
            self.waveform = RecordingBench(netlist)
            return self.waveform
        if self.logic:
            return LogicBench(netlist)

        from lifecircuit.testbench.cells import CellBench
        from lifecircuit.testbench.waveform import Waveform

        compiled = self.compiled or build(netlist, self.options)
        self.waveform = Waveform(compiled) if self.record else None
        return CellBench(compiled, self.engine, self.memory, self.waveform)


@click.command("test")
@arguments.source_options(metavar="SRC...|SCRIPT.tst|PATTERN")
@click.option("--logic", is_flag=True, help="Run on the logic alone, without making any cells.")
@click.option(
    "--vectors",
    type=arguments.FILE,
    multiple=True,
    help="Run the rows of a CSV file in place of the design's tests. May be repeated.",
)
@arguments.csv_option
@arguments.vcd_option
@arguments.engine_option
@arguments.memory_option
@arguments.layout_options
@arguments.json_option
def command(
    sources: arguments.Sources,
    logic: bool,
    vectors: tuple[Path, ...],
    csv: Path | None,
    vcd: Path | None,
    engine: str | None,
    memory: int | None,
    options: Options,
    as_json: bool,
) -> None:
    """Run a design's `test` blocks, CSV vectors or a nand2tetris script on the cells.

    Exits with 0 if all pass, 1 if any fails, 2 if the tests could not be run, and 3 if they pass
    on cells whose proof ran out of time.
    """
    if csv and any(csv.resolve() == path.resolve() for path in vectors):
        raise click.UsageError("--csv would overwrite the file given to --vectors")
    rig = _Rig(logic, options, engine, memory, bool(vcd))
    if scripts := [path for path in sources.paths if path.suffix.lower() == ".tst"]:
        if vectors or csv or scripts[1:]:
            raise click.UsageError(
                "a script holds its own vectors, so give only one, and no --vectors or --csv"
            )
        report, lines = _run_script(scripts[0], sources, rig)
    else:
        outcomes = _run_design(sources, vectors, rig, tabulated=bool(csv))
        if csv:
            Table(row for outcome in outcomes for row in outcome.table).to_csv(csv)
        report, lines = [outcome.as_json() for outcome in outcomes], _describe(outcomes)
    if vcd and rig.waveform:
        rig.waveform.save(vcd)
    failed = sum(not test["ok"] for test in report)
    passed, place = len(report) - failed, "logic" if logic else "cells"
    if as_json:
        is_proved = UNPROVED not in click.get_current_context().meta
        print_json(
            {
                "ok": is_proved and not failed,
                "on": place,
                "passed": passed,
                "failed": failed,
                "tests": report,
            }
        )
    else:
        say("\n".join([*lines, f"{passed} passed, {failed} failed, on the {place}"]))
    if failed:
        raise click.exceptions.Exit(CHECK_FAILED)


def _run_design(
    sources: arguments.Sources, vectors: Sequence[Path], rig: _Rig, tabulated: bool
) -> list[Outcome]:
    where = Span(str(sources.paths[0]))
    if is_source(sources):
        design = sources.load(fold=rig.options.optimise)
    else:
        from lifecircuit.life.pattern import Pattern

        subject = open_subject(sources, rig.options)
        if isinstance(subject, Pattern):
            raise LifeCircuitError("the pattern has no port map", where, "test its source")
        rig.compiled, design = subject, Design(subject.netlist)

    from lifecircuit.testbench.cases import run_cases
    from lifecircuit.testbench.vectors import read_vectors

    cases = [read_vectors(path, design.observable) for path in vectors] or design.tests
    # A test that expects nothing must not pass, unless it is only there to be recorded.
    idle = [case for case in cases if not case.expects_anything]
    if not cases:
        raise LifeCircuitError(
            "there are no tests",
            where,
            "give --vectors FILE.csv, add a `test` block to an .hdl source, or name a .tst script",
        )
    if idle and not (tabulated or rig.record):
        raise LifeCircuitError(
            f"the test `{idle[0].name}` expects nothing",
            idle[0].span,
            "give values for the outputs, or record them with --csv or --vcd",
        )
    bench = rig.bench_for(design, cases)
    with progress_bar() as progress:
        return run_cases(bench, cases, progress, tabulated)


def _describe(outcomes: Sequence[Outcome]) -> list[str]:
    lines = []
    for outcome in outcomes:
        wrong, checks = outcome.wrong, outcome.checks
        if not wrong:
            lines.append(f"pass  {outcome.name} ({checks:,} check{'s' * (checks != 1)})")
            continue
        lines.append(f"FAIL  {outcome.name} ({wrong:,} of {checks:,} wrong)")
        for index, mismatch in enumerate(outcome.mismatches[:_SHOWN_MISMATCHES]):
            lines.append(f"      {mismatch.span or 'step'}: {mismatch}")
            if not index:
                lines += (f"        {row}" for row in _columns(outcome.history))
        if wrong > _SHOWN_MISMATCHES:
            lines.append(f"      and {wrong - _SHOWN_MISMATCHES:,} more; see --json")
    return lines


def _columns(rows: Sequence[Mapping[str, str]]) -> list[str]:
    """The rows under a heading, aligned."""
    texts = [list(row) for row in rows[:1]] + [list(row.values()) for row in rows]
    cells = [
        [c if len(c) <= _WIDEST_CELL else c[: _WIDEST_CELL - 3] + "..." for c in row]
        for row in texts
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)) for row in cells]


def _run_script(
    path: Path, sources: arguments.Sources, rig: _Rig
) -> tuple[list[dict[str, Any]], list[str]]:
    from lifecircuit.testbench.script import run_script

    chips = [other for other in sources.paths if other != path]
    result = run_script(
        path,
        rig.bench,
        sources.include,
        fold=rig.options.optimise,
        chips=chips,
        top=sources.top,
        defines=sources.defines,
    )
    failures = []
    if failure := result.failure:
        place = (
            {"file": failure.spans[0].file, "line": failure.spans[0].line} if failure.spans else {}
        )
        failures.append({"message": failure.message, **place})
    test = {"name": path.name, "ok": not failure, "failures": failures}
    test |= {"compared": result.compared, "output": list(result.lines)}
    if failure:
        verdict = f"FAIL  {path.name}\n{failure}"
    else:
        verdict = f"pass  {path.name}" + " (it names no file to compare with)" * (
            not result.compared
        )
    return [test], [*result.lines, verdict]
