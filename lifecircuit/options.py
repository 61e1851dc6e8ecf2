"""What a user can ask of the compiler, and how long stages report back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, get_args

Goal = Literal["area", "speed"]
Effort = Literal["low", "normal", "high"]
Form = Literal["auto", "serial", "parallel"]
HASTE = {"area": 1.0, "speed": 2.5}  # the power of the delay in a score, by goal
Side = Literal["left", "right", "top", "bottom"]
Progress = Callable[[str, int, int], None]  # stage, steps done, steps in all (0 if unknown)


def no_progress(stage: str, done: int, total: int) -> None:
    """Ignore a report."""


class Stream(NamedTuple):
    """A port whose lanes are open to the outside."""

    name: str
    side: Side | None = None
    pulse: bool = False  # one glider for each 1, in place of a steady stream

    @staticmethod
    def parse(text: str, pulse: bool = False) -> Stream:
        """From `NAME` or `NAME:SIDE`."""
        name, _, ending = text.rpartition(":")
        side = next((side for side in get_args(Side) if name and side == ending), None)
        return Stream(name if side else text, side, pulse)


@dataclass(frozen=True, slots=True)
class Options:
    seed: int = 0
    goal: Goal = "area"
    effort: Effort = "normal"
    optimise: bool = True
    bare: bool = False  # no labels or lamps, and ports lie anywhere
    clock: int | None = None  # the clock period wanted, in generations
    streams: tuple[Stream, ...] = ()
    congestion: Path | None = None  # where to write a picture of the layout, even a failed one
    form: Form = "auto"  # of the operations on words
