"""The junctions of each block that is searched for."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from lifecircuit.library.blocks import DIVIDER, REGISTER
from lifecircuit.mapping.builder import NetworkBuilder, Signal
from lifecircuit.mapping.clock import PULSE
from lifecircuit.mapping.memory import blocks as memory
from lifecircuit.mapping.network import EXACT_FRAME, Link
from lifecircuit.mapping.serial import blocks as serial
from lifecircuit.mapping.serial.blocks import half_adder

Recipe = Callable[..., Sequence[Signal]]


def _xor(builder: NetworkBuilder, a: Signal, b: Signal) -> tuple[Signal]:
    return half_adder(builder, a, b)[:1]


def _full_adder(builder: NetworkBuilder, a: Signal, b: Signal, c: Signal) -> tuple[Signal, Signal]:
    partial, first = half_adder(builder, a, b)
    total, second = half_adder(builder, partial, c)
    return total, ~builder.both(~first, ~second)


def _multiplexer(
    builder: NetworkBuilder, select: Signal, low: Signal, high: Signal
) -> tuple[Signal]:
    gate = builder.gate(select, high)
    kept = builder.both(low, ~builder.minterm(gate, True, False))
    return (~builder.both(~kept, ~builder.minterm(gate, True, True)),)


def _register(builder: NetworkBuilder, pulse: Signal, level: Signal) -> tuple[Signal]:
    """A multiplexer whose output comes round to it again."""
    sampler, back = builder.gate(pulse, level), builder.later()
    clear, set_ = (builder.minterm(sampler, True, value) for value in (False, True))
    kept = builder.both(~clear, back.framed(EXACT_FRAME, PULSE), Link.CLOSING)
    again, out = builder.split(~builder.both(~set_, ~kept.framed(EXACT_FRAME)).framed(EXACT_FRAME))
    builder.bind(back, again)
    return (out,)


def _divider(builder: NetworkBuilder, pulse: Signal) -> tuple[Signal]:
    """A half adder whose sum comes round to it again."""
    back = builder.later()
    adder = builder.gate(pulse, memory.exact(back, PULSE), Link.CLOSING)
    rise, hold = (memory.exact(builder.minterm(adder, on, not on)) for on in (True, False))
    builder.bind(back, memory.either(builder, rise, hold))
    return (builder.minterm(adder, True, True),)


SERIAL: dict[str, Recipe] = {recipe.__name__: recipe for recipe in serial.RECIPES}
RECIPES: dict[str, Recipe] = {
    "full_adder": _full_adder,
    "half_adder": half_adder,
    "multiplexer": _multiplexer,
    "xor": _xor,
    REGISTER: _register,
    DIVIDER: _divider,
    **{recipe.__name__: recipe for recipe in memory.RECIPES},
    **SERIAL,
}
