"""The formats that draw or list each cell: `.cells`, Life 1.05 and Life 1.06."""

from __future__ import annotations

import re
from array import array

import numpy as np

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.life.formats.text import (
    TextFile,
    check_on_grid,
    comment_lines,
    comment_text,
    is_rule_line,
    parse_coordinate,
    parse_rule,
    rule_name,
)
from lifecircuit.life.limits import MAX_CELLS, MAX_COORDINATE, too_far_out, too_many_cells
from lifecircuit.life.pattern import Cells, Pattern, as_cells
from lifecircuit.life.sorting import distinct_rows, sorted_rows

LIVE_MARKS = "O*oX"
PAIR = re.compile(r"([-+]?[0-9]{1,99})(?:\s*,\s*|\s+)([-+]?[0-9]{1,99})")
_LIVE = re.compile(f"[{LIVE_MARKS}]")
_STRAY_MARK = re.compile(f"[^. {LIVE_MARKS}]")
_MAX_PICTURE_AREA = 100_000_000
_BLOCK_WIDTH = 80  # the longest line that Life 1.05 allows


class _Canvas:
    """Collects the cells of a file."""

    def __init__(self, source: TextFile):
        if sum(map(source.text.count, LIVE_MARKS + "\n")) > MAX_CELLS:
            raise too_many_cells(Span(source.name))
        self._source = source
        self._coordinates = array("q")

    def add(self, x: int, y: int) -> None:
        self._coordinates.extend((x, y))

    def draw(self, row: str, x: int, y: int, offset: int) -> None:
        if stray := _STRAY_MARK.search(row):
            raise LifeCircuitError(
                f"unexpected character {stray[0]!r} in a row of cells",
                self._source.span(offset + stray.start()),
                "draw dead cells as . and live cells as O or *",
            )
        for mark in _LIVE.finditer(row):
            self.add(x + mark.start(), y)

    def cells(self) -> Cells:
        return distinct_rows(as_cells(self._coordinates))[0]


def parse_cells(source: TextFile) -> Pattern:
    canvas, comments, y, offset = _Canvas(source), [], 0, 0
    for line in source.text.split("\n"):
        text = line.strip()
        if text.startswith(("!", "#")):
            comments.append(comment_text(text) if text[0] == "#" else text[1:])
            if rule := re.match(r"(?i)\s*rule\s*[:=]\s*(\S+)$", comments[-1]):
                parse_rule(rule[1], source.span(offset))
        elif text or y or comments:  # like Golly, skip blank lines at the very start
            canvas.draw(line.rstrip(), 0, y, offset)
            y += 1
        offset += len(line) + 1
    return Pattern(canvas.cells(), 0, tuple(comments))


def parse_life(source: TextFile) -> Pattern:
    """Read Life 1.05 and 1.06, which Golly lets a file mix."""
    canvas, comments, torus, x, y = _Canvas(source), [], None, 0, 0
    for offset, line in source.lines():
        if pair := PAIR.fullmatch(line):
            column, row = int(pair[1]), int(pair[2])
            if max(abs(column), abs(row)) > MAX_COORDINATE:
                raise too_far_out(source.span(offset))
            canvas.add(column, row)
        elif line[0] in "+-0123456789":
            raise LifeCircuitError(
                "cannot read the cell", source.span(offset), "write two whole numbers, as in `-1 4`"
            )
        elif line[0] != "#":
            canvas.draw(line, x, y, offset)
            y += 1
        elif re.match(r"#P(?![a-z])", line):
            pair = PAIR.fullmatch(line[2:].strip() or "0 0")
            if pair is None:
                raise LifeCircuitError(
                    "cannot read the position", source.span(offset), "write it as `#P -1 4`"
                )
            x, y = (parse_coordinate(number, source.span(offset)) for number in pair.groups())
        elif is_rule_line(line, "#R"):
            torus = parse_rule(line[2:], source.span(offset)).torus
        elif not re.match(r"(?i)#\s*life\s*1\.0|#N$", line):
            comments.append(comment_text(line))
    cells = canvas.cells()
    check_on_grid(cells, torus, Span(source.name))
    return Pattern(cells, 0, tuple(comments), torus)


def encode_cells(pattern: Pattern) -> str:
    """The format has no position or generation."""
    box = pattern.box
    if pattern.torus or (box and box.area > _MAX_PICTURE_AREA):
        raise LifeCircuitError(
            f"a .cells file cannot hold a torus or a box of more than {_MAX_PICTURE_AREA:,} cells",
            hint="write .rle or .mc instead",
        )
    rows = _draw(pattern.cells - box[:2], "O") if box else ["."]
    return "\n".join([*comment_lines("!", pattern.comments or [""]), *rows]) + "\n"


def encode_life_105(pattern: Pattern) -> str:
    """The format has no generation."""
    lines = ["#Life 1.05", *comment_lines("#D ", pattern.comments)]
    lines.append(f"#R {rule_name(pattern.torus)}" if pattern.torus else "#N")
    blocks, owner = distinct_rows(pattern.cells // _BLOCK_WIDTH)
    groups = np.split(pattern.cells[np.argsort(owner)], np.cumsum(np.bincount(owner)))
    for cells in groups[: len(blocks)]:
        left, top = cells.min(axis=0).tolist()
        lines += [f"#P {left} {top}", *_draw(cells - (left, top), "*")]
    return "\n".join(lines) + "\n"


def encode_life_106(pattern: Pattern) -> str:
    """The format has no generation."""
    lines = ["#Life 1.06", *comment_lines("#D ", pattern.comments)]
    if pattern.torus:
        lines.append(f"#R {rule_name(pattern.torus)}")
    lines += [f"{x} {y}" for x, y in sorted_rows(pattern.cells).tolist()]
    return "\n".join(lines) + "\n"


def _draw(cells: Cells, live: str) -> list[str]:
    picture = np.full(cells.max(axis=0)[::-1] + 1, ord("."), dtype=np.uint8)
    picture[cells[:, 1], cells[:, 0]] = ord(live)
    return [row.tobytes().decode().rstrip(".") or "." for row in picture]
