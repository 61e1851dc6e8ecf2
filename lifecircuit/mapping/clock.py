"""The clock: a pulse that circles a ring, of which each divider lets every second one through."""

from __future__ import annotations

from collections.abc import Callable
from math import gcd, log2

from lifecircuit.circuit.model import Owner
from lifecircuit.mapping.builder import NetworkBuilder, Signal
from lifecircuit.mapping.network import EXACT_FRAME, Clock, ClockLoop, Link

PULSE = 4  # slots: as long as the loop of a register, all of which it writes
LONGEST_RING = 400
_SHORTEST_RING, _SHORTEST_DIVIDED = 8, 24
_USUAL_RING = 128  # at most, where there are dividers and no period is asked for
_SMALL_RING = 48  # for a clock far slower than the logic
_RING_PARTS, _DIVIDER_PARTS = 1, 4  # the least slots that a loop takes outside its delay line


def ring_for(period: int, dividers: int, frame: int = 1) -> int:
    """The shortest ring for at least this period, and a whole number of frames."""
    ring = max(-(-period >> dividers), _SHORTEST_DIVIDED if dividers else _SHORTEST_RING)
    return ring + -ring % (frame // gcd(frame, 1 << dividers))


def dividers_for(needed: int, asked: int = 0) -> int:
    """One ring is cheapest for a short period. A long one is large, and in the way of wires."""
    period = asked or needed
    if period <= max(2 * needed, _USUAL_RING):
        usual = ((period - 1) // _USUAL_RING).bit_length() if period > LONGEST_RING else 0
    else:
        usual = max(round(log2(period / _SMALL_RING)), 0)
    return min(usual, _halvings(asked)) if asked else usual


def can_be_exact(period: int) -> bool:
    return period >> _halvings(period) <= LONGEST_RING


def _halvings(period: int) -> int:
    return (period & -period).bit_length() - 1


def build_clock(builder: NetworkBuilder, period: int, dividers: int) -> Signal:
    builder.name, builder.span, builder.owner = "clock", None, Owner("clock", "clock")
    network, ring, loops = builder.network, ring_for(period, dividers), []

    def close(back: Signal, closing: int, signal: Signal, parts: int) -> None:
        builder.bind(back, builder.delay(signal.framed(EXACT_FRAME), ring - parts))
        loops.append(ClockLoop(closing, len(network.nodes) - 1))

    back = builder.later()
    again, pulse = builder.split(back.framed(EXACT_FRAME, ring), Link.CLOSING)
    close(back, len(network.wires) - 1, again, _RING_PARTS)
    for _ in range(dividers):  # a half adder on a loop
        back = builder.later()
        adder = builder.gate(
            pulse.framed(EXACT_FRAME), back.framed(EXACT_FRAME, ring), Link.CLOSING
        )
        closing = len(network.wires) - 1
        rise, hold = (builder.minterm(adder, x, not x).framed(EXACT_FRAME) for x in (True, False))
        close(back, closing, ~builder.both(~rise, ~hold), _DIVIDER_PARTS)
        pulse = builder.minterm(adder, True, True)
    assert pulse.net.pin is not None
    network.clock = Clock(pulse.net.pin[0], 2 if dividers else 1, ring, tuple(loops))
    return pulse


def is_pulse(slot: int, period: int) -> bool:
    return slot % period < PULSE


def loop_contents(number: int, ring: int, launch: int) -> Callable[[int], bool]:
    """What the closing wire of a loop brings, if a pulse leaves the clock in slot `launch`.

    The dividers count the laps in binary, and pass a pulse when they are all full.
    """

    def brings(slot: int) -> bool:
        count = (slot - launch) // ring - 1
        return is_pulse(slot - launch, ring) and (not number or bool(count >> number - 1 & 1))

    return brings
