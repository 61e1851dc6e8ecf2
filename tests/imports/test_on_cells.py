"""Imported designs, compiled and run in Life."""

import pytest

from lifecircuit import api
from lifecircuit.frontend.load import load_design
from lifecircuit.options import Options
from lifecircuit.testbench.cells import CellBench

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("file", ["uart_tx.v", "crossing.sv"])
def test_verilog_matches_icarus_cycle_for_cycle(file, checkout, slang, vectors, trace, icarus):
    source = checkout / "examples/verilog" / file
    netlist = load_design(source).netlist
    rows = vectors(netlist, 64)
    expected = icarus(source, netlist, rows)
    assert all(len({row[name] for row in expected}) > 1 for name in netlist.outputs)
    assert trace(CellBench(api.build(netlist, Options(bare=True, effort="low"))), rows) == expected


@pytest.mark.parametrize("name", ["ALU", "PC"])
def test_hack_chips_pass_their_scripts(cli, checkout, name):
    script = checkout / f"examples/nand2tetris/{name}.tst"
    result = cli("test", script, "--bare", "--effort", "low")
    assert result.exit_code == 0, result.output
    assert script.with_suffix(".cmp").read_text() in result.stdout


def test_a_ram_script_reads_many_words_within_one_cycle(cli, write):
    write(
        "Small.hdl",
        """CHIP Small { IN in[2], load, address[3]; OUT out[2]; PARTS:
           RAM8(in[0..1]=in, load=load, address=address, out[0..1]=out); }""",
    )
    write("Small.cmp", "|out|\n|0|\n|3|\n|0|\n|2|\n")
    script = write(
        "Small.tst",
        """output-list out%D1.1.1;
           set load 1, set in 3, set address 5, tick, output, tock;
           set in 2, set address 1, tick, tock, set load 0;
           set address 5, eval, output; set address 4, eval, output;
           set address 1, eval, output;""",
    )
    result = cli("test", script, "--bare", "--effort", "low")
    assert result.exit_code == 0, result.output
