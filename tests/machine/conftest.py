from dataclasses import replace
from random import Random

import numpy as np
import pytest

from lifecircuit.engines import create_engine
from lifecircuit.life.gliders import PERIOD
from lifecircuit.life.pattern import Box
from lifecircuit.machine.gliders.engine import GliderEngine
from tests.prove.workbench import Workbench
from tests.prove.workbench import around as part_alone


@pytest.fixture(scope="session")
def workbench():
    """The prover's bench for placing parts by hand."""
    return Workbench


@pytest.fixture(scope="session")
def around(workbench):
    """`around(name, time)` is one part, with switches before it and eaters behind."""
    return lambda name, time: part_alone(workbench(), name, time)


@pytest.fixture(scope="session")
def race():
    """Run a circuit beside a cell engine, flipping switches and reading its cells afresh."""

    def run(circuit, seed, distances, stops):
        random = Random(seed)
        switches = [bit.toggle for bits in circuit.ports.inputs.values() for bit in bits]
        ours, cells = GliderEngine(circuit), create_engine(circuit.pattern, "bitparallel")
        for _ in range(stops):
            flips = [cell for switch in switches if random.random() < 0.4 for cell in switch]
            distance = random.choice(distances)
            for engine in (ours, cells):
                if distance == PERIOD:
                    engine.advance(-engine.generation % PERIOD)
                    engine.toggle(flips)
                engine.advance(distance)
            if random.random() < 0.1:
                ours = GliderEngine(replace(circuit, pattern=cells.pattern()))
            expected = cells.pattern().cells
            assert (ours.generation, ours.population) == (cells.generation, len(expected))
            assert np.array_equal(ours.pattern().cells, expected)
            asked = expected + random.choice([(0, 0), (1, 0), (-1, 1)])
            assert np.array_equal(ours.alive(asked), cells.alive(asked))
            x, y = random.choice(expected).tolist()
            box = Box(x - random.randrange(40), y - random.randrange(40), x, y + 9)
            assert np.array_equal(ours.window(box), cells.window(box))

    return run
