"""A clock of just the period that the user asks for."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice

from lifecircuit.circuit.model import Compiled
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.life.gliders import PERIOD
from lifecircuit.mapping.clock import can_be_exact
from lifecircuit.netlist.nodes import Netlist

MAX_CLOCK = 100_000_000
_CLOCK_TRIES = 4  # layouts for one period
_CLOCK_STRIDE = 0.05  # of the minimum, from a period that was missed to the next that is tried
_SURE_CLOCK = 2  # times the minimum, which no layout misses


def check_clock(netlist: Netlist, clock: int | None) -> None:
    if clock is not None and not netlist.is_sequential:
        raise LifeCircuitError(
            f"`{netlist.name}` has no register or RAM, and so no clock", hint="leave the clock out"
        )
    if clock is not None and clock > MAX_CLOCK:
        raise LifeCircuitError(
            f"a clock of {clock} generations is too slow", hint=f"the maximum is {MAX_CLOCK}"
        )


def with_clock(wanted: int, fastest: Compiled, slowed: Callable[[int, int], Compiled]) -> Compiled:
    """A slower clock takes another layout, whose logic may turn out too slow for it."""
    least, step = fastest.ports.clock or 0, fastest.ports.frame
    if wanted == least:
        return fastest
    if wanted < least:
        raise LifeCircuitError(
            f"a clock of {wanted} generations is too fast for this circuit",
            hint=f"the minimum is {least}",
        )

    def attempt(period: int) -> Compiled | None:
        layouts = (slowed(period // PERIOD, seed) for seed in range(_CLOCK_TRIES))
        return next((each for each in layouts if each.ports.clock == period), None)

    def sure(periods: range) -> Iterator[int]:
        missed = 0
        for period in periods:
            if can_be_exact(period // PERIOD) and abs(period - missed) > _CLOCK_STRIDE * least:
                if period >= _SURE_CLOCK * least or attempt(period):
                    yield period
                missed = period

    if not wanted % step and can_be_exact(wanted // PERIOD) and (found := attempt(wanted)):
        return found
    below = sure(range((wanted - 1) // step * step, least, -step))
    above = sure(range((wanted // step + 1) * step, MAX_CLOCK + 1, step))
    nearest = [next(below, least), *islice(above, 1)]
    raise LifeCircuitError(
        f"a clock of {wanted} generations cannot be built for this circuit",
        hint=f"the nearest that can are {' and '.join(map(str, nearest))}",
    )
