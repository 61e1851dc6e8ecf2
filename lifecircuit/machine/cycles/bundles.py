"""Find gates that stand side by side in a word, so that one operation can do for them all.

This works back from the words that are stored, as an SLP vectoriser does. It looks only at the
gates themselves, and a poor choice costs time but cannot change the result.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from lifecircuit.netlist.nodes import Bus, Netlist, NodeId, Op

Literal = int  # twice a node, plus 1 if it is inverted
Word = dict[int, Literal]  # by the position in a word
TRUE, FALSE = -1, -2  # as literals of a node that is always 0

_FEWEST = 3  # gates in a bundle
_BUNDLED = (Op.AND, Op.OR, Op.XOR, Op.MUX)


@dataclass(frozen=True, slots=True, eq=False)
class Bundle:
    """Like gates, or with no `op` the carries of an adder.

    The operands of carries are what passes each, what starts one, and the lowest.
    """

    op: Op | None
    members: dict[int, NodeId]
    operands: tuple[Word, ...]


class Bundler:
    def __init__(self, netlist: Netlist):
        self.ops = [node.op for node in netlist.nodes]
        self.literals: list[Literal] = []
        self.inputs: list[list[Literal]] = []
        for number, node in enumerate(netlist.nodes):
            self.inputs.append([self.literals[one] for one in node.inputs])
            own = {Op.ZERO: FALSE, Op.ONE: TRUE}.get(node.op, 2 * number)
            self.literals.append(self.inputs[-1][0] ^ 1 if node.op is Op.NOT else own)
        self.bundles: dict[NodeId, Bundle] = {}

    def word(self, bus: Bus) -> Word:
        return {position: self.literals[node] for position, node in enumerate(bus)}

    def bundle(self, words: Iterable[Bus]) -> None:
        waiting = sorted(map(self.word, words), key=len)
        while waiting:
            bits = waiting.pop()
            for find in (self._carries, self._like_gates):
                for bundle in list(find(self._free(bits))):
                    self.bundles |= dict.fromkeys(bundle.members.values(), bundle)
                    waiting += bundle.operands

    def _free(self, bits: Word) -> Word:
        """The gates that are in no bundle. One that fills several bits is better spread."""
        counts = Counter(literal >> 1 for literal in bits.values())
        return {
            position: literal
            for position, literal in sorted(bits.items())
            if self._op(literal) in _BUNDLED
            and literal >> 1 not in self.bundles
            and counts[literal >> 1] == 1
        }

    def _op(self, literal: Literal) -> Op | None:
        return self.ops[literal >> 1] if literal >= 0 else None

    def _carries(self, bits: Word) -> Iterator[Bundle]:
        runs: dict[int, list[tuple[int, Literal, Literal]]] = {}  # by their highest positions
        for position, literal in bits.items():
            if position - 1 in bits and (terms := self._carry(literal, bits[position - 1])):
                runs[position] = [*runs.pop(position - 1, ()), (position - 1, *terms)]
        for run in runs.values():
            if len(run) >= _FEWEST:
                passing, starting = {n: p for n, p, _ in run}, {n: s for n, _, s in run}
                members = {position + 1: bits[position + 1] >> 1 for position in passing}
                yield Bundle(None, members, (passing, starting, {run[0][0]: bits[run[0][0]]}))

    def _carry(self, literal: Literal, before: Literal) -> tuple[Literal, Literal] | None:
        """`passing` and `starting`, if the literal is `before & passing | starting`."""
        op, inputs = None if literal & 1 else self._op(literal), self.inputs[literal >> 1]
        if op in (Op.AND, Op.OR) and before in inputs:
            other = inputs[inputs[0] == before]
            return (other, FALSE) if op is Op.AND else (TRUE, other)
        for term, other in zip(inputs, reversed(inputs), strict=True) if op is Op.OR else ():
            if not term & 1 and self._op(term) is Op.AND and (found := self._carry(term, before)):
                return found[0], other
        return None

    def _like_gates(self, bits: Word) -> Iterator[Bundle]:
        groups: dict[Op, dict[int, NodeId]] = defaultdict(dict)
        for position, literal in bits.items():
            groups[self.ops[literal >> 1]][position] = literal >> 1
        for op, members in groups.items():
            if len(members) >= _FEWEST:
                rows: list[list[Literal]] = []
                for row in (self.inputs[node] for node in members.values()):
                    if rows and op is not Op.MUX:
                        row = max(
                            row, row[::-1], key=lambda row: sum(map(self._likeness, row, rows[-1]))
                        )
                    rows.append(row)
                columns = zip(*rows, strict=True)
                yield Bundle(
                    op, members, tuple(dict(zip(members, c, strict=True)) for c in columns)
                )

    def _likeness(self, one: Literal, other: Literal) -> int:
        """How well two literals would go in neighbouring bits."""
        if one == other or min(one, other) < 0:
            return 4 * (one == other)
        one, other = one >> 1, other >> 1
        if one in self.bundles or other in self.bundles:
            return 3 * (self.bundles.get(one) is self.bundles.get(other))
        shares = not set(self.inputs[one]).isdisjoint(self.inputs[other])
        return (self.ops[one] is self.ops[other]) * (1 + shares + (one == other + 1))
