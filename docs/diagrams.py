"""The labelled pictures of how-it-works.md. Their cells are library parts, run under B3/S23."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image, ImageDraw

from lifecircuit.engines import create_engine
from lifecircuit.library.block import Member
from lifecircuit.library.catalogue import parts
from lifecircuit.life.gliders import (
    GENERATIONS_PER_UNIT,
    PERIOD,
    SYMMETRIES,
    Glider,
    transform_cells,
)
from lifecircuit.life.pattern import Cells, Pattern
from lifecircuit.present import palette
from lifecircuit.present.drawing import font

SLOT = PERIOD // GENERATIONS_PER_UNIT  # in units
RING = 5  # cells, round each slot
FINE = 2  # pictures are drawn so much larger, to smooth their edges


def run(cells: Iterable[Cells], generations: int) -> Cells:
    engine = create_engine(Pattern(np.concatenate([*cells])))
    engine.advance(generations)
    return engine.pattern().cells


def idle(member: Member) -> Cells:
    """A part's cells at generation 0."""
    part = parts()[member.part]
    cells = run([part.cells], -member.time % part.period)
    return transform_cells(cells, member.symmetry, member.x, member.y)


def fitted(name: str, glider: Glider, leaving: int | None = None) -> Member:
    """The part that takes this glider here, or a unit further on, and gives it a heading."""
    return next(
        member
        for taken in (glider, glider.ahead(1))
        for symmetry in range(len(SYMMETRIES))
        for member in [Member.taking(name, symmetry, taken)]
        if member.input() == taken and leaving in (None, member.output().heading)
    )


