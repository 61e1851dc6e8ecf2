"""Circuits without state, on their cells."""

import pytest

from lifecircuit import api
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.load import parse_design
from lifecircuit.netlist.random import random_netlist
from lifecircuit.options import Options
from lifecircuit.testbench.cells import CellBench

QUICK = Options(bare=True, effort="low")


def column(circuit, name):
    return [row[name] for row in CellBench(circuit).truth_table()]


@pytest.mark.parametrize("optimise", [True, False])
@pytest.mark.parametrize(
    ("design", "table"),
    [
        ("not", [1, 0]),
        ("and", [0, 0, 0, 1]),
        ("module either(a, b) -> (y) { y = a | b; }", [0, 1, 1, 1]),
    ],
    ids=["not", "and", "or"],
)
def test_gates(compiled, design, table, optimise):
    assert column(compiled(design, optimise=optimise), "y") == table


@pytest.mark.parametrize("optimise", [True, False])
def test_outputs_that_need_no_logic(compiled, confirm, optimise):
    circuit = compiled(
        """module plain(a, unused[2]) -> (zero, one, same, again) {
            zero = 0; one = 1; same = a; again = a;
        }""",
        optimise=optimise,
    )
    assert len(circuit.ports.inputs["unused"]) == 2
    assert (column(circuit, "zero"), column(circuit, "one")) == ([0] * 8, [1] * 8)
    assert column(circuit, "same") == column(circuit, "again") == [0] * 4 + [1] * 4
    confirm(circuit)


@pytest.mark.parametrize("bare", [True, False])
@pytest.mark.parametrize("value", [0, 5])
def test_no_inputs(compiled, confirm, value, bare):
    circuit = compiled(f"module fixed() -> (y[3]) {{ y = {value}; }}", bare=bare)
    assert column(circuit, "y") == [value]
    confirm(circuit)


def test_lamps_and_labels_leave_the_logic_alone(compiled, confirm):
    circuit = compiled("half_adder", bare=False)
    assert sum(part.role.startswith("lamp") for part in circuit.blueprint.parts) == 2
    assert (column(circuit, "sum"), column(circuit, "carry")) == ([0, 1, 1, 0], [0, 0, 0, 1])
    confirm(circuit)


@pytest.mark.parametrize(
    ("show", "width", "lamps"), [("segments", 7, 7), ("pixels(2)", 4, 4), ("decimal", 2, 7)]
)
def test_digits_and_pixels(compiled, confirm, show, width, lamps):
    body = f"y = repeat(a, {width}); show y as {show};"
    circuit = compiled(f"module m(a) -> (y[{width}]) {{ {body} }}", bare=False)
    assert sum(part.role.startswith("lamp") for part in circuit.blueprint.parts) == lamps
    confirm(circuit)


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 8))]
)
def test_random_circuits(confirm, seed):
    options = Options(seed, effort="low", optimise=seed % 3 > 0, bare=seed % 4 < 3)
    confirm(api.build(random_netlist(seed, 5 + 3 * seed), options))


def test_too_large_a_design_is_refused_before_any_slow_stage():
    netlist = parse_design("module big(a[128], b[128]) -> (y[256]) { y = a * b; }").netlist
    stages = []
    with pytest.raises(LifeCircuitError, match="at most 50,000 can be laid out"):
        api.build(netlist, QUICK, progress=lambda stage, *_: stages.append(stage))
    assert stages == []


def test_a_panel_that_is_too_wide_is_refused():
    with pytest.raises(LifeCircuitError, match="panel would be"):
        api.compile(text="module m(a) -> (y[400]) { y = repeat(a, 400); }")
