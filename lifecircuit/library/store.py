"""Put a part in its canonical position and write its files.

`python -m lifecircuit.library.store` derives every stored contract again and rewrites it.
"""

from __future__ import annotations

import json
from pathlib import Path

import numpy as np

from lifecircuit.library.board import pack, unpack
from lifecircuit.library.catalogue import parts, parts_directory
from lifecircuit.library.contract import derive
from lifecircuit.library.part import Kind, Part
from lifecircuit.life.formats import encode_pattern
from lifecircuit.life.gliders import HEADING_NAMES, SYMMETRIES, Glider, transform_cells
from lifecircuit.life.pattern import Pattern


def canonical(part: Part) -> Part:
    """Turn and move a part so that its first port heads south-east through the point (0, 0).

    Its clock is set so that the busy window opens within the first period of the idle part.
    """
    port = part.inputs[0] if part.inputs else part.outputs[0].glider
    symmetry, turned = next(
        (symmetry, turned)
        for symmetry in range(len(SYMMETRIES))
        if (turned := port.transformed(symmetry)).heading == 0 and (turned.i + turned.j) % 2 == 0
    )
    dx, dy = -(turned.i + turned.j) // 2, -(turned.i - turned.j) // 2
    early = part.busy[0] - part.busy[0] % part.period
    inputs = [glider.transformed(symmetry, dx, dy).delayed(-early) for glider in part.inputs]
    cells = unpack(pack(transform_cells(part.cells, symmetry, dx, dy)))
    return derive(part.name, part.kind, cells, inputs, part.credit, part.needs_a)


def write_part(part: Part, directory: Path) -> None:
    pattern = Pattern(part.cells, comments=(part.credit,))
    (directory / f"{part.name}.rle").write_bytes(encode_pattern(pattern, ".rle"))
    (directory / f"{part.name}.toml").write_text(_contract(part), encoding="utf-8")


def _contract(part: Part) -> str:
    left, top = part.footprint.min(axis=0).tolist()
    width, height = part.footprint.max(axis=0) - (left, top) + 1
    grid = np.full((height, width), ".")
    grid[part.footprint[:, 1] - top, part.footprint[:, 0] - left] = "#"
    lines = [
        f'kind = "{part.kind.value}"',
        f"credit = {json.dumps(part.credit, ensure_ascii=False)}",
        f"period = {part.period}",
        f"busy = {list(part.busy)}",
        *["shares = true"] * part.shares,
        "inputs = [",
        *(f"    {{ {_port(glider)} }}," for glider in part.inputs),
        "]",
        "outputs = [",
        *(f"    {{ {_port(output.glider)}, when = {output.when} }}," for output in part.outputs),
        "]",
        f"footprint_corner = [{left}, {top}]",
        'footprint = """',
        *("".join(row) for row in grid),
        '"""',
    ]
    return "\n".join(lines) + "\n"


def _port(glider: Glider) -> str:
    heading = HEADING_NAMES[glider.heading]
    return f'heading = "{heading}", i = {glider.i}, j = {glider.j}, time = {glider.time}'


if __name__ == "__main__":
    for stored in parts().values():
        if stored.kind is not Kind.LAMP:
            write_part(canonical(stored), parts_directory())
