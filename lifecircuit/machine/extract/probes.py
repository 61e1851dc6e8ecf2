"""Find the stream that each probe of the port map watches."""

from __future__ import annotations

from collections import defaultdict
from functools import cache, cached_property
from itertools import product

from lifecircuit.circuit.model import Probe
from lifecircuit.library.board import GLIDER_PERIOD, SIDE
from lifecircuit.library.contract import BAND_WIDTH
from lifecircuit.library.part import Part
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT, PERIOD, Glider, transform_cells
from lifecircuit.life.pattern import Cell, Cells
from lifecircuit.machine.extract.lanes import track
from lifecircuit.machine.extract.sites import Site, TracedLane, Violation


@cache
def _glider_shapes() -> dict[tuple[Cell, ...], tuple[Glider, Cell]]:
    """Each shape from its first cell, with a glider that has it at generation 0, and that cell."""
    shapes = {}
    for heading in range(4):
        for age in range(GLIDER_PERIOD):
            glider = Glider(heading, 0, 0, -age)
            cells = sorted((x, y) for x, y in glider.cells().tolist())
            shapes[_shape(cells)] = glider, cells[0]
    return shapes


def _shape(cells: list[Cell]) -> tuple[Cell, ...]:
    return tuple((x - cells[0][0], y - cells[0][1]) for x, y in cells)


@cache
def _footprint(part: Part, symmetry: int) -> frozenset[Cell]:
    return frozenset((x, y) for x, y in transform_cells(part.footprint, symmetry).tolist())


def _covers(site: Site, cell: Cell) -> bool:
    x, y = site.place
    return (cell[0] - x, cell[1] - y) in _footprint(site.part, site.placed.symmetry)


class ProbeFinder:
    def __init__(self, sites: list[Site], links: list[TracedLane], decoration: Cells):
        self._sites, self._decoration = sites, decoration
        self._lanes: dict[tuple[int, int], list[tuple[int, TracedLane]]] = defaultdict(list)
        for link in links:
            lane, start = track(link.glider)
            self._lanes[lane].append((start, link))

    def find(self, probe: Probe, label: str) -> tuple[TracedLane, int] | None:
        """The lane, and the slots since its source sent the glider; None if always dead."""
        cells = sorted(probe.cells)
        if match := _glider_shapes().get(_shape(cells)):
            model, (x, y) = match
            seen = model.transformed(0, cells[0][0] - x, cells[0][1] - y)
            lane, along = track(seen)
            phase = probe.phase % PERIOD
            for start, link in self._lanes.get(lane, ()):
                age = link.glider.time + GENERATIONS_PER_UNIT * (along - start) - seen.time
                slots, late = divmod(age - phase, PERIOD)
                # A cell that no part reaches is alive only within a free glider: so, this one.
                if not late and age in link.window and self._is_clear(cells, link):
                    return link, slots
            # The gliders of a single other lane never have these five cells.
            over = {other for cell in cells for other in self._lanes_over(cell)}
            if len(over) == 1 and lane not in over and all(map(self._is_bare, cells)):
                return None
        if any(self._is_bare(cell) and not self._lanes_over(cell) for cell in cells):
            return None
        place = cells[0] if cells else None
        raise Violation(f"the probe of `{label}` at {place} is not a free glider on a lane", place)

    def _is_clear(self, cells: list[Cell], link: TracedLane) -> bool:
        ends = [link.source, link.sink, *link.passes]
        for switch in (end for end in tuple(ends) if end.bit):
            ends += [switch.inputs[0].source, switch.outputs[0].sink]
        return any(not any(_covers(end, cell) for end in ends) for cell in cells)

    def _lanes_over(self, cell: Cell) -> set[tuple[int, int]]:
        u, v, lanes = cell[0] + cell[1], cell[0] - cell[1], set()
        for heading in range(4):
            for offset in (-2, -1, 0, 1):  # a glider's cells lie on the middle of its band
                lane, along = track(Glider(heading, u + offset, v + offset, 0))
                reach = BAND_WIDTH // 2
                for start, link in self._lanes.get(lane, ()):
                    if start - reach <= along <= start + link.length + reach:
                        lanes.add(lane)
        return lanes

    @cached_property
    def _still(self) -> set[Cell]:
        return {(x, y) for x, y in self._decoration.tolist()}

    @cached_property
    def _squares(self) -> dict[Cell, list[Site]]:
        squares = defaultdict(list)
        for site in self._sites:
            squares[site.placed.x // SIDE, site.placed.y // SIDE].append(site)
        return squares

    def _is_bare(self, cell: Cell) -> bool:
        around = product(*({(at - SIDE // 2) // SIDE, (at + SIDE // 2) // SIDE} for at in cell))
        near = (site for x, y in around for site in self._squares.get((x, y), ()))
        return cell not in self._still and not any(_covers(site, cell) for site in near)
