"""What the logical half of the proof concludes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from lifecircuit.diagnostics import Span
from lifecircuit.life.pattern import Cell
from lifecircuit.machine.state import Home


@dataclass(frozen=True, slots=True)
class Finding:
    """`wrong`: the logic differs from the source. `unproved`: some other fault blocks the proof."""

    status: Literal["proved", "wrong", "unproved", "timeout"]
    message: str
    place: Cell | None = None
    span: Span | None = None
    inputs: dict[str, int] | None = None  # set at generation 0, these show a fault at `settle`
    homes: tuple[Home, ...] | None = None  # of the state, once a clocked pattern is proved


class ProofStopped(Exception):
    """Ends the proof early, with the reason."""

    def __init__(self, finding: Finding):
        super().__init__(finding)
        self.finding = finding


def unproved(message: str, place: Cell | None = None, span: Span | None = None) -> ProofStopped:
    return ProofStopped(Finding("unproved", message, place, span))
