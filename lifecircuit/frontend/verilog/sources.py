"""The files of a design, and the places in them that slang points to."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import pyslang

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.files import read_text
from lifecircuit.frontend.hierarchy import find_file
from lifecircuit.frontend.verilog.macros import check_macros

Origins = Callable[[int], Span]  # for Verilog that a tool wrote: the place behind each line
_INCLUDE = re.compile(r'`include\s*"([^"\n]+)"')
_REMARK = re.compile(r"//.*|/\*(?s:.*?)\*/")
_OPERATOR = re.compile(r"[-+*/%&|^<>=]+")
_NUMERAL = re.compile(  # a long decimal, or something else in which digits may stand
    rf"""{_REMARK.pattern}|"(?:\\.|[^"\n])*"|\\\S+|(?:'[sS]?[bodhBODH]|\#)\s*\w+|[\d_.]+[eE][-+]\d+"""
    r"|(?P<decimal>\d[\d_]{9,999})(?![\w.]|\s*')|[\w$.]+"
)
MAX_OPERATORS = 10_000


class VerilogSources:
    """Slang is handed the text of each file, so that every encoding reads as it does elsewhere."""

    def __init__(
        self, texts: Mapping[str, str], include: Sequence[Path], origins: Origins | None = None
    ) -> None:
        self.manager = pyslang.SourceManager()
        self.file = Span(next(iter(texts)))
        self.folders = [*include, Path()]  # searched after the folder of the file that asks
        self.texts: dict[str, str] = {}  # by real path
        self._origins = origins
        self._names: dict[str, str] = {}  # as the user would write them, by real path
        self._lines: dict[int, tuple[str, list[bytes], list[int]]] = {}  # by buffer
        self._spans: dict[tuple[pyslang.SourceLocation, str], Span] = {}
        added = {name: self._add(name, text) for name, text in texts.items()}
        self.roots = {name: buffer for name, buffer in added.items() if buffer}
        pending = list(texts.items())
        while pending:
            name, text = pending.pop()
            for wanted in _INCLUDE.findall(text):  # one that is missing may be under an `ifdef
                path = self.find(wanted, name)
                if not path and os.path.exists(wanted):
                    hint = "include only plain files"
                    raise LifeCircuitError(f"`{wanted}` is not a file", Span(name), hint)
                if path and _real(path) not in self.texts:
                    pending.append((str(path), read_text(path)))
                    self._add(*pending[-1])
        check_macros({self._names[path]: _code(text) for path, text in self.texts.items()})

    def _add(self, name: str, text: str) -> pyslang.SourceBuffer | None:
        _check_text(name, text)
        if (path := _real(name)) in self.texts:
            return None
        text = _NUMERAL.sub(_widened, text)
        self.texts[path], self._names[path] = text, name
        self.folders += [Path(name).parent] * os.path.islink(name)
        return self.manager.assignText(path, f"{text}\n")

    def find(self, wanted: str, asking: str) -> Path | None:
        return find_file(wanted, [Path(asking).parent, *self.folders])

    def mention(self, pattern: str) -> bool:
        return any(re.search(pattern, text) for text in self.texts.values())

    def span(self, location: pyslang.SourceLocation, instance: str = "") -> Span:
        if (key := (location, instance)) not in self._spans:
            self._spans[key] = self._locate(self.manager.getFullyExpandedLoc(location), instance)
        return self._spans[key]

    def _locate(self, location: pyslang.SourceLocation, instance: str) -> Span:
        if location.buffer.id not in self._lines:
            self._lines[location.buffer.id] = self._split(location)
        name, lines, starts = self._lines[location.buffer.id]
        if not name:
            return self.file
        row = min(bisect_right(starts, location.offset), len(lines)) - 1
        if self._origins:
            origin = self._origins(row + 1)
            return Span(origin.file, origin.line, origin.column, instance=instance)
        column = len(lines[row][: location.offset - starts[row]].decode(errors="replace")) + 1
        return Span(name, row + 1, column, lines[row].decode(), instance)

    def _split(self, location: pyslang.SourceLocation) -> tuple[str, list[bytes], list[int]]:
        path = str(self.manager.getFullPath(location.buffer))
        if path not in self.texts and not os.path.isfile(path):  # what -D gave
            return "", [], []
        text = self.texts[path] if path in self.texts else read_text(Path(path))
        lines, starts = text.encode().split(b"\n"), [0]
        for line in lines:
            starts.append(starts[-1] + len(line) + 1)
        return self._names.get(path, path), lines, starts

    def root_of(self, location: pyslang.SourceLocation) -> str | None:
        """The file that the user named, which holds or includes a place."""
        location = self.manager.getFullyExpandedLoc(location)
        while self.manager.isIncludedFileLoc(location):
            location = self.manager.getIncludedFrom(location.buffer)
        return next((name for name, root in self.roots.items() if root.id == location.buffer), None)


def _widened(found: re.Match[str]) -> str:
    """Slang wraps a plain decimal at 32 bits, where Icarus Verilog and Yosys keep its value."""
    value = int((found["decimal"] or "0").replace("_", ""))
    return f"{value.bit_length() + 1}'sd{value}" if value >> 31 else found[0]


def _code(text: str) -> str:
    return _REMARK.sub(lambda remark: "\n" * remark[0].count("\n"), text)


def _check_text(name: str, text: str) -> None:
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise LifeCircuitError("this is not a text file", Span(name, line), "check the path")
    # Slang recurses once for each operator of a chain, and would overflow its stack.
    code = _code(text)
    for piece in re.finditer(r"[^;,\s][^;,]*", code):
        if len(piece[0]) > MAX_OPERATORS and len(_OPERATOR.findall(piece[0])) > MAX_OPERATORS:
            raise LifeCircuitError(
                f"this expression has more than {MAX_OPERATORS:,} operators",
                Span(name, code.count("\n", 0, piece.start()) + 1),
                "split it up with wires",
            )


def _real(path: str | Path) -> str:
    return os.path.realpath(path).encode(errors="replace").decode()
