"""A pattern whose readers have wideners and latches of four slots. Never compile it again."""

from pathlib import Path

from lifecircuit.circuit.storage import load_compiled
from lifecircuit.prove.prover import prove
from lifecircuit.run.program import program
from lifecircuit.testbench.cells import CellBench

PATTERN = Path(__file__).with_name("wide_latches.mc")


def test_it_runs_takes_new_contents_and_is_proved():
    circuit = program(load_compiled(PATTERN), {"words": [0, 0, 1, 0, 0, 3], "table": [0, 2]})
    assert prove(circuit)
    bench = CellBench(circuit, "gliders")
    bench.set(address=5, data=1, write=1, pick=1)
    assert (bench.get("value"), bench.get("entry"), bench.get("words[2]")) == (3, 2, 1)
    bench.tick()
    assert bench.get("value") == 1
