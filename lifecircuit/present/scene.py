"""What viewers draw over the cells."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from lifecircuit.circuit.edges import open_lanes
from lifecircuit.circuit.model import Compiled, Label, Lane, PlacedPart, Probe
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.library.board import GLIDER_PERIOD, pack, unpack
from lifecircuit.library.catalogue import CUTS, PIXEL, parts
from lifecircuit.library.lamps import lamp_cells
from lifecircuit.library.part import Kind, Part
from lifecircuit.library.screen import PITCH, courses_of
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT, PERIOD, Glider, transform_cells
from lifecircuit.life.pattern import Cell
from lifecircuit.present.regions import Region, find_regions
from lifecircuit.present.shapes import (
    Point,
    body_hull,
    footprint_hull,
    lamp_body,
    lane_ends,
    placed,
)

_MOST_STRETCHES = 2_000_000
_STRETCH_UNITS = PERIOD // GENERATIONS_PER_UNIT  # the distance between a stream's gliders
_LAMP_PROBE_CELLS = 5
_PIXEL_GAP = 3


@dataclass(frozen=True, slots=True)
class LanePiece:
    """A piece of a lane, lit when a glider passes its middle."""

    start: Point
    end: Point
    probe: Probe


@dataclass(frozen=True, slots=True)
class LitLane:
    """A lane in equal stretches. The probe is the first one's; the others' are a glider apart."""

    start: Point
    end: Point
    count: int
    probe: Probe
    signal: str

    def stretches(self) -> Iterator[LanePiece]:
        (left, top), (right, bottom), probe = self.start, self.end, self.probe
        across, down = (right - left) / self.count, (bottom - top) / self.count
        dx, dy = (int(math.copysign(PERIOD // GLIDER_PERIOD, way)) for way in (across, down))
        for n in range(self.count):
            cells = tuple((x + n * dx, y + n * dy) for x, y in probe.cells)
            x, y = left + n * across, top + n * down
            yield LanePiece((x, y), (x + across, y + down), Probe(cells, phase=probe.phase))


@dataclass(frozen=True, slots=True)
class PartOutline:
    points: tuple[Point, ...]
    part: PlacedPart


@dataclass(frozen=True, slots=True)
class Glow:
    """The body of a lamp."""

    points: tuple[Point, ...]
    probe: Probe


@dataclass(frozen=True, slots=True)
class Terminal:
    """One bit of a port. An input has no probe."""

    port: str
    bit: int
    name: str
    centre: Point
    probe: Probe | None


@dataclass(frozen=True)
class Scene:
    beams: tuple[LitLane, ...] = ()
    outlines: tuple[PartOutline, ...] = ()
    glows: tuple[Glow, ...] = ()
    terminals: tuple[Terminal, ...] = ()
    labels: tuple[Label, ...] = ()
    lettered: bool = False  # whether the cells spell out the labels themselves
    lane_labels: tuple[Label, ...] = ()  # of open lanes, which no lettering names
    regions: tuple[Region, ...] = ()

    @cached_property
    def stretches(self) -> tuple[LanePiece, ...]:
        if sum(beam.count for beam in self.beams) > _MOST_STRETCHES:
            raise LifeCircuitError("the circuit has too many lanes to draw", hint="use --plain")
        return tuple(stretch for beam in self.beams for stretch in beam.stretches())

    @property
    def probes(self) -> list[Probe]:
        outputs = [terminal.probe for terminal in self.terminals if terminal.probe]
        return outputs + [glow.probe for glow in self.glows] + [s.probe for s in self.stretches]


def build_scene(compiled: Compiled) -> Scene:
    blueprint = compiled.blueprint
    known = [(place, parts()[place.name]) for place in blueprint.parts if place.name in parts()]
    lamps = [(place, part) for place, part in known if part.kind is Kind.LAMP]
    glows = tuple(_glow(place, part) for place, part in lamps if part.name not in CUTS)
    glows += tuple(_pixel(place, part) for place, part in lamps if part.name == PIXEL)
    return Scene(
        tuple(_beam(lane) for lane in blueprint.lanes if lane.length > 0),
        tuple(PartOutline(placed(footprint_hull(part), place), place) for place, part in known),
        glows,
        terminals(compiled),
        port_labels(compiled),
        lettered=bool(glows and blueprint.labels),
        lane_labels=tuple(
            Label(lane.label, *lane.glider[0]) for lane in open_lanes(compiled.ports) if glows
        ),
        regions=find_regions(compiled),
    )


def terminals(compiled: Compiled) -> tuple[Terminal, ...]:
    ports = compiled.ports

    def bus(port: str, bits: Sequence[tuple[tuple[Cell, ...], Probe | None]]) -> Iterator[Terminal]:
        for bit, (cells, probe) in enumerate(bits):
            if cells:
                x, y = (np.mean(cells, axis=0) + 0.5).round(1).tolist()
                yield Terminal(port, bit, f"{port}[{bit}]" if bits[1:] else port, (x, y), probe)

    buses = [bus(port, [(bit.toggle, None) for bit in bits]) for port, bits in ports.inputs.items()]
    for port, bits in ports.outputs.items():  # a pulse is marked where it leaves
        places = ports.exits[port].gliders if port in ports.exits else [bit.cells for bit in bits]
        buses.append(bus(port, list(zip(places, bits, strict=True))))
    return tuple(terminal for bits in buses for terminal in bits)


def port_labels(compiled: Compiled) -> tuple[Label, ...]:
    return compiled.blueprint.labels or tuple(
        Label(terminal.name, *map(math.floor, terminal.centre)) for terminal in terminals(compiled)
    )


def _beam(lane: Lane) -> LitLane:
    count = max(round(lane.length / _STRETCH_UNITS), 1)
    middle = lane.start.ahead((lane.length - (count - 1) * _STRETCH_UNITS) // 2)
    generation = middle.time - middle.time % GLIDER_PERIOD  # few phases are quick to read
    probe = Probe(_glider_cells(middle, generation), phase=generation % PERIOD)
    return LitLane(*lane_ends(lane), count, probe, lane.signal)


def _glider_cells(glider: Glider, generation: int) -> tuple[Cell, ...]:
    dx, odd = divmod(glider.i + glider.j, 2)
    dy = dx - glider.j
    shape = _glider_shape(Glider(glider.heading, odd, 0, glider.time - generation))
    return tuple((x + dx, y + dy) for x, y in shape)


@cache
def _glider_shape(glider: Glider) -> list[Cell]:
    return glider.cells().tolist()


def _pixel(place: PlacedPart, piece: Part) -> Glow:
    """A square, which is lit while the spaceships of a slot are in it."""
    lit = courses_of(piece)[0][(-place.time - piece.busy[0]) % PERIOD]
    cells = transform_cells(unpack(lit)[:_LAMP_PROBE_CELLS], place.symmetry, place.x, place.y)
    cut, reach = CUTS[PIXEL], PITCH // 2
    left, right = cut.start + _PIXEL_GAP, cut.stop - _PIXEL_GAP
    top, bottom = _PIXEL_GAP - reach, reach - _PIXEL_GAP
    square = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    return Glow(placed(square, place), Probe(tuple(map(tuple, cells.tolist()))))


def _glow(place: PlacedPart, lamp: Part) -> Glow:
    body = lamp_body(lamp)
    shining = unpack(pack(lamp_cells(lamp, True, -place.time)) & body)[:_LAMP_PROBE_CELLS]
    cells = transform_cells(shining, place.symmetry, place.x, place.y)
    return Glow(placed(body_hull(lamp), place), Probe(tuple(map(tuple, cells.tolist()))))
