"""A truth table in CSV, whose inputs and outputs are parted by a column headed `->`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.tables.columns import (
    EITHER,
    Bits,
    Heading,
    base_of,
    read_cell,
    read_headings,
)
from lifecircuit.frontend.tables.cubes import (
    Cube,
    Cubes,
    Ports,
    check_row_count,
    count_columns,
    refuse_contradictions,
    warn_of_missing_rows,
)
from lifecircuit.frontend.tables.numerals import readings
from lifecircuit.frontend.tables.sheet import ARROWS, DELIMITERS, SPACES, Sheet, SheetRow
from lifecircuit.netlist.builder import MAX_WIDTH
from lifecircuit.netlist.formats import Format

_HEADER_WITHIN = 50  # rows; titles and notes may come first
_SKIPPED = re.compile(r"#.*|unnamed: \d+", re.IGNORECASE)
_REMARKS = re.compile(r"comments?|notes?|remarks?|description", re.IGNORECASE)
_COMMENT = re.compile(r"#(\s|$)|//")
_RULE = re.compile(r":?-{3,}:?")  # under the header of a table in Markdown


def read_csv_table(text: str, file: str) -> Cubes:
    sheet = Sheet(text, file)
    delimiter, header = _find_header(sheet)
    arrow = next(index for index, cell in enumerate(header.cells) if cell in ARROWS)
    rows = _rows(sheet, delimiter, header, arrow)
    used = [index for index in range(len(header.cells)) if _is_port(header, rows, index)]
    left, right = [i for i in used if i < arrow], [i for i in used if i > arrow]
    if not (left and right):
        hint = "name the inputs on its left and the outputs on its right: a,b,->,y"
        raise sheet.error(f"there is no {'output' if left else 'input'} beside `->`", header, hint)
    formats: dict[str, Format] = {}
    inputs, given = _read_side(sheet, header, rows, left, formats)
    outputs, results = _read_side(sheet, header, rows, right, formats)
    if both := inputs.keys() & outputs.keys():
        raise sheet.error(f"`{min(both)}` is an input and an output", header, "rename one")
    every = (1 << count_columns(outputs)) - 1
    cubes = [
        Cube(sheet.span(row), *bits, value, care & ~value, every & ~care)
        for row, bits, (care, value) in zip(rows, given, results, strict=True)
    ]
    table = Cubes(Path(file).stem, sheet.span(header), inputs, outputs, cubes, formats)
    refuse_contradictions(table)
    warn_of_missing_rows(table)
    return table


def _find_header(sheet: Sheet) -> tuple[str, SheetRow]:
    for delimiter in DELIMITERS:
        for row in islice(sheet.rows(delimiter), _HEADER_WITHIN):
            if len(row.cells) > 1 and any(cell in ARROWS for cell in row.cells):
                return delimiter, row
    raise LifeCircuitError(
        "this table has no column headed `->`, so it is not a design",
        Span(sheet.file),
        "put one between its inputs and its outputs, as in a,b,->,y; "
        "or give the file to `lifecircuit test` with --vectors",
    )


def _rows(sheet: Sheet, delimiter: str, header: SheetRow, arrow: int) -> list[SheetRow]:
    """Those that hold values, each with a cell for every heading."""
    rows, names = [], header.cells
    first = next(index for index, name in enumerate(names) if name)
    for row in sheet.rows(delimiter):
        cells = row.cells
        if row.line <= header.line or cells == names or _COMMENT.match(cells[0]):
            continue
        if all(_RULE.fullmatch(cell) for cell in cells if cell):
            continue
        if delimiter == SPACES and len(cells) == len(names) - 1:
            cells.insert(arrow, "")
        if len(cells) > len(names):
            problem = f"the row has {len(cells)} values and the header has {len(names)} names"
            raise sheet.error(problem, row, "name every column, and write numbers without commas")
        cells += [""] * (len(names) - len(cells))
        if cells[arrow] not in ("", *ARROWS):
            hint = "leave that cell empty, as in 0,1,,1"
            raise sheet.error(f"`{cells[arrow][:60]}` stands under `->`", row, hint)
        # Row numbers and margins on the left may go without a heading.
        if stray := [i for i in range(first, len(names)) if cells[i] and not names[i]]:
            raise sheet.error(f"column {stray[0] + 1} has no heading", row, "give it one")
        rows.append(row)
        check_row_count(len(rows), sheet.span(row))
    if not rows:
        raise sheet.error("there are no rows under the header", header, "add a row of values")
    return rows


def _is_port(header: SheetRow, rows: Sequence[SheetRow], index: int) -> bool:
    name = header.cells[index]
    if _REMARKS.fullmatch(name):  # unless it holds numbers: a `note` may be one of music
        cells = {row.cells[index].casefold() for row in rows}
        return all(cell in EITHER or readings(cell) for cell in cells)
    return bool(name) and not _SKIPPED.fullmatch(name)


def _read_side(
    sheet: Sheet,
    header: SheetRow,
    rows: Sequence[SheetRow],
    indices: list[int],
    formats: dict[str, Format],
) -> tuple[Ports, list[tuple[int, int]]]:
    """The ports, and for each row the bits that it gives and their values. The left is highest."""
    headings = read_headings(header.cells[index] for index in indices)
    if max(sum(h.width for h in headings), *(h.low + h.width for h in headings)) > MAX_WIDTH:
        raise sheet.error(f"the table is wider than {MAX_WIDTH} bits", header, "split it")
    ports: dict[str, dict[int, int]] = {heading.port: {} for heading in headings}
    cares, values, shift = [0] * len(rows), [0] * len(rows), 0
    for index, heading in reversed(list(zip(indices, headings, strict=True))):
        name, low, width = heading
        if ports[name].keys() & range(low, low + width):
            raise sheet.error(f"two columns are called `{name}`", header, "rename or remove one")
        ports[name] |= {low + bit: shift + bit for bit in range(width)}
        meanings = _read_column(sheet, rows, index, heading)
        if any(bits.negative for bits in meanings.values()):
            formats[name] = Format(signed=True)
        for number, row in enumerate(rows):
            care, value, _ = meanings[row.cells[index]]
            cares[number] |= care << shift
            values[number] |= value << shift
        shift += width
    buses = {name: [bits.get(i) for i in range(max(bits) + 1)] for name, bits in ports.items()}
    return buses, list(zip(cares, values, strict=True))


def _read_column(
    sheet: Sheet, rows: Sequence[SheetRow], index: int, heading: Heading
) -> dict[str, Bits]:
    places: dict[str, SheetRow] = {}
    for row in rows:
        places.setdefault(row.cells[index], row)
    base, meanings = base_of(places, heading.width), {}
    for cell, row in places.items():
        try:
            meanings[cell] = read_cell(cell, heading, base)
        except LifeCircuitError as error:
            raise sheet.error(error.message, row, error.hint) from None
    return meanings
