"""Tests that travel with a design, whatever format they were written in."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from lifecircuit.diagnostics import Span
from lifecircuit.netlist.nodes import Netlist


@dataclass(frozen=True, slots=True)
class Step:
    """Set inputs (others keep their values), let them settle, compare, then tick the clock."""

    inputs: Mapping[str, int]
    expected: Mapping[str, int]
    ticks: int = 0
    span: Span | None = None


@dataclass(frozen=True, slots=True)
class Case:
    """Steps that begin with every input 0 and every register at its start value."""

    name: str
    steps: tuple[Step, ...]
    span: Span | None = None
    watched: tuple[str, ...] = ()  # signals to record beside the ports, checked or not


@dataclass(frozen=True, slots=True)
class Design:
    """What a front end returns."""

    netlist: Netlist
    tests: tuple[Case, ...] = ()
