"""Show that parts and lanes keep out of one another's way.

A part's halo is its footprint and the cells next to it; a lane's band is the same for its gliders.
Where no two of them overlap, each evolves as if it were alone. A part's contract covers its own
lanes, and lanes at right angles may overlap if their gliders pass at different times.
The channels of a shared lane have one band, and the twins of a shared part have one halo.

Halos and bands are both held as runs of cells along diagonals, keyed by (diagonal, place along it).
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import numpy as np

from lifecircuit.library.board import SIDE, grow, pack, unpack
from lifecircuit.library.catalogue import CUTS, within
from lifecircuit.library.contract import BAND_WIDTH
from lifecircuit.library.part import SPACING, Part
from lifecircuit.life.gliders import (
    GENERATIONS_PER_UNIT,
    PERIOD,
    SAFE_CROSSING,
    transform_cells,
)
from lifecircuit.life.pattern import Cell, Cells
from lifecircuit.machine.extract.sites import FARTHEST, Site, TracedLane, Violation
from lifecircuit.machine.extract.tables import (
    NEIGHBOURHOOD,
    Flags,
    Numbers,
    Shapes,
    key,
    pairs,
    unkey,
)

_DIAGONALS = np.arange(BAND_WIDTH) - (BAND_WIDTH // 2 - 1)  # of a band, from its lane's number
_STEP = 2  # units between neighbouring cells of a diagonal
_PARTS_PER_STRIP = 10_000
_CROSSING_STRIP = 512  # units
_DECORATION = -1

_Runs = tuple[Numbers, Numbers, Numbers]  # in order of place: owner, first key and last key


def _cell(axis: int, across: int, along: int) -> Cell:
    u, v = (across, along) if axis else (along, across)
    return int(u + v) // 2, int(u - v) // 2


class _Bands:
    """The lanes that run along one axis (0 for u, 1 for v)."""

    def __init__(self, links: list[TracedLane], axis: int):
        self.axis, self.links, rows = axis, [], []
        for link in links:
            glider = link.glider
            if glider.heading % 2 == axis:
                start, lane = (glider.j, glider.i) if axis else (glider.i, glider.j)
                way = 1 if glider.heading < 2 else -1
                low, high = sorted((start, start + way * link.length))
                pace = way * GENERATIONS_PER_UNIT
                rows.append((lane, low + 1, high, pace, glider.time - pace * start, *_ends(link)))
                self.links.append(link)
        table = np.array(rows, np.int64).reshape(-1, 8)
        self.lane, self.low, self.high, self._pace, self._time = table.T[:5]
        self.ends = table[:, 5:]

    def runs(self) -> _Runs:
        """Each diagonal of each band."""
        index = np.repeat(np.arange(len(self.lane)), BAND_WIDTH)
        diagonal = (self.lane[:, None] + _DIAGONALS).ravel()
        first, last = key(diagonal, self.low[index]), key(diagonal, self.high[index])
        order = np.argsort(first, kind="stable")
        return index[order], first[order], last[order]

    def time_at(self, index: Numbers, along: Numbers) -> Numbers:
        return self._time[index] + self._pace[index] * along

    def are_channels(self, one: Numbers, other: Numbers) -> Flags:
        """Whether they are different channels of one lane."""
        late = (self._time[one] - self._time[other]) % PERIOD
        is_one_lane = (self.lane[one] == self.lane[other]) & (self._pace[one] == self._pace[other])
        return np.asarray(is_one_lane & (late > 0) & (late % SPACING == 0))


def _ends(link: TracedLane) -> tuple[int, int, int]:
    """The parts whose contracts cover a lane. An open switch lets the far part's lane through."""
    beyond = link.source
    if link.source.bit:
        beyond = link.source.inputs[0].source
    elif link.sink.bit:
        beyond = link.sink.outputs[0].sink
    return link.source.eldest, link.sink.eldest, beyond.eldest


def _strangers(ends: Numbers, other_ends: Numbers) -> Flags:
    return np.asarray((ends[:, :, None] != other_ends[:, None, :]).all(axis=(1, 2)))


def _diagonal_keys(cells: Cells, axis: int) -> Numbers:
    u, v = cells[:, 0] + cells[:, 1], cells[:, 0] - cells[:, 1]
    return key(u, v) if axis else key(v, u)


def _runs_of(cells: Cells, axis: int) -> Numbers:
    """A row for each run of cells: its first key and its last."""
    keys = np.unique(_diagonal_keys(cells, axis))
    breaks = np.flatnonzero(np.diff(keys) != _STEP)
    return np.stack([np.r_[keys[:1], keys[breaks + 1]], np.r_[keys[breaks], keys[-1:]]], axis=1)


@cache
def _halo(part: Part) -> Cells:
    """The pieces of a screen's row share out the halo of the whole row."""
    halo = unpack(grow(pack(part.footprint)))
    return within(halo, CUTS[part.name]) if part.name in CUTS else halo


@cache
def _halo_runs(part: Part, symmetry: int, axis: int) -> Numbers:
    return _runs_of(transform_cells(_halo(part), symmetry), axis)


