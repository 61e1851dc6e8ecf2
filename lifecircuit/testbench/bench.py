"""One test bench over a design's logic and over its cells."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import TYPE_CHECKING

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.netlist.nodes import Memory, Netlist
from lifecircuit.netlist.simulate import Simulator
from lifecircuit.run.signals import Signals, checked_inputs
from lifecircuit.testbench.conditions import CONDITION, with_condition
from lifecircuit.testbench.table import Table

if TYPE_CHECKING:
    from lifecircuit.machine.cycles.stepper import Stepper

_MAX_TABLE_BITS = 16
# What generated code costs before it runs, in the simulator's work: compiling, and loading numba.
_COMPILING_CYCLES, _LOADING_NODES, _NODES_PER_TICK = 2000, 5_000_000, 200


class Bench(ABC):
    """Drives a circuit. It starts with every input 0 and every register at its start value."""

    def __init__(self, netlist: Netlist) -> None:
        self.netlist = netlist
        self._signals = Signals(netlist)
        self._inputs = dict.fromkeys(netlist.inputs, 0)
        self._cycle = 0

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
        if cycles:
            self._tick(cycles)
            self._cycle += cycles

    def cycles_until(self, formula: Netlist, most: int) -> int:
        """A number of clock edges, up to `most`, before which a test's formula is surely false."""
        return 0

    def reset(self) -> None:
        """Go back to the start."""
        self._inputs = dict.fromkeys(self.netlist.inputs, 0)
        self._cycle = 0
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
        return self._compile().with_outputs(watched).find(CONDITION, most)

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
