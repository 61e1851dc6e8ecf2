"""What every lane carries around generation 0, in a pattern that has long been settled.

A stream is an integer with one bit for each slot, later slots lower, so that a delay is a shift
to the right. Its sign bit stands for all the distant past.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Mapping, Sequence

import networkx as nx

from lifecircuit.layout.emit.overlays import age_at_start
from lifecircuit.library.block import Member
from lifecircuit.library.catalogue import HEAD, parts
from lifecircuit.library.tracing import End, Flight
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD

Seed = Callable[[int], bool]  # whether an output sends a glider, by its member's slot
_PASSES = 4
_FUTURE = 4  # a part may have begun a slot that the part before it has not


def _in_order(graph: nx.DiGraph[int]) -> list[list[int]]:
    """Each member after those that feed it. Those of a latch come together, as its glider flies."""
    groups = nx.condensation(graph)
    found = (groups.nodes[group]["members"] for group in nx.topological_sort(groups))
    return [
        [*nx.dfs_preorder_nodes(graph.subgraph(own), min(own))] if len(own) > 1 else [*own]
        for own in found
    ]


class Streams:
    """Every loop that holds state is cut at an output whose stream one of the `seeds` gives.

    Any other cycle passes one of the `sampled` outputs, whose reader ignores it without a pulse,
    or is a latch, which is set or cleared at least once in so many slots as the `lap`.
    The rows of a screen `recall` so many slots.
    """

    def __init__(
        self, members: Sequence[Member], flights: Sequence[Flight], seeds: Mapping[End, Seed],
        sampled: Container[End], lap: int = 0, recall: int = 0,
    ) -> None:  # fmt: skip
        self._recall = recall
        self._parts = [parts()[member.part] for member in members]
        self._slots = [
            age_at_start(p, m.time)[0] for p, m in zip(self._parts, members, strict=True)
        ]
        self._feeds: list[dict[int, tuple[End, int]]] = [{} for _ in members]
        graph: nx.DiGraph[int] = nx.DiGraph()
        graph.add_nodes_from(range(len(members)))
        for source, (sink, number), start, length in flights:
            lag = (start.time + PACE * length - members[sink].input(number).time) // PERIOD
            self._feeds[sink][number] = source, lag + self._slots[source[0]] - self._slots[sink]
            if source not in seeds and source not in sampled:
                graph.add_edge(source[0], sink)
        groups = _in_order(graph)
        self._sent = dict(self._sown(groups, seeds, lap))
        for _ in range(_PASSES):
            before = dict(self._sent)
            for group in groups:
                while sum(self._evaluate(index, seeds) for index in group) and len(group) > 1:
                    pass
            if all(
                before.get(end, 0) == stream for end, stream in self._sent.items() if end in sampled
            ):
                break

    def _sown(
        self, groups: list[list[int]], seeds: Mapping[End, Seed], lap: int
    ) -> Iterator[tuple[End, int]]:
        """Each seed's stream, from as far in the past as any part at generation 0 can tell of."""
        needed = [2 * _FUTURE + self._recall * (part.name == HEAD) for part in self._parts]
        depths = dict.fromkeys(seeds, 2 * _FUTURE)
        for group in 2 * groups[::-1] if seeds else ():  # twice, to pass the sampled wires
            need = max(needed[sink] for sink in group) + (lap + _FUTURE) * (len(group) > 1)
            for end, lag in (feed for sink in group for feed in self._feeds[sink].values()):
                if end in seeds:
                    depths[end] = max(depths[end], need + lag)
                elif end[0] not in group:
                    needed[end[0]] = max(needed[end[0]], need + lag)
        for end, seed in seeds.items():
            last = self._slots[end[0]] + _FUTURE
            bits = ["01"[seed(slot)] for slot in range(last - depths[end] - _FUTURE, last + 1)]
            yield end, int("".join(bits), 2) - (int(bits[0]) << len(bits))

    def _evaluate(self, index: int, seeds: Container[End]) -> bool:
        """Returns whether anything changed."""
        part, changed = self._parts[index], False
        inputs = [self._arriving(index, number) for number in range(len(part.inputs))]
        for number, output in enumerate(part.outputs):
            stream = -1
            for bit, arriving in enumerate(inputs):
                stream &= arriving if output.when >> bit & 1 else ~arriving
            if (index, number) not in seeds:
                changed |= self._sent.get((index, number)) != stream
                self._sent[index, number] = stream
        return changed

    def _arriving(self, member: int, number: int) -> int:
        source, lag = self._feeds[member].get(number, ((-1, -1), 0))
        stream = self._sent.get(source, 0)  # every switch is closed
        return stream >> lag if lag >= 0 else (stream << -lag) | -(stream & 1) & (1 << -lag) - 1

    def arrived(self, member: int) -> int:
        """A bit for each input that brings a glider in the slot that a member is handling."""
        return sum((self._arriving(member, n) >> _FUTURE & 1) << n for n in self._feeds[member])

    def came(self, member: int, slot: int) -> int:
        """Whether a glider reached a member's first input in one of its past slots."""
        return self._arriving(member, 0) >> _FUTURE + self._slots[member] - slot & 1

    def sent(self, output: End, slots: range) -> list[int]:
        """Those of its member's slots in which an output sends a glider."""
        stream, last = self._sent.get(output, 0), self._slots[output[0]] + _FUTURE
        return [slot for slot in slots if stream >> last - slot & 1] if stream else []
