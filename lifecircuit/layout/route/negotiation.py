"""Negotiation: anything may overlap at first, at a toll that rises wherever conflicts last."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lifecircuit.layout.db.graph import Numbers, Reals
from lifecircuit.layout.db.records import BIN_SHIFT, NONE, Conflict, pair_of
from lifecircuit.layout.db.scale import BLEND, DODGE, HEAVIEST, LONG, SAMPLES
from lifecircuit.layout.db.structs import Records
from lifecircuit.layout.panel import Panel
from lifecircuit.layout.route.lines import Lines
from lifecircuit.layout.route.remedies import Remedies
from lifecircuit.layout.route.router import Move, Router
from lifecircuit.layout.route.targets import Targets
from lifecircuit.layout.route.windows import Windows
from lifecircuit.layout.timing.analysis import Timer, Timing
from lifecircuit.layout.timing.strain import Strain


@dataclass(frozen=True, slots=True)
class RouteSettings:
    """Costs are in units of ordinary lane. Progress runs from 0 to 1, and on into overtime."""

    endgame: float = 0.72  # the progress at which the sweeps end, and the toll has risen in full
    # The toll starts well below the cost of a turn, so that wires do not dodge what could slide.
    tolls: tuple[float, float] = 25.0, 600.0
    # These two have a value for the sweeps, and one for the endgame.
    breadth: tuple[int, int] = 50, 80  # rays grown from each end of a wire
    memory: tuple[float, float] = 0.028, 0.3  # what a round of conflict adds to a history
    share: float = 0.55  # of the nodes in the first sweep, and of the parties to conflicts
    slides: int = 3  # of everything after each sweep, and of the parties in each round
    outflow: float = 4.0  # boxfuls that conflicts pour out in all; see `targets.outflow`
    straying: float = 0.75  # of each unit of a trunk off the tracks, for each wrong phase
    trunk_toll: float = 3.0  # the further tolls for getting in the way of a trunk


SETTINGS = RouteSettings()


def _blurred(grid: Reals) -> Reals:
    for axis in range(2):
        grid = grid / 2 + (np.roll(grid, 1, axis) + np.roll(grid, -1, axis)) / 4
    return grid


def rise(progress: float) -> float:
    """The factor by which the toll grows in so much progress."""
    first, last = SETTINGS.tolls
    return float((last / first) ** (progress / SETTINGS.endgame))


class Negotiation:
    """`haste` is what the longest delay weighs against the length of all wires."""

    def __init__(self, router: Router, timer: Timer, lines: Lines, haste: float, seed: int) -> None:
        self.router, self.layout, self.lines = router, router.layout, lines
        self._timer, self._haste, self.targets = timer, haste, Targets(router.layout)
        self._windows = Windows(router, lines.elastic, seed)
        self._remedies = Remedies(self._windows, self.targets, seed)
        self._random, self._suspects = np.random.default_rng(seed), self._everything()
        self.conflicts: Records = np.empty(0, Conflict.dtype)
        self.timing: Timing
        self._strain = Strain(self.layout.network)
        self._history = np.zeros(self.layout.board.bins.shape)
        router.set_prices(heat=SETTINGS.tolls[0] / 2)
        router.set_prices(straying=SETTINGS.straying, trunk_toll=SETTINGS.trunk_toll)
        self.set_progress(0)

    def _everything(self) -> Numbers:
        occupants = np.arange(len(self.layout.board.lifted))
        return occupants[occupants != len(self.layout.network.nodes)]

    def _run(self, moves: list[Move]) -> None:
        if moves:
            self._suspects = np.union1d(self._suspects, self.router.run(moves))

    def construct(self, weights: Reals) -> bool:
        """Lay every node once, near its target. Returns whether each found some spot."""
        layout = self.layout
        layout.wires["weight"] = np.minimum(weights, self._haste * HEAVIEST)
        layout.wires["trunk"] = np.minimum(layout.spans() / LONG, 1)
        moves = self._windows.first_moves(self._breadth)
        for _ in range(SAMPLES):
            self._run(moves)
            moves = [move for move in moves if layout.spots["variant"][move.nodes[0]] == NONE]
        if not moves:
            self.targets.release(self._windows.lone_bodies)
            self.review()
        return not moves

    def set_panel(self, panel: Panel) -> None:
        """Move the fixtures and the lettering to where another panel has them."""
        layout = self.layout
        layout.choose(len(layout.nodes) - 1, layout.catalogue.add_obstacles(panel.obstacles()))
        self.router.lay_lettering()
        self._run([Move([node], self._breadth) for node in self.targets.pin(panel.cells())])

    def set_progress(self, progress: float) -> None:
        self._progress, endgame = progress, SETTINGS.endgame
        self._firmness = min(progress / endgame, 1)
        # How far the endgame has taken over from the sweeps.
        self._lateness = min(max(progress - endgame, 0) / (1 - endgame), 1)
        toll = SETTINGS.tolls[0] * rise(min(progress, endgame))
        self.router.set_prices(toll=toll * max(progress, 1))
        self._breadth = round(self._now(SETTINGS.breadth))

    def _now(self, pair: tuple[float, float]) -> float:
        return pair[0] + (pair[1] - pair[0]) * self._lateness

    def advance(self, progress: float) -> None:
        """One round, at the prices of some progress."""
        self.targets.relieve(self.conflicts, SETTINGS.outflow * self._poured(progress))
        self.set_progress(progress)
        if self._firmness < 1:
            self.sweep(SETTINGS.share * (1 - self._firmness))
        self.negotiate()

    def _poured(self, progress: float) -> float:
        """The last few conflicts would share all of the flow, and stir up the whole layout."""
        plenty = min(4 * len(self.conflicts) / len(self.layout.nodes), 1)
        return plenty * max(progress - self._progress, 0)

    def _slide(self, occupants: Numbers) -> None:
        order = np.concatenate(
            [self._random.permutation(occupants) for _ in range(SETTINGS.slides)]
        )
        # Neighbours take their turns together, while the processor's cache holds their bins.
        centres, graph = self.layout.centres(), self.layout.graph
        tiles = np.r_[centres, (centres[graph.sources] + centres[graph.sinks]) // 2] // LONG
        order = order[np.lexsort(tiles[order].T)]
        self._suspects = np.union1d(self._suspects, self.router.slide(order))

    def sweep(self, share: float = 1.0) -> None:
        """Lay so many of the nodes again, to save wire and turns."""
        self.targets.follow(BLEND)
        self._run(self._windows.sweep(share, self._breadth))
        self._slide(self._everything())
        self.review()

    def _remember(self) -> Reals:
        """Raise the prices where there are conflicts, and return the age of each, from 0 to 1."""
        layout, conflicts = self.layout, self.conflicts
        pairs, placed = layout.board.pairs["history"], conflicts["other"] != NONE
        bins = conflicts["u"] >> BIN_SHIFT, conflicts["v"] >> BIN_SHIFT
        keys = pair_of(conflicts["occupant"].astype(np.int64), conflicts["other"], len(pairs))
        crowded = placed & ~conflicts["outside"]
        slow, step = SETTINGS.memory[0], self._now(SETTINGS.memory)
        # A wire that stays in conflict is unlikely to be laid well if a move leaves it open.
        wires = conflicts["occupant"] - len(layout.nodes)
        # In the end a pair that stays in conflict is forgiven nothing, so any way out must pay.
        pairs[keys[placed]] /= 1 - slow * self._lateness
        for history, raised, added in (
            (self._history, (bins[0][crowded], bins[1][crowded]), slow),
            (pairs, keys[placed], step),
            (layout.wires["history"], wires[wires >= 0], step),
        ):
            history *= 1 - slow
            history[raised] += added * self._firmness
        rent = DODGE / (1 + self._lateness) * self._firmness  # in the end, tolls must do the work
        layout.board.rents["price"] = rent * _blurred(self._history)
        ages: Reals = self._history[bins]
        ages[~placed] = np.minimum(layout.wires["history"][wires[~placed]], 1)
        return ages

    def negotiate(self) -> None:
        """Move some of the parties to conflicts, and some bystanders."""
        layout, conflicts = self.layout, self.conflicts
        if not len(conflicts):
            return
        ages, order = self._remember(), self._random.permutation(len(conflicts))
        parties, firsts = np.unique(conflicts["occupant"][order], return_index=True)
        # A round has enough moves to be worth its review.
        count = max(SETTINGS.share * len(parties), min(self.router.batch, 4 * len(parties)))
        chosen = np.resize(order[np.sort(firsts)], round(count))
        moves = self._remedies.moves(conflicts[chosen], ages[chosen].tolist(), self._breadth)
        self._run(moves)
        self._slide(parties[parties != len(layout.network.nodes)].astype(np.int64))
        # Uprooted nodes are to stay where they are now, whether they went or not.
        uprooted = np.zeros(len(layout.nodes))
        uprooted[[node for move in moves if move.afresh for node in move.nodes]] = 1
        self.targets.follow(uprooted)
        self.review()

    @property
    def is_legal(self) -> bool:
        """Whether the pattern would work. Parts may still stick out of the box."""
        return bool(self.conflicts["outside"].all()) and not self.router.overflowed

    def review(self, everything: bool = False, retime: bool = True) -> None:
        """Time the layout, weigh its wires afresh, and list what is wrong with it."""
        layout = self.layout
        if everything:
            self._suspects = self._everything()
        self.lines.number()
        self.timing = self._timer.measure(layout)
        flows, longest = self.timing.flows()
        haste = self._haste * (1 + self._lateness)  # since high tolls invite detours
        flows *= haste * layout.routes["flight"].sum() / longest
        self._strain.update(layout.routes["flight"])
        wanted = np.minimum(1 + flows, haste * HEAVIEST)
        layout.wires["weight"] += BLEND * (wanted + self._strain.weights - layout.wires["weight"])
        retime &= self._firmness > 0.4
        for _ in range(SAMPLES):
            if not (swapped := self.lines.fit(self.timing if retime else None)):
                break
            self._suspects = np.union1d(self._suspects, swapped)
            self.lines.number()
            self.timing = self._timer.measure(layout)
            if not (retime and self.lines.is_too_fast(self.timing)):  # new lines may take longer
                break
        layout.wires["least"] = np.ceil(self.timing.least_flights())
        found = self.router.conflicts(self._suspects)
        others = np.setdiff1d(found["other"], np.r_[self._suspects, len(layout.network.nodes)])
        found = np.concatenate([found, self.router.conflicts(others.astype(np.int64))])
        # No move can part two things that the panel has fixed. Claims are cautious, and the
        # design rules have the last word on those.
        wires = np.zeros(len(layout.wires), bool)
        fixed, is_body = np.r_[layout.nodes["fixed"], wires], np.r_[self._windows.is_body, wires]
        is_moot = fixed[found["occupant"]] & fixed[found["other"]]
        is_moot &= found["outside"] | ~(is_body[found["occupant"]] | is_body[found["other"]])
        found = found[~is_moot]
        self._suspects = np.unique(found["occupant"]).astype(np.int64)
        self.conflicts = np.concatenate([found, self._mistimed()])

    def _mistimed(self) -> Records:
        """Wires that are open, off their frames or too short, as conflicts with nothing."""
        layout = self.layout
        wires, routes = layout.wires, layout.routes
        wrong = (routes["lag"] - wires["shift"]) % wires["frame"] != 0
        wrong |= (routes["count"] == NONE) | (routes["flight"] < wires["least"])
        (indices,) = np.nonzero(wrong)
        found, centres = np.zeros(len(indices), Conflict.dtype), layout.centres()
        share = self._random.random((len(indices), 1))
        ends = centres[wires["source"][indices]], centres[wires["sink"][indices]]
        found["u"], found["v"] = (share * ends[0] + (1 - share) * ends[1]).T
        found["occupant"], found["other"] = indices + len(layout.nodes), NONE
        return found
