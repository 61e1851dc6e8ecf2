"""Hooks, `run --logic`, records of each cycle, long tests and `read --show`."""

import json

import pytest

from lifecircuit.frontend.load import parse_design
from lifecircuit.run.cycles import Hook
from lifecircuit.run.logic import run_logic
from lifecircuit.run.runs import run_circuit
from lifecircuit.testbench.bench import LogicBench
from lifecircuit.testbench.cells import CellBench

WAYS = pytest.mark.parametrize("way", ["logic", "cycles", "gliders", "bitparallel"])
LONG = """module long(go) -> (done) {
    mem seen[4][8];
    reg n[24];
    half = n >> 1;
    if (go) { n <= n + 1; seen[n[1:0]] <= n[23:16]; }
    done = n == 3000000;
}
test "a million cycles" {
    set go = 1;
    tick until half == 500000 && seen[1] == 15 within 2000000;
    expect n == 1000000;
    set n = 2999000;
    tick 1000;
    expect done == 1;
    tick until n == 5 within 100000;
}"""


class Listener(Hook):
    reads, passive = ("count", "enable"), True

    def __init__(self):
        self.when, self.seen = {"value": 0}, []

    def see(self, cycle, values):
        self.seen.append((cycle, values["enable"]))


class Brake(Hook):
    """Holds the counter for a cycle whenever it shows 3, and ends the run the third time."""

    def __init__(self):
        self.when, self.times = {"value": 3}, 0

    def see(self, cycle, values):
        self.times += bool(self.when)
        self.done = self.times == 3
        self.when = {} if self.when else {"value": 3}
        return {"enable": int(bool(self.when))}


@WAYS
def test_hooks_listen_answer_and_end_the_run(compiled, way):
    circuit, listener = compiled("counter2"), Listener()
    job = {"inputs": {"enable": 1}, "hooks": [listener, Brake()]}
    if way == "logic":
        ended = run_logic(circuit.netlist, **job)
    else:
        ended = run_circuit(circuit, engine=way, **job)
    assert listener.seen == [(3, 0), (4, 1), (8, 0), (9, 1)]
    assert (ended.cycles, ended.outputs) == (12, {"value": 3})


def test_reading_registers_leaves_a_cell_engine_where_it_was(compiled):
    one, other = (
        run_circuit(compiled("counter2"), inputs={"enable": 1}, until={"count": 0}, engine=engine)
        for engine in ("bitparallel", "cycles")
    )
    assert (one.generation, one.cells.tolist()) == (other.generation, other.cells.tolist())


def test_a_patient_hook_keeps_a_circuit_at_rest_running(compiled):
    class Late(Hook):
        when, patient, polls = None, True, 0

        def poll(self):
            self.polls += 1
            return {"enable": 1} if self.polls == 8 else None

    netlist = compiled("counter2").netlist
    assert not run_logic(netlist, until={"value": 2}, hooks=[Late()]).missed
    assert "never" in run_logic(netlist, until={"value": 2}).missed


@WAYS
def test_each_cycle_is_recorded(way, cli, pattern_file, source_file, tmp_path):
    subject = [pattern_file("counter2"), "--engine", way]
    subject = [source_file("counter2"), "--logic"] if way == "logic" else subject
    table, waves = tmp_path / "run.csv", tmp_path / "run.vcd"
    words = ["run", *subject, "--set", "enable=1", "--json"]
    report = json.loads(cli(*words, "--cycles", 5, "--csv", table, "--vcd", waves).stdout)
    assert (report["engine"], report["cycles"], report["outputs"]) == (way, 5, {"value": 2})
    rows = [f"{cycle},1,{(cycle + 1) % 4}" for cycle in range(6)]
    assert table.read_text().split() == ["cycle,enable,value", *rows]
    assert " count " in waves.read_text() and "#55" in waves.read_text()
    assert cli("test", source_file("counter2"), "--logic", "--vectors", table).exit_code == 0
    assert json.loads(cli(*words, "--until", "count=0").stdout)["cycles"] == 3
    assert cli(*words, "--until", "count=0", "--cycles", 2).exit_code == 1


