"""Spirals: long, thin delay lines, for rings, serial registers and padding.

The lane enters in the middle, and winds outwards: away along +u on one side, and back on the
other. An outer lane turns before the inner ones and cuts across them. So its reflectors stand
where no lane is left, and lanes need only be 12 apart. A U-turn may move by 30 units, which
is one slot, and all crossings stay safe.
"""

from __future__ import annotations

from lifecircuit.library.block import Block
from lifecircuit.library.delay import MINUS_U, MINUS_V, PLUS_U, PLUS_V, Path
from lifecircuit.life.gliders import Glider

# The u of each U-turn (far, near, far and so on): the closest with which all crossings are safe.
_CORNERS = {
    1: (1200,),
    2: (1200, 39, 1176),
    3: (1200, 37, 1174, 61, 1144),
    4: (1200, 35, 1172, 59, 1142, 85, 1114),
}
WINDINGS = tuple(_CORNERS)
_REFLECTOR = ("bouncer",)  # the narrowest on the inside of its corner
_SPACING, _INNERMOST = 12, 15  # between lanes; the second is what a U-turn needs
_BESIDE = 22  # from a corner to a lane that passes its reflector


def _away(winding: int) -> int:
    return -_SPACING * winding


def _back(winding: int, windings: int) -> int:
    """The last lane has to pass the reflectors of the near end."""
    return _INNERMOST + _SPACING * winding + (_BESIDE - _SPACING) * (winding == windings - 1)


def coil(windings: int) -> Block:
    """A spiral from its first far corner to its last. `rings` closes it and sets its length."""
    path = Path(Glider(PLUS_U, 0, 0, 0))
    for number, u in enumerate(_CORNERS[windings]):
        winding, is_near = divmod(number, 2)
        path.turn(u, MINUS_V if is_near else PLUS_V, _REFLECTOR)
        lane = _away(winding + 1) if is_near else _back(winding, windings)
        path.turn(lane, PLUS_U if is_near else MINUS_U, _REFLECTOR)
    return path.block()
