"""A graph's area and delay by the price list, and the one figure that optimisation makes least."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from lifecircuit.logic.aig import Aig
from lifecircuit.optimise.prices import (
    FIXED_DELAY,
    JUNCTION,
    JUNCTION_DELAY,
    MOST_USES,
    SPLITTER,
    SPLITTING_DELAY,
    THIRD_MINTERM,
)


@dataclass(frozen=True, slots=True)
class Cost:
    junctions: int
    full_junctions: int  # those among them that give three minterms
    splitters: int
    depth: int  # junctions on the longest path
    delay: int  # of the slowest path with its splitters, in the units of `prices.JUNCTION_DELAY`

    @property
    def area(self) -> float:
        """In plain junctions."""
        extras = THIRD_MINTERM * self.full_junctions + SPLITTER * self.splitters
        return (JUNCTION * self.junctions + extras) / JUNCTION


def score(area: float, delay: int, delay_weight: float) -> float:
    return area * (delay + FIXED_DELAY) ** delay_weight


def measure(aig: Aig) -> Cost:
    minterms = Counter((min(pair) >> 1, max(pair) >> 1) for pair in aig.ands)
    uses = Counter(literal >> 1 for literal in aig.outputs)
    junctions = 0
    for pair, count in minterms.items():
        copies = (count + 2) // 3
        junctions += copies
        for node in pair:
            uses[node] += copies
    splitting = SPLITTING_DELAY[[min(uses[node], MOST_USES) for node in range(aig.size)]].tolist()
    levels, ready = [0] * aig.first_and, [0, *splitting[1 : aig.first_and]]
    for (left, right), splitters in zip(aig.ands, splitting[aig.first_and :], strict=True):
        levels.append(1 + max(levels[left >> 1], levels[right >> 1]))
        ready.append(JUNCTION_DELAY + splitters + max(ready[left >> 1], ready[right >> 1]))
    return Cost(
        junctions,
        sum(count == 3 for count in minterms.values()),
        sum(count - 1 for node, count in uses.items() if node),
        max((levels[literal >> 1] for literal in aig.outputs), default=0),
        max((ready[literal >> 1] for literal in aig.outputs), default=0),
    )
