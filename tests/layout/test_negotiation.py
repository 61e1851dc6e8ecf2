"""Rip-up, negotiation and compaction, on one small layout."""

import numpy as np
import pytest

from lifecircuit.layout.attempt import Attempt, Terms
from lifecircuit.layout.db.records import BIN_CAPACITY, NEXT, NONE
from lifecircuit.layout.place.placer import PlaceSettings
from lifecircuit.layout.route.remedies import Remedy
from lifecircuit.layout.route.router import Move
from lifecircuit.layout.route.targets import outflow
from lifecircuit.life.gliders import PERIOD
from lifecircuit.mapping.network import Role

DESIGN = "module m(a, b, c) -> (y, z) { y = a & b; z = b | c; }"


@pytest.fixture(scope="module")
def legal(floor):
    small = floor(DESIGN)
    placement = small.placer(PlaceSettings(spread=2.0)).place(0)
    attempt = Attempt(small, placement, Terms(1e8), 0, 0)
    assert attempt.legalise()
    return attempt


@pytest.fixture
def attempt(legal):
    legal.go_back()
    return legal


def on_grid(layout):
    bins = layout.board.bins
    return sorted(bins["items"][np.arange(BIN_CAPACITY) < bins["count"][..., None]].tolist())


def pile_up(attempt):
    """Rip up one gate's wires, and drop it on the other gate."""
    layout = attempt.layout
    one, other = (n for n, node in enumerate(layout.network.nodes) if node.role is Role.GATE)
    layout.nodes["spots"][one, NEXT] = layout.spots[one]
    for axis, offset in zip("uv", layout.centres()[other] - layout.centres()[one], strict=True):
        layout.nodes["spots"][axis][one, NEXT] += offset // 2 * 2
    layout.wires["routes"]["count"][attempt.router.wires_of[one], NEXT] = NONE
    attempt.router.force([one])
    attempt.negotiation.review(everything=True)
    return one, other


def negotiated(negotiation):
    for _ in range(300):
        if negotiation.is_legal:
            return True
        negotiation.negotiate()
    return False


def test_a_legal_layout_has_every_wire_and_no_conflict(attempt):
    layout = attempt.layout
    assert (layout.routes["count"] != NONE).all()
    assert attempt.router.conflicts(np.arange(len(layout.board.lifted)))["outside"].all()


def test_overlaps_and_open_wires_are_found_and_negotiated_away(attempt):
    one, other = pile_up(attempt)
    negotiation, nodes = attempt.negotiation, len(attempt.layout.nodes)
    found = set(negotiation.conflicts[["occupant", "other"]].tolist())
    assert found >= {(one, other), *((nodes + w, NONE) for w in attempt.router.wires_of[one])}
    assert not negotiation.is_legal
    assert negotiated(negotiation)


def test_conflicts_raise_the_prices(attempt):
    board = attempt.layout.board
    before = board.pairs["history"].max(), board.rents["price"].max()
    for _ in range(30):
        attempt.go_back()
        pile_up(attempt)
        attempt.negotiation.negotiate()
    assert board.pairs["history"].max() > before[0]
    assert board.rents["price"].max() > before[1]


def test_moves_keep_the_grid_in_step_with_the_layout(attempt):
    pile_up(attempt)
    attempt.negotiation.sweep(3.0)
    kept = on_grid(attempt.layout)
    attempt.router.restore(attempt.router.snapshot())
    assert on_grid(attempt.layout) == kept


@pytest.mark.parametrize("seed", range(3))
def test_slides_move_much_and_keep_every_phase_and_the_grid(floor, seed):
    clocked = floor("module m(a) -> (y) { reg r[2] = 0; r <= r + a; y = r[1]; }")
    placement = clocked.placer(PlaceSettings(spread=2.0)).place(seed)
    attempt = Attempt(clocked, placement, Terms(1e8), 0, seed)
    layout, router = attempt.layout, attempt.router
    assert attempt.negotiation.construct(placement.weights)
    occupants = np.delete(np.arange(len(layout.board.lifted)), len(layout.nodes) - 1)
    router.set_prices(heat=2000.0)
    assert len(np.unique(router.slide(np.tile(occupants, 10)))) > len(occupants) / 2
    laid, timing, kept = layout.routes["count"] != NONE, layout.routes.copy(), on_grid(layout)
    late = layout.port_times("source") + timing["flight"] - layout.port_times("sink")
    assert (late == PERIOD * timing["lag"])[laid].all()
    router.restore(router.snapshot())  # which walks every wire afresh
    assert (layout.routes[["lag", "flight"]] == timing[["lag", "flight"]]).all()
    assert on_grid(layout) == kept


def test_overtime_moves_the_lamps_of_a_flat_panel_down_and_keeps_its_width(floor):
    flat = floor("module m(a[8]) -> (y[8]) { y = a; }", bare=False)
    placement = flat.placer(PlaceSettings()).place(0)
    attempt = Attempt(flat, placement, Terms(1e8), 0, 0)
    assert attempt.negotiation.construct(placement.weights)
    lamps, box = flat.network.lamps["y"], attempt.layout.box
    before = [attempt.panel.fixtures[lamp].y for lamp in lamps]
    attempt._end_stage(1.5)
    down = attempt.layout.box.bottom - box.bottom
    assert down > 0
    assert attempt.layout.box == box._replace(bottom=box.bottom + down)
    assert [attempt.panel.fixtures[lamp].y - down for lamp in lamps] == before


def test_no_remedy_is_an_alias_of_another():
    """Members of an enum with the same weights would be one member."""
    assert len(Remedy) == len(Remedy.__members__)


def test_a_bridge_takes_a_wire_the_long_way_round_for_its_hold_time(attempt):
    layout, wire = attempt.layout, 0
    layout.wires["least"][wire] = least = layout.routes["flight"][wire] + 4 * PERIOD
    layout.wires["history"][wire] = 20
    around = tuple(layout.centres()[layout.wires["sink"][wire]])
    attempt.router.run([Move((), 100, wire, around)] * 4)
    assert layout.routes["flight"][wire] >= least


def test_conflicts_push_targets_away_within_the_box():
    size, knot = np.array([1000, 600]), np.array([[300.0, 300.0]])
    places = np.array([[200.0, 300], [400, 300], [300, 200], [0, 300]])
    (left, _), (right, _), (_, up), (edge, _) = outflow(size, knot, places)
    assert left < 0 < right and up < 0 and abs(edge) < 1e-6


def test_going_back_undoes_every_move(attempt):
    before = on_grid(attempt.layout)
    pile_up(attempt)
    assert on_grid(attempt.layout) != before
    attempt.go_back()
    assert on_grid(attempt.layout) == before
    assert attempt.negotiation.is_legal


def test_compaction_gains_and_never_loses(attempt):
    scores = [attempt.best.score]
    for _ in range(8):
        attempt.improve()
        scores.append(attempt.best.score)
    assert scores == sorted(scores, reverse=True)
    assert scores[-1] < scores[0]


def test_a_pair_that_stays_in_conflict_comes_to_outbid_any_way_round(attempt):
    pile_up(attempt)
    negotiation, pairs = attempt.negotiation, attempt.layout.board.pairs["history"]
    negotiation.set_progress(1)
    dearest = []
    for _ in range(400):
        negotiation._remember()
        dearest.append(pairs.max())
    pairs[:] = attempt.layout.wires["history"] = negotiation._history[:] = 0
    assert dearest[-1] > 1.9 * dearest[199]
