"""Show that parts and lanes keep out of one another's way.

A part's halo is its footprint and the cells next to it; a lane's band is the same for its gliders.
Where no two of them overlap, each evolves as if it were alone. A part's contract covers its own
lanes, and lanes at right angles may overlap if their gliders pass at different times.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from lifecircuit.library.board import grow, pack, unpack
from lifecircuit.library.contract import BAND_WIDTH
from lifecircuit.library.part import Part
from lifecircuit.life.gliders import (
    GENERATIONS_PER_UNIT,
    PERIOD,
    SAFE_CROSSING,
    transform_cells,
)
from lifecircuit.life.pattern import Cell, Cells
from lifecircuit.prove.extract.sites import Link, Site, Violation

Numbers = NDArray[np.int64]

NEIGHBOURHOOD = np.array([(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1)])
_DIAGONALS = np.arange(BAND_WIDTH) - (BAND_WIDTH // 2 - 1)  # of a band, from its lane's number
_ROW = 1 << 32
_PAIRS_AT_ONCE = 1 << 20
_DECORATION = -1


def key(major: Numbers, minor: Numbers) -> Numbers:
    """One number for two coordinates, which sorts as the pair does."""
    return major * _ROW + minor


def unkey(keys: Numbers) -> Cells:
    major = (keys + _ROW // 2) // _ROW
    return np.stack([major, keys - major * _ROW], axis=-1)


def _cell(axis: int, across: int, along: int) -> Cell:
    u, v = (across, along) if axis else (along, across)
    return int(u + v) // 2, int(u - v) // 2


def _pairs(first: Numbers, end: Numbers) -> Iterator[tuple[Numbers, Numbers]]:
    """Every (n, m) with first[n] <= m < end[n], in batches."""
    counts = np.maximum(end - first, 0)
    totals = np.cumsum(counts)
    cuts = np.flatnonzero(np.diff(totals // _PAIRS_AT_ONCE)) + 1
    for batch in np.split(np.arange(len(counts)), cuts):
        sizes = counts[batch]
        before = np.cumsum(sizes) - sizes
        yield (
            np.repeat(batch, sizes),
            np.arange(sizes.sum()) + np.repeat(first[batch] - before, sizes),
        )


class _Bands:
    """The lanes that run along one axis (0 for u, 1 for v)."""

    def __init__(self, links: list[Link], axis: int):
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

    def rows(self) -> tuple[Numbers, Numbers, Numbers]:
        """Each diagonal of each band, in order: its lane's index, its first key and its last."""
        index = np.repeat(np.arange(len(self.lane)), BAND_WIDTH)
        diagonal = (self.lane[:, None] + _DIAGONALS).ravel()
        first, last = key(diagonal, self.low[index]), key(diagonal, self.high[index])
        order = np.argsort(first, kind="stable")
        return index[order], first[order], last[order]

    def time_at(self, index: Numbers, along: Numbers) -> Numbers:
        return self._time[index] + self._pace[index] * along


def _ends(link: Link) -> tuple[int, int, int]:
    """The parts whose contracts cover a lane. An open switch lets the far part's lane through."""
    beyond = link.source
    if link.source.bit:
        beyond = link.source.inputs[0].source
    elif link.sink.bit:
        beyond = link.sink.outputs[0].sink
    return link.source.index, link.sink.index, beyond.index


def _strangers(ends: Numbers, other_ends: Numbers) -> NDArray[np.bool_]:
    return np.asarray((ends[:, :, None] != other_ends[:, None, :]).all(axis=(1, 2)))


@cache
def _halo(part: Part) -> Cells:
    return unpack(grow(pack(part.footprint)))


def _halos(sites: list[Site], decoration: Cells) -> tuple[Cells, Numbers]:
    """Every cell of every halo, and the index of its site."""
    groups: dict[tuple[Part, int], list[tuple[int, int, int]]] = defaultdict(list)
    for site in sites:
        groups[site.part, site.placed.symmetry].append((*site.place, site.index))
    around = (decoration[:, None] + NEIGHBOURHOOD).reshape(-1, 2)
    cells = [unkey(np.unique(key(*around.T)))]
    owners = [np.full(len(cells[0]), _DECORATION)]
    for (part, symmetry), members in groups.items():
        halo, table = transform_cells(_halo(part), symmetry), np.array(members)
        cells.append((table[:, None, :2] + halo).reshape(-1, 2))
        owners.append(np.repeat(table[:, 2], len(halo)))
    return np.concatenate(cells), np.concatenate(owners)


def check_clearance(sites: list[Site], links: list[Link], decoration: Cells) -> None:
    cells, owners = _halos(sites, decoration)
    u, v = cells[:, 0] + cells[:, 1], cells[:, 0] - cells[:, 1]
    along_u, along_v = _Bands(links, 0), _Bands(links, 1)
    for bands, keys in ((along_u, key(v, u)), (along_v, key(u, v))):
        order = np.argsort(keys)
        _check_halos(sites, bands, keys[order], owners[order])
        _check_parallel(bands)
    _check_crossings(along_u, along_v)


def _check_halos(sites: list[Site], bands: _Bands, keys: Numbers, owners: Numbers) -> None:
    def name(owner: int) -> str:
        return "a still life" if owner == _DECORATION else str(sites[owner])

    for shared in np.flatnonzero(keys[1:] == keys[:-1])[:1]:
        place = _cell(bands.axis, *unkey(keys[shared]))
        other, owner = sorted(owners[shared : shared + 2])
        raise sites[owner].violation(f"touches {name(other)}, at {place}")
    if not len(keys):
        return
    # A band needs to look at only one cell in each run of cells with the same owner.
    opens = np.r_[True, owners[1:] != owners[:-1]]
    run_of, run_starts = np.cumsum(opens) - 1, np.flatnonzero(opens)
    index, first, last = bands.rows()
    first, end = np.searchsorted(keys, first), np.searchsorted(keys, last, side="right")
    met = first < end
    index, first, end = index[met], first[met], end[met]
    for row, run in _pairs(run_of[first], run_of[end - 1] + 1):
        cell = np.maximum(run_starts[run], first[row])
        for bad in np.flatnonzero(_strangers(bands.ends[index[row]], owners[cell, None]))[:1]:
            place = _cell(bands.axis, *unkey(keys[cell[bad]]))
            link = bands.links[index[row[bad]]]
            raise _lane_fault(link, f"touches {name(owners[cell[bad]])}", place)


def _check_parallel(bands: _Bands) -> None:
    index, first, last = bands.rows()
    following = np.arange(1, len(first) + 1)
    for row, later in _pairs(following, np.searchsorted(first, last, side="right")):
        one, other = index[row], index[later]
        for bad in np.flatnonzero(_strangers(bands.ends[one], bands.ends[other]))[:1]:
            place = _cell(bands.axis, *unkey(first[later[bad]]))
            fault = f"runs too close to {bands.links[other[bad]]}"
            raise _lane_fault(bands.links[one[bad]], fault, place)


def _check_crossings(along_u: _Bands, along_v: _Bands) -> None:
    order = np.argsort(along_v.lane, kind="stable")
    first = np.searchsorted(along_v.lane[order], along_u.low - _DIAGONALS[-1])
    end = np.searchsorted(along_v.lane[order], along_u.high - _DIAGONALS[0], side="right")
    for one, rank in _pairs(first, end):
        other = order[rank]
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


def _lane_fault(link: Link, fault: str, place: Cell) -> Violation:
    span = link.source.placed.span or link.sink.placed.span
    return Violation(f"{link} {fault}, at {place}", place, span)
