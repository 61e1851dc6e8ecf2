import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest

import lifecircuit
from lifecircuit import api
from lifecircuit.cli import COMMANDS
from lifecircuit.prove.prover import Verdict

TIMED_OUT = Verdict("not proved", "time ran out")


@pytest.fixture
def no_layout(monkeypatch):
    monkeypatch.setattr("lifecircuit.flow.lay_out", lambda *_: pytest.fail("laid out"))


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(cli, name):
    assert name in cli("--help").stdout
    assert f"lifecircuit {name}" in cli(name, "--help").stdout


def test_version(cli):
    assert lifecircuit.__version__ in cli("--version").stdout


@pytest.mark.parametrize("name", ["out.rle", "out.mc", "out.zip"])
def test_compile_then_info_verify_and_read(cli, source_file, tmp_path, name):
    source, out = source_file("and"), tmp_path / name
    made = cli("compile", source, "-o", out, "--set", "a=1", "--set", "b=0b1", "--bare", "--json")
    report, info = json.loads(made.stdout), json.loads(cli("info", out, "--json").stdout)
    assert (made.exit_code, made.stderr) == (0, "")
    assert report["verification"]["exhaustive"] and report["critical_path"]
    assert all(info[key] == report[key] for key in ("population", "box", "settle", "clock"))
    assert info["values"] == {"a": 1, "b": 1}
    assert json.loads(cli("read", out, "--json").stdout)["outputs"] == {"y": 1}
    assert cli("verify", out, source).stdout.splitlines() == [
        "a  b  y",
        "0  0  0",
        "0  1  0",
        "1  0  0",
        "1  1  1",
        "right for all 4 input vectors",
    ]


@pytest.mark.slow
def test_compile_reports_its_clock_and_the_slowest_lines(cli, source_file, tmp_path):
    flags = ["--clock", 6_000, "--bare", "--effort", "low"]
    result = cli("compile", source_file("counter2"), "-o", tmp_path / "c.rle", *flags)
    assert "6,000 generations" in result.stdout
    assert "design.hdl:" in result.stdout.partition("critical path")[2]
    assert "clock cycles" in result.stdout
    rows = [
        line.split()[0].replace(",", "")
        for line in result.stdout.split("generation:\n")[1].splitlines()
    ]
    terms = [int(row) for row in rows if row[0] in "+-"]
    assert int(rows[-2 - len(terms)]) + sum(terms) == int(rows[-1]) == 6_000
    assert "rounding" in result.stdout


@pytest.mark.slow
def test_the_bytes_do_not_depend_on_folder_or_hash_seed(cli, source_file, tmp_path):
    source = source_file("half_adder")
    cli("compile", source, "-o", tmp_path / "here.rle", "--no-verify")
    command = [sys.executable, "-m", "lifecircuit", "compile", source.name, "-o", "there.rle"]
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    subprocess.run([*command, "--no-verify"], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "here.rle").read_bytes() == (tmp_path / "there.rle").read_bytes()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["-o", "out.txt"], ".rle"),
        (["-o", "missing/out.rle"], "folder does not exist"),
        (["-o", "."], "it is a folder"),
        (["-o", "out.rle", "--set", "aa=1"], "did you mean `a`"),
        (["-o", "out.rle", "--set", "a=2"], "does not fit"),
        (["-o", "out.rle", "--set", "a"], "a=5"),
        (["-o", "out.rle", "--top", "nothing"], "nothing"),
        (["absent.hdl", "-o", "out.rle"], "cannot read"),
    ],
)
def test_cheap_mistakes_come_before_layout(cli, source_file, no_layout, monkeypatch, flags, words):
    source = source_file("and")
    monkeypatch.chdir(source.parent)
    result = cli("compile", source, *flags)
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr


@pytest.mark.parametrize("fault", ["cell", "logic", "unproved logic"])
def test_a_wrong_pattern_is_never_written(cli, compiled, source_file, tmp_path, monkeypatch, fault):
    good, flags = compiled("half_adder"), []
    if fault == "cell":
        flags = ["--no-verify"]
        bad = replace(good, pattern=replace(good.pattern, cells=good.pattern.cells[1:]))
    else:
        outputs = {"sum": good.netlist.outputs["carry"], "carry": good.netlist.outputs["sum"]}
        bad = replace(good, netlist=replace(good.netlist, outputs=outputs))
    if fault == "unproved logic":
        monkeypatch.setattr("lifecircuit.prove.prover.prove", lambda _: TIMED_OUT)
    monkeypatch.setattr("lifecircuit.flow.lay_out", lambda *_: bad)
    out = tmp_path / "out.rle"
    out.write_text("precious")
    result = cli("compile", source_file("half_adder"), "-o", out, *flags)
    assert (result.exit_code, out.read_text()) == (2, "precious")
    assert "thrown away" in result.stderr


