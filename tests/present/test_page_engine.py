"""The page's own Life engine, run in the browser against the reference engine."""

import random

import numpy as np
import pytest

from lifecircuit.engines import create_engine
from lifecircuit.library.catalogue import parts
from lifecircuit.life.pattern import Pattern, as_cells
from lifecircuit.life.torus import wrap

pytestmark = pytest.mark.slow

GLIDER = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]
PLAY = """
const [design, moves] = arguments;
const script = document.getElementById("worker").textContent;
const driver = `
  self.onmessage = ({data: [design, moves]}) => {
    const plane = new Plane(design);
    postMessage(moves.map(([generations, cells]) => {
      for (const [x, y] of cells) plane.toggle(x, y);
      const end = plane.generation + generations;
      while (plane.generation < end) plane.run(end - plane.generation);
      const live = [];
      plane.universe.forAllCells((x, y) => live.push([x, y]));
      return {live, tiles: plane.universe.tiles.size, awake: plane.universe.awake.length};
    }));
  };`;
const worker = new Worker(URL.createObjectURL(new Blob([script, driver])));
worker.postMessage([design, moves]);
return new Promise((resolve) => { worker.onmessage = ({data}) => resolve(data); });
"""


@pytest.fixture
def play(browse):
    """Make moves (cells to flip, then generations to run) in both engines, and compare."""
    page = browse(Pattern(as_cells([])))

    def compare(moves, torus=None):
        design = {"cells": [], "period": 120, "generation": 0, "torus": torus}
        moves = [(length, wrap(as_cells(cells), torus).tolist()) for length, cells in moves]
        results = page.driver.execute_script(PLAY, design | {"reach": 10**9}, moves)
        reference = create_engine(Pattern(as_cells([]), torus=torus), "reference")
        for (generations, cells), result in zip(moves, results, strict=True):
            reference.toggle(cells)
            reference.advance(generations)
            assert sorted(result["live"]) == sorted(reference.pattern().cells.tolist())
        return results

    return compare


def soup(seed, side):
    return np.argwhere(np.random.default_rng(seed).random((side, side)) < 0.4) - side // 2


@pytest.mark.parametrize("seed", range(3))
def test_soups_with_edits_and_uneven_steps(play, seed):
    chance = random.Random(seed)
    moves = [(1, soup(seed, 60) + (seed - 1) * 1_000_003)]
    for _ in range(25):
        near = moves[0][1][chance.randrange(100)]
        edit = soup(chance.getrandbits(30), 5) + near if chance.random() < 0.3 else []
        moves.append((chance.choice([1, 2, 3, 4, 7, 120, 240]), edit))
    assert play(moves)[-1]["live"]


def test_gliders_leave_a_tile_by_its_corners(play):
    glider = as_cells(GLIDER) + 21
    corners = [np.where(flip, 23 - glider, glider) for flip in np.ndindex(2, 2)]
    play([(4, np.concatenate(corners)), (8, [])])


def test_periodic_tiles_are_skipped_and_woken(play):
    lamp = parts()["lamp"]
    glider = lamp.inputs[0].cells(-120)
    results = play([(240, lamp.cells), (240, glider), (960, []), (300, [(0, 0)])])
    assert [result["awake"] > 0 for result in results] == [False, True, False, False]


def test_the_trail_of_a_glider_is_freed(play):
    (result,) = play([(8192, GLIDER)])
    assert result["tiles"] < 20


@pytest.mark.parametrize("torus", [(31, 24), (50, 0), (3, 7)])
def test_a_torus_wraps_around(play, torus):
    cells = np.unique(wrap(soup(1, 24), torus)[::3], axis=0)
    play([(1, cells), (3, []), (8, []), (300, [])], torus)
