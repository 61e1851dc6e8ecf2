"""The records of a layout, which all of its kernels share.

Places are points (u, v) on the gliders' own axes; see `life.gliders`. A block may stand at any
point whose u + v is even. Costs are in units of ordinary lane.
"""

from __future__ import annotations

from typing import Annotated, Any, NamedTuple

import numpy as np

from lifecircuit.layout.db.structs import Byte, Long, Records, Short, Struct

Record = Any  # one row of an array, whose fields numba gives as attributes

BAND = 8  # a lane claims the diagonals that its gliders' halos sweep
HALF_BAND = BAND // 2
BIN_SHIFT = 6  # a bin of the occupancy grid is 64 units square
ROW_BYTES = np.iinfo(np.int64).bits  # one for each bit of a mask of items
BIN_CAPACITY = 53  # fills whole lines of the cache
LARGEST_SHAPE = 400
MOST_SIDES = 4  # inputs of a block, and outputs too
MOST_PINS = 2 * MOST_SIDES
MOST_TURNS = 80  # of one wire
MOST_VARIANTS = 1 << 13  # of one node
MOST_MOVED = 2 * MOST_PINS  # nodes in one move
STEP_BITS = (2 * MOST_TURNS).bit_length()
STEPS = (1 << STEP_BITS) - 1
NONE = -1
NOW, NEXT = range(2)  # what is on the grid, and what a move proposes
NEVER = 1e12  # the cost of the impossible


def record(**fields: Any) -> np.dtype[Any]:
    return np.dtype(list(fields.items()), align=True)


class Item(Struct):
    """A part's claim or a lane's band, with its inclusive bounds.

    Its key is `(occupant << STEP_BITS) + step`.
    """

    u0: int
    u1: int
    v0: int
    v1: int
    occupant: int
    form: Short  # the shape of a part, or -1 - heading
    phase: Byte  # of a lane: when its gliders would pass 0 on their axis
    step: Byte  # counts the lanes and turns along a wire, and is 0 in a node


class Interval(Struct):
    low: Short
    high: Short


class ShapeRow(Struct):
    """A claim, from its corner (u0, v0). The first four bound u + v and u - v of live cells."""

    left: int
    right: int
    top: int
    bottom: int
    rows: Annotated[list[Interval], LARGEST_SHAPE]
    # What a lane would meet, by its axis and the last diagonal of its band.
    bands: Annotated[dict[tuple[int, int], Interval], (2, LARGEST_SHAPE)]


class Bin(Struct):
    bounds: Annotated[dict[tuple[int, int], Byte], (4, ROW_BYTES)]
    count: Long
    items: Annotated[list[Item], BIN_CAPACITY]


class Rent(Struct):
    price: float  # in a bin, of as much room as a lane right across it takes, in conflict or not


class PairHistory(Struct):
    history: float  # of the conflicts between two occupants


class Lifted(Struct):
    move: int  # that has taken an occupant up, or 0


class PortRow(Struct):
    heading: int
    inverted: int
    u: int
    v: int
    time: int
    latency: float  # its share of the block's delay, in units


class VariantRow(Struct):
    """A block in one orientation. Its clock must read 0 within `lasts` generations from `opens`."""

    cost: float
    first_piece: int
    last_piece: int
    opens: int
    lasts: int
    centre_u: int
    centre_v: int
    ports: Annotated[list[PortRow], MOST_PINS]


class Spot(Struct):
    variant: int
    u: int
    v: int
    time: int


class NodeRow(Struct):
    first_variant: int
    last_variant: int
    inputs: int  # they come first among the pins
    pins: int
    wires: Annotated[list[int], MOST_PINS]
    target_u: int  # it is drawn there
    target_v: int
    reach: int  # about half the size of its block
    fixed: bool  # it stands on its target
    terminal: bool  # it has one wire, and follows the far end of that
    spots: Annotated[list[Spot], 2]


class Turn(Struct):
    variant: int
    u: int
    v: int


class Route(Struct):
    count: int  # of its turns, or NONE if the wire is open
    lag: int  # the sink's slot n holds the source's slot n - lag
    flight: int  # generations from port to port
    turns: Annotated[list[Turn], MOST_TURNS]


class WireRow(Struct):
    source: int
    source_pin: int
    sink: int
    sink_pin: int
    negated: int
    frame: int  # the lag must be `shift` modulo this
    shift: int
    least: int  # flight
    trunk: float  # grows with its span: a long wire keeps to the tracks, and others give way to it
    weight: float
    history: float
    routes: Annotated[list[Route], 2]


class Conflict(Struct):
    """Who is in whose way, and where."""

    occupant: int
    other: int  # NONE if a wire is open or mistimed
    u: int
    v: int
    near: int  # these two bound it along a lane
    far: int
    toll: float
    outside: bool  # of the box


class Board(NamedTuple):
    """Occupants are numbered: the nodes, of which the last is the lettering, and then the wires."""

    bins: Records
    shapes: Records
    pieces: Records  # the items of every variant, as it stands at (0, 0) and time 0
    variants: Records  # the turns come first, and among them the reflectors
    nodes: Records
    wires: Records
    lifted: Records  # by occupant
    rents: Records  # by bin
    pairs: Records  # by `pair_of` two occupants


def pair_of(one: Any, other: Any, count: int) -> Any:
    """Where two occupants' history is kept. A few pairs share a place, which does little harm."""
    return ((one + other) * 40_503 + one * other * 2_654_435_761 >> 3) & count - 1
