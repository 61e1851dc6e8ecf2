"""Banks: a row of like ports along -v, with a comb beside each four. Together they fill a
right-angled triangle, so a bank and its mirror image make a square.

The inputs are those of a port. Each result begins at a gun, and comes back along the long side.
A flat bank is a rectangle instead, and its results leave at the far end of the row.
"""

from __future__ import annotations

from functools import cache
from itertools import count
from typing import NamedTuple

from lifecircuit.library.block import Block, Delay, Member, Port
from lifecircuit.library.catalogue import parts
from lifecircuit.library.combs import PITCH, Comb, Combs
from lifecircuit.library.delay import MINUS_U, PLUS_V, Path
from lifecircuit.library.part import CHANNELS
from lifecircuit.library.ports import PortKind, loop_port
from lifecircuit.library.quads import quads, twins
from lifecircuit.life.gliders import PERIOD, SYMMETRIES, Glider, transform_cells

_OUTERMOST, _BETWEEN_RETURNS = 16, 30  # the u of the lanes on which results come back
_BESIDE_LANE = 6
_EATER, _GUN, _TURN = 14, 36, 46  # units beyond the parts of the row's ends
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


@cache
def _combs(shape: BankShape) -> tuple[Combs, list[Comb]]:
    plans = Combs(quads(shape.kind), _depth(shape.kind), shape.lap)
    fill = plans.in_rectangle if shape.flat else plans.in_triangle
    return plans, fill(shape.loops // CHANNELS)


@cache
def shortest_lap(kind: PortKind) -> int:
    """That of a comb with one short tooth."""
    return next(lap for lap in count(1) if Combs(quads(kind), _depth(kind), lap).fit())


def extent(shape: BankShape) -> tuple[int, int]:
    """About how far a bank reaches along u and along v. This is quicker than building it."""
    combs = _combs(shape)[1]
    first, last = combs[0].end.near, combs[-1].start.near
    if shape.flat:
        return max(combs[0].rows) + PITCH, last - first + 2 * (_GUN + PITCH)
    tips = (
        row + abs(2 * column - first - last) // 2
        for comb in combs
        for number, row in enumerate(comb.rows)
        for column in comb.columns[number : number + 2]
    )
    height = max(*tips, combs[0].rows[-1] + (last - first) // 2) + PITCH // 2
    return height, 2 * height


def _loops(shape: BankShape) -> tuple[list[Member], list[int], list[Port]]:
    """All ports and loops; the first member of each port; and the junction that feeds it."""
    (plans, combs), port = _combs(shape), loop_port(shape.kind).block
    members, firsts, feeds = list[Member](), [], []
    for comb in reversed(combs):
        for column, branch in reversed([*zip(comb.quad.columns, comb.quad.branches, strict=True)]):
            firsts.append(len(members))
            members += [plans.placed(member, comb, column) for member in port.members]
            feeds.append(Port(len(members), int(branch.parting.output().heading != MINUS_U)))
            members += [plans.placed(member, comb) for member in branch]
        for shared in plans.placed(comb.quad.gun, comb), *plans.corners(comb):
            members += twins(shared)
    return members, firsts, feeds


@cache
def bank(shape: BankShape) -> Bank:
    """The one in the lowest triangle or rectangle."""
    port, kind = loop_port(shape.kind), shape.kind
    members, firsts, feeds = _loops(shape)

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
    return Bank(block, exits, tuple(feeds))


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
