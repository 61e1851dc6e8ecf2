"""One frame of a picture, as cells and plain shapes in pixels, for any format to write."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from PIL import ImageFont

from lifecircuit.circuit.model import Probe
from lifecircuit.diagnostics import printable
from lifecircuit.life.pattern import Box, Cells
from lifecircuit.present import palette
from lifecircuit.present.regions import Region, shown_at
from lifecircuit.present.scene import Scene
from lifecircuit.present.shapes import Point

_OUTLINE_SCALE = 1.2  # pixels a cell from which parts are outlined,
_NAME_SCALE = 3.0  # and named
_FAR_SCALE = 0.6  # below this, a small memory or clock is hard to find
_LEGIBLE_SCALE = 0.25  # below this, still-life lettering is too small to read
_LABEL_SIZE = 14
_NAME_SIZE = 12
_REGION_SIZES = 13, 28  # of the names of the smallest and the largest regions
_LANDMARK_SIZE = 18  # at least
_NAMED_ISLAND = 45  # pixels across
_MOST_BLUR = 20
_LONGEST_TEXT = 48
_MOST_TEXTS = 2000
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
class Text:
    text: str
    centre: Point
    size: int
    half_width: float  # of its plate
    colour: str
    plated: bool  # if not, the cells show through

    @property
    def plate(self) -> tuple[float, float, float, float]:
        (x, y), half_height = self.centre, self.size * 0.7
        return x - self.half_width, y - half_height, x + self.half_width, y + half_height


@dataclass(frozen=True, slots=True, eq=False)
class Drawing:
    viewport: Viewport
    cells: Cells
    layers: list[Layer]  # under the cells
    texts: list[Text]  # over them
    opacity: float = 1  # of the cells


@cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def annotate(
    scene: Scene, viewport: Viewport, levels: Mapping[Probe, bool], inputs: Mapping[str, int]
) -> list[Layer]:
    scale, visible = viewport.scale, viewport.visible
    line = min(max(scale * 1.6, 0.9), 1.5)
    dark = visible((s.start, s.end) for s in scene.stretches if not levels[s.probe])
    lit = visible((s.start, s.end) for s in scene.stretches if levels[s.probe])
    outlines = visible(outline.points for outline in scene.outlines if scale >= _OUTLINE_SCALE)
    glows = visible(glow.points for glow in scene.glows if levels[glow.probe])
    lamps = visible(glow.points for glow in scene.glows)
    # From afar, lanes at full strength would hide the regions.
    strength = min(max(1.1 * scale, 0.25), 1) if scene.regions else 1
    grounds: dict[str, list[Region]] = {}
    for region in shown_at(scene.regions, scale):
        grounds.setdefault(region.colour, []).append(region)
    borders = {
        colour: [tuple(map(viewport.pixel, loop)) for region in regions for loop in region.loops]
        for colour, regions in grounds.items()
    }
    tint = 0.2 if scale < _OUTLINE_SCALE else 0.08
    layers = [
        *(Layer(loops, colour, tint, holed=True) for colour, loops in borders.items()),
        Layer(dark, palette.LANE_OFF, strength, line),
        Layer(lit, palette.LANE_ON, 0.13 * strength, 6 * scale),
        Layer(lit, palette.LANE_ON, 0.8 * strength, line),
        *(Layer(loops, colour, 0.9, 2) for colour, loops in borders.items()),
        Layer(outlines, palette.OUTLINE, 0.08),
        Layer(outlines, palette.OUTLINE, 0.35, 1),
        Layer(lamps, palette.OUTPUT, 0.09),
        Layer(glows, palette.OUTPUT, 0.6, 8 * scale, blur=min(7 * scale, _MOST_BLUR)),
        Layer(glows, palette.OUTPUT, 0.8 if scale < _OUTLINE_SCALE else 0.4),
    ]
    radius = _marker_radius(scale)
    for is_output, colour in enumerate((palette.INPUT, palette.OUTPUT)):
        if is_output and scene.glows and scale < _NAME_SCALE:  # the lamps say it better
            continue
        bits = [terminal for terminal in scene.terminals if bool(terminal.probe) == is_output]
        on = visible(
            (bit.centre,)
            for bit in bits
            if (levels[bit.probe] if bit.probe else inputs[bit.port] >> bit.bit & 1)
        )
        layers += [
            Layer(on, colour, 0.2, 8, radius),
            Layer(on, colour, 0.3 if radius > 10 else 0.95, 0, radius),
            Layer(visible((bit.centre,) for bit in bits), colour, 0.8, 1.5, radius),
        ]
    return [layer for layer in layers if layer.shapes]


def cell_opacity(scene: Scene, viewport: Viewport) -> float:
    """From afar, cells at full strength would hide the regions."""
    return min(max(3 * viewport.scale, 0.35), 1) if scene.regions else 1


def names(scene: Scene, viewport: Viewport) -> list[Text]:
    """The names that fit in the picture without covering one another."""
    width, height = viewport.size
    texts: list[Text] = []
    for words, (x, y), size, colour, plated in _candidates(scene, viewport):
        if not (0 <= x <= width and 0 <= y <= height) or len(texts) == _MOST_TEXTS:
            continue
        words = printable(words[:_LONGEST_TEXT]).replace("\n", " ")
        half = font(size).getlength(words) / 2 + 5
        x = min(max(x, half), width - half)
        if all(
            abs(x - other.centre[0]) > half + other.half_width
            or abs(y - other.centre[1]) >= 0.69 * (size + other.size)
            for other in texts
        ):
            texts.append(Text(words, (x, y), size, half, colour, plated))
    return texts


def _candidates(scene: Scene, viewport: Viewport) -> Iterator[tuple[str, Point, int, str, bool]]:
    if not scene.lettered or viewport.scale < _LEGIBLE_SCALE:
        lift = 0 if scene.lettered else _marker_radius(viewport.scale) + _LABEL_SIZE
        for label in scene.labels:
            x, y = viewport.pixel((label.x, label.y))
            yield label.text, (x, y - lift), _LABEL_SIZE, palette.TEXT, True
    yield from _region_names(scene.regions, viewport)
    for outline in scene.outlines if viewport.scale >= _NAME_SCALE else ():
        xs, ys = zip(*outline.points, strict=True)
        x, y = viewport.pixel(((min(xs) + max(xs)) / 2, max(ys)))
        words = outline.part.role or outline.part.name
        yield words, (x, y + _NAME_SIZE), _NAME_SIZE, palette.FAINT, False


def _region_names(
    regions: Sequence[Region], viewport: Viewport
) -> Iterator[tuple[str, Point, int, str, bool]]:
    """All the names, and then details and the names of further islands."""
    shown = shown_at(regions, viewport.scale)
    opened = {regions[region.parent].owner for region in shown if region.parent >= 0}
    smallest, largest = _REGION_SIZES
    extras = []
    for region in sorted(shown, key=lambda region: (not region.is_landmark, -region.size)):
        least = _LANDMARK_SIZE if region.is_landmark and viewport.scale < _FAR_SCALE else smallest
        size = int(min(max(region.size * viewport.scale / 10, least), largest))
        x, y = viewport.pixel(region.top if region.owner in opened else region.anchors[0][0])
        yield region.short_name, (x, y), size, region.colour, True
        if region.detail and size > smallest and region.owner not in opened:
            below = x, y + 0.7 * (size + _NAME_SIZE)
            extras.append((region.detail, below, _NAME_SIZE, palette.TEXT, True))
        extras += [
            (region.short_name, viewport.pixel(middle), smallest, region.colour, True)
            for middle, across in region.anchors[1:]
            if across * viewport.scale >= _NAMED_ISLAND
        ]
    yield from extras


def _marker_radius(scale: float) -> float:
    return max(5 * scale, min(7, 24 * scale), 2.5)
