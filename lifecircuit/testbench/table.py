"""Rows of named values: a truth table, or a table of clock cycles."""

from __future__ import annotations

import csv
import io
import os
from collections.abc import Mapping
from pathlib import Path

from lifecircuit.files import write_atomically

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Table(list[dict[str, int]]):
    """A list with one dictionary for each row. Every row has the same names."""

    def column(self, name: str) -> list[int]:
        return [row[name] for row in self]

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write a file that spreadsheets open and `lifecircuit test --vectors` reads."""
        text = io.StringIO()
        writer = csv.writer(text)
        for row in self[:1]:
            # The apostrophe keeps a spreadsheet from running a name as a formula.
            writer.writerow("'" * name.startswith(_FORMULA_STARTS) + name for name in row)
        writer.writerows(row.values() for row in self)
        write_atomically(Path(path), text.getvalue().encode())


def table_row(
    cycle: int | None, inputs: Mapping[str, int], outputs: Mapping[str, int]
) -> dict[str, int]:
    """A port that is itself called `cycle` takes that column."""
    return {**({} if cycle is None else {"cycle": cycle}), **inputs, **outputs}
