"""The occupancy grid and its tolls, and the room in the kernels' fixed tables."""

import numpy as np
import pytest

from lifecircuit.layout.db import primitives
from lifecircuit.layout.db.claims import claim_of
from lifecircuit.layout.db.occupancy import draft_block, draft_lane, stamp, toll
from lifecircuit.layout.db.records import (
    BAND,
    BIN_CAPACITY,
    LARGEST_SHAPE,
    MOST_PINS,
    MOST_SIDES,
    MOST_VARIANTS,
    NEVER,
    pair_of,
)
from lifecircuit.layout.db.scratch import Draft, Scratch
from lifecircuit.layout.db.tables import bind
from lifecircuit.layout.place.placer import PlaceSettings
from lifecircuit.library.blocks import blocks_directory, library_blocks
from lifecircuit.library.catalogue import parts
from lifecircuit.library.delay import delay_line
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD, SAFE_CROSSING, SYMMETRIES
from lifecircuit.mapping.clock import LONGEST_RING

FIRST, SECOND = 0, 1  # occupants
MIDDLE = 440  # of u and v; lanes through it span several bins
REFLECTOR = 0  # a variant


class Grid:
    """An empty grid, with a box that takes in all of it."""

    def __init__(self, board):
        self.board, self._scratches = board, np.zeros(1, Scratch.dtype)
        bind(self._scratches, board)
        self.scratch = self._scratches[0]
        self.scratch["move"]["number"], self.prices = 1, self.scratch["prices"]
        for name, value in {"toll": 100, "right": 9999, "top": -9999, "bottom": 9999}.items():
            self.prices[name] = value

    def lane(self, heading, occupant=SECOND, aside=0, late=0):
        """The toll of a lane whose gliders pass the middle at generation `late`."""
        back = 100 * (1 - (heading & 2))
        u, v = (MIDDLE + aside, MIDDLE - back) if heading & 1 else (MIDDLE - back, MIDDLE + aside)
        self.scratch["draft"]["count"] = 0
        draft_lane(self.scratch, heading, u, v, late - 100 * PACE, 200, occupant)
        return toll(self.scratch, self.scratch["draft"]["items"][0], 0, NEVER)

    def part(self, occupant=SECOND, aside=0):
        self.scratch["draft"]["count"] = 0
        return draft_block(self.scratch, REFLECTOR, MIDDLE, MIDDLE + aside, 0, occupant, NEVER)

    def stamp(self, adding=True):
        stamp(self.scratch, adding)


@pytest.fixture(scope="module")
def board(floor):
    wire = floor("module m(a) -> (y) { y = a; }")
    return wire.layout(wire.placer(PlaceSettings()).place(0))[0].board


@pytest.fixture
def grid(board):
    tables = {name: np.zeros_like(getattr(board, name)) for name in ("bins", "pairs", "rents")}
    return Grid(board._replace(**tables))


@pytest.mark.parametrize("heading", [0, 2])
def test_parallel_lanes_pay_unless_they_are_a_band_apart(grid, heading):
    assert grid.lane(0, FIRST) == 0
    grid.stamp()
    paying = [aside for aside in range(-20, 20) if grid.lane(heading, aside=aside)]
    assert paying == list(range(1 - BAND, BAND))


@pytest.mark.parametrize(("first", "second"), [(0, 1), (1, 2), (2, 3), (3, 0)])
def test_lanes_cross_freely_at_safe_times_only(grid, first, second):
    grid.lane(first, FIRST)
    grid.stamp()
    free = [late for late in range(PERIOD) if not grid.lane(second, late=late)]
    assert free == list(range(SAFE_CROSSING, PERIOD - SAFE_CROSSING + 1))


def test_a_part_is_in_the_way_of_lanes_and_parts_until_it_is_ripped_up(grid):
    grid.part(FIRST)
    grid.stamp()
    assert min(grid.part(), grid.lane(0)) > 0
    assert grid.part(aside=100) == grid.lane(0, aside=100) == 0
    grid.part(FIRST)
    grid.board.lifted["move"][FIRST] = grid.scratch["move"]["number"]
    grid.stamp(adding=False)
    grid.board.lifted["move"][FIRST] = 0
    assert grid.part() == grid.lane(0) == 0


def test_a_move_does_not_pay_for_what_it_has_lifted(grid):
    grid.part(FIRST)
    grid.stamp()
    grid.board.lifted["move"][FIRST] = grid.scratch["move"]["number"]
    paid = grid.part()
    grid.board.lifted["move"][FIRST] = 0
    assert paid == 0 < grid.part()


def test_a_conflict_is_counted_once_and_costs_more_with_its_history(grid):
    grid.lane(0, FIRST)
    grid.stamp()
    fresh = grid.lane(0)
    assert grid.scratch["draft"]["hits"][["occupant", "other"]][
        : grid.scratch["draft"]["hit_count"]
    ].tolist() == [(SECOND, FIRST)]
    grid.board.pairs["history"][pair_of(FIRST, SECOND, len(grid.board.pairs))] = 1
    assert grid.lane(0) == pytest.approx(2 * fresh)


def test_a_part_pays_for_a_crowded_past_and_for_leaving_the_box(grid):
    grid.board.rents["price"] = 10
    rent = grid.part()
    grid.prices["right"] = 2 * MIDDLE - 100
    assert grid.part() > rent + grid.prices["toll"] > grid.prices["toll"]
    assert grid.part(aside=-2 * MIDDLE) >= NEVER, "that is off the grid"


def test_a_full_bin_is_reported(grid):
    grid.part(FIRST)
    for _ in range(BIN_CAPACITY):
        grid.stamp()
    assert not grid.scratch["overflow"]
    grid.stamp()
    assert grid.scratch["overflow"]


def test_the_library_fits_the_tables_of_the_kernels():
    """Kernels do not check their indices."""
    kinds = [library_blocks(path.stem) for path in blocks_directory().iterdir()]
    kinds += [primitives.splitters(), primitives.inverters() + primitives.reflectors()]
    kinds += [primitives.gates(minterms) for minterms in ((3,), (1, 2), (0, 1), (1, 2, 3))]
    for blocks in kinds:
        assert 0 < len(SYMMETRIES) * len(blocks) <= MOST_VARIANTS
        inputs, outputs = len(blocks[0].inputs), len(blocks[0].outputs)
        assert max(inputs, outputs) <= MOST_SIDES and inputs + outputs <= MOST_PINS
    for name in parts():
        u0, u1, v0, v1 = claim_of(name, 0).bounds
        assert max(u1 - u0, v1 - v0) + BAND <= LARGEST_SHAPE, name
    longest = delay_line(2 * LONGEST_RING, LONGEST_RING)
    assert 2 * len(longest.members) < Draft.dtype["items"].shape[0] / 4, "its parts and lanes"
