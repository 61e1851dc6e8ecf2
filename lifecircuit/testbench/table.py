"""Rows of named values: a truth table, or a table of clock cycles."""

from __future__ import annotations

import csv
import html
import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from lifecircuit.files import write_atomically

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_MOST_SHOWN = 1024  # rows, in a notebook
ARROW = "->"


class Table(list[dict[str, int]]):
    """A list with one dictionary for each row. Every row has the same names."""

    def column(self, name: str) -> list[int]:
        return [row[name] for row in self]

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write a file that spreadsheets open and `lifecircuit test --vectors` reads."""
        write_csv(Path(path), self.heading(), (row.values() for row in self))

    def heading(self) -> list[str]:
        return list(self[0]) if self else []

    def cells(self) -> Iterator[list[str]]:
        """The rows as people read them."""
        return (list(map(str, row.values())) for row in self)

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Iterable[str]) -> str:
            return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

        body = "".join(line("td", row) for row in islice(self.cells(), _MOST_SHOWN))
        more = f"<p>and {len(self) - _MOST_SHOWN:,} more rows</p>" * (len(self) > _MOST_SHOWN)
        head = line("th", self.heading())
        return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>{more}"


class CsvFile:
    def __init__(self, heading: Sequence[str]):
        self._text = io.StringIO()
        self.add = csv.writer(self._text).writerow
        if heading:
            # The apostrophe keeps a spreadsheet from running a name as a formula.
            self.add("'" * (n != ARROW and n.startswith(_FORMULA_STARTS)) + n for n in heading)

    def save(self, path: Path) -> None:
        write_atomically(path, self._text.getvalue().encode())


def write_csv(path: Path, heading: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    file = CsvFile(heading)
    for row in rows:
        file.add(row)
    file.save(path)


def table_row(
    cycle: int | None, inputs: Mapping[str, int], outputs: Mapping[str, int]
) -> dict[str, int]:
    """A port that is itself called `cycle` takes that column."""
    return {**({} if cycle is None else {"cycle": cycle}), **inputs, **outputs}
