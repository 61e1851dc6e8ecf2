"""Values from `-D`, as the expressions that take the place of those in the source."""

from __future__ import annotations

import operator
import os
from collections.abc import Mapping, Sequence

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.limits import check_number
from lifecircuit.frontend.hdl.text import text_bytes
from lifecircuit.frontend.images import split_load_address
from lifecircuit.frontend.syntax import suggestion


def read_defines(
    defines: Mapping[str, int | str], constants: Sequence[tree.Constant], module: tree.Module
) -> dict[str, tree.Expression]:
    defaults: dict[str, tree.Expression | None] = {c.name.text: c.value for c in constants}
    defaults |= {name.text: default for name, default in module.parameters}
    file = Span(module.name.span.file)
    settings: dict[str, tree.Expression] = {}
    for name, value in defines.items():
        if name not in defaults:
            listed = ", ".join(defaults) or "nothing here"
            hint = suggestion(name, defaults, f"-D can set: {listed}")
            raise LifeCircuitError(f"there is no constant or parameter `{name}`", file, hint)
        if isinstance(defaults[name], tree.Text):
            settings[name] = _text(name, value, file)
            continue
        try:
            number = int(value, 0) if isinstance(value, str) else operator.index(value)
        except ValueError:
            if value != name and any(value == c.name.text for c in constants):
                settings[name] = tree.Identifier(file, str(value))  # such as a member of an enum
            else:
                settings[name] = _file(name, str(value), defaults[name], file)
        else:
            check_number(number.bit_length(), file)
            settings[name] = tree.Literal(file, number, 0)
    return settings


def _text(name: str, value: int | str, file: Span) -> tree.Expression:
    if not isinstance(value, str):  # how it was spelt is no longer known
        hint = f"""put digits in quotes: -D '{name}="007"'"""
        raise LifeCircuitError(f"`{name}` is a string, but is given a number", file, hint)
    return tree.Text(file, text_bytes(value, file))


def _file(name: str, text: str, default: tree.Expression | None, file: Span) -> tree.Expression:
    if not isinstance(default, tree.FileName | tree.Listing | tree.Identifier | None):
        raise LifeCircuitError(
            f"the value for `{name}` is not a number", file, "write it like 12, -3, 0b1100 or 0xc"
        )
    # A name typed at a prompt means first the file that the shell would find.
    path = text.strip('"')
    is_here = os.path.isfile(split_load_address(path)[0])
    return tree.FileName(file, os.path.abspath(path) if is_here else path)
