"""Operators. Slang has given each expression its width and sign, and made conversions explicit."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import AbstractContextManager
from itertools import chain
from math import ceil, floor, isfinite
from typing import Any

import pyslang
from pyslang import ast

from lifecircuit.diagnostics import LifeCircuitError, Span, warn
from lifecircuit.frontend.verilog import words
from lifecircuit.frontend.verilog.design import SlangDesign
from lifecircuit.frontend.verilog.draft import Bits, X, Z
from lifecircuit.frontend.verilog.uses import STEPS, Uses
from lifecircuit.frontend.verilog.variables import MAX_VECTOR_BITS
from lifecircuit.netlist import arithmetic
from lifecircuit.netlist.builder import MAX_MEMORY_BITS
from lifecircuit.netlist.gates import ONE, ZERO
from lifecircuit.netlist.nodes import Bus, NodeId, Op

_Unary, _Binary = ast.UnaryOperator, ast.BinaryOperator
_DIGITS = {"0": ZERO, "1": ONE, "x": X, "z": Z}
_GATES = {  # and whether the result is inverted
    _Binary.BinaryAnd: (Op.AND, False),
    _Binary.BinaryOr: (Op.OR, False),
    _Binary.BinaryXor: (Op.XOR, False),
    _Binary.BinaryXnor: (Op.XOR, True),
    _Unary.BitwiseAnd: (Op.AND, False),
    _Unary.BitwiseOr: (Op.OR, False),
    _Unary.BitwiseXor: (Op.XOR, False),
    _Unary.BitwiseNand: (Op.AND, True),
    _Unary.BitwiseNor: (Op.OR, True),
    _Unary.BitwiseXnor: (Op.XOR, True),
    _Unary.LogicalNot: (Op.OR, True),
}
_ORDERS = {  # whether the operands of `<` are swapped, and whether its result is inverted
    _Binary.LessThan: (False, False),
    _Binary.GreaterThan: (True, False),
    _Binary.GreaterThanEqual: (False, True),
    _Binary.LessThanEqual: (True, True),
}
_EQUAL = {_Binary.Equality, _Binary.CaseEquality, _Binary.WildcardEquality}
_UNEQUAL = {_Binary.Inequality, _Binary.CaseInequality, _Binary.WildcardInequality}
_LEFT = {_Binary.LogicalShiftLeft, _Binary.ArithmeticShiftLeft}
_RIGHT = {_Binary.LogicalShiftRight, _Binary.ArithmeticShiftRight}
_RING = {_Binary.Add, _Binary.Subtract, _Binary.Multiply}  # low bits depend only on low bits
_LOGICAL = {_Binary.LogicalAnd, _Binary.LogicalOr, _Binary.LogicalImplication}


class Expressions(ABC):
    def __init__(self, design: SlangDesign, instance: str) -> None:
        self.design, self.draft, self.instance = design, design.draft, instance
        self.spelt_z = False  # whether a constant with a z has been read
        self._implied: Bits = ()  # what a port or argument hands out, or the left side of `+=`

    @abstractmethod
    def part(self, expression: ast.Expression, offset: int, width: int) -> Bits:
        """Some bits of a variable, or of a select from anything."""

    @abstractmethod
    def assign(self, target: ast.Expression, bits: Bits, later: bool = False) -> None: ...

    @abstractmethod
    def call(self, call: ast.CallExpression) -> Bits: ...

    @abstractmethod
    def when(self, condition: NodeId) -> AbstractContextManager[None]:
        """Let what is assigned within take effect only if the condition is on."""

    @abstractmethod
    def decided(self, condition: NodeId) -> NodeId:
        """The condition, or a constant if the way here implies one."""

    @abstractmethod
    def known(self, symbol: ast.ValueSymbol) -> int | None:
        """The present value of a variable, if that is constant."""

    def span(self, code: ast.Expression | ast.Statement | ast.TimingControl) -> Span:
        return self.design.sources.span(code.sourceRange.start, self.instance)

    def refusal(self, what: str, code: Any) -> LifeCircuitError:
        return LifeCircuitError(
            f"{what} cannot be built from gates",
            self.span(code),
            "leave it out, or put it between `ifndef SYNTHESIS and `endif",
        )

    def value(self, expression: ast.Expression, most: int = MAX_MEMORY_BITS) -> Bits:
        """The bits of an expression. No gates are made for those past the lowest `most`."""
        kind = expression.type
        width = kind.bitstreamWidth
        limit = MAX_VECTOR_BITS if kind.isIntegral else MAX_MEMORY_BITS
        if width > limit:
            raise LifeCircuitError(
                f"this value has {width:,} bits", self.span(expression), f"use at most {limit:,}"
            )
        if (constant := expression.constant) is not None:
            return self.bits_of(constant.value, expression)[:most]
        width = min(width, most)
        match expression:
            case (
                ast.ValueExpressionBase()
                | ast.ElementSelectExpression()
                | ast.RangeSelectExpression()
                | ast.MemberAccessExpression()
            ):
                return self.part(expression, 0, width)
            case ast.ConversionExpression():
                return self._converted(expression, width)
            case ast.IntegerLiteral() | ast.UnbasedUnsizedIntegerLiteral():
                return self.bits_of(expression.value, expression)[:width]
            case ast.BinaryExpression() if _has_bits(expression.left) and _has_bits(
                expression.right
            ):
                return self._binary(expression, width)
            case ast.BinaryExpression() if _compares_with_real(expression):
                return (self._real_comparison(expression),)
            case ast.UnaryExpression() if _has_bits(expression.operand):
                return self._unary(expression, width)
            case ast.ConditionalExpression():
                return self._conditional(expression, width)
            case ast.ConcatenationExpression():
                return self._joined(expression.operands)[:width]
            case ast.ReplicationExpression() | ast.AssignmentPatternExpressionBase():
                repeats = isinstance(expression, ast.ReplicationExpression)
                once = self._joined([expression.concat] if repeats else expression.elements)
                return (once * -(-width // len(once)))[:width] if width else ()
            case ast.EmptyArgumentExpression() | ast.LValueReferenceExpression():
                return self._implied[:width]
            case ast.AssignmentExpression():
                return self.run_assignment(expression)[:width]
            case ast.InsideExpression():
                subject = self.value(expression.left)
                found = [self.within(subject, item) for item in expression.rangeList]
                return (self.draft.reduce(Op.OR, found),)
            case ast.StreamingConcatenationExpression():
                return self._streamed(expression)
            case ast.CallExpression() if expression.isSystemCall:
                return self._system_function(expression, width)
            case ast.CallExpression() if all(map(_has_bits, expression.arguments)):
                return self.call(expression)[:width]
        return self.bits_of(self.evaluate(expression), expression)[:width]

    def levels(self, expression: ast.Expression, most: int = MAX_MEMORY_BITS) -> Bus:
        return self.draft.levels(self.value(expression, most))

    def truth(self, expression: ast.Expression) -> NodeId:
        if not _has_bits(expression):
            return ONE if self.evaluate(expression) else ZERO
        return arithmetic.reduce(self.draft, Op.OR, words.trimmed(self.levels(expression)))

    def condition(self, code: ast.ConditionalExpression | ast.ConditionalStatement) -> NodeId:
        if any(each.pattern is not None for each in code.conditions):
            raise self.refusal("`matches`", code)
        truths = [self.truth(each.expr) for each in code.conditions]
        return self.decided(self.draft.reduce(Op.AND, truths))

    def run_assignment(self, assignment: ast.AssignmentExpression, implied: Bits = ()) -> Bits:
        """`implied` is the value of an output port or argument, if this connects one."""
        delay = assignment.timingControl
        if delay is not None and not isinstance(delay, ast.DelayControl | ast.Delay3Control):
            raise self.refusal("a wait for an event", assignment)
        if assignment.isCompound and Uses(assignment.left).writes:
            raise self.refusal("a target whose index also changes a variable", assignment)
        outer, self.spelt_z = self._implied, False
        self._implied = self.value(assignment.left) if assignment.isCompound else implied
        bits = self.value(assignment.right)
        self._implied = outer
        self.assign(assignment.left, bits, assignment.isNonBlocking)
        return bits

    def evaluate(self, expression: ast.Expression) -> Any:
        """Let slang work out what has no gates, such as real numbers and strings."""
        context = ast.EvalContext(self.design.elaboration.top)
        context.pushEmptyFrame()
        for symbol in Uses(expression).mentions:
            if not symbol.type.isIntegral:
                if symbol.initializer is not None and not symbol.type.isAggregate:
                    context.createLocal(symbol, symbol.initializer.eval(context))
            elif (number := self.known(symbol)) is not None:
                text = f"{symbol.type.bitWidth}'{'s' * symbol.type.isSigned}h{number:x}"
                context.createLocal(symbol, pyslang.ConstantValue(pyslang.SVInt(text)))
        result = expression.eval(context).value
        if result is None:
            is_call = isinstance(expression, ast.CallExpression)
            what = f"`{expression.subroutineName}`" if is_call else "this expression"
            raise self.refusal(f"{what} is not constant, and", expression)
        return result

    def bits_of(self, constant: Any, expression: ast.Expression) -> Bits:
        if isinstance(constant, list):
            parts = [self.bits_of(each.value, expression) for each in reversed(constant)]
            return tuple(chain.from_iterable(parts))
        if not isinstance(constant, pyslang.SVInt):
            raise self.refusal(f"a value of the type `{expression.type}`", expression)
        if not constant.hasUnknown:
            return words.constant(int(constant), constant.bitWidth)
        self.spelt_z |= constant.countZs() > 0
        return tuple(_DIGITS[str(constant[index])] for index in range(constant.bitWidth))

    def identical(self, a: Bits, b: Bits, wild: Iterable[int] = ()) -> NodeId:
        """As `===`, over the columns in which neither has a `wild` constant."""
        draft = self.draft
        if min(a + b) >= 0:
            return words.equal(draft, a, b)
        pairs = [(p, q) for p, q in zip(a, b, strict=True) if p not in wild and q not in wild]
        if any((p == X) != (q == X) for p, q in pairs):
            return ZERO
        a, b = (tuple(pair[side] for pair in pairs) for side in (0, 1))
        offs = [draft.xor(draft.off(p), draft.off(q)) for p, q in pairs]
        same = words.equal(draft, draft.levels(a), draft.levels(b))
        return draft.and_(same, draft.not_(draft.reduce(Op.OR, offs)))

    def within(self, subject: Bits, item: ast.Expression) -> NodeId:
        """Whether a value matches one item of `inside`."""
        draft, subject = self.draft, self.draft.levels(subject)
        if isinstance(item, ast.ValueRangeExpression):
            low, high, below, above = item.left, item.right, ZERO, ZERO
            if not _is_open(low):
                below = words.less(draft, subject, self.levels(low), low.type.isSigned)
            if not _is_open(high):
                above = words.less(draft, self.levels(high), subject, high.type.isSigned)
            return draft.not_(draft.or_(below, above))
        if not item.type.isIntegral:
            raise self.refusal("an array among the items of `inside`", item)
        return self.identical(subject, self.value(item), (X, Z))

    def _joined(self, operands: Iterable[ast.Expression]) -> Bits:
        parts = [self.value(operand) for operand in operands if not operand.type.isVoid]
        return tuple(chain.from_iterable(reversed(parts)))

    def _streamed(self, stream: ast.StreamingConcatenationExpression) -> Bits:
        if any(each.withExpr is not None for each in stream.streams):
            raise self.refusal("`with` in a stream", stream)
        parts = [self.value(each.operand) for each in stream.streams]
        bits = tuple(chain.from_iterable(reversed(parts)))
        size = stream.sliceSize or len(bits)
        slices = [bits[low : low + size] for low in range(0, len(bits), size)]
        return tuple(chain.from_iterable(reversed(slices)))

    def _converted(self, conversion: ast.ConversionExpression, width: int) -> Bits:
        operand, kind = conversion.operand, conversion.type
        if isinstance(operand, ast.StreamingConcatenationExpression):
            bits = self._streamed(operand)
            return ((ZERO,) * (kind.bitstreamWidth - len(bits)) + bits)[:width]
        if not _has_bits(operand):
            return self.bits_of(self.evaluate(conversion), conversion)[:width]
        # An operand widens by the sign of the whole expression, an assigned value by its own.
        in_context = conversion.conversionKind == ast.ConversionKind.Propagated
        signed = (kind if in_context else operand.type).isSigned
        bits = words.resized(self.value(operand, width), width, signed)
        return bits if kind.isFourState else self.draft.levels(bits)

    def _conditional(self, choice: ast.ConditionalExpression, width: int) -> Bits:
        select, draft = self.condition(choice), self.draft
        if select in (ZERO, ONE):
            return self.value(choice.left if select == ONE else choice.right, width)
        with self.when(select):
            high = self.value(choice.left, width)
        with self.when(draft.not_(select)):
            low = self.value(choice.right, width)
        draft.span = self.span(choice)
        return tuple(draft.either(select, *pair) for pair in zip(low, high, strict=True))

    def _unary(self, unary: ast.UnaryExpression, width: int) -> Bits:
        op, draft = unary.op, self.draft
        bits = self.levels(unary.operand, MAX_VECTOR_BITS if op in _GATES or op in STEPS else width)
        draft.span = self.span(unary)
        if op in _GATES:
            gate, inverted = _GATES[op]
            result = arithmetic.reduce(draft, gate, bits)
            return (draft.written(Op.NOT, result) if inverted else result,)
        if op in STEPS:
            down = op in (_Unary.Predecrement, _Unary.Postdecrement)
            stepped = words.add(draft, bits, words.constant(1, len(bits)), down)
            self.assign(unary.operand, stepped)
            return (stepped if op in (_Unary.Preincrement, _Unary.Predecrement) else bits)[:width]
        if op == _Unary.BitwiseNot:
            return tuple(draft.written(Op.NOT, bit) for bit in bits)
        return words.add(draft, (ZERO,) * width, bits, op == _Unary.Minus)

    def _binary(self, binary: ast.BinaryExpression, width: int) -> Bits:
        op, left, right, draft = binary.op, binary.left, binary.right, self.draft
        if op in _LOGICAL:
            return (self._logical(binary),)
        if op == _Binary.LogicalEquivalence:
            return (draft.not_(draft.xor(self.truth(left), self.truth(right))),)
        if op in _EQUAL or op in _UNEQUAL:
            same = self._equality(binary)
            return (same if op in _EQUAL else draft.not_(same),)
        is_ring, signed = op in _RING or op in _GATES, left.type.isSigned
        a = self.levels(left, width if is_ring or op in _LEFT else MAX_VECTOR_BITS)
        b = self.levels(right, width if is_ring else MAX_VECTOR_BITS)
        draft.span = self.span(binary)
        if op in _GATES:
            gate, inverted = _GATES[op]
            bits = [draft.written(gate, *pair) for pair in zip(a, b, strict=True)]
            return tuple(draft.written(Op.NOT, bit) if inverted else bit for bit in bits)
        if op in _ORDERS:
            swapped, inverted = _ORDERS[op]
            below = words.less(draft, b, a, signed) if swapped else words.less(draft, a, b, signed)
            return (draft.not_(below) if inverted else below,)
        if op in _LEFT or op in _RIGHT:
            signed &= op == _Binary.ArithmeticShiftRight
            return words.shift(draft, a, b, op in _LEFT, signed)[:width]
        if op == _Binary.Multiply:
            return words.multiply(draft, a, b)
        if op == _Binary.Power:
            negative = b[-1] if right.type.isSigned else ZERO
            return words.power(draft, a[:width] if negative == ZERO else a, b, signed, negative)[
                :width
            ]
        if op in (_Binary.Divide, _Binary.Mod):
            return words.divide(draft, a, b, signed)[op == _Binary.Mod][:width]
        return words.add(draft, a, b, op == _Binary.Subtract)

    def _real_comparison(self, binary: ast.BinaryExpression) -> NodeId:
        """As in `count == 12e6 / 2`. Both sides are doubled, so that a fraction becomes odd."""
        sides = []
        for side in (binary.left, binary.right):
            if _is_made_real(side):
                bits = self.levels(side.operand)
                sides.append(
                    (ZERO, *words.resized(bits, len(bits) + 1, side.operand.type.isSigned))
                )
            elif isfinite(real := self.evaluate(side)):
                doubled = floor(real) + ceil(real)
                sides.append(words.constant(doubled, doubled.bit_length() + 1))
            else:
                raise self.refusal(f"a comparison with {real}", side)
        draft, size = self.draft, max(map(len, sides))
        a, b = (words.resized(side, size, True) for side in sides)
        draft.span = self.span(binary)
        if binary.op in _ORDERS:
            swapped, inverted = _ORDERS[binary.op]
            result = words.less(draft, b, a, True) if swapped else words.less(draft, a, b, True)
        else:
            result, inverted = words.equal(draft, a, b), binary.op in _UNEQUAL
        return draft.not_(result) if inverted else result

    def _logical(self, binary: ast.BinaryExpression) -> NodeId:
        draft, first = self.draft, self.truth(binary.left)
        gate = Op.AND if binary.op == _Binary.LogicalAnd else Op.OR
        first = draft.not_(first) if binary.op == _Binary.LogicalImplication else first
        undecided = first if gate is Op.AND else draft.not_(first)
        if undecided == ZERO:
            return first
        with self.when(undecided):
            second = self.truth(binary.right)
        draft.span = self.span(binary)
        return draft.written(gate, first, second)

    def _equality(self, binary: ast.BinaryExpression) -> NodeId:
        op, draft = binary.op, self.draft
        a, b = self.value(binary.left), self.value(binary.right)
        draft.span = self.span(binary)
        if op in (_Binary.CaseEquality, _Binary.CaseInequality):
            return self.identical(a, b)
        if op in (_Binary.WildcardEquality, _Binary.WildcardInequality):
            return self.identical(draft.levels(a), b, (X, Z))
        if X not in a + b and Z not in a + b:
            return words.equal(draft, draft.levels(a), draft.levels(b))
        if any(
            not Uses(side).mentions and min(bits) < 0
            for side, bits in ((binary.left, a), (binary.right, b))
        ):
            message = "this compares with an x or z, which no signal ever equals"
            warn(message, draft.span, "for wildcards, use `casez` and `?`")
        return ZERO if op == _Binary.Equality else self.identical(a, b, (X, Z))

    def _system_function(self, call: ast.CallExpression, width: int) -> Bits:
        name, draft = call.subroutineName, self.draft
        if name in ("$signed", "$unsigned"):
            return self.value(call.arguments[0], width)
        if name == "$isunknown":
            bits = self.value(call.arguments[0])
            return (ONE if X in bits else draft.reduce(Op.OR, map(draft.off, bits)),)
        if name not in ("$countones", "$onehot", "$onehot0"):
            return self.bits_of(self.evaluate(call), call)[:width]
        bits = self.levels(call.arguments[0])
        draft.span = self.span(call)
        total = arithmetic.add(draft, [(bit,) for bit in bits], 0, len(bits).bit_length())
        if name == "$countones":
            return words.resized(total, width, False)
        few = draft.not_(draft.reduce(Op.OR, total[1:]))
        return (draft.and_(few, total[0]) if name == "$onehot" else few,)


def _has_bits(expression: ast.Expression) -> bool:
    kind = expression.type
    return bool(kind.isIntegral or (kind.isAggregate and kind.isFixedSize and kind.bitstreamWidth))


def _is_made_real(side: ast.Expression) -> bool:
    is_conversion = isinstance(side, ast.ConversionExpression)
    return is_conversion and bool(side.type.isFloating and side.operand.type.isIntegral)


def _compares_with_real(binary: ast.BinaryExpression) -> bool:
    compares = binary.op in {*_ORDERS, *_EQUAL, *_UNEQUAL}
    return compares and any(map(_is_made_real, (binary.left, binary.right)))


def _is_open(end: ast.Expression) -> bool:
    """Whether the end of a range is `$`."""
    return bool(
        (end.operand if isinstance(end, ast.ConversionExpression) else end).type.isUnbounded
    )
