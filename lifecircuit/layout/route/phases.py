"""Chooses when the first bit of each word passes, against the clock and the inputs.

All nodes of a tree of framed wires may number their slots later together, and no cell changes.
But a word that just misses its first slot waits for a whole frame.
"""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from lifecircuit.layout.db.scale import SAMPLES
from lifecircuit.layout.route.numbering import Numbering
from lifecircuit.layout.route.router import Router
from lifecircuit.layout.timing.analysis import Timer
from lifecircuit.life.gliders import PERIOD
from lifecircuit.mapping.network import Role

_CRITICAL = 0.1  # the least flow through a tree whose phase is worth a search


class Phases:
    """The trees in `taken` are numbered to suit their delay lines instead."""

    def __init__(self, router: Router, numbering: Numbering, taken: Collection[int]) -> None:
        layout = self._layout = router.layout
        self._router, self._numbering = router, numbering
        # Loops keep their numbering too beside a screen, or the padding of its data would change.
        kept = Role.LOOP if layout.network.screen else None
        nodes = enumerate(layout.network.nodes)
        sampling = (n for n, node in nodes if node.samples or node.role is kept)
        trees = {int(numbering.trees[node]) for node in sampling}.difference(taken)
        self.slots = dict.fromkeys(sorted(trees), 0)  # the first of each tree's least node

    def restore(self) -> None:
        """A node that is laid again takes any numbering, and its tree follows."""
        if self.slots:
            roots, later = [*self.slots], np.zeros(len(self._numbering.trees), np.int64)
            later[roots] = [*self.slots.values()] - self._layout.spots["time"][roots] // PERIOD
            self._router.postpone(later[self._numbering.trees])

    def align(self, timer: Timer) -> None:
        """Give each critical tree its best phase, with a margin for wires that will yet change."""
        if not self.slots:
            return
        layout, frame = self._layout, self._layout.network.frame
        flows, sinks = timer.measure(layout).flows()[0], self._numbering.trees[layout.graph.sinks]
        phases = range(0, frame, -(-frame // (2 * SAMPLES)))
        for tree in (tree for tree in self.slots if flows[sinks == tree].max() > _CRITICAL):
            needs = []
            for self.slots[tree] in phases:
                self.restore()
                needs.append(timer.measure(layout).least_period())
            wary = np.maximum(needs, np.maximum(np.roll(needs, 1), np.roll(needs, -1)))
            self.slots[tree] = phases[int(np.argmin(wary + needs))]
            self.restore()
