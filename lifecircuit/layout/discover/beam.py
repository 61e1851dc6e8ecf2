"""Builds a block node by node, and keeps the most promising beginnings: a beam search."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import NamedTuple

import numpy as np

from lifecircuit.layout.db.catalogue import Catalogue
from lifecircuit.layout.db.graph import Numbers
from lifecircuit.layout.db.graphing import graph_of
from lifecircuit.layout.db.records import NEVER, NONE, Item
from lifecircuit.layout.db.scratch import Scratch
from lifecircuit.layout.db.structs import Records
from lifecircuit.layout.discover.steps import (
    JOIN,
    NODE,
    OPEN_RUN,
    REPEAT,
    STEP,
    TASK,
    clearance,
    take_step,
)
from lifecircuit.library.block import Block
from lifecircuit.life.gliders import PERIOD, Glider
from lifecircuit.mapping.network import Network, Role

AREA_COST = 0.04  # of a square unit
OPEN_ENDS = Role.INPUT, Role.OUTPUT
# Ranges from which each try draws: about how much dearer a beginning may be than one that it
# displaces; the units kept free for a wire to come; and the share of the area's cost that counts
# for a node with one wire, which must leave room for the cycles that it begins.
_HEATS, _STUBS, _THRIFTS = (25, 70), (25, 70), (0.0, 0.4)
_ALONE = 0.15  # how often a splitter with two standing neighbours is laid from only one
_REFLECTORS, _SLOW_TURNS = 0.6, 0.05  # of the turns that are tried; the rest invert


class Stand(NamedTuple):
    variant: int
    u: int
    v: int
    time: int


@dataclass(frozen=True, slots=True)
class Row:
    """The wires that lead on to the next block.

    The first leaves and enters the node that is laid first, and decides where that block stands.
    """

    wires: Sequence[int] = ()
    pitch: int = 0  # the units along u and v together
    slowest: int = 0  # generations
    deferred: Sequence[int] = ()  # inner wires that have time to spare, and are laid last


@dataclass(frozen=True, slots=True)
class Beginning:
    items: Records
    score: float = 0.0
    cost: float = 0.0
    step: tuple[int, int, int] = (0, 0, 0)  # as u, v and generations
    spots: Mapping[int, Stand] = field(default_factory=dict)  # by node
    turns: Mapping[int, Sequence[Stand]] = field(default_factory=dict)  # by wire, from its source


def _scratches(tables: Sequence[Records]) -> Records:
    """For a catalogue's tables, which the caller must keep alive."""
    scratches = np.zeros(1, Scratch.dtype)
    for name, table in zip(("shapes", "pieces", "variants"), tables, strict=True):
        scratches["tables"][name] = table.ctypes.data
    return scratches


