"""Verifying open lanes: new values in every slot or cycle, and the gliders that come out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from random import Random

from lifecircuit.circuit.model import Compiled, PortMap
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.run.feeding import feed
from lifecircuit.testbench.bench import LogicBench

_SLOTS = 64


def as_seen(ports: PortMap, steps: Iterable[Mapping[str, int]]) -> Iterator[dict[str, int]]:
    """The inputs of each step as the design gets them: pulses count in the next cycle."""
    caught = {name: 0 for name, edge in ports.entries.items() if edge.pulse}
    for inputs in steps:
        yield {**inputs, **caught}
        caught = {name: inputs[name] for name in caught}


def stream_fault(
    compiled: Compiled, netlist: Netlist, cycles: int, seed: int, engine: str, memory: int | None
) -> str | None:
    ports, random = compiled.ports, Random(seed)

    def drawn(names: Iterable[str]) -> dict[str, int]:
        return {name: random.getrandbits(len(ports.inputs[name])) for name in names}

    settled, changing = drawn(ports.inputs), ports.inputs if ports.clock else ports.entries
    steps = [settled | drawn(changing) for _ in range(cycles if ports.clock else _SLOTS)]
    bench, answers = LogicBench(netlist), feed(compiled, steps, engine, memory)
    for index, inputs in enumerate(as_seen(ports, steps)):
        bench.set(**inputs)
        for name, got in answers[index].items():
            if got != bench.bits(name):
                step = f"{'cycle' if ports.clock else 'slot'} {index}"
                return f"the gliders of `{name}` spell {got} for {step}, not {bench.bits(name)}"
        bench.tick()
    return None
