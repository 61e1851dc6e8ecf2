"""Exact simulation of gates that run by themselves, at a cost that grows with log(time).

As in HashLife, a stretch of a stream is a tree whose equal branches are one object, and each group
of gates remembers what it made of each stretch. A clock divider meets few different ones.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from lifecircuit.machine.network import CONSTANT, Feed, Gate
from lifecircuit.prove.simulation import in_order
from lifecircuit.prove.waves import OFF, ON, Wave, Word, add_bits, word_of

_LEAF = 512  # slots

State = tuple[int, ...]  # the contents of each feed of a group


@dataclass(frozen=True, slots=True, eq=False)
class Stretch:
    length: int
    level: bool | None  # None unless it is steady
    bits: int = 0  # of a leaf
    halves: tuple[Stretch, Stretch] | None = None

    def as_bits(self) -> int:
        if self.halves is None:
            return self.bits
        return self.halves[0].as_bits() | self.halves[1].as_bits() << self.halves[0].length

    def add_to(self, wave: Wave, start: int, poll: Callable[[], None]) -> None:
        if self.level is not None:
            wave.change(start, ON if self.level else OFF)
        elif self.halves is None:
            poll()
            add_bits(wave, start, self.bits, self.length)
        else:
            self.halves[0].add_to(wave, start, poll)
            self.halves[1].add_to(wave, start + self.halves[0].length, poll)


class _Stretches:
    """Makes each stretch once. All those of one length branch alike."""

    def __init__(self) -> None:
        self._known: dict[object, Stretch] = {}

    def leaf(self, length: int, bits: int) -> Stretch:
        level = bool(bits) if bits in (0, (1 << length) - 1) else None
        return self._known.setdefault((length, bits), Stretch(length, level, bits))

    def joined(self, first: Stretch, second: Stretch) -> Stretch:
        level = first.level if first.level == second.level else None
        stretch = Stretch(first.length + second.length, level, halves=(first, second))
        return self._known.setdefault((first, second), stretch)


class _GateGroup:
    """One gate, or the gates of a loop."""

    def __init__(
        self, gates: Mapping[int, Gate], nodes: list[int], stretches: _Stretches,
        poll: Callable[[], None],
    ):  # fmt: skip
        self.nodes, self._stretches, self._poll = nodes, stretches, poll
        self._feeds = [feed for node in nodes for feed in gates[node].feeds]
        self.sources = sorted({feed.source for feed in self._feeds} - {CONSTANT, *nodes})
        self.state: State = tuple(feed.contents for feed in self._feeds)
        self._known: dict[object, tuple[State, tuple[Stretch, ...]]] = {}

    def run(self, length: int, inputs: Sequence[Stretch]) -> tuple[Stretch, ...]:
        key = self.state, length, *inputs
        if key not in self._known:
            if length <= _LEAF:
                outputs = self._run_leaf(length, inputs)
            else:
                halves = [stretch.halves for stretch in inputs if stretch.halves]
                first = self.run(length // 2, [pair[0] for pair in halves])
                second = self.run(length - length // 2, [pair[1] for pair in halves])
                outputs = tuple(map(self._stretches.joined, first, second))
            self._known[key] = self.state, outputs
        self.state, outputs = self._known[key]
        return outputs

    def _run_leaf(self, length: int, inputs: Sequence[Stretch]) -> tuple[Stretch, ...]:
        """Each pass over the gates gets at least one more slot right."""
        self._poll()
        ones = (1 << length) - 1
        bits = dict.fromkeys([CONSTANT, *self.nodes], 0)
        bits |= {source: one.bits for source, one in zip(self.sources, inputs, strict=True)}

        def arriving(side: int) -> int:
            feed: Feed = self._feeds[side]
            return self.state[side] | (bits[feed.source] ^ ones * feed.negated) << feed.latency

        before = None
        while before != bits:
            before = dict(bits)
            for number, node in enumerate(self.nodes):
                bits[node] = arriving(2 * number) & arriving(2 * number + 1) & ones
        self.state = tuple(arriving(side) >> length for side in range(len(self._feeds)))
        return tuple(self._stretches.leaf(length, bits[node]) for node in self.nodes)


class FreeRun:
    """Runs some gates, which read no others, from generation 0."""

    def __init__(self, gates: Mapping[int, Gate], nodes: set[int], poll: Callable[[], None]):
        stretches = _Stretches()
        self._groups = [
            _GateGroup(gates, group, stretches, poll) for group in in_order(gates, nodes)
        ]

    def state(self) -> tuple[State, ...]:
        return tuple(group.state for group in self._groups)

    def advance(self, slots: int) -> dict[int, Stretch]:
        """What each gate shows meanwhile."""
        shown: dict[int, Stretch] = {}
        for group in self._groups:
            outputs = group.run(slots, [shown[source] for source in group.sources])
            shown.update(zip(group.nodes, outputs, strict=True))
        return shown

    def rings(self, frame: int) -> dict[int, Word]:
        """Run for a frame. The gates that are then as they were repeat a word for ever."""
        before, shown, words = self.state(), self.advance(frame), {CONSTANT: word_of(0, 1)}
        for group, state in zip(self._groups, before, strict=True):
            if group.state == state and all(source in words for source in group.sources):
                words |= {node: _shortest_word(shown[node]) for node in group.nodes}
        return words


def _shortest_word(stretch: Stretch) -> Word:
    bits = stretch.as_bits()
    digits = f"{bits:0{stretch.length}b}"
    return word_of(bits, (2 * digits).index(digits, 1))
