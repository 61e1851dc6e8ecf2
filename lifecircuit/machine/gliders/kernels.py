"""The hot loops: a word of slots for every stream at once, and cells from the streams."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifecircuit.jit import kernel
from lifecircuit.library.board import GLIDER_PERIOD
from lifecircuit.life.gliders import PERIOD, SYMMETRIES
from lifecircuit.machine.gliders.model import (
    GLIDER_REACH,
    NOBODY,
    WORD_SHIFT,
    WORD_SLOTS,
    Numbers,
    Records,
    Scenery,
    Wires,
)

NEAR = 16  # a loop of so few junctions is finished before those that follow it are looked at
_WORD_MASK = (1 << WORD_SLOTS) - 1
_SYMMETRIES = np.array(SYMMETRIES)

_kernel = kernel(_nrt=False)  # nothing here allocates, so skip reference counting
_Longs = NDArray[np.int64]
_Flags = NDArray[np.bool_]
_Box = tuple[int, int, int, int]


class Agenda(NamedTuple):
    """The work to come, for each junction."""

    stale: _Flags  # whether the latest word may be wrong
    awake: Numbers  # for how many more words a change may reach it


def full_agenda(wires: Wires) -> Agenda:
    """For words of which nothing is known."""
    delays = np.maximum(wires.junctions["a_delay"], wires.junctions["b_delay"])
    return Agenda(np.ones(len(delays), bool), (delays >> WORD_SHIFT) + 1)


@_kernel
def place(stream: Any, number: int) -> Any:
    """Where a word is kept. numba would test a signed index for being negative."""
    return np.uint32(stream.ring + (number & stream.wrap))


@_kernel
def word_from(words: Numbers, stream: Any, slot: int) -> int:
    """A stream's bits from this slot on."""
    low = words[place(stream, slot >> WORD_SHIFT)]
    high = words[place(stream, (slot >> WORD_SHIFT) + 1)]
    return (np.int64(high) << WORD_SLOTS | low & _WORD_MASK) >> (slot & WORD_SLOTS - 1)


@_kernel
def solve(wires: Wires, words: Numbers, agenda: Agenda, number: int) -> None:
    """Correct word `number` of every stream, starting from the junctions that are stale.

    A loop shorter than a word feeds on bits that are not known yet, so its junctions are redone
    until nothing changes. Every loop takes at least a slot, so that ends, and in the one true way.
    """
    junctions, streams, slot = wires.junctions, wires.streams, number << WORD_SHIFT
    stale, restart = agenda.stale, 0
    while restart < len(junctions):
        index, restart = restart, len(junctions)
        while index < len(junctions):
            following = index + 1
            if stale[np.uint32(index)]:
                stale[index], junction = False, junctions[index]
                a = word_from(words, streams[junction.a], slot - junction.a_delay)
                b = word_from(words, streams[junction.b], slot - junction.b_delay)
                for output in range(junction.first_output, junction.end_output):
                    stream = streams[output]
                    word = np.int32((a ^ (stream.when & 1) - 1) & (b ^ (stream.when >> 1) - 1))
                    if words[place(stream, number)] == word:
                        continue
                    words[place(stream, number)] = word
                    reader = stream.reader
                    if reader == NOBODY:
                        continue
                    agenda.awake[reader] = max(agenda.awake[reader], stream.lag + 1)
                    if not stream.lag:
                        stale[reader] = True
                        if reader > index - NEAR:
                            following = min(following, reader)
                        else:
                            restart = min(restart, reader)
            index = following


@_kernel
def run(wires: Wires, words: Numbers, agenda: Agenda, now: _Longs, end: int) -> None:
    """Go on to generation `end`. `now` is kept here, so that Ctrl-C cannot part it from `words`.

    Each word starts as the stream's last bit repeated. That is right for a junction whose inputs
    hold steady, so only those that a change has woken are looked at.
    """
    first, last = max(now[0], 0) // PERIOD >> WORD_SHIFT, end // PERIOD >> WORD_SHIFT
    for number in range(first + 1, last + 1):
        for index in range(len(wires.streams)):
            stream = wires.streams[index]
            words[place(stream, number)] = words[place(stream, number - 1)] >> WORD_SLOTS - 1
        for index in range(len(agenda.awake)):
            agenda.stale[index] = agenda.awake[index] > 0
            agenda.awake[index] = max(agenda.awake[index] - 1, 0)
        solve(wires, words, agenda, number)
    now[0] = end


