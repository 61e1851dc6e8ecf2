"""Loop memories on their cells, and new contents for them."""

import json
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from benchmarks import mutations
from lifecircuit.circuit.storage import load_compiled
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.life.pattern import as_cells, symmetric_difference
from lifecircuit.prove.prover import prove
from lifecircuit.run.program import program
from lifecircuit.testbench.cells import CellBench

pytestmark = pytest.mark.slow

START = [2, 3, 1, 0, 3, 1, 1, 2, 0, 3, 2]
RAM = f"""module ram(address[4], data[2], write) -> (value[2]) {{
    mem words[11][2] = {START};
    if (write) words[address] <= data;
    value = words[address];
}}"""
MIXED = """module mixed(here[7], there[7], flip) -> (x, y, z[2]) {
    mem words[96][1] = [1, 0, 0, 1];
    stored mem table[4][2] = [3, 1, 2, 0];
    mem pair[2][1];
    reg held[2];
    held <= here[1:0];
    words[here] <= words[here] ^ flip;
    pair[flip] <= here[0];
    x = words[here] ^ pair[0];
    y = words[there];
    z = table[held];
}"""


def cycle(bench, *outputs, **inputs):
    bench.set(**inputs)
    seen = [bench.get(name) for name in outputs]
    bench.tick()
    return seen


def test_every_word_is_written_and_lasts_1000_laps(compiled):
    circuit = compiled(RAM)
    bench = CellBench(circuit, "gliders")
    for address, old in enumerate(START + [0] * 5):
        assert cycle(bench, "value", address=address, data=3 - old, write=1) == [old]
    bench.set(write=0)
    bench.tick(-(-1000 * circuit.ports.memories["words"].lap // circuit.ports.clock))
    for address, new in enumerate([3 - old for old in START] + [0] * 5):
        assert cycle(bench, "value", address=address) == [new]


@pytest.mark.parametrize("engine", ["gliders", "bitparallel"])
def test_a_bench_reads_words_from_the_cells(compiled, engine):
    bench = CellBench(compiled(RAM), engine)
    bench.set(address=4, data=1, write=1)
    assert bench.get("value") == 3
    assert [bench.get(f"words[{address}]") for address in range(11)] == START
    bench.tick()
    assert bench.get("words[4]") == 1


def test_banks_ports_and_registers_work_together(compiled):
    circuit = compiled(MIXED)
    assert set(circuit.ports.memories) == {"words", "table"}
    assert prove(circuit)
    bench, draw, words = CellBench(circuit, "gliders"), Random(0), [1, 0, 0, 1] + [0] * 124
    for _ in range(200):
        here, there, flip = draw.randrange(128), draw.randrange(128), draw.randrange(2)
        assert cycle(bench, "y", here=here, there=there, flip=flip) == [words[there]]
        words[here] ^= flip and here < 96


@pytest.mark.parametrize("seed", range(4))
def test_new_contents_run_and_are_proved(compiled, seed):
    draw = Random(seed)
    words, table = [draw.randrange(2) for _ in range(96)], [draw.randrange(4) for _ in range(4)]
    circuit = program(compiled(MIXED), {"words": words, "table": table})
    assert prove(circuit)
    bench = CellBench(circuit, "gliders" if seed else "bitparallel")
    assert cycle(bench, "y", "z", here=2, there=95) == [words[95], table[0]]
    assert cycle(bench, "y", "z", there=seed) == [words[seed], table[2]]


def test_the_same_contents_change_no_cell(compiled):
    circuit = compiled(RAM)
    assert np.array_equal(program(circuit, {"words": START}).pattern.cells, circuit.pattern.cells)


def test_the_proof_reads_the_contents_from_the_cells(compiled):
    circuit = compiled(RAM)
    other = program(circuit, {"words": [*START[:7], 3, *START[8:]]})
    verdict = prove(replace(other, netlist=circuit.netlist))
    assert "`words[7][0]` has the wrong start value" in verdict.message


def test_the_command_writes_a_pattern_that_proves(cli, pattern_file, tmp_path):
    (tmp_path / "new.hex").write_text("1 2 3\n@a 2\n")
    out = tmp_path / "new.rle"
    result = cli("program", pattern_file(RAM), f"words={tmp_path / 'new.hex'}", "-o", out, "--json")
    assert json.loads(result.stdout)["changed_words"] == {"words": 8}
    assert load_compiled(out).netlist.memories[0].start == (1, 2, 3, 0, 0, 0, 0, 0, 0, 0, 2)
    assert cli("prove", out).exit_code == 0


@pytest.mark.parametrize(
    ("assignment", "image", "words"),
    [
        ("words={}", "0 " * 12, "11"),
        ("words={}", "4", "2 bits"),
        ("word={}", "1", "no memory `word`"),
        ("{}", "1", "not a memory and a file"),
    ],
)
def test_a_misfit_is_refused_and_nothing_is_written(
    cli, pattern_file, tmp_path, assignment, image, words
):
    (tmp_path / "new.hex").write_text(image)
    out = tmp_path / "new.rle"
    result = cli("program", pattern_file(RAM), assignment.format(tmp_path / "new.hex"), "-o", out)
    assert (result.exit_code, out.exists()) == (2, False)
    assert words in result.stderr


def test_what_cannot_be_programmed_is_explained(compiled):
    circuit = compiled(RAM)
    later = replace(circuit, pattern=replace(circuit.pattern, generation=120))
    hit = symmetric_difference(circuit.pattern.cells, as_cells([(-50, -50)]))
    damaged = replace(circuit, pattern=replace(circuit.pattern, cells=hit))
    for subject, images, words in [
        (compiled(MIXED), {"pair": [1]}, "built from registers"),
        (circuit, {"words": [0] * 12}, "more words than the 11"),
        (circuit, {"words": [0, -1]}, r"words\[1\]`: -1 does not fit"),
        (later, {"words": []}, "generation 0"),
        (damaged, {"words": []}, "belong to no part"),
    ]:
        with pytest.raises(LifeCircuitError, match=words):
            program(subject, images)


def test_no_damaged_memory_is_proved(compiled):
    circuit = compiled(RAM)
    outcomes = set(mutations.experiment([circuit], 33))
    assert {"failed"} <= {outcome for _, outcome in outcomes} <= {"failed", "proved and right"}
    for damage in (mutations.flip_slot, mutations.lengthen_line):  # many do no harm
        assert not all(prove(damage(circuit, Random(seed))) for seed in range(30))