def _strips(sites: list[Site], decoration: Cells, axis: int) -> Iterator[tuple[int, int, _Runs]]:
    """The runs of all halos, for one range of keys at a time so that memory stays small."""
    sites = [site for site in sites if site.index == site.eldest]
    indices = np.array([site.index for site in sites], int)
    kinds: dict[tuple[Part, int], int] = {}
    kind = np.array(
        [kinds.setdefault((site.part, site.placed.symmetry), len(kinds)) for site in sites], int
    )
    shapes = Shapes([_halo_runs(part, symmetry, axis) for part, symmetry in kinds])
    origins = _diagonal_keys(np.array([site.place for site in sites], int).reshape(-1, 2), axis)
    diagonals = unkey(origins)[:, 0]
    still = _runs_of((decoration[:, None] + NEIGHBOURHOOD).reshape(-1, 2), axis)
    inner = np.sort(diagonals)[_PARTS_PER_STRIP::_PARTS_PER_STRIP]
    for low, high in pairwise([-4 * FARTHEST, *inner, 4 * FARTHEST]):
        near = np.flatnonzero((diagonals >= low - SIDE) & (diagonals < high + SIDE))
        owners, runs = [np.full(len(still), _DECORATION)], [still]
        for position, rows in shapes.copies(kind[near]):
            owners.append(indices[near[position]])
            runs.append(rows + origins[near[position], None])
        owner, (first, last) = np.concatenate(owners), np.concatenate(runs).T
        start, end = key(np.array([low, high]), -4 * FARTHEST).tolist()
        inside = np.flatnonzero((start <= first) & (first < end))
        order = inside[np.argsort(first[inside])]
        yield start, end, (owner[order], first[order], last[order])


def check_clearance(sites: list[Site], links: list[TracedLane], decoration: Cells) -> None:
    along_u, along_v = _Bands(links, 0), _Bands(links, 1)
    for bands in (along_u, along_v):
        index, first, last = bands.runs()
        for start, end, halos in _strips(sites, decoration, bands.axis):
            strip = slice(*np.searchsorted(first, [start, end]))
            _check_halos(sites, bands, (index[strip], first[strip], last[strip]), halos)
        _check_parallel(bands, (index, first, last))
    _check_crossings(along_u, along_v)


def _check_halos(sites: list[Site], bands: _Bands, lanes: _Runs, halos: _Runs) -> None:
    def name(owner: int) -> str:
        return "a still life" if owner == _DECORATION else str(sites[owner])

    owners, starts, ends = halos
    for shared in np.flatnonzero(starts[1:] <= ends[:-1])[:1]:
        place = _cell(bands.axis, *unkey(starts[shared + 1]))
        other, owner = sorted(owners[shared : shared + 2])
        raise sites[owner].violation(f"touches {name(other)}, at {place}")
    index, first, last = lanes
    for row, run in pairs(np.searchsorted(ends, first), np.searchsorted(starts, last, "right")):
        for bad in np.flatnonzero(_strangers(bands.ends[index[row]], owners[run, None])):
            link, owner = bands.links[index[row[bad]]], owners[run[bad]]
            if all(site.index != owner for site in link.passes):
                place = _cell(bands.axis, *unkey(max(starts[run[bad]], first[row[bad]])))
                raise _lane_fault(link, f"touches {name(owner)}", place)


def _check_parallel(bands: _Bands, lanes: _Runs) -> None:
    index, first, last = lanes
    following = np.arange(1, len(first) + 1)
    for row, later in pairs(following, np.searchsorted(first, last, side="right")):
        one, other = index[row], index[later]
        close = _strangers(bands.ends[one], bands.ends[other]) & ~bands.are_channels(one, other)
        for bad in np.flatnonzero(close)[:1]:
            place = _cell(bands.axis, *unkey(first[later[bad]]))
            fault = f"runs too close to {bands.links[other[bad]]}"
            raise _lane_fault(bands.links[one[bad]], fault, place)


def _check_crossings(along_u: _Bands, along_v: _Bands) -> None:
    # Each lane along v is listed in every strip that it reaches, so a search finds only near ones.
    lowest = (along_v.low - _DIAGONALS[-1]) // _CROSSING_STRIP
    highest = (along_v.high - _DIAGONALS[0]) // _CROSSING_STRIP
    listed, strip = map(np.concatenate, zip(*pairs(lowest, highest + 1), strict=True))
    keys = key(strip, along_v.lane[listed])
    order = np.argsort(keys, kind="stable")
    keys, listed, own_strip = keys[order], listed[order], along_u.lane // _CROSSING_STRIP
    first = np.searchsorted(keys, key(own_strip, along_u.low - _DIAGONALS[-1]))
    end = np.searchsorted(keys, key(own_strip, along_u.high - _DIAGONALS[0]), side="right")
    for one, rank in pairs(first, end):
        other = listed[rank]
        j = along_u.lane[one]
        meet = (along_v.low[other] <= j + _DIAGONALS[-1]) & (
            j + _DIAGONALS[0] <= along_v.high[other]
        )
        one, other, j = one[meet], other[meet], j[meet]
        i = along_v.lane[other]
        late = (along_u.time_at(one, i) - along_v.time_at(other, j)) % PERIOD
        apart = np.minimum(late, PERIOD - late)
        unsafe = (apart < SAFE_CROSSING) & _strangers(along_u.ends[one], along_v.ends[other])
        for bad in np.flatnonzero(unsafe)[:1]:
            fault = f"crosses {along_v.links[other[bad]]} only {apart[bad]} generations apart"
            raise _lane_fault(along_u.links[one[bad]], fault, _cell(0, j[bad], i[bad]))


def _lane_fault(link: TracedLane, fault: str, place: Cell) -> Violation:
    span = link.source.placed.span or link.sink.placed.span
    return Violation(f"{link} {fault}, at {place}", place, span)
