"""Turn a netlist into straight-line code on 32-bit words, which holds nothing but numbers.

`look` works out the outputs and the next state from the present one, and `tick` then stores that
next state. `native` and `script` spell the same code for the processor and for the page.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lifecircuit.machine.cycles.instructions import Instruction, Instructions, Value, operands
from lifecircuit.machine.cycles.lowering import Lowering
from lifecircuit.machine.cycles.vector import BitField, Vector
from lifecircuit.netlist.nodes import Netlist

# Compilers take more than linear time over a function, and V8 does not optimise a long one.
_LONGEST_FUNCTION = 1500

Function = list[tuple[int, Instruction]]  # each instruction with the number of its result


@dataclass(frozen=True, slots=True)
class Code:
    """It works on an array of `size` words, which begins with the vector."""

    vector: Vector
    outputs: dict[str, BitField]
    size: int
    look: list[Function]  # to be called in turn
    tick: list[Function]

    def field(self, name: str) -> BitField:
        """Of an output, a register, an input or a word such as `ram[16]`."""
        vector = self.vector
        for fields in (self.outputs, vector.inputs, vector.registers):
            if name in fields:
                return fields[name]
        if word := vector.netlist.word_named(name):
            return vector.word(*word)
        raise KeyError(name)


def generate(netlist: Netlist) -> Code:
    vector, look, tick = Vector(netlist), Instructions(), Instructions()
    lowering, size = Lowering(vector, look), vector.size

    def keep(values: Sequence[Value]) -> int:
        nonlocal size
        for value in values:
            look.add("store", size, value)
            size += 1
        return size - len(values)

    for register in netlist.registers:
        kept = keep(lowering.words(register.next))
        for index, word in enumerate(vector.registers[register.name].words):
            tick.add("store", word, tick.add("load", kept + index))
    for memory in netlist.memories:
        field = vector.memories[memory.name]
        for port in memory.writes:
            # A write that does not happen puts the data back where `look` left it.
            data = keep(lowering.words(port.data))
            where = keep([lowering.place(memory, port.address, data, port.enable)])
            for index in range(len(field.words)):
                place = tick.add("add", tick.add("load", where), tick.constant(index))
                tick.add("put", place, tick.add("load", data + index))
    outputs = {
        name: BitField(keep(lowering.words(bus)), len(bus)) for name, bus in netlist.outputs.items()
    }
    cutter = _Cutter(size)
    functions = cutter.cut(look), cutter.cut(tick)
    return Code(vector, outputs, cutter.size, *functions)


class _Cutter:
    """Cuts code into functions, which hand values on through spare words of the array."""

    def __init__(self, size: int):
        self.size = size

    def cut(self, code: Instructions) -> list[Function]:
        needed = list(code.needed())
        functions: list[Function] = []
        homes: dict[int, Function] = {}
        spilt: dict[int, int] = {}
        for first in range(0, len(needed), _LONGEST_FUNCTION):
            piece = needed[first : first + _LONGEST_FUNCTION]
            functions.append(list(self._piece(piece, code, homes, spilt)))
            homes |= dict.fromkeys(piece, functions[-1])
        return functions

    def _piece(
        self,
        piece: list[int],
        code: Instructions,
        homes: dict[int, Function],
        spilt: dict[int, int],
    ) -> Iterator[tuple[int, Instruction]]:
        fetched: set[int] = set()
        for number in piece:
            for value in operands(code[number]):
                if value in homes and value not in fetched:
                    fetched.add(value)
                    if code[value].op == "constant":
                        yield value, code[value]
                        continue
                    if value not in spilt:
                        spilt[value], self.size = self.size, self.size + 1
                        homes[value].append((-1, Instruction("store", (spilt[value], value))))
                    yield value, Instruction("load", (spilt[value],))
            yield number, code[number]
