"""Kernels that price the wires of a placed graph: each signal by the box round its ends.

Places are in the gliders' axes, and a step of 1 takes a quarter of a junction's delay.
"""

from __future__ import annotations

from lifecircuit.jit import kernel
from lifecircuit.optimise.graphs import Record, Records, distance

_FAR = 30_000
_FEW_USES = 4  # a signal with more has a tree of many branches, and only the nearest ones count


@kernel(_nrt=False, inline="always")
def _empty(box: Record) -> None:
    box.low_u = box.low_v = _FAR
    box.high_u = box.high_v = -_FAR


@kernel(_nrt=False)
def stretch(box: Record, u: int, v: int) -> None:
    box.low_u = u if u < box.low_u else box.low_u
    box.low_v = v if v < box.low_v else box.low_v
    box.high_u = u if u > box.high_u else box.high_u
    box.high_v = v if v > box.high_v else box.high_v


@kernel(_nrt=False)
def wire_length(shape: Record, nodes: Records, size: int, ports: Records) -> int:
    """Of a graph that `rebuild` has just made. It leaves each signal's box in its node."""
    for node in range(size):
        gate = nodes[node]
        _empty(gate)
        if node >= shape.first or not gate.remote:
            stretch(gate, gate.u, gate.v)
        if node >= shape.first:
            stretch(nodes[gate.left >> 1], gate.u, gate.v)
            stretch(nodes[gate.right >> 1], gate.u, gate.v)
    for index in range(shape.ports):
        port = ports[index]
        stretch(nodes[port.moved >> 1], port.low_u, port.low_v)
        stretch(nodes[port.moved >> 1], port.high_u, port.high_v)
    length = 0
    for node in range(1, size):
        gate = nodes[node]
        length += gate.high_u - gate.low_u + gate.high_v - gate.low_v
    return length


@kernel(_nrt=False)
def anchor(
    nodes: Records, survey: Records, node: int, inside: int, is_leaf: bool, port: Record
) -> None:
    """Give a window's port the box of its signal's ends outside, and its most critical reader."""
    own, near, edge = survey[node], nodes[node], survey[node].readers
    while edge and is_leaf:
        if survey[edge >> 1].role == inside:
            near = nodes[edge >> 1]
        edge = survey[edge >> 1].next_right if edge & 1 else survey[edge >> 1].next_left
    _empty(port)
    port.u, port.v = own.u, own.v
    reach, urgency = 4 * _FAR, own.exit_share if own.exits else -1.0
    for last in range(nodes[node].uses <= _FEW_USES, 2):  # first find the nearest, then box
        for end in range(0 if is_leaf else 1, 2 if own.exits else 1):
            u, v = (own.u, own.v) if end else (nodes[node].u, nodes[node].v)
            reach = _offer(port, u, v, abs(u - near.u) + abs(v - near.v), reach, last)
        edge = own.readers
        while edge:
            reader, other = nodes[edge >> 1], survey[edge >> 1]
            if other.role != inside:
                reach = _offer(port, reader.u, reader.v, distance(reader, near), reach, last)
                share = other.criticality - other.left_share if edge & 1 else other.left_share
                if share > urgency:
                    port.u, port.v, urgency = reader.u, reader.v, share
            edge = other.next_right if edge & 1 else other.next_left


@kernel(_nrt=False)
def _offer(port: Record, u: int, v: int, away: int, reach: int, last: int) -> int:
    if not last:
        return away if away < reach else reach
    if 2 * away <= 3 * reach:
        stretch(port, u, v)
    return reach


@kernel(_nrt=False)
def _median(a: int, b: int, c: int) -> int:
    low, high = (a, b) if a < b else (b, a)
    return low if c < low else high if c > high else c


@kernel(_nrt=False)
def approach(end: Record, source: Record, gate: Record, to_box: int) -> None:
    """Put `end` at a source, or with `to_box` where the source's wires pass nearest to `gate`."""
    end.u = _median(source.low_u, source.high_u, gate.u) if to_box else source.u
    end.v = _median(source.low_v, source.high_v, gate.v) if to_box else source.v


@kernel(_nrt=False)
def settle_between(new: Record, one: Record, other: Record, third: Record) -> None:
    new.u, new.v = _median(one.u, other.u, third.u), _median(one.v, other.v, third.v)
