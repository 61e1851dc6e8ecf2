"""Routing one wire from both ends. Two rays side by side are joined by a bridge of two turns.

One turn seldom suits the phases of two given rays, but a bridge can slide until it does.
"""

from __future__ import annotations

from lifecircuit.jit import lean_kernel
from lifecircuit.layout.db.occupancy import draw
from lifecircuit.layout.db.records import BAND, MOST_TURNS, NEVER, NEXT, NONE, WireRow
from lifecircuit.layout.db.scale import SAMPLES, TURN_COST
from lifecircuit.layout.db.scratch import Bridge, Ray, Scratch
from lifecircuit.layout.db.tables import node_at, occupant_of, variant_at, wire_at
from lifecircuit.layout.db.tracks import STRIDE
from lifecircuit.layout.route.fans import pick
from lifecircuit.layout.route.rays import (
    add_turn,
    ahead,
    beside,
    cast,
    cost_at,
    grow,
    meeting,
    start_ray,
    turned,
)
from lifecircuit.layout.route.wires import draft_wire, join, timing_toll, write_route
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD

_LEAD = BAND - 1  # the least units from a turn's port to its corner


@lean_kernel
def _take(scratch: Scratch, index: int) -> None:
    """Propose the route of the first joint, if it is as good as it seemed."""
    wire, trial, drafted = wire_at(scratch, index), scratch.wire.trial, scratch.draft.count
    write_route(trial, scratch.wire.joint, scratch.wire.trees[0], scratch.wire.trees[1])
    source, sink = node_at(scratch, wire.source), node_at(scratch, wire.sink)
    cost = draft_wire(
        scratch, index, trial, source.spots[NEXT], sink.spots[NEXT], scratch.wire.best
    )
    scratch.draft.count = drafted
    if cost < scratch.wire.best:
        scratch.wire.best, wire.routes[NEXT] = cost, trial


@lean_kernel
def _join(scratch: Scratch, index: int, first: int, other: int) -> bool:
    joint, wire, forwards = scratch.wire.joint, wire_at(scratch, index), scratch.wire.trees[0]
    joint.cost = scratch.wire.best
    join(scratch, joint, wire, forwards, first, forwards.count, scratch.wire.trees[1], other, True)
    return joint.cost < scratch.wire.best


@lean_kernel
def _least_cost(wire: WireRow, a: Ray, b: Ray, corner: int) -> float:
    """Of a bridge so far along the first ray, without its turns and its own tolls."""
    back = abs(ahead(a, b.u, b.v) - corner)
    cost = cost_at(a, corner - _LEAD, wire.weight) + cost_at(b, back - _LEAD, wire.weight)
    return cost + wire.weight * (abs(beside(a, b.u, b.v)) + 2 * _LEAD)


