"""Parts in their places, as the blueprint and the port map claim them to be."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from lifecircuit.circuit.model import Compiled, PlacedPart, Switch
from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.library.catalogue import parts
from lifecircuit.library.part import CHANNELS, SPACING, Kind, Part
from lifecircuit.life.gliders import PERIOD, SYMMETRIES, Glider, transform_cells
from lifecircuit.life.pattern import Cell, as_cells
from lifecircuit.machine.extract.stages import (
    PartTimes,
    schedule_of,
    switch_schedule,
    twin_schedule,
)

FARTHEST = 1 << 28  # so that two coordinates, or their sum and difference, fit one integer key


class Violation(LifeCircuitError):
    """A design rule is broken. The message holds the coordinates and the source line."""

    def __init__(self, message: str, place: Cell | None = None, span: Span | None = None):
        super().__init__(f"{message} (from {span})" if span else message, span)
        self.place, self.span = place, span


@dataclass(slots=True, eq=False)
class Site:
    schedule: PartTimes
    placed: PlacedPart
    bit: tuple[str, int] | None = None  # for a switch, the input that it belongs to
    index: int = 0
    first_twin: int | None = None
    # The generation at which its clock reads 0, for the first slot in which it has yet to act.
    origin: int = 0
    inputs: dict[int, TracedLane] = field(repr=False, default_factory=dict)
    outputs: dict[int, TracedLane] = field(repr=False, default_factory=dict)

    @property
    def part(self) -> Part:
        return self.schedule.part

    @property
    def place(self) -> Cell:
        return self.placed.x, self.placed.y

    @property
    def eldest(self) -> int:
        """The index that stands for it and its twins, if it has any."""
        return self.index if self.first_twin is None else self.first_twin

    def set_clock(self, time: int) -> None:
        acts = self.schedule.acts
        self.origin = (time + acts - 1) % PERIOD + 1 - acts

    def port(self, glider: Glider) -> Glider:
        """Where and when one of the part's own gliders passes, in slot 0."""
        turned, x, y = _turned(glider, self.placed.symmetry), self.placed.x, self.placed.y
        return Glider(turned.heading, turned.i + x + y, turned.j + x - y, turned.time + self.origin)

    def violation(self, fault: str) -> Violation:
        return Violation(f"{self} {fault}", self.place, self.placed.span)

    def __str__(self) -> str:
        if self.bit:
            return f"the switch of `{self.bit[0]}[{self.bit[1]}]` at {self.place}"
        return f"the {self.part.name} at {self.place}"


@dataclass(slots=True, eq=False)
class TracedLane:
    """A traced lane, from an output of one part to an input of another."""

    source: Site
    output: int
    sink: Site
    input: int
    length: int  # in units of u or v
    glider: Glider  # what the source sends in slot 0
    passes: tuple[Site, ...] = ()  # the junctions of other channels that stand on it
    contents: list[bool] = field(default_factory=list)  # as `Feed.contents`

    @property
    def when(self) -> int:
        return self.source.part.outputs[self.output].when

    @property
    def window(self) -> range:
        """The generations in which that glider belongs to the lane."""
        entry = self.sink.origin + self.sink.schedule.entries[self.input]
        leaving = self.source.origin + self.source.schedule.exits[self.output]
        return range(leaving, entry + PERIOD * len(self.contents))

    def __str__(self) -> str:
        return f"the lane from {self.source} to {self.sink}"


@cache
def _turned(glider: Glider, symmetry: int) -> Glider:
    return glider.transformed(symmetry)


def find_sites(compiled: Compiled) -> list[Site]:
    sites = [
        Site(switch_schedule(), _as_eater(switch, f"{name}[{index}]"), (name, index))
        for name, switches in compiled.ports.inputs.items()
        for index, switch in enumerate(switches)
    ]
    switches = {("eater", site.placed.symmetry, site.place) for site in sites}
    library = parts()
    for placed in compiled.blueprint.parts:
        place = placed.x, placed.y
        if placed.name not in library or placed.symmetry not in range(len(SYMMETRIES)):
            raise Violation(f"the library has no part like the one at {place}", place)
        if max(map(abs, place)) > FARTHEST:
            raise Violation(f"the part at {place} is too far out", place)
        if (placed.name, placed.symmetry, place) not in switches:
            sites.append(Site(schedule_of(library[placed.name]), placed))
    for index, site in enumerate(sites):
        site.index = index
        site.set_clock(site.placed.time)
    _find_twins(sites)
    return sites


def _find_twins(sites: list[Site]) -> None:
    """A shared gun or reflector is listed once for each channel of its lane."""
    places = defaultdict(list)
    for site in sites:
        if site.part.shares and site.part.kind is not Kind.JUNCTION:
            places[site.part, site.placed.symmetry, site.place].append(site)
    for twins in places.values():
        first = twins[0]
        if len(twins) > 1 or first.part.kind is Kind.GUN:
            phases = sorted((twin.origin - first.origin) % PERIOD for twin in twins)
            if phases != list(range(0, PERIOD, SPACING)):
                raise first.violation(f"is not listed once for each of {CHANNELS} channels")
            for twin in twins:
                twin.schedule, twin.first_twin = twin_schedule(twin.part), first.index


def _as_eater(switch: Switch, label: str) -> PlacedPart:
    eater = parts()["eater"].cells
    near = all(max(map(abs, cell)) <= FARTHEST for cell in switch.toggle)
    if near and len(switch.toggle) == len(eater):
        toggle = as_cells(switch.toggle)
        for symmetry in range(len(SYMMETRIES)):
            turned = transform_cells(eater, symmetry)
            x, y = (toggle.min(axis=0) - turned.min(axis=0)).tolist()
            if set(map(tuple, (turned + np.array([x, y])).tolist())) == set(switch.toggle):
                return PlacedPart("eater", symmetry, x, y, 0)
    raise Violation(f"the switch of `{label}` is not an eater", next(iter(switch.toggle), None))
