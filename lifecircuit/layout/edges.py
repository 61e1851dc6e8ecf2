"""Open lanes: their rigs stand outside the box, behind a wall that keeps wires from their way."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from lifecircuit.circuit.edges import OUTWARDS, way_of
from lifecircuit.layout.db.catalogue import Catalogue
from lifecircuit.layout.db.records import BAND, BIN_SHIFT
from lifecircuit.layout.db.scale import NEAR
from lifecircuit.layout.panel import Fixture, Panel
from lifecircuit.library.block import Block
from lifecircuit.library.rigs import catcher, feeder
from lifecircuit.life.gliders import SYMMETRIES
from lifecircuit.life.pattern import Box
from lifecircuit.mapping.network import Network, Opening

PITCH = 48  # cells between neighbouring lanes, the same in every pattern so that buses join
_HALF_TURN = SYMMETRIES.index((-1, 0, 0, -1))  # the symmetry that heads a rig north-west
_RUNS = {feeder(): 30, catcher(): 64}  # units of lane that bring a rig's port to the box
_OUTSIDE = 28  # cells from the box to an entry or a probe
_BRICK = 1 << BIN_SHIFT


class Edges:
    def __init__(self, network: Network) -> None:
        self._sides: dict[str, list[tuple[Opening, int]]] = {}
        for opening in network.openings:
            lanes = self._sides.setdefault(opening.side, [])
            lanes += [(opening, bit) for bit in range(len(opening.nodes))]
        self.nodes = {node for opening in network.openings for node in opening.nodes}

    def least(self, *sides: str) -> int:
        return max(PITCH * len(self._sides.get(side, ())) for side in sides)

    @staticmethod
    def add(catalogue: Catalogue, block: Block, symmetry: int) -> range:
        """Every lane's glider has the same shape at whole slots, so any two lanes can be joined."""
        return catalogue.add_pinned(block, symmetry, 0, [_RUNS[block]])

    def attach(self, panel: Panel, width: int, height: int) -> Panel:
        """Add the rigs to the panel of a core of this size, amid each side."""
        room = {side: NEAR * sum(OUTWARDS[side]) for side in self._sides}  # for wires to turn
        box = panel.box._replace(**{side: getattr(panel.box, side) + room[side] for side in room})
        for side, lanes in self._sides.items():
            upright, outwards = side in ("left", "right"), sum(OUTWARDS[side])
            edge, length = getattr(box, side), height if upright else width
            for rank, (opening, bit) in enumerate(lanes):
                way = way_of(side, opening.is_input)
                across = edge + outwards * _OUTSIDE
                along = (length + PITCH * (2 * rank + 1 - len(lanes))) // 2 + outwards * _OUTSIDE
                x, y = (across, along) if upright else (along, across)
                block = feeder() if opening.is_input else catcher()
                panel.fixtures[opening.nodes[bit]] = Fixture(block, _HALF_TURN * (way < 0), x, y)
            panel.walls += wall(box, side)
        return replace(panel, box=box)


def wall(box: Box, side: str) -> Iterator[tuple[int, int, int, int]]:
    """Obstacles as thick as a lane, and as far beyond one side of a box."""
    upright = side in ("left", "right")
    edge = getattr(box, side)
    across = edge + BAND if sum(OUTWARDS[side]) > 0 else edge - 2 * BAND + 1
    low, high = (box.top, box.bottom) if upright else (box.left, box.right)
    for along in range(low - _BRICK, high + _BRICK, _BRICK):
        yield (across, along, BAND, _BRICK) if upright else (along, across, _BRICK, BAND)