@lean_kernel
def _lateness(scratch: Scratch, wire: WireRow, a: Ray, b: Ray, corner: int) -> float:
    """About what such a bridge pays for missing the wire's frame or its hold time."""
    units = corner + abs(beside(a, b.u, b.v)) + abs(ahead(a, b.u, b.v) - corner)
    lag = (a.time + PACE * units - b.time + PERIOD // 2) // PERIOD
    flight = PERIOD * lag + scratch.wire.trees[1].rays[0].time - scratch.wire.trees[0].rays[0].time
    return timing_toll(scratch, wire, lag, flight, True)


@lean_kernel
def _corners(scratch: Scratch, wire: WireRow, a: Ray, b: Ray) -> tuple[int, int, float]:
    """The stretch of the first ray on which a bridge is likeliest to pay, and what it may cost."""
    level, best = ahead(a, b.u, b.v), (1, 0, NEVER)
    for tolled in range(4):
        mine = a.stops[1] if tolled == 1 else a.stops[0]
        theirs = b.stops[1] if tolled == 2 else b.stops[0]
        if tolled == 3:
            mine, theirs = a.reach, b.reach
        low, high = max(_LEAD, level - theirs), min(mine, level - _LEAD)
        if a.heading != b.heading:
            low, high = max(level, 0) + _LEAD, min(mine, level + theirs)
        if low <= high:
            corner = (low + high) // 2 if a.heading == b.heading else min(low + STRIDE, high)
            cost = _least_cost(wire, a, b, corner) + 2 * TURN_COST
            late = _lateness(scratch, wire, a, b, corner)
            if a.heading != b.heading and late:
                for further in range(low, high, STRIDE):
                    late = min(late, _lateness(scratch, wire, a, b, further))
            cost += late
            if cost < best[2]:
                best = low, high, cost
            if not tolled:
                break
    return best


@lean_kernel
def _try(
    scratch: Scratch, index: int, bridge: Bridge, variant: int, units: int, most: float
) -> None:
    """Its second turn is tried before its lane, which takes longer to price."""
    forwards, drafted = scratch.wire.trees[0], scratch.draft.count
    child, b = forwards.rays[forwards.count], scratch.wire.trees[1].rays[bridge.other]
    if add_turn(scratch, forwards, bridge.one, variant, units, most):
        child.reach = child.stops[0] = ahead(child, b.u, b.v)
        for is_cast in range(2):
            if not _join(scratch, index, forwards.count - 1, bridge.other):
                break
            if is_cast:
                scratch.draft.count = drafted
                _take(scratch, index)
            else:
                cast(scratch, child, 1, child.reach, child.reach)
        forwards.count -= 1
    scratch.draft.count = drafted


@lean_kernel
def _span(scratch: Scratch, index: int, bridge: Bridge) -> None:
    """Try the bridges between two rays that keep their phases."""
    wire, forwards = wire_at(scratch, index), scratch.wire.trees[0]
    a, b = forwards.rays[bridge.one], scratch.wire.trees[1].rays[bridge.other]
    menu = scratch.turns.menus[a.heading, turned(a, beside(a, b.u, b.v) > 0)]
    child, flips = forwards.rays[forwards.count], a.flipped ^ b.flipped
    stride = 2 if a.heading == b.heading else STRIDE
    for number in range(menu.plain + flips * SAMPLES):
        variant = pick(scratch, menu, number)
        block = variant_at(scratch, variant)
        near, far = block.ports[0], block.ports[1]
        lead = (far.u - near.u) * a.du + (far.v - near.v) * a.dv
        first, last = max(bridge.low - lead, 0), bridge.high - lead
        first += (a.u + a.v + first + near.u + near.v) & 1
        for start in range(first, min(first + stride, last + 1), 2):
            u, v = a.u + start * a.du - near.u, a.v + start * a.dv - near.v
            start_ray(child, far, u, v, a.time + PACE * start - near.time, 0, 1)
            second = scratch.turns.meetings.heads[meeting(child, b, flips ^ far.inverted)]
            scratch.work += 4
            count = 0 if second == NONE else (last - start) // stride + 1
            for place in range(min(count, SAMPLES)):
                units = start + stride * (place if count <= SAMPLES else draw(scratch, count))
                least = _least_cost(wire, a, b, units + lead) + block.cost
                least += variant_at(scratch, second).cost
                least += _lateness(scratch, wire, a, b, units + lead)
                if least < scratch.wire.best:
                    _try(scratch, index, bridge, variant, units, scratch.wire.best - least)


@lean_kernel
def _rank_bridges(scratch: Scratch, wire: WireRow, most: int) -> int:
    """List the most promising pairs of rays, and return how many there are."""
    forwards, backwards, bridges, count = (
        scratch.wire.trees[0],
        scratch.wire.trees[1],
        scratch.wire.bridges,
        0,
    )
    scratch.work += 2 * forwards.count * backwards.count
    for one in range(forwards.count):
        for other in range(backwards.count):
            a, b = forwards.rays[one], backwards.rays[other]
            width, turns = abs(beside(a, b.u, b.v)), a.depth + b.depth + 2
            if (a.heading ^ b.heading) & 1 or width < 2 * _LEAD or turns > MOST_TURNS:
                continue
            if a.cost + b.cost + 2 * TURN_COST + width >= scratch.wire.best:
                continue
            low, high, cost = _corners(scratch, wire, a, b)
            cost += TURN_COST * (a.flipped ^ b.flipped)
            if cost < scratch.wire.best:
                # A wide bridge meets more, and on a short stretch none may have the phase.
                rank, place = cost + width + TURN_COST * STRIDE / (_LEAD + high - low), count
                while place and bridges[place - 1].rank > rank:
                    bridges[place], place = bridges[place - 1], place - 1
                bridge, count = bridges[place], min(count + 1, most)
                bridge.rank, bridge.cost, bridge.one, bridge.other = rank, cost, one, other
                bridge.low, bridge.high = low, high
    return count


@lean_kernel
def reroute(
    scratch: Scratch, index: int, u: int, v: int, spread: int, breadth: int, best: float
) -> None:
    """Propose a route that costs less than `best`, searching around (u, v) from both ends.

    The two trees and the bridges between them share the `breadth`.
    """
    wire, rays = wire_at(scratch, index), breadth // 3
    scratch.draft.occupant, scratch.wire.best = occupant_of(scratch, index), best
    for side in range(2):
        grow(scratch, scratch.wire.trees[side], wire, 1 - 2 * side, u, v, spread, rays)
    for other in range(scratch.wire.trees[1].count):
        if _join(scratch, index, 0, other):
            _take(scratch, index)
    most = min(rays, len(scratch.wire.bridges) - 1)
    for place in range(_rank_bridges(scratch, wire, most)):
        if scratch.wire.bridges[place].cost < scratch.wire.best:
            _span(scratch, index, scratch.wire.bridges[place])
