"""Laying one node together with its wires.

A tree of rays grows from each neighbour that stands. The node is tried wherever two rays meet
just as two of its ports would, and its other wires are joined to their trees by one more turn.
"""

from __future__ import annotations

from lifecircuit.jit import lean_kernel
from lifecircuit.layout.db.occupancy import draft_block, draft_lane, draw
from lifecircuit.layout.db.records import (
    MOST_PINS,
    NEVER,
    NEXT,
    NONE,
    NOW,
    NodeRow,
    Spot,
    VariantRow,
)
from lifecircuit.layout.db.scale import DODGE, LOCAL, NEAR, TURN_COST
from lifecircuit.layout.db.scratch import Ray, Scratch
from lifecircuit.layout.db.tables import node_at, occupant_of, variant_at, wire_at
from lifecircuit.layout.db.tracks import STRIDE
from lifecircuit.layout.route.rays import (
    ahead,
    cast,
    cost_at,
    grow,
    meeting,
    start_ray,
    turns_to,
)
from lifecircuit.layout.route.wires import (
    draft_wire,
    index_variants,
    join,
    spread_of,
    write_route,
)
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD

_SURE = 0.6  # the share of the guessed turns that a wire can hardly avoid


@lean_kernel
def pull_at(node: NodeRow, block: VariantRow, u: int, v: int) -> float:
    """A node's target draws it as a wire would, until it is within one slide."""
    off = abs(u + block.centre_u - node.target_u) + abs(v + block.centre_v - node.target_v)
    return 0.0 if node.terminal else float(max(off - STRIDE, 0))


@lean_kernel
def standing_cost(scratch: Scratch, node: NodeRow, spot: Spot) -> float:
    """A node's cost without its tolls: its parts, its delay and its distance from its target."""
    block = variant_at(scratch, spot.variant)
    cost = block.cost + pull_at(node, block, spot.u, spot.v)
    if node.fixed and (spot.u != node.target_u or spot.v != node.target_v):
        cost += NEVER  # the panel wants it elsewhere
    for pin in range(node.pins):
        cost += (wire_at(scratch, node.wires[pin]).weight - 1) * block.ports[pin].latency
    return cost


@lean_kernel
def _guess(scratch: Scratch, node: NodeRow, spot: Spot, pin: int) -> float:
    """What a pin's wire will cost: exactly if a ray leads here, and otherwise at least."""
    wire, tree = wire_at(scratch, node.wires[pin]), scratch.node.trees[pin]
    port = variant_at(scratch, spot.variant).ports[pin]
    u, v = spot.u + port.u, spot.v + port.v
    if scratch.node.anchors[pin] != NONE:
        ray = tree.rays[scratch.node.anchors[pin]]
        units = ahead(ray, u, v)
        return cost_at(ray, units, wire.weight) if 0 <= units <= ray.reach else NEVER
    far = node_at(scratch, wire.source if pin < node.inputs else wire.sink)
    if tree.count:
        to_u, to_v = tree.rays[0].u, tree.rays[0].v
    elif far.terminal:
        return 2 * TURN_COST * (port.inverted ^ wire.negated)
    elif far.spots[NOW].variant == NONE:
        to_u, to_v = far.target_u, far.target_v
    else:
        old = far.spots[NOW]
        to_u = old.u + variant_at(scratch, old.variant).centre_u
        to_v = old.v + variant_at(scratch, old.variant).centre_v
    sign = (1 - (port.heading & 2)) * (-1 if pin < node.inputs else 1)
    forward, aside = (to_v - v, to_u - u) if port.heading & 1 else (to_u - u, to_v - v)
    turns = turns_to(sign * forward, aside) * (_SURE if tree.count else 1.0)
    return wire.weight * (abs(forward) + abs(aside)) + TURN_COST * turns


