"""Spirals: long, thin delay lines that stack side by side, for the loops of large memories.

The lane enters in the middle, and winds outwards: away along +u on one side, and back on the
other. An outer lane turns before the inner ones and cuts across them. So its reflectors stand
where no lane is left, and lanes need only be 12 apart. Both ports are at the near end.

In a stack, each spiral stands one pitch further along +u and along -v than the one before.
"""

from __future__ import annotations

from functools import cache
from itertools import count, product

from lifecircuit.library.block import Block, Delay, Member, Port
from lifecircuit.library.delay import MINUS_U, MINUS_V, PITCH, PLUS_U, PLUS_V, Path, shares
from lifecircuit.life.gliders import PERIOD, SYMMETRIES, Glider

# The u of each U-turn (far, near, far and so on): the closest with which all crossings are safe.
_CORNERS = {
    2: (1200, 33, 1168),
    3: (1200, 35, 1160, 77, 1128),
    4: (1200, 33, 1156, 75, 1116, 117, 1084),
    5: (1200, 33, 1158, 77, 1116, 117, 1072, 159, 1032),
}
WINDINGS = tuple(_CORNERS)
_SLACK = 24  # slots that a spiral can lose before its outermost winding has to move
_LEAP = 8  # pitches by which that then moves: past the reflectors of the spiral before it
_REFLECTOR = ("bouncer",)  # the narrowest on the inside of its corner
_SPACING, _INNERMOST = 12, 15  # between lanes; the second is what a U-turn needs
_BESIDE, _BEYOND = 22, 30  # from a corner to a lane that passes its reflector
_AHEAD = 32  # and to the next corner
_SHORT = 10  # of a whole pitch, that the last near corner may stand from the origin
TAPPED_WINDINGS = 4, 5  # fewer leave no room for a gun between the first lane and the last
_CLOSINGS, _CLOSING_SLOTS = range(-84, -114, -2), 5  # the u of a closing U-turn, and what it adds
_TAP, _GUN = 33, 40  # the v of the splitter on that U-turn, and how far its gun is


def pitch(windings: int) -> int:
    return _back(windings - 1, windings) - _away(windings - 1) + _BEYOND


def outside(windings: int) -> int:
    """From the origin to the outermost lane towards -v."""
    return -_away(windings - 1)


def length(block: Block) -> int:
    """From the origin to the far end, in units."""
    return max(member.x + member.y for member in block.members) + _BEYOND


