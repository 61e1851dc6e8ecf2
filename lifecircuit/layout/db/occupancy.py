"""The occupancy grid, and the tolls for breaking the rules of sharing it.

Claims must not overlap each other or lanes, lanes must not overlap side by side, and they may
cross only at safe times. Anything may be laid anywhere, but each conflict costs a toll that grows
with the history of conflicts at that place.
"""

from __future__ import annotations

import numpy as np

from lifecircuit.jit import lean_kernel
from lifecircuit.layout.db.bins import insert, lowest_bit, overlapping, remove
from lifecircuit.layout.db.records import (
    BAND,
    BIN_SHIFT,
    HALF_BAND,
    NEVER,
    NONE,
    NOW,
    STEP_BITS,
    Item,
    pair_of,
)
from lifecircuit.layout.db.scale import LOCAL, NEAR
from lifecircuit.layout.db.scratch import Scratch
from lifecircuit.layout.db.tables import (
    bin_at,
    is_node,
    lifted_at,
    node_at,
    pair_at,
    piece_at,
    rent_at,
    shape_at,
    variant_at,
    wire_of,
)
from lifecircuit.layout.db.tracks import straying
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD, SAFE_CROSSING

_FIXED_TOLL = 1500  # from the start, since nothing that is fixed will ever give way
_RENTED = BAND << BIN_SHIFT  # the square units for which a bin asks its price
_FIRMNESS = 1.5  # the further tolls for a conflict with something that is hard to move
_ROOTED = 3 * NEAR  # so far from its ports a wire is free to go another way

_pair_of = lean_kernel(pair_of)


@lean_kernel
def chance(scratch: Scratch) -> float:
    """A random number between 0 and 1."""
    scratch.random = scratch.random * 6364136223846793005 + 1442695040888963407
    return (0.5 + (scratch.random >> 33 & 0x7FFFFFFF)) / 0x80000000


@lean_kernel
def draw(scratch: Scratch, count: int) -> int:
    """A random whole number below `count`."""
    return int(chance(scratch) * count)


@lean_kernel
def _conflict(scratch: Scratch, one: Item, other: Item) -> tuple[int, int]:
    """Where along its lane two items with overlapping bounds conflict; an empty range if not."""
    if one.form >= 0 and other.form >= 0:
        mine, theirs = shape_at(scratch, one.form).rows, shape_at(scratch, other.form).rows
        for v in range(max(one.v0, other.v0), min(one.v1, other.v1) + 1):
            a, b = mine[v - one.v0], theirs[v - other.v0]
            if one.u0 + a.low <= other.u0 + b.high and other.u0 + b.low <= one.u0 + a.high:
                return 0, 0
        return 1, 0
    lane, rest = (one, other) if one.form < 0 else (other, one)
    axis = ~lane.form & 1
    near, far = (rest.v0, rest.v1) if axis else (rest.u0, rest.u1)
    if rest.form >= 0:
        span = shape_at(scratch, rest.form).bands[
            axis, lane.u1 - rest.u0 if axis else lane.v1 - rest.v0
        ]
        near, far = near + span.low, near + span.high
    elif ~rest.form & 1 != axis:
        along_u, along_v = (rest, lane) if axis else (lane, rest)
        gap = along_u.phase + PACE * (1 - (~along_u.form & 2)) * (along_v.u1 - HALF_BAND)
        gap -= along_v.phase + PACE * (1 - (~along_v.form & 2)) * (along_u.v1 - HALF_BAND)
        if SAFE_CROSSING <= gap % PERIOD <= PERIOD - SAFE_CROSSING:
            return 1, 0
    return max(near, lane.v0 if axis else lane.u0), min(far, lane.v1 if axis else lane.u1)


@lean_kernel
def _firmness(scratch: Scratch, occupant: int, u: int, v: int) -> float:
    """How hard an occupant is to move from a place: 0 for a wire far from its ports, up to 1."""
    if is_node(scratch, occupant):
        return 1.0
    wire, nearest = wire_of(scratch, occupant), _ROOTED
    for end in range(2):
        spot = node_at(scratch, wire.sink if end else wire.source).spots[NOW]
        if spot.variant != NONE:
            port = variant_at(scratch, spot.variant).ports[
                wire.sink_pin if end else wire.source_pin
            ]
            nearest = min(nearest, abs(spot.u + port.u - u) + abs(spot.v + port.v - v))
    return 1 - nearest / _ROOTED


