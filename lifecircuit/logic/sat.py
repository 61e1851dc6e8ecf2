"""A SAT solver that holds only some cones of an and-inverter graph."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from pysat.solvers import Minisat22

from lifecircuit.logic.aig import Aig


class ConeSolver:
    """An AND whose clauses are not loaded is free, so until all are, only "equal" is sure."""

    def __init__(self, aig: Aig):
        self._aig = aig
        self._solver = Minisat22(bootstrap_with=[[-1]])
        self._variables = {0: 1}  # by node
        self._waiting: deque[int] = deque()  # ANDs with a variable and no clauses, nearest first
        self._loaded = 0

    def load(self, literals: Iterable[int], limit: float = float("inf")) -> bool:
        """Load the literals' cones, up to `limit` ANDs in all. Returns whether that was all."""
        for literal in literals:
            self._variable(literal)
        ands, first, add = self._aig.ands, self._aig.first_and, self._solver.add_clause
        while self._waiting and self._loaded < limit:
            node = self._waiting.popleft()
            own = self._variables[node]
            left, right = map(self._variable, ands[node - first])
            add([-own, left])
            add([-own, right])
            add([own, -left, -right])
            self._loaded += 1
        return not self._waiting

    def differs(self, left: int, right: int, conflicts: int) -> bool | None:
        """Whether two loaded literals can differ; None if `conflicts` were not enough."""
        a, b = self._variable(left), self._variable(right)
        for one, other in ((a, -b), (-a, b)):
            self._solver.conf_budget(conflicts)
            # Without this flag the solver takes Ctrl-C for itself, and holds up other threads.
            answer = self._solver.solve_limited([one, other], expect_interrupt=True)
            if answer is not False:
                return answer
            self._solver.add_clause([-one, -other])
        return False

    def witness(self) -> list[bool]:
        """The inputs for which `differs` last said True."""
        model, values = self._solver.get_model(), [False] * self._aig.inputs
        for node in range(1, self._aig.first_and):
            variable = self._variables.get(node, 1)
            values[node - 1] = variable <= len(model) and model[variable - 1] > 0
        return values

    def _variable(self, literal: int) -> int:
        node = literal >> 1
        variable = self._variables.get(node)
        if variable is None:
            variable = self._variables[node] = len(self._variables) + 1
            if node >= self._aig.first_and:
                self._waiting.append(node)
        return -variable if literal & 1 else variable
