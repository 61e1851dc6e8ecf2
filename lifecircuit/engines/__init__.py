"""Life engines behind one protocol. numba is imported only when a fast engine is made."""

from __future__ import annotations

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.engines.protocol import DEFAULT_MEMORY, Engine
from lifecircuit.engines.reference import ReferenceEngine
from lifecircuit.life.formats import as_pattern
from lifecircuit.life.pattern import Pattern
from lifecircuit.life.quadtree import Quadtree

__all__ = ["CYCLES", "ENGINE_NAMES", "GLIDERS", "Engine", "create_engine", "snapshot"]

ENGINE_NAMES = ("reference", "bitparallel", "hashlife")  # these run any cells
GLIDERS, CYCLES = "gliders", "cycles"  # these need a compiled pattern, so `run.choice` makes them


def create_engine(
    pattern: Pattern | Quadtree, name: str = "bitparallel", memory: int | None = None
) -> Engine:
    """Load a pattern into an engine whose tables take at most `memory` bytes."""
    memory = DEFAULT_MEMORY if memory is None else memory
    if name == "reference":
        return ReferenceEngine(as_pattern(pattern), memory)
    if name == "bitparallel":
        from lifecircuit.engines.bitparallel import BitParallelEngine

        return BitParallelEngine(as_pattern(pattern), memory)
    if name == "hashlife":
        from lifecircuit.engines.hashlife import HashLifeEngine

        return HashLifeEngine(pattern, memory)
    cause = f"there is no engine called {name!r}"
    if name in (GLIDERS, CYCLES):
        cause = f"the {name} engine runs only compiled patterns, and `verify` runs every cell"
    raise LifeCircuitError(cause, hint=f"use one of {', '.join(ENGINE_NAMES)}")


def snapshot(engine: Engine) -> Pattern | Quadtree:
    """An engine's pattern, as a tree if it has one, since that can be of any size."""
    return engine.tree() if hasattr(engine, "tree") else engine.pattern()
