"""Which engine is likely to finish a job first."""

from __future__ import annotations

from lifecircuit.engines.protocol import DEFAULT_MEMORY
from lifecircuit.life.pattern import Pattern
from lifecircuit.life.quadtree import Quadtree
from lifecircuit.life.sorting import distinct_rows

# HashLife starts slower and overtakes at about this distance, on a sample of Golly's collection.
_SHORT_RUN = 10_000
# What the bit-parallel engine takes for an occupied square of this side, with room to spread.
_SQUARE, _BYTES_PER_SQUARE = 64, 50_000
# Cells times generations, from which following gliders repays the reading of the parts.
_LONG_CIRCUIT_RUN = 10**9


def suits_gliders(pattern: Pattern, generations: int) -> bool:
    """Whether a compiled pattern is worth offering to the gliders engine first."""
    return generations > _SHORT_RUN and generations * pattern.population > _LONG_CIRCUIT_RUN


def choose_engine(pattern: Pattern | Quadtree, generations: int, memory: int | None = None) -> str:
    """Name the engine for running a pattern so many generations in all."""
    if isinstance(pattern, Quadtree):
        return "hashlife"  # it may be far too large for anything else
    if pattern.torus:
        return "bitparallel"
    if generations > _SHORT_RUN:
        return "hashlife"
    squares = len(distinct_rows(pattern.cells // _SQUARE)[0])
    return (
        "bitparallel" if squares * _BYTES_PER_SQUARE <= (memory or DEFAULT_MEMORY) else "hashlife"
    )
