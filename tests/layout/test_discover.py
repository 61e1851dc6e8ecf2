"""The search for blocks."""

import sys

import pytest

from lifecircuit.layout import discover
from lifecircuit.library import blocks
from tests.library.block_checks import fault


@pytest.mark.parametrize("name", ["xor", pytest.param(blocks.REGISTER, marks=pytest.mark.slow)])
def test_it_writes_blocks_that_work_on_cells(tmp_path, monkeypatch, capsys, name):
    options = ["--tries", "3", "--steps", "4", "--keep", "1"]
    monkeypatch.setattr(sys, "argv", ["discover", str(tmp_path), name, *options])
    with pytest.raises(SystemExit, match="0"):
        discover.main()
    assert capsys.readouterr().out.startswith(f"{name}: ")
    monkeypatch.setattr(blocks, "blocks_directory", lambda: tmp_path)
    (block,) = blocks.stored_blocks.__wrapped__(name)
    assert fault(name, block) is None
