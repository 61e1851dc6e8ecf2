"""One memory: its loops, the selects that all bits of a word share, and its readers.

A loop passes its read gates and then its write gates, so a write hides nothing from a reader until
a lap later. Every wire from the rings through a select to a loop numbers its slots by word.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lifecircuit.mapping.builder import NetworkBuilder, Signal
from lifecircuit.mapping.clock import PULSE
from lifecircuit.mapping.memory import pulses
from lifecircuit.mapping.memory.blocks import exact
from lifecircuit.mapping.network import Link, Role, Stored
from lifecircuit.memory.forms import Plan

Address = tuple[Signal, ...]
_WRITER_SLOTS = 3
# A line makes up for the difference between two selects' ways to a loop. If it can take a whole
# lap, any ways will do; otherwise their trees must have the same shape.
_LONGEST_PORT_LINE, _PLAY = 63, 8
_LATCH_MARGIN = 2  # slots by which the proof's bound on filling a latch may be longer


@dataclass(frozen=True, slots=True)
class Write:
    enable: Signal
    address: Address
    data: Signal


@dataclass(frozen=True, slots=True)
class Column:
    """One bit of every word."""

    reads: Mapping[Address, bool]  # with what each gives at generation 0
    write: Write | None

    @property
    def addresses(self) -> list[Address]:
        return list(dict.fromkeys([*([self.write.address] if self.write else []), *self.reads]))


class LoopMemory:
    def __init__(self, builder: NetworkBuilder, plan: Plan, columns: Sequence[Column]):
        self._builder, self._plan, self._columns = builder, plan, columns
        self._markers: list[int] = []
        self._selects: dict[tuple[Address, int, int], Signal] = {}  # by bank and bit
        self._windows: dict[Signal, Signal] = {}
        # The pulses of each reader, from each bank: for a 0, and for a 1.
        self._rails: dict[tuple[Address, int], list[list[Signal]]] = defaultdict(lambda: [[], []])

    def build(self, window: Signal | None) -> tuple[Stored, dict[tuple[Address, int], Signal]]:
        """A RAM is written during `window`. Also returns what each address reads of each bit."""
        builder, plan = self._builder, self._plan
        self._make_selects()
        for enable in dict.fromkeys(c.write.enable for c in self._columns if c.write):
            assert window is not None
            always = enable == builder.one
            self._windows[enable] = window if always else builder.both(window, enable, Link.SAMPLED)
        bits = range(len(self._columns))
        lines = tuple(tuple(self._loop(bank, bit) for bit in bits) for bank in range(plan.banks))
        values = {key: self._reader(*key, rails) for key, rails in self._rails.items()}
        return Stored(plan.lap, plan.bank_words, lines, tuple(self._markers)), values

    def _make_selects(self) -> None:
        builder, plan = self._builder, self._plan
        users = [column.addresses for column in self._columns]
        addresses = dict.fromkeys(address for used in users for address in used)
        for address in addresses:
            index = (*address, *[~builder.one] * plan.index_bits)[: plan.index_bits]
            pulse, markers = pulses.select(builder, index)
            self._markers += markers
            wanted = [address in used for used in users]
            banks = pulses.by_bank(builder, pulse, address[plan.index_bits :], plan.banks)
            for bank, root in enumerate(banks):
                free = len(addresses) == 1 or plan.lap + _PLAY <= _LONGEST_PORT_LINE
                copies = [root] * len(wanted) if free else pulses.fan_out(builder, root, wanted)
                self._selects |= {(address, bank, bit): c for bit, c in enumerate(copies) if c}

    def _loop(self, bank: int, bit: int) -> int:
        """Returns its delay line, which lies between the write and the read gates."""
        builder, plan, column = self._builder, self._plan, self._columns[bit]
        selects = {address: self._selects[address, bank, bit] for address in column.addresses}
        for address in column.addresses[1:]:
            select = selects[address].framed(plan.lap)
            selects[address] = builder.delay(select, min(plan.lap + _PLAY, _LONGEST_PORT_LINE))
        back, slots = builder.later(), plan.lap - len(column.reads)
        arriving = exact(back, 0 if column.reads else plan.lap)
        if write := column.write:
            select = selects[write.address]
            if write.address in column.reads:
                selects[write.address], select = map(exact, builder.split(select))
            strobe = builder.both(self._windows[write.enable], select, Link.SAMPLED)
            writer = builder.node(Role.BLOCK)
            node = builder.network.nodes[writer]
            node.block, node.lasting = "writer", -plan.lap  # a word is new once its write has begun
            builder.connect(exact(strobe), writer)
            builder.connect(write.data, writer, Link.SAMPLED)
            closing = builder.connect(arriving, writer, Link.CLOSING)
            onward = builder.delay(exact(builder.output_of(writer)), slots - _WRITER_SLOTS)
        else:
            onward, closing = builder.delay(arriving, slots), len(builder.network.wires) - 1
            builder.network.wires[closing].link = Link.CLOSING
        line, onward = len(builder.network.nodes) - 1, exact(onward, plan.lap)
        for address in reversed(column.addresses):
            if address in column.reads:
                onward, tapped = map(exact, builder.split(onward))
                builder.network.nodes[-1].wakes = True
                gate = builder.gate(selects[address], tapped)
                for on, rail in enumerate(self._rails[address, bit]):
                    rail.append(builder.minterm(gate, True, bool(on)))
        builder.bind(back, onward)
        words = plan.memory.start[bank * plan.bank_words :][: plan.bank_words]
        bits = [bool(word >> bit & 1) for word in words]
        builder.network.wires[closing].start = (*bits, *[False] * (plan.lap - len(bits)))
        return line

    def _reader(self, address: Address, bit: int, rails: list[list[Signal]]) -> Signal:
        """One rail has a glider in each lap. Widened, that sets or clears a whole latch at once."""
        builder = self._builder
        clear, set_ = (
            builder.output_of(builder.block("widener", [pulses.any_of(builder, rail)]))
            for rail in rails
        )
        value = pulses.latch(builder, clear, set_, self._columns[bit].reads[address])
        builder.network.nodes[-1].lasting = self._plan.lap + PULSE + _LATCH_MARGIN
        return value