@lean_kernel
def _hit(scratch: Scratch, item: Item, other: Item, rate: float, near: int, far: int) -> float:
    u = (max(item.u0, other.u0) + min(item.u1, other.u1)) >> 1
    v = (max(item.v0, other.v0) + min(item.v1, other.v1)) >> 1
    pair = pair_at(
        scratch,
        _pair_of(np.int64(item.occupant), np.int64(other.occupant), scratch.tables.pair_count),
    )
    rate *= 1 + _FIRMNESS * _firmness(scratch, other.occupant, u, v)
    if other.form < 0 and not is_node(scratch, other.occupant):
        length = min(max(other.u1 - other.u0, other.v1 - other.v0) / LOCAL, 1.0)
        trunk = wire_of(scratch, other.occupant).trunk
        rate *= 1 + scratch.prices.trunk_toll * trunk * length
    price = rate * scratch.prices.toll * (1 + pair.history)
    if is_node(scratch, other.occupant) and node_at(scratch, other.occupant).fixed:
        price += _FIXED_TOLL
    if scratch.draft.hit_count < len(scratch.draft.hits):
        hit = scratch.draft.hits[scratch.draft.hit_count]
        hit.occupant, hit.other, hit.u, hit.v = item.occupant, other.occupant, u, v
        hit.near, hit.far, hit.toll, hit.outside = near, far, price, near == NONE
        scratch.draft.hit_count += 1
    return price


@lean_kernel
def _clash(scratch: Scratch, item: Item, other: Item, most: float) -> float:
    near, far = _conflict(scratch, item, other)
    if near > far:
        return 0.0
    if scratch.prices.toll >= most:  # no need to work out the whole toll
        return scratch.prices.toll
    return _hit(scratch, item, other, 1.0, near, far)


@lean_kernel
def is_held(scratch: Scratch, key: int) -> bool:
    index = 0
    while index < scratch.group.held_count and scratch.group.held[index] != key:
        index += 1
    return index < scratch.group.held_count


@lean_kernel
def is_lifted(scratch: Scratch, item: Item) -> bool:
    """A slide holds single turns and lanes, and any other move whole occupants."""
    if scratch.group.held_count:
        return is_held(scratch, (item.occupant << STEP_BITS) + item.step)
    return lifted_at(scratch, item.occupant).move == scratch.move.number


@lean_kernel
def _charge(scratch: Scratch, item: Item) -> float:
    """Add an item's rent to `scratch.draft.rent`, and return its toll for being outside the box."""
    u0, u1, v0, v1, along_v = item.u0, item.u1, item.v0, item.v1, ~item.form & 1
    if item.form < 0:
        low, high, across = (v0, v1, u1 - HALF_BAND) if along_v else (u0, u1, v1 - HALF_BAND)
        scratch.draft.rent += (high - low + 1) * straying(
            scratch, item.occupant, ~item.form, across, item.phase
        )
        for place in range(low >> BIN_SHIFT, (high >> BIN_SHIFT) + 1):
            row, column = (across >> BIN_SHIFT, place) if along_v else (place, across >> BIN_SHIFT)
            units = min(high + 1, place + 1 << BIN_SHIFT) - max(low, place << BIN_SHIFT)
            price = rent_at(scratch, row * scratch.tables.side + column).price
            scratch.draft.rent += price * units * BAND / _RENTED
    else:
        middle = (u0 + u1 >> BIN_SHIFT + 1) * scratch.tables.side + (v0 + v1 >> BIN_SHIFT + 1)
        scratch.draft.rent += rent_at(scratch, middle).price * (u1 - u0) * (v1 - v0) / _RENTED
        shape, box = shape_at(scratch, item.form), scratch.prices
        excess = max(box.left - u0 - v0 - shape.left, u0 + v0 + shape.right - box.right, 0)
        excess += max(box.top - u0 + v0 - shape.top, u0 - v0 + shape.bottom - box.bottom, 0)
        if excess:
            return _hit(scratch, item, item, 1 + excess / NEAR, NONE, NONE)
    return 0.0


