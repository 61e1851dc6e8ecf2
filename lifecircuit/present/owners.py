"""The piece of the design that each placed part belongs to."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lifecircuit.circuit.model import Compiled, Owner, PlacedPart
from lifecircuit.diagnostics import Span
from lifecircuit.netlist.nodes import Netlist

_CLOCK = Owner("clock", "clock")
_STATE_ROLE = re.compile(r"(register|memory) (.+?)(?:\[\d+\])?", re.DOTALL)
_PANEL_ROLES = ("lamp ", "input ")

Line = tuple[str, int, str]


def owners_of(compiled: Compiled) -> list[Owner | None]:
    """One for each part. Where the blueprint names none, roles and source positions tell."""
    parts = compiled.blueprint.parts
    stated = any(part.owner for part in parts)
    roms = dict(_rom_lines(compiled.netlist))
    # Wiring has no role, but it has the position of the register or memory that it serves.
    by_span = {} if stated else {p.span: owner for p in parts if (owner := _by_role(p))}

    def owner_of(part: PlacedPart) -> Owner | None:
        span = part.span
        if part.role.startswith(_PANEL_ROLES):
            return None
        if part.owner and part.owner.kind != "instance":
            return part.owner
        if span and _line(span) in roms:
            return roms[_line(span)]
        if stated:
            return part.owner
        inside = Owner("instance", span.instance) if span and span.instance else None
        return _by_role(part) or (span and by_span.get(span)) or inside

    return [owner_of(part) for part in parts]


def _by_role(part: PlacedPart) -> Owner | None:
    if found := _STATE_ROLE.fullmatch(part.role):
        return Owner("register" if found[1] == "register" else "memory", found[2])
    return _CLOCK if part.role == "clock" else None


def _rom_lines(netlist: Netlist) -> Iterator[tuple[Line, Owner]]:
    """A ROM may become plain gates, at the lines that read it. Take those that do nothing else."""
    readers = {
        node: Owner("memory", memory.name)
        for memory in netlist.memories
        if not memory.writes
        for port in memory.reads
        for node in port.data
    }
    makers: dict[Line, set[Owner | None]] = {}
    for index, node in enumerate(netlist.nodes if readers else ()):
        if node.span and node.inputs:
            makers.setdefault(_line(node.span), set()).add(readers.get(index))
    for line, (owner, *others) in makers.items():
        if owner and not others:
            yield line, owner


def _line(span: Span) -> Line:
    return span.file, span.line, span.instance
