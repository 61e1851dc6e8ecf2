"""The compile-time half of a module: loops, constant branches, and what each name means.

Every name is declared before any logic is built, so a name may be read above its declaration.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.context import Context
from lifecircuit.frontend.hdl.expressions import Evaluator
from lifecircuit.frontend.hdl.scope import Scope
from lifecircuit.netlist.gates import ONE


class Placed(NamedTuple):
    """A statement, in the scope that it runs in."""

    scope: Scope
    statement: tree.Statement
    blocks: tuple[list[Placed], ...] = ()  # the branches of a choice made by signals
    optional: bool = False  # in the branch of a choice made by constants


Declare = Callable[[Scope, str, tree.Declarator], None]


def unroll(context: Context, scope: Scope, block: tree.Block, declare: Declare) -> list[Placed]:
    evaluator = Evaluator(context, scope)
    evaluator.define_constants(block)
    for statement in block:
        context.budget.spend(1, statement.span)
        if isinstance(statement, tree.Declaration):
            for item in statement.items:
                declare(scope, statement.kind, item)
    placed = []
    for statement in block:
        if isinstance(statement, tree.For):
            for inner in evaluator.passes(statement):
                placed += unroll(context, inner, statement.body, declare)
        elif isinstance(statement, tree.Conditional | tree.MatchStatement):
            left, blocks = _decide(evaluator, statement)
            inside = tuple([unroll(context, Scope(scope), each, declare) for each in blocks])
            if left:
                placed.append(Placed(scope, left, inside))
            else:
                placed += [inner._replace(optional=True) for inner in inside[0]]
        elif not isinstance(statement, tree.Constant):
            placed.append(Placed(scope, statement))
    return placed


def _decide(
    evaluator: Evaluator, choice: tree.Conditional | tree.MatchStatement
) -> tuple[tree.Statement | None, list[tree.Block]]:
    """What is left of a choice once constants have had their say, and its blocks."""
    if isinstance(choice, tree.MatchStatement):
        blocks = [block for _, block in choice.arms]
        if not evaluator.is_constant(choice.subject):
            return choice, blocks
        subject = evaluator.number(choice.subject)
        arms = evaluator.arms([patterns for patterns, _ in choice.arms], subject)
        taken = arms.taken(subject.value)
        return None, [() if taken is None else blocks[taken]]
    branches, otherwise = [], choice.otherwise
    for condition, block in choice.branches:
        if not evaluator.is_constant(condition):
            branches.append((condition, block))
        elif evaluator.condition(condition) == ONE:
            otherwise = block
            break
    left = tree.Conditional(choice.span, tuple(branches), otherwise) if branches else None
    return left, [*(block for _, block in branches), otherwise]
