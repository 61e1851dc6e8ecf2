"""A file of waveforms in which signed values and enums read as they do in the source."""

from __future__ import annotations

import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lifecircuit.files import write_atomically
from lifecircuit.netlist.formats import PLAIN, Format


class Trace(NamedTuple):
    bits: Any
    names: Any  # a second variable, of text, for an enum
    format: Format
    width: int


class VcdFile:
    def __init__(self, top: str, comment: str) -> None:
        from vcd import VCDWriter

        self._text = io.StringIO()
        self._writer = VCDWriter(self._text, timescale="1 ns", date="", comment=comment)
        self._top = top
        self._taken: set[tuple[str, ...]] = set()

    def add(self, scope: Sequence[str], name: str, width: int, form: Format = PLAIN) -> Trace:
        kind = "integer" if form.signed and not form.element else "wire"
        bits = self._variable(scope, name, kind, width)
        names = self._variable(scope, f"{name}_name", "string", None) if form.names else None
        return Trace(bits, names, form, width)

    def change(self, trace: Trace, time: int, value: int | str) -> None:
        """A text is binary digits, with `x` for a bit that is not known."""
        self._writer.change(trace.bits, time, value)
        if trace.names and "x" not in str(value):
            text = trace.format.text(
                int(value, 2) if isinstance(value, str) else value, trace.width
            )
            self._writer.change(trace.names, time, text.replace(" ", ""))

    def save(self, path: Path, end: int) -> None:
        self._writer.close(end)
        write_atomically(path, self._text.getvalue().encode())

    def _variable(self, scope: Sequence[str], name: str, kind: str, width: int | None) -> Any:
        path, name = tuple(map(_identifier, (self._top, *scope))), _identifier(name)
        while (*path, name) in self._taken:
            name += "_"
        self._taken.add((*path, name))
        return self._writer.register_var(path, name, kind, size=width)


def _identifier(name: str) -> str:
    """VCD ends a name at a space, and gives `$` and brackets meanings of its own."""
    name = re.sub(r"\W", "_", name.replace("]", ""), flags=re.ASCII)
    return name if re.match(r"[A-Za-z_]", name) else f"_{name}"
