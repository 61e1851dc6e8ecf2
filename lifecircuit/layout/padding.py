"""Sizes the delay lines that keep streams in step, from trial placements.

The router can stretch a line only by half, and the placer leaves room only for its nominal length.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from math import ceil

import numpy as np

from lifecircuit.layout.db.scale import DETOURS, SPARE
from lifecircuit.layout.place.placer import Placement, Placer
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT, PERIOD
from lifecircuit.mapping.network import EXACT_FRAME, Network

_TRIALS = 3
# The slots of a line that its stage does not need; and as many again for the placer alone, since a
# line that grows into its neighbours upsets its stage.
_ROOM = 2 * SPARE


def size_lines(network: Network, placer: Callable[[], Placer]) -> None:
    """Each trial starts from the places of the last, and so do all later placements."""
    for _ in range(_TRIALS if network.stages else 0):
        trial = placer()
        placement = trial.place(0)
        _fit(network, trial, placement)
        network.hints = {node: (u, v) for node, (u, v) in enumerate(placement.points().tolist())}


def _fit(network: Network, placer: Placer, placement: Placement) -> None:
    graph, nodes = placement.graph, network.nodes
    x, y = (placement.cells[graph.sinks] - placement.cells[graph.sources]).T
    flights = DETOURS * GENERATIONS_PER_UNIT * (np.abs(x + y) + np.abs(x - y))
    stage_of = {line: lines for lines in network.stages for line in lines}

    def through(wire: int) -> float:
        return leaving(int(graph.sources[wire])) + float(flights[wire]) / PERIOD

    def unpadded(line: int) -> float:
        return through(graph.inputs[line, 0]) + float(flights[graph.outputs[line, 0]]) / PERIOD

    @cache
    def leaving(node: int) -> float:
        wires = [w for w in nodes[node].inputs if network.wires[w].frame == EXACT_FRAME]
        if node in network.abreast or not wires:
            return 0.0
        if node in stage_of:
            return through(wires[0]) + nodes[node].slots - _ROOM
        return max(map(through, wires))

    for lines in network.stages:
        latest = max(map(unpadded, lines))
        for line in lines:
            nodes[line].slots = 2 * _ROOM + ceil(latest - unpadded(line))
    if catching := network.catching:
        timing = placer.timer.estimate(graph, flights, placer.delays)
        waits = -timing.free_launch() - timing.arrival(graph.inputs[catching.wait, 0]) / PERIOD
        nodes[catching.wait].slots = 2 * _ROOM + max(ceil(waits), 0)
