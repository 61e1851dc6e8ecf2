"""Every mistake is refused with its cause, its place and a hint."""

import random
import re
import subprocess
import sys

import pytest

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.load import parse_design
from lifecircuit.netlist import gates

HEAD = """module two#(N = 1)(p, q) -> (r, s) { r = p; s = q; }
module m(a, bus[4]) -> (y[2]) {
"""


def refusal(text):
    with pytest.raises(LifeCircuitError) as caught:
        parse_design(text, "x.hdl")
    assert caught.value.hint
    return caught.value


# `@` marks the place that the error must point at.
@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("y = a@\nz = a;", "expected `;`"),
        ("y = a & @;", "expected a value after `&`"),
        ("y = (a & a@;", "expected `)`"),
        ("y = 2@'b01;", "0b1100"),
        ("y = @0b12;", "cannot read the number"),
        ("y = a; @/* open", "never ends"),
        ("y = @buss[0];", "did you mean `bus`?"),
        ("y = @tow(a, a);", "did you mean `two`?"),
        ("y = @bus;", "4 bits wide, but `y` is 2 bits"),
        ("y = @a ? bus : a + a;", "width mismatch"),
        ("y = @(bus + a) >> 1;", "width mismatch"),
        ("y = @4;", "4 does not fit"),
        ("reg @r[2] = 4; y = r;", "4 does not fit"),
        ("(y, _) = two(@bus, a);", "the input `p`"),
        ("y = @bus[4];", "from 0 to 3"),
        ("y = @bus[0:1];", "write [1:0]"),
        ("y = {a, @2};", "has no width"),
        ("t = @-1; y = t;", "negative"),
        ("y = @bus ** 3;", "only on constants"),
        ("y = @1 / 0;", "division by zero"),
        ("y = @bus % 0;", "division by zero"),
        ("y = @bus << -1;", "negative"),
        ("wire signed t[2] = @2; y = t;", "from -2 to 1"),
        ("reg signed @t[2] = -3; y = t;", "from -2 to 1"),
        ("wire signed @t; y = t;", "needs a width"),
        ("wire @Colour t; y = t;", "unknown type"),
        ("enum E { A, @B = 0 } y = A;", "both 0"),
        ("enum E { A, B, C } reg E e; y = @match (e) { A, C => 1; };", "no arm for B"),
        ("reg signed @y[2];", "two types"),
        ("@y += a;", "no value yet"),
        ("@t = 0; t -= a; y = t;", "needs a width"),
        ("if (a) y = 1; @y = 0;", "two drivers"),
        ("if (a) y = 1; else y = 2; if (bus) @y = 0; else y = 3;", "two drivers"),
        ("mem w[4][2]; y = sum(@w);", "cannot be added up"),
        ("y = a; show y as pixels from @middle;", "top_left"),
        ('y = a; key "up" => @y;', "not an input"),
        ("y = a; @pace 0;", "this pace"),
        ("pace = a; y = pace; pace 1; @pace 2;", "given twice"),
        ('y = a; @key "f13" => a;', "no key"),
        ('y = a; @key "a", "A" => a;', "bound twice"),
        ('y = a; } test "t" { set @y = 1;', "cannot set it"),
        ('y = a; } test "t" { expect @y == a ? 1 : 2;', "add parentheses"),
        ('y = a; } test "t" { expect y + @buss == 1;', "did you mean `bus`?"),
        ('y = a; } test "t" { sweep @y { expect y; }', "no input"),
        ('y = a; } test "t" { @sweep a samples 1 << 20 { expect y; }', "65,536 combinations"),
        ('y = a; } test "t" { @tick until y;', "no clock"),
        ("y = bus == @1 & a == 1;", "parentheses"),
        ("y = a; @y[1] = a;", "`y[1]` has two drivers"),
        ("t = a; @t = a; y = t;", "`t` has two drivers"),
        ("reg r; r <= a; @r <= ~a; y = r;", "two drivers"),
        ("if (a) @y = 1;", "not given a value in every branch"),
        ("wire @t[2]; t[0] = a; y = t;", "`t[1]` is read, but nothing drives it"),
        ("@a = 1; y = a;", "`a` is an input"),
        ("reg r; @r = a; y = r;", "r <= "),
        ("@y <= a;", "reg y"),
        ("{@c, y} = bus + a;", "declare it"),
        ("y[@a] = 1;", "a constant is needed"),
        ("wire @a; y = 0;", "declared twice"),
        ("wire t[@0]; y = 0;", "size of 0"),
        ("const A = B; const @B = A; y = A;", "depends on itself"),
        ("y = @two(a, a);", "write `(r, s) = two(...);`"),
        ("@(t, u, y) = two(a, a);", "has 2 outputs, not 3"),
        ("(y, _) = @two(a);", "not given its input `q`"),
        ("(y, _) = two#(1, @2)(a, a);", "too many parameters"),
        ("(y, _) = two(a, @p = a);", "given twice"),
        ("y = @m(a, bus);", "recursion: `m` contains itself"),
        ("y = @match (bus) { 0..9 => 1; 0b11xx => 2; };", "no arm for 9"),
        ("y = match (a) { 0, 1 => 1; @1 => 2; };", "never be taken"),
        ("y = match (a) { @2 => 1; _ => 2; };", "does not suit"),
        ("mem w[4][2]; y = @w;", "a whole memory"),
        ("mem w[4][2]; @w <= a; y = 0;", "write one word"),
        ("y = a; @show y as segments;", "groups of 7"),
        ("y = a; show @a as pixels;", "not an output"),
        ('y = a; } test "t" { set @buss = 1;', "did you mean `bus`?"),
        ('y = a; } test "t" { expect y == @4;', "does not fit"),
        ('y = a; } test "t" { @tick;', "no clock"),
        ('y = a; } @test "t" { set a = 1;', "expects nothing"),
        ('y = a; } test "t" { table a -> y { @0, 0 -> 0; }', "heading"),
        ("wire @t[5000]; y = 0;", "wider than 4096"),
        ("t = @a << {bus, bus, bus, bus}; y = 0;", "wider than 4096"),
        ("y = @9 ** 9 ** 9;", "more than 8192 bits"),
        ("mem @w[1 << 40][8]; y = 0;", "1,048,576 bits"),
        ("@for i in 0..1 << 80 { } y = 0;", "100,000 loop passes"),
        ("wire t[4096] = a; u = @t[2047:0] * t[2047:0]; y = 0;", "too large"),
        ('reg y; } test "t" { @tick 1 << 40;', "100,000,000 cycles"),
    ],
)
def test_mistake(body, words):
    error = refusal(HEAD + body.replace("@", "") + "\n}")
    assert words in str(error)
    places = [(span.file, span.line, span.column) for span in error.spans]
    assert ("x.hdl", 3, body.index("@") + 1) in places


