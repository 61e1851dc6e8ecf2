"""Arrays on their cells, and their proof."""

import random
from copy import copy
from dataclasses import replace
from unittest.mock import patch

import pytest

from lifecircuit import api
from lifecircuit.frontend.load import parse_design
from lifecircuit.machine.network import Feed
from lifecircuit.memory.arrays import Array
from lifecircuit.memory.forms import Form, Plan
from lifecircuit.memory.masks import with_masks
from lifecircuit.options import Options
from lifecircuit.prove.prover import prove
from lifecircuit.run.program import program
from lifecircuit.testbench.cells import CellBench
from tests.memory.timed import Timed, refused_mutants

pytestmark = pytest.mark.slow

# Its words are narrower than a frame, its bank is not full.
RAM = """module ram(here[5], there[5], data[3], write) -> (x[3], y[3]) {
    mem m[28][3] = [1, 2, 7, 0, 4];
    if (write) m[here] <= data ^ m[there];
    x = m[here];
    y = m[there];
}"""


def as_array(source, *shape):
    netlist = parse_design(source).netlist
    array = Array(*with_masks(netlist), *shape)
    plan = Plan(array.memory, Form.LOOPS, array.bank_words.bit_length() - 1, array)
    with patch("lifecircuit.memory.forms.in_loops", return_value=plan):
        return api.build(netlist, Options(bare=True, effort="low"))


@pytest.fixture(scope="module")
def circuit():
    return as_array(RAM, 8, 4, 64)


@pytest.fixture(scope="module")
def ram(circuit):
    return Timed(circuit)


def test_readers_get_copies_of_a_masked_array():
    source = """module m(a[4], b[4], data[2], lanes[2]) -> (x[2], y[2]) {
        mem m[16][2] = [1, 2, 3];
        for i in 0..2 { if (lanes[i]) m[b][i] <= data[i]; }
        x = m[a];
        y = m[b];
    }"""
    circuit = as_array(source, 8, 4, 64)
    assert len(circuit.ports.memories["m"].banks) == 2
    assert prove(circuit)
    assert Timed(circuit).behaves(cycles=40)


def test_it_is_proved_and_takes_new_contents(circuit):
    draw = random.Random(0)
    words = [draw.getrandbits(3) for _ in range(28)]
    circuit = program(circuit, {"m": words})
    assert prove(circuit)
    bench, words = CellBench(circuit, "gliders"), words + [0] * 4
    for _ in range(80):
        here, there, data = draw.randrange(32), draw.randrange(32), draw.getrandbits(3)
        bench.set(here=here, there=there, data=data, write=1)
        shown = [bench.get(name) for name in ("x", "y", f"m[{here % 28}]")]
        assert shown == [words[here], words[there], words[here % 28]]
        bench.tick()
        words[here] = (data ^ words[there]) * (here < 28)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("7, 0, 4", "7, 4, 4", "`m[3][2]` has the wrong start value"),
        ("data ^ m[there]", "data | m[there]", "takes the wrong next value"),
        ("if (write)", "if (write & (here != 27))", "takes the wrong next value for here=27"),
        ("m[here] <=", "m[here ^ 1] <=", "does not keep to the address"),
        ("m[here] <=", "m[here ^ 16] <=", "does not keep to the address"),
        ("y = m[there]", "y = m[there == 17 ? 16 : there]", "`y[0]`"),
        ("m[28]", "m[27]", "past the last word"),
    ],
)
def test_another_source_is_told_apart(ram, old, new, words):
    finding = ram.check(netlist=parse_design(RAM.replace(old, new)).netlist)
    assert finding.status != "proved"
    assert words in finding.message


def test_a_lane_of_a_row_that_is_a_slot_late_is_found(ram):
    """Each gate of the loops meets a strobe, which must come in just the slot of its word."""
    stops = [watch.feed.source for watch in ram.logic.memories["m"].banks[0]]
    readers = [
        n for n, gate in ram.logic.gates.items() if any(f.source in stops for f in gate.feeds)
    ]
    for node in [*stops[:2], *readers[:4]]:
        for side, feed in enumerate(ram.logic.gates[node].feeds):
            late = Feed(0, False, 1, feed.contents & 1).after(feed)
            assert ram.check(ram.changed(node, side, late)).status != "proved"


def test_an_output_that_is_read_too_soon_is_found(ram):
    early = copy(ram)
    early.settle -= ram.logic.memories["m"].lap // 2
    assert ram.check().status == "proved"
    assert "may not have settled" in early.check().message


def test_probes_that_are_exchanged_are_found(ram):
    stored = ram.logic.memories["m"]
    (first, second, *rest), *others = stored.banks
    swapped = replace(stored, banks=((second, first, *rest), *others))
    assert ram.check(replace(ram.logic, memories={"m": swapped})).status != "proved"


def test_no_mutant_that_misbehaves_is_proved(ram):
    assert refused_mutants(ram, 20) > 10
