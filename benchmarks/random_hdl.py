"""Compare random HDL with independent models of the width rules and of running values.

python -m benchmarks.random_hdl 5000
"""

import random
import sys
import warnings
from types import ModuleType

from lifecircuit.diagnostics import LifeCircuitError, LifeCircuitWarning
from lifecircuit.frontend.load import parse_design
from lifecircuit.netlist.simulate import Simulator
from tests.hdl import running_model, width_model

VECTORS = 24


def disagreement(seed: int, model: ModuleType = width_model) -> str | None:
    rng = random.Random(seed)
    source, outputs = model.design(rng)
    try:
        with warnings.catch_warnings(action="ignore", category=LifeCircuitWarning):
            simulator = Simulator(parse_design(source, fold=bool(seed % 2)).netlist)
    except LifeCircuitError as error:
        return f"seed {seed}: {error}\n{source}"
    for _ in range(VECTORS):
        inputs = {name: rng.getrandbits(width) for name, (width, _) in width_model.PORTS.items()}
        for name, bits in inputs.items():
            simulator.set(name, bits)
        for name, wanted in outputs(inputs).items():
            if (got := simulator.get(name)) != wanted:
                return f"seed {seed}: {name} is {got:#x}, not {wanted:#x}, for {inputs}\n{source}"
    return None


if __name__ == "__main__":
    count, models = int(sys.argv[1]), (width_model, running_model)
    found = [text for m in models for seed in range(count) if (text := disagreement(seed, m))]
    found.sort(key=len)
    print(*found[:10], f"{len(found)} of {len(models) * count} designs disagree", sep="\n")
    sys.exit(bool(found))
