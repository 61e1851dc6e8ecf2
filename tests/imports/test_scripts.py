import json
import shutil

import pytest

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.testbench import script
from lifecircuit.testbench.bench import LogicBench
from lifecircuit.testbench.script import run_script

CHIP = """CHIP Held { IN in[16], load; OUT out[16], idle; PARTS:
    DRegister(in=in, load=load, out=out, out[0]=odd);
    Not(in=load, out=idle);
}"""


@pytest.fixture
def run(write):
    def run_text(text, table=None):
        write("Held.hdl", CHIP)
        if table is not None:
            write("Held.cmp", table)
        return run_script(write("Held.tst", text), LogicBench)

    return run_text


@pytest.mark.parametrize("name", ["ALU", "PC"])
def test_the_examples_print_their_tables(checkout, name):
    path = checkout / f"examples/nand2tetris/{name}.tst"
    result = run_script(path, LogicBench)
    assert (result.chip, result.compared, result.failure) == (name, True, None)
    assert list(result.lines) == path.with_suffix(".cmp").read_text().splitlines()


def test_a_wrong_chip_fails_with_its_line_and_pin(checkout, tmp_path, cli):
    folder = shutil.copytree(checkout / "examples/nand2tetris", tmp_path / "mine")
    assert cli("test", folder / "PC.tst", "--logic").exit_code == 0
    (folder / "PC.hdl").write_text((folder / "PC.hdl").read_text().replace("d=false", "d=in"))
    result = cli("test", folder / "PC.tst", "--logic", "--json")
    assert result.exit_code == 1
    assert "line 16: `out` is 4660, not 0" in json.dumps(json.loads(result.stdout))


def test_formats(run):
    result = run(
        """output-list in%B1.16.1 in%X1.4.1 in%D1.6.1 in%S1.6.1 in%D0.2.0 in[1] load time%S0.4.0;
           set in -1234, output; SET in %XaB, set in[1] 0, set load %B1, output;"""
    )
    assert not result.compared
    assert result.lines == (
        "|        in        |  in  |   in   |   in   |in|in[|loa|time|",
        "| 1111101100101110 | fb2e |  -1234 | -1234  |34| 1 | 0 |0   |",
        "| 0000000010101001 | 00a9 |    169 | 169    |69| 0 | 1 |0   |",
    )


def test_the_clock_and_eval_behave_as_in_the_course(run):
    result = run(
        """load Held.hdl, output-file Held.out, echo "a, b; c", clear-echo,
           output-list time%S0.4.0 out%D0.3.0 DRegister[]%D0.3.0 odd idle;
           set in 5, set load 1, output;   // nothing is evaluated yet
           tick, output;
           set in 8, set load 0, eval, output;   /* too late for this edge */
           tock, output;
           set load 1, while out <> 8 { ticktock; } output"""
    )
    assert [line.replace("|", " ").split() for line in result.lines[1:]] == [
        ["0", "0", "0", "0", "1"],
        ["0+", "0", "5", "0", "0"],
        ["0+", "0", "5", "0", "1"],
        ["1", "5", "5", "1", "1"],
        ["2", "8", "8", "0", "0"],
    ]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("| in  |\n|  12 |\n", None),
        ("\ufeff|in|\r\n|12|  \r\n\r\n", None),
        ("| in  |\n|*****|", None),
        ("| in  |\n|  1* |", None),
        ("| in  |\n|  2* |", "`in` is 12, not 2*"),
        ("| in  |\n|  12 | 0 |", "line 2"),
        ("| out |\n|  12 |", "line 1"),
        ("| in  |", "after the table ends"),
        ("| in  |\n|  12 |\n|  12 |", "ends before"),
    ],
)
def test_comparison(run, table, cause):
    result = run("output-list in%D1.3.1; set in 12, output;", table)
    assert result.compared
    assert result.failure is None if cause is None else cause in result.failure.message


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("load Gone.hdl,", "cannot find"),
        ("load Max.asm,", "not a chip"),
        ("load Held.hdl, load Held.hdl,", "twice"),
        ("compare-to Gone.cmp,", "cannot find"),
        ("vmstep;", "not a command"),
        ("set in 1 eval;", "followed by 3 words"),
        ("set in five;", "not a number"),
        ("set load 2;", "does not fit"),
        ("set out 2;", "not an input"),
        ("set RAM8[3] 2;", "no pin"),
        ("output-list outt;", "no pin"),
        ("output-list out%Q1.1.1;", "cannot read the column"),
        ("output;", "no columns"),
        ("tick, tick;", "already up"),
        ("tock;", "already down"),
        ("repeat { eval; }", "no count"),
        ("repeat 999999999999 { eval; }", "too large"),
        ("repeat 2 { repeat 2 { eval; } }", "syntax error"),
        ("while out { eval; }", "condition"),
        ("while 1 = 1 { }", "has run"),
    ],
)
def test_mistakes_are_found_before_anything_is_compiled(write, monkeypatch, text, cause):
    monkeypatch.setattr(script, "MAX_COMMANDS", 100)
    write("Held.hdl", CHIP)
    with pytest.raises(LifeCircuitError, match=cause) as caught:
        run_script(write("Held.tst", f"// first\n{text}"), lambda netlist: pytest.fail("compiled"))
    assert caught.value.spans[0].line == 2


def test_a_script_that_checks_nothing_is_refused(run):
    with pytest.raises(LifeCircuitError, match="no commands"):
        run("// nothing")


def test_an_empty_table_is_a_bad_file_and_not_a_failed_chip(run):
    with pytest.raises(LifeCircuitError, match="the table is empty") as caught:
        run("output-list idle; eval, output;", "\n")
    assert caught.value.spans[0].file.endswith("Held.cmp")
