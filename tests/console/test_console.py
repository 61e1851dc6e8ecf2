"""A design's console: its declaration, tests, benches and runs."""

import json
import os
import random
import select
import subprocess
import sys

import pytest
from click.testing import CliRunner

import lifecircuit
from lifecircuit import LifeCircuitError
from lifecircuit.cli import group
from lifecircuit.frontend.load import parse_design
from lifecircuit.netlist.serialise import from_json, to_json
from lifecircuit.run.runs import run_circuit
from tests.console.designs import ECHO, SHY


def piped(data, *words):
    return CliRunner().invoke(group, list(map(str, words)), input=data, catch_exceptions=False)


@pytest.mark.parametrize(("design", "greeting"), [(ECHO, b">"), (SHY, b"")], ids=["echo", "shy"])
def test_every_byte_passes_through_a_pipe(source_file, design, greeting):
    data = bytes(range(256)) + random.Random(0).randbytes(500)
    result = piped(data, "run", source_file(design), "--logic", "--console", "--json")
    assert (result.exit_code, result.stdout_bytes) == (0, greeting + data)
    assert "console" not in json.loads(result.stderr.splitlines()[-1])


def test_without_the_flag_the_text_is_reported_as_text(cli, source_file):
    path = source_file(r"""
        const LINES = text("a\e[2J\xff\r\né\n");
        module talk() -> (byte[8], strobe) {
            reg at[4];
            strobe = at < len(LINES);
            if (strobe) at <= at + 1;
            byte = LINES[at];
            console output byte when strobe;
        }""")
    words = "run", path, "--logic", "--cycles", "1e12"
    assert cli(*words).stdout.endswith("console  a\\x1b[2J\\xff\nconsole  é\n")
    assert json.loads(cli(*words, "--json").stdout)["console"] == "a\x1b[2J\\xff\r\né\n"


def test_inputs_are_the_users_unless_the_console_is_joined(cli, source_file):
    words = "run", source_file(ECHO), "--logic", "--cycles", 8, "--set", "key=65,valid=1"
    assert cli(*words).stdout.endswith("console  >AA\n")
    assert "the console drives `key`" in cli(*words, "--console").output


def test_a_bench_sends_and_expects():
    bench = lifecircuit.logic_bench(text=ECHO)
    bench.send("one two")
    bench.expect(">on")
    assert bench.cycle == 8
    assert bench.read_until("t") == "e t"
    bench.tick(100)
    bench.expect("wo", within=0)
    with pytest.raises(AssertionError, match="printed '' in 5 cycles, not 'x'"):
        bench.expect("x", within=5)
    bench.send("ab")
    with pytest.raises(AssertionError, match="printed 'a', not 'b'"):
        bench.expect("b")
    bench.reset()
    bench.tick(20)
    assert bench.console == ">"


def test_a_bench_drops_nothing_in_generated_code():
    bench, text = lifecircuit.logic_bench(text=ECHO), "".join(map(str, range(200)))
    bench.tick(50_000_000)
    bench.send(text)
    bench.tick(50_000_000)
    assert bench.console == ">" + text


@pytest.mark.parametrize(
    ("steps", "complaint"),
    [
        (r"""send "a\"b"; send '\n'; expect printed ">a\"b\n";""", ""),
        ('send [65, 66, 67]; tick until printed "B"; tick 9; expect printed "C" within 0;', ""),
        ('set phase = 3; send "a"; tick; set phase = 3; expect !valid;', ""),
        ('send "ab"; expect printed ">ac";', "the console printed '>ab', not '>ac'"),
        ('tick until printed "?" within 20;', "the console printed '>' in 20 cycles, not '?'"),
    ],
)
def test_a_test_block_sends_and_expects(cli, source_file, steps, complaint):
    result = cli("test", source_file(f'{ECHO} test "it" {{ {steps} }}'), "--logic")
    assert (result.exit_code, complaint in result.output) == (bool(complaint), True)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("output byte when", "output key when", "`key` is not an output"),
        ("output byte when", "output ready when", "`ready` is 1 bit wide"),
        ("valid until ready", "valid", "no form of `console`"),
        ("when strobe", "if strobe", "console output BYTE when STROBE"),
        ("reg phase", "console output byte when ready; reg phase", "two outputs"),
        ("'>'", "'é'", "takes 2 bytes"),
        ("'>'", r"'\q'", r"no escape `\\q`"),
        ("greeted ? key : '>'", "'hello'", "a string is `text"),
    ],
)
def test_mistakes(old, new, message):
    with pytest.raises(LifeCircuitError, match=message):
        parse_design(ECHO.replace(old, new))


