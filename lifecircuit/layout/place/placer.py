"""Global placement: wires pull, crowding pushes, and critical wires pull hardest.

The box grows and shrinks with the room that the nodes and their wires need, so places are kept in
a box of area 1, and `scale` turns them into units.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import isqrt, sqrt

import numpy as np
from numpy.typing import ArrayLike

from lifecircuit.layout.db.catalogue import Catalogue
from lifecircuit.layout.db.graph import Graph, Numbers, Reals
from lifecircuit.layout.db.graphing import graph_of
from lifecircuit.layout.db.records import MOST_SIDES
from lifecircuit.layout.db.scale import BLEND, CORNER, HEAVIEST, LOCAL, LONG, NEAR, TURN_COST
from lifecircuit.layout.db.structs import Records
from lifecircuit.layout.place.bodies import find_bodies, least_side, rooms_of, slimmed
from lifecircuit.layout.place.density import Field
from lifecircuit.layout.place.packing import anneal, crowding, packing_of, widen
from lifecircuit.layout.place.poses import Poses, totals
from lifecircuit.layout.place.pulses import trace_pulses
from lifecircuit.layout.place.room import ROOM, Room, room_of
from lifecircuit.layout.place.trees import find_roots, regraft
from lifecircuit.layout.powers import geomspace
from lifecircuit.layout.timing.analysis import Timer
from lifecircuit.layout.timing.strain import Strain
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD
from lifecircuit.mapping.network import Link, Role


@dataclass(frozen=True, slots=True)
class PlaceSettings:
    spread: float = 1.0  # scales all room
    urgency: float = 0.8  # what the longest delay weighs against the length of all wires
    steps: int = 135  # for the fourth root of the number of nodes
    # At first; in full, when the design has spread; and at last, to part nodes that have piled up.
    pushes: tuple[float, float, float] = 0.25, 2.8, 20.0
    # A wire pulls like a spring up to a length, and no harder beyond it. Springs unfold a design
    # without twists, so that length is first a share of the box, and at last of a pitch.
    softness: tuple[float, float] = 0.3, 0.6
    shallowness: float = 0.15  # the least flow to each leaf of the clock's tree
    # The same with several hubs, since the detours of all add up; and the pull on what passes a
    # pulse on, for each of its takers. See `pulses`.
    hub_pull: float = 0.5
    detouring: float = 1.5  # what a way round a body weighs against other lengths
    # A design with bodies is then annealed; see `packing`.
    moves: int = 50_000  # for the number of rectangles to the power of 3/4
    overlap_prices: tuple[float, float] = 0.001, 0.3  # of a square unit, at first and at last
    most_overlap: float = 0.065  # of all area, or else the box grows in the last rounds
    packed_wire: float = 23.0  # the width of a wire
    framed_weight: float = 2.0


@dataclass(frozen=True, slots=True)
class Placement:
    graph: Graph  # with its fan-out trees reshaped
    cells: Reals  # [node] -> x, y, from the top left of the core
    weights: Reals
    size: tuple[int, int]  # of the core, in cells
    length: float  # of all wires, in units
    delay: float  # in generations
    symmetries: dict[int, int]  # of each body, by its first node

    def points(self) -> Reals:
        """Each node's u and v, from the middle of a box of area 1."""
        return (self.cells - np.array(self.size) / 2) @ _TURN / sqrt(2 * np.prod(self.size))


# From the core's width and height, where some nodes are fixed in it.
Pins = Callable[[int, int], Mapping[int, tuple[int, int]]]
_TURN = np.array([[1.0, 1.0], [1.0, -1.0]])
_COARSE_SIDE = 64  # of the grid, while the design unfolds
_FLATTEST, _THINNEST = 6, 20
_ROUNDS = 40  # of annealing, and of parting bodies
_MOST_PACKED = 3000  # nodes, not counting those of rows
_GROWTH = 1.015  # of a box that has no room for its bodies


