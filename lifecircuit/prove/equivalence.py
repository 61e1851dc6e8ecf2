"""Deciding whether two functions are equal, by SAT sweeping under a time limit."""

from __future__ import annotations

import time

from lifecircuit.logic.aig import FALSE
from lifecircuit.logic.sweep import Sweeper
from lifecircuit.prove.finding import Finding, ProofStopped

_CONFLICTS_INSIDE = 1000  # for each guess that two inner signals are equal
_CONFLICTS_BETWEEN_POLLS = 5000


class Functions(Sweeper):
    """Functions of some variables, as literals. Any step may stop the proof for lack of time."""

    def __init__(self, variables: int, time_limit: float):
        super().__init__(variables, _CONFLICTS_INSIDE, self.check_time)
        self._deadline = time.monotonic() + time_limit
        self._equal: set[tuple[int, int]] = set()

    def check_time(self) -> None:
        if time.monotonic() >= self._deadline:
            message = "the time limit ran out before the logic was compared with the source"
            raise ProofStopped(Finding("timeout", message))

    def implies(self, condition: int, consequence: int) -> bool:
        """Whether that is quickly shown. It makes no function if simulation refutes it."""
        if self._value(condition) & self._value(consequence ^ 1):
            return False
        return self.both(condition, consequence ^ 1) == FALSE

    def difference(self, one: int, other: int) -> list[bool] | None:
        """Values of the variables for which the two differ, or None if they never do."""
        while (one, other) not in self._equal:
            answer = self.differs(one, other, _CONFLICTS_BETWEEN_POLLS)
            if answer:
                return self.witness
            if answer is False:
                self._equal.add((one, other))
        return None
