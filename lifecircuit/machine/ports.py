"""A pattern's switches and probes, on any engine."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from lifecircuit.circuit.model import PortMap, Probe
from lifecircuit.engines.protocol import Engine
from lifecircuit.life.pattern import Cells, as_cells


class ProbeGroup:
    """Probes that are due at one generation, read together."""

    def __init__(self, probes: Sequence[Probe]) -> None:
        self._cells = as_cells([cell for probe in probes for cell in probe.cells])
        self._owners = np.repeat(np.arange(len(probes)), [len(probe.cells) for probe in probes])
        self._inverted = np.array([probe.inverted for probe in probes], dtype=bool)

    def levels(self, engine: Engine) -> list[bool]:
        dead = self._owners[~engine.alive(self._cells)]
        return ((np.bincount(dead, minlength=len(self._inverted)) == 0) ^ self._inverted).tolist()


def group_by_wait(
    probes: Iterable[Probe], generation: int
) -> list[tuple[int, list[Probe], ProbeGroup]]:
    """The probes that are next due so many generations on, the soonest first."""
    waits: dict[int, list[Probe]] = {}
    for probe in dict.fromkeys(probes):
        waits.setdefault(wait_for(probe, generation), []).append(probe)
    return [(wait, group, ProbeGroup(group)) for wait, group in sorted(waits.items())]


def wait_for(probe: Probe, generation: int) -> int:
    return (probe.phase - generation) % probe.period


class Outputs:
    def __init__(self, ports: PortMap):
        self._buses = ports.outputs
        self._group = ProbeGroup([bit for bits in ports.outputs.values() for bit in bits])

    def read(self, engine: Engine) -> dict[str, int]:
        """The generation must be a multiple of the period."""
        levels = iter(self._group.levels(engine))
        return {name: word([next(levels) for _ in bits]) for name, bits in self._buses.items()}


def word(bits: Iterable[bool]) -> int:
    """The number with these bits, least significant first."""
    return sum(bit << index for index, bit in enumerate(bits))


def switch_cells(ports: PortMap, old: Mapping[str, int], new: Mapping[str, int]) -> Cells:
    """The cells to flip so that the inputs named in `new` take its values."""
    return as_cells(
        [
            cell
            for name, value in new.items()
            for index, switch in enumerate(ports.inputs[name])
            if (value ^ old.get(name, 0)) >> index & 1
            for cell in switch.toggle
        ]
    )
