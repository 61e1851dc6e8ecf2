"""Describes the open lanes of a layout in its port map."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from lifecircuit.circuit.edges import way_of
from lifecircuit.circuit.model import Edge, PortMap, Probe, Switch
from lifecircuit.layout.db.layout import Layout
from lifecircuit.layout.timing.analysis import Schedule, Timing
from lifecircuit.library import rigs
from lifecircuit.life.gliders import PERIOD
from lifecircuit.life.pattern import Cell, as_cells


def with_edges(
    ports: PortMap, layout: Layout, timing: Timing, schedule: Schedule,
    probe: Callable[[int], Probe],
) -> PortMap:  # fmt: skip
    entries, exits, network = {}, {}, layout.network
    for name, is_input, side, pulse, nodes in network.openings:
        if is_input:
            gliders = tuple(_entry(switch, way_of(side, True)) for switch in ports.inputs[name])
            entries[name] = Edge(side, gliders, pulse)
            continue
        if pulse:
            latency = PERIOD * int(schedule.launch + schedule.period + timing.pulse_arrivals()[0])
        elif network.answers:
            latency = int(layout.spots["time"][network.answers[0]])
        else:
            latency = ports.settle
        exits[name] = Edge(side, tuple(probe(node).cells for node in nodes), pulse, latency)
    return replace(ports, entries=entries, exits=exits)


def _entry(switch: Switch, way: int) -> tuple[Cell, ...]:
    shift = (way * as_cells(switch.toggle)).min(axis=0) - rigs.eater_cells(0, False).min(axis=0)
    return tuple((x, y) for x, y in (way * (rigs.MARK.cells() + shift)).tolist())
