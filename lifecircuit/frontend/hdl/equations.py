"""The ports of a file of bare equations: what they only read, and what they assign."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.context import Context
from lifecircuit.frontend.hdl.expressions import Evaluator
from lifecircuit.frontend.hdl.foreign import declarator
from lifecircuit.frontend.hdl.instance import Instance
from lifecircuit.frontend.hdl.values import BusValue, is_signed

_NO_INPUT = re.compile(r"(?i)true|false|_|.*\..*")  # these get the error of an unknown name


def with_ports(context: Context, module: tree.Module) -> tree.Module:
    """The equations are built once on trial, to learn the widths of their results."""
    equations = [s for s in module.body if isinstance(s, tree.Assignment | tree.Unpacking)]
    targets = [
        target
        for each in equations
        for target in (each.targets if isinstance(each, tree.Unpacking) else [each.target])
    ]
    assigned = {name.text: name for target in targets for name in _assigned(target)}
    read = {name.text: name for each in equations[::-1] for name in _read(each.value)}
    widths = _indexed_widths(context, module.body)
    inputs = tuple(
        declarator(read[text], widths.get(text, 1))
        for text in sorted(read, key=_alphabetical)
        if not (text in assigned or context.globals.find(text) or _NO_INPUT.fullmatch(text))
    )
    whole = {target.text for target in targets if isinstance(target, tree.Identifier)}
    pieced = [declarator(n, widths.get(t, 1)) for t, n in assigned.items() if t not in whole]

    def declaring(wires: list[tree.Declarator]) -> tree.Block:
        return tree.Declaration(module.name.span, "wire", tuple(wires)), *module.body

    trial = Instance(context.trial(), module._replace(inputs=inputs, body=declaring(pieced)), {})
    trial.build()
    outputs = []
    for text, name in assigned.items():
        if not text.startswith("_"):
            value = trial.scope.look_up(name).value
            assert isinstance(value, BusValue)
            outputs.append(declarator(name, len(value.bits), is_signed(value)))
    if not outputs:
        hint = "a name that starts with `_` is no output"
        raise LifeCircuitError("the equations have no outputs", module.name.span, hint)
    hidden = [wire for wire in pieced if wire.name.text.startswith("_")]
    return tree.Module(module.name, (), inputs, tuple(outputs), declaring(hidden))


def _assigned(target: tree.Expression) -> Iterator[tree.Identifier]:
    while isinstance(target, tree.Index | tree.Slice):
        target = target.base
    if isinstance(target, tree.Concatenation):
        for item in target.items:
            yield from _assigned(item)
    elif isinstance(target, tree.Identifier) and not tree.is_ignored(target):
        yield target


def _read(value: tree.Expression | tree.Range) -> Iterator[tree.Identifier]:
    for part in tree.walk(value):
        if isinstance(part, tree.Identifier):
            yield part
        elif isinstance(part, tree.Comprehension):
            yield from (name for name in _read(part.item) if name.text != part.variable.text)
            yield from _read(part.over)
        else:
            for argument in part.arguments:
                yield from _read(argument.value)


def _indexed_widths(context: Context, body: tree.Block) -> dict[str, int]:
    """A name is as wide as its highest constant index needs."""
    evaluator, widths = Evaluator(context, context.globals), dict[str, int]()
    for node in tree.nodes(body):
        if isinstance(node, tree.Index | tree.Slice) and isinstance(node.base, tree.Identifier):
            high = node.position if isinstance(node, tree.Index) else node.high
            if evaluator.is_constant(high):
                name = node.base.text
                widths[name] = max(widths.get(name, 1), evaluator.integer(high) + 1)
    return widths


def _alphabetical(name: str) -> tuple[str, str]:
    """`x2` comes before `x10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), name.casefold()), name
