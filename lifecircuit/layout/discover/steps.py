"""One step in building a block: a node with the wires to what stands, or one wire alone.

Random rays grow from the standing ends. Unlike the router, this allows no conflict at all, and
matches times to the generation and not just within a slot.
"""

from __future__ import annotations

from math import log

from lifecircuit.jit import lean_kernel
from lifecircuit.layout.db.occupancy import _conflict as conflict
from lifecircuit.layout.db.occupancy import chance, draft_block, draft_lane, draw
from lifecircuit.layout.db.records import (
    MOST_PINS,
    NEVER,
    NONE,
    Item,
    PortRow,
    Record,
    Spot,
    record,
)
from lifecircuit.layout.db.scratch import Ray, Scratch
from lifecircuit.layout.db.tables import variant_at
from lifecircuit.layout.route.rays import ahead, meeting, start_ray
from lifecircuit.layout.route.wires import index_variants
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD

# A step lays a node; or the one turn that joins two rays; or it ends a ray at the next block of a
# row, and so decides where that stands.
NODE, JOIN, REPEAT = range(3)
BUILT = -1  # the occupant of an item that is real. Any other is a lane that is kept free for a wire
_RAYS, _DEEPEST, _KEPT, _LOTS = 500, 3, 10, 1024
_REACH, _USUAL_RUN = 260, 90  # units, of a ray and to a turn on it
_SAMPLES = 400  # spots that are tried for a node with one wire
_COPIES = 2  # on each side of a block of a row, that it must keep clear of
_LONGEST_ROW = 16
OPEN_RUN = 1500  # units that are kept free at a port of the block
_HURRY, _SPARE = 4.0, 260  # the cost of each generation that is lacking from so many spare
_FAR = 1 << 30

STEP = record(u="i4", v="i4", time="i4")  # to the next block of a row; all 0 until it is known
# A standing end of a wire, for one `pin` of what is laid. That is `late` after the ray's time.
END = record(
    port=PortRow.dtype, way="i4", pin="i4", late="i4", exact="?", count="i4",
    rays=(Ray.dtype, _RAYS),
)  # fmt: skip
# Turns are listed from the new node outwards.
OFFER = record(
    score="f8", cost="f8", area="f8", spot=Spot.dtype, step=STEP, depths=("i4", 2),
    turns=(Spot.dtype, (2, _DEEPEST)), count="i4", items=(Item.dtype, 160),
)  # fmt: skip
# Each other pin of the node keeps `runs` units free, in the name of its wire. If the task
# `hurries`, a glider from the node must have time to reach the `goal`.
TASK = record(
    kind="i4", first_variant="i4", last_variant="i4", inputs="i4", runs=("i4", MOST_PINS),
    wires=("i4", MOST_PINS), end_count="i4", ends=(END, 2), step=STEP, pitch="i4", slowest="i4",
    hurries="?", goal=STEP, area_cost="f8", heat="f8", lots=("i4", _LOTS),
    standing="i4", base="i4", spot=Spot.dtype, tips=("i4", 2), worst="i4", offers=(OFFER, _KEPT),
)  # fmt: skip


@lean_kernel
def _is_clear(scratch: Scratch, first: int, last: int, others: int, end: int) -> bool:
    """Whether two ranges of the draft have no conflict."""
    for index in range(first, last):
        a = scratch.draft.items[index]
        for other in range(others, end):
            b = scratch.draft.items[other]
            if (b.u0 <= a.u1) & (b.u1 >= a.u0) & (b.v0 <= a.v1) & (b.v1 >= a.v0):
                near, far = conflict(scratch, a, b)
                if near <= far:
                    return False
    return True


@lean_kernel
def add_copy(scratch: Scratch, first: int, last: int, step: Record, steps: int) -> None:
    """Draft some items again, so many steps along the row."""
    u, v = steps * step.u, steps * step.v
    for index in range(first, last):
        scratch.draft.items[scratch.draft.count] = scratch.draft.items[index]
        item = scratch.draft.items[scratch.draft.count]
        item.u0, item.u1, item.v0, item.v1 = item.u0 + u, item.u1 + u, item.v0 + v, item.v1 + v
        moved = (1 - (~item.form & 2)) * (v if ~item.form & 1 else u)
        item.phase = (item.phase + steps * step.time - PACE * moved) % PERIOD
        scratch.draft.count += 1


@lean_kernel
def _lay(scratch: Scratch, variant: int, u: int, v: int, time: int) -> bool:
    before = scratch.draft.count
    draft_block(scratch, variant, u, v, time, BUILT, 0.0)
    return _is_clear(scratch, before, scratch.draft.count, 0, before)


