"""Banks: a row of like ports along -v, with the loop of each beside it. Together they fill a
right-angled triangle, so a bank and its mirror image make a square.

The inputs are those of a port. Each result begins at a gun, and comes back along the long side.
A flat bank is a rectangle instead, and its results leave at the far end of the row.
"""

from __future__ import annotations

from bisect import bisect_left
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from lifecircuit.library.block import Block, Delay, Member, Port
from lifecircuit.library.catalogue import parts
from lifecircuit.library.chain import Chains, Spiral
from lifecircuit.library.delay import MINUS_U, PLUS_V, Path
from lifecircuit.library.ports import PortKind, loop_port
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD, SYMMETRIES, Glider, transform_cells

_OUTERMOST, _BETWEEN_RETURNS = 16, 30  # the u of the lanes on which results come back
_BESIDE_LANE = 6
_EATER, _GUN, _TURN = 14, 36, 46  # units beyond the parts of the row's ends
_WIDER = 2  # the most that closing a loop usually widens it by
_STEP = 10  # of the heights that are tried
_TALLEST = 40_000


class BankShape(NamedTuple):
    kind: PortKind
    loops: int
    lap: int
    flat: bool = False


class Bank(NamedTuple):
    """Loop j passes its place p in slot p + j."""

    block: Block
    exits: tuple[Port, ...]  # from each port into its loop, in the order of the row
    ends: tuple[Port, ...]  # and from each loop back to its port


def fitting(name: str, glider: Glider) -> Member:
    """The gun that sends a glider, or the eater that takes it."""
    for symmetry in range(len(SYMMETRIES)):
        model = Member(name, symmetry, 0, 0, 0)
        own = model.output() if name == "gun" else model.input()
        di, dj = glider.i - own.i, glider.j - own.j
        if own.heading == glider.heading and (di + dj) % 2 == 0:
            return Member(name, symmetry, (di + dj) // 2, (di - dj) // 2, glider.time - own.time)
    raise AssertionError("a gun or an eater suits any glider")


def _depth(kind: PortKind) -> int:
    """The u of the ports' origins, which is even."""
    lane = _OUTERMOST + _BETWEEN_RETURNS * (kind.readers - 1) + _BESIDE_LANE
    return (lane - loop_port(kind).bounds[0] + 1) // 2 * 2


def _fits(shape: BankShape, height: int) -> bool:
    port = loop_port(shape.kind)
    chains = Chains(port, _depth(shape.kind), shape.lap, height, shape.flat)
    least, before = chains.first_column(), None
    for _ in range(shape.loops):
        chain = chains.plan(least, before)
        if not chain or (shape.flat and chain[0].column > least + _WIDER):
            return False
        least, before = chain[0].column + port.pitch, _widened(chain[-1], chain[-1].right + _WIDER)
    return True


def _widened(spiral: Spiral, right: int) -> Spiral:
    return spiral._replace(column=spiral.column + right - spiral.right)


def _loops(shape: BankShape, height: int) -> list[tuple[list[Member], list[Member]]] | None:
    """The members of each port and of its loop, from the far end of the row."""
    port, built = loop_port(shape.kind), []
    chains = Chains(port, _depth(shape.kind), shape.lap, height, shape.flat)
    least, before = chains.first_column(), None
    for _ in range(shape.loops):
        if not (chain := chains.plan(least, before)):
            return None
        dx, dy = chains.shift(chain[0].column)
        later = -PACE * (dx - dy)
        turns, right = chains.build(chain, later)
        built.append(([m.transformed(0, dx, dy, later) for m in port.block.members], turns))
        least, before = chain[0].column + port.pitch, _widened(chain[-1], right)
    return built


@cache
def bank(shape: BankShape) -> Bank:
    """The one in the lowest triangle."""
    heights = range(0, _TALLEST, _STEP)
    lowest = bisect_left(heights, True, key=lambda height: _fits(shape, height))
    tried = heights[lowest if shape.flat else lowest - 2 :]
    loops = next(filter(None, (_loops(shape, height) for height in tried)))
    port, kind = loop_port(shape.kind), shape.kind
    members, firsts = list[Member](), []
    for own, turns in reversed(loops):
        firsts.append(len(members))
        members += own + turns

    def of_port(number: int, end: Port) -> Port:
        return end._replace(member=firsts[number] + end.member)

    def beyond(number: int, end: Port, side: int, units: int) -> Glider:
        """A lane's glider, so many units outside the first port or the last."""
        member, model = members[firsts[number] + end.member], port.block.members[end.member]
        glider = member.input(end.number) if side else member.output(end.number)
        edge = port.bounds[2 + side] + member.x - member.y - model.x + model.y
        return glider.ahead(glider.j - edge + (-units if side else units))

    *entries, _ = port.block.inputs
    *ends, leaving = port.block.outputs
    pins, outputs = len(entries) - kind.readers, []
    members += [fitting("eater", beyond(-1, end, 0, _EATER)) for end in ends[:pins]]
    rows = [members[entry.member].input(entry.number).i for entry in entries]
    for reader in range(kind.readers):
        members.append(_gun(beyond(0, entries[pins + reader], 1, _GUN), rows))
        if shape.flat:
            outputs.append(of_port(-1, ends[pins + reader]))
            continue
        turning = beyond(-1, ends[pins + reader], 0, _TURN * (kind.readers - reader))
        path = Path(turning)
        path.turn(turning.j, MINUS_U)
        path.turn(_OUTERMOST + _BETWEEN_RETURNS * reader, PLUS_V)
        members += path.members
        outputs.append(Port(len(members) - 1, 0, ends[pins + reader].inverted))
    block = Block(tuple(members), tuple(entries[:pins]), tuple(outputs))
    block = Block(block.members, block.inputs, block.outputs, tuple(_delays(block, shape)))
    exits = tuple(of_port(number, leaving) for number in range(shape.loops))
    lasts = accumulate(len(own) + len(turns) for own, turns in reversed(loops))
    return Bank(block, exits, tuple(Port(last - 1, 0) for last in lasts))


def _gun(glider: Glider, rows: list[int]) -> Member:
    """With its wider side towards the wider gap between the lanes."""
    below = min((row - glider.i for row in rows if row > glider.i), default=_TALLEST)
    above = min((glider.i - row for row in rows if row < glider.i), default=_TALLEST)
    guns = [fitting("gun", glider.ahead(-gap)) for gap in range(2)]

    def bulge(gun: Member) -> int:
        cells = transform_cells(parts()["gun"].cells, gun.symmetry, gun.x, gun.y)
        return int(cells.sum(axis=1).sum())

    return (max if below > above else min)(guns, key=bulge)


def _delays(block: Block, shape: BankShape) -> list[Delay]:
    """A select reaches the last port late. What is written can be read a lap later at first, but
    it counts as there as soon as it is written."""
    delays, kind, skew = [], shape.kind, PERIOD * (shape.loops - 1)
    times = [block.members[port.member].input(port.number).time for port in block.inputs]
    for side, port in enumerate(block.outputs):
        leaves, select = block.members[port.member].output().time, len(times) - kind.readers + side
        delays.append(Delay(select, side, leaves - times[select], leaves - times[select] + skew))
        if kind.writes:
            delays.append(Delay(0, side, leaves - times[0] + PERIOD * shape.lap, leaves - times[0]))
    return delays
