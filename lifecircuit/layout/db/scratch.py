"""One thread's state while it routes. `Scratch` says which module writes each record."""

from __future__ import annotations

from typing import Annotated

from lifecircuit.layout.db.records import (
    MOST_MOVED,
    MOST_PINS,
    MOST_VARIANTS,
    Conflict,
    Item,
    Route,
    Spot,
    Turn,
)
from lifecircuit.layout.db.scale import CORNER, LOCAL
from lifecircuit.layout.db.structs import Address, Double, Long, Struct
from lifecircuit.life.gliders import PERIOD

MOST_RAYS = 1500
MEETINGS = 4 * 2 * 2 * 2 * 2 * PERIOD  # see `route.rays.meeting`
MOST_HELD = 48  # nodes, turns and lanes in one slide
FAN_WIDTH, FAN_CELL = LOCAL, CORNER // 2
_STOPS = 3


class MoveRow(Struct):
    """Nodes to lift and lay again in this order, with all their wires; or no node and one wire."""

    node_count: int
    nodes: Annotated[list[int], MOST_MOVED]
    wire_count: int
    wires: Annotated[list[int], 4 * MOST_MOVED]
    u: int
    v: int
    breadth: int
    spread: int
    seed: Long
    afresh: bool  # keep nothing of a route beyond its first conflict; aim nodes at their targets
    forced: bool  # it is kept, whatever it costs
    kept: bool


class Tables(Struct):
    """Where a `Board` is."""

    bins: Address
    shapes: Address
    pieces: Address
    variants: Address
    nodes: Address
    wires: Address
    lifted: Address
    rents: Address
    pairs: Address
    side: Long  # in bins
    node_count: Long
    pair_count: Long


class Prices(Struct):
    """What the negotiation charges now. The box bounds u + v and u - v."""

    toll: float
    heat: float
    straying: float
    trunk_toll: float
    left: int
    right: int
    top: int
    bottom: int


class Menu(Struct):
    """The turns from one heading to another."""

    plain: int  # so many come first, and the rest invert
    count: int
    variants: Annotated[list[int], 64]
    lots: Annotated[list[int], 256]  # each as often as it is worth trying


class Meetings(Struct):
    """Variants by how two of their ports meet, in chains."""

    heads: Annotated[list[int], MEETINGS]
    following: Annotated[list[int], MOST_VARIANTS]


class Turns(Struct):
    count: int
    menus: Annotated[dict[tuple[int, int], Menu], (4, 4)]
    meetings: Meetings


class Underway(Struct):
    """The move that is being made."""

    number: int
    spread: int
    afresh: bool


class Draft(Struct):
    """A stack of the items that are being tried out, with the conflicts and rent that they met."""

    occupant: int  # for whom a search lays them
    step: int
    rent: Double
    count: int
    items: Annotated[list[Item], 1 << 14]
    hit_count: int
    hits: Annotated[list[Conflict], 256]


class Ray(Struct):
    """A straight run that a wire could take, away from one of its ends along (du, dv)."""

    heading: int
    flipped: int
    u: int
    v: int
    time: int
    du: int
    dv: int
    reach: int
    cost: float
    score: float
    allowance: float  # the tolls that a turn from it may pay; this grows while none fits
    rent: float  # of each unit
    far: int  # from where it would turn to the aim's neighbourhood
    place: int  # where it would turn
    visits: int  # to that place, as far as its score includes them
    parent: int
    depth: int
    turn: Turn  # at which it began
    stops: Annotated[list[int], _STOPS]  # it pays `tolls[n]` in all once it passes `stops[n]`
    tolls: Annotated[list[float], _STOPS]


class RayTree(Struct):
    count: int
    way: int  # 1 if it grows from a source, and -1 if backwards from a sink
    weight: float
    rays: Annotated[list[Ray], MOST_RAYS]


class Joint(Struct):
    """A way from one tree to another: by a turn, or straight on if its variant is NONE."""

    cost: Double
    one: int
    other: int
    lag: int
    turn: Turn


class NodeSearch(Struct):
    """Arrays are by pin."""

    best: Double
    spot: Spot
    guesses: Annotated[list[Double], MOST_PINS]
    anchors: Annotated[list[int], MOST_PINS]
    joints: Annotated[list[Joint], MOST_PINS]
    trials: Annotated[list[Route], MOST_PINS]
    trees: Annotated[list[RayTree], MOST_PINS + 1]  # the last starts at the spot
    meetings: Meetings


class Bridge(Struct):
    """Two rays that two turns could join, from `low` to `high` units along the first."""

    rank: float
    cost: float
    one: int
    other: int
    low: int
    high: int


class WireSearch(Struct):
    best: Double
    joint: Joint
    trial: Route
    bridges: Annotated[list[Bridge], 128]
    trees: Annotated[list[RayTree], 2]  # forwards and backwards


class Crossing(Struct):
    """A lane that lies across those of a fan from `left` to `right`."""

    left: int
    right: int
    place: int
    sign: int
    phase: int
    price: float


class FanCell(Struct):
    """The best turn on a short stretch of a ray."""

    price: Double
    variant: int
    units: int


class Fan(Struct):
    """Its lanes are numbered from the lowest."""

    prices: Annotated[list[float], FAN_WIDTH + 2]
    corners: Annotated[list[int], FAN_WIDTH]
    crossing_count: int
    crossings: Annotated[list[Crossing], 256]
    cells: Annotated[list[FanCell], FAN_WIDTH // FAN_CELL + 1]


class Tie(Struct):
    """A lane that leaves a group (`way` 1) or enters it (-1), heading up (`sign` 1) or down."""

    key: Long
    way: int
    sign: int
    length: int
    item: Item


class SlideGroup(Struct):
    held_count: int
    held: Annotated[list[Long], MOST_HELD]  # the keys of all that moves or stretches
    carried: int
    items: Annotated[list[Item], MOST_HELD]
    count: int
    ties: Annotated[list[Tie], MOST_HELD]


class Scratch(Struct):
    tables: Tables  # db.tables
    prices: Prices  # route.router
    move: Underway  # route.moves
    random: Long  # `occupancy.chance`, once seeded
    work: Long  # every search adds its steps
    overflow: bool  # `occupancy.stamp`
    draft: Draft  # db.occupancy pushes items, and whoever asked for them pops them
    group: SlideGroup  # route.groups
    turns: Turns  # route.router
    fan: Fan  # route.fans
    visits: Annotated[list[int], MOST_RAYS]  # route.rays
    node: NodeSearch  # route.nodes
    wire: WireSearch  # route.bridges
