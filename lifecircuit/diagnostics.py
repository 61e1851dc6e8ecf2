"""Source positions, and the error and the warning that users see."""

from __future__ import annotations

import inspect
import unicodedata
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field

_LONGEST_QUOTE = 160
_LIBRARY = (f"{__package__}.", "contextlib")  # the modules between a user's call and a warning


@dataclass(frozen=True, slots=True)
class Span:
    """A place in a file. Lines and columns count from 1; 0 means unknown."""

    file: str
    line: int = 0
    column: int = 0
    text: str = field(default="", compare=False)  # the source line
    instance: str = ""  # the module instance that the line built, as in "cpu.alu"; "" is the top

    def __str__(self) -> str:
        return ":".join(
            [self.file, *(str(number) for number in (self.line, self.column) if number)]
        )


class LifeCircuitError(Exception):
    """A problem that the user can act on: its cause, the places involved and a hint."""

    def __init__(self, message: str, spans: Span | Sequence[Span] | None = None, hint: str = ""):
        self.message = message
        self.spans = (spans,) if isinstance(spans, Span) else tuple(spans or ())
        self.hint = hint
        super().__init__(message, self.spans, hint)

    def __str__(self) -> str:
        return self.report(markers=False)

    def report(self, *, markers: bool = True) -> str:
        """The text for a terminal, with a marker under each column."""
        lines = [f"error: {printable(self.message)}"]
        for span in self.spans:
            lines += _quoted(span)[: 2 if markers else 1]
        if self.hint:
            lines.append(f"help: {printable(self.hint)}")
        return "\n".join(lines)


class LifeCircuitWarning(UserWarning):
    """Input that is accepted, but may not do what its author meant."""

    def __init__(self, message: str, span: Span | None = None, hint: str = ""):
        self.message, self.span, self.hint = message, span, hint
        super().__init__(message, span, hint)

    @property
    def place(self) -> str:
        """The `file:line: ` that editors can follow."""
        return f"{Span(self.span.file, self.span.line)}: " if self.span else ""

    def __str__(self) -> str:
        return printable(self.place + self.message + (f" ({self.hint})" if self.hint else ""))


def warn(message: str, span: Span | None = None, hint: str = "") -> None:
    """Issue a Python warning. The command line prints it, or fails on it under `--strict`."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith(_LIBRARY):
        frame, level = frame.f_back, level + 1  # blame the caller of the library
    warnings.warn(LifeCircuitWarning(message, span, hint), stacklevel=level)


def _quoted(span: Span) -> list[str]:
    """The place with its source line, and a marker under the column."""
    text = printable(span.text.expandtabs(1).rstrip())
    start, index = len(text) - len(text.lstrip()), span.column - 1
    if index - start >= _LONGEST_QUOTE:
        start = index - _LONGEST_QUOTE // 2
    place = printable(f"  {span}   ")
    lines = [(place + text[start : start + _LONGEST_QUOTE]).rstrip()]
    if text and start <= index <= len(text):
        lines.append(" " * sum(map(_columns, place + text[start:index])) + "^")
    return lines


def _columns(mark: str) -> int:
    """How wide a terminal shows a character."""
    return 0 if unicodedata.combining(mark) else 1 + (unicodedata.east_asian_width(mark) in "WF")


def printable(text: str) -> str:
    """Replace control characters, so that quoted input cannot drive a terminal."""
    return "".join(mark if mark.isprintable() or mark == "\n" else "?" for mark in text)
