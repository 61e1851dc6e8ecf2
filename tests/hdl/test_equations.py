"""A file of bare equations."""

import pytest

import lifecircuit
from lifecircuit.frontend.load import parse_design

pytestmark = pytest.mark.filterwarnings("error")


def widths(ports):
    return " ".join(f"{name}:{len(bus)}" for name, bus in ports.items())


@pytest.mark.parametrize(
    ("text", "inputs", "outputs"),
    [
        ("y = c & b | ~a;", "a:1 b:1 c:1", "y:1"),
        ("t = x10 ^ x2; y = t & x1;", "x1:1 x2:1 x10:1", "t:1 y:1"),
        ("y = _t & c; _t = a ^ b;", "a:1 b:1 c:1", "y:1"),
        ("const N = 4; total = a[N - 1:0] + b[1:0];", "a:4 b:2", "total:5"),
        ("{carry, low} = a + b + c;", "a:1 b:1 c:1", "carry:1 low:1"),
        ("y[0] = a; y[1] = ~a;", "a:1", "y:2"),
        ("n = sum(a[2:0][i] for i in 0..3);", "a:3", "n:2"),
        ('import "half_adder.hdl"; (s, c) = half_adder(a = p, b = q);', "p:1 q:1", "s:1 c:1"),
    ],
)
def test_ports_are_inferred(text, inputs, outputs, checkout):
    netlist = parse_design(text, include=[checkout / "examples"]).netlist
    assert (widths(netlist.inputs), widths(netlist.outputs)) == (inputs, outputs)


def test_values():
    table = lifecircuit.truth_table(text="y = a & b | ~c; n = a + b + c;")
    assert table.column("y") == [1, 0, 1, 0, 1, 0, 1, 1]
    assert table.column("n") == [0, 1, 1, 2, 1, 2, 2, 3]


def test_the_file_is_a_module_for_others(tmp_path):
    (tmp_path / "2-input.hdl").write_text("y = a & ~b;")
    (tmp_path / "sum.hdl").write_text('import "2-input.hdl"; y = sum({p, q}) > _2_input(q, p);')
    assert lifecircuit.truth_table(tmp_path / "sum.hdl").column("y") == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("N = 8; module m(a) -> (y) { y = a; }", "const NAME"),
        ("y = a & true;", "write 1 for true"),
        ("y = a' & b;", "`~a` for NOT"),
        ("y = a \u2227 b;", "`a & b` for AND"),
        ("q = ~(s & r); r = ~q;", "combinational loop"),
        ("_t = a;", "no outputs"),
        ("y = a & b", "expected `;`"),
    ],
)
def test_slips_are_explained(text, words):
    with pytest.raises(lifecircuit.LifeCircuitError) as caught:
        parse_design(text)
    assert words in str(caught.value)
    assert caught.value.spans[0].line == 1
