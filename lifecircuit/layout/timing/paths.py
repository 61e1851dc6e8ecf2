"""Longest and shortest paths, and how much each wire matters to the longest."""

from __future__ import annotations

from math import ceil, exp

from lifecircuit.jit import lean_kernel
from lifecircuit.layout.db.graph import Graph, Numbers, Reals
from lifecircuit.layout.db.records import NEVER, NONE, Records, record

# The generations in which a signal can change: after the clock's pulse, and after the inputs flip.
CHANGE = record(first_clocked="f8", last_clocked="f8", first_flipped="f8", last_flipped="f8")
LEAST, MOST = range(2)
# A wire's sink heeds it only once a `frame`, unless that is 0: at these generations on each line.
SAMPLE = record(frame="f8", clocked="f8", flipped="f8")


@lean_kernel
def _next_sample(time: float, phase: float, frame: float) -> float:
    return phase + frame * ceil((time - phase) / frame) if frame and time > -NEVER else time


@lean_kernel
def propagate(
    graph: Graph, flights: Reals, delays: Reals, samples: Records, changes: Records,
    order: Numbers, waiting: Numbers,
) -> int:  # fmt: skip
    """Carry the changes that start at some wires' sources to the sinks of all wires.

    `waiting` counts each node's plain inputs. Returns how many nodes are listed in `order`.
    """
    count = done = 0
    for node in range(len(waiting)):
        if not waiting[node]:
            order[count], count = node, count + 1
    while done < count:
        node, done = order[done], done + 1
        for side in range(graph.outputs.shape[1]):
            wire = graph.outputs[node, side]
            if wire == NONE:
                break
            change = changes[wire]
            for pin in range(graph.inputs.shape[1]):
                feed = graph.inputs[node, pin]
                if feed != NONE and graph.plain[feed]:
                    least, most = delays[node, LEAST, pin, side], delays[node, MOST, pin, side]
                    cause, sample = changes[feed], samples[feed]
                    clocked = _next_sample(cause.last_clocked, sample.clocked, sample.frame)
                    flipped = _next_sample(cause.last_flipped, sample.flipped, sample.frame)
                    change.first_clocked = min(change.first_clocked, cause.first_clocked + least)
                    change.first_flipped = min(change.first_flipped, cause.first_flipped + least)
                    change.last_clocked = max(change.last_clocked, clocked + most)
                    change.last_flipped = max(change.last_flipped, flipped + most)
            change.first_clocked += flights[wire]
            change.first_flipped += flights[wire]
            change.last_clocked += flights[wire]
            change.last_flipped += flights[wire]
            if graph.plain[wire]:
                waiting[graph.sinks[wire]] -= 1
                if not waiting[graph.sinks[wire]]:
                    order[count], count = graph.sinks[wire], count + 1
    return count


@lean_kernel
def share_blame(
    graph: Graph, delays: Reals, arrivals: Reals, flights: Reals, order: Numbers, flows: Reals,
    softness: float,
) -> None:  # fmt: skip
    """Pass each wire's flow back to the inputs of its source, mostly to the latest of them."""
    for position in range(len(order) - 1, -1, -1):
        node = order[position]
        for side in range(graph.outputs.shape[1]):
            wire, total = graph.outputs[node, side], 1e-30
            if wire == NONE or not flows[wire]:
                continue
            leaves = arrivals[wire] - flights[wire]
            for sharing in range(2):
                for pin in range(graph.inputs.shape[1]):
                    feed = graph.inputs[node, pin]
                    if feed != NONE and graph.plain[feed]:
                        late = arrivals[feed] + delays[node, MOST, pin, side] - leaves
                        share = exp(late / softness) if late < softness else 0.0
                        if sharing:
                            flows[feed] += flows[wire] * share / total
                        else:
                            total += share
