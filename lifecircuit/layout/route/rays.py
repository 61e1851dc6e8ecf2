"""Trees of rays: the ways that a wire could leave one of its ends."""

from __future__ import annotations

from lifecircuit.jit import lean_kernel
from lifecircuit.layout.db.occupancy import draft_block, draft_lane, draw, toll
from lifecircuit.layout.db.records import (
    BIN_SHIFT,
    MOST_TURNS,
    NEVER,
    NEXT,
    NONE,
    NOW,
    PortRow,
    WireRow,
)
from lifecircuit.layout.db.scale import CORNER, DODGE, LOCAL, LONG, NEAR, SAMPLES, TURN_COST
from lifecircuit.layout.db.scratch import FAN_WIDTH, Ray, RayTree, Scratch
from lifecircuit.layout.db.tables import node_at, variant_at
from lifecircuit.layout.route.fans import fan_out
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import HEADING_STEPS, PERIOD

_GREED = 1.7  # the search overrates the distance that is left, so that long wires arrive
_URGE_STEP = 0.12  # by which it grows greedier, while it is running out of rays
_VISIT = 9.0  # a ray grows dearer with each child and each visit, so that no dead end is flooded
_YIELDING = 0.27  # the share of the toll by which a ray that had no child may pay more
_BROOD = 4  # children of a ray in one round
_OVERRUN = 3 * NEAR  # how far a ray looks past its aim


@lean_kernel
def meeting(one: Ray | PortRow, other: Ray | PortRow, flips: int) -> int:
    """Number how two gliders at right angles meet: headings, polarities, parity and timing."""
    u, v = (one.u, other.v) if one.heading & 1 else (other.u, one.v)
    gap = one.time + PACE * (1 - (one.heading & 2)) * (u - one.u + v - one.v)
    gap -= other.time + PACE * (1 - (other.heading & 2)) * (u - other.u + v - other.v)
    kind = ((one.heading * 2 + (other.heading >> 1)) * 4 + flips) * 2 + ((u + v) & 1)
    return kind * PERIOD + gap % PERIOD


@lean_kernel
def ahead(ray: Ray, u: int, v: int) -> int:
    return (u - ray.u) * ray.du + (v - ray.v) * ray.dv


@lean_kernel
def beside(ray: Ray, u: int, v: int) -> int:
    """How far a point lies to the side on which `turned` has `left`."""
    return (v - ray.v) * ray.du - (u - ray.u) * ray.dv


@lean_kernel
def turned(ray: Ray, left: bool) -> int:
    return (ray.heading + (1 if left else 3)) & 3


@lean_kernel
def cost_at(ray: Ray, units: int, weight: float) -> float:
    """The cost of a wire from its end to this far along a ray."""
    cost = ray.cost + (weight + ray.rent) * units
    if units <= ray.stops[0]:
        return cost
    return cost + ray.tolls[0 if units <= ray.stops[1] else 1 if units <= ray.stops[2] else 2]


