"""Waveforms of the logic alone, with every named signal in the scope of its instance."""

from __future__ import annotations

from pathlib import Path

from lifecircuit.netlist.nodes import Netlist
from lifecircuit.testbench.bench import LogicBench
from lifecircuit.testbench.trace import check_length
from lifecircuit.testbench.vcd import Trace, VcdFile

_STEP = 10  # nanoseconds
_MOST_WORDS = 256  # of one memory


class RecordingBench(LogicBench):
    """Time moves on whenever values that have changed are read, or reach a clock edge."""

    def __init__(self, netlist: Netlist) -> None:
        super().__init__(netlist)
        self._file = VcdFile(
            netlist.name, f"{_STEP} ns is one clock cycle, or one change of inputs"
        )
        self._buses = {**netlist.inputs, **netlist.outputs}
        self._buses |= {n: b for n, b in self._signals.states.items() if n not in self._buses}
        self._buses |= {n: b for n, b in netlist.signals.items() if n not in self._buses}
        self._traces = {name: self._trace(name) for name in self._buses}
        self._words = {
            memory.name: [
                self._trace(f"{memory.name}[{address}]")
                for address in range(min(len(memory.start), _MOST_WORDS))
            ]
            for memory in netlist.memories
            if memory.writes
        }
        self._clock = self._file.add((), "clock", 1) if netlist.is_sequential else None
        self._time, self._stale, self._edge = 0, True, True

    def settle(self) -> None:
        self._stale |= self._inputs != self._applied
        super().settle()
        if self._stale:
            self._record()

    def save(self, path: Path) -> None:
        self.settle()
        self._file.save(path, self._time)

    def _force(self, name: str, bits: int) -> None:
        super()._force(name, bits)
        self._stale = True

    def cycles_until(self, formula: Netlist, most: int) -> int:
        return 0

    def _tick(self, cycles: int) -> None:
        check_length(self._cycle + cycles)
        for _ in range(cycles):
            self.settle()
            self._simulator.tick()
            self._stale = self._edge = True

    def _restart(self) -> None:
        super()._restart()
        self._stale = self._edge = True

    def _trace(self, name: str) -> Trace:
        signal = self._signals.find(name)
        *scope, last = name.split(".")
        if signal.word:
            scope.append(last.rpartition("[")[0])
        return self._file.add(scope, last, signal.width, signal.format)

    def _record(self) -> None:
        simulator = self._simulator
        values = [(self._traces[name], simulator.value(bus)) for name, bus in self._buses.items()]
        for name, traces in self._words.items():
            values += zip(traces, simulator.words[name], strict=False)
        for trace, value in values:
            self._file.change(trace, self._time, value)
        if self._clock and self._edge:
            self._file.change(self._clock, self._time, 1)
            self._file.change(self._clock, self._time + _STEP // 2, 0)
        self._time += _STEP
        self._stale = self._edge = False
