"""Test vectors from CSV, as people type it and as spreadsheets save it, and from Logisim."""

from __future__ import annotations

import functools
import re
from itertools import islice
from pathlib import Path

from lifecircuit.diagnostics import LifeCircuitError, Span, warn
from lifecircuit.files import decode_text, read_bytes
from lifecircuit.frontend.tables.numerals import logisim_bits, readings
from lifecircuit.frontend.tables.sheet import ARROWS, DELIMITERS, SPACES, Sheet, SheetRow
from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.nodes import Netlist, Op
from lifecircuit.netlist.testcases import VALUE, Case, Check
from lifecircuit.run.signals import Signals, name_hint
from lifecircuit.testbench.steps import PackedSteps, Value, VectorColumn

_MAX_CSV_BYTES = 32 << 20
_MOST_UNPACKED = 10_000  # steps
_MOST_PATTERNS = 10_000  # distinct values with an x in them
_HEADER_WITHIN = 50  # rows; titles and notes may come first
_IGNORED_COLUMN = re.compile(r"#.*|cycle|step|comments?|notes?|unnamed: \d+|<se[tq]>", re.I)
_CLOCK = re.compile(r"(?:\w*_)?(?:clk|clock)|c", re.IGNORECASE)
_SIZED = re.compile(r"(.+)\[([0-9]{1,9})\]")
_HOW_TO_SKIP = "start a heading with # to skip its column"
_BLANK = ("", "x", "-", "_", "?", "*", "<dc>")


def read_vectors(path: Path, netlist: Netlist) -> Case:
    """A header names ports. Each further row is one vector, or one cycle of a clocked design."""
    data = read_bytes(path, _MAX_CSV_BYTES)
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise LifeCircuitError("this is a workbook, not CSV", Span(str(path)), "save it as CSV")
    return _VectorReader(Sheet(decode_text(data), str(path)), netlist).case(path.name)


