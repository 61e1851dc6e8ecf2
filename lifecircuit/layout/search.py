"""Decides which attempts to make and which layout to compact, for as long as the effort allows.

Work is counted in steps of search and not in seconds, so the same input and seed give the same
bytes on any number of cores.
"""

from __future__ import annotations

import logging
import random
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from math import sqrt

from lifecircuit.layout.attempt import Attempt, Terms
from lifecircuit.layout.floor import Floor
from lifecircuit.layout.place.placer import Placement, PlaceSettings
from lifecircuit.library.blocks import FUNCTIONS
from lifecircuit.mapping.cover import Mapper
from lifecircuit.mapping.network import Network, Role
from lifecircuit.memory.forms import Form
from lifecircuit.options import HASTE, Options, Progress

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class SearchSettings:
    """About 200 million steps of work take one core a second. A design's size is in wires."""

    wire_work: float = 17e6  # what normal effort spends on each wire of a small design
    small: int = 300  # beyond this size the work grows with its root, and no attempt is quick
    quick_work: float = 1.2e6  # for each wire, in a small design's first attempt
    long_work: float = 4.5e6  # the least for each, where wires are long or framed
    slot_work: float = 7e7  # the least that normal effort spends on each slot of a frame
    attempt_share: float = 0.7  # of the work; the rest is for compaction
    high: float = 4.0  # times the work of normal effort, for each way to map the design
    thrift: float = 0.09  # the power of any lack of work by which an attempt's room grows
    huge: int = 2000  # beyond this size that room only lengthens a packing's wires, so it gets none
    loosening: float = 1.11  # of the room after an attempt that fails, or the reverse
    failures: int = 8  # in a row, after which the design is given up


_SETTINGS = SearchSettings()
_PLACED_NODES = 1500  # in all the placements of which an attempt takes the best
_MEMORY_WIRES = 1.7  # count as one; they form like columns or trees, and seldom meet
_PLACEMENT_WORK = 2e8  # an attempt makes one placement for so much of its work


def _normal_work(size: int) -> float:
    work = _SETTINGS.wire_work * sqrt(size * min(size, _SETTINGS.small))
    return max(work, _SETTINGS.long_work * size)


def _size_of(network: Network) -> int:
    """A row comes routed, and a wire between it and a switch or a probe needs no search."""
    rows = {node for row in network.rows for node in row}
    ends = {n for n, node in enumerate(network.nodes) if node.role in (Role.INPUT, Role.OUTPUT)}
    pairs = ({wire.source, wire.sink} for wire in network.wires)
    wires = sum(not (pair & rows and pair - rows <= ends) for pair in pairs)
    blocks = {n for n, node in enumerate(network.nodes) if node.block} - rows
    blocks |= {row[0] for row in network.rows}
    # The wires of a block must go round it to their ports, and so count twice.
    return wires + sum(len(network.nodes[n].inputs) + len(network.nodes[n].outputs) for n in blocks)


def _ways_to_map(network: Network, is_small: bool, bare: bool) -> list[Collection[str]]:
    """The blocks to use, best first. Blocks save work and turns, but loose junctions pack better,
    above all in a panel's strip."""
    if not any(node.block in FUNCTIONS for node in network.nodes):
        return [FUNCTIONS]
    return [(), FUNCTIONS] if is_small and not bare else [FUNCTIONS, ()]


