"""Slides: a lane moves sideways with all that stands on it, and the lanes that meet it stretch.

No phase has to be found again. If those lanes all head one way, any even distance keeps them in
step, and otherwise any multiple of 30 does. So a slide costs a fiftieth of any other move.
"""

from __future__ import annotations

from math import log

from lifecircuit.jit import lean_kernel
from lifecircuit.layout.db.occupancy import chance, draw, is_held, stamp, toll
from lifecircuit.layout.db.records import BAND, NEVER, NONE, NOW, STEP_BITS, STEPS, Record, Records
from lifecircuit.layout.db.tables import node_at, variant_at, wire_at
from lifecircuit.layout.db.tracks import STRIDE
from lifecircuit.layout.route.groups import REACH, gather
from lifecircuit.layout.route.nodes import pull_at
from lifecircuit.layout.route.wires import timing_toll
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD

_COOLING = 0.5  # the heat of slides, over that of other moves
_TRIES = 10  # distances, where any will do
_WHOLE = 1 << 24  # units, longer than any tie


@lean_kernel
def _later(scratch: Record, units: int) -> int:
    """The generations by which the group runs later, once it has moved."""
    slide, sign = scratch.slide, 0
    for index in range(slide.count):
        tie = slide.ties[index]
        if not sign or wire_at(scratch, (tie.key >> STEP_BITS) - scratch.node_count).frame > 1:
            sign = tie.sign
    return PACE * sign * units


@lean_kernel
def _stretch_wires(scratch: Record, units: int, keep: bool) -> float:
    """What the lengths and the timing of the stretched wires cost."""
    slide, later, cost = scratch.slide, _later(scratch, units), 0.0
    for index in range(slide.count):
        owner, longer, is_first = slide.ties[index].key >> STEP_BITS, 0, True
        for other in range(slide.count):
            if slide.ties[other].key >> STEP_BITS == owner:
                longer -= slide.ties[other].way * slide.ties[other].sign * units
                is_first &= other >= index
        if is_first:
            wire = wire_at(scratch, owner - scratch.node_count)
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
def _draft_moved(scratch: Record, axis: int, units: int, most: float, reach: int) -> float:
    """Draft the group as moved, with the last `reach` units of its ties. Returns their tolls."""
    slide, later, cost = scratch.slide, _later(scratch, units), 0.0
    du, dv, scratch.rent, scratch.drafted = units * (1 - axis), units * axis, 0.0, 0
    for index in range(slide.carried + slide.count):
        item, before = scratch.draft[scratch.drafted], 0
        if index < slide.carried:
            scratch.draft[scratch.drafted] = slide.items[index]
            item.u0, item.u1, item.v0, item.v1 = (
                item.u0 + du,
                item.u1 + du,
                item.v0 + dv,
                item.v1 + dv,
            )
            along = (1 - (~item.form & 2)) * (dv if ~item.form & 1 else du)
            item.phase = (item.phase + later - PACE * along) % PERIOD
        else:
            tie, before = slide.ties[index - slide.carried], scratch.drafted
            scratch.draft[scratch.drafted] = tie.item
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
        scratch.drafted += 1
        if most:
            cost += toll(scratch, item, before, most - cost - scratch.rent)
            if cost + scratch.rent >= most:
                return NEVER
    return cost + scratch.rent


@lean_kernel
def _cost(scratch: Record, axis: int, units: int, most: float) -> float:
    slide = scratch.slide
    for index in range(slide.count):
        if slide.ties[index].length < slide.ties[index].way * slide.ties[index].sign * units:
            return NEVER
    cost, later = _stretch_wires(scratch, units, False), _later(scratch, units)
    for index in range(scratch.held_count):
        if scratch.held[index] >> STEP_BITS < scratch.node_count:
            node = node_at(scratch, scratch.held[index] >> STEP_BITS)
            spot = node.spots[NOW]
            block = variant_at(scratch, spot.variant)
            if (spot.time + later - block.opens) % PERIOD >= block.lasts:
                return NEVER
            cost += pull_at(
                scratch, node, block, spot.u + units * (1 - axis), spot.v + units * axis
            )
    return (
        cost + _draft_moved(scratch, axis, units, most - cost, REACH + BAND)
        if cost < most
        else NEVER
    )


@lean_kernel
def _apply(scratch: Record, axis: int, units: int, changed: Records) -> None:
    du, dv, later = units * (1 - axis), units * axis, _later(scratch, units)
    _draft_moved(scratch, axis, 0, 0.0, _WHOLE)
    stamp(scratch, False)
    _draft_moved(scratch, axis, units, 0.0, _WHOLE)
    stamp(scratch, True)
    _stretch_wires(scratch, units, True)
    for index in range(scratch.held_count):
        owner, step = scratch.held[index] >> STEP_BITS, scratch.held[index] & STEPS
        changed[owner] = True
        for state in range(2):
            if owner < scratch.node_count:
                spot = node_at(scratch, owner).spots[state]
                spot.u, spot.v, spot.time = spot.u + du, spot.v + dv, spot.time + later
            elif step & 1:
                turn = wire_at(scratch, owner - scratch.node_count).routes[state].turns[step >> 1]
                turn.u, turn.v = turn.u + du, turn.v + dv


@lean_kernel
def _luck(scratch: Record) -> float:
    """The least of some costs with this added is a fair draw from them at the heat."""
    return _COOLING * scratch.prices.heat * log(-log(chance(scratch)))


@lean_kernel
def _slide(scratch: Record, seed: int, axis: int, changed: Records) -> None:
    slide, slack = scratch.slide, STRIDE * max(draw(scratch, 5) - 2, 0)
    if not gather(scratch, seed, axis, slack):
        return
    slide.carried, signs = scratch.drafted, 0
    for index in range(slide.carried):
        slide.items[index] = scratch.draft[index]
    for index in range(slide.count):
        signs += slide.ties[index].sign
    best, least = 0, _cost(scratch, axis, 0, NEVER) + _luck(scratch)
    for attempt in range(_TRIES if abs(signs) == slide.count else 2 * REACH // STRIDE):
        units = STRIDE * (1 + (attempt >> 1))
        if abs(signs) == slide.count:
            units = 2 + 2 * draw(scratch, 1 + draw(scratch, REACH // 2))
        units *= 1 - 2 * (attempt & 1)
        luck = _luck(scratch)
        cost = _cost(scratch, axis, units, least - luck) + luck
        if cost < least:
            best, least = units, cost
    if best:
        _apply(scratch, axis, best, changed)


@lean_kernel
def run_slides(scratches: Records, owners: Records, seed: int, changed: Records) -> None:
    """Slide each of some nodes both ways, and each lane between two turns of some wires."""
    scratch = scratches[0]
    scratch.random, scratch.move = seed, NONE
    for number in range(len(owners)):
        owner = owners[number]
        if owner < scratch.node_count:
            for axis in range(2):
                _slide(scratch, owner << STEP_BITS, axis, changed)
            continue
        route = wire_at(scratch, owner - scratch.node_count).routes[NOW]
        for step in range(route.count - 1):
            axis = variant_at(scratch, route.turns[step].variant).ports[0].heading & 1
            _slide(scratch, (owner << STEP_BITS) + 2 * step + 1, axis, changed)
    scratch.held_count = 0
