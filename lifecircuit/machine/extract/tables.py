"""Array helpers that let the rules handle all parts, lanes and cells at once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from lifecircuit.life.pattern import Cells

Numbers = NDArray[np.int64]
Flags = NDArray[np.bool_]

NEIGHBOURHOOD = np.array([(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1)])
_ROW = 1 << 32
_PAIRS_AT_ONCE = 1 << 19


def key(major: Numbers, minor: Numbers | int) -> Numbers:
    """One number for two coordinates, which sorts as the pair does. Keys add as vectors do."""
    return major * _ROW + minor


def unkey(keys: Numbers) -> Cells:
    major = (keys + _ROW // 2) // _ROW
    return np.stack([major, keys - major * _ROW], axis=-1)


def pairs(first: Numbers, end: Numbers) -> Iterator[tuple[Numbers, Numbers]]:
    """Every (n, m) with first[n] <= m < end[n], in batches. One batch holds all those of an n."""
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


class Shapes:
    """A numbered list of arrays of different lengths, stored end to end in `rows`."""

    def __init__(self, shapes: Sequence[Numbers]):
        self.rows = np.concatenate([np.zeros((0, 2), np.int64), *shapes])
        self._starts = np.cumsum([0, *map(len, shapes)])

    def copies(self, numbers: Numbers) -> Iterator[tuple[Numbers, Numbers]]:
        """The rows of the listed shapes in batches, and each row's position in the list."""
        for position, row in pairs(self._starts[numbers], self._starts[numbers + 1]):
            yield position, self.rows[row]
