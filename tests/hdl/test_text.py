"""Characters, strings, and the library that draws them."""

import pytest

import lifecircuit
from lifecircuit.library.font import PITCH, lettering


def test_strings_are_lists_of_bytes_and_quotes_alone_still_name_a_file(tmp_path):
    (tmp_path / "a.hex").write_text("7 8")
    source = r"""
        const WORDS = text("a.hex\"//é\x00\\");
        module m(i[4]) -> (y[8], word[4], marks[16]) {
            y = WORDS[i];
            word = "a.hex"[1];
            marks = {'\'', '"'};
        }"""
    bench = lifecircuit.logic_bench(text=source, include=tmp_path)
    assert bytes(row["y"] for row in bench.truth_table()) == 'a.hex"//é\0\\\0\0\0\0'.encode()
    assert (bench.get("word"), bench.get("marks")) == (8, 0x2722)


def test_a_define_replaces_a_string():
    source = 'module m#(S = text("ab"))() -> (y[8]) { y = S[len(S) - 1]; }'
    assert lifecircuit.logic_bench(text=source, defines={"S": "007"}).get("y") == ord("7")
    with pytest.raises(lifecircuit.LifeCircuitError, match="is a string"):
        lifecircuit.logic_bench(text=source, defines={"S": 7})


def ink(columns):
    """The pixels of some columns, moved to the left edge."""
    pixels = {(x, y) for x, bits in enumerate(columns) for y in range(8) if bits >> y & 1}
    return {(x - min(pixels)[0], y) for x, y in pixels}


def label(mark):
    pixels = {tuple(cell) for cell in (lettering(mark) // PITCH).tolist()}
    return {(x - min(pixels)[0], y) for x, y in pixels}


def test_the_font_is_that_of_the_labels():
    bench = lifecircuit.logic_bench(text='import "library/font.hdl";')
    glyphs = [row["columns"] for row in bench.truth_table()]
    assert len(set(glyphs)) == 95
    for code, glyph in enumerate(glyphs):
        assert ink(glyph.to_bytes(5, "little")) == (label(chr(code)) if 32 < code < 127 else set())


def test_a_marquee_goes_round():
    source = r"""import "library/marquee.hdl";
        module m(go) -> (y[8]) { y = marquee#(text("g\t{"))(go); }"""
    bench = lifecircuit.logic_bench(text=source)
    bench.tick(4)
    bench.set(go=1)
    for mark in "g?{g?":
        columns = []
        for _ in range(6):
            columns.append(bench.get("y"))
            bench.tick()
        assert (ink(columns), columns[-1]) == (label(mark), 0)
