"""The zip file, and its script inside the real Golly."""

import io
import json
import os
import shutil
import signal
import subprocess
import zipfile
from dataclasses import replace

import pytest

from lifecircuit.circuit.storage import load_compiled, to_pattern
from lifecircuit.netlist.formats import Format
from lifecircuit.present.golly import golly_bundle
from tests.console.designs import ECHO

# Stands in for the user: feeds the script events and answers, and logs the status line.
USER = """
local g = golly()
local log, status, done = io.open("log.txt", "w"), "", 0
golly = function() return g end
g.show = function(text) status = text end
g.sleep = function() end
g.getstring = function(prompt)
    log:write("? ", prompt, "\\n")
    return table.remove(answers, 1)
end
g.getevent = function()
    if done > 0 then log:write(g.getgen(), " ", status, "\\n") end
    done = done + 1
    return events[done] or error("finished", 0)
end
g.open(stem .. ".rle")
log:write(select(2, pcall(dofile, stem .. ".lua")), "\\n")
log:close()
os.exit(0)
"""


def bundle_of(circuit):
    return golly_bundle(circuit, to_pattern(circuit))


@pytest.fixture
def in_golly(tmp_path):
    golly = shutil.which("golly", path=os.environ["PATH"] + os.pathsep + "/usr/games")
    if not (golly and shutil.which("xvfb-run")):
        pytest.skip("needs golly and xvfb-run")

    def play(circuit, events, answers=()):
        bundle = zipfile.ZipFile(io.BytesIO(bundle_of(circuit)))
        bundle.extractall(tmp_path)
        lists = [
            f"{{{json.dumps(words, ensure_ascii=False)[1:-1]}}}" for words in (events, answers)
        ]
        stem = bundle.namelist()[0].removesuffix(".rle")
        head = f'local stem, events, answers = "{stem}", {", ".join(lists)}'
        (tmp_path / "user.lua").write_text(head + USER, encoding="utf-8")
        with subprocess.Popen(
            ["xvfb-run", "-a", golly, str(tmp_path / "user.lua")],
            env=os.environ | {"HOME": str(tmp_path)},
            start_new_session=True,
        ) as process:
            try:
                process.wait(120)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGTERM)
                raise
        *lines, last = (tmp_path / "log.txt").read_text(encoding="utf-8").splitlines()
        assert last == "finished"
        return [" ".join(line.split("      ")[0].split()) for line in lines]

    return play


def click(circuit, name, bit=0):
    x, y = circuit.ports.inputs[name][bit].toggle[0]
    return f"click {x} {y} left none"


def test_the_zip_holds_one_pattern_and_one_script(compiled, pattern_file):
    path = pattern_file("adder2", ".zip")
    assert zipfile.ZipFile(path).namelist() == ["adder2.rle", "adder2.lua"]
    assert load_compiled(path).ports == compiled("adder2").ports
    assert path.read_bytes() == bundle_of(compiled("adder2"))


def test_names_cannot_reach_paths_or_code(awkwardly_named):
    bundle = zipfile.ZipFile(io.BytesIO(bundle_of(awkwardly_named)))
    assert all(name[:-4].isidentifier() for name in bundle.namelist())
    table = bundle.read(bundle.namelist()[1]).decode("ascii").split("\n\n")[0]
    assert table.count('"') == 4
    assert not set(table) & set("[]'\n<")


@pytest.mark.slow
def test_clicks_and_typed_values_add(in_golly, compiled):
    circuit = compiled("adder2")
    events = [click(circuit, "a", 1), "key space none", click(circuit, "b"), "key v none"]
    lines = in_golly(circuit, events, ["a=4", "c=1", "a=0b11, b = 0x3"])
    settle = circuit.ports.settle
    assert lines == [
        f"{settle} a=2 b=0 -> sum=2 (settled)",
        f"{settle + 1} a=2 b=0 -> sum=2 (settled)",
        f"{2 * settle + 120} a=2 b=1 -> sum=3 (settled)",
        "? Values such as 5, 0x1f or 0b101:",
        "? 4 is not a 2-bit number.",
        "? Expected an input and a value at: c=1",
        f"{3 * settle + 120} a=3 b=3 -> sum=6 (settled)",
    ]


@pytest.mark.slow
def test_signed_ports_take_and_show_negative_numbers(in_golly, compiled):
    circuit = compiled("adder2")
    formats = dict.fromkeys(("a", "sum"), Format(signed=True))
    circuit = replace(circuit, netlist=replace(circuit.netlist, formats=formats))
    *asked, last = in_golly(circuit, ["key v none"], ["a=-3", "a=-2 b=-1"])
    assert asked[-1] == "? -3 is not a 2-bit number."
    assert last.endswith(" a=-2 b=3 -> sum=-3 (settled)")


@pytest.mark.slow
def test_the_clock_steps(in_golly, compiled):
    circuit = compiled("counter2")
    lines = in_golly(circuit, [click(circuit, "enable"), *["key c none"] * 4])
    assert lines[1:] == [
        f"{(cycle + 1) * circuit.ports.clock} enable=1 -> value={value} (cycle {cycle})"
        for cycle, value in enumerate([1, 2, 3, 0])
    ]


@pytest.mark.slow
def test_the_console_takes_a_line_and_shows_text(in_golly, compiled):
    events = ["key t none", "key return none", *[""] * 30]
    last = in_golly(compiled(ECHO), events, ["%s\té"])[-1]
    assert ' ">%s\\x09é | " key=0 valid=0 ' in last


@pytest.mark.slow
def test_names_stay_text(in_golly, awkwardly_named, awkward_name):
    (line,) = in_golly(awkwardly_named, [click(awkwardly_named, awkward_name)])
    name = awkward_name.replace("\n", " ")
    assert line.endswith(f" {name}=1 -> {name}y=0 (settled)")