@lean_kernel
def turns_to(forward: int, aside: int) -> float:
    """About how many turns lead to a point that lies so far ahead of a ray and beside it."""
    sideways, backwards = min(abs(aside), 2 * NEAR), min(max(NEAR // 2 - forward, 0), 2 * NEAR)
    return (max(sideways, backwards) + backwards) / (2 * NEAR)


@lean_kernel
def start_ray(ray: Ray, port: PortRow, u: int, v: int, time: int, flipped: int, way: int) -> None:
    """Begin a ray at the port of a block that stands at (u, v)."""
    sign = way * (1 - (port.heading & 2))
    ray.heading, ray.flipped = port.heading, flipped
    ray.u, ray.v, ray.time = u + port.u, v + port.v, time + port.time
    ray.du, ray.dv = (0, sign) if port.heading & 1 else (sign, 0)
    ray.cost, ray.rent, ray.allowance, ray.depth, ray.reach = 0.0, 0.0, 1.0, 0, 0


@lean_kernel
def cast(scratch: Scratch, ray: Ray, way: int, least: int, most: int) -> None:
    """Find a ray's tolls. Past `least` units it ends at its last stop, or outside the box."""
    box, step = scratch.prices, ray.du - ray.dv
    x, y = ray.u + ray.v, ray.u - ray.v
    room = box.right - x if ray.du + ray.dv > 0 else x - box.left
    room = min(room, box.bottom - y if step > 0 else y - box.top)
    most, drafted = max(min(most, room + _OVERRUN), least), scratch.draft.count
    ray.reach, scratch.draft.hit_count, scratch.draft.rent = 0, 0, 0.0
    while ray.reach < most and (ray.reach < least or scratch.draft.hit_count < len(ray.stops)):
        units, done = min(most - ray.reach, 2 * LOCAL), ray.reach
        u, v, time = ray.u + done * ray.du, ray.v + done * ray.dv, ray.time + way * PACE * done
        lane = draft_lane(scratch, ray.heading, u, v, time, way * units, scratch.draft.occupant)
        scratch.draft.count = drafted
        if toll(scratch, lane, drafted, NEVER) >= NEVER:
            break
        ray.reach += units
    ray.rent = scratch.draft.rent / max(ray.reach, 1)
    start, paid, passed = ray.v if ray.dv else ray.u, 0.0, NONE
    for stop in range(len(ray.stops)):
        nearest, beyond = ray.reach, 0.0
        for index in range(scratch.draft.hit_count):
            hit = scratch.draft.hits[index]
            units = hit.near - 1 - start if ray.du + ray.dv > 0 else start - hit.far
            if units > passed:
                if stop == len(ray.stops) - 1 or units == nearest:
                    beyond += hit.toll
                elif units < nearest:
                    beyond = hit.toll
                nearest = min(nearest, units)
        paid, passed = paid + beyond, nearest
        ray.stops[stop], ray.tolls[stop] = nearest, paid


@lean_kernel
def add_turn(
    scratch: Scratch, tree: RayTree, parent: int, variant: int, units: int, most: float
) -> bool:
    """Turn so far along a ray, unless the turn's tolls reach `most`. The new ray is not cast."""
    old, block, way = tree.rays[parent], variant_at(scratch, variant), tree.way
    near, far = block.ports[(1 - way) >> 1], block.ports[(1 + way) >> 1]
    u, v = old.u + units * old.du - near.u, old.v + units * old.dv - near.v
    time = old.time + way * PACE * units - near.time
    tolls = draft_block(scratch, variant, u, v, time, scratch.draft.occupant, most)
    if tolls - scratch.draft.rent >= most:
        return False
    ray = tree.rays[tree.count]
    start_ray(ray, far, u, v, time, old.flipped ^ block.ports[1].inverted, way)
    ray.cost = cost_at(old, units, tree.weight) + block.cost + tolls
    ray.cost += tree.weight * way * (far.time - near.time) / PACE
    ray.parent, ray.depth = parent, old.depth + 1
    ray.turn.variant, ray.turn.u, ray.turn.v = variant, u, v
    tree.count += 1
    return True


@lean_kernel
def _look(scratch: Scratch, tree: RayTree, u: int, v: int, least: int) -> None:
    """Cast the newest ray, and score it by the cheapest way on to the aim that it promises."""
    ray = tree.rays[tree.count - 1]
    forward, aside = ahead(ray, u, v), abs(beside(ray, u, v))
    cast(scratch, ray, tree.way, least, max(forward, 0) + _OVERRUN)
    units = max(min(ray.stops[0] - NEAR, forward), 0)  # as far as it can go and still turn
    left = forward - units
    tip = (ray.u + units * ray.du >> BIN_SHIFT - 1) * 37 + (ray.v + units * ray.dv >> BIN_SHIFT - 1)
    ray.place, ray.visits = (4 * tip + ray.heading) % len(scratch.visits), 0
    ray.score = cost_at(ray, units, tree.weight) + TURN_COST * turns_to(left + NEAR // 2, aside)
    ray.score += _GREED * tree.weight * max(abs(left) + aside - NEAR, 0)
    ray.far = max(abs(left) + aside - LOCAL, 0)
    if ray.stops[0] < min(forward + NEAR, ray.reach):  # it must get round what stops it
        ray.score += TURN_COST * (1 + (ray.stops[0] < NEAR))


@lean_kernel
def _draft_past(scratch: Scratch, tree: RayTree, index: int) -> None:
    ray, way = tree.rays[index], tree.way
    for _ in range(min(ray.depth, len(HEADING_STEPS) - 1)):  # a full circle brings it back
        old, turn = tree.rays[ray.parent], ray.turn
        near = variant_at(scratch, turn.variant).ports[(1 - way) >> 1]
        units = ahead(old, turn.u + near.u, turn.v + near.v)
        time = old.time + way * PACE * units - near.time
        draft_block(scratch, turn.variant, turn.u, turn.v, time, scratch.draft.occupant, 0.0)
        draft_lane(
            scratch, old.heading, old.u, old.v, old.time, way * units, scratch.draft.occupant
        )
        ray = old


@lean_kernel
def _sprout(
    scratch: Scratch, tree: RayTree, index: int, variant: int, units: int, u: int, v: int
) -> None:
    """Add a turn and its ray to the tree, if the parent's allowance covers their first tolls."""
    ray, drafted = tree.rays[index], scratch.draft.count
    allowance = ray.allowance - (cost_at(ray, units, -ray.rent) - ray.cost)
    if units <= ray.reach and add_turn(scratch, tree, index, variant, units, allowance):
        _look(scratch, tree, u, v, 0)
        child = tree.rays[tree.count - 1]
        tree.count -= (
            cost_at(child, min(CORNER, child.reach), -child.rent) - child.cost >= allowance
        )
    scratch.draft.count = drafted


@lean_kernel
def _branch_far(scratch: Scratch, tree: RayTree, index: int, u: int, v: int, last: int) -> None:
    """Take the best turns of a fan towards the aim, up to so far along a ray."""
    ray, cells, most, cheapest = tree.rays[index], scratch.fan.cells, tree.count + _BROOD, NEVER
    aside, last = beside(ray, u, v), last + CORNER // 2
    first, run = max(last - FAN_WIDTH, 0) + 1, min(abs(aside), LONG)
    heading, aim = turned(ray, aside > 0), ahead(ray, u, v)
    count = fan_out(scratch, ray, tree.way, heading, first, last, aim, run, tree.weight)
    while tree.count < most:
        best, before = cells[0], tree.count
        for cell in range(count):
            if cells[cell].price < best.price:
                best = cells[cell]
        if best.price >= min(NEVER / 2, cheapest + DODGE):
            break
        _sprout(scratch, tree, index, best.variant, best.units, u, v)
        if tree.count > before:
            cheapest = min(cheapest, best.price)
        best.price = NEVER


@lean_kernel
def _branch(scratch: Scratch, tree: RayTree, index: int, u: int, v: int, spread: int) -> None:
    """Try some turns from a ray, most likely near the aim or just before a toll."""
    ray, side, most, tries = tree.rays[index], (1 - tree.way) >> 1, tree.count + _BROOD, SAMPLES
    forward, aside = ahead(ray, u, v), beside(ray, u, v)
    last = min(max(forward, spread // 2) + spread, ray.reach)
    for stop in range(len(ray.stops)):
        if ray.tolls[stop] >= ray.allowance:
            last = min(last, ray.stops[stop] - CORNER)
            break
    if abs(aside) > LOCAL and last > CORNER:
        _branch_far(scratch, tree, index, u, v, last)
        tries, most = SAMPLES // 2, min(tree.count + _BROOD // 2, most)
    while tries and last >= 0 and tree.count < most:
        back, tries = min(last, 2 * spread) if draw(scratch, 4) else last, tries - 1
        if forward > last + LOCAL:  # with far to go, turn late
            back = draw(scratch, back + 1)
        leaning = max(min(aside, spread), -spread)
        heading = turned(ray, leaning + draw(scratch, 4 * spread) > 2 * spread)
        menu = (
            scratch.turns.menus[heading, ray.heading]
            if side
            else scratch.turns.menus[ray.heading, heading]
        )
        variant, units = menu.lots[draw(scratch, len(menu.lots))], last - draw(scratch, back + 1)
        port = variant_at(scratch, variant).ports[side]
        units += (ray.u + ray.v + units + port.u + port.v) & 1
        _sprout(scratch, tree, index, variant, units, u, v)


@lean_kernel
def _most_promising(scratch: Scratch, tree: RayTree, urge: float) -> int:
    best, least = 0, NEVER
    for index in range(tree.count):
        ray = tree.rays[index]
        if ray.score + urge * ray.far < least:
            visits = scratch.visits[ray.place]
            ray.score += _VISIT * (visits * (visits + 1) - ray.visits * (ray.visits + 1))
            ray.visits = visits
            if ray.score + urge * ray.far < least:
                best, least = index, ray.score + urge * ray.far
    scratch.work += tree.count
    scratch.visits[tree.rays[best].place] += 1
    return best


@lean_kernel
def grow(
    scratch: Scratch, tree: RayTree, wire: WireRow, way: int, u: int, v: int,
    spread: int, breadth: int,
) -> None:  # fmt: skip
    """Grow about `breadth` rays towards (u, v), best first, beside those of the present route."""
    node = node_at(scratch, wire.source if way > 0 else wire.sink)
    spot, state = node.spots[NEXT], NOW if wire.routes[NEXT].count == NONE else NEXT
    old, route = node.spots[state], wire.routes[state]
    port = variant_at(scratch, spot.variant).ports[wire.source_pin if way > 0 else wire.sink_pin]
    flipped = port.inverted ^ (wire.negated if way < 0 else 0)
    tree.count, tree.way, tree.weight, drafted = 1, way, wire.weight, scratch.draft.count
    start_ray(tree.rays[0], port, spot.u, spot.v, spot.time, flipped, way)
    stayed = spot.variant == old.variant and spot.u == old.u and spot.v == old.v
    for step in range(route.count if stayed else 0):
        turn, ray = route.turns[step if way > 0 else route.count - 1 - step], tree.rays[step]
        near = variant_at(scratch, turn.variant).ports[(1 - way) >> 1]
        units = ahead(ray, turn.u + near.u, turn.v + near.v)
        _look(scratch, tree, u, v, units)
        is_clear = units <= ray.stops[0] or not scratch.move.afresh
        most = scratch.prices.toll if scratch.move.afresh else NEVER
        is_kept = is_clear and add_turn(scratch, tree, step, turn.variant, units, most)
        scratch.draft.count = drafted
        if not is_kept:
            break
    _look(scratch, tree, u, v, 0)
    last, breadth_near, urge = tree.rays[tree.count - 1], breadth // 2, 1.0
    if not stayed or route.count == NONE or tree.count <= route.count:
        breadth += (abs(u - last.u) + abs(v - last.v)) // CORNER
    wanted = min(tree.count + breadth, len(tree.rays) - 2 * _BROOD)
    for place in range(len(scratch.visits)):
        scratch.visits[place] = 0
    for _ in range(2 * breadth):
        if tree.count >= wanted:
            break
        best = _most_promising(scratch, tree, urge)
        parent, before = tree.rays[best], tree.count
        _draft_past(scratch, tree, best)
        # A search that is running out of rays for the way that is left grows greedier.
        lags = parent.far > CORNER * (wanted - tree.count - breadth_near)
        urge = max(urge + (_URGE_STEP if lags else -_URGE_STEP / 2), 1.0)
        if parent.depth < MOST_TURNS - 1:
            _branch(scratch, tree, best, u, v, spread)
        scratch.draft.count = drafted
        parent.score += _VISIT * (tree.count - before)
        if tree.count == before:
            haste = 1 + _BROOD / tree.count  # a port that is shut in must break out somewhere
            parent.allowance += haste * _YIELDING * (scratch.prices.toll + parent.allowance)
            parent.score += _YIELDING * (scratch.prices.toll + parent.allowance)