def test_a_record_holds_its_limit_and_a_longer_run_never_starts(
    cli, pattern_file, source_file, tmp_path, monkeypatch
):
    monkeypatch.setattr("lifecircuit.testbench.trace._MOST_CYCLES", 2)
    table = tmp_path / "run.csv"
    cells, logic = [pattern_file("counter2")], [source_file("counter2"), "--logic"]

    def run(*words):
        return cli("run", *words, "--set", "enable=1", "--csv", table)

    assert run(*logic, "--cycles", 2).exit_code == 0
    assert run(*logic, "--cycles", 99, "--until", "count=2").exit_code == 0
    assert "more than 2 cycles" in run(*logic, "--until", "count=0").stderr
    monkeypatch.setattr("lifecircuit.testbench.trace.CycleTable.see", None)
    for words in ([*logic, "--cycles", 3], [*cells, "--cycles", 3], [*cells, "-g", "1e9"]):
        assert "more than 2 cycles" in run(*words).stderr


def test_logic_needs_no_clock_and_no_cells(cli, source_file, pattern_file):
    source = source_file("half_adder")
    result = cli("run", source, "--logic", "--set", "a=1,b=1")
    assert (result.exit_code, "carry = 1" in result.stdout) == (0, True)
    assert "never" in cli("run", source, "--logic", "--until", "sum=1").stderr
    assert cli("run", source, "--logic", "-g", 5).exit_code == 2
    assert "no clock" in cli("run", pattern_file("half_adder"), "--cycles", 5).stderr


def test_a_long_test_of_the_logic_moves_on_to_generated_code(cli, source_file):
    result = cli("test", source_file(LONG), "--logic")
    assert result.exit_code == 1
    assert result.stdout.count("is still false after 100,000 cycles") == 1
    assert "in cycle 1,101,000" in result.stdout.replace("1101000", "1,101,000")
    bench = LogicBench(parse_design(LONG).observable)
    for _ in range(2):
        bench.set(go=1)
        bench.tick(7)
        bench.tick(70_000)
        assert [bench.get(name) for name in ("n", "half", "seen[2]")] == [70_007, 35_003, 1]
        bench.reset()


def test_a_long_bench_moves_on_to_the_cycles_engine(compiled):
    counter, seen = compiled("counter2"), []
    cells = CellBench(counter)
    for bench in (cells, LogicBench(counter.netlist)):
        for step, cycles in enumerate((1, 2, 3, 10**7 + 1, 1, 0, 2, 10**9)):
            for enable in (step % 2, step % 3 < 2):
                bench.set(enable=enable)
                seen.append((bench.get("value"), bench.get("count")))
            bench.tick(cycles) if cycles else bench.reset()
    assert seen[:16] == seen[16:]
    assert cells._running.engine_name == "cycles"


def test_read_shows_a_memory(cli, checkout, tmp_path):
    saved = tmp_path / "saved.mc"
    words = ["--set", "address=4,data=3,write=1", "--cycles", 2, "-o", saved]
    assert cli("run", checkout / "tests/memory/wide_latches.mc", *words).exit_code == 0
    shown = json.loads(cli("read", saved, "--show", "words", "--json").stdout)["words"]
    assert (len(shown), shown["words[4]"]) == (6, 3)
    assert cli("read", saved, "--show", "words[3:0x4]").stdout.count("words[") == 2
    for wrong, cause in (("word", "no memory"), ("words[9]", "no word"), ("words[a]", "[16:31]")):
        assert cause in cli("read", saved, "--show", wrong).stderr
    oldest = checkout / "tests/released/ram.mc"
    assert "lifecircuit 0.1" in cli("read", oldest, "--show", "words").stderr
