"""One test bench over a design's logic and over its cells."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.netlist.nodes import Memory, Netlist
from lifecircuit.netlist.simulate import Simulator
from lifecircuit.netlist.testcases import USUAL_WAIT, Printed
from lifecircuit.run.console import Console, Text, as_bytes, as_text, no_console
from lifecircuit.run.signals import Signals, checked_inputs
from lifecircuit.testbench.conditions import CONDITION, with_condition
from lifecircuit.testbench.table import Table

if TYPE_CHECKING:
    from lifecircuit.machine.cycles.stepper import Stepper

_MAX_TABLE_BITS = 16
_LONGEST_QUOTE = 400  # bytes
# What generated code costs before it runs, in the simulator's work: compiling, and loading numba.
_COMPILING_CYCLES, _LOADING_NODES, _NODES_PER_TICK = 2000, 5_000_000, 200


class Bench(ABC):
    """Drives a circuit. It starts with every input 0 and every register at its start value."""

    def __init__(self, netlist: Netlist) -> None:
        self.netlist = netlist
        self._signals = Signals(netlist)
        self._inputs = dict.fromkeys(netlist.inputs, 0)
        self._cycle = 0
        self._console, self._heard = Console(netlist), 0  # bytes that tests have accounted for

    @property
    def cycle(self) -> int:
        """The number of clock edges so far."""
        return self._cycle

    @property
    def generation(self) -> int | None:
        """The generation of Life, if there are cells."""
        return None

    def set(
        self, name: str | None = None, value: int | str | None = None, /, **values: int | str
    ) -> None:
        """Change inputs, as `set("a", 5)` or `set(a=5, b=3)`. The others keep their values."""
        if name is not None:
            if value is None:
                raise TypeError('give a value too, as in set("a", 5)')
            values[name] = value
        self._inputs |= checked_inputs(self.netlist, values)

    def set_state(self, name: str, value: int | str) -> None:
        """Change a register, or a word such as `ram[16]`, without a clock edge."""
        signal = self._signals.find(name)
        if not signal.is_state:
            raise LifeCircuitError(
                f"`{name}` is not a register or a word of memory", hint="inputs change with set()"
            )
        self._force(signal.name, signal.format.bits(value, signal.width, f"state `{name}`"))

    def get(self, name: str) -> int:
        """The settled value of an output, register, input, named wire or word such as `ram[16]`."""
        signal = self._signals.find(name)
        return signal.number(self.bits(name))

    def bits(self, name: str) -> int:
        """As `get`, but a signed value comes as its two's complement."""
        if name in self.netlist.inputs and name not in self.netlist.outputs:
            return self._inputs[name]
        signal = self._signals.find(name)
        self.settle()
        return self._read_word(*signal.word) if signal.word else self._read(name)

    def tick(self, cycles: int = 1) -> None:
        """Let clock edges pass, with the inputs held."""
        if cycles < 0:
            raise LifeCircuitError("the clock cannot run backwards", hint="use reset()")
        while cycles:
            cycles -= self._tick_past_a_byte(cycles)

    @property
    def console(self) -> str:
        """All that the design has printed, in the cycles that have ended."""
        return self._console.text or ""

    @property
    def is_typing(self) -> bool:
        """Whether some of what was sent is yet to be taken."""
        return bool(self._console.typing and self._console.typing.waiting)

    def send(self, text: Text) -> None:
        """Type into the console. The design takes the bytes at its own pace, as the clock ticks."""
        self._console.send(text)
        assert self._console.typing
        self._inputs |= self._console.typing.poll() or {}

    def expect(self, text: Text, within: int = USUAL_WAIT) -> None:
        """Tick until the console has printed this text next. Raises AssertionError if not."""
        if complaint := self.wait_for(Printed(as_bytes(text)), within):
            raise AssertionError(complaint)

    def read_until(self, text: Text, within: int = USUAL_WAIT) -> str:
        """As `expect`, but other text may come first. Gives that, with the text itself."""
        start = self._heard
        if complaint := self.wait_for(Printed(as_bytes(text), skips=True), within):
            raise AssertionError(complaint)
        assert self._console.printing
        return as_text(self._console.printing.printed[start : self._heard])

    def wait_for(self, wanted: Printed, most: int) -> str:
        """Tick until the text has come. If it does not, say what came instead."""
        if not self._console.printing:
            raise no_console(self.netlist, "output")
        printed, text, start = self._console.printing.printed, wanted.text, self._heard
        searched, end = start, self._cycle + most
        while not (wanted.skips or printed.startswith(text, start)) or (
            (found := printed.find(text, searched)) < 0
        ):
            is_wrong = not (wanted.skips or text.startswith(printed[start:]))
            if is_wrong or self._cycle >= end:
                got = as_text(printed[start:][-_LONGEST_QUOTE:])
                waited = "" if is_wrong else f" in {most:,} cycles"
                return f"the console printed {got!r}{waited}, not {as_text(text)!r}"
            searched = max(len(printed) - len(text), start) if wanted.skips else start
            self._tick_past_a_byte(end - self._cycle)
        self._heard = found + len(text)
        return ""

    def _tick_past_a_byte(self, most: int) -> int:
        """Let up to `most` edges pass, but none after one that moves a byte. Says how many."""
        hooks = [hook for hook in self._console.hooks({}) if hook.when]
        strobes = [name for hook in hooks for name in hook.when or ()]
        if not hooks:
            self._advance(most)
            return most
        quiet = self._quiet_cycles(strobes, most - 1) if most > 1 else 0
        self._advance(quiet)
        changes: dict[str, int] = {}
        for hook, strobe in zip(hooks, strobes, strict=True):
            if self.bits(strobe):
                hook.see(self._cycle, {name: self.bits(name) for name in hook.reads})
                changes |= hook.poll() or {}
        self._advance(1)
        self._inputs |= changes
        return quiet + 1

    def _advance(self, cycles: int) -> None:
        if cycles:
            self._tick(cycles)
            self._cycle += cycles

    def _quiet_cycles(self, outputs: Sequence[str], most: int) -> int:
        """A number of cycles, up to `most`, in which all these outputs are surely off."""
        return 0

    def cycles_until(self, formula: Netlist, most: int) -> int:
        """A number of clock edges, up to `most`, before which a test's formula is surely false."""
        return 0

    def reset(self) -> None:
        """Go back to the start."""
        self._inputs = dict.fromkeys(self.netlist.inputs, 0)
        self._cycle = 0
        self._console, self._heard = Console(self.netlist), 0
        self._restart()

    def truth_table(self) -> Table:
        """The outputs for all inputs, counting up, in the present state. The clock stands still."""
        bits = input_bits(self.netlist)
        if bits > _MAX_TABLE_BITS:
            raise LifeCircuitError(
                f"a truth table of {bits} input bits is too long; the limit is {_MAX_TABLE_BITS}",
                hint="try chosen inputs with set() and get()",
            )
        held, table = self._inputs, Table()
        try:
            for word in range(1 << bits):
                self._inputs = split_word(self.netlist, word)
                names = (*self.netlist.inputs, *self.netlist.outputs)
                table.append({name: self.get(name) for name in names})
        finally:
            self._inputs = held
        return table

    @abstractmethod
    def settle(self) -> None:
        """Run until the outputs follow the inputs. `get` does this for you."""

    @abstractmethod
    def _read(self, name: str) -> int: ...

    def _read_word(self, memory: Memory, address: int) -> int:
        return self._read(f"{memory.name}[{address}]")

    def _force(self, name: str, bits: int) -> None:
        raise LifeCircuitError(
            f"`{name}` cannot be set in this pattern: only its inputs have switches",
            hint="use the logic bench, or `set` it in a `test` block of the source",
        )

    @abstractmethod
    def _tick(self, cycles: int) -> None: ...

    @abstractmethod
    def _restart(self) -> None: ...


