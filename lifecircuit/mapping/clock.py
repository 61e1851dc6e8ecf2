"""The clock: a pulse that circles a ring, of which each divider lets every second one through."""

from __future__ import annotations

from math import gcd, lcm

from lifecircuit.circuit.model import Owner
from lifecircuit.library.blocks import DIVIDER
from lifecircuit.mapping.builder import NetworkBuilder, Signal
from lifecircuit.mapping.network import EXACT_FRAME, Clock, Link

PULSE = 4  # slots: as long as the loop of a register, all of which it writes
LONGEST_RING = 400
_SHORTEST_RING = 2 * PULSE
_NODE_SLOTS, _DIVIDER_SLOTS = 6, 20  # of a ring, that take as much room as a node and a divider


def ring_for(period: int, dividers: int, frame: int = 1) -> int:
    """The shortest ring for at least this period, and a whole number of frames."""
    ring = max(-(-period >> dividers), _SHORTEST_RING)
    return ring + -ring % (frame // gcd(frame, 1 << dividers))


def dividers_for(period: int, is_exact: bool, frame: int, nodes: int) -> int:
    """Each halves the ring, but also doubles the steps in which the period can follow the layout.

    The choice has the best score for a design of so many nodes.
    """

    def score(dividers: int) -> tuple[bool, bool, float]:
        ring = ring_for(period, dividers, frame)
        slots = ring << dividers if is_exact else period + lcm(frame, 1 << dividers) / 2
        area = _NODE_SLOTS * nodes + ring + _DIVIDER_SLOTS * dividers
        return is_exact and slots > period, ring > LONGEST_RING, area**2 * slots

    return min(range(max(period // _SHORTEST_RING, 1).bit_length()), key=score)


def can_be_exact(period: int) -> bool:
    return period // (period & -period) <= LONGEST_RING


def build_clock(builder: NetworkBuilder, period: int, dividers: int) -> Signal:
    builder.name, builder.span, builder.owner = "clock", None, Owner("clock", "clock")
    network, ring, back = builder.network, ring_for(period, dividers), builder.later()
    again, pulse = builder.split(back.framed(EXACT_FRAME, ring), Link.CLOSING)
    closing = len(network.wires) - 1
    builder.bind(back, builder.delay(again.framed(EXACT_FRAME), ring - 1))
    line = len(network.nodes) - 1
    for _ in range(dividers):
        pulse = builder.output_of(builder.block(DIVIDER, [pulse.framed(EXACT_FRAME)]))
    assert pulse.net.pin is not None
    counters = range(line + 1, len(network.nodes))
    network.clock = Clock(*pulse.net.pin, ring, closing, line, tuple(counters))
    return pulse


def is_pulse(slot: int, period: int) -> bool:
    return slot % period < PULSE
