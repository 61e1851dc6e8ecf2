"""The blocks that one design may use, in every orientation, as tables for the kernels."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifecircuit.layout.db import primitives
from lifecircuit.layout.db.claims import (
    Claim,
    claim_of,
    claim_of_diamond,
    claim_of_rectangle,
    entrance,
    exit_of,
    free_run,
)
from lifecircuit.layout.db.records import (
    BAND,
    HALF_BAND,
    LARGEST_SHAPE,
    MOST_PINS,
    MOST_SIDES,
    NEVER,
    Item,
    ShapeRow,
    VariantRow,
)
from lifecircuit.layout.db.structs import Records
from lifecircuit.library.block import Block, Member
from lifecircuit.library.catalogue import parts
from lifecircuit.library.tracing import End, trace
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD, SYMMETRIES, Glider

PROBE_MARGIN = HALF_BAND  # units from the start of an output's lane to the nearest probe
_CELL_COST, _SQUARE_COST = 2.2, 0.45  # of a live cell, and of a cell of a footprint
_TILE = LARGEST_SHAPE - 2 * BAND
_BYPASS = 60  # units
_PROBE_RUNS = (20, 35, 50, 70)
_ALL = range(len(SYMMETRIES))

Piece = tuple[int, int, int, int, int, Claim | int, int]  # as `Item`, but a part names its claim


class Variant(NamedTuple):
    block: Block
    symmetry: int

    def members(self, u: int, v: int, time: int) -> list[Member]:
        x, y = (u + v) // 2, (u - v) // 2
        return [member.transformed(self.symmetry, x, y, time) for member in self.block.members]


class _Geometry(NamedTuple):
    members: list[Member]
    pieces: list[Piece]
    cost: float
    centre: tuple[int, int]
    sides: tuple[int, int]
    area: int = 0


_NO_ROOM = _Geometry([], [], 0.0, (0, 0), (0, 0))


def _lane(start: Glider, length: int) -> Piece:
    end, sign = start.ahead(length), 1 - (start.heading & 2)
    u, v = sorted((start.i, end.i)), sorted((start.j, end.j))
    along, across = (v, u) if start.heading & 1 else (u, v)
    phase = (start.time - PACE * sign * (start.j if start.heading & 1 else start.i)) % PERIOD
    along[0], across[0], across[1] = along[0] + 1, across[0] - HALF_BAND + 1, across[0] + HALF_BAND
    return u[0], u[1], v[0], v[1], 0, ~start.heading, phase


def _part(claim: Claim, x: int, y: int) -> Piece:
    u0, u1, v0, v1 = claim.bounds
    return u0 + x + y, u1 + x + y, v0 + x - y, v1 + x - y, 0, claim, 0


@cache
def _part_cost(name: str) -> float:
    return _CELL_COST * len(parts()[name].cells) + _SQUARE_COST * len(parts()[name].footprint)


@lru_cache(maxsize=1 << 13)
def _geometry(members: tuple[Member, ...], ports: frozenset[End], symmetry: int) -> _Geometry:
    turned = [member.transformed(symmetry) for member in members]
    pieces = [_part(claim_of(*member[:2]), member.x, member.y) for member in turned]
    cost = sum(_part_cost(member.part) for member in members)
    for flight in trace(turned, ports) if len(members) > 1 else ():
        start, length = free_run(turned, flight)
        if length > 0:
            pieces.append(_lane(start, length))
            cost += length
    u0, _, v0, _ = np.min([piece[:4] for piece in pieces], axis=0).tolist()
    _, u1, _, v1 = np.max([piece[:4] for piece in pieces], axis=0).tolist()
    area = sum((piece[1] - piece[0]) * (piece[3] - piece[2]) for piece in pieces)
    centre, sides = ((u0 + u1) // 2, (v0 + v1) // 2), (u1 - u0, v1 - v0)
    return _Geometry(turned, pieces, cost, centre, sides, area)


def _solid(members: Sequence[Member]) -> _Geometry:
    """The rectangle round some parts, as tiles."""
    bounds = np.array([_part(claim_of(*m[:2]), m.x, m.y)[:4] for m in members])
    low, high = bounds[:, ::2].min(axis=0) // 2 * 2, bounds[:, 1::2].max(axis=0) + 1
    counts = (high - low) // _TILE + 1
    tile = -((low - high) // (2 * counts)) * 2
    claim, sides = claim_of_diamond(*tile.tolist()), tile * counts
    corners = (low + tile * np.mgrid[: counts[0], : counts[1]].reshape(2, -1).T).tolist()
    pieces = [_part(claim, (u + v) // 2, (u - v) // 2) for u, v in corners]
    centre = tuple((low + sides // 2).tolist())
    return _Geometry([*members], pieces, 0.0, centre, tuple(sides.tolist()), int(sides.prod()))


def _latencies(block: Block) -> list[float]:
    """Each pin's share of the delays through a block, in units."""
    delays = [delay for delay in block.delays if delay.output < len(block.outputs)]

    def mean(times: list[int]) -> float:
        return sum(times) / PACE / len(times) if times else half

    half = sum(delay.most for delay in delays) / PACE / max(len(delays), 1) / 2
    sides = [[d.most for d in delays if d.input == pin] for pin in range(len(block.inputs))]
    sides += [[d.most for d in delays if d.output == pin] for pin in range(len(block.outputs))]
    return [mean(times) - half for times in sides]


