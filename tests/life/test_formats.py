import codecs
import gzip
import random
import subprocess
import sys

import numpy as np
import pytest

from lifecircuit.circuit.storage import load_pattern_or_tree
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.life.formats import (
    encode_pattern,
    parse_pattern,
    read_pattern,
)
from lifecircuit.life.pattern import Box, Pattern, as_cells, symmetric_difference

GLIDER = [[1, 0], [2, 1], [0, 2], [1, 2], [2, 2]]
HEADER = "x = 3, y = 3, rule = B3/S23\n"
BODY = "bo$2bo$3o!\n"
SUFFIXES = (".rle", ".mc", ".cells", ".lif", ".life")


def scatter(seed, count=400, reach=90):
    return symmetric_difference(np.random.default_rng(seed).integers(-reach, reach, (count, 2)))


def full_tree(level):
    """A macrocell file of a few lines in which every cell is alive."""
    squares = [f"{k} " + f"{k - 3} " * 4 for k in range(4, level + 1)]
    return "\n".join(["[M2]", "********$" * 8, *squares])


@pytest.mark.parametrize(
    "text",
    [
        HEADER + BODY,
        (HEADER + BODY).replace("\n", "\r\n"),
        (HEADER + BODY).replace("\n", "\r"),
        "\n#C a\n\n" + HEADER + "\nbo $ 2bo\n\n$\t3o !",
        HEADER + "bo$2bo$3o",
        HEADER + BODY + "words, 3o$ and more!",
        HEADER + "bo$\n#C wow! 3o\n2bo$3o!",
        *(
            f"x = 3, y = 3, rule = {rule}\n{BODY}"
            for rule in ("b3/s23", "23/3", "S23/B3", "B3S23", "Life", "LifeHistory", "")
        ),
        "x=3,y=3\n" + BODY,
        "x = 0, y = 0\n" + BODY,
        "x = 1, y = 1\n" + BODY,
        HEADER + ".A$2.A$3A!",
        HEADER + "bx$2bx$3x!",
        HEADER + "BO$2BO$3O!",
        "x = 3, y = 3, rule = LifeHistory\nBC$DBE$3A!",
        BODY,
        "#C no header\n" + BODY,
        "bo$2bo$3o! a glider",
        "bo$\n2bo$\n3o",
        "\ufeff" + HEADER + BODY,
        "Here is my glider:\n" + HEADER + BODY,
        "X = 3, Y = 3, RULE = B3/S23\n" + BODY,
        "#C indented\n   " + HEADER + "   " + BODY,
        HEADER.strip() + " " + BODY,
        HEADER.strip() + " bo $ 2bo $ 3o!",
        "x = 3, y = 3 " + BODY,
        "x\xa0=\xa03,\xa0y = 3\n" + BODY,
        HEADER + "bo$2\nbo$3 \no!",
        "#rows 3\n#r 23/3\nx = 3, y = 3\n" + BODY,
        "#P 5 5\n#R 5 5\n" + HEADER + BODY,
        "#C first\n#CXRLE Pos=5,5\n" + HEADER + BODY,
        "#C " + "3o$" * 20_000 + "\n" + HEADER + BODY,
        "!Name: Glider\n!\n.O\n..O\nOOO\n",
        "!stars\n.*.\n..*\n***",
        "\n.O.\n..O\nOOO\n!a later comment\n",
        "#Life 1.05\n#D a\n#N\n#P 0 0\n.*\n\n..*\n#P 0 2\n***\n",
        "#Life 1.05\n#R 23/3\n.*\n..*\n***\n",
        "#P 0 0\n.*\n..*\n***\n",
        "#Life 1.06\n1 0\n 2 1\n0\t2\n1 2\n2 2\n2 2\n",
        "1 0\n2 1\n0 2\n1 2\n2 2\n",
        "[M2]\n#R B3/S23\n$$$$$$$.*$\n..*$***$\n4 0 1 0 2\n",
        "\ufeff[M2] (x)\r\n#Rows\r\n$$$$$$$.*$\r\n#C late\r\n..*$***$\r\n4  0 1\t0 2\r\n",
        "[M2]\n$$$.....*$......*$....***$\n",
        "[M2]\n1 0 0 0 1\n1 0 0 1 1\n1 1 0 1 0\n2 0 0 1 0\n2 2 3 0 0\n3 0 4 0 5\n",
    ],
)
def test_every_way_to_write_a_glider(text):
    assert parse_pattern(text).cells.tolist() == GLIDER


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        ("", "no cells", 0),
        ("#C only a comment\n", "no cells", 0),
        (HEADER, "no cells", 1),
        (HEADER + "!", "no cells", 1),
        ("Dear reader,\nhello.", "not a Life pattern", 1),
        ("#MCell 4.20\n#GAME Life\n#D x = 1\n#L .A$..A$3A", "an MCell file", 0),
        ("! a glider\n.O\n2.O\n3O\n", "a dblife file", 0),
        ("2.O\n3O\n", "a dblife file", 0),
        ("!\n5k10h@!\nOOO\n", "a dblife file", 0),
        ("<html>\n<p>404</p>", "not a Life pattern", 1),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a text file", 0),
        ("x = 3" + " " * 200_000 + "?", "header", 1),
        ("x = three, y = 3\n" + BODY, "header", 1),
        ("x = 3, y = 3, rule = B36/S23\n" + BODY, "rule B36/S23", 1),
        ("x = 3, y = 3, rule = B3/S23 4\n" + BODY, "rule B3/S23 4", 1),
        ("x = 3, y = 3, rule = 3/23\n" + BODY, "rule 3/23", 1),
        ("#r 23/36\nx = 3, y = 3\n" + BODY, "rule 23/36", 1),
        ("x = 3, y = 3, rule = B3/S23:K10*,10\n" + BODY, "bounded grid", 1),
        ("x = 3, y = 3, rule = B3/S23:T10+1,10\n" + BODY, "bounded grid", 1),
        ("x = 3, y = 3, rule = B3/S23:T2,2\n" + BODY, "outside", 1),
        (HEADER + "bo$2 bo$3o!", "space follows", 2),
        (HEADER + "bo$\n0bo$3o!", "count is 0", 3),
        (HEADER + "bo$2bo$3", "no letter", 2),
        (HEADER + "bo$\n2bo?3o!", "unexpected character", 3),
        (HEADER + "bo$2bo$3o\n" + HEADER + BODY, "unexpected character", 3),
        (HEADER + ".A$2.B$3A!", "`B` is not a cell state", 2),
        (HEADER + ".O.\n..O\nOOO", "`O` is not a cell state", 2),
        ("x = 3, y = 3, rule = LifeHistory\nAF!", "`F` is not a cell state", 2),
        (HEADER + "999999999999o!", "more than 25,000,000", 0),
        (HEADER + "9" * 5000 + "o!", "too large", 2),
        (HEADER + "9223372036854775807b" * 2 + "3bo!", "too far out", 0),
        (HEADER + "9223372036854775807$" * 2 + "3$o!", "too far out", 0),
        ("#CXRLE Pos=1;2\n" + HEADER + BODY, "position", 1),
        ("#CXRLE Pos=" + "9" * 5000 + ",0\n" + HEADER + BODY, "too far out", 1),
        ("#CXRLE Gen=-1\n" + HEADER + BODY, "generation", 1),
        ("#CXRLE Gen=" + "9" * 5000 + "\n" + HEADER + BODY, "generation", 1),
        ("!x\n.O\n..#\n", "unexpected character", 3),
        ("!Rule: B36/S23\n.O\n", "rule B36/S23", 1),
        ("#Life 1.05\n#R 23/36\n*", "rule 23/36", 2),
        ("#Life 1.05\n#P 1\n*", "position", 2),
        ("#Life 1.06\n1 2\n3\n", "cannot read the cell", 3),
        ("#Life 1.06\n1 " + "9" * 30, "too far out", 2),
        ("[M2]\n#R WireWorld\n", "rule WireWorld", 2),
        ("[M2]\n4 1 0 0 0\n", "before it is defined", 2),
        ("[M2]\n*$\n5 1 0 0 0\n", "wrong size", 3),
        ("[M2]\n*$\n4 1 0 0\n", "five numbers", 3),
        ("[M2]\n*********$\n", "8 rows of 8", 2),
        ("[M2]\n" + "*$" * 9, "8 rows of 8", 2),
        ("[M2]\n1 0 2 0 0\n", "not a cell state", 2),
        ("[M2]\n99999 0 0 0 0\n", "level", 2),
        ("[M2]\n*$\n**$\n4 1 0 0 0\n4 2 0 0 0\n", "cut short", 0),
        (full_tree(60), "more than 25,000,000", 0),
        ("[M2]\n*$\n" + "".join(f"{k} {k - 3} 0 0 0\n" for k in range(4, 80)), "too far out", 0),
        (gzip.compress(BODY.encode(), mtime=0)[:-6], "damaged", 0),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_refusals_name_the_cause_and_line(text, cause, line):
    with pytest.raises(LifeCircuitError) as caught:
        parse_pattern(text, "bad.rle")
    assert cause in caught.value.message
    assert (caught.value.spans[0].file, caught.value.spans[0].line) == ("bad.rle", line)
    assert caught.value.hint


