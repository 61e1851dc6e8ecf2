"""An enum is a constant list of its members, each of which knows the names of them all."""

from __future__ import annotations

from collections.abc import Callable

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.values import List, Number, width_of
from lifecircuit.netlist.formats import Format


def members(node: tree.Members, number: Callable[[tree.Expression], Number]) -> List:
    """A member with no code takes the one after the member before it."""
    named: dict[int, tree.Identifier] = {}
    code, width = -1, 1
    for name, given in node.items:
        value = number(given) if given else Number(code + 1)
        code, width = value.value, max(width, width_of(value))
        if code < 0:
            raise LifeCircuitError(f"`{name.text}` is negative", name.span, "use codes from 0 up")
        if code in named:
            raise LifeCircuitError(
                f"`{named[code].text}` and `{name.text}` are both {code}",
                [named[code].span, name.span],
                "give each member a code of its own",
            )
        named[code] = name
    form = Format(names=tuple((name.text, code) for code, name in named.items()))
    return List(tuple(Number(code, width, format=form) for code in named))
