"""Where the bodies of one placement lie, and which way round."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lifecircuit.layout.db.graph import Graph, Numbers, Reals
from lifecircuit.layout.db.records import HALF_BAND, MOST_PINS, Records
from lifecircuit.layout.place.bodies import CHANNEL, Body
from lifecircuit.layout.place.packing import POSES, Tile, TileWire
from lifecircuit.life.pattern import Cell
from lifecircuit.mapping.network import Network

_FIRMNESS = 4.0  # of a wall, against that of other nodes
_MARGINS = 1.2, 1.9  # from a node to the box, in halves of its side; and from a delay line


def _parting(
    centres: Reals, halves: Reals, others: Reals, their_halves: Reals
) -> tuple[Numbers, Numbers, Reals]:
    """Pairs of rectangles that may overlap, and the shorter step that takes one off the other."""
    # Bodies are narrow along v, so that axis rules out most pairs.
    across = np.abs(centres[:, 1, None] - others[:, 1])
    ones, theirs = np.nonzero(across < halves[:, -1, None] + their_halves[:, -1])
    apart = centres[ones] - others[theirs] + (ones - theirs)[:, None] * (1e-6, 2e-6)
    overlap = np.maximum(halves[ones] + their_halves[theirs] - np.abs(apart), 0)
    return ones, theirs, np.sign(apart) * overlap * (overlap < overlap[:, ::-1])


def totals(owners: Numbers, steps: Reals, count: int) -> Reals:
    """[owner]: the sum of its steps."""
    return np.stack([np.bincount(owners, axis, count) for axis in steps.T], axis=1)


class Poses:
    """The bodies of one placement. Places here are in units, from the middle of the box."""

    def __init__(self, bodies: Sequence[Body], network: Network, graph: Graph) -> None:
        self._bodies, self._graph, self._poses = bodies, graph, np.zeros(len(bodies), int)
        self.nodes = np.array([node for body in bodies for node in body.nodes])
        self._sizes = np.array([len(body.nodes) for body in bodies])
        self._body_of = np.full(len(network.nodes), -1)  # [node] -> its body
        self._body_of[self.nodes] = np.repeat(np.arange(len(bodies)), self._sizes)
        self._halves = np.array([body.sides / 2 for body in bodies])
        self._inputs = np.array([len(node.inputs) for node in network.nodes])
        self._sink_pins = np.array(
            [network.nodes[wire.sink].inputs.index(n) for n, wire in enumerate(network.wires)]
        )
        self._centres = np.zeros((len(network.nodes), 2))
        self._ports = np.zeros((len(network.nodes), MOST_PINS, 2))  # from each node's centre
        counts = [body.pieces.shape[1] for body in bodies]
        self._whose = np.repeat(np.arange(len(bodies)), counts)  # [rectangle] -> its body
        self._piece_halves = np.array([body.halves + CHANNEL / 2 for body in bodies])[self._whose]
        self._posed_centres = np.concatenate([body.centres for body in bodies], axis=1)
        self._posed_ports = np.concatenate([body.ports for body in bodies], axis=1)
        self._posed_pieces = np.concatenate([body.pieces for body in bodies], axis=1)
        self._take(self._poses)

    def _take(self, poses: Numbers) -> None:
        self._poses, own = poses, (poses[self._body_of[self.nodes]], np.arange(len(self.nodes)))
        self._centres[self.nodes] = self._posed_centres[own]
        self._ports[self.nodes] = self._posed_ports[own]
        self._pieces = self._posed_pieces[poses[self._whose], np.arange(len(self._whose))]

    def symmetries(self) -> dict[int, int]:
        """By each body's first node."""
        poses = zip(self._bodies, self._poses.tolist(), strict=True)
        return {body.nodes[0]: body.symmetries[pose] for body, pose in poses}

    def are_inner(self, sources: Numbers, sinks: Numbers) -> Numbers:
        inner: Numbers = (self._body_of[sources] == self._body_of[sinks]) & (
            self._body_of[sinks] >= 0
        )
        return inner

    def ends(self) -> tuple[Reals, Reals]:
        """Where each wire begins and ends, from the centres of its nodes."""
        graph = self._graph
        return (
            self._ports[graph.sources, self._inputs[graph.sources] + graph.sides],
            self._ports[graph.sinks, self._sink_pins],
        )

    def _sums(self, values: Reals) -> Reals:
        sums: Reals = np.add.reduceat(values[self.nodes], self._sizes.cumsum() - self._sizes)
        return sums

    def pool(self, values: Reals) -> None:
        """Give each node of a body the sum over all of them."""
        values[self.nodes] = self._sums(values)[self._body_of[self.nodes]]

    def _middles(self, places: Reals) -> Reals:
        return self._sums(places - self._centres) / self._sizes[:, None]

    def _stand(self, places: Reals, middles: Reals) -> None:
        places[self.nodes] = middles[self._body_of[self.nodes]] + self._centres[self.nodes]

    def turn(self, places: Reals, weights: Reals, movers: Numbers) -> None:
        """Give those of the bodies that are `movers` the pose with the shortest wires."""
        graph, before, middles = self._graph, self._poses, self._middles(places)
        weights = weights * ~self.are_inner(graph.sources, graph.sinks)
        nodes = graph.sources, graph.sinks
        far = [places[end] + off for end, off in zip(nodes, self.ends(), strict=True)][::-1]
        costs = np.zeros((POSES, len(before) + 1))  # the last is for other nodes
        for pose, cost in enumerate(costs):
            self._take(np.full(len(before), pose))
            self._stand(places, middles)
            for end, off, other in zip(nodes, self.ends(), far, strict=True):
                np.add.at(
                    cost, self._body_of[end], weights * np.abs(places[end] + off - other).sum(1)
                )
        self._take(np.where(movers, costs.argmin(axis=0)[:-1], before))
        self._stand(places, middles)

    def detours(self, places: Reals, weights: Reals) -> Reals:
        """The force on each node from the wires that must go round a body, as strings would."""
        sources, sinks, (begins, ends) = self._graph.sources, self._graph.sinks, self.ends()
        a = (places[sources] + begins)[:, None] - self._middles(places)
        b = (places[sinks] + ends)[:, None] - self._middles(places)
        is_across = np.maximum(np.abs(a[..., 0]), np.abs(b[..., 0])) < self._halves[:, 0] + CHANNEL
        is_across &= a[..., 1] * b[..., 1] < 0
        wires, bodies = np.nonzero(is_across & ~self.are_inner(sources, sinks)[:, None])
        pulls = weights[wires] * np.sign(a[wires, bodies, 0] + b[wires, bodies, 0])
        forces, firsts = np.zeros_like(places), self.nodes[self._sizes.cumsum() - self._sizes]
        for nodes, share in ((sources[wires], 1), (sinks[wires], 1), (firsts[bodies], -2)):
            np.add.at(forces[:, 0], nodes, share * pulls)
        return forces

    def _confined(self, middles: Reals, size: Cell) -> Reals:
        turn = np.array([[1.0, 1.0], [1.0, -1.0]])
        limits = np.maximum(np.array(size) - self._halves.sum(axis=1)[:, None], 0)
        return np.clip(middles @ turn, -limits, limits) @ turn / 2

    def part(self, places: Reals, halves: Reals, fixed: Numbers, size: Cell, share: float) -> float:
        """Take a share of the steps that part the bodies from each other and from what is `fixed`.

        Other nodes are squares with these `halves`. Returns the longest step between two bodies:
        no larger box would free one that a fixed node has cornered, so that is left to the router.
        """
        middles, whose, own = self._middles(places), self._whose, self._piece_halves
        centres, areas = middles[whose] + self._pieces, own.prod(axis=1)
        ones, others, steps = _parting(centres, own, centres, own)
        shares = areas[others] / (areas[ones] + areas[others]) * (whose[ones] != whose[others])
        steps *= shares[:, None]
        cornered, _, escapes = _parting(centres, own, places[fixed], halves[fixed, None])
        pushed = totals(whose[np.r_[ones, cornered]], np.r_[steps, escapes], len(middles))
        middles += share * pushed / np.bincount(whose)[:, None]
        self._stand(places, self._confined(middles, size))
        return float(np.abs(steps).max(initial=0))

    def shove(self, places: Reals, halves: Reals, fixed: Numbers, share: float) -> None:
        """Likewise push the nodes that can move off the bodies."""
        others = np.setdiff1d(np.flatnonzero(self._body_of < 0), fixed)
        centres = self._middles(places)[self._whose] + self._pieces
        ones, _, steps = _parting(places[others], halves[others, None], centres, self._piece_halves)
        places[others] += share * totals(ones, steps, len(others))

    def settle(self, places: Reals, halves: Reals, fixed: Numbers, size: Cell, rounds: int) -> bool:
        """Part them until the channel takes up what is left. Returns whether the box has room."""
        return any(self.part(places, halves, fixed, size, 1.0) < HALF_BAND for _ in range(rounds))

    def middles(self, places: Reals) -> Reals:
        """Of the bodies, and then of the other nodes."""
        return np.concatenate([self._middles(places), places[self._body_of < 0]])

    def tiles(self, places: Reals, areas: Reals, solids: Numbers, fixed: Numbers) -> Records:
        """The bodies, and then the other nodes as squares of these `areas`."""
        others = np.flatnonzero(self._body_of < 0)
        tiles = np.zeros(len(self._bodies) + len(others), Tile.dtype)
        tiles["u"], tiles["v"] = self.middles(places).T
        bodies, squares = np.split(tiles, [len(self._bodies)])
        bodies["half_u"], bodies["half_v"] = self._halves.T + CHANNEL / 2
        bodies["pose"], bodies["turns"], bodies["wall"] = self._poses, True, True
        bodies["margin"], bodies["pieces"] = self._halves.sum(axis=1), np.bincount(self._whose)
        for tile, body in zip(bodies, self._bodies, strict=True):
            steps = (body.pieces[:, -1] - body.pieces[:, 0]) / max(tile["pieces"] - 1, 1)
            tile["step_u"], tile["step_v"] = steps.T
        squares["half_u"] = squares["half_v"] = np.sqrt(areas[others]) / 2
        squares["wall"], squares["fixed"] = np.isin(others, solids), np.isin(others, fixed)
        squares["margin"], squares["pieces"] = (
            squares["half_u"] * np.take(_MARGINS, squares["wall"]),
            1,
        )
        tiles["firmness"] = np.where(tiles["wall"] | tiles["fixed"], _FIRMNESS, 1)
        return tiles

    def strings(self, tiles: Records, weights: Reals) -> tuple[Records, Numbers]:
        """The wires between tiles, and those of each tile in turn."""
        graph, poses, numbers = self._graph, self._poses, self._body_of.copy()
        numbers[self._body_of < 0] = range(len(self._bodies), len(tiles))
        wires, nodes = (
            np.zeros(len(weights), TileWire.dtype),
            np.stack([graph.sources, graph.sinks], axis=1),
        )
        wires["weight"], wires["tiles"] = weights, numbers[nodes]
        for pose in range(POSES):
            self._take(np.full(len(poses), pose))
            points = self._centres[nodes] + np.stack(self.ends(), axis=1)
            wires["u"][..., pose], wires["v"][..., pose] = points[..., 0], points[..., 1]
        self._take(poses)
        wires = wires[~self.are_inner(graph.sources, graph.sinks)]
        counts = np.bincount(wires["tiles"].ravel(), minlength=len(tiles))
        tiles["first"], tiles["last"] = counts.cumsum() - counts, counts.cumsum()
        return wires, np.argsort(wires["tiles"].ravel(), kind="stable") // 2

    def places(self, tiles: Records) -> Reals:
        count, places = len(self._bodies), np.empty((len(self._body_of), 2))
        points = np.stack([tiles["u"], tiles["v"]], axis=1)
        self._take(tiles["pose"][:count].astype(int))
        self._stand(places, points[:count])
        places[self._body_of < 0] = points[count:]
        return places
