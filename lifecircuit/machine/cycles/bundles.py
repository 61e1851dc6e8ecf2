"""From one-bit gates to operations on words."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from lifecircuit.machine.cycles.packs import FALSE, Lanes, Literal, Pack, Packer
from lifecircuit.machine.cycles.steps import Steps, Value
from lifecircuit.machine.cycles.vector import BITS, ONES, Vector
from lifecircuit.netlist.nodes import Bus, Memory, NodeId, Op

_ADDRESS_BITS = 31

_Unit = NodeId | Pack  # what one operation makes


class Bundler:
    """Makes nodes as they are needed. Each is one bit of a value, whose others may be anything."""

    def __init__(self, vector: Vector, steps: Steps):
        self._vector, self._steps, netlist = vector, steps, vector.netlist
        self._packer = packer = Packer(netlist)
        buses = [*netlist.outputs.values(), *(register.next for register in netlist.registers)]
        for memory in netlist.memories:
            buses += (port.address for port in memory.reads)
            buses += (bus for port in memory.writes for bus in (port.address, port.data))
        packer.pack(word for bus in buses for word in _words(bus))
        self._bits: dict[NodeId, tuple[Value, int]] = {FALSE >> 1: (steps.constant(0), 0)}
        fields = [(vector.inputs[name], bus) for name, bus in netlist.inputs.items()]
        fields += [(vector.registers[r.name], r.state) for r in netlist.registers]
        self._loads = {
            node: divmod(BITS * field.first + index, BITS)
            for field, bus in fields
            for index, node in enumerate(bus)
        }
        self._reads = {
            node: (memory, port)
            for memory in netlist.memories
            for port in memory.reads
            for node in port.data
        }

    def words(self, bus: Bus) -> list[Value]:
        """A bus as a number, its lowest word first."""
        self._make(self._packer.lanes(bus).values())
        return [self._gather(self._packer.lanes(word), exact=True) for word in _words(bus)]

    def place(
        self, memory: Memory, address: Bus, otherwise: int, enable: NodeId | None = None
    ) -> Value:
        """Where the addressed word starts in the array, if it exists and `enable` is on."""
        steps, field = self._steps, self._vector.memories[memory.name]
        low = (self.words(address[:_ADDRESS_BITS]) or [steps.constant(0)])[0]
        valid = steps.constant(1)
        if len(memory.start) < 1 << len(address):
            valid = steps.add("below", low, steps.constant(len(memory.start)))
        for high in self.words(address[_ADDRESS_BITS:]):
            valid = steps.add("and", valid, steps.add("below", high, steps.constant(1)))
        if enable is not None:
            valid = steps.add("and", valid, *self.words((enable,)))
        offset = steps.add("multiply", low, steps.constant(len(field.words)))
        place = steps.add("add", offset, steps.constant(field.first - otherwise))
        chosen = steps.add("and", place, steps.add("subtract", steps.constant(0), valid))
        return steps.add("add", chosen, steps.constant(otherwise))

    def _make(self, literals: Iterable[Literal]) -> None:
        """Depth first. A pack that turns out to depend on itself is taken apart."""
        wanted, packs = [literal >> 1 for literal in literals], self._packer.packs
        path: list[tuple[_Unit | None, Iterator[NodeId]]] = [(None, iter(wanted))]
        depths: dict[_Unit | None, int] = {}
        while path:
            node = next((node for node in path[-1][1] if node not in self._bits), None)
            if node is None:
                if (done := path.pop()[0]) is not None:
                    self._emit(done)
            elif (unit := packs.get(node, node)) not in depths:
                depths[unit] = len(path)
                path.append((unit, self._needs(unit)))
            else:
                loop, path = [unit for unit, _ in path[depths[unit] :]], path[: depths[unit]]
                smallest = min(
                    (u for u in loop if isinstance(u, Pack)), key=lambda u: len(u.members)
                )
                for member in smallest.members.values():
                    del packs[member]
                for undone in loop:
                    del depths[undone]
                last = path[-1][0]
                path[-1] = last, iter(wanted) if last is None else self._needs(last)

    def _needs(self, unit: _Unit) -> Iterator[NodeId]:
        if isinstance(unit, Pack):
            return (literal >> 1 for lanes in unit.operands for literal in lanes.values())
        return (literal >> 1 for literal in self._packer.inputs[unit])

    def _emit(self, unit: _Unit) -> None:
        steps = self._steps
        if isinstance(unit, Pack):
            inputs = [self._gather(lanes, exact=not unit.op) for lanes in unit.operands]
            value = self._gate(unit.op, inputs)
            self._bits |= {node: (value, position) for position, node in unit.members.items()}
        elif unit in self._loads:
            word, bit = self._loads[unit]
            self._bits[unit] = steps.add("load", word), bit
        elif unit in self._reads:
            memory, port = self._reads[unit]
            first = self.place(
                memory, port.address, self._vector.word(memory, len(memory.start)).first
            )
            for index, node in enumerate(port.data):
                place = steps.add("add", first, steps.constant(index // BITS))
                self._bits[node] = steps.add("fetch", place), index % BITS
        else:
            literals = self._packer.inputs[unit]
            bit = min(self._bits[literal >> 1][1] for literal in literals)
            inputs = [self._gather({bit: literal}) for literal in literals]
            self._bits[unit] = self._gate(self._packer.ops[unit], inputs), bit

    def _gate(self, op: Op | None, inputs: list[Value]) -> Value:
        steps = self._steps
        if op is None:  # an addition carries just where its sum is not the XOR of its terms
            passing, starting, lowest = inputs
            either = steps.add("or", passing, starting)
            total = steps.add("add", steps.add("add", either, starting), lowest)
            return steps.add("xor", total, steps.add("xor", either, starting))
        if op is Op.MUX:
            select, low, high = inputs
            return steps.add("xor", low, steps.add("and", steps.add("xor", low, high), select))
        return steps.add(op.value, *inputs)

    def _gather(self, lanes: Lanes, exact: bool = False) -> Value:
        """A word with these bits. Its others are 0 if it is `exact`, and otherwise anything."""
        steps, counts = self._steps, Counter(literal >> 1 for literal in lanes.values())
        masks: dict[Value, int] = defaultdict(int)
        for position, literal in lanes.items():
            value, bit = self._bits[literal >> 1]
            if counts[literal >> 1] > 1:
                alone = steps.add("and", steps.add("right", value, bit), steps.constant(1))
                value = steps.add("subtract", steps.constant(0), alone)
            else:
                value = steps.add("left" if position > bit else "right", value, abs(position - bit))
            masks[value] |= 1 << position
        word = steps.constant(0)
        for value, mask in masks.items():
            mask = mask if exact or len(masks) > 1 else ONES
            word = steps.add("or", word, steps.add("and", value, steps.constant(mask)))
        inverted = sum((literal & 1) << position for position, literal in lanes.items())
        if not exact and inverted == sum(masks.values()):
            inverted = ONES
        return steps.add("xor", word, steps.constant(inverted))


def _words(bus: Bus) -> list[Bus]:
    return [bus[low : low + BITS] for low in range(0, len(bus), BITS)]
