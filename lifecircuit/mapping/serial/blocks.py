"""The blocks that work on words, as recipes for the library. All their wires are of exact lengths.

A marker is on in one slot of each frame: `first` in that of bit 0, and `last` in the top one.
"""

from __future__ import annotations

from lifecircuit.library.blocks import GATED_LATCH, LATCH
from lifecircuit.mapping.builder import NetworkBuilder, Signal
from lifecircuit.mapping.memory.blocks import comparator, either, exact


def half_adder(builder: NetworkBuilder, a: Signal, b: Signal) -> tuple[Signal, Signal]:
    gate = builder.gate(a, b)
    one, other = builder.minterm(gate, True, False), builder.minterm(gate, False, True)
    return either(builder, one, other), builder.minterm(gate, True, True)


def _chain(builder: NetworkBuilder, keep: Signal, set_: Signal, clear: Signal) -> Signal:
    return builder.output_of(builder.block(GATED_LATCH, [keep, set_, clear]))


def _sum(
    builder: NetworkBuilder, gate: int, clear: Signal, set_: Signal | None = None
) -> tuple[Signal]:
    """Of the two words that meet at a junction."""
    generates, kills = builder.minterm(gate, True, True), builder.minterm(gate, False, False)
    sets = generates if set_ is None else either(builder, generates, set_)
    carry = exact(_chain(builder, ~kills, sets, clear), 1)
    return (~comparator(builder, builder.both(~generates, ~kills), carry)[0],)


def serial_adder(builder: NetworkBuilder, last: Signal, a: Signal, b: Signal) -> tuple[Signal]:
    """The carry is 0 in the slot after `last`."""
    return _sum(builder, builder.gate(a, b), last)


def serial_carry_adder(
    builder: NetworkBuilder, last: Signal, a: Signal, b: Signal, carry_in: Signal
) -> tuple[Signal]:
    """The carry is `carry_in` in the slot after `last`."""
    gate, ends = builder.gate(a, b), builder.gate(last, carry_in)
    return _sum(
        builder, gate, builder.minterm(ends, True, False), builder.minterm(ends, True, True)
    )


def serial_full_adder(
    builder: NetworkBuilder, last: Signal, a: Signal, b: Signal, carry_in: Signal
) -> tuple[Signal, Signal]:
    """The same sum, and the carry out of each slot."""
    differs, generates = half_adder(builder, a, b)
    ends = builder.gate(last, carry_in)
    clear, set_ = (builder.minterm(ends, True, on) for on in (False, True))
    carry = exact(_chain(builder, differs, either(builder, generates, set_), clear), 1)
    total, passes = half_adder(builder, differs, carry)
    return total, either(builder, generates, passes)


def serial_comparator(
    builder: NetworkBuilder, first: Signal, a: Signal, b: Signal
) -> tuple[Signal]:
    """Whether a < b, in the bits from `first` up to this one."""
    gate = builder.gate(a, b)
    less, more = builder.minterm(gate, False, True), builder.minterm(gate, True, False)
    return (_chain(builder, ~first, less, more),)


def _sampled(builder: NetworkBuilder, junction: int) -> Signal:
    pulses = [builder.minterm(junction, True, on) for on in (False, True)]
    return builder.output_of(builder.block(LATCH, pulses))


def sampler(builder: NetworkBuilder, gate: Signal, word: Signal) -> tuple[Signal]:
    """The word while the gate is on, and otherwise what it last showed."""
    return (_sampled(builder, builder.gate(gate, word)),)


def packer(
    builder: NetworkBuilder, marker: Signal, word: Signal, level: Signal
) -> tuple[Signal, Signal]:
    """The marker, and the word with the level put in the marker's slot."""
    return marker, either(builder, word, builder.both(marker, level))


def unpacker(builder: NetworkBuilder, marker: Signal, word: Signal) -> tuple[Signal, ...]:
    """The marker, the word without the bit in the marker's slot, and that bit as a level."""
    junction = builder.gate(marker, word)
    return marker, builder.minterm(junction, False, True), _sampled(builder, junction)


def multiplier(
    builder: NetworkBuilder, last: Signal, word: Signal, total: Signal, level: Signal
) -> tuple[Signal, ...]:
    """The marker, the word without its top bit, and the total plus the word if the level is on."""
    adder = builder.block("serial_adder", [last, total, builder.both(word, level)])
    return last, builder.both(word, ~last), builder.output_of(adder)


RECIPES = (
    serial_adder,
    serial_carry_adder,
    serial_full_adder,
    serial_comparator,
    sampler,
    packer,
    unpacker,
    multiplier,
)
# The first outputs of these pass along a row. The next block reads each so many slots late.
ROW_SHIFTS = {"packer": (1, 0), "unpacker": (1, 0), "multiplier": (0, 1, 0)}
