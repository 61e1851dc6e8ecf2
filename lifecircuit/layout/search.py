"""Decides which attempts to make and which layout to compact, for as long as the effort allows.

Work is counted in steps of search and not in seconds, so the same input and seed give the same
bytes on any number of cores.
"""

from __future__ import annotations

import logging
import random
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf

from lifecircuit.layout.attempt import Attempt, AttemptSettings
from lifecircuit.layout.floor import Floor
from lifecircuit.layout.place.placer import Placement, PlaceSettings
from lifecircuit.layout.route.negotiation import RouteSettings
from lifecircuit.library.blocks import FUNCTIONS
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


_SETTINGS = SearchSettings()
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


def _ways_to_map(network: Network, is_small: bool, bare: bool) -> list[Collection[str]]:
    """The blocks to use, best first. Blocks save work and turns, but loose junctions pack better,
    above all in a panel's strip."""
    if not any(node.block in FUNCTIONS for node in network.nodes):
        return [FUNCTIONS]
    return [(), FUNCTIONS] if is_small and not bare else [FUNCTIONS, ()]


@dataclass(frozen=True, slots=True)
class Trial:
    """The terms of one attempt."""

    mapper: Mapper
    blocks: Collection[str]
    placing: PlaceSettings
    routing: AttemptSettings
    seeds: random.Random

    def place(self, floor: Floor) -> tuple[Placement, int]:
        """The best of as many placements as the work allows, and a seed for the router."""
        placer, nodes = floor.placer(self.placing), len(floor.network.nodes)
        most = _MOST_PACKINGS if placer.is_packed else _MOST_PLACEMENTS
        tries = min(_PLACED_NODES // nodes, int(self.routing.work / _PLACEMENT_WORK), most)
        seeds = [self.seeds.getrandbits(31) for _ in range(max(tries, 1))]
        placement = min(map(placer.place, seeds), key=self._promise)
        width, height = placement.size
        _log.info(f"placed: {width:,} x {height:,} cells, {placement.length:,.0f} units of wire")
        return placement, seeds[0]

    def _promise(self, placement: Placement) -> float:
        width, height = placement.size
        return width * height * placement.length * placement.delay**self.routing.haste


class Search:
    """`attempt` maps, places and routes on the terms that it is given."""

    latest: Attempt

    def __init__(
        self, mappers: Sequence[Mapper], options: Options, attempt: Callable[[Trial], Attempt],
        progress: Progress,
    ) -> None:  # fmt: skip
        self._mappers, self._options, self._progress = mappers, options, progress
        self._make, self._seeds = attempt, random.Random(options.seed)
        network = mappers[0].cover(FUNCTIONS)
        self._size, self._frame = _size_of(network), network.frame
        self._is_small = self._size <= _SETTINGS.quick_wires
        self._ways = _ways_to_map(network, self._is_small, options.bare)
        self._work = _normal_work(self._size)
        self._spent, self._spread, self._has_layout = 0, _SETTINGS.spread, False

    def layouts(self) -> Iterator[Attempt]:
        """Each legal layout that may be the best, until the next is asked for. If there is none,
        `latest` is the last attempt."""
        if not self._find_first():
            return
        first, work, effort = self.latest, self._work, self._options.effort
        yield first
        if effort != "low":
            # A serial design's clock and box go in large steps, so more attempts are worth more.
            limit = max(work, _SETTINGS.slot_work * self._frame) if self._frame > 1 else work
            planned = work / _SETTINGS.attempts if self._is_small else inf
            yield from self._refine(self._mappers[0], first, limit, planned)
        for mapper in self._mappers if effort == "high" else ():
            yield from self._refine(mapper, first, self._spent + _SETTINGS.high * work, work)

    def _find_first(self) -> bool:
        """Give each attempt more room and work than the last, until one succeeds."""
        planned = most = _SETTINGS.attempt_share * self._work
        if self._is_small:
            each = _SETTINGS.quick_word_work if self._frame > 1 else _SETTINGS.quick_wire_work
            planned = max(each * self._size, _SETTINGS.least_work)
        for _ in range(_SETTINGS.failures):
            if self._attempt(self._mappers[0], self._ways[0], planned).best:
                self._spread = (self._spread * _SETTINGS.spread) ** 0.5
                if self._is_small:  # quick attempts that failed must not starve the compaction
                    self._spent = 0
                return True
            self._spread *= _SETTINGS.looser
            planned = min(2 * planned, most)
        return False

    def _refine(
        self, mapper: Mapper, kept: Attempt, limit: float, planned: float
    ) -> Iterator[Attempt]:
        """Make the attempts that fit in the work up to `limit`, and compact the best layout."""
        ways = self._ways.copy()
        while self._spent + _SETTINGS.reserve * planned < limit:
            attempt = self._attempt(mapper, ways[0], planned)
            if attempt.best:
                yield attempt
            if attempt.best and kept.best and attempt.best.score < kept.best.score:
                kept = attempt
            self._spread *= _SETTINGS.tighter if attempt.best else _SETTINGS.looser
            ways.reverse()
        found = kept.best
        while self._spent < limit:
            self._progress("compacting", self._spent, round(limit))
            before = kept.router.work
            kept.improve(reheat=planned < inf)
            self._spent += kept.router.work - before
        if kept.best is not found:
            kept.go_back()
            yield kept

    def _attempt(self, mapper: Mapper, blocks: Collection[str], work: float) -> Attempt:
        haste = HASTE[self._options.goal]
        spread = self._spread * (_SETTINGS.wire_work * self._size / work) ** _SETTINGS.thrift
        spread *= _SETTINGS.loose if self._options.bare and not blocks else 1
        placing = PlaceSettings(spread=spread, urgency=PlaceSettings().urgency * haste)
        route = RouteSettings(urgency=haste, heaviest=RouteSettings().heaviest * haste)
        routing = AttemptSettings(route, haste, work)
        if self._has_layout:
            routing = replace(routing, overtime=_SHORT_OVERTIME)
        elif not self._is_small:  # to start again late would cost the most
            crowded = _SETTINGS.crowded * (self._spread / _SETTINGS.spread) ** _TOLERANCE
            routing = replace(routing, most_drag=_SETTINGS.most_drag, crowded=crowded)
        self.latest = attempt = self._make(Trial(mapper, blocks, placing, routing, self._seeds))
        if attempt.best:
            attempt.go_back()
            self._has_layout = True
        self._spent += attempt.router.work
        return attempt
