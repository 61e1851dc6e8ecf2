"""Searches for the quads of each port: `python -m lifecircuit.layout.discover.quads FOLDER`.

A port's loop leaves it before the lane that feeds it, so a jog of two turns leads it behind that.
The reflectors of the jog also set the loop's time, which the shared lane cannot do finely.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import combinations, permutations, product
from pathlib import Path

import click

from lifecircuit.files import write_atomically
from lifecircuit.layout.discover.port_pieces import REFLECTORS, End, meeting
from lifecircuit.layout.discover.sketch import (
    FAR,
    ConflictError,
    Sketch,
    at,
    bounds_of,
    distance,
    fitted,
)
from lifecircuit.library.block import Member
from lifecircuit.library.delay import MINUS_U, PLUS_U, PLUS_V
from lifecircuit.library.part import SPACING
from lifecircuit.library.ports import KINDS, LoopPort, PortKind, loop_port
from lifecircuit.library.quads import (
    GRAIN,
    GUN,
    REFLECTOR,
    Branch,
    Quad,
    quads_as_toml,
    slid,
    twins,
)
from lifecircuit.library.tracing import trace
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD, SAFE_CROSSING, Glider

# By how much each port's stream may follow its channel. Ports stand an even number of units apart,
# so it takes all four to reach every channel.
_LATES = 5, 7, -5, -7
_ROWS, _ASIDES, _GAPS = range(-20, 40), range(14, 40), range(14, 130)  # units that are tried
_LEAST_BETWEEN = 56  # the two lanes, for a gun
_TRIED, _SPARE = 2, 4  # quads of a timing on a row, and units beyond the narrowest order
_ROWS_ALIKE = 12  # of which only the nearest jog is kept
_ROW_QUADS = 4  # in a usual bank, whose length is the cost

_Jog = tuple[Member, Member]


def _turns(names: Iterable[str], corner: Glider, heading: int) -> list[Member]:
    return [m for name in names for m in fitted(name, corner) if m.output().heading == heading]


def _orders(pitch: int) -> list[tuple[tuple[int, ...], tuple[int, ...]]]:
    """The columns and lates with which each port meets another channel, the narrowest first."""
    gaps, found = range(pitch + pitch % 2, pitch + SPACING, 2), []
    for lates, (one, two, three) in product(permutations(_LATES), product(gaps, repeat=3)):
        columns = 0, one, one + two, one + two + three
        times = (2 * PACE * c + late - lates[0] for c, late in zip(columns, lates, strict=True))
        if sorted(time % PERIOD for time in times) == list(range(0, PERIOD, SPACING)):
            found.append((columns, lates))
    found.sort(key=lambda order: order[0][-1])
    return [order for order in found if order[0][-1] <= found[0][0][-1] + _SPARE]


def _crossing(stream: Glider, row: int, late: int) -> tuple[End, End]:
    """The junction at which a stream meets its channel: the stream's side, and the lane's."""
    stream = at(stream, row)
    return meeting(stream, Glider(PLUS_V, row, stream.j, stream.time - late))


class _QuadSearch:
    def __init__(self, port: LoopPort) -> None:
        self.port, block = port, port.block
        self.entry, self.exit = (
            (block.members[end.member], end.number) for end in (block.inputs[-1], block.outputs[-1])
        )
        self.up, self.down = self.entry[0].input(self.entry[1]), self.exit[0].output(self.exit[1])
        self.orders, self.left = _orders(port.pitch), self.up.j - _GAPS[0]
        self.ports, self.feed = cache(self._ports), cache(self._feed)

    def _ports(self, columns: tuple[int, ...]) -> Sketch:
        sketch, block = Sketch(), self.port.block
        members = [sketch.add(slid(m, column)) for column in columns for m in block.members]
        firsts = range(0, len(members), len(block.members))
        ends = {(first + block.outputs[-1].member, block.outputs[-1].number) for first in firsts}
        for (source, output), (sink, number), _, _ in trace(
            members, ends | {end[:2] for end in block.outputs}
        ):
            sketch.join(members[source], output, members[sink], number)
        for entry, end in zip(block.inputs[:-1], block.outputs, strict=False):
            sketch.arrive(members[firsts[-1] + entry.member], entry.number, passing=True)
            sketch.leave(members[end.member], end.number, passing=True)
        return sketch

    def jogs(self) -> Iterator[_Jog]:
        """Those that fit beside a port, and lead its loop past the lane that feeds it."""
        sketch = self.ports((0,)).copy()
        sketch.arrive(*self.entry)
        for row in _ROWS:
            corner = at(self.down, self.port.bounds[1] + row)
            for first, aside in product(_turns(REFLECTORS, corner, PLUS_V), _ASIDES):
                for second in _turns(REFLECTORS, at(first.output(), self.up.j + aside), PLUS_U):
                    with suppress(ConflictError):
                        self._lay(sketch.copy(), (first, second))
                        yield first, second

    def _lay(self, sketch: Sketch, jog: _Jog) -> None:
        sketch.join(*self.exit, sketch.add(jog[0]))
        sketch.join(jog[0], 0, sketch.add(jog[1]))
        sketch.leave(jog[1])

    def _feed(self, row: int, late: int, column: int) -> tuple[End, End, Member] | None:
        """A port's junction on the nearer lane, and a gun that misses the loop in this column."""
        with suppress(ConflictError):
            sketch, (stream, lane) = Sketch(), _crossing(self.up, row, late)
            sketch.add(stream[0])
            sketch.reserve(Glider(PLUS_U, row, column, 0), FAR)
            sketch.lay(lane[0].input(lane[1]).ahead(-FAR), 2 * FAR, lane[0])
            return stream, lane, _nearest(sketch, "gun", stream)[1]
        return None

    def is_timed(self, jog: _Jog, row: int, order: int) -> bool:
        """Whether each loop crosses the nearer lane clear of the channels that are still on it."""
        down, up = at(jog[1].output(), row), at(self.up, row)
        after = down.time - up.time - PACE * (down.j - up.j)
        pairs = combinations(zip(*self.orders[order], strict=True), 2)
        lates = (after + 2 * PACE * (onward - own) + late for (own, _), (onward, late) in pairs)
        return all(SAFE_CROSSING <= late % PERIOD <= PERIOD - SAFE_CROSSING for late in lates)

    def quad(self, jog: _Jog, row: int, order: int) -> Quad:
        """With its nearer lane on this row, or else `ConflictError`."""
        columns, lates = self.orders[order]
        sketch, partings, guns = self.ports(columns).copy(), [], []
        for column, late in zip(columns, lates, strict=True):
            if not (feed := self.feed(row, late, jog[1].input().j)):
                raise ConflictError
            (junction, side), lane, gun = feed
            first, second, junction, gun, entry, leaving = (
                slid(member, column)
                for member in (*jog, junction, gun, self.entry[0], self.exit[0])
            )
            sketch.join(leaving, self.exit[1], sketch.add(first))
            sketch.join(first, 0, sketch.add(second))
            sketch.join(sketch.add(junction), side, entry, self.entry[1])
            sketch.join(sketch.add(gun), 0, junction, side)
            partings.append((junction, lane[1]))
            guns.append(gun)
        for further in range(row + _LEAST_BETWEEN, row + _GAPS[-1], 2):
            with suppress(ConflictError):
                return self._finish(sketch.copy(), jog, order, partings, guns, further)
        raise ConflictError

    def _finish(
        self, sketch: Sketch, jog: _Jog, order: int, partings: list[End], guns: list[Member],
        row: int,
    ) -> Quad:  # fmt: skip
        columns, lates = self.orders[order]
        branches, mergings = [], []
        for column, late, parting, gun in zip(columns, lates, partings, guns, strict=True):
            first, second = (slid(member, column) for member in jog)
            stream, lane = _crossing(second.output(), row, late)
            sketch.join(second, 0, sketch.add(stream[0]), stream[1])
            branches.append(Branch(parting[0], gun, first, second, lane[0]))
            mergings.append(lane)
        far = [junction for junction, _ in mergings]
        near = [junction for junction, _ in partings]
        sent = far[0].output(mergings[0][1])
        sketch.lay(sent, distance(sent, far[-1].input()), *far)
        sketch, source = _nearest(sketch, GUN, mergings[0])
        sketch, start = _corner(sketch, at(sent, far[-1].input().j), far[-1], 1, _GAPS[0])
        arriving = near[0].input(partings[0][1])
        sketch, end = _corner(sketch, arriving, near[0], -1, arriving.j - self.left)
        for junction, side in partings[1:]:
            own = at(junction.input(side), arriving.j)
            sketch.lay(own, distance(own, junction.input(side)), *near)
        pitch = sketch.pitch()
        return Quad(columns, pitch + pitch % 2, tuple(branches), source, start, end)

    def _on_row(self, jogs: list[_Jog], row: int) -> Iterator[Quad]:
        """The first few of each timing."""
        found, lane = Counter[int](), Glider(PLUS_V, row, -FAR // 2, 0)
        for jog, order in product(jogs, range(len(self.orders))):
            down = at(jog[1].output(), row)
            timing, late = (down.time - PACE * down.j) % GRAIN, self.orders[order][1][0]
            is_near = row - jog[1].input().i >= _GAPS[0]
            is_even = (down.time - self.up.time) % 2 == 0  # as the shared lane's time is
            if is_near and is_even and found[timing] < _TRIED and self.is_timed(jog, row, order):
                with suppress(ConflictError):
                    _crossing(down, row, late)  # these two rule most jogs out, and quickly
                    Sketch({turn: bounds_of(turn) for turn in jog}).reserve(lane, FAR)
                    yield self.quad(jog, row, order)
                    found[timing] += 1

    def best(self) -> list[Quad]:
        """The nearest for each number of corners, modulo the grain, that some jog suits.
        All take their lane back in one column."""
        unlike = {_likeness(jog): jog for jog in reversed([*self.jogs()])}
        jogs = sorted(unlike.values(), key=lambda jog: jog[1].input().j)
        nearest = min(jog[1].input().i for jog in jogs) + _GAPS[0]
        while True:
            found: dict[int, Quad] = {}
            for row in range(nearest, nearest + 2 * SPACING):
                for quad in self._on_row(jogs, row):
                    for corners in filter(quad.closes_with, range(0, GRAIN, 2)):
                        found[corners] = min(found.get(corners, quad), quad, key=_cost)
            ends = {quad.end.input().j for quad in found.values()}
            if len(ends) == 1:
                return [found[corners] for corners in sorted(found)]
            self.left = min(ends)


def _likeness(jog: _Jog) -> tuple[str, str, int, int]:
    corner = jog[1].input()
    return jog[0].part, jog[1].part, corner.i // _ROWS_ALIKE, corner.j


def _cost(quad: Quad) -> int:
    return _ROW_QUADS * quad.pitch + 2 * quad.start.input().i


def _nearest(sketch: Sketch, name: str, end: End) -> tuple[Sketch, Member]:
    """With the gun that feeds an input."""
    for gap in _GAPS:
        (gun,), trial = fitted(name, end[0].input(end[1]).ahead(-gap), sends=True), sketch.copy()
        with suppress(ConflictError):
            trial.join(trial.add(gun), 0, *end)
            return trial, gun
    raise ConflictError


def _corner(
    sketch: Sketch, lane: Glider, junction: Member, way: int, least: int
) -> tuple[Sketch, Member]:
    """With the nearest reflector by which a shared lane leaves a junction (1), or comes (-1)."""
    for gap in range(least, _GAPS.stop):
        for corner in fitted(REFLECTOR, lane.ahead(way * gap), sends=way < 0):
            if corner.output().heading != PLUS_U and corner.input().heading != MINUS_U:
                continue
            with suppress(ConflictError):
                (trial := sketch.copy()).add(corner)
                trial.lay(lane.ahead(min(way * gap, 0)), gap, junction, corner)
                for twin in twins(corner):
                    trial.lay(twin.output() if way > 0 else twin.input().ahead(-FAR), FAR, corner)
                return trial, corner
    raise ConflictError


def search(kind: PortKind) -> list[Quad]:
    return _QuadSearch(loop_port(kind._replace(masks=kind.writes))).best()


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, exists=True, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice([str(kind) for kind in KINDS]))
def main(folder: Path, names: Sequence[str]) -> None:
    """Write FOLDER/KIND.toml for each stored port. Default: all of them."""
    for kind in (kind for kind in KINDS if not names or str(kind) in names):
        found = search(kind)
        click.echo(f"{kind}: pitches and depths {[(q.pitch, q.start.input().i) for q in found]}")
        write_atomically(folder / f"{kind}.toml", quads_as_toml(found).encode())


if __name__ == "__main__":
    main()