@lean_kernel
def _terminal_toll(scratch: Scratch, terminal: NodeRow, ray: Ray, way: int) -> float:
    """The least that a terminal pays to stand on a ray, near its start."""
    least, drafted = 2.0 * scratch.prices.toll, scratch.draft.count
    for gap in range(0, min(ray.stops[0], NEAR) + 1, NEAR // 3):
        for variant in range(terminal.first_variant, terminal.last_variant):
            block = variant_at(scratch, variant)
            port = block.ports[0]
            if port.heading == ray.heading and gap < least:
                units = gap + ((ray.u + ray.v + gap + port.u + port.v) & 1)
                u, v = ray.u + units * ray.du - port.u, ray.v + units * ray.dv - port.v
                time = ray.time + way * PACE * units - port.time
                if (time - block.opens) % PERIOD < block.lasts:
                    tolls = draft_block(
                        scratch, variant, u, v, time, scratch.draft.occupant, least - gap
                    )
                    least, scratch.draft.count = min(least, gap + tolls), drafted
    return least


@lean_kernel
def _wire_up(
    scratch: Scratch, node: NodeRow, spot: Spot, pin: int, most: float, numbered: bool, exact: bool
) -> float:
    """Join a pin to its tree, as a trial, or else leave it open. Returns the wire's cost.

    If `exact`, the wire goes into the draft, so that the node's other wires must avoid it.
    """
    index, tree, joint = node.wires[pin], scratch.node.trees[pin], scratch.node.joints[pin]
    wire, trial, anchor = (
        wire_at(scratch, index),
        scratch.node.trials[pin],
        scratch.node.anchors[pin],
    )
    port, stub = variant_at(scratch, spot.variant).ports[pin], scratch.node.trees[MOST_PINS]
    way, other = (-1, wire.source) if pin < node.inputs else (1, wire.sink)
    far, ray, drafted = node_at(scratch, other), stub.rays[0], scratch.draft.count
    scratch.draft.occupant, stub.way = occupant_of(scratch, index), way
    trial.count, trial.lag, trial.flight = NONE, 0, 0
    flipped = port.inverted ^ (wire.negated if way < 0 else 0)
    start_ray(ray, port, spot.u, spot.v, spot.time, flipped, way)
    unjoined = NEVER
    if anchor == NONE:
        cast(scratch, ray, way, 0, LOCAL if tree.count else NEAR)
        unjoined = scratch.node.guesses[pin]
        if far.terminal and not tree.count and not port.inverted ^ wire.negated:
            scratch.draft.occupant = other
            unjoined += _terminal_toll(scratch, far, ray, way)
        else:
            for units in range(NEAR // 3, NEAR + 1, NEAR // 3):
                unjoined += cost_at(ray, min(units, ray.reach), 0.0) / 2
    if tree.count:  # a search from both ends will probably take that much
        unjoined += 2 * DODGE + scratch.prices.toll * (1 + wire.history)
        joint.cost, joint.one = min(most, unjoined), NONE
        low, high = (0, tree.count) if anchor == NONE else (anchor, anchor + 1)
        join(scratch, joint, wire, tree, low, high, stub, 0, numbered)
        if joint.one != NONE:
            write_route(trial, joint, tree, stub)
            if wire.frame > 1 and not numbered:  # a node may number its slots as it likes
                spot.time -= way * (joint.lag - wire.shift) * PERIOD
            if not exact:
                return joint.cost
            source, sink = (far.spots[NEXT], spot) if way < 0 else (spot, far.spots[NEXT])
            cost = draft_wire(scratch, index, trial, source, sink, min(most, unjoined))
            if cost < unjoined:
                return cost
            scratch.draft.count, trial.count = drafted, NONE
    if exact:
        length = way * min(ray.stops[0], NEAR) if anchor == NONE else 0
        draft_lane(scratch, ray.heading, ray.u, ray.v, ray.time, length, scratch.draft.occupant)
    return unjoined


@lean_kernel
def _is_taboo(scratch: Scratch, node: NodeRow, spot: Spot) -> bool:
    """An uprooted node must change: the guess for an open wire would always favour its old spot."""
    old = node.spots[NOW]
    is_near = abs(spot.u - old.u) + abs(spot.v - old.v) < NEAR
    return scratch.move.afresh and is_near and not node.fixed and not node.terminal


@lean_kernel
def _try(scratch: Scratch, index: int, spot: Spot) -> None:
    """Propose this spot if it beats the best so far. The rays that meet it are its anchors."""
    node, block = node_at(scratch, index), variant_at(scratch, spot.variant)
    scratch.work += 12
    if (spot.time - block.opens) % PERIOD >= block.lasts or _is_taboo(scratch, node, spot):
        return
    guessed = standing_cost(scratch, node, spot)
    for pin in range(node.pins):
        scratch.node.guesses[pin] = _guess(scratch, node, spot, pin)
        guessed += scratch.node.guesses[pin]
    if guessed >= scratch.node.best:
        return
    drafted, first = scratch.draft.count, draw(scratch, node.pins)
    most = scratch.node.best - guessed
    guessed += draft_block(scratch, spot.variant, spot.u, spot.v, spot.time, index, most)
    cost = guessed
    for exact in range(2):  # the rays knew nothing of each other, so a good spot is tried again
        numbered, cost = False, guessed if cost < scratch.node.best else cost
        for step in range(3 * node.pins):
            pin = (first + step) % node.pins
            # The wires with the least freedom go first.
            rank = (
                0
                if scratch.node.anchors[pin] != NONE
                else 1
                if scratch.node.trees[pin].count
                else 2
            )
            if rank == step // node.pins and cost < scratch.node.best:
                framed = wire_at(scratch, node.wires[pin]).frame > 1
                if exact or rank or framed:
                    cost -= scratch.node.guesses[pin]
                    most = scratch.node.best - cost
                    cost += _wire_up(scratch, node, spot, pin, most, numbered, exact == 1)
                    numbered |= framed and scratch.node.trials[pin].count != NONE
    if cost < scratch.node.best:
        scratch.node.best, node.spots[NEXT] = cost, spot
        for pin in range(node.pins):
            wire_at(scratch, node.wires[pin]).routes[NEXT] = scratch.node.trials[pin]
    scratch.draft.count = drafted


@lean_kernel
def _needed(scratch: Scratch, node: NodeRow, pin: int, ray: Ray) -> int:
    """The polarity that a port must have to meet this ray."""
    return ray.flipped ^ (wire_at(scratch, node.wires[pin]).negated if pin < node.inputs else 0)


@lean_kernel
def _try_meetings(scratch: Scratch, index: int, one: int, other: int) -> None:
    node, spot = node_at(scratch, index), scratch.node.spot
    mine, theirs = scratch.node.trees[one], scratch.node.trees[other]
    index_variants(
        scratch, scratch.node.meetings, node.first_variant, node.last_variant, one, other
    )
    scratch.work += mine.count * theirs.count + node.last_variant - node.first_variant
    for first in range(mine.count):
        a = mine.rays[first]
        polarity = 2 * _needed(scratch, node, one, a)
        for second in range(theirs.count):
            b = theirs.rays[second]
            run, back = ahead(a, b.u, b.v), ahead(b, a.u, a.v)
            if not (a.heading ^ b.heading) & 1 or min(run, back) < -node.reach:
                continue
            if a.cost + b.cost >= scratch.node.best:
                continue
            variant = scratch.node.meetings.heads[
                meeting(a, b, polarity + _needed(scratch, node, other, b))
            ]
            while variant != NONE:
                p, q = (
                    variant_at(scratch, variant).ports[one],
                    variant_at(scratch, variant).ports[other],
                )
                spot.u, spot.v = (b.u - q.u, a.v - p.v) if a.du else (a.u - p.u, b.v - q.v)
                units = ahead(a, spot.u + p.u, spot.v + p.v)
                spot.variant, spot.time = variant, a.time + mine.way * PACE * units - p.time
                scratch.node.anchors[one], scratch.node.anchors[other] = first, second
                _try(scratch, index, spot)
                variant = scratch.node.meetings.following[variant - node.first_variant]
    scratch.node.anchors[one] = scratch.node.anchors[other] = NONE


@lean_kernel
def _try_anywhere(scratch: Scratch, index: int, u: int, v: int, spread: int) -> None:
    """Try a random variant near (u, v): on a ray, if the pin that is drawn has any."""
    node, spot, pin = node_at(scratch, index), scratch.node.spot, 0
    for _ in range(2 * node.pins):
        pin = draw(scratch, node.pins)
        if scratch.node.trees[pin].count:
            break
    tree = scratch.node.trees[pin]
    spot.variant = node.first_variant + draw(scratch, node.last_variant - node.first_variant)
    if node.spots[NOW].variant != NONE and not draw(scratch, 3):
        spot.variant = node.spots[NOW].variant
    block = variant_at(scratch, spot.variant)
    anchor = draw(scratch, 1 + draw(scratch, tree.count))
    ray = tree.rays[anchor]
    for _ in range(32 if tree.count else 0):
        port = block.ports[pin]
        if port.heading == ray.heading and port.inverted == _needed(scratch, node, pin, ray):
            units = ahead(ray, u - block.centre_u + port.u, v - block.centre_v + port.v)
            units = max(min(units, ray.reach) + draw(scratch, 2 * spread) - spread, 0)
            units += (ray.u + ray.v + units + port.u + port.v) & 1
            spot.u, spot.v = ray.u + units * ray.du - port.u, ray.v + units * ray.dv - port.v
            spot.time, scratch.node.anchors[pin] = (
                ray.time + tree.way * PACE * units - port.time,
                anchor,
            )
            _try(scratch, index, spot)
            scratch.node.anchors[pin] = NONE
            return
        spot.variant = node.first_variant + draw(scratch, node.last_variant - node.first_variant)
        block = variant_at(scratch, spot.variant)
    spot.u = u - block.centre_u + draw(scratch, 2 * spread) - spread
    spot.v = v - block.centre_v + draw(scratch, 2 * spread) - spread
    spot.v, spot.time = spot.v + ((spot.u + spot.v) & 1), draw(scratch, PERIOD)
    _try(scratch, index, spot)


@lean_kernel
def relay(scratch: Scratch, index: int, breadth: int) -> None:
    """Propose a spot for a node, and routes to those of its neighbours that stand."""
    node, spot = node_at(scratch, index), scratch.node.spot
    old, u, v = node.spots[NOW], node.target_u, node.target_v
    if old.variant != NONE and not node.fixed and not scratch.move.afresh:
        block = variant_at(scratch, old.variant)
        u = old.u + block.centre_u + draw(scratch, scratch.move.spread) - scratch.move.spread // 2
        v = old.v + block.centre_v + draw(scratch, scratch.move.spread) - scratch.move.spread // 2
    standing = 0
    for pin in range(node.pins):
        wire, tree = wire_at(scratch, node.wires[pin]), scratch.node.trees[pin]
        far = node_at(scratch, wire.source if pin < node.inputs else wire.sink).spots[NEXT]
        scratch.node.anchors[pin], tree.count = NONE, 0
        if far.variant != NONE:
            rays = breadth
            if node.terminal:
                port = variant_at(scratch, far.variant).ports[
                    wire.source_pin if node.inputs else wire.sink_pin
                ]
                u, v, rays = far.u + port.u, far.v + port.v, breadth // 2
            way, spread = 1 if pin < node.inputs else -1, spread_of(scratch, wire, wire.routes[NOW])
            scratch.draft.occupant = occupant_of(scratch, node.wires[pin])
            grow(scratch, tree, wire, way, u, v, spread + node.reach // 2, rays)
            standing += 1
    scratch.node.best = NEVER
    if node.fixed:
        start = draw(scratch, PERIOD)
        for time in range(start, start + PERIOD):
            spot.variant, spot.u, spot.v, spot.time = node.first_variant, u, v, time
            _try(scratch, index, spot)
        return
    if old.variant != NONE:
        scratch.node.spot = old
        _try(scratch, index, spot)
    first, pairs = draw(scratch, node.pins * node.pins), 0
    for step in range(node.pins * node.pins):
        one, other = divmod((first + step) % (node.pins * node.pins), node.pins)
        if (
            one < other
            and pairs < node.pins
            and min(scratch.node.trees[one].count, scratch.node.trees[other].count)
        ):
            _try_meetings(scratch, index, one, other)
            pairs += 1
    for _ in range(breadth * (1 if standing > 1 else 4)):
        _try_anywhere(scratch, index, u, v, scratch.move.spread + node.reach // 4)