class Catalogue:
    def __init__(self) -> None:
        self.variants: list[Variant] = []
        self.sides: list[tuple[int, int]] = []  # of each variant, along u and v
        self.areas: list[int] = []  # of the rectangles round its items
        self.populations: list[int] = []
        self.extents: list[tuple[int, ...]] = []  # of u + v and u - v, over its live cells
        self._rows: list[tuple[object, ...]] = []
        self._pieces: list[tuple[object, ...]] = []
        self._tables = np.empty(0, Item.dtype), np.empty(0, VariantRow.dtype)
        self._shapes: dict[Claim, int] = {}
        self._delays: list[NDArray[np.float64]] = []
        self.reflectors = len(self.add(primitives.reflectors()))
        self.slow_turns = self.add(primitives.slow_turns())
        self.turns = self.add(primitives.inverters()).stop

    def add(self, blocks: Iterable[Block], symmetries: Sequence[int] = _ALL) -> range:
        first = len(self.variants)
        for block in blocks:
            self._add(block, symmetries)
        return range(first, len(self.variants))

    def add_switches(self, blocks: Iterable[Block], symmetries: Sequence[int] = _ALL) -> range:
        """The eater may come and go only while no glider is inside its claim."""
        first = len(self.variants)
        for block in blocks:
            eater = block.members[block.outputs[0].member]
            enters, leaves = entrance(eater, 0).time - BAND, exit_of(eater, 0).time + BAND
            self._add(block, symmetries, (1 - enters, PERIOD - (leaves - enters)))
        return range(first, len(self.variants))

    def add_solid(self, block: Block) -> range:
        """A block that takes all of a rectangle along u and v, with its ports at the edges."""
        first, count = len(self.variants), len(block.inputs)
        for symmetry in _ALL:
            geometry = _solid(tuple(member.transformed(symmetry) for member in block.members))
            runs = []
            for pin, (member, number, _) in enumerate((*block.inputs, *block.outputs)):
                own = geometry.members[member]
                glider = own.input(number) if pin < count else own.output(number)
                axis, is_rising = glider.heading & 1, (glider.heading < 2) != (pin < count)
                inside = (glider.i, glider.j)[axis] - geometry.centre[axis]
                runs.append(geometry.sides[axis] // 2 + BAND + (-inside if is_rising else inside))
            # No wire can cross it, so its neighbours must leave them a way along it.
            sides = geometry.sides[0] + 2 * _BYPASS, geometry.sides[1] + 2 * _BYPASS
            self.add_pins(block, runs, symmetry, geometry._replace(sides=sides))
        return range(first, len(self.variants))

    def add_pins(
        self, block: Block, runs: Sequence[int], symmetry: int, geometry: _Geometry = _NO_ROOM,
        window: tuple[int, int] = (0, PERIOD),
    ) -> range:  # fmt: skip
        """A block whose parts are not on the grid. Wires meet the lanes of its ports, so many units
        from them."""
        turned = {p.member: block.members[p.member].transformed(symmetry) for p in block.inputs}
        turned |= {p.member: block.members[p.member].transformed(symmetry) for p in block.outputs}
        count, table = len(block.inputs), _delay_table(replace(block, delays=()))
        pieces, ports = [*geometry.pieces], []
        pins = zip((*block.inputs, *block.outputs), runs, _latencies(block), strict=True)
        for pin, ((member, number, inverted), run, share) in enumerate(pins):
            if pin < count:
                start = glider = turned[member].input(number).ahead(-run)
            else:
                glider = turned[member].output(number).ahead(run)
                start = glider.ahead(-BAND)
            pieces.append(_lane(start, BAND))
            ports.append((glider.heading, inverted, glider.i, glider.j, glider.time, share + run))
        for pin, side, *times in block.delays:
            table[:, pin, side] = np.add(times, PACE * (runs[pin] + sum(runs[count + side :][:1])))
        self._append(Variant(block, symmetry), geometry._replace(pieces=pieces), ports, window)
        self._delays.append(table)
        return range(len(self.variants) - 1, len(self.variants))

    def add_outputs(self) -> range:
        """Eaters behind a run of lane, on which the glider is in view at whole slots."""
        first, (block,) = len(self.variants), primitives.eaters(any_polarity=False)
        for run in _PROBE_RUNS:
            latest = -entrance(block.members[0], 0).ahead(PROBE_MARGIN - run).time
            lasts = min(PACE * (run - PROBE_MARGIN - HALF_BAND - 1), PERIOD)
            self._add(block, _ALL, (latest - lasts + 1, lasts), (run,))
        return range(first, len(self.variants))

    def add_pinned(self, block: Block, symmetry: int, time: int, runs: Sequence[int] = ()) -> range:
        """A block whose clock must read 0 at this time, or whole slots from it."""
        self._add(block, [symmetry], (time % PERIOD, 1), runs)
        return range(len(self.variants) - 1, len(self.variants))

    def add_extended(self, block: Block, runs: Sequence[int]) -> range:
        """A block with so many units of straight lane at each of its ports."""
        self._add(block, [0], runs=runs)
        return range(len(self.variants) - 1, len(self.variants))

    def add_obstacles(self, boxes: Iterable[tuple[int, int, int, int]]) -> range:
        """One variant that is only room: rectangles of cells, as x, y, width and height."""
        pieces = [_part(claim_of_rectangle(width, height), x, y) for x, y, width, height in boxes]
        geometry = _NO_ROOM._replace(pieces=pieces)
        self._append(Variant(Block((), (), ()), 0), geometry, [], (0, PERIOD))
        self._delays.append(_delay_table(Block((), (), ())))
        return range(len(self.variants) - 1, len(self.variants))

    def _add(
        self, block: Block, symmetries: Sequence[int], window: tuple[int, int] = (0, PERIOD),
        runs: Sequence[int] = (),
    ) -> None:  # fmt: skip
        latencies, ends = _latencies(block), frozenset(port[:2] for port in block.outputs)
        self._delays += [_delay_table(block)] * len(symmetries)
        for symmetry in symmetries:
            geometry = _geometry(block.members, ends, symmetry)
            members = geometry.members
            gliders = [entrance(members[port.member], port.number) for port in block.inputs]
            gliders += [exit_of(members[port.member], port.number) for port in block.outputs]
            for pin, run in enumerate(runs):
                start = gliders[pin].ahead(-run * (pin < len(block.inputs)))
                gliders[pin] = start if pin < len(block.inputs) else start.ahead(run)
                pieces = [*geometry.pieces, _lane(start, run)]
                geometry = geometry._replace(pieces=pieces, cost=geometry.cost + run)
            pins = zip((*block.inputs, *block.outputs), gliders, latencies, strict=True)
            ports = [(g.heading, p.inverted, g.i, g.j, g.time, share) for p, g, share in pins]
            self._append(Variant(block, symmetry), geometry, ports, window)

    def _append(
        self, variant: Variant, geometry: _Geometry, ports: Sequence[tuple[float, ...]],
        window: tuple[int, int],
    ) -> None:  # fmt: skip
        first = len(self._pieces)
        for *bounds, form, phase in geometry.pieces:
            if isinstance(form, Claim):
                form = self._shapes.setdefault(form, len(self._shapes))
            self._pieces.append((*bounds, form, phase, 0))
        ports = [*ports, *[(0,) * 6] * (MOST_PINS - len(ports))]
        self._rows.append(
            (geometry.cost, first, len(self._pieces), *window, *geometry.centre, ports)
        )
        self.variants.append(variant)
        self.sides.append(geometry.sides)
        self.areas.append(geometry.area)
        self.populations.append(sum(len(parts()[member.part].cells) for member in geometry.members))
        self.extents.append(_extent(geometry.pieces))

    def tables(self) -> tuple[Records, Records, Records]:
        """The shapes, pieces and variants of a `Board`."""
        shapes = np.array([claim.shape for claim in self._shapes], ShapeRow.dtype)
        pieces, variants = self._tables
        if len(variants) < len(self._rows):
            new_pieces = np.array(self._pieces[len(pieces) :], Item.dtype)
            new_variants = np.array(self._rows[len(variants) :], VariantRow.dtype)
            self._tables = (
                np.concatenate([pieces, new_pieces], dtype=Item.dtype),
                np.concatenate([variants, new_variants], dtype=VariantRow.dtype),
            )
        return shapes, *self._tables

    def delays(self) -> NDArray[np.float64]:
        """[variant, least or most, input, output]: generations from one claim's edge to another."""
        return np.array(self._delays)


def _delay_table(block: Block) -> NDArray[np.float64]:
    table = np.full((2, MOST_SIDES, MOST_SIDES), np.inf)
    table[1] = -np.inf
    for delay in block.delays:
        member, number, _ = block.inputs[delay.input]
        reach = claim_of(*block.members[member][:2]).input_reaches[number]
        if delay.output < len(block.outputs):
            member, number, _ = block.outputs[delay.output]
            reach += claim_of(*block.members[member][:2]).output_reaches[number]
        table[:, delay.input, delay.output] = delay.least + PACE * reach, delay.most + PACE * reach
    return table


def _extent(pieces: Sequence[Piece]) -> tuple[int, ...]:
    edges = [
        (
            u + v + claim.extent[0],
            u + v + claim.extent[1],
            u - v + claim.extent[2],
            u - v + claim.extent[3],
        )
        for u, _, v, _, _, claim, _ in pieces
        if isinstance(claim, Claim)
    ]
    left, right, top, bottom = zip(*edges or [(int(NEVER), -int(NEVER)) * 2], strict=True)
    return min(left), max(right), min(top), max(bottom)
