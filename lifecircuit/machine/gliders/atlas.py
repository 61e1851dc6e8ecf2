"""Which sites and lanes can have a cell in each square of the plane."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from lifecircuit.library.board import GLIDER_PERIOD
from lifecircuit.life.pattern import Cells
from lifecircuit.machine.gliders.model import BUCKET_SHIFT, GLIDER_REACH, Scenery

_Longs = NDArray[np.int64]
_PIECE = 1 << BUCKET_SHIFT - 1  # cells across a piece of a lane
_FAR = 1 << 30  # beyond any pattern that the design rules accept


class Atlas:
    def __init__(self, scenery: Scenery):
        sites, lanes = scenery.sites, scenery.lanes
        first = lanes["young"] // GLIDER_PERIOD
        lane, piece = _spread((lanes["old"] // GLIDER_PERIOD - first) // _PIECE + 1)
        moves = first[lane] + _PIECE * piece + _PIECE // 2
        x = np.r_[sites["x"], lanes["x"][lane] + moves * lanes["dx"][lane]]
        y = np.r_[sites["y"], lanes["y"][lane] + moves * lanes["dy"][lane]]
        reach = np.r_[sites["reach"], np.full(len(lane), _PIECE // 2 + GLIDER_REACH)]
        items = np.r_[np.arange(len(sites)), len(sites) + lane]

        left, top = x - reach >> BUCKET_SHIFT, y - reach >> BUCKET_SHIFT
        width = (x + reach >> BUCKET_SHIFT) - left + 1
        box, square = _spread(width * ((y + reach >> BUCKET_SHIFT) - top + 1))
        keys = _key(left[box] + square % width[box], top[box] + square // width[box])
        order = np.argsort(keys)
        self._keys, self.items = keys[order], items[box[order]]

    def spans(self, cells: Cells) -> _Longs:
        """Where each cell's share of `items` starts, and where it ends."""
        keys = _key(*(cells.clip(-_FAR, _FAR) >> BUCKET_SHIFT).T)
        return np.searchsorted(self._keys, (keys, keys + 1))


def _key(column: _Longs, row: _Longs) -> _Longs:
    return row * _FAR + column


def _spread(counts: _Longs) -> tuple[_Longs, _Longs]:
    """Every (n, m) with m < counts[n]."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
