"""What the page's engines need: the cells, or the model that draws them glider by glider."""

from __future__ import annotations

from typing import Any

import numpy as np

from lifecircuit.circuit.model import Compiled
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.life.gliders import SYMMETRIES
from lifecircuit.life.pattern import Pattern
from lifecircuit.machine.gliders.model import Model, Records
from lifecircuit.machine.gliders.reading import Declined
from lifecircuit.machine.machine import Machine
from lifecircuit.present.cycles import cycles_data

MAX_COORDINATE = 500_000_000
_MAX_POPULATION = 5_000_000
_MAX_TILES = 200_000  # about 3 KiB each in the browser
_TILE_SIDE = 24  # as in web/universe.js
_FEW_TILES = 30_000  # up to here, the browser can change from gliders to cells without a pause


def plane_data(subject: Compiled | Pattern) -> dict[str, Any]:
    """The keys of the design that `web/plane.js` reads. Refuses what a browser cannot hold."""
    pattern = subject.pattern if isinstance(subject, Compiled) else subject
    if pattern.box and max(map(abs, pattern.box)) > MAX_COORDINATE:
        raise _too_large(f"has cells beyond coordinate {MAX_COORDINATE:,}")
    if pattern.population > _MAX_POPULATION:
        raise _too_large(f"has more than {_MAX_POPULATION:,} live cells")
    tiles = len(np.unique(pattern.cells // _TILE_SIDE @ (1 << 32, 1)))
    data: dict[str, Any] = {"cells": [], "gliders": None, "cycles": None, "declined": ""}
    if isinstance(subject, Compiled):
        try:
            machine = Machine(subject)
            reading = machine.reading
            data["gliders"] = _describe(reading.model) | {
                "leadIn": reading.lead_in,
                "always": tiles > _FEW_TILES,
            }
            data["cycles"] = cycles_data(machine)
        except Declined as refusal:
            data["declined"] = refusal.cause
    if not data["gliders"] or data["gliders"]["leadIn"]:
        if tiles > _MAX_TILES:
            raise _too_large(f"covers more than {_MAX_TILES * _TILE_SIDE**2:,} cells")
        data["cells"] = np.diff(pattern.cells, axis=0, prepend=[(0, 0)]).ravel().tolist()
    return data | {"mostTiles": 2 * _MAX_TILES}


def _too_large(cause: str) -> LifeCircuitError:
    return LifeCircuitError(
        f"the pattern is too large for a browser: it {cause}",
        hint="show a part of it with --region, or open it in Golly",
    )


def _describe(model: Model) -> dict[str, Any]:
    tables = model.wires._asdict() | model.scenery._asdict() | {"words": model.words}
    return {name: _columns(table) for name, table in tables.items()} | {
        "symmetries": SYMMETRIES,
        "switches": [[min(cells), stream] for cells, stream in model.switches.items()],
    }


def _columns(table: Records) -> Any:
    if table.dtype.names is None:
        return table.ravel().tolist()
    return {camel_case(name): table[name].tolist() for name in table.dtype.names}


def camel_case(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(map(str.title, others))
