"""Pictures and animations of a pattern."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from lifecircuit.circuit.model import Compiled, PortMap
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.engines.choose import choose_engine
from lifecircuit.life.gliders import PERIOD
from lifecircuit.life.limits import MAX_COORDINATE
from lifecircuit.life.pattern import Box, Pattern
from lifecircuit.options import Progress, no_progress
from lifecircuit.present.bitmap import encode_gif, encode_png
from lifecircuit.present.drawing import Drawing, Viewport, annotate, names
from lifecircuit.present.rules import at, cell_opacity
from lifecircuit.present.scene import Scene, build_scene
from lifecircuit.present.vector import encode_svg
from lifecircuit.run.choice import start_circuit
from lifecircuit.run.running import RunningCircuit
from lifecircuit.run.signals import checked_inputs

_USUAL_SIZE = 1200  # pixels along the longer side
_USUAL_GIF_SIZE = 800
_USUAL_FRAMES = 60
_MAX_SIDE = 30_000  # pixels
_MAX_PIXELS = 64_000_000
_MAX_FRAMES = 2000
_MAX_GIF_PIXELS = 400_000_000  # in all frames together
_MAX_SVG_CELLS = 1_000_000
_MOST_FITTED_SCALE = 24
_NO_PORTS = PortMap(PERIOD, 0, None, {}, {})


@dataclass(frozen=True, slots=True)
class Shot:
    """What to show. Generations count from the one at which the pattern was saved."""

    region: Box | None = None
    size: int | None = None  # pixels along the longer side
    scale: float | None = None  # pixels a cell
    annotated: bool = True
    first: int = 0
    last: int | None = None  # an animation stops short of this generation
    step: int | None = None
    changes: Sequence[tuple[int, Mapping[str, int]]] = ()  # generations, and new values of inputs


def render(
    subject: Compiled | Pattern,
    suffix: str,
    shot: Shot | None = None,
    progress: Progress = no_progress,
) -> bytes:
    """The bytes of a `.png`, `.svg` or `.gif` file."""
    shot = shot or Shot()
    if suffix == ".gif":
        shot = replace(shot, size=shot.size or _USUAL_GIF_SIZE)
        return encode_gif(_drawings(subject, shot, _frames(shot), progress))
    if shot.last is not None:
        raise LifeCircuitError(
            "only a GIF can show a range of generations", hint="end the output's name with .gif"
        )
    (drawing,) = _drawings(subject, shot, range(shot.first, shot.first + 1), progress)
    if suffix == ".png":
        return encode_png(drawing)
    if len(drawing.cells) > _MAX_SVG_CELLS:
        raise LifeCircuitError(
            f"an SVG picture cannot hold more than {_MAX_SVG_CELLS:,} live cells",
            hint="choose a part with --region, or write a .png",
        )
    return encode_svg(drawing)


def _frames(shot: Shot) -> range:
    length = PERIOD if shot.last is None else shot.last - shot.first
    step = shot.step or -(-length // _USUAL_FRAMES)
    if not shot.step and step > PERIOD // 2:  # whole slots hold the gliders still
        step += -step % PERIOD
    if length > step * _MAX_FRAMES:
        raise LifeCircuitError(
            f"the animation would have more than {_MAX_FRAMES:,} frames",
            hint="give --generations a shorter range or a longer step, as in 0:12000:120",
        )
    return range(shot.first, shot.first + length, step)


def _drawings(
    subject: Compiled | Pattern, shot: Shot, frames: range, progress: Progress
) -> Iterator[Drawing]:
    compiled = subject if isinstance(subject, Compiled) else None
    pattern = subject.pattern if isinstance(subject, Compiled) else subject
    _check_changes(compiled, shot)
    scene = build_scene(compiled) if compiled and shot.annotated else Scene()
    probes = scene.probes

    def play() -> Iterator[RunningCircuit]:
        if compiled:
            running = start_circuit(compiled, frames[-1])
        else:
            running = RunningCircuit(pattern, _NO_PORTS, choose_engine(pattern, frames[-1]))
        changes = sorted(shot.changes, key=lambda change: change[0])
        for generation in frames:
            while changes and changes[0][0] <= generation:
                when, values = changes.pop(0)
                running.advance(pattern.generation + when - running.generation)
                running.flip(values)
            running.advance(pattern.generation + generation - running.generation)
            yield running

    # A circuit stays in its box; anything else is run once more, to see how far it spreads.
    boxes = [pattern.box] if compiled or shot.region else [run.engine.bounds() for run in play()]
    viewport = _viewport(shot.region or _with_margin([box for box in boxes if box]), shot)
    if len(frames) * math.prod(viewport.size) > _MAX_GIF_PIXELS:
        raise LifeCircuitError(
            f"the animation would have more than {_MAX_GIF_PIXELS:,} pixels in all",
            hint="use a smaller --size, or a longer step in --generations",
        )
    texts = names(scene, viewport)
    for done, running in enumerate(play()):
        progress("Drawing", done, len(frames))
        levels = running.read(probes)
        layers = annotate(scene, viewport, levels, running.values)
        try:
            cells = running.engine.window(viewport.box)
        except LifeCircuitError:
            raise LifeCircuitError(
                "there are too many live cells to draw", hint="choose a part with --region"
            ) from None
        yield Drawing(viewport, cells, layers, texts, at(cell_opacity(scene), viewport.scale))


def _check_changes(compiled: Compiled | None, shot: Shot) -> None:
    for when, values in shot.changes:
        if compiled is None:
            raise LifeCircuitError("the pattern has no inputs", hint="leave out --at")
        checked_inputs(compiled.netlist, values)
        interval = compiled.ports.clock or compiled.ports.period
        if wait := -(compiled.pattern.generation + when) % interval:
            raise LifeCircuitError(
                f"inputs cannot change at generation {when}",
                hint=f"they may change every {interval} generations: try --at {when + wait}",
            )


def _with_margin(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes or [Box(0, 0, 0, 0)], strict=True)
    box = Box(min(lefts), min(tops), max(rights), max(bottoms))
    margin = max(box.width, box.height) // 30 + 3
    return Box(box.left - margin, box.top - margin, box.right + margin, box.bottom + margin)


def _viewport(box: Box, shot: Shot) -> Viewport:
    if max(map(abs, box)) > MAX_COORDINATE:
        raise LifeCircuitError(
            "the picture would reach too far from the origin", hint="choose a part with --region"
        )
    scale = shot.scale or (shot.size or _USUAL_SIZE) / max(box.width, box.height)
    if not shot.scale and scale >= 2:  # whole pixels keep cells sharp
        scale = min(math.floor(scale), _MOST_FITTED_SCALE)
    viewport = Viewport(box, scale)
    width, height = viewport.size
    if max(width, height) > _MAX_SIDE or width * height > _MAX_PIXELS:
        raise LifeCircuitError(
            f"the picture would be {width:,} x {height:,} pixels; the most is "
            f"{_MAX_PIXELS:,} in all and {_MAX_SIDE:,} a side",
            hint="use a smaller --scale or --size, or choose a part with --region",
        )
    return viewport
