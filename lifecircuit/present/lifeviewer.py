"""Comment lines that make a compiled pattern open well in LifeViewer."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from PIL import ImageColor

from lifecircuit.circuit.introduction import AUTHOR, LINE_WIDTH, plain_name
from lifecircuit.circuit.model import Compiled
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.life.formats.rle import encode
from lifecircuit.life.pattern import Pattern, as_cells
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.present import palette
from lifecircuit.present.labels import captions
from lifecircuit.present.regions import find_regions, least_scale
from lifecircuit.present.shapes import Point
from lifecircuit.run.signals import checked_inputs

Demo = Sequence[Mapping[str, int | str]]  # new values of inputs, for each step or clock cycle

_USUAL_GRID_BITS = 13
_LARGEST_GRID_BITS = 14
_GRID_MARGIN = 32
# Of the usual viewer's 560 pixels a side, toolbars hide 45 at the top and at the bottom.
_ROOM = 500, 400  # for the cells, which leaves a line of labels all round
_FURTHEST_ZOOM = 32  # cells a pixel
_CLOSEST_ZOOM = 64  # pixels a cell
_CLOSEST_START = 8
_STEPS = (1, 2, 4, 8, 20, 40, 60)  # they divide the stream period; the viewer allows 64
_FRAMES_TO_SETTLE = 600
_FRAMES_TO_READ = 120  # for which a demonstration shows each answer
_FOR_EVER = 2_000_000_000  # generations
_MOST_LABELS = 1000
_MOST_REGIONS = 60
_MOST_CORNERS = 36  # of an outline
_LONGEST_LABEL = 40
_LABEL_PIXELS = 14
_DEMO_LIFT = 26  # pixels from the cells up to the values of the inputs
_THEME = dict.fromkeys(("BACKGROUND", "DEAD", "DEADRAMP"), palette.BACKGROUND)
_THEME |= dict.fromkeys(("ALIVE", "ALIVERAMP"), palette.FAINT)
_REGION_PIXELS = 15, 24
_NAMED_INSIDE = 40  # pixels across; a smaller region has its name above it


def annotated_rle(pattern: Pattern, compiled: Compiled, demo: Demo = ()) -> bytes:
    """The file, with a name, an author and a script."""
    # Golly takes the position only from the first line.
    position, rest = encode(with_viewer_script(pattern, compiled, demo)).split("\n", 1)
    return f"{position}\n#N {plain_name(compiled.netlist.name)}\n#O {AUTHOR}\n{rest}".encode()


def with_viewer_script(pattern: Pattern, compiled: Compiled, demo: Demo = ()) -> Pattern:
    """Add a zoom, a step, names and outlines, in place of any script already there."""
    comments = list(_without_script(pattern.comments))
    box, side = pattern.box, _grid_side(pattern)
    if box is None or side > 1 << _LARGEST_GRID_BITS:
        return replace(pattern, comments=tuple(comments))
    fitted = min(_ROOM[0] / box.width, _ROOM[1] / box.height)
    zoom = min(max(fitted, 1 / _FURTHEST_ZOOM), _CLOSEST_START)
    duration = compiled.ports.clock or compiled.ports.settle
    step = next((step for step in _STEPS if step * _FRAMES_TO_SETTLE >= duration), _STEPS[-1])
    script = [f"MAXGRIDSIZE {_LARGEST_GRID_BITS}"] if side > 1 << _USUAL_GRID_BITS else []
    script += [f"ZOOM {_zoom(zoom)} STEP {step}", *_regions(compiled, zoom)]
    script += [
        *_ports(compiled, zoom),
        *(_demonstration(compiled, demo, zoom, step) if demo else ()),
    ]
    for command in script:
        # A label must stay on one line, and a list of corners need not.
        width = len(command) + len("[[  ]]") if '"' in command else LINE_WIDTH
        comments += textwrap.wrap(
            f"[[ {command} ]]", width, break_long_words=False, break_on_hyphens=False
        )
    return replace(pattern, comments=tuple(comments))


def check_demo(demo: Demo, netlist: Netlist, suffix: str) -> None:
    if demo and not suffix.startswith((".rle", ".zip")):
        raise LifeCircuitError(
            f"a {suffix} file cannot hold a demonstration",
            hint="LifeViewer plays it, so write a .rle file",
        )
    for changes in demo:
        checked_inputs(netlist, changes)


def size_warning(pattern: Pattern) -> str | None:
    if _grid_side(pattern) <= 1 << _LARGEST_GRID_BITS:
        return None
    return (
        f"the pattern is too large for LifeViewer, whose grid is {1 << _LARGEST_GRID_BITS:,} cells "
        "a side; use Golly or `lifecircuit view`"
    )


def _without_script(comments: Sequence[str]) -> Iterator[str]:
    inside = False
    for line in comments:
        inside = inside or line.lstrip().startswith("[[ ")
        if not inside:
            yield line
        inside = inside and "]]" not in line.split()


def _grid_side(pattern: Pattern) -> int:
    """LifeViewer centres the pattern and then moves it by its position."""
    if (box := pattern.box) is None:
        return 0
    return max(box.width + 2 * abs(box.left), box.height + 2 * abs(box.top)) + _GRID_MARGIN


def _regions(compiled: Compiled, zoom: float) -> Iterator[str]:
    regions = find_regions(compiled)
    starts = {region: max(least_scale(regions, region), zoom) for region in regions}
    shown = sorted(regions, key=lambda r: (starts[r], not r.is_landmark, -r.size))[:_MOST_REGIONS]
    if shown:
        yield "THEME Mono"  # the usual trails of dead cells would drown the tints
        yield " ".join(f"COLOR {name} {_rgb(colour)}" for name, colour in _THEME.items())
        yield "POLYSHADOW OFF POLYSIZE 2"
    for region in shown:
        start = starts[region]
        own, colour = _zoom(start), _rgb(region.colour)
        seen = _zoom_range(start / (2 if start == zoom else 1), start * 3)
        loops = [_corners(loop) for loop in region.loops]
        yield f"COLOR POLY {colour} POLYZOOMRANGE {seen}"
        # One polygon makes all the islands and holes, if it goes back to its start from each.
        back = " ".join(loops[0].split()[:2])
        yield f"POLYALPHA 0.3 POLYFILL {f' {back} '.join(loops)} {back} {own} POLYALPHA 1"
        yield from (f"POLYLINE {loop} {own}" for loop in loops)
        pixels = round(min(max(region.size * start / 7, _REGION_PIXELS[0]), _REGION_PIXELS[1]))
        yield f"LABELSIZE {pixels} FIXED LABELZOOMRANGE {seen}"
        opened = any(
            regions[r.parent] is region and starts[r] == start for r in shown if r.parent >= 0
        )
        x, y = region.anchors[0][0]
        if opened or region.size * start < _NAMED_INSIDE:
            x, y = region.top[0], region.top[1] - pixels / 2 / start
        yield _label(x, y, start, plain_name(region.short_name, _LONGEST_LABEL))


def _ports(compiled: Compiled, zoom: float) -> Iterator[str]:
    """These labels grow with the cells, so they cover no more at one zoom than at another."""
    yield f"COLOR LABEL {_rgb(palette.OUTPUT)} LABELSIZE {_LABEL_PIXELS}"
    seen = None
    for caption in captions(compiled, _LABEL_PIXELS / zoom, _MOST_LABELS):
        own = _LABEL_PIXELS / caption.height
        if own != seen:
            seen = own
            yield f"LABELZOOMRANGE {_zoom_range(own / 2, own * 5)}"
        yield _label(caption.x, caption.y, own, plain_name(caption.text, _LONGEST_LABEL))


def _demonstration(compiled: Compiled, demo: Demo, zoom: float, step: int) -> Iterator[str]:
    """Flip the switches at safe generations, and say over the pattern what they then hold."""
    ports, netlist, box = compiled.ports, compiled.netlist, compiled.pattern.box
    assert box is not None
    reading = -(-step * _FRAMES_TO_READ // ports.period) * ports.period
    hold = ports.clock or ports.settle + reading
    # LifeViewer counts these generations from the one at which the file was saved.
    first = -compiled.pattern.generation % (ports.clock or ports.period)
    first += 0 if ports.clock else reading
    end = first + hold * len(demo)
    values = dict.fromkeys(ports.inputs, 0) | dict(ports.values)
    yield "AUTOSTART PASTEMODE XOR" + ("" if ports.clock else f" LOOP {end}")
    yield f"COLOR LABEL {_rgb(palette.INPUT)} LABELSIZE 16 FIXED LABELZOOMRANGE OFF"
    named = list(dict.fromkeys(name for changes in demo for name in changes))
    for when, changes in zip(range(first, end, hold), demo, strict=True):
        yield f"PASTET {when}"
        for name, value in checked_inputs(netlist, changes).items():
            for bit, switch in enumerate(ports.inputs[name]):
                if (value ^ values[name]) >> bit & 1 and switch.toggle:
                    cells = as_cells(switch.toggle)
                    body = encode(Pattern(cells)).split("\n", 2)[2].replace("\n", "")
                    yield f"PASTE {body} {cells[:, 0].min()} {cells[:, 1].min()}"
            values[name] = value
        shown = (
            (name, netlist.format(name).text(values[name], len(ports.inputs[name])))
            for name in named
        )
        text = " ".join(f"{plain_name(name)}={plain_name(value)}" for name, value in shown)
        yield f"LABELT {when} {when + hold - 1 if when + hold < end else _FOR_EVER} 0"
        yield _label(box.left + box.width / 2, box.top - _DEMO_LIFT / zoom, zoom, text[:60] or "-")


def _label(x: float, y: float, zoom: float, text: str) -> str:
    return f'LABEL {round(x)} {round(y)} {_zoom(zoom)} "{text}"'


def _corners(loop: Sequence[Point]) -> str:
    kept = [*loop[:: -(-len(loop) // _MOST_CORNERS)], loop[0]]
    return " ".join(f"{round(x)} {round(y)}" for x, y in kept)


def _zoom(pixels_a_cell: float) -> str:
    return _ratio(min(max(pixels_a_cell, 1 / _FURTHEST_ZOOM), _CLOSEST_ZOOM))


def _zoom_range(low: float, high: float) -> str:
    """The viewer fades over the outer quarters of a range, so widen it to keep these clear."""
    fade = math.sqrt(high / low)
    return f"{_ratio(low / fade)} {_ratio(high * fade)}"


def _ratio(pixels_a_cell: float) -> str:
    """A negative zoom is cells a pixel."""
    return f"{pixels_a_cell:.1f}" if pixels_a_cell >= 1 else f"-{1 / pixels_a_cell:.1f}"


def _rgb(colour: str) -> str:
    return " ".join(map(str, ImageColor.getrgb(colour)))
