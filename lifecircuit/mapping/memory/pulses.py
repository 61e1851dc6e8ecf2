"""Streams whose timing matters to the slot: selects, windows and their fan-out."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, repeat

from lifecircuit.mapping.builder import NetworkBuilder, Signal
from lifecircuit.mapping.memory.blocks import INNER_RING, exact
from lifecircuit.mapping.network import Link, Role


def window(
    builder: NetworkBuilder, lap: int, pulse: Signal, passes_on: bool
) -> tuple[Signal, Signal | None]:
    """On for exactly one lap from a pulse; and, if wanted, the pulse that ends it."""
    opens, onward = map(exact, builder.split(pulse))
    closes, after = exact(builder.delay(onward, lap), lap), None
    if passes_on:
        closes, after = builder.split(closes)
        closes = exact(closes)
    latch = builder.block("latch", [closes, opens])
    builder.network.nodes[latch].role = Role.REGISTER  # it is timed from the fronts of its pulses
    return builder.output_of(latch), after


def _matches(builder: NetworkBuilder, half: int, level: Signal) -> tuple[Signal, int]:
    """On where a level agrees with a count that changes every `half` slots; and its ring's node.

    A twisted ring inverts what it holds on each lap, so it need only be half as long.
    """
    nodes = builder.network.nodes
    counted = tuple(slot >= half for slot in range(2 * half))
    if half <= INNER_RING:
        marker = builder.block("twisted_matcher" if half == INNER_RING else "matcher", [level])
        nodes[marker].holds, nodes[marker].wakes = counted, True
        return exact(builder.output_of(marker)), marker
    back = builder.later()
    again, count = builder.split(exact(~back, half), Link.CLOSING)
    builder.network.wires[-1].start, nodes[-1].wakes = counted, True
    builder.bind(back, builder.delay(exact(again), half - 1))
    marker = len(nodes) - 1
    return exact(builder.output_of(builder.block("comparator", [exact(count), level]))), marker


def select(
    builder: NetworkBuilder, halves: Sequence[int], address: Sequence[Signal]
) -> tuple[Signal, list[int]]:
    """On in the slots that the lowest bits of an address name. A ring counts out each of those."""
    levels = chain(address, repeat(~builder.one))
    found = [_matches(builder, *pair) for pair in zip(halves, levels, strict=False)]
    matches = [match for match, _ in found]
    while len(matches) > 1:
        matches = [*matches[2:], exact(builder.both(matches[0], matches[1]))]
    return matches[0], [marker for _, marker in found]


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
