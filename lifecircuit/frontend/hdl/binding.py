"""Matching the arguments of an instance to its module's parameters and inputs."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.context import Context
from lifecircuit.frontend.hdl.expressions import Evaluator
from lifecircuit.frontend.hdl.foreign import Foreign
from lifecircuit.frontend.hdl.limits import MAX_INSTANCE_DEPTH
from lifecircuit.frontend.hdl.scope import Scope
from lifecircuit.frontend.hdl.values import ImageValue, Known, settled
from lifecircuit.frontend.images import split_load_address
from lifecircuit.frontend.syntax import suggestion

if TYPE_CHECKING:
    from lifecircuit.frontend.hdl.instance import Instance

_CLOCK = re.compile(r"(?i)(?:^|_)(?:clk|clock)(?:_i|_in)?$")


def bind(
    call: tree.Call, arguments: Sequence[tree.Argument], names: Sequence[str], kind: str
) -> dict[str, tree.Expression]:
    """By position or by name. Every input must be given; a parameter may have a default."""
    module = call.name.text
    usage = f"the {kind}s of `{module}` are ({', '.join(names)})"
    bound: dict[str, tree.Expression] = {}
    for position, (span, named, value) in enumerate(arguments):
        if position >= len(names) and not named:
            raise LifeCircuitError(f"`{module}` is given too many {kind}s", span, usage)
        name = named.text if named else names[position]
        if name not in names:
            hint = suggestion(name, names, usage)
            hint = f"leave it out: the clock is implicit; {usage}" if _CLOCK.search(name) else hint
            raise LifeCircuitError(f"`{module}` has no {kind} `{name}`", span, hint)
        if name in bound:
            raise LifeCircuitError(f"the {kind} `{name}` is given twice", span, usage)
        bound[name] = value
    missing = [name for name in names if name not in bound]
    if missing and kind == "input":
        raise LifeCircuitError(
            f"`{module}` is not given its input `{missing[0]}`", call.span, usage
        )
    return bound


def foreign_parameters(
    call: tree.Call, module: Foreign, evaluator: Evaluator
) -> dict[str, int | str]:
    """Its reader checks the names, since one may also be a macro's."""
    named = [argument.name.text for argument in call.parameters if argument.name]
    names = list(dict.fromkeys([*module.parameters, *named]))
    values: dict[str, int | str] = {}
    for name, node in bind(call, call.parameters, names, "parameter").items():
        if isinstance(node, tree.FileName):  # it may be any text
            beside = Path(node.span.file).parent / node.path
            is_file = os.path.isfile(split_load_address(str(beside))[0])
            values[name] = os.path.abspath(beside) if is_file else node.path
        elif isinstance(value := evaluator.constant(node), ImageValue):
            load = "" if value.load is None else f"@{value.load:#x}"
            values[name] = os.path.abspath(value.path) + load
        else:
            values[name] = evaluator.integer(node)
    return values


def parameter_scope(
    context: Context,
    module: tree.Module,
    given: Mapping[str, Known],
    prefix: str,
    called_at: Span | None,
) -> Scope:
    scope = Scope(context.globals, prefix)
    for name, default in module.parameters:
        if name.text in given:
            value = given[name.text]
        elif default:
            value = Evaluator(context, scope).constant(default)
        else:
            raise LifeCircuitError(
                f"the parameter `{name.text}` of `{module.name.text}` has no value",
                called_at or name.span,
                f"write `{module.name.text}#({name.text} = ...)(...)`, or give it a default"
                if called_at
                else f"pass -D {name.text}=VALUE, or give it a default",
            )
        scope.declare(name, "constant", settled(value))
    return scope


def check_recursion(child: Instance, callers: Sequence[tuple[Instance, Span]]) -> None:
    """A module may use itself only with other parameters, and only so deep."""
    name = child.module.name.text
    for depth, (caller, _) in enumerate(callers):
        if caller.module is child.module and caller.settings == child.settings:
            chain = " -> ".join([*(other.module.name.text for other, _ in callers[depth:]), name])
            raise LifeCircuitError(
                f"recursion: `{name}` contains itself ({chain})",
                [span for _, span in callers[depth:]],
                "a module can use itself only with other parameters, under an `if` that ends it",
            )
    if len(callers) > MAX_INSTANCE_DEPTH:
        raise LifeCircuitError(
            f"instances are nested more than {MAX_INSTANCE_DEPTH} deep",
            callers[-1][1],
            "if this is recursion, end it with an `if` on a parameter",
        )
