"""The one step that turns the sections of an older file into today's.

Format 1 (version 0.1) has its blueprint in rows, with no owners. Formats 1 and 1.1 (version 0.2)
hold a copy of the inputs' values, which is not read. Fields that they lack have defaults.
"""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from lifecircuit.circuit.columns import encode_blueprint
from lifecircuit.circuit.model import Blueprint, Label, Lane, Owner, PlacedPart
from lifecircuit.diagnostics import Span
from lifecircuit.life.gliders import HEADING_STEPS, Glider
from lifecircuit.schemas import Count, Number, Record, checked

FORMATS = "1", "1.1", "1.2", "1.3"  # the last is the one written
_STATE_ROLE = re.compile(r"(register|memory) (.+?)(?:\[\d+\])?", re.DOTALL)


class _RowBlueprint(Record):
    parts: list[tuple[str, Count, Number, Number, Number, str, Count | None]]
    lanes: list[tuple[Count, Number, Number, Number, Number, str]]
    labels: list[tuple[str, Number, Number]]
    critical_path: list[tuple[Count, Number]]
    spans: list[tuple[str, Count, Count, str]]


def upgraded(section: str, data: Any, version: str) -> Any:
    """Raises ValueError on any fault."""
    if (version, section) == ("1", "blueprint"):
        return encode_blueprint(_from_rows(checked(data, _RowBlueprint)))
    return data


def _from_rows(rows: _RowBlueprint) -> Blueprint:
    if any(heading >= len(HEADING_STEPS) for heading, *_ in rows.lanes):
        raise ValueError("a heading is out of range")
    spans = [Span(*row) for row in rows.spans]
    try:
        parts = [PlacedPart(*p[:6], None if p[6] is None else spans[p[6]]) for p in rows.parts]
        path = tuple((spans[at], time) for at, time in rows.critical_path)
    except IndexError:
        raise ValueError("a source position is missing") from None
    # Wiring has no role, but it has the position of the register or memory that it serves.
    by_span: dict[Span | None, Owner] = {
        part.span: owner for part in parts if part.span and (owner := _by_role(part))
    }
    return Blueprint(
        tuple(replace(p, owner=_by_role(p) or by_span.get(p.span)) for p in parts),
        tuple(Lane(Glider(*row[:4]), *row[4:]) for row in rows.lanes),
        tuple(Label(*row) for row in rows.labels),
        path,
    )


def _by_role(part: PlacedPart) -> Owner | None:
    if found := _STATE_ROLE.fullmatch(part.role):
        return Owner("register" if found[1] == "register" else "memory", found[2])
    return Owner("clock", "clock") if part.role == "clock" else None
