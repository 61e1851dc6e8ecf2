"""The cycles engine gives the cells of the other engines, or declines."""

import shutil
from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from benchmarks import cycle_sweep as sweep
from lifecircuit import api
from lifecircuit.circuit.storage import load_compiled
from lifecircuit.machine.cycles.deduction import Deduction
from lifecircuit.machine.gliders.reading import Declined
from lifecircuit.machine.machine import Machine
from lifecircuit.machine.start import with_start
from lifecircuit.prove.prover import prove
from lifecircuit.run import choice
from lifecircuit.run.choice import start_circuit
from lifecircuit.run.program import program
from lifecircuit.testbench.bench import LogicBench

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
CYCLES = 600


@pytest.fixture(scope="module")
def stored(checkout):
    """A RAM of 6 words, whose spare slots can be written, and a ROM."""
    return with_start(Machine(load_compiled(checkout / "tests/memory/wide_latches.mc")))


@pytest.fixture
def drawings(monkeypatch):
    """For each deduction, whether it came to know every bit."""
    run, found = Deduction.run, []

    def noted(*arguments):
        words, known = run(*arguments)
        found.append(bool((known == -1).all()))
        return words, known

    monkeypatch.setattr(Deduction, "run", noted)
    return found


def cells_of(stops):
    return [stop.pattern.cells for stop in stops]


def check(circuit, seed):
    """From the start, and from where a run was saved."""
    stops = sweep.random_stops(circuit, Random(seed), CYCLES)
    wanted = sweep.in_python(circuit, stops, "gliders")
    assert sweep.are_same(cells_of(sweep.in_python(circuit, stops, "cycles")), wanted)
    later = sweep.in_python(wanted[0], sweep.after(wanted[0], stops), "cycles")
    assert sweep.are_same(cells_of(later), wanted[1:])


def test_a_counter_has_the_cells_of_the_glider_engine(compiled, drawings):
    check(compiled("counter2"), 0)
    assert drawings.count(True) == len(drawings) > 8


@pytest.mark.parametrize("cycles", [10, 10**9])
def test_it_goes_back_until_every_bit_is_known(compiled, monkeypatch, cycles):
    """As if a latch kept its value for so many cycles."""
    circuit, run = compiled("counter2"), Deduction.run

    def forgetful(self, states, slot, local, slots, changes):
        words, known = run(self, states, slot, local, slots, changes)
        return (words, known) if slots * 120 > cycles * circuit.ports.clock else (~words, ~known)

    monkeypatch.setattr(Deduction, "run", forgetful)
    stops = sweep.random_stops(circuit, Random(0), CYCLES)
    wanted = sweep.in_python(circuit, stops, "gliders")
    assert sweep.are_same(cells_of(sweep.in_python(circuit, stops, "cycles")), wanted)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 4])
def test_random_designs_with_memories(seed, drawings, tmp_path):
    check(circuit := sweep.random_circuit(seed), seed)
    assert True in drawings
    outcomes = Counter(outcome for _, outcome in sweep.try_mutants([circuit], 7 * (seed == 1)))
    assert "WRONG" not in outcomes
    if shutil.which("node"):
        check_page(circuit, tmp_path)


def test_a_far_generation_is_reached(compiled):
    found = []
    for engine in ("cycles", "gliders"):
        running = start_circuit(compiled("counter2"), 0, engine)
        running.flip({"enable": 1})
        running.advance(2**70 + 5)
        found.append(running.engine.pattern().cells)
    assert np.array_equal(*found)


def test_a_switch_that_is_flipped_within_a_cycle_is_followed(compiled):
    circuit, found = compiled("counter2"), []
    for engine in ("cycles", "gliders"):
        running = start_circuit(circuit, 0, engine)
        for value, slots in ((1, 0), (0, 1), (1, -1), (0, 0), (1, 0)):
            running.flip({"enable": value})
            running.advance(101 * circuit.ports.clock + slots * circuit.ports.period)
        found.append(running.engine.pattern().cells)
    assert np.array_equal(*found)