def clearances(blocks: Sequence[Block], lanes: int) -> Numbers:
    """[block, pin]: the free lane at the ends of a row. At a side port it is all or nothing."""
    catalogue, inputs = Catalogue(), len(blocks[0].inputs)
    variants, steps = catalogue.add(blocks, [0]), np.array([blocks[0].step], STEP)
    scratches = _scratches(tables := catalogue.tables())
    ways = [(-1, pin < lanes) for pin in range(inputs)]
    ways += [(1, side < lanes) for side in range(len(blocks[0].outputs))]
    free = np.array(
        [
            [clearance(scratches, steps, v, pin, *way) for pin, way in enumerate(ways)]
            for v in variants
        ]
    )
    del tables
    return np.where([ends for _, ends in ways], free, free // OPEN_RUN * OPEN_RUN)


class Beam:
    """Inputs and outputs are not laid: their wires are the block's ports."""

    def __init__(
        self, network: Network, catalogue: Catalogue, choices: Sequence[range], row: Row, seed: int
    ) -> None:
        self.network, self.catalogue, self.row = network, catalogue, row
        self._choices, self._random, self._graph = choices, Random(seed), graph_of(network)
        self._open = {n for n, node in enumerate(network.nodes) if node.role in OPEN_ENDS}
        self._tables = catalogue.tables()
        self._scratches, self._tasks = _scratches(self._tables), np.zeros(1, TASK)
        self._scratches["random"] = self._random.getrandbits(62)
        task, turns = self._tasks[0], self._tables[2][: catalogue.turns]
        task["pitch"], task["slowest"] = row.pitch, row.slowest
        task["heat"], self._stub = self._random.uniform(*_HEATS), self._random.randint(*_STUBS)
        self._thrift = self._random.uniform(*_THRIFTS)
        kinds = np.searchsorted(
            [catalogue.reflectors, catalogue.slow_turns.stop], np.arange(len(turns)), "right"
        )
        chances = 1 / turns["cost"] ** 3
        shares = np.array([_REFLECTORS, _SLOW_TURNS, 1 - _REFLECTORS - _SLOW_TURNS])
        chances *= (shares / np.bincount(kinds, chances))[kinds]
        task["lots"] = self._random.choices(range(len(turns)), chances, k=len(task["lots"]))

    def _wires_of(self, node: int) -> list[int]:
        wires = [*self._graph.inputs[node].tolist(), *self._graph.outputs[node].tolist()]
        return [wire for wire in wires if wire != NONE]

    def _port(self, spot: Stand, pin: int) -> tuple[Glider, bool]:
        heading, inverted, u, v, time, _ = self._tables[2]["ports"][spot.variant, pin].tolist()
        return Glider(heading, spot.u + u, spot.v + v, spot.time + time), bool(inverted)

    def pin(self, index: int, way: int) -> int:
        """Of a wire's source (`way` 1) or sink (-1)."""
        wire, nodes = self.network.wires[index], self.network.nodes
        if way < 0:
            return nodes[wire.sink].inputs.index(index)
        return len(nodes[wire.source].inputs) + int(self._graph.sides[index])

    def _plan(self, first: int) -> Iterator[tuple[int, int, list[int]]]:
        """Steps, as a kind, a node and wires. Cycles are closed as early as they can be."""
        nodes, wires, random = self.network.nodes, self.network.wires, self._random
        waiting = [n for n in range(len(nodes)) if n not in self._open]
        joined, laid = [*self.row.wires, *self.row.deferred], set[int]()

        def ties(node: int) -> list[int]:
            own = (wire for wire in self._wires_of(node) if wire not in joined)
            return [w for w in own if wires[w].source + wires[w].sink - node in laid]

        def urgency(node: int) -> tuple[bool, int, bool, float]:
            """A block waits, since its ports are better met two at a time."""
            count = len(ties(node))
            return (
                count > 0,
                count + (len(self._wires_of(node)) == 1),
                not nodes[node].block,
                random.random(),
            )

        while waiting:
            node = max(waiting, key=urgency) if laid else first
            own = random.sample(ties(node), len(ties(node)))
            own.sort(key=lambda wire: wires[wire].frame == 1)
            count = 1 if nodes[node].role is Role.SPLIT and random.random() < _ALONE else 2
            yield NODE, node, own[:count]
            yield from ((JOIN, NONE, [wire]) for wire in own[count:])
            waiting.remove(node)
            laid.add(node)
            for wire in self.row.wires:
                if wire in joined and {wires[wire].source, wires[wire].sink} <= laid:
                    joined.remove(wire)
                    yield REPEAT if wire == self.row.wires[0] else JOIN, NONE, [wire]
        yield from ((JOIN, NONE, [wire]) for wire in self.row.deferred)

    def search(self, first: int, width: int) -> list[Beginning]:
        """Whole blocks, from the best."""
        drafts = [Beginning(np.empty(0, Item.dtype))]
        for kind, node, wires in self._plan(first):
            ends = self._set_task(kind, node, wires)
            drafts *= width // (4 * len(drafts)) + 1
            children = [child for d in drafts for child in self._children(d, node, ends)]
            if not (drafts := sorted(children, key=lambda draft: draft.score)[:width]):
                break
        return drafts

    def _set_task(self, kind: int, node: int, wires: list[int]) -> list[tuple[int, int]]:
        """Returns the wire and the way of each standing end."""
        task, every = self._tasks[0], self.network.wires
        task["kind"], task["runs"], choice = kind, 0, range(self.catalogue.turns)
        ends, pins = [(wires[0], 1), (wires[0], -1)] if wires else [], [0, 1]
        if kind == NODE:
            ends = [(wire, 1 if every[wire].sink == node else -1) for wire in wires]
            pins, choice = [self.pin(wire, -way) for wire, way in ends], self._choices[node]
            task["inputs"] = len(self.network.nodes[node].inputs)
            for pin, wire in enumerate(self._wires_of(node)):
                is_port = not self._open.isdisjoint((every[wire].source, every[wire].sink))
                task["runs"][pin] = OPEN_RUN if is_port else self._stub * (pin not in pins)
                task["wires"][pin] = wire
        task["first_variant"], task["last_variant"] = choice.start, choice.stop
        task["end_count"] = len(ends) - (kind == REPEAT)
        task["area_cost"] = AREA_COST * (1 if len(ends) == 2 else self._thrift)
        for end, (wire, way), pin in zip(task["ends"], ends, pins, strict=False):
            end["way"], end["pin"], end["exact"] = way, pin, every[wire].frame > 1
            end["late"] = -PERIOD * every[wire].shift * (kind == NODE and way > 0)
        return ends

    def _children(
        self, draft: Beginning, node: int, ends: list[tuple[int, int]]
    ) -> Iterator[Beginning]:
        """Times and polarities on a wire are those of its source."""
        task, scratch, items = self._tasks[0], self._scratches[0], draft.items
        for end, (index, way) in zip(task["ends"], ends, strict=False):
            wire, items = self.network.wires[index], items[items["occupant"] != index]
            spot = draft.spots[wire.source if way > 0 else wire.sink]
            glider, inverted = self._port(spot, self.pin(index, way))
            u, v, time = draft.step if index in self.row.wires and way < 0 else (0, 0, 0)
            time += PERIOD * wire.shift * (way < 0)
            inverted ^= wire.negated and (node != NONE or way < 0)
            end["port"] = (
                glider.heading,
                inverted,
                glider.i + u,
                glider.j + v,
                glider.time + time,
                0,
            )
        scratch["draft"]["items"][: len(items)], scratch["draft"]["count"] = items, len(items)
        task["step"], task["hurries"] = draft.step, False
        for index in self.row.deferred if node != NONE and ends else ():
            goal, _ = self._port(draft.spots[self.network.wires[index].sink], self.pin(index, -1))
            task["goal"], task["hurries"] = (goal.i, goal.j, goal.time), True
        take_step(self._scratches, self._tasks)
        for offer in task["offers"][task["offers"]["score"] < NEVER]:
            spot, spots, turns = Stand(*offer["spot"].tolist()), {**draft.spots}, {**draft.turns}
            found = [
                [Stand(*turn) for turn in own[:depth].tolist()][::-way]
                for own, depth, (_, way) in zip(offer["turns"], offer["depths"], ends, strict=False)
            ]
            if node != NONE:
                spots[node] = spot
                turns |= {wire: own for (wire, _), own in zip(ends, found, strict=True)}
            else:
                turns[ends[0][0]] = found[0] + ([spot, *found[1]] if task["kind"] == JOIN else [])
            more = offer["items"][: offer["count"]]
            yield replace(
                draft, items=np.concatenate([items, more], dtype=Item.dtype),
                score=draft.cost + offer["score"], cost=draft.cost + offer["cost"],
                step=offer["step"].tolist(), spots=spots, turns=turns,
            )  # fmt: skip
