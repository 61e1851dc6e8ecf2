"""Finds the pieces of an and-inverter graph that a library block can compute."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product

from lifecircuit.library.blocks import FUNCTIONS, wirings
from lifecircuit.logic.aig import Aig

Leaves = tuple[int, ...]

_MOST_LEAVES = 3
_MOST_CUTS = 12  # kept for each node


@dataclass(frozen=True, slots=True)
class Match:
    block: str
    inputs: tuple[int, ...]  # literals
    outputs: tuple[int, ...]  # the literals that its outputs give
    covered: frozenset[int]  # the nodes that it replaces


@cache
def _widened(table: int, places: tuple[int, ...], count: int) -> int:
    """A truth table, once its variables have these places among more."""
    return sum(
        (table >> sum((row >> place & 1) << n for n, place in enumerate(places)) & 1) << row
        for row in range(1 << count)
    )


def enumerate_cuts(aig: Aig) -> list[dict[Leaves, int]]:
    """For each node, some small sets of nodes that decide it, with its truth table over them."""
    cuts: list[dict[Leaves, int]] = [{(node,): 0b10} for node in range(aig.size)]
    for node, (left, right) in enumerate(aig.ands, aig.first_and):
        found = {}
        for (a, one), (b, other) in product(cuts[left >> 1].items(), cuts[right >> 1].items()):
            if len(leaves := tuple(sorted({*a, *b}))) <= _MOST_LEAVES and leaves not in found:
                one = _widened(one, tuple(map(leaves.index, a)), len(leaves)) ^ -(left & 1)
                other = _widened(other, tuple(map(leaves.index, b)), len(leaves)) ^ -(right & 1)
                found[leaves] = one & other & (1 << (1 << len(leaves))) - 1
        cuts[node] |= sorted(found.items(), key=lambda cut: (len(cut[0]), cut[0]))[:_MOST_CUTS]
    return cuts


def _candidates(aig: Aig, names: Collection[str]) -> Iterator[tuple[str, Leaves, Leaves]]:
    """Each block with literals for its inputs and outputs, the largest blocks first."""
    literals: dict[Leaves, dict[int, int]] = defaultdict(dict)
    for node, cuts in enumerate(enumerate_cuts(aig)):
        for leaves, table in cuts.items():
            if len(leaves) > 1:
                literals[leaves][table] = 2 * node
                literals[leaves][table ^ (1 << (1 << len(leaves))) - 1] = 2 * node + 1
    for name in (name for name in FUNCTIONS if name in names):
        ways = defaultdict(dict)  # type: dict[int, dict[Leaves, tuple[tuple[int, bool], ...]]]
        for wiring, tables in wirings(FUNCTIONS[name]):
            ways[tables[0]].setdefault(tables, tuple(zip(*wiring, strict=True)))
        for leaves, found in literals.items():
            for first in found if len(leaves) == FUNCTIONS[name].inputs else ():
                for tables, pins in ways.get(first, {}).items():
                    if all(table in found for table in tables):
                        inputs = tuple(2 * leaves[signal] + flip for signal, flip in pins)
                        yield name, inputs, tuple(found[table] for table in tables)


def match_blocks(aig: Aig, names: Collection[str]) -> list[Match]:
    """Pieces that do not overlap, and whose inner nodes and junctions nothing else needs."""
    readers: list[set[int]] = [set() for _ in range(aig.size)]
    sharers: dict[frozenset[int], set[int]] = defaultdict(set)
    operands = [frozenset[int]()] * aig.first_and
    for node, (left, right) in enumerate(aig.ands, aig.first_and):
        operands.append(frozenset((left >> 1, right >> 1)))
        sharers[operands[node]].add(node)
        for operand in operands[node]:
            readers[operand].add(node)
    for literal in aig.outputs:
        readers[literal >> 1].add(-1)
    matches: list[Match] = []
    taken: set[int] = set()
    for name, inputs, outputs in _candidates(aig, names) if names else ():
        leaves, roots = {literal >> 1 for literal in inputs}, {literal >> 1 for literal in outputs}
        cone, edge = set(), roots
        while edge:
            cone |= edge
            edge = set().union(*(operands[node] for node in edge)) - leaves - cone
        if (
            taken.isdisjoint(cone)
            and all((readers[node] <= cone) != (node in roots) for node in cone)
            and all(sharers[operands[node]] <= cone for node in cone)
        ):
            taken |= cone
            matches.append(Match(name, inputs, outputs, frozenset(cone)))
    return matches
