"""Registers and the clock, on their cells."""

import pytest

from lifecircuit import api
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.life.gliders import PERIOD
from lifecircuit.netlist.random import random_netlist
from lifecircuit.options import Options
from lifecircuit.run.running import RunningCircuit
from lifecircuit.testbench.cells import CellBench

DELAY = "module delay(d) -> (q) { reg q = 1; q <= d; }"
GATED = """
    module gated(data[2], store) -> (value[2]) {
        reg value = 2;
        if (store) value <= data;
    }"""


def trace(circuit, name, rows):
    """What `name` shows in each cycle, given a row of inputs for each."""
    bench, seen = CellBench(circuit), []
    for row in rows:
        bench.set(**row)
        seen.append(bench.get(name))
        bench.tick()
    return seen


def test_cycle_0_shows_the_start_value(compiled):
    rows = [{"enable": enable} for enable in (0, 1, 1, 0, 1, 0)]
    assert trace(compiled("counter2"), "value", rows) == [1, 1, 2, 3, 3, 0]


def test_a_gated_register_holds_and_stores(compiled, confirm):
    steps = [(1, 0), (1, 1), (2, 0), (3, 1), (0, 0), (0, 1), (3, 0), (3, 0)]
    rows = [{"data": data, "store": store} for data, store in steps]
    assert trace(compiled(GATED), "value", rows) == [2, 2, 1, 1, 3, 3, 0, 0]
    confirm(compiled(GATED))


@pytest.mark.slow
@pytest.mark.parametrize("optimise", [True, False])
def test_registers_that_never_change_or_are_never_read(compiled, confirm, optimise):
    design = """
        module idle(a) -> (y[2], late) {
            reg y = 2, late = 0, unread = 1;
            y <= y; late <= 1; unread <= a;
        }"""
    circuit = compiled(design, optimise=optimise)
    assert trace(circuit, "y", [{"a": 1}] * 3) == [2, 2, 2]
    assert trace(circuit, "late", [{}] * 3) == [0, 1, 1]
    confirm(circuit)


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 6))]
)
def test_random_circuits(confirm, seed):
    options = Options(seed, effort="low", optimise=seed % 3 < 2, bare=seed % 4 < 3)
    confirm(api.build(random_netlist(seed, 4 + 2 * seed, 1 + seed // 2), options))


@pytest.mark.parametrize(
    "slots", [160, *(pytest.param(slots, marks=pytest.mark.slow) for slots in (399, 1000))]
)
def test_a_slower_clock_is_exact_if_its_odd_part_is_small(compiled, confirm, slots):
    circuit = compiled(DELAY, clock=slots * PERIOD)
    assert circuit.ports.clock == slots * PERIOD
    assert trace(circuit, "q", [{"d": d} for d in (0, 1, 0, 0)]) == [1, 0, 1, 0]
    confirm(circuit, vectors=4)


@pytest.mark.parametrize(
    ("clock", "nearest"), [(30_001, "30000 and 30120"), (401 * PERIOD, "48000 and 48240")]
)
def test_any_other_clock_is_refused_with_the_nearest(compiled, clock, nearest):
    with pytest.raises(LifeCircuitError, match=f"the nearest that can are {nearest}"):
        compiled(DELAY, clock=clock)


def test_too_fast_a_clock_is_refused_with_the_minimum(compiled):
    least = compiled(DELAY).ports.clock
    with pytest.raises(LifeCircuitError, match="too fast") as refusal:
        compiled(DELAY, clock=least - PERIOD)
    assert refusal.value.hint == f"the minimum is {least}"


@pytest.mark.parametrize(
    ("design", "clock", "cause"),
    [("not", 12_000, "no register or RAM"), (DELAY, 10**12, "too slow")],
    ids=["no state", "too slow"],
)
def test_other_clocks_that_are_refused(compiled, design, clock, cause):
    with pytest.raises(LifeCircuitError, match=cause):
        compiled(design, clock=clock)


@pytest.mark.slow
def test_a_counter_is_right_after_10000_cycles(compiled):
    design = "module week() -> (day[3]) { reg day = 0; day <= day == 6 ? 0 : day + 1; }"
    circuit = compiled(design)
    running = RunningCircuit(circuit.pattern, circuit.ports, "hashlife")
    for cycle in (1, 100, *range(10_000, 10_007)):
        running.advance(cycle * circuit.ports.clock + circuit.ports.settle - running.generation)
        assert running.outputs() == {"day": cycle % 7}
