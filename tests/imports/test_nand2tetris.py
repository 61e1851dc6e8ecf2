import random

import pytest

from lifecircuit.frontend.load import load_design
from lifecircuit.frontend.nand2tetris.builtins import BUILTINS
from lifecircuit.netlist.nodes import Op
from lifecircuit.testbench.bench import LogicBench

WORD = 0xFFFF


def alu(x, y, zx, nx, zy, ny, f, no):
    x, y = (0 if zx else x) ^ WORD * nx, (0 if zy else y) ^ WORD * ny
    out = (x + y & WORD if f else x & y) ^ WORD * no
    return out, out == 0, out >> 15


def multiplexer(*values):
    return (values[values[-1]],)


def demultiplexer(ways):
    return lambda value, sel: [value * (way == sel) for way in range(ways)]


# Pins as the course declares them, and what the outputs should be.
COMBINATIONAL = {
    "Nand": ("a b", "out", lambda a, b: [1 - a * b]),
    "Not": ("in", "out", lambda a: [1 - a]),
    "And": ("a b", "out", lambda a, b: [a & b]),
    "Or": ("a b", "out", lambda a, b: [a | b]),
    "Xor": ("a b", "out", lambda a, b: [a ^ b]),
    "Mux": ("a b sel", "out", multiplexer),
    "DMux": ("in sel", "a b", demultiplexer(2)),
    "Not16": ("in[16]", "out[16]", lambda a: [a ^ WORD]),
    "And16": ("a[16] b[16]", "out[16]", lambda a, b: [a & b]),
    "Or16": ("a[16] b[16]", "out[16]", lambda a, b: [a | b]),
    "Mux16": ("a[16] b[16] sel", "out[16]", multiplexer),
    "Or8Way": ("in[8]", "out", lambda a: [a != 0]),
    "Mux4Way16": ("a[16] b[16] c[16] d[16] sel[2]", "out[16]", multiplexer),
    "Mux8Way16": ("[16] ".join("abcdefgh") + "[16] sel[3]", "out[16]", multiplexer),
    "DMux4Way": ("in sel[2]", "a b c d", demultiplexer(4)),
    "DMux8Way": ("in sel[3]", "a b c d e f g h", demultiplexer(8)),
    "HalfAdder": ("a b", "sum carry", lambda *bits: divmod(sum(bits), 2)[::-1]),
    "FullAdder": ("a b c", "sum carry", lambda *bits: divmod(sum(bits), 2)[::-1]),
    "Add16": ("a[16] b[16]", "out[16]", lambda a, b: [a + b & WORD]),
    "Inc16": ("in[16]", "out[16]", lambda a: [a + 1 & WORD]),
    "ALU": ("x[16] y[16] zx nx zy ny f no", "out[16] zr ng", alu),
}


def loaded(old, new, load, address=None):
    return new if load else old


def counted(old, new, load, inc, reset):
    return 0 if reset else new if load else old + inc & WORD


CLOCKED = {
    "DFF": ("in", "out", lambda old, new: new),
    "Bit": ("in load", "out", loaded),
    "Register": ("in[16] load", "out[16]", loaded),
    "ARegister": ("in[16] load", "out[16]", loaded),
    "DRegister": ("in[16] load", "out[16]", loaded),
    "PC": ("in[16] load inc reset", "out[16]", counted),
    "RAM8": ("in[16] load address[3]", "out[16]", loaded),
    "RAM64": ("in[16] load address[6]", "out[16]", loaded),
    "RAM512": ("in[16] load address[9]", "out[16]", loaded),
    "RAM4K": ("in[16] load address[12]", "out[16]", loaded),
}


def chip(inputs, outputs, parts, name="Top"):
    pins = f"IN {inputs.replace(' ', ', ')}; OUT {outputs.replace(' ', ', ')};"
    return f"CHIP {name} {{ {pins} PARTS:\n{parts}\n}}"


def wrapper(name, inputs, outputs):
    pins = [pin.partition("[")[0] for pin in f"{inputs} {outputs}".split()]
    return chip(inputs, outputs, f"{name}({', '.join(f'{pin}={pin}' for pin in pins)});")


def samples(netlist, count):
    rng = random.Random(1)
    for _ in range(count):
        yield {
            name: rng.choice([rng.getrandbits(len(bus)), 0, (1 << len(bus)) - 1])
            for name, bus in netlist.inputs.items()
        }


def test_every_built_in_chip_has_a_model():
    assert set(BUILTINS) == {*COMBINATIONAL, *CLOCKED, "RAM16K", "Screen", "ROM32K", "Keyboard"}


@pytest.mark.parametrize("fold", [True, False])
@pytest.mark.parametrize("name", COMBINATIONAL)
def test_combinational_built_ins(read, trace, name, fold):
    inputs, outputs, model = COMBINATIONAL[name]
    netlist = read("Top.hdl", wrapper(name, inputs, outputs), fold=fold)
    rows = list(samples(netlist, 200))
    assert [list(row.values()) for row in trace(netlist, rows)] == [
        list(model(*row.values())) for row in rows
    ]


