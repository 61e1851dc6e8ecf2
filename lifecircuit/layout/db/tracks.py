"""Tracks: lanes whose phases agree, so that any two of them cross safely.

A lane has two phases, one for each of the two headings that can cross it. A crossing is safe if
the phases that two lanes show each other are far enough apart. So lanes along u keep both phases
near 0, and lanes along v keep theirs near half a slot. That is possible only within a few units of
every 30th diagonal, and no reflector leads from one track to another: that takes a slow turn.
"""

from __future__ import annotations

from lifecircuit.jit import lean_kernel
from lifecircuit.layout.db.scratch import Scratch
from lifecircuit.layout.db.tables import is_node, wire_of
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD, SAFE_CROSSING

STRIDE = PERIOD // (2 * PACE)  # a move by so many units keeps lanes of opposite headings in step
LEEWAY = (PERIOD // 2 - SAFE_CROSSING) // 2  # of each phase


@lean_kernel
def straying(scratch: Scratch, occupant: int, heading: int, across: int, phase: int) -> float:
    """What each unit of the lane of a glider pays for being off the tracks."""
    phase += (heading & 1) * PERIOD // 2 + LEEWAY
    off = int((phase + PACE * across) % PERIOD > 2 * LEEWAY)
    off += int((phase - PACE * across) % PERIOD > 2 * LEEWAY)
    if is_node(scratch, occupant):
        return 0.0
    return off * scratch.prices.straying * wire_of(scratch, occupant).trunk
