from dataclasses import replace

import pytest

from lifecircuit.frontend.export import WRITERS
from lifecircuit.frontend.load import load_design
from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.random import random_netlist

AWKWARD = ["1", "wire", "a.b", "a b", "a_b", "é", 'q"`\\', "n5", "clk", "x#y", "<b>&amp;", "//"]


def awkward_netlist():
    builder = Builder("module")
    bits = [builder.input(name)[0] for name in AWKWARD]
    (state,) = builder.register("wire", 1, 1)
    for bit in bits:
        state = builder.xor(state, bit)
    builder.set_next("wire", [state])
    builder.output("1", bits[:1])
    builder.output("a.b", [state, state, 0, 1])
    return builder.finish()


def memory_netlist():
    builder = Builder("memories")
    a, b, data = builder.input("a", 3), builder.input("b", 2), builder.input("data", 2)
    first, second = builder.input("enable", 2)
    builder.memory("ram", 2, [1, 2, 3, 0, 2])
    builder.memory("rom", 1, [1, 0, 1])
    builder.write("ram", first, a, data)
    builder.write("ram", second, b, a[:2])
    builder.output("y", builder.read("ram", a) + builder.read("ram", b) + builder.read("rom", b))
    return builder.finish()


NETLISTS = [awkward_netlist(), memory_netlist(), *(random_netlist(n, 40, n) for n in range(4))]


def renamed_like(copy, netlist):
    """Exports keep the order of ports, even where they must change a name."""
    return replace(
        copy,
        inputs=dict(zip(netlist.inputs, copy.inputs.values(), strict=True)),
        outputs=dict(zip(netlist.outputs, copy.outputs.values(), strict=True)),
    )


@pytest.mark.parametrize("netlist", NETLISTS, ids=lambda netlist: netlist.name)
def test_blif_reads_back(netlist, read, vectors, trace):
    copy, rows = read("copy.blif", WRITERS[".blif"](netlist)), vectors(netlist, 50)
    assert trace(renamed_like(copy, netlist), rows) == trace(netlist, rows)


@pytest.mark.parametrize("netlist", NETLISTS, ids=lambda netlist: netlist.name)
def test_verilog_reads_back(slang, netlist, read, vectors, trace):
    copy, rows = read("copy.v", WRITERS[".v"](netlist)), vectors(netlist, 50)
    if netlist.is_sequential and not copy.is_sequential:  # then nothing shows which is the clock
        copy = replace(copy, inputs=dict(list(copy.inputs.items())[1:]))
    assert trace(renamed_like(copy, netlist), rows) == trace(netlist, rows)


@pytest.mark.parametrize("netlist", NETLISTS[1:], ids=lambda netlist: netlist.name)
def test_icarus_runs_the_verilog(netlist, write, vectors, trace, icarus):
    rows = vectors(netlist, 100)
    assert icarus(write("copy.v", WRITERS[".v"](netlist)), netlist, rows) == trace(netlist, rows)


def test_other_tools_take_awkward_names(write, tool):
    for suffix, writer in WRITERS.items():
        write(f"awkward{suffix}", writer(NETLISTS[0]))
    tool("iverilog", "awkward.v")
    assert "i/o =   12/    5" in tool("abc", "-c", "read awkward.blif; print_stats")
    assert "&lt;b&gt;&amp;amp;" in tool("dot", "-Tsvg", "awkward.dot")


def test_the_drawing_has_every_gate_and_port(write, tool):
    write("memories.dot", WRITERS[".dot"](NETLISTS[1]))
    nodes = [
        line for line in tool("dot", "-Tplain", "memories.dot").splitlines() if "node " in line
    ]
    assert len(nodes) == 9 + 2 + 5 + 5  # input bits, memories, bits read and output bits


@pytest.mark.slow
@pytest.mark.parametrize(("source", "suffix"), [("uart_tx.v", ".blif"), ("crossing.sv", ".v")])
def test_abc_proves_exports_equal_to_their_verilog(cli, tool, checkout, write, source, suffix):
    text = (checkout / "examples/verilog" / source).read_text()

    def through_yosys(file, blif):
        flow = "synth -nofsm; async2sync; dffunmap; delete -port */clk; abc -g AND; opt_clean"
        tool("yosys", "-q", "-p", f"read_verilog -sv {file}; {flow}; write_blif {blif}")

    def verdict(exported_text):
        path = write(f"mine/{source}", exported_text)
        assert cli("export", path, "-o", path.parent.parent / f"ours{suffix}").exit_code == 0
        if suffix == ".v":
            through_yosys("ours.v", "ours.blif")
        return tool("abc", "-c", "dsec theirs.blif ours.blif")

    through_yosys(write(source, text).name, "theirs.blif")
    assert "Networks are equivalent" in verdict(text)
    assert "NOT EQUIVALENT" in verdict(text.replace(" != ", " == ", 1))


@pytest.mark.parametrize("form", ["blif", "aig"])
def test_abc_proves_exports_equal_to_netlists_that_it_wrote(cli, tool, checkout, tmp_path, form):
    cli("export", checkout / "examples/nand2tetris/ALU.hdl", "-o", tmp_path / "alu.blif")
    writer = "if -K 5; write_blif" if form == "blif" else "write_aiger -s"
    tool("abc", "-c", f"read alu.blif; strash; dc2; {writer} theirs.{form}")
    cli("export", tmp_path / f"theirs.{form}", "-o", tmp_path / "ours.blif")
    assert "Networks are equivalent" in tool("abc", "-c", f"cec theirs.{form} ours.blif")
    assert [*load_design(tmp_path / "ours.blif").netlist.outputs] == ["out", "zr", "ng"]


def test_a_failed_export_leaves_files_alone(cli, write):
    source, output = write("a.blif", ".inputs a\n.outputs a\n"), write("out.v", "precious")
    assert cli("export", write("bad.blif", ".outputs y"), "-o", output).exit_code == 2
    assert cli("export", source, "-o", source).exit_code == 2
    assert ".blif" in cli("export", source, "-o", output.with_suffix(".vhd")).output
    assert (output.read_text(), source.read_text()) == ("precious", ".inputs a\n.outputs a\n")