@dataclass(frozen=True, slots=True)
class AttemptPlan:
    """The terms of one attempt."""

    mapper: Mapper
    blocks: Collection[str]
    placing: PlaceSettings
    routing: Terms
    seeds: random.Random

    def place(self, floor: Floor) -> tuple[Placement, int]:
        """The best of as many placements as the work allows, and a seed for the router."""
        placer, nodes = floor.placer(self.placing), len(floor.network.nodes)
        tries = min(_PLACED_NODES // nodes, int(self.routing.work / _PLACEMENT_WORK))
        tries //= 1 + placer.is_packed  # packing takes as long again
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
        self, mappers: Sequence[Mapper], options: Options,
        attempt: Callable[[AttemptPlan], Attempt], progress: Progress,
    ) -> None:  # fmt: skip
        self._mappers, self._options, self._progress = mappers, options, progress
        self._make, self._seeds = attempt, random.Random(options.seed)
        network = mappers[0].cover(FUNCTIONS)
        plans = (plan for plan in mappers[0].prepared.plans if plan.form is not Form.LOGIC)
        is_memory = 2 * sum(plan.gates for plan in plans) > len(network.nodes)
        self._size = round(_size_of(network) / (_MEMORY_WIRES if is_memory else 1))
        self._is_small, self._frame = self._size <= _SETTINGS.small, network.frame
        self._ways = _ways_to_map(network, self._is_small, options.bare)
        self._work, self._haste = _normal_work(self._size), HASTE[options.goal]
        self._reserve = (1 - _SETTINGS.attempt_share) * self._work  # for compaction
        self._spent, self._spread = 0, 1.0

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
            if self._is_small:
                planned = _SETTINGS.attempt_share * work / 2
                yield from self._refine(self._mappers[0], first, limit, planned)
            else:  # one that ran late has the most detours to lose
                limit = max(limit, self._spent + self._reserve / 3)
                yield from self._compact(first, limit, reheat=False)
        for mapper in self._mappers if effort == "high" else ():
            yield from self._refine(mapper, first, self._spent + _SETTINGS.high * work, work)

    def _find_first(self) -> bool:
        """Give each attempt more room and work than the last, until one succeeds."""
        planned = most = _SETTINGS.attempt_share * self._work
        if self._is_small:
            each = _SETTINGS.long_work if self._frame > 1 else _SETTINGS.quick_work
            planned = max(each * self._size, _SETTINGS.wire_work)
        for failures in range(_SETTINGS.failures):
            terms = Terms(planned, self._haste, failures=None if self._is_small else failures)
            if self._attempt(self._mappers[0], self._ways[0], terms).best:
                self._spread = sqrt(self._spread)
                if self._is_small:  # quick attempts that failed must not starve the compaction
                    self._spent = 0
                return True
            self._spread *= _SETTINGS.loosening
            planned = min(2 * planned, most)
        return False

    def _refine(
        self, mapper: Mapper, kept: Attempt, limit: float, planned: float
    ) -> Iterator[Attempt]:
        """Make the attempts that fit in the work up to `limit`, and compact the best layout."""
        ways = self._ways.copy()
        while self._spent + planned + self._reserve < limit:
            attempt = self._attempt(mapper, ways[0], Terms(planned, self._haste, has_fallback=True))
            if attempt.best:
                yield attempt
            if attempt.best and kept.best and attempt.best.score < kept.best.score:
                kept = attempt
            self._spread *= 1 / _SETTINGS.loosening if attempt.best else _SETTINGS.loosening
            ways.reverse()
        yield from self._compact(kept, limit, reheat=True)

    def _compact(self, kept: Attempt, limit: float, reheat: bool) -> Iterator[Attempt]:
        found = kept.best
        while self._spent < limit:
            self._progress("compacting", self._spent, round(limit))
            before = kept.router.work
            kept.improve(reheat)
            self._spent += kept.router.work - before
        if kept.best is not found:
            kept.go_back()
            yield kept

    def _attempt(self, mapper: Mapper, blocks: Collection[str], terms: Terms) -> Attempt:
        room = (_SETTINGS.wire_work * self._size / terms.work) ** _SETTINGS.thrift
        usual = PlaceSettings()
        placing = replace(usual, spread=self._spread * room, urgency=usual.urgency * self._haste)
        if self._size > _SETTINGS.huge:
            placing = replace(placing, packed_wire=usual.packed_wire / room**2)
        self.latest = attempt = self._make(AttemptPlan(mapper, blocks, placing, terms, self._seeds))
        if attempt.best:
            attempt.go_back()
        self._spent += attempt.router.work
        return attempt
