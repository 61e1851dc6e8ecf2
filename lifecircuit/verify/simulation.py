"""Verifying a pattern: run its cells on many inputs and compare with the logic simulator."""

from __future__ import annotations

import multiprocessing
import os
import signal
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from dataclasses import dataclass, replace

from lifecircuit.circuit.model import Compiled, PortMap
from lifecircuit.circuit.storage import port_difference
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.engines import GLIDERS
from lifecircuit.engines.choose import choose_engine
from lifecircuit.life.pattern import Box, Pattern
from lifecircuit.machine.machine import Machine
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.netlist.simulate import Simulator
from lifecircuit.options import Progress, no_progress
from lifecircuit.run.choice import start_circuit
from lifecircuit.run.running import RunningCircuit
from lifecircuit.testbench.bench import input_bits, split_word
from lifecircuit.testbench.cases import Mismatch, circumstances
from lifecircuit.testbench.cells import require_start
from lifecircuit.testbench.table import Table, table_row
from lifecircuit.testbench.waveform import Waveform
from lifecircuit.verify import stimulus
from lifecircuit.verify.streams import as_seen, stream_fault

ESCAPE_MARGIN = 64  # no cell may leave the starting box by more
_MAX_VECTORS = 1_000_000
_USUAL_VECTORS, _USUAL_CYCLES = 256, 64  # the most that are tried unless more are asked for
_MOST_WORKERS = 61  # on Windows, a pool refuses more
_STAGE = "Simulating"

Values = dict[str, int]
_Vectors = Sequence[tuple[Values, Values]]  # inputs, and the outputs that they should give


@dataclass(frozen=True, slots=True)
class Verification:
    """What a simulation found. It is true if the pattern passed."""

    table: Table  # what the cells showed, up to the first fault
    exhaustive: bool  # every input was among the vectors
    sequential: bool
    engine: str
    failure: str | None = None
    mismatch: Mismatch | None = None  # set if the failure is a wrong output

    def __bool__(self) -> bool:
        return self.failure is None

    def __str__(self) -> str:
        return self._verdict() + ", followed glider by glider" * (self.engine == GLIDERS)

    def _verdict(self) -> str:
        count = len(self.table)
        if self.failure:
            return f"wrong: {self.failure}"
        if self.sequential:
            return f"right for {count:,} clock cycle{'s' * (count != 1)} of random inputs"
        if self.exhaustive:
            return f"right for all {count:,} input vectors" if count > 1 else "right (no inputs)"
        return f"right for a sample of {count:,} input vector{'s' * (count != 1)}"

    def as_json(self) -> dict[str, object]:
        return {
            "ok": bool(self),
            "vectors": len(self.table),
            "exhaustive": self.exhaustive,
            "sequential": self.sequential,
            "engine": self.engine,
            "failure": self.failure,
            "mismatch": self.mismatch and self.mismatch.as_json(),
        }


@dataclass(frozen=True, slots=True)
class _Batch:
    """Vectors for one run from the start. It can be pickled and sent to another machine."""

    pattern: Pattern
    ports: PortMap
    vectors: _Vectors
    engine: str
    memory: int | None


_Result = tuple[list[Values], Mismatch | str | None]  # the outputs seen, and the first fault


