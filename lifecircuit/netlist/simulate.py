"""The logic simulator: what a netlist should do, with no Life involved."""

from __future__ import annotations

from functools import cached_property

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.netlist.gates import GATE_ARITY
from lifecircuit.netlist.nodes import Bus, Netlist, Op


class Simulator:
    """Starts with every input 0 and all state at its start value."""

    def __init__(self, netlist: Netlist) -> None:
        self.netlist = netlist
        self._values = [int(node.op is Op.ONE) for node in netlist.nodes]
        states = {register.name: register.state for register in netlist.registers}
        self._buses = {**netlist.signals, **states, **netlist.inputs, **netlist.outputs}
        self._reads = {
            node: (memory.name, len(memory.start), bit)
            for memory in netlist.memories
            for port in memory.reads
            for bit, node in enumerate(port.data)
        }
        self._program = [
            (index, node.op, node.inputs)
            for index, node in enumerate(netlist.nodes)
            if node.op in GATE_ARITY or node.op is Op.READ
        ]
        self._settled = False
        for register in netlist.registers:
            self._store(register.state, register.start)

    @cached_property
    def words(self) -> dict[str, list[int]]:
        return {memory.name: list(memory.start) for memory in self.netlist.memories}

    def set(self, name: str, value: int) -> None:
        bus = self.netlist.inputs.get(name)
        if bus is None:
            raise LifeCircuitError(
                f"there is no input `{name}`",
                hint=f"the inputs are: {', '.join(self.netlist.inputs) or 'none'}",
            )
        if not 0 <= value < 1 << len(bus):
            raise LifeCircuitError(
                f"{value} does not fit the {len(bus)}-bit input `{name}`",
                hint=f"use a value from 0 to {(1 << len(bus)) - 1}",
            )
        self._store(bus, value)

    def get(self, name: str) -> int:
        """The value of an output, input, register or named signal."""
        if name not in self._buses:
            raise LifeCircuitError(
                f"there is no signal `{name}`",
                hint=f"the outputs are: {', '.join(self.netlist.outputs) or 'none'}",
            )
        return self.value(self._buses[name])

    def force(self, state: Bus, value: int) -> None:
        """Change a register without a clock edge."""
        self._store(state, value)

    def force_word(self, memory: str, address: int, value: int) -> None:
        self.words[memory][address] = value
        self._settled = False

    def value(self, bus: Bus) -> int:
        if not self._settled:
            self._settle()
        return self._number(bus)

    def tick(self) -> None:
        """One clock edge."""
        updates = [(r.state, self.value(r.next)) for r in self.netlist.registers]
        for memory in self.netlist.memories:
            words = self.words[memory.name]
            for port in memory.writes:
                address = self.value(port.address)
                if self._values[port.enable] and address < len(words):
                    words[address] = self._number(port.data)
        for state, value in updates:
            self._store(state, value)
        self._settled = False

    def _word(self, memory: str, address: int) -> int:
        return self.words[memory][address]

    def _number(self, bus: Bus) -> int:
        return sum(self._values[node] << bit for bit, node in enumerate(bus))

    def _store(self, bus: Bus, value: int) -> None:
        for bit, node in enumerate(bus):
            self._values[node] = value >> bit & 1
        self._settled = False

    def _settle(self) -> None:
        values = self._values
        not_, and_, or_, xor, mux = Op.NOT, Op.AND, Op.OR, Op.XOR, Op.MUX  # enum look-ups are slow
        lines, address = Bus(), 0
        for index, op, inputs in self._program:
            if op is and_:
                values[index] = values[inputs[0]] & values[inputs[1]]
            elif op is not_:
                values[index] = values[inputs[0]] ^ 1
            elif op is or_:
                values[index] = values[inputs[0]] | values[inputs[1]]
            elif op is xor:
                values[index] = values[inputs[0]] ^ values[inputs[1]]
            elif op is mux:
                values[index] = values[inputs[1 + values[inputs[0]]]]
            else:
                memory, size, bit = self._reads[index]
                if inputs != lines:  # the bits of one port mostly follow each other
                    lines, address = inputs, self._number(inputs)
                values[index] = self._word(memory, address) >> bit & 1 if address < size else 0
        self._settled = True
