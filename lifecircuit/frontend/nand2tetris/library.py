"""Where parts come from: the files named, neighbouring files, and then the built-in chips."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from lifecircuit.diagnostics import LifeCircuitError, Span, warn
from lifecircuit.files import read_text
from lifecircuit.frontend.hierarchy import check_hierarchy, choose_top, find_file
from lifecircuit.frontend.nand2tetris.builtins import BUILTINS
from lifecircuit.frontend.nand2tetris.chips import Chip, parse_chip
from lifecircuit.frontend.syntax import nearest

_LARGE_RAMS = ("RAM512", "RAM4K", "RAM16K")
_MOST_INSTANCES = 100_000  # with more, large RAMs are not built from their flip-flops


def gather_chips(
    texts: Mapping[str, str], top: str | None, include: Sequence[Path]
) -> tuple[Chip, dict[str, Chip]]:
    """The top chip, and every chip that it needs, by name."""
    chips: dict[str, Chip] = {}
    for file, text in texts.items():
        chip = parse_chip(text, file)
        if chips.setdefault(chip.name, chip) is not chip:
            raise LifeCircuitError(
                f"there are two chips called `{chip.name}`",
                [chips[chip.name].span, chip.span],
                "name only one of these files",
            )
    used = {part.chip for chip in chips.values() for part in chip.parts}
    roots = [name for name in chips if name not in used] or list(chips)
    top = choose_top(top, list(chips), roots, Span(next(iter(texts))))
    folders = [*dict.fromkeys(Path(file).parent for file in texts), *include]

    needed: dict[str, Chip] = {}

    def parts_of(name: str) -> Iterator[tuple[str, Span]]:
        needed[name] = chips[name]
        _check_complete(chips[name], is_top=name == top)
        for part in chips[name].parts:
            if part.chip not in chips:
                chips[part.chip] = _find(part.chip, folders, part.span)
            yield part.chip, part.span

    if check_hierarchy(top, parts_of, math.inf) > _MOST_INSTANCES:
        own = {n: chips[n] for n in _LARGE_RAMS if n in needed and n != top and chips[n].parts}
        chips.update({name: _built_in(name, chip.span) for name, chip in own.items()})
        needed.clear()
        check_hierarchy(top, parts_of)
        for name in sorted(own.keys() & needed.keys()):
            warn(
                f"the built-in `{name}` stands in for this one, which has too many parts",
                own[name].span,
                "test it with its own script",
            )
    return chips[top], needed


def _find(name: str, folders: Sequence[Path], span: Span) -> Chip:
    if path := find_file(f"{name}.hdl", folders):
        chip = parse_chip(read_text(path), str(path))
        if chip.name != name:
            raise LifeCircuitError(
                f"{path.name} holds the chip `{chip.name}`",
                [chip.span, span],
                "give a chip and its file the same name",
            )
        return chip
    if name not in BUILTINS:
        raise _unknown(name, span)
    return _built_in(name, span)


def _built_in(name: str, span: Span) -> Chip:
    return Chip(name, BUILTINS[name].inputs, BUILTINS[name].outputs, (), name, span)


def _check_complete(chip: Chip, is_top: bool) -> None:
    if not chip.outputs and not is_top:
        raise LifeCircuitError(f"`{chip.name}` has no outputs", chip.span, "add `OUT out;`")
    if chip.builtin is None:
        if not chip.parts:
            way_out = f", or move its file away to use the built-in {chip.name}"
            raise LifeCircuitError(
                f"`{chip.name}` has no parts yet",
                chip.span,
                f"write them{way_out if chip.name in BUILTINS else ''}",
            )
    elif (builtin := BUILTINS.get(chip.builtin)) is None:
        raise _unknown(chip.builtin, chip.span)
    elif (builtin.inputs, builtin.outputs) != (chip.inputs, chip.outputs):
        pins = builtin.inputs | builtin.outputs
        raise LifeCircuitError(
            f"these are not the pins of the built-in `{chip.builtin}`",
            chip.span,
            f"it has {', '.join(f'{pin}[{width}]' for pin, width in pins.items())}",
        )


def _unknown(name: str, span: Span) -> LifeCircuitError:
    close = nearest(name, BUILTINS)
    guess = f"did you mean `{close}`? Otherwise " if close else ""
    return LifeCircuitError(
        f"there is no chip `{name}`",
        span,
        f"{guess}put {name}.hdl beside this file, or give its folder with -I",
    )
