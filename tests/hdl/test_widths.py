"""The width rules, against a model of them."""

import pytest

from benchmarks.random_hdl import disagreement
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.hdl import totals
from lifecircuit.frontend.load import parse_design
from lifecircuit.netlist import arithmetic
from tests.hdl import running_model


def test_random_designs_agree_with_the_model():
    assert [text for text in map(disagreement, range(60)) if text] == []


def test_the_model_notices_a_wrong_operator(monkeypatch):
    monkeypatch.setattr(arithmetic, "multiply_signed", arithmetic.multiply)
    assert any(map(disagreement, range(200)))


def test_random_running_values_agree_with_their_model(monkeypatch):
    assert [text for seed in range(40) if (text := disagreement(seed, running_model))] == []
    monkeypatch.setattr(totals, "_negated", lambda extent: extent)
    assert any(disagreement(seed, running_model) for seed in range(100))


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("for i in 0..4 { n += x[i] ? 1 : -1; }", -4),
        ("if (!x) n = x[0] ? 1 : -1;", -1),
        ("step = x[0] ? 1 : -1; n += step;", -1),
        ("for i in 0..3 { n += 1 - x[i]; }", 3),
    ],
)
def test_a_running_value_keeps_its_sign(simulate, body, value):
    simulator = simulate(f"module m(x[4]) -> (signed y[8]) {{ n = 0; {body} y = n; }}")
    assert simulator.get("y") == value % 256


def test_a_term_that_depends_on_the_totals_width_needs_one():
    with pytest.raises(LifeCircuitError, match="needs a width"):
        parse_design("module m(a[2], b[2]) -> (y[8]) { n = 0; n += (a - b) ^ a; y = n; }")


@pytest.mark.parametrize(
    ("expression", "a", "b", "value"),
    [
        ("a - b + c == (a - b) + c", 0, 1, 1),
        ("{0, a - b + c}", 0, 1, 3),
        ("{a, 0b0010 - 0b0001}", 1, 0, 17),
        ("{a, 0b0001 - 0b0010}", 1, 0, 31),
        ("{a, 0b01 * 0b01}", 1, 0, 17),
        ("{a, -0b01}", 1, 0, 7),
        ("reverse(0b0001 << 1)", 0, 0, 8),
        ("~(a - 0)", 0, 0, 255),
        ("{a, 1 ? 0b01 : 0b0000}", 1, 0, 17),
        ("{a, 0 ? {b, b} : b}", 1, 2, 18),
        ("{a, match (1) { 0 => 0x0; 1 => b; _ => a[9]; }}", 1, 2, 18),
        ("0xff & ~(0b1 << 2)", 0, 0, 0xFB),
    ],
)
def test_widths_of_constants_and_chains(simulate, expression, a, b, value):
    simulator = simulate(f"module m(a[2], b[2], c[2]) -> (y[8]) {{ y = {expression}; }}")
    simulator.set("a", a)
    simulator.set("b", b)
    assert simulator.get("y") == value


def test_a_choice_that_was_not_built_takes_no_room():
    text = "module m(a[2], b[8]) -> (y[2]) { t = 1 ? a : b + b; y = t; }"
    netlist = parse_design(text, fold=False).netlist
    assert netlist.outputs["y"] == netlist.inputs["a"]
