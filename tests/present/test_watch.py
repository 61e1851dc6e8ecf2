"""`view --watch`, as a process with a file to edit."""

import json
import subprocess
import sys
import time
from queue import Queue
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

from lifecircuit.frontend.load import parse_design
from lifecircuit.options import Options
from lifecircuit.watch import layout

fetch = build_opener(ProxyHandler({})).open


def until(condition):
    deadline = time.monotonic() + 300
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@pytest.fixture
def watched(tmp_path):
    """The source, and the address of its page."""
    source = tmp_path / "gate.hdl"
    source.write_text("y = a & b;")
    words = ["view", "--watch", "--no-open", "--bare", "--effort", "low", "--set", "a=1", source]
    with subprocess.Popen(
        [sys.executable, "-m", "lifecircuit", *words], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield source, process.stdout.readline().strip()
        finally:
            process.terminate()
    assert process.returncode == 143


@pytest.mark.slow
def test_imports_are_followed_and_only_the_address_is_served(watched):
    source, url = watched

    def state(command=None):
        return json.load(fetch(url + "state", command and json.dumps(command).encode()))

    assert url.startswith("http://127.0.0.1:")
    for path in "", "state", "cells":
        with pytest.raises(HTTPError, match="404"):
            fetch(f"{url.rsplit('/', 2)[0]}/{path}")
    source.write_text('import "part.csv";\ny = part(a, b);')
    until(lambda: "cannot find" in state()["error"])
    source.with_name("part.csv").write_text("p,q,->,y\n1,0,,1\n")
    until(lambda: state()["warnings"])
    assert (state()["error"], state()["outputs"][0]["text"]) == ("", "1")
    assert state({"values": {"b": "1"}})["outputs"][0]["text"] == "0"
    assert "does not fit" in state({"values": {"b": "2"}})["refusal"]


@pytest.mark.slow
def test_the_page_shows_an_edit_an_error_and_its_mending(watched, chromium):
    source, url = watched

    def run(script):
        return chromium.execute_script(f"return {script}")

    def text(selector):
        return run(f"document.querySelector('{selector}')?.textContent")

    live = "document.querySelector('iframe:not([inert])')?.contentWindow"

    def cells_show(value):
        shown = f"{live}?.document.querySelector('output[aria-label=y]').textContent"
        until(lambda: run(shown) == value)

    chromium.get(url)
    cells_show("0")
    camera = run(f"{{...{live}.viewer.camera.target, x: 123}}")
    run(f"{live}.viewer.restore({json.dumps({'inputs': {'b': '1'}, 'camera': camera})})")
    cells_show("1")

    source.write_text("y = a ^ b;\nz = a & b;")
    until(lambda: text("#results output[aria-label=z]") == "1")  # both inputs were kept
    assert text("#results output[aria-label=y]") == "0"

    source.write_text("y = a ^ b;\nz = a & <b>;")
    assert "gate.hdl:2:9   z = a & <b>;" in until(lambda: text("#error"))

    source.write_text("y = a + b;")
    until(lambda: not text("#error"))
    cells_show("2")
    assert run(f"{live}.viewer.snapshot().camera") == camera
    assert run("document.getElementById('logic').hidden")
    assert chromium.get_log("browser") == []
    chromium.get("about:blank")


def test_a_layout_that_takes_too_long_is_given_up(monkeypatch):
    monkeypatch.setattr(layout, "_LONGEST_SECONDS", 0)
    results = Queue()
    layout.LayoutJob(parse_design("y = a & b;").netlist, Options(), results.put)
    assert "given up" in str(results.get(timeout=60))
