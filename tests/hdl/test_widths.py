"""The width rules, against a model of them."""

import pytest

from benchmarks.random_hdl import disagreement
from lifecircuit.frontend.load import parse_design
from lifecircuit.netlist import arithmetic


def test_random_designs_agree_with_the_model():
    assert [text for text in map(disagreement, range(60)) if text] == []


def test_the_model_notices_a_wrong_operator(monkeypatch):
    monkeypatch.setattr(arithmetic, "multiply_signed", arithmetic.multiply)
    assert any(map(disagreement, range(200)))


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
