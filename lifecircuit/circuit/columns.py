"""The blueprint as a JSON value, with its parts and lanes in columns of small numbers.

A wire is listed from end to end, so each part lies on a diagonal from the one before it, and each
lane starts about where and when the one before it ended. Such differences compress well.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, TypeVar

from msgspec import Meta

from lifecircuit.circuit.model import Blueprint, Label, Lane, Owner, PlacedPart
from lifecircuit.diagnostics import Span
from lifecircuit.life.gliders import HEADING_STEPS, PERIOD, SYMMETRIES, Glider
from lifecircuit.netlist.operations import SerialParts
from lifecircuit.netlist.quoting import quotable
from lifecircuit.schemas import LARGEST, Count, Number, Record, checked, plain, recast

T = TypeVar("T")
_ORIGIN = Glider(0, 0, 0, 0)
_COLUMNS = 7  # of the parts, and of the lanes
_Columns = Annotated[list[list[Number]], Meta(max_length=_COLUMNS)]


class _Blueprint(Record):
    parts: _Columns
    lanes: _Columns
    labels: list[tuple[str, Number, Number]]
    critical_path: list[tuple[Count, Number]]
    spans: list[tuple[str, Count, Count, str]]
    instances: list[str]  # one for each span
    owned: list[Count]  # for each part, its owner counted from 1, or 0
    owners: list[tuple[str, str]]
    words: list[str]  # the names that the columns give by number
    critical_route: tuple[tuple[Number, Number, Number], ...] = ()
    critical_rest: tuple[tuple[str, Number], ...] = ()
    start: str = ""
    serial: SerialParts | None = None


def encode_blueprint(blueprint: Blueprint) -> dict[str, Any]:
    words: dict[str, int] = {}
    spans: dict[Span, int] = {}
    owners: dict[Owner | None, int] = {None: 0}

    def word(text: str) -> int:
        return words.setdefault(text, len(words))

    def place(span: Span) -> int:
        return spans.setdefault(span, len(spans))

    def parts() -> Iterator[tuple[int, ...]]:
        left = top = 0
        for p in blueprint.parts:
            dx, dy, left, top = p.x - left, p.y - top, p.x, p.y
            at = place(p.span) + 1 if p.span else 0
            yield word(p.name), p.symmetry, dx + dy, dx - dy, p.time, word(p.role), at

    def lanes() -> Iterator[tuple[int, ...]]:
        end = _ORIGIN
        for lane in blueprint.lanes:
            start = lane.start
            slots, delay = start.time // PERIOD, (start.time - end.time) % PERIOD
            di, dj = start.i - end.i, start.j - end.j
            yield start.heading, di, dj, slots, delay, lane.length, word(lane.signal)
            end = start.ahead(lane.length)

    stored = recast(
        blueprint,
        _Blueprint,
        parts=[[*map(int, column)] for column in zip(*parts(), strict=True)],
        lanes=[[*map(int, column)] for column in zip(*lanes(), strict=True)],
        labels=[(label.text, label.x, label.y) for label in blueprint.labels],
        critical_path=[(place(span), time) for span, time in blueprint.critical_path],
        spans=[(s.file, s.line, s.column, s.text) for s in map(quotable, spans)],
        instances=[span.instance for span in spans],
        owned=[owners.setdefault(part.owner, len(owners)) for part in blueprint.parts],
        owners=[(owner.kind, owner.name) for owner in owners if owner],
        words=list(words),
    )
    return plain(stored)


def decode_blueprint(data: Any) -> Blueprint:
    """Undo `encode_blueprint`. Raises ValueError on any fault."""
    stored = checked(data, _Blueprint)
    words = stored.words
    spans = [
        replace(Span(*row), instance=name)
        for row, name in _together(stored.spans, stored.instances)
    ]
    named = [{"kind": kind, "name": name} for kind, name in stored.owners]
    places, owners = [None, *spans], [None, *checked(named, list[Owner])]

    def parts() -> Iterator[PlacedPart]:
        x = y = 0
        rows = _together(*_whole(stored.parts), stored.owned)
        for name, symmetry, along, across, time, role, at, owner in rows:
            x, y = x + (along + across) // 2, y + (along - across) // 2
            _check_place(x, y)
            _at(SYMMETRIES, symmetry)
            extras = _at(words, role), _at(places, at), _at(owners, owner)
            yield PlacedPart(_at(words, name), symmetry, x, y, time, *extras)

    def lanes() -> Iterator[Lane]:
        end = _ORIGIN
        for heading, di, dj, slots, delay, length, signal in _together(*_whole(stored.lanes)):
            _at(HEADING_STEPS, heading)
            time = slots * PERIOD + (end.time + delay) % PERIOD
            start = Glider(heading, end.i + di, end.j + dj, time)
            _check_place(start.i, start.j)
            yield Lane(start, length, _at(words, signal))
            end = start.ahead(length)

    return recast(
        stored,
        Blueprint,
        parts=tuple(parts()),
        lanes=tuple(lanes()),
        labels=tuple(Label(*row) for row in stored.labels),
        critical_path=tuple((_at(spans, at), time) for at, time in stored.critical_path),
    )


def _whole(columns: list[list[int]]) -> list[list[int]]:
    return columns + [[]] * (_COLUMNS - len(columns))


def _together(*columns: Sequence[Any]) -> Iterator[tuple[Any, ...]]:
    if len(set(map(len, columns))) > 1:
        raise ValueError("the columns differ in length")
    return zip(*columns, strict=True)


def _at(table: Sequence[T], index: int) -> T:
    if not 0 <= index < len(table):
        raise ValueError("a number is out of range")
    return table[index]


def _check_place(x: int, y: int) -> None:
    if not (-LARGEST <= x <= LARGEST and -LARGEST <= y <= LARGEST):
        raise ValueError("a coordinate is out of range")
