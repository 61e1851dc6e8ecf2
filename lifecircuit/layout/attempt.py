"""One try at laying out a placed network: make it legal, and then improve it."""

from __future__ import annotations

import logging
from dataclasses import dataclass, field
from math import inf

from lifecircuit.layout.floor import Floor
from lifecircuit.layout.place.placer import Placement
from lifecircuit.layout.route.lines import Lines
from lifecircuit.layout.route.negotiation import Negotiation, RouteSettings
from lifecircuit.layout.route.router import Router, Snapshot
from lifecircuit.life.gliders import PERIOD
from lifecircuit.life.pattern import Box
from lifecircuit.options import Progress, no_progress

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class AttemptSettings:
    route: RouteSettings = field(default_factory=RouteSettings)
    haste: float = 1.0  # the power of the delay in the score
    sweeps: int = 3  # over all nodes, while the toll rises
    rounds_per_sweep: int = 2
    patience: int = 1500  # moves without fewer conflicts, after which the box is widened
    patience_in_rounds: int = 60  # but at least so many rounds
    widenings: int = 2
    few: int = 12  # conflicts, in a small design, with which it may stall more often than that
    most_stalls: int = 24
    widening: float = 0.03  # of the box's side
    squeeze: float = 0.02  # likewise, in one step of compaction


@dataclass(frozen=True, slots=True)
class Legal:
    """A layout without conflicts, to go back to."""

    score: float
    snapshot: Snapshot
    box: Box
    ring: int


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
        self.best: Legal | None = None
        self._squeeze, self._step, self._most_work = settings.squeeze, 0, inf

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

    def legalise(self, most_work: float = inf) -> bool:
        """Find a first layout without conflicts. If the box is too tight, it gives way."""
        self._most_work = most_work
        settings, negotiation = self._settings, self.negotiation
        self._progress("routing", 0, settings.sweeps + 1)
        if not negotiation.construct(self._placement.weights):
            return False
        self._report("laid")
        for sweep in range(settings.sweeps):
            self._progress("routing", sweep + 1, settings.sweeps + 1)
            negotiation.set_toll(sweep / settings.sweeps)
            negotiation.sweep()
            for _ in range(settings.rounds_per_sweep):
                negotiation.negotiate()
            self._report(f"sweep {sweep + 1}")
        negotiation.set_toll(1)
        for stall in range(settings.most_stalls):
            negotiation.change_tactics(stall)
            self._settle(settings.patience, settings.patience_in_rounds)
            self._report("negotiated")
            # An attempt that is nearly done is worth far more than a new one.
            nearly = len(negotiation.conflicts) <= settings.few + len(self.layout.nodes) // 40
            spent = self.router.overflowed or self.router.work > most_work
            hopeless = len(negotiation.conflicts) > 3 * settings.few + len(self.layout.nodes) // 5
            if self.best or spent or hopeless or (stall >= settings.widenings and not nearly):
                break
            if stall < settings.widenings or stall % 4 == 0:
                self._resize(self.layout.box, -settings.widening, -settings.widening)
        negotiation.change_tactics(0)
        return self.best is not None

    def _settle(self, patience: int, rounds: int) -> None:
        """Negotiate until there is no conflict or no progress, and keep the best legal layout."""
        negotiation, moves, waited = self.negotiation, 0, 0
        fewest = most = len(negotiation.conflicts)
        while not self._keep() and (moves < patience or waited < rounds):
            if self.router.work > self._most_work:
                break
            if not self.best:
                self._progress("ending conflicts", most - fewest, most)
            moves, waited = moves + negotiation.negotiate(), waited + 1
            if len(negotiation.conflicts) < 0.97 * fewest:
                fewest, moves, waited = len(negotiation.conflicts), 0, 0

    def _resize(self, box: Box, narrower: float, lower: float) -> None:
        dx, dy = round(narrower * box.width / 2), round(lower * box.height / 2)
        self.router.set_box(Box(box.left + dx, box.top + dy, box.right - dx, box.bottom - dy))
        self.negotiation.scale_targets(1 - narrower, 1 - lower)

    def _keep(self) -> bool:
        """Remember the layout if it is the best. Returns whether nothing is left to negotiate."""
        if not self.negotiation.is_legal:
            return False
        box = self.layout.extent()
        score = box.area * self.layout.population() * self._delay() ** self._settings.haste
        if not self.best or score < self.best.score:
            self.best = Legal(score, self.router.snapshot(), box, self.lines.ring)
        return not len(self.negotiation.conflicts)

    def improve(self) -> None:
        """Compaction: lay the nodes again in a smaller box, and go back if conflicts remain."""
        settings, negotiation, self._step = self._settings, self.negotiation, self._step + 1
        squeeze = 0 if self.panel.fixtures else self._squeeze  # a panel fixes the box
        across = self._step % 2
        self.lines.tight, self._most_work = True, inf
        self._resize(self.layout.extent(), squeeze * across, squeeze * (1 - across))
        negotiation.set_toll(1)
        negotiation.sweep()
        self._settle(settings.patience // 10, settings.patience_in_rounds // 2)
        self._report("compacted")
        if negotiation.is_legal:
            self._squeeze = min(1.1 * self._squeeze, settings.squeeze)
        else:
            self._squeeze *= 0.7
            self.go_back()

    def go_back(self) -> None:
        """Make the best layout the present one."""
        assert self.best is not None
        self.lines.set_ring(self.best.ring)
        self.router.set_box(self.best.box)
        self.router.restore(self.best.snapshot)
        self.negotiation.review(everything=True, retime=False)
