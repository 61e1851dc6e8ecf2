"""The timed network that the cells are: AND gates whose feeds delay a bit a slot, or invert it.

Slots count from the first whole one of the pattern. A junction has a gate for each of its outputs,
and a switch is a gate of its gun and its input bit, as flipped at the start of the slot.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import networkx as nx

from lifecircuit.circuit.arrays import Spread
from lifecircuit.circuit.model import Probe
from lifecircuit.life.pattern import Cell

CONSTANT = 0  # the node that is always 0; its inverse is a gun


@dataclass(frozen=True, slots=True)
class Feed:
    """Brings bit t of `contents` in slot t, until the source's bits arrive from `latency` on."""

    source: int
    negated: bool = False
    latency: int = 0
    contents: int = 0

    def inverted(self, indeed: bool = True) -> Feed:
        return Feed(self.source, indeed).after(self)

    def after(self, first: Feed) -> Feed:
        """The feed as a whole, when its source is the end of `first`."""
        flip = (1 << first.latency) - 1 if self.negated else 0
        contents = self.contents | (first.contents ^ flip) << self.latency
        negated = self.negated != first.negated
        return Feed(first.source, negated, self.latency + first.latency, contents)


@dataclass(frozen=True, slots=True)
class Gate:
    feeds: tuple[Feed, Feed]
    place: Cell


@dataclass(frozen=True, slots=True)
class StateBit:
    """A hint that `feed` shows a bit: always, or in `slot` and on every lap of its loop after."""

    register: str
    index: int
    feed: Feed
    place: Cell
    slot: int | None = None
    lap: int | None = None  # of a serial register, whose spare slots may hold anything

    @property
    def label(self) -> str:
        return f"{self.register}[{self.index}]"


class Watch(NamedTuple):
    """A hint that `feed` shows the first word of a loop in `slot`, and the next one slot later."""

    feed: Feed
    place: Cell
    slot: int


@dataclass(frozen=True, slots=True)
class StoredMemory:
    """Hints at the loops of a memory, by bank and bit, and at the rings that mark its slots."""

    lap: int
    bank_words: int
    banks: tuple[tuple[Watch, ...], ...]
    markers: tuple[Watch, ...]
    frame: int = 0  # of an array, whose banks have loops instead of bits
    spreads: tuple[Spread, ...] = ()  # of each of those banks

    def watches(self) -> list[Watch]:
        return [*(watch for bank in self.banks for watch in bank), *self.markers]

    def resolved(self, resolve: Callable[[Feed], Feed]) -> StoredMemory:
        def moved(watches: Iterable[Watch]) -> tuple[Watch, ...]:
            return tuple(watch._replace(feed=resolve(watch.feed)) for watch in watches)

        return replace(self, banks=tuple(map(moved, self.banks)), markers=moved(self.markers))


@dataclass(frozen=True, slots=True)
class TimedNetwork:
    """Every cycle of gates takes at least one slot."""

    gates: Mapping[int, Gate]
    inputs: Mapping[str, tuple[int, ...]]
    outputs: Mapping[str, tuple[tuple[Feed, Cell], ...]]
    state: tuple[StateBit, ...] = ()
    memories: Mapping[str, StoredMemory] = field(default_factory=dict)
    # At generation 120 t + phase % 120, a probe's cells are all alive just if its feed brings a 1
    # in slot t. `inverted` is not applied.
    probes: Mapping[Probe, Feed] = field(default_factory=dict)
    pulses: Mapping[str, tuple[tuple[Feed, Cell], ...]] = field(default_factory=dict)  # outputs'

    def shown_feeds(self) -> list[Feed]:
        return [
            feed for bits in (*self.outputs.values(), *self.pulses.values()) for feed, _ in bits
        ]

    def input_nodes(self) -> list[int]:
        return [node for nodes in self.inputs.values() for node in nodes]

    def state_nodes(self) -> list[int]:
        return [bit.feed.source for bit in self.state]

    def variable_nodes(self) -> list[int]:
        """Those from which everything starts that is not the same in every cycle."""
        stored = [w.feed.source for memory in self.memories.values() for w in memory.watches()]
        return [*self.input_nodes(), *self.state_nodes(), *stored]

    def downstream(self, nodes: Iterable[int]) -> set[int]:
        """These nodes and all that they reach."""
        return _reached(self.graph(), nodes)

    def graph(self) -> nx.DiGraph[int]:
        graph: nx.DiGraph[int] = nx.DiGraph()
        graph.add_edges_from((f.source, n) for n, gate in self.gates.items() for f in gate.feeds)
        return graph

    def folded(self) -> TimedNetwork:
        """Without the gates that nothing probed depends on, or that have a constant feed."""
        aliases: dict[int, Feed] = {}

        def resolve(feed: Feed) -> Feed:
            while feed.source in aliases:
                feed = feed.after(aliases[feed.source])
            full = (1 << feed.latency) - 1 if feed.negated else 0
            if feed.source == CONSTANT and feed.contents == full:
                return Feed(CONSTANT, feed.negated)
            return feed

        folded = -1
        while folded < len(aliases):
            folded = len(aliases)
            for node, gate in self.gates.items():
                if node not in aliases:
                    feeds = [resolve(feed) for feed in gate.feeds]
                    if Feed(CONSTANT) in feeds:
                        aliases[node] = Feed(CONSTANT)
                    elif (gun := Feed(CONSTANT, negated=True)) in feeds:
                        feeds.remove(gun)
                        if feeds[0].source != node:  # a bare loop keeps one gate
                            aliases[node] = feeds[0]

        outputs, pulses = (
            {name: tuple((resolve(feed), at) for feed, at in bits) for name, bits in buses.items()}
            for buses in (self.outputs, self.pulses)
        )
        state = tuple(replace(bit, feed=resolve(bit.feed)) for bit in self.state)
        memories = {name: memory.resolved(resolve) for name, memory in self.memories.items()}
        gates = {
            node: Gate((resolve(gate.feeds[0]), resolve(gate.feeds[1])), gate.place)
            for node, gate in self.gates.items()
            if node not in aliases
        }
        logic = TimedNetwork(gates, self.inputs, outputs, state, memories, pulses=pulses)
        probed = [feed.source for feed in logic.shown_feeds()]
        needed = _reached(logic.graph().reverse(copy=False), [*probed, *logic.variable_nodes()])
        return replace(logic, gates={node: gate for node, gate in gates.items() if node in needed})


def _reached(graph: nx.DiGraph[int], nodes: Iterable[int]) -> set[int]:
    starts = set(nodes)
    return starts.union(*nx.bfs_layers(graph, list(filter(graph.has_node, starts))))
