"""Kernels that cut many small windows from a design at once, and paste them back.

Windows share no AND, so they can be rewired in any order. Each root of a window may come to read
only leaves that were numbered before it, so no rewiring can close a loop.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from lifecircuit.jit import kernel
from lifecircuit.optimise.graphs import (
    PLACE,
    Record,
    Records,
    below,
    distance,
    rebuild,
    record_type,
)
from lifecircuit.optimise.prices import FIXED_DELAY
from lifecircuit.optimise.truth import VARIABLES
from lifecircuit.optimise.wires import anchor, wire_length

USUAL_NODES = 80  # a window is cut no larger, and most run out of leaves sooner
MOST_NODES = 128  # to which rewiring may swell it
_MOST_READERS = 24  # of one signal, looked at while a window grows
_FREE, _LEAF, _INSIDE = range(3)

SURVEY = record_type(  # what cutting knows of each node of the design
    criticality=np.float64,  # the share of the longest paths that passes through it
    left_share=np.float64,  # the part of that which comes through its left input
    sibling=np.uint32,  # the next AND of its junction
    readers=np.uint32,  # a list of edges, each 2 * junction + side
    next_left=np.uint32,
    next_right=np.uint32,
    exits=np.uint32,  # whether it is an output
    exit_share=np.float64,  # the criticality of that output
    **PLACE,  # of that output's reader
    taken=np.uint32,  # whether it is an AND of some window
    role=np.uint32,  # in the window that is growing
    local=np.uint32,  # its number there
)


@kernel(_nrt=False)
def recut(
    design: Record, old: Records, nodes: Records, outputs: Records, climate: Record,
    shapes: Records, windows: Records, ports: Records, survey: Records, members: NDArray[np.int64],
) -> None:  # fmt: skip
    """Paste the windows into `old`, tidy that into `nodes`, and cut new windows from those.

    A window that finds no room is left empty.
    """
    end = np.int64(design.size)
    for index in range(len(shapes)):
        end = _paste(old, end, shapes[index], windows[index], ports[index])
    for index in range(design.ports):  # a new order of nodes lets other leaves be read
        one, other = outputs[index], outputs[below(design, index + 1)]
        one.literal, other.literal = other.literal, one.literal
        one.node, other.node = other.node, one.node
        one.u, other.u, one.v, other.v = other.u, one.u, other.v, one.v
    for index in range(design.ports):
        one = outputs[index]
        one.low_u = one.high_u = one.u
        one.low_v = one.high_v = one.v
    design.size, area = rebuild(design, old, outputs, end, nodes, below(design, 1 << 31))
    if climate.wire_price:
        area += int(climate.wire_price * wire_length(design, nodes, design.size, outputs))
    climate.area = area + climate.area_offset
    for node in range(design.size):
        survey[node] = survey[-1]  # which stays blank
    _weigh_outputs(nodes, outputs, survey, climate)
    _survey(design, nodes, survey, climate.softness)
    for index in range(len(shapes)):
        count = _grow(design, nodes, survey, members)
        shape = shapes[index]
        shape.dice = below(design, 1 << 31)
        _copy_out(nodes, survey, members, count, shape, windows[index], ports[index], climate)


@kernel(_nrt=False)
def _weigh_outputs(nodes: Records, outputs: Records, survey: Records, climate: Record) -> None:
    """Share a criticality of 1 among the outputs, the latest getting most, and price delay."""
    delay, total = 0, 0.0
    for index in range(len(outputs)):
        output = outputs[index]
        output.literal = output.moved
        source = nodes[output.literal >> 1]
        output.ready = source.ready + distance(source, output) if output.literal > 1 else 0
        delay = output.ready if output.ready > delay else delay
    for index in range(len(outputs)):
        total += math.exp((outputs[index].ready - delay) / climate.softness)
    for index in range(len(outputs)):
        output = outputs[index]
        share = math.exp((output.ready - delay) / climate.softness) / total
        own = survey[output.literal >> 1]
        own.criticality += share
        own.exits, own.exit_share, own.u, own.v = 1, share, output.u, output.v
    climate.delay = delay
    climate.delay_price = climate.delay_weight * climate.area / (delay + FIXED_DELAY)


@kernel(_nrt=False)
def _survey(shape: Record, nodes: Records, survey: Records, softness: float) -> None:
    """List each node's readers, and spread criticality back from the outputs.

    An input that is ready `softness` later than the other gets e times its share.
    """
    node = np.int64(shape.size)
    while node > shape.first:
        node -= 1
        gate, own = nodes[node], survey[node]
        left, right = survey[gate.left >> 1], survey[gate.right >> 1]
        one, other = nodes[gate.left >> 1], nodes[gate.right >> 1]
        lead = other.ready + distance(other, gate) - one.ready - distance(one, gate)
        own.left_share = own.criticality / (1 + math.exp(lead / softness))
        left.criticality += own.left_share
        right.criticality += own.criticality - own.left_share
        if gate.junction == node:
            own.next_left, left.readers = left.readers, 2 * node
            own.next_right, right.readers = right.readers, 2 * node + 1
        else:
            own.sibling, survey[gate.junction].sibling = survey[gate.junction].sibling, node


@kernel(_nrt=False)
def _grow(design: Record, nodes: Records, survey: Records, members: NDArray[np.int64]) -> int:
    """Fill `members` with the leaves and ANDs around a random node, and count them."""
    chosen = design.first + below(design, design.size - design.first)
    count = leaves = 0
    downward = below(design, 120) - 60
    while 0 < chosen < design.size and not survey[chosen].taken:
        gate = nodes[chosen]
        node = np.int64(gate.junction)
        while node:  # a junction is priced rightly only when it is whole
            own = survey[node]
            if own.role == _LEAF:
                leaves -= 1
            else:
                members[count], count = node, count + 1
            own.role, own.taken, node = _INSIDE, 1, np.int64(own.sibling)
        for side in range(2):
            source = (gate.right if side else gate.left) >> 1
            if survey[source].role == _FREE:
                survey[source].role, members[count] = _LEAF, source
                count, leaves = count + 1, leaves + 1
        # Next comes a leaf or a reader that adds few leaves; those of busy signals are far away.
        chosen, best = 0, 1 << 30
        for index in range(count if count < USUAL_NODES else 0):
            node = members[index]
            edge, busy = survey[node].readers, nodes[node].uses
            for _ in range(_MOST_READERS):
                gate, own = nodes[node], survey[node]
                if node >= design.first and not own.taken:
                    added = (survey[gate.left >> 1].role == _FREE) - np.int64(own.role)
                    added += survey[gate.right >> 1].role == _FREE
                    score = 300 * added + below(design, 200) + downward * own.role
                    score += 20 * (busy if busy < 8 else 8)
                    if score < best and leaves + added <= VARIABLES:
                        chosen, best = node, score
                if not edge:
                    break
                node = np.int64(edge >> 1)
                edge = survey[node].next_right if edge & 1 else survey[node].next_left
    return count


@kernel(_nrt=False)
def _copy_out(
    nodes: Records, survey: Records, members: NDArray[np.int64], count: int,
    shape: Record, window: Records, ports: Records, climate: Record,
) -> None:  # fmt: skip
    """Make a window of the members. Each one that is read from outside becomes a port."""
    shape.first = 1
    for index in range(count):
        shape.first += survey[members[index]].role == _LEAF
    leaves, ands = 1, np.int64(shape.first)
    for index in range(count):
        node = members[index]
        own, gate = survey[node], nodes[node]
        if own.role == _LEAF:
            own.local, leaves = leaves, leaves + 1
        else:
            own.local, ands = ands, ands + 1
        copy, port = window[own.local], ports[own.local]
        copy.arrival, copy.rank = gate.arrival, node
        port.literal, port.node, port.uses = 2 * own.local, node, gate.uses
        copy.u, copy.v = gate.u, gate.v
        if climate.wire_price:
            anchor(nodes, survey, node, _INSIDE, own.role == _LEAF, port)
        port.ready, port.criticality = gate.ready + distance(gate, port), own.criticality
    for index in range(count):
        node = members[index]
        own, gate = survey[node], nodes[node]
        if own.role == _INSIDE:
            left, right = survey[gate.left >> 1].local, survey[gate.right >> 1].local
            copy = window[own.local]
            copy.left, copy.right = 2 * left + (gate.left & 1), 2 * right + (gate.right & 1)
            ports[left].criticality -= own.left_share
            ports[right].criticality -= own.criticality - own.left_share
            if gate.junction == node:
                ports[left].uses -= 1 + (gate.minterms == 0b1111)
                ports[right].uses -= 1 + (gate.minterms == 0b1111)
    shape.size, shape.ports = ands, 0
    for index in range(count):
        survey[members[index]].role = _FREE
        window[index + 1].remote = ports[index + 1].uses
        if ports[index + 1].uses:
            ports[shape.ports] = ports[index + 1]
            shape.ports += 1


@kernel(_nrt=False)
def _paste(nodes: Records, end: int, shape: Record, window: Records, ports: Records) -> int:
    """Add a window's ANDs to a design from `end` on, in place of its roots. Returns the new end."""
    for node in range(1, shape.size):
        gate = window[node]
        if node < shape.first:
            gate.moved = 2 * gate.rank
        else:
            nodes[end].left = window[gate.left >> 1].moved ^ gate.left & 1
            nodes[end].right = window[gate.right >> 1].moved ^ gate.right & 1
            nodes[end].u, nodes[end].v = gate.u, gate.v
            gate.moved, end = 2 * end, end + 1
    for index in range(shape.ports):
        port = ports[index]
        literal = window[port.literal >> 1].moved ^ port.literal & 1
        if literal != 2 * port.node:
            nodes[port.node].left = nodes[port.node].right = literal
    return end
