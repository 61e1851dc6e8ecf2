"""`test` blocks, unrolled into steps."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from random import Random

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.claims import Claims
from lifecircuit.frontend.hdl.context import Context
from lifecircuit.frontend.hdl.expressions import Evaluator
from lifecircuit.frontend.hdl.habits import CONSOLE
from lifecircuit.frontend.hdl.limits import MAX_SWEEP_BITS, MAX_TEST_CYCLES, SWEPT_STEP_WORK
from lifecircuit.frontend.hdl.scope import Scope
from lifecircuit.frontend.hdl.values import Number, fit_number
from lifecircuit.frontend.syntax import suggestion
from lifecircuit.netlist.gates import ONE
from lifecircuit.netlist.nodes import BYTE, Netlist
from lifecircuit.netlist.testcases import USUAL_WAIT, Case, CaseStep, Printed


def build_cases(
    context: Context, module: Scope, tests: Iterable[tree.Test], netlist: Netlist
) -> tuple[Case, ...]:
    claims = Claims(context, netlist)
    scope = Scope(claims.signals)
    scope.symbols = context.globals.symbols | {
        name: symbol for name, symbol in module.symbols.items() if symbol.kind == "constant"
    }
    cases = []
    for test in tests:
        script = _Script(context, claims, netlist)
        script.run(Scope(scope), test.body)
        cases.append(Case(test.name, tuple(script.steps), test.span))
        if not cases[-1].expects_anything:
            raise LifeCircuitError(
                f'the test "{test.name}" expects nothing', test.span, "add an `expect` or a `table`"
            )
    return tuple(cases)


class _Script:
    def __init__(self, context: Context, claims: Claims, netlist: Netlist) -> None:
        self._context, self._claims, self._netlist = context, claims, netlist
        self._inputs: dict[str, int] = {}  # set since the last step
        self._cycles = 0
        self.steps: list[CaseStep] = []

    def run(self, scope: Scope, block: tree.Block) -> None:
        evaluator = Evaluator(self._context, scope)
        evaluator.define_constants(block)
        for statement in block:
            self._context.budget.spend(1, statement.span)
            match statement:
                case tree.Set():
                    self._set(evaluator, statement.values, statement.span)
                case tree.Expect():
                    self._expect(evaluator, statement.claims, statement.span)
                case tree.Tick():
                    cycles = evaluator.integer(statement.cycles) if statement.cycles else 1
                    self._tick(cycles, statement.span)
                case tree.RunUntil():
                    self._until(evaluator, statement)
                case tree.Send():
                    sent = self._text(evaluator, statement.text, "input")
                    self._add(CaseStep({}, {}, 0, statement.span, sent=sent))
                case tree.PrintedText():
                    self._printed(evaluator, statement)
                case tree.VectorTable():
                    for row in statement.rows:
                        self._row(evaluator, statement, row)
                case tree.Sweep():
                    self._sweep(scope, statement)
                case tree.For():
                    for inner in evaluator.passes(statement):
                        self.run(inner, statement.body)
                case tree.Conditional():
                    taken = (
                        b for test, b in statement.branches if evaluator.condition(test) == ONE
                    )
                    self.run(Scope(scope), next(taken, statement.otherwise))

    def _add(self, step: CaseStep) -> None:
        self.steps.append(replace(step, inputs=self._inputs))
        self._inputs = {}

    def _set(
        self,
        evaluator: Evaluator,
        pairs: Iterable[tuple[tree.Expression, tree.Expression]],
        span: Span,
    ) -> None:
        seen = set()
        for left, right in pairs:
            if tree.is_ignored(right):
                self._claims.part(evaluator, left)
                continue
            setting = self._claims.setting(evaluator, left, right)
            if (setting.name, setting.low) in seen:
                raise LifeCircuitError(f"`{setting.name}` is given twice", left.span, "remove one")
            seen.add((setting.name, setting.low))
            whole = len(self._netlist.inputs.get(setting.name, ())) == setting.width
            if whole and isinstance(setting.value, int):
                self._inputs[setting.name] = setting.value
            else:
                self._add(CaseStep({}, {}, 0, span, setting=setting))

    def _expect(self, evaluator: Evaluator, claims: Iterable[tree.Assertion], span: Span) -> None:
        expected: dict[str, int] = {}
        checks = []
        for claim in claims:
            sides = self._claims.equation(evaluator, claim)
            if sides and tree.is_ignored(sides[1]):
                continue
            if simple := sides and self._claims.expected(evaluator, *sides):
                if simple[0] in expected:
                    raise LifeCircuitError(
                        f"`{simple[0]}` is given twice", claim.span, "remove one"
                    )
                expected[simple[0]] = simple[1]
            else:
                checks.append(self._claims.check(evaluator, claim))
        self._add(CaseStep({}, expected, 0, span, tuple(checks)))

    def _tick(self, cycles: int, span: Span) -> None:
        self._count(cycles, span)
        self._cycles += cycles
        last = self.steps[-1] if self.steps else None
        if self._inputs or not last or last.until or last.printed or last.setting:
            self._add(CaseStep({}, {}, cycles, span))
        else:
            self.steps[-1] = replace(last, ticks=last.ticks + cycles)

    def _until(self, evaluator: Evaluator, node: tree.RunUntil) -> None:
        most = self._patience(evaluator, node)
        self._add(
            CaseStep({}, {}, most, node.span, until=self._claims.check(evaluator, node.claim))
        )

    def _printed(self, evaluator: Evaluator, node: tree.PrintedText) -> None:
        printed = Printed(self._text(evaluator, node.text, "output"), node.skips)
        if not printed.text:
            raise LifeCircuitError("this text is empty", node.span, "give at least one character")
        self._add(CaseStep({}, {}, self._patience(evaluator, node), node.span, printed=printed))

    def _patience(self, evaluator: Evaluator, node: tree.RunUntil | tree.PrintedText) -> int:
        most = evaluator.integer(node.within) if node.within else USUAL_WAIT
        self._count(most, node.span)
        return most

    def _text(self, evaluator: Evaluator, node: tree.Expression, way: str) -> bytes:
        """A string, a list of bytes or one byte, for that side of the console."""
        if not (self._netlist.keyboard if way == "input" else self._netlist.printer):
            message = f"`{self._netlist.name}` has no console {way}"
            raise LifeCircuitError(message, node.span, CONSOLE)
        value = evaluator.constant(node)
        items = (value,) if isinstance(value, Number) else evaluator.listing(node).items
        numbers = [item for item in items if isinstance(item, Number)]
        if len(numbers) < len(items):
            raise LifeCircuitError("this list holds lists", node.span, "give a list of bytes")
        return bytes(fit_number(number, BYTE, "a character", node.span) for number in numbers)

    def _count(self, cycles: int, span: Span) -> None:
        if not self._netlist.is_sequential:
            raise LifeCircuitError(
                f"`{self._netlist.name}` has no clock to tick", span, "remove the `tick`"
            )
        if cycles < 0 or self._cycles + cycles > MAX_TEST_CYCLES:
            raise LifeCircuitError(
                f"cannot tick {cycles} times",
                span,
                f"a test may run forwards for up to {MAX_TEST_CYCLES:,} cycles",
            )

    def _row(self, evaluator: Evaluator, table: tree.VectorTable, row: tree.TableRow) -> None:
        if (len(row.inputs), len(row.outputs)) != (len(table.inputs), len(table.outputs)):
            raise LifeCircuitError(
                "this row does not match the heading of its table",
                row.span,
                f"give {len(table.inputs)} values before `->` and {len(table.outputs)} after it",
            )
        self._set(evaluator, zip(table.inputs, row.inputs, strict=True), row.span)
        claims = []
        for left, right in zip(table.outputs, row.outputs, strict=True):
            name, part = self._claims.part(evaluator, left)
            text = (
                f"{name}[{part.bits[-1]}:{part.bits[0]}]"
                if not isinstance(left, tree.Identifier)
                else name
            )
            claims.append(
                tree.Assertion(
                    left.span, f"{text} == ...", tree.Chain(left.span, ("==",), (left, right))
                )
            )
        self._expect(evaluator, claims, row.span)
        if self._netlist.is_sequential:
            self._tick(1, row.span)

    def _sweep(self, scope: Scope, node: tree.Sweep) -> None:
        """The body is unrolled once, and its steps are repeated."""
        ports = self._netlist.inputs
        for name in node.inputs:
            if name.text not in ports:
                hint = suggestion(name.text, ports, f"the inputs are: {', '.join(ports) or 'none'}")
                raise LifeCircuitError(f"there is no input `{name.text}`", name.span, hint)
        widths = {name.text: len(ports[name.text]) for name in node.inputs}
        count = Evaluator(self._context, scope).integer(node.samples) if node.samples else None
        vectors = _vectors(list(widths.values()), count, node.span)
        body = _Script(self._context, self._claims, self._netlist)
        body.run(Scope(scope), node.body)
        if body._inputs or not body.steps:
            body._add(CaseStep({}, {}, 0, node.span))
        self._context.budget.spend(SWEPT_STEP_WORK * len(vectors) * len(body.steps), node.span)
        if body._cycles:
            self._count(body._cycles * len(vectors), node.span)
            self._cycles += body._cycles * len(vectors)
        first, *others = body.steps
        for vector in vectors:
            self._inputs |= {**dict(zip(widths, vector, strict=True)), **first.inputs}
            self._add(first)
            self.steps += others


def _vectors(widths: Sequence[int], count: int | None, span: Span) -> list[tuple[int, ...]]:
    """Every combination, or else `count` random ones, which favour the ends of each range."""
    if count is None and sum(widths) <= MAX_SWEEP_BITS:
        return list(itertools.product(*(range(1 << width) for width in widths)))
    if count is None or not 1 <= count <= 1 << MAX_SWEEP_BITS:
        raise LifeCircuitError(
            f"a sweep tries from 1 to {1 << MAX_SWEEP_BITS:,} combinations",
            span,
            "try some of them, as in `sweep a, b samples 1000 { ... }`",
        )
    random = Random(0)

    def sample(width: int) -> int:
        half = 1 << width - 1
        ends = (0, 1, half - 1, half, 2 * half - 1)
        return random.choice(ends) if random.random() < 0.25 else random.getrandbits(width)

    return [tuple(map(sample, widths)) for _ in range(count)]
