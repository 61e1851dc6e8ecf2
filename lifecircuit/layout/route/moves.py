"""Moves: lift a few nodes or one wire, lay them again, and keep the result if it costs less.

A proposal reads the grid and writes only the NEXT state of what it has lifted. So moves that share
no wire can be proposed at the same time, and give the same result on any number of cores.
"""

from __future__ import annotations

from math import log

from lifecircuit.jit import lean_kernel
from lifecircuit.layout.db.occupancy import chance, draft_block, draft_lane, draw, stamp, toll
from lifecircuit.layout.db.records import NEVER, NEXT, NONE, NOW, Spot
from lifecircuit.layout.db.scale import CORNER, NEAR, TURN_COST
from lifecircuit.layout.db.scratch import MoveRow, Scratch
from lifecircuit.layout.db.structs import Records
from lifecircuit.layout.db.tables import (
    is_node,
    lifted_at,
    node_at,
    occupant_of,
    variant_at,
    wire_at,
)
from lifecircuit.layout.route.bridges import reroute
from lifecircuit.layout.route.nodes import relay, standing_cost
from lifecircuit.layout.route.wires import draft_wire, index_variants, slots_off, spread_of

_OPEN_TOLLS = 30  # what an open wire pays, if it is short


@lean_kernel
def _reserve(scratch: Scratch, index: int, spot: Spot, pin: int, way: int) -> float:
    """Keep the first stretch of an open wire free, so that nothing shuts its port in."""
    if spot.variant == NONE:
        return 0.0
    port, drafted = variant_at(scratch, spot.variant).ports[pin], scratch.draft.count
    u, v, time, occupant = (
        spot.u + port.u,
        spot.v + port.v,
        spot.time + port.time,
        occupant_of(scratch, index),
    )
    lane = draft_lane(scratch, port.heading, u, v, time, way * NEAR, occupant)
    return toll(scratch, lane, drafted, NEVER)


@lean_kernel
def _draft_all(scratch: Scratch, move: MoveRow, state: int, but: int) -> float:
    """Draft whatever a move has lifted, as it is or as it is proposed; return its cost.

    `but` is an occupant that is about to be laid. It is left out, and so are its wires.
    """
    cost, scratch.draft.count, scratch.draft.hit_count = 0.0, 0, 0
    for step in range(move.node_count):
        index = move.nodes[step]
        node = node_at(scratch, index)
        spot = node.spots[state]
        if spot.variant == NONE:
            cost += NEVER
        else:
            cost += standing_cost(scratch, node, spot)
            cost += draft_block(scratch, spot.variant, spot.u, spot.v, spot.time, index, NEVER)
    for step in range(move.wire_count):
        index = move.wires[step]
        wire = wire_at(scratch, index)
        source, sink = (
            node_at(scratch, wire.source).spots[state],
            node_at(scratch, wire.sink).spots[state],
        )
        if occupant_of(scratch, index) == but or wire.source == but or wire.sink == but:
            continue
        if wire.routes[state].count != NONE:
            cost += draft_wire(scratch, index, wire.routes[state], source, sink, NEVER)
            continue
        cost += _reserve(scratch, index, source, wire.source_pin, 1)
        cost += _reserve(scratch, index, sink, wire.sink_pin, -1)
        if source.variant != NONE and sink.variant != NONE:
            distance = abs(source.u - sink.u) + abs(source.v - sink.v)
            tolls = _OPEN_TOLLS + distance / CORNER
            cost += tolls * (TURN_COST + scratch.prices.toll * (1 + wire.history))
            cost += 2 * wire.weight * distance
    return cost


@lean_kernel
def _lift(scratch: Scratch, move: MoveRow, number: int) -> None:
    for step in range(move.node_count):
        lifted_at(scratch, move.nodes[step]).move = number
    for step in range(move.wire_count):
        lifted_at(scratch, occupant_of(scratch, move.wires[step])).move = number


@lean_kernel
def _mend(scratch: Scratch, move: MoveRow, index: int, u: int, v: int) -> None:
    """Route a wire from both its ends, if it is open, in conflict or all that the move has."""
    wire, cost = wire_at(scratch, index), NEVER
    route = wire.routes[NEXT]
    source, sink = (
        node_at(scratch, wire.source).spots[NEXT],
        node_at(scratch, wire.sink).spots[NEXT],
    )
    if source.variant == NONE or sink.variant == NONE:
        return
    _draft_all(scratch, move, NEXT, occupant_of(scratch, index))
    drafted, scratch.draft.hit_count = scratch.draft.count, 0
    if route.count != NONE:
        cost, scratch.draft.count = draft_wire(scratch, index, route, source, sink, NEVER), drafted
        if move.node_count and scratch.draft.hit_count:
            hit = scratch.draft.hits[draw(scratch, scratch.draft.hit_count)]
            u, v = hit.u, hit.v
        elif move.node_count and not slots_off(wire, route.lag, route.flight, True):
            return
    reroute(scratch, index, u, v, spread_of(scratch, wire, route), move.breadth, cost)


