"""Open lanes. In memory a pattern has a rig on each; a file has none."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lifecircuit.circuit.model import Compiled, Edge, PortMap
from lifecircuit.library import rigs
from lifecircuit.life.gliders import PERIOD
from lifecircuit.life.pattern import Cell, Cells, Pattern, as_cells, symmetric_difference

OUTWARDS = {"left": (-1, 0), "top": (0, -1), "right": (1, 0), "bottom": (0, 1)}
_DEPTH = 12  # cells on the inner side of an entry or a probe that nothing else comes into
_NEAR = rigs.SLOT_CELLS + 4  # and those that its glider passes in a slot


class OpenLane(NamedTuple):
    name: str
    bit: int
    is_input: bool
    edge: Edge

    @property
    def label(self) -> str:
        return f"{self.name}[{self.bit}]" if len(self.edge.gliders) > 1 else self.name

    @property
    def glider(self) -> tuple[Cell, ...]:
        return self.edge.gliders[self.bit]

    @property
    def way(self) -> int:
        """1 if its gliders fly south-east, and -1 if north-west."""
        return way_of(self.edge.side, self.is_input)

    @property
    def heading(self) -> str:
        return "SE" if self.way > 0 else "NW"

    def placed(self, cells: Cells) -> Cells:
        """Cells of a rig, moved to this lane."""
        return self.way * (cells + (self.way * as_cells(self.glider)).min(axis=0))


def way_of(side: str, is_input: bool) -> int:
    return sum(OUTWARDS[side]) * (-1 if is_input else 1)


def open_lanes(ports: PortMap) -> Iterator[OpenLane]:
    for is_input, edges in ((True, ports.entries), (False, ports.exits)):
        for name, edge in edges.items():
            yield from (OpenLane(name, bit, is_input, edge) for bit in range(len(edge.gliders)))


def opened(compiled: Compiled) -> Pattern:
    """The cells as the outside gets them."""
    pattern, lanes = compiled.pattern, list(open_lanes(compiled.ports))
    if not lanes:
        return pattern
    phase, alive = pattern.generation % PERIOD, _outer_cells(pattern.cells, lanes, _NEAR)
    glider, eater = rigs.MARK.cells(phase), rigs.eater_cells(phase, fed=False)
    flips: list[Cells] = []
    for lane in lanes:
        eating = rigs.eater_cells(phase, fed=True)
        if lane.is_input:
            closed = _has(alive, lane.placed(eating))
            flips += map(lane.placed, [rigs.gun_cells(phase), *[eating] * closed])
        elif len(symmetric_difference(eating, eater)) and _has(alive, lane.placed(eating)):
            flips += map(lane.placed, (eating, glider))
        else:
            flips.append(lane.placed(eater))
    return replace(pattern, cells=symmetric_difference(pattern.cells, *flips))


def sealed(pattern: Pattern, ports: PortMap, any_fed: bool = False) -> Pattern | None:
    """Undo `opened`, and drop the gliders that have left. None if other cells are in the way."""
    lanes = list(open_lanes(ports))
    if not lanes:
        return pattern
    phase, alive = pattern.generation % PERIOD, _outer_cells(pattern.cells, lanes, _NEAR)
    glider, eater = rigs.MARK.cells(phase), rigs.eater_cells(phase, fed=False)
    eating = rigs.eater_cells(phase, fed=True)
    signs = [rigs.gun_cells(phase)] if lanes[0].is_input else [eater, eating]
    if any(_has(alive, lanes[0].placed(cells)) for cells in signs):
        return pattern  # a bundle for Golly keeps its rigs
    flips: list[Cells] = []
    strangers = _outer_cells(pattern.cells, lanes, _DEPTH)
    for lane in lanes:
        is_on = _has(alive, lane.placed(glider))
        if lane.is_input:
            if is_on and not (any_fed or lane.edge.fed >> lane.bit & 1):
                return None  # one glider, which a rig would turn into a stream
            flips += map(lane.placed, [rigs.gun_cells(phase), *[eating] * (not is_on)])
        else:
            flips += map(lane.placed, (eating, glider) if is_on else (eater,))
        for slots, cells in _gliders_on(lane, glider, strangers).items():
            if slots < 0 and lane.is_input:
                return None
            strangers -= cells
            flips += [as_cells(list(cells))] * (slots > 0 and not lane.is_input)
    return (
        None if strangers else replace(pattern, cells=symmetric_difference(pattern.cells, *flips))
    )


def _has(alive: set[Cell], cells: Cells) -> bool:
    return alive.issuperset(map(tuple, cells.tolist()))


def _outer_cells(cells: Cells, lanes: list[OpenLane], depth: int) -> set[Cell]:
    """Those beyond the entries and probes of any side, or less than so far within them."""
    outer = np.zeros(len(cells), bool)
    for side in {lane.edge.side for lane in lanes}:
        marks = as_cells([c for lane in lanes if lane.edge.side == side for c in lane.glider])
        outer |= cells @ OUTWARDS[side] >= (marks @ OUTWARDS[side]).min() - depth
    return {(x, y) for x, y in cells[outer].tolist()}


def _gliders_on(lane: OpenLane, glider: Cells, alive: set[Cell]) -> dict[int, set[Cell]]:
    """The cells that are in step with a lane, by the slots that they are ahead of the mark."""
    shape = {(x, y) for x, y in lane.placed(glider).tolist()}
    step, found = lane.way * rigs.SLOT_CELLS, dict[int, set[Cell]]()
    left = min(shape)[0]
    for x, y in alive:
        slots = round((x - left) / step)
        if (x - slots * step, y - slots * step) in shape:
            found.setdefault(slots, set()).add((x, y))
    return found