class _VectorReader:
    def __init__(self, sheet: Sheet, netlist: Netlist) -> None:
        self.sheet, self.netlist, self.signals = sheet, netlist, Signals(netlist)
        self.buses = {**netlist.signals, **self.signals.states, **netlist.outputs, **netlist.inputs}
        self.folded: dict[str, list[str]] = {}
        for name in self.buses:
            self.folded.setdefault(name.casefold(), []).append(name)
        self.delimiter, self.header = self._find_header()
        self.patterns: dict[tuple[str, str], Check] = {}

    def case(self, title: str) -> Case:
        sheet, header, timing = self.sheet, self.header, _Timing(self)
        names = self._names(timing)
        used = [(index, name) for index, name in enumerate(names) if name]
        untitled = [i for i, cell in enumerate(header.cells) if not cell and i > used[0][0]]
        columns = [VectorColumn(name, name in self.netlist.inputs) for _, name in used]
        steps, value = (
            PackedSteps(sheet.file, sheet.text, columns),
            functools.lru_cache(4096)(self._value),
        )
        repeats_header = not all(cell.isdecimal() for cell in header.cells)
        for row in sheet.rows(self.delimiter):
            cells = row.cells
            if row.line <= header.line or (repeats_header and cells == header.cells):
                continue
            if cells[0][:1] in "#/" and re.match(r"#(\s|$)|//", cells[0]):
                continue
            try:
                self._check_shape(cells, untitled)
                values = [
                    value(index, name, cells[index])
                    for index, name in used[: len(cells)]
                    if index < len(cells)
                ]
                timing.add(steps, columns, values, row)
            except LifeCircuitError as error:
                raise sheet.error(error.message, row, error.hint) from None
        if not steps:
            raise sheet.error(
                "there are no vectors under the header", header, "add a row of values"
            )
        watched = tuple(name for name, is_input in columns if not is_input)
        kept = tuple(steps) if len(steps) <= _MOST_UNPACKED else steps
        return Case(title, kept, sheet.span(header), watched)

    def _find_header(self) -> tuple[str, SheetRow]:
        """The earliest row that names most ports, under the delimiter that brings them out."""
        best, found = (0, 0, 0), None
        for delimiter in DELIMITERS:
            for row in islice(self.sheet.rows(delimiter), _HEADER_WITHIN):
                names = list(map(self.name, row.cells))
                known = len(set(names) - {None})
                if delimiter == SPACES and best[0] and None in names:
                    continue  # a title may well mention the ports
                if known and (known, -row.line, len(row.cells)) > best:
                    best, found = (known, -row.line, len(row.cells)), (delimiter, row)
        if found is None:
            ports = [*self.netlist.inputs, *self.netlist.outputs]
            raise self.sheet.error(
                "no row names a port of the design",
                SheetRow(1, 0, []),
                f"start with {','.join(ports[:12])}",
            )
        return found

    def name(self, cell: str) -> str | None:
        """The signal under a heading such as `sum`, `SUM`, Logisim's `sum[8]`, or `ram[16]`."""
        if cell in self.buses or self.netlist.word_named(cell):
            return cell
        if len(matches := self.folded.get(cell.casefold(), [])) == 1:
            return matches[0]
        sized = _SIZED.fullmatch(cell)
        name = self.name(sized[1]) if sized and not sized[1].endswith("]") else None
        return name if sized and name and len(self.buses[name]) == int(sized[2]) else None

    def _names(self, timing: _Timing) -> list[str | None]:
        names, header = list[str | None](), self.header
        # While a port has no column, a strange heading may be its name misspelt.
        complete = {*self.netlist.inputs, *self.netlist.outputs} <= set(
            map(self.name, header.cells)
        )
        for index, cell in enumerate(header.cells):
            name = self.name(cell)
            ignored = _IGNORED_COLUMN.fullmatch(cell) or cell in ARROWS or index == timing.clock
            if cell and not (name or ignored):
                problem, hint = self._strange(cell)
                if not complete:
                    raise self.sheet.error(problem, header, hint)
                warn(f"{problem}, so it is ignored", self.sheet.span(header), _HOW_TO_SKIP)
            if name and name in names:
                raise self.sheet.error(f"two columns are called `{name}`", header, "remove one")
            names.append(name)
        return names

    def _strange(self, cell: str) -> tuple[str, str]:
        sized = _SIZED.fullmatch(cell)
        if sized and (name := self.name(sized[1])) in self.buses:
            hint = f"write {name}, or {name}[{len(self.buses[str(name)])}] for its width"
        else:
            hint = f"{name_hint(cell, self.buses)} ({_HOW_TO_SKIP})"
        return f"the column `{cell[:60]}` names no signal", hint

    def _check_shape(self, cells: list[str], untitled: list[int]) -> None:
        if len(cells) > (names := len(self.header.cells)):
            raise LifeCircuitError(
                f"the row has {len(cells)} values and the header has {names} names",
                hint="name every column, and write numbers without commas",
            )
        # Row numbers and margins on the left may go without a heading.
        for index in untitled:
            if index >= len(cells):
                break
            if cells[index]:
                raise LifeCircuitError(f"column {index + 1} has no heading", hint="give it one")

    def _value(self, index: int, name: str, cell: str) -> Value:
        signal = self.signals.find(name)
        width, members = signal.width, dict(signal.format.names)
        if cell in members and not signal.format.element:
            return members[cell]
        if cell.casefold() in _BLANK:
            return None
        numbers, is_sized = readings(cell), self.header.cells[index].casefold() != name.casefold()
        if (is_sized or self.delimiter == SPACES) and (bits := logisim_bits(cell, width)):
            numbers = [bits[0]]
            if bits[1] and not bits[0] >> width:
                return self._pattern(name, cell, width, *bits)
        fitting = sorted({n for n in numbers if -(1 << width - 1) <= n < 1 << width})
        if len(fitting) == 1:
            return fitting[0] & (1 << width) - 1
        if fitting:
            problem = f"could be {fitting[0]} or {fitting[1]}"
            hint = "write plain decimal digits, or start with 0b for binary"
        elif numbers:
            problem = f"does not fit {width} bit{'s' * (width != 1)}"
            least = -(1 << width - 1) if numbers[0] < 0 else 0
            hint = f"use {least} to {(1 << width) - 1}; binary starts with 0b, and hex with 0x"
        else:
            problem = "is not a whole number with all its digits"
            hint = "write it like 12, 0x0c or 0b1100; an empty cell or x skips the value"
            hint = name_hint(cell, members) if members else hint
        raise LifeCircuitError(f"`{cell[:60]}` in the column `{name}` {problem}", hint=hint)

    def _pattern(self, name: str, cell: str, width: int, value: int, unknown: int) -> Check | None:
        """Compare only the digits that are not x."""
        if unknown == (1 << width) - 1:
            return None
        if name in self.netlist.inputs:
            raise LifeCircuitError(
                f"`{cell[:60]}` leaves some bits of the input `{name}` unknown", hint="use 0 or 1"
            )
        if (name, cell) not in self.patterns:
            if len(self.patterns) == _MOST_PATTERNS:
                raise LifeCircuitError(
                    f"more than {_MOST_PATTERNS:,} different values have an x",
                    hint="split the file",
                )
            builder = Builder(name)
            matches = [
                node if value >> bit & 1 else builder.not_(node)
                for bit, node in enumerate(builder.input(name, width))
                if not unknown >> bit & 1
            ]
            builder.output(VALUE, [builder.reduce(Op.AND, matches)])
            self.patterns[name, cell] = Check(f"{name} == {cell}", builder.finish())
        return self.patterns[name, cell]


