"""SAT sweeping: a graph in which every new AND is merged with an equal old one, once proved.

Simulation suggests the pairs and a SAT solver decides. Merging from the inputs upward keeps each
question local, which is what makes multipliers feasible.
"""

from __future__ import annotations

import random
from collections.abc import Callable

from pysat.solvers import Minisat22

from lifecircuit.logic.aig import FALSE, AigBuilder, random_vectors

_WIDTH = 2048
_ONES = (1 << _WIDTH) - 1
_NEIGHBOURS = 16  # vectors simulated for each counterexample: itself, and some one bit away
_MOST_RIVALS = 3  # undecided candidates after which a new AND is left alone


class Sweeper(AigBuilder):
    """`conflicts` bounds the work on each pair; `poll` is called often and may raise to stop."""

    def __init__(self, inputs: int, conflicts: int, poll: Callable[[], None] = lambda: None):
        super().__init__(inputs)
        self.witness: list[bool] = []  # input values from the last `differs` that said True
        self._conflicts, self._poll = conflicts, poll
        self._solver = Minisat22(bootstrap_with=[[-1]])  # node n is variable n + 1
        self._loaded = set(range(inputs + 1))
        self._random = random.Random(0)
        self._merged: dict[int, int] = {}
        self._values = [0, _ONES]  # for each literal, on random vectors
        for vector in random_vectors(inputs, _WIDTH):
            self._values += (vector, vector ^ _ONES)
        self._lessons = [0, -1] * (inputs + 1)  # likewise, on the counterexamples so far
        self._classes: dict[int, list[int]] = {}
        for literal in range(0, len(self._values), 2):
            self._class_of(literal).append(self._upright(literal))

    def both(self, left: int, right: int) -> int:
        literal = super().both(left, right)
        if literal == len(self._values):
            value = self._values[left] & self._values[right]
            self._values += (value, value ^ _ONES)
            lesson = self._lessons[left] & self._lessons[right]
            self._lessons += (lesson, ~lesson)
            self._find_twin(literal)
        return self._merged.get(literal, literal)

    def differs(self, left: int, right: int, conflicts: int) -> bool | None:
        """Whether some input tells two literals apart; None if `conflicts` were not enough."""
        if left == right:
            return False
        self._poll()
        if seen := self._values[left] ^ self._values[right]:
            bit = seen & -seen
            self.witness = [bool(self._values[literal] & bit) for literal in self.inputs()]
            return True
        self._load(left, right)
        for one, other in ((left, right ^ 1), (left ^ 1, right)):
            if FALSE in (one, other):
                continue
            self._solver.conf_budget(conflicts)
            answer = self._solver.solve_limited([_variable(one), _variable(other)])
            if answer is None:
                return None
            if answer:
                model = self._solver.get_model()[1 : self.aig.first_and]
                self.witness = [value > 0 for value in model]
                self.witness += [False] * (self.aig.inputs - len(model))
                return True
            self._solver.add_clause([-_variable(one), -_variable(other)])
        return False

    def _upright(self, literal: int) -> int:
        return literal ^ (self._values[literal] & 1)

    def _class_of(self, literal: int) -> list[int]:
        return self._classes.setdefault(self._values[self._upright(literal)], [])

    def _find_twin(self, literal: int) -> None:
        rivals, literal, undecided = self._class_of(literal), self._upright(literal), 0
        for rival in rivals:
            if self._lessons[rival] != self._lessons[literal]:
                continue
            answer = self.differs(literal, rival, self._conflicts)
            if answer is False:
                self._merged[literal], self._merged[literal ^ 1] = rival, rival ^ 1
                return
            if answer:
                self._learn()
            elif (undecided := undecided + 1) == _MOST_RIVALS:
                break
        rivals.append(literal)

    def _learn(self) -> None:
        """Simulate the witness, so that the pairs it tells apart are not asked about."""
        fresh = [-value & (1 << _NEIGHBOURS) - 1 for value in self.witness]
        for bit in range(1, _NEIGHBOURS):
            fresh[self._random.randrange(len(fresh))] ^= 1 << bit
        lessons = [0, -1]
        for literal, bits in zip(self.inputs(), fresh, strict=True):
            lesson = self._lessons[literal] << _NEIGHBOURS | bits
            lessons += (lesson, ~lesson)
        for left, right in self.aig.ands:
            lesson = lessons[left] & lessons[right]
            lessons += (lesson, ~lesson)
        self._lessons = lessons

    def _load(self, *literals: int) -> None:
        """Give the solver the clauses of the literals' cones."""
        waiting = [literal >> 1 for literal in literals]
        while waiting:
            node = waiting.pop()
            if node not in self._loaded:
                self._loaded.add(node)
                left, right = self.aig.ands[node - self.aig.first_and]
                self._solver.add_clause([-node - 1, _variable(left)])
                self._solver.add_clause([-node - 1, _variable(right)])
                self._solver.add_clause([node + 1, -_variable(left), -_variable(right)])
                waiting += (left >> 1, right >> 1)


def _variable(literal: int) -> int:
    return -(literal >> 1) - 1 if literal & 1 else (literal >> 1) + 1
