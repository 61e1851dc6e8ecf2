"""Searches for the ports of banks: `python -m lifecircuit.layout.discover.ports FOLDER [KIND]...`.

The lanes of the row fly along -v. The loop comes up along -u, passes the readers, and is written
where it turns to go down again. A beam search adds a few parts at a time, at random distances.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from pathlib import Path
from random import Random

import click

from lifecircuit.files import write_atomically
from lifecircuit.layout.discover.port_pieces import (
    End,
    crossing,
    detours,
    heads,
    lay_turns,
    meeting,
    moved,
    other_side,
    turn,
)
from lifecircuit.layout.discover.sketch import FAR, ConflictError, Sketch, at, bounds_of, fitted
from lifecircuit.library.block import Block, Member, Port
from lifecircuit.library.catalogue import parts
from lifecircuit.library.delay import MINUS_U as UP
from lifecircuit.library.delay import MINUS_V as ONWARD
from lifecircuit.library.delay import PLUS_U as DOWN
from lifecircuit.library.ports import KINDS, LoopPort, PortKind, port_as_toml
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD, Glider

_SPLITTER = "split-16r"  # the smallest
_SPLITTERS = _SPLITTER, "split-e5r", "split-e6r", "split-e7r"
_PITCH = 134  # units; a narrower port seldom makes a narrower quad
# Generations by which a strobe may follow the loop: the data must meet one and miss the other.
_LATES = *range(-30, -14), *range(23, 31)
_BESIDE_LOOP = 41  # units from the strobe to the lane on which the loop comes up
_GUN_SIDES = 27, 15  # the room that a lane needs beside a gun, on either side
_CELL_COST, _PITCH_COST, _SPREAD_COST = 0.05, 4.0, 0.02


class _Design:
    """A port that is partly laid. Each step adds to it, or raises `ConflictError`."""

    def __init__(self, kind: PortKind, random: Random) -> None:
        self.kind, self.random, self.sketch = kind, random, Sketch()
        self.column = 0  # of the lane on which the loop goes down
        self.ends: dict[str, End] = {}
        self.lanes: dict[str, tuple[End, End, bool]] = {}  # that pass: in, out, and if inverted

    def copy(self) -> _Design:
        twin = copy(self)
        twin.sketch, twin.ends, twin.lanes = self.sketch.copy(), {**self.ends}, {**self.lanes}
        return twin

    def _some(self, least: int, most: int) -> int:
        return least + int((most - least + 1) * self.random.random() ** 1.6)

    def _place(self, options: Sequence[Member]) -> Member:
        if not options:
            raise ConflictError
        return self.sketch.add(self.random.choice(options))

    def _after(
        self, end: End, names: Sequence[str], number: int, reach: tuple[int, int], turn: int = -1
    ) -> Member:
        """A part on the lane from `end`, whose first output or other input has the heading."""
        glider = end[0].output(end[1]).ahead(self._some(*reach))
        options = [m for name in names for m in fitted(name, glider, number)]
        other = 1 - number if len(parts()[names[0]].inputs) > 1 else 0
        member = self._place([m for m in options if turn < 0 or m.output(other).heading == turn])
        self.sketch.join(*end, member, number)
        return member

    def _vanish(self, end: End, heading: int, reach: tuple[int, int]) -> tuple[End, End]:
        old, new = crossing(self.random, end[0].output(end[1]).ahead(self._some(*reach)), heading)
        self.sketch.add(old[0])
        self.sketch.join(*end, *old)
        return old, new

    def _nearest(self, attempt: Callable[[Sketch, int], None], gaps: range) -> None:
        for gap in gaps:
            sketch = self.sketch.copy()
            try:
                attempt(sketch, gap)
            except ConflictError:
                continue
            self.sketch = sketch
            return
        raise ConflictError

    def _gun(self, end: End) -> None:
        def attempt(sketch: Sketch, gap: int) -> None:
            (gun,) = fitted("gun", end[0].input(end[1]).ahead(-gap), sends=True)
            sketch.join(sketch.add(gun), 0, *end)

        self._nearest(attempt, range(self._some(33, 40), 62, 3))

    def _eater(self, end: End) -> None:
        def attempt(sketch: Sketch, gap: int) -> None:
            (eater,) = fitted("eater", end[0].output(end[1]).ahead(gap))
            sketch.join(*end, sketch.add(eater))

        self._nearest(attempt, range(14, 34, 2))

    def _passing(self, name: str, end: End, inverted: bool) -> None:
        self.sketch.arrive(*end, passing=True)
        self.sketch.leave(*end, passing=True)
        self.lanes[name] = end, end, inverted

    def tap(self) -> None:
        if "loop" in self.ends:
            splitter = self._after(self.ends["loop"], _SPLITTERS, 1, (85, 150), ONWARD)
        else:
            glider = Glider(UP, self.random.randrange(2), 0, 0)
            options = (m for name in _SPLITTERS for m in fitted(name, glider, 1))
            splitter = self._place([m for m in options if m.input(0).heading == ONWARD])
            self.sketch.arrive(splitter, 1)
            self.ends["entry"] = splitter, 1
            self.column = -self.random.randint(57, 85)
            self.sketch.reserve(Glider(DOWN, -FAR, self.column, 0), 2 * FAR)
        self.ends["loop"] = splitter, 1
        self._gun((splitter, 0))
        spent, self.ends["copy"] = self._vanish((splitter, 0), UP, (17, 45))
        self._eater(spent)

    def _strobe(self, glider: Glider) -> Member:
        """A splitter on a new select lane, which sends this glider up."""
        options = fitted(_SPLITTER, glider, sends=True)
        splitter = self._place([m for m in options if m.input(1).heading == ONWARD])
        self.ends["select"] = splitter, 1
        return splitter

    def read_select(self) -> None:
        junction, side = self.ends["copy"]
        splitter = self._strobe(junction.input(side).ahead(-self.random.randint(25, 65)))
        self.sketch.join(splitter, 0, junction, side)
        self._gun((splitter, 0))

    def result(self) -> None:
        spent, lane = self._vanish(self.ends["copy"], ONWARD, (17, 50))
        self._passing(f"result {len(self.lanes)}", lane, True)
        self._eater(spent)

    def write_select(self) -> None:
        """The writer needs room between its strobe and both lanes of the loop."""
        loop, draw = self.ends["loop"][0].output(1).ahead(self._some(35, 120)), self.random.randint
        aside = draw(_BESIDE_LOOP, -self.column - 16)
        late = PACE * aside + self.random.choice(_LATES)
        splitter = self._strobe(Glider(UP, loop.i, loop.j - aside, loop.time + late))
        self._gun((splitter, 0))
        self.ends["strobe"] = splitter, 0

    def check_ways(self) -> None:
        """The loop, and a strobe that is yet to be used, must be free to go on."""
        for name in ("loop", "strobe"):
            if name in self.ends:
                self.sketch.copy().leave(*self.ends[name])

    def skew(self) -> None:
        """A detour before the splitter makes up for it, and makes the select one slot late."""
        end = self.ends["select"]
        arriving = end[0].input(1)
        leaving = at(end[0].output(1), arriving.j)
        turns = self.random.choice(
            detours(arriving.i - leaving.i, PERIOD + arriving.time - leaving.time)
        )
        last = arriving.ahead(-self.random.randint(18, 90))
        turns = [moved(member, turns[-1].output(), last) for member in turns]
        lay_turns(self.sketch, turns)
        self.sketch.join(turns[-1], 0, *end)
        self.sketch.arrive(turns[0], passing=True)
        self.sketch.leave(*end, passing=True)
        name = "write" if "strobe" in self.ends else f"select {len(self.lanes)}"
        self.lanes[name] = (turns[0], 0), end, True

    def sample(self) -> None:
        strobe, keep = self._vanish(self.ends.pop("strobe"), ONWARD, (17, 110))
        self._passing("keep", keep, False)
        fork = self._after(strobe, ["fork-4l"], 1, (19, 45), ONWARD)
        self._passing("data", (fork, 0), True)
        self.ends["fork"] = fork, 0

    def write(self) -> None:
        fork, (model, options) = self.ends["fork"][0], heads()
        head, start = self.random.choice(options), model.output(1)
        end = fork.output(1).ahead(2 * self.random.randint(-22, 0))
        onward = head.down[0].output().j + end.j - start.j - self.column
        head = head.slid(start, end, onward)
        loop, leg = self.ends.pop("loop"), head.leg
        turning, gun = meeting(loop[0].output(1), leg[0].input(leg[1]))
        self.sketch.release()
        self.sketch.add(gun[0])
        head.lay(self.sketch, fork)
        self.sketch.join(*loop, *turning)
        self.sketch.join(*gun, *leg)
        self.ends["exit"] = head.cleared
        self._eater(other_side(leg))
        self._eater(other_side(head.cleared))
        self._gun(gun)
        self._gun(head.down)

    def turn_back(self) -> None:
        loop = self.ends.pop("loop")
        first = turn(self.random, loop[0].output(1).ahead(self._some(20, 90)), ONWARD)
        last = turn(self.random, at(first.output(), self.column), DOWN)
        self.sketch.release()
        lay_turns(self.sketch, [first, last])
        self.sketch.join(*loop, first)
        self.sketch.leave(last)
        self.ends["exit"] = last, 0

    def steps(self) -> Iterator[Callable[[_Design], None]]:
        kind = self.kind
        for _ in range(kind.readers):
            yield from (_Design.tap, _Design.read_select, _Design.result, _Design.skew)
        writer = _Design.write_select, _Design.skew, _Design.sample, _Design.write
        yield from writer if kind.writes else (_Design.turn_back,)

    def cost(self) -> float:
        """Its depth, and what a pitch beyond the usual one wastes."""
        u0, u1, v0, v1 = zip(*self.sketch.members.values(), strict=True)
        cells = sum(len(parts()[member.part].cells) for member in self.sketch.members)
        excess = max(self.sketch.pitch() - _PITCH, 0)
        spread = _SPREAD_COST * (max(v1) - min(v0))
        return max(u1) - min(u0) + _CELL_COST * cells + _PITCH_COST * excess + spread

    def has_room_for_guns(self) -> bool:
        """Each result lane begins at a gun, which the other lanes pass."""
        rows = {name: end[0].input(end[1]).i for name, (end, _, _) in self.lanes.items()}
        for row in (row for name, row in rows.items() if name.startswith("result")):
            below = min((other - row for other in rows.values() if other > row), default=FAR)
            above = min((row - other for other in rows.values() if other < row), default=FAR)
            if max(below, above) < _GUN_SIDES[0] or min(below, above) < _GUN_SIDES[1]:
                return False
        return True

    def port(self) -> LoopPort:
        members = list(self.sketch.members)
        order = "write", "data", "keep", "select", "result"
        names = sorted(self.lanes, key=lambda name: order.index(name.split()[0]))
        lanes = [
            *map(self.lanes.__getitem__, names),
            (self.ends["entry"], self.ends["exit"], False),
        ]
        inputs = tuple(Port(members.index(end[0]), end[1], flip) for end, _, flip in lanes)
        outputs = tuple(Port(members.index(end[0]), end[1], flip) for _, end, flip in lanes)
        u0, u1, v0, v1 = zip(*map(bounds_of, members), strict=True)
        bounds = min(u0), max(u1), min(v0), max(v1)
        return LoopPort(Block(tuple(members), inputs, outputs), self.sketch.pitch(), bounds)


def search(kind: PortKind, seed: int, beam: int, tries: int) -> tuple[float, LoopPort] | None:
    random = Random(seed)
    designs = [_Design(kind, random)]
    for step in designs[0].steps():
        found: list[tuple[float, _Design]] = []
        for _ in range(tries):
            design = random.choice(designs).copy()
            try:
                step(design)
                design.check_ways()
            except ConflictError:
                continue
            if design.has_room_for_guns():
                found.append((design.cost(), design))
            if len(found) == 4 * beam:
                break
        if not found:
            return None
        # Luck in the ranking keeps designs that leave room for the steps to come.
        found.sort(key=lambda pair: pair[0] + random.uniform(0, 8))
        designs = [design for _, design in found[: beam * (1 if step is _Design.skew else 3)]]
    best = min(designs, key=_Design.cost)
    return best.cost(), best.port()


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, exists=True, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice([str(kind) for kind in KINDS]))
@click.option("--seeds", default=3, show_default=True, help="Searches for each kind.")
@click.option("--beam", default=100, show_default=True, help="Designs kept after each step.")
@click.option("--tries", default=40_000, show_default=True, help="The most for each step.")
def main(folder: Path, names: Sequence[str], seeds: int, beam: int, tries: int) -> None:
    """Search for tight ports, and write FOLDER/KIND.toml for each. Default: all of them."""
    for kind in (kind for kind in KINDS if not names or str(kind) in names):
        found = [best for seed in range(seeds) if (best := search(kind, seed, beam, tries))]
        click.echo(f"{kind}: costs {[round(cost) for cost, _ in found]}")
        if found:
            port = min(found, key=lambda pair: pair[0])[1]
            write_atomically(folder / f"{kind}.toml", port_as_toml(port).encode())


if __name__ == "__main__":
    main()
