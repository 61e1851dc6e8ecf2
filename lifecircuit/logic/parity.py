"""Trees of XORs in an and-inverter graph. A SAT solver cannot match two that differ in order."""

from __future__ import annotations

from lifecircuit.logic.aig import Aig


class Parities:
    def __init__(self, aig: Aig):
        self._aig = aig
        self._terms: dict[int, frozenset[int]] = {}

    def terms(self, root: int) -> frozenset[int]:
        """The nodes whose parity a node is, or is the inverse of. None of them is an XOR."""
        terms, waiting = self._terms, [root]
        while waiting:
            node = waiting.pop()
            if node in terms:
                continue
            if not (sides := self._sides(node)):
                terms[node] = frozenset([node])
            elif missing := [side for side in sides if side not in terms]:
                waiting += node, *missing
            else:
                terms[node] = terms[sides[0]] ^ terms[sides[1]]
        return terms[root]

    def _sides(self, node: int) -> tuple[int, int] | None:
        """The nodes of x and y, if this one is `~(x & y) & ~(~x & ~y)`."""
        ands, first = self._aig.ands, self._aig.first_and
        halves = ands[node - first] if node >= first else ()
        if halves and all(half & 1 and half >> 1 >= first for half in halves):
            (x, y), other = (ands[(half >> 1) - first] for half in halves)
            if other == (x ^ 1, y ^ 1):
                return x >> 1, y >> 1
        return None
