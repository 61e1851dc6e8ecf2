"""Reshaping fan-out trees: each branch is cut off, and grafted where it costs least."""

from __future__ import annotations

from lifecircuit.jit import lean_kernel
from lifecircuit.layout.db.graph import Graph, Numbers, Reals
from lifecircuit.layout.db.records import NEVER, NONE


@lean_kernel
def _distance(places: Reals, one: int, other: int) -> float:
    return abs(places[one, 0] - places[other, 0]) + abs(places[one, 1] - places[other, 1])


@lean_kernel
def _median(places: Reals, a: int, b: int, c: int, axis: int) -> float:
    x, y = places[a, axis], places[b, axis]
    return max(min(x, y), min(max(x, y), places[c, axis]))


@lean_kernel
def _attach(graph: Graph, wire: int, source: int, side: int) -> None:
    graph.sources[wire], graph.sides[wire], graph.outputs[source, side] = source, side, wire


@lean_kernel
def _add_flow(graph: Graph, loose: Numbers, flows: Reals, wire: int, flow: float) -> None:
    while loose[graph.sources[wire]]:
        wire = graph.inputs[graph.sources[wire], 0]
        flows[wire] += flow


@lean_kernel
def regraft(
    graph: Graph, places: Reals, loose: Numbers, branches: Numbers, flows: Reals, hop: float,
    stack: Numbers, depths: Reals,
) -> None:  # fmt: skip
    """Move each of the `branches`, with the loose splitter that it leaves, within its tree.

    A wire costs its length, and the way from the root to its end times its flow. A splitter on
    that way counts as `hop` of length.
    """
    for position in range(len(branches)):
        branch = branches[position]
        splitter, end, flow = graph.sources[branch], graph.sinks[branch], flows[branch]
        if not loose[splitter]:
            continue
        side, stem = 1 - graph.sides[branch], graph.inputs[splitter, 0]
        best = sibling = root = graph.outputs[splitter, side]
        _add_flow(graph, loose, flows, branch, -flow)
        _attach(graph, sibling, graph.sources[stem], graph.sides[stem])
        while loose[graph.sources[root]]:
            root = graph.inputs[graph.sources[root], 0]
        stack[0], depths[root], count, least = root, 0.0, 1, NEVER
        while count:
            count -= 1
            wire = stack[count]
            source, sink = graph.sources[wire], graph.sinks[wire]
            aside = abs(_median(places, source, sink, end, 0) - places[end, 0])
            aside += abs(_median(places, source, sink, end, 1) - places[end, 1])
            cost = (
                aside + flow * (depths[wire] + _distance(places, source, end)) + hop * flows[wire]
            )
            cost -= hop / 8 * (wire == sibling)  # a splitter that stays keeps its room
            if cost < least:
                best, least = wire, cost
            depth = depths[wire] + _distance(places, source, sink) + hop
            for child in range(2 if loose[sink] and flow * depth < least else 0):
                stack[count], count = graph.outputs[sink, child], count + 1
                depths[graph.outputs[sink, child]] = depth
        source, sink = graph.sources[best], graph.sinks[best]
        _attach(graph, stem, source, graph.sides[best])
        _attach(graph, best, splitter, side)
        flows[stem] = flows[best]
        _add_flow(graph, loose, flows, branch, flow)
        for axis in range(2 if best != sibling else 0):
            places[splitter, axis] = _median(places, source, sink, end, axis)


@lean_kernel
def find_roots(graph: Graph, loose: Numbers, roots: Numbers, shares: Reals, flows: Reals) -> None:
    """Find the node that drives each wire's tree, and add each leaf's share to the flows above."""
    for wire in range(len(roots)):
        roots[wire] = NONE
        if not loose[graph.sinks[wire]]:
            above = wire
            flows[above] += shares[wire]
            while loose[graph.sources[above]]:
                above = graph.inputs[graph.sources[above], 0]
                flows[above] += shares[wire]
            roots[wire] = graph.sources[above]
