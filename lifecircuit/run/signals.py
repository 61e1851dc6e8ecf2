"""Finding by name whatever a test may read: ports, registers, named wires and words of memory."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.syntax import suggestion
from lifecircuit.netlist.formats import Format
from lifecircuit.netlist.nodes import Memory, Netlist


class Named(NamedTuple):
    name: str  # a word's address is in decimal, however it was asked for
    width: int
    format: Format
    is_state: bool
    word: tuple[Memory, int] | None = None

    def text(self, bits: int) -> str:
        return self.format.text(bits, self.width)

    def number(self, bits: int) -> int:
        return self.format.number(bits, self.width)


class Signals:
    def __init__(self, netlist: Netlist) -> None:
        self._netlist = netlist
        self.states = {register.name: register.state for register in netlist.registers}
        self._buses = {**netlist.signals, **self.states, **netlist.inputs, **netlist.outputs}

    def find(self, name: str) -> Named:
        netlist = self._netlist
        if name in self._buses:
            return Named(name, len(self._buses[name]), netlist.format(name), name in self.states)
        if word := netlist.word_named(name):
            memory, address = word
            if address >= len(memory.start):
                raise LifeCircuitError(
                    f"there is no word `{name}`",
                    hint=f"the addresses of `{memory.name}` run from 0 to {len(memory.start) - 1}",
                )
            form = netlist.format(memory.name)
            return Named(f"{memory.name}[{address}]", memory.width, form, True, word)
        known = [*netlist.outputs, *self.states, *netlist.inputs, *netlist.signals]
        known += [f"{memory.name}[0]" for memory in netlist.memories]
        raise LifeCircuitError(f"there is no signal `{name}`", hint=name_hint(name, known))


def checked_inputs(netlist: Netlist, values: Mapping[str, int | str]) -> dict[str, int]:
    """The bits of each value. Refuse an unknown name or a value that does not fit."""
    checked = {}
    for name, given in values.items():
        if name not in netlist.inputs:
            raise LifeCircuitError(
                f"there is no input `{name}`", hint=name_hint(name, netlist.inputs)
            )
        width = len(netlist.inputs[name])
        checked[name] = netlist.format(name).bits(given, width, f"input `{name}`")
    return checked


def name_hint(name: str, known: Iterable[str]) -> str:
    names = list(dict.fromkeys(known))
    listed = ", ".join(names[:12]) + (", ..." if names[12:] else "")
    return suggestion(name, names, f"choose from {listed}" if names else "the design has none")
