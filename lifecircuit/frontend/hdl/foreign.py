"""The modules of imported files in other formats. Each is read once for each set of parameters."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.formats import Request, SourceFormat
from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.parser import module_name
from lifecircuit.frontend.hdl.scope import declared_twice
from lifecircuit.netlist.nodes import Bus, Netlist


class ForeignFile(NamedTuple):
    name: str
    data: bytes
    format: SourceFormat
    span: Span  # where it is imported


@dataclass(frozen=True, slots=True)
class Foreign:
    name: tree.Identifier
    parameters: tuple[str, ...]
    format: SourceFormat
    request: Request
    loaded: dict[tuple[tuple[str, int | str], ...], Netlist] = field(default_factory=dict)

    def load(self, parameters: Mapping[str, int | str], call: Span) -> Netlist:
        key = tuple(sorted(parameters.items()))
        if key not in self.loaded:
            try:
                self.loaded[key] = self.format.read(replace(self.request, defines=parameters))
            except LifeCircuitError as error:
                hint = error.hint.replace("-D ", "").replace("-D", "`#(...)`")
                raise LifeCircuitError(error.message, [*error.spans, call], hint) from None
        return self.loaded[key]

    def top(self) -> str:
        """The module that these files would give if they were the whole design."""
        if not self.format.modules:
            return self.name.text
        return self.format.read(replace(self.request, top=None)).name


def foreign_modules(files: Sequence[ForeignFile], design: Request) -> dict[str, Foreign]:
    """Files of one format that has modules are read together, so that they may use each other."""
    groups: dict[object, list[ForeignFile]] = {}
    for file in files:
        groups.setdefault(file.format if file.format.modules else file.name, []).append(file)
    modules: dict[str, Foreign] = {}
    for group in groups.values():
        first, kind = group[0], group[0].format
        data = {file.name: file.data for file in group}
        request = replace(design, files=data, top=None, defines={}, signs=True)
        listed = kind.modules(request) if kind.modules else {module_name(first.name): ()}
        for text, parameters in listed.items():
            name = tree.Identifier(first.span, text)
            if text in modules:
                raise declared_twice(modules[text].name, name)
            chosen = replace(request, top=text) if kind.modules else request
            modules[text] = Foreign(name, parameters, kind, chosen)
    return modules


def outline(netlist: Netlist, name: tree.Identifier) -> tree.Module:
    """A module with the netlist's ports, and nothing inside."""

    def ports(buses: Mapping[str, Bus]) -> tuple[tree.Declarator, ...]:
        return tuple(
            declarator(name._replace(text=port), len(bus), netlist.format(port).signed)
            for port, bus in buses.items()
        )

    if not netlist.outputs:
        raise LifeCircuitError(f"`{name.text}` has no outputs", name.span, "give it one")
    return tree.Module(name, (), ports(netlist.inputs), ports(netlist.outputs), ())


def declarator(name: tree.Identifier, width: int, signed: bool = False) -> tree.Declarator:
    kind = name._replace(text="signed") if signed else None
    return tree.Declarator(name, (tree.Literal(name.span, width, 0),), type=kind)
