"""What an instance offers to the module that calls it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.values import BusValue
from lifecircuit.frontend.syntax import suggestion


class Results(NamedTuple):
    module: str
    outputs: Mapping[str, BusValue]
    inner: Mapping[str, BusValue]  # only of a foreign module, whose source may not be ours to edit

    def pick(self, which: int | tree.Identifier) -> BusValue:
        if isinstance(which, int):  # `check_count` comes later
            return list(self.outputs.values())[min(which, len(self.outputs) - 1)]
        known = {**self.inner, **self.outputs}
        if which.text not in known:
            hint = suggestion(which.text, known, f"its outputs are ({', '.join(self.outputs)})")
            what = "signal" if self.inner else "output"
            raise LifeCircuitError(
                f"`{self.module}` has no {what} `{which.text}`", which.span, hint
            )
        return known[which.text]

    def check_count(self, statement: tree.Unpacking) -> None:
        if isinstance(statement.picks[0], int) and len(statement.picks) != len(self.outputs):
            raise LifeCircuitError(
                f"`{self.module}` has {len(self.outputs)} outputs, not {len(statement.picks)}",
                statement.span,
                f"they are ({', '.join(self.outputs)}); write `_` for one that you do not need, "
                "or take some by name: `(output => wire)`",
            )
