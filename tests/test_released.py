"""Whatever a release wrote or accepted keeps working. Never make tests/released again.

Its patterns are from version 0.1.0, `format-1.1` from 0.2.0, and `format-1.2` from 0.3.0.
"""

import importlib
import json
from pathlib import Path

import pytest

import lifecircuit

RELEASED = Path(__file__).parent / "released"
PATTERNS = ["adder.rle", "adder.mc", "adder.zip", "counter.rle", "ram.mc"]
PATTERNS += ["format-1.1/adder.rle", "format-1.1/counter.mc", "format-1.1/ram.rle"]
PATTERNS += ["format-1.2/screen.rle", pytest.param("format-1.2/array.rle", marks=pytest.mark.slow)]


@pytest.mark.parametrize("name", PATTERNS)
def test_a_pattern_opens_with_the_same_ports(name, cli):
    recorded = json.loads((RELEASED / name).with_suffix(".json").read_text(encoding="utf-8"))
    now = json.loads(cli("info", RELEASED / name, "--json").stdout)
    assert {key: now[key] for key in recorded} == recorded


@pytest.mark.parametrize("name", PATTERNS)
def test_a_pattern_is_proved_against_its_source(name, cli):
    pattern = RELEASED / name
    assert cli("prove", pattern, RELEASED / f"{pattern.stem}.hdl").stdout.startswith("proved")


@pytest.mark.parametrize("name", PATTERNS[2:])
def test_a_pattern_runs_as_its_stored_design(name):
    assert lifecircuit.load(RELEASED / name).verify(8)


@pytest.mark.parametrize("name", ["ram.mc", "format-1.1/ram.rle"])
def test_the_cells_hold_their_state(name):
    bench = lifecircuit.load(RELEASED / name).bench()
    bench.set(address=9, data=1, write=1)
    assert bench.get("value") == 3
    bench.tick()
    assert bench.get("value") == 1


@pytest.mark.parametrize(
    ("name", "memory", "output"),
    [
        ("format-1.1/ram.rle", "words", "value"),
        pytest.param("format-1.2/array.rle", "words", "value", marks=pytest.mark.slow),
        pytest.param("format-1.2/screen.rle", "picture", "row", marks=pytest.mark.slow),
    ],
)
def test_a_memory_takes_new_contents(name, memory, output, tmp_path):
    lifecircuit.load(RELEASED / name).program({memory: [3, 2]}).save(tmp_path / "new.mc")
    bench = lifecircuit.load(tmp_path / "new.mc").bench()
    assert (bench.get(output), bench.get(f"{memory}[1]")) == (3, 2)


@pytest.mark.parametrize("suffix", [".rle", ".mc", ".zip", ".html", ".svg"])
def test_a_pattern_is_saved_again_in_every_form(suffix, tmp_path):
    old, path = lifecircuit.load(RELEASED / "counter.rle"), tmp_path / f"again{suffix}"
    old.save(path)
    if suffix in (".html", ".svg"):
        assert f"<{suffix[1:]}" in path.read_text(encoding="utf-8")
    else:
        new = lifecircuit.load(path)
        assert (new.ports, new.population) == (old.ports, old.population)


@pytest.mark.parametrize("name", ["adder", "counter", "ram"])
def test_a_source_passes_its_tests(name, cli):
    result = cli("test", RELEASED / f"{name}.hdl", "--logic", "--strict")
    assert result.exit_code == 0, result.output


def test_a_script_on_the_api_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    importlib.import_module("tests.released.script")
    assert capsys.readouterr().out == "1 True True\n"
