"""Golly's macrocell format: a quadtree, one square to a line."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.life.formats.text import (
    BOUNDARY_STATE,
    Rule,
    TextFile,
    check_on_grid,
    comment_lines,
    comment_text,
    is_rule_line,
    parse_generation,
    parse_rule,
    rule_name,
)
from lifecircuit.life.limits import MAX_TREE_LEVEL, MAX_TREE_NODES
from lifecircuit.life.pattern import Pattern
from lifecircuit.life.quadtree import LEAF_LEVEL, Quadtree
from lifecircuit.life.torus import Torus

_ROW_TEXT = [
    f"{bits:08b}"[::-1].rstrip("0").replace("0", ".").replace("1", "*") + "$" for bits in range(256)
]
_ROW_BITS = {
    text[:-1].ljust(width, "."): bits for bits, text in enumerate(_ROW_TEXT) for width in range(9)
}
_BRANCH = re.compile(r"\s+".join([r"([0-9]{1,9})"] * 5))


class _Fault(Exception):
    """What is wrong with one line of squares."""


class _TreeReader:
    """Numbers the squares level by level, as `Quadtree` wants them.

    A square up to 8 x 8 is known by its bits, and a larger one by its row in its level's table.
    """

    def __init__(self) -> None:
        self.squares: list[tuple[int, int]] = [(0, 0)]  # level and value, by number in the file
        self.leaves: dict[int, int] = {0: 0}
        self.tables: dict[int, list[list[int]]] = {}

    def add_leaf(self, line: str) -> None:
        rows = line.removesuffix("$").split("$")
        if len(rows) > 8 or not all(row in _ROW_BITS for row in rows):
            raise _Fault("a leaf must be at most 8 rows of 8 cells, drawn with . and * and $")
        self.squares.append(
            (LEAF_LEVEL, int.from_bytes(map(_ROW_BITS.__getitem__, rows), "little"))
        )

    def add_branch(self, line: str, rule: Rule) -> None:
        found = _BRANCH.fullmatch(line)
        if found is None:
            raise _Fault("a square must be five numbers: its level and its four quarters")
        level, *numbers = map(int, found.groups())
        if not 1 <= level <= MAX_TREE_LEVEL:
            raise _Fault(f"a square's level must be from 1 to {MAX_TREE_LEVEL}")
        if level > 1:
            quarters = [self._quarter(number, level) for number in numbers]
        elif max(numbers) < rule.states and BOUNDARY_STATE not in numbers:
            quarters = [state & 1 for state in numbers]
        else:
            raise _Fault(f"{max(numbers)} is not a cell state of Conway's Life")
        self.squares.append((level, self._join(level, quarters)))

    def _quarter(self, number: int, level: int) -> int:
        if number >= len(self.squares):
            raise _Fault(f"square {number} is used before it is defined")
        its_level, value = self.squares[number]
        if number and its_level != level - 1:
            raise _Fault(f"square {number} has the wrong size for a quarter of this one")
        return value

    def _join(self, level: int, quarters: list[int]) -> int:
        if level <= LEAF_LEVEL:
            half = 1 << (level - 1)
            nw, ne, sw, se = quarters
            return nw | ne << half | sw << 8 * half | se << 9 * half
        if not any(quarters):
            return 0
        if level == LEAF_LEVEL + 1:
            quarters = [self.leaves.setdefault(bits, len(self.leaves)) for bits in quarters]
        table = self.tables.setdefault(level, [[0, 0, 0, 0]])
        table.append(quarters)
        return len(table) - 1

    def lacks_root(self) -> bool:
        """In a whole file the last square is the largest, and the only one of its size."""
        *others, (last, _) = self.squares
        return any(level >= last for level, _ in others)

    def tree(self) -> Quadtree:
        level, root = self.squares[-1]
        if not root:
            return Quadtree(np.zeros(1, dtype=np.uint64), (np.zeros((1, 4), dtype=np.int64),))
        if level <= LEAF_LEVEL:
            half = 1 << (level - 1)
            cells = [(bit % 8 - half, bit // 8 + 1 - half) for bit in range(64) if root >> bit & 1]
            return Quadtree.from_pattern(Pattern(np.array(cells, dtype=np.int64)))
        tables = (self.tables[k] for k in range(LEAF_LEVEL + 1, level + 1))
        return Quadtree(
            np.array(list(self.leaves), dtype=np.uint64),
            tuple(np.array(table, dtype=np.int64) for table in tables),
        )


def parse(source: TextFile) -> Pattern | Quadtree:
    """Read a tree; on a torus, list its cells."""
    if source.text.count("\n") > MAX_TREE_NODES:
        raise LifeCircuitError(
            f"the file has more than {MAX_TREE_NODES:,} lines",
            Span(source.name),
            "use a smaller pattern",
        )
    reader, rule, generation, comments = _TreeReader(), Rule(), 0, []
    for offset, line in source.lines():
        try:
            if line[0] in ".*$":
                reader.add_leaf(line)
            elif line[0] != "#":
                if len(reader.squares) > 1 or not line.startswith("[M2]"):
                    reader.add_branch(line, rule)
            elif is_rule_line(line, "#R"):
                rule = parse_rule(line[2:], source.span(offset))
            elif re.match(r"#G(?![a-z])", line):
                generation = parse_generation(line[2:], source.span(offset))
            elif line.startswith("#FRAME"):
                raise _Fault("this is a timeline of several patterns")
            else:
                comments.append(comment_text(line))
        except _Fault as fault:
            raise LifeCircuitError(
                str(fault), source.span(offset), "save the pattern from Golly again"
            ) from None
    if reader.lacks_root():
        raise LifeCircuitError(
            "the file is cut short: its last square does not hold the others",
            Span(source.name),
            "check that it was copied whole",
        )
    tree = replace(reader.tree(), generation=generation, comments=tuple(comments))
    if rule.torus is None:
        return tree
    pattern = replace(tree.to_pattern(), torus=rule.torus)
    check_on_grid(pattern.cells, rule.torus, Span(source.name))
    return pattern


def encode(tree: Quadtree, torus: Torus | None = None) -> str:
    lines = ["[M2] (lifecircuit)", f"#R {rule_name(torus)}"]
    if tree.generation:
        lines.append(f"#G {tree.generation}")
    lines += comment_lines("#C ", tree.comments)
    for rows in tree.leaves[1:].astype("<u8").view(np.uint8).reshape(-1, 8).tolist():
        lines.append("".join([_ROW_TEXT[row] for row in rows]).rstrip("$") + "$")
    earlier, previous = 0, len(tree.leaves) - 1  # squares before the level below, and in it
    for level, table in enumerate(tree.branches, LEAF_LEVEL + 1):
        numbers = np.where(table[1:], table[1:] + earlier, 0).tolist()
        lines += [f"{level} {nw} {ne} {sw} {se}" for nw, ne, sw, se in numbers]
        earlier, previous = earlier + previous, len(numbers)
    return "\n".join(lines) + "\n"