@lean_kernel
def _run(
    scratch: Scratch, heading: int, u: int, v: int, time: int, length: int, occupant: int
) -> bool:
    before = scratch.draft.count
    draft_lane(scratch, heading, u, v, time, length, occupant)
    return _is_clear(scratch, before, scratch.draft.count, 0, before)


@lean_kernel
def free_length(scratch: Scratch, heading: int, u: int, v: int, time: int, length: int) -> int:
    """How much of a lane is clear of the draft. It runs backwards if its length is negative."""
    count, reach = scratch.draft.count, abs(length)
    a = draft_lane(scratch, heading, u, v, time, length, BUILT)
    start, is_rising = v if heading & 1 else u, (length > 0) == (heading < 2)
    for other in range(count):
        b = scratch.draft.items[other]
        if (b.u0 <= a.u1) & (b.u1 >= a.u0) & (b.v0 <= a.v1) & (b.v1 >= a.v0):
            near, far = conflict(scratch, a, b)
            if near <= far:
                reach = min(reach, near - 1 - start if is_rising else start - far)
    scratch.draft.count = count
    return max(reach, 0)


@lean_kernel
def _on_ray(spot: Spot, ray: Ray, way: int, port: PortRow, units: int) -> bool:
    """Put a port so far along a ray, or a unit further. Returns whether the ray reaches there."""
    units += (ray.u + ray.v + units + port.u + port.v) & 1
    spot.u, spot.v = ray.u + units * ray.du - port.u, ray.v + units * ray.dv - port.v
    spot.time = ray.time + way * PACE * units - port.time
    return units <= ray.reach


@lean_kernel
def _some_way(scratch: Scratch, ray: Ray) -> int:
    most = min(ray.reach, _USUAL_RUN) if draw(scratch, 4) else ray.reach
    return draw(scratch, 1 + draw(scratch, 1 + most))


@lean_kernel
def _grow(scratch: Scratch, task: Record, end: Record, count: int, deepest: int) -> None:
    way, port, ray, spot = end.way, end.port, end.rays[0], task.spot
    start_ray(ray, port, 0, 0, 0, port.inverted, way)
    ray.reach = free_length(scratch, ray.heading, ray.u, ray.v, ray.time, way * _REACH)
    ray.cost, ray.depth, end.count = 0.0, 0, 1
    for _ in range(12 * count):
        number = draw(scratch, end.count) if draw(scratch, 4) else 0
        number = end.rays[number].parent if end.rays[number].depth == deepest else number
        parent, variant = end.rays[number], task.lots[draw(scratch, _LOTS)]
        turn = variant_at(scratch, variant)
        near, far = turn.ports[int(way < 0)], turn.ports[int(way > 0)]
        if near.heading != parent.heading:
            continue
        fits = _on_ray(spot, parent, way, near, _some_way(scratch, parent))
        fits = fits and _lay(scratch, variant, spot.u, spot.v, spot.time)
        scratch.draft.count = task.base
        if fits:
            ray, flipped = end.rays[end.count], parent.flipped ^ turn.ports[1].inverted
            start_ray(ray, far, spot.u, spot.v, spot.time, flipped, way)
            ray.reach = free_length(scratch, ray.heading, ray.u, ray.v, ray.time, way * _REACH)
            ray.cost = parent.cost + turn.cost + ahead(parent, spot.u + near.u, spot.v + near.v)
            ray.parent, ray.depth = number, parent.depth + 1
            ray.turn.variant, ray.turn.u, ray.turn.v = variant, spot.u, spot.v
            end.count += 1
            if end.count == count:
                return


@lean_kernel
def _lay_wire(scratch: Scratch, end: Record, tip: int, u: int, v: int, turns: Record) -> bool:
    """From a point on a ray back to the standing end."""
    for depth in range(end.rays[tip].depth + 1):
        ray = end.rays[tip]
        length = end.way * ahead(ray, u, v)
        if not _run(scratch, ray.heading, ray.u, ray.v, ray.time, length, BUILT):
            return False
        if ray.depth:
            ports, turn = variant_at(scratch, ray.turn.variant).ports, turns[depth]
            turn.variant, turn.u, turn.v = ray.turn.variant, ray.turn.u, ray.turn.v
            turn.time, near = ray.time - ports[int(end.way > 0)].time, ports[int(end.way < 0)]
            if not _lay(scratch, turn.variant, turn.u, turn.v, turn.time):
                return False
            tip, u, v = ray.parent, turn.u + near.u, turn.v + near.v
    return True


