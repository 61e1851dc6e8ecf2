"""Places for the names of ports, beside what they name and clear of everything that is read."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from lifecircuit.circuit.model import Compiled
from lifecircuit.library.catalogue import parts
from lifecircuit.library.part import Kind
from lifecircuit.present.scene import port_labels, terminals
from lifecircuit.present.shapes import footprint_hull, placed

_LETTER_WIDTH = 0.58  # of its height
_LETTERING_REACH = 14  # cells from the middle of still-life lettering to its edge
_LETTERING_PITCH = 18  # cells a letter
_PORT_REACH = 8
_LEAST_HEIGHT = 6
_SQUARE = 4
_ROW = 1 << 32
_GAPS = 2, 20, 40
_WAYS = ((0, 1), (0, -1), (-1, 0), (1, 0))

_Box = tuple[float, float, float, float]


@dataclass(frozen=True, slots=True)
class Caption:
    text: str
    x: int  # of its middle
    y: int
    height: float  # in cells


def captions(compiled: Compiled, height: float, most: int) -> list[Caption]:
    """Each is as tall as `height`, or smaller where that would cover something."""
    labels = port_labels(compiled)[:most]
    lettered = bool(compiled.blueprint.labels)
    taken = [*_lamps(compiled)]
    taken += [_around(*bit.centre, _PORT_REACH, _PORT_REACH) for bit in terminals(compiled)]
    obstacles, found = np.array(taken).reshape(-1, 4), []
    # A panel stands at the edge, where a name can keep clear of all cells. A bare port cannot.
    busy = np.unique(compiled.pattern.cells // _SQUARE @ (_ROW, 1)) if lettered else np.empty(0)
    for label in labels:
        across, down = _PORT_REACH, _PORT_REACH
        if lettered:
            across, down = _LETTERING_PITCH * len(label.text) // 2, _LETTERING_REACH
        for size, gap, (dx, dy) in product(_heights(height), _GAPS, _WAYS):
            reach = size * _LETTER_WIDTH * len(label.text) / 2, size * 0.6
            x, y = label.x + dx * (across + reach[0] + gap), label.y + dy * (down + reach[1] + gap)
            box = _around(x, y, *reach)
            covered = ((obstacles[:, :2] < box[2:]) & (obstacles[:, 2:] > box[:2])).all(axis=1)
            if not covered.any() and not _holds_cells(box, busy):
                break
        obstacles = np.r_[obstacles, [box]]
        found.append(Caption(label.text, round(x), round(y), size))
    return found


def _holds_cells(box: _Box, busy: np.ndarray) -> bool:
    """`busy` numbers the squares that have live cells, in order."""
    left, top, right, bottom = (int(edge // _SQUARE) for edge in box)
    columns = np.arange(left, right + 1) * _ROW
    return bool((busy.searchsorted(columns + top) < busy.searchsorted(columns + bottom + 1)).any())


def _heights(height: float) -> Iterator[float]:
    yield height
    while (height := height / 1.4) >= _LEAST_HEIGHT:
        yield height


def _lamps(compiled: Compiled) -> Iterator[_Box]:
    for place in compiled.blueprint.parts:
        part = parts().get(place.name)
        if part and part.kind is Kind.LAMP:
            xs, ys = zip(*placed(footprint_hull(part), place), strict=True)
            yield min(xs), min(ys), max(xs), max(ys)


def _around(x: float, y: float, across: float, down: float) -> _Box:
    return x - across, y - down, x + across, y + down
