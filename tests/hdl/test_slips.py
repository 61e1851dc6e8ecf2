"""Warnings for legal slips, and hints for habits from other languages."""

import warnings

import pytest

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.load import parse_design

HEAD = "enum E { A, B } enum F { C, D }\nmodule m(a[4], b[4], on, signed s[4]) -> (y[4]) {\n"


def warned(body):
    with warnings.catch_warnings(record=True, action="always") as caught:
        parse_design(f"{HEAD}{body} }}", "x.hdl", top="m")
    return [str(warning.message) for warning in caught]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("y = a > -1;", "always false: beside an unsigned value, -1 wraps round to 15"),
        ("y = a < -2;", "-2 wraps round to 14"),
        ("y = a - b < 0;", "always false"),
        ("y = a >= 0;", "always true"),
        ("y = a == 16;", "from 0 to 15"),
        ("y = 15 >= a;", "always true"),
        ("y = a & 3 != 4;", "always true"),
        ("y = s == 0xf;", "from -8 to 7"),
        ("y = a < a;", "same signal"),
        ("reg E e; e <= B; y = e == C;", "different enums"),
        ("wire E e = C; y = e;", "another enum (here belong A, B;"),
        ("reg E e = D; e <= B; y = e;", "another enum"),
        ("reg e[2] = [A, B]; wire F f[2]; f[0] = D; f[1] = B; e <= f; y = e;", "another enum"),
        ("mem E w[2] = [A, D]; y = w[on];", "another enum"),
        ("mem E w[2]; w[on] <= D; y = w[0];", "another enum"),
        ("reg e = A; e <= on ? B : C; y = e;", "another enum"),
        ("wire E e = on; y = match (e) { A => 1; D => 2; };", "another enum"),
        ("wire E e = on; y = 0; match (e) { D => y = 2; }", "another enum"),
        ("y = n(C); } module n(E e) -> (z) { z = e;", "another enum"),
        ("y = 0; for i in 3..0 { if (a[i]) y = i; }", "const i = 3 - k"),
        ("y = sum(a[i] for i in 3..0);", "never runs"),
        ('reg e = A; e <= B; y = e; } test "t" { set e = D; expect y == 1;', "another enum"),
        ('reg e = A; e <= B; y = e; } test "t" { expect e == C;', "another enum"),
        ("y = a & on;", "keeps only bit 0"),
        ("y = (b == 1) ^ a;", "changes only bit 0"),
        ("y = a & ~b[1:0];", "bits above it are cleared"),
        ("y = a[on ? 1 : -1];", "-1 becomes 1"),
        ("reg c = 0; c <= c + 1; y = c;", "only 1 bit"),
        ("reg y; for i in 0..4 { if (a[i]) y <= y + 1; }", "do not add up"),
        ("reg r[4] = 3; y = r;", "`r` is never updated"),
        ("total = a + b; y = a;", "`total` is never read"),
        ("for i in 0..4 { y[i] = a[i] == 2; }", "always false"),
    ],
)
def test_a_slip_is_warned_of_once(body, words):
    (message,) = warned(body)
    assert message.startswith("x.hdl:3: ")
    assert words in message


@pytest.mark.parametrize(
    "body",
    [
        "y = a == -1 || s < 0 || s > -1 || a > 14;",
        "y = a & 1 | on;",
        "wire E e = unsigned(D); y = on ? e : 3;",
        "y = 0; for i in 0..4 { for j in i + 2..4 { y += a[j]; } }",
        "y = a + (on ? 1 : -1);",
        "reg c[1]; c <= c + 1; y = c;",
        "for i in 0..4 { y[i] = a >= i; }",
        "reg y; for i in 0..4 { if (a == i) y <= y + i; }",
        "_spare = a + b; y = a;",
        "reg r; t = a; if (0) r <= t[0]; y = r;",
        'probe = a + b; y = a; } test "t" { expect probe == 0;',
        "y = 1 ? a : a > 99;",
    ],
)
def test_sound_code_is_quiet(body):
    assert warned(body) == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("module m(input a, output y);\nassign y = a;\nendmodule", "ends in .v"),
        ("module m(\ninput [3:0] a,\noutput y\n);", "outputs after"),
        ("module m(input a) -> (y) { y = a; }", "outputs after"),
        ("module m(a, y) {", "lists its ports"),
        ('#include "x.h"', "import"),
        ("#define N 4", "const"),
        ("`define N 4", "const"),
        ("# a comment", "`//`"),
        ("def add(a, b):", "write a module"),
        ("typedef enum {A, B} state_t;", "enum State"),
        *(
            (f"{HEAD}{body}\n}}", words)
            for body, words in {
                "assign y = a;": "leave out `assign`",
                "always @(posedge clk) y <= a;": "implicit",
                "always_comb begin": "no `always`",
                "wire [3:0] t;": "follows the name",
                "reg t[3:0];": "number of bits",
                "logic t;": "wire name[8]",
                "int t = 0;": "wire name[8]",
                "localparam N = 4;": "const",
                "y = 4'b0101;": "0b1100",
                "case (a)": "match (x)",
                "switch (a) {": "match (x)",
                "y = match (a) { 0: 1; };": "=>",
                "y = match (a) { 0 => 1; default => 2; };": "`_ => ...;`",
                "if (on) begin\ny = a;": "braces",
                "if on: y = a;": "parentheses",
                "if (on):": "braces",
                "if (on) y = a;\nelif (a) y = b;": "else if",
                "if (a = b) y = a;": "`==`",
                "y = a if on else b;": "? a : b",
                "y = a and b;": "&&",
                "y = not on;": "&&",
                "y = True;": "1 for true",
                "for (i = 0; i < 4; i++) {": "0..8",
                "for i in range(4):": "0..8",
                "for i in range(4) { }": "0..8",
                "while (on) { }": "0..8",
                "y = sum(a[i] for i in 0..4 if i);": "c ? x : 0",
                "y = adder.total;": "takes its outputs",
                "y++;": "n <= n + 1",
                "y <<= 1;": "in full",
                "return a;": "to an output",
                "y = a === b;": "`==`",
                "y = s >>> 1;": "keeps the sign",
                "y = $signed(a);": "signed(x)",
                "y = {4{on}};": "repeat",
                "y = a[b +: 2];": "high:low",
                "y = a[:2];": "both ends",
                "adder u0(.a(a), .y(y));": "is a call",
                "mem w[2][4] = {1, 2}; y = w[on];": "[1, 2, 3]",
                'y = a; } test "t" { assert y == 0;': "expect",
                'y = a; } test "t" { expect y = 0;': "`==`",
                "y = ; // assign x and y": "expected a value",
            }.items()
        ),
    ],
)
def test_a_habit_gets_the_form_to_use(text, words):
    with pytest.raises(LifeCircuitError) as caught:
        parse_design(text, "source.hdl")
    assert words in caught.value.hint
