"""One column of a truth table in CSV: its heading, and the bits in its cells."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.tables.numerals import readings

_DASHES = dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2014\u2212"), "-")
EITHER = ("-", "x", "*", "?")
_HEADING = re.compile(r"(.+?)\s*\[([0-9]{1,9})(?:(?::|\.\.)([0-9]{1,9}))?\]")


class Heading(NamedTuple):
    port: str
    low: int  # the lowest bit of the port that the column holds
    width: int


class Bits(NamedTuple):
    care: int
    value: int
    negative: bool = False


def read_headings(cells: Iterable[str]) -> list[Heading]:
    """`a[4]` alone is four bits, as in the HDL. Beside `a[3]`, it is one bit of `a`."""
    parsed = [(cell, _HEADING.fullmatch(cell)) for cell in cells]
    ports = [found[1] for _, found in parsed if found]
    headings = []
    for cell, found in parsed:
        if not found or int(found[3] or 0) > int(found[2]):
            headings.append(Heading(cell, 0, 1))
        elif found[3]:
            headings.append(Heading(found[1], int(found[3]), int(found[2]) - int(found[3]) + 1))
        elif ports.count(found[1]) > 1 or not int(found[2]):
            headings.append(Heading(found[1], int(found[2]), 1))
        else:
            headings.append(Heading(found[1], 0, int(found[2])))
    return headings


def base_of(cells: Collection[str], width: int) -> int | None:
    """Whether plain digits in this column are binary or decimal; None if nothing tells.

    One cell cannot tell, as a spreadsheet turns `0010` into `10`.
    """
    if any(re.fullmatch(r"-?[01]*[2-9][0-9]*", cell) for cell in cells):
        return 10
    doubtful = [cell for cell in cells if re.fullmatch("[01]{2,}", cell)]
    if any(cell[0] == "0" or len(cell) > len(str(1 << width)) for cell in doubtful):
        return 2
    if any(int(cell) >> width for cell in doubtful) or any(_has_gaps(c, width) for c in cells):
        return 2
    return None if doubtful else 10


def _has_gaps(cell: str, width: int) -> bool:
    """Whether it is a pattern such as `1-0`. `-1` and `0x1` may be numbers."""
    text = cell.casefold().translate(_DASHES)
    is_pattern = re.fullmatch("[01]*[x-][01x-]*", text) and len(text) == width > 1
    return bool(is_pattern) and not re.fullmatch("-1[01]*|0x[01]+", text)


def read_cell(cell: str, heading: Heading, base: int | None) -> Bits:
    name, width, every = heading.port, heading.width, (1 << heading.width) - 1
    text = cell.casefold().translate(_DASHES)
    if text in EITHER:
        return Bits(0, 0)
    digits = text.removeprefix("0b").replace("_", "")
    if not re.fullmatch("0x[0-9a-f]+", text) or (base == 2 and len(text) == width):
        digits = digits.replace("x", "-")
    if re.fullmatch("[01-]+", digits) and (base == 2 or text.startswith("0b") or "x" in text):
        digits = digits if "-" in digits else digits.lstrip("0").zfill(width)
        if len(digits) == width:
            unknown = int(digits.replace("1", "0").replace("-", "1"), 2)
            return Bits(every & ~unknown, int(digits.replace("-", "0"), 2))
    numbers = readings(cell)
    fitting = sorted({n for n in numbers if -(1 << width - 1) * (width > 1) <= n <= every})
    if base is None and re.fullmatch("[01]{2,}", cell):
        fitting = [int(cell, 2), int(cell)]
    if len(fitting) == 1:
        return Bits(every, fitting[0] & every, fitting[0] < 0)
    if not cell:
        hint = 'give it a value, or `-` for "either"'
        raise LifeCircuitError(f"the cell in the column `{name}` is empty", hint=hint)
    if fitting:
        problem = f"could be {fitting[0]} or {fitting[1]}"
        hint = "start it with 0b for binary, or with 0x for hexadecimal"
    elif numbers:
        problem = f"does not fit {width} bit{'s' * (width != 1)}"
        hint = f"a wide column gives its bits in its heading, as in {name}[{max(width, 4)}]"
    else:
        problem = "is not a value"
        hint = 'write 0, 1 or `-` for "either"; start a heading with # to skip its column'
    raise LifeCircuitError(f"`{cell[:60]}` in the column `{name}` {problem}", hint=hint)
