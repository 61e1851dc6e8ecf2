"""From a network to a layout that is ready to be negotiated: place it, and build its panel."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lifecircuit.layout.db.catalogue import Catalogue
from lifecircuit.layout.db.choices import choose_blocks
from lifecircuit.layout.db.layout import Layout
from lifecircuit.layout.panel import Panel, build_panel, least_width
from lifecircuit.layout.place.placer import Placement, Placer, PlaceSettings
from lifecircuit.layout.timing.analysis import Timer
from lifecircuit.life.pattern import Box, Cell
from lifecircuit.mapping.network import Network, Role
from lifecircuit.netlist.nodes import Display


class Floor:
    """A network with its blocks. Without `displays`, not even empty ones, it has no panel."""

    def __init__(self, network: Network, displays: Sequence[Display] | None) -> None:
        self.network, self._displays, self.timer = network, displays, Timer(network)
        self.catalogue = Catalogue()
        self.choices = choose_blocks(network, self.catalogue)

    def _panel(self, width: int, height: int) -> Panel:
        if self._displays is None:
            return Panel(Box(0, 0, width, height))
        return build_panel(self.network, self._displays, width, height)

    def _pins(self, width: int, height: int) -> dict[int, Cell]:
        return {node: (at.x, at.y) for node, at in self._panel(width, height).fixtures.items()}

    def placer(self, settings: PlaceSettings) -> Placer:
        if self._displays is None:
            return Placer(self.timer, self.catalogue, self.choices, settings)
        width = least_width(self.network, self._displays)
        return Placer(self.timer, self.catalogue, self.choices, settings, self._pins, width)

    def layout(self, placement: Placement) -> tuple[Layout, Panel]:
        panel, catalogue, choices = self._panel(*placement.size), self.catalogue, [*self.choices]
        cells = np.r_[placement.cells.round().astype(int), [[0, 0]]]
        known = {}
        for node, (block, symmetry, *cell) in panel.fixtures.items():
            if (block, symmetry) not in known:
                is_switch = self.network.nodes[node].role is Role.INPUT
                add = catalogue.add_switches if is_switch else catalogue.add
                known[block, symmetry] = add([block], [symmetry])
            choices[node], cells[node] = known[block, symmetry], cell
        choices.append(catalogue.add_obstacles(panel.obstacles()))
        layout = Layout(self.network, placement.graph, catalogue, choices, panel.box)
        layout.nodes["target_u"], layout.nodes["target_v"] = layout.point(*cells.T)
        fixed = [*panel.fixtures, len(cells) - 1]
        layout.nodes["fixed"][fixed], layout.nodes["terminal"][fixed] = True, False
        return layout, panel
