"""Where the clock's pulses should start, so that few wires need detours for their hold times.

No data can overtake a pulse that goes straight to every place from one point. With a RAM there are
several such *hubs*, one after another, and they must stand together.
"""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

import numpy as np

from lifecircuit.layout.db.graph import Graph, Numbers
from lifecircuit.layout.timing.analysis import Timer
from lifecircuit.mapping.network import Role


class Pulses(NamedTuple):
    hubs: Numbers  # the windows of RAMs, and the wait before the registers
    takers: Numbers  # [hub] -> the sampled wires that it serves
    relayed: Numbers  # [wire] -> those that its sink passes a hub's pulse on to


def trace_pulses(timer: Timer, graph: Graph) -> Pulses:
    nodes, clock = timer.network.nodes, timer.network.clock
    takers, relayed = Counter[int](), np.zeros(len(graph.sinks), np.int64)
    for wire in timer.pulses.tolist() if clock and timer.waits else ():
        while nodes[source := graph.sources[wire]].role not in (Role.REGISTER, Role.DELAY):
            wire = graph.inputs[source, 0]
            relayed[wire] += 1
        takers[source] += 1
    return Pulses(np.array([*takers], int), np.array([*takers.values()], int), relayed)
