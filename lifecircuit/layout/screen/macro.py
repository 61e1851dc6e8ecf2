"""All the parts of a screen, from its pins to its pixels.

The heads of the rows stand on a diagonal. Behind them lies the tree of forks that steers a strobe
to one row, then a cell for each row, and then the hairpins of their loops.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import count
from typing import NamedTuple

from lifecircuit.layout.db.claims import entrance, exit_of
from lifecircuit.layout.db.records import BAND
from lifecircuit.layout.discover.sketch import at, bounds_of, fitted
from lifecircuit.layout.screen.hairpins import hairpins
from lifecircuit.library.block import Member, Port
from lifecircuit.library.delay import MINUS_U, MINUS_V, PITCH
from lifecircuit.library.feed import (
    DATA,
    FROM_BACK,
    KEEP,
    LEVEL_STEP,
    TAP,
    WRITER,
    ScreenShape,
    feed,
    in_column,
    shifted,
)
from lifecircuit.library.screen import PITCH as PIXEL_PITCH
from lifecircuit.library.screen import STAGGER, screen_row
from lifecircuit.life.gliders import PERIOD, SAFE_CROSSING, SYMMETRIES, Glider

_MIRROR = SYMMETRIES.index((-1, 0, 0, 1))  # the spaceships fly to the left
_PIN_PITCH = PITCH  # so that the last turn of one wire cannot reach the next lane


class ScreenMacro(NamedTuple):
    """When its clock reads a whole number of laps, the picture stands square."""

    pins: tuple[
        Member, ...
    ]  # the strobe, the data, `keep` if a loop has several places, the address
    members: tuple[Member, ...]  # all the others
    exits: tuple[Port, ...]  # from the writer of each row. A glider there is a dark pixel
    ends: tuple[Glider, ...]  # slot 0 of each loop, a lap later and just before its writer


def _turn_into(glider: Glider, heading: int, name: str = "bouncer") -> Member:
    """The reflector that sends a glider, at its point or one unit before."""
    corners = glider, glider.ahead(-1)
    options = (member for corner in corners for member in fitted(name, corner, sends=True))
    return next(member for member in options if member.input().heading == heading)


def _root(strobe: Glider) -> Member:
    """The turn into the tree, whose lane crosses that of the first row's tap."""
    tapped = feed().cell[TAP].output(1)

    def crosses(turn: Member) -> bool:
        late = at(turn.input(), tapped.j).time - at(tapped, turn.input().i).time
        return SAFE_CROSSING <= late % PERIOD <= PERIOD - SAFE_CROSSING

    return next(filter(crosses, (_turn_into(strobe.ahead(-n), MINUS_V) for n in count(2 * BAND))))


def _eater(member: Member, side: int) -> Member:
    return next(fitted("eater", exit_of(member, side).ahead(BAND)))


def _onward(member: Member) -> int:
    """The side of a junction that a lane along the rows takes."""
    return int(member.input().heading != MINUS_V)


def _tree(shape: ScreenShape) -> tuple[list[Member], list[Member]]:
    """The first fork of each bit of the address, and all members."""
    firsts, members = [], []
    for bit in range(shape.levels):
        own, *detour = (shifted(m, -LEVEL_STEP * bit, 0, -LEVEL_STEP * bit) for m in feed().level)
        columns = range(0, shape.rows - (1 << bit), 2 << bit)
        members += [in_column(own, column) for column in columns]
        members += [in_column(m, column + (1 << bit) - 1) for column in columns for m in detour]
        members.append(_eater(in_column(own, columns[-1]), 1))
        firsts.append(own)
    return firsts, members


def _raster(shape: ScreenShape, above: int) -> Iterator[tuple[Member, ...]]:
    """Each row, as if its front hairpin were as short as can be. The heads end `above` some u."""
    tapped = feed().cell[TAP].output(1).delayed(PERIOD * feed().shortest(False))
    for row in range(shape.rows):
        leads = (shape.rows - 1 - row) * PIXEL_PITCH // STAGGER
        pieces = [m.transformed(_MIRROR) for m in screen_row(leads, shape.columns).members]
        due = pieces[0].input()
        du, dv = above - bounds_of(pieces[0])[1], tapped.j - due.j
        du -= (du + dv) % 2
        late = tapped.ahead(tapped.i - due.i - du).time - due.time
        yield tuple(
            in_column(shifted(m, du, dv, 0).transformed(0, later=late), row) for m in pieces
        )


@cache
def screen_macro(shape: ScreenShape) -> ScreenMacro:
    cell = feed().cell
    lanes = [cell[DATA], *[cell[KEEP]] * (shape.places > 1)]
    forks, members = _tree(shape)
    root = _root(entrance(forks[-1] if forks else feed().level[0], 0))
    members += [root, *(_eater(in_column(m, shape.rows - 1), _onward(m)) for m in lanes)]
    exits, ends, loops = [], [], hairpins(shape)
    rasters = list(_raster(shape, bounds_of(root)[0] - 1))
    for row, (front, back) in enumerate(loops):
        own = [in_column(member, row) for member in cell]
        exits.append(Port(len(members) + WRITER - (shape.places == 1), feed().side))
        closing = own[FROM_BACK].input()
        ends.append(closing.ahead(-PITCH).delayed(PERIOD * shape.lap))
        members += [m for n, m in enumerate(own) if n != KEEP or shape.places > 1]
        members += [*front, *back, *rasters[row]]
    # The pins turn in the order of their lanes, so that none crosses another.
    entries = [root.input(), *(member.input(_onward(member)) for member in (*lanes, *forks))]
    beside = max(bounds_of(member)[3] for member in (*cell, *loops[0][0], *loops[0][1])) + BAND
    order = sorted(entries, key=lambda glider: -glider.i)
    # Only the snark is flat enough for `keep` to pass over the pin of the data.
    names = ["snark" if pin == 1 else "bouncer" for pin in range(len(entries))]
    pins = [
        _turn_into(at(glider, beside + _PIN_PITCH * order.index(glider)), MINUS_U, name)
        for glider, name in zip(entries, names, strict=True)
    ]
    bottom = rasters[-1][0].time - screen_row(0, shape.columns).members[0].time
    return ScreenMacro(
        tuple(member.transformed(0, later=-bottom) for member in pins),
        tuple(member.transformed(0, later=-bottom) for member in members),
        tuple(exits),
        tuple(glider.delayed(-bottom) for glider in ends),
    )
