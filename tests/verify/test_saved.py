import json
import shutil
import subprocess

import pytest

from lifecircuit.diagnostics import LifeCircuitError, LifeCircuitWarning
from lifecircuit.life.pattern import Pattern
from lifecircuit.run.running import RunningCircuit
from lifecircuit.run.saved import read_saved


def played(circuit, generations, **inputs):
    running = RunningCircuit(circuit.pattern, circuit.ports, "bitparallel")
    running.flip(inputs)
    running.advance(generations)
    return Pattern(running.engine.pattern().cells, generations)


def cropped(pattern):
    return Pattern(pattern.cells - pattern.cells.min(axis=0))


@pytest.mark.parametrize("generations", [0, 1, 60, 119, 5003])
@pytest.mark.parametrize("lose", [lambda pattern: pattern, cropped], ids=["whole", "cropped"])
def test_any_generation_and_position_can_be_read(compiled, generations, lose):
    circuit = compiled("adder2")
    reading = read_saved(lose(played(circuit, generations, a=3, b=2)), circuit)
    assert (reading.inputs, reading.outputs) == ({"a": 3, "b": 2}, {"sum": 5})
    assert generations > 119 or "had not settled" in reading.notes[0]


def test_a_clocked_pattern_is_run_on_to_its_next_reading(compiled):
    circuit = compiled("counter2")
    clock, settle = circuit.ports.clock, circuit.ports.settle
    for generation, cycle in [(0, 0), (clock + settle, 1), (clock + settle + 1, 2)]:
        reading = read_saved(played(circuit, generation, enable=1), circuit)
        assert (reading.cycle, reading.generation) == (cycle, cycle * clock + settle)
        assert (reading.outputs, reading.registers) == ({"value": cycle + 1}, {"count": cycle + 1})


def test_a_lost_generation_is_admitted_or_supplied(compiled):
    circuit = compiled("counter2")
    generation = 2 * circuit.ports.clock + circuit.ports.settle
    saved = cropped(played(circuit, generation, enable=1))
    with pytest.warns(LifeCircuitWarning, match="--generation"):
        reading = read_saved(saved, circuit)
    assert (reading.cycle, reading.outputs) == (None, {"value": 3})
    assert not reading.settled
    assert read_saved(saved, circuit, generation).cycle == 2
    with pytest.raises(LifeCircuitError, match="not at generation"):
        read_saved(saved, circuit, generation + 7)


def test_another_circuit_is_refused(compiled):
    for other in (compiled("and").pattern, Pattern(compiled("and").pattern.cells[:0])):
        with pytest.raises(LifeCircuitError, match="does not have this circuit's guns"):
            read_saved(other, compiled("adder2"))


@pytest.mark.skipif(not shutil.which("bgolly"), reason="needs bgolly")
@pytest.mark.parametrize("name", ["saved.rle", "saved.mc"])
def test_what_golly_really_saves(cli, source_file, tmp_path, name):
    original, saved = tmp_path / "original.rle", tmp_path / name
    flags = ["--set", "a=1,b=1", "--no-verify", "--bare"]
    assert cli("compile", source_file("half_adder"), "-o", original, *flags).exit_code == 0
    golly = ["bgolly", "-a", "HashLife", "-m", "1234", "-o", saved, original]
    subprocess.run(golly, check=True, capture_output=True)
    assert "--ports" in cli("read", saved).stderr
    reading = json.loads(cli("read", saved, "--ports", original, "--json").stdout)
    assert (reading["inputs"], reading["outputs"]) == ({"a": 1, "b": 1}, {"sum": 0, "carry": 1})
