"""What a user can ask of the compiler, and how long stages report back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Goal = Literal["area", "speed"]
Effort = Literal["low", "normal", "high"]
Form = Literal["auto", "serial", "parallel"]
HASTE = {"area": 1.0, "speed": 2.5}  # the power of the delay in a score, by goal
Progress = Callable[[str, int, int], None]  # stage, steps done, steps in all (0 if unknown)


def no_progress(stage: str, done: int, total: int) -> None:
    """Ignore a report."""


@dataclass(frozen=True, slots=True)
class Options:
    seed: int = 0
    goal: Goal = "area"
    effort: Effort = "normal"
    optimise: bool = True
    bare: bool = False  # no labels or lamps, and ports lie anywhere
    clock: int | None = None  # the least clock period wanted, in generations
    congestion: Path | None = None  # where to write a picture of the layout, even a failed one
    form: Form = "auto"  # of the operations on words
