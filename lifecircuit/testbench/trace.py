"""A record of every clock cycle of a run, as a table and as waveforms."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.run.cycles import Hook, Values
from lifecircuit.run.signals import Signals
from lifecircuit.testbench.table import CsvFile
from lifecircuit.testbench.vcd import VcdFile

_MOST_CYCLES = 10_000_000
_STEP = 10  # nanoseconds


def check_length(cycles: int) -> None:
    if cycles > _MOST_CYCLES:
        raise LifeCircuitError(
            f"a record cannot hold more than {_MOST_CYCLES:,} cycles", hint="record a shorter run"
        )


class _Record(Hook):
    passive = is_record = True

    def __init__(self, netlist: Netlist, reads: Collection[str]):
        self.reads, self._count = list(reads), 0
        self._signals = list(map(Signals(netlist).find, self.reads))

    def _count_cycle(self) -> None:
        check_length(self._count)  # a run of n cycles is read n + 1 times
        self._count += 1


class CycleTable(_Record):
    """The inputs and outputs, in a file that `lifecircuit test --vectors` reads."""

    def __init__(self, netlist: Netlist):
        ports = dict.fromkeys([*netlist.inputs, *netlist.outputs])
        super().__init__(netlist, ports)
        self._counts = netlist.is_sequential and "cycle" not in ports
        self._signed = [signal for signal in self._signals if signal.format.signed]
        self._file = CsvFile(["cycle"] * self._counts + list(ports))

    def see(self, cycle: int, values: Values) -> None:
        self._count_cycle()
        if self._signed:
            values = {**values, **{s.name: s.number(values[s.name]) for s in self._signed}}
        self._file.add([cycle, *values.values()] if self._counts else values.values())

    def save(self, path: Path) -> None:
        self._file.save(path)


class CycleWaves(_Record):
    """The ports and some registers, with a clock that rises as each cycle starts."""

    def __init__(self, netlist: Netlist, registers: Collection[str]):
        super().__init__(netlist, dict.fromkeys([*netlist.inputs, *netlist.outputs, *registers]))
        self._file = file = VcdFile(netlist.name, f"{_STEP} ns is one clock cycle")
        self._traces = {}
        for signal in self._signals:
            *scope, last = signal.name.split(".")
            self._traces[signal.name] = file.add(scope, last, signal.width, signal.format)
        self._clock = file.add((), "clock", 1) if netlist.is_sequential else None
        self._last: Values = {}
        self._end = 0

    def see(self, cycle: int, values: Values) -> None:
        self._count_cycle()
        time = _STEP * cycle
        for name, value in values.items():
            if self._last.get(name) != value:
                self._file.change(self._traces[name], time, value)
        if self._clock:
            self._file.change(self._clock, time, 1)
            self._file.change(self._clock, time + _STEP // 2, 0)
        self._last, self._end = values, time + _STEP

    def save(self, path: Path) -> None:
        self._file.save(path, self._end)
