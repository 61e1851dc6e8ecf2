import itertools
import random

import pytest

from lifecircuit.netlist.gates import GATE_ARITY
from lifecircuit.netlist.nodes import Op
from lifecircuit.testbench.bench import LogicBench

ADDER = """\
# Two bits, with the top first
.model adder
.inputs a[1] a[0] \\
    b[0] b[1]   # continued
.outputs s[2] s[0] s[1]
.wire_load_slope 0.1
.subckt full x=a[1] y=b[1] c=k sum=s[1] carry=s[2]
.subckt full x=a[0] y=b[0] c=zero sum=s[0] carry=k
.names zero
.exdc
.names a[0] s[0]
1 1
.end
"""
FULL = """\
.model full
.inputs x y c
.outputs sum carry
.names x y c sum
100 1
010 1
001 1
111 1
.names x y c carry
00- 0
0-0 0
-00 0
.end
"""
HEADER = ".model m\n.inputs a b\n.outputs y\n"


def adds(netlist):
    return all(row["s"] == row["a"] + row["b"] for row in LogicBench(netlist).truth_table())


@pytest.mark.parametrize("saved", [str, lambda t: "\ufeff" + t.replace("\n", "\t\r\n") + "# é"])
def test_subcircuits_and_buses(read, saved):
    assert adds(read("adder.blif", saved(ADDER + FULL)))


def test_search_top_and_recognition_by_content(read, write, tmp_path):
    write("parts/full.blif", FULL + ".search full.blif\n")
    text = ADDER + ".search full.blif\n"
    assert adds(read("adder.txt", text, include=[tmp_path / "parts"]))
    assert list(read("adder.blif", ADDER + FULL, top="full").inputs) == ["x", "y", "c"]


@pytest.mark.parametrize("width", [0, 1, 2, 3, 14])
def test_random_covers(read, width):
    rng = random.Random(width)
    names = " ".join(f"x[{bit}]" for bit in range(width))
    for _ in range(40 if width < 4 else 3):
        marks = "01-" if width < 4 else "01------"
        cubes = ["".join(rng.choices(marks, k=width)) for _ in range(rng.randint(1, 3))]
        value = rng.getrandbits(1)
        rows = "".join(f"{cube} {value}\n" for cube in cubes)
        text = f".inputs x[13] {names.removesuffix('x[13]')}\n.outputs y\n.names {names} y\n{rows}"
        bench = LogicBench(read("cover.blif", text))
        for x in rng.sample(range(1 << width), min(1 << width, 100)):
            bench.set(x=x)
            hit = any(all(m in f"-{x >> i & 1}" for i, m in enumerate(cube)) for cube in cubes)
            assert bench.get("y") == (value if hit else 1 - value)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_a_multiplexer_stays_one_gate(read, order):
    names, low, high = ([row[column] for column in order] for row in ("sab", "01-", "1-1"))
    table = f".names {' '.join(names)} y\n{''.join(low)} 1\n{''.join(high)} 1\n"
    netlist = read("mux.blif", f".inputs s a b\n.outputs y\n{table}")
    (gate,) = [node for node in netlist.nodes if node.op in GATE_ARITY]
    assert (gate.op, gate.inputs) == (Op.MUX, tuple(netlist.inputs[name][0] for name in "sab"))


def test_latches_in_every_form(read, trace):
    netlist = read(
        "shift.blif",
        ".inputs d clk\n.outputs d q[0] q[1] q[2] q[3] q[5]\n.latch d q[0]\n.latch q[0] q[1] 1\n"
        ".latch q[1] q[2] re clk\n.names clk nclk\n0 1\n.latch q[2] q[3] fe nclk 1\n"
        ".latch q[3] q[5] re NIL 2\n",
    )
    assert list(netlist.inputs) == ["d", "clk"]  # other tools keep it as an input too
    assert [row["q"] for row in trace(netlist, [{"d": 1}, {}, {}])] == [0b1010, 0b100101, 0b1011]


@pytest.mark.parametrize(
    ("body", "cause", "line"),
    [
        (".names a y\n1 1\n.names b y\n1 1", "two drivers", 6),
        (".names b a\n1 1\n.names y", "two drivers", 4),
        (".names a c y\n11 1", "nothing drives", 4),
        ("", "nothing drives", 3),
        (".names a y k\n11 1\n.names k y\n0 1", "loop", 6),
        (".names a b y\n1 1", "does not suit", 5),
        (".names a b y\n1x 1", "does not suit", 5),
        (".names a b y\n11 1\n00 0", "both 0 and 1", 6),
        ("11 1", "expected a directive", 4),
        (".frob", "unknown", 4),
        (".latch a", "cannot read this latch", 4),
        (".latch a y ah b 0", "`y` is a level-sensitive latch", 4),
        (".latch a k re a 0\n.latch k y re b 0", "two clocks", 5),
        (".latch a k re b 0\n.latch k y fe b 0", "mixed edges", 5),
        (".latch a y re y 0", "not an input", 4),
        (".latch a y re k 0\n.names k k\n0 1", "not an input", 4),
        (".latch a y re a 0", "used as data", 4),
        (".gate nand2 A=a B=b O=y", ".gate", 4),
        (".subckt m a=a b=b y=y", "contains itself", 4),
        (".subckt other a=a", "no model", 4),
        (".subckt full a", "pin=signal", 4),
        (".subckt full q=a\n" + FULL, "no pin `q`", 4),
        (".subckt box\n.model box\n.blackbox\n.end", ".blackbox", 6),
        (".end\n.names y", "follows `.end`", 5),
        (".model m", "two models", 4),
        (".search gone\0.blif", "cannot find", 4),
        (".inputs c[999999999]", "bits wide", 4),
    ],
)
def test_malformed_files(refusal, body, cause, line):
    error = refusal("bad.blif", HEADER + body)
    assert cause in error.message
    assert line in [span.line for span in error.spans]


@pytest.mark.parametrize(("levels", "copies", "cause"), [(60, 2, "expands"), (3000, 1, "nested")])
def test_runaway_hierarchies_are_refused_before_they_are_built(refusal, levels, copies, cause):
    models = [f".model m{n}\n.outputs y\n" + f".subckt m{n + 1}\n" * copies for n in range(levels)]
    assert cause in refusal("deep.blif", "".join(models) + f".model m{levels}\n").message


def test_deep_logic_in_reverse_order(read):
    gates = "".join(f".names n{n - 1} b n{n}\n01 1\n10 1\n" for n in range(5001, 0, -1))
    bench = LogicBench(read("deep.blif", f".inputs n0 b\n.outputs n5001\n{gates}"))
    assert [row["n5001"] for row in bench.truth_table()] == [0, 1, 1, 0]
