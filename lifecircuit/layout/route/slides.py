"""Slides: a lane moves sideways with all that stands on it, and the lanes that meet it stretch.

No phase has to be found again. If those lanes all head one way, any even distance keeps them in
step, and otherwise any multiple of 30 does. So a slide costs a fiftieth of any other move.
"""

from __future__ import annotations

from math import log

from lifecircuit.jit import lean_kernel
from lifecircuit.layout.db.occupancy import chance, draw, is_held, stamp, toll
from lifecircuit.layout.db.records import BAND, BIN_SHIFT, NEVER, NOW, STEP_BITS, STEPS
from lifecircuit.layout.db.scale import SAMPLES
from lifecircuit.layout.db.scratch import Scratch
from lifecircuit.layout.db.structs import Records
from lifecircuit.layout.db.tables import is_node, node_at, variant_at, wire_of
from lifecircuit.layout.db.tracks import STRIDE
from lifecircuit.layout.route.groups import REACH, gather, release
from lifecircuit.layout.route.nodes import pull_at
from lifecircuit.layout.route.wires import timing_toll
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD


@lean_kernel
def _later(scratch: Scratch, units: int) -> int:
    """The generations by which the group runs later, once it has moved."""
    group, sign = scratch.group, 0
    for index in range(group.count):
        tie = group.ties[index]
        if not sign or wire_of(scratch, tie.key >> STEP_BITS).frame > 1:
            sign = tie.sign
    return PACE * sign * units


@lean_kernel
def _stretch_wires(scratch: Scratch, units: int, keep: bool) -> float:
    """What the lengths and the timing of the stretched wires cost."""
    group, later, cost = scratch.group, _later(scratch, units), 0.0
    for index in range(group.count):
        occupant, longer, is_first = group.ties[index].key >> STEP_BITS, 0, True
        for other in range(group.count):
            if group.ties[other].key >> STEP_BITS == occupant:
                longer -= group.ties[other].way * group.ties[other].sign * units
                is_first &= other >= index
        if is_first:
            wire = wire_of(scratch, occupant)
            moved = is_held(scratch, wire.source << STEP_BITS) - is_held(
                scratch, wire.sink << STEP_BITS
            )
            lag = wire.routes[NOW].lag + (PACE * longer + later * moved) // PERIOD
            flight = wire.routes[NOW].flight + PACE * longer
            cost += wire.weight * longer + timing_toll(scratch, wire, lag, flight, True)
            for state in range(2 * keep):
                wire.routes[state].lag, wire.routes[state].flight = lag, flight
    return cost


@lean_kernel
def _draft_moved(scratch: Scratch, axis: int, units: int, most: float, reach: int) -> float:
    """Draft the group as moved, with the last `reach` units of its ties. Returns their tolls."""
    group, later, cost = scratch.group, _later(scratch, units), 0.0
    du, dv, scratch.draft.rent, scratch.draft.count = units * (1 - axis), units * axis, 0.0, 0
    for index in range(group.carried + group.count):
        item, before = scratch.draft.items[scratch.draft.count], 0
        if index < group.carried:
            scratch.draft.items[scratch.draft.count] = group.items[index]
            item.u0, item.u1, item.v0, item.v1 = (
                item.u0 + du,
                item.u1 + du,
                item.v0 + dv,
                item.v1 + dv,
            )
            along = (1 - (~item.form & 2)) * (dv if ~item.form & 1 else du)
            item.phase = (item.phase + later - PACE * along) % PERIOD
        else:
            tie, before = group.ties[index - group.carried], scratch.draft.count
            scratch.draft.items[scratch.draft.count] = tie.item
            low, high = (item.v0, item.v1) if axis else (item.u0, item.u1)
            if tie.way == tie.sign:
                low, high = low + units, min(high, low + reach)
            else:
                low, high = max(low, high - reach), high + units
            if low > high:
                continue
            if axis:
                item.v0, item.v1 = low, high
            else:
                item.u0, item.u1 = low, high
        scratch.draft.count += 1
        if most:
            cost += toll(scratch, item, before, most - cost - scratch.draft.rent)
            if cost + scratch.draft.rent >= most:
                return NEVER
    return cost + scratch.draft.rent


