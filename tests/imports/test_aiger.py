import pytest

from lifecircuit.diagnostics import LifeCircuitWarning
from lifecircuit.testbench.bench import LogicBench

# A half adder whose gates are out of order, as the ASCII form allows.
HALF_ADDER = "aag 7 2 0 2 3\n2\n4\n6\n12\n6 13 15\n12 2 4\n14 3 5\n"
SYMBOLS = "i0 a[1]\ni1 a[0]\no0 sum[0]\no1 sum[1]\nc\nany text\n"


def binary_number(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + binary_number(value >> 7)


@pytest.mark.parametrize(
    "saved",
    [str, lambda t: "\ufeff" + t.replace("\n", " \r\n"), lambda t: t.encode("utf-16"), str.strip],
)
def test_symbols_make_buses(read, saved):
    table = LogicBench(read("half.aag", saved(HALF_ADDER + SYMBOLS))).truth_table()
    assert [(row["a"], row["sum"]) for row in table] == [(0, 0), (1, 1), (2, 1), (3, 2)]


def test_binary_gates_with_long_deltas_and_newline_bytes(read):
    gates = binary_number(10) + binary_number(190) + binary_number(1) + binary_number(198)
    netlist = read("wide.aig", b"aig 102 100 0 1 2\n204\n" + gates + b"o0 y\nc\n\xff\0")
    bench = LogicBench(netlist)  # y = ~(pi95 & pi00) & ~pi01
    for a, b, c in [(0, 0, 0), (1, 1, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]:
        bench.set(pi95=a, pi00=b, pi01=c)
        assert bench.get("y") == (not (a and b) and not c)


@pytest.mark.parametrize("inputs", [1, 10, 11])
def test_nameless_ports_are_named_as_abc_names_them(read, tool, tmp_path, inputs):
    netlist = read("n.aig", f"aig {inputs} {inputs} 0 2 0\n3\n2\n")
    tool("abc", "-c", "read n.aig; strash; write_bench -l n.bench")
    theirs = read("n.bench", (tmp_path / "n.bench").read_text())
    assert [*netlist.inputs, *netlist.outputs] == [*theirs.inputs, *theirs.outputs]


def test_latch_resets_constants_and_bad_states(read, trace):
    text = "aag 3 0 3 5 0 1\n2 3\n4 5 1\n6 7 6\n2\n4\n6\n0\n1\n3\nl0 same\nl1 same\n"
    rows = trace(read("latches.aag", text), [{}, {}])
    assert [list(row.values()) for row in rows] == [[0, 1, 0, 0, 1, 1], [1, 0, 1, 0, 1, 0]]


@pytest.mark.parametrize(
    ("content", "cause", "line"),
    [
        ("", "not an AIGER file", 0),
        ("aag 1 1 0\n", "header", 1),
        ("aag 1 1 0 0 0\n2\n", "no outputs", 1),
        ("aag 1 1 0 1 1\n", "header counts", 1),
        ("aig 999999999 999999999 0 1 0\n2\n", "more than", 1),
        ("aag 0 0 0 1 0 999999999\n0\n", "breaks off", 2),
        (f"aag {'9' * 5000} 0 0 1 0\n0\n", "header", 1),
        ("aag 1 1 0 1 0 0 1\n2\n2\n2\n", "constraints", 1),
        ("aag 1 1 0 1 0\n2\n", "breaks off", 2),
        ("aag 1 1 0 1 0\n3\n2\n", "cannot be defined", 2),
        ("aag 2 2 0 1 0\n2\n2\n2\n", "cannot be defined", 3),
        ("aag 1 1 0 1 0\n2\n4\n", "too large", 3),
        ("aag 2 1 0 1 0\n2\n4\n", "nothing drives", 3),
        ("aag 2 0 0 1 2\n2\n2 4 1\n4 2 1\n", "loop", 4),
        ("aag 2 0 1 1 0\n2 3 4\n2\n", "cannot start", 2),
        ("aag 1 1 0 1 0\n2\n2\ni1 a\n", "expected the name", 4),
        (b"aig 2 1 0 1 1\n4\n\x82", "breaks off", 2),
        (b"aig 2 1 0 1 1\n4\n\x00\x00", "does not come before", 0),
        (b"aig 2 1 0 1 1\n4\n\x02\x09", "does not come before", 0),
    ],
    ids=lambda value: str(value)[:30],
)
def test_malformed_files(refusal, content, cause, line):
    error = refusal("bad.aig", content)
    assert cause in error.message
    assert error.spans[-1].line == line


def test_repeated_names_are_made_unique(read, trace):
    with pytest.warns(LifeCircuitWarning, match="two ports are called"):
        netlist = read("a.aag", "aag 2 2 0 3 0\n2\n4\n2\n3\n4\ni0 a\ni1 a\no0 s\no1 s\no2 s_2\n")
    assert trace(netlist, [{"a": 1, "a_2": 0}]) == [{"s": 1, "s_3": 0, "s_2": 0}]


def test_an_unknown_start_gets_a_warning(read):
    with pytest.warns(LifeCircuitWarning, match="a.aag:2: `lo0` has no start value"):
        read("a.aag", "aag 1 0 1 1 0\n2 3 2\n2\n")


def test_abcs_flip_flop_in_a_bench_file(read, refusal, trace):
    text = "INPUT(a)\nOUTPUT(y)\ny = DFFRSE( n, gnd, gnd, gnd, gnd )\nn = LUT 0x2 ( a )\n"
    assert [row["y"] for row in trace(read("a.bench", text), [{"a": 1}, {"a": 0}, {}])] == [0, 1, 0]
    assert "uses its reset" in refusal("a.bench", text.replace("n, gnd", "n, a")).message
