"""A bench that behaves as nand2tetris's hardware simulator does.

There, outputs change only at `eval`, `tick` and `tock`. A `tick` samples the inputs of the clocked
parts, and the next `tock` shows the result.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.nand2tetris.builtins import CPU_REGISTERS, KEYBOARD
from lifecircuit.frontend.nand2tetris.memories import WORD
from lifecircuit.frontend.syntax import suggestion
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.testbench.bench import Bench
from lifecircuit.testbench.script_syntax import as_shown

_INDEXED = re.compile(r"(.+)\[([0-9]{0,9})\]")


def _part(path: str) -> str:
    return path.rpartition(".")[2].partition("#")[0]


def state_named(netlist: Netlist, variable: str) -> str | None:
    """The register or word that a variable like `PC[]` or `RAM16K[3]` stands for."""
    if found := _INDEXED.fullmatch(variable):
        for memory in netlist.memories:
            if _part(memory.name) == found[1] and found[2]:
                return f"{memory.name}[{int(found[2])}]"
        for register in netlist.registers:
            if _part(register.name) == found[1] in CPU_REGISTERS:
                return register.name
    return None


def expose_registers(netlist: Netlist, variables: Iterable[str]) -> Netlist:
    """For a variable like `DRegister[]`, add outputs that show it before and after the edge."""
    indexed = {found[1] for found in map(_INDEXED.fullmatch, variables) if found}
    outputs = dict(netlist.outputs)
    for register in netlist.registers:
        part = _part(register.name)
        if part in CPU_REGISTERS and part in indexed:
            outputs.setdefault(f"{part}:now", register.state)
            outputs.setdefault(f"{part}:next", register.next)
    return replace(netlist, outputs=outputs)


class ScriptedChip:
    def __init__(self, bench: Bench) -> None:
        self._bench, self._netlist = bench, bench.netlist
        self._inputs = dict.fromkeys(self._netlist.inputs, 0)
        self._evaluated = dict(self._inputs)  # the inputs that the outputs follow
        self._sampled: dict[str, int] | None = None  # the inputs at `tick`, until `tock`

    def time(self) -> str:
        return f"{self._bench.cycle}{' ' if self._sampled is None else '+'}"

    def width(self, variable: str, span: Span) -> int:
        return self._pin(variable, span)[2]

    def press(self, key: int) -> bool:
        """Hold a key down, if the chip has a keyboard."""
        if KEYBOARD in self._inputs and key >= 0:
            self._inputs[KEYBOARD] = key % (1 << WORD)
            return True
        return False

    def set(self, variable: str, value: int, span: Span) -> None:
        state = state_named(self._netlist, variable)
        name, low, width = (state, 0, WORD) if state else self._pin(variable, span)
        if name not in self._inputs and not state:
            raise LifeCircuitError(
                f"`{variable}` is not an input", span, f"the inputs are {', '.join(self._inputs)}"
            )
        if not -(1 << width - 1) <= value < 1 << width:
            raise LifeCircuitError(
                f"the value does not fit the {width}-bit `{variable}`", span, "use a smaller one"
            )
        if state:
            self._pin(variable, span)
            self._bench.set_state(state, value)
            return
        mask = (1 << width) - 1 << low
        self._inputs[name] = self._inputs[name] & ~mask | value << low & mask

    def get(self, variable: str, span: Span) -> int:
        if variable == "time":
            return self._bench.cycle
        name, low, width = self._pin(variable, span)
        if name in self._inputs:
            value = self._inputs[name]
        else:
            # A register's own display changes at `tick`, before its output does.
            early = name.endswith(":next") and self._sampled
            self._bench.set(**(early or self._evaluated))
            value = self._bench.get(name)
        return as_shown(value >> low & (1 << width) - 1, width)

    def evaluate(self) -> None:
        self._evaluated = dict(self._inputs)

    def tick(self, span: Span) -> None:
        if self._sampled is not None:
            raise LifeCircuitError("the clock is already up", span, "put a `tock` between ticks")
        self.evaluate()
        self._sampled = self._evaluated

    def tock(self, span: Span) -> None:
        if self._sampled is None:
            raise LifeCircuitError("the clock is already down", span, "put a `tick` before this")
        self._bench.set(**self._sampled)
        self._bench.tick()
        self._sampled = None
        self.evaluate()

    def _pin(self, variable: str, span: Span) -> tuple[str, int, int]:
        """The port behind a variable, and its lowest bit and width there."""
        ports = {**self._netlist.inputs, **self._netlist.outputs}
        if variable in ports:
            return variable, 0, len(ports[variable])
        if found := _INDEXED.fullmatch(variable):
            register = f"{found[1]}:{'now' if self._sampled is None else 'next'}"
            if register in ports:
                return register, 0, len(ports[register])
            if found[1] == KEYBOARD in ports:
                return KEYBOARD, 0, WORD
            if state := state_named(self._netlist, variable):
                word = self._netlist.word_named(state)
                if word and word[1] >= (size := len(word[0].start)):
                    raise LifeCircuitError(
                        f"there is no word `{variable}`",
                        span,
                        f"this {found[1]} has {size:,} words",
                    )
                return state, 0, WORD
            if found[2] and int(found[2]) < len(ports.get(found[1], ())):
                return found[1], int(found[2]), 1
        raise LifeCircuitError(
            f"the chip has no pin `{variable}`",
            span,
            "scripts reach pins, and built-in parts such as DRegister[], PC[] or RAM16K[0]"
            if found
            else suggestion(variable, ports, f"its pins are {', '.join(ports)}"),
        )
