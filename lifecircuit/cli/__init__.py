"""The command line. Each command is the object `command` in the module of its name."""

from __future__ import annotations

import atexit
import errno
import gc
import importlib
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import click

from lifecircuit import __version__
from lifecircuit.cli.output import (
    BAD_INPUT,
    BROKEN_PIPE,
    INTERRUPTED,
    NOT_PROVED,
    TERMINATED,
    UNPROVED,
    WANTS_JSON,
    print_json,
)
from lifecircuit.cli.warning_log import STRICT, current_log, place_json
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.files import protecting_inputs
from lifecircuit.jit import announce_compilation

# The summaries live here so that `--help` imports no command.
COMMANDS = {
    "compile": "Compile a design to a Life pattern.",
    "program": "Replace the contents of a compiled pattern's memories.",
    "test": "Run a design's tests on its cells or on its logic.",
    "verify": "Simulate a compiled pattern and compare it with its design.",
    "prove": "Prove a compiled pattern right for all inputs.",
    "info": "Describe a design or a pattern.",
    "table": "Print or save a small design's truth table.",
    "run": "Run any Life pattern.",
    "read": "Read the outputs of a pattern saved from Golly.",
    "view": "Play with a design or pattern in the browser.",
    "render": "Draw a picture or an animation of a pattern.",
    "export": "Write a design as Verilog, BLIF or Graphviz.",
}
_IN_PLACE = ("run", "program")  # these may write a pattern back to its own file
_WRITE_FAULTS = (errno.EBADF, errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command = importlib.import_module(f"{__name__}.{cmd_name}").command
        if STRICT not in command.params:
            command.params.append(STRICT)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _exit_codes(ctx):  # `--help` and `--version` print from here
            return super().parse_args(ctx, args)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in _IN_PLACE:
            ctx.with_resource(protecting_inputs())
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _exit_codes(ctx), current_log().listening():
            result = super().invoke(ctx)
        if UNPROVED in ctx.meta:
            hint = (
                "`lifecircuit prove PATTERN --time-limit SECONDS` gives a compiled pattern longer"
            )
            _last_words(ctx, str(LifeCircuitError(str(ctx.meta[UNPROVED]), hint=hint)), NOT_PROVED)
        return result


class _Terminated(KeyboardInterrupt):
    """Unwinds as Ctrl-C does, so that temporary files and child processes are cleared away."""


def _terminate(number: int, _frame: object) -> NoReturn:
    signal.signal(number, signal.SIG_DFL)  # a second one does not wait
    raise _Terminated


@contextmanager
def _exit_codes(ctx: click.Context) -> Iterator[None]:
    try:
        try:
            yield
        except LifeCircuitError as error:
            _report(ctx, error)
        except MemoryError:
            _report(ctx, LifeCircuitError("out of memory", hint="try a smaller job"))
        finally:
            sys.stdout.flush()
    except _Terminated:
        _last_words(ctx, "terminated", TERMINATED)
    except KeyboardInterrupt:
        _last_words(ctx, "interrupted", INTERRUPTED)
    except OSError as error:
        # Files report their own faults, so one without a name is stdout's.
        # Python flushes again at exit, which would complain a second time.
        with suppress(io.UnsupportedOperation):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            ctx.exit(BROKEN_PIPE)
        cause = "it is closed" if error.errno == errno.EBADF else error.strerror or error
        is_stdout = error.filename is None and error.errno in _WRITE_FAULTS
        message = f"cannot write to stdout: {cause}" if is_stdout else str(error)
        _last_words(ctx, str(LifeCircuitError(message)), BAD_INPUT)


def _last_words(ctx: click.Context, text: str, code: int) -> NoReturn:
    with suppress(OSError):
        click.echo(text, err=True)
    ctx.exit(code)


def _report(ctx: click.Context, error: LifeCircuitError) -> NoReturn:
    click.echo(error.report(), err=True)
    if ctx.meta.get(WANTS_JSON):
        places = [place_json(span) for span in error.spans]
        print_json({"error": error.message, "places": places, "hint": error.hint})
    ctx.exit(BAD_INPUT)


@click.group(
    "lifecircuit", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, prog_name="lifecircuit")
def group() -> None:
    """Compile logic circuits to patterns of Conway's Life.

    \b
    Start with:
      lifecircuit compile adder.hdl -o adder.rle
    """


def _skip_last_sweep() -> None:
    """Sweeping numba's objects takes a quarter of a second, but pyslang reports any of its own."""
    if "pyslang" not in sys.modules:
        gc.freeze()


def main(arguments: Sequence[str] | None = None) -> None:
    # Python drops what is printed to a closed stream. Opened for reading, a stand-in refuses it.
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, _terminate)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a name that the console cannot spell
            stream.reconfigure(errors="backslashreplace")
    announce_compilation()
    gc.set_threshold(200_000)  # a large pattern is millions of objects, and few become garbage
    atexit.register(_skip_last_sweep)
    group.main(arguments, prog_name="lifecircuit")
