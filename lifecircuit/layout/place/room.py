"""How much room the nodes take, with the wires that pass them.

Areas are in square units, which are half a cell each.
"""

from __future__ import annotations

from dataclasses import dataclass
from math import log2, sqrt

import numpy as np
from numpy.typing import NDArray

from lifecircuit.layout.db.catalogue import Catalogue
from lifecircuit.layout.db.graph import Numbers, Reals
from lifecircuit.layout.db.records import MOST_SIDES
from lifecircuit.layout.place.density import Field


@dataclass(frozen=True, slots=True)
class RoomSettings:
    packing: float = 1.7  # the room that a small block takes, over the area of its items
    pin_area: float = 1300.0
    detour_area: float = 16000.0  # for each pin beyond a few, whose wire must go round the block
    # The width of a wire grows with the number of nodes, since long wires must dodge one another.
    wire_widths: tuple[float, float] = 20.0, 27.0
    node_counts: tuple[int, int] = 150, 3400  # at which it has those widths
    fullest: float = 0.8  # the most room that wires may take anywhere


ROOM = RoomSettings()


def room_of(catalogue: Catalogue, choice: range) -> float:
    """The room of a node's smallest variant, without its wires."""
    return min(
        min(ROOM.packing * catalogue.areas[v], 1.15 * np.prod(catalogue.sides[v], dtype=float))
        for v in choice[::8]
    ) if choice else 0.0  # fmt: skip


class Room:
    """Each node's share of the box, as `areas`, and the root of the box's area, as `scale`.

    `spread` scales all room. The `lines` are a mask of delay lines, and `fixed` nodes take just
    their `rooms`.
    """

    def __init__(
        self, spread: float, rooms: Reals, pin_counts: Numbers,
        lines: NDArray[np.bool_], fixed: Numbers,
    ) -> None:  # fmt: skip
        self._lines = lines
        detours = ROOM.detour_area * np.maximum(pin_counts - MOST_SIDES - 1, 0)
        self._needs = spread * (rooms + ROOM.pin_area * pin_counts + detours)
        self._needs[lines] = np.maximum(self._needs, rooms)[lines]
        self._needs[fixed], self._fixed = np.maximum(rooms[fixed], 1.0), fixed
        self.areas: Reals = self._needs / self._needs.sum()
        self.scale = sqrt(self._needs.sum())
        width = np.interp(log2(len(rooms)), [*map(log2, ROOM.node_counts)], ROOM.wire_widths)
        self._wire_width = spread * float(width)

    def inflate(self, field: Field, places: Reals, sources: Numbers, sinks: Numbers) -> None:
        """Give more room to the nodes that have many wires passing by. Call it repeatedly."""
        a, b = places[sources], places[sinks]
        sides = np.abs(a - b) + 2 * field.pitch
        wiring = field.spread((a + b) / 2, sides, np.abs(a - b).sum(axis=1))
        around = np.sqrt(self.areas)[:, None].repeat(2, axis=1) + 2 * field.pitch
        taken = self._wire_width * field.read(wiring, places, around)
        taken[self._lines] /= 2
        taken[self._fixed] = 0
        for _ in range(8):
            needs = self._needs / (1 - np.minimum(taken / self.scale, ROOM.fullest))
            self.scale = sqrt(self.scale * sqrt(needs.sum()))
        self.areas += (needs / needs.sum() - self.areas) / 3
