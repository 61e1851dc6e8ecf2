"""`run --engine gliders`, `run --until`, and the bench on gliders."""

import json
from dataclasses import replace

import pytest

from lifecircuit import api
from lifecircuit.circuit.storage import load_compiled
from lifecircuit.diagnostics import LifeCircuitWarning
from lifecircuit.life.pattern import symmetric_difference
from lifecircuit.run.runs import run_circuit
from lifecircuit.testbench import cells as cell_bench
from lifecircuit.testbench.bench import LogicBench
from lifecircuit.testbench.cells import CellBench

ENGINES = pytest.mark.parametrize("engine", ["gliders", "bitparallel"])


@pytest.fixture
def run(cli):
    def invoke(*words):
        result = cli("run", *words, "--json")
        return result.exit_code, json.loads(result.stdout), result.stderr

    return invoke


@pytest.fixture
def damaged(compiled):
    """A counter with a blinker far away, which harms nothing but is no part."""
    circuit = compiled("counter2")
    cells = symmetric_difference(circuit.pattern.cells, [(-90, 0), (-90, 1), (-90, 2)])
    return replace(circuit, pattern=replace(circuit.pattern, cells=cells))


def test_it_saves_the_same_file_as_a_cell_engine(run, pattern_file, tmp_path):
    saved = []
    for engine in ("gliders", "hashlife"):
        out = tmp_path / f"{engine}.rle"
        run(
            pattern_file("counter2"), "--set", "enable=1", "-g", 5003, "--engine", engine, "-o", out
        )
        code, report, _ = run(out, "--set", "enable=0", "-g", 30_001, "--engine", engine, "-o", out)
        assert (code, report["engine"]) == (0, engine)
        saved.append(out.read_bytes())
    assert saved[0] == saved[1]


def test_long_runs_use_it_unasked(run, pattern_file):
    assert run(pattern_file("counter2"), "-g", "1e9")[1]["engine"] == "cycles"
    assert run(pattern_file("counter2"), "-g", 100)[1]["engine"] == "bitparallel"


def test_damage_is_declined_and_the_default_falls_back(run, damaged, tmp_path):
    api.save(damaged, path := tmp_path / "damaged.rle")
    code, report, _ = run(path, "-g", 100, "--engine", "gliders")
    assert (code, "declines" in report["error"], "(-9" in report["error"]) == (2, True, True)
    code, report, notes = run(path, "-g", "1e9")
    assert (code, report["engine"], "declines" in notes) == (0, "hashlife", True)


def test_plain_patterns_and_verify_refuse_it(cli, pattern_file, checkout):
    plain = cli("run", checkout / "library_patterns/zoo/glider.rle", "-g", 4, "--engine", "gliders")
    for result in (plain, cli("verify", pattern_file("not"), "--engine", "gliders")):
        assert (result.exit_code, "only compiled patterns" in result.stderr) == (2, True)


@ENGINES
def test_until_stops_where_the_output_is_first_read(engine, run, pattern_file, tmp_path):
    path, out = pattern_file("counter2"), tmp_path / "out.rle"
    ports = load_compiled(path).ports
    words = ["--engine", engine, "--until"]
    code, report, notes = run(path, "--set", "enable=1", "-o", out, *words, "value=0")
    assert (code, notes, report["reached"]) == (0, "", True)
    assert (report["outputs"], report["cycles"]) == ({"value": 0}, 3)
    assert report["generation"] == 3 * ports.clock + ports.settle
    assert [run(out, *words, f"value={value}")[1]["cycles"] for value in (0, 2)] == [7, 5]


@ENGINES
def test_the_limit_is_exact_and_exits_with_1(engine, run, pattern_file):
    path = pattern_file("counter2")
    ports = load_compiled(path).ports
    words = [path, "--set", "enable=1", "--engine", engine, "--until", "value=3", "-g"]
    due = 2 * ports.clock + ports.settle
    assert run(*words, due)[0] == 0
    code, report, message = run(*words, due - 1)
    assert (code, report["reached"], report["generation"]) == (1, False, due - 1)
    assert f"reached the limit, generation {due - 1:,}, before value = 3" in message


@ENGINES
def test_an_output_that_never_comes_ends_the_run(engine, run, pattern_file):
    code, report, message = run(pattern_file("counter2"), "--engine", engine, "--until", "value=2")
    assert (code, report["outputs"], "never" in message) == (1, {"value": 1}, True)


def test_until_without_a_clock_waits_for_the_outputs_to_settle(run, pattern_file):
    words = [pattern_file("half_adder"), "--set", "a=1", "--until"]
    code, report, _ = run(*words, "sum=1", "--until", "carry=0", "-g", "1e6")
    assert (code, report["cycles"]) == (0, None)
    assert report["generation"] == load_compiled(words[0]).ports.settle
    assert run(*words, "sum=1,carry=1")[::2] == (
        1,
        "error: sum = 1 and carry = 1 will never be reached: the outputs have settled\n",
    )
    assert "reached the limit" in run(*words, "sum=0", "-g", 0)[2]


def test_cycles_count_edges_where_settling_takes_the_whole_cycle(compiled):
    counter = compiled("counter2")
    slow = replace(counter, ports=replace(counter.ports, settle=counter.ports.clock))
    ended = run_circuit(slow, inputs={"enable": 1}, until={"value": 3})
    assert (ended.cycles, ended.generation, ended.notes) == (2, 3 * slow.ports.clock, ())


@pytest.mark.parametrize(
    ("condition", "cause"),
    [("valu=1", "no output or register `valu`"), ("value=4", "does not fit")],
)
def test_a_bad_condition_is_refused(condition, cause, run, pattern_file):
    code, report, _ = run(pattern_file("counter2"), "--until", condition)
    assert (code, cause in report["error"]) == (2, True)


def test_the_bench_replays_a_cycle_and_reads_registers(compiled):
    counter = compiled("counter2")
    seen = []
    for bench in (CellBench(counter, "gliders"), LogicBench(counter.netlist)):
        for step in range(12):
            for enable in (step % 2, step % 3 > 0):
                bench.set(enable=enable)
                seen.append((bench.get("value"), bench.get("count")))
            bench.tick() if step != 8 else bench.reset()
    assert seen[:24] == seen[24:]
    assert len(set(seen)) == 4


def test_the_bench_falls_back_with_a_warning(damaged, monkeypatch):
    monkeypatch.setattr(cell_bench, "_TYPICAL_STEPS", 10**6)
    with pytest.warns(LifeCircuitWarning, match="declines"):
        assert CellBench(damaged).get("value") == 1