@_kernel
def _stamp(
    scenery: Scenery, shape: int, symmetry: int, x: int, y: int, box: _Box, out: _Longs, count: int
) -> int:
    """Count a shape's cells in the box, and add them to `out` while it has room."""
    left, top, right, bottom = box
    turn = _SYMMETRIES[symmetry]
    for cell in range(scenery.shapes[shape], scenery.shapes[shape + 1]):
        across, down = scenery.cells[cell, 0], scenery.cells[cell, 1]
        column, row = x + turn[0] * across + turn[1] * down, y + turn[2] * across + turn[3] * down
        if left <= column <= right and top <= row <= bottom:
            if count < len(out):
                out[count, 0], out[count, 1] = column, row
            count += 1
    return count


@_kernel
def _site_shape(scenery: Scenery, streams: Records, words: Numbers, site: Any, now: int) -> int:
    slot, age = divmod(now - site.opens, PERIOD)
    history = np.int64(site.past)
    if slot >= 0:
        seen = min(slot + 1, site.depth)
        a = word_from(words, streams[site.a], slot - site.a_delay - seen + 1) & (1 << seen) - 1
        b = word_from(words, streams[site.b], slot - site.b_delay) & 1
        unseen = site.depth - seen
        history = history >> seen & (1 << unseen) - 1 | a << unseen | b << site.depth
    return scenery.looks[site.first_look + age * site.histories + history]


@_kernel
def _draw_item(
    scenery: Scenery,
    streams: Records,
    words: Numbers,
    now: int,
    item: int,
    box: _Box,
    out: _Longs,
    count: int,
) -> int:
    """Stamp a site, or the gliders of a lane: the lanes are numbered on from the sites."""
    left, top, right, bottom = box
    if item < len(scenery.sites):
        site = scenery.sites[item]
        if max(left - site.x, site.x - right, top - site.y, site.y - bottom) > site.reach:
            return count
        shape = _site_shape(scenery, streams, words, site, now)
        return _stamp(scenery, shape, site.symmetry, site.x, site.y, box, out, count)
    lane = scenery.lanes[item - len(scenery.sites)]
    x0, x1 = (left - lane.x) * lane.dx, (right - lane.x) * lane.dx
    y0, y1 = (top - lane.y) * lane.dy, (bottom - lane.y) * lane.dy
    young = max(lane.young, GLIDER_PERIOD * (max(min(x0, x1), min(y0, y1)) - GLIDER_REACH))
    old = min(lane.old, GLIDER_PERIOD * (min(max(x0, x1), max(y0, y1)) + GLIDER_REACH + 1))
    slot = (now - lane.time - young) // PERIOD
    for age in range(now - lane.time - PERIOD * slot, old, PERIOD):
        if word_from(words, streams[lane.stream], slot - lane.delay) & 1:
            moves, phase = divmod(age, GLIDER_PERIOD)
            x, y = lane.x + moves * lane.dx, lane.y + moves * lane.dy
            count = _stamp(scenery, lane.first_shape + phase, 0, x, y, box, out, count)
        slot -= 1
    return count


@_kernel
def draw(
    scenery: Scenery, streams: Records, words: Numbers, now: int, box: _Box, out: _Longs
) -> int:
    """Count the live cells in a box, and list as many as `out` has room for."""
    count = 0
    for item in range(len(scenery.sites) + len(scenery.lanes)):
        count = _draw_item(scenery, streams, words, now, item, box, out, count)
    return count


@_kernel
def probe(
    scenery: Scenery,
    streams: Records,
    words: Numbers,
    now: int,
    cells: _Longs,
    items: _Longs,
    spans: _Longs,
    alive: _Flags,
) -> None:
    """Look for each cell among its own span of `items`."""
    for index in range(len(cells)):
        x, y, count = cells[index, 0], cells[index, 1], 0
        for item in items[spans[0, index] : spans[1, index]]:
            count = _draw_item(scenery, streams, words, now, item, (x, y, x, y), cells[:0], count)
        alive[index] = count > 0
