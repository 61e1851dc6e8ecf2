"""Warnings, signals, full disks and the files that a command must leave alone."""

import json
import multiprocessing
import os
import signal
import stat
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import click
import pytest

from lifecircuit.cli import output
from lifecircuit.cli.arguments import source_options
from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.files import decode_text
from lifecircuit.verify import simulation

SUSPECT = ".model m\n.inputs a\n.outputs y\n.area 5\n.latch a y\n.area 6\n"
PROGRAM = [sys.executable, "-m", "lifecircuit"]
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and /dev/full")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.blif").write_text(SUSPECT)


def test_warnings_go_to_stderr_and_into_json(cli):
    result = cli("export", "m.blif", "-o", "m.v", "--json")
    assert result.exit_code == 0
    assert [line[:26] for line in result.stderr.splitlines()] == [
        "m.blif:4: warning: every `",
        "m.blif:5: warning: `y` has",
    ]
    assert [(w["file"], w["line"]) for w in json.loads(result.stdout)["warnings"]] == [
        ("m.blif", 4),
        ("m.blif", 5),
    ]


def test_strict_shows_every_warning_and_writes_nothing(cli, tmp_path):
    result = cli("export", "m.blif", "-o", "m.v", "--strict", "--json")
    assert (result.exit_code, (tmp_path / "m.v").exists()) == (2, False)
    assert len(json.loads(result.stdout)["warnings"]) == 2
    assert cli("export", "m.blif", "-o", "m.v").exit_code == 0


@pytest.mark.parametrize(
    ("word", "defines"),
    [
        ("A=-3,B=0x10", {"A": -3, "B": 16}),
        ("ROM=a,b.hex,N=010", {"ROM": "a,b.hex", "N": 10}),
        ('S="1,T=2"', {"S": "1,T=2"}),
        ("FAST", {"FAST": 1}),
    ],
)
def test_defines_are_numbers_or_text(word, defines):
    command = click.command()(source_options()(lambda sources: sources.defines))
    assert command.main(["a.v", "-D", word], standalone_mode=False) == defines


@pytest.mark.parametrize("line", ["\ty\t=\t?;", "\u4e2d e\u0301\t?", "x" * 500 + "?" + "x" * 500])
def test_the_marker_stands_under_its_character(line):
    error = LifeCircuitError("no", Span("a", 1, line.index("?") + 1, line))
    _, quote, marker = error.report().splitlines()
    assert marker.index("^") == quote.replace("\u4e2d", "WW").replace("\u0301", "").index("?")


@pytest.mark.parametrize(
    ("encoding", "end"),
    [
        ("utf-8", "\n"),
        ("utf-8-sig", "\r\n"),
        ("utf-16", "\r"),
        ("cp1252", "\r\n"),
        ("macroman", "\r"),
    ],
)
def test_text_reads_alike_however_it_is_saved(encoding, end):
    assert decode_text(f"café{end}€ 5{end}".encode(encoding)) == "café\n€ 5\n"


@pytest.mark.parametrize("name", ["part.blif", "link.blif"])
def test_no_file_that_is_read_is_replaced(cli, tmp_path, name):
    (tmp_path / "part.blif").write_text(SUSPECT)
    os.link(tmp_path / "part.blif", tmp_path / "link.blif")
    (tmp_path / "top.blif").write_text(".search part.blif\n.model t\n.outputs y\n.names y\n")
    result = cli("export", "top.blif", "-o", name)
    assert (result.exit_code, (tmp_path / name).read_text()) == (2, SUSPECT)
    assert "would replace a source" in result.stderr


@posix
@pytest.mark.parametrize(("mode", "code"), [(0o600, 0), (0o755, 0), (0o444, 2)])
def test_an_output_keeps_its_permissions(cli, tmp_path, mode, code):
    target = tmp_path / "m.v"
    target.write_text("old")
    target.chmod(mode)
    assert cli("export", "m.blif", "-o", target).exit_code == code
    assert (stat.S_IMODE(target.stat().st_mode), target.read_text() == "old") == (mode, bool(code))


@posix
@pytest.mark.parametrize("words", ["--help", "export m.blif -o m.v --json"])
@pytest.mark.parametrize(("sink", "cause"), [(">/dev/full", "No space"), (">&-", "closed")])
def test_a_full_or_closed_stdout_is_reported(words, sink, cause):
    command = ["sh", "-c", f'"$@" {words} {sink}', "sh", *PROGRAM]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"})
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].startswith("error: cannot write to stdout")
    assert cause in done.stderr


@posix
def test_sigterm_leaves_no_files_and_no_children(tmp_path):
    scratch, note = tmp_path / "scratch", tmp_path / "pid"
    scratch.mkdir()
    (tmp_path / "pyslang.py").touch()
    (tmp_path / "yowasp_yosys.py").write_text(
        f"import os, time\nwith open('{note}.new', 'w') as file: file.write(str(os.getpid()))\n"
        f"os.rename('{note}.new', '{note}'); time.sleep(600)\n"
    )
    (tmp_path / "m.il").write_text("module \\m\nend\n")
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    settings = {"TMPDIR": str(scratch), "PYTHONPATH": path}
    command = [*PROGRAM, "export", "m.il", "-o", "out.v"]
    with subprocess.Popen(command, env=os.environ | settings, stderr=subprocess.PIPE) as process:
        while not note.exists() and process.poll() is None:
            time.sleep(0.05)
        assert list(scratch.iterdir())
        process.send_signal(signal.SIGTERM)
        assert (process.communicate()[1], process.returncode) == (b"terminated\n", 143)
    assert list(scratch.iterdir()) == []
    with pytest.raises(ProcessLookupError):
        os.kill(int(note.read_text()), 0)


def test_a_pool_is_never_larger_than_windows_allows(monkeypatch):
    sizes = []
    monkeypatch.setattr(simulation, "_run", lambda batch: batch)
    monkeypatch.setattr(
        simulation, "ProcessPoolExecutor", lambda n, *_: sizes.append(n) or ThreadPoolExecutor(1)
    )
    assert simulation._spread(list(range(100)), None, lambda *_: None) == list(range(100))
    assert sizes == [61]


class Endless:
    def __reduce__(self):
        return time.sleep, (60,)


def test_an_interrupted_pool_ends_its_workers():
    workers = []

    def interrupt(*_):
        workers.extend(multiprocessing.active_children())
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        simulation._spread([Endless(), Endless()], None, interrupt)
    assert workers
    assert all(worker.exitcode for worker in workers)


def test_long_work_prints_plain_lines_into_a_pipe(monkeypatch):
    lines, printed = [], threading.Event()

    def echo(line, err):
        if "Routing" in line:
            lines.append((line.partition("] ")[2], err))
            printed.set()

    monkeypatch.setattr(output, "_QUIET_SECONDS", 0.001)
    monkeypatch.setattr(click, "echo", echo)
    with output.progress_bar() as progress:
        progress("routing", 1, 4)
        assert printed.wait(60)
    assert lines[0] == ("Routing 25%", True)
