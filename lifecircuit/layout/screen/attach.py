"""Puts a screen to the left of the core. Only its pins are on the router's grid."""

from __future__ import annotations

from math import sqrt

from lifecircuit.layout.db.catalogue import Catalogue
from lifecircuit.layout.panel import Fixture, Panel
from lifecircuit.layout.screen.macro import screen_macro
from lifecircuit.layout.sides import APRON, CLEARANCE, PIN_ROOM, ROOM_OF_PIN, TALLEST, box_of
from lifecircuit.library.block import Block, Delay, Port
from lifecircuit.library.catalogue import PIXEL
from lifecircuit.library.feed import feed
from lifecircuit.library.screen import PITCH
from lifecircuit.life.gliders import PERIOD
from lifecircuit.life.pattern import Cell
from lifecircuit.mapping.network import Network, Screen
from lifecircuit.memory.arrays import NODE_AREA


class ScreenSide:
    """The first node has all the parts, apart from the pins of the address."""

    def __init__(self, network: Network, screen: Screen) -> None:
        self._screen, macro = screen, screen_macro(screen.shape)
        self._box = box_of([*macro.pins, *macro.members])
        self._raster = box_of([member for member in macro.members if member.part == PIXEL])
        self._edge = (self._box.right + 2 * CLEARANCE) // 2 * 2
        first = len(macro.pins) - screen.shape.levels
        groups = [macro.pins[:first], *((pin,) for pin in macro.pins[first:])]
        self._ys = [(self._edge - pins[0].input().j) // 2 * 2 for pins in groups]
        self._blocks = []
        for number, (pins, y) in enumerate(zip(groups, self._ys, strict=True)):
            members = (*(() if number else macro.members), *pins)
            ports = (
                Port(len(members) - len(pins) + pin, 0, pin == 1 and feed().inverted)
                for pin in range(len(pins))
            )
            moved = tuple(member.transformed(0, -self._edge, -y) for member in members)
            self._blocks.append(Block(moved, tuple(ports), (), () if number else (self._delay(),)))
        ys = [self._edge - pin.input().j for pin in macro.pins]
        self._pins = min(ys) - PIN_ROOM, max(ys) + PIN_ROOM
        self._core = NODE_AREA * len(network.nodes)
        tall = min(self._box.height, round(TALLEST * sqrt(self._core)))
        self.span = max(tall, self._pins[1] - self._pins[0])  # the least height of the core

    def least_width(self, height: int) -> int:
        """Of a core that must be so tall. More height would leave room unused below the screen."""
        return round(min(self._core / max(height, self._box.height), sqrt(TALLEST * self._core)))

    def _delay(self) -> Delay:
        """From a strobe's start to the first lap that a probe would read wrongly; and from its end
        until both the probes and the picture show the new word."""
        shape, macro = self._screen.shape, screen_macro(self._screen.shape)
        drawn = PERIOD * (shape.columns + max(map(shape.late, range(shape.rows))) + 1)
        start = macro.pins[0].input().time + PERIOD * shape.lap
        first, last = macro.ends[0].time - PERIOD, max(macro.ends[-1].time + PERIOD, drawn)
        return Delay(0, 1, first - start, last - start)

    def variants(self, catalogue: Catalogue) -> dict[int, range]:
        """Their clocks read 0 at generation 0."""
        found = {}
        for node, block in zip(self._screen.nodes, self._blocks, strict=True):
            gliders = (block.members[port.member].input() for port in block.inputs)
            found[node] = catalogue.add_pins(block, [-g.i - g.j for g in gliders], 0, window=(0, 1))
        return found

    def aprons(self, panel: Panel) -> dict[int, Cell]:
        """For the placer: the middle of the room in front of each node's pins."""
        fixtures = ((node, panel.fixtures[node]) for node in self._screen.nodes)
        return {node: (at.x + APRON, at.y + APRON) for node, at in fixtures}

    def attach(self, panel: Panel, height: int) -> None:
        """Add it to the panel of a core that is so tall."""
        down = max((height - self._box.height) // 2 - self._box.top, -self._pins[0])
        down = min(down, height - self._pins[1]) // 2 * 2
        x = (panel.box.left - CLEARANCE) // 2 * 2
        for node, block, y in zip(self._screen.nodes, self._blocks, self._ys, strict=True):
            panel.fixtures[node] = Fixture(block, 0, x, down + y)
            panel.rooms[node] = ROOM_OF_PIN * len(block.inputs)
        panel.banked.add(0)
        middle = x - self._edge + (self._raster.left + self._raster.right) // 2
        name = self._screen.name
        panel.write(name, middle, down + self._raster.bottom + PITCH, name)
