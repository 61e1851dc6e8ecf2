"""Prove a pattern for all inputs: first the design rules, then its logic and timing."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from lifecircuit.circuit.model import Compiled
from lifecircuit.circuit.storage import port_difference
from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.life.pattern import Cell
from lifecircuit.machine.extract.sites import Violation
from lifecircuit.machine.machine import Machine
from lifecircuit.machine.ports import Outputs, switch_cells
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.netlist.simulate import Simulator
from lifecircuit.prove.behaviour import check_logic
from lifecircuit.prove.edges import check_lanes

_SECONDS, _SECONDS_PER_PART = 120, 0.01  # the usual time limit


@dataclass(frozen=True, slots=True)
class Verdict:
    """True only if the pattern is proved. "not proved" means that time ran out."""

    status: Literal["proved", "not proved", "failed"]
    message: str
    place: Cell | None = None
    span: Span | None = None
    counterexample: Mapping[str, int] | None = None  # inputs to set at the start
    replay: str | None = None  # what Life made of the counterexample

    @property
    def failed(self) -> bool:
        return self.status == "failed"

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __str__(self) -> str:
        return f"{self.status}: {self.message}" + (f"; {self.replay}" if self.replay else "")

    def as_json(self) -> dict[str, object]:
        return {
            "status": self.status,
            "message": self.message,
            "place": self.place and list(self.place),
            "source": self.span and str(self.span),
            "counterexample": self.counterexample,
            "replay": self.replay,
        }


def prove(
    subject: Compiled | Machine, netlist: Netlist | None = None, time_limit: float | None = None
) -> Verdict:
    """Compare the cells with `netlist`, or with the design stored in the pattern."""
    machine = Machine.of(subject)
    compiled = machine.compiled
    netlist, ports = netlist or compiled.netlist, compiled.ports
    if difference := port_difference(ports, netlist):
        raise LifeCircuitError(difference, hint="give the source, --top and -D that it came from")
    if ports.clock and compiled.pattern.generation:
        raise LifeCircuitError(
            "the proof of a clocked pattern starts from generation 0, "
            f"and this one is at {compiled.pattern.generation:,}",
            hint="use the file that `compile` wrote",
        )
    try:
        network = machine.network
        check_lanes(machine.extraction, ports)
    except Violation as violation:
        return Verdict("failed", violation.message, violation.place, violation.span)
    if time_limit is None:
        time_limit = usual_time_limit(compiled)
    finding = check_logic(network, ports, netlist, time_limit)
    if finding.status == "proved":
        if netlist is compiled.netlist:
            machine.homes = finding.homes
        return Verdict("proved", finding.message)
    if finding.status == "timeout":
        return Verdict("not proved", f"the design rules hold, but {finding.message}")
    places = (("at", finding.place), ("from", finding.span))
    where = [f"{word} {place}" for word, place in places if place]
    message = f"{finding.message} ({', '.join(where)})" if where else finding.message
    verdict = Verdict("failed", message, finding.place, finding.span, finding.inputs)
    if finding.inputs is None:
        return verdict
    return replace(verdict, replay=_replay(compiled, netlist, finding.inputs))


def usual_time_limit(compiled: Compiled) -> float:
    return _SECONDS + _SECONDS_PER_PART * len(compiled.blueprint.parts)


def _replay(compiled: Compiled, netlist: Netlist, inputs: Mapping[str, int]) -> str:
    """Run a counterexample in Life, and say what the probes show."""
    from lifecircuit.engines import create_engine
    from lifecircuit.engines.choose import choose_engine

    pattern, ports = compiled.pattern, compiled.ports
    engine = create_engine(pattern, choose_engine(pattern, ports.settle))
    engine.advance(-pattern.generation % ports.period)
    source = Simulator(netlist)
    values = {name: inputs.get(name, 0) for name in ports.inputs}
    for name, value in values.items():
        source.set(name, value)
    engine.toggle(switch_cells(ports, ports.values, values))
    engine.advance(ports.settle)
    for name, shown in Outputs(ports).read(engine).items():
        if shown != source.get(name):
            return (
                f"replayed in Life, `{name}` is {shown} after {ports.settle:,} generations, "
                f"not {source.get(name)}"
            )
    return f"replayed in Life, the outputs are still right after {ports.settle:,} generations"
