"""A user's program on the Python API of version 0.1.0. It writes into the current folder."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import lifecircuit

here = Path(__file__).parent

circuit = lifecircuit.compile(
    here / "adder.hdl",
    top="adder",
    include=[here],
    inputs={"a": 1},
    verify=True,
    optimise=True,
    bare=True,
    clock=None,
    goal="area",
    effort="low",
    seed=3,
)
assert isinstance(circuit, lifecircuit.Circuit)
assert circuit.proof and str(circuit.proof).startswith("proved")
assert circuit.verification and circuit.verification.exhaustive
assert circuit.cells.shape == (circuit.population, 2)
assert circuit.box.area == circuit.box.width * circuit.box.height
assert circuit.clock is None and circuit.settle % 120 == 0
assert set(circuit.ports["inputs"]) == {"a", "cin"}
for suffix in (".rle", ".mc", ".zip", ".html", ".png", ".svg"):
    circuit.save(f"out{suffix}")

bench = lifecircuit.load("out.mc").bench(engine="bitparallel", memory=1 << 28)
assert isinstance(bench, lifecircuit.Bench)
bench.set(a=3, cin=1)
assert bench.get("total") == 3

with ThreadPoolExecutor() as pool:
    result = lifecircuit.load(here / "adder.rle").verify(8, seed=1, executor=pool, jobs=2)
assert result and result.failure is None
assert result.table.column("total") == [0, 1, 1, 2, 1, 2, 2, 3]
result.table.to_csv("out.csv")

counter = lifecircuit.logic_bench(here / "counter.hdl", defines={"WIDTH": 8})
counter.set(enable=1)
counter.tick(41)
assert counter.get("value") == 42

try:
    lifecircuit.logic_bench(text="module m(a) -> (y) { y = b; }")
except lifecircuit.LifeCircuitError as error:
    print(error.spans[0].line, bool(error.message), bool(error.hint))
