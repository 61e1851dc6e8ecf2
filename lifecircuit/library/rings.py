"""Rings, loops and padding of any length, for the words of serial logic.

Each is a spiral. A ring's near end is closed by a splitter, and a loop's by a writer too. They are
stored with their far U-turns a long way out. Moving one of those by a pitch adds or takes a slot.
"""

from __future__ import annotations

from bisect import bisect
from dataclasses import replace
from functools import cache
from itertools import accumulate

from lifecircuit.library.block import Block, Member, Port
from lifecircuit.library.blocks import LOOP, RING, library_blocks
from lifecircuit.library.delay import (
    MINUS_U,
    MINUS_V,
    PITCH,
    PLUS_U,
    PLUS_V,
    Path,
    delay_line,
    shares,
    shortest_delay,
)
from lifecircuit.library.spiral import coil
from lifecircuit.library.tracing import exact_delays, inner_flights
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD, Glider

_FAR = 600  # the u beyond which a stored member belongs to a far U-turn
_CLEAR = 44  # units from the point of any near member to a far corner
PLAY = 3  # slots by which padding may be a frame too long, so that it does not keep jumping
_HAIRPIN_FRAME = 14  # the longest whose padding is a single U-turn
_EXIT = -33  # the u at which padding is left, clear of the turn into it
_U_TURN, _U_TURN_SLOTS = 51, 4  # the u at which a single one is in phase with it, and its slots
_WINDING_SLOTS = 4.0  # more windings pay once there are so many slots for their square


def _far_turns(block: Block) -> list[Member]:
    """Two for each winding, from the innermost."""
    return sorted((m for m in block.members if m.x + m.y > _FAR), key=lambda m: m.time)


def windings(block: Block) -> int:
    return len(_far_turns(block)) // 2


@cache
def lap(block: Block) -> int:
    """The slots round a ring or a loop, which are the lag of the one lane that closes it."""
    return max(
        (start.time + PACE * length - block.members[sink].input(number).time) // PERIOD
        for _, (sink, number), start, length in inner_flights(block)
    )


def _spare(block: Block) -> int:
    """The slots that it can lose."""
    near = max(m.x + m.y for m in block.members if m.x + m.y <= _FAR)
    outermost = _far_turns(block)[-1]
    return (outermost.x + outermost.y - near - _CLEAR) // PITCH * windings(block)


@cache
def least_lap(block: Block) -> int:
    return lap(block) - _spare(block)


def resized(block: Block, slots: int) -> Block:
    """A stored ring or loop with another lap."""
    return _lengthened(block, slots - lap(block))


def _lengthened(block: Block, slots: int) -> Block:
    far = _far_turns(block)
    steps = shares(slots, windings(block))[::-1]
    added, times = [0, *accumulate(steps)], [member.time for member in far]

    def moved(member: Member) -> Member:
        if member not in far:
            return member.transformed(0, later=PERIOD * added[bisect(times, member.time) // 2])
        winding = far.index(member) // 2
        out = PITCH * steps[winding]
        return member.transformed(0, out // 2, out // 2, PERIOD * added[winding] + PACE * out)

    block = replace(block, members=tuple(map(moved, block.members)))
    return replace(block, delays=exact_delays(block))


def least_frame(name: str = LOOP) -> int:
    """The shortest lap that can be built."""
    return min(map(least_lap, library_blocks(name)))


def _variants(name: str, slots: int) -> list[Block]:
    fitting = [block for block in library_blocks(name) if least_lap(block) <= slots]
    if not fitting:
        raise ValueError(f"a {name} cannot be as short as {slots} slots")
    best = min(map(windings, fitting), key=lambda n: abs(n - (slots / _WINDING_SLOTS) ** 0.5))
    return [resized(block, slots) for block in fitting if windings(block) == best]


@cache
def rings(frame: int, inverted: bool) -> list[Block]:
    """If they are `inverted`, a glider means 0. A short word goes round several times over."""
    blocks = _variants(RING, frame * -(-least_frame(RING) // frame))
    return [block for block in blocks if block.state and block.state.inverted == inverted]


@cache
def loops(frame: int) -> list[Block]:
    return _variants(LOOP, frame)


@cache
def _open_spiral() -> tuple[Block, int]:
    """Two windings, with a turn into them and one out; and its slots."""
    members, entry = coil(2).members, Path(Glider(PLUS_V, 0, -1, 0))
    entry.turn(0, PLUS_U, ("bouncer",))
    first, leaving = members[0].input(), Path(members[-1].output())
    start = entry.members[0].transformed(0, later=first.time - entry.glider.ahead(first.i).time)
    leaving.turn(_EXIT, MINUS_V, ("bouncer",))
    block = Block((start, *members, *leaving.members), (Port(0, 0),), (Port(len(members) + 1, 0),))
    return block, -((start.input().time - leaving.glider.time) // PERIOD)


def padding_slots(frame: int) -> range:
    """The lengths that padding takes, to keep words of some frame in step."""
    least = shortest_delay(1) if frame <= _HAIRPIN_FRAME else _U_TURN_SLOTS
    return range(least, least + frame + PLAY + 1)


def padding(slots: int, frame: int) -> Block:
    """As `delay_line`. It only grows at its far end, so the longest has room for all the others."""
    block, stored = _open_spiral()
    if frame <= _HAIRPIN_FRAME:
        return delay_line(slots, 1)
    if slots >= stored - _spare(block):
        return _lengthened(block, slots - stored)
    # Too short to wind twice: a U-turn leads from the first lane straight to the last.
    path = Path(block.members[0].output())
    path.members.append(block.members[0])
    path.turn(_U_TURN + PITCH * (slots - _U_TURN_SLOTS), PLUS_V, ("bumper",))
    path.turn(block.members[-1].input().j, MINUS_U, ("bumper",))
    path.turn(_EXIT, MINUS_V, ("bouncer",))
    return path.block()
