"""From one-bit gates to operations on words."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from lifecircuit.machine.cycles.bundles import FALSE, Bundle, Bundler, Literal, Word
from lifecircuit.machine.cycles.instructions import Instructions, Value
from lifecircuit.machine.cycles.vector import BITS, ONES, Vector
from lifecircuit.netlist.nodes import Bus, Memory, NodeId, Op

_ADDRESS_BITS = 31

_Unit = NodeId | Bundle  # what one operation makes


class Lowering:
    """Makes nodes as they are needed. Each is one bit of a value, whose others may be anything."""

    def __init__(self, vector: Vector, code: Instructions):
        self._vector, self._code, netlist = vector, code, vector.netlist
        self._bundler = bundler = Bundler(netlist)
        buses = [*netlist.outputs.values(), *(register.next for register in netlist.registers)]
        for memory in netlist.memories:
            buses += (port.address for port in memory.reads)
            buses += (bus for port in memory.writes for bus in (port.address, port.data))
        bundler.bundle(word for bus in buses for word in _words(bus))
        self._bits: dict[NodeId, tuple[Value, int]] = {FALSE >> 1: (code.constant(0), 0)}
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
        self._make(self._bundler.word(bus).values())
        return [self._gather(self._bundler.word(word), exact=True) for word in _words(bus)]

    def place(
        self, memory: Memory, address: Bus, otherwise: int, enable: NodeId | None = None
    ) -> Value:
        """Where the addressed word starts in the array, if it exists and `enable` is on."""
        code, field = self._code, self._vector.memories[memory.name]
        low = (self.words(address[:_ADDRESS_BITS]) or [code.constant(0)])[0]
        valid = code.constant(1)
        if len(memory.start) < 1 << len(address):
            valid = code.add("below", low, code.constant(len(memory.start)))
        for high in self.words(address[_ADDRESS_BITS:]):
            valid = code.add("and", valid, code.add("below", high, code.constant(1)))
        if enable is not None:
            valid = code.add("and", valid, *self.words((enable,)))
        offset = code.add("multiply", low, code.constant(len(field.words)))
        place = code.add("add", offset, code.constant(field.first - otherwise))
        chosen = code.add("and", place, code.add("subtract", code.constant(0), valid))
        return code.add("add", chosen, code.constant(otherwise))

    def _make(self, literals: Iterable[Literal]) -> None:
        """Depth first. A bundle that turns out to depend on itself is taken apart."""
        wanted, bundles = [literal >> 1 for literal in literals], self._bundler.bundles
        path: list[tuple[_Unit | None, Iterator[NodeId]]] = [(None, iter(wanted))]
        depths: dict[_Unit | None, int] = {}
        while path:
            node = next((node for node in path[-1][1] if node not in self._bits), None)
            if node is None:
                if (done := path.pop()[0]) is not None:
                    self._emit(done)
            elif (unit := bundles.get(node, node)) not in depths:
                depths[unit] = len(path)
                path.append((unit, self._needs(unit)))
            else:
                loop, path = [unit for unit, _ in path[depths[unit] :]], path[: depths[unit]]
                smallest = min(
                    (u for u in loop if isinstance(u, Bundle)), key=lambda u: len(u.members)
                )
                for member in smallest.members.values():
                    del bundles[member]
                for undone in loop:
                    del depths[undone]
                last = path[-1][0]
                path[-1] = last, iter(wanted) if last is None else self._needs(last)

    def _needs(self, unit: _Unit) -> Iterator[NodeId]:
        if isinstance(unit, Bundle):
            return (literal >> 1 for bits in unit.operands for literal in bits.values())
        return (literal >> 1 for literal in self._bundler.inputs[unit])

    def _emit(self, unit: _Unit) -> None:
        code = self._code
        if isinstance(unit, Bundle):
            inputs = [self._gather(bits, exact=not unit.op) for bits in unit.operands]
            value = self._gate(unit.op, inputs)
            self._bits |= {node: (value, position) for position, node in unit.members.items()}
        elif unit in self._loads:
            word, bit = self._loads[unit]
            self._bits[unit] = code.add("load", word), bit
        elif unit in self._reads:
            memory, port = self._reads[unit]
            first = self.place(
                memory, port.address, self._vector.word(memory, len(memory.start)).first
            )
            for index, node in enumerate(port.data):
                place = code.add("add", first, code.constant(index // BITS))
                self._bits[node] = code.add("fetch", place), index % BITS
        else:
            literals = self._bundler.inputs[unit]
            bit = min(self._bits[literal >> 1][1] for literal in literals)
            inputs = [self._gather({bit: literal}) for literal in literals]
            self._bits[unit] = self._gate(self._bundler.ops[unit], inputs), bit

    def _gate(self, op: Op | None, inputs: list[Value]) -> Value:
        code = self._code
        if op is None:  # an addition carries just where its sum is not the XOR of its terms
            passing, starting, lowest = inputs
            either = code.add("or", passing, starting)
            total = code.add("add", code.add("add", either, starting), lowest)
            return code.add("xor", total, code.add("xor", either, starting))
        if op is Op.MUX:
            select, low, high = inputs
            return code.add("xor", low, code.add("and", code.add("xor", low, high), select))
        return code.add(op.value, *inputs)

    def _gather(self, bits: Word, exact: bool = False) -> Value:
        """A word with these bits. Its others are 0 if it is `exact`, and otherwise anything."""
        code, counts = self._code, Counter(literal >> 1 for literal in bits.values())
        masks: dict[Value, int] = defaultdict(int)
        for position, literal in bits.items():
            value, bit = self._bits[literal >> 1]
            if counts[literal >> 1] > 1:
                alone = code.add("and", code.add("right", value, bit), code.constant(1))
                value = code.add("subtract", code.constant(0), alone)
            else:
                value = code.add("left" if position > bit else "right", value, abs(position - bit))
            masks[value] |= 1 << position
        word = code.constant(0)
        for value, mask in masks.items():
            mask = mask if exact or len(masks) > 1 else ONES
            word = code.add("or", word, code.add("and", value, code.constant(mask)))
        inverted = sum((literal & 1) << position for position, literal in bits.items())
        if not exact and inverted == sum(masks.values()):
            inverted = ONES
        return code.add("xor", word, code.constant(inverted))


def _words(bus: Bus) -> list[Bus]:
    return [bus[low : low + BITS] for low in range(0, len(bus), BITS)]
