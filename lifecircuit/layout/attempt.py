"""One try at laying out a placed network: make it legal, and then improve it."""

from __future__ import annotations

import logging
from dataclasses import dataclass, field
from math import inf

import numpy as np

from lifecircuit.layout.floor import Floor
from lifecircuit.layout.panel import Panel
from lifecircuit.layout.place.placer import Placement
from lifecircuit.layout.route.lines import Lines
from lifecircuit.layout.route.negotiation import Negotiation, RouteSettings
from lifecircuit.layout.route.router import Router, Snapshot
from lifecircuit.life.gliders import PERIOD
from lifecircuit.life.pattern import Box
from lifecircuit.options import Progress, no_progress

_log = logging.getLogger(__name__)
_PERCENT, _STAGES = 100, 10
# Conflicts for each wire, by progress, in large layouts that just end in time.
_USUAL = {0.0: 2.0, 0.1: 1.25, 0.3: 0.65, 0.5: 0.3, 0.7: 0.14, 0.9: 0.06, 1.0: 0.03, 2.0: 0.005}
_SETTLED = 0.75  # the progress from which delay lines keep their lengths
_FIRST_LOOK = 0.1
_EXPLAINED, _LATE = 3, 1.3  # conflicts that are named in each report, from this progress
_FEW = 8  # conflicts, which are always usual


@dataclass(frozen=True, slots=True)
class AttemptSettings:
    route: RouteSettings = field(default_factory=RouteSettings)
    haste: float = 1.0  # the power of the delay in the score
    work: float = 1e8  # the steps of search in which it should be legal
    overtime: float = 3.0  # times that, after which it is given up
    widening: float = 0.1  # of the box's side, for each unit of overtime
    # It is slowed down by its excess of conflicts, and given up at a first look or later on.
    most_drag: float = 1.0
    crowded: float = inf
    hopeless: float = 8.0
    squeeze: float = 0.03  # of the box's side, in one step of compaction
    longest_step: int = 30  # cells, of widening or of compaction
    reheating: tuple[float, ...] = 0.3, 0.4, 0.5, 0.6, 0.7  # a step's rounds, by their progress
    polishing: float = 3.0  # the progress of its one round, if there is no time for those
    patience: float = 2.0  # the work that may end its conflicts, over that of its rounds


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


class Attempt:
    def __init__(
        self, floor: Floor, placement: Placement, settings: AttemptSettings, least_period: int,
        seed: int, progress: Progress = no_progress,
    ) -> None:  # fmt: skip
        self.layout, self.panel = floor.layout(placement)
        self._placement, self._settings, self._progress = placement, settings, progress
        self.router = Router(self.layout, seed)
        self.lines = Lines(self.router, least_period)
        self.negotiation = Negotiation(self.router, floor.timer, self.lines, settings.route, seed)
        self._fewest = inf  # conflicts so far; a line that changes its length makes a burst of them
        self.best: Legal | None = None
        self._floor, self._height = floor, placement.size[1]
        self._squeeze, self._step, self._looked = settings.squeeze, 0, False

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
        settings, negotiation = self._settings, self.negotiation
        self._progress("routing", 0, _PERCENT)
        if not negotiation.construct(self._placement.weights):
            return False
        self._report("laid")
        done, progress = self.router.work, self.router.work / settings.work
        settled = False
        while progress < settings.overtime:
            self._progress("routing", int(_PERCENT * min(progress, 1)), _PERCENT)
            if progress > _SETTLED and not settled:
                self.lines.settle(settled := True)
            negotiation.advance(progress)
            if progress > settings.route.last_sweep and self._keep():
                break
            self._fewest = min(self._fewest, len(negotiation.conflicts))
            excess = self._excess(progress)
            if (self.best and progress > 1) or self._is_hopeless(progress, excess):
                break
            stage, drag = int(_STAGES * progress), min(max(excess, 1) ** 2, settings.most_drag)
            progress += (self.router.work - done) / settings.work / (drag if progress < 1 else 1)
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
        for conflict in conflicts[~conflicts["outside"]][: _EXPLAINED * (progress > _LATE)]:
            _log.info(f"  {self.layout.explain(conflict)}")
        if progress > 1 + 1 / _STAGES:
            self._resize(box, self._widened(box))

    def _excess(self, progress: float) -> float:
        """The conflicts, over those of an attempt that ends in time."""
        usual = np.interp(progress, [*_USUAL], [*_USUAL.values()]) * len(self.layout.wires)
        return self._fewest / (_FEW + float(usual))

    def _is_hopeless(self, progress: float, excess: float) -> bool:
        settings, is_first_look = self._settings, progress > _FIRST_LOOK and not self._looked
        self._looked |= is_first_look
        if is_first_look and excess > settings.crowded:
            return True
        return self.router.overflowed or (
            progress > settings.route.ramp and excess > settings.hopeless
        )

    def _step_of(self, share: float, side: int) -> int:
        """The cells by which each edge moves. Only the rim of a large layout feels its box."""
        return round(min(share * side, self._settings.longest_step) / 2)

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
        share = self._settings.widening / _STAGES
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
        """A bare box gets narrower and lower by turns. A panel's lamps move up. Beside banks,
        only the far side can give way."""
        self._step += 1
        if not self.panel.fixtures:
            across, down = (self._step_of(self._squeeze, side) for side in (box.width, box.height))
            return _inset(box, across, 0) if self._step % 2 else _inset(box, 0, down)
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
        score = box.area * self.layout.population() * self._delay() ** self._settings.haste
        if not self.best or score < self.best.score:
            lines = self.lines.ring, self.lines.phases.slots.copy()
            self.best = Legal(score, self.router.snapshot(), box, *lines, self.panel, self._height)
        return not len(self.negotiation.conflicts)

    def improve(self, reheat: bool = True) -> None:
        """Compaction: lay the nodes again in a smaller box, and go back if conflicts remain."""
        settings, negotiation, before = self._settings, self.negotiation, self.router.work
        rounds, box = settings.reheating if reheat else (settings.polishing,), self.layout.extent()
        self.lines.tight = True
        self.lines.phases.align(self._floor.timer)
        self.lines.settle(False)
        negotiation.set_progress(rounds[0])
        self._resize(box, self._squeezed(box))
        for progress in rounds:
            negotiation.set_progress(progress)
            negotiation.sweep(1 / len(rounds))
            negotiation.negotiate()
        negotiation.set_progress(max(progress, 1))
        self.lines.settle(True)
        limit = self.router.work + settings.patience * (self.router.work - before)
        while not self._keep() and self.router.work < limit and not self.router.overflowed:
            negotiation.negotiate()
        self._report("compacted")
        if negotiation.is_legal:
            self._squeeze = min(1.1 * self._squeeze, settings.squeeze)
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
