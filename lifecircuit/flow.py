"""The compiler's stages in order: prepare, optimise, map, lay out and emit."""

from __future__ import annotations

import logging
from dataclasses import replace

from lifecircuit.circuit.model import Compiled
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.life.gliders import PERIOD
from lifecircuit.mapping.cover import Mapper
from lifecircuit.mapping.prepare import check_size, choose_forms, prepare
from lifecircuit.memory.plan import warn_of_fall_backs
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.optimise.synthesis import synthesise
from lifecircuit.options import Effort, Options, Progress, no_progress

MAX_CLOCK = 100_000_000
_log = logging.getLogger(__name__)


def lay_out(netlist: Netlist, options: Options, progress: Progress = no_progress) -> Compiled:
    """Compile a netlist. Every input is 0, and the pattern is already settled."""
    _check_clock(netlist, options.clock)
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
        mappers.append(shorten_wires(Mapper(netlist, prepared, aig, options), progress))
    fastest = Search(mappers, options, progress).best()
    if options.clock is None or fastest.ports.clock is None:
        return fastest
    period = -(-options.clock // PERIOD)
    if PERIOD * period < fastest.ports.clock:
        raise LifeCircuitError(
            f"a clock of {options.clock} generations is too fast for this circuit",
            hint=f"the minimum is {fastest.ports.clock}",
        )
    if PERIOD * period == fastest.ports.clock:
        return fastest
    return Search(mappers, options, progress, period).best()


def _check_clock(netlist: Netlist, clock: int | None) -> None:
    if clock is not None and not netlist.is_sequential:
        raise LifeCircuitError(
            f"`{netlist.name}` has no register or RAM, and so no clock", hint="leave the clock out"
        )
    if clock is not None and clock > MAX_CLOCK:
        raise LifeCircuitError(
            f"a clock of {clock} generations is too slow", hint=f"the maximum is {MAX_CLOCK}"
        )
