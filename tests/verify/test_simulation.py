from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from lifecircuit import api
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.load import parse_design
from lifecircuit.library.catalogue import parts
from lifecircuit.library.part import Kind
from lifecircuit.life.gliders import Glider, transform_cells
from lifecircuit.life.pattern import as_cells, symmetric_difference
from lifecircuit.run.preset import with_inputs
from lifecircuit.run.running import RunningCircuit
from lifecircuit.verify import stimulus
from lifecircuit.verify.simulation import simulate


def flipped(circuit, cells):
    cells = symmetric_difference(circuit.pattern.cells, as_cells(cells))
    return replace(circuit, pattern=replace(circuit.pattern, cells=cells))


@pytest.mark.parametrize("engine", ["bitparallel", "hashlife"])
def test_a_small_circuit_gets_every_vector(compiled, engine):
    result = simulate(compiled("adder2"), engine=engine)
    assert result and result.exhaustive
    assert result.table == [{"a": a, "b": b, "sum": a + b} for a in range(4) for b in range(4)]


def test_a_sample_is_called_a_sample(compiled):
    result = simulate(compiled("adder2"), vectors=5)
    assert not result.exhaustive
    assert str(result) == "right for a sample of 5 input vectors"


def test_cycles_follow_the_inputs(compiled):
    result = simulate(compiled("counter2"), vectors=12)
    enables = result.table.column("enable")
    assert result and set(enables) == {0, 1}
    assert result.table.column("value") == [(1 + sum(enables[:k])) % 4 for k in range(12)]


def test_a_wrong_output_names_inputs_signal_and_generation(compiled):
    circuit = compiled("and")
    other = parse_design("module m(a, b) -> (y) { y = a; }").netlist
    result = simulate(circuit, other)
    generation = len(result.table) * circuit.ports.settle
    assert not result
    assert result.failure == f"`y` is 0, not 1, for a=1 b=0, at generation {generation}"


def test_a_wrong_start_value_is_found_in_cycle_0(compiled):
    text = "module m(enable) -> (value[2]) { reg c[2] = 2; if (enable) c <= c + 1; value = c; }"
    mismatch = simulate(compiled("counter2"), parse_design(text).netlist).mismatch
    assert (mismatch.cycle, mismatch.expected, mismatch.got) == (0, 2, 1)


def test_a_source_with_other_ports_is_refused(compiled):
    with pytest.raises(LifeCircuitError, match="`a` has width 1 in the pattern and 2"):
        simulate(compiled("and"), compiled("adder2").netlist)


def test_too_short_a_settling_time_is_caught(compiled):
    circuit = compiled("adder2")
    assert simulate(replace(circuit, ports=replace(circuit.ports, settle=120))).mismatch


def test_an_escaping_glider_is_caught(compiled):
    circuit = compiled("and")
    box = circuit.pattern.box
    glider = Glider(0, 0, 0, 0).cells() + as_cells([(box.right + 20, box.bottom + 20)])
    assert "escape" in simulate(flipped(circuit, glider)).failure


def test_restless_cells_are_caught(compiled):
    circuit = compiled("not")
    box = circuit.pattern.box
    # A far block widens the box, so that the glider is still inside it at the end.
    far = as_cells([(0, 0), (1, 0), (0, 1), (1, 1)]) + 100_000
    glider = Glider(0, 0, 0, 0).cells() + as_cells([(box.right + 20, box.bottom + 20)])
    assert "periodic" in simulate(flipped(flipped(circuit, far), glider)).failure


@pytest.mark.parametrize("design", ["half_adder", pytest.param("counter2", marks=pytest.mark.slow)])
def test_deleting_any_one_eater_fails(compiled, design):
    circuit, library = compiled(design), parts()
    eaters = [
        transform_cells(library[part.name].cells, part.symmetry, part.x, part.y)
        for part in circuit.blueprint.parts
        if library[part.name].kind is Kind.EATER
    ]
    eaters += [as_cells(bit.toggle) for bits in circuit.ports.inputs.values() for bit in bits]
    assert len(eaters) > 2 and api.verify(circuit, vectors=4)
    alive = set(map(tuple, circuit.pattern.cells.tolist()))
    for eater in eaters:
        cells = [cell for cell in map(tuple, eater.tolist()) if cell in alive]
        assert not api.verify(flipped(circuit, cells), vectors=4)


def test_set_inputs_open_settled_and_still_verify(compiled):
    circuit = with_inputs(compiled("adder2"), {"a": 3, "b": 2})
    running = RunningCircuit(circuit.pattern, circuit.ports, "bitparallel")
    assert (running.generation, running.outputs()) == (0, {"sum": 5})
    assert not len(running.unrest())
    assert api.verify(circuit)
    back = with_inputs(circuit, {"a": 0, "b": 0})
    assert not len(symmetric_difference(back.pattern.cells, compiled("adder2").pattern.cells))


def test_a_clocked_pattern_that_has_run_is_refused(compiled):
    circuit = compiled("counter2")
    with pytest.raises(LifeCircuitError, match="left its start state"):
        simulate(replace(circuit, pattern=replace(circuit.pattern, generation=120)))


@pytest.mark.parametrize(("bits", "count"), [(0, 5), (1, 1), (3, 7), (3, 99), (5, 15), (70, 40)])
def test_vectors_are_distinct_repeatable_and_as_many_as_asked(bits, count):
    words = stimulus.combinational_words(bits, count, seed=3)
    assert len(words) == len(set(words)) == min(count, 1 << bits)
    assert max(words) < 1 << bits
    assert words == stimulus.combinational_words(bits, count, seed=3)


def test_an_executor_gives_the_same_table_and_finds_faults(compiled):
    circuit = compiled("adder2")
    other = parse_design("module m(a[2], b[2]) -> (sum[3]) { sum = a | b; }").netlist
    with ThreadPoolExecutor(2) as pool:
        assert simulate(circuit, executor=pool, jobs=3).table == simulate(circuit).table
        assert simulate(circuit, other, executor=pool, jobs=3).mismatch


@pytest.mark.slow
def test_processes_share_the_vectors(cli, pattern_file):
    path = pattern_file("adder2")
    result = cli("verify", path, "--jobs", 2)
    assert (result.exit_code, result.stdout) == (0, cli("verify", path).stdout)


@pytest.mark.slow
def test_a_dask_cluster_serves_as_it_is(compiled):
    distributed = pytest.importorskip("distributed")
    local = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(**local) as cluster, distributed.Client(cluster) as client:
        result = api.verify(compiled("adder2"), executor=client.get_executor(), jobs=4)
    assert result and result.table.column("sum") == [a + b for a in range(4) for b in range(4)]
