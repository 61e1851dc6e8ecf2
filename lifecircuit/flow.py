"""The compiler's stages in order: prepare, optimise, map, lay out and emit."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from lifecircuit.circuit.model import Compiled
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.life.gliders import PERIOD
from lifecircuit.mapping.clock import can_be_exact
from lifecircuit.mapping.edges import OpenMapper, check_streams, is_timed
from lifecircuit.mapping.prepare import check_size, choose_forms, prepare
from lifecircuit.memory.plan import check_memories, warn_of_fall_backs
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.optimise.synthesis import synthesise
from lifecircuit.options import Effort, Options, Progress, no_progress

MAX_CLOCK = 100_000_000
_CLOCK_TRIES = 4  # layouts for one period
_CLOCK_STRIDE = 0.05  # of the minimum, from a period that was missed to the next that is tried
_SURE_CLOCK = 2  # times the minimum, which no layout misses
_log = logging.getLogger(__name__)


def lay_out(netlist: Netlist, options: Options, progress: Progress = no_progress) -> Compiled:
    """Compile a netlist. Every input is 0, and the pattern is already settled."""
    check_memories(netlist)
    _check_clock(netlist, options.clock)
    check_streams(netlist, options.streams)
    if is_timed(netlist, options.streams):  # a serial word takes many slots
        options = replace(options, form="parallel")
    prepared = prepare(netlist, options)
    warn_of_fall_backs(prepared.plans)
    check_size(prepared)
    prepared = choose_forms(prepared, options)
    _log.info(f"words: {prepared.serial.summary() if prepared.serial else 'parallel'}")

    from lifecircuit.layout.resynthesis import shorten_wires
    from lifecircuit.layout.search import Search

    # Each effort begins with just the work of the one below, so it cannot end with less.
    efforts: list[Effort] = ["normal", "high"] if options.effort == "high" else ["normal"]
    mappers = []
    for effort in efforts:
        progress("optimising", 0, 0)
        aig = synthesise(prepared.logic(), replace(options, effort=effort), progress)
        _log.info(f"optimised: {len(aig.ands):,} ANDs")
        mappers.append(shorten_wires(OpenMapper(netlist, prepared, aig, options), progress))
    fastest = Search(mappers, options, progress).best()
    if options.clock is None:
        return fastest

    def slowed(slots: int, more_seed: int) -> Compiled:
        return Search(
            mappers, replace(options, seed=options.seed + more_seed), progress, slots
        ).best()

    return _with_clock(options.clock, fastest, slowed)


def _with_clock(wanted: int, fastest: Compiled, slowed: Callable[[int, int], Compiled]) -> Compiled:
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


def _check_clock(netlist: Netlist, clock: int | None) -> None:
    if clock is not None and not netlist.is_sequential:
        raise LifeCircuitError(
            f"`{netlist.name}` has no register or RAM, and so no clock", hint="leave the clock out"
        )
    if clock is not None and clock > MAX_CLOCK:
        raise LifeCircuitError(
            f"a clock of {clock} generations is too slow", hint=f"the maximum is {MAX_CLOCK}"
        )
