"""Joining two trees of rays into a route, and what a route costs."""

from __future__ import annotations

from lifecircuit.jit import lean_kernel
from lifecircuit.layout.db.occupancy import draft_block, draft_lane, toll
from lifecircuit.layout.db.records import MOST_TURNS, NONE, Route, Spot, WireRow
from lifecircuit.layout.db.scale import LONG
from lifecircuit.layout.db.scratch import Joint, Meetings, RayTree, Scratch
from lifecircuit.layout.db.tables import occupant_of, variant_at, wire_at
from lifecircuit.layout.route.rays import ahead, cost_at, meeting
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD


@lean_kernel
def slots_off(wire: WireRow, lag: int, flight: int, framed: bool) -> int:
    """By how many slots a wire misses its frame, or is too short for its hold time."""
    off = (lag - wire.shift) % wire.frame if framed else 0
    return min(off, wire.frame - off) + max((wire.least - flight + PERIOD - 1) // PERIOD, 0)


@lean_kernel
def timing_toll(scratch: Scratch, wire: WireRow, lag: int, flight: int, framed: bool) -> float:
    off = slots_off(wire, lag, flight, framed)
    return scratch.prices.toll * (1 + wire.history) * (1 + off) / 2 if off else 0.0


@lean_kernel
def spread_of(scratch: Scratch, wire: WireRow, route: Route) -> int:
    """A search looks far enough aside for a way out and back to make up the slots."""
    off = slots_off(wire, route.lag, route.flight, True) if route.count >= 0 else 0
    return scratch.move.spread + min(off * PERIOD // PACE // 2, LONG)


@lean_kernel
def index_variants(
    scratch: Scratch, index: Meetings, first: int, last: int, one: int, other: int
) -> None:
    """List the variants by how two of their ports meet, if those are at right angles."""
    for key in range(len(index.heads)):
        index.heads[key] = NONE
    for variant in range(first, last):
        a, b = variant_at(scratch, variant).ports[one], variant_at(scratch, variant).ports[other]
        if (a.heading ^ b.heading) & 1:
            key = meeting(a, b, 2 * a.inverted + b.inverted)
            index.following[variant - first] = index.heads[key]
            index.heads[key] = variant


@lean_kernel
def join(
    scratch: Scratch, joint: Joint, wire: WireRow, tree: RayTree, first: int, last: int,
    facing: RayTree, other: int, framed: bool,
) -> None:  # fmt: skip
    """Improve `joint`, if some rays of a tree meet one ray of the tree that faces it for less."""
    b, way, weight = facing.rays[other], tree.way, wire.weight
    span = way * (facing.rays[0].time - tree.rays[0].time)
    scratch.work += last - first
    for one in range(first, last):
        a = tree.rays[one]
        run, back = ahead(a, b.u, b.v), ahead(b, a.u, a.v)
        if (run < 0) | (back < 0) | (run > a.reach) | (a.depth + b.depth >= MOST_TURNS):
            continue
        if not (a.heading ^ b.heading) & 1:
            late = way * (a.time - b.time) + PACE * run
            if abs(b.u - a.u) + abs(b.v - a.v) > run or a.heading != b.heading:
                continue
            if a.flipped == b.flipped and not late % PERIOD:
                cost = cost_at(a, run, weight) + b.cost
                cost += timing_toll(scratch, wire, late // PERIOD, late + span, framed)
                if cost < joint.cost:
                    joint.cost, joint.one, joint.other, joint.lag = cost, one, other, late // PERIOD
                    joint.turn.variant = NONE
            continue
        if back > b.reach or a.cost + b.cost + weight * (run + back) >= joint.cost:
            continue
        source, sink = (a, b) if way > 0 else (b, a)
        following = scratch.turns.meetings.heads[meeting(source, sink, a.flipped ^ b.flipped)]
        while following != NONE:
            variant, block = following, variant_at(scratch, following)
            following = scratch.turns.meetings.following[variant]
            enters, leaves = block.ports[0], block.ports[1]
            if source.du:
                u, v = sink.u - leaves.u, source.v - enters.v
            else:
                u, v = source.u - enters.u, sink.v - leaves.v
            before = ahead(source, u + enters.u, v + enters.v)
            after = ahead(sink, u + leaves.u, v + leaves.v)
            if min(before, after) < 0:
                continue
            time = source.time + PACE * before - enters.time
            late = time + leaves.time + PACE * after - sink.time
            cost = cost_at(source, before, weight) + cost_at(sink, after, weight) + block.cost
            cost += weight * (leaves.time - enters.time) / PACE
            cost += timing_toll(scratch, wire, late // PERIOD, late + span, framed)
            if cost < joint.cost:
                drafted = scratch.draft.count
                cost += draft_block(
                    scratch, variant, u, v, time, scratch.draft.occupant, joint.cost - cost
                )
                scratch.draft.count = drafted
                if cost < joint.cost:
                    joint.cost, joint.one, joint.other, joint.lag = cost, one, other, late // PERIOD
                    joint.turn.variant, joint.turn.u, joint.turn.v = variant, u, v


@lean_kernel
def write_route(route: Route, joint: Joint, tree: RayTree, facing: RayTree) -> None:
    a, b = tree.rays[joint.one], facing.rays[joint.other]
    if tree.way < 0:
        a, b, tree, facing = b, a, facing, tree
    route.count = a.depth + b.depth + (joint.turn.variant != NONE)
    route.turns[a.depth] = joint.turn
    while a.depth:
        route.turns[a.depth - 1] = a.turn
        a = tree.rays[a.parent]
    while b.depth:
        route.turns[route.count - b.depth] = b.turn
        b = facing.rays[b.parent]


@lean_kernel
def draft_wire(
    scratch: Scratch, index: int, route: Route, source: Spot, sink: Spot,
    most: float,
) -> float:  # fmt: skip
    """Add a route between two spots to the draft, time it, and return its whole cost.

    The tolls may be left uncounted once the cost reaches `most`.
    """
    wire, occupant = wire_at(scratch, index), occupant_of(scratch, index)
    port = variant_at(scratch, source.variant).ports[wire.source_pin]
    heading, u, v, time = (
        port.heading,
        source.u + port.u,
        source.v + port.v,
        source.time + port.time,
    )
    start, cost = time, 0.0
    for step in range(route.count + 1):
        if step < route.count:
            turn = route.turns[step]
            block, at_u, at_v = variant_at(scratch, turn.variant), turn.u, turn.v
            port = block.ports[0]
        else:
            block, at_u, at_v = variant_at(scratch, sink.variant), sink.u, sink.v
            port = block.ports[wire.sink_pin]
        length = abs(at_u + port.u - u) + abs(at_v + port.v - v)
        drafted, scratch.draft.step = scratch.draft.count, 2 * step
        lane = draft_lane(scratch, heading, u, v, time, length, occupant)
        if length and cost < most:
            scratch.draft.rent = 0.0
            cost += toll(scratch, lane, drafted, most - cost)
            cost += scratch.draft.rent
        time += PACE * length
        if step < route.count:
            time -= port.time
            variant, scratch.draft.step = route.turns[step].variant, 2 * step + 1
            cost += block.cost
            cost += draft_block(scratch, variant, at_u, at_v, time, occupant, most - cost)
            port = block.ports[1]
            heading, u, v, time = port.heading, at_u + port.u, at_v + port.v, time + port.time
    route.lag, route.flight = (time - sink.time - port.time) // PERIOD, time - start
    cost += timing_toll(scratch, wire, route.lag, route.flight, True)
    return cost + wire.weight * route.flight / PACE
