"""Memories of the source, whatever they hold: a cycle can tell only the words that it addresses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice

from lifecircuit.logic.aig import FALSE, TRUE, Aig
from lifecircuit.netlist.nodes import Memory
from lifecircuit.prove.equivalence import Functions

Address = tuple[int, ...]


class Words:
    """Each port's word is made of new variables, unless an earlier port has the same address."""

    def __init__(self, functions: Functions, memory: Memory, variables: Iterator[int]):
        self.memory, self._functions, self._variables = memory, functions, variables
        self.bits = (len(memory.start) - 1).bit_length()
        self.known: dict[Address, list[int]] = {}  # by the lowest `bits` of the address
        # The write port, of which a ROM has one that is never enabled.
        self.enable, self.address = FALSE, (FALSE,) * self.bits
        self.data = [FALSE] * memory.width

    def low(self, address: Sequence[int]) -> Address:
        return (*address, *[FALSE] * self.bits)[: self.bits]

    def exists(self, address: Sequence[int]) -> int:
        functions, below = self._functions, FALSE
        for bit, literal in enumerate(address):
            join = functions.either if len(self.memory.start) >> bit & 1 else functions.both
            below = join(literal ^ 1, below)
        return TRUE if len(self.memory.start) >> len(address) else below

    def at(self, address: Address) -> list[int]:
        """What the loops hold, which past the last word may be anything."""
        if address not in self.known:
            word = list(islice(self._variables, self.memory.width))
            for other, theirs in self.known.items():
                same = equal(self._functions, address, other)
                word = [
                    self._functions.choose(same, a, b) for a, b in zip(word, theirs, strict=True)
                ]
            self.known[address] = word
        return self.known[address]

    def read(self, address: Sequence[int]) -> list[int]:
        exists = self.exists(address)
        return [self._functions.both(exists, bit) for bit in self.at(self.low(address))]


def equal(functions: Functions, one: Sequence[int], other: Sequence[int]) -> int:
    differences = (functions.differ(a, b) for a, b in zip(one, other, strict=True))
    return reduce(functions.either, differences, FALSE) ^ 1


def evaluate(functions: Functions, aig: Aig, bits: list[int], memories: list[Words]) -> list[int]:
    """The outputs of a netlist's graph, given its inputs and registers. Sets the write ports."""
    if not memories:
        literals = functions.include(aig, bits)
        return [literals[output] for output in aig.outputs]
    nodes = dict(enumerate([FALSE, *bits]))
    pins = sum(len(port.address) for words in memories for port in words.memory.reads)
    pins += sum(1 + len(p.address) + len(p.data) for w in memories for p in w.memory.writes)
    outputs = iter(aig.outputs[len(aig.outputs) - pins :])
    reads: dict[int, tuple[Words, list[int], int]] = {}
    writes: dict[Words, list[list[int]]] = {}
    for words in memories:
        for port in words.memory.reads:
            first, address = len(nodes) + len(reads), list(islice(outputs, len(port.address)))
            reads |= dict.fromkeys(range(first, first + len(port.data)), (words, address, first))
        for write in words.memory.writes:
            sizes = 1, len(write.address), len(write.data)
            writes[words] = [list(islice(outputs, size)) for size in sizes]

    def value(literal: int) -> int:
        if literal >> 1 not in nodes:  # a read, whose address comes before all that use it
            words, address, first = reads[literal >> 1]
            nodes.update(enumerate(words.read(list(map(value, address))), first))
        return nodes[literal >> 1] ^ literal & 1

    for node, (left, right) in enumerate(aig.ands, aig.first_and):
        nodes[node] = functions.both(value(left), value(right))
    for node in reads:
        value(2 * node)
    for words, ((enable,), address, data) in writes.items():
        address = list(map(value, address))
        words.enable = functions.both(value(enable), words.exists(address))
        words.address, words.data = words.low(address), list(map(value, data))
    return [value(output) for output in aig.outputs]
