"""Evaluating the formulas of a test on the present values of a bench."""

from __future__ import annotations

from lifecircuit.netlist.nodes import Netlist
from lifecircuit.netlist.simulate import Simulator
from lifecircuit.testbench.bench import Bench


class Formula(Simulator):
    """Its memories are the design's own, read through the bench."""

    def __init__(self, netlist: Netlist, bench: Bench) -> None:
        super().__init__(netlist)
        self._bench = bench
        self.read: dict[str, int] = {}  # by the last evaluation

    def evaluate(self, output: str) -> int:
        self.read = {name: self._bench.bits(name) for name in self.netlist.inputs}
        for name, bits in self.read.items():
            self.set(name, bits)
        self._settled = False
        return self.get(output)

    def number(self, output: str) -> int:
        return self.netlist.format(output).number(self.get(output), self._width(output))

    def text(self, output: str) -> str:
        return self.netlist.format(output).text(self.get(output), self._width(output))

    def _width(self, output: str) -> int:
        return len(self.netlist.outputs[output])

    def _word(self, memory: str, address: int) -> int:
        name = f"{memory}[{address}]"
        if name not in self.read:
            self.read[name] = self._bench.bits(name)
        return self.read[name]