@lean_kernel
def _area(scratch: Scratch, task: Record, last: int) -> float:
    """Of the box round all that is built, or of the strip that it takes of a row."""
    u0, u1, v0, v1, low, high, step = _FAR, -_FAR, _FAR, -_FAR, _FAR, -_FAR, task.step
    for index in range(last):
        item = scratch.draft.items[index]
        if item.occupant == BUILT and not task.standing <= index < task.base:
            u0, u1, v0, v1 = min(u0, item.u0), max(u1, item.u1), min(v0, item.v0), max(v1, item.v1)
            a, b, c, d = step.u * item.v0, step.u * item.v1, step.v * item.u0, step.v * item.u1
            low, high = min(low, min(a, b) - max(c, d)), max(high, max(a, b) - min(c, d))
    return float(high - low if step.time else (u1 - u0) * (v1 - v0))


@lean_kernel
def _lay_all(scratch: Scratch, task: Record, offer: Record) -> bool:
    spot, block = task.spot, variant_at(scratch, task.spot.variant)
    if task.kind != REPEAT and not _lay(scratch, spot.variant, spot.u, spot.v, spot.time):
        return False
    for number in range(task.end_count):
        end, tip = task.ends[number], task.tips[number]
        u, v = spot.u, spot.v
        if task.kind != REPEAT:
            u, v = u + block.ports[end.pin].u, v + block.ports[end.pin].v
        offer.depths[number] = end.rays[tip].depth
        if not _lay_wire(scratch, end, tip, u, v, offer.turns[number]):
            return False
    for pin in range(MOST_PINS):
        port, run = block.ports[pin], task.runs[pin] * (-1 if pin < task.inputs else 1)
        u, v, time = spot.u + port.u, spot.v + port.v, spot.time + port.time
        if run and not _run(scratch, port.heading, u, v, time, run, task.wires[pin]):
            return False
    first, last = 0 if task.kind == REPEAT else task.base, scratch.draft.count
    for steps in range(1, _COPIES + 1 if task.step.time else 0):
        add_copy(scratch, first, last, task.step, steps)
    is_clear, scratch.draft.count = _is_clear(scratch, first, last, last, scratch.draft.count), last
    return is_clear


@lean_kernel
def _offer(scratch: Scratch, task: Record, cost: float) -> None:
    """Keep the task's spot and tips, if they are clear and among the best. The first is a spare."""
    trial, worst = task.offers[0], task.offers[task.worst]
    score = cost + task.heat * log(-log(chance(scratch)))
    if task.hurries:
        spot, goal = task.spot, task.goal
        flight = PACE * (abs(goal.u - spot.u) + abs(goal.v - spot.v))
        score += _HURRY * max(spot.time + flight + _SPARE - goal.time, 0)
    if score + task.area_cost * trial.area < worst.score and _lay_all(scratch, task, trial):
        area = _area(scratch, task, scratch.draft.count)
        if (score := score + task.area_cost * area) < worst.score:
            worst.score, worst.cost, worst.area = score, cost, area
            worst.spot, worst.step, worst.count = (
                task.spot,
                task.step,
                scratch.draft.count - task.base,
            )
            for index in range(worst.count):
                worst.items[index] = scratch.draft.items[task.base + index]
            for number in range(task.end_count):
                worst.depths[number] = trial.depths[number]
                for depth in range(_DEEPEST):
                    worst.turns[number, depth] = trial.turns[number, depth]
            for index in range(1, _KEPT):
                if task.offers[index].score > task.offers[task.worst].score:
                    task.worst = index
    scratch.draft.count = task.base


@lean_kernel
def _offer_anywhere(scratch: Scratch, task: Record) -> None:
    """A random variant, on a random ray if there are any."""
    end, spot = task.ends[0], task.spot
    for _ in range(8 * _SAMPLES):
        spot.variant = task.first_variant + draw(scratch, task.last_variant - task.first_variant)
        block = variant_at(scratch, spot.variant)
        if not task.end_count:
            spot.u, spot.v, spot.time = 0, 0, 0
            _offer(scratch, task, block.cost)
            continue
        task.tips[0] = draw(scratch, end.count) * draw(scratch, 2)
        ray, port = end.rays[task.tips[0]], block.ports[end.pin]
        suits = port.heading == ray.heading and port.inverted == ray.flipped
        if suits and _on_ray(spot, ray, end.way, port, _some_way(scratch, ray)):
            spot.time += end.late
            _offer(
                scratch, task, block.cost + ray.cost + ahead(ray, spot.u + port.u, spot.v + port.v)
            )


