"""A workbench for assembling circuits by hand, so that the prover is tested without the router."""

import pytest

from lifecircuit.life.gliders import Glider
from tests.prove.workbench import Workbench


@pytest.fixture
def bench():
    return Workbench()


@pytest.fixture
def make_bench():
    return Workbench


GATES = """module gates(a, b) -> (only_a, both, not_only_b, only_b) {
    only_a = a & ~b;
    both = a & b;
    only_b = b & ~a;
    not_only_b = ~only_b;
}"""


@pytest.fixture(scope="session")
def gates():
    """A fork, whose b-alone output is turned and then split by a gun."""
    bench = Workbench()
    a, b, only_a, only_b, both = bench.fit("fork-4l", 0, Glider(0, 0, 0, 0))
    bench.input("a", a)
    bench.input("b", b)
    bench.output("only_a", only_a)
    bench.output("both", both)
    _, turned = bench.fit("bouncer", 0, only_b.ahead(130))
    gun, _, inverse, copy = bench.fit("split-16r", 1, turned.ahead(120))
    bench.gun(gun)
    bench.output("not_only_b", inverse)
    bench.output("only_b", copy)
    return bench.build(GATES)
