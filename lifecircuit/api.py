"""The compiler's pipeline, and the Python interface to it."""

from __future__ import annotations

import gzip
import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from lifecircuit.circuit import storage
from lifecircuit.circuit.edges import opened
from lifecircuit.circuit.encoding import describe_ports
from lifecircuit.circuit.model import Compiled
from lifecircuit.circuit.privacy import without_source_lines
from lifecircuit.diagnostics import LifeCircuitError, warn
from lifecircuit.files import (
    PATTERN_SUFFIXES,
    PICTURE_SUFFIXES,
    PathName,
    check_destination,
    write_atomically,
)
from lifecircuit.frontend.load import Paths, load_design, parse_design
from lifecircuit.jit.warm_up import use_spare_core
from lifecircuit.life.formats import encode_pattern
from lifecircuit.life.pattern import Box, Cells, Pattern
from lifecircuit.machine.machine import Machine
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.netlist.views import to_graph
from lifecircuit.options import Effort, Form, Goal, Options, Progress, Stream, no_progress
from lifecircuit.run.console import Console
from lifecircuit.run.preset import with_inputs
from lifecircuit.run.runs import Run, run_circuit
from lifecircuit.run.signals import checked_inputs
from lifecircuit.testbench.bench import Bench, LogicBench
from lifecircuit.testbench.cells import CellBench
from lifecircuit.testbench.truth import TruthTable
from lifecircuit.verify.sample import sample
from lifecircuit.verify.simulation import Verification, simulate

if TYPE_CHECKING:
    import networkx

    from lifecircuit.present.lifeviewer import Demo
    from lifecircuit.prove.prover import Verdict
    from lifecircuit.run.program import Image


@dataclass(frozen=True, eq=False, repr=False)
class Circuit:
    """A compiled pattern. `compile` and `load` make one."""

    _machine: Machine
    proof: Verdict | None = None  # what `compile` found, unless it was told not to verify
    verification: Verification | None = None

    @property
    def _compiled(self) -> Compiled:
        return self._machine.compiled

    @cached_property
    def _pattern(self) -> Pattern:
        return opened(self._compiled)

    @property
    def cells(self) -> Cells:
        """The live cells, as an array of (x, y) rows."""
        return self._pattern.cells.copy()

    @property
    def box(self) -> Box:
        return self._pattern.box or Box(0, 0, -1, -1)

    @property
    def population(self) -> int:
        return self._pattern.population

    @property
    def settle(self) -> int:
        """Generations from a change of inputs until the outputs are right."""
        return self._compiled.ports.settle

    @property
    def clock(self) -> int | None:
        """Generations in a clock cycle, or None for a circuit without state."""
        return self._compiled.ports.clock

    @property
    def ports(self) -> dict[str, Any]:
        """The port map, as `lifecircuit info --json` prints it."""
        return describe_ports(self._compiled.ports)

    def save(self, path: PathName, *, embed: bool = True, demo: Demo = ()) -> None:
        """Write a pattern, a bundle for Golly, a page or a picture, as the suffix says.

        Without `embed`, a pattern holds no port map, netlist or source lines, and a page no
        source lines. `demo` lists new values of inputs, for LifeViewer to play one step or clock
        cycle after another.
        """
        save(self._compiled, Path(path), embed, demo)

    def bench(self, *, engine: str | None = None, memory: int | None = None) -> Bench:
        """A test bench that runs the cells."""
        return CellBench(self._machine, engine, memory)

    def run(
        self,
        generations: int | None = None,
        *,
        cycles: int | None = None,
        inputs: Mapping[str, int | str] | None = None,
        until: Mapping[str, int | str] | None = None,
        send: str | bytes = "",
        engine: str | None = None,
        memory: int | None = None,
    ) -> Run:
        """Run the cells as `lifecircuit run` does. With `until`, the length is a limit."""
        console = Console(self._compiled.netlist)
        if send:
            console.send(send)
        return run_circuit(
            self._machine,
            generations,
            cycles=cycles,
            inputs=inputs,
            until=until,
            console=console,
            engine=engine,
            memory=memory,
        )

    def feed(
        self,
        steps: Sequence[Mapping[str, int | str]],
        *,
        engine: str | None = None,
        memory: int | None = None,
    ) -> list[dict[str, int]]:
        """Send in gliders, a step in each slot or clock cycle, and read those that come out."""
        from lifecircuit.run.feeding import feed

        ports, form = self._compiled.ports, self._compiled.netlist.format
        return [
            {name: form(name).number(bits, len(ports.outputs[name])) for name, bits in row.items()}
            for row in feed(self._machine, steps, engine, memory)
        ]

    def program(self, images: Mapping[str, Image] | None = None, /, **named: Image) -> Circuit:
        """The same pattern with new contents in some memories: image files, or lists of words."""
        from lifecircuit.run.program import program

        return Circuit(Machine(program(self._compiled, {**(images or {}), **named})))

    def graph(self) -> networkx.MultiDiGraph[int]:
        """The design that the cells compute, as `logic_graph` gives it."""
        return to_graph(self._compiled.netlist)

    def verify(
        self,
        vectors: int | None = None,
        *,
        seed: int = 0,
        engine: str | None = None,
        memory: int | None = None,
        jobs: int | None = None,
        executor: Executor | None = None,
    ) -> Verification:
        """Simulate the cells and compare them with the design. The result is true if they agree."""
        return verify(
            self._machine,
            vectors=vectors,
            seed=seed,
            engine=engine,
            memory=memory,
            jobs=jobs,
            executor=executor,
        )

    def __repr__(self) -> str:
        name, box = self._compiled.netlist.name, self.box
        return f"<Circuit {name!r}: {box.width} x {box.height}, population {self.population}>"

    def _repr_html_(self) -> str:
        from lifecircuit.present.notebook import notebook_html

        return notebook_html(self._compiled)

    def _repr_png_(self) -> bytes:
        from lifecircuit.present.notebook import notebook_png

        return notebook_png(self._compiled)


