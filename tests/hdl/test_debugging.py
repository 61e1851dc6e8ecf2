"""What `test` blocks can say, and what `lifecircuit test` shows."""

import json
import re

import pytest

from lifecircuit.frontend.load import parse_design
from lifecircuit.testbench.bench import LogicBench
from lifecircuit.testbench.cases import run_cases
from lifecircuit.testbench.harness import Harness, HarnessBench

DESIGN = """enum Mode { IDLE, BUSY }
module divide(a[4], b[4]) -> (q[4], r[4]) { q = a / b; r = a % b; }
module m(a[4], b[4]) -> (q[4], r[4], big, signed less[5]) {
    (q, r) = divide(a, b);
    big = a > 8; less = b - a; _half = a >> 1;
    mem last[2][4]; last[0] <= a;
    reg Mode mode; reg count[3], pair[2][2];
    count <= count + 1; pair[0] <= 1;
    if (count == 5) mode <= BUSY;
}
"""
RIGHT = [
    "set a = 14, b = 3; tick; expect big, q*b + r == a, last[0] == 14;",
    "set a = 6; expect less == -6, less < 0, _half == 3, divide.a == 6, !big, a[2:1] == 3;",
    "set a = 1, last[1] = 7, last[0][3] = 1; expect last[a] == 7, last[0] == 8;",
    "set count = 5, pair[1] = 2; expect pair == 8; tick; expect mode == BUSY, pair[1] == 2;",
    "set a = 3, b = a + 1, a[3] = 1; expect b == 4, a == 11;",
    "tick until mode == BUSY; expect count == 6; tick; tick until count == 7 within 0;",
    "sweep a, b { expect b == 0 || q*b + r == a, less == b - a; }",
    "sweep a samples 20 { tick; expect last[0] == a; } expect count == 20 % 8;",
    "set a = 15, b = 1; expect r == a + 1, q == 0 ? 3 : 15, big == 2 < 3;",
    "for a in [9] { set a = a; expect a == 9, q == a + 6; }",
    "table count, a -> mode, a[0] { 5, 1 -> IDLE, 1; _, 2 -> BUSY, 0; }",
]


def design_with(*bodies):
    return parse_design(DESIGN + "".join(f'test "t" {{ {body} }}' for body in bodies))


@pytest.mark.parametrize("body", RIGHT)
def test_true_claims_pass(failures, body):
    assert failures(design_with(body)) == []


def test_a_harness_gives_the_same_answers_through_ports_alone():
    design = design_with(*RIGHT)
    harness = Harness(design, design.tests)
    outcomes = run_cases(HarnessBench(harness, LogicBench(harness.netlist)), design.tests)
    assert [outcome.mismatches for outcome in outcomes] == [()] * len(RIGHT)
    assert {"_half", "count", "mode"} <= set(harness.netlist.outputs)
    plain = design_with("sweep a { expect big == (a > 8); }")
    assert Harness(plain, plain.tests).netlist is plain.netlist


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("expect mode == BUSY;", "`mode` is IDLE, not BUSY, for a=0 b=0, in cycle 0"),
        ("set a = 2; expect less == -1;", "`less` is -2, not -1, for a=2 b=0"),
        ("expect big;", "`big` is false, for a=0 b=0 big=0"),
        ("set a = 1; expect (q + r) * 2 < a;", "`(q + r) * 2 < a` is false: the left side is 32"),
        ("set a = 9; tick; expect last[b] == 1;", "for a=9 b=0 last[0]=9, in cycle 1"),
        ("tick until big within 7; expect big;", "`big` is still false after 7 cycles"),
        ("sweep a, b { expect a + b != 30; }", "for a=15 b=15"),
    ],
)
def test_a_false_claim_is_explained(body, message):
    design = design_with(body)
    (outcome,) = run_cases(LogicBench(design.observable), design.tests)
    (mismatch,) = outcome.mismatches
    assert message in str(mismatch)


