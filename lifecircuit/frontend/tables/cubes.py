"""The rows of a truth table, whatever file they came from, and what can be wrong with them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lifecircuit.diagnostics import LifeCircuitError, Span, warn
from lifecircuit.netlist.formats import Format

MAX_ROWS = 1 << 16
_MOST_VISITS = 4_000_000  # of rows, in the search for missing ones
_MOST_NAMED = 3  # missing rows in a warning

Ports = Mapping[str, Sequence[int | None]]  # the column of each bit, lowest first, if it has one


class Cube(NamedTuple):
    """A row. Bit n of each number belongs to column n of the inputs, or of the outputs."""

    span: Span
    care: int  # the inputs that are not `-`
    value: int
    ones: int  # the outputs that it makes 1
    zeros: int
    free: int  # those that may be either


@dataclass(frozen=True, slots=True)
class Cubes:
    """An output is 0 wherever no row says otherwise."""

    name: str
    header: Span
    inputs: Ports
    outputs: Ports
    rows: Sequence[Cube]
    formats: Mapping[str, Format]


def count_columns(ports: Ports) -> int:
    return sum(column is not None for bus in ports.values() for column in bus)


def bits_of(number: int) -> Iterator[int]:
    """The positions of its ones, from the lowest."""
    while number:
        yield (number & -number).bit_length() - 1
        number &= number - 1


def check_row_count(count: int, span: Span) -> None:
    if count > MAX_ROWS:
        raise LifeCircuitError(
            f"the table has more than {MAX_ROWS:,} rows", span, "join rows with `-`, or write HDL"
        )


def refuse_contradictions(table: Cubes) -> None:
    """Sets of rows are the bits of numbers, so that each row meets all earlier ones at once."""
    inputs = [[0, 0] for _ in range(count_columns(table.inputs))]  # the rows that say 0, and 1
    outputs = [[0, 0] for _ in range(count_columns(table.outputs))]
    for index, row in enumerate(table.rows):
        itself, apart, opposed = 1 << index, 0, 0
        for column in bits_of(row.care):
            level = row.value >> column & 1
            apart |= inputs[column][1 - level]
            inputs[column][level] |= itself
        for column in bits_of(row.ones | row.zeros):
            level = row.ones >> column & 1
            opposed |= outputs[column][1 - level]
            outputs[column][level] |= itself
        if clashes := opposed & ~apart:
            raise _contradiction(table, table.rows[next(bits_of(clashes))], row)


def _contradiction(table: Cubes, first: Cube, second: Cube) -> LifeCircuitError:
    column = next(bits_of(first.ones & second.zeros | first.zeros & second.ones))
    name = next(name for name, bus in table.outputs.items() if column in bus)
    where = _describe(table.inputs, first.care | second.care, first.value | second.value)
    return LifeCircuitError(
        f"two rows give `{name}` different values for {where}",
        [first.span, second.span],
        "correct or remove one; the order of rows does not count",
    )


def warn_of_missing_rows(table: Cubes) -> None:
    """Split the inputs in two, again and again, until a part is inside one row or meets none."""
    pending = [(0, 0, list(table.rows))]
    gaps: list[str] = []
    visits = 0
    while pending and len(gaps) <= _MOST_NAMED and visits < _MOST_VISITS:
        care, value, rows = pending.pop()
        visits += len(rows)
        if not rows:
            gaps.append(_describe(table.inputs, care, value))
        elif undecided := min((row.care & ~care for row in rows), key=int.bit_count):
            bit = 1 << undecided.bit_length() - 1
            for level in (bit, 0):
                part = [row for row in rows if row.value & bit == level or not row.care & bit]
                pending.append((care | bit, value | level, part))
    hint = "add rows; write `-` for an output that does not matter"
    if gaps:
        named = "; ".join(gaps[:_MOST_NAMED]) + "; and more" * (len(gaps) > _MOST_NAMED)
        warn(f"rows are missing, so the outputs are 0 for {named}", table.header, hint)
    elif pending:
        warn(
            "cannot tell whether rows are missing; the outputs are 0 for any that are", table.header
        )


def _describe(ports: Ports, care: int, value: int) -> str:
    """Such as `a=1, b=0b1-0`. Inputs that may be anything are left out."""
    parts = []
    for name, bus in ports.items():
        digits = "".join(
            "0" if c is None else str(value >> c & 1) if care >> c & 1 else "-" for c in bus[::-1]
        )
        if digits.strip("-"):
            parts.append(f"{name}={'0b' + digits if '-' in digits else int(digits, 2)}")
    return ", ".join(parts) or "every input"
