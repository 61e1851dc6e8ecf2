"""What the commands share in printing: exit codes, JSON, tables and progress."""

from __future__ import annotations

import json
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

import click

from lifecircuit.cli.warning_log import current_log
from lifecircuit.diagnostics import printable
from lifecircuit.options import Progress

CHECK_FAILED = 1  # the command ran, and the circuit is wrong
BAD_INPUT = 2  # the command could not do its work; click uses the same code for bad usage
NOT_PROVED = 3  # the work was done, but a proof ran out of time
INTERRUPTED = 130
BROKEN_PIPE = 141
TERMINATED = 143

_QUIET_SECONDS = 10  # work that ends sooner prints no progress lines

WANTS_JSON = "lifecircuit.json"  # the key in click's `Context.meta` that `--json` sets
UNPROVED = "lifecircuit.unproved"  # the key for the verdict of a proof that ran out of time


def say(text: str = "") -> None:
    click.echo(printable(text))


def note(text: str) -> None:
    """For what casts no doubt on the result. What does is a `diagnostics.warn`."""
    click.echo(f"note: {printable(text)}", err=True)


def print_json(report: Mapping[str, object]) -> None:
    click.echo(json.dumps({**report, **current_log().as_json()}))


def print_facts(facts: Iterable[tuple[str, object]]) -> None:
    """Print names and values in two columns."""
    rows = list(facts)
    width = max((len(name) for name, _ in rows), default=0)
    for name, value in rows:
        say(f"{name:<{width}}  {value}".rstrip())


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [header, *([str(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        say("  ".join(map(str.rjust, line, widths)).rstrip())


@contextmanager
def _progress_lines() -> Iterator[Progress]:
    """A thread prints them, because a stage may go for minutes without a report."""
    latest, began, finished = ("Working", 0, 0), time.monotonic(), threading.Event()

    def report(stage: str, done: int, total: int) -> None:
        nonlocal latest
        latest = stage, done, total

    def print_lines() -> None:
        while not finished.wait(_QUIET_SECONDS):
            stage, done, total = latest
            share = f" {100 * done // total}%" if total else ""
            line = f"[{time.monotonic() - began:.0f} s] {stage[:1].upper()}{stage[1:]}{share}"
            with suppress(OSError):  # nobody is reading
                click.echo(printable(line), err=True)

    printer = threading.Thread(target=print_lines, daemon=True)
    printer.start()
    try:
        yield report
    finally:
        finished.set()
        printer.join()


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show the present stage as a bar on a terminal, and as plain lines in a pipe or a file."""
    if not sys.stderr.isatty():
        with _progress_lines() as lines:
            yield lines
        return
    from rich import console, progress

    bar = progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )

    def report(stage: str, done: int, total: int) -> None:
        stage = stage[:1].upper() + stage[1:]
        if not bar.tasks or bar.tasks[0].description != stage:
            for task in bar.task_ids:
                bar.remove_task(task)
            bar.add_task(stage, total=total or None)
        bar.update(bar.task_ids[0], completed=done, total=total or None)

    with bar:
        yield report
