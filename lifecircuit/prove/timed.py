"""Timed logic: AND gates whose feeds delay one bit a slot, perhaps inverting it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import networkx as nx

from lifecircuit.circuit.model import PortMap, Probe
from lifecircuit.life.pattern import Cell
from lifecircuit.machine.extract import network as traced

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

    def watches(self) -> list[Watch]:
        return [*(watch for bank in self.banks for watch in bank), *self.markers]

    def resolved(self, resolve: Callable[[Feed], Feed]) -> StoredMemory:
        def moved(watches: Iterable[Watch]) -> tuple[Watch, ...]:
            return tuple(watch._replace(feed=resolve(watch.feed)) for watch in watches)

        return replace(self, banks=tuple(map(moved, self.banks)), markers=moved(self.markers))


@dataclass(frozen=True, slots=True)
class TimedLogic:
    """Every cycle of gates takes at least one slot."""

    gates: Mapping[int, Gate]
    inputs: Mapping[str, tuple[int, ...]]
    outputs: Mapping[str, tuple[tuple[Feed, Cell], ...]]
    state: tuple[StateBit, ...] = ()
    memories: Mapping[str, StoredMemory] = field(default_factory=dict)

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

    def folded(self) -> TimedLogic:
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

        outputs = {
            name: tuple((resolve(feed), place) for feed, place in bits)
            for name, bits in self.outputs.items()
        }
        state = tuple(replace(bit, feed=resolve(bit.feed)) for bit in self.state)
        memories = {name: memory.resolved(resolve) for name, memory in self.memories.items()}
        gates = {
            node: Gate((resolve(gate.feeds[0]), resolve(gate.feeds[1])), gate.place)
            for node, gate in self.gates.items()
            if node not in aliases
        }
        logic = TimedLogic(gates, self.inputs, outputs, state, memories)
        probed = [feed.source for bits in outputs.values() for feed, _ in bits]
        needed = _reached(logic.graph().reverse(copy=False), [*probed, *logic.variable_nodes()])
        return replace(logic, gates={node: gate for node, gate in gates.items() if node in needed})


def _reached(graph: nx.DiGraph[int], nodes: Iterable[int]) -> set[int]:
    starts = set(nodes)
    return starts.union(*nx.bfs_layers(graph, list(filter(graph.has_node, starts))))


def read_network(network: traced.Network, ports: PortMap) -> TimedLogic:
    """A gate for each switch and each minterm of a junction."""

    def number(index: int, when: int) -> int:
        return 4 * (index + 1) + when

    def convert(feed: traced.Feed | None) -> Feed:
        if feed is None:
            return Feed(CONSTANT)
        role = network.nodes[feed.source].role
        contents = sum(bit << slot for slot, bit in enumerate(feed.contents))
        if role is traced.Role.GUN:
            return Feed(CONSTANT, True, feed.latency, contents)
        when = feed.when if role is traced.Role.JUNCTION else 0
        return Feed(number(feed.source, when), False, feed.latency, contents)

    def watch(probe: Probe) -> tuple[Feed, Cell]:
        return convert(network.probes[probe]).inverted(probe.inverted), min(
            probe.cells, default=(0, 0)
        )

    gates, switches = {}, {}
    for index, node in enumerate(network.nodes):
        if node.role is traced.Role.SWITCH:
            switches[node.bit] = level = number(index, 1)
            feeds = convert(node.feeds[0]), Feed(level, node.inverted)
            gates[number(index, 0)] = Gate(feeds, node.place)
        elif node.role is traced.Role.JUNCTION:
            a, b = map(convert, node.feeds)
            for when in (1, 2, 3):
                feeds = a.inverted(not when & 1), b.inverted(not when & 2)
                gates[number(index, when)] = Gate(feeds, node.place)
    inputs = {
        name: tuple(switches[name, bit] for bit in range(len(bits)))
        for name, bits in ports.inputs.items()
    }
    outputs = {name: tuple(map(watch, probes)) for name, probes in ports.outputs.items()}
    state = tuple(
        StateBit(name, bit, *watch(probe), probe.phase // ports.period if in_memory else None)
        for in_memory, buses in ((False, ports.registers), (True, ports.words))
        for name, probes in buses.items()
        for bit, probe in enumerate(probes)
        if probe is not None
    )

    def watches(probes: Iterable[Probe]) -> tuple[Watch, ...]:
        return tuple(Watch(*watch(probe), probe.phase // ports.period) for probe in probes)

    memories = {
        name: StoredMemory(
            m.lap // ports.period, m.bank_words, tuple(map(watches, m.banks)), watches(m.markers)
        )
        for name, m in ports.memories.items()
    }
    return TimedLogic(gates, inputs, outputs, state, memories)
