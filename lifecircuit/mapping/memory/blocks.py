"""The pieces of a memory whose inner lanes must be of exact lengths, as recipes for the library.

Routed once and for all, they leave a layout few cycles of framed wires to close.
"""

from __future__ import annotations

from collections.abc import Sequence

from lifecircuit.mapping.builder import NetworkBuilder, Signal
from lifecircuit.mapping.network import EXACT_FRAME, Link

INNER_RING = 4  # slots, in a matcher


def exact(signal: Signal, shift: int = 0) -> Signal:
    return signal.framed(EXACT_FRAME, shift)


def either(builder: NetworkBuilder, one: Signal, other: Signal) -> Signal:
    return ~builder.both(~one, ~other)


def merged(builder: NetworkBuilder, signals: Sequence[Signal], frame: int = 1) -> Signal:
    """The OR of words of one frame. With a frame of 1, the streams may arrive at any time."""
    if len(signals) == 1:
        return signals[0].framed(frame)
    halves = signals[: len(signals) // 2], signals[len(signals) // 2 :]
    return either(builder, *(merged(builder, half, frame) for half in halves)).framed(frame)


def comparator(builder: NetworkBuilder, stream: Signal, level: Signal) -> tuple[Signal]:
    """On in each slot in which its inputs agree."""
    gate = builder.gate(stream, level)
    return (~either(builder, *(exact(builder.minterm(gate, on, not on)) for on in (False, True))),)


def _match(builder: NetworkBuilder, level: Signal, twisted: bool) -> tuple[Signal]:
    back = builder.later()
    kept = builder.both(builder.one, exact(back, INNER_RING), Link.CLOSING)
    again, count = builder.split(exact(kept))
    builder.bind(back, again.flipped(twisted))
    return comparator(builder, exact(count), level)


def matcher(builder: NetworkBuilder, level: Signal) -> tuple[Signal]:
    """A comparator with a short ring of its own."""
    return _match(builder, level, False)


def twisted_matcher(builder: NetworkBuilder, level: Signal) -> tuple[Signal]:
    """The same, but the ring inverts what it holds on each lap."""
    return _match(builder, level, True)


def writer(builder: NetworkBuilder, strobe: Signal, data: Signal, old: Signal) -> tuple[Signal]:
    """A multiplexer that switches for a single slot."""
    sampler = builder.gate(strobe, data)
    clear, set_ = (exact(builder.minterm(sampler, True, on)) for on in (False, True))
    return (either(builder, set_, exact(builder.both(~clear, old))),)


def reader(builder: NetworkBuilder, select: Signal, old: Signal) -> tuple[Signal, ...]:
    """The select leaves by the first output for a 0, and by the second for a 1. Then the loop."""
    onward, tapped = builder.split(old)
    gate = builder.gate(select, exact(tapped))
    return builder.minterm(gate, True, False), builder.minterm(gate, True, True), onward


def port(
    builder: NetworkBuilder, window: Signal, select: Signal, data: Signal, old: Signal
) -> tuple[Signal, ...]:
    """A reader, and then a writer that takes the same select during the window."""
    reading, writing = map(exact, builder.split(select))
    zero, one, onward = reader(builder, reading, old)
    strobe = builder.both(window, writing, Link.SAMPLED)
    return zero, one, *writer(builder, exact(strobe), data, exact(onward))


RECIPES = comparator, matcher, port, reader, twisted_matcher, writer
