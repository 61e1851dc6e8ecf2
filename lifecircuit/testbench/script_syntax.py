"""The text of a nand2tetris test script: commands, loops, numbers and output columns."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.syntax import parse

LOAD_PROGRAM = "rom32k"  # as in `ROM32K load Max.hack`
_WORD_BITS = 16
_COLUMN = re.compile(r"([^%]+)(?:%([BDXS])([0-9]{1,3})\.([0-9]{1,3})\.([0-9]{1,3}))?")
_NUMBER = re.compile(r"%B([01]{1,4096})|%X([0-9A-F]{1,1024})|(?:%D)?([-+]?[0-9]{1,1024})", re.I)

# The number of words that may follow each command.
_ARITY = {
    **dict.fromkeys(("eval", "tick", "tock", "ticktock", "output"), range(1)),
    **dict.fromkeys(("clear-echo", "clear-breakpoints"), range(1)),
    **dict.fromkeys(("compare-to", "output-file", "echo"), range(1, 2)),
    **dict.fromkeys(("set", "breakpoint"), range(2, 3)),
    "load": range(2),
    LOAD_PROGRAM: range(2, 3),
    "output-list": range(1, 1000),
}


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    words: tuple[str, ...]
    span: Span
    body: tuple[Command, ...] = ()  # of `repeat` and `while`


@dataclass(frozen=True, slots=True)
class ColumnFormat:
    """`name%D1.6.1`: a style, then the left padding, the width and the right padding."""

    name: str
    style: str
    left: int
    width: int
    right: int

    def heading(self) -> str:
        room = self.left + self.width + self.right
        return (" " * ((room - len(self.name)) // 2) + self.name)[:room].ljust(room)

    def cell(self, value: int | str) -> str:
        if isinstance(value, str) or self.style in "DS":
            text = str(value)
        else:
            unsigned = value % (1 << _WORD_BITS) if value < 0 else value
            text = f"{unsigned:0{self.width}{self.style.lower()}}"
        text = text[max(len(text) - self.width, 0) :]  # the course keeps the right-hand end
        text = text.ljust(self.width) if self.style == "S" else text.rjust(self.width)
        return " " * self.left + text + " " * self.right


def as_shown(value: int, width: int) -> int:
    """The course holds values in signed 16-bit words, so only those can be negative."""
    return value - (value >> (width - 1) << width) if width == _WORD_BITS else value


def parse_script(text: str, file: str) -> tuple[Command, ...]:
    lines = text.split("\n")

    def command(tree: Any) -> Command:
        first, *others = tree.children
        span = Span(file, first.line, first.column, lines[first.line - 1])
        words = tuple(word.strip('"') for word in others if isinstance(word, str))
        body = tuple(command(child) for child in others if not isinstance(child, str))
        name = first.lower()
        if tree.data == "command":
            _check(name, words, span)
        return Command(name, words, span, body)

    return tuple(map(command, parse("script", text, file).children))


def _check(name: str, words: tuple[str, ...], span: Span) -> None:
    if name not in _ARITY:
        raise LifeCircuitError(
            f"`{name}` is not a command of hardware test scripts",
            span,
            "use load, compare-to, output-list, set, eval, tick, tock, output, repeat or while",
        )
    if name == LOAD_PROGRAM and words[:1] != ("load",):
        raise LifeCircuitError("a ROM can only be loaded", span, "write `ROM32K load Max.hack`")
    if len(words) not in _ARITY[name]:
        raise LifeCircuitError(
            f"`{name}` is followed by {len(words)} words, not {_ARITY[name].start}",
            span,
            "end each command with a comma or a semicolon",
        )


def parse_column(word: str, span: Span, usual_width: int = 1) -> ColumnFormat:
    found = _COLUMN.fullmatch(word)
    if not found:
        raise LifeCircuitError(
            f"cannot read the column `{word}`", span, "write it like out%B1.16.1 or out%D1.6.1"
        )
    if not found[2]:
        return ColumnFormat(found[1], "B", 1, usual_width, 1)
    left, width, right = map(int, found.groups()[2:])
    return ColumnFormat(found[1], found[2], left, width, right)


def parse_number(word: str, span: Span) -> int:
    found = _NUMBER.fullmatch(word)
    if not found:
        raise LifeCircuitError(f"`{word}` is not a number", span, "write it like -5, %B101 or %X1F")
    binary, hexadecimal, decimal = found.groups()
    return int(binary, 2) if binary else int(hexadecimal, 16) if hexadecimal else int(decimal)
