"""One loop of a bank: the spirals that follow its port, side by side, and the way back to it.

The spirals end at the two short sides of a right-angled triangle, whose long side is the v axis.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from lifecircuit.library.block import Member
from lifecircuit.library.delay import MINUS_U, MINUS_V, PITCH, PLUS_U, PLUS_V, Path
from lifecircuit.library.ports import LoopPort
from lifecircuit.library.spiral import REFLECTOR, WINDINGS, outline, wind
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD, Glider

Turns = tuple[tuple[str, ...], ...]  # the reflectors that each corner may have

# Between spirals; more if far reflectors face each other, and most if they face near ones.
_GAP, _WIDE_GAP, _WIDEST_GAP = 31, 43, 53
_LOWERING = 8  # generations, for the least step by which a spiral can be lowered
_FACING = 90  # far ends are so far apart along u, or they face each other
_BODY = 30  # from a corner to a lane that passes ahead of its reflector
_BODIES = 50  # and to a corner whose reflector faces it
_NEXT_CORNER = 33  # and to one whose reflector does not
_SHORT_LINK, _LONG_LINK = 18, 30  # the second leaves room for any two reflectors
_RESERVE = 3  # slots that the last spiral keeps in hand, since closing the loop takes up to these
_LEAST_BETWEEN = 3  # windings, of a spiral that has a U-turn above each of its ends
_DETAILED = 2.2  # spirals that may be left when every choice of windings begins to be tried
_TURNS = [(name, "bouncer") for name in ("buckaroo", "bumper", "snark", "pd-pair")]


class Spiral(NamedTuple):
    windings: int
    column: int  # the v of its first lane
    row: int  # the u of the U-turn that leads to it
    top: int  # and of its nearest corner
    slots: int  # beyond its shortest

    @property
    def right(self) -> int:
        return self.column + outline(self.windings).right

    @property
    def shoulder(self) -> int:
        return self.top + outline(self.windings).shoulder + PITCH * (self.slots // self.windings)


class Chains:
    """For ports that stand `depth` from the long side of a triangle of this `height`, or of a
    rectangle if it is `flat`."""

    def __init__(self, port: LoopPort, depth: int, lap: int, height: int, flat: bool) -> None:
        self._flat = flat
        block, self._lap, self._height, self._pitch = port.block, lap, height, port.pitch
        entry, leaving = block.inputs[-1], block.outputs[-1]
        self._up = block.members[entry.member].input(entry.number)
        self._down = block.members[leaving.member].output(leaving.number)
        self._depth, self._across = depth, self._up.j - self._down.j
        self._link = depth + port.bounds[1] + _BODY - 2  # the u of the way back
        to_link = 2 * (self._link - depth) - self._down.i - self._up.i
        self._flight = PERIOD * lap - (self._down.time - self._up.time) - PACE * to_link

    def first_column(self) -> int:
        """Further left there is no room for a spiral."""
        return self._link + 2 * _BODIES + outline(WINDINGS[-1]).reach

    def plan(self, least_column: int, before: Spiral | None) -> list[Spiral] | None:
        """The narrowest chain that follows the spiral `before`; none if the triangle is full."""
        return self._rest([], least_column, before, self._flight)

    def _rest(
        self, chain: list[Spiral], least: int, before: Spiral | None, flight: int
    ) -> list[Spiral] | None:
        """`flight` is the time that is left, as if the last lane went on to the way back."""
        chain, ends = [*chain], list[list[Spiral]]()
        while not ends:
            onward = []
            for spiral, rest, is_last in self._options(chain, least, before, flight):
                if is_last:
                    ends.append([*chain, spiral])
                else:
                    onward.append((spiral, rest))
            if not onward:
                break
            start = before.right if before else least - _BODIES
            best = max(onward, key=lambda pair: (flight - pair[1]) / (pair[0].right - start))
            if not ends and flight < _DETAILED * (flight - best[1]) and len(onward) > 1:
                rests = (self._rest([*chain, one], 0, one, rest) for one, rest in onward[-3:])
                ends += filter(None, rests)
                break
            before, flight = best
            chain.append(before)
        return min(ends, key=lambda spirals: spirals[-1].right, default=None)

    def _options(
        self, chain: list[Spiral], least: int, before: Spiral | None, flight: int
    ) -> Iterator[tuple[Spiral, int, bool]]:
        # A spiral misses the far reflectors of the one before if it stands further off, or lower.
        done = set[int]()
        apart = (_GAP, 0), (_GAP, _FACING + PITCH), (_WIDE_GAP, 0), (_WIDEST_GAP, 0)
        for windings, (gap, lower) in product(WINDINGS[bool(chain) :], apart):
            if windings in done:
                continue
            shape = outline(windings)
            column = max(least, before.right + gap + shape.left if before else 0)
            column += (column + (before.right + 1 if chain and before else self._down.j)) % 2
            row, top, left = self._link, self._link + _BODY, flight
            if chain and before:
                up = chain[0].column + self._across
                near_up = min(abs(before.right - up + 5), abs(column - up + 15)) < _NEXT_CORNER + 8
                row += _BODIES if near_up else _BODY
                row += (row + before.right + 1) % 2
                top = row + _NEXT_CORNER
                left += 2 * PACE * (row - self._link - column + before.right) - 2
            else:
                left += PACE * self._across
            if 1 < windings <= _LEAST_BETWEEN + 1:  # its corners stand under the next U-turn
                top = max(top, self._link + _BODIES + _NEXT_CORNER * (windings <= _LEAST_BETWEEN))
            top += lower + (top + lower + column + 1) % 2
            left -= shape.flight + PACE * (2 * (top - self._link) + shape.right)
            edge = self._height if self._flat else min(column, 2 * self._height - column - 15)
            room = edge - _BODY - top - shape.reach
            most, wanted = room // PITCH * windings, left // PERIOD
            if most < 0 or wanted < _RESERVE:
                continue
            is_last = wanted <= most
            if not is_last and windings < (_LEAST_BETWEEN if chain else 2):
                continue
            slots = wanted if is_last else min(most, wanted - self._least_last())
            spiral = Spiral(windings, column, row, top, slots)
            needed = _GAP
            if before and before.shoulder < top + shape.neck + _FACING:
                needed = _WIDEST_GAP
            elif before and abs(before.shoulder - spiral.shoulder) < _FACING:
                needed = _WIDE_GAP
            if slots >= 0 and gap >= needed:
                done.update([windings] * (not lower))
                yield spiral, left - PERIOD * slots, is_last

    @staticmethod
    def _least_last() -> int:
        return outline(2).flight // PERIOD + 3 * _RESERVE

    def shift(self, column: int) -> tuple[int, int]:
        """The x and y that bring the port's lane down to this column."""
        aside = column - self._down.j
        return (self._depth + aside) // 2, (self._depth - aside) // 2

    def build(self, chain: list[Spiral], later: int) -> tuple[list[Member], int]:
        """The reflectors, if the port's clock reads 0 `later`; and the v of the last lane."""
        dx, dy = self.shift(chain[0].column)
        down, up = (g.transformed(0, dx, dy).delayed(later) for g in (self._down, self._up))
        path = Path(down)
        for spiral in chain:
            if spiral is not chain[0]:
                path.turn(spiral.row, PLUS_V, REFLECTOR)
                path.turn(spiral.column, PLUS_U, REFLECTOR)
            start, count_before = path.glider.ahead(spiral.top - path.glider.i), len(path.members)
            path.members += wind(start, spiral.windings, spiral.slots)
            path.glider = path.members[-1].output()
        last = chain[-1]
        column, turns, late = self._way_back(path.members[-2].output(), last.right, up)
        lower = -late % PERIOD // (2 * PACE)
        spare = (late + 2 * PACE * lower) // PERIOD - self._lap
        members = wind(start.ahead(lower), last.windings, last.slots - spare)[:-1]
        members += self._close(members[-1].output(), column, up, turns).members
        return path.members[:count_before] + members, column

    def _way_back(self, corner: Glider, least: int, up: Glider) -> tuple[int, Turns, int]:
        """The nearest last lane and the last three turns with which the loop comes out whole, if
        its last spiral is lowered a little; and the generations that the loop takes so far."""
        for column in range(least, least + PERIOD):
            found = []
            for turns in _ways_back(min(abs(column - up.j), _LONG_LINK)):
                late = self._close(corner, column, up, turns).glider.time - up.time
                if late % _LOWERING == 0:
                    found.append((-late % PERIOD, turns, late))
            if found:
                return column, *min(found)[1:]
        raise AssertionError("no turns close the loop of this port")

    def _close(self, corner: Glider, column: int, up: Glider, turns: Turns) -> Path:
        path = Path(corner)
        path.turn(column, MINUS_U, turns[0])
        path.turn(self._link, MINUS_V if column > up.j else PLUS_V, turns[1])
        path.turn(up.j, MINUS_U, turns[2])
        path.glider = path.glider.ahead(self._link - up.i)
        return path


@cache
def _ways_back(link: int) -> list[Turns]:
    """The last three turns, of which the last two are so far apart."""
    firsts = _TURNS[:3]  # a pd-pair would reach the lanes that they pass
    if link == _LONG_LINK:
        return list(product(firsts, firsts, _TURNS))
    return list(product(firsts, _TURNS[1:2], _TURNS[1:2])) if link >= _SHORT_LINK else []
