import random
import signal
import threading

import pytest

from lifecircuit.frontend.load import parse_design
from lifecircuit.logic import sweep
from lifecircuit.logic.aig import AigBuilder, from_netlist
from lifecircuit.logic.sat import ConeSolver
from lifecircuit.logic.sweep import Sweeper

INPUTS = 14
ROWS = 1 << INPUTS


def graph_of(text):
    return from_netlist(parse_design(text).netlist)


@pytest.mark.parametrize("small_graph", [0, 10**9])
@pytest.mark.parametrize("seed", range(4))
def test_just_the_equal_functions_are_merged(monkeypatch, seed, small_graph):
    """Wide ANDs look alike on random vectors, so counterexamples must tell them apart."""
    monkeypatch.setattr(sweep, "_SMALL_GRAPH", small_graph)
    monkeypatch.setattr(sweep, "_NEARBY", (2, 5, 20))
    draw, sweeper, plain = random.Random(seed), Sweeper(INPUTS, 10_000), AigBuilder(INPUTS)
    twins = [(literal, literal) for literal in plain.inputs()]
    for _ in range(400):
        (a, x), (b, y) = draw.choice(twins[-12:]), draw.choice(twins[: draw.choice([INPUTS, None])])
        flip, other = draw.random() < 0.1, draw.random() < 0.3
        twins.append((sweeper.both(a ^ flip, b ^ other), plain.both(x ^ flip, y ^ other)))
        if draw.random() < 0.1:
            twins += twins[:INPUTS]
    columns = [int(("1" * 2**n + "0" * 2**n) * (ROWS >> n + 1), 2) for n in range(INPUTS)]
    swept, wanted = sweeper.aig.simulate(columns, ROWS), plain.aig.simulate(columns, ROWS)
    assert [swept[a] for a, _ in twins] == [wanted[x] for _, x in twins]
    assert len({a for a, _ in twins}) == len({wanted[x] for _, x in twins})


@pytest.mark.parametrize("small_graph", [0, 10**9])
def test_a_rare_difference_has_a_witness(monkeypatch, small_graph):
    monkeypatch.setattr(sweep, "_SMALL_GRAPH", small_graph)
    aig = graph_of("module m(a[40]) -> (y) { y = a == 0x9c35a1e70b; }")
    sweeper = Sweeper(aig.inputs, 100)
    assert sweeper.differs(sweeper.include(aig, sweeper.inputs())[aig.outputs[0]], 0, 100)
    assert sum(bit << n for n, bit in enumerate(sweeper.witness)) == 0x9C35A1E70B


def test_ctrl_c_in_the_solver_is_an_ordinary_interrupt():
    aig = graph_of("module m(a[10], b[10], c[10]) -> (y) { y = (a * b) * c != a * (c * b); }")
    solver = ConeSolver(aig)
    solver.load(aig.outputs)
    timer = threading.Timer(0.05, signal.raise_signal, [signal.SIGINT])
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            while solver.differs(aig.outputs[0], 0, 1000) is None:
                pass
    finally:
        timer.join()
        signal.signal(signal.SIGINT, before)
