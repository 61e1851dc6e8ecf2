"""What the loops of a screen hold, where they are watched, and the rows that show their past."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from lifecircuit.layout.emit.assembly import Assembly
from lifecircuit.layout.emit.overlays import age_at_start
from lifecircuit.layout.emit.streams import Seed, Streams
from lifecircuit.layout.screen.macro import screen_macro
from lifecircuit.library.board import unpack
from lifecircuit.library.catalogue import CUTS, HEAD, parts
from lifecircuit.library.part import Part
from lifecircuit.library.screen import courses_of, depth_of
from lifecircuit.library.tracing import End
from lifecircuit.life.gliders import PERIOD, Glider, transform_cells
from lifecircuit.life.pattern import Cells, symmetric_difference
from lifecircuit.netlist.nodes import Netlist


def screen_seeds(assembly: Assembly, netlist: Netlist) -> Iterator[tuple[End, Seed]]:
    def dark(bits: int, lap: int) -> Seed:
        return lambda slot: not bits >> slot % lap & 1

    if (screen := assembly.layout.network.screen) and netlist.screen:
        shape, first = screen.shape, assembly.blocks[screen.nodes[0]][1]
        loops = [0] * shape.rows
        for address, word in enumerate(netlist.screen.start):
            row, place = shape.find(address)
            loops[row] |= word << shape.width * place
        for port, bits in zip(screen_macro(shape).exits, loops, strict=True):
            yield (first + port.member, port.number), dark(bits, shape.lap)


def screen_words(assembly: Assembly) -> Iterator[tuple[str, Glider]]:
    """The name of each word, and the glider of its bit 0 at the end of its way round."""
    if screen := assembly.layout.network.screen:
        shape, macro = screen.shape, screen_macro(screen.shape)
        model, placed = macro.members[0], assembly.members[assembly.blocks[screen.nodes[0]][1]]
        for address in range(shape.rows * shape.columns // shape.width):
            row, place = shape.find(address)
            glider = macro.ends[row].transformed(0, placed.x - model.x, placed.y - model.y)
            yield f"{screen.name}[{address}]", glider.delayed(PERIOD * shape.width * place)


@cache
def _overlay(piece: Part, history: int, age: int) -> Cells:
    """As `overlays.overlay`."""
    arrived = history >> depth_of(piece) - 1
    ideal = (glider.cells(age) for glider in piece.inputs if arrived and age < glider.time)
    return symmetric_difference(unpack(courses_of(piece)[history][age - piece.busy[0]]), *ideal)


def screen_cells(assembly: Assembly, streams: Streams) -> Iterator[Cells]:
    """The pieces of a row follow its head."""
    head = 0
    for index, (name, symmetry, x, y, time) in enumerate(assembly.members):
        if name in CUTS:
            piece, head = parts()[name], index if name == HEAD else head
            slot, age = age_at_start(piece, time)
            slots = range(slot + 1 - depth_of(piece), slot + 1)
            history = sum(streams.came(head, one) << n for n, one in enumerate(slots))
            yield transform_cells(_overlay(piece, history, age), symmetry, x, y)
