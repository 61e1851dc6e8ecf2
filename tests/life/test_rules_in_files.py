"""A file is read under the rule, and with the cells, that a viewer would give it."""

import pytest

from lifecircuit.diagnostics import LifeCircuitError, LifeCircuitWarning
from lifecircuit.life.formats import parse_pattern

GLIDER = [[1, 0], [2, 1], [0, 2], [1, 2], [2, 2]]
HEADER, BODY = "x = 3, y = 3, rule = B3/S23\n", "bo$2bo$3o!\n"
COMPILED = "#C lc:format 1\n"


@pytest.mark.parametrize(
    "text",
    [
        "x = 3, y = 3, rule = LifeSuper\n.A$2.M$3I!",
        "x = 3, y = 3, rule = B3/S23Super\nBpAX$2DW$CEG!",
        "x = 3, y = 3, rule = b3/s23history\n.A$2DC$3E!",
        f"#rows are short\n{HEADER}#r 23/3\n{BODY}",
        f'{COMPILED}#C [[ LABEL 0 0 1 "a PASTE b" PASTEMODE XOR PASTE o! 0 0 ]]\n{HEADER}{BODY}',
    ],
)
@pytest.mark.filterwarnings("error")
def test_marks_and_other_spellings_of_life_give_a_glider(text):
    assert parse_pattern(text).cells.tolist() == GLIDER


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        (f"{HEADER}#r B36/S23\n{BODY}", "not Conway's Life", 2),
        (f"{HEADER}bo$\n#rb36/s23 for fun\n2bo$3o!", "not Conway's Life", 3),
        (f"#r B3/S23\n#r B36/S23\nx = 3, y = 3\n{BODY}", "not Conway's Life", 2),
        ("[M2]\n#Rb36/s23\n.*$\n4 1 0 0 0\n", "not Conway's Life", 2),
        ("x = 1, y = 1, rule = LifeSuper\nF!", "not a cell state", 2),
        ("x = 1, y = 1, rule = LifeHistory\nG!", "not a cell state", 2),
        (f"{COMPILED}#rWireWorld\n{HEADER}{BODY}", "not Conway's Life", 2),
        (f"{COMPILED}{HEADER} #C 3o\n{BODY}", "indented comment", 3),
        pytest.param(f"{COMPILED}#C {'o' * 20_000}\n{HEADER}{BODY}", "long comment", 2, id="long"),
        (f"{COMPILED}#C [[ ZOOM 2\n#C KILLGLIDERS ]]\n{HEADER}{BODY}", "KILLGLIDERS", 3),
    ],
)
def test_what_a_viewer_would_run_differently_is_refused(text, cause, line):
    with pytest.raises(LifeCircuitError, match=cause) as caught:
        parse_pattern(text)
    assert caught.value.spans[0].line == line


def test_a_later_rule_line_may_bring_a_torus():
    assert parse_pattern(f"{HEADER}#r B3/S23:T20,20\n{BODY}").torus == (20, 20)


@pytest.mark.parametrize("start", ["\ufeff", "My adder\n"])
def test_a_start_that_golly_misreads_gets_a_warning(start):
    with pytest.warns(LifeCircuitWarning, match="Golly will misread"):
        assert parse_pattern(f"{start}{COMPILED}{HEADER}{BODY}").cells.tolist() == GLIDER
