"""Start values: initialisers, `initial` blocks and `$readmemh`, run in the order written."""

from __future__ import annotations

from math import prod
from pathlib import Path

from pyslang import ast

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.hierarchy import find_file
from lifecircuit.frontend.images import read_words, split_load_address
from lifecircuit.frontend.verilog import words
from lifecircuit.frontend.verilog.draft import Bits, Z
from lifecircuit.frontend.verilog.processes import Process
from lifecircuit.frontend.verilog.variables import VariableWord, dimensions, position
from lifecircuit.netlist.gates import ONE


class Initial(Process):
    def finish(self) -> None:
        for word, assigned in self.results():
            word.start = tuple(map(self.draft.either, assigned.enables, word.start, assigned.bits))
            if max(word.start) > ONE or min(word.start) < Z or max(assigned.enables) > ONE:
                raise LifeCircuitError(
                    f"the start value of `{word.name}` is not a constant",
                    self.places[word],
                    "use numbers and parameters; to follow a signal, declare a `wire`",
                )

    def before(self, word: VariableWord) -> Bits:
        return word.start if word.variable.net is None else word.read()

    def system_task(self, call: ast.CallExpression) -> None:
        name = call.subroutineName
        if name in ("$readmemh", "$readmemb"):
            self._read_image(call)
        elif name in ("$error", "$fatal") and self.branches.path == ONE:
            hint = "check the parameters that it tests"
            raise LifeCircuitError(f"the design calls `{name}` as it starts", self.span(call), hint)
        else:
            super().system_task(call)

    def _read_image(self, call: ast.CallExpression) -> None:
        name, assignment, *ends = call.arguments
        (path, load), target = self._find_image(name), assignment.left
        ranges, kind = dimensions(target.type)
        width, row = kind.bitstreamWidth, prod(each.width for each in ranges[1:])
        lowest, depth = ranges[0].lower * row, ranges[0].width * row
        start, finish = (*(int(self.evaluate(end)) * row for end in ends), None, None)[:2]
        image = read_words(
            path,
            width,
            depth,
            binary=call.subroutineName == "$readmemb",
            load=load,
            first=lowest,
            start=start,
            finish=None if finish is None else finish + row - 1,
        )
        for address, value in image.items():
            offset = width * position(ranges, address - lowest)
            self.assign_part(target, offset, words.constant(value, width), (ONE,) * width, False)

    def _find_image(self, name: ast.Expression) -> tuple[Path, int | None]:
        text, span = self.evaluate(name), self.span(name)
        if not isinstance(text, str):
            number = words.number(self.draft.levels(self.bits_of(text, name))) or 0
            data = number.to_bytes(text.bitWidth // 8 + 1).replace(b"\0", b"")
            text = data.decode(errors="replace")
        wanted, load = split_load_address(text)
        path = find_file(wanted, [Path()]) if text in self.design.given else None
        if path := path or self.design.sources.find(wanted, span.file):
            return path, load
        raise LifeCircuitError(f"cannot find `{text}`", span, "give its folder with -I")
