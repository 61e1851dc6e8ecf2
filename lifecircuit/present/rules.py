"""How the overlay looks at each zoom. Pictures and the page both draw by these rules alone.

A zoom is in pixels a cell. `web/painter.js` and `web/lettering.js` are the page's readers.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lifecircuit.present import palette
from lifecircuit.present.regions import Region, least_scale
from lifecircuit.present.scene import Scene
from lifecircuit.present.shapes import Point

Ramp = tuple[tuple[float, float], ...]  # zooms and values; straight between them, level beyond

_CLOSEST = 10_000  # a zoom that nothing reaches
OUTLINE_ZOOM = 1.2  # from here parts are outlined,
NAME_ZOOM = 3.0  # and named,
GRID_ZOOM = 6  # and cells drawn apart
_LEGIBLE_ZOOM = 0.25  # below this, still-life lettering is too small to read
_NAMED_ISLAND = 45  # pixels across
LONGEST_NAME = 48
MOST_NAMES = 2000

_NONE: Ramp = ((0, 0),)
MARKER_RADIUS: Ramp = (0.1, 2.5), (0.3, 7), (1.4, 7), (_CLOSEST, 5 * _CLOSEST)
# The opacity of a cell is more than its share of a pixel, so that a lone glider is never too faint.
CELL_SHARE: Ramp = (0.18, 0.12), (0.5, 0.47), (1, 1.15)
PLATE = {"margin": 5, "halfHeight": 0.68, "opacity": 0.85}  # behind a name; pixels, and type sizes


def at(ramp: Ramp, zoom: float) -> float:
    return float(np.interp(zoom, *np.transpose(ramp)))


def _level(value: float) -> Ramp:
    return ((0, value),)


def _in_cells(cells: float) -> Ramp:
    return (0, 0), (_CLOSEST, cells * _CLOSEST)


@dataclass(frozen=True, slots=True)
class Ink:
    """One pass over one kind of shape. A width of 0 fills them; no colour means their region's."""

    shapes: str
    colour: str
    opacity: Ramp
    width: Ramp = _NONE
    blur: Ramp = _NONE
    least_zoom: float = 0


@dataclass(frozen=True, slots=True)
class PlacedName:
    """It takes the first of its ways in which it covers no lamp, switch or earlier name.

    A way moves it from its point by so many times its own half size plus the gap.
    """

    text: str
    point: Point
    colour: str
    size: Ramp
    ways: tuple[Point, ...] = ((0, 0),)
    gap: Ramp = _NONE
    zooms: tuple[float, float] = 0, _CLOSEST
    plated: bool = True  # if not, the cells show through


# Under each part, after all other names.
PART_NAME = PlacedName(
    "", (0, 0), palette.FAINT, _level(11), ((0, 1),), _level(4), (NAME_ZOOM, _CLOSEST), False
)


def inks(scene: Scene) -> list[Ink]:
    """From the bottom up. The cells go over them."""

    def lane(opacity: float) -> Ramp:
        """From afar, lanes at full strength would hide the regions."""
        return ((0.25, 0.3 * opacity), (0.9, opacity)) if scene.regions else _level(opacity)

    def markers(kind: str, colour: str, least_zoom: float) -> list[Ink]:
        return [
            Ink(f"lit {kind}", colour, _level(0.2), _level(8), least_zoom=least_zoom),
            Ink(f"lit {kind}", colour, ((1.8, 0.95), (2.2, 0.25)), least_zoom=least_zoom),
            Ink(kind, colour, _level(0.8), _level(1.5), least_zoom=least_zoom),
        ]

    line = (0.55, 0.9), (0.95, 1.5)
    return [
        Ink("regions", "", ((0.4, 0.2), (1.3, 0.07))),
        Ink("lanes", palette.LANE_OFF, lane(1), line),
        Ink("lit lanes", palette.LANE_ON, lane(0.13), _in_cells(6), least_zoom=_LEGIBLE_ZOOM),
        Ink("lit lanes", palette.LANE_ON, lane(0.8), line),
        Ink("regions", "", _level(0.9), _level(1.6)),
        Ink("parts", palette.OUTLINE, _level(0.08), least_zoom=OUTLINE_ZOOM),
        Ink("parts", palette.OUTLINE, _level(0.35), _level(1), least_zoom=OUTLINE_ZOOM),
        Ink("lamps", palette.OUTPUT, _level(0.09)),
        Ink("lit lamps", palette.OUTPUT, _level(0.6), _in_cells(8), ((0, 0), (3, 20))),
        Ink("lit lamps", palette.OUTPUT, ((1, 0.8), (1.4, 0.3))),
        *markers("inputs", palette.INPUT, 0),
        *markers("outputs", palette.OUTPUT, output_zoom(scene)),
    ]