def test_an_undriven_output_suggests_the_slip():
    error = refusal("module m(a) -> (total) { totl = a; }")
    assert str(error) == (
        "error: the output `total` is undriven\n"
        "  x.hdl:1:17   module m(a) -> (total) { totl = a; }\n"
        "help: give it a value: `total = ...;` or is `totl` a slip for it?"
    )


@pytest.mark.parametrize("declarations", ["", "wire p, q, r;"])
def test_a_loop_is_named_whole(declarations):
    error = refusal(f"module m(a) -> (y) {{ {declarations}\np = q & a;\nq = ~r;\nr = p;\ny = p; }}")
    assert "combinational loop" in error.message
    assert re.search("p <- q <- r <- p|q <- r <- p <- q|r <- p <- q <- r", error.message)
    assert sorted(span.line for span in error.spans) == [2, 3, 4]


@pytest.mark.parametrize(
    "body", ["(y, _) = two(y[0], a);", "mem w[4][2] = [1]; y = w[y];", "y = ~y;"]
)
def test_loops_through_instances_and_memories(body):
    assert "combinational loop" in refusal(HEAD + body + "}").message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no module"),
        ("modul m(a) -> (y) { }", "did you mean `module`?"),
        ("module m(a) -> (y) { y = a;", "unexpected end of the file"),
        ("module m#(N = 0)(a) -> (y) { y = m#(N + 1)(a) & m#(N + 1)(a); }", "more than 64 deep"),
        (HEAD + "y = " + "~" * 3000 + "a; }", "nested more than 100"),
        (HEAD + "if (a) " * 3000 + "y = a; }", "nested more than 100"),
        (" " * (2 << 20), "larger than 1 MiB"),
    ],
    ids=range(7),
)
def test_whole_files(text, words):
    assert words in str(refusal(text))


@pytest.mark.parametrize("shape", ["~{}", "{{{}}}", "a ? a : {}", "reverse({})", "a & ({})"])
def test_the_deepest_nesting_allowed_fits_pythons_stack(shape):
    text = "a"
    for _ in range(32 if "reverse" in shape else 96):
        text = shape.format(text)
    assert parse_design(f"module m(a) -> (y) {{ y = {text}; }}").netlist.outputs


def test_too_many_gates(monkeypatch):
    monkeypatch.setattr(gates, "MAX_NODES", 500)
    error = refusal("module m(a[16]) -> (y[32]) {\n y = a * a; }")
    assert ("more than 500 gates" in error.message, error.spans[0].line) == (True, 2)


def test_a_syntax_error_loads_nothing_heavy():
    program = """
import sys
from lifecircuit.frontend.load import parse_design
try:
    parse_design("module")
except Exception as error:
    print(error.message, {"numpy", "numba", "networkx"} & set(sys.modules))
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stdout == "syntax error: unexpected end of the file set()\n"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name", ["turing_machine", "computer", "loop_memory", "traffic_light", "bounce"]
)
def test_damaged_sources_never_crash(checkout, name):
    path = checkout / "examples" / f"{name}.hdl"
    tokens = re.findall(r'"[^"]*"|\w+|[<>=.&|-]+|\S', re.sub("//.*", "", path.read_text()))
    rng, refused = random.Random(name), 0
    for _ in range(40):
        damaged = list(tokens)
        place = rng.randrange(len(tokens))
        alike = [token for token in tokens if token[0].isalnum() == tokens[place][0].isalnum()]
        damaged[place] = rng.choice(alike)
        try:
            parse_design(" ".join(damaged), str(path))
        except LifeCircuitError:
            refused += 1
    assert 10 < refused < 40