class _Timing:
    """When the clock ticks, and when the design starts afresh.

    A row is one cycle, unless a `cycle` column counts from 0, or the table drives a clock pin.
    """

    def __init__(self, reader: _VectorReader) -> None:
        spare = {c.casefold(): i for i, c in enumerate(reader.header.cells) if not reader.name(c)}
        self._usual = int(reader.netlist.is_sequential)
        self._cycle = spare.get("cycle") if self._usual else None
        self._set = spare.get("<set>")
        is_logisim = reader.delimiter == SPACES or self._set is not None
        clocks = [i for cell, i in spare.items() if _CLOCK.fullmatch(cell)]
        self.clock = clocks[0] if clocks and is_logisim and self._usual else None
        self._last_cycle, self._last_set, self._level = 0, "", "0"

    def add(
        self, steps: PackedSteps, columns: list[VectorColumn], values: list[Value], row: SheetRow
    ) -> None:
        ticks, restart = self._usual, False
        if self._set is not None:  # set 0 is no sequence: each of its rows stands alone
            current = _cell(row, self._set)
            restart, self._last_set = current == "0" or current != self._last_set, current
        if self._cycle is not None:
            restart |= self._count_cycles(steps, _cell(row, self._cycle))
        if self.clock is not None:
            before, ticks = "0" if restart else self._level, 0
            level = _cell(row, self.clock)
            self._level = level if level in ("0", "1") else before
            if (before, self._level) == ("0", "1"):  # the outputs are those after the edge
                inputs = [v if c.is_input else None for c, v in zip(columns, values, strict=False)]
                steps.add(inputs, row.line, row.offset, 1, restart)
                restart = False
        if ticks or restart or values.count(None) < len(values):
            steps.add(values, row.line, row.offset, ticks, restart)

    def _count_cycles(self, steps: PackedSteps, cell: str) -> bool:
        """Give the step before its edges. True if the count starts again."""
        number = int(cell) if cell.isdecimal() and len(cell) < 10 else None
        if not steps and number != 0:
            self._cycle = None  # it only labels the rows
        last, self._last_cycle = (
            self._last_cycle,
            self._last_cycle + 1 if number is None else number,
        )
        if steps and self._last_cycle >= last:
            steps.ticks[-1] = self._last_cycle - last
        return number == 0 and last > 0


def _cell(row: SheetRow, index: int) -> str:
    return row.cells[index] if index < len(row.cells) else ""
