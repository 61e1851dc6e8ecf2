"""And-inverter graphs as arrays of records, and the kernels that tidy, price and time them.

A whole design and a window cut from it have the same form: a `SHAPE`, nodes and ports. Node 0 is
the constant, the leaves come next, and then the ANDs in topological order.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifecircuit.jit import kernel
from lifecircuit.optimise.prices import (
    JUNCTION,
    JUNCTION_DELAY,
    MOST_USES,
    SPLITTER,
    SPLITTING_DELAY,
    THIRD_MINTERM,
)

Record = Any
Records = NDArray[np.void]


def record_type(**fields: type) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


PLACE = dict.fromkeys(("u", "v"), np.int16)  # all 0 until the graph is placed
_BOX = dict.fromkeys(("low_u", "low_v", "high_u", "high_v"), np.int16)
SHAPE = record_type(
    first=np.uint32,  # the first AND
    size=np.uint32,
    ports=np.uint32,
    dice=np.uint64,  # the state of its random numbers
)
NODE = record_type(
    left=np.uint32,  # a literal; a node is replaced by making both of these its replacement
    right=np.uint32,
    uses=np.uint32,  # by junctions and ports
    arrival=np.int32,
    ready=np.int32,  # the same, after its splitters
    junction=np.uint32,  # the first AND of the same two nodes
    minterms=np.uint32,  # in that first AND, a bit for each minterm that is made
    rank=np.uint32,  # in a window, the latest leaf that it reads, by the design's numbering
    barred=np.uint32,  # in a window, whether the node being rewired may not read it
    **PLACE,
    **_BOX,  # round the ends of its signal
    remote=np.uint32,  # of a leaf, whether its port's box stands in for its own place
    moved=np.uint32,  # the rest belongs to `rebuild`
    caller=np.uint32,
    bucket=np.uint32,
    chain=np.uint32,
)
CLIMATE = record_type(  # what one pass anneals by
    heat=np.float64,
    softness=np.float64,  # the further delay that makes a path e times as critical
    delay_weight=np.float64,  # see `cost.score`
    wire_price=np.float64,  # of a step of length; 0 unless the graph is placed
    area_offset=np.int64,  # the constant that `rebuild` leaves out
    area=np.int64,  # the rest is measured at each cut
    delay=np.int64,
    delay_price=np.float64,  # of a little more delay at a port of criticality 1
)
PORT = record_type(  # a node that is read from outside
    literal=np.uint32,
    moved=np.uint32,  # its literal in the graph that `rebuild` last made
    node=np.uint32,  # its number outside
    uses=np.uint32,
    ready=np.int32,  # when the window was cut
    criticality=np.float32,
    **PLACE,  # of its most critical reader, to which `ready` is measured
    **_BOX,  # round the ends of its signal that lie outside
)

# Every AND makes one more signal, which saves a splitter; every junction uses up two. So the
# area is a constant plus these prices for the first to fourth minterm of each pair of nodes.
_FIRST = JUNCTION + SPLITTER
_PRICES = np.array([_FIRST, -SPLITTER, THIRD_MINTERM - SPLITTER, _FIRST - THIRD_MINTERM])
_UNSEEN = 0xFFFF_FFFF


@kernel(_nrt=False)
def below(shape: Record, limit: int) -> int:
    """A random number from 0 up to `limit`."""
    shape.dice = shape.dice * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(shape.dice >> np.uint64(33)) * limit >> 31  # type: ignore[return-value]


@kernel(_nrt=False)
def distance(one: Record, other: Record) -> int:
    return abs(one.u - other.u) + abs(one.v - other.v)


@kernel(_nrt=False)
def rebuild(
    shape: Record, old: Records, ports: Records, end: int, new: Records, order: int
) -> tuple[int, int]:
    """Copy what the ports need, merging equal nodes, and time it. Returns its size and area.

    The old nodes, up to `end`, may be in any order. The bits of `order` vary the new one.
    """
    size, area = np.int64(shape.first), 0
    for node in range(end):
        old[node].moved = 2 * node if node < size else _UNSEEN
    for node in range(size):
        new[node] = old[node]
        leaf = new[node]
        leaf.uses = leaf.bucket = 0
    for index in range(shape.ports):
        port = ports[index]
        top = np.int64(port.literal >> 1)
        gate = old[top]
        gate.caller = 0
        while gate.moved == _UNSEEN:  # a depth-first walk, whose stack is the `caller` fields
            a = old[gate.left >> 1].moved
            b = old[gate.right >> 1].moved
            if a == _UNSEEN or b == _UNSEEN:
                go_left = b != _UNSEEN or (a == _UNSEEN and order >> (top & 31) & 1 == 0)
                child = np.int64((gate.left if go_left else gate.right) >> 1)
                gate = old[child]
                gate.caller, top = top, child
                continue
            left, right = a ^ gate.left & 1, b ^ gate.right & 1
            if left > right:
                left, right = right, left
            if left == 0 or left == right ^ 1:
                gate.moved = 0
            elif left == 1 or left == right:
                gate.moved = right
            else:
                bucket = new[((left >> 1) + (right >> 1)) >> 1]
                other, junction, earlier = bucket.bucket, size, 0
                while other:
                    twin = new[other]
                    if (twin.left ^ left) | (twin.right ^ right) <= 1:
                        if twin.left == left and twin.right == right:
                            break
                        junction, earlier = np.int64(other), earlier + 1
                    other = twin.chain
                gate.moved = 2 * (other if other else size)
                if not other:
                    fresh = new[size]
                    fresh.left, fresh.right, fresh.junction = left, right, junction
                    host = new[junction] if earlier else gate
                    fresh.u, fresh.v = host.u, host.v
                    fresh.uses = fresh.bucket = fresh.minterms = 0
                    fresh.chain, bucket.bucket = bucket.bucket, size
                    new[junction].minterms |= 1 << (2 * (left & 1) + (right & 1))
                    new[left >> 1].uses += earlier % 3 == 0
                    new[right >> 1].uses += earlier % 3 == 0
                    size, area = size + 1, area + _PRICES[earlier]
            top = np.int64(gate.caller)
            gate = old[top]
        port.moved = old[port.literal >> 1].moved ^ port.literal & 1
        new[port.moved >> 1].uses += port.uses
    for node in range(1, size):
        gate = new[node]
        if node >= shape.first:
            one = new[gate.left >> 1].ready + distance(new[gate.left >> 1], gate)
            other_one = new[gate.right >> 1].ready + distance(new[gate.right >> 1], gate)
            gate.arrival = JUNCTION_DELAY + (one if one > other_one else other_one)
        gate.ready = gate.arrival + SPLITTING_DELAY[gate.uses if gate.uses < MOST_USES else -1]
    return size, area  # type: ignore[return-value]
