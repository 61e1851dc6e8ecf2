"""The pieces of a memory whose inner lanes must be of exact lengths, as recipes for the library.

Routed once and for all, they leave a layout few cycles of framed wires to close.
"""

from __future__ import annotations

from lifecircuit.mapping.builder import NetworkBuilder, Signal
from lifecircuit.mapping.clock import PULSE
from lifecircuit.mapping.network import EXACT_FRAME, Link


def exact(signal: Signal, shift: int = 0) -> Signal:
    return signal.framed(EXACT_FRAME, shift)


def either(builder: NetworkBuilder, one: Signal, other: Signal) -> Signal:
    return ~builder.both(~one, ~other)


def comparator(builder: NetworkBuilder, stream: Signal, level: Signal) -> tuple[Signal]:
    """On in each slot in which its inputs agree."""
    gate = builder.gate(stream, level)
    return (~either(builder, *(exact(builder.minterm(gate, on, not on)) for on in (False, True))),)


def writer(builder: NetworkBuilder, strobe: Signal, data: Signal, old: Signal) -> tuple[Signal]:
    """A multiplexer that switches for a single slot."""
    sampler = builder.gate(strobe, data)
    clear, set_ = (exact(builder.minterm(sampler, True, on)) for on in (False, True))
    return (either(builder, set_, exact(builder.both(~clear, old))),)


def widener(builder: NetworkBuilder, pulse: Signal) -> tuple[Signal]:
    """Makes one glider into enough to fill a latch. Each stage adds a later copy."""
    for stage in range((PULSE - 1).bit_length()):
        prompt, delayed = builder.split(pulse)
        pulse = either(builder, exact(prompt), exact(delayed, 1 << stage))
    return (pulse,)


def latch(builder: NetworkBuilder, clear: Signal, set_: Signal) -> tuple[Signal]:
    """A register's loop, without the gate that samples a level."""
    back = builder.later()
    kept = builder.both(~clear, exact(back, PULSE), Link.CLOSING)
    again, out = builder.split(exact(either(builder, set_, exact(kept))))
    builder.bind(back, again)
    return (out,)
