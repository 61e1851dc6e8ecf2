"""Simulate the gates of a loop slot by slot, and skip ahead whenever they repeat."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import pairwise
from math import lcm

from lifecircuit.machine.network import Feed, Gate
from lifecircuit.prove.waves import NOTHING, ON, UNKNOWN, Value, Wave, Word, is_known, later

Past = tuple[Wave, int]  # what a gate or a feed is given to show, and until which slot
# A word; or a gate's values so far, how many back the feed reads, and whether it inverts them.
_Side = tuple[Sequence[Value], int, bool]
_SLOTS_BETWEEN_POLLS = 1024


class Feedback:
    """`given` has every feed from outside, and any inner feed whose first bits are known."""

    def __init__(
        self, gates: Mapping[int, Gate], group: list[int], given: Mapping[Feed, Past],
        pasts: Mapping[int, Past], lap: int = 1,
    ):  # fmt: skip
        self._gates, self._given, self._pasts = gates, given, pasts
        inner = {node: [f for f in gates[node].feeds if f.source in group] for node in group}
        at_once = {n: [f.source for f in feeds if not f.latency] for n, feeds in inner.items()}
        self._order = list(TopologicalSorter(at_once).static_order())
        self._longest = max(feed.latency for feeds in inner.values() for feed in feeds)
        self._waves = [*given.values(), *pasts.values()]
        self.period = lcm(lap, *{len(word) for wave, _ in self._waves for word in wave.words})
        self._shown = {node: [UNKNOWN] * (self._longest + self.period) for node in group}

    def run(
        self, start: int, end: int, both: Callable[[Value, Value], Value],
        poll: Callable[[], None], partial: bool = True,
    ) -> dict[int, Wave]:  # fmt: skip
        """The waves of the gates, without values that are partly known unless `partial`."""
        waves = {node: Wave() for node in self._order}
        edges = {slot for wave, until in self._waves for slot in (*wave.slots, until)}
        edges = {start, end, *(slot for slot in edges if start < slot < end)}
        period, shown = self.period, self._shown
        recorded, calm = start, 0  # `calm` slots in a row were like those a period before

        def record(now: int, repeats: bool) -> None:
            for node, wave in waves.items():
                values = shown[node][len(shown[node]) - now + recorded :]
                if not partial:
                    values = [value if is_known(value) else UNKNOWN for value in values]
                first = len(values) - period * repeats
                while repeats and first and values[first - 1] == values[first - 1 + period]:
                    first -= 1
                wave.extend(recorded, values[:first], period)
                word = later(tuple(values[-period:]), now) if repeats else NOTHING
                wave.repeat(recorded + first, word)

        for begin, finish in pairwise(sorted(edges)):
            rows = [(shown[node], self._sides(node, begin)) for node in self._order]
            for slot in range(begin, finish):
                if not slot % _SLOTS_BETWEEN_POLLS:
                    poll()
                calm += 1
                for values, ((one, back, negated), (other, behind, inverted)) in rows:
                    left = one[-back] if back else one[slot % len(one)]
                    right = other[-behind] if behind else other[slot % len(other)]
                    value = both(
                        left[::-1] if negated else left, right[::-1] if inverted else right
                    )
                    if value != values[-period]:
                        calm = 0
                    values.append(value)
                if calm >= self._longest and slot + 1 - begin >= period:
                    record(slot + 1, repeats=True)
                    for values in shown.values():
                        values += values[-period:][: (finish - slot - 1) % period]
                    recorded = finish
                    break
        record(end, repeats=False)
        return waves

    def _sides(self, node: int, slot: int) -> list[_Side]:
        if node in self._pasts and slot < self._pasts[node][1]:
            return [(self._pasts[node][0].word_at(slot), 0, False), ((ON,), 0, False)]
        return [self._side(node, feed, slot) for feed in self._gates[node].feeds]

    def _side(self, node: int, feed: Feed, slot: int) -> _Side:
        if feed in self._given and slot < self._given[feed][1]:
            word: Word = self._given[feed][0].word_at(slot)
            return word, 0, False
        has_run = self._order.index(feed.source) < self._order.index(node)
        return self._shown[feed.source], feed.latency + has_run, feed.negated
