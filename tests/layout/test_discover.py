"""The search for blocks."""

import sys

import pytest

from lifecircuit.layout.discover.__main__ import main
from lifecircuit.library import blocks
from tests.library.block_checks import fault


@pytest.mark.slow  # its kernels serve nothing else
@pytest.mark.parametrize("name", ["xor", blocks.REGISTER, "sampler", "unpacker", blocks.RING])
def test_it_writes_blocks_that_work_on_cells(tmp_path, monkeypatch, capsys, name):
    options = ["--tries", "3", "--width", "40", "--keep", "1"]
    monkeypatch.setattr(sys, "argv", ["discover", str(tmp_path), name, *options])
    with pytest.raises(SystemExit, match="0"):
        main()
    assert capsys.readouterr().out.startswith(f"{name}: ")
    monkeypatch.setattr(blocks, "blocks_directory", lambda: tmp_path)
    assert {fault(name, block) for block in blocks.stored_blocks.__wrapped__(name)} == {None}
