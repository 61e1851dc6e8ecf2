"""Run-length encoded patterns, with Golly's `#CXRLE` line for position and generation."""

from __future__ import annotations

import re

import numpy as np
from numpy.typing import NDArray

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.life.formats.text import (
    BOUNDARY_STATE,
    Rule,
    TextFile,
    check_on_grid,
    comment_lines,
    comment_text,
    is_rule_line,
    parse_coordinate,
    parse_generation,
    parse_rule,
    rule_name,
)
from lifecircuit.life.limits import MAX_CELLS, MAX_COORDINATE, too_far_out, too_many_cells
from lifecircuit.life.pattern import Box, Cell, Cells, Pattern, as_cells
from lifecircuit.life.sorting import sorted_rows
from lifecircuit.life.torus import first_line

HEADER_START = re.compile(r"^[^\S\n]*x[^\S\n]*=", re.IGNORECASE | re.MULTILINE)
_GAP = r"[^\S\n]*+"
_HEADER = re.compile(
    rf"\s*+x{_GAP}={_GAP}(?P<width>-?[0-9]{{1,30}}+){_GAP}[,;]?"
    rf"\s*+y{_GAP}={_GAP}(?P<height>-?[0-9]{{1,30}}+)(?![0-9]){_GAP}[,;]?"
    rf"(?:\s*+rule{_GAP}={_GAP}(?P<rule>.*))?",
    re.IGNORECASE,
)
_COMMENT_LINE = re.compile(r"^[^\S\n]*#.*", re.MULTILINE)
_LONG_COUNT = r"[0-9](?:\s*+[0-9]){19}"  # it would not fit 64 bits
_STATE_LETTERS = ".ABCDEFGHIJKLMNOPQRSTUVWX"
_LINE_WIDTH = 70
_PIECE = re.compile(rb".{1,1048576}(?<=[^0-9])")  # decoding in pieces bounds the memory taken


def parse(source: TextFile) -> Pattern:
    rule, size, header_at, body_at = _read_header(source)
    comments: list[str] = []
    position, generation, has_rule = None, 0, rule is not None
    for offset, line in source.lines(header_at):
        if line.startswith("#CXRLE"):
            if not comments:  # Golly ignores it after any other comment
                position, generation = _read_extension(
                    line, source.span(offset), position, generation
                )
        elif not has_rule and is_rule_line(line, "#r"):
            rule = parse_rule(line[2:].split()[0], source.span(offset))
        else:
            comments.append(comment_text(line))
    rule = rule or Rule()
    if position is None:
        position = _default_position(size, rule)
    body = _read_body(source, body_at, comments)
    for found in _COMMENT_LINE.finditer(source.text, body_at, body_at + len(body)):
        if is_rule_line(line := found[0].strip(), "#r"):  # in Golly, the last rule holds
            rule = parse_rule(line[2:].split()[0], source.span(found.start()))
    if rule.states > len(_STATE_LETTERS):
        body = body.replace("pA", "A")  # state 25
    cells = _decode(body, _live_letters(body, source, body_at, rule), Span(source.name)) + position
    if not len(cells) and (size is None or (any(size) and not body.strip())):
        raise LifeCircuitError(
            "the file has no cells", source.span(header_at), "check that it was copied whole"
        )
    if np.abs(cells).max(initial=0) > MAX_COORDINATE:
        raise too_far_out(Span(source.name))
    check_on_grid(cells, rule.torus, source.span(header_at))
    return Pattern(cells, generation, tuple(comments), rule.torus)


def _read_header(source: TextFile) -> tuple[Rule | None, Cell | None, int, int]:
    """The rule and size if given, and the offsets of the header and the body."""
    start = HEADER_START.search(source.text)
    if start is None:
        body_at = next((at for at, line in source.lines() if line[0] != "#"), len(source.text))
        return None, None, body_at, body_at
    span = source.span(start.start())
    header = _HEADER.match(source.text, start.start())
    if header is None:
        raise LifeCircuitError(
            "cannot read the RLE header", span, "write it as `x = 3, y = 3, rule = B3/S23`"
        )
    size = int(header["width"]), int(header["height"])
    if header["rule"] is None:
        return None, size, start.start(), header.end()
    # The body may follow on the same line. No rule has a `$` or `!` in it.
    rule = header["rule"]
    if "$" in rule or "!" in rule:
        rule = re.split(r"\s", rule)[0]
    body_at = header.start("rule") + len(rule)
    return parse_rule(rule.rstrip().rstrip(",;"), span), size, start.start(), body_at


def _read_extension(
    line: str, span: Span, position: Cell | None, generation: int
) -> tuple[Cell | None, int]:
    if "Pos" in line:
        found = re.search(r"Pos\s*=\s*([-+]?[0-9]+)\s*,\s*([-+]?[0-9]+)(?!\S)", line)
        if found is None:
            raise LifeCircuitError("cannot read the position", span, "write it as `Pos=-10,20`")
        position = parse_coordinate(found[1], span), parse_coordinate(found[2], span)
    if found := re.search(r"Gen\s*=\s*(\S*)", line):
        generation = parse_generation(found[1], span)
    return position, generation


def _default_position(size: Cell | None, rule: Rule) -> Cell:
    """Golly centres a pattern on a bounded grid, or starts at the corner if it does not fit."""
    if rule.torus is None:
        return 0, 0
    room = [side or MAX_COORDINATE for side in rule.torus]
    if size is None or not (0 < size[0] <= room[0] and 0 < size[1] <= room[1]):
        size = rule.torus
    return first_line(size[0]), first_line(size[1])


