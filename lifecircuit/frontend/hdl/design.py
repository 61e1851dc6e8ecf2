"""From parsed files to a netlist and its tests."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.context import Context
from lifecircuit.frontend.hdl.defines import read_defines
from lifecircuit.frontend.hdl.expressions import Evaluator
from lifecircuit.frontend.hdl.instance import Instance
from lifecircuit.frontend.hdl.scope import declared_twice
from lifecircuit.frontend.hdl.testbench import build_cases
from lifecircuit.frontend.hdl.unused import judge_unused
from lifecircuit.frontend.syntax import suggestion
from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.rewrite import remove_dead_logic
from lifecircuit.netlist.testcases import Design
from lifecircuit.netlist.writes import merge_writes

Files = Mapping[str, Sequence[tree.Item]]


def build_design(
    files: Files,
    top: str | None,
    defines: Mapping[str, int | str],
    include: Sequence[Path],
    fold: bool,
) -> Design:
    items = [item for items in files.values() for item in items]
    modules = _modules(items)
    module = _top(modules, top, Span(list(files)[-1]))
    builder = Builder(module.name.text, fold=fold)
    context = Context(builder, modules, include)
    constants = [item for item in items if isinstance(item, tree.Constant)]
    settings = read_defines(defines, constants, module)
    evaluator = Evaluator(context, context.globals)
    evaluator.define_constants(
        [c._replace(value=settings.get(c.name.text, c.value)) for c in constants]
    )
    parameters = {name: evaluator.constant(node) for name, node in settings.items()}
    instance = Instance(context, module, parameters)
    for port in module.inputs:
        builder.span = port.name.span
        wires = instance.inputs[port.name.text].bits
        instance.drive(wires, builder.input(port.name.text, len(wires)), port.name.span)
    for name, signal in instance.outputs.items():
        builder.output(name, signal.bits)
    instance.build()
    whole = builder.connect()
    cases = build_cases(context, instance.scope, _tests(files, module), whole)
    judge_unused(context, [item for item in items if isinstance(item, tree.Test)])
    context.slips.report()
    # The inputs of instances help in a waveform, but only repeat other names in a pattern.
    aliases = {name for _, symbol, name in context.declared if symbol.kind == "input"}
    signals = {name: bus for name, bus in whole.signals.items() if name not in aliases}
    return Design(merge_writes(remove_dead_logic(replace(whole, signals=signals))), cases, whole)


def _modules(items: Sequence[tree.Item]) -> dict[str, tree.Module]:
    modules: dict[str, tree.Module] = {}
    for item in items:
        if isinstance(item, tree.Module):
            if item.name.text in modules:
                raise declared_twice(modules[item.name.text].name, item.name)
            if not item.outputs:
                raise LifeCircuitError(
                    f"`{item.name.text}` has no outputs", item.name.span, "list them after `->`"
                )
            modules[item.name.text] = item
    return modules


def _top(modules: Mapping[str, tree.Module], top: str | None, file: Span) -> tree.Module:
    if not modules:
        raise LifeCircuitError(
            "there is no module", file, "write one: `module both(a, b) -> (y) { y = a & b; }`"
        )
    if top is not None and top not in modules:
        hint = suggestion(top, modules, f"the modules are: {', '.join(modules)}")
        raise LifeCircuitError(f"there is no module `{top}`", file, hint)
    return modules[top or list(modules)[-1]]


def _tests(files: Files, top: tree.Module) -> Iterator[tree.Test]:
    """A test belongs to the module above it in its file, or to the top if there is none."""
    for items in files.values():
        owner = top
        for item in items:
            if isinstance(item, tree.Module):
                owner = item
            elif isinstance(item, tree.Test) and owner is top:
                yield item
