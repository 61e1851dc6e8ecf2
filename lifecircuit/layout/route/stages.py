"""Keeps streams in step: the delay lines into each stage are as short as its latest one allows."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from lifecircuit.layout.db.scale import SPARE
from lifecircuit.layout.route.numbering import Numbering
from lifecircuit.layout.route.router import Router
from lifecircuit.layout.timing.analysis import Timer
from lifecircuit.life.gliders import PERIOD


def align_stages(
    router: Router, numbering: Numbering, spare: Callable[[int], int | None], settled: bool
) -> None:
    """Renumber slots, which changes no cell. `spare` tells what a line could then lose."""
    layout, graph = router.layout, router.layout.graph

    def line_up(nodes: Sequence[int], slot: int) -> None:
        for node in nodes:
            late = int(layout.spots["time"][node]) // PERIOD - slot
            router.postpone((numbering.trees == numbering.trees[node]) * -late)

    line_up(layout.network.abreast, 0)
    if catching := layout.network.catching:  # slot 0 is to be the pulse that begins cycle 0
        strobe, room = catching.strobe, spare(catching.wait)
        timing, wire = Timer(layout.network).measure(layout), graph.inputs[strobe, 0]
        launch = (layout.port_times("sink")[wire] - timing.arrival(wire)) // PERIOD
        early = int(timing.free_launch() - launch)
        early = early if room is None else min(early, room)
        if early < 0 or (early > SPARE and not settled):
            router.postpone((numbering.trees == numbering.trees[strobe]) * (early - 1))
    for lines in layout.network.stages:
        sinks = graph.sinks[graph.outputs[list(lines), 0]].tolist()
        line_up(sinks, int(layout.spots["time"][sinks[0]]) // PERIOD)
        least = min((slots for line in lines if (slots := spare(line)) is not None), default=0)
        if least < 0 or (least > SPARE + 1 and not settled):
            router.postpone(np.isin(numbering.trees, numbering.trees[sinks]) * (SPARE - 1 - least))
