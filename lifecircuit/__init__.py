"""Compile logic circuits to patterns of Conway's Life."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lifecircuit.api import Circuit, compile, load, logic_bench, logic_graph, truth_table
    from lifecircuit.diagnostics import LifeCircuitError, LifeCircuitWarning
    from lifecircuit.run.runs import Run
    from lifecircuit.testbench.bench import Bench

__version__ = "0.3.0"
__all__ = [
    "Bench",
    "Circuit",
    "LifeCircuitError",
    "LifeCircuitWarning",
    "Run",
    "compile",
    "load",
    "logic_bench",
    "logic_graph",
    "truth_table",
]

_HOMES = {
    "Bench": "testbench.bench",
    "LifeCircuitError": "diagnostics",
    "LifeCircuitWarning": "diagnostics",
    "Run": "run.runs",
}


def __getattr__(name: str) -> object:
    """Import a public name when it is first used, so that `import lifecircuit` is instant."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
