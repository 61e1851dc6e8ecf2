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
from lifecircuit.layout.padding import size_lines
from lifecircuit.layout.panel import check_width
from lifecircuit.layout.place.placer import Placement, PlaceSettings
from lifecircuit.layout.route.negotiation import RouteSettings
from lifecircuit.library.blocks import FUNCTIONS
from lifecircuit.life.gliders import PERIOD
from lifecircuit.mapping.clock import dividers_for
from lifecircuit.mapping.cover import Mapper
from lifecircuit.mapping.network import Network, Role
from lifecircuit.options import HASTE, Options, Progress

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class SearchSettings:
    """About 200 million steps of work take one core a second. A design's size is in wires."""

    spread: float = 1.0  # of an attempt with `wire_work` for each wire
    thrift: float = 0.08  # the power of any lack of work by which that grows
    loose: float = 0.85  # scales it where the junctions of blocks are laid one by one, if bare
    looser: float = 1.12  # after an attempt that fails
    tighter: float = 0.92  # after one that succeeds
    crowded: float = 1.3  # the excess of conflicts at which a large design starts again at once
    most_drag: float = 4.0
    failures: int = 8  # in a row, after which the design is given up
    block_wires: int = 4  # what a block counts as, besides its own wires
    wire_work: float = 22e6  # what normal effort spends on each wire of a small design
    ample_wires: int = 150  # beyond these the work grows with a power of the size
    power: float = 0.55
    least_wire_work: float = 4e6
    quick_wires: int = 300  # up to this size the first attempt is a quick one
    quick_wire_work: float = 1.2e6
    quick_word_work: float = 6e6  # instead, in a serial design, whose wires are long and framed
    slot_work: float = 7e7  # the least that normal effort spends on each slot of their frame
    least_work: float = 3e7
    attempt_share: float = 0.7  # of the work of a larger design, for its one attempt
    attempts: int = 3  # that a small one could make with all of its work
    reserve: float = 1.8  # times the work of an attempt must be left, to start another
    high: float = 4.0  # times the work of normal effort, for each way to map the design
    detours: float = 1.1  # a routed clock cycle, over that of its placement


_SETTINGS = SearchSettings()
_QUICK_STEPS = 100  # of a placement that only guesses the clock period
_PLACED_NODES = 1500  # in all the placements of which an attempt takes the best
_MOST_PLACEMENTS, _MOST_PACKINGS = 6, 2
_PLACEMENT_WORK = 2e8  # an attempt makes one placement for so much of its work
_TOLERANCE = 3  # the power of the spread with which later attempts may be more crowded
_SHORT_OVERTIME = 2.0  # once there is a layout to fall back on


def _normal_work(size: int) -> float:
    ample = min(size, _SETTINGS.ample_wires)
    work: float = _SETTINGS.wire_work * ample * (size / ample) ** _SETTINGS.power
    return max(work, _SETTINGS.least_wire_work * size)


