"""Wires that nothing reads and registers that nothing updates, as the source is written."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.context import Context
from lifecircuit.frontend.hdl.scope import Symbol
from lifecircuit.frontend.hdl.slips import Slip, Slips


def judge_unused(context: Context, tests: Iterable[tree.Test]) -> None:
    watched = {name.rpartition(".")[2] for name in tree.names(tests)}
    uses: dict[str, _Uses] = {}
    for module, symbol, _ in context.declared:
        if module is None:
            continue
        if module.name.text not in uses:
            uses[module.name.text] = _Uses(module)
        if symbol.name.text not in watched or symbol.kind != "wire":
            uses[module.name.text].judge(symbol, context.slips)


class _Uses:
    """The names in a module. A branch that constants leave out counts too."""

    def __init__(self, module: tree.Module) -> None:
        self.read: set[str] = set()
        self.written: set[str] = set()
        pending: list[object] = list(module.body)
        while pending:
            match node := pending.pop():
                case tree.Identifier():
                    self.read.add(node.text)
                case tree.Declarator() | tree.Argument():
                    pending.append(node.value)
                case tree.Call():
                    pending += node.arguments
                case tree.Assignment() | tree.Update():
                    pending += [node.value, *self._indices([node.target])]
                case tree.Unpacking():
                    pending += [node.value, *self._indices(node.targets)]
                case tuple():
                    pending += node

    def _indices(self, targets: Iterable[tree.Expression]) -> Iterator[tree.Expression]:
        for target in targets:
            while isinstance(target, tree.Index | tree.Slice):
                if isinstance(target, tree.Index):
                    yield target.position
                target = target.base
            if isinstance(target, tree.Concatenation):
                yield from self._indices(target.items)
            elif isinstance(target, tree.Identifier):
                self.written.add(target.text)

    def judge(self, symbol: Symbol, slips: Slips) -> None:
        name = symbol.name.text
        if name.startswith("_"):
            return
        if symbol.kind == "register" and name not in self.written:
            hint = f"give it a next value, `{name} <= ...;`, or make it a `const`"
            slips.judge(
                symbol.name.span, name, Slip(f"the register `{name}` is never updated", hint)
            )
        elif symbol.kind == "wire" and name not in self.read:
            hint = f"check its spelling, remove it, or call it `_{name}`"
            slips.judge(symbol.name.span, name, Slip(f"the wire `{name}` is never read", hint))
