"""Berkeley's PLA format, as Espresso reads it."""

from __future__ import annotations

import re
from pathlib import Path

from lifecircuit.diagnostics import LifeCircuitError, Span, warn
from lifecircuit.frontend.tables.cubes import (
    Cube,
    Cubes,
    Ports,
    check_row_count,
    refuse_contradictions,
    warn_of_missing_rows,
)
from lifecircuit.netlist.builder import MAX_WIDTH
from lifecircuit.netlist.named import group_bits

_TYPES = ("f", "fd", "fr", "fdr")  # which are given: the ones, the don't-cares, the zeros
_MANY_VALUED = (".mv", ".kiss", ".symbolic", ".symbolic-output", ".label")
_KNOWN = (".i", ".o", ".ilb", ".ob", ".type", ".p", ".model")
_SYNONYMS = str.maketrans("2xX43", "---10", " \t|")

_Directives = dict[str, tuple[list[str], Span]]


def read_pla(text: str, file: str) -> Cubes:
    directives: _Directives = {}
    lines: list[tuple[str, Span]] = []
    for number, line in enumerate(text.split("\n"), 1):
        code, span = line.partition("#")[0].strip(), Span(file, number, 0, line[:200])
        keyword, *words = code.split() or [""]
        if keyword in (".e", ".end"):
            break
        if keyword in _MANY_VALUED:
            raise LifeCircuitError(f"`{keyword}` is not read", span, "use only inputs of one bit")
        if keyword in _KNOWN:
            if directives.setdefault(keyword, (words, span))[0] != words:
                spans = [directives[keyword][1], span]
                raise LifeCircuitError(f"`{keyword}` is given twice", spans, "remove one")
        elif keyword.startswith("."):
            warn(f"`{keyword[:40]}` is ignored", span)
        elif code:
            lines.append((code.translate(_SYNONYMS), span))
    inputs, outputs = (_count(directives, keyword, file) for keyword in (".i", ".o"))
    words, span = directives.get(".type", (["fd"], Span(file)))
    if (kind := " ".join(words)) not in _TYPES:
        raise LifeCircuitError("this type is not read", span, f"use one of {', '.join(_TYPES)}")
    table = Cubes(
        Path(file).stem,
        directives[".i"][1],
        _ports(directives, ".ilb", "x", inputs),
        _ports(directives, ".ob", "z", outputs),
        _rows(lines, inputs, outputs, kind),
        {},
    )
    words, span = directives.get(".p", ([], span))
    if words and words != [str(len(table.rows))]:
        warn(f"the file has {len(table.rows):,} rows, which is not what `.p` says", span)
    if "r" in kind:  # the other types leave out their zeros on purpose
        refuse_contradictions(table)
        warn_of_missing_rows(table)
    return table


def _count(directives: _Directives, keyword: str, file: str) -> int:
    words, span = directives.get(keyword, ([], Span(file)))
    if not (re.fullmatch("[0-9]{1,9}", " ".join(words)) and 1 <= int(words[0]) <= MAX_WIDTH):
        what = "inputs" if keyword == ".i" else "outputs"
        raise LifeCircuitError(
            f"the file does not say how many {what} it has",
            span,
            f"write `{keyword} N`, with N from 1 to {MAX_WIDTH}",
        )
    return int(words[0])


def _ports(directives: _Directives, keyword: str, letter: str, count: int) -> Ports:
    """Without labels, the names are those that ABC gives."""
    plain = [f"{letter}{index:0{len(str(count - 1))}}" for index in range(count)]
    names, span = directives.get(keyword, (plain, None))
    if not len(names) == len(set(names)) == count:
        hint = "name each column once"
        raise LifeCircuitError(f"`{keyword}` needs {count} different names", span, hint)
    ports = {}
    for port, bits in group_bits((name, span) for name in names).items():
        columns = {index: count - 1 - names.index(name) for index, name, _ in bits}
        if max(columns) >= MAX_WIDTH:
            raise LifeCircuitError(f"`{port}` is wider than {MAX_WIDTH} bits", span, "rename it")
        ports[port] = [columns.get(index) for index in range(max(columns) + 1)]
    return ports


def _rows(lines: list[tuple[str, Span]], inputs: int, outputs: int, kind: str) -> list[Cube]:
    """A long row may go on over several lines."""
    rows: list[Cube] = []
    marks, first = "", None
    for more, span in lines:
        marks, first = marks + more, first or span
        if len(marks) >= inputs + outputs:
            rows.append(_row(marks, first, inputs, outputs, kind))
            check_row_count(len(rows), span)
            marks, first = "", None
    if first:
        _row(marks, first, inputs, outputs, kind)
    return rows


def _row(marks: str, span: Span, inputs: int, outputs: int, kind: str) -> Cube:
    if not re.fullmatch(f"[01-]{{{inputs}}}[01~-]{{{outputs}}}", marks):
        raise LifeCircuitError(
            f"this is not a row of {inputs} inputs and {outputs} outputs",
            span,
            "write 0, 1 or - for each",
        )

    def where(part: str, wanted: str) -> int:
        return int("".join("01"[mark in wanted] for mark in part), 2)

    left, right = marks[:inputs], marks[inputs:]
    zeros, free = where(right, "0" * ("r" in kind)), where(right, "-" * ("d" in kind))
    return Cube(span, where(left, "01"), where(left, "1"), where(right, "1"), zeros, free)
