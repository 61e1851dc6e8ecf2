"""What a piece of code reads and writes, found before it runs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from pyslang import ast

_Kind = ast.ExpressionKind
_SELECTS = (ast.ElementSelectExpression, ast.RangeSelectExpression, ast.MemberAccessExpression)
STEPS = {
    ast.UnaryOperator.Preincrement,
    ast.UnaryOperator.Predecrement,
    ast.UnaryOperator.Postincrement,
    ast.UnaryOperator.Postdecrement,
}

Access = tuple[ast.Symbol, list[ast.Expression]]  # an array, and an index for each dimension


class Uses:
    """The variables and nets of some code, and of the functions and tasks that it calls."""

    def __init__(self, *code: ast.Statement | ast.Expression) -> None:
        self.mentions: Counter[ast.Symbol] = Counter()
        self.writes: dict[ast.Symbol, None] = {}
        self.locals: set[ast.Symbol] = set()  # those that last no longer than a block or call
        self.counters: set[ast.Symbol] = set()  # of loops, so constant once those are unrolled
        self.accesses: list[Access] = []  # to one word of an array
        self.word_writes: list[Access] = []  # those of them that write
        called: set[ast.Symbol] = set()
        pending = list(code)

        def call(expression: ast.CallExpression) -> None:
            if expression.isSystemCall:
                return
            formals = expression.subroutine.arguments
            for formal, actual in zip(formals, expression.arguments, strict=True):
                if is_handed_back(formal):  # slang shows no assignment for a `ref`
                    self._write(actual)
            if expression.subroutine not in called:
                called.add(expression.subroutine)
                pending.append(expression.subroutine.body)
                self.locals.update(_declared_in(expression.subroutine))

        handlers = {
            _Kind.NamedValue: self._mention,
            _Kind.HierarchicalValue: self._mention,
            _Kind.ElementSelect: self._select,
            _Kind.Assignment: lambda assignment: self._write(assignment.left),
            _Kind.UnaryOp: lambda unary: self._write(unary.operand) if unary.op in STEPS else None,
            _Kind.Call: call,
            ast.StatementKind.ForLoop: self._count,
            ast.StatementKind.ForeachLoop: self._count_each,
        }
        while pending:
            pending.pop().visit(lookup_table=handlers)

    def _mention(self, name: ast.ValueExpressionBase) -> None:
        if isinstance(symbol := symbol_of(name), ast.VariableSymbol | ast.NetSymbol):
            self.mentions[symbol] += 1
            if getattr(symbol, "lifetime", None) == ast.VariableLifetime.Automatic:
                self.locals.add(symbol)

    def _select(self, select: ast.ElementSelectExpression) -> None:
        if access := word_access(select):
            self.accesses.append(access)

    def _write(self, target: ast.Expression) -> None:
        for part in _parts(target):
            while isinstance(part, _SELECTS):
                if access := word_access(part):
                    self.word_writes.append(access)
                part = part.value
            if isinstance(part, ast.ValueExpressionBase):
                self.writes[symbol_of(part)] = None

    def _count(self, loop: ast.ForLoopStatement) -> None:
        self.counters.update(Uses(*loop.steps).writes)

    def _count_each(self, loop: ast.ForeachLoopStatement) -> None:
        self.counters.update(each.loopVar for each in loop.loopDims if each.loopVar is not None)


def is_handed_back(formal: ast.FormalArgumentSymbol) -> bool:
    is_constant = formal.flags & ast.VariableFlags.Const
    return formal.direction != ast.ArgumentDirection.In and not is_constant


def symbol_of(name: ast.ValueExpressionBase) -> ast.Symbol:
    symbol = name.symbol
    if isinstance(symbol, ast.ModportPortSymbol) and symbol.internalSymbol is not None:
        return symbol.internalSymbol
    return symbol


def word_access(expression: ast.Expression) -> Access | None:
    """If this picks one word of an array."""
    indices: list[ast.Expression] = []
    inner = expression
    while isinstance(inner, ast.ElementSelectExpression) and inner.value.type.isUnpackedArray:
        indices.insert(0, inner.selector)
        inner = inner.value
    if indices and isinstance(inner, ast.ValueExpressionBase):
        return None if expression.type.isUnpackedArray else (symbol_of(inner), indices)
    return None


def _declared_in(scope: ast.Symbol) -> Iterator[ast.Symbol]:
    for member in scope:
        yield from (
            _declared_in(member) if isinstance(member, ast.StatementBlockSymbol) else [member]
        )


def _parts(target: ast.Expression) -> Iterator[ast.Expression]:
    if isinstance(target, ast.ConcatenationExpression):
        for operand in target.operands:
            yield from _parts(operand)
    else:
        yield target
