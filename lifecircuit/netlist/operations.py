"""The arithmetic that gates came from, which cannot be told from the gates afterwards.

These are hints for the mapper. They keep no gate alive, are not stored, and no checker reads them.
A *literal* is 2 * node + negated, and its node is never a NOT. A result that is gone is None.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

Literal = int
Literals = tuple[Literal | None, ...]
Renaming = Callable[[Literals], Literals]


def _operand(literals: Literals, new: Renaming) -> Literals:
    """No result that is left reads a node that is gone, so that may as well be 0."""
    pairs = zip(literals, new(literals), strict=True)
    return tuple((old or 0) & 1 if now is None else now for old, now in pairs)


@dataclass(frozen=True, slots=True)
class Sum:
    """A ripple adder, or only its carries. `carries[i]` goes into bit i; the last comes out."""

    a: Literals
    b: Literals
    carries: Literals
    total: Literals

    def renamed(self, new: Renaming) -> Sum:
        carries = _operand(self.carries[:1], new) + new(self.carries[1:])
        return Sum(_operand(self.a, new), _operand(self.b, new), carries, new(self.total))

    @property
    def results(self) -> Literals:
        return self.total + self.carries[1:]


@dataclass(frozen=True, slots=True)
class Product:
    """The low bits of `a * b`. The `rows` add it up, one for each bit of `b` after the first."""

    a: Literals
    b: Literals
    results: Literals
    rows: tuple[Sum, ...]

    def renamed(self, new: Renaming) -> Product:
        rows = tuple(row.renamed(new) for row in self.rows)
        return Product(_operand(self.a, new), _operand(self.b, new), new(self.results), rows)


@dataclass(frozen=True, slots=True)
class Reduction:
    """Whether all the bits are on or, for a `parity`, an odd number of them."""

    bits: Literals
    results: Literals  # just one
    parity: bool

    def renamed(self, new: Renaming) -> Reduction:
        return Reduction(_operand(self.bits, new), new(self.results), self.parity)


Operation = Sum | Product | Reduction


@dataclass(frozen=True, slots=True)
class SerialParts:
    """What the mapper put on one lane, for reports."""

    frame: int  # in slots
    registers: tuple[str, ...]
    operations: tuple[tuple[str, int], ...]  # how many of each kind
    packed: int  # bits
    unpacked: int
    parallel_gates: int  # before optimisation

    def __str__(self) -> str:
        kinds = [f"{count:,} x {kind}" for kind, count in self.operations]
        return (
            f"serial, in frames of {self.frame} slots: {', '.join(kinds)}. Bits packed: "
            f"{self.packed:,}, unpacked: {self.unpacked:,}. Parallel gates: {self.parallel_gates:,}"
        )
