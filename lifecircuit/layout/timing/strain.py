"""A loop has only so many slots, and its delay line can make up for no more wire than that."""

from __future__ import annotations

import networkx as nx
import numpy as np

from lifecircuit.layout.db.graph import Reals
from lifecircuit.life.gliders import PERIOD
from lifecircuit.mapping.network import EXACT_FRAME, Network

_SHARE = 0.62  # of its line's slots that a loop's wires may take; the rest is for folds and detours
_MOST_STRAIN = 12.0


class Strain:
    """Weights that grow on the wires of a loop for as long as they are too long."""

    def __init__(self, network: Network) -> None:
        ends = {
            index: (wire.source, wire.sink)
            for index, wire in enumerate(network.wires)
            if wire.frame == EXACT_FRAME
        }
        loops = [
            n for n in nx.strongly_connected_components(nx.DiGraph([*ends.values()])) if len(n) > 1
        ]
        numbers = {node: number for number, nodes in enumerate(loops) for node in nodes}
        inside = {
            w: numbers[a] for w, (a, b) in ends.items() if numbers.get(a, -1) == numbers.get(b)
        }
        self._wires, self._loops = np.array([*inside.items()], int).reshape(-1, 2).T
        slots = np.array([sum(network.nodes[node].slots for node in nodes) for nodes in loops])
        self._allowed = np.where(slots > 0, _SHARE * PERIOD * slots, np.inf)
        self._strains, self.weights = np.zeros(len(loops)), np.zeros(len(network.wires))

    def update(self, flights: Reals) -> None:
        taken = np.bincount(self._loops, flights[self._wires], len(self._allowed))
        self._strains = np.clip(self._strains + taken / self._allowed - 1, 0, _MOST_STRAIN)
        self.weights[self._wires] = self._strains[self._loops]
