"""A pattern as streams of bits, with what is needed to draw its cells again.

A stream is all that one output sends, through any reflectors: bit n says whether it sent a glider
in slot n. Its recent past is a ring of words, the earliest slot of each word in the lowest bit.
Slots and generations count from the moment at which the cells were read.

The page gets these same tables; its `streams.js` and `scenery.js` are `kernels.py` again.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

WORD_SHIFT = 5  # JavaScript's bitwise operators stop at 32 bits
WORD_SLOTS = 1 << WORD_SHIFT
NOBODY = -1
BUCKET_SHIFT = 6  # cells are looked up in squares of 64
GLIDER_REACH = 4  # from the point that names a glider to any cell of its four shapes


def record_of(*fields: str) -> np.dtype[Any]:
    return np.dtype([(name, np.int32) for name in fields])


STREAM = record_of(
    "ring",  # where its words start
    "wrap",  # their number, a power of two, less one
    "when",  # as `Output.when`
    "reader",  # the junction that it leads to, or NOBODY
    "lag",  # the whole words that it takes to get there
)
# Its inputs in slot n are bit n - a_delay of stream a, and the like for b. A switch is a junction
# too: its b is 1 while its eater stands.
JUNCTION = record_of("a", "a_delay", "b", "b_delay", "first_output", "end_output")
SITE = record_of(
    "x",
    "y",
    "symmetry",
    "reach",  # none of its cells is further than this from (x, y)
    "opens",  # the generation at which its slot 0 begins
    "a",
    "a_delay",
    "b",
    "b_delay",
    # Its history is the last `depth` bits of a, the oldest lowest, and above them the last of b.
    "depth",
    "past",  # the history in slot -1, some of which the streams never held
    # `age` generations into a slot, its shape is `looks[first_look + age * histories + history]`.
    "first_look",
    "histories",
)
# The glider of slot n is bit n - delay of the stream. Its age is the generation less time + 120 n,
# and it belongs to the lane from age `young` until just before `old`. It then has the shape
# `first_shape + age % 4`, moved to (x, y) and on by (dx, dy) for every 4 generations.
LANE = record_of("x", "y", "dx", "dy", "first_shape", "time", "young", "old", "stream", "delay")

Records = NDArray[Any]
Numbers = NDArray[np.int32]


class Wires(NamedTuple):
    """The timed network, packed for the kernels: a junction is the gates that share two feeds."""

    junctions: Records  # in an order in which few streams lead backwards
    streams: Records


class Scenery(NamedTuple):
    sites: Records
    lanes: Records
    looks: Numbers
    shapes: Numbers  # shape n is the rows of `cells` from shapes[n] to shapes[n + 1]
    cells: Numbers


class Model(NamedTuple):
    wires: Wires
    scenery: Scenery
    words: Numbers  # the rings at generation 0, with the word of slot 0 still to be worked out
    switches: dict[frozenset[tuple[int, int]], int]  # each eater's cells, and the stream of its b
    nodes: dict[int, int]  # the stream of each gate of the network
