"""The design rules: the physical half of the proof, from cells to a timed network."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from lifecircuit.circuit.model import Compiled, PortMap, Probe
from lifecircuit.life.gliders import PERIOD
from lifecircuit.life.pattern import Cell, Cells, Pattern
from lifecircuit.machine.extract.census import Census
from lifecircuit.machine.extract.clearance import check_clearance
from lifecircuit.machine.extract.folding import Folding
from lifecircuit.machine.extract.lanes import trace_lanes
from lifecircuit.machine.extract.probes import ProbeFinder
from lifecircuit.machine.extract.screens import PixelRow, find_rows
from lifecircuit.machine.extract.sites import FARTHEST, Site, TracedLane, Violation, find_sites
from lifecircuit.machine.extract.stages import Stage
from lifecircuit.machine.network import CONSTANT, Feed, StateBit, StoredMemory, TimedNetwork, Watch


@dataclass(frozen=True, slots=True, eq=False)
class Extraction:
    """What the cells are made of, at the first whole slot."""

    sites: list[Site]
    links: list[TracedLane]
    decoration: Cells
    closed: set[Site]  # the switches whose eaters are there
    stages: Mapping[Site, Stage]  # the state of every other part
    folding: Folding
    rows: list[PixelRow]  # of a screen


def extract(compiled: Compiled) -> Extraction:
    """Show that the cells are parts and lanes that keep apart, or raise Violation."""
    _check_frame(compiled.pattern, compiled.ports)
    sites = find_sites(compiled)
    census = Census(_at_whole_slot(compiled.pattern))
    census.find_parts(sites)
    links = trace_lanes(sites)
    census.find_gliders(links)
    decoration = census.decoration()
    check_clearance(sites, links, decoration)
    for site in sites:
        census.check_history(site)
    rows = find_rows(sites, census.stages)
    return Extraction(sites, links, decoration, census.closed, census.stages, Folding(sites), rows)


def network_of(found: Extraction, ports: PortMap) -> TimedNetwork:
    """The gates, and the feeds that the port map watches. A probe that is on no lane is refused."""
    folding, finder = found.folding, ProbeFinder(found.sites, found.links, found.decoration)
    probes: dict[Probe, Feed] = {}

    def watch(probe: Probe, label: str) -> tuple[Feed, Cell]:
        lane = finder.find(probe, label)
        probes[probe] = folding.feed(*lane) if lane else Feed(CONSTANT)
        return probes[probe].inverted(probe.inverted), min(probe.cells, default=(0, 0))

    def watches(probes: Iterable[Probe], label: str) -> tuple[Watch, ...]:
        return tuple(Watch(*watch(probe, label), probe.phase // PERIOD) for probe in probes)

    def state_bit(name: str, bit: int, probe: Probe, in_memory: bool) -> StateBit:
        lap = probe.period // PERIOD if probe.period > PERIOD else None
        slot = probe.phase // PERIOD if in_memory or lap else None
        return StateBit(name, bit, *watch(probe, f"{name}[{bit}]"), slot, lap)

    switches = {site.bit: site for site in found.sites if site.bit}
    inverted = {
        site
        for (name, index), site in switches.items()
        if ports.values.get(name, 0) >> index & 1 == (site in found.closed)
    }
    inputs = {
        name: tuple(folding.level(switches[name, index]) for index in range(len(bus)))
        for name, bus in ports.inputs.items()
    }
    outputs = {
        name: tuple(watch(probe, f"{name}[{index}]") for index, probe in enumerate(bus))
        for name, bus in ports.outputs.items()
    }
    state = tuple(
        state_bit(name, bit, probe, in_memory)
        for in_memory, buses in ((False, ports.registers), (True, ports.words))
        for name, bus in buses.items()
        for bit, probe in enumerate(bus)
        if probe is not None
    )
    memories = {
        name: StoredMemory(
            memory.lap // PERIOD,
            memory.bank_words,
            tuple(watches(bank, name) for bank in memory.banks),
            watches(memory.markers, name),
            memory.frame,
            tuple(map(memory.spread, range(len(memory.banks)))),
        )
        for name, memory in ports.memories.items()
    }
    pulses = {
        name: tuple(watch(Probe(cells), name) for cells in edge.gliders)
        for name, edge in ports.exits.items()
        if edge.pulse
    }
    return TimedNetwork(folding.gates(inverted), inputs, outputs, state, memories, probes, pulses)


def _check_frame(pattern: Pattern, ports: PortMap) -> None:
    if pattern.torus:
        raise Violation("the pattern is on a torus, not on the plane")
    if ports.period != PERIOD or ports.settle % PERIOD or (ports.clock or 0) % PERIOD:
        raise Violation(f"the port map's times are not whole slots of {PERIOD} generations")
    if len(pattern.cells) and np.abs(pattern.cells).max() > FARTHEST:
        raise Violation(f"some cells lie more than {FARTHEST:,} from the origin")


def _at_whole_slot(pattern: Pattern) -> Cells:
    if lead_in := -pattern.generation % PERIOD:
        from lifecircuit.engines import create_engine
        from lifecircuit.engines.choose import choose_engine

        engine = create_engine(pattern, choose_engine(pattern, lead_in))
        engine.advance(lead_in)
        return engine.pattern().cells
    return pattern.cells
