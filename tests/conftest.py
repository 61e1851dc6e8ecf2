"""Fixtures for every area. Each design is compiled at most once a session."""

import functools
from pathlib import Path

import pytest
from click.testing import CliRunner

from lifecircuit.cli import group
from lifecircuit.options import Options

ROOT = Path(__file__).resolve().parent.parent

DESIGNS = {
    "not": "module inverter(a) -> (y) { y = ~a; }",
    "and": "module both(a, b) -> (y) { y = a & b; }",
    "half_adder": "module half_adder(a, b) -> (sum, carry) { sum = a ^ b; carry = a & b; }",
    "full_adder": """
        module full_adder(a, b, cin) -> (sum, cout) {
            partial = a ^ b;
            sum = partial ^ cin;
            cout = (a & b) | (partial & cin);
        }""",
    "adder2": "module adder2(a[2], b[2]) -> (sum[3]) { sum = a + b; }",
    "adder8": "module adder8(a[8], b[8]) -> (sum[8], carry) { {carry, sum} = a + b; }",
    "counter2": """
        module counter2(enable) -> (value[2]) {
            reg count[2] = 1;
            if (enable) count <= count + 1;
            value = count;
        }""",
}


@functools.cache
def _compile(text, options):
    from lifecircuit import api
    from lifecircuit.frontend.load import parse_design

    return api.build(parse_design(text, fold=options.optimise).netlist, options)


@pytest.fixture(scope="session")
def compiled():
    """`compiled("adder2", bare=False, seed=1)` gives a Compiled that passes the design rules.

    The design is a key of DESIGNS, or HDL. Unless told, it is bare and of low effort.
    """
    return lambda design, **options: _compile(
        DESIGNS.get(design, design), Options(**{"bare": True, "effort": "low", **options})
    )


@pytest.fixture
def pattern_file(compiled, tmp_path):
    """`pattern_file("adder2", ".mc")` writes that design's pattern and gives its path."""

    def write(design, suffix=".rle", **options):
        from lifecircuit import api

        circuit = compiled(design, **options)
        path = tmp_path / (circuit.netlist.name + suffix)
        api.save(circuit, path)
        return path

    return write


@pytest.fixture
def source_file(tmp_path):
    """`source_file("adder2")` writes that design's HDL and gives its path."""

    def write(design, name="design.hdl"):
        (tmp_path / name).write_text(DESIGNS.get(design, design), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def cli():
    """`cli("info", path)` runs a command in this process. A traceback fails the test."""
    return lambda *words: CliRunner().invoke(group, list(map(str, words)), catch_exceptions=False)


@pytest.fixture(scope="session")
def checkout():
    return ROOT


@pytest.fixture(autouse=True)
def _no_progress_lines(monkeypatch):
    """What a command prints must not depend on how busy the machine is."""
    monkeypatch.setattr("lifecircuit.cli.output._QUIET_SECONDS", 3600)
