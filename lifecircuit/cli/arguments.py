"""Arguments and options that several commands share."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from lifecircuit.cli.output import WANTS_JSON
from lifecircuit.cli.warning_log import current_log
from lifecircuit.files import check_destination
from lifecircuit.options import Effort, Form, Goal, Options, Stream

if TYPE_CHECKING:
    from lifecircuit.netlist.testcases import Design

_Handler = Callable[..., Any]

# Whatever opens the file reports a missing one, in the same words as from Python.
FILE = click.Path(path_type=Path, readable=False)


class Assignments(click.ParamType):
    """With `members`, a value may also be a name, for an enum to look up."""

    name = "NAME=VALUE"

    def __init__(self, *, members: bool = False) -> None:
        self._members = members

    def convert(self, value: str, param: Any, ctx: Any) -> list[tuple[str, int | str]]:
        pairs: list[tuple[str, int | str]] = []
        for item in value.split(","):
            name, _, text = (part.strip() for part in item.rpartition("="))
            number = text if self._members and text.isidentifier() else _number(text)
            if not name or number is None:
                self.fail(f"{item!r} is not like a=5, a=-3, a=0x1f or a=0b101", param, ctx)
            pairs.append((name, number))
        return pairs


class _Definitions(click.ParamType):
    """Like `Assignments`, but a value that is no number is text, and a bare name means 1."""

    name = "NAME=VALUE"

    def convert(self, value: str, param: Any, ctx: Any) -> list[tuple[str, int | str]]:
        pairs: list[tuple[str, int | str]] = []
        for item in re.split(r',(?=\s*[\w$]+\s*=(?:[^"]*"[^"]*")*[^"]*$)', value):
            name, equals, text = (part.strip() for part in item.partition("="))
            if not name or (equals and not text):
                self.fail(f"{item!r} is not like N=5, N=0x1f or FILE=rom.hex", param, ctx)
            quoted, number = re.fullmatch('"(.*)"', text), _number(text or "1")
            pairs.append((name, quoted[1] if quoted else text if number is None else number))
        return pairs


def _number(text: str) -> int | None:
    try:
        return int(text, 10 if text.lstrip("+-").isdecimal() else 0)
    except ValueError:
        return None


class _Bytes(click.ParamType):
    name = "SIZE"

    def convert(self, value: str, param: Any, ctx: Any) -> int:
        found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) *(?:([KMGT])(?:I?B)?)?", value.strip().upper())
        size = int(float(found[1]) * 1024 ** " KMGT".index(found[2] or "M")) if found else 0
        if not size:
            self.fail(f"{value!r} is not a size like 500M or 2G", param, ctx)
        return size


def _assignments(kind: click.ParamType, *names: str, help: str) -> Callable[[_Handler], _Handler]:
    def merge(_context: Any, _param: Any, lists: Any) -> dict[str, Any]:
        return dict(pair for pairs in lists for pair in pairs)

    return click.option(*names, type=kind, multiple=True, callback=merge, help=help)


def _note_json(context: click.Context, _param: click.Parameter, wanted: bool) -> bool:
    context.meta[WANTS_JSON] = wanted
    return wanted


set_option = _assignments(
    Assignments(members=True), "--set", "values", help="Give an input a value. May be repeated."
)
json_option = click.option(
    "--json",
    "as_json",
    is_flag=True,
    is_eager=True,
    callback=_note_json,
    help="Print one JSON object.",
)
engine_option = click.option(
    "--engine",
    type=click.Choice(["reference", "bitparallel", "hashlife", "gliders", "cycles"]),
    help="The Life engine. Default: the fastest for the job.",
)
memory_option = click.option(
    "--memory", type=_Bytes(), help="Cap the engine's memory, as in 500M or 2G."
)


def _check_output(_context: click.Context, param: click.Parameter, path: Path | None) -> Any:
    if path:
        check_destination(path, (f".{param.name}",))
    return path


vcd_option = click.option(
    "--vcd", type=FILE, callback=_check_output, help="Write waveforms from the Life run to X.vcd."
)
csv_option = click.option(
    "--csv", type=FILE, callback=_check_output, help="Write the inputs and outputs to X.csv."
)


@dataclass(frozen=True, slots=True)
class Sources:
    paths: tuple[Path, ...]
    top: str | None
    defines: dict[str, int | str]
    include: tuple[Path, ...]

    def load(self, *, fold: bool = True) -> Design:
        from lifecircuit.frontend.load import load_design

        with current_log().reading():
            return load_design(
                self.paths, top=self.top, defines=self.defines, include=self.include, fold=fold
            )


def source_options(
    *, required: bool = True, metavar: str = "SRC..."
) -> Callable[[_Handler], _Handler]:
    """Add source files, `--top`, `-D` and `-I`; the command receives `sources: Sources`."""

    def decorate(handler: _Handler) -> _Handler:
        @click.argument(
            "paths",
            nargs=-1,
            required=required,
            type=FILE,
            metavar=metavar if required else f"[{metavar}]",
        )
        @click.option(
            "--top", metavar="MODULE", help="The module to use. Default in HDL: the last."
        )
        @_assignments(
            _Definitions(),
            "-D",
            "defines",
            help="Set a constant or parameter to a number or text. May be repeated.",
        )
        @click.option(
            "-I",
            "include",
            multiple=True,
            type=FILE,
            metavar="FOLDER",
            help="Look here for imported files. May be repeated.",
        )
        @functools.wraps(handler)
        def gather(paths: Any, top: Any, defines: Any, include: Any, **others: Any) -> Any:
            if not paths and (top or defines or include):
                raise click.UsageError("--top, -D and -I need a source file")
            return handler(sources=Sources(paths, top, defines, include), **others)

        return gather

    return decorate


def layout_options(handler: _Handler) -> _Handler:
    """Add the compiler's options; the command receives `options: Options`."""
    default = Options()

    @click.option("--bare", is_flag=True, help="Leave out labels and lamps; ports lie anywhere.")
    @click.option("--no-optimise", is_flag=True, help="Keep the gates as they are written.")
    @click.option(
        "--clock",
        type=click.IntRange(min=1),
        metavar="N",
        help="Slow the clock to exactly N generations a cycle.",
    )
    @click.option(
        "--stream",
        multiple=True,
        metavar="NAME[:SIDE]",
        help="Open a port's lanes at the left, right, top or bottom. May be repeated.",
    )
    @click.option(
        "--pulse",
        multiple=True,
        metavar="NAME[:SIDE]",
        help="The same, with one glider for each 1 of a clock cycle.",
    )
    @click.option(
        "--goal",
        type=click.Choice(get_args(Goal)),
        default=default.goal,
        show_default=True,
        help="What to favour.",
    )
    @click.option(
        "--effort",
        type=click.Choice(get_args(Effort)),
        default=default.effort,
        show_default=True,
        help="How long to search for a good layout.",
    )
    @click.option(
        "--form",
        type=click.Choice(get_args(Form)),
        default=default.form,
        show_default=True,
        help="Put each word on one lane, or each bit; auto chooses by cost.",
    )
    @click.option(
        "--seed",
        type=click.IntRange(0, 2**32 - 1),
        default=default.seed,
        metavar="N",
        help="Another seed gives another layout.",
    )
    @functools.wraps(handler)
    def gather(
        bare: bool, no_optimise: bool, clock: Any, goal: Any, effort: Any, form: Any, seed: int,
        stream: Any, pulse: Any, **others: Any,
    ) -> Any:  # fmt: skip
        streams = tuple(
            Stream.parse(name.strip(), is_pulse)
            for is_pulse, lists in ((False, stream), (True, pulse))
            for names in lists
            for name in names.split(",")
        )
        options = Options(seed, goal, effort, not no_optimise, bare, clock, streams, form=form)
        return handler(options=options, **others)

    return gather
