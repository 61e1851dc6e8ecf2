from dataclasses import replace

import pytest

from lifecircuit.diagnostics import Span
from lifecircuit.logic.aig import AigBuilder, from_netlist, random_vectors
from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.random import random_netlist
from lifecircuit.optimise.anneal import Cooling, anneal
from lifecircuit.optimise.cost import measure
from lifecircuit.optimise.origins import reconcile
from lifecircuit.optimise.restructure import flatten, shrink
from lifecircuit.optimise.synthesis import synthesise
from lifecircuit.options import Options

LOW = Options(effort="low")


def responses(aig, literals=None):
    values = aig.simulate(random_vectors(aig.inputs, 16384, seed=7), 16384)
    return [values[literal] for literal in (aig.outputs if literals is None else literals)]


def adder(width):
    """In the textbook form, whose majority gates suit gliders badly."""
    builder = Builder("adder")
    a, b, (carry,) = builder.input("a", width), builder.input("b", width), builder.input("c")
    total = []
    for bit, (x, y) in enumerate(zip(a, b, strict=True)):
        builder.span = Span("adder.hdl", bit + 1)
        total.append(builder.xor(builder.xor(x, y), carry))
        carry = builder.or_(builder.and_(x, y), builder.and_(carry, builder.or_(x, y)))
    builder.output("sum", [*total, carry])
    builder.signal("total", total)
    return builder.finish()


@pytest.mark.parametrize("seed", range(20))
def test_annealing_keeps_the_function_even_when_very_hot(seed):
    source = from_netlist(random_netlist(seed, 10 + 8 * seed, registers=seed % 7))
    result = anneal(source, Cooling(5000, 150, 0, 0.2, seed))
    assert responses(result) == responses(source)
    assert all(0 < left >> 1 < right >> 1 for left, right in result.ands)
    assert len(set(result.ands)) == len(result.ands)


@pytest.mark.parametrize("restructure", [flatten, lambda aig: shrink(aig, keep_depth=False)])
def test_restructuring_keeps_the_function(restructure):
    source = from_netlist(random_netlist(3, 120, registers=4))
    source.outputs += [0, 1, 2, 3]
    assert responses(restructure(source)) == responses(source)


@pytest.mark.parametrize("seed", range(6))
def test_synthesis_makes_random_circuits_cheaper(seed):
    netlist = random_netlist(seed, 30 + 10 * seed, registers=seed)
    source, result = from_netlist(netlist), synthesise(netlist, LOW)
    assert responses(result) == responses(source)
    assert measure(result).area < measure(source).area


def test_a_full_adder_needs_five_junctions_and_no_splitter():
    cost = measure(synthesise(adder(1), Options()))
    assert (cost.junctions, cost.splitters) == (5, 0)


def test_the_speed_goal_trades_area_for_depth():
    small, fast = (measure(synthesise(adder(8), replace(LOW, goal=g))) for g in ("area", "speed"))
    assert fast.depth < small.depth
    assert small.area < fast.area


def test_the_same_seed_gives_the_same_graph():
    netlist = random_netlist(5, 60)
    assert synthesise(netlist, LOW) == synthesise(netlist, LOW)


@pytest.mark.parametrize("cores", [2, 5])
def test_the_number_of_cores_changes_nothing(monkeypatch, cores):
    large, schedule = from_netlist(adder(450)), Cooling(5000, 55, 8, 0.6)
    results = []
    for count in (1, cores):
        monkeypatch.setattr("os.cpu_count", lambda count=count: count)
        results.append((anneal(large, schedule), synthesise(adder(3), LOW)))
    assert results[0] == results[1]
    assert responses(results[0][0]) == responses(large)


def test_a_long_chain_beside_much_other_logic_is_shortened():
    builder = Builder("chain")
    chain, *bits = builder.input("x", 33)
    for index, bit in enumerate(bits):
        chain = (builder.and_ if index % 4 else builder.or_)(chain, bit)
    builder.output("y", [chain])
    others = builder.input("z", 200)
    builder.output(
        "w", [builder.and_(a, b) for a, b in zip(others[::2], others[1::2], strict=True)]
    )
    netlist = builder.finish()
    before, after = measure(from_netlist(netlist)), measure(synthesise(netlist, LOW))
    assert after.delay < 0.5 * before.delay
    assert after.area < 1.15 * before.area


def test_splitters_count_as_delay():
    builder = AigBuilder(3)
    a, b, c = builder.inputs()
    builder.aig.outputs = [builder.both(a, b)]
    alone = measure(builder.aig)
    builder.aig.outputs.append(builder.both(a, c))
    assert (measure(builder.aig).depth, measure(builder.aig).delay) == (1, 2 * alone.delay)


def test_progress_is_reported_and_can_stop_the_work():
    reports = []

    def progress(stage, done, total):
        reports.append(done / max(total, 1))
        if reports[-1] > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        synthesise(adder(8), LOW, progress)
    assert reports == sorted(reports)
    assert 0.5 < reports[-1] < 1


def test_without_optimising_the_gates_stay():
    assert synthesise(adder(2), Options(optimise=False)) == from_netlist(adder(2), merge=False)


def test_names_and_lines_survive():
    result = synthesise(adder(4), LOW)
    assert result.signals["total"] == result.outputs[:4]
    assert None not in result.spans
    lines = [result.spans[(bit >> 1) - result.first_and].line for bit in result.outputs]
    assert lines == [1, 2, 3, 4, 4]


def test_a_name_is_dropped_unless_its_very_function_survives():
    builder = Builder("wide")
    bits = builder.input("x", 40)
    rare = bits[0]
    for bit in bits[1:]:
        rare = builder.and_(rare, bit)
    builder.signal("rare", [rare])  # looks like the constant 0 to random vectors
    builder.output("y", [builder.or_(rare, bits[0])])
    result = synthesise(builder.finish(), LOW)
    assert result.ands == []
    assert result.signals == {"rare": [None]}


def test_a_wrong_result_is_refused():
    source = from_netlist(adder(3))
    (left, right), *rest = source.ands
    assert reconcile(source, source) is not None
    assert reconcile(source, replace(source, ands=[(left ^ 1, right), *rest])) is None
