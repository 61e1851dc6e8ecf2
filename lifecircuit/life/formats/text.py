"""What the pattern formats share: positions in the text, rules, numbers and comments."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.life.limits import (
    MAX_COORDINATE,
    MAX_GENERATION_DIGITS,
    MAX_TORUS_SIDE,
    too_far_out,
)
from lifecircuit.life.pattern import Cells
from lifecircuit.life.torus import Torus, wrap

_LONGEST_COMMENT = 9_000  # Golly reads the tail of a line of over 10,000 characters as cells
_LONGEST_QUOTE = 200
BOUNDARY_STATE = 6  # the one further state that changes the rule
_MARKED_STATES = {"history": 7, "super": 26}
_LIKE_A_RULE = re.compile(r"(?i)[bs]?[0-9]*[-\w]*/[bs]?[0-9]|b[0-9][-\w]*s[0-9]*(?!\S)")
_LIFE_NAMES = {"life", "conway", "conwayslife", "conway'slife"}
_LIFE_DIGITS = re.compile(r"b3[/_]?s(23|32)|s(23|32)[/_]?b3|(23|32)/3")


class TextFile:
    def __init__(self, name: str, text: str):
        self.name, self.text = name, text
        self._mark = (0, 1)  # the last offset asked for and its line, so as not to count twice

    def span(self, offset: int) -> Span:
        """The place of a character."""
        start = self.text.rfind("\n", 0, offset) + 1
        line = self.text[start : start + _LONGEST_QUOTE].partition("\n")[0]
        known, number = self._mark if self._mark[0] <= start else (0, 1)
        self._mark = start, number + self.text.count("\n", known, start)
        return Span(self.name, self._mark[1], offset - start + 1, line)

    def lines(self, end: int | None = None) -> Iterable[tuple[int, str]]:
        """The offset and trimmed text of each line that is not blank."""
        for found in re.finditer(r"\S[^\n]*", self.text[:end]):
            yield found.start(), found[0].rstrip()


@dataclass(frozen=True, slots=True)
class Rule:
    torus: Torus | None = None
    states: int = 2  # LifeHistory and LifeSuper have more, which only mark cells: odd ones live


def parse_rule(text: str, span: Span) -> Rule:
    """Accept the usual spellings of B3/S23, and refuse any other rule by name."""
    name, _, grid = "".join(text.lower().split()).partition(":")
    marks = next((suffix for suffix in _MARKED_STATES if name[1:].endswith(suffix)), "")
    name, states = name.removesuffix(marks), _MARKED_STATES.get(marks, 2)
    if name and not (name in _LIFE_NAMES or _LIFE_DIGITS.fullmatch(name)):
        raise LifeCircuitError(
            f"the rule {text.strip()[:_LONGEST_QUOTE]} is not Conway's Life",
            span,
            "lifecircuit runs only B3/S23; Golly runs other rules",
        )
    if not grid:
        return Rule(None, states)
    sides = re.fullmatch(r"t([0-9]{1,10})(?:,([0-9]{1,10}))?", grid)
    torus = (int(sides[1]), int(sides[2] or sides[1])) if sides else None
    if torus is None or max(torus) > MAX_TORUS_SIDE:
        raise LifeCircuitError(
            f"the bounded grid of rule {text.strip()[:_LONGEST_QUOTE]} is not supported",
            span,
            f"use a plain torus such as B3/S23:T40,30, at most {MAX_TORUS_SIDE:,} cells a side",
        )
    return Rule(torus if any(torus) else None, states)


def is_rule_line(line: str, mark: str) -> bool:
    """Golly takes whatever follows `#R`, or `#r` in RLE, for a rule. We let prose pass."""
    rest = line.removeprefix(mark)
    plain = re.match(r"(?![a-z])" if mark == "#R" else r"\s+\S+$", rest)
    return rest != line and bool(plain or _LIKE_A_RULE.match(rest.lstrip()))


def rule_name(torus: Torus | None) -> str:
    return f"B3/S23:T{torus[0]},{torus[1]}" if torus else "B3/S23"


def check_on_grid(cells: Cells, torus: Torus | None, span: Span) -> None:
    if torus and not np.array_equal(wrap(cells, torus), cells):
        raise LifeCircuitError(
            f"some cells lie outside the {torus[0]} x {torus[1]} torus",
            span,
            "the grid is centred on cell (0, 0); enlarge it or move the pattern",
        )


def parse_generation(text: str, span: Span) -> int:
    digits = text.strip().replace(",", "")
    if not re.fullmatch(rf"[0-9]{{1,{MAX_GENERATION_DIGITS}}}", digits):
        raise LifeCircuitError(
            "cannot read the generation",
            span,
            f"write a whole number, not negative, of at most {MAX_GENERATION_DIGITS:,} digits",
        )
    return int(digits)


def parse_coordinate(digits: str, span: Span) -> int:
    if len(digits) > _LONGEST_QUOTE or abs(int(digits)) > MAX_COORDINATE:
        raise too_far_out(span)
    return int(digits)


def comment_text(line: str) -> str:
    """Strip `#C `, `#D `, `#N ` and the like, or a bare `#`."""
    return re.sub(r"^#([A-Za-z](?=\s|$)|[CD](?=[^a-z]))?[ \t]?", "", line)


def comment_lines(prefix: str, comments: Iterable[str]) -> list[str]:
    """Comments as ASCII lines that no reader can take for cells."""
    lines = []
    for comment in comments:
        for line in comment.splitlines() or [""]:
            safe = re.sub(r"[^ -~]", lambda mark: ascii(mark[0])[1:-1], line.expandtabs())
            for start in range(0, len(safe) or 1, _LONGEST_COMMENT):
                lines.append((prefix + safe[start : start + _LONGEST_COMMENT]).rstrip())
    return lines