@lean_kernel
def _propose(scratch: Scratch, move: MoveRow) -> None:
    scratch.random, scratch.move.spread, u, v = move.seed, move.spread, move.u, move.v
    scratch.move.afresh = move.afresh
    old = _draft_all(scratch, move, NOW, NONE) + NEAR  # a far worse one is not worth mending
    new, scratch.draft.count = 0.0, 0
    for step in range(move.node_count):
        node_at(scratch, move.nodes[step]).spots[NEXT].variant = NONE
    for step in range(move.wire_count if move.node_count else 0):
        wire_at(scratch, move.wires[step]).routes[NEXT].count = NONE
    for step in range(max(move.node_count, 1)):
        if move.node_count:
            relay(scratch, move.nodes[step], move.breadth)
            here = node_at(scratch, move.nodes[step]).spots[NEXT]
            if here.variant == NONE:
                return
            u = here.u + variant_at(scratch, here.variant).centre_u
            v = here.v + variant_at(scratch, here.variant).centre_v
        for place in range(move.wire_count):
            if (
                wire_at(scratch, move.wires[place]).routes[NEXT].count == NONE
                or not move.node_count
            ):
                _mend(scratch, move, move.wires[place], u, v)
        coming = move.nodes[step + 1] if step + 1 < move.node_count else NONE
        new = _draft_all(scratch, move, NEXT, coming)
    for hit in range(scratch.draft.hit_count):
        new -= scratch.draft.hits[hit].toll - TURN_COST
    if move.node_count and scratch.draft.hit_count and new < old:
        for place in range(move.wire_count):
            _mend(scratch, move, move.wires[place], u, v)


@lean_kernel
def _commit(scratch: Scratch, move: MoveRow) -> bool:
    scratch.random = ~move.seed
    leeway = -scratch.prices.heat * log(chance(scratch))
    new = _draft_all(scratch, move, NEXT, NONE)
    scratch.move.afresh = move.afresh
    old = _draft_all(scratch, move, NOW, NONE)
    kept = move.forced or new < min(old + leeway, NEVER)
    if kept:
        stamp(scratch, False)
        _draft_all(scratch, move, NEXT, NONE)
        stamp(scratch, True)
    chosen, dropped = (NEXT, NOW) if kept else (NOW, NEXT)
    for step in range(move.node_count):
        spots = node_at(scratch, move.nodes[step]).spots
        spots[dropped] = spots[chosen]
    for step in range(move.wire_count):
        routes = wire_at(scratch, move.wires[step]).routes
        routes[dropped] = routes[chosen]
    return kept


@lean_kernel
def index_turns(scratches: Records) -> None:
    for thread in range(len(scratches)):
        scratch = scratches[thread]
        index_variants(scratch, scratch.turns.meetings, 0, scratch.turns.count, 0, 1)


@lean_kernel
def run_moves(scratches: Records, moves: Records, first: int, committing: bool) -> None:
    """Propose each move in turn, or commit each if it pays. Moves are numbered from `first`."""
    scratch = scratches[0]
    for number in range(len(moves)):
        move = moves[number]
        scratch.move.number = first + number
        _lift(scratch, move, scratch.move.number)
        if committing:
            move.kept = _commit(scratch, move)
            _lift(scratch, move, 0)
        else:
            _propose(scratch, move)


@lean_kernel
def survey(scratches: Records, occupants: Records, found: Records) -> int:
    """List the conflicts of some occupants, as many as fit, and return how many are listed."""
    scratch, count = scratches[0], 0
    scratch.move.number = NONE
    for number in range(len(occupants)):
        occupant = occupants[number]
        lifted_at(scratch, occupant).move, scratch.draft.count, scratch.draft.hit_count = NONE, 0, 0
        if is_node(scratch, occupant):
            spot = node_at(scratch, occupant).spots[NOW]
            draft_block(scratch, spot.variant, spot.u, spot.v, spot.time, occupant, NEVER)
        else:
            index = occupant - scratch.tables.node_count
            wire = wire_at(scratch, index)
            source, sink = (
                node_at(scratch, wire.source).spots[NOW],
                node_at(scratch, wire.sink).spots[NOW],
            )
            if wire.routes[NOW].count != NONE:
                draft_wire(scratch, index, wire.routes[NOW], source, sink, NEVER)
        lifted_at(scratch, occupant).move = 0
        for hit in range(min(scratch.draft.hit_count, len(found) - count)):
            found[count] = scratch.draft.hits[hit]
            count += 1
    return count
