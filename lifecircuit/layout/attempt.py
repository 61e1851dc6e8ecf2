"""One try at laying out a placed network: make it legal, and then improve it."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from math import inf

import numpy as np

from lifecircuit.layout.db.records import NONE
from lifecircuit.layout.db.tracks import STRIDE
from lifecircuit.layout.floor import Floor
from lifecircuit.layout.panel import Panel
from lifecircuit.layout.place.placer import Placement
from lifecircuit.layout.route.lines import Lines
from lifecircuit.layout.route.negotiation import SETTINGS as ROUTING
from lifecircuit.layout.route.negotiation import Negotiation, rise
from lifecircuit.layout.route.router import Router, Snapshot
from lifecircuit.life.gliders import PERIOD
from lifecircuit.life.pattern import Box
from lifecircuit.options import Progress, no_progress

_log = logging.getLogger(__name__)
_STAGES = 10  # of the schedule
# The conflicts of a layout that just ends in time: a few, and so many for each wire at the first
# toll. Those fall as the toll rises.
_FEW, _USUAL = 8, 2.2


@dataclass(frozen=True, slots=True)
class AttemptSettings:
    # The progress at which it is given up: with no layout to fall back on, and with one.
    overtime: tuple[float, float] = 3.0, 2.0
    crowded: float = 1.3  # the excess of conflicts at which a large design starts again at once
    hopeless: float = 6.0  # the same for any design in its endgame; and the most that one slows
    step: float = 0.03  # of the box's side, in compaction; overtime widens it by a third of that


_SETTINGS = AttemptSettings()


@dataclass(frozen=True, slots=True)
class Terms:
    """What the search asks of an attempt."""

    work: float  # the steps of search in which it should be legal
    haste: float = 1.0  # the power of the delay in the score
    has_fallback: bool = False
    # Of a large design, which would lose the most by starting again late: the failures before it.
    # It takes a first look at its conflicts, and later slows down by their excess.
    failures: int | None = None


@dataclass(frozen=True, slots=True)
class Legal:
    """A layout without conflicts, to go back to."""

    score: float
    snapshot: Snapshot
    box: Box
    ring: int
    phases: dict[int, int]
    panel: Panel
    height: int  # of the core


def _inset(box: Box, across: int, down: int) -> Box:
    return Box(box.left + across, box.top + down, box.right - across, box.bottom - down)


def _around(*boxes: Box) -> Box:
    left, top, right, bottom = zip(*boxes, strict=True)
    return Box(min(left), min(top), max(right), max(bottom))


class Attempt:
    def __init__(
        self, floor: Floor, placement: Placement, terms: Terms, least_period: int,
        seed: int, progress: Progress = no_progress,
    ) -> None:  # fmt: skip
        self.layout, self.panel = floor.layout(placement)
        self._placement, self._terms, self._progress = placement, terms, progress
        self.router = Router(self.layout, seed)
        self.lines = Lines(self.router, least_period)
        self.negotiation = Negotiation(self.router, floor.timer, self.lines, terms.haste, seed)
        self._fewest = inf  # conflicts so far; a line that changes its length makes a burst of them
        self.best: Legal | None = None
        self._floor, self._height = floor, placement.size[1]
        self._squeeze, self._step = _SETTINGS.step, 0

    def _delay(self) -> int:
        return PERIOD * (self.lines.period or self.negotiation.timing.schedule().settle)

    def _report(self, stage: str) -> None:
        if _log.isEnabledFor(logging.INFO):
            routes, box = self.layout.routes, self.layout.extent()
            _log.info(
                f"{stage}: {len(self.negotiation.conflicts):,} conflicts, {box.width:,} x "
                f"{box.height:,} cells, {routes['count'].clip(0).sum():,} turns, "
                f"delay {self._delay():,}"
            )

    def legalise(self) -> bool:
        """Find a first layout without conflicts. If the box is too tight, it gives way."""
        terms, negotiation = self._terms, self.negotiation
        self._progress("routing", 0, round(terms.work))
        if not negotiation.construct(self._placement.weights):
            return False
        self._report("laid")
        done, progress = self.router.work, self.router.work / terms.work
        settled = looked = False
        while progress < _SETTINGS.overtime[terms.has_fallback]:
            self._progress("routing", round(terms.work * min(progress, 1)), round(terms.work))
            if progress > ROUTING.endgame and not settled:
                self.lines.settle(settled := True)
            negotiation.advance(progress)
            if settled and self._keep():
                break
            self._fewest = min(self._fewest, len(negotiation.conflicts))
            excess, stage = self._excess(progress), int(_STAGES * progress)
            if (self.best and progress > 1) or self.router.overflowed:
                break
            if settled and excess > _SETTINGS.hopeless:
                break
            drag = 1.0
            if terms.failures is not None and progress < 1:
                if stage and not looked and excess > _SETTINGS.crowded ** (1 + terms.failures):
                    break
                looked, drag = bool(stage), min(max(excess, 1) ** 2, _SETTINGS.hopeless)
            progress += (self.router.work - done) / terms.work / drag
            done = self.router.work
            if int(_STAGES * progress) > stage:
                self._end_stage(progress)
        self._report("negotiated")
        return self.best is not None

    def _end_stage(self, progress: float) -> None:
        self._report(f"{progress:.0%} of the schedule")
        if progress < 1:
            self.lines.phases.align(self._floor.timer)
        conflicts, box = self.negotiation.conflicts, self.layout.box
        if progress > 1 + 1 / _STAGES:
            for conflict in conflicts[~conflicts["outside"]][:1]:
                _log.info(f"  {self.layout.explain(conflict)}")
            if (conflicts["other"] != NONE).any():  # more room would not help a wire be in time
                self._resize(box, self._widened(box))

    def _excess(self, progress: float) -> float:
        """The conflicts, over those of an attempt that ends in time."""
        return self._fewest / (_FEW + _USUAL * len(self.layout.wires) / rise(progress))

    def _step_of(self, share: float, side: int) -> int:
        """The cells by which each edge moves. Only the rim of a large layout feels its box,
        so a step is at most the room for one more track."""
        return round(min(share * side, 2 * STRIDE) / 2)

    def _resize(self, old: Box, new: Box) -> None:
        self.router.set_box(new)
        self.negotiation.targets.refit(old)
        self.negotiation.review(everything=True)

    def _move_lamps(self, down: int) -> bool:
        if panel := self._floor.with_height(self._placement.size[0], self._height + down):
            self.panel, self._height = panel, self._height + down
            self.negotiation.set_panel(panel)
        return panel is not None

    def _widened(self, box: Box) -> Box:
        """Room round a panel is of little use to a flat core, so its lamps move down instead."""
        share = _SETTINGS.step / 3
        across, down = (self._step_of(share, side) for side in (box.width, box.height))
        if self._placement.size[0] > 2 * self._height and self._move_lamps(4 * down):
            return box._replace(bottom=box.bottom + 4 * down)
        wider, banked = (
            _inset(box, -across, -down * (1 + len(self.panel.banked))),
            self.panel.banked,
        )
        return wider._replace(
            left=self.panel.box.left if 0 in banked else wider.left,
            right=self.panel.box.right if 1 in banked else wider.right,
        )

    def _squeezed(self, box: Box) -> Box:
        """A bare box gets narrower and lower by turns, as far as its rows allow. A panel's lamps
        move up. Beside banks, only the far side can give way."""
        if not self.panel.fixtures:
            across, down = (self._step_of(self._squeeze, side) for side in (box.width, box.height))
            new = _inset(box, across, 0) if self._step % 2 else _inset(box, 0, down)
            rows = [node for row in self.layout.network.rows for node in row]
            return _around(new, self.layout.extent(rows)) if rows else new
        banked = self.panel.banked
        if len(banked) == 1 and self._floor.is_plain:
            across = 2 * self._step_of(self._squeeze, box.width)
            left, _, right, _ = self.panel.box
            sides = (left, box.right - across) if 0 in banked else (box.left + across, right)
            return self.panel.box._replace(left=sides[0], right=sides[1])
        self._move_lamps(-2 * self._step_of(self._squeeze, box.height))
        return self.panel.box

    def _keep(self) -> bool:
        """Remember the layout if it is the best. Returns whether nothing is left to negotiate."""
        if not self.negotiation.is_legal:
            return False
        box = self.layout.extent()
        score = box.area * self.layout.population() * self._delay() ** self._terms.haste
        if not self.best or score < self.best.score:
            lines = self.lines.ring, self.lines.phases.slots.copy()
            self.best = Legal(score, self.router.snapshot(), box, *lines, self.panel, self._height)
        return not len(self.negotiation.conflicts)

    def improve(self, reheat: bool = True) -> None:
        """Compaction: lay the nodes again in a smaller box, and go back if conflicts remain.

        To `reheat` is to go through the second half of the sweeps again. Without that a smaller box
        seldom fits, so two steps in three only take the endgame's detours out.
        """
        negotiation, before, box = self.negotiation, self.router.work, self.layout.extent()
        rounds = np.arange(ROUTING.endgame / 2, ROUTING.endgame, 1 / _STAGES).tolist()
        rounds = rounds if reheat else [max(_SETTINGS.overtime)]  # one, in which nothing conflicts
        self.lines.tight = True
        self.lines.phases.align(self._floor.timer)
        self.lines.settle(False)
        negotiation.set_progress(rounds[0])
        self._step += 1
        if reheat or not self._step % 3:
            self._resize(box, self._squeezed(box))
        for progress in rounds:
            negotiation.set_progress(progress)
            negotiation.sweep(1 / len(rounds))
            negotiation.negotiate()
        negotiation.set_progress(max(progress, 1))
        self.lines.settle(True)
        limit = self.router.work + min(_SETTINGS.overtime) * (self.router.work - before)
        while not self._keep() and self.router.work < limit and not self.router.overflowed:
            negotiation.negotiate()
        self._report("compacted")
        if negotiation.is_legal:
            self._squeeze = min(1.1 * self._squeeze, _SETTINGS.step)
        else:
            self._squeeze *= 0.7
            self.go_back()

    def go_back(self) -> None:
        """Make the best layout the present one."""
        assert self.best is not None
        self.panel, self._height = self.best.panel, self.best.height
        self.negotiation.targets.pin(self.panel.cells())
        self.lines.set_ring(self.best.ring)
        self.lines.phases.slots = self.best.phases.copy()
        self.lines.settle(True)
        self.router.set_box(self.best.box)
        self.router.restore(self.best.snapshot)
        self.negotiation.targets.follow(1.0)
        self.negotiation.review(everything=True, retime=False)