@pytest.mark.parametrize("suffix", [*SUFFIXES, ".rle.gz", ".mc.gz"])
@pytest.mark.parametrize("seed", range(3))
def test_round_trip_whatever_the_file_is_called(suffix, seed, tmp_path):
    pattern = Pattern(scatter(seed, reach=5 + 60 * seed), 2**70, ("Name", "", "  indented"))
    (tmp_path / "misnamed.txt").write_bytes(encode_pattern(pattern, suffix))
    found = read_pattern(tmp_path / "misnamed.txt")
    shift = pattern.box[:2] if suffix == ".cells" else 0
    assert np.array_equal(found.cells + shift, pattern.cells)
    assert found.comments == pattern.comments
    assert found.generation == (2**70 if suffix.startswith((".rle", ".mc")) else 0)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_empty_pattern_round_trips(suffix):
    assert parse_pattern(encode_pattern(Pattern(as_cells([])), suffix)).population == 0


@pytest.mark.parametrize("suffix", [".rle", ".mc", ".lif", ".life"])
def test_far_cells_and_the_torus_round_trip(suffix):
    far = as_cells([(2**60, -(2**60)), (-(2**60), 0), (2**60, 1), (-(2**60), 2**60)])
    assert np.array_equal(parse_pattern(encode_pattern(Pattern(far), suffix)).cells, far)
    ring = parse_pattern(encode_pattern(Pattern(as_cells(GLIDER), torus=(9, 0)), suffix))
    assert (ring.torus, ring.cells.tolist()) == ((9, 0), GLIDER)


