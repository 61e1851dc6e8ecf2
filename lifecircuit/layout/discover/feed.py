"""Searches for the pieces that feed a screen: `python -m lifecircuit.layout.discover.feed FILE`.

The search adds a few parts of a cell at a time, in three columns at once. The best cells are
then tried with every hairpin.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import cache
from itertools import islice, product
from pathlib import Path
from random import Random

import click

from lifecircuit.files import write_atomically
from lifecircuit.layout.db.records import HALF_BAND
from lifecircuit.layout.discover.port_pieces import End, crossing, meeting, other_side, turn
from lifecircuit.layout.discover.sketch import ConflictError, Sketch, at, bounds_of, fitted
from lifecircuit.library.block import Member
from lifecircuit.library.delay import MINUS_U as UP
from lifecircuit.library.delay import MINUS_V as ONWARD
from lifecircuit.library.delay import PITCH
from lifecircuit.library.delay import PLUS_U as DOWN
from lifecircuit.library.delay import PLUS_V as BACK
from lifecircuit.library.feed import (
    LEVEL_SLOTS,
    LEVEL_STEP,
    ROW_STEP,
    Piece,
    ScreenFeed,
    feed_as_toml,
    in_column,
    lengthened,
    shifted,
)
from lifecircuit.life.gliders import PERIOD, Glider

_REFLECTORS = "buckaroo", "bouncer", "bumper", "pd-pair", "snark"
_SPLITTERS = "split-16r", "split-e5r", "split-e6r", "split-e7r"
_COLUMNS = -1, 0, 1
_WIDTHS = range(14, 25)  # of a hairpin
_CORNER_TRIES, _PAIR_TRIES, _FOLDS_KEPT = 6000, 30_000, 6


def _turns(glider: Glider, heading: int) -> list[Member]:
    options = (member for name in _REFLECTORS for member in fitted(name, glider))
    return [member for member in options if member.output().heading == heading]


def _turns_into(glider: Glider, heading: int) -> list[Member]:
    options = (member for name in _REFLECTORS for member in fitted(name, glider, sends=True))
    return [member for member in options if member.input().heading == heading]


def _fork(side: int) -> Member:
    """The strobe takes one side of it, at v = 0."""
    forks = (m for u in range(2) for m in fitted("fork-4l", Glider(DOWN, u, 0, 0), side))
    return next(fork for fork in forks if fork.input(1 - side).heading == ONWARD)


def _lay_turns(sketch: Sketch, start: End, turns: Sequence[Member]) -> None:
    for member in turns:
        sketch.add(member)
    for end, member in zip([start, *((m, 0) for m in turns)], turns, strict=False):
        sketch.join(*end, member)


def levels() -> Iterator[Piece]:
    """The strobe overshoots its column and comes back, to meet the next fork in phase."""
    fork = _fork(0)
    below = [in_column(shifted(fork, LEVEL_STEP, 0, LEVEL_STEP), column) for column in range(2)]
    due = below[1].input(0).time + PERIOD * LEVEL_SLOTS
    for beyond, lower in product(range(_WIDTHS.start, ROW_STEP // 2), range(LEVEL_STEP)):
        for first in _turns(at(fork.output(2), -ROW_STEP - beyond), DOWN):
            for second in _turns(first.output().ahead(lower), BACK):
                for last in _turns(at(second.output(), -ROW_STEP), DOWN):
                    if at(last.output(), below[1].input(0).i).time == due:
                        with suppress(ConflictError):
                            _tree((fork, first, second, last))
                            yield fork, first, second, last


@cache
def _tree(level: Piece) -> Sketch:
    """One level, and the forks of the next."""
    sketch, (fork, *turns) = Sketch(), level
    _lay_turns(sketch, (sketch.add(fork), 2), turns)
    below = [in_column(shifted(fork, LEVEL_STEP, 0, LEVEL_STEP), column) for column in range(2)]
    for source, lower in zip((fork, turns[-1]), below, strict=True):
        sketch.join(source, 0, sketch.add(lower))
    sketch.join(below[0], 1, below[1], 1)
    sketch.lay(below[1].output(2), ROW_STEP, below[1])
    for first, last in ((fork, fork), below):
        sketch.arrive(first, 1)
        sketch.leave(last, 1)
    return sketch


class _Cell:
    """A cell that is partly laid. Each step adds to it, or raises `ConflictError`."""

    def __init__(self, level: Piece, random: Random) -> None:
        self.level, self.random, self.sketch = level, random, Sketch()
        self.members: list[Member] = []
        self.tapped = Glider(UP, 0, 0, 0)
        self.ends: dict[str, End] = {}

    def copy(self) -> _Cell:
        twin = copy(self)
        twin.sketch, twin.members, twin.ends = self.sketch.copy(), [*self.members], {**self.ends}
        return twin

    def _add(self, member: Member) -> None:
        self.members.append(member)
        for column in _COLUMNS:
            self.sketch.add(in_column(member, column))

    def _join(self, source: End, sink: End) -> None:
        for column in _COLUMNS:
            one, other = in_column(source[0], column), in_column(sink[0], column)
            self.sketch.join(one, source[1], other, sink[1])

    def _open(self, lay: Callable[[Sketch, Member, int], None], end: End) -> None:
        for column in _COLUMNS:
            lay(self.sketch, in_column(end[0], column), end[1])

    def _pick(self, options: Sequence[Member]) -> Member:
        if not options:
            raise ConflictError
        self._add(member := self.random.choice(options))
        return member

    def _passing(self, end: End) -> None:
        copies = [in_column(end[0], column) for column in _COLUMNS]
        self.sketch.lay(copies[0].input(end[1]).ahead(-2 * ROW_STEP), 6 * ROW_STEP, *copies)

    def _gun(self, end: End, reach: int) -> None:
        gap = self.random.randint(30, reach)
        self._join(
            (self._pick([*fitted("gun", end[0].input(end[1]).ahead(-gap), 0, True)]), 0), end
        )

    def _eater(self, end: End) -> None:
        gap = self.random.randint(13, 26)
        self._join(end, (self._pick([*fitted("eater", end[0].output(end[1]).ahead(gap))]), 0))

    def lanes(self) -> None:
        fork = _fork(1)
        strobe, keep = crossing(
            self.random, fork.input(1).ahead(-self.random.randint(24, 30)), ONWARD
        )
        self._add(keep[0])
        self._add(fork)
        self._join(strobe, (fork, 1))
        self._passing(keep)
        self._passing((fork, 0))
        self.ends |= {"keep": keep, "data": (fork, 0)}
        above = keep[0].input().i // 2 * 2 - LEVEL_STEP
        self.level = tuple(shifted(member, above, 0, above) for member in self.level)

    def writer(self) -> None:
        """The loop shoots down a gun's stream. One of the fork's lanes meets each of the two."""
        random, fork = self.random, self.ends["data"][0]
        early, late = random.sample((1, 2), 2)
        spent, leg = crossing(random, at(fork.output(early), random.randint(56, 72)), BACK)
        passed, gun = crossing(random, leg[0].output(leg[1]).ahead(random.randint(24, 56)), DOWN)
        depth = leg[0].input(leg[1]).i + random.randint(14, 40)
        reflector = turn(random, at(fork.output(late), depth), BACK)
        shot, written = meeting(reflector.output(), gun[0].output(gun[1]))
        for member in (leg[0], gun[0], reflector, shot[0]):
            self._add(member)
        lanes = ((fork, early), spent), (leg, passed), ((fork, late), (reflector, 0))
        for lane in (*lanes, ((reflector, 0), shot), (gun, written)):
            self._join(*lane)
        self._open(Sketch.leave, written)
        self.ends |= {"leg": leg, "gun": gun, "written": written, "late": (fork, late)}

    def first_gun(self) -> None:
        self._gun(self.ends["gun"], 46)

    def first_eaters(self) -> None:
        self._eater(other_side(self.ends["leg"]))
        self._eater(other_side(self.ends["gun"]))

    def last_eater(self) -> None:
        self._eater(other_side(self.ends["written"]))

    def from_back(self) -> None:
        leg = self.ends["leg"]
        corner = leg[0].input(leg[1]).ahead(-self.random.randint(14, 34))
        end = self.ends["from back"] = self._pick(_turns_into(corner, UP)), 0
        self._join(end, leg)
        self._open(Sketch.arrive, end)

    def tap_lane(self) -> None:
        """It passes the writer and the tree on its way to the head of the row."""
        random, (junction, side) = self.random, self.ends["written"]
        lane = junction.output(side).j + random.choice(_WIDTHS) * random.choice((-1, 1))
        self.tapped = Glider(UP, self.depth(), lane, random.randrange(PERIOD))
        stand_in = next(fitted("eater", self.tapped.ahead(-ROW_STEP)))
        for sketch, column in product((_tree(self.level).copy(), self.sketch.copy()), range(-1, 3)):
            sketch.leave(in_column(stand_in, column))

    def tap(self) -> None:
        glider = at(self.tapped, self.random.randint(115, 160))
        options = (m for name in _SPLITTERS for m in fitted(name, glider, 1, sends=True))
        splitter = self._pick([m for m in options if m.output().heading == ONWARD])
        self._open(Sketch.arrive, (splitter, 1))
        self._open(Sketch.leave, (splitter, 1))
        self.ends["tap"] = splitter, 0

    def second_gun(self) -> None:
        """Only on end does it fit between the lanes."""
        random, tap = self.random, self.ends["tap"]
        corner = tap[0].input().ahead(-random.randint(25, 65))
        end = self._pick(_turns_into(corner, random.choice((UP, DOWN)))), 0
        self._join(end, tap)
        self._gun(end, 40 + tap[0].input().i // 2 * (end[0].input().heading == DOWN))

    def to_back(self) -> None:
        end, random = self.ends["tap"], self.random
        lane = self.ends["from back"][0].input().j + random.choice(_WIDTHS) * random.choice((-1, 1))
        reflector = self._pick(_turns(at(end[0].output(), lane), DOWN))
        self._join(end, (reflector, 0))
        self._open(Sketch.leave, (reflector, 0))
        self.ends["to back"] = reflector, 0
        if not _straight_pair(self.feed(), self.depth()):
            raise ConflictError

    def depth(self) -> int:
        return max(bounds_of(member)[1] for member in self.members)

    def feed(self) -> ScreenFeed:
        names = "keep", "data", "written", "tap", "to back", "from back"
        named = [self.ends[name][0] for name in names]
        cell = *named, *(member for member in self.members if member not in named)
        return ScreenFeed(
            self.level, cell, self.ends["written"][1], self.ends["late"][1] == 1, (), ()
        )


# Each step with its tries, which are the more the fewer of them succeed.
_STEPS = (
    (_Cell.lanes, 99),
    (_Cell.writer, 30_000),
    (_Cell.first_gun, 4000),
    (_Cell.first_eaters, 8000),
    (_Cell.last_eater, 1000),
    (_Cell.from_back, 15_000),
    (_Cell.tap_lane, 80_000),
    (_Cell.tap, 2000),
    (_Cell.to_back, 6000),
    (_Cell.second_gun, 100_000),
)


def cells(level: Piece, random: Random) -> list[_Cell]:
    """The shallowest first."""
    found = [_Cell(level, random)]
    for step, tries in _STEPS:
        earlier, found = found, []
        for _ in range(tries if earlier else 0):
            with suppress(ConflictError):
                step(cell := random.choice(earlier).copy())
                found.append(cell)
    return sorted(found, key=_Cell.depth)


def _strips(found: ScreenFeed, kinds: Sequence[bool], without: bool | None = None) -> Sketch:
    """The lanes of some hairpins in the columns nearby."""
    sketch = Sketch()
    for column, back in product(range(-3, 4), kinds):
        for end in found.ends(back) if column or back != without else ():
            moved = Glider(end.heading, 0, end.j - ROW_STEP * column, at(end, 0).time)
            start = moved.ahead(-4 * ROW_STEP * (end.heading == UP))
            sketch.lay(start, 4 * ROW_STEP, Member("eater", 0, column, end.j, 0))
    return sketch


def _fits(sketch: Sketch, *paths: Piece) -> bool:
    sketch = sketch.copy()
    try:
        for turns in paths:
            _lay_turns(sketch, (sketch.add(turns[0]), 0), turns[1:])
            sketch.arrive(turns[0])
            sketch.leave(turns[-1])
    except ConflictError:
        return False
    return True


def _u_turns(start: Glider, end: Glider) -> Iterator[Piece]:
    """Those that lead from a glider's lane to another's in phase, within a pitch of it."""
    axis = end.heading & 1
    along, across = (end.i, end.j)[:: 1 - 2 * axis]
    way = 1 - axis + 2 * (across < (start.j, start.i)[axis])
    for first in (m for units in range(PITCH) for m in _turns(start.ahead(units), way)):
        for last in _turns(at(first.output(), across), end.heading):
            if (at(last.output(), along).time - end.time) % PERIOD == 0:
                yield first, last


def _straights(found: ScreenFeed, back: bool, depth: int) -> Iterator[Piece]:
    (start, end), strips = found.ends(back), _strips(found, (False, True), back)
    return (one for one in _u_turns(at(start, depth), end) if _fits(strips, one))


def _pass(front: Piece, back: Piece) -> bool:
    """Whether two straight hairpins keep clear of each other at any lengths."""
    try:
        for slots, column in product(range(-2, 3), _COLUMNS):
            sketch = Sketch()
            for member in (*front, *(in_column(m, column) for m in lengthened(back, slots))):
                sketch.add(member)
    except ConflictError:
        return False
    return True


def _straight_pair(found: ScreenFeed, depth: int) -> tuple[Piece, Piece] | None:
    for front in _straights(found, False, depth):
        for back in _straights(found, True, depth):
            if _pass(front, back):
                return front, back
    return None


def _corners(found: ScreenFeed, back: bool, end: Glider, random: Random) -> Iterator[Piece]:
    """Three turns between a hairpin's lane and its fold. After only one it would be in phase with
    the same lane of the next column, and could not cross that."""
    leaves, way = end.heading == DOWN, BACK if back else ONWARD
    near, crossed = _strips(found, [back], back), _strips(found, [not back])
    for _ in range(_CORNER_TRIES):
        glider, turns = end, []
        for heading in (
            random.choice((BACK, ONWARD)),
            random.choice((UP, DOWN)),
            way ^ 2 * (not leaves),
        ):
            units = random.randint(14, 44)
            if leaves:
                turns.append(random.choice(_turns(glider.ahead(units), heading)))
            else:
                turns.insert(0, random.choice(_turns_into(glider.ahead(-units), heading)))
            glider = turns[-1].output() if leaves else turns[0].input()
        with suppress(ConflictError):
            crossed.copy().lay(glider.ahead(-ROW_STEP), 2 * ROW_STEP, turns[0])
            if _fits(near, tuple(turns)):
                yield tuple(turns)


def _folds(found: ScreenFeed, back: bool, depth: int, random: Random) -> Iterator[Piece]:
    """The flattest first."""
    outs, ins = ([*_corners(found, back, at(end, depth), random)] for end in found.ends(back))
    near = _strips(found, [back], back)
    pairs = [
        (random.choice(outs), lengthened(random.choice(ins), random.randint(-2, 2)))
        for _ in range(_PAIR_TRIES if outs and ins else 0)
    ]
    pairs = [pair for pair in pairs if _fits(Sketch(), *pair)]
    for out, in_ in sorted(pairs, key=lambda pair: len(range(*_span(pair[0] + pair[1], 0)))):
        start, end = out[-1].output().ahead(2 * ROW_STEP), in_[0].input()
        for u_turn in _u_turns(start, end) if abs(start.i - end.i) >= _WIDTHS.start else ():
            late = at(u_turn[1].output(), end.j).time - end.time
            fold = *out, *u_turn, *(member.transformed(0, later=late) for member in in_)
            if any(_fits(near, lengthened(fold, 0, -slots)) for slots in range(4)):
                yield lengthened(fold, -((_span(fold, 0)[0] - depth) // PITCH), -4)
                break


def _span(members: Sequence[Member], axis: int) -> tuple[int, int]:
    bounds = [bounds_of(member)[2 * axis : 2 * axis + 2] for member in members]
    return min(low for low, _ in bounds), max(high for _, high in bounds)


def with_hairpins(cell: _Cell) -> ScreenFeed | None:
    found, depth = cell.feed(), cell.depth() + 2 * HALF_BAND
    if not (pair := _straight_pair(found, depth)):
        return None
    front, back = pair
    fronts, backs = (
        tuple(islice(_folds(found, back, depth, cell.random), _FOLDS_KEPT))
        for back in (False, True)
    )
    return (
        found._replace(fronts=(front, *fronts), backs=(back, *backs)) if fronts and backs else None
    )


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--seed", default=2, show_default=True, help="Of the random choices.")
def main(file: Path, seed: int) -> None:
    """Search for a shallow cell and its hairpins, and write them to FILE."""
    found = cells(next(levels()), Random(seed))
    if not (best := next(filter(None, map(with_hairpins, found)), None)):
        raise click.ClickException(f"none of {len(found)} cells has hairpins; try another seed")
    write_atomically(file, feed_as_toml(best).encode())


if __name__ == "__main__":
    main()
