"""From parsed files to a netlist and its tests."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.formats import Request
from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.context import Context
from lifecircuit.frontend.hdl.defines import read_defines
from lifecircuit.frontend.hdl.equations import with_ports
from lifecircuit.frontend.hdl.expressions import Evaluator
from lifecircuit.frontend.hdl.foreign import Foreign
from lifecircuit.frontend.hdl.instance import Inlined, Instance
from lifecircuit.frontend.hdl.scope import declared_twice
from lifecircuit.frontend.hdl.testbench import build_cases
from lifecircuit.frontend.hdl.unused import judge_unused
from lifecircuit.frontend.syntax import suggestion
from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.rewrite import remove_dead_logic
from lifecircuit.netlist.testcases import Design
from lifecircuit.netlist.writes import merge_writes

Files = Mapping[str, Sequence[tree.Item]]
Modules = dict[str, tree.Module | Foreign]


def build_design(files: Files, foreign: Mapping[str, Foreign], request: Request) -> Design:
    items = [item for items in files.values() for item in items]
    modules = _modules(items, foreign)
    top = _top(modules, request.top, Span(list(files)[-1]))
    builder = Builder(top.name.text, fold=request.fold)
    context = Context(builder, modules, request.include)
    constants = [item for item in items if isinstance(item, tree.Constant)]
    defines, passed_on = request.defines, {}
    if isinstance(top, Foreign):
        own = {constant.name.text for constant in constants}
        passed_on = {name: value for name, value in defines.items() if name not in own}
        defines = {name: value for name, value in defines.items() if name in own}
    module = tree.Module(top.name, (), (), (), ()) if isinstance(top, Foreign) else top
    settings = read_defines(defines, constants, module)
    evaluator = Evaluator(context, context.globals)
    evaluator.define_constants(
        [c._replace(value=settings.get(c.name.text, c.value)) for c in constants]
    )
    for name, each in modules.items():
        if isinstance(each, tree.Module) and each.bare:
            modules[name] = with_ports(context, each)
    top = modules[top.name.text]
    if isinstance(top, Foreign):
        instance: Instance = Inlined(context, top.load(passed_on, top.name.span), top.name)
    else:
        parameters = {name: evaluator.constant(node) for name, node in settings.items()}
        instance = Instance(context, top, parameters)
    for port in instance.module.inputs:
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
    netlist = merge_writes(remove_dead_logic(replace(whole, signals=signals)))
    if (netlist.printer or netlist.keyboard) and not netlist.is_sequential:
        raise LifeCircuitError(
            f"a console moves a byte in a clock cycle, but `{netlist.name}` has no clock",
            top.name.span,
            "give it a register",
        )
    return Design(netlist, cases, whole)


def _modules(items: Sequence[tree.Item], foreign: Mapping[str, Foreign]) -> Modules:
    modules: Modules = dict(foreign)
    for item in items:
        if isinstance(item, tree.Module):
            if item.name.text in modules:
                raise declared_twice(modules[item.name.text].name, item.name)
            if not (item.outputs or item.bare):
                raise LifeCircuitError(
                    f"`{item.name.text}` has no outputs", item.name.span, "list them after `->`"
                )
            modules[item.name.text] = item
    return modules


def _top(modules: Modules, top: str | None, file: Span) -> tree.Module | Foreign:
    """A file of nothing but imports and tests has the top of what it imports."""
    if not modules:
        hint = "write one, `module both(a, b) -> (y) { y = a & b; }`, or just `y = a & b;`"
        raise LifeCircuitError("there is no module", file, hint)
    if top is not None and top not in modules:
        hint = suggestion(top, modules, f"the modules are: {', '.join(modules)}")
        raise LifeCircuitError(f"there is no module `{top}`", file, hint)
    last = modules[top or list(modules)[-1]]
    return modules.get(last.top(), last) if isinstance(last, Foreign) and not top else last


def _tests(files: Files, top: tree.Module) -> Iterator[tree.Test]:
    """A test belongs to the module above it in its file, or to the top if there is none."""
    for items in files.values():
        owner = top
        for item in items:
            if isinstance(item, tree.Module):
                owner = item
            elif isinstance(item, tree.Test) and owner is top:
                yield item
