"""Compile and prove random designs, every second one sequential.

    python benchmarks/random_designs.py [--count N] [--first SEED] [--gates N] [--effort EFFORT]

A design and its options follow from its seed, so `--first SEED --count 1` repeats a failure. Some
have a panel, some are not optimised, and some ask for speed or for a slow clock.
"""

from __future__ import annotations

import argparse
import sys
import time
from collections import Counter
from random import Random

from lifecircuit import api
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.life.gliders import PERIOD
from lifecircuit.mapping.clock import can_be_exact
from lifecircuit.netlist.random import random_netlist
from lifecircuit.options import Effort, Options
from lifecircuit.prove.prover import prove

LEAST_GATES = 3
MOST_REGISTERS = 8
# More than any of these designs needs.
SLOW_CLOCKS = [PERIOD * slots for slots in range(512, 3400, 32) if can_be_exact(slots)]


def attempt(seed: int, most_gates: int, effort: Effort) -> tuple[str, str]:
    """The outcome, and a line about it."""
    random = Random(seed)
    gates = random.randint(LEAST_GATES, max(most_gates, LEAST_GATES))
    registers = seed % 2 * random.randint(1, min(gates, MOST_REGISTERS))
    options = Options(
        seed,
        goal="speed" if random.random() < 0.2 else "area",
        effort=effort,
        optimise=random.random() < 0.8,
        bare=random.random() < 0.75,
        clock=random.choice(SLOW_CLOCKS) if registers and random.random() < 0.15 else None,
    )
    design = f"{gates} gates, {registers} registers"
    try:
        compiled = api.build(random_netlist(seed, gates, registers), options)
    except LifeCircuitError as error:
        return "not compiled", f"{design}, {options}: {error.message}"
    if not (verdict := prove(compiled)):
        return "not proved", f"{design}, {options}: {verdict}"
    return "proved", f"{design}, population {compiled.pattern.population:,}"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--gates", type=int, default=40, help="the most in one design")
    parser.add_argument("--effort", choices=["low", "normal", "high"], default="low")
    args = parser.parse_args()
    outcomes: Counter[str] = Counter()
    for seed in range(args.first, args.first + args.count):
        outcome, details = attempt(seed, args.gates, args.effort)
        outcomes[outcome] += 1
        print(f"{seed:>5}  {outcome}: {details}", flush=True)
    totals = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
    print(f"{totals}, in {time.process_time():.0f} s of CPU")
    return int(outcomes["proved"] < args.count)


if __name__ == "__main__":
    sys.exit(main())
