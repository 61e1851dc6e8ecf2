"""Choosing what to lay again: the nodes of a window, and the move that may end a conflict."""

from __future__ import annotations

import random

import networkx as nx
import numpy as np

from lifecircuit.layout.db.records import BIN_SHIFT, MOST_MOVED, NONE
from lifecircuit.layout.db.structs import Records
from lifecircuit.layout.route.router import Move, Router
from lifecircuit.layout.route.targets import Targets

_CLOSE = 40
_FAR = 220  # a conflict so far from both ends of a wire is left to the wire alone
_HEAVY = 12  # slots of a delay line that others had better go round
_YIELDS = 0.9  # how often the other party moves instead
_AFRESH = 0.7
_LONG = 600  # a longer wire is laid early, while it can still run straight
_OLD, _UPROOTING = 0.25, 1.2  # an age of conflict, and the chance for each unit of age beyond it
_LEAP, _SITES = 70, 6  # how many cells an uprooted node may go, and the places looked at
_WIRE_ALONE = 0.5  # how often a wire near its end moves without that node
_WIRE_BREADTH = 1.5  # times that of a node
_WIDEST = 4  # nodes in a window, without their terminals


class Windows:
    def __init__(self, router: Router, targets: Targets, elastic: list[int], seed: int) -> None:
        layout = self._layout = router.layout
        self._targets, self._random = targets, random.Random(seed)
        self._ends = list(
            zip(layout.graph.sources.tolist(), layout.graph.sinks.tolist(), strict=True)
        )
        self._single = (layout.nodes["pins"] == 1).tolist()
        nodes = layout.network.nodes
        self._heavy = [max(node.slots, len(node.holds)) >= _HEAVY for node in nodes] + [True]
        self._fixed = layout.nodes["fixed"].tolist()
        self._row_ends = {node: (row[0], row[-1]) for row in layout.network.rows for node in row}
        self._neighbours = [
            [sum(self._ends[wire]) - node for wire in wires]
            for node, wires in enumerate(router.wires_of)
        ]
        self.order = self._laying_order(elastic)
        self._ranks = {node: rank for rank, node in enumerate(self.order)}

    def _laying_order(self, elastic: list[int]) -> list[int]:
        """Large blocks first, and then each node after those that feed it. Nodes that framed wires
        join come together, so that they number their slots alike."""
        layout, plain = self._layout, self._layout.graph.plain
        flow: nx.DiGraph[int] = nx.DiGraph()
        framed: nx.Graph[int] = nx.Graph()
        flow.add_nodes_from(range(len(layout.network.nodes)))
        flow.add_edges_from(ends for wire, ends in enumerate(self._ends) if plain[wire])
        framed.add_nodes_from(flow)
        framed.add_edges_from(
            self._ends[wire] for wire in np.flatnonzero(layout.wires["frame"] > 1)
        )
        order = [*elastic, *(node for node in flow if self._heavy[node])]
        lengths = layout.spans()
        longest = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths > _LONG)]
        order += [node for wire in longest for node in self._ends[wire]]
        order += reversed(list(nx.dfs_postorder_nodes(flow)))
        found: dict[int, None] = {}
        for node in order:
            if node not in found:
                found |= dict.fromkeys(nx.bfs_tree(framed, node) if framed[node] else [node])
        return list(found)

    def _is_led(self, node: int) -> bool:
        """Whether it is a terminal that is laid with its neighbour."""
        return self._single[node] and not self._single[self._neighbours[node][0]]

    def first_moves(self, breadth: int) -> list[Move]:
        """What is fixed comes first, so that no wire is laid through its place."""
        fixed = [Move([node], breadth) for node in self.order if self._fixed[node]]
        return fixed + [self.around(n, 1, breadth) for n in self.order if not self._is_led(n)]

    def around(self, node: int, size: int, breadth: int) -> Move:
        """A move of up to `size` connected nodes, and of the terminals at their ends."""
        nodes = [self._neighbours[node][0] if self._is_led(node) else node]
        for _ in range(size - 1):
            other = self._random.choice(self._neighbours[self._random.choice(nodes)])
            if other not in nodes and not self._single[other] and not self._heavy[other]:
                nodes.append(other)
        nodes.sort(key=self._ranks.__getitem__, reverse=self._random.random() < 0.3)
        moved = [n for node in nodes for n in (node, *filter(self._is_led, self._neighbours[node]))]
        return Move(list(dict.fromkeys(moved))[:MOST_MOVED], breadth)

    def sweep(self, nodes: list[int], breadth: int) -> list[Move]:
        sizes = self._random.choices((1, 2, 3), (10, 3, 1), k=len(nodes))
        self._random.shuffle(nodes)
        return [
            Move([node], breadth) if self._single[node] else self.around(node, size, breadth)
            for node, size in zip(nodes, sizes, strict=True)
        ]

    def clearing(self, point: tuple[int, int], centres: Records, breadth: int) -> list[Move]:
        """A move for something that lies near a conflict, and may be what shuts its parties in."""
        u, v = (place + self._random.randint(-_CLOSE, _CLOSE) >> BIN_SHIFT for place in point)
        held = self._layout.board.bins[u, v]
        occupant = self._random.choice(
            held["items"]["occupant"][: held["count"]].tolist() or [NONE]
        )
        if occupant == NONE or (occupant < len(self._heavy) and self._heavy[occupant]):
            return []
        return [self.remedy(occupant, NONE, point, centres, breadth, 0.0)]

    def remedy(
        self,
        occupant: int,
        other: int,
        point: tuple[int, int],
        centres: Records,
        breadth: int,
        age: float,
    ) -> Move:
        """A move for one party to a conflict. The older the conflict, the wider the move."""
        draw, count = self._random.random, len(self._neighbours)
        line, crossing = sorted((occupant, other))
        is_wall = 0 <= line < count - 1 < crossing and (self._heavy[line] or self._fixed[line])
        if is_wall and draw() < min(age, 1) / 2:
            # No small detour leads out of a line or lamp that a wire runs through: aim past it.
            line = self._random.choice(self._row_ends[line]) if line in self._row_ends else line
            reach = int(self._layout.nodes["reach"][line]) + 2 * _CLOSE
            u, v = (
                place + self._random.choice((-reach, reach)) for place in centres[line].tolist()
            )
            return Move((), 2 * breadth, crossing - count, (u, v), afresh=True)
        if occupant < count and self._heavy[occupant] and other != count - 1 and draw() < _YIELDS:
            occupant = other  # which is the same again if it sticks out of the box
        wire = occupant - count
        size = 1 + int(draw() * draw() * min(1.2 + age / 2, _WIDEST))
        breadth = int(breadth * min(1 + age * draw() / 2, 2))
        is_knot = draw() < min(_UPROOTING * (age - _OLD), 0.5)
        if wire >= 0:
            distances = [int(abs(centres[end] - point).sum()) for end in self._ends[wire]]
            side = draw() * sum(distances) < distances[0]
            is_knot &= min(distances) < _FAR
            if min(distances) > _FAR and draw() < _AFRESH:
                # Past a bad crossing the wire needs another phase, which it can keep to its end.
                u, v = centres[self._ends[wire][side]].tolist()
                return Move((), int(_WIRE_BREADTH * breadth), wire, (u, v), afresh=True)
            if not is_knot and draw() > (1 - _WIRE_ALONE) * (1 if min(distances) < _FAR else 0.5):
                return Move((), int(_WIRE_BREADTH * breadth), wire, point)
            occupant = self._ends[wire][
                side != (self._heavy[self._ends[wire][side]] and draw() < 0.9)
            ]
        if self._single[occupant] and draw() < 0.5:
            return Move([occupant], breadth, NONE)
        if is_knot and not self._heavy[occupant]:
            return self._uproot(self.around(occupant, 1 + (draw() < 0.4), breadth), centres, age)
        return self.around(occupant, size, breadth)

    def _uproot(self, move: Move, centres: Records, age: float) -> Move:
        """Send a move's nodes to an empty place nearby, out of a knot that will not come undone."""
        layout, reach = self._layout, round(_LEAP * (1 + age / 2))
        counts, (x, y) = layout.board.bins["count"], layout.cell(*centres[move.nodes[0]].tolist())

        def somewhere() -> tuple[int, int]:
            box, (dx, dy) = layout.box, (self._random.randint(-reach, reach) for _ in "xy")
            return layout.point(
                min(max(x + dx, box.left + _CLOSE), box.right - _CLOSE),
                min(max(y + dy, box.top + _CLOSE), box.bottom - _CLOSE),
            )

        def crowd(point: tuple[int, int]) -> int:
            row, column = (place - (1 << BIN_SHIFT - 1) >> BIN_SHIFT for place in point)
            return int(counts[row : row + 2, column : column + 2].sum())

        u, v = min((somewhere() for _ in range(_SITES)), key=crowd)
        self._targets.send(list(move.nodes), u, v)
        return move._replace(afresh=True)