def simulate(
    compiled: Compiled,
    netlist: Netlist | None = None,
    *,
    vectors: int | None = None,
    seconds: float = 20,
    seed: int = 0,
    engine: str | None = None,
    memory: int | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    waveform: Waveform | None = None,
    progress: Progress = no_progress,
) -> Verification:
    """Compare with `netlist`, or the pattern's own. Without `vectors`, aim at `seconds` of work."""
    netlist, ports = netlist or compiled.netlist, compiled.ports
    if difference := port_difference(ports, netlist):
        raise LifeCircuitError(difference, hint="give the source, --top and -D that it came from")
    require_start(compiled)
    if jobs is None:
        jobs = (os.cpu_count() or 1) if executor else 1
    if jobs < 1 or not (vectors is None or 1 <= vectors <= _MAX_VECTORS):
        raise LifeCircuitError(f"jobs must be 1 or more, and vectors from 1 to {_MAX_VECTORS:,}")
    sequential = bool(ports.clock) or netlist.is_sequential
    if vectors is None:
        usual = _USUAL_CYCLES if sequential else _USUAL_VECTORS
        vectors = min(usual, stimulus.affordable_vectors(compiled, seconds))
    expected = _expectations(ports, netlist, sequential, vectors, seed)

    # Each cycle needs the one before it, and a waveform is one run.
    jobs = 1 if sequential or waveform else min(jobs, len(expected))
    if engine is None:
        work = len(expected) // jobs * (ports.clock or ports.settle)
        engine = choose_engine(compiled.pattern, 0 if waveform else work, memory)
    cuts = [len(expected) * job // jobs for job in range(jobs + 1)]
    pattern = replace(compiled.pattern, comments=())
    batches = [
        _Batch(
            pattern, ports, expected[cuts[job] : cuts[job + 1]], engine, memory and memory // jobs
        )
        for job in range(jobs)
    ]
    if waveform or (jobs == 1 and not executor):
        results = [_run(batches[0], progress, waveform)]
    else:
        results = _spread(batches, executor, progress)
    found = _verification(netlist, sequential, expected, results, engine)
    if found and ports.exits:
        return replace(
            found, failure=stream_fault(compiled, netlist, vectors, seed, engine, memory)
        )
    return found


def follow(machine: Machine, vectors: int, progress: Progress = no_progress) -> Verification:
    """The same comparison on the glider engine, which trusts the design rules."""
    netlist, sequential = machine.compiled.netlist, bool(machine.compiled.ports.clock)
    expected = _expectations(machine.compiled.ports, netlist, sequential, vectors, 0)
    result = _compare(start_circuit(machine, 0, GLIDERS), expected, None, progress)
    return _verification(netlist, sequential, expected, [result], GLIDERS)


def _verification(
    netlist: Netlist, sequential: bool, expected: _Vectors, results: list[_Result], engine: str
) -> Verification:
    outputs, fault = [], None
    for seen, fault in results:
        outputs += seen
        if fault:
            break
    table = Table(
        table_row(cycle if sequential else None, inputs, shown)
        for cycle, ((inputs, _), shown) in enumerate(zip(expected, outputs, strict=False))
    )
    if not sequential:
        table.sort(key=lambda row: [row[name] for name in netlist.inputs])
    exhaustive = not sequential and len(expected) == 1 << input_bits(netlist)
    mismatch = fault if isinstance(fault, Mismatch) else None
    failure = str(fault) if fault else None
    return Verification(table, exhaustive, sequential, engine, failure, mismatch)


def _expectations(
    ports: PortMap, netlist: Netlist, sequential: bool, count: int, seed: int
) -> _Vectors:
    """By the plain simulator, which shares nothing with the code that steps cycles."""
    choose = stimulus.sequential_words if sequential else stimulus.combinational_words
    simulator, rows = Simulator(netlist), []
    steps = [split_word(netlist, word) for word in choose(input_bits(netlist), count, seed)]
    for inputs, seen in zip(steps, as_seen(ports, steps), strict=True):
        for name, value in seen.items():
            simulator.set(name, value)
        rows.append((inputs, {name: simulator.get(name) for name in netlist.outputs}))
        simulator.tick()
    return rows


def _spread(batches: list[_Batch], executor: Executor | None, progress: Progress) -> list[_Result]:
    if executor is None:
        # Forking a process that has numba's threads can hang. Workers die silently on Ctrl-C.
        context, quiet = multiprocessing.get_context("spawn"), (signal.SIGINT, signal.SIG_DFL)
        others = set(multiprocessing.active_children())
        workers = min(len(batches), _MOST_WORKERS)
        with ProcessPoolExecutor(workers, context, signal.signal, quiet) as pool:
            try:
                return _spread(batches, pool, progress)
            except BaseException:  # the pool would wait for them
                for worker in set(multiprocessing.active_children()) - others:
                    worker.kill()
                raise
    futures = [executor.submit(_run, batch) for batch in batches]
    results: list[_Result] = []
    try:
        for future in futures:
            progress(_STAGE, len(results), len(futures))
            results.append(future.result())
    except BrokenExecutor:
        raise LifeCircuitError(
            "a worker process died", hint="it may be short of memory; use fewer jobs"
        ) from None
    finally:
        for future in futures:
            future.cancel()
    return results


def _run(
    batch: _Batch, progress: Progress = no_progress, waveform: Waveform | None = None
) -> _Result:
    running = RunningCircuit(batch.pattern, batch.ports, batch.engine, batch.memory)
    running.align(batch.ports.period)
    running.follower = waveform.follow if waveform else None
    box = batch.pattern.box or Box(0, 0, 0, 0)
    seen, fault = _compare(running, batch.vectors, box, progress)
    if fault or batch.ports.clock:
        return seen, fault
    running.advance(batch.ports.settle)
    return seen, _fault(running, batch.vectors[-1][1], None, box) or _aperiodic(running)


def _compare(
    running: RunningCircuit, vectors: _Vectors, box: Box | None, progress: Progress
) -> _Result:
    seen: list[Values] = []
    for index, (inputs, expected) in enumerate(vectors):
        progress(_STAGE, index, len(vectors))
        seen.append(running.apply(inputs))
        if fault := _fault(running, expected, index if running.ports.clock else None, box):
            return seen, fault
    return seen, None


def _fault(
    running: RunningCircuit, expected: Values, cycle: int | None, box: Box | None
) -> Mismatch | str | None:
    for name, got in running.outputs().items():
        if got != expected[name]:
            return Mismatch(name, expected[name], got, running.values, cycle, running.generation)
    if box and (side := _escape(running.engine.bounds(), box)):
        when = circumstances(running.values, cycle, running.generation)
        return f"cells escape from the pattern and reach {side}{when}"
    return None


def _escape(now: Box | None, start: Box) -> str | None:
    if now is None:
        return None
    edges = zip("xyxy", now, start, (-1, -1, 1, 1), strict=True)
    return next(
        (f"{axis}={edge}" for axis, edge, was, out in edges if (edge - was) * out > ESCAPE_MARGIN),
        None,
    )


def _aperiodic(running: RunningCircuit) -> str | None:
    changed = running.unrest()
    if not len(changed):
        return None
    x, y = changed[0].tolist()
    when = circumstances(running.values, None, running.generation)
    return f"the pattern does not become periodic: the cell ({x}, {y}) is still changing{when}"
