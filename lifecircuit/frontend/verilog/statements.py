"""Statements. Both sides of a choice are run and their results merged, and loops are unrolled."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import product

from pyslang import ast

from lifecircuit.diagnostics import LifeCircuitError, warn
from lifecircuit.frontend.hierarchy import MAX_DEPTH
from lifecircuit.frontend.verilog import words
from lifecircuit.frontend.verilog.branches import Assigned, Branches
from lifecircuit.frontend.verilog.design import SlangDesign
from lifecircuit.frontend.verilog.draft import Bits, X, Z
from lifecircuit.frontend.verilog.selects import Selects
from lifecircuit.frontend.verilog.uses import Uses, is_handed_back
from lifecircuit.frontend.verilog.variables import Variable, VariableWord
from lifecircuit.netlist.gates import ONE, ZERO
from lifecircuit.netlist.nodes import NodeId, Op

Key = (
    tuple[VariableWord, bool] | int
)  # a word and whether `<=` assigned it, or the depth of an exit
_MOST_OPEN_ROUNDS = 1024
_Case = ast.CaseStatementCondition
_WILDCARDS = {_Case.Normal: (), _Case.WildcardJustZ: (Z,), _Case.WildcardXOrZ: (X, Z)}
_PROMISES = (ast.UniquePriorityCheck.Unique, ast.UniquePriorityCheck.Priority)
_FULL_CASE = re.compile(r"\b(?:synopsys|synthesis)\b.*\bfull_case\b")
_ON, _OFF = Assigned((ONE,), (ONE,)), Assigned((ONE,), (ZERO,))
_IGNORED = (ast.EmptyStatement, ast.ImmediateAssertionStatement, ast.ConcurrentAssertionStatement)


class VerilogStatements(Selects):
    takes_promises = False  # whether `full_case` and `unique` may stand for a missing `default`

    def __init__(self, design: SlangDesign, instance: str, condition: NodeId = ONE) -> None:
        super().__init__(design, instance)
        self.branches: Branches[Key] = Branches(self.draft, condition)
        self._locals: list[dict[ast.Symbol, Variable]] = [{}]  # for each call under way
        self._routines: list[ast.SubroutineSymbol] = []
        self._exits: list[str] = []  # what `return`, `break`, `continue` and `disable` leave

    def run(self, statement: ast.Statement) -> None:
        match statement:
            case ast.ExpressionStatement():
                self._effect(statement.expr)
            case ast.StatementList():
                self._in_order(statement.list)
            case ast.BlockStatement() if statement.blockKind == ast.StatementBlockKind.Sequential:
                if statement.blockSymbol is None:
                    return self.run(statement.body)
                with self._exit(f"block {hash(statement.blockSymbol)}"):
                    self.run(statement.body)
            case ast.ConditionalStatement():
                condition = self.condition(statement)
                arms = [
                    (condition, statement.ifTrue),
                    (self.draft.not_(condition), statement.ifFalse),
                ]
                self._choose(statement, arms)
            case ast.CaseStatement():
                self._case(statement)
            case ast.VariableDeclStatement():
                self._declare(statement.symbol)
            case ast.TimedStatement() if isinstance(statement.timing, ast.DelayControl):
                self.run(statement.stmt)
            case (
                ast.ForLoopStatement()
                | ast.WhileLoopStatement()
                | ast.DoWhileLoopStatement()
                | ast.RepeatLoopStatement()
                | ast.ForeachLoopStatement()
                | ast.ForeverLoopStatement()
            ):
                self._loop(statement)
            case ast.ReturnStatement():
                if statement.expr is not None:
                    result = self.variable(self._routines[-1].returnValVar)
                    self.write(result, 0, self.value(statement.expr))
                self._leave("return", statement)
            case ast.BreakStatement() | ast.ContinueStatement():
                self._leave(statement.kind.name.lower(), statement)
            case ast.DisableStatement():
                target = statement.target.symbol
                self._leave(
                    "return"
                    if isinstance(target, ast.SubroutineSymbol)
                    else f"block {hash(target)}",
                    statement,
                )
            case _ if not isinstance(statement, _IGNORED):
                waits = isinstance(statement, ast.TimedStatement | ast.WaitStatement)
                raise self.refusal("a wait for an event" if waits else "this statement", statement)

    def variable(self, symbol: ast.ValueSymbol) -> Variable:
        return self._locals[-1].get(symbol) or self.design.variable(symbol)

    @contextmanager
    def when(self, condition: NodeId) -> Iterator[None]:
        with self.branches.branch(condition) as changes:
            yield
        self.branches.merge([(condition, changes)])

    def decided(self, condition: NodeId) -> NodeId:
        return condition

    def call(self, call: ast.CallExpression) -> Bits:
        """Functions and tasks are expanded where they are called."""
        routine, span = call.subroutine, self.span(call)
        self.design.repeat(span, recurs=routine in self._routines)
        if routine.flags & ast.MethodFlags.DPIImport or call.thisClass is not None:
            raise self.refusal(f"a call of `{routine.name}`", call)
        if len(self._routines) >= MAX_DEPTH:
            raise LifeCircuitError(
                f"calls are nested more than {MAX_DEPTH} deep",
                span,
                "end the recursion by a constant",
            )
        pairs = list(zip(routine.arguments, call.arguments, strict=True))
        given = {
            formal: self.value(
                actual.left if isinstance(actual, ast.AssignmentExpression) else actual
            )
            for formal, actual in pairs
            if formal.direction != ast.ArgumentDirection.Out
        }
        self._locals.append({})
        variables = {formal: self._local(formal, given.get(formal)) for formal, _ in pairs}
        result = None if routine.returnType.isVoid else self._local(routine.returnValVar)
        self._routines.append(routine)
        with self._exit("return"):
            self.run(routine.body)
        self._routines.pop()
        frame = self._locals.pop()
        for formal, actual in pairs:
            if is_handed_back(formal):
                bits = self.whole(variables[formal])
                if isinstance(actual, ast.AssignmentExpression):
                    self.run_assignment(actual, bits)
                else:
                    self.assign(actual, bits)
        bits = self.whole(result) if result else ()
        for variable in frame.values():
            for word in variable.words.values():
                self.branches.forget((word, False))
        return bits

    def whole(self, variable: Variable) -> Bits:
        return self.read(variable, 0, variable.width * variable.count)

    def system_task(self, call: ast.CallExpression) -> None:
        """Those that only print or stop have no effect. Methods, such as `sort`, would have one."""
        if Uses(call).writes or not call.subroutineName.startswith("$"):
            raise self.refusal(f"`{call.subroutineName}` here", call)

    def _effect(self, expression: ast.Expression) -> None:
        if isinstance(expression, ast.AssignmentExpression):
            self.run_assignment(expression)
        elif not isinstance(expression, ast.CallExpression):
            self.value(expression)
        elif expression.isSystemCall:
            self.system_task(expression)
        else:
            self.call(expression)

    def _local(self, symbol: ast.ValueSymbol, bits: Bits | None = None) -> Variable:
        variable = Variable(
            self.draft, symbol, symbol.name, self.design.sources.span(symbol.location)
        )
        variable.is_local, self._locals[-1][symbol] = True, variable
        self.write(variable, 0, bits or variable.blank * variable.count)
        return variable

    def _declare(self, symbol: ast.VariableSymbol) -> None:
        start = symbol.initializer
        if symbol.lifetime == ast.VariableLifetime.Automatic:
            self._local(symbol, None if start is None else self.value(start))
        elif self._routines and symbol not in self._locals[-1]:
            # Each call gets gates of its own, so it cannot see what the last one left.
            variable = self._local(symbol, None if start is None else self.value(start))
            if start is None or symbol in Uses(self._routines[-1].body).writes:
                for word in variable.words.values():
                    self.branches.forget((word, False))

    def _choose(
        self,
        statement: ast.Statement,
        arms: Iterable[tuple[NodeId, ast.Statement | None]],
        is_promised: bool = False,
    ) -> None:
        """Run arms of which exactly one has its condition on."""
        results, is_full = [], True
        for condition, arm in arms:
            is_full &= condition == ZERO or arm is not None
            if condition == ONE and arm is not None:
                return self.run(arm)
            if condition != ZERO and arm is not None:
                with self.branches.branch(condition) as changes:
                    self.run(arm)
                results.append((condition, changes))
        self.draft.span = self.span(statement)
        self.branches.merge(results, is_full, is_promised)

    def _case(self, case: ast.CaseStatement) -> None:
        if case.expr.type.isString or case.expr.type.isFloating:
            text = self.evaluate(case.expr)
            found = (i.stmt for i in case.items if text in map(self.evaluate, i.expressions))
            return self._choose(case, [(ONE, next(found, case.defaultCase))])
        draft = self.draft
        subject = tuple(bit if bit >= Z else draft.level(bit) for bit in self.value(case.expr))
        arms: list[tuple[NodeId, ast.Statement | None]] = []
        taken, codes = ZERO, set[Bits]()
        overlaps = False  # until then, each item has been a constant of its own
        for item in case.items:
            matches = []
            for label in item.expressions:
                if case.condition == _Case.Inside:
                    overlaps, match = True, self.within(subject, label)
                else:
                    bits = self.value(label)
                    match = self._matches(case, subject, bits, label)
                    overlaps |= bits in codes or words.number(bits) is None or min(subject) < 0
                    codes |= {bits} if _can_equal(subject, bits) else set()
                matches.append(match)
            match = self.decided(draft.reduce(Op.OR, matches))
            arms.append((draft.and_(match, draft.not_(taken)) if overlaps else match, item.stmt))
            taken = draft.or_(taken, match)
        is_covered = not overlaps and len(codes) == 1 << len(set(subject) - {ZERO, ONE})
        if not is_covered:
            arms.append((self.decided(draft.not_(taken)), case.defaultCase))
        self._choose(case, arms, self._is_promised(case))

    def _matches(
        self, case: ast.CaseStatement, subject: Bits, bits: Bits, label: ast.Expression
    ) -> NodeId:
        self.draft.span = self.span(label)
        match = self.identical(subject, bits, _WILDCARDS[case.condition])
        if match == ZERO and {X, Z}.difference(_WILDCARDS[case.condition]).intersection(bits):
            message = "an item of this `case` has an x or z, so it never matches"
            warn(message, self.span(label), "for wildcards, use `casez` and `?`")
        return match

    def _is_promised(self, case: ast.CaseStatement) -> bool:
        return self.takes_promises and bool(
            case.check in _PROMISES
            or "full_case" in self.design.elaboration.attributes(case)
            or _FULL_CASE.search(self.span(case.expr).text)
        )

    def _in_order(self, statements: Iterable[ast.Statement]) -> None:
        with ExitStack() as rest:
            for statement in statements:
                if not self._goes_on(rest):
                    break
                self.run(statement)

    def _loop(self, loop: ast.Statement) -> None:
        """While its end depends on signals, each further round lies in a branch of the last."""
        span, open_rounds = self.span(loop), 0
        with self._exit("break"), ExitStack() as rest:
            for condition in self._rounds(loop):
                if condition > ONE and self.draft.never(self.branches.path, condition):
                    break
                open_rounds += condition > ONE
                if open_rounds > _MOST_OPEN_ROUNDS:
                    raise LifeCircuitError(
                        f"this loop may run more than {_MOST_OPEN_ROUNDS:,} times",
                        span,
                        "every loop is unrolled: give it a constant bound",
                    )
                if not self._goes_on(rest, condition):
                    break
                self.design.repeat(span)
                with self._exit("continue"):
                    self.run(loop.body)
                if not self._goes_on(rest):
                    break

    def _rounds(self, loop: ast.Statement) -> Iterator[NodeId]:
        """Before each round, whether it takes place."""
        match loop:
            case ast.ForLoopStatement():
                for expression in loop.initializers:
                    self._effect(expression)
                stop, steps = loop.stopExpr, loop.steps
                while True:
                    yield ONE if stop is None else self.truth(stop)
                    for expression in steps:
                        self._effect(expression)
            case ast.ForeachLoopStatement():
                used = [each for each in loop.loopDims if each.loopVar is not None]
                if any(each.range is None for each in used):
                    raise self.refusal("this loop", loop)
                ways = [(each.range, -1 if each.range.isDescending else 1) for each in used]
                for indices in product(*(range(r.left, r.right + way, way) for r, way in ways)):
                    for each, index in zip(used, indices, strict=True):
                        self._local(each.loopVar, words.constant(index, 32))
                    yield ONE
            case ast.RepeatLoopStatement():
                times = self.levels(loop.count)
                times = words.resized(times, len(times) + 1, loop.count.type.isSigned)
                for done in range(1 << len(times) - 1):
                    yield words.less(self.draft, words.constant(done, len(times)), times, True)
            case _:
                if isinstance(loop, ast.DoWhileLoopStatement):
                    yield ONE
                while True:
                    yield (
                        ONE if isinstance(loop, ast.ForeverLoopStatement) else self.truth(loop.cond)
                    )

    @contextmanager
    def _exit(self, name: str) -> Iterator[None]:
        depth = len(self._exits)
        self._exits.append(name)
        yield
        self._exits.pop()
        self.branches.forget(depth)

    def _leave(self, name: str, statement: ast.Statement) -> None:
        if name not in self._exits:
            raise self.refusal("a `disable` of another block", statement)
        self.branches.put(len(self._exits) - 1 - self._exits[::-1].index(name), _ON)

    def _goes_on(self, rest: ExitStack, condition: NodeId = ONE) -> bool:
        """Put what follows in a branch, which is skipped if an exit has been taken."""
        draft, assigned = self.draft, self.branches.assigned
        taken = [depth for depth in range(len(self._exits)) if depth in assigned]
        for depth in taken:
            (enable,), (bit,) = assigned[depth]
            condition = draft.and_(condition, draft.not_(draft.and_(enable, draft.level(bit))))
        if condition not in (ZERO, ONE):
            rest.enter_context(self.when(condition))
            for depth in taken:
                self.branches.put(depth, _OFF)
        return condition != ZERO


def _can_equal(subject: Bits, code: Bits) -> bool:
    """A signal that stands in several columns, as a sign does, has one value in all of them."""
    pairs = {(ZERO, ZERO), (ONE, ONE), *zip(subject, code, strict=True)}
    return len(dict(pairs)) == len(pairs)
