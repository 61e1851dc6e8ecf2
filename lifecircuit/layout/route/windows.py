"""Windows: the few connected nodes that one move lays again, and the order of laying them."""

from __future__ import annotations

import random

import networkx as nx
import numpy as np

from lifecircuit.layout.db.records import MOST_MOVED
from lifecircuit.layout.db.scale import LONG
from lifecircuit.layout.route.router import Move, Router

_HEAVY = 12  # slots of a delay line that others had better go round
_STIFF = 0.15  # scales how often such a line is laid again, or a block of a body


class Windows:
    def __init__(self, router: Router, elastic: list[int], seed: int) -> None:
        layout = self.layout = router.layout
        graph, nodes, self._random = layout.graph, layout.network.nodes, random.Random(seed)
        self.ends = list(zip(graph.sources.tolist(), graph.sinks.tolist(), strict=True))
        self.is_terminal = (layout.nodes["pins"] == 1).tolist()
        self._fixed = layout.nodes["fixed"].tolist()
        self._heavy = [max(node.slots, len(node.holds)) >= _HEAVY for node in nodes] + [True]
        self.is_body = np.array([bool(node.block or node.holds) for node in nodes] + [False])
        self.is_body[layout.network.paddings] = True
        self.is_body &= layout.nodes["fixed"]
        rows = {node for row in layout.network.rows for node in row}
        self.lone_bodies = [n for n in np.flatnonzero(self.is_body).tolist() if n not in rows]
        self.mobility = np.where(self.is_body | self._heavy, _STIFF, 1).tolist()
        self._neighbours = [
            [sum(self.ends[wire]) - node for wire in wires]
            for node, wires in enumerate(router.wires_of)
        ]
        self.order = self._laying_order(elastic)
        self._ranks = {node: rank for rank, node in enumerate(self.order)}

    def _laying_order(self, elastic: list[int]) -> list[int]:
        """Large blocks first, and then each node after those that feed it. Nodes that framed wires
        join come together, so that they number their slots alike."""
        layout, plain = self.layout, self.layout.graph.plain
        flow: nx.DiGraph[int] = nx.DiGraph()
        framed: nx.Graph[int] = nx.Graph()
        flow.add_nodes_from(range(len(layout.network.nodes)))
        flow.add_edges_from(ends for wire, ends in enumerate(self.ends) if plain[wire])
        framed.add_nodes_from(flow)
        framed.add_edges_from(self.ends[wire] for wire in np.flatnonzero(layout.wires["frame"] > 1))
        order = [*elastic, *(node for node in flow if self._heavy[node])]
        lengths = layout.spans()  # trunks are laid early, while they can still run straight
        longest = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths > LONG)]
        order += [node for wire in longest for node in self.ends[wire]]
        order += reversed(list(nx.dfs_postorder_nodes(flow)))
        found: dict[int, None] = {}
        for node in order:
            if node not in found:
                found |= dict.fromkeys(nx.bfs_tree(framed, node) if framed[node] else [node])
        return list(found)

    def _is_led(self, node: int) -> bool:
        """Whether it is a terminal that is laid with its neighbour."""
        return self.is_terminal[node] and not self.is_terminal[self._neighbours[node][0]]

    def first_moves(self, breadth: int) -> list[Move]:
        """What is fixed comes first, so that no wire is laid through its place."""
        fixed = [Move([node], breadth) for node in self.order if self._fixed[node]]
        return fixed + [self.around(n, 1, breadth) for n in self.order if not self._is_led(n)]

    def around(self, node: int, size: int, breadth: int) -> Move:
        """A move of up to `size` connected nodes, and of the terminals at their ends."""
        nodes = [self._neighbours[node][0] if self._is_led(node) else node]
        for _ in range(size - 1):
            other = self._random.choice(self._neighbours[self._random.choice(nodes)])
            if other not in nodes and not self.is_terminal[other] and not self._heavy[other]:
                nodes.append(other)
        nodes.sort(key=self._ranks.__getitem__, reverse=self._random.random() < 0.3)
        moved = [n for node in nodes for n in (node, *filter(self._is_led, self._neighbours[node]))]
        return Move(list(dict.fromkeys(moved))[:MOST_MOVED], breadth)

    def sweep(self, share: float, breadth: int) -> list[Move]:
        """Moves for a share of all nodes, critical ones more often."""
        graph, weights = self.layout.graph, self.layout.wires["weight"]
        count = len(self.layout.network.nodes)
        chances = np.bincount(np.r_[graph.sources, graph.sinks], np.r_[weights, weights], count)
        odds = (chances * np.where(self.is_body[:count], _STIFF, 1)).tolist()
        nodes = self._random.choices(range(count), odds, k=max(round(share * count), 1))
        sizes = self._random.choices((1, 2, 3), (10, 3, 1), k=len(nodes))
        return [
            Move([node], breadth) if self.is_terminal[node] else self.around(node, size, breadth)
            for node, size in zip(nodes, sizes, strict=True)
        ]
