"""Source positions, and the one error type that users see."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

_LONGEST_QUOTE = 160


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
        lines = [f"error: {printable(self.message)}"]
        for span in self.spans:
            quote = span.text.strip().expandtabs(1)[:_LONGEST_QUOTE]
            lines.append(printable(f"  {span}   {quote}".rstrip()))
        if self.hint:
            lines.append(f"help: {printable(self.hint)}")
        return "\n".join(lines)


def printable(text: str) -> str:
    """Replace control characters, so that quoted input cannot drive a terminal."""
    return "".join(mark if mark.isprintable() or mark == "\n" else "?" for mark in text)