class LogicBench(Bench):
    """Runs the netlist alone: no cells are involved. A long test moves on to generated code."""

    def __init__(self, netlist: Netlist) -> None:
        super().__init__(netlist)
        self._simulator = Simulator(netlist)
        self._stepper: Stepper | None = None
        self._applied = dict(self._inputs)
        nodes = len(netlist.nodes)
        self._patience = _COMPILING_CYCLES + _LOADING_NODES // (nodes + _NODES_PER_TICK)

    def settle(self) -> None:
        if self._inputs != self._applied:
            if self._stepper:
                self._stepper.set(self._inputs)
            else:
                for name, value in self._inputs.items():
                    self._simulator.set(name, value)
            self._applied = dict(self._inputs)

    def cycles_until(self, formula: Netlist, most: int) -> int:
        if not (watched := with_condition(self.netlist, formula)):
            return 0
        self.settle()
        return self._compile().with_outputs(watched).find([CONDITION], most)

    def _quiet_cycles(self, outputs: Sequence[str], most: int) -> int:
        self.settle()
        return self._stepper.find(outputs, most) if self._stepper else 0

    def _compile(self) -> Stepper:
        if self._stepper is None:
            from lifecircuit.machine.cycles.stepper import Stepper

            stepper, simulator = Stepper(self.netlist), self._simulator
            states = self._signals.states.items()
            stepper.set(self._applied | {name: simulator.value(bus) for name, bus in states})
            stepper.fill(simulator.words)
            self._stepper = stepper
        return self._stepper

    def _read(self, name: str) -> int:
        if not (stepper := self._stepper):
            return self._simulator.get(name)
        if name not in stepper.code.outputs and name not in self._signals.states:
            netlist = stepper.code.vector.netlist
            outputs = {**netlist.outputs, name: netlist.signals[name]}
            self._stepper = stepper = stepper.with_outputs(replace(netlist, outputs=outputs))
        return stepper.get(name)

    def _read_word(self, memory: Memory, address: int) -> int:
        if self._stepper:
            return self._stepper.get(f"{memory.name}[{address}]")
        return self._simulator.words[memory.name][address]

    def _force(self, name: str, bits: int) -> None:
        if self._stepper:
            self._stepper.set({name: bits})
        elif word := self._signals.find(name).word:
            self._simulator.force_word(word[0].name, word[1], bits)
        else:
            self._simulator.force(self._signals.states[name], bits)

    def _tick(self, cycles: int) -> None:
        self.settle()
        self._patience -= cycles
        if self._stepper or self._patience < 0:
            stepper = self._compile()
            stepper.seek(stepper.cycle + cycles)
        else:
            for _ in range(cycles):
                self._simulator.tick()

    def _restart(self) -> None:
        if self._stepper:
            self._stepper.restart()
        else:
            self._simulator = Simulator(self.netlist)
        self._applied = dict(self._inputs)


def input_bits(netlist: Netlist) -> int:
    return sum(map(len, netlist.inputs.values()))


def split_word(netlist: Netlist, word: int) -> dict[str, int]:
    """Share a number's bits among the inputs. The last input takes the lowest."""
    values = dict.fromkeys(netlist.inputs, 0)
    for name in reversed(values):
        word, values[name] = divmod(word, 1 << len(netlist.inputs[name]))
    return values
