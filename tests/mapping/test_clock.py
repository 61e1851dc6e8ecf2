"""The lengths of the clock's loops, and what they hold."""

from itertools import pairwise

import pytest

from lifecircuit.mapping.clock import (
    LONGEST_RING,
    can_be_exact,
    dividers_for,
    is_pulse,
    loop_contents,
    ring_for,
)


def built(needed, asked):
    dividers = dividers_for(needed, asked)
    return ring_for(max(needed, asked), dividers) << dividers


@pytest.mark.parametrize("needed", [10, 70, 3000])
def test_a_slower_clock_is_exact_if_its_odd_part_is_small(needed):
    periods = [odd << power for odd in range(1, LONGEST_RING, 2) for power in range(14)]
    assert [asked for asked in periods if asked >= needed and built(needed, asked) != asked] == []


def test_such_periods_lie_close_together():
    exact = [*filter(can_be_exact, range(LONGEST_RING, 100_000))]
    assert all(longer <= 1.006 * period for period, longer in pairwise(exact))


def test_slow_logic_gets_dividers_instead_of_an_endless_ring():
    assert dividers_for(100) == 0
    assert all(ring_for(n, dividers_for(n)) <= LONGEST_RING for n in range(100, 10**6, 997))


def test_each_divider_holds_what_its_half_adder_sent_a_lap_before():
    ring, launch = 24, -7
    pulse, *loops = (loop_contents(number, ring, launch) for number in range(4))
    for slot in range(-300, 300):
        carry = pulse(slot)
        for brings in loops:
            assert brings(slot + ring) == (carry != brings(slot))
            carry = carry and brings(slot)
        assert carry == is_pulse(slot - launch, 8 * ring)
