"""Long, rigid things in a placement: rows of blocks that abut, and rings, loops and padding.

All lie along u, so that they can be packed side by side. The placer chooses which way round, and
parts them as rectangles. The router never moves them.
"""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lifecircuit.layout.db.catalogue import Catalogue
from lifecircuit.layout.db.graph import Graph, Numbers, Reals
from lifecircuit.layout.db.records import MOST_PINS, Records
from lifecircuit.layout.place.packing import POSES, STRING, TILE
from lifecircuit.library.block import Step
from lifecircuit.life.gliders import HEADING_STEPS, SYMMETRIES
from lifecircuit.life.pattern import Cell
from lifecircuit.mapping.network import Network, Role
from lifecircuit.mapping.serial.blocks import ROW_SHIFTS

_LONG = 300  # units; a shorter ring or loop is placed like any other node
_APPROACH = 45  # units from a port, where its wire is first free to turn
_SWITCH = 55  # more for a level that enters a row, which may come from a gun just there
_CHANNEL = 16  # units between bodies
_FIRMNESS = 4.0  # of a wall, against that of other nodes
_PARTINGS = 60
_STILL = 2.0  # units of overlap, which the channel takes up


class Body(NamedTuple):
    """Its poses are the symmetries that lay it along u."""

    nodes: list[int]
    blocks: int  # how many of those; the rest are switches, probes and eaters at their ports
    symmetries: list[int]
    centres: Reals  # [pose, node], from the middle of the body
    ports: Reals  # [pose, node, pin], from the centre of their node
    sides: Reals  # along u and v


def _body(
    name: str,
    nodes: Sequence[int],
    terminals: dict[int, tuple[int, int]],
    catalogue: Catalogue,
    choice: range,
) -> Body:
    """From the first of the blocks that may serve. A row takes in the ways to its ports."""
    block, count = catalogue.variants[choice.start].block, len(SYMMETRIES)
    steps = np.array([(block.step or Step(0, 0, 0)).transformed(n)[:2] for n in range(count)])
    sides = np.array([catalogue.sides[variant] for variant in choice[:count]])
    slant = np.diff(sides + (len(nodes) - 1) * np.abs(steps))[:, 0]
    symmetries = np.argsort(slant, kind="stable")[:POSES]
    records, pins = catalogue.tables()[2][choice.start + symmetries], np.arange(MOST_PINS)
    ways = (
        np.where(pins < len(block.inputs), -1, 1)[:, None]
        * np.array(HEADING_STEPS)[records["ports"]["heading"]]
    )
    points = np.stack([records["ports"][a] - records[f"centre_{a}"][:, None] for a in "uv"], axis=2)
    lanes = len(ROW_SHIFTS.get(name, pins))
    runs = _APPROACH + _SWITCH * ((lanes <= pins) & (pins < len(block.inputs)))
    points = (points + runs[:, None] * ways) * (pins < len(block.inputs) + len(block.outputs))[
        :, None
    ]
    half = sides[symmetries[0]] / 2
    reached = points * bool(block.step)
    low, high = np.minimum(reached.min(axis=1), -half), np.maximum(reached.max(axis=1), half)
    centres = steps[symmetries, None] * (np.arange(len(nodes)) - (len(nodes) - 1) / 2)[:, None]
    whole = high[0] - low[0] + np.abs(centres[0, -1] - centres[0, 0])
    centres -= (low + high)[:, None] / 2
    are_blocks = np.arange(len(nodes) + len(terminals)) < len(nodes)
    hosts, pins = np.array([*terminals.values()], int).reshape(-1, 2).T
    return Body(
        [*nodes, *terminals], len(nodes), symmetries.tolist(),
        np.concatenate([centres, centres[:, hosts] + points[:, pins]], axis=1),
        points[:, None] * are_blocks[:, None, None], whole,
    )  # fmt: skip


def find_bodies(
    network: Network, catalogue: Catalogue, choices: Sequence[range], fixed: Container[int]
) -> list[Body]:
    nodes, wires, bodies = network.nodes, network.wires, []
    coiled = {index for index, node in enumerate(nodes) if node.role in (Role.RING, Role.LOOP)}
    for row in network.rows:
        terminals = {}  # the place in the row and the pin at which each stands
        for place, node in enumerate(nodes[index] for index in row):
            ends = [wires[wire].source for wire in node.inputs]
            ends += [wires[wire].sink for _, wire in sorted(node.outputs.items())]
            for pin, end in enumerate(ends):
                is_free = end not in fixed and end not in coiled
                if is_free and len(nodes[end].inputs) + len(nodes[end].outputs) == 1:
                    terminals[end] = place, pin
        bodies.append(_body(nodes[row[0]].block, row, terminals, catalogue, choices[row[0]]))
    long = (node for node in sorted(coiled) if max(catalogue.sides[choices[node].start]) > _LONG)
    return bodies + [
        _body("", [node], {}, catalogue, choices[node]) for node in (*long, *network.paddings)
    ]