@lean_kernel
def _offer_meeting(scratch: Scratch, task: Record, a: Ray, b: Ray) -> None:
    one, other, spot = task.ends[0], task.ends[1], task.spot
    flips = a.flipped ^ b.flipped if task.kind == JOIN else 2 * a.flipped + b.flipped
    spot.variant = scratch.node.meetings.heads[meeting(a, b, flips)]
    while spot.variant != NONE:
        block = variant_at(scratch, spot.variant)
        p, q = block.ports[one.pin], block.ports[other.pin]
        spot.u, spot.v = (b.u - q.u, a.v - p.v) if a.du else (a.u - p.u, b.v - q.v)
        run, back = ahead(a, spot.u + p.u, spot.v + p.v), ahead(b, spot.u + q.u, spot.v + q.v)
        spot.time = a.time + one.way * PACE * run - p.time + one.late
        is_timely = spot.time == b.time + other.way * PACE * back - q.time + other.late
        if (is_timely or not other.exact) and 0 <= run <= a.reach and 0 <= back <= b.reach:
            _offer(scratch, task, block.cost + a.cost + b.cost + run + back)
        spot.variant = scratch.node.meetings.following[spot.variant - task.first_variant]


@lean_kernel
def _offer_meetings(scratch: Scratch, task: Record) -> None:
    one, other = task.ends[0], task.ends[1]
    index_variants(
        scratch, scratch.node.meetings, task.first_variant, task.last_variant, one.pin, other.pin
    )
    for first in range(one.count):
        a = one.rays[first]
        for second in range(other.count):
            b = other.rays[second]
            if (a.heading ^ b.heading) & 1 and a.cost + b.cost < task.offers[task.worst].score:
                task.tips[0], task.tips[1] = first, second
                _offer_meeting(scratch, task, a, b)


@lean_kernel
def _offer_repeats(scratch: Scratch, task: Record) -> None:
    """The second end is the input that the wire must reach, a pitch away in the next block."""
    end, port, step, spot = task.ends[0], task.ends[1].port, task.step, task.spot
    for tip in range(end.count):
        ray, task.tips[0] = end.rays[tip], tip
        aside = ray.v - port.v if ray.du else ray.u - port.u
        along = task.pitch - abs(aside)
        step.u, step.v = (along * ray.du, aside) if ray.du else (aside, along * ray.dv)
        spot.variant, spot.u, spot.v = 0, port.u + step.u, port.v + step.v
        run = ahead(ray, spot.u, spot.v)
        step.time = ray.time + PACE * run - port.time
        suits = port.heading == ray.heading and port.inverted == ray.flipped and along >= 0
        if suits and 0 <= run <= ray.reach and 0 < step.time <= task.slowest:
            _offer(scratch, task, ray.cost + run + step.time)


@lean_kernel
def take_step(scratches: Record, tasks: Record) -> None:
    """Fill the task's offers. The draft holds what stands."""
    scratch, task = scratches[0], tasks[0]
    task.standing = scratch.draft.count
    for steps in range(-_COPIES, _COPIES + 1):
        if steps and task.step.time:
            add_copy(scratch, 0, task.standing, task.step, steps)
    task.base, task.worst = scratch.draft.count, 1
    for offer in task.offers:
        offer.score, offer.area = NEVER, 0.0
    if task.standing and task.kind != REPEAT:
        task.offers[0].area = _area(scratch, task, task.base)
    for number in range(task.end_count):
        if task.end_count == 2:
            _grow(scratch, task, task.ends[number], _RAYS, _DEEPEST)
        else:
            _grow(scratch, task, task.ends[number], _RAYS // 4, _DEEPEST - 1)
    if task.kind == REPEAT:
        _offer_repeats(scratch, task)
    elif task.end_count == 2:
        _offer_meetings(scratch, task)
    else:
        _offer_anywhere(scratch, task)


@lean_kernel
def clearance(
    scratches: Record, steps: Record, variant: int, pin: int, way: int, ends: bool
) -> int:
    """The free lane at a port of a block of a row: amid the row, or at one of its `ends`."""
    scratch, port = scratches[0], variant_at(scratches[0], variant).ports[pin]
    scratch.draft.count = 0
    draft_block(scratch, variant, 0, 0, 0, BUILT, 0.0)
    count = scratch.draft.count
    for number in range(1, _LONGEST_ROW):
        add_copy(scratch, 0, count, steps[0], -way * number)
        if not ends:
            add_copy(scratch, 0, count, steps[0], way * number)
    return free_length(scratch, port.heading, port.u, port.v, port.time, way * OPEN_RUN)
