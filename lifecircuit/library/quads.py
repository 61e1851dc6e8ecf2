"""Quads: four ports whose loops share one lane, each in a channel of its own.

Two lanes fly along +v, beside the ports. The further one begins full, at a Gosper gun, and each
port's loop shoots down the gliders of one channel. After its delay it comes back as the nearer one.
There a gun for each port shoots across it, which empties that channel and feeds the port.
"""

from __future__ import annotations

import json
import tomllib
from functools import cache
from typing import NamedTuple

from lifecircuit.library.block import Member
from lifecircuit.library.part import CHANNELS, SPACING
from lifecircuit.library.ports import PortKind
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.resources import data_directory

GUN, REFLECTOR = "gosper-gun", "buckaroo"  # those that can be shared
# Moving a U-turn by two units, as its corners require, changes a lane's time by this much.
GRAIN = 4 * PACE


class Branch(NamedTuple):
    """What joins one port to both lanes."""

    parting: Member  # the junction that takes its channel out
    gun: Member
    aside: Member  # two turns lead its loop across the nearer lane, just behind that junction
    onward: Member
    merging: Member


class Quad(NamedTuple):
    """Its first port is at the origin. The times of the shared parts are those of that port."""

    columns: tuple[int, ...]  # the v of each port
    pitch: int  # the least distance to the next quad
    branches: tuple[Branch, ...]
    gun: Member
    start: Member  # the corner at which the shared lane leaves, along +u
    end: Member  # and that at which it comes back

    @property
    def late(self) -> int:
        """The generations that a corner adds to the shared lane."""
        return self.start.output().time - self.start.input().time

    def closes_with(self, corners: int) -> bool:
        """Whether a lane with so many more reflectors can take whole slots."""
        start, end = self.start.output(), self.end.input()
        # The far corners of a plain rectangle are on a row of the other parity.
        flight = PACE * (2 + start.i - end.i + start.j - end.j)
        return (start.time + flight + corners * self.late - end.time) % GRAIN == 0


def slid(member: Member, units: int) -> Member:
    """Moved along the row, and still in step with the lanes of the selects."""
    return member.transformed(0, units // 2, -units // 2, -PACE * units)


def twins(member: Member) -> list[Member]:
    """A shared part, for each channel."""
    return [member.transformed(0, later=SPACING * channel) for channel in range(CHANNELS)]


@cache
def quads(kind: PortKind) -> tuple[Quad, ...]:
    """One of them suits any number of corners."""
    path = data_directory("library_patterns") / "quads" / f"{kind}.toml"
    return tuple(
        Quad(
            tuple(data["columns"]),
            data["pitch"],
            tuple(Branch(*(Member(*row) for row in rows)) for rows in data["branches"]),
            *(Member(*row) for row in data["shared"]),
        )
        for data in tomllib.loads(path.read_text(encoding="utf-8"))["quads"]
    )


def quads_as_toml(found: list[Quad]) -> str:
    lines = ["# Found by `python -m lifecircuit.layout.discover.quads`. See docs/memory.md."]
    for quad in found:
        lines += [
            "[[quads]]",
            f"columns = {json.dumps(quad.columns)}",
            f"pitch = {quad.pitch}",
            "branches = [",
            *(f"    {json.dumps(branch)}," for branch in quad.branches),
            "]",
            f"shared = {json.dumps([quad.gun, quad.start, quad.end])}",
        ]
    return "\n".join(lines) + "\n"