@pytest.mark.parametrize("name", CLOCKED)
def test_clocked_built_ins(read, trace, name):
    inputs, outputs, model = CLOCKED[name]
    netlist = read("Top.hdl", wrapper(name, inputs, outputs))
    rows, words = list(samples(netlist, 200)), {}
    for row, seen in zip(rows, trace(netlist, rows), strict=True):
        address = row.get("address")
        assert seen["out"] == words.get(address, 0)
        words[address] = model(seen["out"], *row.values())
    assert len(netlist.memories) == name.startswith("RAM")
    if name not in ("DFF", *(memory.name for memory in netlist.memories)):
        (register,) = netlist.registers
        shapes = [(netlist.nodes[n].op, netlist.nodes[n].inputs[1]) for n in register.next]
        assert shapes == [(Op.MUX, state) for state in register.state]


@pytest.mark.parametrize("name", ["ALU", "PC"])
def test_the_examples_equal_the_built_ins(read, trace, checkout, name):
    example = load_design(checkout / f"examples/nand2tetris/{name}.hdl").netlist
    builtin = read("Top.hdl", wrapper(name, *(COMBINATIONAL | CLOCKED)[name][:2]))
    rows = list(samples(example, 300))
    assert trace(example, rows) == trace(builtin, rows)


def test_what_students_write(read):
    text = """\ufeff// Größe\r
        /** A comment that says CHIP, and holds a / and a *. */\r
        CHIP Top{
          IN\ta[4] , // four
             s ;
          OUT out[8], same, unset;
          PARTS :
          Not ( in = not-s.1 , out = same ) ;
          Add16(a[0..3]=a, a[4..5]=true, b=false, b[0]=s, out[0..5]=out[2..7], out=sum_);
          HalfAdder(a=s, b=true, sum=not-s.1, carry=false);
          Or(a=sum_[0], out=out[0]);
        }"""
    for row in LogicBench(read("Top.hdl", text)).truth_table():
        total = row["a"] + 48 + row["s"] & 63
        assert (row["out"], row["same"], row["unset"]) == (total << 2 | total & 1, row["s"], 0)


def test_neighbours_come_before_include_folders_and_built_ins(read, write, tmp_path):
    def ones(**options):
        table = LogicBench(read("Top.hdl", wrapper("And", "a b", "out"), **options)).truth_table()
        return sum(row["out"] for row in table)

    write("01/And.hdl", chip("a b", "out", "Xor(a=a, b=b, out=out);", "And"))
    assert (ones(), ones(include=[tmp_path / "01"])) == (1, 2)
    write("And.hdl", "CHIP And { IN a, b; OUT out; BUILTIN Or; CLOCKED a; }")
    assert ones(include=[tmp_path / "01"]) == 3


def test_several_files_have_one_top(checkout):
    files = [checkout / f"examples/nand2tetris/{name}.hdl" for name in ("Operand", "ALU")]
    assert load_design(files).netlist.name == "ALU"
    assert load_design(files, top="Operand").netlist.name == "Operand"


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ("Not(in=a out=out);", "syntax error"),
        ("Not(in=a, out=out)", "syntax error"),
        ("Not(in=a, out=out); /* never closed", "syntax error"),
        ("not(in=a, out=out);", "no chip `not`"),
        ("Not(a=a, out=out);", "no pin `a`"),
        ("Not(in=w, out=out);", "widths differ"),
        ("Not16(in[0]=a, out=out);", "widths differ"),
        ("Not(in=w[4], out=out);", "no bit 4"),
        ("Not(in[1]=a, out=out);", "no bit 1"),
        ("Or8Way(in[3..0]=w, out=out);", "lower bit"),
        ("Not(in=typo, out=out);", "nothing drives"),
        ("Not(in=a, out=a);", "cannot drive the input"),
        ("Not(in=a, out=x[0]);", "only some bits"),
        ("Not(in=a, in=w[0], out=out);", "connected twice"),
        ("Not(in=a, out=out); Not(in=a, out=out);", "two drivers"),
        ("Not(in=x, out=y); Not(in=y, out=x, out=out);", "loop"),
        ("Top(a=a, out=out);", "contains itself"),
        ("Misnamed(a=a);", "holds the chip"),
    ],
)
def test_mistakes_are_located(refusal, write, parts, cause):
    write("Misnamed.hdl", chip("a", "out", "", "Other"))
    error = refusal("Top.hdl", chip("a w[4]", "out", parts))
    assert cause in error.message
    assert error.spans[-1].line == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (chip("a", "out", "// Put your code here:"), "no parts yet"),
        (chip("a a", "out", ""), "taken"),
        (chip("a[0]", "out", ""), "0 bits wide"),
        ("CHIP Top { IN a; PARTS: Not(in=a); }", "no outputs"),
        ("CHIP Top { IN a; OUT out; BUILTIN Not; }", "not the pins"),
    ],
)
def test_bad_declarations(refusal, text, cause):
    assert cause in refusal("Top.hdl", text).message
