"""Finding by name whatever a test may read: ports, registers, named wires and words of memory."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sized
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


def checked_until(netlist: Netlist, values: Mapping[str, int | str]) -> dict[str, int]:
    """The bits that outputs and registers are waited for to have."""
    buses, checked = {r.name: r.state for r in netlist.registers} | dict(netlist.outputs), {}
    for name, value in values.items():
        if name not in buses:
            hint = name_hint(name, [*netlist.outputs, *buses])
            raise LifeCircuitError(
                f"there is no output or register `{name}` to wait for", hint=hint
            )
        kind = "output" if name in netlist.outputs else "register"
        checked[name] = netlist.format(name).bits(value, len(buses[name]), f"{kind} `{name}`")
    return checked


def checked_words(netlist: Netlist, text: str) -> tuple[Memory, range]:
    """The memory and the addresses that `ram`, `ram[16]` or `ram[0x10:0x1f]` stands for."""
    memories = {memory.name: memory for memory in netlist.memories}
    if text in memories:
        return memories[text], range(len(memories[text].start))
    name, _, span = text.removesuffix("]").rpartition("[")
    ends = [netlist.word_named(f"{name}[{end.strip()}]") for end in span.split(":", 1)]
    if name not in memories or not all(ends):
        hint = f"write {name}, {name}[16] or {name}[16:31]"
        hint = hint if name in memories else name_hint(name or text, memories)
        raise LifeCircuitError(f"there is no memory `{text}`", hint=hint)
    addresses = [end[1] for end in ends if end]
    Signals(netlist).find(f"{name}[{max(addresses)}]")
    return memories[name], range(min(addresses), max(addresses) + 1)


def numbers(
    netlist: Netlist, bits: Mapping[str, int], buses: Mapping[str, Sized]
) -> dict[str, int]:
    """A signed port's bits may stand for a negative number."""
    form = netlist.format
    return {name: form(name).number(value, len(buses[name])) for name, value in bits.items()}


def name_hint(name: str, known: Iterable[str]) -> str:
    names = list(dict.fromkeys(known))
    listed = ", ".join(names[:12]) + (", ..." if names[12:] else "")
    return suggestion(name, names, f"choose from {listed}" if names else "the design has none")
