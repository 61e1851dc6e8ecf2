"""Lanes on the tracks cross safely, and the bins report just what overlaps."""

import random
from itertools import product

import numpy as np

from lifecircuit.layout.db import primitives
from lifecircuit.layout.db.bins import insert, overlapping, remove
from lifecircuit.layout.db.records import BIN_CAPACITY, BIN_SHIFT, Bin, Item, WireRow
from lifecircuit.layout.db.scratch import Scratch
from lifecircuit.layout.db.tracks import LEEWAY, STRIDE, straying
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD, SAFE_CROSSING

SIDE = 1 << BIN_SHIFT


def tracks(heading):
    """As (diagonal, phase), over one period of the diagonals."""
    scratch, wires = np.zeros(1, Scratch.dtype)[0], np.zeros(1, WireRow.dtype)
    scratch["tables"]["wires"], scratch["prices"]["straying"] = wires.ctypes.data, 1
    wires["trunk"] = 1
    lanes = product(range(2 * STRIDE), range(PERIOD))
    return np.array([lane for lane in lanes if not straying(scratch, 0, heading, *lane)])


def test_any_two_tracks_cross_safely():
    for along_u, along_v in product((0, 2), (1, 3)):
        (v, first), (u, second) = tracks(along_u).T[:, :, None], tracks(along_v).T
        gaps = (first + PACE * (1 - along_u) * u - second - PACE * (2 - along_v) * v) % PERIOD
        assert SAFE_CROSSING <= gaps.min() <= SAFE_CROSSING + 1
        assert PERIOD - SAFE_CROSSING - 1 <= gaps.max() <= PERIOD - SAFE_CROSSING


def test_only_a_slow_turn_leads_from_one_track_to_another():
    def leads(block):
        member, (enters,), (leaves,) = block.members[0], block.inputs, block.outputs
        a, b = member.input(enters.number), member.output(leaves.number)
        u, v = (a.i, b.j) if a.heading & 1 else (b.i, a.j)
        first, second = (
            g.time + PACE * (1 - (g.heading & 2)) * (u - g.i + v - g.j) for g in (a, b)
        )
        return abs((second - first) % PERIOD - PERIOD // 2) <= 2 * LEEWAY

    assert primitives.slow_turns() and all(map(leads, primitives.slow_turns()))
    assert not any(map(leads, primitives.reflectors() + primitives.inverters()))


def test_each_overlap_is_reported_by_just_one_bin():
    draw, bins, kept = random.Random(1), np.zeros((3, 3), Bin.dtype), []

    def rectangle():
        return tuple(end for _ in "uv" for end in sorted(draw.choices(range(3 * SIDE), k=2)))

    def places(u0, u1, v0, v1):
        return product(range(u0 // SIDE, u1 // SIDE + 1), range(v0 // SIDE, v1 // SIDE + 1))

    for occupant in range(BIN_CAPACITY):
        kept.append(rectangle())
        item = np.array([(*kept[-1], occupant, 0, 0, 0)], Item.dtype)[0]
        assert all(insert(bins[place], *place, item) for place in places(*kept[-1]))
    for place in places(*kept[0]):
        remove(bins[place], 0)
    for u0, u1, v0, v1 in (rectangle() for _ in range(200)):
        found = [
            bins[place]["items"]["occupant"][index]
            for place in places(u0, u1, v0, v1)
            for bits in [overlapping(bins[place], *place, u0, u1, v0, v1)]
            for index in range(BIN_CAPACITY)
            if bits >> index & 1
        ]
        wanted = [
            occupant
            for occupant, (left, right, top, bottom) in enumerate(kept)
            if occupant and left <= u1 and right >= u0 and top <= v1 and bottom >= v0
        ]
        assert sorted(found) == wanted
