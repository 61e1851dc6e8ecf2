"""Keeps the best of several attempts, for as long as the effort allows.

Work is counted in steps of search and not in seconds, so the same input and seed give the same
bytes on any number of cores.
"""

from __future__ import annotations

import logging
import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from lifecircuit.circuit.model import Compiled
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.files import write_atomically
from lifecircuit.layout.attempt import Attempt, AttemptSettings
from lifecircuit.layout.congestion import congestion_picture
from lifecircuit.layout.db.records import NONE
from lifecircuit.layout.emit.pattern import emit
from lifecircuit.layout.floor import Floor
from lifecircuit.layout.panel import check_width
from lifecircuit.layout.place.placer import Placement, PlaceSettings
from lifecircuit.layout.route.negotiation import RouteSettings
from lifecircuit.library.blocks import FUNCTIONS
from lifecircuit.life.gliders import PERIOD
from lifecircuit.mapping.clock import dividers_for
from lifecircuit.mapping.cover import Mapper
from lifecircuit.options import Options, Progress

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class SearchSettings:
    """About 150 million steps of work take one core a second."""

    roomy: float = 1.55  # the spread of the first attempt
    roomiest: float = 1.7  # the same with loop memories, or with a panel and much logic
    roomiest_sweeps: int = 6
    looser: float = 1.25  # after an attempt that fails
    tighter: float = 0.8  # after one that succeeds
    cautious: float = 0.9  # the same for a clocked or large design, where a failure costs more
    hardy_wires: int = 500
    vast_wires: int = 2500  # a clocked design with more gets extra room for its long wires
    vast: float = 1.15
    failures: int = 6  # in a row, after which the design is given up
    wire_work: float = 23e6  # what normal effort spends on each wire of a small design
    block_wires: int = 4  # what a block counts as, besides its own wires
    ample_wires: int = 220  # each wire beyond these gets only a share of that
    large_share: float = 0.3
    high: float = 4.0  # times the work of normal effort, for each way to map the design
    sweep_work: float = 0.45e6  # for each node
    quick_wires: int = 150  # up to this size the first attempt is a quick one
    attempts_share: float = 0.55  # of the work after it, for further attempts
    least_sweeps: int = 3
    gentle_sweeps: int = 12  # with so many, the toll can start lower and the box be tighter
    most_sweeps: int = 40
    gentle_toll: float = 60.0  # the first toll of such an attempt
    detours: float = 1.2  # a routed clock cycle, over that of its placement


_SETTINGS = SearchSettings()
_HASTE = {"area": 1.0, "speed": 2.5}
_QUICK_STEPS = 100  # of a placement that only guesses the clock period
_PLACED_NODES = 1500  # in all the placements of which an attempt takes the best
_MOST_PLACEMENTS = 6


@dataclass(frozen=True, slots=True)
class _Result:
    score: tuple[int, float]  # by how much it misses the clock that was asked for, and its cost
    compiled: Compiled
    picture: bytes


