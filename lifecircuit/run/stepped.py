"""A pattern on the cycles engine, which answers from its state where the proof allows."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from lifecircuit.machine.cycles.lookout import Lookout, Sighting
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.run.running import RunningCircuit, probes_of

if TYPE_CHECKING:
    from lifecircuit.machine.cycles.engine import CycleEngine
    from lifecircuit.machine.cycles.stepper import Stepper
    from lifecircuit.machine.cycles.vector import Words


class SteppedCircuit(RunningCircuit):
    engine: CycleEngine
    _marked: Words | None = None
    _is_edited = False

    @property
    def batch(self) -> int:  # type: ignore[override]
        return self.engine.batch if self.engine.can_step(self.cycle) else 1

    def _stepper(self) -> Stepper | None:
        """In the cycle whose outputs are due at this generation, if there is one."""
        cycle, late = divmod(self.generation - self.ports.settle, self.ports.clock or 0)
        return self.engine.at(cycle) if not late and self.engine.can_step(cycle) else None

    def flip(self, values: Mapping[str, int]) -> None:
        if (new := self.values | dict(values)) == self.values:
            return
        # The proof says nothing of a switch that is flipped within a cycle.
        self._is_edited |= bool(self.generation % (self.ports.clock or 0))
        if self._is_edited:
            super().flip(values)
        else:
            self.engine.flip(new)
            self.values = new

    def outputs(self) -> dict[str, int]:
        if stepper := self._stepper():
            return {name: stepper.get(name) for name in self.ports.outputs}
        return super().outputs()

    def buses(self, names: Iterable[str]) -> dict[str, int]:
        names, ports = list(names), self.ports
        if all(name in ports.registers and probes_of(ports, name) for name in names) and (
            stepper := self._stepper()
        ):
            return {name: stepper.get(name) for name in names}
        return super().buses(names)

    def words(self, memory: str, addresses: Iterable[int], cycle: int) -> list[int]:
        if not self.engine.can_step(cycle):
            return super().words(memory, addresses, cycle)
        stepper = self.engine.at(cycle)
        return [stepper.get(f"{memory}[{address}]") for address in addresses]

    def find(self, outputs: Sequence[str], most: int, netlist: Netlist | None = None) -> int:
        """As `Stepper.find`, from where a cycle is read. `netlist` may add outputs."""
        if not (stepper := self._stepper()):
            return 0
        return (stepper.with_outputs(netlist) if netlist else stepper).find(outputs, most)

    def mark(self, anew: bool) -> None:
        stepper = self._stepper() if anew else None
        self._marked = stepper.save().state if stepper else None
        super().mark(anew and not stepper)

    def watch(self, count: int, lookout: Lookout) -> tuple[list[Sighting], bool]:
        if not self.engine.can_step(self.cycle):
            return super().watch(count, lookout)
        found = self.engine.watch(self.cycle, count, lookout, self._marked)
        self.generation = self.engine.generation
        self.cycle = (self.generation - self.ports.settle) // (self.ports.clock or 0) + 1
        return found
