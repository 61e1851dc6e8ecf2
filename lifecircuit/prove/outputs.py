"""The ends of a simulation: variables on the inputs, and the source's functions on the outputs."""

from __future__ import annotations

from lifecircuit.circuit.model import PortMap
from lifecircuit.logic.aig import FALSE
from lifecircuit.machine.network import TimedNetwork
from lifecircuit.prove.equivalence import Functions
from lifecircuit.prove.finding import Finding, ProofStopped, unproved
from lifecircuit.prove.simulation import Simulation
from lifecircuit.prove.source import CycleStep, Source
from lifecircuit.prove.waves import Value, Wave, is_known, known, steady


def given_inputs(logic: TimedNetwork, source: Source, start: int, end: int) -> dict[int, Wave]:
    return {
        node: steady(known(literal), start, end)
        for name, nodes in logic.inputs.items()
        for node, literal in zip(nodes, source.inputs[name], strict=True)
    }


def check_outputs(
    logic: TimedNetwork, ports: PortMap, source: Source, step: CycleStep, run: Simulation, now: int,
    last: int,
) -> int:  # fmt: skip
    """Each output must be right `settle` after slot `now`, for `last` slots.

    Returns the first slot of the stretch in which they are all as they are then.
    """
    due, since = now + ports.settle // ports.period, 0
    for name, bits in logic.outputs.items():
        for index, (feed, place) in enumerate(bits):
            label = f"{name}[{index}]" if len(bits) > 1 else name
            span, wave = source.span_of_output(name, index), run.seen(feed)
            since = max(since, wave.since(due))
            for _, value in wave.samples(due, min(due + last, run.end)):
                sure, witness = compare(source.functions, value, step.outputs[name][index])
                if witness is not None:
                    message = f"output `{label}` is wrong {source.describe(witness, step)}"
                    inputs = source.replay(witness, step)
                    raise ProofStopped(Finding("wrong", message, place, span, inputs))
                if not sure:
                    late = f"may not have settled after {ports.settle:,} generations"
                    stretches = wave.stretches(due + 1, run.end)
                    if first := next((s for s, _, w in stretches if all(map(is_known, w))), 0):
                        late += f"; it can take {(first - now) * ports.period:,}"
                    raise unproved(f"output `{label}` {late}", place, span)
    return since


def compare(functions: Functions, value: Value, wanted: int) -> tuple[bool, list[bool] | None]:
    """Whether the value is surely the wanted one, and an assignment if it is surely not."""
    on, off = value
    if is_known(value):
        witness = functions.difference(on, wanted)
        return witness is None, witness
    witness = functions.difference(functions.choose(wanted, on, off), FALSE)
    sure = witness is None and functions.difference(on, off ^ 1) is None
    return sure, witness
