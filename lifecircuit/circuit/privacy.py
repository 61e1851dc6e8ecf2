"""Taking the lines of its source out of a compiled pattern."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import Any

from lifecircuit.circuit.model import Compiled
from lifecircuit.diagnostics import Span


def without_source_lines(compiled: Compiled) -> Compiled:
    """Each position keeps its file's name and its line number, and loses its text."""

    @cache
    def blank(span: Span) -> Span:
        return replace(span, text="")

    def each(items: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(replace(item, span=blank(item.span)) if item.span else item for item in items)

    netlist, blueprint = compiled.netlist, compiled.blueprint
    path = tuple((blank(span), time) for span, time in blueprint.critical_path)
    return replace(
        compiled,
        netlist=replace(
            netlist,
            nodes=each(netlist.nodes),
            registers=each(netlist.registers),
            memories=each(netlist.memories),
        ),
        blueprint=replace(blueprint, parts=each(blueprint.parts), critical_path=path),
    )
