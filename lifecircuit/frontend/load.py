"""Choosing the reader for a source. Readers are imported only when needed, to start quickly."""

from __future__ import annotations

import gc
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.files import (
    PATTERN_SUFFIXES,
    PROJECT_SUFFIXES,
    SOURCE_SUFFIXES,
    VERILOG_SUFFIXES,
    PathName,
    decode_text,
    read_bytes,
)
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.netlist.testcases import Design

Paths = PathName | Sequence[PathName]

_BENCH_PORT = re.compile(r"^[ \t]*(?:INPUT|OUTPUT)[ \t]*\([^()\n]*\)[ \t]*(?:#.*)?$", re.MULTILINE)
_CHIP = re.compile(r"(?:\s++|//[^\n]*+|/\*(?s:.*?)\*/)*+CHIP\b")
_BLIF = re.compile(r"(?:\s++|#[^\n]*+)*+\.(?:model|inputs)\s")
_AIGER = re.compile(r"a[ai]g [0-9]")
_NOT_DESIGNS = {
    (".tst",): ("a test script", "give it alone to `lifecircuit test`, or name its chip"),
    (".csv",): ("a table", "give it to `lifecircuit test` with --vectors"),
    (".circ",): ("a Logisim project", "export it as Verilog, with FPGA > Synthesize & Download"),
    (".dig",): (
        "a Digital circuit",
        "export it as Verilog, with File > Export > Export to Verilog",
    ),
    (".hack",): ("a Hack program", "give it to a chip with -D ROM32K=FILE"),
    PATTERN_SUFFIXES: (
        "a Life pattern",
        "name its source; `verify` and `prove` take a pattern first",
    ),
}


@dataclass(frozen=True, slots=True)
class _Request:
    files: Mapping[str, bytes]  # by name; the first decides the format
    top: str | None
    defines: Mapping[str, int | str]
    include: tuple[Path, ...]
    fold: bool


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
    return _read(_Request(files, top, defines or {}, _listed(include), fold))


def parse_design(
    text: str,
    name: str = "source.hdl",
    *,
    top: str | None = None,
    defines: Mapping[str, int | str] | None = None,
    include: Paths = (),
    fold: bool = True,
) -> Design:
    """Read a design from text, as if it were in a file called `name`."""
    files = {name: text.encode(errors="replace")}
    return _read(_Request(files, top, defines or {}, _listed(include), fold))


def _listed(paths: Paths) -> tuple[Path, ...]:
    return (Path(paths),) if isinstance(paths, str | PathLike) else tuple(map(Path, paths))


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
def _read(request: _Request) -> Design:
    _check_names(list(request.files))
    texts = {name: decode_text(data) for name, data in request.files.items()}
    if netlist := _import(request, texts):
        return Design(netlist)

    from lifecircuit.frontend.hdl.reader import read_hdl

    return read_hdl(texts, request.top, request.defines, request.include, request.fold)


def _import(request: _Request, texts: Mapping[str, str]) -> Netlist | None:
    """Read any format but our own."""
    name, text = next(iter(texts.items()))
    suffix = Path(name).suffix.lower()
    top, include, fold = request.top, request.include, request.fold
    if suffix in VERILOG_SUFFIXES:
        from lifecircuit.frontend.yosys.reader import read_verilog

        return read_verilog(texts, top, request.defines, include, fold)
    if suffix in PROJECT_SUFFIXES:
        from lifecircuit.frontend.yosys.project import read_project

        return read_project(texts, top, request.defines, include, fold)
    if suffix == ".json":
        from lifecircuit.frontend.yosys.reader import read_yosys_json

        _check_flat(replace(request, top=None))
        return read_yosys_json(text, name, top, fold)
    if suffix in (".aig", ".aag") or _AIGER.match(text):
        from lifecircuit.frontend.aiger import parse_aiger

        _check_flat(request)
        return parse_aiger(request.files[name], name, fold=fold)
    if suffix == ".blif" or _BLIF.match(text):
        from lifecircuit.frontend.blif.reader import read_blif

        _check_no_constants(request)
        return read_blif(texts, top, include, fold)
    if _CHIP.match(text):
        from lifecircuit.frontend.nand2tetris.reader import read_chip

        return read_chip(texts, top, include, fold, defines=request.defines)
    if suffix == ".bench" or (suffix != ".hdl" and _BENCH_PORT.search(text)):
        from lifecircuit.frontend.bench import parse_bench

        _check_flat(request)
        return parse_bench(text, name, fold=fold)
    return None


def _check_names(names: Sequence[str]) -> None:
    """A file of the wrong kind would otherwise be refused for its syntax."""
    for suffixes, (kind, hint) in _NOT_DESIGNS.items():
        for name in names:
            if name.lower().endswith(suffixes):
                raise LifeCircuitError(f"this is {kind}, not a design", Span(name), hint)
    formats = {
        ".v" if suffix in VERILOG_SUFFIXES + PROJECT_SUFFIXES else suffix: Span(name)
        for name in names
        if (suffix := Path(name).suffix.lower()) in SOURCE_SUFFIXES
    }
    if len(formats) > 1:
        raise LifeCircuitError(
            "the sources are in different formats",
            list(formats.values()),
            "use one format; `lifecircuit export` turns any design into Verilog or BLIF",
        )


def _check_flat(request: _Request) -> None:
    """Refuse what a format with one circuit and no constants would otherwise ignore."""
    first, *others = request.files
    if others:
        raise LifeCircuitError(
            "this format holds a whole circuit in one file", Span(first), "name only that file"
        )
    _check_no_constants(request)
    if request.top not in (None, Path(first).stem):
        raise LifeCircuitError("this format has no modules", Span(first), "leave out --top")


def _check_no_constants(request: _Request) -> None:
    if request.defines:
        first = next(iter(request.files))
        raise LifeCircuitError("this format has no constants", Span(first), "leave out -D")
