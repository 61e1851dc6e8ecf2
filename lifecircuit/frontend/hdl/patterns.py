"""The patterns of a `match`, and the condition under which each arm is taken."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.limits import Budget
from lifecircuit.frontend.hdl.values import Number, Scalar, count_bits, is_signed, width_of
from lifecircuit.netlist.formats import PLAIN
from lifecircuit.netlist.gates import Gates
from lifecircuit.netlist.nodes import Bus, NodeId, Op
from lifecircuit.netlist.tables import decode

_CONSTANT_BITS = 64  # a constant subject counts as at least this wide, so any pattern suits it


class _Cube(NamedTuple):
    """The numbers whose bits under `care` equal `value`."""

    care: int
    value: int

    def meets(self, other: _Cube) -> bool:
        return not (self.value ^ other.value) & self.care & other.care

    def without(self, other: _Cube) -> Iterator[_Cube]:
        """What is left of this cube, in pieces that do not overlap."""
        if not self.meets(other):
            yield self
            return
        care, value = self
        while free := other.care & ~care:
            bit = 1 << free.bit_length() - 1
            care |= bit
            yield _Cube(care, value | bit & ~other.value)
            value |= bit & other.value


class Arms:
    """The arms of one `match`. The first arm that fits is taken.

    If they name every member of an enum, the last arm also takes the codes that have no name.
    """

    def __init__(
        self,
        arms: Sequence[tree.Patterns],
        subject: Scalar,
        number: Callable[[tree.Expression], Number],
        budget: Budget,
    ) -> None:
        width = max(width_of(subject), _CONSTANT_BITS if isinstance(subject, Number) else 1)
        self._width, self._number, self._signed = width, number, is_signed(subject)
        self._cubes: list[list[_Cube]] = []
        unmatched = [_Cube(0, 0)]
        for patterns in arms:
            self._cubes.append([])
            for pattern in patterns:
                cubes = list(self._read(pattern))
                reached = tree.is_ignored(pattern)
                for cube in cubes:
                    budget.spend(len(unmatched) * (1 + width // 8), pattern.span)
                    reached = reached or any(cube.meets(rest) for rest in unmatched)
                    unmatched = [piece for rest in unmatched for piece in rest.without(cube)]
                if not reached:
                    raise LifeCircuitError(
                        "this pattern can never be taken: earlier ones cover all its values",
                        pattern.span,
                        "remove it, or move it up",
                    )
                self._cubes[-1] += cubes
        form = PLAIN if subject.format.element or isinstance(subject, Number) else subject.format
        left = [cube.value for cube in unmatched]
        if form.names and unmatched:
            budget.spend(len(form.names) * len(unmatched) // 8, arms[0][0].span)
            left = [v for _, v in form.names if any(v & c.care == c.value for c in unmatched)]
            if not left:
                self._cubes[-1] += unmatched
        self.missing = form.text(min(left), width) if left else None

    def taken(self, value: int) -> int | None:
        """The arm for a value that is known."""
        arms = enumerate(self._cubes)
        return next((i for i, cubes in arms if any(value & c.care == c.value for c in cubes)), None)

    def conditions(self, gates: Gates, subject: Bus) -> list[NodeId]:
        """One for each arm; at most one is on."""
        fits: list[NodeId] = []
        conditions = []
        with gates.folding():
            for cubes in self._cubes:
                rivals = [
                    fit
                    for fit, earlier in zip(fits, self._cubes, strict=False)
                    if any(a.meets(b) for a in cubes for b in earlier)
                ]
                fits.append(gates.reduce(Op.OR, (_fits(gates, subject, cube) for cube in cubes)))
                conditions.append(gates.and_(fits[-1], gates.not_(gates.reduce(Op.OR, rivals))))
        return conditions

    def _read(self, pattern: tree.Expression | tree.Range | tree.Wildcard) -> Iterator[_Cube]:
        every = (1 << self._width) - 1
        if tree.is_ignored(pattern):
            yield _Cube(0, 0)
        elif isinstance(pattern, tree.Wildcard):
            value = int(pattern.digits.replace("x", "0"), 2)
            highest = int(pattern.digits.replace("x", "1"), 2)
            self._check(value, highest, pattern.span, sized=True)
            yield _Cube(every & ~(highest ^ value), value)
        elif isinstance(pattern, tree.Range):
            start, stop = self._number(pattern.start).value, self._number(pattern.stop).value
            self._check(start, stop - 1, pattern.span, sized=False)
            while start < stop:
                size = min(start & -start or every + 1, 1 << (stop - start).bit_length() - 1)
                yield _Cube(every & -size, start & every)
                start += size
        else:
            number = self._number(pattern)
            self._check(number.value, number.value, pattern.span, bool(number.width))
            yield _Cube(every, number.value & every)

    def _check(self, lowest: int, highest: int, span: Span, sized: bool) -> None:
        """A negative pattern is two's complement, as it is beside `==`."""
        half = 1 << self._width - 1
        stop = half if self._signed and not sized else 2 * half
        if not -half <= lowest <= highest < stop:
            raise LifeCircuitError(
                f"this pattern does not suit a value that is {count_bits(self._width)} wide",
                span,
                f"stay within {-half * self._signed} to {stop - 1}; `a..b` runs from a to b - 1",
            )


def _fits(gates: Gates, subject: Bus, cube: _Cube) -> NodeId:
    cared = [bit for bit in range(len(subject)) if cube.care >> bit & 1]
    value = sum((cube.value >> bit & 1) << position for position, bit in enumerate(cared))
    return decode(gates, tuple(subject[bit] for bit in cared), value)