def rooms_of(body: Body) -> list[float]:
    """What each of its nodes takes, with half of the channel round it."""
    each = float(np.prod(body.sides + _CHANNEL)) / body.blocks
    return [each] * body.blocks + [1.0] * (len(body.nodes) - body.blocks)


def least_side(bodies: Sequence[Body]) -> float:
    """Of a box that holds any one of them, in cells."""
    return max((body.sides.sum() / 2 for body in bodies), default=0.0)


def _parting(centres: Reals, halves: Reals, others: Reals, their_halves: Reals) -> Reals:
    """[one, other]: the shorter step that takes one rectangle off another."""
    apart = centres[:, None] - others
    overlap = np.maximum(halves[:, None] + their_halves - np.abs(apart), 0)
    steps: Reals = np.sign(apart) * overlap * (overlap < overlap[..., ::-1])
    return steps


class Poses:
    """The bodies of one placement. Places here are in units, from the middle of the box."""

    def __init__(self, bodies: Sequence[Body], network: Network, graph: Graph) -> None:
        self._bodies, self._graph, self._poses = bodies, graph, np.zeros(len(bodies), int)
        self.nodes = np.array([node for body in bodies for node in body.nodes])
        self._sizes = np.array([len(body.nodes) for body in bodies])
        self._owners = np.full(len(network.nodes), -1)  # [node] -> its body
        self._owners[self.nodes] = np.repeat(np.arange(len(bodies)), self._sizes)
        self._halves = np.array([body.sides / 2 for body in bodies])
        self._inputs = np.array([len(node.inputs) for node in network.nodes])
        self._sink_pins = np.array(
            [network.nodes[wire.sink].inputs.index(n) for n, wire in enumerate(network.wires)]
        )
        self._centres = np.zeros((len(network.nodes), 2))
        self._ports = np.zeros((len(network.nodes), MOST_PINS, 2))  # from each node's centre
        self._take(self._poses)

    def _take(self, poses: Numbers) -> None:
        self._poses = poses
        for body, pose in zip(self._bodies, poses.tolist(), strict=True):
            self._centres[body.nodes] = body.centres[pose]
            self._ports[body.nodes] = body.ports[pose]

    def symmetries(self) -> dict[int, int]:
        """By each body's first node."""
        poses = zip(self._bodies, self._poses.tolist(), strict=True)
        return {body.nodes[0]: body.symmetries[pose] for body, pose in poses}

    def are_inner(self, sources: Numbers, sinks: Numbers) -> Numbers:
        inner: Numbers = (self._owners[sources] == self._owners[sinks]) & (self._owners[sinks] >= 0)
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
        values[self.nodes] = self._sums(values)[self._owners[self.nodes]]

    def _middles(self, places: Reals) -> Reals:
        return self._sums(places - self._centres) / self._sizes[:, None]

    def _stand(self, places: Reals, middles: Reals) -> None:
        places[self.nodes] = middles[self._owners[self.nodes]] + self._centres[self.nodes]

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
                    cost, self._owners[end], weights * np.abs(places[end] + off - other).sum(1)
                )
        self._take(np.where(movers, costs.argmin(axis=0)[:-1], before))
        self._stand(places, middles)

    def detours(self, places: Reals, weights: Reals) -> Reals:
        """The force on each node from the wires that must go round a body, as strings would."""
        graph, middles, (begins, ends) = self._graph, self._middles(places), self.ends()
        a, b = (places[n] + off for n, off in ((graph.sources, begins), (graph.sinks, ends)))
        a, b = a[:, None] - middles, b[:, None] - middles
        is_across = (a[..., 1] * b[..., 1] < 0) & ~self.are_inner(graph.sources, graph.sinks)[
            :, None
        ]
        is_across &= (
            np.maximum(np.abs(a[..., 0]), np.abs(b[..., 0])) < self._halves[:, 0] + _CHANNEL
        )
        wires, bodies = np.nonzero(is_across)
        pulls = weights[wires] * np.sign(a[wires, bodies, 0] + b[wires, bodies, 0])
        forces = np.zeros_like(places)
        firsts = self.nodes[self._sizes.cumsum() - self._sizes]
        for nodes, share in (
            (graph.sources[wires], 1),
            (graph.sinks[wires], 1),
            (firsts[bodies], -2),
        ):
            np.add.at(forces[:, 0], nodes, share * pulls)
        return forces

    def _confined(self, middles: Reals, size: Cell) -> Reals:
        turn = np.array([[1.0, 1.0], [1.0, -1.0]])
        limits = np.maximum(np.array(size) - self._halves.sum(axis=1)[:, None], 0)
        return np.clip(middles @ turn, -limits, limits) @ turn / 2

    def part(
        self,
        places: Reals,
        halves: Reals,
        fixed: Numbers,
        size: Cell,
        share: float,
        shoves: bool = True,
    ) -> float:
        """Take a share of the steps that part the bodies from all else. Returns the longest step.

        Other nodes are squares with these `halves`, and give way unless they are `fixed`.
        """
        middles, own = self._middles(places), self._halves + _CHANNEL / 2
        steps = _parting(middles, own, middles, own) / 2
        areas = own.prod(axis=1)
        steps *= (2 * areas / (areas[:, None] + areas))[..., None]
        (others,) = np.nonzero(self._owners < 0)
        away = _parting(places[others], halves[others, None], middles, own)
        is_fixed = np.isin(others, fixed)
        places[others[~is_fixed]] += share * away[~is_fixed].sum(axis=1) * shoves
        steps = np.concatenate([steps, -away[is_fixed].swapaxes(0, 1)], axis=1)
        self._stand(places, self._confined(middles + share * steps.sum(axis=1), size))
        return float(np.abs(steps).max())

    def tiles(self, places: Reals, areas: Reals, solids: Numbers, fixed: Numbers) -> Records:
        """The bodies, and then the other nodes. Each is widened to its share of the `areas`."""
        others, count = np.flatnonzero(self._owners < 0), len(self._bodies)
        tiles, (a, b) = np.zeros(count + len(others), TILE), self._halves.T
        more = (np.sqrt((a - b) ** 2 + self._sums(areas)) - a - b) / 2
        halves = np.r_[
            self._halves + more[:, None], np.sqrt(areas[others])[:, None].repeat(2, 1) / 2
        ]
        tiles["u"], tiles["v"] = np.r_[self._middles(places), places[others]].T
        tiles["half_u"], tiles["half_v"] = halves.T
        tiles["pose"][:count], tiles["turns"][:count] = self._poses, True
        tiles["wall"] = np.r_[np.ones(count), np.isin(others, solids)]
        tiles["fixed"][count:] = np.isin(others, fixed)
        tiles["margin"] = np.r_[
            a + b, (halves[count:, 0] * np.where(tiles["wall"][count:], 1.9, 1.2))
        ]
        tiles["firmness"] = np.where(tiles["wall"] | tiles["fixed"], _FIRMNESS, 1)
        return tiles

    def strings(self, tiles: Records, weights: Reals) -> tuple[Records, Numbers]:
        """The wires between tiles, and those of each tile in turn."""
        graph, poses, numbers = self._graph, self._poses, self._owners.copy()
        numbers[self._owners < 0] = range(len(self._bodies), len(tiles))
        wires, nodes = (
            np.zeros(len(weights), STRING),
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
        count, places = len(self._bodies), np.empty((len(self._owners), 2))
        points = np.stack([tiles["u"], tiles["v"]], axis=1)
        self._take(tiles["pose"][:count].astype(int))
        self._stand(places, points[:count])
        places[self._owners < 0] = points[count:]
        return places

    def settle(self, places: Reals, halves: Reals, fixed: Numbers, size: Cell) -> bool:
        """Part them for good. Returns whether the box has room for that."""
        return any(
            self.part(places, halves, fixed, size, 1.0, False) < _STILL for _ in range(_PARTINGS)
        )


def stations(
    network: Network, catalogue: Catalogue, choices: Sequence[range], cells: Reals,
    symmetries: Mapping[int, int],
) -> Iterator[tuple[int, range, Cell]]:  # fmt: skip
    """Each block of a body, with its one variant and its cell. A row's times are fixed too."""
    rows, known = {row[0]: row for row in network.rows}, dict[tuple[int, int], range]()
    for first, symmetry in symmetries.items():
        variant = choices[first][symmetry]
        block = catalogue.variants[variant].block
        u, v = catalogue.tables()[2][["centre_u", "centre_v"]][variant].tolist()
        x, y = np.round(cells[first] - ((u + v) / 2, (u - v) / 2)).astype(int).tolist()
        if block.step is None:
            yield first, range(variant, variant + 1), (x, y)
            continue
        u, v, time = block.step.transformed(symmetry)
        for number, node in enumerate(rows[first]):
            if (variant, number) not in known:
                known[variant, number] = catalogue.add_pinned(block, symmetry, number * time)
            yield (
                node,
                known[variant, number],
                (x + number * (u + v) // 2, y + number * (u - v) // 2),
            )