def _interval(steps: int) -> int:
    """Between updates of the timing, the room and the trees, in a phase of so many steps."""
    return max(isqrt(steps) // 2, 1)


def _parting(centres: Reals, halves: Reals) -> Reals:
    """Steps that take overlapping squares apart, each pair along the axis where that is shorter."""
    apart = centres[:, None] - centres
    overlap = np.maximum((halves[:, None] + halves)[..., None] - np.abs(apart), 0)
    shorter = overlap < overlap[..., ::-1]
    shares = halves**2 / (halves[:, None] ** 2 + halves**2)
    return (np.sign(apart) * overlap * shorter * shares[..., None]).sum(axis=1) * 0.8


def _between(
    known: Mapping[int, ArrayLike], scatter: Reals, sources: Numbers, sinks: Numbers
) -> Reals:
    """The `known` places, and each other node amid its neighbours, a little scattered."""
    count, ends, others = len(scatter), np.r_[sources, sinks], np.r_[sinks, sources]
    places, free = scatter.copy(), ~np.isin(np.arange(count), list(known))
    places[list(known)] = np.array(list(known.values()))
    counts = 1 + np.bincount(ends, minlength=count)[:, None]
    for _ in range(40):
        sums = totals(ends, places[others], count)
        places[free] = ((places + sums) / counts)[free]
    return places + free[:, None] * scatter / sqrt(count)


class Placer:
    """What all the placements of one network have in common."""

    def __init__(
        self, timer: Timer, catalogue: Catalogue, choices: Sequence[range], settings: PlaceSettings,
        pins: Pins | None = None, least_width: int = 0, least_height: int = 0,
    ) -> None:  # fmt: skip
        network, self.timer, self.settings = timer.network, timer, settings
        self.pins, self.least_width, self.least_height = pins, least_width, least_height
        self.aspect = 1.0  # the width over the height, where nothing else sets them
        rooms = {choice: room_of(catalogue, choice) for choice in set(choices)}
        table = catalogue.delays()
        delays = {c: np.median(table[c.start : c.stop], axis=0) if c else table[0] for c in rooms}
        # A path is measured between centres, so much of a block's own delay is counted already.
        self.delays = np.array([delays[choice] for choice in choices]) / 2
        for index, node in enumerate(network.nodes):
            if node.slots:  # but a line is folded, and counts in full
                self.delays[index] = PERIOD * node.slots
        self.rooms = np.array([rooms[choice] for choice in choices])
        self.solid = np.array([node.role is Role.DELAY for node in network.nodes])
        self.solid[network.paddings] = False  # they are bodies
        self.solids = np.flatnonzero(self.solid & (self.rooms > LOCAL**2))  # these share no room
        self.bodies = find_bodies(network, catalogue, choices, pins(1, 1) if pins else ())
        count = len(choices) - sum(len(body.nodes) - 1 for body in self.bodies)
        # Annealing melts what spreading has found, which is the better where gates take most room.
        bulk = sum(sum(rooms_of(body)) for body in self.bodies)
        loose = count - len(self.bodies)
        self.is_packed = bulk > loose * MOST_SIDES * ROOM.pin_area and count <= _MOST_PACKED
        for number, body in enumerate(self.bodies if self.is_packed else ()):
            if network.nodes[first := body.nodes[0]].role is Role.RING:  # a loop's wires need room
                self.bodies[number] = slimmed(body, catalogue, choices[first], settings.spread)
        channel = NEAR if self.is_packed else 2 * NEAR
        self.halves = (np.sqrt(self.rooms[self.solids]) + channel) / 2
        # A line is a diamond in the box, and those at its edges waste the corners beside them.
        edges = 1 + (len(self.solids) > 1) / sqrt(len(self.solids) or 1)
        self.rooms[self.solids] = 4 * self.halves**2 * (1 if self.is_packed else edges)
        self.least_side = 2.4 * self.halves.max(initial=0)
        self.pin_counts = np.array([len(n.inputs) + len(n.outputs) for n in network.nodes])
        self.least_side = max(self.least_side, least_side(self.bodies))
        for body in self.bodies:
            self.rooms[body.nodes], self.solid[body.nodes] = rooms_of(body), True
            self.pin_counts[body.nodes] = 0
        self.loose = np.array([node.loose for node in network.nodes], np.int64)
        framed = np.array([wire.frame > 1 for wire in network.wires])
        self.base = np.where(framed, settings.framed_weight, 1.0)
        sampling = {wire.sink for wire in network.wires if wire.link is Link.SAMPLED}
        pulsed = [wire.sink in sampling for wire in network.wires]
        self.graph = graph_of(network)
        self.pulses = trace_pulses(timer, self.graph)
        to_pulses = settings.hub_pull if timer.waits else settings.shallowness
        self.shallowness = np.where(self.graph.plain & pulsed, to_pulses, 0.0)

    def place(self, seed: int) -> Placement:
        return _Run(self, seed).finish()


class _Run:
    """One placement, as it moves."""

    def __init__(self, placer: Placer, seed: int) -> None:
        self._placer, self._settings = placer, placer.settings
        self._random, self._loose = np.random.default_rng(seed), placer.loose
        self._graph = copy.deepcopy(placer.graph)
        self._fixed = np.array(list(placer.pins(1, 1)) if placer.pins else [], int)
        self._room = Room(
            self._settings.spread, placer.rooms, placer.pin_counts, placer.solid, self._fixed
        )
        count = len(placer.rooms)
        self._side = 16 * min(max(round(sqrt(count) / 7), 2), 20)
        self._aspect, self._softness = 0.0, self._settings.softness[1] / sqrt(count)
        self._places = self._random.normal(0, 0.03, (count, 2))
        self._speeds = np.zeros_like(self._places)
        self._flows, self._delay = np.zeros(len(self._graph.sinks)), 0.0
        self._strain = Strain(placer.timer.network)
        self._poses = (
            Poses(placer.bodies, placer.timer.network, self._graph) if placer.bodies else None
        )
        self._detours = np.zeros_like(self._places)
        self._halves = np.sqrt(placer.rooms) / 2  # in units
        self._fit_box()

    def _fit_box(self) -> None:
        placer, area = self._placer, self._room.scale**2 / 2
        height = max(sqrt(area / placer.aspect), placer.least_height)
        width = max(area / height, height / _THINNEST, placer.least_width, placer.least_side, 1)
        height = max(area / width, width / _FLATTEST, placer.least_height, placer.least_side)
        self._room.scale, self._size = sqrt(2 * width * height), (round(width), round(height))
        if abs(width / height - self._aspect) > 0.01:
            self._aspect = width / height
            self._field = Field(self._side, self._aspect)
        if self._placer.pins:
            cells = np.array(list(self._placer.pins(*self._size).values()), float).reshape(-1, 2)
            self._places[self._fixed] = (
                (cells - np.array(self._size) / 2) @ _TURN / self._room.scale
            )

    def _lengths(self, sources: Numbers, sinks: Numbers) -> Reals:
        return self._room.scale * np.abs(self._places[sources] - self._places[sinks]).sum(axis=1)

    def _weigh(self, flights: Reals, total: float, blend: float) -> None:
        timing = self._placer.timer.estimate(self._graph, flights, self._placer.delays)
        flows, self._delay = timing.flows()
        flows *= self._settings.urgency * PACE * total / self._delay
        relayed = self._settings.hub_pull * self._placer.pulses.relayed
        find_roots(self._graph, self._loose, np.empty(len(flows), np.int64), relayed, flows)
        self._flows += blend * (flows - self._flows)
        self._strain.update(flights)

    def _urgencies(self) -> Reals:
        return self._flows + self._strain.weights

    def _step(
        self, sources: Numbers, sinks: Numbers, weights: Reals, push: float, softness: float
    ) -> None:
        count, places, (hubs, takers, _) = len(self._places), self._places, self._placer.pulses
        poses, are_wires = self._poses, sources is self._graph.sources
        if poses:
            weights = weights * ~poses.are_inner(sources, sinks)
        sources, sinks = np.r_[sources, hubs[:-1]], np.r_[sinks, hubs[1:]]
        weights = np.r_[weights, np.full(len(hubs[1:]), self._settings.hub_pull * takers.sum())]
        pitch, apart = 1 / sqrt(count), places[sinks] - places[sources]
        if poses and are_wires:
            begins, ends = poses.ends()
            apart[: len(ends)] += (ends - begins) / self._room.scale
        springs = weights[:, None] / np.sqrt(apart**2 + softness**2)
        charges = push * count / pitch * self._room.areas[:, None]
        forces, stiffness = (
            charges * self._field.push(places, self._room.areas),
            np.repeat(2 * charges, 2, 1),
        )
        for axis in range(2):
            pull, spring = springs[:, axis] * apart[:, axis], springs[:, axis]
            forces[:, axis] += np.bincount(sources, pull, count) - np.bincount(sinks, pull, count)
            stiffness[:, axis] += np.bincount(sources, spring, count) + np.bincount(
                sinks, spring, count
            )
        if poses:
            forces += self._detours
            poses.pool(forces)
            poses.pool(stiffness)
        shake = self._random.normal(0, 0.02 * pitch / (1 + push), places.shape)
        self._speeds = (1 - BLEND) * self._speeds + forces / stiffness + shake
        stride = max(pitch, softness / 4)
        moved = places + np.clip(self._speeds, -stride, stride)
        margins = np.sqrt(self._room.areas) / 2
        full = self._settings.pushes[1]
        if len(solids := self._placer.solids):
            halves = self._placer.halves / self._room.scale
            margins[solids] = 2 * halves
            if push > full / 8:
                moved[solids] += _parting(moved[solids], halves)
        moved = self._field.confine(moved, margins)
        moved[self._fixed] = places[self._fixed]
        if poses:
            moved *= self._room.scale
            share = min(push / full, 1) * are_wires
            poses.shove(moved, self._halves, self._fixed, share)
            poses.part(moved, self._halves, self._fixed, self._size, share)
            moved /= self._room.scale
        self._speeds, self._places = moved - places, moved

    def _leaves(self) -> tuple[Numbers, Reals]:
        roots, flows = np.empty(len(self._flows), np.int64), np.zeros(len(self._flows))
        find_roots(self._graph, self._loose, roots, self._placer.shallowness, flows)
        return roots, flows

    def _begin(self, sources: Numbers, sinks: Numbers, steps: int) -> tuple[Reals, Reals]:
        """Take any hints, and give the push and the softness of each step of the unfolding."""
        settings, hints, last = self._settings, self._placer.timer.network.hints, self._softness
        first, full, _ = settings.pushes
        push, softness = first / sqrt(len(self._places)), settings.softness[0]
        if hints:
            known = hints | dict(zip(self._fixed.tolist(), self._places[self._fixed], strict=True))
            self._places = _between(known, self._places, sources, sinks)
            push, softness, steps = first, last, steps // 2
        softnesses = geomspace(max(softness, last), last, steps)
        return geomspace(push, full / 2, steps) * last / softnesses, softnesses

    def _unfold(self, steps: int) -> None:
        """Without trees: each reader is tied straight to its driver, and a splitter to a reader."""
        graph, roots = self._graph, self._leaves()[0]
        (leaves,) = np.nonzero(roots >= 0)
        (splitters,) = np.nonzero(self._loose)
        readers = graph.outputs[splitters, 0]
        while self._loose[graph.sinks[readers]].any():  # down to a leaf that no other takes
            readers = np.where(
                self._loose[graph.sinks[readers]], graph.outputs[graph.sinks[readers], 1], readers
            )
        trees = np.array([wire.tree for wire in self._placer.timer.network.wires])[leaves]
        shares = np.float_power(np.bincount(trees)[trees], -0.5)
        sources, sinks = np.r_[roots[leaves], splitters], graph.sinks[np.r_[leaves, readers]]
        pushes, softnesses = self._begin(sources, sinks, steps)
        fine, self._field = self._field, Field(min(self._side, _COARSE_SIDE), self._aspect)
        for step, (push, softness) in enumerate(zip(pushes, softnesses, strict=True)):
            if step == len(pushes) * 3 // 4:
                self._field = fine
            if step % _interval(steps) == 0:
                flights = np.zeros(len(roots))
                lengths = self._lengths(roots[leaves], graph.sinks[leaves])
                flights[leaves] = PACE * (lengths + NEAR)
                self._weigh(flights, (shares * lengths).sum(), BLEND)
                weights = shares * self._placer.base[leaves] + self._urgencies()[leaves]
                weights = np.r_[weights, np.full(len(splitters), 0.5)]
                self._turn()
            self._step(sources, sinks, weights, push, softness)
        self._places[splitters] = self._places[roots[readers]]
        for _ in range(4):
            self._regraft()

    def _turn(self) -> None:
        """Half of the bodies at a time, or neighbours would keep turning to meet each other."""
        if self._poses:
            places, movers = self._places * self._room.scale, len(self._placer.bodies)
            weights = self._placer.base + self._urgencies()
            self._poses.turn(places, weights, self._random.integers(2, size=movers))
            self._places = places / self._room.scale

    def _traffic(self) -> Reals:
        """The field's map of the units of wire in a square unit. A wire turns to meet a body."""
        assert self._poses is not None
        graph, scale, field = self._graph, self._room.scale, self._field
        outer, offs = ~self._poses.are_inner(graph.sources, graph.sinks), self._poses.ends()
        a, b = (
            (self._places[nodes] + off / scale)[outer]
            for nodes, off in zip((graph.sources, graph.sinks), offs, strict=True)
        )
        turns = self._placer.solid[np.c_[graph.sources, graph.sinks][outer]].sum(axis=1)
        lengths = np.abs(a - b).sum(axis=1) + TURN_COST * turns / scale
        return field.spread((a + b) / 2, np.abs(a - b) + LOCAL / scale, lengths) / scale

    def _taken(self, traffic: Reals, tiles: Records) -> Reals:
        """The share of the room round each tile that wires take."""
        centres, halves = (np.c_[tiles[f"{key}u"], tiles[f"{key}v"]] for key in ("", "half_"))
        scale, width = self._room.scale, self._settings.spread**2 * self._settings.packed_wire
        taken = width * self._field.read(traffic, centres / scale, (2 * halves + LOCAL) / scale)
        shares: Reals = np.minimum(taken, (1 + ROOM.fullest) / 2) * ~tiles["fixed"]
        shares[tiles["turns"]] /= 2  # the long rims of a body are of little use to wires
        return shares

    def _pack(self) -> None:
        """Anneal the nodes as rectangles, each with a rim for its share of the wires nearby."""
        placer, settings, poses, room = self._placer, self._settings, self._poses, self._room
        assert poses is not None
        # A wire that is timed to the slot takes twice the turns.
        areas = np.maximum(placer.rooms + 2 * ROOM.pin_area * placer.pin_counts, 1)
        slack, taken = 1.0, None
        heats = geomspace(2 * LONG, CORNER / 2, _ROUNDS)
        for heat, price in zip(heats, geomspace(*settings.overlap_prices, _ROUNDS), strict=True):
            tiles = poses.tiles(self._places * room.scale, areas, placer.solids, self._fixed)
            wiring = self._taken(self._traffic(), tiles)
            taken = wiring if taken is None else taken + (wiring - taken) / 3
            room.scale = sqrt(needed := slack * widen(tiles.copy(), taken))
            self._fit_box()
            fill = max(needed / room.scale**2, ROOM.fullest)  # a panel or banks may leave room over
            widen(tiles, (1 - (1 - taken) * fill) * ~tiles["fixed"])
            tiles["u"], tiles["v"] = poses.middles(self._places * room.scale).T
            weights = placer.base + np.minimum(self._urgencies(), HEAVIEST)
            packing = packing_of(tiles, *poses.strings(tiles, weights), self._size)
            draws = self._random.random(
                (round(settings.moves * sqrt(len(tiles) * sqrt(len(tiles))) / _ROUNDS), 5)
            )
            anneal(
                packing, draws, heat, min(LONG + 2 * heat, room.scale), price, settings.detouring
            )
            self._places = poses.places(tiles) / room.scale
            self._regraft()
            self._retime(2 * BLEND)
            if heat < NEAR and crowding(packing) > settings.most_overlap:
                slack *= _GROWTH**2

    def _settle(self) -> None:
        """Nothing can part two rows later on, so the box grows until they are apart."""
        if not self._poses:
            return
        for _ in range(_ROUNDS):
            places = self._places * self._room.scale
            has_room = self._poses.settle(places, self._halves, self._fixed, self._size, _ROUNDS)
            self._places = places / self._room.scale
            if has_room:
                break
            self._room.scale *= _GROWTH
            self._fit_box()

    def _regraft(self) -> None:
        flows, wires = self._leaves()[1], len(self._flows)
        leaves = np.where(self._loose[self._graph.sinks], 0.0, self._flows)
        self._flows[:] = 0
        find_roots(self._graph, self._loose, np.empty(wires, np.int64), leaves, self._flows)
        flows += self._flows
        branches, hop = self._random.permutation(wires), NEAR / self._room.scale
        stack, depths = np.empty(wires, np.int64), np.empty(wires)
        regraft(self._graph, self._places, self._loose, branches, flows, hop, stack, depths)
        self._flows[:] = 0
        find_roots(self._graph, self._loose, np.empty(wires, np.int64), leaves, self._flows)

    def _retime(self, blend: float) -> None:
        lengths = self._lengths(self._graph.sources, self._graph.sinks)
        self._weigh(PACE * (lengths + NEAR / 2), lengths.sum(), blend)

    def _outer_wires(self) -> tuple[Numbers, Numbers]:
        sources, sinks = self._graph.sources, self._graph.sinks
        outer = ~self._poses.are_inner(sources, sinks) if self._poses else slice(None)
        return sources[outer], sinks[outer]

    def _spread(self, steps: int) -> None:
        """With trees, which keep changing their shape, and with room for the wires."""
        settings, graph = self._settings, self._graph
        interval = _interval(steps)
        (_, full, last), parting = settings.pushes, steps // 3
        pushes = np.r_[geomspace(full / 4, full, steps - parting), geomspace(full, last, parting)]
        for step, push in enumerate(pushes):
            if step % (2 * interval) == 0 and step < steps - 2 * interval:
                self._regraft()
            if step % interval == 0:
                self._room.inflate(self._field, self._places, *self._outer_wires())
                self._fit_box()
                if step < steps - parting:
                    self._turn()
                self._retime(BLEND)
            weights = self._placer.base + self._urgencies()
            if self._poses and step % interval == 0:
                forces = self._poses.detours(self._places * self._room.scale, weights)
                self._detours += (settings.detouring * forces - self._detours) / 2
            self._step(graph.sources, graph.sinks, weights, push, self._softness)

    def finish(self) -> Placement:
        settings, graph = self._settings, self._graph
        steps = round(settings.steps * sqrt(sqrt(len(self._places))))
        self._unfold(steps // 2)
        self._spread(steps // 2)
        if self._placer.is_packed:
            self._pack()
        self._settle()
        self._retime(0)
        cells = self._places @ _TURN * self._room.scale / 2 + np.array(self._size) / 2
        length, weights = self._lengths(*self._outer_wires()).sum(), 1 + self._urgencies()
        symmetries = self._poses.symmetries() if self._poses else {}
        return Placement(graph, cells, weights, self._size, length, self._delay, symmetries)
