"""Whether a pattern is a still life, an oscillator, a spaceship or a gun."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from math import gcd
from typing import Literal

import numpy as np

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.engines import create_engine
from lifecircuit.life.pattern import Pattern, symmetric_difference
from lifecircuit.life.quadtree import Quadtree

_LONGEST_PERIOD = 10_000
_MOST_CELL_GENERATIONS = 100_000_000  # ends the search sooner for a large pattern
_LARGEST_POPULATION = 2_000_000
_SAMPLE = 200  # cells that are looked for in each generation
_CLEAR_PERIODS = 3
_MARGIN = 8  # cells beyond a gun, where its ships are clear of its sparks


@dataclass(frozen=True, slots=True)
class Behaviour:
    kind: Literal["empty", "still life", "oscillator", "spaceship", "gun", "none"]
    searched: int  # generations
    period: int | None = None
    displacement: tuple[int, int] | None = None  # in one period

    @property
    def speed(self) -> str | None:
        """Such as `c/4 diagonal`, `2c/5 orthogonal` or `(2,1)c/6 oblique`."""
        if not (self.period and self.displacement and any(self.displacement)):
            return None
        short, long = sorted(map(abs, self.displacement))
        if 0 < short < long:
            return f"({long},{short})c/{self.period} oblique"
        common = gcd(long, self.period)
        cells = long // common if long > common else ""
        return f"{cells}c/{self.period // common} {'diagonal' if short else 'orthogonal'}"

    def as_json(self) -> dict[str, object]:
        return {**asdict(self), "speed": self.speed}

    def __str__(self) -> str:
        if self.kind in ("oscillator", "gun"):
            return f"{self.kind}, period {self.period}"
        if self.kind == "spaceship":
            return f"spaceship, period {self.period}, speed {self.speed}"
        if self.kind != "none":
            return self.kind
        if not self.searched:
            return "too large to search for a period"
        return f"no still life, oscillator, spaceship or gun within {self.searched:,} generations"


def classify(pattern: Pattern | Quadtree, limit: int = _LONGEST_PERIOD) -> Behaviour:
    """Run a pattern until it first looks as it did at the start. On a torus it may not move."""
    population, box = pattern.population, pattern.box
    if box is None:
        return Behaviour("empty", 0)
    searched = work = 0
    if population > _LARGEST_POPULATION:
        return Behaviour("none", searched)
    try:
        engine = create_engine(pattern, "bitparallel")
        start = engine.pattern()
        while searched < limit and work < _MOST_CELL_GENERATIONS:
            engine.advance(1)
            searched += 1
            now = engine.population
            work += now
            if not now:
                return Behaviour("none", limit)  # nothing comes of nothing
            if now > population and engine.alive(start.cells[:: -(-population // _SAMPLE)]).all():
                is_gun, spent = _is_gun(start, searched, _MOST_CELL_GENERATIONS - work)
                if is_gun:
                    return Behaviour("gun", searched, searched, (0, 0))
                work += spent
            if now != population or (moved := engine.bounds()) is None:
                continue
            dx, dy = moved.left - box.left, moved.top - box.top
            if (moved.width, moved.height) != (box.width, box.height) or (
                start.torus and (dx or dy)
            ):
                continue
            if np.array_equal(engine.pattern().cells - (dx, dy), start.cells):
                if dx or dy:
                    return Behaviour("spaceship", searched, searched, (dx, dy))
                return Behaviour(
                    "oscillator" if searched > 1 else "still life", searched, searched, (0, 0)
                )
    except LifeCircuitError:
        pass  # it is too wide for the engine; say how far the search got
    return Behaviour("none", searched)


def _is_gun(start: Pattern, period: int, allowed: int) -> tuple[bool, int]:
    """Whether each period leaves all that was there, and adds ships; and the work of telling.

    The ships of the first period are followed alone until they are outside the pattern's box.
    """
    whole, before, work = create_engine(start, "bitparallel"), start.cells, 0
    box = np.array(start.box)
    ships, clear = None, 0
    while work < allowed and clear < _CLEAR_PERIODS and not start.torus:
        whole.advance(period)
        cells = whole.pattern().cells
        added, work = symmetric_difference(cells, before), work + period * len(cells)
        if ships:
            ships.advance(period)
        else:
            ships, size = create_engine(Pattern(added), "bitparallel"), len(added)
        alike = not len(symmetric_difference(added, ships.pattern().cells))
        if not (alike and len(added) == size == len(cells) - len(before) > 0):
            break
        outside = np.maximum(box[:2] - added, added - box[2:]).max(axis=1) > _MARGIN
        before, clear = cells, (clear + 1) * bool(outside.all())
    return clear == _CLEAR_PERIODS, work
