"""The gliders engine has the cells of a cell engine, or declines."""

from contextlib import suppress
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from benchmarks.mutations import MUTATIONS
from lifecircuit.circuit.model import Blueprint
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.engines import create_engine
from lifecircuit.library.catalogue import CUTS, parts
from lifecircuit.life.gliders import PERIOD, Glider
from lifecircuit.life.pattern import as_cells, symmetric_difference
from lifecircuit.machine.gliders.engine import GliderEngine
from lifecircuit.machine.gliders.reading import Declined
from lifecircuit.machine.gliders.repeats import Repeats

CLOSE_UP = (1, 2, 7, 31, PERIOD, PERIOD, PERIOD)
FAR_APART = (1, 50, PERIOD, PERIOD, 1000, 9001)
DISPLAYS = """module shown(a[7], b) -> (value[7], lit) {
    value = a; lit = b; show value as segments; show lit as pixels;
}"""
MEMORY = """module store(address[2], data, write) -> (q) {
    mem words[4][1] = [1, 0, 0, 1];
    if (write) words[address] <= data;
    q = words[address];
}"""


def edited(circuit, cells):
    cells = symmetric_difference(circuit.pattern.cells, as_cells(cells))
    return replace(circuit, pattern=replace(circuit.pattern, cells=cells))


def after(engine, generations):
    engine.advance(generations)
    return engine.pattern().cells.tolist()


@pytest.mark.parametrize("name", ["gun", "buckaroo", "vanish-15l", "fork-16r", "split-e5r", "lamp"])
def test_a_part_has_its_own_cells(name, around, race):
    race(around(name, 0), 0, CLOSE_UP, 80)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", sorted(parts().keys() - {*CUTS, "gosper-gun"})
)  # those that stand alone
def test_every_part_is_taken_up_at_any_moment(name, around, race):
    for time in range(len(name), PERIOD, 53):
        race(around(name, time), time, CLOSE_UP, 60)


@pytest.mark.parametrize("design", ["full_adder", "counter2"])
def test_a_circuit_has_its_own_cells(design, compiled, race):
    race(compiled(design), 1, FAR_APART, 40)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("design", "bare"), [(DISPLAYS, False), (MEMORY, True)], ids=["lamps", "ram"]
)
def test_displays_and_memories_have_their_own_cells(design, bare, compiled, race):
    race(compiled(design, bare=bare), 2, FAR_APART, 60)


def test_a_loop_of_reflectors_keeps_its_gliders(workbench, race):
    def ring(side):
        bench, stream = workbench(), Glider(0, 0, 0, 0)
        for _ in range(4):
            _, leaving = bench.fit("snark", 0, stream)
            stream = leaving.ahead(side)
        return bench, stream

    bench, _ = next(
        pair for pair in map(ring, range(100, 160)) if pair[1] == Glider(0, 0, 0, 9 * PERIOD)
    )
    circuit = bench.build(extra=Glider(0, 0, 0, 0).cells(-PERIOD))
    race(circuit, 0, FAR_APART, 20)
    assert after(GliderEngine(circuit), 9 * PERIOD * 10**20) == circuit.pattern.cells.tolist()


def test_a_run_that_repeats_is_skipped_over(compiled):
    counter = compiled("counter2")
    counting = edited(counter, counter.ports.inputs["enable"][0].toggle)
    ours, hashed = GliderEngine(counting), create_engine(counting.pattern, "hashlife")
    for distance in (10**30 + 7, 2**64):
        assert after(ours, distance) == after(hashed, distance)
    assert ours.generation == hashed.generation


@pytest.mark.parametrize(("lead", "period"), [(0, 1), (5, 1), (0, 7), (100, 13)])
def test_repeats_are_found_with_their_period(lead, period):
    states = (n if n < lead else lead + (n - lead) % period for n in range(500))
    repeats = Repeats()
    assert next(filter(None, (repeats.period(np.array([n])) for n in states))) == period


def test_it_comes_back_to_a_saved_state(compiled):
    counter = compiled("counter2")
    engine = GliderEngine(counter)
    engine.toggle(counter.ports.inputs["enable"][0].toggle)
    engine.advance(777)
    saved, future = engine.save(), after(engine, 3 * counter.ports.clock)
    for _ in range(2):
        engine.restore(saved)
        assert (engine.generation, after(engine, 3 * counter.ports.clock)) == (777, future)


def test_another_edit_is_read_afresh_or_declined(compiled):
    circuit = compiled("half_adder")
    engine, cells = GliderEngine(circuit), create_engine(circuit.pattern, "bitparallel")
    for each in (engine, cells):
        each.advance(50)
        each.toggle([(-500, 0), (-500, 1), (-501, 0), (-501, 1)])
    with pytest.raises(Declined, match="no part"):
        engine.toggle([(-700, 0), (-700, 1), (-700, 2)])
    assert after(engine, 3) == after(cells, 3)
    assert after(engine, 1000) == after(cells, 1000)


def test_damage_is_declined_or_run_exactly(compiled):
    circuit, random = compiled("counter2"), Random(0)
    accepted = 0
    for mutate in MUTATIONS * 6:
        mutant = mutate(circuit, random)
        with suppress(Declined):
            ours, cells = GliderEngine(mutant), create_engine(mutant.pattern, "bitparallel")
            assert after(ours, 61) == after(cells, 61)
            assert after(ours, 9000) == after(cells, 9000)
            accepted += 1
    assert 0 < accepted < 3 * len(MUTATIONS)


def test_a_spark_that_dies_before_the_next_slot_is_still_shown(compiled):
    circuit = compiled("not")
    cells = create_engine(circuit.pattern, "bitparallel")
    cells.advance(5)
    cells.toggle([(-300, 0)])
    ours = GliderEngine(replace(circuit, pattern=cells.pattern()))
    assert ours.alive([(-300, 0)]).all()
    assert [after(ours, n) for n in (0, 1, 200)] == [after(cells, n) for n in (0, 1, 200)]


def test_refusals_name_their_cause(compiled):
    circuit = compiled("not")
    with pytest.raises(Declined, match="does not list its parts"):
        GliderEngine(replace(circuit, blueprint=Blueprint()))
    with pytest.raises(Declined, match="torus"):
        GliderEngine(replace(circuit, pattern=replace(circuit.pattern, torus=(4000, 4000))))
    with pytest.raises(Declined, match="--memory"):
        GliderEngine(circuit, memory=100)
    with pytest.raises(LifeCircuitError, match="backwards"):
        GliderEngine(circuit).advance(-1)
