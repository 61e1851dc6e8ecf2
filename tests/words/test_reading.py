"""All that reads a pattern reads serial words too, and the proof refuses damaged ones."""

import random
import shutil
from dataclasses import replace
from itertools import chain

import numpy as np
import pytest

from benchmarks import mutations
from benchmarks.random_words import attempt
from lifecircuit.life.pattern import Pattern
from lifecircuit.present.page import page_data
from lifecircuit.prove.prover import prove
from lifecircuit.run.preset import with_inputs
from lifecircuit.run.running import RunningCircuit
from lifecircuit.run.runs import run_circuit
from lifecircuit.run.saved import read_saved
from lifecircuit.testbench.cells import CellBench
from lifecircuit.testbench.waveform import Waveform
from lifecircuit.verify.simulation import simulate
from tests.present.test_timeline import perform
from tests.verify.test_bench import traces

FIBONACCI = """module fibonacci(wait) -> (top) {
    reg a[10] = 700, b[11] = 1234;
    wire sum[11] = a + b;
    if (!wait) { a <= b[9:0]; b <= sum; }
    top = b[10];
}"""
TRIPLE = "module triple(a[8]) -> (y[8]) { y = a + {a[6:0], a[7]}; }"


def after(cycles):
    a, b = 700, 1234
    for _ in range(cycles):
        a, b = b % 1024, (a + b) % 2048
    return {"a": a, "b": b}


@pytest.fixture
def fibonacci(compiled):
    circuit = compiled(FIBONACCI, form="serial")
    assert circuit.ports.registers["a"][0].period == circuit.ports.frame > circuit.ports.period
    return circuit


@pytest.fixture
def triple(compiled):
    circuit = compiled(TRIPLE, form="serial")
    assert circuit.ports.frame > circuit.ports.period
    return circuit


@pytest.mark.parametrize("engine", ["bitparallel", "gliders", "cycles"])
def test_a_bench_reads_registers_and_wires(fibonacci, engine):
    bench = CellBench(fibonacci, engine)
    for cycle in (0, 1, 2, 2, 3):
        assert {name: bench.get(name) for name in "ab"} == after(cycle)
        assert bench.get("sum") == after(cycle + 1)["b"]
        bench.set(wait=cycle == 2 and not bench.get("wait"))
        bench.tick()


def test_whole_cycles_give_the_same_cells_as_gliders_do(fibonacci):
    one, other = (run_circuit(fibonacci, cycles=1001, engine=e) for e in ("cycles", "gliders"))
    assert np.array_equal(one.cells, other.cells)


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.filterwarnings("ignore:.*lost its generation")
def test_a_saved_pattern_is_read(fibonacci, dated):
    run = run_circuit(fibonacci, until={"top": 0})
    assert run.cycles == next(cycle for cycle in range(9) if after(cycle)["b"] < 1024)
    saved = Pattern(run.cells, run.generation * dated)
    assert read_saved(saved, fibonacci).registers == after(run.cycles)


def test_a_waveform_shows_each_word_once_it_has_passed(fibonacci, tmp_path):
    waveform, ports = Waveform(fibonacci), fibonacci.ports
    CellBench(fibonacci, waveform=waveform).tick(4)
    waveform.save(tmp_path / "w.vcd")
    changes = traces(tmp_path / "w.vcd")["b"]
    for cycle in range(4):
        due = cycle * ports.clock + ports.settle + ports.frame - ports.period
        assert [value for time, value in changes if time <= due][-1] == after(cycle)["b"]


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
def test_the_page_reads_registers(fibonacci, tmp_path):
    actions = [["settle"], ["finish"], *[["tick"], ["finish"]] * 3]
    (reports,) = perform([page_data(fibonacci, "")], [[0, actions]], tmp_path)
    shown = [report["reading"]["registers"] for report in reports[1::2]]
    assert shown == [list(after(cycle).values()) for cycle in range(4)]


def test_a_pattern_without_a_clock_is_at_rest_when_it_repeats_in_a_frame(triple):
    preset = with_inputs(triple, {"a": 45})
    assert RunningCircuit(preset.pattern, preset.ports, "bitparallel").outputs() == {"y": 135}
    assert run_circuit(preset, 0).settled
    with pytest.warns(match="certain only"):
        run_circuit(preset, 240, inputs={"a": 1})
    assert prove(preset) and simulate(preset, vectors=16)
    assert prove(run_circuit(preset, 1000).compiled)


@pytest.mark.parametrize("slots", [-1, 1])
def test_padding_that_is_one_slot_out_is_refused(compiled, slots):
    layouts = (compiled(FIBONACCI, form="serial", seed=seed) for seed in range(8))
    mutants = (mutations.wrong_paddings(layout, random.Random(0), slots) for layout in layouts)
    assert prove(next(chain.from_iterable(mutants))).failed


def test_a_marker_that_is_missing_or_in_the_wrong_slot_is_refused(triple):
    """One of them clears the carry. At times a marker is inside a part, so several are tried."""
    moments = [run_circuit(triple, slot * triple.ports.period).compiled for slot in range(3)]
    markers = [(moment, *marker) for moment in moments for marker in mutations.markers(moment)]
    assert len(markers) > len(moments)
    for moment, own, beside in markers:
        assert prove(mutations.flipped(moment, own)).failed
        assert prove(mutations.flipped(moment, own, beside)).failed


def test_probes_of_the_wrong_slots_are_refused(fibonacci):
    ports = fibonacci.ports
    turned = ports.registers | {"a": ports.registers["a"][1:] + ports.registers["a"][:1]}
    assert prove(replace(fibonacci, ports=replace(ports, registers=turned))).failed


@pytest.mark.slow
def test_random_damage_is_refused_or_harmless(fibonacci, triple):
    outcomes = {outcome for _, outcome in mutations.experiment([fibonacci, triple], 88)}
    assert outcomes == {"failed", "proved and right"}


@pytest.mark.slow
@pytest.mark.parametrize("seed", [8, 21, 28, 65, 79, 89])
def test_random_designs_are_proved_and_right_on_the_cells(seed):
    outcome, details = attempt(seed)
    assert outcome == "right", details
