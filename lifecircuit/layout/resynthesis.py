"""Optimises logic once more, knowing where it is placed: for short wires as well as few gates."""

from __future__ import annotations

import logging
from dataclasses import dataclass, replace
from math import sqrt

from lifecircuit.layout.floor import Floor
from lifecircuit.layout.place.placer import PlaceSettings
from lifecircuit.library.blocks import FUNCTIONS
from lifecircuit.logic.aig import Aig, from_netlist
from lifecircuit.mapping.cover import Mapper
from lifecircuit.mapping.network import Role
from lifecircuit.optimise.addresses import untangle_addresses
from lifecircuit.optimise.anneal import Cooling, Places, anneal
from lifecircuit.optimise.origins import reconcile
from lifecircuit.optimise.prices import JUNCTION
from lifecircuit.optimise.synthesis import COLD, DELAY_WEIGHT
from lifecircuit.options import HASTE, Progress, no_progress

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class ResynthesisSettings:
    """Prices are in the units of `optimise.prices.JUNCTION`."""

    fewest_gates: int = 30  # outside blocks; with fewer, all wires are short anyway
    least_share: float = 0.5  # of the nodes; serial words and memories cannot be rewired
    most_ands: int = 8000  # with more, the placements take minutes, and each AND gets few moves
    most_rounds: int = 5
    moves_per_gate: int = 300  # in each round; blocks add none, since few of them change
    most_moves: int = 300_000
    step: float = 30.0  # the units that a glider flies in a quarter of a junction's delay
    wire_price: float = 18.0  # of a step


_SETTINGS = ResynthesisSettings()
_STAGE = "shortening wires"


@dataclass(frozen=True, slots=True)
class _Round:
    aig: Aig  # with its places
    places: Places
    length: float
    score: float


def shorten_wires(mapper: Mapper, progress: Progress = no_progress) -> Mapper:
    """Place and anneal in turn. The best graph keeps its places, for later placements."""
    settings, options, logic = _SETTINGS, mapper.options, mapper.prepared.logic()
    ands = len(mapper.aig.ands)
    if not options.optimise or not settings.fewest_gates <= ands <= settings.most_ands:
        return mapper
    network = mapper.cover(FUNCTIONS)
    nodes = network.nodes
    if (gates := sum(node.role is Role.GATE for node in nodes)) < settings.fewest_gates:
        return mapper
    if (network.frame > 1 or network.memories) and ands < settings.least_share * len(nodes):
        return mapper
    rounds = min(1 + settings.most_ands // len(nodes), settings.most_rounds)
    moves = min(settings.moves_per_gate * gates, settings.most_moves)
    weight = DELAY_WEIGHT["area"] * HASTE[options.goal]
    schedule = Cooling(moves, JUNCTION, COLD, weight, 0, settings.wire_price)
    source = from_netlist(logic)
    progress(_STAGE, 0, rounds + 1)
    first = best = latest = _place(mapper, options.seed)
    for number in range(1, rounds + 1):
        progress(_STAGE, number, rounds + 1)
        seed = options.seed * (rounds + 1) + number
        aig = anneal(latest.aig, replace(schedule, seed=seed), places=latest.places)
        latest = _place(replace(mapper, aig=untangle_addresses(aig, source, logic)), seed)
        best = min(best, latest, key=lambda placed: placed.score)
    if best is first or not (proved := reconcile(source, best.aig)):
        return replace(mapper, aig=first.aig)
    _log.info(f"shortened: {first.length:,.0f} units of wire became {best.length:,.0f}")
    return replace(mapper, aig=replace(proved, places=best.aig.places))


def _place(mapper: Mapper, seed: int) -> _Round:
    network, haste = mapper.cover(FUNCTIONS), HASTE[mapper.options.goal]
    floor = Floor(network, None if mapper.options.bare else mapper.source.displays)
    settings = PlaceSettings(urgency=PlaceSettings().urgency * haste)
    placement = floor.placer(settings).place(seed % 2**31)
    area, points = placement.size[0] * placement.size[1], placement.points()
    places = Places(points[network.hosts], points[network.readers], sqrt(2 * area) / _SETTINGS.step)
    aig = replace(mapper.aig, places=dict(enumerate(map(tuple, places.nodes.tolist()))))
    return _Round(aig, places, placement.length, area * placement.length * placement.delay**haste)
