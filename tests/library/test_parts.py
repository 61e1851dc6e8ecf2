"""Every stored contract is held against a run of the cells on changing inputs."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from lifecircuit.engines import reference
from lifecircuit.library.board import glider_at, grow, is_free, pack, step, unpack
from lifecircuit.library.catalogue import parts, read_part
from lifecircuit.library.contract import BAND_WIDTH, ContractError, derive, lane_side
from lifecircuit.library.part import SPACING, Kind, Output
from lifecircuit.library.store import canonical, write_part
from lifecircuit.life.gliders import (
    PERIOD,
    SAFE_CROSSING,
    SAFE_LANE_GAP,
    SYMMETRIES,
    Glider,
    transform_cells,
)
from lifecircuit.life.pattern import as_cells

PARTS = {name: part for name, part in parts().items() if part.kind is not Kind.LAMP}
FLIGHT = 140  # generations for which a glider is followed before or after its named point

# Every allowed input follows every other, and itself.
SEQUENCES = {
    (0,): (0, 0, 0),
    (0, 1): (1, 1, 0, 0, 1),
    (0, 1, 3): (0, 0, 1, 0, 3, 1, 1, 3, 3, 0),
    (0, 1, 2, 3): (0, 0, 1, 0, 2, 0, 3, 1, 1, 2, 1, 3, 2, 2, 3, 3, 0),
}


# Every run of five channels, full or empty.
NEIGHBOURS = tuple(map(int, "000001000110010100111010110111110000"))


def breach(part, symmetry=0, delay=0, shared=False):
    """Run the part on a sequence of inputs. Return the first broken promise, or None."""
    allowed = (0, 1, 3) if part.needs_a else tuple(range(1 << len(part.inputs)))
    masks = NEIGHBOURS if shared else SEQUENCES[allowed]
    is_gun = part.kind is Kind.GUN
    interval = SPACING if shared else part.period if is_gun else PERIOD
    flights = []  # glider, whether it leaves, and the start of its slot
    for slot, mask in enumerate(masks):
        ports = [(glider, False) for bit, glider in enumerate(part.inputs) if mask >> bit & 1]
        ports += [(output.glider, True) for output in part.outputs if output.when == mask]
        start = interval * slot + delay
        flights += [(g.transformed(symmetry).delayed(start), out, start) for g, out in ports]
    footprint = pack(transform_cells(part.footprint, symmetry))
    idle = board = pack(transform_cells(part.cells, symmetry))
    opens, closes = part.busy

    for now in range(
        0 if is_gun else -2 * PERIOD, interval * len(masks) + (0 if is_gun else delay)
    ):
        expected, loose = idle, board
        for glider, leaves, start in flights:
            age = now - glider.time
            if abs(age) > FLIGHT or (now <= start + opens if leaves else now >= start + closes):
                continue
            cells = glider_at(glider, now)
            if age == (FLIGHT if leaves else -FLIGHT):
                board ^= cells
                loose ^= cells
                if leaves:
                    continue
            expected |= cells
            if not cells & ~lane_side(glider, 1 if leaves else -1) and is_free(cells, board):
                loose ^= cells
        if loose & ~footprint:
            return f"a cell outside the footprint at generation {now}"
        clock = opens + (now - delay - opens) % interval
        if (clock == opens or (clock >= closes and not is_gun)) and board != expected:
            return f"wrong cells outside the busy window at generation {now}"
        board, idle = step(board), idle if is_gun else step(idle)
    return None


@pytest.mark.parametrize("name", PARTS)
def test_contract(name):
    assert breach(PARTS[name], symmetry=list(PARTS).index(name) % len(SYMMETRIES)) is None


@pytest.mark.slow
@pytest.mark.parametrize("name", PARTS)
def test_contract_in_every_orientation_and_phase(name):
    part = PARTS[name]
    latest = PERIOD if part.inputs else part.period  # a gun has no input that could come later
    for symmetry in range(len(SYMMETRIES)):
        # To a still life every phase is alike.
        for delay in range(0, latest, part.period) if part.period > 1 else [symmetry]:
            assert breach(part, symmetry, delay) is None


def test_only_the_buckaroo_turns_every_pattern_of_channels():
    for name, part in PARTS.items():
        if part.kind is Kind.REFLECTOR:
            assert (breach(part, shared=True) is None) == part.shares == (name == "buckaroo")


def lets_pass(part, side):
    """Whether the channels before and after a junction's own fly on, whatever it does."""
    start, end = part.busy[0] - 3 * SPACING, part.busy[1] + 3 * SPACING
    for mask, channels in product((0, 1, 2, 3), ((-1,), (1,), (-1, 1), (-2, -1, 1, 2))):
        own = sum(glider_at(g, start) for bit, g in enumerate(part.inputs) if mask >> bit & 1)
        others = [part.inputs[side].delayed(SPACING * channel) for channel in channels]
        after = step(own | sum(glider_at(glider, start) for glider in others), end - start)
        if after != step(own, end - start) | sum(glider_at(glider, end) for glider in others):
            return False
    return True


