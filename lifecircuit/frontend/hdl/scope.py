"""What names mean at a place in the source."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.habits import hint_for_name
from lifecircuit.frontend.hdl.values import Value
from lifecircuit.frontend.syntax import suggestion


@dataclass(eq=False, slots=True)
class Symbol:
    name: tree.Identifier
    kind: str  # constant, input, output, wire, register or memory
    value: Value | None = None  # None until a constant is evaluated or a wire's width is known
    prefix: str = ""  # of its name in the netlist
    bare: bool = False  # declared with no width, and so one bit wide


class Scope:
    def __init__(self, parent: Scope | None = None, prefix: str | None = None) -> None:
        """A module or a pass of a loop has a `prefix`, and is home to undeclared wires."""
        self.parent = parent
        self.prefix: str = parent.prefix if parent and prefix is None else prefix or ""
        self.home: Scope = parent.home if parent and prefix is None else self
        self.symbols: dict[str, Symbol] = {}

    def declare(self, name: tree.Identifier, kind: str, value: Value | None = None) -> Symbol:
        if tree.is_ignored(name):
            raise LifeCircuitError("`_` cannot be a name", name.span, "choose another")
        if name.text in self.symbols:
            raise declared_twice(self.symbols[name.text].name, name)
        self.symbols[name.text] = Symbol(name, kind, value, self.prefix)
        return self.symbols[name.text]

    def find(self, name: str) -> Symbol | None:
        return next((scope.symbols[name] for scope in self._chain() if name in scope.symbols), None)

    def look_up(
        self, name: tree.Identifier, hint: str = "declare it, or give it a value"
    ) -> Symbol:
        symbol = self.find(name.text)
        if symbol is None:
            known = [other for scope in self._chain() for other in scope.symbols]
            hint = suggestion(name.text, known, hint_for_name(name.text, hint))
            raise LifeCircuitError(f"unknown name `{name.text}`", name.span, hint)
        return symbol

    def _chain(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent


def declared_twice(first: tree.Identifier, second: tree.Identifier) -> LifeCircuitError:
    return LifeCircuitError(
        f"`{first.text}` is declared twice", [first.span, second.span], "rename or remove one"
    )


def in_dependency_order(
    needs: Mapping[Symbol, Sequence[Symbol | None]], complaint: str, hint: str
) -> list[Symbol]:
    """The keys of `needs`, each after those that it needs. A circle is refused and named."""
    graph = {symbol: [n for n in needed if n and n in needs] for symbol, needed in needs.items()}
    try:
        return list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        circle: list[Symbol] = error.args[1][::-1]
        chain = " <- ".join(symbol.name.text for symbol in circle)
        spans: list[Span] = [symbol.name.span for symbol in circle[:-1]]
        raise LifeCircuitError(
            f"{complaint}: `{circle[0].name.text}` depends on itself ({chain})", spans, hint
        ) from None
