"""The parts and lanes of an encoded blueprint as columns of small numbers, which compress well.

A wire is listed from end to end, so each part lies on a diagonal from the one before it, and each
lane starts about where and when the one before it ended.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from lifecircuit.life.gliders import HEADING_STEPS, PERIOD, Glider

_ORIGIN = Glider(0, 0, 0, 0)
_PART_COLUMNS, _LANE_COLUMNS = 7, 7


def pack(blueprint: dict[str, Any]) -> dict[str, Any]:
    words: dict[str, int] = {}

    def word(text: str) -> int:
        return words.setdefault(text, len(words))

    def parts() -> Iterator[tuple[int, ...]]:
        left = top = 0
        for name, symmetry, x, y, time, role, span in blueprint["parts"]:
            dx, dy, left, top = x - left, y - top, x, y
            yield word(name), symmetry, dx + dy, dx - dy, time, word(role), _from_none(span)

    def lanes() -> Iterator[tuple[int, ...]]:
        end = _ORIGIN
        for heading, i, j, time, length, signal in blueprint["lanes"]:
            slots, delay = time // PERIOD, (time - end.time) % PERIOD
            yield heading, i - end.i, j - end.j, slots, delay, length, word(signal)
            end = Glider(heading, i, j, time).ahead(length)

    columns = {
        "parts": [*map(list, zip(*parts(), strict=True))],
        "lanes": [*map(list, zip(*lanes(), strict=True))],
    }
    return blueprint | columns | {"words": list(words)}


def unpack(packed: Any) -> Any:
    """Undo `pack`. A blueprint of format 1 has no `words`, and is in rows already."""
    if not isinstance(packed, dict) or "words" not in packed:
        return packed

    def word(number: int) -> Any:
        if not isinstance(packed["words"], list) or not 0 <= number < len(packed["words"]):
            raise ValueError("a name is missing")
        return packed["words"][number]

    parts, x, y = [], 0, 0
    for name, symmetry, along, across, time, role, span in _rows(packed, "parts", _PART_COLUMNS):
        x, y = x + (along + across) // 2, y + (along - across) // 2
        parts.append([word(name), symmetry, x, y, time, word(role), span - 1 if span else None])
    lanes, end = [], _ORIGIN
    for heading, di, dj, slots, delay, length, signal in _rows(packed, "lanes", _LANE_COLUMNS):
        if not 0 <= heading < len(HEADING_STEPS):
            raise ValueError("a heading is out of range")
        start = heading, end.i + di, end.j + dj, slots * PERIOD + (end.time + delay) % PERIOD
        lanes.append([*start, length, word(signal)])
        end = Glider(*start).ahead(length)
    return packed | {"parts": parts, "lanes": lanes}


def _from_none(number: int | None) -> int:
    return 0 if number is None else number + 1


def _rows(packed: dict[str, Any], key: str, width: int) -> Iterator[tuple[int, ...]]:
    columns = packed.get(key)
    if not isinstance(columns, list) or len(columns) not in (0, width):
        raise ValueError(f"the columns of {key} are missing")
    for column in columns:
        if not isinstance(column, list) or set(map(type, column)) != {int}:
            raise ValueError(f"a column of {key} holds something other than numbers")
        if len(column) != len(columns[0]):
            raise ValueError(f"the columns of {key} differ in length")
    return zip(*columns, strict=True)
