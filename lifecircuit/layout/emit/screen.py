"""Draws the rows of a screen, which show the past of their streams."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from lifecircuit.layout.emit.assembly import Assembly
from lifecircuit.layout.emit.frames import age_at_start
from lifecircuit.layout.emit.streams import Streams
from lifecircuit.library.board import unpack
from lifecircuit.library.catalogue import parts
from lifecircuit.library.part import Part
from lifecircuit.library.screen import courses_of, depth_of
from lifecircuit.life.gliders import transform_cells
from lifecircuit.life.pattern import Cells, symmetric_difference


@cache
def _frame(piece: Part, history: int, age: int) -> Cells:
    """As `frames.frame`."""
    arrived = history >> depth_of(piece) - 1
    ideal = (glider.cells(age) for glider in piece.inputs if arrived and age < glider.time)
    return symmetric_difference(unpack(courses_of(piece)[history][age - piece.busy[0]]), *ideal)


def screen_cells(assembly: Assembly, streams: Streams) -> Iterator[Cells]:
    screen = assembly.layout.network.screen
    for block, head in (assembly.blocks[node] for node in (screen.rows if screen else ())):
        for name, symmetry, x, y, time in assembly.members[head : head + len(block.members)]:
            piece = parts()[name]
            slot, age = age_at_start(piece, time)
            slots = range(slot + 1 - depth_of(piece), slot + 1)
            history = sum(streams.came(head, one) << n for n, one in enumerate(slots))
            yield transform_cells(_frame(piece, history, age), symmetry, x, y)
