"""Waveforms sampled from the Life run, once a slot, so that every glitch shows."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from lifecircuit.circuit.model import Compiled, Probe
from lifecircuit.machine.ports import ProbeGroup, group_by_wait, wait_for
from lifecircuit.run.running import RunningCircuit
from lifecircuit.testbench.vcd import VcdFile


class Waveform:
    """Time counts every generation simulated, so runs from the start follow one another.

    Each bit of a serial word changes when it passes its probe, once in a frame.
    """

    def __init__(self, compiled: Compiled) -> None:
        self._ports = ports = compiled.ports
        self._file = file = VcdFile(compiled.netlist.name, "1 ns is one generation of Life")
        form = compiled.netlist.format
        self._time = 0
        self._inputs = {
            name: file.add((), name, len(bits), form(name)) for name, bits in ports.inputs.items()
        }
        self._clock = file.add((), "clock", 1) if ports.clock else None
        shown = {*ports.inputs, *ports.outputs, *ports.registers}
        wires = {name: bits for name, bits in ports.signals.items() if name not in shown}
        self._buses = [
            (file.add(scope, name, len(bits), form(name)), bits)
            for scope, buses in (
                ([], ports.outputs),
                (["registers"], ports.registers),
                (["wires"], wires),
            )
            for name, bits in buses.items()
            if any(bits)
        ]
        self._probes = [bit for _, bits in self._buses for bit in bits if bit]
        self._groups: dict[int, list[tuple[int, list[Probe], ProbeGroup]]] = {}  # for each slot
        self._levels: dict[Probe, bool] = {}
        self._reached: int | None = None  # the generation at which they were last read

    def follow(self, running: RunningCircuit, generations: int) -> None:
        """Run a whole number of slots, and record each one."""
        period = self._ports.period
        for name, variable in self._inputs.items():
            self._file.change(variable, self._time, running.values[name])
        levels = self._levels
        if running.generation != self._reached and self._ports.frame > period:
            levels |= running.read(self._probes)
        for _ in range(generations // period):
            if self._clock and (clock := self._ports.clock):
                self._file.change(self._clock, self._time, 2 * (running.generation % clock) < clock)
            start = running.generation
            for phase, probes, group in self._passing(start):
                running.advance(start + phase - running.generation)
                levels.update(zip(probes, group.levels(running.engine), strict=True))
            running.advance(start + period - running.generation)
            self._record()
            self._time += period
        # The outputs that the bench is about to read belong in the picture too.
        for phase, probes, group in self._passing(running.generation)[:1]:
            if phase == 0 and generations:
                levels.update(zip(probes, group.levels(running.engine), strict=True))
                self._record()
        self._reached = running.generation

    def save(self, path: Path) -> None:
        self._file.save(path, self._time + self._ports.period)

    def _passing(self, generation: int) -> list[tuple[int, list[Probe], ProbeGroup]]:
        """The probes whose bits pass in the slot from a generation, by phase."""
        start = generation % self._ports.frame
        if start not in self._groups:
            due = (probe for probe in self._probes if wait_for(probe, start) < self._ports.period)
            self._groups[start] = group_by_wait(due, start)
        return self._groups[start]

    def _record(self) -> None:
        for variable, bits in self._buses:
            self._file.change(variable, self._time, _digits(bits, self._levels))


def _digits(bits: Sequence[Probe | None], levels: dict[Probe, bool]) -> str:
    return "".join("01"[levels[bit]] if bit else "x" for bit in reversed(bits))
