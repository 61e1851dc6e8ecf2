"""Compare random HDL with an independent model of the width rules.

python -m benchmarks.random_hdl 5000
"""

import random
import sys
import warnings

from lifecircuit.diagnostics import LifeCircuitWarning
from lifecircuit.frontend.load import parse_design
from lifecircuit.netlist.simulate import Simulator
from tests.hdl import width_model

VECTORS = 24


def disagreement(seed: int) -> str | None:
    rng = random.Random(seed)
    source, outputs = width_model.design(rng)
    with warnings.catch_warnings(action="ignore", category=LifeCircuitWarning):
        simulator = Simulator(parse_design(source, fold=bool(seed % 2)).netlist)
    for _ in range(VECTORS):
        inputs = {name: rng.getrandbits(width) for name, (width, _) in width_model.PORTS.items()}
        for name, bits in inputs.items():
            simulator.set(name, bits)
        for name, wanted in outputs(inputs).items():
            if (got := simulator.get(name)) != wanted:
                return f"seed {seed}: {name} is {got:#x}, not {wanted:#x}, for {inputs}\n{source}"
    return None


if __name__ == "__main__":
    count = int(sys.argv[1])
    found = [text for text in map(disagreement, range(count)) if text]
    print(*found[:10], f"{len(found)} of {count} designs disagree", sep="\n")
    sys.exit(bool(found))
