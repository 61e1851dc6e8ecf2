"""The search for blocks."""

import runpy
import sys

import pytest

from lifecircuit.library import blocks


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize("name", ["xor", pytest.param(blocks.REGISTER, marks=pytest.mark.slow)])
def test_it_writes_blocks_that_work_on_cells(checkout, tmp_path, monkeypatch, capsys, name):
    options = ["--tries", "3", "--steps", "4", "--keep", "1"]
    monkeypatch.setattr(sys, "argv", ["discover", str(tmp_path), name, *options])
    with pytest.raises(SystemExit, match="0"):
        runpy.run_module("lifecircuit.layout.discover", run_name="__main__")
    assert capsys.readouterr().out.startswith(f"{name}: ")
    monkeypatch.setattr(blocks, "blocks_directory", lambda: tmp_path)
    (block,) = blocks.stored_blocks.__wrapped__(name)
    fault = runpy.run_path(str(checkout / "tests" / "library" / "test_blocks.py"))["fault"]
    assert fault(name, block) is None
