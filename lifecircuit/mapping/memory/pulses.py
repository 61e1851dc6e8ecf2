"""Streams whose timing matters to the slot: selects, windows and their fan-out."""

from __future__ import annotations

from collections.abc import Sequence

from lifecircuit.mapping.builder import NetworkBuilder, Signal
from lifecircuit.mapping.memory.blocks import either, exact
from lifecircuit.mapping.network import Link, Role

_SHORTEST_RING = 8


def any_of(builder: NetworkBuilder, signals: Sequence[Signal]) -> Signal:
    """The OR of streams that may arrive at any time."""
    if len(signals) == 1:
        return signals[0].framed(1)
    half = len(signals) // 2
    return either(builder, any_of(builder, signals[:half]), any_of(builder, signals[half:]))


def latch(builder: NetworkBuilder, clear: Signal, set_: Signal, start: bool = False) -> Signal:
    node = builder.block("latch", [clear, set_])
    builder.network.nodes[node].role, builder.network.nodes[node].start = Role.REGISTER, start
    return builder.output_of(node)


def window(
    builder: NetworkBuilder, pulse: Signal, slots: int, passes_on: bool
) -> tuple[Signal, Signal | None]:
    """On for exactly so many slots from a pulse; and, if wanted, the pulse that ends it."""
    opens, onward = map(exact, builder.split(pulse))
    closes, after = exact(builder.delay(onward, slots), slots), None
    if passes_on:
        closes, after = builder.split(closes)
        closes = exact(closes)
    return latch(builder, closes, opens), after


def ring(builder: NetworkBuilder, contents: Sequence[bool]) -> tuple[Signal, int]:
    """A stream that repeats `contents`, and the delay line on its loop."""
    back = builder.later()
    again, out = builder.split(exact(back, len(contents)), Link.CLOSING)
    builder.network.wires[-1].start = tuple(contents)
    builder.network.nodes[-1].wakes = True
    builder.bind(back, builder.delay(exact(again), len(contents) - 1))
    return exact(out), len(builder.network.nodes) - 1


def select(builder: NetworkBuilder, index: Sequence[Signal]) -> tuple[Signal, list[int]]:
    """On in the slot of each lap whose number is `index`. A ring counts out each bit of it."""
    matches, markers = [], []
    for bit, level in enumerate(index):
        length = max(2 << bit, _SHORTEST_RING)
        count, marker = ring(builder, [bool(slot >> bit & 1) for slot in range(length)])
        matches.append(exact(builder.output_of(builder.block("comparator", [count, level]))))
        markers.append(marker)
    while len(matches) > 1:
        matches = [*matches[2:], exact(builder.both(matches[0], matches[1]))]
    return matches[0], markers


def by_bank(
    builder: NetworkBuilder, pulse: Signal, address: Sequence[Signal], banks: int
) -> list[Signal]:
    """Steer a select to the bank that the rest of its address names."""
    if not address:
        return [pulse]
    gate, half = builder.gate(pulse, address[-1]), 1 << len(address) - 1
    found = []
    for on, count in ((False, min(banks, half)), (True, banks - half)):
        if count > 0:
            found += by_bank(builder, exact(builder.minterm(gate, True, on)), address[:-1], count)
    return found


def fan_out(builder: NetworkBuilder, pulse: Signal, wanted: Sequence[bool]) -> list[Signal | None]:
    """Copies from a tree of a fixed shape, so that several selects take like ways to each loop."""
    if not any(wanted):
        return [None] * len(wanted)
    if len(wanted) == 1:
        return [pulse]
    low, high = wanted[: len(wanted) // 2], wanted[len(wanted) // 2 :]
    one, other = map(exact, builder.split(pulse)) if any(low) and any(high) else (pulse, pulse)
    return fan_out(builder, one, low) + fan_out(builder, other, high)
