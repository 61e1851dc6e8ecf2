"""The packages that only some formats need."""

from __future__ import annotations

from importlib.util import find_spec

from lifecircuit.diagnostics import LifeCircuitError, Span


def require(module: str, file: Span) -> None:
    if not find_spec(module):
        raise LifeCircuitError(
            f"reading this file needs `{module}`, from the `verilog` extra",
            file,
            'in the folder that you cloned lifecircuit into, run `pip install ".[verilog]"`',
        )
