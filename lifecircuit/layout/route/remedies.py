"""The moves that may end a conflict. One is drawn by its weight, of those that apply."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from enum import Enum
from functools import partial
from itertools import compress

import numpy as np

from lifecircuit.layout.db.records import BIN_SHIFT, NONE
from lifecircuit.layout.db.scale import LOCAL, NEAR, SAMPLES
from lifecircuit.layout.db.structs import Records
from lifecircuit.layout.route.router import Move
from lifecircuit.layout.route.targets import Targets
from lifecircuit.layout.route.windows import Windows

Point = tuple[int, int]


class Remedy(Enum):
    """Each with its weight for a new conflict, and for one that has lasted for ever."""

    DETOUR = 6, 3  # route a wire again, round the place
    REPHASE = 15, 15  # route all of it again from a far crossing on, in another phase
    GO_ROUND = 0, 15  # aim it past a body or a lamp that shuts it in
    RELAY = 4, 3  # lay a node again, with its wires
    REGROUP = 0, 1  # the same, together with a neighbour
    NUDGE = 4, 4  # lay a terminal again, without the node that it follows
    UPROOT = 0, 8  # send a node to an empty place nearby
    CLEAR = 0, 9  # move something else that lies near

    def weight(self, age: float) -> float:
        new, old = self.value
        return float(new + (old - new) * age)


# A remedy, how well it suits, and what makes its move from a breadth of search.
_Offer = tuple[Remedy, float, Callable[[int], Move]]


class Remedies:
    def __init__(self, windows: Windows, targets: Targets, seed: int) -> None:
        self._layout, self._windows, self._targets = windows.layout, windows, targets
        self._random, self._count = random.Random(seed), len(windows.layout.nodes)
        self._fixed = self._layout.nodes["fixed"].tolist()
        rows = self._layout.network.rows
        self._row_ends = {node: (row[0], row[-1]) for row in rows for node in row}

    def moves(self, conflicts: Records, ages: list[float], breadth: int) -> list[Move]:
        """One for each conflict. Ages run from 0 to 1, and an old one gets a broader search."""
        self._look()
        moves = []
        listed = conflicts[["occupant", "other", "u", "v"]].tolist()
        for (party, other, u, v), age in zip(listed, ages, strict=True):
            offers = [*self._offers(party, (u, v)), *self._ways_round(party, other, (u, v))]
            if self._is_stiff(party) and other not in (NONE, party):
                offers += self._offers(other, (u, v))
            offers.append((Remedy.CLEAR, 1, partial(self._clear, party, (u, v))))
            moves.append(
                self._draw(offers, age)(round(breadth * (1 + age * self._random.random())))
            )
        return moves

    def _look(self) -> None:
        self._centres = self._layout.centres()
        self._ports = np.stack([self._layout.port_points(end) for end in ("source", "sink")], 1)

    def _ends_within(self, party: int, point: Point, units: int) -> list[int]:
        """The nodes at which a wire has a port so near."""
        wire = party - self._count
        is_near = np.abs(self._ports[wire] - point).sum(axis=1) < units
        return list(compress(self._windows.ends[wire], is_near))

    def _draw(self, offers: list[_Offer], age: float) -> Callable[[int], Move]:
        weights = [remedy.weight(age) * suits for remedy, suits, _ in offers]
        return self._random.choices(offers, weights)[0][2]

    def _is_stiff(self, occupant: int) -> bool:
        return 0 <= occupant < self._count and self._windows.mobility[occupant] < 1

    def _offers(self, party: int, point: Point) -> Iterator[_Offer]:
        if party < self._count:
            yield from self._node_offers(party, 1, nearness=1)
            return
        wire = party - self._count
        distances = np.abs(self._ports[wire] - point).sum(axis=1) + 1
        yield Remedy.DETOUR, 1, partial(_reroute, wire, point, False)
        ends = zip(self._windows.ends[wire], self._ports[wire].tolist(), distances, strict=True)
        for node, port, distance in ends:
            suits = 1 - distance / distances.sum()  # the nearer end is the likelier
            yield from self._node_offers(node, suits, min(LOCAL / distance, 1) ** 2)
            if distances.min() > LOCAL:
                yield Remedy.REPHASE, suits, partial(_reroute, wire, tuple(port), True)

    def _node_offers(self, node: int, suits: float, nearness: float) -> Iterator[_Offer]:
        windows = self._windows
        if node == self._count - 1:  # the lettering
            return
        suits *= windows.mobility[node]
        yield Remedy.RELAY, suits, partial(windows.around, node, 1)
        yield Remedy.REGROUP, suits, partial(windows.around, node, 2)
        if windows.is_terminal[node]:
            yield Remedy.NUDGE, suits, partial(Move, [node])
        if not self._is_stiff(node):
            yield Remedy.UPROOT, suits * nearness, partial(self._uproot, node)

    def _ways_round(self, party: int, other: int, point: Point) -> Iterator[_Offer]:
        """No small detour leads out of a wall that a wire runs through, or leaves at that place."""
        low, high = sorted((party, other))
        if low == NONE or high < self._count:
            return
        is_wire = low >= self._count
        wire = (party if is_wire else high) - self._count
        for wall in self._ends_within(party, point, LOCAL) if is_wire else [low]:
            if wall < self._count - 1 and (self._fixed[wall] or self._is_stiff(wall)):
                yield Remedy.GO_ROUND, 1, partial(self._go_round, wire, wall)

    def _go_round(self, wire: int, wall: int, breadth: int) -> Move:
        wall = self._random.choice(self._row_ends.get(wall, [wall]))
        reach = int(self._layout.nodes["reach"][wall]) + 2 * NEAR
        u, v = (at + self._random.choice((-reach, reach)) for at in self._centres[wall].tolist())
        return _reroute(wire, (u, v), True, breadth)

    def _clear(self, party: int, point: Point, breadth: int) -> Move:
        """A bystander may be what shuts the parties in."""
        u, v = (at + self._random.randint(-NEAR, NEAR) >> BIN_SHIFT for at in point)
        held = self._layout.board.bins[u, v]
        near = held["items"]["occupant"][: held["count"]].tolist()
        bystander = self._random.choice([n for n in near if not self._is_stiff(n)] or [party])
        return self._draw([*self._offers(bystander, point)], 0)(breadth)

    def _uproot(self, node: int, breadth: int) -> Move:
        layout, move = self._layout, self._windows.around(node, self._random.randint(1, 2), breadth)
        counts, box = layout.board.bins["count"], layout.box
        x, y = layout.cell(*self._centres[move.nodes[0]].tolist())

        def somewhere() -> Point:
            dx, dy = (self._random.randint(-LOCAL // 2, LOCAL // 2) for _ in "xy")
            return layout.point(
                min(max(x + dx, box.left + NEAR), box.right - NEAR),
                min(max(y + dy, box.top + NEAR), box.bottom - NEAR),
            )

        def crowd(point: Point) -> int:
            row, column = (at - (1 << BIN_SHIFT - 1) >> BIN_SHIFT for at in point)
            return int(counts[row : row + 2, column : column + 2].sum())

        self._targets.send(list(move.nodes), *min((somewhere() for _ in range(SAMPLES)), key=crowd))
        return move._replace(afresh=True)


def _reroute(wire: int, around: Point, afresh: bool, breadth: int) -> Move:
    """A wire is searched for from both of its ends."""
    return Move((), 2 * breadth, wire, around, afresh)
