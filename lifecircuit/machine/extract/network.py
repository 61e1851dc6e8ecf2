"""The timed network that the cells are shown to be.

Every node acts once in each slot, counted from the file's own generation. What it does in slot t
depends only on what its feeds bring in slot t. Reflectors are folded into the feeds.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

from lifecircuit.circuit.model import Probe
from lifecircuit.life.pattern import Cell


class Role(Enum):
    GUN = "gun"  # no feed; always sends a glider
    SWITCH = "switch"  # passes its one feed while its input bit is 1, or 0 if `inverted`
    JUNCTION = "junction"  # feeds a and b
    LAMP = "lamp"  # one feed; lit while that is 0


@dataclass(frozen=True, slots=True)
class Feed:
    """A stream as its reader sees it: `contents` first, then what the source sent in slot 0, 1, ...

    From a junction it carries a glider when exactly the inputs in the bit mask `when` arrived:
    1 is a and not b, 2 is b and not a, 3 is both. For other sources `when` means nothing.
    """

    source: int  # an index into `Network.nodes`; an earlier node if the latency is 0
    when: int
    contents: tuple[bool, ...]

    @property
    def latency(self) -> int:
        return len(self.contents)


@dataclass(frozen=True, slots=True)
class Node:
    role: Role
    place: Cell
    feeds: tuple[Feed | None, ...] = ()  # None: no glider ever comes
    bit: tuple[str, int] | None = None  # a switch's input and bit number; every bit has one switch
    inverted: bool = False  # in slot t a switch follows its bit as flipped at generation 120 t


@dataclass(frozen=True, slots=True)
class Network:
    nodes: tuple[Node, ...]
    # For every probe of an output, register or memory word: at generation 120 t + phase % 120 its
    # cells are all alive just if this feed brings a glider in slot t. `inverted` is not applied.
    probes: Mapping[Probe, Feed | None]
