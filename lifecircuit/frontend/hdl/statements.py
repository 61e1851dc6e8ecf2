"""Running the statements of a module in order, to gather their effects."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.hdl import slips, tree
from lifecircuit.frontend.hdl.context import Context
from lifecircuit.frontend.hdl.effects import Change, Effects
from lifecircuit.frontend.hdl.expressions import Evaluator, Instantiate
from lifecircuit.frontend.hdl.limits import STORED_BIT_WORK
from lifecircuit.frontend.hdl.scope import Scope, Symbol
from lifecircuit.frontend.hdl.targets import Target, describe, resolve_target, word_write
from lifecircuit.frontend.hdl.unroll import Placed
from lifecircuit.frontend.hdl.values import BusValue, Scalar, as_signal, fit
from lifecircuit.netlist.gates import ONE
from lifecircuit.netlist.nodes import NodeId

Present = Callable[[Evaluator, tree.Presentation], None]


class Statements:
    """Most wires have one value, wherever they are read. A reassigned one has its value so far."""

    def __init__(
        self,
        context: Context,
        instantiate: Instantiate,
        present: Present,
        effects: Effects,
        reassigned: set[NodeId],
        built: Mapping[tuple[Scope, int], BusValue],
    ) -> None:
        """`built` has the expressions that were evaluated to learn their width."""
        self._context, self._builder = context, context.builder
        self._instantiate, self._present = instantiate, present
        self._root, self._reassigned, self._built = effects, reassigned, built
        self._updates: dict[tuple[int, Symbol], list[Symbol | None]] = {}  # what each one read

    def run(self, block: Sequence[Placed], effects: Effects) -> None:
        for placed in block:
            effects.begin(placed.optional)
            match statement := placed.statement:
                case tree.Declaration(kind="wire"):
                    # A wire's own value holds whichever branch is taken.
                    for item in statement.items:
                        if item.value:
                            evaluator = self._evaluator(placed.scope, [item.value], effects)
                            self._assign(evaluator, item.name, item.value, False, self._root)
                case tree.Assignment():
                    evaluator = self._evaluator(placed.scope, [statement.value], effects)
                    if statement.compound:
                        _check_started(evaluator, statement, effects)
                    self._assign(evaluator, statement.target, statement.value, False, effects)
                case tree.Update(target=left, value=right):
                    evaluator = self._evaluator(placed.scope, [left, right], effects)
                    self._assign(evaluator, left, right, True, effects)
                    self._judge_repeat(placed.scope, statement)
                case tree.Unpacking():
                    evaluator = self._evaluator(placed.scope, [statement.value], effects)
                    self._unpack(evaluator, statement, effects)
                case tree.Conditional() | tree.MatchStatement():
                    self._choose(placed, statement, effects)
                case tree.Show() | tree.KeyBinding() | tree.Pace() | tree.ConsolePort():
                    self._present(Evaluator(self._context, placed.scope), statement)

    def _evaluator(
        self, scope: Scope, nodes: Iterable[tree.Expression], effects: Effects
    ) -> Evaluator:
        so_far: dict[Symbol, BusValue] = {}
        for name in tree.names(nodes) if self._reassigned else ():
            symbol = scope.find(name)
            if symbol and isinstance(wire := symbol.value, BusValue):
                bits = tuple(
                    value
                    if bit in self._reassigned and (value := effects.so_far(bit)) is not None
                    else bit
                    for bit in wire.bits
                )
                if bits != wire.bits:
                    so_far[symbol] = replace(wire, bits=bits)
        return Evaluator(self._context, scope, self._instantiate, so_far)

    def _assign(
        self,
        evaluator: Evaluator,
        left: tree.Expression,
        right: tree.Expression,
        clocked: bool,
        effects: Effects,
    ) -> None:
        target = resolve_target(evaluator, left, clocked)
        if isinstance(left, tree.Identifier) and evaluator.scope.look_up(left).bare:
            self._context.slips.judge(left.span, "=", slips.one_bit_sum(left, right))
        built = self._built.get((evaluator.scope, id(right)))
        if built is None or evaluator.so_far:
            value = evaluator.scalar(right, None if built else target.width)
        else:
            value = built
        self._store(target, left, value, right.span, effects)

    def _judge_repeat(self, scope: Scope, update: tree.Update) -> None:
        """A loop that repeats `n <= n + 1` does not count."""
        if isinstance(update.target, tree.Identifier):
            register = scope.look_up(update.target)
            reads = [scope.find(name) for name in tree.names([update.value])]
            if register in reads and self._updates.get((id(update), register)) == reads:
                self._context.slips.judge(update.span, "<=", slips.repeated_update(update.target))
            self._updates[id(update), register] = reads

    def _store(
        self, target: Target, left: tree.Expression, value: Scalar, span: Span, effects: Effects
    ) -> None:
        bits = fit(value, target.width, describe(left), span, target.signed)
        if not isinstance(left, tree.Concatenation):
            self._context.slips.judge_enums(span, target.places[0].signal.format, value)
        self._context.budget.spend(STORED_BIT_WORK * len(bits), left.span)
        self._builder.span = left.span
        for place in target.places:
            if place.word:
                effects.write(place.word.memory.name, word_write(place, bits))
                continue
            for bit, data in zip(place.signal.bits, bits[place.offset :], strict=False):
                effects.change(bit, Change(place.when, data, left.span))

    def _unpack(self, evaluator: Evaluator, statement: tree.Unpacking, effects: Effects) -> None:
        results = evaluator.results(statement.value)
        results.check_count(statement)
        for left, value in zip(statement.targets, map(results.pick, statement.picks), strict=True):
            if not tree.is_ignored(left):
                self._store(resolve_target(evaluator, left, False), left, value, left.span, effects)

    def _choose(
        self, placed: Placed, choice: tree.Conditional | tree.MatchStatement, effects: Effects
    ) -> None:
        builder = self._builder
        if isinstance(choice, tree.MatchStatement):
            evaluator = self._evaluator(placed.scope, [choice.subject], effects)
            subject = as_signal(evaluator.scalar(choice.subject), choice.subject.span)
            arms = evaluator.arms([patterns for patterns, _ in choice.arms], subject)
            builder.span = choice.span
            conditions, complete = arms.conditions(builder, subject.bits), arms.missing is None
        else:
            conditions, complete, none_yet = [], True, ONE
            for node, _ in choice.branches:
                condition = self._evaluator(placed.scope, [node], effects).condition(node)
                with builder.folding():
                    conditions.append(builder.and_(none_yet, condition))
                    none_yet = builder.and_(none_yet, builder.not_(condition))
            conditions.append(none_yet)
        branches = [effects.branch() for _ in placed.blocks]
        for block, branch in zip(placed.blocks, branches, strict=True):
            self.run(block, branch)
            self._context.budget.spend(STORED_BIT_WORK * len(branch.changes), choice.span)
        builder.span = choice.span
        effects.choose(list(zip(conditions, branches, strict=True)), complete)


def _check_started(evaluator: Evaluator, statement: tree.Assignment, effects: Effects) -> None:
    places = resolve_target(evaluator, statement.target, False).places
    if any(effects.so_far(bit) is None for place in places for bit in place.signal.bits):
        raise LifeCircuitError(
            f"{describe(statement.target)} has no value yet to build on",
            statement.span,
            "start it above with `name = 0;`; to count clock cycles, use a `reg` and `<=`",
        )
