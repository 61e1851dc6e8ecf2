"""Which clock cycles a run should report, in a form that compiled code can test."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

Trigger = tuple[tuple[str, int], ...]  # outputs or registers, and the bits that they must all have


class Lookout(NamedTuple):
    triggers: tuple[Trigger | None, ...] = ()  # None never fires
    stops: int = 0  # a bit for each trigger at which the run pauses
    names: tuple[str, ...] = ()  # what is read when any fires

    def fired(self, values: Mapping[str, int]) -> int:
        return sum(
            1 << number
            for number, when in enumerate(self.triggers)
            if when is not None and all(values[name] == bits for name, bits in when)
        )


class Sighting(NamedTuple):
    cycle: int
    fired: int  # a bit for each trigger
    values: Sequence[int]  # of the lookout's names


NO_LOOKOUT = Lookout()
