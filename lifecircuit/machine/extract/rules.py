"""The design rules: the physical half of the proof, from cells to a timed network."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from lifecircuit.circuit.model import Compiled, PortMap, Probe
from lifecircuit.library.part import Kind
from lifecircuit.life.gliders import PERIOD
from lifecircuit.life.pattern import Cells, Pattern
from lifecircuit.machine.extract.census import Census
from lifecircuit.machine.extract.clearance import check_clearance
from lifecircuit.machine.extract.lanes import trace_lanes
from lifecircuit.machine.extract.network import Feed, Network, Node, Role
from lifecircuit.machine.extract.probes import ProbeFinder
from lifecircuit.machine.extract.sites import FARTHEST, Link, Site, Violation, find_sites
from lifecircuit.machine.extract.stages import Stage

_ROLES = {Kind.GUN: Role.GUN, Kind.LAMP: Role.LAMP}


@dataclass(frozen=True, slots=True, eq=False)
class Extraction:
    """What the cells are made of. It is shared between callers, so none may change it."""

    sites: list[Site]
    links: list[Link]
    decoration: Cells
    closed: set[Site]  # the switches whose eaters are there
    stages: Mapping[Site, Stage]  # the state of every other part at the first whole slot


def extract(compiled: Compiled) -> Extraction:
    """Show that the cells are parts and lanes that keep clear of one another, or raise Violation.

    The last result is kept, because a compile checks, proves and simulates the same pattern.
    """
    return _extract(compiled, zlib.crc32(np.ascontiguousarray(compiled.pattern.cells).data))


@lru_cache(maxsize=1)
def _extract(compiled: Compiled, _checksum: int) -> Extraction:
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
    return Extraction(sites, links, decoration, census.closed, census.stages)


def check_rules(compiled: Compiled) -> Network:
    """Show that the cells will always act as a network of parts, or raise Violation."""
    return _network(compiled, extract(compiled))


@lru_cache(maxsize=1)
def _network(compiled: Compiled, found: Extraction) -> Network:
    folding = _Folding(found.sites)
    nodes = [folding.node(site) for site in folding.numbers]
    for site, number in folding.numbers.items():
        if site.bit:
            name, index = site.bit
            value = bool(compiled.ports.values.get(name, 0) >> index & 1)
            nodes[number] = replace(nodes[number], inverted=value == (site in found.closed))
    finder = ProbeFinder(found.sites, found.links, found.decoration)
    probes: dict[Probe, Feed | None] = {}
    for label, probe in _probes(compiled.ports):
        watched = finder.find(probe, label)
        probes[probe] = folding.feed(*watched) if watched else None
    return Network(tuple(nodes), probes)


def _check_frame(pattern: Pattern, ports: PortMap) -> None:
    if pattern.torus:
        raise Violation("the pattern is on a torus, not on the plane")
    if ports.period != PERIOD or ports.settle % PERIOD or (ports.clock or 0) % PERIOD:
        raise Violation(f"the port map's times are not whole slots of {PERIOD} generations")
    if len(pattern.cells) and np.abs(pattern.cells).max() > FARTHEST:
        raise Violation(f"some cells lie more than {FARTHEST:,} from the origin")


def _at_whole_slot(pattern: Pattern) -> Cells:
    if pattern.generation % PERIOD:
        from lifecircuit.engines import create_engine

        engine = create_engine(pattern, "bitparallel")
        engine.advance(-pattern.generation % PERIOD)
        return engine.pattern().cells
    return pattern.cells


def _probes(ports: PortMap) -> Iterator[tuple[str, Probe]]:
    for buses in (ports.outputs, ports.registers, ports.words):
        for name, bus in buses.items():
            for index, probe in enumerate(bus):
                if probe is not None:
                    yield f"{name}[{index}]", probe
    for name, memory in ports.memories.items():
        for probe in memory.probes():
            yield name, probe


class _Folding:
    """Numbers the sites that become nodes, and joins the lanes between them into feeds."""

    def __init__(self, sites: list[Site]):
        kept = [
            site for site in sites if site.bit or site.part.kind not in (Kind.EATER, Kind.REFLECTOR)
        ]
        seen: set[Site] = set()
        for site in sites:
            walk = []
            while site.part.kind is Kind.REFLECTOR and site not in seen:
                seen.add(site)
                walk.append(site)
                site = site.outputs[0].sink
            if walk and site is walk[0]:
                kept.append(site)  # a ring of reflectors needs one node to start from
        kept += [site for site in seen if not site.inputs]
        kept.sort(key=lambda site: (site.origin + site.schedule.acts, site.index))
        self.numbers = {site: number for number, site in enumerate(kept)}

    def feed(self, link: Link, slots: int) -> Feed:
        """The stream at the point of a lane that lies this many slots from its source."""
        contents = link.contents[len(link.contents) - slots :]
        while link.source not in self.numbers:
            link = link.source.inputs[0]
            contents += link.contents
        return Feed(self.numbers[link.source], link.when, tuple(contents))

    def node(self, site: Site) -> Node:
        role = Role.SWITCH if site.bit else _ROLES.get(site.part.kind, Role.JUNCTION)
        sides = range(2 if role is Role.JUNCTION else len(site.part.inputs))
        links = (site.inputs.get(side) for side in sides)
        feeds = tuple(self.feed(link, len(link.contents)) if link else None for link in links)
        return Node(role, site.place, feeds, site.bit)
