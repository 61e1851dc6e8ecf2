"""What a design is made of, once some of its words are serial."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property

import networkx as nx

from lifecircuit.netlist.gates import GATE_ARITY
from lifecircuit.netlist.nodes import NodeId, Op
from lifecircuit.netlist.operations import Literal, SerialParts
from lifecircuit.words.graph import (
    Bundle,
    Pieces,
    Place,
    Subject,
    Word,
    WordGraph,
    WordKind,
    opposite,
)

Item = Word | NodeId  # a serial word, or a node that is needed as a level


class SerialPlan:
    """Traces what the ports and the state need. The subject has all the nodes of `words`."""

    def __init__(self, subject: Subject, words: WordGraph, serial: Collection[Word]) -> None:
        self.netlist, enables, self.stores = subject
        self.frame, self._words, self._serial = words.frame, words, serial
        self.owners = words.owners
        self.pieces: dict[Bundle, Pieces] = {}  # of each operand
        self.unpacked: dict[NodeId, Place] = {}
        self.levels: dict[NodeId, None] = {}  # that serial words read
        self.shown: dict[tuple[Word, int], set[int]] = defaultdict(set)  # the slots that are read
        self.registers = [w for w in words.all if w.kind is WordKind.REGISTER and w in serial]
        self.looped = {node for word in self.registers for node in word.owned}
        self.has_gated_bits = not self.looped.issuperset(enables)
        self.writes = {w.name: w for w in words.all if w.kind is WordKind.WRITE and w in serial}
        # The columns of those memories, whose data is no longer needed as levels.
        self.written = {
            c for store in self.stores if store.name in self.writes for c in store.columns
        }
        # Each item with those that it reads within a cycle.
        self.reads: dict[Item, list[Item]] = {}
        self.ends: list[Item] = [*self._roots(enables), *self.writes.values()]
        for register in self.registers:
            self.ends += self._operands(register)
        waiting = [*self.registers, *self.ends]
        while waiting:
            if (item := waiting.pop()) not in self.reads:
                self.reads[item] = [*self._read_by(item)]
                waiting += self.reads[item]

    def _roots(self, enables: Mapping[NodeId, NodeId]) -> Iterator[NodeId]:
        for bus in self.netlist.outputs.values():
            yield from bus
        for register in self.netlist.registers:
            for state, data in zip(register.state, register.next, strict=True):
                if state not in self.looped:
                    yield from (data, enables.get(state, data))
        for memory in self.netlist.memories:
            for read in memory.reads:
                yield from read.address
            for write in memory.writes:
                yield from (write.enable, *write.address)
                yield from () if memory.name in self.written else write.data

    def _read_by(self, item: Item) -> Iterator[Item]:
        if isinstance(item, Word):
            if item.kind is WordKind.SOURCE:
                self.levels |= dict.fromkeys(item.owned)
                yield from item.owned
            elif item.kind is not WordKind.REGISTER:
                yield from self._operands(item)
            return
        place = self.owners.get(item)
        if place and place.word in self._serial and place.word.kind is not WordKind.SOURCE:
            self.unpacked[item] = place
            self.shown[place[:2]].add(place.slot)
            yield place.word
        else:
            yield from self.netlist.nodes[item].inputs

    def _operands(self, word: Word) -> Iterator[Item]:
        levels: list[Literal] = [*word.levels]
        for bundle in word.operands:
            if bundle not in self.pieces:
                self.pieces[bundle] = self._words.split(bundle, self._serial.__contains__)
            levels += self.pieces[bundle].levels()
            for turned in self.pieces[bundle].turned:
                self.shown[turned[:2]].update(map(turned.source, turned.slots))
                yield turned.word
        for node in (literal >> 1 for literal in levels if literal > 1):
            self.levels[node] = None
            yield node

    @cached_property
    def _graph(self) -> nx.DiGraph[Item]:
        graph: nx.DiGraph[Item] = nx.DiGraph()
        graph.add_nodes_from(self.reads)
        graph.add_edges_from((item, read) for item, reads in self.reads.items() for read in reads)
        return graph

    def circular(self) -> set[Word]:
        """Words that wait for their own results, as a carry chain written bit by bit does."""
        if own := {w for w, reads in self.reads.items() if isinstance(w, Word) and w in reads}:
            return own
        groups = (
            group for group in nx.strongly_connected_components(self._graph) if len(group) > 1
        )
        return {item for group in groups for item in group if isinstance(item, Word)}

    @cached_property
    def order(self) -> list[Item]:
        """Each item after those that it reads."""
        return list(nx.topological_sort(self._graph))[::-1]

    @cached_property
    def words(self) -> list[Word]:
        return [item for item in self.order if isinstance(item, Word)]

    @property
    def gates(self) -> list[Op]:
        """Those that stay parallel."""
        nodes = (n for n in self.reads if not isinstance(n, Word) and n not in self.unpacked)
        ops = (self.netlist.nodes[node].op for node in nodes)
        return [op for op in ops if GATE_ARITY.get(op, 0) > 1]

    def packed(self, source: Word) -> dict[int, Literal]:
        """The levels of a source that are read, by slot."""
        bits = source.results[0]
        return {slot: bit for slot in self.shown[source, 0] if (bit := bits[slot])}

    def summary(self) -> SerialParts:
        kinds = Counter(word.kind for word in self.words)
        packed = [self.packed(word) for word in self.words if word.kind is WordKind.SOURCE]
        gathered = {frozenset((b, opposite(b))): pieces for b, pieces in self.pieces.items()}
        packed += (pieces.packed for pieces in gathered.values())
        return SerialParts(
            self.frame,
            tuple(dict.fromkeys(word.name for word in self.registers)),
            tuple((kind.value, kinds[kind]) for kind in WordKind if kinds[kind] and kind.value),
            sum(map(len, packed)),
            len(self.unpacked),
            len(self.gates),
        )
