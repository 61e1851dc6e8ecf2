"""Numbers the slots of nodes so that framed wires on no cycle are never off their frames.

A node may number its slots as it likes. So along a tree of framed wires, such as a memory's select,
any lags will do, and the router need not know of those frames.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import cast

import networkx as nx
import numpy as np

from lifecircuit.layout.db.graph import Numbers
from lifecircuit.layout.db.records import NONE
from lifecircuit.layout.route.router import Router


class Numbering:
    """Cycles through the `lines` do not count, as those take up what they are off by."""

    def __init__(self, router: Router, lines: Collection[int]) -> None:
        layout = self._layout = router.layout
        graph, self._router = layout.graph, router
        touching = np.isin(graph.sources, list(lines)) | np.isin(graph.sinks, list(lines))
        framed: nx.MultiGraph[int] = nx.MultiGraph()
        wires: dict[frozenset[int], int] = {}
        framed.add_nodes_from(range(len(layout.nodes)))
        for wire in np.flatnonzero((layout.wires["frame"] > 1) & ~touching).tolist():
            ends = int(graph.sources[wire]), int(graph.sinks[wire])
            framed.add_edge(*ends)
            wires[frozenset(ends)] = wire
        self.trees = _labels(framed)  # of each node: the least node that framed wires join it to
        bridges = cast("list[tuple[int, int]]", list(nx.bridges(framed)))
        framed.remove_edges_from(bridges)
        self._groups = _labels(framed)  # likewise, by cycles
        self.free = [wires[frozenset(ends)] for ends in bridges]  # wires that may have any lag
        forest: nx.Graph[int] = nx.Graph()
        for one, other in bridges:
            wire = wires[frozenset((one, other))]
            forest.add_edge(int(self._groups[one]), int(self._groups[other]), wire=wire)
        self._steps = [
            (known, new, wire, 1 if self._groups[graph.sinks[wire]] == new else -1)
            for tree in nx.connected_components(forest)
            for known, new in nx.bfs_edges(forest, min(tree))
            for wire in [forest[known][new]["wire"]]
        ]

    def renumber(self) -> Numbers:
        """Returns a label for each node, which is its tree's unless an open wire cuts it off."""
        layout = self._layout
        offs = (layout.routes["lag"] - layout.wires["shift"]).tolist()
        is_open = (layout.routes["count"] == NONE).tolist()
        later, pieces = [0] * len(self._groups), list(range(len(self._groups)))
        for known, new, wire, way in self._steps:
            if not is_open[wire]:
                later[new], pieces[new] = later[known] + way * offs[wire], pieces[known]
        self._router.postpone(np.array(later)[self._groups])
        return np.array(pieces)[self._groups]


def _labels(graph: nx.MultiGraph[int]) -> Numbers:
    labels = np.empty(len(graph), np.int64)
    for nodes in nx.connected_components(graph):
        labels[list(nodes)] = min(nodes)
    return labels
