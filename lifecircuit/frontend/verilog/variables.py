"""Variables and nets: their start values, their drivers, and the registers that they become."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from math import prod

import pyslang
from pyslang import ast

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.ports import warn_of_open_output
from lifecircuit.frontend.verilog import words
from lifecircuit.frontend.verilog.draft import Bit, Bits, NetlistDraft, X, Z
from lifecircuit.netlist.builder import MAX_MEMORY_BITS, MAX_WIDTH
from lifecircuit.netlist.gates import ONE, ZERO
from lifecircuit.netlist.nodes import Bus, NodeId, Op

MAX_VECTOR_BITS = 1 << 16
_Net = ast.NetType.NetKind
_WIRED = {_Net.WAnd: Op.AND, _Net.TriAnd: Op.AND, _Net.WOr: Op.OR, _Net.TriOr: Op.OR}
_PULLS = {_Net.Tri0: ZERO, _Net.Tri1: ONE, _Net.Supply0: ZERO, _Net.Supply1: ONE}


def dimensions(kind: ast.Type) -> tuple[list[pyslang.ConstantRange], ast.Type]:
    """The ranges of an array, outermost first, and the type of its words."""
    ranges = []
    while kind.isUnpackedArray and kind.hasFixedRange:
        ranges.append(kind.fixedRange)
        kind = kind.arrayElementType
    return ranges, kind


def _has_defaults(kind: ast.Type) -> bool:
    return kind.isUnpackedStruct and any(
        member.initializer is not None or _has_defaults(dimensions(member.type)[1])
        for member in kind.canonicalType
        if isinstance(member, ast.FieldSymbol)
    )


def position(ranges: list[pyslang.ConstantRange], address: int) -> int:
    """Where a word lies among the bits of its array. Addresses count from the lowest indices."""
    result, stride = 0, 1
    for span in reversed(ranges):
        address, step = divmod(address, span.width)
        result += stride * (step if span.isDescending else span.width - 1 - step)
        stride *= span.width
    return result


class Variable:
    """A variable or net, as a row of words. Only an array has more than one."""

    def __init__(self, draft: NetlistDraft, symbol: ast.ValueSymbol, name: str, span: Span) -> None:
        self.draft, self.name, self.span = draft, name, span
        self.ranges, word = dimensions(symbol.type)
        if not (word.isIntegral or (word.isUnpackedStruct and word.isFixedSize)):
            raise LifeCircuitError(
                f"`{name}` is of the type `{symbol.type}`, which has no fixed bits",
                span,
                "use a vector, or make it a parameter",
            )
        if _has_defaults(word):
            hint = "give the whole variable its start value"
            raise LifeCircuitError(f"the type of `{name}` gives a member a default", span, hint)
        self.width, self.count = word.bitstreamWidth, prod(each.width for each in self.ranges)
        most = MAX_MEMORY_BITS if self.width <= MAX_VECTOR_BITS else MAX_VECTOR_BITS
        if self.width * self.count > most:
            raise LifeCircuitError(
                f"`{name}` has {self.width * self.count:,} bits",
                span,
                f"use at most {most:,} bits in one {'array' if most > self.width else 'vector'}",
            )
        self.is_signed: bool = word.isSigned
        self.blank: Bits = (X if word.isFourState else ZERO,) * self.width
        self.net = symbol.netType.netKind if isinstance(symbol, ast.NetSymbol) else None
        self.writers = 0  # the processes that have yet to drive it
        self.is_local = self.is_memory = self.is_output = self.is_inout = False
        self.words: dict[int, VariableWord] = {}  # by position; those that have been used

    def word(self, index: int) -> VariableWord:
        if index not in self.words:
            suffix, rest = "", index
            for span in reversed(self.ranges):
                rest, step = divmod(rest, span.width)
                suffix = f"[{span.right + (step if span.isDescending else -step)}]{suffix}"
            self.words[index] = VariableWord(self, self.name + suffix, self.blank)
        return self.words[index]

    def declare_memory(self) -> None:
        found = [self.words.get(position(self.ranges, address)) for address in range(self.count)]
        starts = [word.start if word else self.blank for word in found]
        if any(X in start for start in starts):
            self.draft.unstarted[self.name] = self.span
        self.draft.span = self.span
        contents = [words.number(self.draft.levels(start)) or 0 for start in starts]
        self.draft.memory(self.name, self.width, contents)
        self.is_memory, self.words = True, {}


@dataclass(eq=False)
class VariableWord:
    variable: Variable
    name: str
    start: Bits
    drivers: dict[int, list[tuple[Bit, Span]]] = field(default_factory=dict)  # by column
    pulls: dict[int, NodeId] = field(default_factory=dict)
    following: dict[int, NodeId] = field(default_factory=dict)  # the next state of each flip-flop
    stand_in: Bits = ()  # wires, if it is read before all its drivers are known
    _handed_out: Bits = ()

    def read(self) -> Bits:
        variable = self.variable
        if not (variable.writers or variable.is_inout):
            return self.driven
        if not self.stand_in:
            self.stand_in = self._floating_wires()
        return self.stand_in

    def drive(self, column: int, bit: Bit, span: Span) -> None:
        assert self.variable.writers
        self.drivers.setdefault(column, []).append((bit, span))

    @cached_property
    def state(self) -> Bus:
        """What its flip-flops hold."""
        return self._wires()

    @cached_property
    def driven(self) -> Bits:
        variable, columns = self.variable, range(self.variable.width)
        bits = [self._resolved(column) for column in columns]
        if variable.is_output:
            warn_of_open_output(self.name, bits.count(None), len(bits), variable.span)
        return tuple(self._undriven(i) if bit is None else bit for i, bit in enumerate(bits))

    def outward(self) -> Bits:
        """What the inside of a module puts on its `inout` port."""
        if not self.variable.writers:
            return self.driven
        self._handed_out = self._floating_wires()
        return self._handed_out

    def connect(self, bits: Bits) -> None:
        """Give the stand-ins their values, now that all drivers are known."""
        self._drive_wires(self.stand_in, bits)
        self._drive_wires(self._handed_out, self.driven)

    def _drive_wires(self, wires: Bits, bits: Bits) -> None:
        draft = self.variable.draft
        for column, (wire, bit) in enumerate(zip(wires, bits, strict=False)):
            draft.span = (
                self.drivers[column][0][1] if column in self.drivers else self.variable.span
            )
            draft.drive(draft.level(wire), draft.level(bit))
            if wire < 0:
                draft.drive(draft.off(wire), draft.off(bit))

    def declare_register(self) -> None:
        draft, span = self.variable.draft, self.variable.span
        for low in range(0, self.variable.width, MAX_WIDTH):
            wires, start = self.state[low : low + MAX_WIDTH], self.start[low : low + MAX_WIDTH]
            part = f"[{low + len(wires) - 1}:{low}]" * (len(wires) < self.variable.width)
            draft.span = span
            state = draft.register(
                self.name + part, len(wires), words.number(draft.levels(start)) or 0
            )
            draft.set_next(
                self.name + part, [self.following.get(*b) for b in enumerate(state, low)]
            )
            for wire, bit in zip(wires, state, strict=True):
                draft.drive(wire, bit)
        if any(self.start[column] == X for column in self.following):
            draft.unstarted[self.variable.name] = span

    def bit_name(self, column: int) -> str:
        return f"{self.name}[{column}]" if self.variable.width > 1 else self.name

    def _wires(self) -> Bus:
        draft = self.variable.draft
        return tuple(draft.wire(self.bit_name(column)) for column in range(self.variable.width))

    def _floating_wires(self) -> Bits:
        draft, wires = self.variable.draft, self._wires()
        return tuple(map(draft.floating, wires, self._wires())) if draft.may_float else wires

    def _resolved(self, column: int) -> Bit | None:
        draft, net, drivers = self.variable.draft, self.variable.net, self.drivers.get(column)
        pull = self.pulls.get(column, _PULLS.get(net))
        if net in (_Net.Supply0, _Net.Supply1) or (pull is not None and not drivers):
            return pull
        if not drivers:
            return None if self.start[column] == X else self.start[column]
        bit = drivers[0][0] if len(drivers) == 1 else self._bus(column, drivers)
        if pull is not None:
            return draft.or_(draft.level(bit), draft.and_(draft.off(bit), pull))
        if bit < X and (len(drivers) > 1 or draft.off(bit) not in draft.floaters):
            draft.floaters[draft.off(bit)] = self.name, self.variable.span, len(drivers) > 1
        return bit

    def _bus(self, column: int, drivers: list[tuple[Bit, Span]]) -> Bit:
        """Several drivers, which must each be able to let go, unless the net is `wand` or `wor`."""
        draft, wired = self.variable.draft, _WIRED.get(self.variable.net)
        levels, offs = ([get(bit) for bit, _ in drivers] for get in (draft.level, draft.off))
        off = draft.reduce(Op.AND, offs)
        if wired is Op.AND:
            all_high = draft.reduce(Op.AND, map(draft.or_, levels, offs))
            return draft.floating(draft.and_(all_high, draft.not_(off)), off)
        value = draft.reduce(Op.OR, levels)
        if wired:
            return draft.floating(value, off)
        spans = list(dict.fromkeys(span for _, span in drivers))[:2]
        error = LifeCircuitError(
            f"`{self.bit_name(column)}` has two drivers", spans, "give it a value in one place only"
        )
        if offs.count(ZERO) > 1 or self.variable.net is None:
            return draft.fault(error)
        wire, ons = draft.wire(self.bit_name(column)), [draft.not_(each) for each in offs]

        def check() -> None:
            able = [
                off for off, on in zip(offs, ons, strict=True) if not draft.never_in_the_end(on)
            ]
            clash = able[1:] and any(map(draft.never_in_the_end, able))
            draft.drive(wire, draft.fault(error) if clash else value)

        draft.last_checks.append(check)
        return draft.floating(wire, off)

    def _undriven(self, column: int) -> Bit:
        variable = self.variable
        if variable.is_inout or variable.is_output:
            return Z if variable.is_inout else ZERO
        if variable.ranges and variable.net is None:
            return X
        message = f"`{self.bit_name(column)}` is read, but nothing drives it"
        return variable.draft.fault(LifeCircuitError(message, variable.span, "give it a value"))
