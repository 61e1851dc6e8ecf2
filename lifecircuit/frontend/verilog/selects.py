"""Reading and writing parts of things: bits, slices, members and the words of arrays.

A read outside the declared range gives 0, and a write there does nothing.
"""

from __future__ import annotations

from abc import abstractmethod
from itertools import chain
from typing import TypeAlias

import pyslang
from pyslang import ast

from lifecircuit.frontend.verilog import words
from lifecircuit.frontend.verilog.draft import Bits, X
from lifecircuit.frontend.verilog.expressions import Expressions
from lifecircuit.frontend.verilog.uses import symbol_of, word_access
from lifecircuit.frontend.verilog.variables import Variable, VariableWord
from lifecircuit.netlist import tables
from lifecircuit.netlist.gates import ONE, ZERO, Gates, extend
from lifecircuit.netlist.masks import MaskedWrite
from lifecircuit.netlist.nodes import Bus, NodeId, Op

_Select: TypeAlias = ast.ElementSelectExpression | ast.RangeSelectExpression


class Selects(Expressions):
    @abstractmethod
    def variable(self, symbol: ast.ValueSymbol) -> Variable: ...

    @abstractmethod
    def load(self, word: VariableWord, offset: int, width: int) -> Bits: ...

    @abstractmethod
    def store(
        self, word: VariableWord, offset: int, bits: Bits, mask: Bus, later: bool
    ) -> None: ...

    @abstractmethod
    def load_memory(self, memory: Variable, address: Bus) -> Bus: ...

    @abstractmethod
    def store_memory(self, memory: Variable, write: MaskedWrite, later: bool) -> None: ...

    def part(self, expression: ast.Expression, offset: int, width: int) -> Bits:
        match expression:
            case ast.ValueExpressionBase():
                symbol = symbol_of(expression)
                if isinstance(symbol, ast.VariableSymbol | ast.NetSymbol):
                    return self.read(self.variable(symbol), offset, width)
                return self._parameter(expression)[offset : offset + width]
            case ast.MemberAccessExpression():
                return self.part(expression.value, offset + self._member(expression), width)
            case ast.ElementSelectExpression() | ast.RangeSelectExpression():
                if found := self._memory_word(expression):
                    return self.load_memory(*found)[offset : offset + width]
                return self._read_select(expression, offset, width)
        return self.value(expression, offset + width)[offset:]

    def read(self, variable: Variable, offset: int, width: int) -> Bits:
        if variable.count == 1:
            return self.load(variable.word(0), offset, width)
        pieces = _pieces(variable, offset, width)
        return tuple(chain.from_iterable(self.load(*piece) for piece in pieces))

    def write(
        self, variable: Variable, offset: int, bits: Bits, mask: Bus = (), later: bool = False
    ) -> None:
        done, mask = 0, mask or (ONE,) * len(bits)
        for word, low, size in _pieces(variable, offset, len(bits)):
            self.store(word, low, bits[done : done + size], mask[done : done + size], later)
            done += size

    def assign(self, target: ast.Expression, bits: Bits, later: bool = False) -> None:
        self.assign_part(target, 0, bits, (ONE,) * len(bits), later)

    def assign_part(
        self, target: ast.Expression, offset: int, bits: Bits, mask: Bus, later: bool
    ) -> None:
        match target:
            case ast.ValueExpressionBase():
                self.draft.span = self.span(target)
                self.write(self.variable(symbol_of(target)), offset, bits, mask, later)
            case ast.MemberAccessExpression():
                self.assign_part(target.value, offset + self._member(target), bits, mask, later)
            case ast.ElementSelectExpression() | ast.RangeSelectExpression():
                if not (found := self._memory_word(target)):
                    return self._write_select(target, offset, bits, mask, later)
                memory, address = found
                data, mask = (
                    extend((ZERO,) * offset + row, memory.width)
                    for row in (self.draft.levels(bits), mask)
                )
                self.store_memory(memory, MaskedWrite(ONE, address, data, mask), later)
            case ast.ConcatenationExpression():
                end = target.type.bitstreamWidth - offset
                for operand in target.operands:
                    start = end - operand.type.bitstreamWidth
                    kept = slice(max(start, 0), max(end, 0))
                    if bits[kept]:
                        self.assign_part(operand, kept.start - start, bits[kept], mask[kept], later)
                    end = start
            case _:
                raise self.refusal("an assignment to this", target)

    def _parameter(self, name: ast.ValueExpressionBase) -> Bits:
        """Tables are read a word at a time, so their bits are kept."""
        if not name.type.isAggregate:
            value = getattr(name.symbol, "value", None)
            return self.bits_of(self.evaluate(name) if value is None else value.value, name)
        if name.symbol not in self.design.tables:
            self.design.tables[name.symbol] = self.bits_of(self.evaluate(name), name)
        return self.design.tables[name.symbol]

    def _member(self, access: ast.MemberAccessExpression) -> int:
        whole, member = access.value.type, access.member
        if whole.isIntegral and not whole.isTaggedUnion:
            return int(member.bitOffset)
        if not whole.isUnpackedStruct:
            raise self.refusal(f"a member of `{whole}`", access)
        return int(whole.bitstreamWidth - member.bitOffset - member.type.bitstreamWidth)

    def _extent(self, select: _Select) -> tuple[pyslang.ConstantRange, int, int, Bus]:
        """The range that is picked from, the bits in an element, and how many elements are picked.

        Last comes, as a signed number, how far the highest of those lies above the range's lowest.
        """
        whole = select.value.type
        if not whole.hasFixedRange:
            raise self.refusal(f"a part of a `{whole}`", select)
        bounds = whole.fixedRange
        stride = whole.bitstreamWidth // bounds.width
        count = select.type.bitstreamWidth // stride
        if isinstance(select, ast.ElementSelectExpression):
            index, rise = select.selector, 0
        elif select.selectionKind == ast.RangeSelectionKind.Simple:
            index, rise = select.left, 0 if bounds.isDescending else count - 1
        else:
            up = select.selectionKind == ast.RangeSelectionKind.IndexedUp
            index, rise = select.left, count - 1 if up else 0
        distance = self._distance(index, bounds.lower - rise, bounds.width + count)
        self.draft.span = self.span(select)
        return bounds, stride, count, distance

    def _distance(self, index: ast.Expression, origin: int, reach: int) -> Bus:
        """`index - origin`, with so many bits that a negative result, unsigned, is past `reach`."""
        bits, signed = self.value(index), index.type.isSigned
        if X in bits:
            return words.constant(-1, reach.bit_length() + 1)
        bits = self.draft.levels(bits)
        if (value := words.number(bits, signed)) is not None:
            return words.constant(min(max(value - origin, -1), reach), reach.bit_length() + 1)
        size = max(len(bits), origin.bit_length(), reach.bit_length()) + 2
        bits = words.resized(bits, size, signed)
        distance = words.trimmed(words.add(self.draft, bits, words.constant(-origin, size)), True)
        return words.resized(distance, max(len(distance), reach.bit_length() + 1), True)

    def _read_select(self, select: _Select, offset: int, width: int) -> Bits:
        draft, inner = self.draft, select.value
        bounds, stride, count, distance = self._extent(select)
        total = bounds.width * stride
        if (steps := words.number(distance, True)) is not None:
            start = offset + stride * _lowest(bounds, count, steps)
            low, high = max(start, 0), min(start + width, total)
            blank = (X if select.type.isFourState else ZERO,)
            if low >= high:
                return blank * width
            inside = self.part(inner, low, high - low)
            return blank * (low - start) + inside + blank * (start + width - high)
        bits = draft.levels(self.part(inner, 0, total))
        distance, draft.span = words.trimmed(distance), self.span(select)
        if count > 1:
            spread = (ZERO,) * (count - 1) * stride + _rising(bounds, bits, stride)
            amount = _scaled(draft, distance, stride)
            picked = extend(words.shift(draft, spread, amount, left=False), count * stride)
            return _rising(bounds, picked, stride)[offset : offset + width]
        bits = _rising(bounds, bits, stride)
        if words.number(bits) is not None:
            table = [words.number(bits[i : i + width]) or 0 for i in range(offset, total, stride)]
            return tables.look_up(draft, distance, table, width)
        columns = range(offset, offset + width)
        return tuple(tables.select(draft, distance, bits[column::stride]) for column in columns)

    def _write_select(
        self, select: _Select, offset: int, bits: Bits, mask: Bus, later: bool
    ) -> None:
        draft, inner = self.draft, select.value
        bounds, stride, count, distance = self._extent(select)
        total = bounds.width * stride
        if (steps := words.number(distance, True)) is not None:
            start = offset + stride * _lowest(bounds, count, steps)
            kept = slice(max(-start, 0), max(total - start, 0))
            if bits[kept]:
                self.assign_part(inner, max(start, 0), bits[kept], mask[kept], later)
            return
        distance = words.trimmed(distance)
        bits, mask = (
            _rising(bounds, extend((ZERO,) * offset + row, count * stride), stride)
            for row in (bits, mask)
        )
        if count == 1:
            lines = [tables.decode(draft, distance, step) for step in range(bounds.width)]
            bits = bits * bounds.width
            mask = tuple(draft.and_(line, bit) for line in lines for bit in mask)
        else:
            below, amount = (count - 1) * stride, _scaled(draft, distance, stride)
            bits, mask = (
                words.shift(draft, extend(row, below + total), amount, left=True)[below:]
                for row in (draft.levels(bits), mask)
            )
        bits, mask = (_rising(bounds, row, stride) for row in (bits, mask))
        self.assign_part(inner, 0, bits, mask, later)

    def _memory_word(self, select: _Select) -> tuple[Variable, Bus] | None:
        """A memory and an address. An index outside its range gives an address past the end."""
        access = word_access(select)
        memory = self.design.variables.get(access[0]) if access else None
        if not (access and memory and memory.is_memory):
            return None
        draft = self.draft
        steps = [
            self._distance(index, bounds.lower, bounds.width)
            for index, bounds in zip(access[1], memory.ranges, strict=True)
        ]
        draft.span = self.span(select)
        if len(steps) == 1:
            return memory, words.trimmed(steps[0])
        size = memory.count.bit_length()
        address: Bus = (ZERO,) * size
        outside: list[NodeId] = []
        for step, bounds in zip(steps, memory.ranges, strict=True):
            last = words.constant(bounds.width - 1, len(step))
            outside.append(words.less(draft, last, step, False))
            address = words.multiply(draft, address, words.constant(bounds.width, size))
            address = words.add(
                draft, address, extend(step[: (bounds.width - 1).bit_length()], size)
            )
        return memory, words.trimmed((*address, draft.reduce(Op.OR, outside)))


def _scaled(gates: Gates, distance: Bus, stride: int) -> Bus:
    size = len(distance) + stride.bit_length()
    return words.multiply(gates, extend(distance, size), words.constant(stride, size))


def _lowest(bounds: pyslang.ConstantRange, count: int, distance: int) -> int:
    """How many elements lie to the right of those picked."""
    return distance - count + 1 if bounds.isDescending else int(bounds.width) - 1 - distance


def _rising(bounds: pyslang.ConstantRange, bits: Bits, stride: int) -> Bits:
    """Elements in the order of their indices, or back again."""
    if bounds.isDescending:
        return bits
    starts = reversed(range(0, len(bits), stride))
    return tuple(chain.from_iterable(bits[low : low + stride] for low in starts))


def _pieces(variable: Variable, offset: int, width: int) -> list[tuple[VariableWord, int, int]]:
    """The words that some bits of a variable lie in, each with an offset and a width."""
    size, end = variable.width, offset + width
    return [
        (
            variable.word(i),
            max(offset - i * size, 0),
            min(end, (i + 1) * size) - max(offset, i * size),
        )
        for i in range(offset // size, (end - 1) // size + 1)
    ]
