"""Notice that a run has come back to an earlier state, by Brent's method."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray


class Repeats:
    """Keeps one earlier state, which it replaces after 1, 2, 4... more."""

    def __init__(self) -> None:
        self._kept: NDArray[Any] | None = None
        self._since, self._patience = 0, 1

    def period(self, state: NDArray[Any]) -> int:
        """How many states ago this one was seen, or 0 if that is not known yet."""
        self._since += 1
        if self._kept is not None and np.array_equal(state, self._kept):
            return self._since
        if self._since == self._patience:
            self._kept, self._since, self._patience = state, 0, 2 * self._patience
        return 0
