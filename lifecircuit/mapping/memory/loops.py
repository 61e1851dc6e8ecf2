"""One memory: its loops, the selects that all bits of a word share, and its readers.

A loop passes its read gates and then its write gates, so a write hides nothing from a reader until
a lap later. Every wire from the rings through a select to a loop numbers its slots by word.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lifecircuit.mapping.builder import NetworkBuilder, Signal
from lifecircuit.mapping.memory import pulses
from lifecircuit.mapping.memory.blocks import exact, merged
from lifecircuit.mapping.network import Link, Stored
from lifecircuit.memory.forms import Plan

Address = tuple[Signal, ...]
_WRITER_SLOTS = 3
# A line makes up for the difference between two selects' ways to a loop. If it can take a whole
# lap, any ways will do; otherwise their trees must have the same shape.
_LONGEST_PORT_LINE, _PLAY = 63, 8
_LATCH_MARGIN = 3  # slots by which the proof's bound on filling a latch may be longer


@dataclass(frozen=True, slots=True)
class Write:
    enable: Signal
    address: Address
    data: Signal


class _Feed(NamedTuple):
    """A select. With an enable, it comes only during the window, and is for writing alone."""

    address: Address
    enable: Signal | None = None


@dataclass(frozen=True, slots=True)
class BitColumn:
    """One bit of every word."""

    reads: Mapping[Address, bool]  # with what each gives at generation 0
    write: Write | None

    @property
    def feeds(self) -> list[_Feed]:
        """The writer's comes first."""
        feeds = [_Feed(address) for address in self.reads]
        if write := self.write:
            enable = None if write.address in self.reads else write.enable
            feeds.insert(0, _Feed(write.address, enable))
        return list(dict.fromkeys(feeds))


class LoopMemory:
    def __init__(self, builder: NetworkBuilder, plan: Plan, columns: Sequence[BitColumn]):
        self._builder, self._plan, self._columns = builder, plan, columns
        self._markers: list[int] = []
        self._selects: dict[tuple[_Feed, int, int], Signal] = {}  # by bank and bit
        self._windows: dict[Signal, Signal] = {}
        # The pulses of each reader, from each bank: for a 0, and for a 1.
        self._rails: dict[tuple[Address, int], list[list[Signal]]] = defaultdict(lambda: [[], []])

    def build(self, window: Signal | None) -> tuple[Stored, dict[tuple[Address, int], Signal]]:
        """A RAM is written during `window`. Also returns what each address reads of each bit."""
        builder, plan = self._builder, self._plan
        for enable in dict.fromkeys(c.write.enable for c in self._columns if c.write):
            assert window is not None
            always = enable == builder.one
            self._windows[enable] = window if always else builder.both(window, enable, Link.SAMPLED)
        self._make_selects()
        bits = range(len(self._columns))
        lines = tuple(tuple(self._loop(bank, bit) for bit in bits) for bank in range(plan.banks))
        values = {key: self._latch(*key, rails) for key, rails in self._rails.items()}
        return Stored(plan.lap, plan.bank_words, lines, tuple(self._markers)), values

    def _make_selects(self) -> None:
        builder, plan = self._builder, self._plan
        users = [column.feeds for column in self._columns]
        feeds = dict.fromkeys(feed for used in users for feed in used)
        roots: dict[Address, list[Signal]] = {}
        for address in dict.fromkeys(feed.address for feed in feeds):
            halves = [1 << bit for bit in range(plan.index_bits)]
            pulse, markers = pulses.select(builder, halves, address)
            self._markers += markers
            roots[address] = pulses.by_bank(builder, pulse, address[plan.index_bits :], plan.banks)
        free = max(map(len, users)) == 1 or plan.lap + _PLAY <= _LONGEST_PORT_LINE
        for feed in feeds:
            wanted = [feed in used for used in users]
            for bank, root in enumerate(roots[feed.address]):
                if feed.enable:
                    root = exact(builder.both(self._windows[feed.enable], root, Link.SAMPLED))
                copies = [root] * len(wanted) if free else pulses.fan_out(builder, root, wanted)
                self._selects |= {(feed, bank, bit): c for bit, c in enumerate(copies) if c}

    def _loop(self, bank: int, bit: int) -> int:
        """Returns its delay line, which lies between the write and the read gates."""
        builder, plan, column = self._builder, self._plan, self._columns[bit]
        feeds, nodes = column.feeds, builder.network.nodes
        words = plan.memory.start[bank * plan.bank_words :][: plan.bank_words]
        bits = (*(bool(word >> bit & 1) for word in words), *[False] * (plan.lap - len(words)))
        selects = [self._selects[feed, bank, bit] for feed in feeds]
        selects[1:] = [
            builder.delay(select.framed(plan.lap), min(plan.lap + _PLAY, _LONGEST_PORT_LINE))
            for select in selects[1:]
        ]
        back, slots = builder.later(), plan.lap - len(column.reads)
        onward = exact(back, plan.lap)
        for feed, select in reversed([*zip(feeds, selects, strict=True)][bool(column.write) :]):
            onward = self._read(builder.block("reader", [select, onward]), feed.address, bit)
        if column.write:
            onward = self._write(column.write, bit, selects[0], onward)
            slots -= _WRITER_SLOTS
        builder.bind(back, builder.delay(onward, slots))
        closing = builder.network.wires[nodes[-2 if column.write else -1].inputs[-1]]
        closing.link, closing.start = Link.CLOSING, bits
        return len(nodes) - 1

    def _read(self, node: int, address: Address, bit: int) -> Signal:
        """Take the rails of a reader or a port, and return the loop as it goes on."""
        for side, rail in enumerate(self._rails[address, bit]):
            rail.append(self._builder.output_of(node, side))
        return exact(self._builder.output_of(node, 2))

    def _write(self, write: Write, bit: int, select: Signal, old: Signal) -> Signal:
        """A word counts as new once its write has begun. Readers see it a lap after that."""
        builder, lap = self._builder, self._plan.lap
        reads = write.address in self._columns[bit].reads
        if reads:
            node = builder.block("port", [self._windows[write.enable]])
            builder.connect(select, node, Link.SHARED)
            detours = {(0, 0): (lap, 0), (0, 1): (lap, 0), (0, 2): (0, -lap)}
        else:
            node, detours = builder.block("writer", [select]), {(0, 0): (0, -lap)}
        builder.network.nodes[node].detours = detours
        builder.connect(write.data, node, Link.SAMPLED)
        builder.connect(old, node)
        return self._read(node, write.address, bit) if reads else exact(builder.output_of(node))

    def _latch(self, address: Address, bit: int, rails: list[list[Signal]]) -> Signal:
        """One rail has a glider in each lap, which sets or clears the latch."""
        builder = self._builder
        latch = builder.block("latch", [merged(builder, rail) for rail in rails])
        node = builder.network.nodes[latch]
        node.start = self._columns[bit].reads[address]
        node.detours = {(pin, 0): (0, self._plan.lap + _LATCH_MARGIN) for pin in range(2)}
        return builder.output_of(latch)
