"""Fans: all the lanes that could leave a stretch of a ray at right angles, priced at one go.

A long lane is seldom free, so trying them one at a time would find few. The prices are estimates.
"""

from __future__ import annotations

from lifecircuit.jit import lean_kernel
from lifecircuit.layout.db.bins import lowest_bit, overlapping
from lifecircuit.layout.db.occupancy import draw, is_lifted
from lifecircuit.layout.db.records import BAND, BIN_SHIFT, HALF_BAND, NEVER
from lifecircuit.layout.db.scale import DODGE, NEAR
from lifecircuit.layout.db.scratch import FAN_CELL, Menu, Ray, Scratch
from lifecircuit.layout.db.tables import bin_at, variant_at
from lifecircuit.layout.db.tracks import straying
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD, SAFE_CROSSING

_ASIDE = 0.3  # for each unit by which a lane misses the aim


@lean_kernel
def pick(scratch: Scratch, menu: Menu, number: int) -> int:
    """Each plain turn by its number, and past those any inverter."""
    if number >= menu.plain:
        number = menu.plain + draw(scratch, menu.count - menu.plain)
    return menu.variants[number]


@lean_kernel
def _look_across(scratch: Scratch, axis: int, low: int, high: int, start: int, end: int) -> None:
    """Price what lies on the lanes along an axis from `start` to `end`, and list what crosses."""
    fan, near, far = scratch.fan, min(start, end), max(start, end)
    u0, u1, v0, v1 = near, far, low - HALF_BAND, high + HALF_BAND
    if axis:
        u0, u1, v0, v1 = v0, v1, u0, u1
    for place in range(high - low + 2):
        fan.prices[place] = 0.0
    fan.crossing_count, last = 0, scratch.tables.side - 1
    usual = min(scratch.prices.toll, DODGE)
    for row in range(max(u0 >> BIN_SHIFT, 0), min(u1 >> BIN_SHIFT, last) + 1):
        for column in range(max(v0 >> BIN_SHIFT, 0), min(v1 >> BIN_SHIFT, last) + 1):
            held = bin_at(scratch, row * scratch.tables.side + column)
            bits = overlapping(held, row, column, u0, u1, v0, v1)
            while bits:
                item, bits = held.items[lowest_bit(bits)], bits & bits - 1
                scratch.work += 8
                if is_lifted(scratch, item):
                    continue
                left, right = (item.u0, item.u1) if axis else (item.v0, item.v1)
                front, back = (item.v0, item.v1) if axis else (item.u0, item.u1)
                price = usual * (1 + 2 * NEAR / (NEAR + max(front - start, start - back, 0)))
                left, right = (
                    max(left - HALF_BAND, low) - low,
                    min(right + HALF_BAND - 1, high) - low,
                )
                if item.form >= 0 or ~item.form & 1 == axis:
                    fan.prices[left] += price
                    fan.prices[right + 1] -= price
                elif fan.crossing_count < len(fan.crossings):
                    crossing, sign = fan.crossings[fan.crossing_count], 1 - (~item.form & 2)
                    crossing.left, crossing.right, crossing.price = left, right, price
                    crossing.place, crossing.sign = back - HALF_BAND, sign
                    crossing.phase = item.phase
                    fan.crossing_count += 1
    for place in range(high - low):
        fan.prices[place + 1] += fan.prices[place]


@lean_kernel
def fan_out(
    scratch: Scratch, ray: Ray, way: int, heading: int, first: int, last: int, aim: int, run: int,
    weight: float,
) -> int:  # fmt: skip
    """Find the best turn to a heading in each cell of a ray, whose corner is from `first` to `last`
    units along it. The new lanes should `run` so far. Returns the number of cells."""
    fan, axis, side = scratch.fan, heading & 1, (1 - way) >> 1
    sign, step = 1 - (heading & 2), ray.du + ray.dv
    origin, level = (ray.u, ray.v) if axis else (ray.v, ray.u)
    low = origin + min(step * first, step * last)
    start = level + way * sign * BAND
    _look_across(scratch, axis, low, low + last - first, start, start + way * sign * run)
    cells = (last - first) // FAN_CELL + 1
    for cell in range(cells):
        fan.cells[cell].price = NEVER
    cheapest, count = NEVER, 0
    for units in range(first, last + 1):
        slope = _ASIDE * abs(units - aim) + 2 * weight * max(units - aim, 0)
        fan.prices[origin + step * units - low] += slope
        cheapest = min(cheapest, fan.prices[origin + step * units - low])
    for units in range(first, last + 1):
        if fan.prices[origin + step * units - low] < cheapest + DODGE:
            fan.corners[count], count = units, count + 1
    before, after = (heading, ray.heading) if side else (ray.heading, heading)
    menu = scratch.turns.menus[before, after]
    for number in range(menu.plain + 1):
        variant = pick(scratch, menu, number)
        block = variant_at(scratch, variant)
        near, far = block.ports[side], block.ports[1 - side]
        lead = step * (far.u - near.u if axis else far.v - near.v)
        beyond = level + (far.v - near.v if axis else far.u - near.u)
        cost = block.cost if number < menu.plain else DODGE  # the wire may need an inverter anyway
        scratch.work += 4 * count
        for corner in range(count):
            units = fan.corners[corner] - lead
            if units < 0 or (ray.u + ray.v + units + near.u + near.v) & 1:
                continue
            across, best = (
                origin + step * (units + lead),
                fan.cells[(units + lead - first) // FAN_CELL],
            )
            price = (
                cost + fan.prices[across - low] + draw(scratch, NEAR)
            )  # differs at a second look
            if price >= best.price:
                continue
            phase = ray.time + way * PACE * units - near.time + far.time - PACE * sign * beyond
            price += run * straying(scratch, scratch.draft.occupant, heading, across, phase)
            for index in range(fan.crossing_count):
                if price >= best.price:
                    break
                other = fan.crossings[index]
                gap = phase + PACE * (sign * other.place - other.sign * across) - other.phase
                unsafe = (gap + SAFE_CROSSING - 1) % PERIOD < 2 * SAFE_CROSSING - 1
                price += other.price * (
                    unsafe & (other.left <= across - low) & (across - low <= other.right)
                )
            if price < best.price:
                best.price, best.variant, best.units = price, variant, units
    return cells
