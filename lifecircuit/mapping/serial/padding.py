"""Puts a delay line on every cycle of framed wires, so that words meet in step.

Along a tree each node may number its slots as they come. Where two words of one tree meet, one of
them must wait for up to a frame, and the one whose wait costs least time gets the line.
"""

from __future__ import annotations

from collections import defaultdict
from itertools import combinations, pairwise
from typing import NamedTuple

import networkx as nx

from lifecircuit.library.rings import padding_slots
from lifecircuit.mapping.builder import NetworkBuilder
from lifecircuit.mapping.network import EXACT_FRAME, Link, Role

_GATE_SLOTS, _BLOCK_SLOTS = 2, 4  # guesses, each with its wire
_NEAR = 3  # wires in a tree: the router closes a cycle within these, if it is off by few slots
_FEW_SLOTS = 4
_WIRE_SLOTS = 2  # into a line and out of it


class _Wait(NamedTuple):
    slots: int
    cycle: list[int]  # its wires, if it is small


def add_padding(builder: NetworkBuilder) -> None:
    """Call it before `finish`."""
    if any(node.role in (Role.RING, Role.LOOP) or node.samples for node in builder.network.nodes):
        _Schedule(builder).pad()


class _Schedule:
    """Guesses when each node has its slot 0 within its tree, and when its output is ready."""

    def __init__(self, builder: NetworkBuilder) -> None:
        self._builder = builder
        self._nodes, self._wires = [*builder.network.nodes], [*builder.network.wires]
        self._sources = {
            wire: source
            for wire in range(len(self._wires))
            if (source := builder.source_of(wire)) is not None
        }
        self._zeros, self._ready = [0] * len(self._nodes), [0.0] * len(self._nodes)
        self._trees = [[node] for node in range(len(self._nodes))]  # each node's, shared
        self._joined: nx.Graph[int] = nx.empty_graph(len(self._nodes))
        self._lines: dict[int, _Wait] = {}  # by wire
        self._forks: nx.Graph[int] = nx.Graph()  # of the wires with which a small cycle begins

    def pad(self) -> None:
        passing = Link.PLAIN, Link.SHARED
        plain = [wire for wire in self._sources if self._wires[wire].link in passing]
        framed = [wire for wire in self._sources if self._is_framed(wire)]
        for wire in (wire for wire in framed if self._wires[wire].frame == EXACT_FRAME):
            self._join(wire)
        free = {wire for wire in framed if self._wires[wire].frame != EXACT_FRAME}
        flow: nx.DiGraph[int] = nx.empty_graph(len(self._nodes), nx.DiGraph)
        flow.add_edges_from((self._sources[wire], self._wires[wire].sink) for wire in plain)
        for index in (node for layer in nx.topological_generations(flow) for node in sorted(layer)):
            node = self._nodes[index]
            if node.role not in (Role.LOOP, Role.REGISTER):  # paths start there
                words = [w for w in node.inputs if w in free and self._wires[w].link in passing]
                ready = max(self._ready[feed] for feed in (index, *flow.pred[index]))
                waits = max((frame / 3 for _, frame in node.samples.values()), default=0)
                self._ready[index] = max(ready, self._meet(words)) + self._slots(index) + waits
                free.difference_update(words)
        for wire in sorted(free, key=lambda wire: (-self._ready[self._sources[wire]], wire)):
            self._meet([wire])
        self._build()

    def _is_framed(self, wire: int) -> bool:
        ends = self._nodes[self._sources[wire]], self._nodes[self._wires[wire].sink]
        return self._wires[wire].frame > 1 and all(end.role is not Role.DELAY for end in ends)

    def _slots(self, node: int) -> int:
        return _BLOCK_SLOTS if self._nodes[node].block else _GATE_SLOTS

    def _phase(self, wire: int) -> int:
        """When the word on a wire would have its sink's slot 0."""
        source = self._sources[wire]
        return self._zeros[source] + self._slots(source) - self._wires[wire].shift

    def _join(self, wire: int) -> None:
        source, sink = self._sources[wire], self._wires[wire].sink
        later, (kept, moved) = self._phase(wire) - self._zeros[sink], (source, sink)
        if len(self._trees[sink]) > len(self._trees[source]):
            later, kept, moved = -later, sink, source
        if self._trees[kept] is not self._trees[moved]:
            for node in self._trees[moved]:
                self._zeros[node] += later
                self._trees[kept].append(node)
                self._trees[node] = self._trees[kept]
        self._joined.add_edge(source, sink, wire=wire)

    def _wait(self, wire: int, zero: int, lead: int | None = None) -> _Wait:
        """To be in step with the wire `lead`, or else with its own sink. Slot 0 is at `zero`."""
        frame, source = self._wires[wire].frame, self._sources[wire]
        other = self._wires[wire].sink if lead is None else self._sources[lead]
        slots = (zero - self._phase(wire)) % frame
        if path := nx.single_source_shortest_path(self._joined, other, _NEAR - 1).get(source):
            cycle = [wire, *(self._joined.edges[ends]["wire"] for ends in pairwise(path))]
            return _Wait(slots, cycle if lead is None else [*cycle, lead])
        return _Wait(slots + frame * (slots < padding_slots(frame).start + _WIRE_SLOTS), [])

    def _meet(self, wires: list[int]) -> float:
        """Bring words to one node, and return when the last of them is ready there."""
        trees: dict[int, list[int]] = defaultdict(list)
        for wire in wires:
            trees[id(self._trees[self._sources[wire]])].append(wire)
        latest = 0.0
        for group in trees.values():
            sink = self._wires[group[0]].sink
            if self._trees[sink] is self._trees[self._sources[group[0]]]:
                waits = {wire: self._wait(wire, self._zeros[sink]) for wire in group}
            else:
                waits = min((self._waits(lead, group) for lead in group), key=self._last)
            latest = max(latest, self._last(waits))
            for wire, wait in waits.items():
                for pair in combinations(wait.cycle, 2):
                    if self._builder.net_of(pair[0]) is self._builder.net_of(pair[1]):
                        self._forks.add_edge(*pair)
                if wait.cycle and wait.slots <= _FEW_SLOTS:
                    self._join(wire)
                else:
                    self._lines[wire] = wait
        return latest

    def _waits(self, lead: int, wires: list[int]) -> dict[int, _Wait]:
        others = {wire: self._wait(wire, self._phase(lead), lead) for wire in wires if wire != lead}
        return {lead: _Wait(0, [lead])} | others

    def _last(self, waits: dict[int, _Wait]) -> float:
        return max(self._ready[self._sources[wire]] + wait.slots for wire, wait in waits.items())

    def _build(self) -> None:
        """The line of a small cycle has a known length, as long as the cycle stays small."""
        for wires in nx.connected_components(self._forks):
            self._builder.fork(sorted(wires))
        for wire, wait in self._lines.items():
            lengths = padding_slots(self._wires[wire].frame)
            line = self._builder.pad(wire, wait.slots if wait.cycle else lengths[len(lengths) // 2])
            if not wait.cycle:
                self._builder.network.paddings.append(line)
