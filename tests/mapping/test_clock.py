"""The length of the clock's ring, and how often it is divided."""

from itertools import pairwise

import pytest

from lifecircuit.mapping.clock import LONGEST_RING, can_be_exact, dividers_for, ring_for


@pytest.mark.parametrize("nodes", [10, 10_000])
def test_a_slower_clock_is_exact_if_its_odd_part_is_small(nodes):
    periods = [odd << power for odd in range(9, LONGEST_RING, 2) for power in range(14)]
    for asked in periods:
        dividers = dividers_for(asked, True, 1, nodes)
        assert ring_for(asked, dividers) << dividers == asked
        assert ring_for(asked, dividers) <= LONGEST_RING


def test_such_periods_lie_close_together():
    exact = [*filter(can_be_exact, range(LONGEST_RING, 100_000))]
    assert all(longer <= 1.006 * period for period, longer in pairwise(exact))


def test_slow_logic_gets_dividers_instead_of_an_endless_ring():
    periods = range(100, 10**6, 997)
    assert all(ring_for(n, dividers_for(n, False, 1, 10**5)) <= LONGEST_RING for n in periods)


def test_only_a_small_design_trades_fine_steps_of_the_period_for_room():
    assert dividers_for(200, False, 1, 50_000) == 0 < dividers_for(200, False, 1, 20)
    assert dividers_for(200, False, 32, 50_000) > 0  # its period goes in frames anyway
