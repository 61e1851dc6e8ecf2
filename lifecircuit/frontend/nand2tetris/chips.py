"""The text of one chip, as pins and parts.

    CHIP Name { IN a, b[16]; OUT out; PARTS: Part(pin=signal, pin[0..7]=signal[8..15]); ... }

Nothing nests, so a pattern for each phrase does the work, many times faster than a grammar.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import NamedTuple

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.netlist.builder import MAX_WIDTH

CONSTANTS = ("false", "true")

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/|(?P<open>/\*).*", re.DOTALL)
_NAME = r"([^\W\d][\w.-]*+)"  # the course's simulator takes dots and hyphens too
_NUMBER = r" ([0-9]{1,9}) "
_BUS = rf"{_NAME} (?:\[{_NUMBER}(?:\.\.{_NUMBER})?\])?"


def _phrase(pattern: str) -> re.Pattern[str]:
    """A space in `pattern` stands for any white space, or none. The first group is the phrase."""
    return re.compile(f" ({pattern})".replace(" ", r"\s*+"))


_CHIP = _phrase(rf"CHIP\b {_NAME} \{{")
_IN, _OUT = _phrase(r"IN\b"), _phrase(r"OUT\b")
_PIN = _phrase(rf"{_NAME} (?:\[{_NUMBER}\])? ([,;])")
_PARTS = _phrase("PARTS :")
_PART = _phrase(rf"{_NAME} \(")
_CONNECTION = _phrase(rf"{_BUS} = {_BUS} ([,)])")
_BUILTIN = _phrase(rf"BUILTIN\b {_NAME}? ;")
_CLOCKED = _phrase(r"CLOCKED\b[\w\s,.-]*+;")
_BRACKET = _phrase(r"\)")
_SEMICOLON, _BRACE, _END, _ANYTHING = _phrase(";"), _phrase("}"), _phrase(r"\Z"), _phrase("")


class SubBus(NamedTuple):
    """`name`, `name[3]` or `name[0..7]`."""

    name: str
    bits: range | None
    span: Span


class ChipPart(NamedTuple):
    chip: str
    connections: list[tuple[SubBus, SubBus]]  # the part's pin, and what is on it
    span: Span


@dataclass(frozen=True, slots=True)
class Chip:
    name: str
    inputs: dict[str, int]  # widths
    outputs: dict[str, int]
    parts: tuple[ChipPart, ...]
    builtin: str | None  # the name after BUILTIN, in place of parts
    span: Span


class _Scanner:
    def __init__(self, text: str, file: str) -> None:
        self._file, self._lines = file, text.split("\n")
        self._code = _COMMENT.sub(lambda c: c["open"] or re.sub(".", " ", c[0]), text)
        self._position = self._counted = self._line = self._line_start = 0
        self._start = 0  # of the last phrase

    def take(self, phrase: re.Pattern[str]) -> tuple[str, ...] | None:
        found = phrase.match(self._code, self._position)
        if not found:
            return None
        self._start, self._position = found.span(1)
        return found.groups("")

    def expect(self, phrase: re.Pattern[str], wanted: str) -> tuple[str, ...]:
        if found := self.take(phrase):
            return found[1:]
        rest = self._code[self._position :].lstrip()
        if rest and phrase is not _SEMICOLON:
            self.take(_ANYTHING)
        else:
            self._start = self._position
        if rest.startswith("/*"):
            raise LifeCircuitError("syntax error: this comment never ends", self.span(), "add `*/`")
        cause = "syntax error" if rest else "syntax error: the file ends too soon"
        raise LifeCircuitError(cause, self.span(), f"expected {wanted}")

    def span(self) -> Span:
        """Where the last phrase starts."""
        if breaks := self._code.count("\n", self._counted, self._start):
            self._line += breaks
            self._line_start = self._code.rindex("\n", self._counted, self._start) + 1
        self._counted = self._start
        column = self._start - self._line_start + 1
        return Span(self._file, self._line + 1, column, self._lines[self._line])


def parse_chip(text: str, file: str) -> Chip:
    scanner = _Scanner(text, file)
    (name,) = scanner.expect(_CHIP, "`CHIP Name {`")
    span = scanner.span()
    inputs = _pins(scanner, {}) if scanner.take(_IN) else {}
    outputs = _pins(scanner, inputs) if scanner.take(_OUT) else {}
    parts, builtin, has_heading = [], None, scanner.take(_PARTS)
    if found := scanner.take(_BUILTIN):
        builtin = found[1] or name
    else:
        if not has_heading:
            scanner.expect(_PARTS, "`IN`, `OUT` and then `PARTS:`")
        while found := scanner.take(_PART):
            parts.append(_part(scanner, found[1]))
    scanner.take(_CLOCKED)
    scanner.expect(_BRACE, "a part like `Not(in=a, out=b);`, or the closing `}`")
    scanner.expect(_END, "nothing after the closing `}`: a file holds one chip")
    return Chip(name, inputs, outputs, tuple(parts), builtin, span)


def _pins(scanner: _Scanner, others: dict[str, int]) -> dict[str, int]:
    widths: dict[str, int] = {}
    separator = ","
    while separator == "," and not scanner.take(_SEMICOLON):  # a list may end with a comma
        name, width, separator = scanner.expect(_PIN, "a pin like `a` or `a[16]`, then `,` or `;`")
        if name in widths or name in others or name in CONSTANTS:
            raise LifeCircuitError(f"the name `{name}` is taken", scanner.span(), "rename this pin")
        widths[name] = int(width or 1)
        if not 1 <= widths[name] <= MAX_WIDTH:
            raise LifeCircuitError(
                f"`{name}` is {width} bits wide", scanner.span(), f"use 1 to {MAX_WIDTH} bits"
            )
    return widths


def _part(scanner: _Scanner, chip: str) -> ChipPart:
    part, separator = ChipPart(chip, [], scanner.span()), ","
    while separator == "," and not scanner.take(_BRACKET):
        *sides, separator = scanner.expect(
            _CONNECTION, "a connection like `in=a` or `in[0..7]=a[8..15]`, then `,` or `)`"
        )
        span = scanner.span()
        part.connections.append((_sub_bus(span, *sides[:3]), _sub_bus(span, *sides[3:])))
    scanner.expect(_SEMICOLON, "`;` after the part")
    return part


def _sub_bus(span: Span, name: str, low: str, high: str) -> SubBus:
    if not low:
        return SubBus(name, None, span)
    bits = range(int(low), int(high or low) + 1)
    if not bits:
        raise LifeCircuitError(
            "the lower bit of a sub-bus comes first", span, f"write [{high}..{low}]"
        )
    return SubBus(name, bits, span)
