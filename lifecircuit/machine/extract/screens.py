"""Join the pieces of a screen into rows, and read what each row has been sent."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from operator import and_

from lifecircuit.library.catalogue import CUTS, HEAD, TAIL
from lifecircuit.library.part import Part
from lifecircuit.library.screen import FLIGHT, courses_of, depth_of, step_between
from lifecircuit.life.gliders import PERIOD, SYMMETRIES
from lifecircuit.machine.extract.sites import Site
from lifecircuit.machine.extract.stages import Stage


@dataclass(frozen=True, slots=True)
class PixelRow:
    lags: dict[Site, int]  # each piece, the head first, with the slots by which it is behind
    past: int  # the gliders that reached the head before slot 0, the latest in the highest bit
    slots: int  # the bits of that

    def history(self, piece: Site) -> int:
        """Of the slot that it is handling, as `lamp_courses` numbers them."""
        depth = depth_of(piece.part)
        return self.past >> self.slots - self.lags[piece] - depth & (1 << depth) - 1


def find_rows(sites: Sequence[Site], stages: Mapping[Site, Stage]) -> list[PixelRow]:
    """Every piece must belong to a whole row, whose cells are what one stream would have made."""
    pieces = [site for site in sites if site.part.name in CUTS]
    free = {_seam(s, CUTS[s.part.name].start): s for s in pieces if s.part.name != HEAD}
    rows = [_read(_follow(s, free), stages) for s in pieces if s.part.name == HEAD]
    joined = {piece for row in rows for piece in row.lags}
    for piece in (piece for piece in pieces if piece not in joined):
        raise piece.violation("belongs to no row of a screen")
    return rows


def _seam(site: Site, column: int) -> tuple[int, int, int]:
    across, _, down, _ = SYMMETRIES[site.placed.symmetry]
    return site.placed.symmetry, site.placed.x + across * column, site.placed.y + down * column


def _follow(piece: Site, free: dict[tuple[int, int, int], Site]) -> dict[Site, int]:
    if not piece.inputs:
        raise piece.violation("has no stream to show")
    lags = {piece: 0}
    while piece.part.name != TAIL:
        if (following := free.pop(_seam(piece, CUTS[piece.part.name].stop), None)) is None:
            raise piece.violation("sends spaceships that nothing stops")
        flight = FLIGHT * step_between(piece.part.name, following.part.name)
        slots, late = divmod(piece.origin + flight - following.origin, PERIOD)
        if late:
            raise following.violation(f"gets its spaceships {late} generations out of phase")
        lags[following], piece = lags[piece] + slots, following
    if lags[piece] < 0:
        raise piece.violation("ends a row that is too short")
    return lags


@cache
def _histories(piece: Part, age: int, board: int) -> list[int]:
    return [n for n, course in enumerate(courses_of(piece)) if course[age] == board]


def _read(lags: dict[Site, int], stages: Mapping[Site, Stage]) -> PixelRow:
    """Suppose just the gliders that some piece cannot do without, and then ask every piece."""
    fitting = {
        site: _histories(site.part, PERIOD - site.origin - site.part.busy[0], stages[site].own)
        for site in lags
    }
    farthest, past = max(lags.values()), 0
    for site, lag in lags.items():
        past |= reduce(and_, fitting[site]) << farthest - lag
    row = PixelRow(lags, past, farthest + depth_of(next(iter(lags)).part))
    for site in (site for site in lags if row.history(site) not in fitting[site]):
        raise site.violation("holds spaceships that the rest of its row cannot have sent")
    return row
