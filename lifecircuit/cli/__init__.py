"""The command line. Each command is the object `command` in the module of its name."""

from __future__ import annotations

import atexit
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

import click

from lifecircuit import __version__
from lifecircuit.cli.output import BAD_INPUT, BROKEN_PIPE, INTERRUPTED, WANTS_JSON, print_json
from lifecircuit.cli.warning_log import STRICT, current_log, place_json
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.kernels import announce_compilation

# The summaries live here so that `--help` imports no command.
COMMANDS = {
    "compile": "Compile a design to a Life pattern.",
    "program": "Replace the contents of a compiled pattern's memories.",
    "test": "Run a design's tests on its cells or on its logic.",
    "verify": "Simulate a compiled pattern and compare it with its design.",
    "prove": "Prove a compiled pattern right for all inputs.",
    "info": "Describe a design or a pattern.",
    "run": "Run any Life pattern.",
    "read": "Read the outputs of a pattern saved from Golly.",
    "view": "Play with a design or pattern in the browser.",
    "render": "Draw a picture or an animation of a pattern.",
    "export": "Write a design as Verilog, BLIF or Graphviz.",
}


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

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                with current_log().listening():
                    return super().invoke(ctx)
            except LifeCircuitError as error:
                _report(ctx, error)
            except MemoryError:
                _report(ctx, LifeCircuitError("out of memory", hint="try a smaller job"))
            finally:
                sys.stdout.flush()
        except KeyboardInterrupt:
            click.echo("interrupted", err=True)
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            # Python flushes again at exit, which would complain a second time.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(BROKEN_PIPE)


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


def main(arguments: Sequence[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a name that the console cannot spell
            stream.reconfigure(errors="backslashreplace")
    announce_compilation()
    atexit.register(gc.freeze)  # sweeping numba's objects at exit takes a quarter of a second
    group.main(arguments, prog_name="lifecircuit")