def point(glider: Glider, generation: int | None = None) -> tuple[float, float]:
    """The x and y of a glider's own point, or of where it is at a generation."""
    if generation is not None:
        glider = glider.ahead((generation - glider.time) // GENERATIONS_PER_UNIT)
    return (glider.i + glider.j + 2) / 2, (glider.i - glider.j + 1) / 2


class Diagram:
    """A rectangle of cells, at so many pixels for each."""

    def __init__(self, left: int, top: int, width: int, height: int, scale: int) -> None:
        self._corner, self._scale = np.array([left, top]), FINE * scale
        size = self._scale * width, self._scale * height
        self._image = Image.new("RGB", size, palette.BACKGROUND)
        self._pen = ImageDraw.Draw(self._image)

    def _pixels(self, *points: Sequence[float]) -> list[float]:
        return (self._scale * (np.array(points) - self._corner)).ravel().tolist()

    def lane(self, start: Glider, end: Glider) -> None:
        self._pen.line(self._pixels(point(start), point(end)), palette.LANE_OFF, 2 * FINE)

    def text(self, text: str, x: float, y: float, colour: str = palette.TEXT) -> None:
        self._pen.text(self._pixels((x, y)), text, colour, font(17 * FINE), anchor="mm")

    def slot(self, glider: Glider, generation: int, cells: Cells) -> tuple[float, float, int]:
        """Ring the place of a glider. Returns that place, and the bit that the cells show there."""
        x, y = point(glider, generation)
        bit = set(map(tuple, glider.cells(generation).tolist())) <= set(map(tuple, cells.tolist()))
        ring = self._pixels((x - RING, y - RING), (x + RING, y + RING))
        colour = palette.LANE_ON if bit else palette.FAINT
        self._pen.ellipse(ring, palette.BACKGROUND, colour, FINE + bit * FINE)
        return x, y, int(bit)

    def finished(self, cells: Cells) -> Image.Image:
        for x, y in cells.tolist():
            left, top, right, bottom = self._pixels((x, y), (x + 1, y + 1))
            self._pen.rectangle((left, top, right - 1, bottom - 1), palette.CELL)
        return self._image.reduce(FINE)


def lane() -> Image.Image:
    gun = Member("gun", 0, 0, 0, 0)
    first = gun.output()
    snark = fitted("snark", first.ahead(5 * SLOT // 2), leaving=1)
    eater = fitted("eater", snark.output().ahead(5 * SLOT // 2))
    now = 6 * PERIOD + first.time + PERIOD * 3 // 4
    cells = run(map(idle, (gun, snark, eater)), now)
    diagram = Diagram(-25, -20, 195, 118, 4)
    diagram.lane(first, snark.input())
    diagram.lane(snark.output(), eater.input())
    for glider, slots, side in ((first, (5, 6), -1), (snark.output(), (2, 3), 1)):
        for slot in slots:
            x, y, _ = diagram.slot(glider.delayed(PERIOD * slot), now, cells)
            diagram.text("1", x + side * 7, y + 7)
    (x, y), (right, top) = point(snark.input()), point(eater.input())
    diagram.text("gun", 16, -4)
    diagram.text("reflector", x + 28, y + 10)
    diagram.text("eater", right - 12, top - 4)
    diagram.text("one glider every\n120 generations", x, y - 62, palette.FAINT)
    return diagram.finished(cells)


def junction() -> Image.Image:
    """The same fork before and after three slots have passed."""
    fork, streams = Member("fork-4l", 0, 0, 0, 0), {"a": (1, 1, 0), "b": (1, 0, 1)}
    start = min(fork.input(pin).time for pin in range(2)) // PERIOD * PERIOD - PERIOD
    gliders = [
        fork.input(pin).delayed(PERIOD * slot).cells(start)
        for pin, bits in enumerate(streams.values())
        for slot in np.flatnonzero(bits).tolist()
    ]
    names = {1: "a & ~b", 2: "b & ~a", 3: "a & b"}
    outputs = {names[out.when]: fork.output(n) for n, out in enumerate(parts()[fork.part].outputs)}
    inputs = {name: fork.input(pin) for pin, name in enumerate(streams)}
    x, y = map(round, point(fork.input()))
    picture = Image.new("RGB", (990, 720), palette.BACKGROUND)
    for number, (lanes, way, now) in enumerate(((inputs, -1, 0), (outputs, 1, 4 * PERIOD))):
        cells, reach = run([idle(fork), *gliders], now), way * 7 * SLOT // 2
        diagram = Diagram(x - (135, 30)[number], y - 120, 165, 240, 3)
        for name, glider in lanes.items():
            diagram.lane(glider, glider.ahead(reach))
            for slot in range(3):
                diagram.slot(glider.delayed(PERIOD * slot), start + now, cells)
            end_x, end_y = point(glider.ahead(reach))
            aside = -1 if glider.i or way < 0 else 1  # the third lane runs close to another
            diagram.text(name, end_x + aside * (4 + 2 * len(name)), end_y)
        diagram.text(("before", "after")[number], x + way * 70, y, palette.FAINT)
        picture.paste(diagram.finished(cells), (number * 495, 0))
    return picture


def word() -> Image.Image:
    value, bits = 77, 8
    first = Glider(0, 0, 0, 0)
    snark = fitted("snark", first.ahead(bits * SLOT // 2), leaving=1)
    ones = [first.delayed(PERIOD * bit).cells(0) for bit in range(bits) if value >> bit & 1]
    now = bits * PERIOD - PERIOD // 2
    cells = run([idle(snark), *ones], now)
    diagram = Diagram(-12, -8, 264, 150, 4)
    diagram.lane(first, snark.input())
    diagram.lane(snark.output(), snark.output().ahead(bits * SLOT // 2))
    for bit in range(bits):
        glider, side = (snark.output(), 1) if bit < bits // 2 else (first, -1)
        x, y, shown = diagram.slot(glider.delayed(PERIOD * bit), now, cells)
        diagram.text(f"bit {bit}: {shown}", x + side * 12, y + 9)
    diagram.text(f"{value} = 0b{value:0{bits}b}", 120, 30)
    return diagram.finished(cells)


DIAGRAMS = {"lane": lane, "junction": junction, "word": word}
