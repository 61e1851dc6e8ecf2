import numpy as np
import pytest

from lifecircuit.engines import create_engine
from lifecircuit.engines.classify import Behaviour, classify
from lifecircuit.library.catalogue import parts
from lifecircuit.life.formats import parse_pattern
from lifecircuit.life.pattern import Pattern, as_cells
from lifecircuit.life.quadtree import Quadtree

ZOO = {
    "block": (4, 1, (0, 0), "still life"),
    "beehive": (6, 1, (0, 0), "still life"),
    "loaf": (7, 1, (0, 0), "still life"),
    "boat": (5, 1, (0, 0), "still life"),
    "blinker": (3, 2, (0, 0), "oscillator, period 2"),
    "toad": (6, 2, (0, 0), "oscillator, period 2"),
    "beacon": (6, 2, (0, 0), "oscillator, period 2"),
    "pulsar": (48, 3, (0, 0), "oscillator, period 3"),
    "pentadecathlon": (12, 15, (0, 0), "oscillator, period 15"),
    "glider": (5, 4, (1, 1), "spaceship, period 4, speed c/4 diagonal"),
    "lwss": (9, 4, (-2, 0), "spaceship, period 4, speed c/2 orthogonal"),
    "mwss": (11, 4, (-2, 0), "spaceship, period 4, speed c/2 orthogonal"),
    "hwss": (13, 4, (-2, 0), "spaceship, period 4, speed c/2 orthogonal"),
}


def test_every_file_in_the_zoo_is_tested(zoo_folder):
    assert {path.stem for path in zoo_folder.iterdir()} == {*ZOO, "gosper-gun"}


@pytest.mark.parametrize("name", ZOO)
def test_period_and_displacement(name, zoo):
    population, period, displacement, sentence = ZOO[name]
    engine = create_engine(zoo(name), "reference")
    engine.advance(period)
    assert engine.population == population
    assert np.array_equal(engine.pattern().cells, zoo(name).cells + displacement)
    found = classify(zoo(name))
    assert (found.period, found.displacement, str(found)) == (period, displacement, sentence)


def test_the_gun_stays_put_and_adds_a_glider_every_30_generations(zoo):
    gun = zoo("gosper-gun")
    engine, returns = create_engine(gun, "reference"), []
    for _ in range(90):
        engine.advance(1)
        if np.array_equal(engine.window(gun.box), gun.cells):
            returns.append((engine.generation, engine.population))
    assert returns == [(30, 41), (60, 46), (90, 51)]


def test_patterns_that_never_return(zoo):
    assert str(classify(zoo("gosper-gun"), 20)).endswith("within 20 generations")
    assert classify(parse_pattern("2o$o!"), 50).kind == "none"  # it only becomes a block
    assert classify(parse_pattern("o!")).kind == "none"
    assert classify(Pattern(as_cells([]))).kind == "empty"


def test_trees_and_tori(zoo):
    assert classify(Quadtree.from_pattern(zoo("glider"))).displacement == (1, 1)
    assert str(classify(Pattern(zoo("glider").cells, torus=(10, 10)))) == "oscillator, period 40"


@pytest.mark.parametrize(
    ("period", "displacement", "speed"),
    [
        (5, (0, -2), "2c/5 orthogonal"),
        (96, (8, -8), "c/12 diagonal"),
        (6, (-1, 2), "(2,1)c/6 oblique"),
    ],
)
def test_speeds_are_written_the_usual_way(period, displacement, speed):
    assert Behaviour("spaceship", period, period, displacement).as_json()["speed"] == speed


def test_a_gun_is_told_from_one_whose_gliders_are_eaten_far_away(zoo):
    gun, eater = (
        zoo("gosper-gun"),
        as_cells([(0, 0), (1, 0), (0, 1), (2, 1), (2, 2), (2, 3), (3, 3)]),
    )
    assert str(classify(gun)) == "gun, period 30"
    assert str(classify(Pattern(parts()["gun"].cells))) == "gun, period 120"
    blocked = np.concatenate([gun.cells - gun.cells.min(axis=0), eater + np.array([123, 109])])
    assert classify(Pattern(blocked), 100).kind == "none"
