"""The formats that we read beside our own. A reader is imported only when needed."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.files import (
    PROJECT_SUFFIXES,
    RTLIL_SUFFIXES,
    TABLE_SUFFIXES,
    VERILOG_SUFFIXES,
    decode_text,
)
from lifecircuit.frontend.extras import require
from lifecircuit.netlist.nodes import Netlist

Modules = Mapping[str, tuple[str, ...]]  # the names of each one's parameters


@dataclass(frozen=True)
class Request:
    files: Mapping[str, bytes]  # by name; the first decides the format
    top: str | None = None
    defines: Mapping[str, int | str] = field(default_factory=dict)
    include: tuple[Path, ...] = ()
    fold: bool = True
    signs: bool = False  # whether to keep `signed`, for a caller that will compute with the values

    @cached_property
    def texts(self) -> dict[str, str]:
        return {name: decode_text(data) for name, data in self.files.items()}

    @property
    def first(self) -> tuple[str, str]:
        """The first file's text and name."""
        name = next(iter(self.files))
        return self.texts[name], name


@dataclass(frozen=True, slots=True)
class SourceFormat:
    suffixes: tuple[str, ...]
    opening: str  # a pattern that finds it in text that has no telling name
    read: Callable[[Request], Netlist]
    modules: Callable[[Request], Modules] | None = None  # None if a file is one circuit


def format_of(name: str, text: str) -> SourceFormat | None:
    """None stands for our own language."""
    suffix = Path(name).suffix.lower()
    if named := [each for each in FORMATS if suffix in each.suffixes]:
        return named[0]
    possible = (_CHIP, _BLIF, _AIGER) if suffix == ".hdl" else FORMATS
    return next((each for each in possible if re.search(each.opening, text)), None)


def _verilog(request: Request) -> Netlist:
    require("pyslang", Span(request.first[1]))
    from lifecircuit.frontend.verilog.reader import read_verilog

    return read_verilog(
        request.texts,
        request.top,
        request.defines,
        request.include,
        request.fold,
        signs=request.signs,
    )


def _verilog_modules(request: Request) -> Modules:
    require("pyslang", Span(request.first[1]))
    from lifecircuit.frontend.verilog.slang import read_modules

    return read_modules(request.texts, request.include)


def _project(request: Request) -> Netlist:
    require("pyslang", Span(request.first[1]))
    require("yaml", Span(request.first[1]))
    from lifecircuit.frontend.verilog.project import read_project

    return read_project(request.texts, request.top, request.defines, request.include, request.fold)


def _json(request: Request) -> Netlist:
    from lifecircuit.frontend.yosys.reader import read_yosys_json

    _check_flat(replace(request, top=None))
    return read_yosys_json(*request.first, request.top, request.fold, request.signs)


def _rtlil(request: Request) -> Netlist:
    from lifecircuit.frontend.yosys.reader import read_rtlil

    _check_flat(replace(request, top=None))
    return read_rtlil(*request.first, request.top, request.fold, request.signs)


def _aiger(request: Request) -> Netlist:
    from lifecircuit.frontend.aiger import parse_aiger

    _check_flat(request)
    name = next(iter(request.files))
    return parse_aiger(request.files[name], name, fold=request.fold)


def _blif(request: Request) -> Netlist:
    from lifecircuit.frontend.blif.reader import read_blif

    _check_no_constants(request)
    return read_blif(request.texts, request.top, request.include, request.fold)


def _blif_modules(request: Request) -> Modules:
    from lifecircuit.frontend.blif.models import parse_models

    return {m.name: () for name, text in request.texts.items() for m in parse_models(text, name)[0]}


def _chip(request: Request) -> Netlist:
    from lifecircuit.frontend.nand2tetris.reader import read_chip

    return read_chip(
        request.texts, request.top, request.include, request.fold, defines=request.defines
    )


def _chip_modules(request: Request) -> Modules:
    from lifecircuit.frontend.nand2tetris.chips import parse_chip

    return {parse_chip(text, name).name: () for name, text in request.texts.items()}


def _bench(request: Request) -> Netlist:
    from lifecircuit.frontend.bench import parse_bench

    _check_flat(request)
    return parse_bench(*request.first, fold=request.fold)


def _pla(request: Request) -> Netlist:
    from lifecircuit.frontend.tables.logic import build_table
    from lifecircuit.frontend.tables.pla import read_pla

    _check_flat(request)
    return build_table(read_pla(*request.first))


def _csv(request: Request) -> Netlist:
    from lifecircuit.frontend.tables.csv_table import read_csv_table
    from lifecircuit.frontend.tables.logic import build_table

    table = read_csv_table(*request.first)
    _check_flat(request)
    return build_table(table)


def _check_flat(request: Request) -> None:
    """Refuse what a format with one circuit and no constants would otherwise ignore."""
    first, *others = request.files
    if others:
        raise LifeCircuitError(
            "this format holds a whole circuit in one file", Span(first), "name only that file"
        )
    _check_no_constants(request)
    if request.top not in (None, Path(first).stem):
        raise LifeCircuitError("this format has no modules", Span(first), "leave out --top")


def _check_no_constants(request: Request) -> None:
    if request.defines:
        first = next(iter(request.files))
        raise LifeCircuitError("this format has no constants", Span(first), "leave out -D")


_REMARKS = r"\A(?:\s++|#[^\n]*+)*+"
_AIGER = SourceFormat((".aag", ".aig"), r"\Aa[ai]g [0-9]", _aiger)
_BLIF = SourceFormat((".blif",), _REMARKS + r"\.(?:model|inputs)\s", _blif, _blif_modules)
_CHIP = SourceFormat((), r"\A(?:\s++|//[^\n]*+|/\*(?s:.*?)\*/)*+CHIP\b", _chip, _chip_modules)
VERILOG = SourceFormat(
    VERILOG_SUFFIXES,
    r"(?m)^(?:[^/\n]|/(?!/))*?\bendmodule(?:\s*:\s*\w+)?(?:\s++|(?://|`)[^\n]*+|/\*[^*]*+\*/)*+\Z",
    _verilog,
    _verilog_modules,
)
PROJECT = SourceFormat(PROJECT_SUFFIXES, r"(?m)^project:", _project)
FORMATS = (
    _AIGER,
    SourceFormat((".pla",), _REMARKS + r"\.(?:i|o|type)\s", _pla),
    _BLIF,
    _CHIP,
    SourceFormat((".json",), r'\A\s*+\{\s*+"', _json),
    SourceFormat(
        (".bench",), r"(?m)^[ \t]*+(?:INPUT|OUTPUT)[ \t]*\([^()\n]*\)[ \t]*(?:#.*)?$", _bench
    ),
    SourceFormat(
        RTLIL_SUFFIXES,
        _REMARKS + r"(?:autoidx [0-9]|(?:attribute|module) \\\S+(?: \S.*)?\n)",
        _rtlil,
    ),
    PROJECT,
    VERILOG,
    # The HDL has its arrows between brackets, and no table has a brace before its header.
    SourceFormat(TABLE_SUFFIXES, r"\A[^{/]*?[,;|\s][\"']*(?:-?->|\u2192)\"?[,;|\s]++(?!\()", _csv),
)
