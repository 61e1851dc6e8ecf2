import warnings

import pytest

from lifecircuit.diagnostics import LifeCircuitWarning
from lifecircuit.frontend.load import parse_design
from lifecircuit.netlist.simulate import Simulator
from lifecircuit.netlist.validate import validate
from lifecircuit.testbench.bench import LogicBench
from lifecircuit.testbench.cases import run_cases


@pytest.fixture(params=[True, False], ids=["folded", "as-written"])
def simulate(request):
    """A Simulator for some HDL. Folding must never change what a design means."""

    def make(text, **options):
        with warnings.catch_warnings(action="ignore", category=LifeCircuitWarning):
            netlist = parse_design(text, fold=request.param, **options).netlist
        validate(netlist)
        return Simulator(netlist)

    return make


@pytest.fixture
def failures():
    """The lines of a design's `test` blocks whose expectations are not met."""

    def run(design):
        outcomes = run_cases(LogicBench(design.observable), design.tests)
        return [wrong.span.line for outcome in outcomes for wrong in outcome.mismatches]

    return run
