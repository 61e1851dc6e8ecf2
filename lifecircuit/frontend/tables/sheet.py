"""The text of a table, as rows of cells."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.tables.numerals import unwrap

SPACES = " "  # Logisim's delimiter, which stands for any white space
DELIMITERS = ",;\t|" + SPACES
ARROWS = ("->", "-->", "\u2192")  # between inputs and outputs; autocorrection makes the last
_LONGEST_LINE = 4 << 20
_LONGEST_QUOTE = 200
_LINE = re.compile(r".*\n?")


class SheetRow(NamedTuple):
    line: int  # on which it starts
    offset: int
    cells: list[str]


class Sheet:
    def __init__(self, text: str, file: str) -> None:
        self.text, self.file = text, file

    def rows(self, delimiter: str) -> Iterator[SheetRow]:
        row, end = SheetRow(1, 0, []), 0

        def lines() -> Iterator[str]:
            nonlocal end
            for line in _LINE.finditer(self.text):
                end = line.end()
                if end - row.offset > _LONGEST_LINE:
                    raise csv.Error(f"a row is longer than {_LONGEST_LINE >> 20} MiB")
                yield line[0] if delimiter != SPACES else _single_spaced(line[0])

        reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=delimiter != SPACES)
        try:
            for found in reader:
                row.cells.extend(map(unwrap, found))
                while row.cells and not row.cells[-1]:
                    row.cells.pop()
                if row.cells:
                    if any("\n" in c for c in found) and self.text.count('"', row.offset, end) % 2:
                        raise csv.Error("a quotation mark is never closed")
                    yield row
                row = SheetRow(reader.line_num + 1, end, [])
        except csv.Error as error:
            raise self.error(f"this is not CSV: {error}", row, "check its quotes") from None

    def span(self, row: SheetRow) -> Span:
        return line_at(self.file, self.text, row.line, row.offset)

    def error(self, message: str, row: SheetRow, hint: str) -> LifeCircuitError:
        return LifeCircuitError(message, self.span(row), hint)


def line_at(file: str, text: str, line: int, offset: int) -> Span:
    return Span(file, line, 0, text[offset : offset + _LONGEST_QUOTE].partition("\n")[0])


def _single_spaced(line: str) -> str:
    return " ".join(line.partition("#")[0].replace('"', "").split())