def output_zoom(scene: Scene) -> float:
    """From where outputs are marked. From afar, their lamps say it better."""
    return NAME_ZOOM if scene.glows else 0


def cell_opacity(scene: Scene) -> Ramp:
    """From afar, cells at full strength would hide the regions."""
    return ((0.12, 0.35), (0.33, 1)) if scene.regions else _level(1)


def names(scene: Scene) -> list[PlacedName]:
    """The most wanted first."""
    return [*_port_names(scene), *_region_names(scene.regions)]


def _port_names(scene: Scene) -> Iterator[PlacedName]:
    heights = [terminal.centre[1] for terminal in scene.terminals] or [0]
    middle = (min(heights) + max(heights)) / 2
    for label in (*scene.labels, *scene.lane_labels):
        name = PlacedName(label.text, (label.x, label.y), palette.TEXT, _level(13))
        if scene.lettered and label not in scene.lane_labels:
            out = -1 if label.y < middle else 1
            ways = (0, 0), (0, out), (0, 2 * out), (-1, 0), (0, 3 * out)
            yield replace(name, ways=ways, zooms=(0, _LEGIBLE_ZOOM))
        else:
            gap = tuple((zoom, radius + 3) for zoom, radius in MARKER_RADIUS)
            yield replace(name, ways=((0, -1), (0, 1), (-1, 0), (1, 0)), gap=gap)


def _region_names(regions: Sequence[Region]) -> list[PlacedName]:
    """All the names, and then details and the names of further islands."""
    opens = [float(_CLOSEST)] * len(regions)  # the zoom from which the middle belongs to its pieces
    for region in regions:
        if region.parent >= 0:
            opens[region.parent] = min(opens[region.parent], least_scale(regions, region))
    found, extras = [], []
    pairs = zip(regions, opens, strict=True)
    for region, opened in sorted(pairs, key=lambda pair: (not pair[0].is_landmark, -pair[0].size)):
        shows, least = least_scale(regions, region), 16 if region.is_landmark else 12
        size = tuple((9 * pixels / region.size, pixels) for pixels in (least, 26))
        ways = (0, 0), (0, 2.1), (0, -2.1)
        name = PlacedName(region.short_name, region.anchors[0][0], region.colour, size, ways)
        found.append(replace(name, zooms=(shows, opened)))
        if opened < _CLOSEST:
            found.append(replace(name, point=region.top, zooms=(opened, _CLOSEST)))
        if region.detail:
            gap = tuple((zoom, 0.7 * pixels) for zoom, pixels in size)
            zooms = max(shows, size[0][0] * (not region.is_landmark)), opened
            detail = PlacedName(region.detail, name.point, palette.TEXT, _level(11), ((0, 1),), gap)
            extras.append(replace(detail, zooms=zooms))
        for point, across in region.anchors[1:]:
            zooms = max(shows, _NAMED_ISLAND / across), _CLOSEST
            extras.append(replace(name, point=point, size=_level(12), zooms=zooms))
    return found + extras