def compile(
    source: Paths | None = None,
    *,
    text: str | None = None,
    top: str | None = None,
    defines: Mapping[str, int | str] | None = None,
    include: Paths = (),
    inputs: Mapping[str, int] | None = None,
    verify: bool = True,
    optimise: bool = True,
    bare: bool = False,
    clock: int | None = None,
    goal: Goal = "area",
    effort: Effort = "normal",
    seed: int = 0,
    form: Form = "auto",
    stream: str | Iterable[str] = (),
    pulse: str | Iterable[str] = (),
) -> Circuit:
    """Compile one or more source files, or a source in any format given as `text`."""
    for value, kind in ((goal, Goal), (effort, Effort), (form, Form)):
        if value not in (choices := get_args(kind)):
            raise LifeCircuitError(f"{value!r} is not one of {', '.join(choices)}")
    clock = None if clock is None else operator.index(clock)
    netlist = _read(source, text, top=top, defines=defines, include=include, fold=optimise)
    streams = tuple(
        Stream.parse(name, is_pulse)
        for is_pulse, names in ((False, stream), (True, pulse))
        for name in ([names] if isinstance(names, str) else names)
    )
    options = Options(seed, goal, effort, optimise, bare, clock, streams, form=form)
    machine = build_machine(netlist, options, inputs)
    if not verify:
        mark_unproved(machine)
        return Circuit(machine)
    verdict, verification = confirm(machine)
    if not verdict:
        warn(str(verdict), hint="the pattern is marked as unproved")
    return Circuit(machine, verdict, verification)


def load(path: PathName) -> Circuit:
    """Read a pattern that lifecircuit compiled."""
    return Circuit(Machine(storage.load_compiled(Path(path))))


def logic_bench(
    source: Paths | None = None,
    *,
    text: str | None = None,
    top: str | None = None,
    defines: Mapping[str, int | str] | None = None,
    include: Paths = (),
) -> Bench:
    """A test bench over a design's logic alone. Nothing is laid out."""
    return LogicBench(_read(source, text, top=top, defines=defines, include=include))


def logic_graph(
    source: Paths | None = None,
    *,
    text: str | None = None,
    top: str | None = None,
    defines: Mapping[str, int | str] | None = None,
    include: Paths = (),
) -> networkx.MultiDiGraph[int]:
    """A design's netlist as a graph of one-bit nodes, without cycles. Nothing is laid out."""
    return to_graph(_read(source, text, top=top, defines=defines, include=include))


def truth_table(
    source: Paths | None = None,
    *,
    text: str | None = None,
    top: str | None = None,
    defines: Mapping[str, int | str] | None = None,
    include: Paths = (),
) -> TruthTable:
    """A small design's outputs for all its inputs and states. Nothing is laid out."""
    return TruthTable(_read(source, text, top=top, defines=defines, include=include))


