"""Negotiation: anything may overlap at first, at a toll that rises wherever conflicts last."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lifecircuit.layout.db.graph import Numbers, Reals
from lifecircuit.layout.db.records import BIN_SHIFT, HIT, NONE, Records, feud_of
from lifecircuit.layout.route.lines import Lines
from lifecircuit.layout.route.router import Move, Router
from lifecircuit.layout.route.windows import Windows
from lifecircuit.layout.timing.analysis import Timer, Timing


@dataclass(frozen=True, slots=True)
class RouteSettings:
    """Costs are in units of ordinary lane."""

    breadth: int = 100  # rays grown from each end of a wire, at the last toll
    remedy_breadth: int = 48  # many small moves end conflicts sooner than a few thorough ones
    narrowest: float = 0.4  # the share of those at the first
    spreads: tuple[int, int] = 45, 160  # how far from its aim a search looks for turns
    urgency: float = 1.0  # what the longest delay weighs against the length of all wires
    heaviest: float = 3.0  # weight of a wire
    first_pull: float = 2.0  # of a node to its target, for each unit, when it is first laid
    pull: float = 1.0
    drift: float = 0.2  # the share of the way by which a target follows its node in a sweep
    first_toll: float = 150.0
    last_toll: float = 750.0
    heat: float = 10.0  # about how much worse a move may be and still be kept
    rent: float = 30.0  # for each unit of a place's history
    # What one round of conflict adds to the history of a place, of two owners and of a late wire.
    place_step: float = 0.035
    history_step: float = 0.2
    late_step: float = 0.15
    fading: float = 0.98  # of all history, in each round
    share: float = 0.6  # of the parties to conflicts that move in each round


_TACTICS: tuple[dict[str, Any], ...] = (
    {},
    {"remedy_breadth": 100, "history_step": 0.06, "place_step": 0.06},
    {"rent": 100.0, "history_step": 0.12, "place_step": 0.08},
)


def _blurred(grid: Reals) -> Reals:
    for axis in range(2):
        grid = grid / 2 + (np.roll(grid, 1, axis) + np.roll(grid, -1, axis)) / 4
    return grid


class Negotiation:
    def __init__(
        self, router: Router, timer: Timer, lines: Lines, settings: RouteSettings, seed: int,
    ) -> None:  # fmt: skip
        self.router, self.layout, self.lines = router, router.layout, lines
        self._timer, self._settings, self._usual = timer, settings, settings
        self._windows, self._random = (
            Windows(router, lines.elastic, seed),
            np.random.default_rng(seed),
        )
        router.spreads = settings.spreads
        self._suspects = self._everything()
        self.conflicts: Records = np.empty(0, HIT)
        self.timing: Timing
        self._history = np.zeros(self.layout.board.bins.shape)

    def _everything(self) -> Numbers:
        owners = np.arange(len(self.layout.board.lifted))
        return owners[owners != len(self.layout.network.nodes)]

    def _run(self, moves: list[Move]) -> None:
        if moves:
            self._suspects = np.union1d(self._suspects, self.router.run(moves))

    def construct(self, weights: Reals) -> bool:
        """Lay every node once, near its target. Returns whether each found some spot."""
        settings, spots = self._settings, self.layout.spots
        self.layout.wires["weight"] = np.minimum(weights, settings.heaviest)
        self.set_toll(0)
        self.router.set_prices(pull=settings.first_pull)
        moves = self._windows.first_moves(self._breadth)
        for _ in range(8):
            self._run(moves)
            moves = [move for move in moves if spots["variant"][move.nodes[0]] == NONE]
        if moves:
            return False
        self.router.set_prices(pull=settings.pull, heat=settings.heat)
        self.review()
        return True

    def change_tactics(self, number: int) -> None:
        """What one way of negotiating cannot end, another often can."""
        self._settings = replace(self._usual, **_TACTICS[number % len(_TACTICS)])

    def set_toll(self, progress: float) -> None:
        first, last = self._settings.first_toll, self._settings.last_toll
        self.router.set_prices(toll=first * (last / first) ** progress)
        self._progress = min(progress, 1)
        self._breadth = round(
            self._settings.breadth * self._settings.narrowest ** (1 - min(progress, 1.5))
        )

    def sweep(self, share: float = 1.0) -> None:
        """Lay so many of the nodes again, critical ones more often, to save wire and turns."""
        layout = self.layout
        self._drift()
        count, weights = len(layout.network.nodes), layout.wires["weight"]
        ends = np.r_[layout.graph.sources, layout.graph.sinks]
        chances = np.bincount(ends, np.r_[weights, weights], count)
        drawn = self._random.choice(count, max(round(share * count), 1), p=chances / chances.sum())
        self._run(self._windows.sweep(drawn.tolist(), self._breadth))
        self.review()

    def negotiate(self) -> int:
        """One round: raise the prices where there are conflicts, and move parties and bystanders.

        Returns how many moves it tried.
        """
        settings, layout, conflicts = self._settings, self.layout, self.conflicts
        feuds, wires, placed = (
            layout.board.feuds["history"],
            layout.wires,
            conflicts["other"] != NONE,
        )
        bins = conflicts["u"] >> BIN_SHIFT, conflicts["v"] >> BIN_SHIFT
        pairs = feud_of(conflicts["owner"].astype(np.int64), conflicts["other"], len(feuds))
        late = conflicts["owner"][~placed] - len(layout.nodes)
        crowded = placed & ~conflicts["outside"]
        for history, raised, step in (
            (self._history, (bins[0][crowded], bins[1][crowded]), settings.place_step),
            (feuds, pairs[placed], settings.history_step),
            (wires["history"], late, settings.late_step),
        ):
            history *= settings.fading
            history[raised] += step * self._progress
        layout.board.rents["price"] = settings.rent * self._progress * _blurred(self._history)
        ages = self._history[bins]
        ages[~placed] = wires["history"][late]
        order = self._random.permutation(len(conflicts))
        chosen = order[np.sort(np.unique(conflicts["owner"][order], return_index=True)[1])]
        chosen = chosen[: max(round(settings.share * len(chosen)), 1)]
        centres, moves, breadth = layout.centres(), [], min(settings.remedy_breadth, self._breadth)
        for (owner, other, u, v), age in zip(
            conflicts[["owner", "other", "u", "v"]][chosen].tolist(),
            ages[chosen].tolist(),
            strict=True,
        ):
            if self._random.random() < age:
                moves += self._windows.clearing((u, v), centres, breadth)
            moves.append(self._windows.remedy(owner, other, (u, v), centres, breadth, age))
        self._run(moves)
        self._anchor(moves)
        self.review()
        return len(moves)

    def _anchor(self, moves: list[Move]) -> None:
        """Uprooted nodes are to stay where they are now, whether they went or not."""
        nodes, centres = self.layout.nodes, self.layout.centres()
        moved = [n for move in moves if move.afresh for n in move.nodes if not nodes["fixed"][n]]
        nodes["target_u"][moved], nodes["target_v"][moved] = centres[moved].T

    def _drift(self) -> None:
        """Targets slowly follow their nodes, so that sweeps improve the placement too."""
        nodes = self.layout.nodes
        for axis, centres in zip(("target_u", "target_v"), self.layout.centres().T, strict=True):
            nodes[axis] += np.rint(
                self._settings.drift * (centres - nodes[axis]) * ~nodes["fixed"]
            ).astype(np.int32)

    @property
    def is_legal(self) -> bool:
        """Whether the pattern would work. Parts may still stick out of the box."""
        return bool(self.conflicts["outside"].all()) and not self.router.overflowed

    def scale_targets(self, across: float, down: float) -> None:
        """Draw the nodes towards the middle of the box, or away from it."""
        nodes, box = self.layout.nodes, self.layout.box
        middle = self.layout.point((box.left + box.right) // 2, (box.top + box.bottom) // 2)
        u, v = nodes["target_u"] - middle[0], nodes["target_v"] - middle[1]
        x, y = (
            (across - 1) * (u + v) / 2 * ~nodes["fixed"],
            (down - 1) * (u - v) / 2 * ~nodes["fixed"],
        )
        nodes["target_u"] += np.rint(x + y).astype(np.int32)
        nodes["target_v"] += np.rint(x - y).astype(np.int32)
        self.review(everything=True)

    def review(self, everything: bool = False, retime: bool = True) -> None:
        """Time the layout, weigh its wires afresh, and list what is wrong with it."""
        layout, settings = self.layout, self._settings
        if everything:
            self._suspects = self._everything()
        self.timing = self._timer.measure(layout)
        flows, longest = self.timing.flows()
        flows *= settings.urgency * layout.routes["flight"].sum() / longest
        weights = layout.wires["weight"]
        weights += 0.1 * (np.minimum(1 + flows, settings.heaviest) - weights)
        layout.wires["least"] = np.ceil(self.timing.least_flights())
        if swapped := self.lines.fit(self.timing if retime and self._progress > 0.4 else None):
            self._suspects = np.union1d(self._suspects, swapped)
            self.timing = self._timer.measure(layout)
        found = self.router.conflicts(self._suspects)
        others = np.setdiff1d(found["other"], np.r_[self._suspects, len(layout.network.nodes)])
        found = np.concatenate([found, self.router.conflicts(others.astype(np.int64))])
        # No move can part two things that the panel has fixed. Claims are cautious, and the
        # design rules have the last word on those.
        fixed = np.r_[layout.nodes["fixed"], np.zeros(len(layout.wires), bool)]
        found = found[~(fixed[found["owner"]] & fixed[found["other"]])]
        self._suspects = np.unique(found["owner"]).astype(np.int64)
        self.conflicts = np.concatenate([found, self._mistimed()])

    def _mistimed(self) -> Records:
        """Wires that are open, off their frames or too short, as conflicts with nothing."""
        layout = self.layout
        wires, routes = layout.wires, layout.routes
        wrong = (routes["lag"] - wires["shift"]) % wires["frame"] != 0
        wrong |= (routes["count"] == NONE) | (routes["flight"] < wires["least"])
        (indices,) = np.nonzero(wrong)
        found, centres = np.zeros(len(indices), HIT), layout.centres()
        share = self._random.random((len(indices), 1))
        ends = centres[wires["source"][indices]], centres[wires["sink"][indices]]
        found["u"], found["v"] = (share * ends[0] + (1 - share) * ends[1]).T
        found["owner"], found["other"] = indices + len(layout.nodes), NONE
        return found
