"""examples/blocks against a model of the game, on the logic."""

import random

import pytest

from lifecircuit.frontend.load import load_design
from lifecircuit.testbench.bench import LogicBench

DRAW, OVER = 1, 5
# Each piece as it enters, the size of the square that it turns in, and its different turns.
PIECES = [
    ("....|####", 4, 2),
    (".##|.##", 4, 1),
    (".#.|###", 3, 4),
    (".##|##.", 3, 2),
    ("##.|.##", 3, 2),
    ("#..|###", 3, 4),
    ("..#|###", 3, 4),
]
MOVES = {"left": (0, -1, 0), "right": (0, 1, 0), "rotate": (1, 0, 0), "drop": (0, 0, 1)}


def cells(kind, turn, x, y):
    picture, size, turns = PIECES[kind]
    rows = picture.split("|")
    found = {(c, r) for r, row in enumerate(rows) for c, mark in enumerate(row) if mark == "#"}
    for _ in range(turn % turns):
        found = {(size - 1 - r, c) for c, r in found}
    return {(x + c, y + r) for c, r in found}


def fits(piece, well):
    return all(0 <= x < 10 and y < 16 and (x, y) not in well for x, y in piece)


def lit(bench):
    rows = [bench.get(f"screen[{y}]") for y in range(16)]
    return {(x, y) for y, row in enumerate(rows) for x in range(10) if row >> x & 1}


def tick(bench):
    bench.set_state("timer", 0)  # gravity never comes
    bench.tick()


def press(bench, key):
    """Tap a key, and let the game finish all that follows from it."""
    bench.set(key, 1)
    tick(bench)
    bench.set(key, 0)
    finish(bench)


def finish(bench):
    """Until the piece has been drawn twice where it is."""
    quiet = 0
    while quiet < 10 and bench.get("phase") != OVER:
        tick(bench)
        quiet = quiet + 1 if bench.get("phase") == DRAW else 0


def plan(rng, kind, well):
    """Some stray moves, then the keys that put the piece as low and as snug as it goes."""

    def cost(place):
        y = 0
        while fits(cells(kind, *place, y + 1), well):
            y += 1
        piece = cells(kind, *place, y)
        holes = sum(fits({(c, r + 1)}, well | piece) for c, r in piece)
        return 6 * holes - sum(r for _, r in piece)

    places = [(t, x) for t in range(4) for x in range(-2, 10) if fits(cells(kind, t, x, 0), well)]
    turn, x = min(places, key=cost)
    keys = ["rotate"] * turn + ["left"] * (3 - x) + ["right"] * (x - 3)
    stray = rng.choices(list(MOVES), k=30) if rng.random() < 0.15 else []
    return keys + stray + ["drop"] * 16


@pytest.fixture(scope="module")
def design(checkout):
    return load_design(checkout / "examples/blocks/blocks.hdl")


def test_its_own_tests_pass(design, failures):
    assert failures(design) == []


@pytest.mark.parametrize("pieces", [10, pytest.param(60, marks=pytest.mark.slow)])
def test_play(design, pieces):
    rng, bench, well, score = random.Random(pieces), LogicBench(design.netlist), set(), 0
    finish(bench)
    for _ in range(pieces):
        kind, place = bench.get("kind"), (0, 3, 0)
        assert bench.get("over") == (not fits(cells(kind, *place), well))
        if bench.get("over"):
            break
        for key in plan(rng, kind, well):
            moved = tuple(map(sum, zip(place, MOVES[key], strict=True)))
            press(bench, key)
            if fits(cells(kind, *moved), well):
                place = moved
            elif key == "drop":
                break
            assert lit(bench) == well | cells(kind, *place)
        well |= cells(kind, *place)
        for row in range(16):
            if sum(y == row for _, y in well) == 10:
                well, score = {(x, y + (y < row)) for x, y in well if y != row}, score + 1
        assert bench.get("score") == score
    assert score > 0


def test_dropping_every_piece_ends_the_game(design):
    bench, kinds = LogicBench(design.netlist), set()
    bench.set(drop=1)
    while not bench.get("over"):
        assert bench.cycle < 3000
        kinds.add(bench.get("kind"))
        bench.tick()
    assert len(kinds) > 2