def _size_of(network: Network) -> int:
    """A row comes routed, and a wire between it and a switch or a probe needs no search."""
    rows = {node for row in network.rows for node in row}
    ends = {n for n, node in enumerate(network.nodes) if node.role in (Role.INPUT, Role.OUTPUT)}
    pairs = ({wire.source, wire.sink} for wire in network.wires)
    wires = sum(not (pair & rows and pair - rows <= ends) for pair in pairs)
    blocks = sum(bool(node.block) for node in network.nodes) - len(rows)
    return wires + _SETTINGS.block_wires * (blocks + len(network.rows))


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
        self._haste, self._needed = HASTE[options.goal], 0
        self._kinds: list[Collection[str]] = [FUNCTIONS]  # the ways to map it, best first
        self._best: _Result | None = None
        self._spent, self._spread, self._size = 0, _SETTINGS.spread, 0

    def best(self) -> Compiled:
        mapper = self._mappers[0]
        network = mapper.cover(FUNCTIONS)
        if not self._options.bare:
            check_width(network, mapper.source.displays)
        size = _size_of(network)
        work, is_small = _normal_work(size), size <= _SETTINGS.quick_wires
        planned, self._size = _SETTINGS.attempt_share * work, size
        # Blocks save work and turns, but loose junctions pack better, above all in a panel's strip.
        if any(node.block in FUNCTIONS for node in network.nodes):
            self._kinds.insert(not is_small or self._options.bare, ())
        if is_small:
            each = _SETTINGS.quick_word_work if network.frame > 1 else _SETTINGS.quick_wire_work
            planned = max(each * size, _SETTINGS.least_work)
        for _ in range(_SETTINGS.failures):
            attempt = self._attempt(mapper, self._kinds[0], planned)
            if attempt.best:
                break
            self._spread *= _SETTINGS.looser
            planned = min(2 * planned, _SETTINGS.attempt_share * work)
        else:
            raise self._failure(attempt)
        self._spread = (self._spread * _SETTINGS.spread) ** 0.5
        self._spent *= not is_small  # quick attempts that failed must not starve the compaction
        if self._options.effort != "low":
            # A serial design's clock and box go in large steps, so more attempts are worth more.
            limit = max(work, _SETTINGS.slot_work * network.frame) if network.frame > 1 else work
            self._refine(mapper, attempt, limit, work / _SETTINGS.attempts if is_small else inf)
        for mapper in self._mappers if self._options.effort == "high" else ():
            self._refine(mapper, attempt, self._spent + _SETTINGS.high * work, work)
        assert self._best is not None
        if self._options.congestion:
            write_atomically(self._options.congestion, self._best.picture)
        return self._best.compiled

    def _refine(self, mapper: Mapper, kept: Attempt, limit: float, planned: float) -> None:
        """Make the attempts that fit in the work up to `limit`, and compact the best layout."""
        kinds = self._kinds.copy()
        while self._spent + _SETTINGS.reserve * planned < limit:
            attempt = self._attempt(mapper, kinds[0], planned)
            if attempt.best and kept.best and attempt.best.score < kept.best.score:
                kept = attempt
            self._spread *= _SETTINGS.tighter if attempt.best else _SETTINGS.looser
            kinds.reverse()
        found = kept.best
        while self._spent < limit:
            self._progress("compacting", self._spent, round(limit))
            before = kept.router.work
            kept.improve(reheat=planned < inf)
            self._spent += kept.router.work - before
        if kept.best is not found:
            self._consider(kept)

    def _floor(self, mapper: Mapper, blocks: Collection[str], settings: PlaceSettings) -> Floor:
        displays = None if self._options.bare else mapper.source.displays
        quick = replace(
            settings,
            steps=_QUICK_STEPS,
            steps_per_root=settings.steps_per_root / 4,
            moves=settings.moves // 10,
        )

        def cover(*clock: int) -> Network:
            network = mapper.cover(blocks, *clock)
            size_lines(network, lambda: Floor(network, displays).placer(quick))
            return network

        if mapper.source.is_sequential and not self._needed:
            network = cover()
            delay = Floor(network, displays).placer(quick).place(0).delay
            self._needed = round(_SETTINGS.detours * delay / PERIOD) + network.frame + 1
        period = max(self._needed, self._period)
        network = cover(period, dividers_for(self._needed, self._period))
        _log.info(f"mapped: {len(network.nodes):,} nodes and {len(network.wires):,} wires")
        return Floor(network, displays)

    def _attempt(self, mapper: Mapper, blocks: Collection[str], work: float) -> Attempt:
        spread = self._spread * (_SETTINGS.wire_work * self._size / work) ** _SETTINGS.thrift
        spread *= _SETTINGS.loose if self._options.bare and not blocks else 1
        self._progress("placing", 0, 0)
        settings = PlaceSettings(spread=spread, urgency=PlaceSettings().urgency * self._haste)
        floor = self._floor(mapper, blocks, settings)
        tries = min(_PLACED_NODES // len(floor.network.nodes), int(work / _PLACEMENT_WORK))
        placer = floor.placer(settings)
        tries = min(tries, _MOST_PACKINGS) if placer.is_packed else tries
        seeds = [self._seeds.getrandbits(31) for _ in range(max(min(tries, _MOST_PLACEMENTS), 1))]
        placement = min(map(placer.place, seeds), key=self._promise)
        width, height = placement.size
        _log.info(f"placed: {width:,} x {height:,} cells, {placement.length:,.0f} units of wire")
        route = RouteSettings(urgency=self._haste, heaviest=RouteSettings().heaviest * self._haste)
        terms = AttemptSettings(route, self._haste, work)
        if self._best:
            terms = replace(terms, overtime=_SHORT_OVERTIME)
        elif self._size > _SETTINGS.quick_wires:  # to start again late would cost the most
            crowded = _SETTINGS.crowded * (self._spread / _SETTINGS.spread) ** _TOLERANCE
            terms = replace(terms, most_drag=_SETTINGS.most_drag, crowded=crowded)
        attempt = Attempt(floor, placement, terms, self._period, seeds[0], self._progress)
        if attempt.legalise():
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
        if plan := self._mappers[0].prepared.serial:
            compiled = replace(
                compiled, blueprint=replace(compiled.blueprint, serial=plan.summary())
            )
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
        for conflict in conflicts[~conflicts["outside"]][:1]:
            cause, owner = layout.explain(conflict), int(conflict["owner"])
            wire = owner - len(layout.nodes)
            span = layout.network.nodes[layout.graph.sources[wire] if wire >= 0 else owner].span
        return LifeCircuitError(
            f"no layout was found, even with plenty of room: {cause}",
            span,
            "try another --seed; --congestion FILE.png shows the place",
        )