@pytest.mark.slow
def test_a_junction_that_shares_lets_the_other_channels_pass():
    sharing = [part for part in PARTS.values() if part.shares and part.kind is Kind.JUNCTION]
    assert len(sharing) == 5
    assert all(lets_pass(part, side) for part in sharing for side in (0, 1))
    assert not lets_pass(PARTS["vanish-15l"], 0)


def test_a_false_contract_is_caught():
    part = PARTS["bouncer"]
    late = (Output(part.outputs[0].glider.delayed(1), 1),)
    assert "footprint" in breach(replace(part, footprint=part.footprint[1:]))
    assert "busy" in breach(replace(part, busy=(part.busy[0], part.busy[1] - 8)))
    assert breach(replace(part, outputs=late))
    assert breach(replace(part, cells=part.cells[4:]))
    assert breach(part, delay=3)


def facts(part):
    cells = part.cells.tolist(), part.footprint.tolist()
    return (
        part.kind,
        part.period,
        part.inputs,
        part.outputs,
        part.busy,
        part.credit,
        part.shares,
        cells,
    )


@pytest.mark.parametrize("name", PARTS)
def test_the_stored_contract_is_what_simulation_derives(name, tmp_path):
    part = PARTS[name]
    write_part(canonical(part), tmp_path)
    assert facts(read_part(tmp_path / f"{name}.toml")) == facts(part)
    assert part.credit


def test_what_is_no_part_is_refused():
    eater, splitter = PARTS["eater"], PARTS["split-16r"]
    with pytest.raises(ContractError, match="do not suit"):
        derive("", Kind.EATER, eater.cells, [Glider(0, 0, 20, 0)], "")
    with pytest.raises(ContractError, match="does not recover"):
        derive("", Kind.EATER, eater.cells, [Glider(0, 0, 2, 0)], "")
    with pytest.raises(ContractError, match="period"):
        derive("", Kind.EATER, eater.cells[1:], eater.inputs, "")
    with pytest.raises(ContractError, match="too close"):
        derive("", Kind.JUNCTION, splitter.cells, splitter.inputs, "")


def test_the_board_follows_the_rule():
    cells = as_cells(np.argwhere(np.random.default_rng(1).random((30, 30)) < 0.4) - 15)
    board = pack(cells)
    for _ in range(40):
        cells, board = reference.step(cells), step(board)
        assert unpack(board).tolist() == cells.tolist()


def untouched(*gliders, reach=70):
    """Whether the gliders fly on as each would alone."""
    board = sum(glider_at(glider, -reach) for glider in gliders)
    for now in range(1 - reach, reach):
        board = step(board)
        if board != sum(glider_at(glider, now) for glider in gliders):
            return False
    return True


def test_the_safe_crossing_time_is_the_least_that_works():
    clashes = [
        abs(late)
        for heading, late in product((1, 3), range(-30, 31))
        if not untouched(Glider(0, 0, 0, 0), Glider(heading, 0, 0, late))
    ]
    assert max(clashes) + 1 == SAFE_CROSSING


def test_the_safe_lane_gap_is_the_least_that_works():
    clashes = [
        gap
        for gap, heading, late in product(range(4, 10), (0, 2), range(-6, 6))
        if not untouched(Glider(0, 0, 0, 0), Glider(heading, 0, gap, late), reach=30)
    ]
    assert max(clashes) + 1 == SAFE_LANE_GAP


def test_a_band_holds_its_gliders_and_their_neighbours():
    halo = unpack(grow(sum(glider_at(Glider(0, 0, 0, 0), 13 * n) for n in range(4))))
    diagonals = sorted(set((halo[:, 0] - halo[:, 1]).tolist()))
    assert diagonals == list(range(1 - BAND_WIDTH // 2, 1 + BAND_WIDTH // 2))
