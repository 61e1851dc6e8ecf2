"""From Verilog to a netlist, step by step."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from pyslang import ast

from lifecircuit.diagnostics import LifeCircuitError, Span, warn
from lifecircuit.frontend.ports import no_outputs_error, tristate_error
from lifecircuit.frontend.verilog.design import SlangDesign
from lifecircuit.frontend.verilog.draft import NetlistDraft
from lifecircuit.frontend.verilog.initial import Initial
from lifecircuit.frontend.verilog.instances import Job, Jobs, members
from lifecircuit.frontend.verilog.processes import Continuous
from lifecircuit.frontend.verilog.slang import Elaboration
from lifecircuit.frontend.verilog.sources import Origins, VerilogSources
from lifecircuit.frontend.verilog.uses import Uses
from lifecircuit.frontend.verilog.variables import Variable
from lifecircuit.netlist.builder import MAX_WIDTH
from lifecircuit.netlist.formats import Format
from lifecircuit.netlist.nodes import Netlist, NodeId, Op

_GIVES_Z = r"(?i)'s?[bodh]?\s*[0-9a-fx_]*[z?]|\b(?:bufif[01]|notif[01]|inout)\b"
_MOST_FIXED_WRITES = 2
_MOST_FRAMES = 50_000


def read_verilog(
    texts: Mapping[str, str],
    top: str | None,
    defines: Mapping[str, int | str],
    include: Sequence[Path],
    fold: bool,
    origins: Origins | None = None,
    signs: bool = False,
) -> Netlist:
    sources = VerilogSources(texts, include, origins)
    elaboration = Elaboration(sources, top, defines)
    may_float = sources.mention(_GIVES_Z) or any("'" in str(value) for value in defines.values())
    draft = NetlistDraft(elaboration.top.name, fold=fold, may_float=may_float)
    design = SlangDesign(sources, elaboration, draft, defines.values())
    with _deep_recursion(design):
        found = members(design)
        elaboration.check()
        jobs = Jobs(design, found)
        inputs, outputs = _ports(design)
        ordered = _in_order([*inputs, *jobs.jobs])
        for job in ordered:
            for variable in _written(design, job):
                variable.writers += 1
        _start(design, jobs)
        for symbol in _memories(jobs.jobs):
            if design.elaboration.top.body.findPort(design.name(symbol)) is None:
                design.variable(symbol).declare_memory()
        for job in ordered:
            job.build()
            for variable in _written(design, job):
                variable.writers -= 1
        _connect(design, jobs, outputs)
    return _with_signs(design, draft.netlist()) if signs else draft.netlist()


def _with_signs(design: SlangDesign, netlist: Netlist) -> Netlist:
    """An array that is a port stays one unsigned number."""
    memories = (memory.name for memory in netlist.memories)
    named = {*netlist.inputs, *netlist.outputs, *netlist.signals, *memories}
    formats = {
        each.name: Format(signed=True)
        for each in design.variables.values()
        if each.is_signed and each.name in named and (each.is_memory or not each.ranges)
    }
    return replace(netlist, formats=formats)


@contextmanager
def _deep_recursion(design: SlangDesign) -> Iterator[None]:
    """A chain of `else if` or of operators is as deep as it is long."""
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, _MOST_FRAMES))
    try:
        yield
    except RecursionError:
        span = design.draft.span or design.sources.file
        raise LifeCircuitError(
            "this is nested too deeply", span, "split it up with wires"
        ) from None
    finally:
        sys.setrecursionlimit(before)


def _ports(design: SlangDesign) -> tuple[list[Job], list[tuple[str, Variable]]]:
    """A job that drives each input, and the outputs."""
    draft, top, inputs, outputs = design.draft, design.elaboration.top, [], []
    for port in top.body.portList:
        span = draft.span = design.sources.span(port.location)
        if isinstance(port, ast.PortSymbol) and port.isNullPort:
            continue
        if not isinstance(port, ast.PortSymbol) or port.internalExpr is not None:
            raise LifeCircuitError("this port of the top is no plain signal", span, "use a vector")
        if port.direction not in (ast.ArgumentDirection.In, ast.ArgumentDirection.Out):
            raise tristate_error(port.name, span)
        draft.check_width("port", port.name, port.type.bitstreamWidth)
        variable = design.variable(port.internalSymbol)
        if port.direction == ast.ArgumentDirection.Out:
            variable.is_output = True
            outputs.append((port.name, variable))
            continue
        bus = draft.input(port.name, port.type.bitstreamWidth)
        wires = tuple(
            draft.wire(f"{port.name}[{i}]" if bus[1:] else port.name) for i in range(len(bus))
        )
        for wire, node in zip(wires, bus, strict=True):  # they name a clock in messages
            draft.drive(wire, node)
        uses = Uses()
        uses.writes[port.internalSymbol] = None
        inputs.append(Job(uses, partial(_drive_input, design, variable, wires)))
    if not outputs:
        raise no_outputs_error(design.sources.span(top.location))
    return inputs, outputs


def _drive_input(design: SlangDesign, variable: Variable, wires: tuple[NodeId, ...]) -> None:
    design.draft.span = variable.span
    Continuous(design, "").write(variable, 0, wires)


def _written(design: SlangDesign, job: Job) -> list[Variable]:
    return [design.variable(symbol) for symbol in job.uses.writes if symbol not in job.uses.locals]


def _in_order(jobs: list[Job]) -> list[Job]:
    """Drivers before their readers where that can be, so that constants are known in time."""
    drivers: dict[ast.Symbol, list[Job]] = {}
    for job in jobs:
        for symbol in () if job.edges else job.uses.writes:
            drivers.setdefault(symbol, []).append(job)

    def needs(job: Job) -> Iterator[Job]:
        for symbol in job.uses.mentions:
            if symbol not in job.uses.writes:
                yield from drivers.pop(symbol, ())

    ordered, seen = [], set()
    path: list[tuple[Job | None, Iterator[Job]]] = [(None, iter(jobs))]
    while path:
        if found := next((each for each in path[-1][1] if each not in seen), None):
            seen.add(found)
            path.append((found, needs(found)))
        elif done := path.pop()[0]:
            ordered.append(done)
    return [job for job in ordered if not job.edges] + [job for job in jobs if job.edges]


def _start(design: SlangDesign, jobs: Jobs) -> None:
    process = Initial(design, "")
    for symbol, expression, process.instance in jobs.initialised:
        variable = design.variable(symbol)
        bits, design.draft.span = process.value(expression), variable.span
        process.write(variable, 0, bits)
    for body, process.instance in jobs.initial_blocks:
        process.run(body)
    process.finish()


def _memories(jobs: list[Job]) -> list[ast.Symbol]:
    """The arrays that are used a word at a time, by a signal, and written only at a clock edge.

    Any other array becomes registers or wires, as does one that is written at many fixed addresses.
    """
    addressed: dict[ast.Symbol, None] = {}
    unfit: set[ast.Symbol] = set()
    fixed_writes: Counter[ast.Symbol] = Counter()
    moving_writes: set[ast.Symbol] = set()
    for job in jobs:
        uses = job.uses
        unfit |= uses.locals | set(uses.mentions - Counter(symbol for symbol, _ in uses.accesses))
        unfit |= set(() if job.edges else uses.writes)
        for symbol, indices in uses.accesses:
            if Uses(*indices).mentions.keys() - uses.counters:
                addressed[symbol] = None
        for symbol, indices in uses.word_writes:
            named = Uses(*indices).mentions.keys()
            if named - uses.counters:
                moving_writes.add(symbol)
            elif named or job.edges > 1:
                unfit.add(symbol)
            else:
                fixed_writes[symbol] += 1
    for symbol, number in fixed_writes.items():
        if number > _MOST_FIXED_WRITES or symbol not in moving_writes:
            unfit.add(symbol)
    return [
        each for each in addressed if isinstance(each, ast.VariableSymbol) and each not in unfit
    ]


def _connect(design: SlangDesign, jobs: Jobs, outputs: list[tuple[str, Variable]]) -> None:
    draft = design.draft
    for name, variable in outputs:
        bits, draft.span = Continuous(design, "").whole(variable), variable.span
        draft.output(name, draft.levels(bits))
        off = draft.reduce(Op.OR, map(draft.off, bits))
        draft.last_checks.append(partial(_check_floating, draft, name, variable.span, off))
    for job in jobs.inouts:  # the innermost last, since each reads the net around it
        job.build()
    for variable in design.variables.values():
        for word in variable.words.values():
            if word.following:
                word.declare_register()
            if word.stand_in and not variable.is_inout:
                word.connect(word.driven)
            if word.drivers and variable.width <= MAX_WIDTH:
                draft.signal(word.name, draft.levels(word.read()))


def _check_floating(draft: NetlistDraft, name: str, span: Span, off: NodeId) -> None:
    if draft.never_in_the_end(off):
        return
    cone = draft.cone([off])
    nets = [net for node, net in draft.floaters.items() if node in cone and net[0] != name]
    for net, place, is_bus in nets:
        if is_bus:
            message = f"`{name}` shows 0 whenever nothing drives the bus `{net}`"
            return warn(message, place, "keep one driver on at all times")
    cause = f": it shows the z of `{nets[0][0]}`" if nets else ""
    spans = [nets[0][1], span] if nets else [span]
    raise tristate_error(name, spans, cause)
