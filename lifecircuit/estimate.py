"""What a design is made of, and what compiling it is likely to give, found without a layout."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field

from lifecircuit.diagnostics import Span
from lifecircuit.life.gliders import PERIOD
from lifecircuit.logic.aig import Aig, cut_inputs, from_netlist
from lifecircuit.mapping.prepare import MAX_GATES, choose_forms, prepare
from lifecircuit.memory.forms import Form, Plan
from lifecircuit.memory.plan import plan_memories
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.netlist.operations import SerialParts
from lifecircuit.options import Options
from lifecircuit.words.costs import JUNCTION_CELLS, Costs
from lifecircuit.words.plan import SerialPlan


@dataclass(frozen=True, slots=True)
class Fit:
    """The estimate's coefficients, set roughly to the compiles in docs/benchmarks.md."""

    register_gates: float = 4  # what a register bit counts as; a port bit counts as 1
    area_of_gate: float = 1000  # cells, times the number of gates to the power below
    area_exponent: float = 1.3
    memory_area: float = 1  # times what the memory's own plan expects
    delay_of_level: float = 350  # generations for each AND on the longest path
    delay_of_side: float = 2.5  # and for each cell of the pattern's side
    laps_of_read: float = 1.5  # from a memory in loops
    levels_of_address_bit: float = 2  # of any other memory
    least_seconds: float = 3
    seconds_of_gate: float = 0.58  # times the number of gates to the power below
    seconds_exponent: float = 0.76


FIT = Fit()


@dataclass(slots=True)
class Contents:
    """Of one instance, without the instances inside it."""

    gates: int = 0  # two-input ANDs, before optimisation
    register_bits: int = 0
    memories: list[Plan] = field(default_factory=list)

    @property
    def memory_bits(self) -> int:
        return sum(plan.memory.width * len(plan.memory.start) for plan in self.memories)


@dataclass(frozen=True, slots=True)
class Estimate:
    instances: dict[str, Contents]  # by path, in order; the top module is ""
    total: Contents
    depth: int  # ANDs on the longest path
    area: int  # in cells, without a panel
    delay: int  # the clock, or else the settling time, in generations
    seconds: int
    serial: SerialParts | None


def estimate(netlist: Netlist) -> Estimate:
    aig, total = from_netlist(netlist), Contents()
    instances: dict[str, Contents] = defaultdict(Contents, {"": Contents()})

    def owners(span: Span | None) -> tuple[Contents, Contents]:
        return total, instances[span.instance if span else ""]

    for span in aig.spans:
        for contents in owners(span):
            contents.gates += 1
    for register in netlist.registers:
        for contents in owners(register.span):
            contents.register_bits += len(register.state)
    for plan in plan_memories(netlist):
        for contents in owners(plan.memory.span):
            contents.memories.append(plan)

    ports = sum(map(len, (*netlist.inputs.values(), *netlist.outputs.values())))
    gates = total.gates + ports + FIT.register_gates * total.register_bits
    area = FIT.area_of_gate * gates**FIT.area_exponent
    stored = FIT.memory_area * sum(plan.area for plan in total.memories)
    depth = int(_longest_path(netlist, aig, 1, {}))
    waits = {
        node: _read_delay(plan)
        for plan in total.memories
        for port in plan.memory.reads
        for node in port.data
    }
    delay = _longest_path(netlist, aig, FIT.delay_of_level, waits)
    delay += FIT.delay_of_side * (area + stored) ** 0.5
    if serial := _serial_plan(netlist) if gates <= MAX_GATES else None:
        costs = Costs(serial.frame)
        area = JUNCTION_CELLS * (gates := costs.area(serial))
        delay = PERIOD * costs.delay(serial, area + stored)
    gates += sum(plan.gates for plan in total.memories)
    seconds = FIT.least_seconds + FIT.seconds_of_gate * gates**FIT.seconds_exponent
    return Estimate(
        dict(sorted(instances.items(), key=lambda item: _in_order(item[0]))),
        total,
        depth,
        _roughly(area + stored),
        PERIOD * max(_roughly(delay / PERIOD), 1),
        _roughly(seconds),
        serial.summary() if serial else None,
    )


def _serial_plan(netlist: Netlist) -> SerialPlan | None:
    return choose_forms(prepare(netlist, Options()), Options()).serial


def _read_delay(plan: Plan) -> float:
    if plan.form is Form.LOOPS:
        return FIT.laps_of_read * plan.lap * PERIOD
    return FIT.levels_of_address_bit * plan.address_bits * FIT.delay_of_level


def _longest_path(netlist: Netlist, aig: Aig, step: float, waits: dict[int, float]) -> float:
    """`step` for each AND, after the `waits` of a path's first node."""
    lengths = [0.0, *(waits.get(node, 0.0) for node in cut_inputs(netlist))]
    for left, right in aig.ands:
        lengths.append(step + max(lengths[left >> 1], lengths[right >> 1]))
    return max((lengths[literal >> 1] for literal in aig.outputs), default=0)


def _in_order(path: str) -> list[str]:
    """Puts an instance before those inside it, and `adder$9` before `adder$10`."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(9), path).split(".")


def _roughly(value: float) -> int:
    """To two figures, which is more than the estimate knows."""
    return round(float(f"{value:.2g}"))
