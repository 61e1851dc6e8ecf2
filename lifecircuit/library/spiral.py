"""Spirals: long, thin delay lines that stand side by side, for the loops of memories.

The lane enters in the middle, and winds outwards: away along +u on one side, and back on the
other. An outer lane turns before the inner ones and cuts across them. So its reflectors stand
where no lane is left, and lanes need only be 12 apart. A U-turn may move by a whole `PITCH`, which
is one slot, and all crossings stay safe.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from lifecircuit.library.block import Block, Delay, Member, Port
from lifecircuit.library.delay import MINUS_U, MINUS_V, PITCH, PLUS_U, PLUS_V, Path, shares
from lifecircuit.life.gliders import Glider

# The u of each U-turn (far, near, far and so on): the closest with which all crossings are safe.
_CORNERS = {
    1: (1200,),
    2: (1200, 39, 1176),
    3: (1200, 37, 1174, 61, 1144),
    4: (1200, 35, 1172, 59, 1142, 85, 1114),
    5: (1200, 41, 1176, 69, 1152, 101, 1128, 129, 1104),
}
WINDINGS = tuple(_CORNERS)
REFLECTOR = ("bouncer",)  # the narrowest on the inside of its corner
_SPACING, _INNERMOST = 12, 15  # between lanes; the second is what a U-turn needs
_BESIDE = 22  # from a corner to a lane that passes its reflector
_AHEAD = 32  # and to the next corner


class Outline(NamedTuple):
    """Of a spiral with its shortest lanes, from where its first lane passes its nearest corner."""

    left: int  # to the outermost lanes
    right: int
    reach: int  # to the innermost far corner
    shoulder: int  # and to the outermost
    neck: int  # and to the outermost near corner
    flight: int  # generations, until its last lane has come back as far


def _away(winding: int) -> int:
    return -_SPACING * winding


def _back(winding: int, windings: int) -> int:
    """The last lane has to pass the reflectors of the near end."""
    return _INNERMOST + _SPACING * winding + (_BESIDE - _SPACING) * (winding == windings - 1)


@cache
def _shortest(windings: int) -> list[int]:
    """The corners, from the nearest."""
    corners = _CORNERS[windings]
    near = corners[1::2] or (1,)
    steps = (corners[-1] - near[-1] - _AHEAD) // PITCH
    return [u - near[0] - PITCH * steps * (1 - n % 2) for n, u in enumerate(corners)]


def wind(start: Glider, windings: int, slots: int) -> list[Member]:
    """The reflectors of a spiral that is so many slots longer than its shortest.

    The glider flies along +u, and is level with the nearest corner. Its i + j must be odd.
    """
    corners, path = [*_shortest(windings)], Path(start)
    for winding, steps in enumerate(reversed(shares(slots, windings))):
        corners[2 * winding] += PITCH * steps
    for number, u in enumerate(corners):
        winding, is_near = divmod(number, 2)
        path.turn(start.i + u, MINUS_V if is_near else PLUS_V, REFLECTOR)
        lane = _away(winding + 1) if is_near else _back(winding, windings)
        path.turn(start.j + lane, PLUS_U if is_near else MINUS_U, REFLECTOR)
    return path.members


@cache
def outline(windings: int) -> Outline:
    last, corners = wind(Glider(PLUS_U, 0, 1, 0), windings, 0)[-1].output(), _shortest(windings)
    sides = -_away(windings - 1), _back(windings - 1, windings)
    return Outline(*sides, corners[0], corners[-1], (0, *corners)[-2], last.ahead(last.i).time)


def coil(windings: int) -> Block:
    """A spiral from its first far corner to its last. `loops` closes it and sets its length."""
    nearest = (*_CORNERS[windings], 1)[1]
    steps = (_CORNERS[windings][0] - nearest - outline(windings).reach) // PITCH
    members = wind(Glider(PLUS_U, 0, 0, 0).ahead(nearest), windings, steps * windings)
    latency = members[-1].output().time - members[0].input().time
    ports = (Port(0, 0),), (Port(len(members) - 1, 0),)
    return Block(tuple(members), *ports, (Delay(0, 0, latency, latency),))
