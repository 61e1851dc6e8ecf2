"""The compiler's stages in order, from a netlist to a pattern.

The layout's modules are imported late, so that a design which is refused never waits for numba.
"""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import replace

from lifecircuit.circuit.model import Compiled
from lifecircuit.files import write_atomically
from lifecircuit.layout.clocking import check_clock, with_clock
from lifecircuit.life.gliders import PERIOD
from lifecircuit.mapping.cover import Mapper
from lifecircuit.mapping.edges import OpenMapper, check_streams, is_timed
from lifecircuit.mapping.prepare import Prepared, check_size, choose_forms, prepare
from lifecircuit.memory.plan import check_memories, warn_of_fall_backs
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.optimise.synthesis import synthesise
from lifecircuit.options import HASTE, Effort, Options, Progress, no_progress

_log = logging.getLogger(__name__)


def lay_out(netlist: Netlist, options: Options, progress: Progress = no_progress) -> Compiled:
    """Compile a netlist. Every input is 0, and the pattern is already settled."""
    check_memories(netlist)
    check_clock(netlist, options.clock)
    check_streams(netlist, options.streams)
    if is_timed(netlist, options.streams):  # a serial word takes many slots
        options = replace(options, form="parallel")
    prepared = prepare(netlist, options)
    warn_of_fall_backs(prepared.plans)
    check_size(prepared)
    prepared = choose_forms(prepared, options)
    _log.info(f"words: {prepared.serial.summary() if prepared.serial else 'parallel'}")

    from lifecircuit.layout.resynthesis import shorten_wires

    # Each effort begins with just the work of the one below, so it cannot end with less.
    efforts: list[Effort] = ["normal", "high"] if options.effort == "high" else ["normal"]
    mappers = []
    for effort in efforts:
        progress("optimising", 0, 0)
        aig = synthesise(prepared.logic(), replace(options, effort=effort), progress)
        _log.info(f"optimised: {len(aig.ands):,} ANDs")
        mappers.append(shorten_wires(OpenMapper(netlist, prepared, aig, options), progress))

    def slowed(slots: int, more_seed: int) -> Compiled:
        return _best(mappers, replace(options, seed=options.seed + more_seed), progress, slots)

    fastest = _best(mappers, options, progress)
    return fastest if options.clock is None else with_clock(options.clock, fastest, slowed)


def _best(
    mappers: Sequence[Mapper], options: Options, progress: Progress, period: int = 0
) -> Compiled:
    """Map, place, route and emit as often as the search asks. The clock takes at least `period`
    slots."""
    from lifecircuit.layout.attempt import Attempt
    from lifecircuit.layout.congestion import congestion_picture, failure
    from lifecircuit.layout.emit.pattern import emit
    from lifecircuit.layout.search import AttemptPlan, Search
    from lifecircuit.layout.sizing import Sizer

    design, sizer = mappers[0], Sizer(period)

    def attempt(plan: AttemptPlan) -> Attempt:
        progress("placing", 0, 0)
        floor = sizer.map(plan.mapper, plan.blocks, plan.placing)
        placement, seed = plan.place(floor)
        routed = Attempt(floor, placement, plan.routing, period, seed, progress)
        routed.legalise()
        return routed

    search, results = Search(mappers, options, attempt, progress), []
    for legal in search.layouts():
        timing = legal.negotiation.timing
        sizer.learn(timing)
        progress("drawing", 0, 0)
        compiled = emit(legal.layout, legal.panel, timing, legal.lines.period, design.source)
        compiled = _with_forms(compiled, design.prepared)
        picture = congestion_picture(legal) if options.congestion else b""
        results.append((_score(compiled, options, period), compiled, picture))
    if not results:
        if options.congestion:
            write_atomically(options.congestion, congestion_picture(search.latest))
        raise failure(search.latest)
    _, compiled, picture = min(results, key=lambda result: result[0])
    if options.congestion:
        write_atomically(options.congestion, picture)
    return compiled


def _with_forms(compiled: Compiled, prepared: Prepared) -> Compiled:
    if not (plan := prepared.serial):
        return compiled
    return replace(compiled, blueprint=replace(compiled.blueprint, serial=plan.summary()))


def _score(compiled: Compiled, options: Options, period: int) -> tuple[int, float]:
    """By how many slots a pattern misses the clock that was asked for, and then its cost."""
    pattern, ports = compiled.pattern, compiled.ports
    area, delay = pattern.box.area if pattern.box else 0, ports.clock or ports.settle
    _log.info(f"emitted: area {area:,}, population {pattern.population:,}, delay {delay:,}")
    miss = delay // PERIOD - period if period else 0
    return miss, area * pattern.population * delay ** HASTE[options.goal]
