"""Pack the streams and junctions for the kernels, in an order that is quick to work out."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import networkx as nx
import numpy as np

from lifecircuit.library.part import Kind
from lifecircuit.machine.extract.rules import Extraction
from lifecircuit.machine.extract.sites import Site, TracedLane
from lifecircuit.machine.gliders.model import JUNCTION, NOBODY, STREAM, WORD_SLOTS, Numbers, Wires

SPARE_SLOTS = 12  # kept beyond a stream's end, for a lamp's memory and for looking a slot back


class StreamPoint(NamedTuple):
    """A place on a stream, so many slots from its source."""

    stream: int
    delay: int


@dataclass(slots=True)
class _Stream:
    when: int = 0
    level: bool = False  # what it sends from slot 0 on, if no junction decides that
    past: list[bool] = field(default_factory=list)  # what it sent before, the latest first
    constant: bool = False
    reader: int = NOBODY
    lag: int = 0

    def ring(self) -> bytes:
        """A byte for each bit."""
        if self.constant:
            return bytes([self.level]) * WORD_SLOTS
        past_words = -(-(len(self.past) + SPARE_SLOTS) // WORD_SLOTS)
        slots = WORD_SLOTS << past_words.bit_length()
        return bytes(reversed(self.past)).rjust(slots, bytes([self.level]))


class GliderWiring:
    def __init__(self, found: Extraction):
        sites, closed, legs = found.sites, found.closed, found.folding.streams
        self._contents = found.folding.contents
        self.rows = {piece: row for row in found.rows for piece in row.lags}
        self.nodes: dict[int, int] = {}
        self._streams: list[_Stream] = []
        self.starts: dict[TracedLane, StreamPoint] = {}
        self.eaters: dict[Site, int] = {}  # for each switch, the stream that says if it is closed
        self._junctions = _ordered(legs)
        self._first_outputs = [0]
        for site in self._junctions:
            for chain in legs[site]:
                self.nodes[found.folding.node(chain[0])] = self._add(_Stream(chain[0].when), chain)
            self._first_outputs.append(len(self._streams))
        for site in sites:
            if site.part.kind is Kind.GUN:
                stream = _Stream(level=True)
                self._add(stream, legs[site][0])
                stream.constant = all(stream.past)
            elif site.bit:
                self.eaters[site] = self._add(_Stream(level=site in closed), [])
        self.silence = StreamPoint(self._add(_Stream(constant=True), []), 0)

    def taps(self, site: Site) -> tuple[StreamPoint, StreamPoint]:
        """Where a site's a and b come from."""
        if row := self.rows.get(site):
            stream, delay = self._end(next(iter(row.lags)).inputs[0])
            return StreamPoint(stream, delay + row.lags[site]), self.silence
        b = StreamPoint(self.eaters[site], 0) if site.bit else self._end(site.inputs.get(1))
        return self._end(site.inputs.get(0)), b

    def wires(self) -> tuple[Wires, Numbers]:
        """The tables, and the words at generation 0."""
        junctions = []
        for index, site in enumerate(self._junctions):
            a, b = self.taps(site)
            junctions.append((*a, *b, *self._first_outputs[index : index + 2]))
            for number, delay in (a, b):
                stream = self._streams[number]
                if not stream.constant:
                    stream.reader, stream.lag = index, delay // WORD_SLOTS
        bits, streams = bytearray(), []
        for stream in self._streams:
            ring = stream.ring()
            wrap = len(ring) // WORD_SLOTS - 1
            streams.append((len(bits) // WORD_SLOTS, wrap, stream.when, stream.reader, stream.lag))
            bits += ring
        words = np.packbits(np.frombuffer(bits, np.uint8), bitorder="little").view("<i4")
        wires = Wires(np.array(junctions, JUNCTION), np.array(streams, STREAM))
        return wires, words.astype(np.int32)

    def _end(self, link: TracedLane | None) -> StreamPoint:
        if link is None:
            return self.silence
        stream, delay = self.starts[link]
        return StreamPoint(stream, delay + len(link.contents))

    def _add(self, stream: _Stream, legs: list[TracedLane]) -> int:
        for link in legs:
            self.starts[link] = StreamPoint(len(self._streams), len(stream.past))
            stream.past += self._contents(link)[::-1]
            if row := self.rows.get(link.sink):  # the stream goes on, as spaceships
                stream.past += [bool(row.past >> n & 1) for n in reversed(range(row.slots))]
        self._streams.append(stream)
        return len(self._streams) - 1


def _ordered(streams: dict[Site, list[list[TracedLane]]]) -> list[Site]:
    """The junctions in reverse postorder, in which only streams that close a loop lead back."""
    graph: nx.DiGraph[Site] = nx.DiGraph()
    graph.add_nodes_from(site for site in streams if site.part.kind is not Kind.GUN)
    graph.add_edges_from(
        (site, legs[-1].sink)
        for site in list(graph)
        for legs in streams[site]
        if legs[-1].sink in graph and sum(len(link.contents) for link in legs) < WORD_SLOTS
    )
    return list(nx.dfs_postorder_nodes(graph))[::-1]
