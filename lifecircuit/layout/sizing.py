"""Maps a design with a clock and delay lines of about the lengths that its layout will need."""

from __future__ import annotations

import logging
from collections.abc import Collection
from dataclasses import replace

from lifecircuit.layout.db.scale import DETOURS
from lifecircuit.layout.floor import Floor
from lifecircuit.layout.padding import size_lines
from lifecircuit.layout.panel import check_width
from lifecircuit.layout.place.placer import PlaceSettings
from lifecircuit.layout.timing.analysis import Timing
from lifecircuit.life.gliders import PERIOD
from lifecircuit.mapping.clock import dividers_for
from lifecircuit.mapping.cover import Mapper
from lifecircuit.mapping.network import Network

_log = logging.getLogger(__name__)


class Sizer:
    """The clock takes at least `period` slots. Until there is a layout to learn from, quick
    placements tell what it needs."""

    def __init__(self, period: int) -> None:
        self._period, self._needed = period, 0
        self._size = 1, 0  # the frame and the nodes, which decide how the clock is divided

    def learn(self, timing: Timing) -> None:
        self._needed = timing.schedule().period

    def map(self, mapper: Mapper, blocks: Collection[str], settings: PlaceSettings) -> Floor:
        displays = None if mapper.options.bare else mapper.source.displays
        quick = replace(settings, steps=settings.steps // 4, moves=settings.moves // 10)

        def cover(*clock: int) -> Network:
            network = mapper.cover(blocks, *clock)
            if displays is not None:
                check_width(network, displays)
            size_lines(network, lambda: Floor(network, displays).placer(quick))
            return network

        clock: tuple[int, ...] = ()
        if mapper.source.is_sequential:
            if not self._needed:
                network = cover()
                delay = Floor(network, displays).placer(quick).place(0).delay
                self._needed = round(DETOURS * delay / PERIOD) + network.frame + 1
                self._size = network.frame, len(network.nodes)
            period = max(self._needed, self._period)
            clock = period, dividers_for(self._period or period, bool(self._period), *self._size)
        network = cover(*clock)
        _log.info(f"mapped: {len(network.nodes):,} nodes and {len(network.wires):,} wires")
        return Floor(network, displays)
