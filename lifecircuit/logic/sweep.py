"""SAT sweeping: a graph in which every new AND is merged with an equal old one, once proved.

Simulation suggests the pairs and a SAT solver decides. Merging from the inputs upward keeps each
question local, which is what makes multipliers feasible.
"""

from __future__ import annotations

import random
from collections.abc import Callable

from lifecircuit.logic.aig import AigBuilder, random_vectors
from lifecircuit.logic.parity import Parities
from lifecircuit.logic.sat import ConeSolver

_WIDTH = 2048
_ONES = (1 << _WIDTH) - 1
_RARE = 24  # vectors; on fewer, the bits of a word that is let through begin to look alike
_NEIGHBOURS = 16  # vectors simulated for each counterexample: itself, and some one bit away
_MOST_RIVALS = 3  # undecided candidates after which a new AND is left alone
# In a large graph a solver strays among clauses that have nothing to do with the question. So a
# fresh one first tries with this many of the nearest ANDs.
_NEARBY = (24, 80, 300, 1200)
_NEARBY_CONFLICTS = 300
_SMALL_GRAPH = 600


class Sweeper(AigBuilder):
    """`conflicts` bounds the work on each pair; `poll` is called often and may raise to stop."""

    def __init__(self, inputs: int, conflicts: int, poll: Callable[[], None] = lambda: None):
        super().__init__(inputs)
        self.witness: list[bool] = []  # input values from the last `differs` that said True
        # Whether to leave an AND alone if simulation seldom changes an operand. Thousands of those
        # would all look alike, and each would take a counterexample to tell from the others.
        self.skips_rare = False
        self._conflicts, self._poll = conflicts, poll
        self._solver, self._parities = ConeSolver(self.aig), Parities(self.aig)
        self._undecided: set[tuple[int, int]] = set()  # pairs that the nearest ANDs do not settle
        self._random = random.Random(0)
        self._merged: dict[int, int] = {}
        self._values = [0, *random_vectors(inputs, _WIDTH)]  # for each node, on random vectors
        # The same on counterexamples, of which each node has seen only the first so many.
        self._counterexamples = 0
        self._tested, self._seen = [0] * (inputs + 1), [0] * (inputs + 1)
        self._classes: dict[int, list[int]] = {}
        for literal in range(0, 2 * len(self._values), 2):
            self._class_of(literal).append(self._upright(literal))

    def both(self, left: int, right: int) -> int:
        literal = super().both(left, right)
        if literal == 2 * len(self._values):
            self._values.append(self._value(left) & self._value(right))
            self._tested.append(0)
            self._seen.append(0)
            if not (self.skips_rare and (self._is_rare(left) or self._is_rare(right))):
                self._find_twin(literal)
        return self._merged.get(literal, literal)

    def differs(self, left: int, right: int, conflicts: int) -> bool | None:
        """Whether some input tells two literals apart; None if `conflicts` were not enough."""
        if left == right:
            return False
        self._poll()
        if seen := self._value(left) ^ self._value(right):
            bit = seen & -seen
            self.witness = [bool(value & bit) for value in self._values[1 : self.aig.first_and]]
            return True
        if self._parities.terms(left >> 1) == self._parities.terms(right >> 1):
            return False  # they are equal or opposite, and simulation has shown which
        if len(self.aig.ands) > _SMALL_GRAPH and (left, right) not in self._undecided:
            nearby = ConeSolver(self.aig)
            for count in _NEARBY:
                whole = nearby.load((left, right), count)
                answer = nearby.differs(left, right, min(conflicts, _NEARBY_CONFLICTS))
                if answer is False:
                    return False
                if answer is None:
                    break
                if whole:
                    self.witness = nearby.witness()
                    return True
            self._undecided.add((left, right))
        self._solver.load((left, right))
        if answer := self._solver.differs(left, right, conflicts):
            self.witness = self._solver.witness()
        return answer

    def _value(self, literal: int) -> int:
        value = self._values[literal >> 1]
        return value ^ _ONES if literal & 1 else value

    def _is_rare(self, literal: int) -> bool:
        return not _RARE <= self._value(literal).bit_count() <= _WIDTH - _RARE

    def _upright(self, literal: int) -> int:
        return literal ^ (self._value(literal) & 1)

    def _class_of(self, literal: int) -> list[int]:
        return self._classes.setdefault(self._value(self._upright(literal)), [])

    def _find_twin(self, literal: int) -> None:
        rivals, literal, undecided = self._class_of(literal), self._upright(literal), 0
        for rival in rivals:
            self._catch_up(literal >> 1)
            if self._told_apart(literal, rival):
                continue
            self._catch_up(rival >> 1)
            if self._told_apart(literal, rival):
                continue
            answer = self.differs(literal, rival, self._conflicts)
            if answer is False:
                self._merged[literal], self._merged[literal ^ 1] = rival, rival ^ 1
                return
            if answer:
                self._keep_witness()
            elif (undecided := undecided + 1) == _MOST_RIVALS:
                break
        rivals.append(literal)

    def _told_apart(self, literal: int, rival: int) -> bool:
        """Whether they differ on a counterexample that the rival has seen."""
        difference = (
            self._tested[literal >> 1] ^ self._tested[rival >> 1] ^ -((literal ^ rival) & 1)
        )
        return bool(difference & (1 << _NEIGHBOURS * self._seen[rival >> 1]) - 1)

    def _keep_witness(self) -> None:
        """Add the witness to the counterexamples, so that no pair it tells apart is asked about."""
        fresh = [-value & (1 << _NEIGHBOURS) - 1 for value in self.witness]
        for bit in range(1, _NEIGHBOURS):
            fresh[self._random.randrange(len(fresh))] ^= 1 << bit
        for node, bits in enumerate(fresh, 1):
            if bits:
                self._tested[node] |= bits << _NEIGHBOURS * self._counterexamples
        self._counterexamples += 1
        self._seen[: self.aig.first_and] = [self._counterexamples] * self.aig.first_and

    def _catch_up(self, root: int) -> None:
        """Simulate one node, and no more than it needs, on all the counterexamples."""
        tested, seen, count = self._tested, self._seen, self._counterexamples
        ands, first = self.aig.ands, self.aig.first_and
        stale, waiting = [], [root]
        while waiting:
            node = waiting.pop()
            if seen[node] != count:
                seen[node] = count
                stale.append(node)
                left, right = ands[node - first]
                waiting += (left >> 1, right >> 1)
        for node in sorted(stale):
            left, right = ands[node - first]
            tested[node] = (tested[left >> 1] ^ -(left & 1)) & (tested[right >> 1] ^ -(right & 1))
