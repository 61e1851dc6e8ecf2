"""What must move together in a slide: nodes, turns and the lanes across the way between them.

The lanes along the way are *ties*, which stretch. Keys are as `records.Item` describes them.
"""

from __future__ import annotations

from lifecircuit.jit import lean_kernel
from lifecircuit.layout.db.occupancy import draft_block, draft_lane, is_held
from lifecircuit.layout.db.records import MOST_PINS, NONE, NOW, STEP_BITS, STEPS
from lifecircuit.layout.db.scratch import MOST_HELD, Scratch
from lifecircuit.layout.db.tables import is_node, node_at, occupant_of, variant_at, wire_at, wire_of
from lifecircuit.layout.db.tracks import STRIDE
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE

REACH = 3 * STRIDE  # of one slide


@lean_kernel
def _draft_step(scratch: Scratch, key: int) -> int:
    """Draft one lane or turn of a wire. Returns the heading of the lane, or of that before it."""
    occupant, wanted = key >> STEP_BITS, key & STEPS
    wire = wire_of(scratch, occupant)
    route, spot = wire.routes[NOW], node_at(scratch, wire.source).spots[NOW]
    port = variant_at(scratch, spot.variant).ports[wire.source_pin]
    heading, u, v, time = port.heading, spot.u + port.u, spot.v + port.v, spot.time + port.time
    scratch.draft.step = wanted
    for step in range(route.count):
        turn = route.turns[step]
        ports = variant_at(scratch, turn.variant).ports
        near, far = ports[0], ports[1]
        length = abs(turn.u + near.u - u) + abs(turn.v + near.v - v)
        if 2 * step == wanted:
            draft_lane(scratch, heading, u, v, time, length, occupant)
            return heading
        time += PACE * length - near.time
        if 2 * step + 1 == wanted:
            draft_block(scratch, turn.variant, turn.u, turn.v, time, occupant, 0.0)
            return heading
        heading, u, v, time = far.heading, turn.u + far.u, turn.v + far.v, time + far.time
    spot = node_at(scratch, wire.sink).spots[NOW]
    port = variant_at(scratch, spot.variant).ports[wire.sink_pin]
    length = abs(spot.u + port.u - u) + abs(spot.v + port.v - v)
    draft_lane(scratch, heading, u, v, time, length, occupant)
    return heading


@lean_kernel
def _hold(scratch: Scratch, key: int) -> None:
    if not is_held(scratch, key):
        scratch.group.held[scratch.group.held_count] = key
        scratch.group.held_count += 1


@lean_kernel
def _end_of(scratch: Scratch, lane: int, way: int) -> int:
    """The node or turn at which a lane ends (`way` 1) or begins (-1)."""
    wire, step = wire_of(scratch, lane >> STEP_BITS), (lane & STEPS) + way
    if step < 0:
        return wire.source << STEP_BITS
    return wire.sink << STEP_BITS if step > 2 * wire.routes[NOW].count else lane + way


@lean_kernel
def _meet(scratch: Scratch, lane: int, way: int, axis: int, slack: int) -> None:
    """Take in a lane that leaves (`way` 1) or enters (-1) the group: to carry, or to stretch."""
    group, far = scratch.group, _end_of(scratch, lane, way)
    for index in range(group.count):
        if group.ties[index].key == lane:  # both of its ends move
            group.count -= 1
            group.ties[index] = group.ties[group.count]
            _draft_step(scratch, lane)
            return
    if is_held(scratch, lane):
        return
    _hold(scratch, lane)
    drafted = scratch.draft.count
    heading, item = _draft_step(scratch, lane), scratch.draft.items[drafted]
    length = item.v1 - item.v0 + 1 if heading & 1 else item.u1 - item.u0 + 1
    follows = is_node(scratch, far >> STEP_BITS) and node_at(scratch, far >> STEP_BITS).terminal
    if heading & 1 != axis or length < slack or (follows and length < REACH):
        _hold(scratch, far)
        return
    tie, scratch.draft.count = group.ties[group.count], drafted
    tie.key, tie.way, tie.sign, tie.length, tie.item = lane, way, 1 - (heading & 2), length, item
    group.count += 1


@lean_kernel
def gather(scratch: Scratch, seed: int, axis: int, slack: int) -> bool:
    """Draft all that must move along an axis with a node or turn. Returns whether it can.

    A lane that is shorter than `slack` is carried along too, so that it can push.
    """
    scratch.group.held_count = scratch.draft.count = scratch.group.count = done = 0
    _hold(scratch, seed)
    while done < scratch.group.held_count:
        key, done = scratch.group.held[done], done + 1
        occupant = key >> STEP_BITS
        if scratch.draft.count > MOST_HELD or scratch.group.held_count > MOST_HELD - 2 * MOST_PINS:
            return False
        if is_node(scratch, occupant):
            node = node_at(scratch, occupant)
            spot = node.spots[NOW]
            if node.fixed:
                return False
            draft_block(scratch, spot.variant, spot.u, spot.v, spot.time, occupant, 0.0)
            for pin in range(node.pins):
                count = wire_at(scratch, node.wires[pin]).routes[NOW].count
                if count == NONE:
                    return False
                lane = occupant_of(scratch, node.wires[pin]) << STEP_BITS
                enters = pin < node.inputs
                _meet(scratch, lane + 2 * count * enters, 1 - 2 * enters, axis, slack)
        elif key & 1:
            _draft_step(scratch, key)
            _meet(scratch, key - 1, -1, axis, slack)
            _meet(scratch, key + 1, 1, axis, slack)
    if scratch.draft.count > MOST_HELD:
        return False
    scratch.group.carried = scratch.draft.count
    for index in range(scratch.draft.count):
        scratch.group.items[index] = scratch.draft.items[index]
    return True


@lean_kernel
def release(scratch: Scratch) -> None:
    scratch.group.held_count = 0
