import re
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from lifecircuit import api
from lifecircuit.circuit.storage import from_pattern, load_compiled, to_pattern
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.life.formats import parse_pattern, read_pattern
from lifecircuit.life.pattern import Pattern, as_cells
from lifecircuit.present.lifeviewer import annotated_rle, size_warning, with_viewer_script
from lifecircuit.present.scene import build_scene
from lifecircuit.run.running import RunningCircuit


def script_of(pattern):
    return re.findall(r"\[\[ (.*?) \]\]", " ".join(pattern.comments))


def labels_of(pattern):
    found = re.findall(r'LABEL (\S+) (\S+) (\S+) "(.*)"', "\n".join(script_of(pattern)))
    return {name: (int(x), int(y), scale_of(zoom)) for x, y, zoom, name in found}


def scale_of(zoom):
    return -1 / float(zoom) if zoom.startswith("-") else float(zoom)


def spanning(left, right):
    return Pattern(as_cells([(left, 0), (right, 0)]))


def test_an_rle_names_its_ports_and_still_loads(pattern_file):
    pattern = read_pattern(pattern_file("half_adder"))
    script, box = script_of(pattern), pattern.box
    assert re.fullmatch(r"ZOOM -?\d+\.\d STEP \d+", script[0])
    labels = re.findall(r'LABEL (\S+) (\S+) \S+ "(.*)"', "\n".join(script))
    assert sorted(name for *_, name in labels) == ["a", "b", "carry", "sum"]
    assert all(box.left - 99 <= int(x) <= box.right + 99 for x, _, _ in labels)
    again = from_pattern(pattern)
    assert script_of(with_viewer_script(again.pattern, again)) == script


def test_names_stay_text(awkwardly_named):
    demo = [dict.fromkeys(awkwardly_named.ports.inputs, 1)]
    text = annotated_rle(to_pattern(awkwardly_named), awkwardly_named, demo).decode("ascii")
    labels = [command for command in script_of(parse_pattern(text)) if '"' in command]
    assert len(labels) == 3  # the port, the region and the demonstration
    for label in labels:
        assert re.fullmatch(r'LABEL \S+ \S+ \S+ "[\w.=\[\]-]+"', label)
    assert text.count("[[") == text.count("]]") == len(script_of(parse_pattern(text)))
    assert "STOP" not in text.split() and "<" not in text and "#G" not in text


@pytest.mark.parametrize(("right", "larger"), [(8159, False), (8160, True)])
def test_a_wide_pattern_asks_first_for_the_larger_grid(compiled, right, larger):
    circuit = compiled("not")
    slow = replace(circuit, ports=replace(circuit.ports, settle=1_200_000))
    script = script_of(with_viewer_script(spanning(0, right), slow))
    assert (script[0] == "MAXGRIDSIZE 14") == larger
    assert "ZOOM -16.3 STEP 60" in script


def test_a_pattern_past_the_largest_grid_gets_a_warning():
    assert size_warning(spanning(0, 16351)) is None
    assert size_warning(Pattern(as_cells([]))) is None
    assert "LifeViewer" in size_warning(spanning(0, 16352))
    assert "LifeViewer" in size_warning(spanning(-4200, 4200))


def test_labels_keep_clear_of_lamps_and_toolbars(compiled):
    circuit = compiled("counter2", bare=False)
    pattern = with_viewer_script(circuit.pattern, circuit)
    labels, box = labels_of(pattern), pattern.box
    assert {"count", "clock", "enable"} <= set(labels)
    zoom = scale_of(script_of(pattern)[0].split()[1])
    assert box.height * zoom < 560 - 2 * 45
    for name in (label.text for label in circuit.blueprint.labels):
        x, y, own = labels[name]
        assert abs(y - box.top - box.height / 2) * zoom + 7 < 560 / 2 - 45
        for glow in build_scene(circuit).glows:
            assert all(
                abs(x - at[0]) * own > 4 * len(name) or abs(y - at[1]) * own > 7
                for at in glow.points
            )


def test_the_header_gives_a_name_an_author_and_credit(pattern_file, tmp_path):
    path = pattern_file("not")
    lines = path.read_text().splitlines()
    assert [line[:3] for line in lines[:4]] == ["#CX", "#N ", "#O ", "#C "]
    assert lines[1] == "#N inverter"
    assert any("Simkin" in line for line in lines) and not any("lamp" in line for line in lines)
    api.save(load_compiled(path), tmp_path / "again.rle")
    assert (tmp_path / "again.rle").read_text() == path.read_text()
    with zipfile.ZipFile(pattern_file("not", ".zip")) as bundle:
        assert bundle.read("inverter.rle") == path.read_bytes()


@pytest.mark.parametrize("suffix", [".rle", ".rle.gz", ".mc"])
def test_the_data_can_be_left_out(compiled, tmp_path, suffix):
    api.save(compiled("not"), tmp_path / f"a{suffix}", embed=False)
    pattern = read_pattern(tmp_path / f"a{suffix}")
    assert from_pattern(pattern) is None and "lifecircuit view" not in " ".join(pattern.comments)
    assert pattern.population == compiled("not").pattern.population


@pytest.mark.parametrize(
    ("design", "demo", "shown"),
    [
        ("adder2", [{"a": 3}, {"b": 2}, {"a": 1, "b": 2}], [3, 5, 3]),
        ("counter2", [{"enable": 1}, {}, {"enable": 0}, {}], [1, 2, 3, 3]),
    ],
)
def test_a_demonstration_flips_the_switches(compiled, design, demo, shown):
    circuit = compiled(design)
    running, outputs = RunningCircuit(circuit.pattern, circuit.ports, "bitparallel"), []
    for command in script_of(with_viewer_script(circuit.pattern, circuit, demo)):
        match command.split():
            case ["PASTET", generation]:
                running.advance(int(generation) - running.generation)
            case ["PASTE", cells, x, y]:
                running.engine.toggle(parse_pattern(cells).cells + np.array([int(x), int(y)]))
            case ["LABELT", *_]:
                running.advance(circuit.ports.settle)
                outputs += running.outputs().values()
    assert outputs == shown


@pytest.mark.parametrize(
    ("name", "demo", "cause"),
    [
        ("a.mc", {"a": 1}, "cannot hold"),
        ("a.rle", {"a": 2}, "fit"),
        ("a.rle", {"b": 1}, "no input"),
    ],
)
def test_a_wrong_demonstration_is_refused(compiled, tmp_path, name, demo, cause):
    with pytest.raises(LifeCircuitError, match=cause):
        api.save(compiled("not"), tmp_path / name, demo=[demo])
    assert not (tmp_path / name).exists()


def test_compile_takes_a_demonstration_and_leaves_out_the_data(cli, source_file, tmp_path):
    flags = "--bare", "--no-verify", "--no-embed", "--demo", "a=1", "--demo", "a=0"
    assert cli("compile", source_file("not"), "-o", tmp_path / "a.rle", *flags).exit_code == 0
    text = (tmp_path / "a.rle").read_text()
    assert (text.count("PASTET"), text.count("lc:")) == (2, 0)
