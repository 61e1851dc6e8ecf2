"""Drawings as SVG."""

from __future__ import annotations

from xml.sax.saxutils import escape

import numpy as np

from lifecircuit.present import palette, rules
from lifecircuit.present.drawing import Drawing, Layer


def encode_svg(drawing: Drawing) -> bytes:
    width, height = drawing.viewport.size
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" stroke-linejoin="round" text-anchor="middle" '
        'font-family="Helvetica, Arial, sans-serif">',
        f'<rect width="{width}" height="{height}" fill="{palette.BACKGROUND}"/>',
        *map(_layer, drawing.layers),
        _cells(drawing),
    ]
    for text in drawing.texts:
        (left, top, right, bottom), (x, y) = text.plate, text.centre
        if text.plated:
            lines.append(
                f'<rect x="{left:.1f}" y="{top:.1f}" width="{right - left:.1f}" '
                f'height="{bottom - top:.1f}" rx="5" fill="{palette.BACKGROUND}" '
                f'opacity="{rules.PLATE["opacity"]}"/>'
            )
        lines.append(
            f'<text x="{x:.1f}" y="{y + 0.35 * text.size:.1f}" font-size="{text.size}" '
            f'fill="{text.colour}">{escape(text.text)}</text>'
        )
    return "\n".join([*lines, "</svg>\n"]).encode()


def _layer(layer: Layer) -> str:
    path, radius = [], layer.radius
    for shape in layer.shapes:
        path.append("M" + " ".join(f"{x:.1f} {y:.1f}" for x, y in shape))
        if len(shape) == 1:
            arc = f"a{radius:g} {radius:g} 0 0 0 "
            path.append(f"m{-radius:g} 0{arc}{2 * radius:g} 0{arc}{-2 * radius:g} 0")
        path.append("" if len(shape) == 2 else "z")
    stroke = f'fill="none" stroke="{layer.colour}" stroke-width="{layer.width:g}"'
    ink = stroke if layer.width else f'fill="{layer.colour}"'
    ink += f' style="filter:blur({layer.blur:g}px)"' if layer.blur else ""
    return f'<path {ink} opacity="{layer.opacity:g}" d="{"".join(path)}"/>'


def _cells(drawing: Drawing) -> str:
    """One rectangle for each run of live cells in a row."""
    box = drawing.viewport.box
    cells = drawing.cells - (box.left, box.top)
    starts = np.flatnonzero((np.diff(cells, axis=0, prepend=[(0, -1)]) != (1, 0)).any(axis=1))
    runs = zip(cells[starts].tolist(), np.diff(starts, append=len(cells)).tolist(), strict=True)
    path = "".join(f"M{x} {y}h{length}v1h-{length}z" for (x, y), length in runs)
    scale = f"scale({drawing.viewport.scale:.9g})"
    ink = f'fill="{palette.CELL}" opacity="{drawing.opacity:g}"'
    return f'<path id="cells" {ink} transform="{scale}" d="{path}"/>'
