"""What the source netlist demands, as functions of its inputs and state."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from itertools import islice

from lifecircuit.circuit.arrays import fits
from lifecircuit.diagnostics import Span
from lifecircuit.logic.aig import from_netlist
from lifecircuit.machine.network import TimedNetwork
from lifecircuit.netlist.memories import expand_memories
from lifecircuit.netlist.nodes import Memory, Netlist, Register
from lifecircuit.prove.equivalence import Functions
from lifecircuit.prove.finding import Finding, ProofStopped, unproved
from lifecircuit.prove.words import Words, equal, evaluate

Buses = dict[str, list[int]]
_MOST_NAMED = 8  # values quoted in a message


@dataclass(frozen=True, slots=True)
class CycleStep:
    """One clock cycle from `state`. A RAM that is not stored in loops counts as registers."""

    state: Buses
    outputs: Buses
    next: Buses
    words: Mapping[str, Words]  # of the memories that are not expanded


class Source:
    def __init__(self, netlist: Netlist, logic: TimedNetwork, time_limit: float):
        self._screen = screen = _separate_screen(netlist, logic)
        self._netlist = expand_memories(netlist, lambda m: m.name in logic.memories or m is screen)
        self.memories = {memory.name: memory for memory in self._netlist.memories}
        registers = [*self._netlist.registers, *(_word_registers(screen) if screen else ())]
        self._registers = {register.name: register for register in registers}
        if len(self._registers) < len(registers):
            raise unproved("a register has the same name as a word of a memory")
        self._widths = {name: register.state for name, register in self._registers.items()}
        self._check_ports(logic)
        self._aig = from_netlist(self._netlist)
        written = sum(memory.width for memory in self._netlist.memories)
        written += screen.width * len(screen.start) if screen else 0
        serial = [bit for bit in logic.state if bit.lap]
        junk = max(sum({bit.feed.source: bit.lap or 0 for bit in serial}.values()) - len(serial), 0)
        self.functions = Functions(self._aig.inputs + written + junk, time_limit)
        variables = iter(self.functions.inputs())
        self.inputs, self._any_state = _split(variables, netlist.inputs, self._widths)
        self.junk = list(islice(variables, junk))  # one for each spare slot of a serial register
        self._spare = list(variables)
        self._any_step: CycleStep | None = None

    def is_on_screen(self, register: str) -> bool:
        return bool(self._screen and register.startswith(f"{self._screen.name}["))

    def any_step(self) -> CycleStep:
        self._any_step = self._any_step or self._step(self._any_state)
        return self._any_step

    def first_step(self) -> CycleStep:
        return self._step(
            {
                name: [register.start >> bit & 1 for bit in range(len(register.state))]
                for name, register in self._registers.items()
            }
        )

    def describe(self, witness: Sequence[bool], step: CycleStep) -> str:
        """A clause that names the inputs and the state of a counterexample."""
        values = _numbers(self.inputs | step.state, witness)
        named = [f"{name}={value}" for name, value in values.items() if value]
        if len(named) > _MOST_NAMED:
            return f"for {', '.join(named[:_MOST_NAMED])} and {len(named) - _MOST_NAMED} more"
        if self.memories:
            return f"for {', '.join([*named, 'some contents of memory'])}"
        if not named:
            return "when everything is 0"
        return f"for {', '.join(named)}" + " and the rest 0" * (len(named) < len(values))

    def replay(self, witness: Sequence[bool], step: CycleStep) -> dict[str, int] | None:
        """The inputs of a counterexample, unless it needs another state than the first."""
        if self.memories:
            return None
        starts = {name: register.start for name, register in self._registers.items()}
        return _numbers(self.inputs, witness) if _numbers(step.state, witness) == starts else None

    def span_of_output(self, name: str, index: int) -> Span | None:
        return self._netlist.nodes[self._netlist.outputs[name][index]].span

    def span_of_register(self, name: str) -> Span | None:
        return self._registers[name].span

    def _step(self, state: Buses) -> CycleStep:
        own = {register.name: state[register.name] for register in self._netlist.registers}
        bits = [bit for buses in (self.inputs, own) for bus in buses.values() for bit in bus]
        spare = iter(self._spare)
        words = {name: Words(self.functions, m, spare) for name, m in self.memories.items()}
        results = evaluate(self.functions, self._aig, bits, list(words.values()))
        outputs, after = _split(results, self._netlist.outputs, own)
        if self._screen:
            after |= self._written(words[self._screen.name], state)
        return CycleStep(state, outputs, after, words)

    def _written(self, port: Words, state: Buses) -> Iterator[tuple[str, list[int]]]:
        """The next words of a screen."""
        functions = self.functions
        functions.skips_rare = True
        for address in range(len(port.memory.start)):
            name, lines = f"{port.memory.name}[{address}]", range(port.bits)
            is_there = equal(functions, port.address, [address >> line & 1 for line in lines])
            enable = functions.both(port.enable, is_there)
            pairs = zip(state[name], port.data, strict=True)
            yield name, [functions.choose(enable, old, new) for old, new in pairs]
        functions.skips_rare = False

    def _check_ports(self, logic: TimedNetwork) -> None:
        sides: list[tuple[str, Mapping[str, Sized], Mapping[str, Sized]]] = [
            ("input", self._netlist.inputs, logic.inputs),
            ("output", self._netlist.outputs, logic.outputs),
        ]
        for kind, wanted, found in sides:
            for name in {**wanted, **found}:
                there, here = len(wanted.get(name, ())), len(found.get(name, ()))
                if there != here:
                    message = f"{kind} `{name}` has {there} bits in the source, {here} here"
                    raise ProofStopped(Finding("wrong", message))
        for name, stored in logic.memories.items():
            memory, sizes = self.memories.get(name), (stored.lap, stored.bank_words, stored.frame)
            if not memory or not fits(memory, *sizes, map(len, stored.banks)):
                raise unproved(f"the source has no memory like `{name}`; state is matched by name")
            if len(memory.writes) > 1:
                raise unproved(f"`{name}` has several write ports in the source", span=memory.span)
        for bit in logic.state:
            if bit.index >= len(self._widths.get(bit.register, ())):
                message = f"the source has no state bit `{bit.label}`; state is matched by name"
                raise unproved(message, bit.place)


def _separate_screen(netlist: Netlist, logic: TimedNetwork) -> Memory | None:
    """A screen whose words are registers that nothing reads. Any reads are of a copy."""
    screen = netlist.screen
    if (
        not screen
        or len(screen.writes) != 1
        or (screen.reads and screen.name not in logic.memories)
    ):
        return None
    return screen if any(bit.register == f"{screen.name}[0]" for bit in logic.state) else None


def _word_registers(screen: Memory) -> Iterator[Register]:
    """They have no nodes."""
    for address, start in enumerate(screen.start):
        bus = (0,) * screen.width
        yield Register(f"{screen.name}[{address}]", bus, bus, start, screen.span)


def _split(bits: Iterable[int], *shapes: Mapping[str, Sized]) -> list[Buses]:
    rest = iter(bits)
    return [{name: list(islice(rest, len(bus))) for name, bus in s.items()} for s in shapes]


def _numbers(buses: Buses, witness: Sequence[bool]) -> dict[str, int]:
    """The values of buses whose bits are constants or variables."""
    values = [False, *witness]
    return {
        name: sum((values[bit >> 1] ^ bit & 1) << index for index, bit in enumerate(bus))
        for name, bus in buses.items()
    }