@lean_kernel
def toll(scratch: Scratch, item: Item, drafted: int, most: float) -> float:
    """What an item pays for its conflicts with the grid and with the first items of the draft.

    The count may stop once it reaches `most`. Its rent is added to `scratch.draft.rent`.
    """
    u0, u1, v0, v1 = item.u0, item.u1, item.v0, item.v1
    if min(u0, v0) < 0 or max(u1, v1) >> BIN_SHIFT >= scratch.tables.side:
        return NEVER
    total = 0.0
    for row in range(u0 >> BIN_SHIFT, (u1 >> BIN_SHIFT) + 1):
        for column in range(v0 >> BIN_SHIFT, (v1 >> BIN_SHIFT) + 1):
            held = bin_at(scratch, row * scratch.tables.side + column)
            bits = overlapping(held, row, column, u0, u1, v0, v1)
            scratch.work += 8
            while bits:
                other, bits = held.items[lowest_bit(bits)], bits & bits - 1
                scratch.work += 6
                if not is_lifted(scratch, other):
                    total += _clash(scratch, item, other, most - total)
                    if total >= most:
                        return total
    scratch.work += drafted // 2 + 10
    for index in range(drafted):
        other = scratch.draft.items[index]
        if (other.u0 <= u1) & (other.u1 >= u0) & (other.v0 <= v1) & (other.v1 >= v0):
            total += _clash(scratch, item, other, most - total)
            if total >= most:
                return total
    return total + _charge(scratch, item)


@lean_kernel
def draft_lane(
    scratch: Scratch, heading: int, u: int, v: int, time: int, length: int, occupant: int
) -> Item:
    """Add to the draft the lane that runs from a point, backwards if its length is negative."""
    item, sign = scratch.draft.items[scratch.draft.count], 1 - (heading & 2)
    start, across = (v, u) if heading & 1 else (u, v)
    low, high = min(start, start + sign * length) + 1, max(start, start + sign * length)
    if heading & 1:
        item.u0, item.u1, item.v0, item.v1 = across - HALF_BAND + 1, across + HALF_BAND, low, high
    else:
        item.u0, item.u1, item.v0, item.v1 = low, high, across - HALF_BAND + 1, across + HALF_BAND
    item.occupant, item.form, item.phase = occupant, ~heading, (time - PACE * sign * start) % PERIOD
    item.step = scratch.draft.step
    scratch.draft.count += length != 0
    return item


@lean_kernel
def draft_block(
    scratch: Scratch, variant: int, u: int, v: int, time: int, occupant: int, most: float
) -> float:
    """Add a block to the draft and return its tolls and rent.

    Stop counting them once they reach `most`."""
    block, before, total = variant_at(scratch, variant), scratch.draft.count, 0.0
    scratch.draft.rent = 0.0
    for index in range(block.first_piece, block.last_piece):
        piece, item = piece_at(scratch, index), scratch.draft.items[scratch.draft.count]
        item.u0, item.u1, item.v0, item.v1 = piece.u0 + u, piece.u1 + u, piece.v0 + v, piece.v1 + v
        item.occupant, item.form = occupant, piece.form
        item.step = scratch.draft.step * (not is_node(scratch, occupant))
        moved = (1 - (~piece.form & 2)) * (v if ~piece.form & 1 else u)
        item.phase = (piece.phase + time - PACE * moved) % PERIOD
        scratch.draft.count += 1
        if total < most:
            total += toll(scratch, item, before, most - total)
    return total + scratch.draft.rent


@lean_kernel
def stamp(scratch: Scratch, adding: bool) -> None:
    """Put the draft on the grid; or take what is lifted off it, wherever the draft reaches."""
    for index in range(scratch.draft.count):
        item = scratch.draft.items[index]
        for row in range(item.u0 >> BIN_SHIFT, (item.u1 >> BIN_SHIFT) + 1):
            for column in range(item.v0 >> BIN_SHIFT, (item.v1 >> BIN_SHIFT) + 1):
                held = bin_at(scratch, row * scratch.tables.side + column)
                if not adding:
                    for place in range(held.count - 1, -1, -1):
                        if is_lifted(scratch, held.items[place]):
                            remove(held, place)
                elif not insert(held, row, column, item):
                    scratch.overflow = True
