"""Gathering the files of a design. Nothing heavy loads until they have all parsed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from os.path import realpath

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.files import decode_text, read_bytes
from lifecircuit.frontend.formats import Request, format_of
from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.context import find_file
from lifecircuit.frontend.hdl.foreign import ForeignFile, foreign_modules
from lifecircuit.frontend.hdl.parser import parse_hdl
from lifecircuit.frontend.strangers import refuse_file
from lifecircuit.netlist.testcases import Design


def read_hdl(request: Request) -> Design:
    gathering = _Gathering(request)
    for name, data in request.files.items():
        gathering.add(name, data)

    from lifecircuit.frontend.hdl.design import build_design

    modules = foreign_modules(gathering.foreign, request)
    design = build_design(gathering.files, modules, request)
    used = {name for module in modules.values() if module.loaded for name in module.request.files}
    for file in gathering.foreign:
        if file.name in request.files and file.name not in used:
            raise LifeCircuitError(
                f"`{design.netlist.name}` uses nothing in this file",
                Span(file.name),
                "give --top, or leave it out; test vectors go after --vectors",
            )
    return design


class _Gathering:
    """Every file once, after the files that it imports."""

    def __init__(self, request: Request) -> None:
        self.files: dict[str, Sequence[tree.Item]] = {}
        self.foreign: list[ForeignFile] = []
        self._include, self._seen = request.include, set[str]()
        self._stack: list[tuple[str, Sequence[tree.Item], Iterator[tree.Item]]] = []

    def add(self, name: str, data: bytes) -> None:
        if realpath(name) not in self._seen:
            self._open(name, data, Span(name))
        while self._stack:
            item = next((i for i in self._stack[-1][2] if isinstance(i, tree.Import)), None)
            if item is None:
                name, self.files[name], _ = self._stack.pop()
            elif realpath(path := find_file(item.path, item.span, self._include)) not in self._seen:
                self._open(str(path), read_bytes(path), item.span)

    def _open(self, name: str, data: bytes, span: Span) -> None:
        self._seen.add(realpath(name))
        text = decode_text(data)
        try:
            refuse_file(name, text)
        except LifeCircuitError as error:
            raise LifeCircuitError(error.message, span, error.hint) from None
        if kind := format_of(name, text):
            self.foreign.append(ForeignFile(name, data, kind, span))
        else:
            items = parse_hdl(text, name)
            self._stack.append((name, items, iter(items)))
