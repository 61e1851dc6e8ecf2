"""One frame of a picture, as cells and plain shapes in pixels, for any format to write."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from PIL import ImageFont

from lifecircuit.circuit.model import Probe
from lifecircuit.diagnostics import printable
from lifecircuit.life.pattern import Box, Cells
from lifecircuit.present import rules
from lifecircuit.present.regions import shown_at
from lifecircuit.present.scene import Scene
from lifecircuit.present.shapes import Point

_OVERHANG = 300  # pixels outside the picture within which a shape may still show


@dataclass(frozen=True, slots=True)
class Viewport:
    box: Box
    scale: float  # pixels a cell

    @property
    def size(self) -> tuple[int, int]:
        width, height = self.box.width * self.scale, self.box.height * self.scale
        return max(round(width), 1), max(round(height), 1)

    def pixel(self, point: Point) -> Point:
        return (point[0] - self.box.left) * self.scale, (point[1] - self.box.top) * self.scale

    def visible(self, shapes: Iterable[tuple[Point, ...]]) -> list[tuple[Point, ...]]:
        width, height = self.size
        reach = _OVERHANG * max(self.scale, 1)
        return [
            tuple(map(self.pixel, points))
            for points in shapes
            for x, y in [self.pixel(points[0])]
            if -reach < x < width + reach and -reach < y < height + reach
        ]


@dataclass(frozen=True, slots=True)
class Layer:
    """Shapes in one ink: each is a circle's centre, a line's two ends or a polygon's corners."""

    shapes: list[tuple[Point, ...]]
    colour: str
    opacity: float
    width: float = 0  # of the stroke; 0 fills the shapes
    radius: float = 0  # of circles
    blur: float = 0
    holed: bool = False  # whether an anticlockwise polygon is a hole in those before it


@dataclass(frozen=True, slots=True)
class DrawnText:
    text: str
    centre: Point
    size: int
    half_width: float  # of its plate
    colour: str
    plated: bool  # if not, the cells show through

    @property
    def plate(self) -> tuple[float, float, float, float]:
        (x, y), half_height = self.centre, self.size * rules.PLATE["halfHeight"]
        return x - self.half_width, y - half_height, x + self.half_width, y + half_height


@dataclass(frozen=True, slots=True, eq=False)
class Drawing:
    viewport: Viewport
    cells: Cells
    layers: list[Layer]  # under the cells
    texts: list[DrawnText]  # over them
    opacity: float = 1  # of the cells


@cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def annotate(
    scene: Scene, viewport: Viewport, levels: Mapping[Probe, bool], inputs: Mapping[str, int]
) -> list[Layer]:
    zoom, terminals = viewport.scale, scene.terminals
    kinds: dict[str, list[tuple[Point, ...]]] = {
        "lanes": [(s.start, s.end) for s in scene.stretches],
        "lit lanes": [(s.start, s.end) for s in scene.stretches if levels[s.probe]],
        "parts": [outline.points for outline in scene.outlines],
        "lamps": [glow.points for glow in scene.glows],
        "lit lamps": [glow.points for glow in scene.glows if levels[glow.probe]],
        "inputs": [(t.centre,) for t in terminals if not t.probe],
        "lit inputs": [
            (t.centre,) for t in terminals if not t.probe and inputs[t.port] >> t.bit & 1
        ],
        "outputs": [(t.centre,) for t in terminals if t.probe],
        "lit outputs": [(t.centre,) for t in terminals if t.probe and levels[t.probe]],
    }
    grounds: dict[str, list[tuple[Point, ...]]] = {}
    for region in shown_at(scene.regions, zoom):
        loops = [tuple(map(viewport.pixel, loop)) for loop in region.loops]
        grounds.setdefault(region.colour, []).extend(loops)
    layers = []
    for ink in rules.inks(scene):
        if zoom < ink.least_zoom:
            continue
        ramps = ink.opacity, ink.width, rules.MARKER_RADIUS, ink.blur
        opacity, width, radius, blur = (rules.at(ramp, zoom) for ramp in ramps)
        layer = Layer([], ink.colour, opacity, width, radius, blur)
        if ink.shapes == "regions":
            layers += [
                replace(layer, shapes=loops, colour=colour, holed=not width)
                for colour, loops in grounds.items()
            ]
        elif shapes := viewport.visible(kinds[ink.shapes]):
            layers.append(replace(layer, shapes=shapes))
    return layers


def names(scene: Scene, viewport: Viewport) -> list[DrawnText]:
    """The names that fit in the picture without covering a lamp, a switch or one another."""
    (width, height), zoom = viewport.size, viewport.scale
    taken = np.array(_obstacles(scene, viewport)).reshape(-1, 4)
    texts: list[DrawnText] = []
    for name in _candidates(scene, zoom):
        x, y = viewport.pixel(name.point)
        if not (0 <= x <= width and 0 <= y <= height) or len(texts) == rules.MOST_NAMES:
            continue
        words = printable(name.text[: rules.LONGEST_NAME]).replace("\n", " ")
        size, gap = round(rules.at(name.size, zoom)), rules.at(name.gap, zoom)
        across = font(size).getlength(words) / 2 + rules.PLATE["margin"]
        down = size * rules.PLATE["halfHeight"]
        for dx, dy in name.ways:
            centre = (
                min(max(x + dx * (across + gap), across), width - across),
                min(max(y + dy * (down + gap), down), height - down),
            )
            text = DrawnText(words, centre, size, across, name.colour, name.plated)
            if not ((taken[:, :2] < text.plate[2:]) & (taken[:, 2:] > text.plate[:2])).all(1).any():
                texts.append(text)
                taken = np.r_[taken, [text.plate]]
                break
    return texts


def _obstacles(scene: Scene, viewport: Viewport) -> list[tuple[float, ...]]:
    """The boxes of the lamps and of the ports' markers."""
    radius = rules.at(rules.MARKER_RADIUS, viewport.scale)
    outputs = viewport.scale >= rules.output_zoom(scene)
    markers = viewport.visible((t.centre,) for t in scene.terminals if outputs or not t.probe)
    lamps = viewport.visible(glow.points for glow in scene.glows)
    return [(*np.min(lamp, axis=0), *np.max(lamp, axis=0)) for lamp in lamps] + [
        (x - radius, y - radius, x + radius, y + radius) for ((x, y),) in markers
    ]


def _candidates(scene: Scene, zoom: float) -> Iterator[rules.PlacedName]:
    yield from (name for name in rules.names(scene) if name.zooms[0] <= zoom < name.zooms[1])
    for outline in scene.outlines if zoom >= rules.NAME_ZOOM else ():
        xs, ys = zip(*outline.points, strict=True)
        point = (min(xs) + max(xs)) / 2, max(ys)
        yield replace(rules.PART_NAME, text=outline.part.role or outline.part.name, point=point)
