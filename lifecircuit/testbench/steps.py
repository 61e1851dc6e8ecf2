"""Millions of steps in little memory: each is kept as a few numbers, and rebuilt on demand."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from lifecircuit.frontend.tables.sheet import line_at
from lifecircuit.netlist.testcases import CaseStep, Check

Value = int | Check | None  # a check compares only some bits, and None is an empty cell


class VectorColumn(NamedTuple):
    name: str
    is_input: bool


class PackedSteps(Sequence[CaseStep]):
    def __init__(self, file: str, text: str, columns: Sequence[VectorColumn]) -> None:
        self._file, self._text, self._columns = file, text, columns
        self._values: list[Value] = []
        self._ends = array("I", [0])  # of each step's values
        self._lines, self._offsets = array("I"), array("I")
        self.ticks, self._restarts = array("I"), bytearray()

    def add(self, values: list[Value], line: int, offset: int, ticks: int, restart: bool) -> None:
        """`values` has one for each column; those that it lacks at the end are empty."""
        self._values += values
        self._ends.append(len(self._values))
        self._lines.append(line)
        self._offsets.append(offset)
        self.ticks.append(ticks)
        self._restarts.append(restart)

    def __len__(self) -> int:
        return len(self._lines)

    def __iter__(self) -> Iterator[CaseStep]:
        return map(self._step, range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        chosen = range(len(self))[index]
        return tuple(map(self._step, chosen)) if isinstance(chosen, range) else self._step(chosen)

    def _step(self, index: int) -> CaseStep:
        inputs, expected, checks = dict[str, int](), dict[str, int](), list[Check]()
        values = self._values[self._ends[index] : self._ends[index + 1]]
        for (name, is_input), value in zip(self._columns, values, strict=False):
            if isinstance(value, int):
                (inputs if is_input else expected)[name] = value
            elif value:
                checks.append(value)
        span = line_at(self._file, self._text, self._lines[index], self._offsets[index])
        restart = bool(self._restarts[index])
        return CaseStep(inputs, expected, self.ticks[index], span, tuple(checks), restart=restart)
