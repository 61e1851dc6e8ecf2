"""Designs made of parts: their files, their top, and their tree before it is flattened."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.netlist.gates import MAX_NODES

MAX_DEPTH = 200


def find_file(name: str, folders: Iterable[Path]) -> Path | None:
    # Unlike `Path.is_file`, this answers for names that are too long or hold a NUL.
    return next((folder / name for folder in folders if os.path.isfile(folder / name)), None)


def choose_top(top: str | None, modules: list[str], roots: list[str], file: Span) -> str:
    """`roots` are the modules that no other contains."""
    if not modules:
        raise LifeCircuitError("there is no module", file, "name a file that defines one")
    if top is None and len(roots) == 1:
        return roots[0]
    if top is None or top not in modules:
        raise LifeCircuitError(
            "cannot tell which module is the top" if top is None else f"there is no module `{top}`",
            file,
            f"give --top one of: {', '.join(roots if roots and top is None else modules)}",
        )
    return top


def check_hierarchy(
    top: str, parts_of: Callable[[str], Iterable[tuple[str, Span]]], most: float = MAX_NODES
) -> int:
    """Refuse a part that contains itself, and a tree too deep or too large to flatten.

    `parts_of` is called once for each name that `top` reaches. Return the number of instances.
    """
    measured: dict[str, tuple[int, int]] = {}  # instances and levels, with the part itself

    def measure(path: tuple[str, ...]) -> tuple[int, int]:
        instances = levels = 1
        for part, span in parts_of(path[-1]):
            if part in path:
                chain = " contains ".join((*path[path.index(part) :], part))
                raise LifeCircuitError(
                    f"`{part}` contains itself ({chain})", span, "build it from other parts"
                )
            if part not in measured and len(path) < MAX_DEPTH:
                measured[part] = measure((*path, part))
            count, depth = measured.get(part, (1, 1))
            instances, levels = instances + count, max(levels, depth + 1)
            if len(path) + depth > MAX_DEPTH:
                raise LifeCircuitError(
                    f"parts are nested more than {MAX_DEPTH} deep", span, "flatten the design"
                )
            if instances > most:
                raise LifeCircuitError(
                    f"`{path[-1]}` expands to more than {most:,} parts",
                    span,
                    "use a smaller design",
                )
        return instances, levels

    return measure((top,))[0]
