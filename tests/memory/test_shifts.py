"""Flat banks with one select, each of which stores its words rotated by that select's lag."""

import json
import random
import shutil
import subprocess
from dataclasses import replace

import pytest

from lifecircuit import api
from lifecircuit.circuit.storage import load_compiled
from lifecircuit.present.page import bundle, page_data
from lifecircuit.present.plane import plane_data
from lifecircuit.prove.prover import prove
from lifecircuit.run.program import program
from lifecircuit.testbench.cells import CellBench
from tests.memory.test_arrays import as_array
from tests.memory.timed import Timed, refused_mutants

pytestmark = pytest.mark.slow

# The second bank is not full, and the address can name a third and a fourth.
RAM = """module ram(address[7], data[3], write) -> (value[3]) {
    mem m[59][3];
    if (write) m[address] <= data;
    value = m[address];
}"""
WORDS = random.Random(0).choices(range(8), k=59)
READER = """
const design = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const [probes, [memory]] = [unpackProbes(design.probes), design.memories];
const words = Array.from({ length: memory.depth }, (_, n) => probesOfWord(memory, probes, n));
console.log(readWords(new Plane(design), words, memory.opens).join(" "));
"""
# Glider by glider and cell by cell, at each of the 30 ages of a twin, and across a write.
RACE = """
const [design, cells, switches] = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const planes = [new Plane(design), new Plane({ ...design, gliders: null, cells })];
const look = (plane, end) => {
  while (plane.generation < end) plane.run(end - plane.generation, true);
  const seen = [];
  plane.forEachCell(-Infinity, -Infinity, Infinity, Infinity, (x, y) => seen.push(x * 1e6 + y));
  return Float64Array.from(seen).sort().join();
};
for (const plane of planes) for (const toggle of switches) plane.flip(toggle.flat());
const ends = Array.from({ length: 30 }, (_, n) => 1201 * (n + 1));
const differ = ends.filter((end) => look(planes[0], end) !== look(planes[1], end));
console.log(JSON.stringify([planes.map((plane) => plane.method), differ]));
"""


@pytest.fixture(scope="module")
def circuit(tmp_path_factory):
    path = tmp_path_factory.mktemp("shifts") / "ram.rle"
    api.save(program(as_array(RAM, 8, 4, 64, True), {"m": WORDS}), path)
    return load_compiled(path)


@pytest.fixture(scope="module")
def ram(circuit):
    return Timed(circuit)


def test_its_words_are_read_by_the_port_and_by_the_probes(circuit):
    assert prove(circuit)
    bench, words, draw = CellBench(circuit, "gliders"), WORDS + [0] * 69, random.Random(0)
    for address in 2 * draw.sample(range(128), 64):
        bench.set(address=address, data=(data := draw.getrandbits(3)), write=1)
        assert bench.get("value") == words[address]
        assert bench.get(f"m[{address % 59}]") == words[address % 59]
        bench.tick()
        words[address] = data * (address < 59)


def in_node(script, data, folder):
    if not shutil.which("node"):
        pytest.skip("node is not installed")
    (folder / "page.cjs").write_text(bundle("player", "plane") + script)
    return subprocess.check_output(["node", folder / "page.cjs"], input=json.dumps(data), text=True)


def test_the_page_reads_them_too(circuit, tmp_path):
    assert list(map(int, in_node(READER, page_data(circuit, ""), tmp_path).split())) == WORDS


def test_the_page_draws_the_cells_of_shared_lanes(circuit, tmp_path):
    switches = [bus[0].toggle for bus in circuit.ports.inputs.values()]
    data = page_data(circuit, ""), plane_data(circuit.pattern)["cells"], switches
    assert json.loads(in_node(RACE, data, tmp_path)) == [["gliders", "cells"], []]


@pytest.mark.parametrize("wrong", [1, 4])
def test_a_wrong_shift_is_found_even_in_an_empty_memory(circuit, wrong):
    empty = program(circuit, {"m": []})
    stored = empty.ports.memories["m"]
    stored = replace(stored, shifts=(stored.shifts[0], (stored.shifts[1] + wrong) % 8))
    assert prove(replace(empty, ports=replace(empty.ports, memories={"m": stored}))).failed


def test_a_glider_past_the_last_word_is_found(circuit):
    """The source reads 0 there, and nothing but the empty place gives that."""
    (memory,) = circuit.netlist.memories
    deeper = replace(circuit.netlist, memories=(replace(memory, start=(0,) * 60),))
    cells = program(replace(program(circuit, {"m": []}), netlist=deeper), {"m": [0] * 59 + [1]})
    source = replace(circuit.netlist, memories=(replace(memory, start=(0,) * 59),))
    assert "`m[59][0]` has the wrong start value" in prove(cells, source).message


def test_no_mutant_that_misbehaves_is_proved(ram):
    assert refused_mutants(ram, 30) > 15
