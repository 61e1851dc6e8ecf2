"""The ports in library_patterns/ports, each of which joins one loop to the lanes of a row.

The lanes fly along -v. A RAM has the writer's select, the data, and `keep`, which is on in the bits
that are not to be written. The selects of the readers follow, and then their results. A select
leaves one slot later than it came. The loop is the last input and output.
"""

from __future__ import annotations

import json
import tomllib
from functools import cache
from typing import NamedTuple

from lifecircuit.library.block import Block, Member, Port
from lifecircuit.resources import data_directory


class PortKind(NamedTuple):
    readers: int
    writes: bool = False
    masks: bool = False  # it has `keep`

    def __str__(self) -> str:
        return f"read{self.readers}" + "-write" * self.writes


MOST_READERS = 2
_KEEP = 2
KINDS = tuple(PortKind(n + 1, writes) for n in range(MOST_READERS) for writes in (False, True))


class LoopPort(NamedTuple):
    block: Block
    pitch: int  # the least distance to the next one
    bounds: tuple[int, int, int, int]  # of u, and then of v


def _without_lane(block: Block, lane: int) -> Block:
    """The lane must pass a single junction."""
    gone = block.inputs[lane].member
    inputs, outputs = (
        tuple(p._replace(member=p.member - (p.member > gone)) for p in ports if p.member != gone)
        for ports in (block.inputs, block.outputs)
    )
    return Block(block.members[:gone] + block.members[gone + 1 :], inputs, outputs)


@cache
def loop_port(kind: PortKind) -> LoopPort:
    path = data_directory("library_patterns") / "ports" / f"{kind}.toml"
    data = tomllib.loads(path.read_text(encoding="utf-8"))
    inputs, outputs = (tuple(Port(*row) for row in data[key]) for key in ("inputs", "outputs"))
    block = Block(tuple(Member(*row) for row in data["members"]), inputs, outputs)
    if kind.writes and not kind.masks:
        block = _without_lane(block, _KEEP)
    return LoopPort(block, data["pitch"], tuple(data["bounds"]))


def port_as_toml(port: LoopPort) -> str:
    lines = [
        "# Found by `python -m lifecircuit.layout.discover.ports`. See docs/memory.md.",
        f"pitch = {port.pitch}",
        f"bounds = {json.dumps(port.bounds)}",
        "members = [",
        *(f"    {json.dumps(member)}," for member in port.block.members),
        "]",
        f"inputs = {json.dumps(port.block.inputs)}",
        f"outputs = {json.dumps(port.block.outputs)}",
    ]
    return "\n".join(lines) + "\n"
