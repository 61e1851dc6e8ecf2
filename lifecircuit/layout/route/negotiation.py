"""Negotiation: anything may overlap at first, at a toll that rises wherever conflicts last."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lifecircuit.layout.db.graph import Numbers, Reals
from lifecircuit.layout.db.records import BIN_SHIFT, NONE, Conflict, pair_of
from lifecircuit.layout.db.scale import LONG
from lifecircuit.layout.db.structs import Records
from lifecircuit.layout.panel import Panel
from lifecircuit.layout.route.lines import Lines
from lifecircuit.layout.route.router import Move, Router
from lifecircuit.layout.route.targets import Targets
from lifecircuit.layout.route.windows import Windows
from lifecircuit.layout.timing.analysis import Timer, Timing
from lifecircuit.layout.timing.loops import Strain


@dataclass(frozen=True, slots=True)
class RouteSettings:
    """Costs are in units of ordinary lane. Progress runs from 0 to 1, and on into overtime."""

    # Pairs hold a setting for the sweeps, and for the endgame that follows them.
    breadth: tuple[int, int] = 50, 80  # rays grown from each end of a wire
    urgency: float = 1.0  # what the longest delay weighs against the length of all wires
    heaviest: float = 3.0  # weight of a wire
    haste: tuple[float, float] = 1.0, 2.0  # scales both, since high tolls invite detours
    pull: float = 1.5  # of a node to its target, for each unit
    drift: float = 0.1  # the share of the way by which a target follows its node in a sweep
    outflow: float = 4.0  # boxfuls that conflicts pour out in all; see `targets.outflow`
    # The toll starts well below the cost of a turn, so that wires do not dodge what could slide.
    first_toll: float = 25.0
    last_toll: float = 600.0
    ramp: float = 0.75  # the progress at which it is reached
    heat: float = 15.0  # about how much worse a move may be and still be kept
    straying: float = 0.75  # of each unit of a trunk off the tracks, for each wrong phase
    trunk_toll: float = 3.0  # the further tolls for getting in the way of a trunk
    sweep: float = 0.5  # the share of all nodes that the first round lays again
    last_sweep: float = 0.7  # the progress by which that has dwindled to nothing
    shakes: int = 3  # slides of everything after each sweep, and of the parties in each round
    share: float = 0.6  # of the parties to conflicts that move in each round
    rent: tuple[float, float] = 120.0, 50.0  # for each unit of a place's history
    # What one round of conflict adds to the history of a place, a pair and a late wire.
    place_step: float = 0.035
    pair_step: tuple[float, float] = 0.02, 0.3
    late_step: float = 0.15
    fading: float = 0.98  # of all history, in each round


_ENDGAME = 0.9  # the progress from which its settings hold in full
_TILE, _CACHED = 256, 2000  # units; and so many occupants fit in the cache all at once
_BODY_CHANCE = 0.15  # scales how often a block of a body is laid again, since it cannot move
_MOST_FITS = 4  # of the lines, in one review
_BLEND = 0.1  # the share of each new timing in the weights
_ROUND_SHARE = 0.02  # a round has at least so many moves for each node, to be worth its review


def _blurred(grid: Reals) -> Reals:
    for axis in range(2):
        grid = grid / 2 + (np.roll(grid, 1, axis) + np.roll(grid, -1, axis)) / 4
    return grid


class Negotiation:
    def __init__(
        self, router: Router, timer: Timer, lines: Lines, settings: RouteSettings, seed: int,
    ) -> None:  # fmt: skip
        self.router, self.layout, self.lines = router, router.layout, lines
        self._timer, self._settings, self.targets = timer, settings, Targets(router.layout)
        self._windows = Windows(router, self.targets, lines.elastic, seed)
        self._random, self._suspects = np.random.default_rng(seed), self._everything()
        self.conflicts: Records = np.empty(0, Conflict.dtype)
        self.timing: Timing
        self._strain = Strain(self.layout.network)
        nodes, self._is_body = self.layout.network.nodes, np.zeros(len(self._suspects) + 1, bool)
        self._is_body[: len(nodes)] = [bool(node.block or node.holds) for node in nodes]
        self._is_body[self.layout.network.paddings] = True
        self._is_body[: len(nodes)] &= self.layout.nodes["fixed"][:-1]
        self._history = np.zeros(self.layout.board.bins.shape)
        router.set_prices(pull=settings.pull, heat=settings.heat, straying=settings.straying)
        router.set_prices(trunk_toll=settings.trunk_toll)
        self.set_progress(0)

    def _everything(self) -> Numbers:
        occupants = np.arange(len(self.layout.board.lifted))
        return occupants[occupants != len(self.layout.network.nodes)]

    def _run(self, moves: list[Move]) -> None:
        if moves:
            self._suspects = np.union1d(self._suspects, self.router.run(moves))

    def construct(self, weights: Reals) -> bool:
        """Lay every node once, near its target. Returns whether each found some spot."""
        settings, layout = self._settings, self.layout
        layout.wires["weight"] = np.minimum(weights, settings.heaviest)
        layout.wires["trunk"] = np.minimum(layout.spans() / LONG, 1)
        moves = self._windows.first_moves(self._breadth)
        for _ in range(8):
            self._run(moves)
            moves = [move for move in moves if layout.spots["variant"][move.nodes[0]] == NONE]
        if not moves:
            self.review()
        return not moves

    def set_panel(self, panel: Panel) -> None:
        """Move the fixtures and the lettering to where another panel has them."""
        layout = self.layout
        layout.choose(len(layout.nodes) - 1, layout.catalogue.add_obstacles(panel.obstacles()))
        self.router.lay_lettering()
        self._run([Move([node], self._breadth) for node in self.targets.pin(panel.cells())])

    def set_progress(self, progress: float) -> None:
        settings, self._progress = self._settings, progress
        self._firmness = min(progress / settings.ramp, 1)
        rise = (settings.last_toll / settings.first_toll) ** self._firmness
        self.router.set_prices(toll=settings.first_toll * rise * max(progress, 1))
        self._breadth = round(self._now(settings.breadth))

    def _now(self, pair: tuple[float, float]) -> float:
        return float(np.interp(self._progress, (self._settings.last_sweep, _ENDGAME), pair))

    def advance(self, progress: float) -> None:
        """One round, at the prices of some progress."""
        settings = self._settings
        self.targets.relieve(self.conflicts, settings.outflow * self._poured(progress))
        self.set_progress(progress)
        if progress < settings.last_sweep:
            self.sweep(settings.sweep * (1 - progress / settings.last_sweep))
        self.negotiate()

    def _poured(self, progress: float) -> float:
        """The last few conflicts would share all of the flow, and stir up the whole layout."""
        plenty = min(4 * len(self.conflicts) / len(self.layout.nodes), 1)
        return plenty * max(progress - self._progress, 0)

    def _shake(self, occupants: Numbers) -> None:
        order = np.concatenate(
            [self._random.permutation(occupants) for _ in range(self._settings.shakes)]
        )
        # Neighbours take their turns together, while the processor's cache holds their bins.
        centres, graph = self.layout.centres(), self.layout.graph
        tiles = np.r_[centres, (centres[graph.sources] + centres[graph.sinks]) // 2] // _TILE
        order = order[np.lexsort(tiles[order].T)] if len(occupants) > _CACHED else order
        self._suspects = np.union1d(self._suspects, self.router.slide(order))

    def sweep(self, share: float = 1.0) -> None:
        """Lay so many of the nodes again, critical ones more often, to save wire and turns."""
        layout = self.layout
        self.targets.follow(self._settings.drift)
        count, weights = len(layout.network.nodes), layout.wires["weight"]
        ends = np.r_[layout.graph.sources, layout.graph.sinks]
        chances = np.bincount(ends, np.r_[weights, weights], count)
        chances = chances * np.where(self._is_body[:count], _BODY_CHANCE, 1)
        drawn = self._random.choice(count, max(round(share * count), 1), p=chances / chances.sum())
        self._run(self._windows.sweep(drawn.tolist(), self._breadth))
        self._shake(self._everything())
        self.review()

    def _remember(self) -> Reals:
        """Raise the prices where there are conflicts, and return the age of each."""
        settings, layout, conflicts = self._settings, self.layout, self.conflicts
        pairs, placed = layout.board.pairs["history"], conflicts["other"] != NONE
        bins = conflicts["u"] >> BIN_SHIFT, conflicts["v"] >> BIN_SHIFT
        keys = pair_of(conflicts["occupant"].astype(np.int64), conflicts["other"], len(pairs))
        late = conflicts["occupant"][~placed] - len(layout.nodes)
        crowded = placed & ~conflicts["outside"]
        for history, raised, step in (
            (self._history, (bins[0][crowded], bins[1][crowded]), settings.place_step),
            (pairs, keys[placed], self._now(settings.pair_step)),
            (layout.wires["history"], late, settings.late_step),
        ):
            history *= settings.fading
            history[raised] += step * self._firmness
        # A wire that stays in conflict is unlikely to be laid well if a move leaves it open.
        troubled = conflicts["occupant"][placed] - len(layout.nodes)
        layout.wires["history"][troubled[troubled >= 0]] += self._now(settings.pair_step)
        layout.board.rents["price"] = (
            self._now(settings.rent) * self._firmness * _blurred(self._history)
        )
        ages: Reals = self._history[bins]
        ages[~placed] = layout.wires["history"][late]
        return ages

    def negotiate(self) -> None:
        """Move some of the parties to conflicts, and some bystanders."""
        settings, layout, conflicts = self._settings, self.layout, self.conflicts
        if not len(conflicts):
            return
        ages, order = self._remember(), self._random.permutation(len(conflicts))
        parties, firsts = np.unique(conflicts["occupant"][order], return_index=True)
        count = max(
            settings.share * len(parties), min(_ROUND_SHARE * len(layout.nodes), 4 * len(parties))
        )
        chosen = np.resize(order[np.sort(firsts)], max(round(count), 1))
        centres, moves, breadth = layout.centres(), [], self._breadth
        listed = conflicts[["occupant", "other", "u", "v"]][chosen].tolist()
        for (occupant, other, u, v), age in zip(listed, ages[chosen].tolist(), strict=True):
            if self._random.random() < age:
                moves += self._windows.clearing((u, v), centres, breadth)
            moves.append(self._windows.remedy(occupant, other, (u, v), centres, breadth, age))
        self._run(moves)
        self._shake(parties[parties != len(layout.network.nodes)].astype(np.int64))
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
        layout, settings = self.layout, self._settings
        if everything:
            self._suspects = self._everything()
        self.lines.number()
        self.timing = self._timer.measure(layout)
        flows, longest = self.timing.flows()
        flows *= (
            self._now(settings.haste) * settings.urgency * layout.routes["flight"].sum() / longest
        )
        self._strain.update(layout.routes["flight"])
        wanted = np.minimum(1 + flows, self._now(settings.haste) * settings.heaviest)
        layout.wires["weight"] += _BLEND * (wanted + self._strain.weights - layout.wires["weight"])
        retime &= self._firmness > 0.4
        for _ in range(_MOST_FITS):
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
        fixed = np.r_[layout.nodes["fixed"], np.zeros(len(layout.wires), bool)]
        is_moot = fixed[found["occupant"]] & fixed[found["other"]]
        is_moot &= found["outside"] | ~(
            self._is_body[found["occupant"]] | self._is_body[found["other"]]
        )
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
