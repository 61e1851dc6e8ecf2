"""From one-bit gates to operations on words."""

from __future__ import annotations

from collections import defaultdict

from lifecircuit.machine.cycles.steps import Steps, Value
from lifecircuit.machine.cycles.vector import BITS, ONES, Vector
from lifecircuit.netlist.nodes import Bus, Memory, NodeId, Op

_ADDRESS_BITS = 31


class Bundler:
    """Every node is one bit of some value, whose other bits may be anything."""

    def __init__(self, vector: Vector, steps: Steps):
        self._vector, self._steps = vector, steps
        netlist = vector.netlist
        self._bits: dict[NodeId, tuple[Value, int]] = {}
        fields = [(vector.inputs[name], bus) for name, bus in netlist.inputs.items()]
        fields += [(vector.registers[r.name], r.state) for r in netlist.registers]
        loads = {
            node: (field.first + index // BITS, index % BITS)
            for field, bus in fields
            for index, node in enumerate(bus)
        }
        reads = {
            node: (memory, port.address, index)
            for memory in netlist.memories
            for port in memory.reads
            for index, node in enumerate(port.data)
        }
        places: dict[tuple[str, Bus], Value] = {}
        for number, node in enumerate(netlist.nodes):
            if number in loads:
                self._bits[number] = steps.add("load", loads[number][0]), loads[number][1]
            elif number in reads:
                memory, address, index = reads[number]
                if (memory.name, address) not in places:
                    nothing = vector.word(memory, len(memory.start)).first
                    places[memory.name, address] = self.place(memory, address, nothing)
                place = steps.add(
                    "add", places[memory.name, address], steps.constant(index // BITS)
                )
                self._bits[number] = steps.add("fetch", place), index % BITS
            else:
                self._bits[number] = self._gate(node.op, [self._bit(n) for n in node.inputs]), 0

    def _gate(self, op: Op, inputs: list[Value]) -> Value:
        steps = self._steps
        if op is Op.NOT:
            return steps.add("xor", inputs[0], steps.constant(ONES))
        if op is Op.MUX:
            select, low, high = inputs
            return steps.add("xor", low, steps.add("and", steps.add("xor", low, high), select))
        if op in (Op.AND, Op.OR, Op.XOR):
            return steps.add(op.value, *inputs)
        return steps.constant(ONES if op is Op.ONE else 0)

    def _bit(self, node: NodeId) -> Value:
        return self._steps.add("right", *self._bits[node])

    def word(self, bus: Bus) -> Value:
        """Up to 32 nodes as a number."""
        steps = self._steps
        masks: dict[tuple[Value, int], int] = defaultdict(int)
        for position, node in enumerate(bus):
            value, bit = self._bits[node]
            masks[value, position - bit] |= 1 << position
        word = steps.constant(0)
        for (value, shift), mask in masks.items():
            moved = steps.add("left" if shift > 0 else "right", value, abs(shift))
            word = steps.add("or", word, steps.add("and", moved, steps.constant(mask)))
        return word

    def place(
        self, memory: Memory, address: Bus, otherwise: int, enable: NodeId | None = None
    ) -> Value:
        """Where the addressed word starts in the array, if it exists and `enable` is on."""
        steps, field = self._steps, self._vector.memories[memory.name]
        low, valid = self.word(address[:_ADDRESS_BITS]), steps.constant(1)
        if len(memory.start) < 1 << len(address):
            valid = steps.add("below", low, steps.constant(len(memory.start)))
        for node in address[_ADDRESS_BITS:]:
            valid = steps.add("and", valid, self._gate(Op.NOT, [self._bit(node)]))
        if enable is not None:
            valid = steps.add("and", valid, self._bit(enable))
        offset = steps.add("multiply", low, steps.constant(len(field.words)))
        place = steps.add("add", offset, steps.constant(field.first - otherwise))
        chosen = steps.add("and", place, steps.add("subtract", steps.constant(0), valid))
        return steps.add("add", chosen, steps.constant(otherwise))
