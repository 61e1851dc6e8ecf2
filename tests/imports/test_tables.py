"""Truth tables in CSV and PLA as sources, and `lifecircuit table`."""

import itertools
import json
import random

import pytest

import lifecircuit
from lifecircuit import LifeCircuitError, LifeCircuitWarning

pytestmark = pytest.mark.filterwarnings("error::lifecircuit.LifeCircuitWarning")
OR = "a,b,->,y\n0,0,,0\n1,-,,1\n0,1,,1\n"


def column(text, name="y"):
    return lifecircuit.truth_table(text=text).column(name)


def random_rows(rng, inputs, outputs):
    """Rows that cover each input once, with `-` on both sides."""
    rows = ["-" * inputs]
    for _ in range(rng.randrange(2 << inputs)):
        row = rows.pop(rng.randrange(len(rows)))
        at = rng.randrange(inputs)
        rows += [row[:at] + bit + row[at + 1 :] for bit in "01"] if row[at] == "-" else [row]
    return [(row, "".join(rng.choices("01-", (4, 4, 1), k=outputs))) for row in rows]


def random_table(seed):
    rng = random.Random(seed)
    inputs, outputs = rng.randint(1, 6), rng.randint(1, 3)
    rows = random_rows(rng, inputs, outputs)
    if seed % 2:
        lines = [f".i {inputs}", f".o {outputs}", ".type fr", *map(" ".join, rows)]
    else:
        names = [*"abcdef"[:inputs], "->", *"xyz"[:outputs]]
        lines = [",".join(cells) for cells in (names, *([*a, "", *b] for a, b in rows))]
    return "\n".join(lines), rows


def assert_holds(table, rows):
    shown = ["".join(map(str, row.values())) for row in table]
    for left, right in rows:
        for bits in itertools.product(*(mark.replace("-", "01") for mark in left)):
            found = shown[int("".join(bits), 2)]
            assert all(want in ("-", bit) for want, bit in zip(left + right, found, strict=True))


def test_random_tables_come_back_unchanged():
    for text, rows in map(random_table, range(200)):
        assert_holds(lifecircuit.truth_table(text=text), rows)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_random_tables_come_back_from_the_cells(seed):
    text, rows = random_table(seed)
    circuit = lifecircuit.compile(text=text, effort="low", bare=True, verify=False)
    assert_holds(circuit.bench().truth_table(), rows)


@pytest.mark.parametrize(
    "text",
    [
        OR,
        "\ufeff" + OR.replace("\n", "\r\n"),
        "sep=;\nMy gate: a b -> y;;;\n;;;\n" + OR.replace(",", ";"),
        OR.replace(",", "\t").replace("->", "\u2192").replace("-", "\u2013"),
        '"a","b","\'->","y",Notes\n0,0,->,FALSE,off\nTRUE,x,->,1.0\n0,1,->,1,"on, too"\n',
        ",a,b,->,y\n1,0,0,,0\n2,1,-,,1\n3,0,1,,1\n",
        "| a | b | -> | y |\n|---|---|---|---|\n| 0 | 0 | | 0 |\n| 1 | - | | 1 |\n| - | 1 | | 1 |",
        "a b -> y\n0 0 0\n1 - -> 1\n0 1 1\n",
        "n[2],->,y\n00,,0\n1-,,1\n1,,1\n",
        "n[1],n[0],->,y\n0,0,,0\n1,-,,1\n0,1,,1\n",
        ".i 2\n.o 1\n.ilb a b\n.ob y\n.p 3\n1- 1 # either\n2\n1|4\n00 0\n.e\n",
    ],
)
def test_every_spelling_reads_alike(text):
    assert column(text) == [0, 1, 1, 1]


def test_a_column_may_hold_the_high_bits_of_a_port():
    table = lifecircuit.truth_table(text="a,->,y[3:2],y[1:0]\n0,,1,0\n1,,0,3\n")
    assert (table.outputs, table.column("y")) == (["y"], [4, 3])


def test_a_column_of_musical_notes_may_hold_either():
    assert lifecircuit.truth_table(text="a,->,y,note\n0,,1,1\n1,,0,X\n").outputs == ["y", "note"]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("10 1000", [2, 8]),  # binary, after a spreadsheet has dropped the zeros
        ("0010 11", [2, 3]),
        ("10 9", [10, 9]),
        ("0xa 0b10", [10, 2]),
        ("-3 7", [-3, 7]),
    ],
)
def test_a_column_is_binary_or_decimal_as_a_whole(cells, values):
    assert column("a,->,y[4]\n0,,{}\n1,,{}".format(*cells.split())) == values