def _read_body(source: TextFile, start: int, comments: list[str]) -> str:
    """The text up to `!`, with comment lines blanked so that offsets still hold."""
    body = source.text[start:]
    blanked = _COMMENT_LINE.sub(lambda line: " " * len(line[0]), body) if "#" in body else body
    blanked = blanked.partition("!")[0]
    comments += [
        comment_text(line.strip()) for line in _COMMENT_LINE.findall(body, 0, len(blanked))
    ]
    for fault, cause, hint in (
        (r"[^\s0-9$.A-Xbo-y]", "unexpected character in RLE", "use b, o, $, counts and a final !"),
        (r"[0-9][^\S\n]++[^\n]", "a space follows a run count", "join the count to its letter"),
        (r"(?<![\s0-9])\s*+(0[\s0]*+)(?![1-9])", "a run count is 0", "remove it and its letter"),
        (_LONG_COUNT, "a run count is too large", "check the file for damage"),
        (r"[0-9]\s*+\Z", "a run count has no letter", "check that the file was copied whole"),
    ):
        if found := re.search(fault, blanked):
            raise LifeCircuitError(
                cause, source.span(start + found.start(found.lastindex or 0)), hint
            )
    return blanked


def _live_letters(body: str, source: TextFile, start: int, rule: Rule) -> bytes:
    """Decide which letters are live, and refuse those that name a state Life does not have."""
    boundary = _STATE_LETTERS[BOUNDARY_STATE]
    if rule.states > 2:
        letters = _STATE_LETTERS[: rule.states]
        live, allowed = f"o{letters[1::2]}", f"bo{letters}".replace(boundary, "")
    elif "O" in body and not any(letter in body for letter in ".A"):
        live, allowed = "oO", "boBO"
    elif "A" in body:
        live, allowed = "oA", ".boA"
    else:
        live, allowed = "oxy", ".boxy"
    if found := re.search(rf"[^\s0-9${allowed}]", body):
        raise LifeCircuitError(
            f"`{found[0]}` is not a cell state of Conway's Life",
            source.span(start + found.start()),
            "a boundary cell changes the rule; remove it"
            if rule.states > 2 and found[0] == boundary
            else "write dead cells as b and live cells as o",
        )
    return live.encode()


def _decode(body: str, live: bytes, span: Span) -> Cells:
    tokens = "".join(body.split()).encode()
    runs, x, y, population = [np.empty((0, 3), dtype=np.int64)], 0, 0, 0
    for piece in _PIECE.findall(tokens):
        letters, counts = _split_tokens(np.frombuffer(piece, dtype=np.uint8))
        is_live, is_row = np.isin(letters, list(live)), letters == ord("$")
        population += counts[is_live].sum(dtype=float)
        if population > MAX_CELLS:
            raise too_many_cells(span)
        across, down, row = np.where(is_row, 0, counts), counts * is_row, np.cumsum(is_row)
        widths = np.bincount(row, across.astype(float))
        if max(x + widths[0], widths.max(), y + down.sum(dtype=float)) > 3 * MAX_COORDINATE:
            raise too_far_out(span)
        # The running total may wrap around, but its differences within a row are exact.
        total = np.cumsum(across.astype(np.int64))
        ends = total - np.r_[-x, total[is_row]][row]
        rows = y + np.cumsum(down.astype(np.int64))
        lengths = counts[is_live].astype(np.int64)
        runs.append(np.column_stack((ends[is_live] - lengths, rows[is_live], lengths)))
        x, y = int(ends[-1]), int(rows[-1])
    table = np.concatenate(runs)
    lengths = table[:, 2]
    cells = np.repeat(table[:, :2], lengths, axis=0)
    cells[:, 0] += np.arange(len(cells)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    return as_cells(cells)


def _split_tokens(text: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], NDArray[np.uint64]]:
    """Each token's letter and count."""
    ends = np.flatnonzero((text < ord("0")) | (text > ord("9")))
    digits = np.diff(ends, prepend=-1) - 1
    counts = (digits == 0).astype(np.uint64)
    for place in range(digits.max()):
        long_enough = np.flatnonzero(digits > place)
        digit = text[ends[long_enough] - 1 - place] - ord("0")
        counts[long_enough] += digit.astype(np.uint64) * np.uint64(10**place)
    return text[ends], counts


def encode(pattern: Pattern) -> str:
    box = pattern.box or Box(0, 0, -1, -1)
    generation = f" Gen={pattern.generation}" if pattern.generation else ""
    lines = [
        f"#CXRLE Pos={box.left},{box.top}{generation}",
        *comment_lines("#C ", pattern.comments),
        f"x = {box.width}, y = {box.height}, rule = {rule_name(pattern.torus)}",
        *re.findall(rf".{{0,{_LINE_WIDTH - 1}}}[bo$!]", _encode_body(pattern.cells - box[:2])),
    ]
    return "\n".join(lines) + "\n"


def _encode_body(cells: Cells) -> str:
    if not len(cells):
        return "!"
    x, y = sorted_rows(cells).T
    down = np.diff(y, prepend=0)
    gap = np.where(down > 0, x, np.diff(x, prepend=-1) - 1)
    starts = np.flatnonzero(np.r_[True, (down[1:] > 0) | (gap[1:] > 0)])
    tokens = np.empty((len(starts), 3), dtype=object)
    for column, (letter, counts) in enumerate(
        (("$", down[starts]), ("b", gap[starts]), ("o", np.diff(starts, append=len(x))))
    ):
        values, index = np.unique(counts, return_inverse=True)
        words = [f"{count}{letter}" if count > 1 else letter * count for count in values.tolist()]
        tokens[:, column] = np.array(words, dtype=object)[index]
    return "".join(tokens.ravel().tolist()) + "!"
