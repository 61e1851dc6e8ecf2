"""The parts and lamps in library_patterns: for each, an RLE file and a contract in TOML."""

from __future__ import annotations

import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from lifecircuit.library.part import Kind, Output, Part
from lifecircuit.life.formats import read_pattern
from lifecircuit.life.gliders import HEADING_NAMES, Glider
from lifecircuit.life.pattern import Cells, as_cells
from lifecircuit.resources import data_directory

HEAD, LEAD, PIXEL, TAIL = "screen-head", "screen-lead", "screen-pixel", "screen-tail"
# The pieces of a screen's row, as columns of the `segment` lamp: see screen.py.
CUTS = {HEAD: range(-120, -50), LEAD: range(-50, -20), PIXEL: range(-50, 10), TAIL: range(100, 120)}


def parts_directory() -> Path:
    return data_directory("library_patterns") / "parts"


@cache
def parts() -> dict[str, Part]:
    """Every part by name, in order of name. The caller must not change the result."""
    folders = (parts_directory(), parts_directory().with_name("lamps"))
    paths = {path.stem: path for folder in folders for path in folder.glob("*.toml")}
    found = {name: read_part(path) for name, path in paths.items()}
    found |= {name: _piece(found["segment"], name) for name in CUTS}
    return dict(sorted(found.items()))


def within(cells: Cells, columns: range) -> Cells:
    return cells[(cells[:, 0] >= columns.start) & (cells[:, 0] < columns.stop)]


def _piece(lamp: Part, name: str) -> Part:
    cells, footprint = within(lamp.cells, CUTS[name]), within(lamp.footprint, CUTS[name])
    inputs = lamp.inputs if name == HEAD else ()
    return replace(lamp, name=name, cells=cells, footprint=footprint, inputs=inputs)


def read_part(path: Path) -> Part:
    contract = tomllib.loads(path.read_text(encoding="utf-8"))
    return Part(
        name=path.stem,
        kind=Kind(contract["kind"]),
        cells=read_pattern(path.with_suffix(".rle")).cells,
        period=contract["period"],
        inputs=tuple(_glider(port) for port in contract["inputs"]),
        outputs=tuple(Output(_glider(port), port["when"]) for port in contract["outputs"]),
        footprint=_picture(contract["footprint"]) + contract["footprint_corner"],
        busy=tuple(contract["busy"]),
        credit=contract["credit"],
        shares=contract.get("shares", False),
    )


def _glider(port: dict[str, Any]) -> Glider:
    return Glider(HEADING_NAMES.index(port["heading"]), port["i"], port["j"], port["time"])


def _picture(text: str) -> Cells:
    rows = text.split()
    grid = np.frombuffer("".join(rows).encode(), np.uint8).reshape(len(rows), -1)
    return as_cells(np.argwhere(grid == ord("#"))[:, ::-1])
