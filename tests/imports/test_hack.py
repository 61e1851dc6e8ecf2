"""The Hack computer from chip files, and scripts of both the web IDE and the Java simulator."""

import shutil

import pytest

from lifecircuit.diagnostics import LifeCircuitError, LifeCircuitWarning
from lifecircuit.frontend.load import load_design
from lifecircuit.frontend.nand2tetris import library
from lifecircuit.testbench.bench import LogicBench
from lifecircuit.testbench.script import run_script

INVERTER = "CHIP Inv { IN in[4],; OUT out[4],; PARTS: Not16(in[0..3]=in, out[0..3]=out,); }"


@pytest.fixture
def hack(checkout, tmp_path):
    shutil.copytree(checkout / "examples/nand2tetris/hack", tmp_path, dirs_exist_ok=True)
    return tmp_path


@pytest.mark.parametrize("defines", [{}, {"RAM16K": 4, "Screen": 0}])
def test_a_program_runs_in_full_and_in_shrunk_memories(hack, defines):
    result = run_script(hack / "Distance.tst", LogicBench, defines=defines)
    assert (result.compared, result.failure) == (True, None)


def test_a_wrong_cpu_fails(hack):
    cpu = hack / "CPU.hdl"
    cpu.write_text(cpu.read_text().replace("sel=negative", "sel=false"))
    assert (
        "`RAM16K[2]` is -7, not 7" in run_script(hack / "Distance.tst", LogicBench).failure.message
    )


def test_the_computer_shows_its_registers_and_keeps_its_memories(hack):
    netlist = load_design(hack / "Computer.hdl", defines={"ROM32K": "Distance.hack"}).netlist
    assert (list(netlist.inputs), list(netlist.outputs)) == (
        ["reset", "Keyboard"],
        ["ARegister", "DRegister", "PC"],
    )
    assert {m.name: (len(m.start), m.span.instance) for m in netlist.memories} == {
        "ROM32K": (11, "ROM32K"),
        "Memory.RAM16K": (16384, "Memory.RAM16K"),
        "Memory.Screen": (8192, "Memory.Screen"),
    }
    with pytest.warns(LifeCircuitWarning, match="holds no program"):
        load_design(hack / "Computer.hdl")


@pytest.mark.parametrize(
    ("defines", "cause"),
    [
        ({"RAM16": 4}, "no built-in memory"),
        ({"Screen": 9000}, "cannot have 9,000 words"),
        ({"Screen": "gone.hex"}, "cannot find"),
        ({"RAM16K": 2}, r"no word `RAM16K\[2\]`"),
    ],
)
def test_wrong_memories_are_refused(hack, defines, cause):
    with pytest.raises(LifeCircuitError, match=cause):
        run_script(hack / "Distance.tst", LogicBench, defines=defines)


@pytest.mark.parametrize(("wiring", "shown"), [("d=key", 75), ("d=word", 0)])
def test_a_loop_that_waits_for_a_key_gets_it(hack, write, wiring, shown):
    write("Memory.hdl", (hack / "Memory.hdl").read_text().replace("d=key", wiring))
    text = """output-list out%D1.6.1 Screen[1]%D1.6.1;
              set address %X4001, set in -1, set load 1, tick, tock, set load 0,
              set address 24576, while out <> 75 { tick, tock; } output;"""
    assert run_script(write("Memory.tst", text), LogicBench).lines[1] == f"|{shown:7} |     -1 |"


@pytest.mark.parametrize(
    ("row", "passes"),
    [("| 0011 | 1100 |", True), ("| 1 | 0 |", True), ("| 0011 | 0100 |", False)],
)
def test_a_column_without_a_format_suits_either_simulator(write, row, passes):
    write("inv.HDL", INVERTER)
    write("Inv-basic.cmp", f"|in|out|\n{row}")
    script = write("Inv-basic.tst", "output-list in out; set in %B0011, eval, output;")
    result = run_script(script, LogicBench)
    assert (result.chip, result.compared, result.failure is None) == ("Inv", True, passes)


def test_the_chip_can_be_named(write):
    chip = write("mine/Inv.hdl", INVERTER)
    script = write("Inv16.tst", "output-list out%B0.4.0; eval, output;")
    assert run_script(script, LogicBench, chips=[chip]).lines[1] == "|1111|"
    write("Inv.hdl", INVERTER)
    assert run_script(script, LogicBench, top="Inv").chip == "Inv"
    with pytest.raises(LifeCircuitError, match="loads no chip"):
        run_script(script, LogicBench)


def test_builtin_may_follow_parts(read):
    netlist = read("Pair.hdl", "CHIP Pair { IN a, b; OUT out; PARTS: BUILTIN Nand; }")
    assert LogicBench(netlist).truth_table().column("out") == [1, 1, 1, 0]


def test_a_ram_too_large_to_flatten_gives_way_to_the_built_in_one(write, read, monkeypatch):
    monkeypatch.setattr(library, "_MOST_INSTANCES", 2)
    write("RAM512.hdl", "CHIP RAM512 { IN in[16]; OUT out[16]; PARTS: Not16(in=in, out=out); }")
    with pytest.warns(LifeCircuitWarning, match="built-in `RAM512` stands in"):
        netlist = read("Top.hdl", "CHIP Top { IN a[16]; OUT y[16]; PARTS: RAM512(in=a, out=y); }")
    assert [len(memory.start) for memory in netlist.memories] == [512]
