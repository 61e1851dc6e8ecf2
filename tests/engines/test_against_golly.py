import shutil

import numpy as np
import pytest

from benchmarks import golly_sweep
from lifecircuit.life.formats import as_pattern, encode_pattern
from lifecircuit.life.pattern import Pattern
from lifecircuit.life.quadtree import Quadtree

needs_golly = pytest.mark.skipif(not shutil.which("bgolly"), reason="bgolly is not installed")


@needs_golly
@pytest.mark.parametrize("suffix", [".rle", ".mc", ".cells", ".lif", ".life", ".mc.gz"])
def test_golly_reads_what_we_write_and_runs_it_alike(suffix, soup, tmp_path):
    path = tmp_path / f"soup{suffix}"
    path.write_bytes(encode_pattern(soup(5, 100), suffix))
    assert golly_sweep.check(path, 300) == {"bitparallel": "matches", "hashlife": "matches"}


@needs_golly
@pytest.mark.parametrize("torus", [(31, 20), (100, 97), (0, 9)])
def test_the_torus_is_gollys(torus, soup, tmp_path):
    path = tmp_path / "soup.rle"
    path.write_bytes(encode_pattern(soup(0, 60, torus), ".rle"))
    assert golly_sweep.check(path, 200) == {"bitparallel": "matches"}


def test_the_sweep_notices_one_wrong_cell(soup):
    right = soup(0, 40)
    for wrong in (Pattern(right.cells[1:]), Pattern(right.cells + np.array([0, 1]))):
        for form in (as_pattern, Quadtree.from_pattern):
            assert golly_sweep.same_cells(form(right), Quadtree.from_pattern(right).padded())
            assert not golly_sweep.same_cells(form(wrong), Quadtree.from_pattern(right))


@needs_golly
@pytest.mark.slow
@pytest.mark.parametrize(
    "path", golly_sweep.pattern_files(golly_sweep.DEBIAN_PATTERNS), ids=lambda path: path.name
)
def test_gollys_collection(path):
    verdicts = golly_sweep.check(path, 1000)
    if "reader" in verdicts:
        assert "bounded grid" in verdicts["reader"] or "not Conway's Life" in verdicts["reader"]
    else:
        assert "matches" in verdicts.values()
        assert "DIFFERS" not in verdicts.values()
