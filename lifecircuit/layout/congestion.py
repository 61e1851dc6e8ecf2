"""Where a layout has been crowded: a picture of it, legal or not, and the cause of a failure."""

from __future__ import annotations

import io

import numpy as np
from PIL import Image, ImageDraw

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.layout.attempt import Attempt
from lifecircuit.layout.db.records import BIN_CAPACITY, BIN_SHIFT, NONE
from lifecircuit.layout.db.scale import NEAR

_SIDE = 1400  # pixels
_NODE, _TURN, _LANE, _BOX, _CONFLICT = "#28508c", "#78a0d2", "#c8c8c8", "#000000", "#e00000"
_HOTTEST = np.array([255, 150, 40])
_RING = 7  # pixels


def congestion_picture(attempt: Attempt) -> bytes:
    """A PNG: nodes dark, turns light, past conflicts in orange and present ones ringed in red."""
    layout, conflicts = attempt.layout, attempt.negotiation.conflicts
    box, bins = layout.box, layout.board.bins
    scale = _SIDE / (max(box.width, box.height) + 2 * NEAR)
    size = round(scale * (box.width + 2 * NEAR)), round(scale * (box.height + 2 * NEAR))
    image = Image.new("RGB", size, "white")
    pen = ImageDraw.Draw(image)

    def pixel(u: float, v: float) -> tuple[float, float]:
        x, y = (u + v) / 2 - layout.origin[0], (u - v) / 2 - layout.origin[1]
        return scale * (x - box.left + NEAR), scale * (y - box.top + NEAR)

    history, step = layout.board.rents["price"], 1 << BIN_SHIFT
    for row, column in np.argwhere(history > 0).tolist():
        heat = (history[row, column] / history.max()) ** 0.5
        corners = ((0, 0), (0, 1), (1, 1), (1, 0))
        square = [pixel((row + du) * step, (column + dv) * step) for du, dv in corners]
        pen.polygon(square, tuple((255 + heat * (_HOTTEST - 255)).astype(int).tolist()))
    items = np.unique(bins["items"][np.arange(BIN_CAPACITY) < bins["count"][..., None]])
    for u0, u1, v0, v1, occupant, form, *_ in items.tolist():
        if form >= 0:
            rows = list(enumerate(layout.board.shapes["rows"][form, : v1 - v0 + 1].tolist()))[::2]
            outline = [pixel(u0 + low, v0 + row) for row, (low, _) in rows]
            outline += [pixel(u0 + high, v0 + row) for row, (_, high) in reversed(rows)]
            pen.polygon(outline, _NODE if occupant < len(layout.nodes) else _TURN)
        else:
            corners = ((u0, v0), (u0, v1), (u1, v1), (u1, v0))
            pen.polygon([pixel(*corner) for corner in corners], _LANE)
    pen.rectangle([pixel(*layout.point(*box[:2])), pixel(*layout.point(*box[2:]))], outline=_BOX)
    for x, y in (pixel(u, v) for u, v in conflicts[["u", "v"]].tolist()):
        pen.ellipse([x - _RING, y - _RING, x + _RING, y + _RING], outline=_CONFLICT, width=2)
    data = io.BytesIO()
    image.save(data, "PNG")
    return data.getvalue()


def failure(attempt: Attempt) -> LifeCircuitError:
    layout, conflicts = attempt.layout, attempt.negotiation.conflicts
    cause, span = "it is too crowded", None
    for node in np.flatnonzero(layout.spots["variant"] == NONE)[:1].tolist():
        place = layout.cell(*layout.nodes[["target_u", "target_v"]][node].tolist())
        cause = f"near {place}, {layout.describe(node)} has no room"
    # A wire that cannot be laid in time comes first: its detours may have caused the rest.
    for conflict in np.sort(conflicts[~conflicts["outside"]], order="other")[:1]:
        cause, occupant = layout.explain(conflict), int(conflict["occupant"])
        wire = occupant - len(layout.nodes)
        span = layout.network.nodes[layout.graph.sources[wire] if wire >= 0 else occupant].span
    return LifeCircuitError(
        f"no layout was found, even with plenty of room: {cause}",
        span,
        "try another --seed; --congestion FILE.png shows the place",
    )