def _read(source: Paths | None, text: str | None, **settings: Any) -> Netlist:
    if text is not None and source is None:
        return parse_design(text, **settings).netlist
    if source is None or text is not None:
        raise TypeError("give either a source file or text=")
    if isinstance(source, str) and set(source) & set("{=;\n") and not os.path.exists(source):
        raise LifeCircuitError("this looks like a source, not a file name", hint="pass it as text=")
    return load_design(source, **settings).netlist


def build(
    netlist: Netlist,
    options: Options,
    values: Mapping[str, int] | None = None,
    progress: Progress = no_progress,
) -> Compiled:
    """Lay out a netlist, set its inputs and check the design rules."""
    return build_machine(netlist, options, values, progress).compiled


def build_machine(
    netlist: Netlist,
    options: Options,
    values: Mapping[str, int] | None = None,
    progress: Progress = no_progress,
) -> Machine:
    """As `build`, and keep what the check has read from the cells."""
    values = checked_inputs(netlist, values or {})

    from lifecircuit.flow import lay_out
    from lifecircuit.machine.start import with_start

    use_spare_core()
    compiled = lay_out(netlist, options, progress)
    if values:
        progress("Setting inputs", 0, 0)
        compiled = with_inputs(compiled, values)
    progress("Checking design rules", 0, 0)
    machine = Machine(compiled)
    try:
        _ = machine.network
    except LifeCircuitError as error:
        raise _our_fault(error.message) from None
    machine.compiled = with_start(machine)
    return machine


def prove_fresh(machine: Machine, progress: Progress = no_progress) -> Verdict:
    """A pattern whose proof runs out of time is marked. One that fails it is thrown away."""
    from lifecircuit.prove.prover import prove

    progress("Proving", 0, 0)
    verdict = prove(machine)
    if verdict.failed:
        raise _our_fault(str(verdict))
    if not verdict:
        mark_unproved(machine)
    return verdict


def mark_unproved(machine: Machine) -> None:
    compiled = machine.compiled
    machine.compiled = replace(compiled, ports=replace(compiled.ports, unproved=True))


def confirm(machine: Machine, progress: Progress = no_progress) -> tuple[Verdict, Verification]:
    """Prove and simulate a fresh pattern."""
    verdict = prove_fresh(machine, progress)
    verification = sample(machine, progress)
    if verification.failure:
        raise _our_fault(verification.failure)
    return verdict, verification


def _our_fault(cause: str) -> LifeCircuitError:
    return LifeCircuitError(
        f"the compiled pattern is wrong, so it was thrown away: {cause}",
        hint="this is a fault in lifecircuit, not in your design; another --seed may avoid it",
    )


def verify(
    subject: Compiled | Machine, netlist: Netlist | None = None, **settings: Any
) -> Verification:
    """Simulate, then check the design rules, which also cover parts that no vector reached."""
    machine = Machine.of(subject)
    verification = simulate(machine.compiled, netlist, **settings)
    if verification:
        try:
            _ = machine.network
        except LifeCircuitError as error:
            return replace(verification, failure=error.message)
    return verification


def save(compiled: Compiled, path: Path, embed: bool = True, demo: Demo = ()) -> None:
    from lifecircuit.present.lifeviewer import annotated_rle, check_demo

    suffix = check_destination(path, (*PATTERN_SUFFIXES, ".html", *PICTURE_SUFFIXES))
    check_demo(demo, compiled.netlist, suffix)
    if suffix == ".html":
        from lifecircuit.present.page import page_html

        data = page_html(
            compiled if embed else without_source_lines(compiled), compiled.netlist.name
        ).encode()
    elif suffix in PICTURE_SUFFIXES:
        from lifecircuit.present.pictures import render

        data = render(compiled, suffix)
    elif suffix == ".zip":
        from lifecircuit.present.golly import golly_bundle

        data = golly_bundle(compiled, storage.to_pattern(compiled, embed, rigs=True), demo)
    elif suffix.startswith(".rle"):
        feeds = any(name in compiled.ports.entries for step in demo for name in step)
        data = annotated_rle(storage.to_pattern(compiled, embed, rigs=feeds), compiled, demo)
        data = gzip.compress(data, mtime=0) if suffix.endswith(".gz") else data
    else:
        data = encode_pattern(storage.to_pattern(compiled, embed), suffix)
    write_atomically(path, data)