@pytest.mark.parametrize(
    ("name", "text", "words", "lines"),
    [
        ("t.csv", OR + "1,1,,0", "`y` different values for a=1, b=1", [3, 5]),
        ("t.csv", OR + "1,,,1", "column `b` is empty", [5]),
        ("t.csv", OR + "1,1,1", "stands under `->`", [5]),
        ("t.csv", OR + "1,1,,2", "does not fit 1 bit", [5]),
        ("t.csv", OR + "1,1,,yes", "is not a value", [5]),
        ("t.csv", OR + "1,1,,1,1", "5 values", [5]),
        ("t.csv", "a,->,y[4]\n0,,0\n1,,10", "could be 2 or 10", [3]),
        ("t.csv", "a,a,->,y\n0,0,,0", "two columns", [1]),
        ("t.csv", "a,->,a\n0,,0", "an input and an output", [1]),
        ("t.csv", "a,->,y[99999]\n0,,0", "wider than", [1]),
        ("t.csv", "a,->\n0", "no output", [1]),
        ("t.csv", "a,b,y\n0,0,0", "no column headed `->`", [0]),
        ("t.pla", ".i 2\n.o 1\n.type fr\n1- 1\n-1 0", "different values for x0=1, x1=1", [4, 5]),
        ("t.pla", ".i 2\n.o 1\n1 1\n11 1", "not a row of 2 inputs", [3]),
        ("t.pla", ".i 2\n11 1", "how many outputs", [0]),
        ("t.pla", ".i 2\n.o 1\n.ilb a\n", "2 different names", [3]),
        ("t.pla", ".mv 3 1 4 2", "is not read", [1]),
    ],
)
def test_faults_are_refused_with_their_lines(refusal, name, text, words, lines):
    error = refusal(name, text)
    assert words in error.message
    assert [span.line for span in error.spans] == lines


def test_missing_rows_are_named_and_give_0():
    with pytest.warns(LifeCircuitWarning, match="outputs are 0 for a=0; a=1, b=0 "):
        assert column("a,b,->,y\n1,1,,1") == [0, 0, 0, 1]


def test_a_wide_table_is_checked_and_built():
    rows = [",".join([*("0" * n + "1").ljust(40, "-"), "", str(n)]) for n in range(40)]
    text = "\n".join([",".join(f"r{n}" for n in range(40)) + ",->,first[6]", *rows])
    with pytest.warns(LifeCircuitWarning, match="r0=0, r1=0, .* r39=0 "):
        bench = lifecircuit.logic_bench(text=text)
    bench.set(r17=1, r30=1)
    assert bench.get("first") == 17


@pytest.mark.slow
def test_abc_reads_a_pla_alike(write, tool, cli, tmp_path):
    rows = random_rows(random.Random(1), 11, 3)[:60]
    lines = [".i 11", ".o 3", *(f"{a} {b.replace('-', '0')}" for a, b in rows), ".e\n"]
    cli("export", write("t.pla", "\n".join(lines)), "-o", tmp_path / "t.blif")
    assert "are equivalent" in tool("abc", "-c", "cec t.pla t.blif")


@pytest.mark.parametrize(
    "body",
    [
        "(a[2], b[2]) -> (y[3]) { y = a + b; }",
        "(a) -> (y[4]) { y = a ? 10 : 0; }",
        "(signed a[2]) -> (signed y[3]) { y = a - 1; }",
        "(a[2]) -> (y[4]) { mem rom[3][4] = [7, 1, 9]; y = rom[a]; }",
    ],
)
def test_a_saved_table_is_the_same_design_and_its_test(cli, write, tmp_path, body):
    source, saved = write("m.hdl", f"module m{body}"), tmp_path / "m.csv"
    assert cli("table", source, "-o", saved).output == ""
    table = lifecircuit.truth_table(source)
    assert table == lifecircuit.logic_bench(source).truth_table() == lifecircuit.truth_table(saved)
    assert cli("test", source, "--logic", "--strict", "--vectors", saved).exit_code == 0


def test_state_is_tabulated_with_its_next_value(cli, write):
    source = write(
        "m.hdl",
        "enum S { OFF, ON } module m(go) -> (y) { reg S s; if (go) s <= ON; y = s == OFF; }",
    )
    assert [line.split() for line in cli("table", source).output.splitlines()] == [
        ["go", "s", "->", "y", "next_s"],
        ["0", "OFF", "1", "OFF"],
        ["0", "ON", "0", "ON"],
        ["1", "OFF", "1", "ON"],
        ["1", "ON", "0", "ON"],
    ]
    assert json.loads(cli("table", source, "--json").output)["outputs"] == ["y", "next_s"]


def test_a_notebook_shows_names_as_text():
    page = lifecircuit.truth_table(text="<b>,->,y\n0,,1\n1,,0")._repr_html_()
    assert "<th>&lt;b&gt;</th>" in page
    assert page.count("<tr>") == 3


def test_a_long_table_is_refused():
    with pytest.raises(LifeCircuitError, match="17 bits"):
        lifecircuit.truth_table(text="y = ^a[16:0];")
