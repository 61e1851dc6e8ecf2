"""Ports with open lanes."""

import json
import shutil
from dataclasses import replace
from random import Random

import numpy as np
import pytest

import lifecircuit
from benchmarks import random_streams
from lifecircuit import LifeCircuitError, LifeCircuitWarning
from lifecircuit.circuit import storage
from lifecircuit.circuit.edges import opened, sealed
from lifecircuit.engines import create_engine
from lifecircuit.life.formats import encode_pattern
from lifecircuit.life.pattern import Pattern, as_cells, symmetric_difference
from lifecircuit.machine.machine import Machine
from lifecircuit.options import Stream
from lifecircuit.prove.prover import prove
from lifecircuit.run.running import RunningCircuit
from lifecircuit.verify.simulation import simulate

needs_bgolly = pytest.mark.skipif(not shutil.which("bgolly"), reason="needs bgolly")
TOGGLE = "module toggle(go) -> (y) { reg y; y <= y ^ go; }"


@pytest.fixture(scope="module")
def gate(compiled):
    return compiled("y = a & ~b;", streams=(Stream("a"), Stream("b", "bottom"), Stream("y", "top")))


@pytest.fixture(scope="module")
def toggle(compiled):
    return compiled(TOGGLE, streams=(Stream("go", pulse=True), Stream("y", pulse=True)))


def with_edge(circuit, kind, name, **changes):
    edges = getattr(circuit.ports, kind)
    edges = {**edges, name: replace(edges[name], **changes)}
    return replace(circuit, ports=replace(circuit.ports, **{kind: edges}))


def test_each_slot_has_its_own_answer(gate):
    steps = [{"a": bits & 1, "b": bits >> 1} for bits in (1, 0, 1, 3, 1, 1, 2, 1)]
    answers = lifecircuit.Circuit(Machine(gate)).feed(steps)
    assert [answer["y"] for answer in answers] == [1, 0, 1, 0, 1, 1, 0, 1]
    assert prove(gate) and simulate(gate)


def test_outputs_that_no_stream_reaches(compiled):
    circuit = compiled("y = {s, 0b01, a};", streams=(Stream("a"), Stream("y")))
    steps = [{"s": 1, "a": 1}, {"a": 0}]
    assert lifecircuit.Circuit(Machine(circuit)).feed(steps) == [{"y": 0b1011}, {"y": 0b1010}]
    assert prove(circuit)


def test_a_file_opens_and_is_sealed_again_at_any_generation(gate):
    running = RunningCircuit(gate.pattern, gate.ports, "bitparallel")
    running.flip({"a": 1})
    running.advance(gate.ports.settle)
    for _ in range(40):
        running.advance(3)
        whole = running.engine.pattern()
        outside = opened(replace(gate, pattern=whole))
        assert len(outside.cells) < len(whole.cells) - 72  # two guns
        assert not len(
            symmetric_difference(sealed(outside, gate.ports, any_fed=True).cells, whole.cells)
        )


def test_gliders_that_have_left_are_dropped_and_pasted_ones_make_a_plain_pattern(
    compiled, cli, tmp_path
):
    circuit = compiled("not", streams=(Stream("a"), Stream("y")))
    engine = create_engine(storage.to_pattern(circuit), "bitparallel")
    engine.advance(2400)
    later = engine.pattern()
    assert later.population == opened(circuit).population + 20 * 5
    assert storage.from_pattern(later).pattern.population == circuit.pattern.population
    entry = as_cells(circuit.ports.entries["a"].gliders[0])
    for back in 0, 60:
        fed = replace(later, cells=np.concatenate([later.cells, entry - back]))
        with pytest.warns(LifeCircuitWarning, match="plain pattern"):
            assert storage.from_pattern(fed) is None
    (tmp_path / "fed.rle").write_bytes(encode_pattern(fed, ".rle"))
    result = cli("run", tmp_path / "fed.rle", "-g", 2400, "--json")
    assert json.loads(result.stdout)["population"] == later.population + 19 * 5


def test_the_commands_feed_and_read_streams(cli, source_file, tmp_path):
    path, saved = tmp_path / "not.rle", tmp_path / "saved.rle"
    flags = ["--stream", "a,y:bottom", "--bare", "--effort", "low"]
    assert cli("compile", source_file("not"), "-o", path, *flags).exit_code == 0
    ports = json.loads(cli("info", path, "--json").stdout)
    (entry,), (probe,) = ports["inputs"]["a"], ports["outputs"]["y"]
    assert "toggle" not in entry and (entry["heading"], probe["side"]) == ("SE", "bottom")
    x, y = np.min(entry["entry"], axis=0).tolist()
    assert f"a left SE {x} {y}" in " ".join(cli("info", path).stdout.split())
    assert x + 3 < lifecircuit.load(path).box.left
    for value in 0, 1:
        words = ["--set", f"a={value}", "-g", 120_001, "-o", saved, "--json"]
        report = json.loads(cli("run", path, *words).stdout)
        assert report["outputs"] == {"y": 1 - value}
        assert report["population"] < ports["population"] + 100
        assert json.loads(cli("info", saved, "--json").stdout)["values"] == {"a": value}
    assert cli("read", saved, "--ports", path).exit_code == 0
    for words in ("prove", path), ("verify", path), ("render", path, "-o", tmp_path / "a.png"):
        assert cli(*words).exit_code == 0


