"""Tests that travel with a design, whatever format they were written in."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from lifecircuit.diagnostics import Span
from lifecircuit.netlist.nodes import Netlist

USUAL_WAIT = 10_000  # cycles, where a test waits and does not say how long

# A formula is a netlist that a test evaluates. Its inputs and memories are named after those
# signals and memories of the design that it reads. Its outputs are:
VALUE = "value"
LEFT, RIGHT = "left", "right"  # only if it is a comparison


@dataclass(frozen=True, slots=True)
class Check:
    """A formula whose value must be 1."""

    text: str
    formula: Netlist


@dataclass(frozen=True, slots=True)
class Setting:
    """A new value for some bits of an input, a register or a word such as `ram[16]`."""

    name: str
    low: int
    width: int
    value: int | Netlist  # or a formula for it


@dataclass(frozen=True, slots=True)
class Printed:
    """The text that the console must print next."""

    text: bytes
    skips: bool = False  # other text may come first


@dataclass(frozen=True, slots=True)
class CaseStep:
    """Set inputs (others keep their values), let them settle, compare, then tick the clock.

    Values are bits: a negative number is its two's complement.
    """

    inputs: Mapping[str, int]
    expected: Mapping[str, int]
    ticks: int = 0
    span: Span | None = None
    checks: tuple[Check, ...] = ()
    until: Check | None = None  # stop ticking as soon as this holds; it must, in the end
    setting: Setting | None = None  # a step that has one does nothing after it
    restart: bool = False  # first go back to the start
    sent: bytes = b""  # typed into the console, with the inputs
    printed: Printed | None = None  # stop ticking as soon as this has come; it must, in the end

    def reads(self) -> Iterator[str]:
        """The names that it looks at, apart from the words that formulas read."""
        yield from self.expected
        for check in (*self.checks, self.until):
            yield from check.formula.inputs if check else ()
        if self.setting:
            yield self.setting.name
            if isinstance(self.setting.value, Netlist):
                yield from self.setting.value.inputs


@dataclass(frozen=True)
class Case:
    """Steps that begin with every input 0 and every register at its start value."""

    name: str
    steps: Sequence[CaseStep]
    span: Span | None = None
    watched: tuple[str, ...] = ()  # signals to record beside the ports, checked or not

    @property
    def expects_anything(self) -> bool:
        return any(s.expected or s.checks or s.until or s.printed for s in self.steps)

    @cached_property
    def reads(self) -> list[str]:
        names = dict.fromkeys(self.watched)
        names.update((name, None) for step in self.steps for name in step.reads())
        return list(names)


@dataclass(frozen=True, slots=True)
class Design:
    """What a front end returns."""

    netlist: Netlist
    tests: tuple[Case, ...] = ()
    unpruned: Netlist | None = field(default=None, compare=False)

    @property
    def observable(self) -> Netlist:
        """The netlist with every named wire, even those that no output depends on."""
        return self.unpruned or self.netlist