def test_a_body_of_several_pieces():
    cells = np.argwhere(np.random.default_rng(0).random((1300, 1300)) < 0.5)[:, ::-1]
    data = encode_pattern(Pattern(cells), ".rle")
    assert len(data) > 1 << 20
    assert np.array_equal(parse_pattern(data).cells, cells)


def test_golly_coordinates():
    moved = parse_pattern("#CXRLE Pos=-7,4 Gen=1,200\n" + HEADER + BODY)
    assert (moved.box, moved.generation) == (Box(-7, 4, -5, 6), 1200)
    assert parse_pattern("x = 3, y = 3, rule = B3/S23:T10\n" + BODY).box == Box(-1, -1, 1, 1)
    assert parse_pattern("[M2]\n*$\n4 0 0 0 1\n").cells.tolist() == [[0, 1]]
    assert parse_pattern("!x\nO\n\nO\n").cells.tolist() == [[0, 0], [0, 2]]


def test_the_written_rle_is_the_form_that_every_viewer_reads():
    comments = ("caf\xe9\x1b", "two\nx = 1, y = 1", "o" * 30_000)
    lines = encode_pattern(Pattern(scatter(1), 5, comments), ".rle").decode("ascii").splitlines()
    header = next(i for i, line in enumerate(lines) if not line.startswith("#C"))
    assert lines[0] == "#CXRLE Pos=-88,-90 Gen=5"
    assert lines[1:4] == ["#C caf\\xe9\\x1b", "#C two", "#C x = 1, y = 1"]
    assert max(map(len, lines)) < 10_000
    assert lines[header] == "x = 178, y = 180, rule = B3/S23"
    assert all(len(line) <= 70 and line[-1] in "bo$!" for line in lines[header + 1 :])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_accents_in_comments(encoding):
    data = codecs.encode("#O Ren\xe9e\n" + HEADER + BODY, encoding)
    assert parse_pattern(data).comments == ("Ren\xe9e",)


def test_a_huge_tree_is_never_expanded(tmp_path):
    (tmp_path / "full.mc").write_text(full_tree(100))
    tree = load_pattern_or_tree(tmp_path / "full.mc")
    assert tree.population == 4**100
    assert tree.box == Box(-(2**99), 1 - 2**99, 2**99 - 1, 2**99)
    assert len(encode_pattern(tree, ".mc").splitlines()) == 100
    with pytest.raises(LifeCircuitError, match="too many"):
        encode_pattern(tree, ".rle")


def test_what_cannot_be_written_is_refused():
    with pytest.raises(LifeCircuitError, match="cannot tell"):
        encode_pattern(Pattern(as_cells(GLIDER)), "out.txt")
    with pytest.raises(LifeCircuitError, match="cannot hold"):
        encode_pattern(Pattern(as_cells([(0, 0), (10**6, 10**6)])), ".cells")


def test_a_gzip_bomb_is_refused(monkeypatch):
    monkeypatch.setattr("lifecircuit.life.formats.MAX_FILE_BYTES", 1 << 20)
    with pytest.raises(LifeCircuitError, match="unpacks to more"):
        parse_pattern(gzip.compress(b"b" * (2 << 20)))


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("rounds", [300, pytest.param(10_000, marks=pytest.mark.slow)])
def test_damaged_files_load_soundly_or_are_refused(suffix, rounds):
    chance = random.Random(rounds)
    clean = encode_pattern(Pattern(scatter(0, 20, 12), 3, ("note",)), suffix)
    junk = [*(bytes([c]) for c in b"\n $!#.*0-9bO,=\xff\x0c\x1c\x85"), b"9" * 22, "\u0663".encode()]
    for _ in range(rounds):
        data = bytearray(clean)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(data) + 1)
            data[at : at + chance.choice([0, 1, 1, 5, 500])] = chance.choice([b"", *junk])
        try:
            cells = parse_pattern(bytes(data)).cells
        except LifeCircuitError:
            continue
        assert np.array_equal(symmetric_difference(cells), cells), bytes(data)


def test_reading_files_does_not_import_numba():
    code = (
        "import sys, lifecircuit.life.formats, lifecircuit.engines; print('numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
