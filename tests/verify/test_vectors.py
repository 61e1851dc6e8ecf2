import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lifecircuit.diagnostics import LifeCircuitError, LifeCircuitWarning
from lifecircuit.frontend.load import parse_design
from lifecircuit.testbench.bench import LogicBench
from lifecircuit.testbench.cases import run_cases
from lifecircuit.testbench.table import Table
from lifecircuit.testbench.vectors import read_vectors

ADDER = parse_design("module m(a[12], b) -> (sum[13]) { sum = a + b; }").netlist
CLEAN = [({"a": 1234, "b": 1}, {"sum": 1235}), ({"a": 5, "b": 0}, {"sum": 5})]


def read(folder, data, netlist=ADDER):
    path = folder / "v.csv"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_vectors(path, netlist).steps


@pytest.mark.parametrize(
    "data",
    [
        "a,b,sum\n1234,1,1235\n5,0,5",
        "\ufeffa;b;sum\r\n1234;1;1235\r\n5;0;5\r\n;;\r\n",
        "a\tb\tsum\r1234\t1\t1235\r5\t0\t5\r".encode("utf-16"),
        "sep=;\nA;B;Sum\n1.234;TRUE;1.235,00\n5,0;false;5\n",
        "Essai général,,\nsum,,\n\na,b,sum,,\n1234,1,1235,,\n\n5,0,5,,\n".encode("cp1252"),
        '"a", "b", "sum"\n"1,234", "1", "1 235"\n="5",\'0,5.0\n',
        ',a,b,sum,notes\n0,0x4d2,0b1,1235,"two\nlines"\n1,005,0,5,\n',
        "a,b,sum,author\n-,-,-,-\n1.234E+03,1,1.23500e3,me\n5.00E+00,0,5,me\n",
        "# a b sum\n\na[12] b\tsum[13]  # two\r\n0100_1101_0010 1 0x4d3\n5  0\t0000000000101\n",
        "The sum of a and b\nA[12],B,Sum\n0o2322,1,1235\n000000000101,0,5\n",
        "a,b,sum\n1.234E+03,1E+00,1235\n5E+00,0E+00,5\n",
        "# a comment\nsum,b,a\n1235,1,1234\n# another\nsum,b,a\n5,0,5\n",
    ],
)
@pytest.mark.filterwarnings("ignore:.*`author`")
def test_spreadsheet_spellings_read_alike(tmp_path, data):
    assert [(step.inputs, step.expected) for step in read(tmp_path, data)] == CLEAN


def test_blank_cells_hold_inputs_and_skip_outputs(tmp_path):
    steps = read(tmp_path, "a,b,sum\n1,,x\n,1,\n2\n")
    assert [(s.inputs, s.expected) for s in steps] == [
        ({"a": 1}, {}),
        ({"b": 1}, {}),
        ({"a": 2}, {}),
    ]


def test_a_row_is_a_cycle_only_with_a_clock(tmp_path):
    flop = parse_design("module m(d) -> (q) { reg r = 0; r <= d; q = r; }").netlist
    assert [step.ticks for step in read(tmp_path, "cycle,d,q\n0,1,0\n1,0,1\n", flop)] == [1, 1]
    assert [step.ticks for step in read(tmp_path, "a\n1\n")] == [0]


@pytest.mark.parametrize(
    ("data", "line", "words"),
    [
        ("", 1, "no row names a port"),
        ("1,2,3\n", 1, "no row names a port"),
        ("a,b,sum\n", 1, "no vectors"),
        ("a,b,summ\n1,1,2\n", 1, "did you mean `sum`"),
        ("a,b,a\n1,1,2\n", 1, "two columns"),
        ("a,b,sum\n1,234,1,5\n", 2, "4 values"),
        ("a,,sum\n1,1,5\n", 2, "no heading"),
        ("a,b,sum\n\n1,2,3\n", 3, "does not fit 1 bit"),
        ("a,b,sum\n0101,1,6\n", 2, "could be 5 or 101"),
        ("a;b;sum\n1.000;1;2\n", 2, "could be 1 or 1000"),
        ("a,b,sum\n1.5,1,2\n", 2, "not a whole number"),
        ("a,b,sum\n1.23E+03,1,2\n", 2, "all its digits"),
        ("a,b,sum\n1E+03,1,2\n", 2, "all its digits"),
        ("a,b,sum\n1e0,1,2\n", 2, "not a whole number"),
        ("a,b,sum\n-2049,1,0\n", 2, "does not fit 12 bits"),
        ("a[8] b sum\n1 1 2\n", 1, "a[12] for its width"),
        ("a[12] b\n0x1x 1\n", 2, "unknown"),
        ("a,b,sum\n1,1,#REF!\n", 2, "not a whole number"),
        ('a,b,sum,notes\n1,1,2,"open\n1,1,3,\n', 2, "never closed"),
        pytest.param("a\n" + "9" * 200_000, 2, "not CSV", id="huge field"),
        (b"PK\3\4", 0, "workbook"),
    ],
)
def test_faults_name_their_line(tmp_path, data, line, words):
    with pytest.raises(LifeCircuitError) as caught:
        read(tmp_path, data)
    assert words in str(caught.value)
    assert caught.value.spans[0].line == line


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text("absum01x,;.\"'\n\t =#\0²", max_size=30))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    try:
        steps = read(tmp_path_factory.getbasetemp(), "a,b,sum\n" + text)
    except LifeCircuitError as error:
        assert error.hint
    else:
        assert all(0 <= step.inputs.get("b", 0) <= 1 for step in steps)


