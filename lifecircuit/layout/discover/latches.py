"""Finds latches whose loop is one slot long, so that a single glider sets or clears them.

The loop is a rectangle too small for the router. Each corner is a junction in which the loop's
glider shoots down another stream. Two of those streams are the inputs, inverted, and the others
come from guns: one inverts, and one splits off the output.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

from lifecircuit.layout.db.claims import claim_of, entrance, exit_of
from lifecircuit.layout.db.primitives import squares_of, with_terminals
from lifecircuit.library.block import Block, Member, Port
from lifecircuit.library.catalogue import parts
from lifecircuit.library.part import Kind
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD, SYMMETRIES, Glider

_SIDES = range(14, 32)


class _Corner(NamedTuple):
    part: str
    symmetry: int
    entering: int  # the loop's input
    leaving: int  # and its output
    other: int  # the output for a loop's glider that is not lost
    delay: int
    reaches: tuple[int, int]

    @property
    def splits(self) -> bool:
        return parts()[self.part].needs_a


@cache
def _corners(heading: int, parity: int) -> list[_Corner]:
    """The junctions that turn the loop left at such a point."""
    found = []
    for part in (part for part in parts().values() if part.kind is Kind.JUNCTION):
        numbers = {output.when: number for number, output in enumerate(part.outputs)}
        sides = (1,) if part.needs_a else () if 3 in numbers else (0, 1)
        for symmetry, side in product(range(len(SYMMETRIES)), sides):
            member, claim = Member(part.name, symmetry, 0, 0, 0), claim_of(part.name, symmetry)
            leaving, other = numbers[2 - side], numbers[3 if part.needs_a else 1 + side]
            a, b = member.input(side), member.output(leaving)
            if (a.heading, b.heading, (a.i + a.j) % 2) == (heading, (heading + 1) % 4, parity):
                reaches = claim.input_reaches[side], claim.output_reaches[leaving]
                found.append(_Corner(*member[:2], side, leaving, other, b.time - a.time, reaches))
    return found


def _rings() -> Iterator[tuple[Sequence[_Corner], list[Member]]]:
    """Four corners, of which only the first splits, round a loop of exactly one slot."""
    for parity, width, height in product(range(2), _SIDES, _SIDES):
        sides = width, height, width, height
        options = [
            [c for c in _corners(n, (parity + sum(sides[:n])) % 2) if c.splits == (n == 0)]
            for n in range(4)
        ]
        for corners in product(*options):
            if PACE * sum(sides) + sum(corner.delay for corner in corners) != PERIOD:
                continue
            if any(
                corners[n - 1].reaches[1] + corners[n].reaches[0] > sides[n - 1] for n in range(4)
            ):
                continue
            glider, members = Glider(0, parity, 0, 0), []
            for corner, side in zip(corners, sides, strict=True):
                members.append(Member.taking(*corner[:2], glider, corner.entering))
                glider = members[-1].output(corner.leaving).ahead(side)
            members[0] = members[0].transformed(0, later=PERIOD)  # each slot ends at the splitter
            if all(a.isdisjoint(b) for a, b in combinations(map(squares_of, members), 2)):
                yield corners, members


def _completed(
    corners: Sequence[_Corner], ring: list[Member], fed: Sequence[int]
) -> Iterator[Block]:
    """With an input at each of the corners that are `fed`, and a gun at the others."""
    ends = [((entrance(ring[n], 1 - corners[n].entering), -1), n not in fed) for n in range(4)]
    # No glider of the loop gets past a gun.
    ends += [((exit_of(ring[n], corners[n].other), 1), n > 0) for n in (0, *sorted(fed))]
    inputs = tuple(Port(n, 1 - corners[n].entering, True) for n in fed)
    for members in with_terminals(tuple(ring), ends):
        outputs, state = (Port(0, corners[0].other),), Port(3, corners[3].leaving)
        yield Block(members, inputs, outputs, state=state)


def latches() -> Iterator[Block]:
    """Their inputs are clear and set. They lack their delays.

    A missing glider at the last corner empties the loop before the splitter, and so on in turn.
    """
    for corners, ring in _rings():
        for fed in ((1, 2), (3, 2)):
            yield from _completed(corners, ring, fed)


def gated_latches() -> Iterator[Block]:
    """The same with three inputs: they next hold `~clear & (set | keep & held)`."""
    for corners, ring in _rings():
        for block in _completed(corners, ring, (1, 2, 3)):
            keep, *others = block.inputs
            yield replace(block, inputs=(keep._replace(inverted=False), *others))
