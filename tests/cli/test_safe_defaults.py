"""No command gives a doubtful result as a sure one, or passes on what is private."""

import base64
import bz2
import json
import re
import zlib
from dataclasses import replace

import pytest

import lifecircuit
from lifecircuit import api, flow
from lifecircuit.circuit import storage
from lifecircuit.circuit.switches import read_switches
from lifecircuit.engines import create_engine
from lifecircuit.life.pattern import as_cells, symmetric_difference
from lifecircuit.present.design import describe_design
from lifecircuit.prove import prover

TESTED = """module both(a, b) -> (y) { y = a & b; }
test "on" { set a = 1, b = 1; expect y == 1; }"""


def flipped(circuit, name):
    cells = symmetric_difference(
        circuit.pattern.cells, as_cells(circuit.ports.inputs[name][0].toggle)
    )
    return replace(circuit, pattern=replace(circuit.pattern, cells=cells))


def unpacked(path):
    """A pattern's comments, with each section decompressed."""
    comments = storage.load_pattern(path).comments
    text = "\n".join(comments)
    for name in ("ports", "netlist", "blueprint"):
        section = "".join(line.split()[1] for line in comments if line.startswith(f"lc:{name} "))
        if unpack := {"z": zlib.decompress, "b": bz2.decompress}.get(section[:1]):
            text += unpack(base64.b64decode(section[1:])).decode()
    return text


def test_a_switch_flipped_in_the_cells_is_seen(cli, compiled, tmp_path):
    path = tmp_path / "flipped.rle"
    api.save(flipped(compiled("not"), "a"), path)
    assert json.loads(cli("info", path, "--json").stdout)["values"] == {"a": 1}
    for settings, a in (([], 1), (["--set", "a=1"], 1), (["--set", "a=0"], 0)):
        report = json.loads(cli("run", path, *settings, "--json").stdout)
        assert (report["inputs"], report["outputs"]) == ({"a": a}, {"y": 1 - a})
    circuit = lifecircuit.load(path)
    bench = circuit.bench()
    bench.set(a=1)
    assert bench.get("y") == 0
    assert circuit.verify()
    assert cli("prove", path).exit_code == 0
    page = describe_design(storage.load_compiled(path))
    assert (page["inputs"][0]["value"], page["settled"]) == ("0x1", False)
    assert describe_design(compiled("not"))["settled"]


def test_switches_are_read_at_any_generation(compiled):
    circuit = flipped(compiled("and"), "b")
    engine = create_engine(circuit.pattern, "bitparallel")
    for _ in range(240):
        assert read_switches(circuit.ports, engine.pattern().cells) == {"b": 1}
        engine.advance(1)


def test_an_output_read_too_soon_is_marked(cli, pattern_file, tmp_path):
    early = "run", pattern_file("and"), "--set", "a=1", "--set", "b=1", "-g", "120"
    result = cli(*early)
    assert "y = 0 (may not have settled)" in result.stdout
    assert result.stderr.count("certain only") == result.stderr.count("warning:") == 1
    report = json.loads(cli(*early, "--json").stdout)
    assert report["settled"] is False and report["warnings"]
    assert cli(*early, "--strict", "-o", tmp_path / "out.rle").exit_code == 2
    assert not (tmp_path / "out.rle").exists()
    assert json.loads(cli(*early[:-2], "--strict", "--json").stdout)["settled"] is True


@pytest.fixture
def laid_out(monkeypatch, compiled, source_file):
    """A source, whose layout is the one already made. Append to `damage` to change it."""
    circuit, damage = compiled("and"), []
    monkeypatch.setattr(flow, "lay_out", lambda *_: damage[0](circuit) if damage else circuit)
    return source_file(TESTED), damage


COMMANDS = ["compile -o out.rle", "view --no-open -o out.html", "render -o out.png", "test"]