def test_the_proof_sees_a_wrong_latency_a_wrong_entry_and_a_blocked_lane(gate):
    late = with_edge(gate, "exits", "y", latency=gate.ports.exits["y"].latency + 120)
    assert "by one way" in prove(late).message
    assert "the gliders of `y`" in simulate(late).failure
    entry = gate.ports.entries["a"].gliders[0]
    moved = with_edge(gate, "entries", "a", gliders=(tuple((x - 30, y - 30) for x, y in entry),))
    assert "is not where" in prove(moved).message
    block = as_cells([(0, 0), (0, 1), (1, 0), (1, 1)]) + min(entry) - 300
    blocked = replace(gate, pattern=Pattern(np.concatenate([gate.pattern.cells, block])))
    assert "does not reach the edge" in prove(blocked).message


def test_the_proof_sees_streams_that_are_out_of_step(compiled, monkeypatch):
    monkeypatch.setattr("lifecircuit.mapping.edges._keep_in_step", lambda _, starts, ends: ends)
    skewed = compiled("y = a & b & c & d;", streams=tuple(map(Stream, "abcdy")))
    assert "by one way" in prove(skewed).message


@pytest.mark.slow
def test_a_pulse_counts_in_the_next_cycle_and_leaves_as_one_glider(toggle):
    answers = lifecircuit.Circuit(Machine(toggle)).feed(
        [{"go": go} for go in (1, 0, 0, 1, 1, 0, 0)]
    )
    assert [answer["y"] for answer in answers] == [0, 0, 1, 1, 1, 0, 1]
    assert prove(toggle) and simulate(toggle, vectors=8)


@pytest.mark.slow
def test_the_proof_sees_a_late_pulse_and_a_catcher_that_is_a_slot_out(
    toggle, compiled, monkeypatch
):
    late = with_edge(toggle, "exits", "y", latency=toggle.ports.exits["y"].latency - 120)
    assert "just one glider" in prove(late).message
    from lifecircuit.layout.timing.analysis import Timing

    launch = Timing._latest_launch
    monkeypatch.setattr(Timing, "_latest_launch", lambda self: launch(self) - 1)
    early = compiled(TOGGLE, streams=(Stream("go", pulse=True),))
    assert "cycles in which gliders come" in prove(early).message


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"stream": "z"}, "no port `z`"),
        ({"stream": "a:east"}, "the sides are"),
        ({"stream": ["a", "a:top"]}, "opened twice"),
        ({"pulse": "y"}, "no clock for pulses"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(LifeCircuitError, match=words):
        lifecircuit.compile(text="y = ~a;", **options)


@pytest.mark.slow
@needs_bgolly
@pytest.mark.parametrize("seed", range(3))
def test_random_designs_in_bgolly(seed):
    assert random_streams.attempt(seed, 4) is None


@pytest.mark.slow
@needs_bgolly
def test_the_check_in_bgolly_can_fail(gate):
    other = lifecircuit.logic_bench(text="y = a & b;").netlist
    assert random_streams.fault(other, lifecircuit.Circuit(Machine(gate)), Random(0))


@pytest.mark.slow
@needs_bgolly
def test_a_sequence_gun_sends_exactly_its_gliders(checkout):
    gun = lifecircuit.compile(
        checkout / "examples/sequence_gun.hdl", pulse="y", bare=True, effort="low"
    )
    (lane,), cycle = gun.ports["outputs"]["y"], gun.clock // 120
    after = random_streams.in_bgolly(random_streams.saved_cells(gun), 14 * gun.clock)
    seen = np.flatnonzero(random_streams.sent(lane, after, 14 * cycle)) - lane["latency"] // 120
    assert seen.tolist() == [cycle * step for step in (0, 1, 3, 7, 8, 10)]


@pytest.mark.slow
def test_buses_of_circuits_that_are_compiled_apart_join():
    quickly = {"stream": ["a", "y"], "bare": True, "effort": "low"}
    first = lifecircuit.compile(text="y = a[1:0] ^ 1;", **quickly)
    second = lifecircuit.compile(text="y = a[1] & ~a[0];", **quickly)
    (low, _), (last,) = first.ports["outputs"]["y"], second.ports["outputs"]["y"]
    shift = np.min(low["probe"], 0) - np.min(second.ports["inputs"]["a"][0]["entry"], 0) + 30 * 3
    values = [3, 0, 3, 3, 2, 1, 3]
    gliders = [
        cell
        for slot, value in enumerate(values)
        for bit, lane in enumerate(first.ports["inputs"]["a"])
        for cell in random_streams.glider(lane, -slot)
        if value >> bit & 1
    ]
    cells = np.concatenate([first.cells, second.cells + shift, gliders])
    engine = create_engine(Pattern(cells), "bitparallel")
    engine.advance(low["latency"] + 120 * 3 + last["latency"])
    for value in values:
        assert engine.alive(last["probe"] + shift).all() == (value == 3)
        engine.advance(120)


@pytest.mark.slow
@needs_bgolly
def test_a_gun_of_a_random_period_in_bgolly():
    assert random_streams.gun_fault(1) is None
