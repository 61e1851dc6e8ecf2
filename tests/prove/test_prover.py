"""The whole proof, from Python and from the command line."""

import json
from dataclasses import replace

import pytest

from lifecircuit import api
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.load import parse_design
from lifecircuit.life.pattern import Pattern
from lifecircuit.prove import prover
from lifecircuit.prove.finding import Finding
from lifecircuit.prove.prover import prove
from lifecircuit.run.preset import with_inputs

OTHER = """module gates(a, b) -> (only_a, both, not_only_b, only_b) {
    only_a = a & ~b;
    both = a;
    only_b = b & ~a;
    not_only_b = ~only_b;
}"""


def with_ports(compiled, **changes):
    return replace(compiled, ports=replace(compiled.ports, **changes))


def test_a_right_pattern_is_proved(gates):
    assert prove(gates).status == "proved"
    assert prove(with_inputs(gates, {"a": 1, "b": 1}))


def test_a_counterexample_is_replayed_in_life(gates):
    verdict = prove(gates, parse_design(OTHER).netlist)
    assert verdict.failed
    assert verdict.counterexample == {"a": 1, "b": 0}
    assert "`both` is 0 after 1,200 generations, not 1" in verdict.replay


def test_swapped_probes_fail(gates):
    outputs = dict(gates.ports.outputs)
    outputs["both"], outputs["only_a"] = outputs["only_a"], outputs["both"]
    assert "replayed in Life, `" in str(prove(with_ports(gates, outputs=outputs)))


def test_a_false_input_value_fails(gates):
    assert prove(with_ports(gates, values={"a": 1})).failed


def test_too_short_a_settling_time_fails(gates):
    verdict = prove(with_ports(gates, settle=240))
    assert verdict.failed
    assert "settled" in verdict.message


def test_a_broken_rule_names_the_place(gates):
    verdict = prove(replace(gates, pattern=Pattern(gates.pattern.cells[1:])))
    assert verdict.failed
    assert str(verdict.place) in verdict.message


def test_another_design_is_refused(gates):
    with pytest.raises(LifeCircuitError, match="no input `c`"):
        prove(gates, parse_design("module other(c) -> (y) { y = c; }").netlist)


def test_the_command(gates, cli, tmp_path, source_file, monkeypatch):
    api.save(gates, path := tmp_path / "gates.rle")
    result = cli("prove", path)
    assert (result.exit_code, result.output[:7]) == (0, "proved:")

    result = cli("prove", path, source_file(OTHER), "--json")
    assert result.exit_code == 1
    assert json.loads(result.output)["counterexample"] == {"a": 1, "b": 0}

    monkeypatch.setattr(prover, "check_logic", lambda *_: Finding("timeout", "time ran out"))
    result = cli("prove", path)
    assert (result.exit_code, result.output[:11]) == (3, "not proved:")