def test_a_failure_shows_the_last_cycles(cli, source_file):
    path = source_file(DESIGN + 'test "t" { tick 5; set a = 9; tick 2; expect mode == IDLE; }')
    result = cli("test", path, "--logic")
    rows = [line.split() for line in result.stdout.splitlines()[2:8]]
    assert result.exit_code == 1
    assert [row[:5] for row in rows] == [
        ["cycle", "a", "b", "mode", "count"],
        ["3", "0", "0", "IDLE", "3"],
        ["4", "0", "0", "IDLE", "4"],
        ["5", "9", "0", "IDLE", "5"],
        ["6", "9", "0", "BUSY", "6"],
        ["7", "9", "0", "BUSY", "7"],
    ]
    (report,) = json.loads(cli("test", path, "--logic", "--json").stdout)["tests"]
    assert (report["failures"][0]["got"], report["history"][-1]["mode"]) == (1, "BUSY")


def test_the_logic_has_waveforms(cli, source_file, tmp_path):
    path = source_file(DESIGN + 'test "t" { set a = 6; tick 6; expect mode == IDLE; }')
    assert cli("test", path, "--logic", "--vcd", tmp_path / "w.vcd").exit_code == 1
    text = (tmp_path / "w.vcd").read_text()
    code = {name: mark for mark, name in re.findall(r"\$var \w+ \d+ (\S+) (\w+)", text)}
    at = {int(block.split()[0]): block.splitlines() for block in text.split("\n#")[1:]}
    assert "$scope module divide" in text
    assert f"b11 {code['_half']}" in at[0]
    assert f"b110 {code['last_0']}" in at[10]
    assert f"sBUSY {code['mode_name']}" in at[60]
    assert sum(f"1{code['clock']}" in lines for lines in at.values()) == 7


def test_csv_keeps_the_named_columns(cli, source_file, tmp_path):
    (tmp_path / "in.csv").write_text("a,count,_half\n6,0,3\n2,1,1\n")
    out = tmp_path / "out.csv"
    result = cli(
        "test", source_file(DESIGN), "--logic", "--vectors", tmp_path / "in.csv", "--csv", out
    )
    assert result.exit_code == 0, result.output
    assert out.read_text().split() == [
        "cycle,a,b,q,r,big,less,count,_half",
        "0,6,0,15,6,0,-6,0,3",
        "1,2,0,15,2,0,-2,1,1",
    ]


@pytest.mark.slow
def test_state_and_wires_are_reached_on_cells(cli, source_file, tmp_path):
    path = source_file("""enum Mode { IDLE, BUSY }
        module m(go) -> (done) {
            reg Mode mode; reg count[2]; _odd = count[0] ^ go;
            if (go) mode <= BUSY;
            if (mode == BUSY) count <= count + 1;
            done = count == 3; }
        test "right" {
            set count = 2; sweep go { expect _odd == go, mode == IDLE; }
            tick until done within 2; expect mode == BUSY, count > 2; }
        test "wrong" { set mode = BUSY; tick; expect count == 0; }""")
    result = cli("test", path, "--bare", "--effort", "low", "--vcd", tmp_path / "w.vcd")
    assert "pass  right" in result.stdout
    assert "`count` is 1, not 0, for go=0, in cycle 1, at generation" in result.stdout
    assert "sBUSY" in (tmp_path / "w.vcd").read_text()


@pytest.mark.slow
def test_words_are_set_written_in_part_and_read_on_cells(cli, source_file):
    path = source_file("""module m(a, d) -> (y[2]) { mem w[2][2]; w[a][1] <= d; y = w[a]; }
        test "t" { set w[1] = 1, a = 1, d = 1; expect y == 1;
            tick; expect w[a] == 3, w[0] == 0; }""")
    result = cli("test", path, "--bare", "--effort", "low")
    assert result.exit_code == 0, result.output
