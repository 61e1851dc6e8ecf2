"""No damaged pattern that simulation shows to be wrong is called proved."""

from collections import Counter

import pytest

from benchmarks.mutations import experiment
from lifecircuit.prove.prover import Verdict


@pytest.fixture(scope="module")
def outcomes():
    return lambda *arguments, **options: Counter(
        outcome for _, outcome in experiment(*arguments, **options)
    )


def test_a_few_mutations(gates, outcomes):
    assert set(outcomes([gates], 70)) == {"failed", "proved and right"}


def test_the_experiment_catches_a_credulous_prover(gates, outcomes):
    assert outcomes([gates], 7, prover=lambda _: Verdict("proved", ""))["proved but wrong"]


@pytest.mark.slow
def test_mutations_of_compiled_patterns(compiled, outcomes):
    circuits = [compiled(name) for name in ("full_adder", "adder2", "counter2")]
    assert set(outcomes(circuits, 500)) == {"failed", "proved and right"}