@cache
def shortest_spiral(nominal: int, windings: int) -> int:
    """Half of its slots, unless the outermost winding would then have no room to turn."""
    drawn = ((slots, _drawn_in(slots, nominal, windings)) for slots in count(nominal // 2))
    return next(slots for slots, corners in drawn if corners[-1] >= corners[-2] + _AHEAD)


def _drawn_in(slots: int, nominal: int, windings: int) -> list[int]:
    """The corners, after as many leaps as make the spiral no longer than `slots`."""
    corners = _base(nominal, windings)
    leaps = max(-((slots - _slots(corners)) // (_LEAP * windings)), 0)
    corners[::2] = [u - PITCH * _LEAP * leaps for u in corners[::2]]
    return corners


def spiral(slots: int, nominal: int, windings: int) -> Block:
    """As `delay_line`. Stacked spirals of one `nominal` keep apart at any lengths."""
    if slots < shortest_spiral(nominal, windings):
        raise ValueError(f"a spiral of nominally {nominal} slots cannot be as short as {slots}")
    corners = _drawn_in(slots, nominal, windings)
    return _open(_longer(corners, slots - _slots(corners))).block()


@cache
def tapped_spiral(slots: int, windings: int) -> Block:
    """A whole loop that nothing writes to. Its one port sends a copy of it back along -u."""
    corners = _base(slots, windings, _CLOSING_SLOTS)
    for u, reflector in product(_CLOSINGS, ("buckaroo", "pd-pair")):
        missing, off = divmod(PERIOD * slots - _closed(corners, u, reflector)[1], PERIOD)
        if not off:
            members = _closed(_longer(corners, missing), u, reflector)[0]
            tap = len(members) - 3
            return Block(members, (), (Port(tap, 0, inverted=True),), state=Port(tap - 2, 0))
    raise AssertionError("no corner closes the loop")


def _closed(corners: list[int], u: int, reflector: str) -> tuple[tuple[Member, ...], int]:
    """With a last U-turn at `u`, which holds a splitter and its gun; and the lap in generations."""
    path = _wind(corners)
    entry, *_ = path.members
    path.turn(u, MINUS_V, (reflector,))
    for v in (_TAP, _TAP + 1):  # the parity of its point decides which way the splitter faces
        passing = path.glider.ahead(path.glider.j - v)
        tap = Member.taking("split-e7r", _symmetry("split-e7r", passing, 1), passing, 1)
        if tap.input(0).heading == MINUS_U:
            break
    shot = tap.input(0).ahead(-_GUN)
    own = Member("gun", _symmetry("gun", shot), 0, 0, 0)
    di, dj = shot.i - own.output().i, shot.j - own.output().j
    gun = own.transformed(0, (di + dj) // 2, (di - dj) // 2, shot.time - own.output().time)
    path.members += [tap, gun]
    path.glider = tap.output(1)
    path.turn(0, PLUS_U, ("snark",))
    return tuple(path.members[1:]), path.glider.ahead(-u).time - entry.output().time


def _symmetry(name: str, glider: Glider, number: int | None = None) -> int:
    """With which a part takes this glider at the input `number`, or else sends it."""
    members = (Member(name, symmetry, 0, 0, 0) for symmetry in range(len(SYMMETRIES)))
    return next(
        member.symmetry
        for member in members
        for own in [member.output() if number is None else member.input(number)]
        if own.heading == glider.heading and (own.i + own.j + glider.i + glider.j) % 2 == 0
    )


def _longer(corners: list[int], slots: int) -> list[int]:
    """The inner far U-turns take the extra slots."""
    longer = [*corners]
    for winding, steps in enumerate(reversed(shares(slots, len(corners) // 2))):
        longer[2 * winding] += PITCH * steps
    return longer


def windings_of(block: Block) -> int:
    return len(block.members) // 4


def _away(winding: int) -> int:
    return -_SPACING * winding


def _back(winding: int, windings: int) -> int:
    """The last lane has to pass the reflectors of the near end."""
    return _INNERMOST + _SPACING * winding + (_BESIDE - _SPACING) * (winding == windings - 1)


def _wind(corners: list[int]) -> Path:
    """As far as the start of the last lane."""
    path, windings = Path(Glider(PLUS_V, 0, -1, 0)), len(corners) // 2 + 1
    path.turn(0, PLUS_U, _REFLECTOR)
    for number, u in enumerate(corners):
        winding, is_near = divmod(number, 2)
        path.turn(u, MINUS_V if is_near else PLUS_V, _REFLECTOR)
        lane = _away(winding + 1) if is_near else _back(winding, windings)
        path.turn(lane, PLUS_U if is_near else MINUS_U, _REFLECTOR)
    return path


def coil(windings: int) -> Block:
    """A spiral from its first far corner to its last. `loops` closes it and sets its length."""
    _, *members = _wind(list(_CORNERS.get(windings, _CORNERS[2][:1]))).members
    latency = members[-1].output().time - members[0].input().time
    ports = (Port(0, 0),), (Port(len(members) - 1, 0),)
    return Block(tuple(members), *ports, (Delay(0, 0, latency, latency),))


def _open(corners: list[int]) -> Path:
    path = _wind(corners)
    path.turn(-_AHEAD - 1, MINUS_V, _REFLECTOR)
    return path


def _slots(corners: list[int]) -> int:
    return -(-_open(corners).block().delays[0].most // PERIOD)


def _base(nominal: int, windings: int, slack: int = _SLACK) -> list[int]:
    """A U-turn may move by a whole `PITCH`, which is one slot, and all crossings stay safe."""
    corners = list(_CORNERS[windings])
    # The last near reflector sticks out towards the next spiral, and must miss that one's exit.
    corners[-2] += PITCH * max(-(-(pitch(windings) - _SHORT - corners[-2]) // PITCH), 0)
    steps = (nominal - slack - _slots(corners)) // windings
    corners[::2] = [u + PITCH * steps for u in corners[::2]]
    return corners