def test_a_console_needs_a_clock_and_a_declaration(cli, source_file):
    with pytest.raises(LifeCircuitError, match="has no clock"):
        parse_design("module m(a[8]) -> (y[8], s) { y = a; s = 1; console output y when s; }")
    with pytest.raises(LifeCircuitError, match="has no console input"):
        parse_design('module m() -> (y) { reg y; y <= !y; } test "t" { send "a"; }')
    result = cli("run", source_file("counter2"), "--logic", "--console")
    assert (result.exit_code, "has no console" in result.output) == (2, True)


def test_the_new_words_are_still_free_as_names():
    design = parse_design("""
        module text(console, send) -> (printed, when) { printed = console; when = send; }
        module top(a) -> (printed) { (printed, console) = text(a, a); }
        test "t" { set a = 1; expect printed; expect printed == 1, console; }""")
    assert design.tests[0].steps[0].inputs == {"a": 1}


def test_it_is_stored_and_checked():
    netlist = parse_design(ECHO).netlist
    stored = json.loads(json.dumps(to_json(netlist)))
    assert (from_json(stored).printer, from_json(stored).keyboard) == (
        netlist.printer,
        netlist.keyboard,
    )
    stored["printer"]["strobe"] = "byte"
    with pytest.raises(LifeCircuitError, match="does not fit the console"):
        from_json(stored)


def test_imported_verilog_gets_a_console_from_its_wrapper(source_file):
    pytest.importorskip("pyslang")
    source_file(
        """module letters(input clk, output reg [7:0] data = "a", output go);
            assign go = data <= "e";
            always @(posedge clk) if (go) data <= data + 1;
        endmodule""",
        "letters.v",
    )
    path = source_file("""import "letters.v";
        module top() -> (data[8], go) { (data, go) = letters(); console output data when go; }""")
    assert piped(b"", "run", path, "--logic", "--console").stdout == "abcde"


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["cycles", "gliders", "hashlife"])
def test_the_cells_talk(compiled, pattern_file, engine):
    path = pattern_file(ECHO, ".mc")
    result = piped(b"Life", "run", path, "--console", "--engine", engine, "--cycles", 20)
    assert result.stdout == ">Life"
    bench = lifecircuit.load(path).bench(engine=engine)
    bench.send("ok")
    bench.expect(">ok")


@pytest.mark.slow
def test_a_run_that_is_saved_anywhere_goes_on_with_each_byte_once(cli, compiled, pattern_file):
    path, clock = pattern_file(ECHO, ".mc"), compiled(ECHO).ports.clock
    later = path.with_name("later.mc")
    for stop in range(2 * clock, 5 * clock, clock // 3):
        first = piped(b"a", "run", path, "--console", "-g", stop, "-o", later)
        second = piped(b"b", "run", later, "--console", "--cycles", 12)
        assert first.stdout + second.stdout == ">ab", stop


@pytest.mark.filterwarnings("ignore:.*certain only")
def test_a_byte_is_printed_once_if_inputs_change_when_a_run_goes_on(compiled):
    circuit = compiled(ECHO)
    name, clock = circuit.netlist.keyboard.valid, circuit.ports.clock
    whole = run_circuit(circuit, 4 * clock).console
    assert whole == ">"
    for stop in range(clock // 4, 3 * clock, clock // 4):
        first = run_circuit(circuit, stop)
        second = run_circuit(first.compiled, 4 * clock, inputs={name: 0})
        assert first.console + second.console == whole, stop


@pytest.mark.slow
def test_a_terminal_gives_keys_at_once_and_gets_only_text(source_file):
    termios = pytest.importorskip("termios")
    ours, theirs = os.openpty()
    mode = termios.tcgetattr(theirs)

    def read_until(ending):
        seen = b""
        while not seen.endswith(ending):
            assert select.select([ours], [], [], 120)[0], seen
            seen += os.read(ours, 1)
        return seen

    command = [
        sys.executable,
        "-m",
        "lifecircuit",
        "run",
        source_file(ECHO),
        "--logic",
        "--console",
    ]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=subprocess.PIPE) as process:
        try:
            read_until(b">")
            os.write(ours, "é\x1b[2J!".encode())
            assert read_until(b"!") == "é\\x1b[2J!".encode()
            os.write(ours, b"\x04")
            assert process.wait(120) == 0
        finally:
            process.kill()
    assert termios.tcgetattr(theirs) == mode
    os.close(ours)
    os.close(theirs)
