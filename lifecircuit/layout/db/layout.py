"""A layout: where each node stands and how each wire runs, legal or not."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lifecircuit.layout.db.catalogue import Catalogue
from lifecircuit.layout.db.graph import Graph, Numbers
from lifecircuit.layout.db.records import (
    BIN_SHIFT,
    LARGEST_SHAPE,
    MOST_TURNS,
    MOST_VARIANTS,
    NONE,
    NOW,
    Bin,
    Board,
    Lifted,
    NodeRow,
    PairHistory,
    Record,
    Rent,
    WireRow,
)
from lifecircuit.layout.db.structs import Records
from lifecircuit.life.gliders import PERIOD, Glider
from lifecircuit.life.pattern import Box, Cell
from lifecircuit.mapping.network import Network


class Layout:
    """One node more than the network has stands for the panel's lettering.

    Each field has one writer. `Router` has the spots, the routes and the bins; `Targets` the
    targets; `Lines` the frames and shifts of wires; and `Negotiation` weights, history and rents.
    """

    def __init__(
        self, network: Network, graph: Graph, catalogue: Catalogue, choices: Sequence[range],
        box: Box,
    ) -> None:  # fmt: skip
        self.network, self.graph, self.catalogue, self.box = network, graph, catalogue, box
        widest = max(max(catalogue.sides[choice[0]]) for choice in choices)
        half = (box.width + box.height) * 9 // 16 + widest // 2 + LARGEST_SHAPE
        count = 2 * (half >> BIN_SHIFT) + 2
        x, y = (count << BIN_SHIFT - 1) - (box.left + box.right) // 2, -(box.top + box.bottom) // 2
        self.origin: Cell = x // 2 * 2, y // 2 * 2  # moves the box to the middle of the grid
        nodes, wires = _connected(network, graph)
        lifted = np.zeros(len(nodes) + len(wires), Lifted.dtype)
        bins, rents = np.zeros((count, count), Bin.dtype), np.zeros((count, count), Rent.dtype)
        pairs = np.zeros(64 << len(lifted).bit_length(), PairHistory.dtype)
        self.board = Board(bins, *catalogue.tables(), nodes, wires, lifted, rents, pairs)
        self._copy_measures()
        for index, choice in enumerate(choices):
            self.choose(index, choice)

    @property
    def nodes(self) -> Records:
        return self.board.nodes

    @property
    def wires(self) -> Records:
        return self.board.wires

    @property
    def spots(self) -> Records:
        return self.nodes["spots"][:, NOW]

    @property
    def routes(self) -> Records:
        return self.wires["routes"][:, NOW]

    def _copy_measures(self) -> None:
        self.delays, self._extents = self.catalogue.delays(), np.array(self.catalogue.extents)
        self._populations = np.array(self.catalogue.populations)

    def choose(self, node: int, choice: range) -> None:
        """Say which variants a node may take."""
        if choice.stop > len(self.board.variants):
            shapes, pieces, variants = self.catalogue.tables()
            self.board = self.board._replace(shapes=shapes, pieces=pieces, variants=variants)
            self._copy_measures()
        assert len(choice) <= MOST_VARIANTS
        record = self.nodes[node]
        record["first_variant"], record["last_variant"] = choice.start, choice.stop
        record["reach"] = max(self.catalogue.sides[choice.start]) // 2

    def point(self, x: int, y: int) -> tuple[int, int]:
        """The (u, v) on the grid of a cell of the box."""
        x, y = x + self.origin[0], y + self.origin[1]
        return x + y, x - y

    def cell(self, u: int, v: int) -> Cell:
        return (u + v) // 2 - self.origin[0], (u - v) // 2 - self.origin[1]

    def centres(self) -> Numbers:
        spots = self.spots
        blocks = self.board.variants[["centre_u", "centre_v"]][spots["variant"]]
        return np.stack([spots["u"] + blocks["centre_u"], spots["v"] + blocks["centre_v"]], axis=1)

    def spans(self) -> Numbers:
        """The units between the targets of each wire's ends."""
        targets = np.stack([self.nodes["target_u"], self.nodes["target_v"]], axis=1)
        spans: Numbers = np.abs(targets[self.graph.sources] - targets[self.graph.sinks]).sum(axis=1)
        return spans

    def _ports(self, end: str) -> tuple[Records, Records]:
        """Each wire's port at its "source" or its "sink", and the spot that it is measured from."""
        spots = self.spots[self.wires[end]]
        return self.board.variants["ports"][spots["variant"], self.wires[f"{end}_pin"]], spots

    def port_times(self, end: str) -> Numbers:
        """When slot 0 passes each wire's port at one end."""
        ports, spots = self._ports(end)
        return ports["time"].astype(np.int64) + spots["time"]

    def port_points(self, end: str) -> Numbers:
        ports, spots = self._ports(end)
        return np.stack([ports[axis] + spots[axis] for axis in "uv"], axis=1)

    def _blocks(self) -> tuple[Numbers, Numbers, Numbers]:
        """The variant, u and v of every node and every turn."""
        routes = self.routes
        turns = routes["turns"][np.arange(MOST_TURNS) < routes["count"][:, None]]
        variants, u, v = (np.r_[self.spots[key], turns[key]] for key in ("variant", "u", "v"))
        return variants, u, v

    def extent(self, nodes: Sequence[int] | None = None) -> Box:
        """The box that holds every footprint, or those of some nodes."""
        variants, u, v = (column if nodes is None else column[nodes] for column in self._blocks())
        edges = (self._extents[variants] + np.stack([u + v, u + v, u - v, u - v], axis=1)) // 2
        (left, _, top, _), (_, right, _, bottom) = (
            edges.min(axis=0).tolist(),
            edges.max(axis=0).tolist(),
        )
        x, y = self.origin
        return Box(left - x, top - y, right - x, bottom - y)

    def population(self) -> float:
        """About, if half of the slots of every wire are full."""
        gliders = self.routes["flight"].sum() / PERIOD / 2
        return float(
            self._populations[self._blocks()[0]].sum() + len(Glider(0, 0, 0, 0).cells()) * gliders
        )

    def explain(self, conflict: Record) -> str:
        occupant, other, u, v = conflict[["occupant", "other", "u", "v"]].tolist()
        fault = "cannot be laid in time"
        if other != NONE:
            fault = f"is in the way of {self.describe(other)}"
        return f"near {self.cell(u, v)}, {self.describe(occupant)} {fault}"

    def describe(self, occupant: int) -> str:
        """A node or a wire, in the words of the source."""
        nodes = self.network.nodes
        if occupant == len(nodes):
            return "the panel's lettering"
        if occupant < len(nodes):
            return str(nodes[occupant])
        wire = self.wires[occupant - len(self.nodes)]
        name = self.network.wire_name(occupant - len(self.nodes))
        return (
            f"the wire {name and f'`{name}` '}from {nodes[wire['source']]} to {nodes[wire['sink']]}"
        )


def _connected(network: Network, graph: Graph) -> tuple[Records, Records]:
    nodes = np.zeros(len(network.nodes) + 1, NodeRow.dtype)
    wires = np.zeros(len(network.wires), WireRow.dtype)
    nodes["spots"]["variant"] = wires["routes"]["count"] = NONE
    nodes["inputs"][:-1] = (graph.inputs != NONE).sum(axis=1)
    nodes["pins"][:-1] = nodes["inputs"][:-1] + (graph.outputs != NONE).sum(axis=1)
    nodes["terminal"] = nodes["pins"] == 1
    readers, sides = np.nonzero(graph.inputs != NONE)
    wires["sink_pin"][graph.inputs[readers, sides]] = sides
    wires["source"], wires["sink"] = graph.sources, graph.sinks
    wires["source_pin"] = nodes["inputs"][graph.sources] + graph.sides
    for end in ("source", "sink"):
        nodes["wires"][wires[end], wires[f"{end}_pin"]] = np.arange(len(wires))
    for field in ("negated", "frame", "shift"):
        wires[field] = [getattr(wire, field) for wire in network.wires]
    wires["weight"] = 1
    return nodes, wires
