from dataclasses import replace
from pathlib import Path

import pytest

from lifecircuit.circuit.storage import load_compiled
from lifecircuit.frontend.load import parse_design
from lifecircuit.verify import sample as sampling

RELEASED = Path(__file__).parent.parent / "released"


@pytest.fixture
def huge(monkeypatch):
    """Every pattern counts as too large for its cells to be run."""
    monkeypatch.setattr(sampling, "_LONGEST_SECONDS", 0)


def test_a_small_pattern_runs_on_its_cells():
    result = sampling.sample(load_compiled(RELEASED / "adder.rle"))
    assert result and result.exhaustive and result.engine != "gliders"


@pytest.mark.parametrize("name", ["adder.rle", "counter.rle", "ram.mc"])
def test_a_huge_pattern_is_followed_by_its_gliders(huge, name):
    result = sampling.sample(load_compiled(RELEASED / name))
    assert (bool(result), result.engine, len(result.table)) == (True, "gliders", 8)
    assert str(result).endswith("glider by glider")


def test_following_finds_a_wrong_output(huge):
    other = parse_design("module adder(a[2], cin) -> (total[2]) { total = a; }").netlist
    result = sampling.sample(replace(load_compiled(RELEASED / "adder.rle"), netlist=other))
    assert not result
    assert "total" in result.failure
