"""What open lanes add to a proof. The rest of it covers the pattern with its rigs on."""

from __future__ import annotations

from itertools import combinations

import networkx as nx
import numpy as np

from lifecircuit.circuit.edges import OUTWARDS, OpenLane, open_lanes
from lifecircuit.circuit.model import PortMap
from lifecircuit.life.gliders import PERIOD, SAFE_LANE_GAP, Glider, transform_cells
from lifecircuit.life.pattern import Cells
from lifecircuit.machine.extract.rules import Extraction
from lifecircuit.machine.extract.sites import Site, Violation
from lifecircuit.machine.network import TimedNetwork
from lifecircuit.prove.finding import unproved

_APART = 3  # cells, at which two things cannot affect each other


def check_lanes(found: Extraction, ports: PortMap) -> None:
    """Show that without its rig each lane is clear for ever, or raise Violation.

    All else lies in one box, which no glider leaves but by these lanes. Each of them begins or
    ends outside it, and leads away from it and from the others.
    """
    ends = {
        lane.label + "<>"[lane.is_input]: (lane, *_rig(found, lane)) for lane in open_lanes(ports)
    }
    if not ends:
        return
    rigs = {site for _, _, sites in ends.values() for site in sites}
    inner = [_footprint(site) for site in found.sites if site not in rigs]
    cells = np.concatenate([found.decoration, *inner])
    for lane, glider, _ in ends.values():
        outwards = OUTWARDS[lane.edge.side]
        if (
            len(cells)
            and (glider.cells(glider.time) @ outwards).min() < (cells @ outwards).max() + _APART
        ):
            raise _fault(lane, "does not reach the edge of the pattern")
    for (lane, one, _), (other, two, _) in combinations(ends.values(), 2):
        alike = sum(OUTWARDS[lane.edge.side]) == sum(OUTWARDS[other.edge.side])
        if alike and abs(one.j - two.j) < SAFE_LANE_GAP:
            raise _fault(lane, f"runs too close to that of `{other.label}`")


def _rig(found: Extraction, lane: OpenLane) -> tuple[Glider, list[Site]]:
    """The lane's glider at the innermost point of its open part, and the parts that seal it."""
    heading, cells = 1 - lane.way, set(lane.glider)
    for site in (site for site in found.sites if site.part.name in ("eater", "switch")):
        # The glider that it takes in slot 0 is the one that passes the mark at generation 0.
        taken, link = site.port(site.part.inputs[0]), site.inputs.get(0)
        if taken.heading != heading or not 0 < taken.time < PERIOD:
            continue
        if (
            abs(site.placed.x - lane.glider[0][0]) > PERIOD
            or set(map(tuple, taken.cells().tolist())) != cells
        ):
            continue
        if lane.is_input and site.bit == lane[:2] and link and link.source.part.name == "gun":
            return taken, [link.source, site]
        if not (lane.is_input or site.bit):  # one that is always 0 has no link
            return taken.ahead(-taken.time // 2), [site]
    raise _fault(lane, "is not where the port map says")


def _footprint(site: Site) -> Cells:
    """With the points of its lanes, so that every lane between two parts is in their box."""
    gliders = (*site.part.inputs, *(output.glider for output in site.part.outputs))
    cells = np.concatenate([site.part.footprint, *(g.cells(g.time) for g in gliders)])
    return transform_cells(cells, site.placed.symmetry, *site.place)


def _fault(lane: OpenLane, fault: str) -> Violation:
    return Violation(f"the open lane of `{lane.label}` {fault}", min(lane.glider))


def check_levels(ports: PortMap) -> None:
    """With a clock, a stream is an output like any other."""
    _check_probed(ports)
    if any(edge.latency != ports.settle for edge in ports.exits.values() if not edge.pulse):
        raise unproved("a stream's latency is not the time to settle")


def _check_probed(ports: PortMap) -> None:
    for name, edge in ports.exits.items():
        if not edge.pulse and tuple(probe.cells for probe in ports.outputs[name]) != edge.gliders:
            raise unproved(f"the open lanes of `{name}` are not where it is probed")


def check_latencies(logic: TimedNetwork, ports: PortMap) -> None:
    """Without a clock, every way from an entry to an open output must take its latency.

    An answer then depends on the entries of one slot alone, so it is what steady ones would give.
    """
    if any(edge.pulse for edge in (*ports.entries.values(), *ports.exits.values())):
        raise unproved("the pattern has pulses but no clock")
    if not ports.exits:
        return
    _check_probed(ports)
    entries = [node for name in ports.entries for node in logic.inputs[name]]
    graph = logic.graph().subgraph(logic.downstream(entries))
    if not nx.is_directed_acyclic_graph(graph):
        raise unproved("a stream leads into a loop, so it is not exact to the slot")
    times = {node: {0} for node in entries}
    for node in filter(logic.gates.__contains__, nx.topological_sort(graph)):
        feeds = logic.gates[node].feeds
        taken = {time + feed.latency for feed in feeds for time in times.get(feed.source, ())}
        times[node] = {min(taken), max(taken)}
    for name, edge in ports.exits.items():
        for feed, place in logic.outputs[name]:
            for time in times.get(feed.source, ()):
                if (way := PERIOD * (time + feed.latency)) != edge.latency:
                    fault = f"takes {way:,} generations by one way, not {edge.latency:,}"
                    raise unproved(f"the stream `{name}` {fault}", place)
