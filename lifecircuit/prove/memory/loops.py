"""The loops of a memory and the rings that mark their slots, as the gates show them to be."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from lifecircuit.circuit.arrays import bits_of
from lifecircuit.life.pattern import Cell
from lifecircuit.machine.network import CONSTANT, Feed, Gate, StoredMemory, Watch
from lifecircuit.netlist.nodes import Memory
from lifecircuit.prove.finding import Finding, ProofStopped, unproved

GUN = Feed(CONSTANT, negated=True)
_MOST_GATES = 6  # on one loop

Steps = list[tuple[int, Feed, Feed]]  # each gate, with its feeds from the loop and from aside


def rotated(bits: int, slots: int, lap: int) -> int:
    """A repeating stream, so many slots later."""
    slots %= lap
    return (bits << slots | bits >> lap - slots) & (1 << lap) - 1


@dataclass(frozen=True, slots=True)
class Stop:
    """A gate on a loop. In slot t it shows the bit of place (t - offset) % lap."""

    node: int
    offset: int  # rises along the loop, by less than a lap
    negated: bool
    aside: Feed  # while this is off, the gate shows 0


@dataclass(frozen=True, slots=True, eq=False)
class WordLoop:
    memory: str
    bank: int
    bit: int  # in an array, its number in its bank
    lap: int
    stops: tuple[Stop, ...]
    contents: int  # at generation 0, by place
    place: Cell

    def stream(self, stop: Stop) -> int:
        """What a gate shows in each slot of a lap, until the first write."""
        return rotated(self.contents ^ ((1 << self.lap) - 1) * stop.negated, stop.offset, self.lap)


def find_loops(gates: Mapping[int, Gate], stored: StoredMemory, memory: Memory) -> list[WordLoop]:
    """Also checks that they hold the start values."""
    if stored.frame:
        return _loops_of_array(gates, stored, memory)
    loops = []
    for bank, watches in enumerate(stored.banks):
        first = bank * stored.bank_words
        words = memory.start[first : first + stored.bank_words]
        for bit, watch in enumerate(watches):
            loops.append(_follow(gates, watch, stored.lap, memory, bank, bit))
            wanted = sum((word >> bit & 1) << index for index, word in enumerate(words))
            if wrong := (loops[-1].contents ^ wanted) & (1 << len(words)) - 1:
                raise _wrong_start(memory, first + (wrong & -wrong).bit_length() - 1, bit, watch)
    return loops


def _loops_of_array(
    gates: Mapping[int, Gate], stored: StoredMemory, memory: Memory
) -> list[WordLoop]:
    """Their spare places must hold 0."""
    loops, start = [], bits_of(memory, stored.bank_words, stored.frame)
    places = np.arange(stored.lap)
    for bank, (watches, spread) in enumerate(zip(stored.banks, stored.spreads, strict=True)):
        for number, watch in enumerate(watches):
            loops.append(_follow(gates, watch, stored.lap, memory, bank, number))
            wanted = start[bank % len(start), spread.word(places), spread.bit(number, places)]
            packed = np.packbits(wanted, bitorder="little").tobytes()
            if wrong := loops[-1].contents ^ int.from_bytes(packed, "little"):
                place = wrong.bit_length() - 1
                address = bank % len(start) * stored.bank_words + spread.word(place)
                raise _wrong_start(memory, address, spread.bit(number, place), watch)
    return loops


def _wrong_start(memory: Memory, address: int, bit: int, watch: Watch) -> ProofStopped:
    message = f"`{memory.name}[{address}][{bit}]` has the wrong start value"
    return ProofStopped(Finding("wrong", message, watch.place, memory.span))


def _ways_round(
    gates: Mapping[int, Gate], home: int, node: int, slots: int, depth: int
) -> Iterator[Steps]:
    """The paths from `home` to `node` that take exactly so many slots."""
    feeds = gates[node].feeds if node in gates and depth else ()
    for along, aside in zip(feeds, reversed(feeds), strict=True):
        if along.source == home:
            if along.latency == slots:
                yield [(node, along, aside)]
        elif along.latency <= slots:
            for steps in _ways_round(gates, home, along.source, slots - along.latency, depth - 1):
                yield [*steps, (node, along, aside)]


def _follow(
    gates: Mapping[int, Gate], watch: Watch, lap: int, memory: Memory, bank: int, bit: int
) -> WordLoop:
    home = watch.feed.source
    steps = next(_ways_round(gates, home, home, lap, _MOST_GATES), [])
    if not steps or sum(along.negated for _, along, _ in steps) % 2:
        message = f"a probe of `{memory.name}` is not on a loop of {lap} slots"
        raise unproved(message, watch.place, memory.span)
    offset, negated = watch.slot - watch.feed.latency, watch.feed.negated
    stops, contents = [], 0
    for node, along, aside in steps:
        offset, negated = offset + along.latency, negated != along.negated
        contents |= rotated(along.contents ^ ((1 << along.latency) - 1) * negated, -offset, lap)
        stops.append(Stop(node, offset, negated, aside))
    return WordLoop(memory.name, bank, bit, lap, tuple(stops), contents, watch.place)


def marker_stream(gates: Mapping[int, Gate], watch: Watch, lap: int, memory: Memory) -> int:
    """What a ring shows in each slot of a lap, for ever."""
    node = watch.feed.source
    feeds = gates[node].feeds if node in gates else ()
    for along, aside in zip(feeds, reversed(feeds), strict=True):
        if along.source == node and aside == GUN:
            twice = along.after(along)
            whole = twice if along.negated else along  # a twisted ring repeats after two laps
            if lap % whole.latency == 0:
                return sum(whole.contents << slot for slot in range(0, lap, whole.latency))
    message = f"a marker of `{memory.name}` is not on a ring that keeps step with its loops"
    raise unproved(message, watch.place, memory.span)


def follows_from(feed: Feed, stream: int, lap: int) -> int:
    """The slot from which a feed brings its source's repeating stream: older gliders may not."""
    arriving = rotated(stream ^ ((1 << lap) - 1) * feed.negated, feed.latency, lap)
    expected = sum(arriving << slot for slot in range(0, feed.latency, lap))
    return ((expected ^ feed.contents) & (1 << feed.latency) - 1).bit_length()