def test_only_the_cells_are_believed(compiled, stored):
    counter = compiled("counter2")
    (later,) = sweep.in_python(counter, [sweep.Stop(9 * counter.ports.clock + 7)], "gliders")
    misdated = replace(later.pattern, generation=later.pattern.generation + 120)
    for circuit, cause in [
        (compiled("not"), "no clock"),
        (stored, "bits that its design does not have"),
        (sweep.alter_gate(counter, Random(0)), "not proved"),
        (sweep.alter_start(later, Random(0)), "wrong start value"),
        (replace(later, pattern=misdated), "do not follow from its state and generation"),
        (replace(later, blueprint=replace(later.blueprint, start="?")), "how it started"),
    ]:
        with pytest.raises(Declined, match=cause):
            start_circuit(circuit, 0, "cycles")
    running = start_circuit(sweep.alter_gate(counter, Random(0)), 10**12)
    assert (running.engine_name, "following its gliders" in running.notes[0]) == ("gliders", True)


def test_mutants_are_declined_or_exact_and_a_trusting_engine_is_caught(compiled):
    counter = compiled("counter2")
    assert {outcome for _, outcome in sweep.try_mutants([counter], 36)} == {"declined", "exact"}
    machine = Machine(counter)
    assert prove(machine)

    def trusting(mutant, *words):
        other = Machine(mutant)
        other.homes = machine.homes
        return start_circuit(other, *words)

    outcomes = {
        sweep.outcome(sweep.alter_gate(counter, Random(n)), Random(n), trusting) for n in range(6)
    }
    assert "WRONG" in outcomes


def test_a_proof_serves_later_runs_and_verify_never_steps(compiled, monkeypatch):
    machine = Machine(compiled("counter2"))
    with monkeypatch.context() as patch:
        patch.setattr("lifecircuit.machine.cycles.stepper.Stepper.__init__", None)
        patch.setattr(LogicBench, "__init__", None)
        assert all(api.confirm(machine))
    monkeypatch.setattr("lifecircuit.prove.behaviour.check_logic", None)
    assert choice.proved_start(machine) is machine


def test_programming_leaves_nothing_of_the_old_words(stored):
    new = {"words": [0, 1, 2, 3], "table": [1, 1]}
    one, other = (
        program(program(stored, {"words": [old] * 6, "table": [old] * 2}), new) for old in (0, 3)
    )
    assert np.array_equal(one.pattern.cells, other.pattern.cells)
    assert one.blueprint.start == other.blueprint.start != stored.blueprint.start


def check_page(circuit, folder, resume=False):
    """The cells at each stop, and that the waveform and a device get every cycle that they want."""
    stops = sweep.random_stops(circuit, Random(1), CYCLES)
    wanted = sweep.in_python(circuit, stops, "gliders")
    start = wanted.pop(0) if resume else circuit
    page = sweep.in_page(start, sweep.after(start, stops), folder)
    assert sweep.are_same(page["cells"], wanted)
    bench, shown = LogicBench(circuit.netlist), []
    changes = {stop.generation // circuit.ports.clock: stop.inputs for stop in stops if stop.inputs}
    for cycle in range(CYCLES):
        bench.set(**changes.get(cycle, {}))
        shown.append([bench.bits(name) for name in circuit.ports.outputs])
        bench.tick()
    cycles = range(start.pattern.generation // circuit.ports.clock + resume, CYCLES)
    news = {reading["cycle"]: reading["outputs"] for reading in page["news"]}
    assert [news[cycle] for cycle in cycles] == shown[cycles.start :]
    assert [n for n in page["seen"] if n in cycles] == [n for n in cycles if shown[n][0] == 1]
    return page["skipped"]


@needs_node
@pytest.mark.parametrize("resume", [False, True])
def test_the_page_skips_cycles_and_misses_nothing(compiled, tmp_path, resume):
    assert check_page(compiled("counter2"), tmp_path, resume) > CYCLES // 8


@needs_node
def test_the_page_runs_the_cells_where_it_cannot_work_them_out(stored, tmp_path):
    check_page(stored, tmp_path)


@needs_node
def test_a_fault_in_the_page_would_be_seen(compiled, tmp_path):
    circuit = compiled("counter2")
    stops = sweep.random_stops(circuit, Random(1), CYCLES)
    page = sweep.in_page(circuit, stops, tmp_path, ("^ closedAtZero", "^ closedAtZero ^ 1"))
    assert not sweep.are_same(page["cells"], sweep.in_python(circuit, stops, "gliders"))
