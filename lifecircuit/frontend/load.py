"""Reading a design from files or text, in whichever format they have."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.files import PathName, read_bytes
from lifecircuit.frontend.formats import PROJECT, VERILOG, Request, format_of
from lifecircuit.frontend.strangers import object_error, refuse_file
from lifecircuit.netlist.testcases import Design

Paths = PathName | Sequence[PathName]


def load_design(
    paths: Paths,
    *,
    top: str | None = None,
    defines: Mapping[str, int | str] | None = None,
    include: Paths = (),
    fold: bool = True,
) -> Design:
    """Read a design from one file or several, in any format that we know."""
    listed = _listed(paths)
    if not listed:
        raise LifeCircuitError("there is no source to read", hint="name at least one file")
    files = {str(path): read_bytes(path) for path in listed}
    return _read(Request(files, top, defines or {}, _listed(include), fold))


def parse_design(
    text: str,
    name: str | None = None,
    *,
    top: str | None = None,
    defines: Mapping[str, int | str] | None = None,
    include: Paths = (),
    fold: bool = True,
) -> Design:
    """Read a design from text, as if it were in a file called `name`, or else by its looks."""
    if not isinstance(text, str):
        raise object_error(text, "the text of a source")
    if name is None:
        found = format_of("", text.removeprefix("\ufeff"))
        name = "source" + (found.suffixes[0] if found and found.suffixes else ".hdl")
    files = {name: text.encode(errors="replace")}
    return _read(Request(files, top, defines or {}, _listed(include), fold))


def _listed(paths: Paths) -> tuple[Path, ...]:
    several = isinstance(paths, Iterable) and not (
        isinstance(paths, str | bytes) or hasattr(paths, "read") or hasattr(paths, "to_csv")
    )
    listed: list[object] = list(paths) if several else [paths]  # type: ignore[arg-type]
    return tuple(map(_path, listed))


def _path(name: object) -> Path:
    if not isinstance(name, str | PathLike):
        raise object_error(name, "the name of a file")
    return Path(name)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Searching a million new objects for cycles would take as long as making them."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_collector_paused()
def _read(request: Request) -> Design:
    """If any file is in our own language, it may use the others as if it had imported them."""
    for name, text in request.texts.items():
        refuse_file(name, text)
    formats = {name: format_of(name, text) for name, text in request.texts.items()}
    first = next(iter(formats.values()))
    if first is None or any(formats[name] is None and name.endswith(".hdl") for name in formats):
        from lifecircuit.frontend.hdl.reader import read_hdl

        return read_hdl(request)
    kinds = {VERILOG if each is PROJECT else each: Span(n) for n, each in formats.items() if each}
    if len(kinds) > 1:
        raise LifeCircuitError(
            "the sources are in different formats",
            list(kinds.values()),
            'join them in a file of HDL that begins `import "NAME";` for each',
        )
    return Design(first.read(request))
