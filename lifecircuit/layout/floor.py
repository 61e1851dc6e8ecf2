"""From a network to a layout that is ready to be negotiated: place it, and build its panel."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import sqrt

import numpy as np

from lifecircuit.layout.db.catalogue import Catalogue
from lifecircuit.layout.db.choices import choose_blocks
from lifecircuit.layout.db.layout import Layout
from lifecircuit.layout.db.scale import NEAR
from lifecircuit.layout.edges import Edges
from lifecircuit.layout.panel import Panel, build_panel, least_height, least_width
from lifecircuit.layout.place.bodies import posed_blocks
from lifecircuit.layout.place.placer import Placement, Placer, PlaceSettings
from lifecircuit.layout.screen.attach import ScreenSide
from lifecircuit.layout.sides import Sides
from lifecircuit.layout.timing.analysis import Timer
from lifecircuit.library.block import Block
from lifecircuit.life.pattern import Box, Cell
from lifecircuit.mapping.network import Network, Role
from lifecircuit.netlist.nodes import Display


class Floor:
    """A network with its blocks. Without `displays`, not even empty ones, it has no panel."""

    def __init__(self, network: Network, displays: Sequence[Display] | None) -> None:
        self.network, self._displays, self.timer = network, displays, Timer(network)
        self.catalogue = Catalogue()
        self.choices = choose_blocks(network, self.catalogue)
        self._least_width = 0 if displays is None else least_width(network, displays)
        self._edges = Edges(network)
        self._least_width = max(self._least_width, self._edges.least("top", "bottom"))
        rim = 0
        if displays is not None and any(node.is_beside for node in network.nodes):
            height = least_height(network, displays)
            rim = build_panel(network, displays, self._least_width, height).box.height - height
        self._sides = Sides(network, self._least_width, rim)
        self._least_width = max(self._least_width, self._sides.least_width)
        self._screen = ScreenSide(network, network.screen) if network.screen else None
        if self._screen:
            self._least_width = max(self._least_width, self._screen.least_width(self._sides.span))
        beside = self._sides.variants(self.catalogue)
        beside |= self._screen.variants(self.catalogue) if self._screen else {}
        self._beside = set(beside)
        for node, choice in beside.items():
            self.choices[node] = choice

    @property
    def is_plain(self) -> bool:
        """Whether nothing but banks stands round the core."""
        return self._displays is None and not self._edges.nodes

    def _panel(self, width: int, height: int) -> Panel:
        if self._displays is None:
            panel = Panel(Box(0, 0, width, height))
        else:
            panel = build_panel(self.network, self._displays, width, height)
        if self._screen:
            self._screen.attach(panel, height)
        return self._edges.attach(self._sides.attach(panel, height), width, height)

    def with_height(self, width: int, height: int) -> Panel | None:
        """The panel for another height, if nothing but its lamps and lettering has to move."""
        if self._displays is None or self._sides.span or self._edges.nodes or self.network.screen:
            return None
        fits = height > max(least_height(self.network, self._displays), NEAR)
        return self._panel(width, height) if fits else None

    def _pins(self, width: int, height: int) -> dict[int, Cell]:
        panel = self._panel(width, height)
        aprons = self._sides.aprons(panel) | (self._screen.aprons(panel) if self._screen else {})
        return panel.cells() | aprons

    def placer(self, settings: PlaceSettings) -> Placer:
        pinned = self._displays is not None or self._sides.span or self._edges.nodes
        pins = self._pins if pinned else None
        height = 0 if self._displays is None else least_height(self.network, self._displays)
        height = max(height, self._screen.span if self._screen else 0)
        # A strip between banks is as tall as they are, so more room can only make it wider.
        width = max(self._least_width, round(self._sides.least_width * settings.spread))
        least = width, max(self._sides.span, height, self._edges.least("left", "right"))
        settings = replace(settings, urgency=settings.urgency * self._sides.leverage)
        placer = Placer(self.timer, self.catalogue, self.choices, settings, pins, *least)
        # Above and below banks that are lower than the core, all room is lost.
        placer.aspect = sqrt(self._sides.leverage)
        panel = self._panel(1, 1)
        placer.rooms[list(panel.fixtures)] = [panel.rooms.get(node, 0) for node in panel.fixtures]
        # Paths are measured between centres, but a bank has its centre among its pins.
        placer.delays[[node.is_beside for node in self.network.nodes]] *= 2
        return placer

    def _add(self, node: int, block: Block, symmetry: int) -> range:
        role = self.network.nodes[node].role
        if node in self._edges.nodes:
            return self._edges.add(self.catalogue, block, symmetry)
        add = self.catalogue.add_switches if role is Role.INPUT else self.catalogue.add
        return add([block], [symmetry])

    def layout(self, placement: Placement) -> tuple[Layout, Panel]:
        panel, catalogue, choices = self._panel(*placement.size), self.catalogue, [*self.choices]
        cells = np.r_[placement.cells.round().astype(int), [[0, 0]]]
        known, fixed = {}, [*panel.fixtures, len(cells) - 1]
        posed = placement.cells, placement.symmetries
        for node, choice, place in posed_blocks(self.network, catalogue, self.choices, *posed):
            choices[node], cells[node] = choice, place
            fixed.append(node)
        for node, (block, symmetry, *cell) in panel.fixtures.items():
            cells[node] = cell
            if node not in self._beside:
                if (block, symmetry) not in known:
                    known[block, symmetry] = self._add(node, block, symmetry)
                choices[node] = known[block, symmetry]
        choices.append(catalogue.add_obstacles(panel.obstacles()))
        layout = Layout(self.network, placement.graph, catalogue, choices, panel.box)
        layout.nodes["target_u"], layout.nodes["target_v"] = layout.point(*cells.T)
        layout.nodes["fixed"][fixed], layout.nodes["terminal"][fixed] = True, False
        return layout, panel
