"""What all the processes of a design share."""

from __future__ import annotations

import re
from collections.abc import Collection

from pyslang import ast

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.verilog.draft import Bits, NetlistDraft
from lifecircuit.frontend.verilog.slang import Elaboration
from lifecircuit.frontend.verilog.sources import VerilogSources
from lifecircuit.frontend.verilog.variables import Variable

MAX_REPEATS = 200_000
MAX_RECURSIONS = 10_000
_ESCAPED = re.compile(r"\\(\S+) ")


class SlangDesign:
    """`given` are the texts that `-D` gave."""

    def __init__(
        self,
        sources: VerilogSources,
        elaboration: Elaboration,
        draft: NetlistDraft,
        given: Collection[object],
    ) -> None:
        self.sources, self.elaboration, self.draft, self.given = sources, elaboration, draft, given
        self.variables: dict[ast.Symbol, Variable] = {}
        self.tables: dict[ast.Symbol, Bits] = {}  # the parameters that are arrays
        self._prefix = f"{elaboration.top.hierarchicalPath}."
        self._repeats = self._recursions = 0

    def name(self, symbol: ast.Symbol) -> str:
        """As in `cpu.alu.sum`, from the top module down."""
        return _ESCAPED.sub(r"\1", f"{symbol.hierarchicalPath}.".removeprefix(self._prefix)[:-1])

    def span(self, symbol: ast.Symbol) -> Span:
        body = symbol.parentScope.containingInstance
        return self.sources.span(symbol.location, "" if body is None else self.name(body))

    def variable(self, symbol: ast.ValueSymbol) -> Variable:
        if symbol not in self.variables:
            name = self.draft.unique(self.name(symbol))
            self.variables[symbol] = Variable(self.draft, symbol, name, self.span(symbol))
        return self.variables[symbol]

    def repeat(self, span: Span, recurs: bool = False) -> None:
        """Count one round of a loop, or one call."""
        self._repeats += 1
        self._recursions += recurs
        if self._recursions > MAX_RECURSIONS:
            raise LifeCircuitError(
                f"functions call themselves more than {MAX_RECURSIONS:,} times",
                span,
                "every call is built anew: use a loop",
            )
        if self._repeats > MAX_REPEATS:
            raise LifeCircuitError(
                f"the design's loops and calls run more than {MAX_REPEATS:,} times",
                span,
                "every loop is unrolled: give it a constant bound",
            )