def test_an_exported_table_reads_back(tmp_path):
    Table(inputs | outputs for inputs, outputs in CLEAN).to_csv(tmp_path / "t.csv")
    assert [(s.inputs, s.expected) for s in read_vectors(tmp_path / "t.csv", ADDER).steps] == CLEAN


def test_a_name_is_never_exported_as_a_formula(tmp_path):
    Table([{"=1+1": 2}]).to_csv(tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().split() == ["'=1+1", "2"]


COUNTER = """module m(step[4]) -> (q[4]) {
    reg count[4]; mem seen[2][4];
    count <= count + step; seen[1] <= count; q = count | seen[step[0]] & 0;
}
test "one" { set step = 2; tick 3; expect q == 6; set step = 1; tick; expect q == 7; }
test "two" { set step = 5; tick; expect q == 5; }"""


def failures(folder, text, netlist):
    (folder / "v.csv").write_text(text)
    (outcome,) = run_cases(LogicBench(netlist), [read_vectors(folder / "v.csv", netlist)])
    return [mismatch.span.line for mismatch in outcome.mismatches]


def test_negative_numbers_are_twos_complement(tmp_path):
    (step,) = read(tmp_path, "a,b,sum\n-2,0,\u22121\n")
    assert (step.inputs, step.expected) == ({"a": 4094, "b": 0}, {"sum": 8191})


def test_an_ignored_column_gets_a_warning(tmp_path):
    with pytest.warns(LifeCircuitWarning, match="v.csv:1: the column `carry` names no") as caught:
        read(tmp_path, "cycle,a,b,sum,carry,#mine\n0,1,1,2,0,0\n")
    assert len(caught) == 1


def test_logisim_compares_only_the_digits_that_are_not_x(tmp_path):
    text = "a[12] b sum[13]\n5 0 0x0x5\n5 0 0xxx4\n5 0 <DC>\n5 0 xxxxxxxxxx1x1"
    assert failures(tmp_path, text, ADDER) == [3]


def test_logisim_drives_the_clock_and_starts_each_set_afresh(tmp_path):
    rows = [
        "0 2 0 1 1",
        "1 2 2 1 2",
        "1 3 2 1 3",
        "0 3 2 1 4",
        "1 3 5 1 5",
        "1 1 1 2 1",
        "0 1 9 2 2",
    ]
    text = "\n".join(["clk step[4] q[4] <set> <seq>", *rows])
    assert failures(tmp_path, text, parse_design(COUNTER).netlist) == [8]


def test_a_column_may_be_a_word_of_memory(tmp_path):
    text = "step,seen[1]\n3,0\n3,0\n3,3\n3,0\n"
    assert failures(tmp_path, text, parse_design(COUNTER).observable) == [5]


def test_a_recording_of_several_tests_with_gaps_reads_back(cli, tmp_path):
    source, table = tmp_path / "m.hdl", tmp_path / "m.csv"
    source.write_text(COUNTER)
    assert cli("test", source, "--logic", "--csv", table).exit_code == 0
    result = cli("test", source, "--logic", "--vectors", table, "--strict")
    assert result.exit_code == 0, result.output


def test_a_long_table_takes_a_few_times_its_size(tmp_path):
    text = "b,sum\n" + "0,0\n1,1\n" * 5001
    read(tmp_path, text[:14])  # imports are not counted
    tracemalloc.start()
    steps = read(tmp_path, text)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert (len(steps), steps[-1].expected, steps[-1].span.line) == (10_002, {"sum": 1}, 10_003)
    assert held < 20 * len(text)
