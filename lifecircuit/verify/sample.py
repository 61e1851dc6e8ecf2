"""The simulation that follows a compile: a few seconds of work, whatever the pattern's size."""

from __future__ import annotations

from lifecircuit.circuit.model import Compiled
from lifecircuit.engines import GLIDERS
from lifecircuit.machine.machine import Machine
from lifecircuit.options import Progress, no_progress
from lifecircuit.run.running import start_circuit
from lifecircuit.testbench.bench import LogicBench, input_bits, split_word
from lifecircuit.testbench.cases import Mismatch
from lifecircuit.testbench.table import Table, table_row
from lifecircuit.verify import stimulus
from lifecircuit.verify.simulation import Verification, simulate

_SECONDS = 3
_LONGEST_SECONDS = 8  # for two vectors on the cells
_FEWEST_FOLLOWED, _MOST_FOLLOWED = 2, 8
_FOLLOWED_PER_SECOND = 100_000_000  # parts times slots


class _Followed(Verification):
    def __str__(self) -> str:
        return f"{super().__str__()}, followed glider by glider"


def sample(subject: Compiled | Machine, progress: Progress = no_progress) -> Verification:
    """Run the cells if that is quick. If not, follow the gliders, which trusts the design rules."""
    machine = Machine.of(subject)
    compiled = machine.compiled
    if stimulus.affordable_vectors(compiled, _LONGEST_SECONDS) > 1:
        return simulate(compiled, seconds=_SECONDS, progress=progress)
    netlist, ports = compiled.netlist, compiled.ports
    sequential, bits = bool(ports.clock), input_bits(netlist)
    choose = stimulus.sequential_words if sequential else stimulus.combinational_words
    work = len(compiled.blueprint.parts) * (ports.clock or ports.settle) // ports.period
    affordable = _SECONDS * _FOLLOWED_PER_SECOND // max(work, 1)
    words = choose(bits, min(max(affordable, _FEWEST_FOLLOWED), _MOST_FOLLOWED), 0)
    progress("Simulating", 0, len(words))
    running, bench = start_circuit(machine, 0, GLIDERS), LogicBench(netlist)
    table, mismatch = Table(), None
    for index, word in enumerate(words):
        cycle, inputs = index if sequential else None, split_word(netlist, word)
        running.align(ports.clock or ports.period)
        running.flip(inputs)
        running.advance(ports.settle)
        bench.set(**inputs)
        shown = running.outputs()
        table.append(table_row(cycle, inputs, shown))
        for name, got in shown.items():
            if not mismatch and got != (
                wanted := bench.get(name) % (1 << len(ports.outputs[name]))
            ):
                mismatch = Mismatch(name, wanted, got, inputs, cycle, running.generation)
        if mismatch:
            break
        bench.tick()
        progress("Simulating", index + 1, len(words))
    exhaustive = not sequential and len(words) == 1 << bits
    failure = str(mismatch) if mismatch else None
    return _Followed(table, exhaustive, sequential, GLIDERS, failure, mismatch)
