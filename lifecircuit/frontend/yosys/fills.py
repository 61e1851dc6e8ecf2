"""The order of `$readmemh` and plain assignments in `initial` blocks.

Yosys loads every image first, so that `rom[k] = 0` would wipe an image that is read after it.
"""

from __future__ import annotations

import re
from dataclasses import replace

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.yosys.checks import is_vague
from lifecircuit.frontend.yosys.draft import Draft
from lifecircuit.frontend.yosys.modules import Cell, MemoryShape, number
from lifecircuit.frontend.yosys.staging import Staging
from lifecircuit.frontend.yosys.unknowns import filled_words

_SCOPE = re.compile(r"\b(?:initial|task)\b")


def order_fills(draft: Draft, staging: Staging) -> None:
    fills: dict[str, list[Cell]] = {}
    for cell in draft.cells:
        if cell.type.startswith("$meminit"):
            fills.setdefault(cell.memory, []).append(cell)
    for memory in draft.module().memories:
        cells = sorted(fills.get(memory.name, ()), key=lambda c: number(c.parameters["PRIORITY"]))
        if len(cells) > 1:
            ordered = _ordered(draft, staging, memory, cells)
            draft.remove(cells)
            draft.cells += [
                replace(cell, parameters={**cell.parameters, "PRIORITY": rank})
                for rank, cell in enumerate(ordered)
            ]


def _ordered(draft: Draft, staging: Staging, memory: MemoryShape, cells: list[Cell]) -> list[Cell]:
    code, declared = staging.code_at(memory.span)
    name = re.escape(memory.name.rpartition(".")[2])
    end = code.find("endmodule", declared)
    call = re.compile(rf"\$readmem[bh]\s*\([^;]*?,\s*\\?{name}\s*[,)]")
    calls = [
        found.start() for found in call.finditer(code, declared, end if end > 0 else len(code))
    ]
    module, images, assignments = draft.module(), [], []
    for cell in cells:
        text, offset = staging.code_at(cell.span)
        # Older versions give the cells of an image no line.
        if is_vague(module, cell.span) or text.startswith("$readmem", offset):
            images.append(cell)
        else:
            assignments.append((cell, offset if text is code else None))
    loaded = {address for cell in images for address in filled_words(draft, cell)}
    scopes = [(found.start(), found[0]) for found in _SCOPE.finditer(code)]

    def in_task(offset: int) -> bool:
        return max((scope for scope in scopes if scope[0] < offset), default=(0, ""))[1] == "task"

    before, after = list[Cell](), list[Cell]()
    for cell, place in assignments:
        if loaded.isdisjoint(filled_words(draft, cell)):
            after.append(cell)
        elif (
            not calls
            or place is None
            or calls[0] < place < calls[-1]
            or (any(map(in_task, [place, *calls])))
        ):
            raise LifeCircuitError(
                f"cannot tell whether this fills `{memory.name}` before or after `$readmem`",
                cell.span,
                "in one `initial` block, fill the memory, read its images and then patch it",
            )
        else:
            (before if place < calls[0] else after).append(cell)
    return [*before, *images, *after]