@lean_kernel
def _cost(scratch: Scratch, axis: int, units: int, most: float) -> float:
    group = scratch.group
    for index in range(group.count):
        if group.ties[index].length < group.ties[index].way * group.ties[index].sign * units:
            return NEVER
    cost, later = _stretch_wires(scratch, units, False), _later(scratch, units)
    for index in range(scratch.group.held_count):
        if is_node(scratch, scratch.group.held[index] >> STEP_BITS):
            node = node_at(scratch, scratch.group.held[index] >> STEP_BITS)
            spot = node.spots[NOW]
            block = variant_at(scratch, spot.variant)
            if (spot.time + later - block.opens) % PERIOD >= block.lasts:
                return NEVER
            cost += pull_at(node, block, spot.u + units * (1 - axis), spot.v + units * axis)
    return (
        cost + _draft_moved(scratch, axis, units, most - cost, REACH + BAND)
        if cost < most
        else NEVER
    )


@lean_kernel
def _apply(scratch: Scratch, axis: int, units: int, changed: Records) -> None:
    du, dv, later = units * (1 - axis), units * axis, _later(scratch, units)
    whole = scratch.tables.side << BIN_SHIFT
    _draft_moved(scratch, axis, 0, 0.0, whole)
    stamp(scratch, False)
    _draft_moved(scratch, axis, units, 0.0, whole)
    stamp(scratch, True)
    _stretch_wires(scratch, units, True)
    for index in range(scratch.group.held_count):
        occupant, step = scratch.group.held[index] >> STEP_BITS, scratch.group.held[index] & STEPS
        changed[occupant] = True
        for state in range(2):
            if is_node(scratch, occupant):
                spot = node_at(scratch, occupant).spots[state]
                spot.u, spot.v, spot.time = spot.u + du, spot.v + dv, spot.time + later
            elif step & 1:
                turn = wire_of(scratch, occupant).routes[state].turns[step >> 1]
                turn.u, turn.v = turn.u + du, turn.v + dv


@lean_kernel
def _luck(scratch: Scratch) -> float:
    """The least of some costs with this added is a fair draw from them, at half the heat."""
    return scratch.prices.heat / 2 * log(-log(chance(scratch)))


@lean_kernel
def _slide(scratch: Scratch, seed: int, axis: int, changed: Records) -> None:
    group, slack = scratch.group, STRIDE * max(draw(scratch, 5) - 2, 0)
    if not gather(scratch, seed, axis, slack):
        return
    signs = 0
    for index in range(group.count):
        signs += group.ties[index].sign
    best, least = 0, _cost(scratch, axis, 0, NEVER) + _luck(scratch)
    for attempt in range(SAMPLES if abs(signs) == group.count else 2 * REACH // STRIDE):
        units = STRIDE * (1 + (attempt >> 1))
        if abs(signs) == group.count:
            units = 2 + 2 * draw(scratch, 1 + draw(scratch, REACH // 2))
        units *= 1 - 2 * (attempt & 1)
        luck = _luck(scratch)
        cost = _cost(scratch, axis, units, least - luck) + luck
        if cost < least:
            best, least = units, cost
    if best:
        _apply(scratch, axis, best, changed)


@lean_kernel
def run_slides(scratches: Records, occupants: Records, seed: int, changed: Records) -> None:
    """Slide each of some nodes both ways, and each lane between two turns of some wires."""
    scratch = scratches[0]
    scratch.random = seed
    for number in range(len(occupants)):
        occupant = occupants[number]
        if is_node(scratch, occupant):
            for axis in range(2):
                _slide(scratch, occupant << STEP_BITS, axis, changed)
            continue
        route = wire_of(scratch, occupant).routes[NOW]
        for step in range(route.count - 1):
            axis = variant_at(scratch, route.turns[step].variant).ports[0].heading & 1
            _slide(scratch, (occupant << STEP_BITS) + 2 * step + 1, axis, changed)
    release(scratch)
