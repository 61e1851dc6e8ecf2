"""What a graph costs when it is built from gliders.

Inverters are free. One junction gives up to three of the four minterms of two signals, so all
the ANDs of one pair of nodes share it. Each use of a signal after its first takes a splitter.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from lifecircuit.logic.aig import Aig

# Prices are in hundredths of a plain junction.
JUNCTION = 100
THIRD_MINTERM = 15
SPLITTER = 120
FIXED_LEVELS = 10  # the delay of ports, registers and fan-out, in junctions


@dataclass(frozen=True, slots=True)
class Cost:
    junctions: int
    full_junctions: int  # those among them that give three minterms
    splitters: int
    depth: int  # junctions on the longest path

    @property
    def area(self) -> float:
        """In plain junctions."""
        extras = THIRD_MINTERM * self.full_junctions + SPLITTER * self.splitters
        return (JUNCTION * self.junctions + extras) / JUNCTION


def score(area: float, depth: int, depth_weight: float) -> float:
    """What optimisation makes least."""
    return area * (depth + FIXED_LEVELS) ** depth_weight


def measure(aig: Aig) -> Cost:
    minterms = Counter((min(pair) >> 1, max(pair) >> 1) for pair in aig.ands)
    uses = Counter(literal >> 1 for literal in aig.outputs)
    junctions = 0
    for pair, count in minterms.items():
        copies = (count + 2) // 3
        junctions += copies
        for node in pair:
            uses[node] += copies
    levels = [0] * aig.first_and
    for left, right in aig.ands:
        levels.append(1 + max(levels[left >> 1], levels[right >> 1]))
    return Cost(
        junctions,
        sum(count == 3 for count in minterms.values()),
        sum(count - 1 for node, count in uses.items() if node),
        max((levels[literal >> 1] for literal in aig.outputs), default=0),
    )
