"""Time and memory of each stage of a compile, for one design at one size and at ten times that.

    python benchmarks/scaling.py [--stages N] [--effort EFFORT]

The design is a pipeline of N stages, each an 8-bit register with an adder and a multiplexer.
"""

from __future__ import annotations

import argparse
import multiprocessing
import resource
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from lifecircuit import api
from lifecircuit.estimate import estimate
from lifecircuit.frontend.load import parse_design
from lifecircuit.options import Effort, Options

DESIGN = """
const N = 1;
module stage(x[8]) -> (y[8]) {
    reg held[8] = 1;
    held <= x[0] ? held + x : held ^ {x[0], x[7:1]};
    y = held;
}
module pipeline(x[8]) -> (y[8]) {
    wire taps[N + 1][8];
    taps[0] = x;
    for i in 0..N { taps[i + 1] = stage(taps[i]); }
    y = taps[N];
}
"""
# Whatever else `progress` reports is a part of the layout.
STAGES = {
    "optimising": "Optimise",
    "checking": "Design rules",
    "proving": "Prove",
    "simulating": "Simulate",
    "writing": "Write",
}
COLUMNS = ["Optimise", "Lay out", "Design rules", "Prove", "Simulate", "Write"]


def measure(stages: int, effort: Effort) -> dict[str, float]:
    netlist = parse_design(DESIGN, defines={"N": stages}).netlist
    seconds: Counter[str] = Counter()
    current, since, began = "Lay out", time.process_time(), time.perf_counter()

    def progress(stage: str, done: int = 0, total: int = 0) -> None:
        nonlocal current, since
        now = time.process_time()
        seconds[current] += now - since
        current, since = STAGES.get(stage.lower().split()[0], "Lay out"), now

    machine = api.build_machine(netlist, Options(bare=True, effort=effort), progress=progress)
    compiled = machine.compiled
    verdict, _ = api.confirm(machine, progress)
    assert verdict, verdict
    progress("writing")
    with tempfile.TemporaryDirectory() as folder:
        api.save(compiled, Path(folder) / "out.rle")
    progress("done")
    assert compiled.pattern.box
    return {
        "Gates": estimate(netlist).total.gates,
        "Area": compiled.pattern.box.area,
        **{column: round(seconds[column], 1) for column in COLUMNS},
        "CPU": round(sum(seconds.values()), 1),
        "Wall": round(time.perf_counter() - began, 1),
        "MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stages", type=int, default=8)
    parser.add_argument("--effort", choices=["low", "normal", "high"], default="normal")
    args = parser.parse_args()
    # A process for each size, so that each has its own peak of memory. The first fills the cache.
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        _, small, large = pool.map(
            measure, [1, args.stages, 10 * args.stages], ["low", args.effort, args.effort]
        )
    rows = [list(small), ["---:"] * len(small)]
    rows += [[f"{value:,}" for value in result.values()] for result in (small, large)]
    rows.append([f"x {large[name] / max(small[name], 0.1):.1f}" for name in small])
    for row in rows:
        print("|", " | ".join(row), "|")


if __name__ == "__main__":
    main()
