"""The rows of a screen: the `segment` lamp, cut across its spaceships and stretched.

Between its guns and its eater, the lamp has the same cells two columns further on and four
generations later. So a row is a chain of pieces, each of them some columns of a whole lamp whose
clock is later than the last one's by the flight between the two.
"""

from __future__ import annotations

from functools import cache
from itertools import pairwise

import numpy as np

from lifecircuit.library.block import Block, Member, Port
from lifecircuit.library.board import select
from lifecircuit.library.catalogue import CUTS, HEAD, LEAD, PIXEL, TAIL, parts
from lifecircuit.library.lamps import lamp_courses
from lifecircuit.library.part import Part
from lifecircuit.life.gliders import PERIOD

FLIGHT = 2  # generations a cell
PITCH = PERIOD // FLIGHT  # of pixels, and of rows
STAGGER = len(CUTS[LEAD])
_IN_PIXEL = 162  # the clock at which the four spaceships of slot 0 are within a pixel's columns


@cache
def courses_of(lamp: Part) -> list[tuple[int, ...]]:
    """As `lamp_courses`, for a whole lamp or a piece."""
    if lamp.name not in CUTS:
        return lamp_courses(lamp)
    cut = CUTS[lamp.name]
    kept = select(lambda x, y: np.isin(x + 0 * y, cut))
    return [tuple(b & kept for b in course) for course in lamp_courses(parts()["segment"])]


def depth_of(lamp: Part) -> int:
    """The slots whose inputs decide its cells."""
    return len(courses_of(lamp)).bit_length() - 1


def step_between(piece: str, following: str) -> int:
    """The cells from the origin of one piece of a row to that of the next."""
    return CUTS[piece].stop - CUTS[following].start


def screen_row(leads: int, pixels: int) -> Block:
    """Its input is near the origin. When the clock reads 0, slot -n is in the nth pixel."""
    names, xs = [HEAD, *[LEAD] * leads, *[PIXEL] * pixels, TAIL], [0]
    for piece, following in pairwise(names):
        xs.append(xs[-1] + step_between(piece, following))
    start = PERIOD - _IN_PIXEL - FLIGHT * xs[1 + leads]
    members = (
        Member(name, 0, x - CUTS[HEAD].stop, 0, start + FLIGHT * x)
        for name, x in zip(names, xs, strict=True)
    )
    return Block(tuple(members), (Port(0, 0),), ())
