"""What seals an open lane: a gun with a switch that feeds it, or an eater that ends it.

A pattern is laid out, proved and run with these in place, and saved without them. Stored patterns
rely on their shapes, so these cannot change within a format.
"""

from __future__ import annotations

from functools import cache

from lifecircuit.library import board
from lifecircuit.library.block import Block, Member, Port
from lifecircuit.library.catalogue import parts
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT, PERIOD, Glider
from lifecircuit.life.pattern import Cells

MARK = Glider(0, 2, -1, 0)  # the entry or the probe: the glider of slot 0, heading south-east
SLOT_CELLS = PERIOD // GENERATIONS_PER_UNIT // 2  # that a glider moves each way in a slot
_GUN_UNITS, _EATER_UNITS = 25, 13  # before and after the mark, which is then a free glider


def _eater() -> Member:
    return Member.taking("eater", 0, MARK.ahead(_EATER_UNITS))


def _gun() -> Member:
    own, sent = parts()["gun"].outputs[0].glider, MARK.ahead(-_GUN_UNITS)
    di, dj = sent.i - own.i, sent.j - own.j
    return Member("gun", 0, (di + dj) // 2, (di - dj) // 2, sent.time - own.time)


@cache
def feeder() -> Block:
    return Block((_gun(), _eater()), (), (Port(1, 0),))


@cache
def catcher() -> Block:
    return Block((_eater(),), (Port(0, 0),), ())


def _placed(member: Member) -> int:
    return board.shift(board.pack(parts()[member.part].cells), member.x, member.y)


@cache
def gun_cells(phase: int) -> Cells:
    """The feeder's gun, so many generations into a slot, without the glider of that slot."""
    cells = board.step(_placed(_gun()), -_gun().time)
    return board.unpack(board.step(cells ^ board.pack(MARK.cells()), phase))


@cache
def eater_cells(phase: int, fed: bool) -> Cells:
    """The eater of either rig, with the glider of the present slot if it is `fed`."""
    return board.unpack(board.step(_placed(_eater()) | board.pack(MARK.cells()) * fed, phase))
