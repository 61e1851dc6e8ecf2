"""The pieces in library_patterns/screen/feed.toml, which hold and write the rows of a screen.

Each row has a column, `ROW_STEP` units along -v from the last. In it a strobe flies along +u, while
the address, `keep` and the data fly along -v past all columns. The data forks at u = v = 0.
"""

from __future__ import annotations

import json
import tomllib
from functools import cache
from typing import NamedTuple

from lifecircuit.library.block import Member
from lifecircuit.library.delay import PITCH, PLUS_V
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD, Glider
from lifecircuit.resources import data_directory

ROW_STEP = PERIOD  # units: one row down, and as far to the left
LEVEL_STEP = PERIOD // 2  # along u, from one bit of the address to the next
LEVEL_SLOTS = 2  # by which a strobe is late for each 1 in the address
CORNER = 3  # the reflectors at each end of a fold
_CELL_DEPTH = 400  # units, with the heads and the corners of folds
Piece = tuple[Member, ...]
# The members of a cell that others meet. The loop leaves by one side of `WRITER`, and by the gun's
# lane of `TAP`, which `TO_BACK` turns. It comes back to `TAP` and to `FROM_BACK`.
KEEP, DATA, WRITER, TAP, TO_BACK, FROM_BACK = range(6)


class ScreenFeed(NamedTuple):
    """A loop is two hairpins: the front one from the writer to the tap, and the back one."""

    # A fork, and the turns by which its address lane sends the strobe into the next column.
    level: Piece
    cell: Piece
    side: int  # of `WRITER`
    inverted: bool  # a glider of the data means 0
    # The reflectors of some hairpins, each as short as it can be. The first is straight. The others
    # are folded: a front one along -v, and a back one along +v.
    fronts: tuple[Piece, ...]
    backs: tuple[Piece, ...]

    def ends(self, back: bool) -> tuple[Glider, Glider]:
        """Where a hairpin starts, and where it must arrive, whole slots later."""
        if back:
            return self.cell[TO_BACK].output(), self.cell[FROM_BACK].input()
        return self.cell[WRITER].output(self.side), self.cell[TAP].input(1)

    def hairpins(self, back: bool) -> tuple[Piece, ...]:
        return self.backs if back else self.fronts

    def slots(self, hairpin: Piece, back: bool) -> int:
        last, due = hairpin[-1].output(), self.ends(back)[1]
        return (last.ahead(last.i - due.i).time - due.time) // PERIOD

    def shortest(self, back: bool) -> int:
        return self.slots(self.hairpins(back)[0], back)


class ScreenShape(NamedTuple):
    """A row is whole words of `width` bits."""

    columns: int
    rows: int
    width: int

    @property
    def places(self) -> int:
        """The words that a loop has room for. Those that are not on the screen stay 0."""
        return self.lap // self.width

    @property
    def levels(self) -> int:
        return (self.rows - 1).bit_length()

    @property
    def lap(self) -> int:
        """The slots of a loop. It is longer than its row where the hairpins need that."""
        least = feed().shortest(False) + feed().shortest(True) + min(self.rows, self.width) - 1
        return max(-(-least // self.width) * self.width, self.columns)

    @property
    def spare(self) -> int:
        """The slots that the two hairpins of a loop share out."""
        return self.lap - feed().shortest(False) - feed().shortest(True)

    @property
    def area(self) -> int:
        """An estimate, in cells."""
        behind = (LEVEL_STEP * self.levels + _CELL_DEPTH + PITCH * self.width) // 2
        side = ROW_STEP // 2
        return (side * (self.columns + self.rows) + behind) * (side * self.rows + behind)

    def is_lower(self, row: int) -> bool:
        return 2 * row >= self.rows

    def front(self, row: int) -> int:
        """The share of the front hairpin.

        Each row gets its data two slots after the one above, and its spaceships have one slot less
        to fly. The front hairpin makes up for that, apart from whole words. It is as short as can
        be in the lower rows and as long as can be in the upper ones, so each row has one to fold.
        """
        shares = range((self.rows - 1 - row) % self.width, self.spare + 1, self.width)
        return shares[0 if self.is_lower(row) else -1]

    def late(self, row: int) -> int:
        """The slots by which a row shows its loop later than the lowest does: whole words."""
        return self.front(row) - (self.rows - 1 - row)

    def find(self, address: int) -> tuple[int, int]:
        """A word's row, and its place in the loop."""
        row, column = divmod(address * self.width, self.columns)
        return row, (column - self.columns - self.late(row)) % self.lap // self.width


def shifted(member: Member, du: int, dv: int, units: int) -> Member:
    """Moved, and as much later as a glider takes for so many units."""
    return member.transformed(0, (du + dv) // 2, (du - dv) // 2, PACE * units)


def in_column(member: Member, column: int) -> Member:
    return shifted(member, 0, -ROW_STEP * column, ROW_STEP * column)


def lengthened(hairpin: Piece, deeper: int, farther: int = 0) -> Piece:
    """So many slots longer along u, and a folded one so many along v."""
    moved = [shifted(member, PITCH * deeper, 0, PITCH * deeper) for member in hairpin]
    if not farther:
        return tuple(moved)
    units = PITCH * farther
    across = units if moved[CORNER - 1].output().heading == PLUS_V else -units
    u_turn = (shifted(member, 0, across, units) for member in moved[CORNER:-CORNER])
    back = (member.transformed(0, later=PERIOD * farther) for member in moved[-CORNER:])
    return *moved[:CORNER], *u_turn, *back


@cache
def feed() -> ScreenFeed:
    path = data_directory("library_patterns") / "screen" / "feed.toml"
    data = tomllib.loads(path.read_text(encoding="utf-8"))

    def piece(rows: list[tuple[str, int, int, int, int]]) -> Piece:
        return tuple(Member(*row) for row in rows)

    data |= {key: piece(data[key]) for key in ("level", "cell")}
    data |= {key: tuple(map(piece, data[key])) for key in ("fronts", "backs")}
    return ScreenFeed(**data)


def feed_as_toml(found: ScreenFeed) -> str:
    lines = ["# Found by `python -m lifecircuit.layout.discover.feed`. See docs/screen.md."]
    for key, value in found._asdict().items():
        if isinstance(value, tuple):
            lines += [f"{key} = [", *(f"    {json.dumps(row)}," for row in value), "]"]
        else:
            lines.append(f"{key} = {json.dumps(value)}")
    return "\n".join(lines) + "\n"