class Search:
    """With a `period`, the clock takes at least so many slots."""

    def __init__(
        self, mappers: Sequence[Mapper], options: Options, progress: Progress, period: int = 0
    ) -> None:
        self._mappers, self._options, self._progress = mappers, options, progress
        self._period, self._seeds = period, random.Random(options.seed)
        self._haste, self._needed = _HASTE[options.goal], 0
        self._best: _Result | None = None
        self._spent = 0

    def best(self) -> Compiled:
        mapper = self._mappers[0]
        network = mapper.cover(FUNCTIONS)
        if not self._options.bare:
            check_width(network, mapper.source.displays)
        blocks = sum(bool(node.block) for node in network.nodes)
        size = len(network.wires) + _SETTINGS.block_wires * blocks
        ample = min(size, _SETTINGS.ample_wires)
        work = _SETTINGS.wire_work * (ample + _SETTINGS.large_share * (size - ample))
        spread, sweeps = _SETTINGS.roomy, _SETTINGS.least_sweeps
        if network.memories:  # their lines and blocks are slow to give way
            spread, sweeps = _SETTINGS.roomiest, _SETTINGS.roomiest_sweeps
        elif size > _SETTINGS.quick_wires:  # a quick first layout would take too much of the work
            sweeps = max(self._sweeps(work, len(network.nodes)), sweeps)
            is_hardy = size < _SETTINGS.hardy_wires and not network.clock
            if not self._options.bare:  # a panel crowds the middle more than the placer knows
                spread, sweeps = _SETTINGS.roomiest, min(sweeps, _SETTINGS.roomiest_sweeps)
            elif network.clock and size > _SETTINGS.vast_wires:
                spread *= _SETTINGS.vast
            else:
                spread *= _SETTINGS.tighter if is_hardy else _SETTINGS.cautious
        for _ in range(_SETTINGS.failures):
            attempt = self._attempt(mapper, FUNCTIONS, spread, sweeps)
            if attempt.best:
                break
            spread *= _SETTINGS.looser
        else:
            raise self._failure(attempt)
        if self._options.effort != "low":
            self._refine(mapper, attempt, spread, work, size <= _SETTINGS.quick_wires)
        for mapper in self._mappers if self._options.effort == "high" else ():
            self._refine(mapper, attempt, spread, self._spent + _SETTINGS.high * work, True)
        assert self._best is not None
        if self._options.congestion:
            write_atomically(self._options.congestion, self._best.picture)
        return self._best.compiled

    def _sweeps(self, work: float, nodes: int) -> int:
        """How many an attempt can afford. Most of the work goes on the last conflicts."""
        return min(int(work / 4 / _SETTINGS.sweep_work / nodes), _SETTINGS.most_sweeps)

    def _refine(
        self, mapper: Mapper, kept: Attempt, spread: float, limit: float, afresh: bool
    ) -> None:
        """Compact the best layout until the work reaches `limit`, perhaps after new attempts."""
        nodes, kinds = len(kept.layout.nodes), [FUNCTIONS, ()]
        spread, share = min(spread, _SETTINGS.roomy * _SETTINGS.tighter), _SETTINGS.attempts_share
        limit_of_attempts = self._spent + share * (limit - self._spent)
        while afresh:
            left = limit_of_attempts - self._spent
            if (sweeps := self._sweeps(2 * left, nodes)) < _SETTINGS.gentle_sweeps:
                break
            attempt = self._attempt(mapper, kinds[0], spread, sweeps, left)
            if attempt.best and kept.best and attempt.best.score < kept.best.score:
                kept = attempt
            spread *= 1 if attempt.best else _SETTINGS.looser**0.5
            kinds.reverse()  # blocks save work and turns, and loose junctions pack more freely
        sweep = _SETTINGS.sweep_work * nodes
        while self._spent + sweep < limit:
            self._progress("compacting", self._spent, round(limit))
            before = kept.router.work
            kept.improve()
            self._spent += kept.router.work - before
        self._consider(kept)

    def _floor(self, mapper: Mapper, blocks: Collection[str], settings: PlaceSettings) -> Floor:
        displays = None if self._options.bare else mapper.source.displays
        if mapper.source.is_sequential and not self._needed:
            network = mapper.cover(blocks)
            quick = replace(
                settings, steps=_QUICK_STEPS, steps_per_root=settings.steps_per_root / 4
            )
            delay = Floor(network, displays).placer(quick).place(0).delay
            self._needed = round(_SETTINGS.detours * delay / PERIOD) + 2
        period = max(self._needed, self._period)
        network = mapper.cover(blocks, period, dividers_for(self._needed, self._period))
        _log.info(f"mapped: {len(network.nodes):,} nodes and {len(network.wires):,} wires")
        return Floor(network, displays)

    def _attempt(
        self, mapper: Mapper, blocks: Collection[str], spread: float, sweeps: int,
        most_work: float = inf,
    ) -> Attempt:  # fmt: skip
        self._progress("placing", 0, 0)
        settings = PlaceSettings(spread=spread, urgency=PlaceSettings().urgency * self._haste)
        floor = self._floor(mapper, blocks, settings)
        tries = _PLACED_NODES // len(floor.network.nodes) if sweeps > _SETTINGS.least_sweeps else 1
        placer = floor.placer(settings)
        seeds = [self._seeds.getrandbits(31) for _ in range(max(min(tries, _MOST_PLACEMENTS), 1))]
        placement = min(map(placer.place, seeds), key=self._promise)
        width, height = placement.size
        _log.info(f"placed: {width:,} x {height:,} cells, {placement.length:,.0f} units of wire")
        route = RouteSettings(urgency=self._haste, heaviest=RouteSettings().heaviest * self._haste)
        if sweeps >= _SETTINGS.gentle_sweeps // 2:
            route = replace(route, first_toll=_SETTINGS.gentle_toll)
        widenings = 1 if self._best else AttemptSettings().widenings
        terms = AttemptSettings(route, self._haste, sweeps, widenings=widenings)
        attempt = Attempt(floor, placement, terms, self._period, seeds[0], self._progress)
        if attempt.legalise(most_work):
            self._consider(attempt)
        self._spent += attempt.router.work
        return attempt

    def _promise(self, placement: Placement) -> float:
        return (
            placement.size[0] * placement.size[1] * placement.length * placement.delay**self._haste
        )

    def _consider(self, attempt: Attempt) -> None:
        attempt.go_back()
        timing, period = attempt.negotiation.timing, attempt.lines.period
        self._needed = timing.schedule().period
        self._progress("drawing", 0, 0)
        compiled = emit(attempt.layout, attempt.panel, timing, period, self._mappers[0].source)
        pattern, ports = compiled.pattern, compiled.ports
        area, delay = pattern.box.area if pattern.box else 0, ports.clock or ports.settle
        _log.info(f"emitted: area {area:,}, population {pattern.population:,}, delay {delay:,}")
        score = (
            period - self._period if self._period else 0,
            area * pattern.population * delay**self._haste,
        )
        if self._best is None or score < self._best.score:
            self._best = _Result(score, compiled, self._picture(attempt))

    def _picture(self, attempt: Attempt) -> bytes:
        wanted = self._options.congestion
        return congestion_picture(attempt.layout, attempt.negotiation.conflicts) if wanted else b""

    def _failure(self, attempt: Attempt) -> LifeCircuitError:
        layout, conflicts = attempt.layout, attempt.negotiation.conflicts
        if self._options.congestion:
            write_atomically(self._options.congestion, self._picture(attempt))
        cause, span = "it is too crowded", None
        for node in np.flatnonzero(layout.spots["variant"] == NONE)[:1].tolist():
            place = layout.cell(*layout.nodes[["target_u", "target_v"]][node].tolist())
            cause = f"near {place}, {layout.describe(node)} has no room"
        inside = conflicts[~conflicts["outside"]]
        for owner, other, u, v in inside[["owner", "other", "u", "v"]][:1].tolist():
            fault = "cannot be laid in time"
            if other != NONE:
                fault = f"is in the way of {layout.describe(other)}"
            cause = f"near {layout.cell(u, v)}, {layout.describe(owner)} {fault}"
            wire = owner - len(layout.nodes)
            span = layout.network.nodes[layout.graph.sources[wire] if wire >= 0 else owner].span
        return LifeCircuitError(
            f"no layout was found, even with plenty of room: {cause}",
            span,
            "try another --seed; --congestion FILE.png shows the place",
        )