def test_verify_exits_with_1_on_another_design(cli, pattern_file, source_file):
    result = cli(
        "verify", pattern_file("and"), source_file("module m(a, b) -> (y) { y = a | b; }"), "--json"
    )
    mismatch = json.loads(result.stdout)["mismatch"]
    assert (result.exit_code, mismatch["signal"], mismatch["got"]) == (1, "y", 0)
    assert sum(mismatch["inputs"].values()) == 1


def test_an_exported_table_is_a_test(cli, pattern_file, tmp_path):
    pattern, table = pattern_file("counter2"), tmp_path / "cycles.csv"
    assert cli("verify", pattern, "--vectors", 6, "--csv", table).exit_code == 0
    result = cli("test", pattern, "--vectors", table, "--vcd", tmp_path / "w.vcd")
    assert (result.exit_code, result.stdout.splitlines()[0]) == (0, "pass  cycles.csv (6 checks)")
    assert "$var wire 2" in (tmp_path / "w.vcd").read_text()


def test_info_describes_circuits_and_plain_patterns(cli, pattern_file, tmp_path):
    assert "sum[2]" in cli("info", pattern_file("adder2")).stdout
    (tmp_path / "blinker.rle").write_text("x = 3, y = 1\n3o!")
    assert "oscillator" in cli("info", tmp_path / "blinker.rle").stdout
    assert json.loads(cli("info", tmp_path / "blinker.rle", "--json").stdout)["period"] == 2


@pytest.mark.parametrize("where", [["--logic"], ["--bare"]])
def test_exit_codes_and_json_suit_grading(cli, source_file, tmp_path, where):
    source = source_file("and")
    (tmp_path / "good.csv").write_text("a,b,y\n1,1,1\n0,1,0\n")
    (tmp_path / "bad.csv").write_text("a,b,y\n1,1,1\n0,1,1\n")
    (tmp_path / "idle.csv").write_text("a,b\n1,1\n")

    def grade(*names):
        flags = [word for name in names for word in ("--vectors", tmp_path / name)]
        result = cli("test", source, *flags, *where, "--json")
        return result.exit_code, json.loads(result.stdout)

    assert grade("good.csv")[0] == 0
    code, report = grade("good.csv", "bad.csv")
    (failure,) = report["tests"][1]["failures"]
    assert (code, report["passed"], report["failed"]) == (1, 1, 1)
    assert (failure["line"], failure["inputs"], failure["got"]) == (3, {"a": 0, "b": 1}, 0)
    for names, words in [((), "no tests"), (["idle.csv"], "expects nothing"), (["no.csv"], "read")]:
        code, report = grade(*names)
        assert code == 2 and words in report["error"]


def test_ctrl_c_is_quiet(cli, source_file, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(api, "build_machine", interrupt)
    result = cli("compile", source_file("and"), "-o", tmp_path / "out.rle")
    assert (result.exit_code, result.stderr) == (130, "interrupted\n")
    assert not (tmp_path / "out.rle").exists()


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes")
def test_a_closed_pipe_is_quiet(pattern_file):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "lifecircuit", "info", pattern_file("and")]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("line", "culprit", "words"),
    [
        ("prove and.hdl", "and.hdl", "lifecircuit compile and.hdl -o and.rle"),
        ("run and.hdl", "and.hdl", "this is a design"),
        ("prove and.hdl", "and.hdl", "this is a design"),
        ("verify and.hdl and.rle", "and.rle", "take a pattern first"),
        ("compile and.rle -o out.rle", "and.rle", "this is a Life pattern"),
        ("test and.hdl and.csv", "and.csv", "--vectors"),
        ("compile and.tst -o a.rle", "and.tst", "give it alone"),
        ("export and.csv and.v -o out.blif", "and.v", "different formats"),
    ],
)
def test_a_file_of_the_wrong_kind_is_named_as_such(
    cli, source_file, monkeypatch, tmp_path, line, culprit, words
):
    monkeypatch.chdir(tmp_path)
    source_file("and", "and.hdl")
    for name in ("and.rle", "and.csv", "and.tst", "and.v"):
        (tmp_path / name).write_text("x = 1, y = 1\no!\n")
    result = cli(*line.split())
    assert result.exit_code == 2
    assert words in result.stderr
    assert f"  {culprit}" in result.stderr.splitlines()
