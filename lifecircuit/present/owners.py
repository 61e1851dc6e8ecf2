"""The piece of the design that each placed part belongs to."""

from __future__ import annotations

from collections.abc import Iterator

from lifecircuit.circuit.model import Compiled, Owner, PlacedPart
from lifecircuit.diagnostics import Span
from lifecircuit.netlist.nodes import Netlist

_PANEL_ROLES = ("lamp ", "input ")

Line = tuple[str, int, str]


def owners_of(compiled: Compiled) -> list[Owner | None]:
    """One for each part. The panel has none, and a ROM of plain gates is still a memory."""
    roms = dict(_rom_lines(compiled.netlist))

    def owner_of(part: PlacedPart) -> Owner | None:
        span = part.span
        if part.role.startswith(_PANEL_ROLES):
            return None
        if part.owner and part.owner.kind != "instance":
            return part.owner
        if span and _line(span) in roms:
            return roms[_line(span)]
        return part.owner

    return [owner_of(part) for part in compiled.blueprint.parts]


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
