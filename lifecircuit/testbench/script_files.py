"""The files that go with a test script: its chip, its program and its expected table."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.files import read_text
from lifecircuit.frontend.hierarchy import find_file
from lifecircuit.testbench.script_syntax import Command

_PRIMITIVES = {"Nand": "a, b", "DFF": "in"}  # nobody writes these, but they have scripts


def named_file(script: Path, commands: Sequence[Command], name: str) -> Path | None:
    """The file that the command `name` gives, if the script has one."""
    naming = [command for command in commands if command.name == name and command.words]
    if not naming:
        return None
    if len(naming) > 1:
        raise LifeCircuitError(
            f"`{name}` appears twice", [c.span for c in naming[:2]], "use a script for each file"
        )
    wanted, span = naming[0].words[-1], naming[0].span
    if name == "load" and not wanted.lower().endswith(".hdl"):
        raise LifeCircuitError(
            f"`{wanted}` is not a chip", span, "only the hardware simulator's scripts run here"
        )
    if path := beside(script, wanted):
        return path
    raise LifeCircuitError(f"cannot find `{wanted}`", span, "put it beside the script")


def chip_source(script: Path, commands: Sequence[Command], top: str | None) -> dict[str, str]:
    """Without `load`, the chip whose name starts the script's, as `ALU` does `ALU-basic`."""
    if top is None and (loaded := named_file(script, commands, "load")):
        return {str(loaded): read_text(loaded)}
    # `Not16.tst` is not for `Not`.
    ends = [found.start() for found in re.finditer(r"[^a-z0-9]|$", script.stem)]
    for name in [top] if top else [script.stem[:end] for end in reversed(ends) if end]:
        if path := beside(script, f"{name}.hdl"):
            return {str(path): read_text(path)}
        if name in _PRIMITIVES:
            return {f"{name}.hdl": f"CHIP {name} {{ IN {_PRIMITIVES[name]}; OUT out; BUILTIN; }}"}
    raise LifeCircuitError(
        f"there is no {top}.hdl beside the script" if top else "the script loads no chip",
        Span(str(script)),
        "give the chip's file too, or add `load Chip.hdl,`",
    )


def beside(script: Path, name: str) -> Path | None:
    """Scripts come from systems on which the case of a file's name does not count."""
    others = (path for path in sorted(script.parent.glob("*")) if path.name.lower() == name.lower())
    return find_file(name, [script.parent]) or next(others, None)
