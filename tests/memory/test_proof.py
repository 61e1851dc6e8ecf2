"""The proof of loop memories, on networks with made-up delays."""

import random
from dataclasses import replace

import pytest

from lifecircuit.frontend.load import parse_design
from lifecircuit.machine.network import Feed
from lifecircuit.memory.random import random_memory
from tests.memory.timed import mutated

RAM = """module ram(here[5], there[5], data[2], write) -> (x[2], y[2]) {
    mem m[24][2] = [1, 2, 3, 0, 2];
    if (write) m[here] <= data ^ m[there];
    x = m[here];
    y = m[there];
}"""
BANKED = """module banked(address[7], data, write) -> (value) {
    mem m[96][1] = [1, 0, 1];
    reg held[7];
    held <= address;
    if (write) m[held] <= data;
    value = m[held];
}"""


@pytest.fixture(scope="module")
def ram(sketch):
    return sketch(parse_design(RAM).netlist, settle=300)


@pytest.mark.parametrize(
    "seed", [*range(12), *(pytest.param(n, marks=pytest.mark.slow) for n in range(12, 50))]
)
def test_random_memories_work_and_are_proved(sketch, seed):
    built = sketch(random_memory(seed), seed, settle=400)
    assert built.check().status == "proved"
    assert built.behaves(cycles=5)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("[1, 2, 3, 0, 2]", "[1, 2, 3, 1, 2]", "`m[3][0]` has the wrong start value"),
        ("data ^ m[there]", "data | m[there]", "takes the wrong next value"),
        ("if (write)", "if (write & (here != 23))", "takes the wrong next value for here=23"),
        ("m[here] <=", "m[here ^ 1] <=", "does not keep to the address"),
        ("y = m[there]", "y = m[there == 17 ? 16 : there]", "output `y[0]` is wrong"),
        ("m[24][2]", "m[25][2]", "wrong"),
        ("x = m[here];", "x = m[here]; if (data[0]) m[there] <= 0;", "several write ports"),
    ],
)
def test_another_source_is_told_apart(ram, old, new, words):
    finding = ram.check(netlist=parse_design(RAM.replace(old, new)).netlist)
    assert finding.status != "proved"
    assert words in finding.message


def test_a_late_read_is_named(sketch):
    built = sketch(parse_design(RAM).netlist, settle=55, hold=0)
    assert "its setup time" in built.check().message


def test_an_address_that_changes_during_a_write_is_named(sketch):
    built = sketch(parse_design(BANKED).netlist, settle=300, hold=0)
    late = Feed(0, False, 40)
    writing = built.logic.downstream(built.logic.variable_nodes())
    for node in writing & built.logic.gates.keys():
        for side, feed in enumerate(built.logic.gates[node].feeds):
            if feed.source not in writing and feed.source:
                finding = built.check(built.changed(node, side, late.after(feed)))
                if "`m` may be written wrongly: the hold time of its address" in finding.message:
                    return
    pytest.fail("a window that ends late went unnoticed")


def test_a_marker_that_loses_its_twist_or_its_step_is_found(ram):
    rings = [watch.feed.source for watch in ram.logic.memories["m"].markers]
    feeds = [(n, side, f) for n in rings for side, f in enumerate(ram.logic.gates[n].feeds)]
    twisted = [(node, side, feed) for node, side, feed in feeds if feed.source and feed.negated]
    assert len(twisted) == 6
    for node, side, feed in twisted[:3]:
        assert ram.check(ram.changed(node, side, replace(feed, negated=False))).status != "proved"
        longer = replace(feed, latency=2 * 32, contents=0)
        assert "keeps step" in ram.check(ram.changed(node, side, longer)).message


@pytest.mark.parametrize("trials", [12, pytest.param(120, marks=pytest.mark.slow)])
@pytest.mark.parametrize("source", [RAM, BANKED], ids=["ports", "banks"])
def test_no_mutant_that_misbehaves_is_proved(sketch, source, trials):
    built, draw, proved = sketch(parse_design(source).netlist, settle=300), random.Random(0), 0
    for trial in range(trials):
        mutant = mutated(built, draw)
        if built.check(mutant).status == "proved":
            proved += 1
            assert built.behaves(mutant, cycles=16, seed=trial)
    assert 0 < proved < trials / 2
