import json

import pytest

from lifecircuit.estimate import estimate
from lifecircuit.frontend.load import parse_design

NESTED = """
const N = 4;
module gate(a, b) -> (y) { y = a ^ b; }
module core(a, address[4]) -> (y, z[N]) {
    reg last[3] = 0;
    mem words[16][N];
    last <= {last[1:0], a};
    words[address] <= last[0];
    z = words[address];
    y = gate(last[2], a);
}
module top(a, b, address[4]) -> (y, z[N]) { (y, z) = core(a & b, address); }
"""


def test_contents_are_counted_by_instance(cli, source_file):
    report = json.loads(cli("info", source_file(NESTED), "-D", "N=6", "--json").stdout)
    instances = report["instances"]
    assert {name: own["gates"] for name, own in instances.items()} == {
        "": 1,
        "core": 0,
        "core.gate": 3,
    }
    assert (report["gates"], report["depth"], report["outputs"]) == (4, 3, {"y": 1, "z": 6})
    assert report["register_bits"] == instances["core"]["register_bits"] == 3
    assert list(instances["core"]["memories"].values()) == [
        {"words": 16, "width": 6, "read_ports": 1, "write_ports": 1, "form": "loops"}
    ]
    assert report["estimate"]["clock"] % 120 == 0
    assert report["estimate"]["settle"] is None


def test_a_row_counts_what_is_inside_it(cli, source_file):
    rows = [line.split() for line in cli("info", source_file(NESTED)).stdout.splitlines()]
    assert rows[-3:] == [["top", "4", "3", "64"], ["core", "3", "3", "64"], ["gate", "3", "0", "0"]]


@pytest.mark.slow
def test_a_design_too_large_to_compile_is_still_described(cli, source_file):
    text = "module big(a[96], b[96]) -> (y[192]) { y = a * b; }"
    report = json.loads(cli("info", source_file(text), "--json").stdout)
    assert report["gates"] > 50_000


def test_source_options_need_a_source(cli, tmp_path):
    assert "need a source" in cli("info", tmp_path / "a.rle", "--top", "m").output


@pytest.mark.parametrize("design", ["full_adder", "adder8", "counter2"])
def test_the_estimate_is_near_the_layout(compiled, design):
    circuit = compiled(design)
    guess, ports = estimate(circuit.netlist), circuit.ports
    assert 1 / 5 < guess.area / circuit.pattern.box.area < 5
    assert 1 / 4 < guess.delay / (ports.clock or ports.settle) < 4


def test_a_design_of_wires_has_an_estimate():
    assert estimate(parse_design("module m() -> (y) { y = 1; }").netlist).delay >= 120
