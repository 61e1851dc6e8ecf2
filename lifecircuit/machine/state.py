"""Where a pattern's state lives. A proof finds that out, and nothing else knows it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Held(NamedTuple):
    """Some places of a loop, and the bit of a register or a memory that each holds.

    They are worked out when asked for, since a memory may have half a million. Its bits are
    numbered by the address times the width, plus the bit of the word.
    """

    name: str
    places_and_bits: Callable[[], tuple[Sequence[int], Sequence[int]]]
    inverted: bool = False


@dataclass(frozen=True, slots=True)
class Home:
    """A gate on a loop of `lap` places, which it shows in turn: in slot t, (t - offset) % lap.

    It shows them as they are after k clock edges, in the slots from k * clock + start until just
    before k * clock + end. Together the homes are all that the proof's induction assumes.
    """

    node: int
    negated: bool
    lap: int
    offset: int
    start: int
    end: int
    holds: tuple[Held, ...]
    spare: int = 0  # by place, the bits of those that hold nothing; they never change
    junk: int = 0  # by place, those that may change though the design has no such bits