@pytest.mark.parametrize("words", COMMANDS)
def test_an_unproved_pattern_is_kept_but_is_no_success(cli, laid_out, monkeypatch, words):
    source, (command, *options) = laid_out[0], words.split()
    monkeypatch.chdir(source.parent)
    monkeypatch.setattr(prover, "prove", lambda _: prover.Verdict("not proved", "time ran out"))
    result = cli(command, source, *options, "--strict")
    assert (result.exit_code, "not proved: time ran out" in result.stderr) == (3, True)
    assert command == "test" or (source.parent / options[-1]).exists()
    if command == "compile":
        assert "UNPROVED" in (source.parent / "out.rle").read_text()
        assert "not proved" in cli("info", "out.rle").stdout
        with pytest.warns(lifecircuit.LifeCircuitWarning, match="not proved"):
            assert lifecircuit.compile(source).ports["unproved"]


@pytest.mark.parametrize("words", COMMANDS)
def test_a_wrong_layout_is_never_used(cli, laid_out, compiled, monkeypatch, words):
    (source, damage), (command, *options) = laid_out, words.split()
    monkeypatch.chdir(source.parent)
    other = api.logic_bench(text=TESTED.replace("a & b", "a | b")).netlist
    damage.append(lambda circuit: replace(circuit, netlist=other))
    result = cli(command, source, *options)
    assert (result.exit_code, "thrown away" in result.stderr) == (2, True)
    assert not list(source.parent.glob("out.*"))


def test_compile_says_what_a_pattern_carries(cli, laid_out, tmp_path):
    for flags, words in (([], "source lines without comments"), (["--no-embed"], "the cells")):
        result = cli("compile", laid_out[0], "-o", tmp_path / "out.rle", *flags)
        assert re.search(f"(?m)^it carries .*{words}", result.stdout)
        assert "UNPROVED" not in (tmp_path / "out.rle").read_text()


@pytest.fixture(scope="module")
def lock(checkout):
    """From a release that kept comments."""
    path = checkout / "tests/released/format-1.1/lock.rle"
    assert "my real PIN" in unpacked(path)
    return path


def test_no_comment_or_folder_is_passed_on(cli, lock, tmp_path):
    cli("run", lock, "-o", tmp_path / "out.rle")
    texts = unpacked(tmp_path / "out.rle"), json.dumps(describe_design(storage.load_compiled(lock)))
    for text in texts:
        assert "[4, 7, 1, 9]" in text and "lock.hdl" in text
        assert "PIN" not in text and "private" not in text


def test_replaced_contents_are_gone(cli, lock, tmp_path):
    (tmp_path / "new.hex").write_text("@8000 2")
    cli("program", lock, f"pin={tmp_path / 'new.hex'}@0x8000", "-o", tmp_path / "out.rle")
    assert not re.search("4, ?7, ?1, ?9", unpacked(tmp_path / "out.rle"))
    assert lifecircuit.load(tmp_path / "out.rle").bench().get("y") == 2


def test_every_command_can_leave_the_design_out(cli, lock, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "new.hex").write_text("2")
    for words in (["run", lock], ["program", lock, "pin=new.hex"]):
        assert cli(*words, "-o", "out.rle", "--no-embed").exit_code == 0
        assert "lc:" not in (tmp_path / "out.rle").read_text()
    shown = []
    monkeypatch.setattr(
        "lifecircuit.present.page.page_html",
        lambda subject, _: shown.append(json.dumps(describe_design(subject))) or "",
    )
    for flags in ([], ["--no-embed"]):
        cli("view", lock, "--no-open", "-o", "out.html", *flags)
    assert ["pin[a]" in text for text in shown] == [True, False]


def test_too_many_large_memories_are_refused_before_any_layout(cli, source_file, tmp_path):
    source = source_file("""module m(a[14]) -> (y[32]) {
        stored mem p[16384][32], q[16384][32], r[16384][32]; y = p[a] ^ q[a] ^ r[a]; }""")
    result = cli("compile", source, "-o", tmp_path / "out.mc")
    assert (result.exit_code, "(128 KiB) can be laid out" in result.stderr) == (2, True)
