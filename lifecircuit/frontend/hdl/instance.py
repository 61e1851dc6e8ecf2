"""Building the logic of one instance of a module."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.hdl import declarations, inference, panel, tree
from lifecircuit.frontend.hdl.binding import (
    bind,
    check_recursion,
    foreign_parameters,
    parameter_scope,
)
from lifecircuit.frontend.hdl.console import declare_console
from lifecircuit.frontend.hdl.context import Context
from lifecircuit.frontend.hdl.declarations import Shape
from lifecircuit.frontend.hdl.effects import Change, Effects
from lifecircuit.frontend.hdl.expressions import Evaluator
from lifecircuit.frontend.hdl.foreign import Foreign, outline
from lifecircuit.frontend.hdl.limits import INSTANCE_WORK
from lifecircuit.frontend.hdl.results import Results
from lifecircuit.frontend.hdl.scope import Scope, Symbol
from lifecircuit.frontend.hdl.statements import Statements
from lifecircuit.frontend.hdl.unroll import Placed, unroll
from lifecircuit.frontend.hdl.values import BusValue, Known, Mem, fit, is_signed
from lifecircuit.frontend.syntax import nearest
from lifecircuit.netlist.formats import PLAIN, Format
from lifecircuit.netlist.gates import ONE
from lifecircuit.netlist.inline import inline
from lifecircuit.netlist.nodes import Bus, Netlist, NodeId


class Instance:
    """Its ports exist at once. `build` makes its insides, and then the instances within it."""

    def __init__(
        self,
        context: Context,
        module: tree.Module,
        parameters: Mapping[str, Known],
        prefix: str = "",
        callers: tuple[tuple[Instance, Span], ...] = (),
    ) -> None:
        self.module = module
        called_at = callers[-1][1] if callers else None
        self.scope = parameter_scope(context, module, parameters, prefix, called_at)
        self.settings = [symbol.value for symbol in self.scope.symbols.values()]
        self._context, self._builder, self._callers = context, context.builder, callers
        self._names: dict[NodeId, str] = {}  # of wire and register bits, for messages
        self._registers: dict[str, Bus] = {}
        self._unsized: list[Symbol] = []  # wires that take their width from their value
        self._children: dict[tuple[Scope, int], Instance] = {}
        self._unbuilt: deque[tuple[Instance, tree.Call]] = deque()
        self._argument_reader: Evaluator | None = None  # its caller's, at the call
        self._effects = Effects(self._builder, self._names)
        self.inner: dict[str, BusValue] = {}  # what a caller may read beside the outputs
        self.inputs = {port.name.text: self._port(port, "input") for port in module.inputs}
        self.outputs = {port.name.text: self._port(port, "output") for port in module.outputs}

    def build(self) -> None:
        self._enter()
        placed = unroll(self._context, self.scope, self.module.body, self._declare)
        self._unsized += inference.declare_new_wires(placed)
        built = self._infer_widths(placed)
        again = inference.reassigned_bits(placed, self._evaluator)
        Statements(
            self._context, self._instantiate, self._present, self._effects, again, built
        ).run(placed, self._effects)
        self._connect()
        while self._unbuilt:  # connecting the inputs of one may call for more
            child, call = self._unbuilt.popleft()
            self._enter()
            assert child._argument_reader
            for name, node in bind(call, call.arguments, list(child.inputs), "input").items():
                port = child.inputs[name]
                value = child._argument_reader.scalar(node, len(port.bits))
                self._context.slips.judge_enums(node.span, port.format, value)
                bits = fit(value, len(port.bits), f"the input `{name}`", node.span, is_signed(port))
                self.drive(port.bits, bits, call.span)
            child.build()

    def drive(self, wires: Bus, bits: Bus, span: Span) -> None:
        self._builder.span = span
        for wire, bit in zip(wires, bits, strict=True):
            self._builder.drive(wire, bit)

    def _enter(self) -> None:
        self._builder.instance = self.scope.prefix.removesuffix(".")

    def _evaluator(self, scope: Scope) -> Evaluator:
        return Evaluator(self._context, scope, self._instantiate)

    def _instantiate(self, call: tree.Call, evaluator: Evaluator) -> Results:
        """Arguments are evaluated last, so that an instance's result may feed its own inputs."""
        key = evaluator.scope, id(call)
        if key not in self._children:
            self._context.budget.spend(INSTANCE_WORK, call.span)
            module = self._context.modules[call.name.text]
            prefix = self._context.unique(f"{evaluator.scope.prefix}{call.name.text}") + "."
            callers = (*self._callers, (self, call.span))
            if isinstance(module, Foreign):
                netlist = module.load(foreign_parameters(call, module, evaluator), call.span)
                self._children[key] = Inlined(self._context, netlist, call.name, prefix, callers)
            else:
                names = [name.text for name, _ in module.parameters]
                given = bind(call, call.parameters, names, "parameter")
                values = {name: evaluator.constant(node) for name, node in given.items()}
                self._children[key] = Instance(self._context, module, values, prefix, callers)
            check_recursion(self._children[key], callers)
            self._unbuilt.append((self._children[key], call))
        self._children[key]._argument_reader = evaluator
        return Results(call.name.text, self._children[key].outputs, self._children[key].inner)

    def _present(self, evaluator: Evaluator, statement: tree.Presentation) -> None:
        if isinstance(statement, tree.Show):
            panel.show(evaluator, statement, self.outputs, top=not self._callers)
        elif isinstance(statement, tree.KeyBinding):
            panel.bind_keys(evaluator, statement, self.inputs, top=not self._callers)
        elif isinstance(statement, tree.ConsolePort):
            declare_console(self._builder, statement, self.inputs, self.outputs, not self._callers)
        else:
            panel.set_pace(evaluator, statement, top=not self._callers)

    def _port(self, port: tree.Declarator, kind: str) -> BusValue:
        shape = declarations.bus_shape(self._evaluator(self.scope), port)
        symbol = self.scope.declare(port.name, kind)
        symbol.bare = not (port.sizes or port.type)
        return self._wire(symbol, shape)

    def _wire(self, symbol: Symbol, shape: Shape) -> BusValue:
        name = self._context.unique(symbol.prefix + symbol.name.text)
        self._builder.span = symbol.name.span
        names = declarations.bit_names(name, shape.width, shape.stride)
        bits = tuple(map(self._builder.wire, names))
        self._names.update(zip(bits, names, strict=True))
        if symbol.kind == "wire" or self._callers:
            self._builder.signal(name, bits)
        self._record(symbol, name, shape.format)
        symbol.value = BusValue.whole(bits, shape.stride, shape.format)
        return symbol.value

    def _record(self, symbol: Symbol, name: str, form: Format) -> None:
        self._context.declared.append((self.module, symbol, name))
        if form != PLAIN:
            self._builder.formats[name] = form

    def _declare(self, scope: Scope, kind: str, item: tree.Declarator) -> None:
        evaluator = self._evaluator(scope)
        if kind.endswith("mem"):
            memory = declarations.declare_memory(evaluator, item, stored=kind != "mem")
            self._record(scope.declare(item.name, "memory", memory), memory.name, memory.format)
        elif kind == "reg":
            self._declare_register(evaluator, item)
        elif item.value and not (item.sizes or item.type):
            self._unsized.append(scope.declare(item.name, "wire"))
        else:
            symbol = scope.declare(item.name, "wire")
            symbol.bare = not (item.sizes or item.type)
            self._wire(symbol, declarations.bus_shape(evaluator, item))

    def _declare_register(self, evaluator: Evaluator, item: tree.Declarator) -> None:
        """A register may take the name of an output, which then shows it."""
        namesake = evaluator.scope.symbols.get(item.name.text)
        shown = namesake is not None and namesake.kind == "output"
        name = evaluator.scope.prefix + item.name.text
        if shown:
            port = next(port for port in self.module.outputs if port.name.text == item.name.text)
            item = item._replace(sizes=item.sizes or port.sizes, type=item.type or port.type)
        else:
            name = self._context.unique(name)
        state = declarations.declare_register(evaluator, item, name)
        self._registers[name] = state.bits
        names = declarations.bit_names(name, len(state.bits), state.stride)
        self._names.update(zip(state.bits, names, strict=True))
        if shown:
            del evaluator.scope.symbols[item.name.text]
            output = self.outputs[item.name.text]
            if item.type and output.format != state.format:
                hint = "give the type on the output, and leave it out here"
                raise LifeCircuitError(f"`{item.name.text}` has two types", item.name.span, hint)
            bits = fit(state, len(output.bits), f"the output `{item.name.text}`", item.name.span)
            self.drive(output.bits, bits, item.name.span)
        symbol = evaluator.scope.declare(item.name, "register", state)
        symbol.bare = not item.sizes and state.format == PLAIN
        self._record(symbol, name, state.format)

    def _infer_widths(self, placed: Sequence[Placed]) -> dict[tuple[Scope, int], BusValue]:
        """Give those wires their bits. Return the values that need not be built again."""
        built = {}
        for symbol, value, driver in inference.infer_shapes(self._unsized, placed, self._evaluator):
            wire = self._wire(symbol, Shape(len(value.bits), value.stride, value.format))
            if driver and driver.pick is None:
                built[driver.scope, id(driver.value)] = value
                if isinstance(driver.value, tree.Ternary | tree.Selection):
                    # The zeros that widen a choice to one that was never built may be dropped.
                    symbol.value = replace(wire, needed=max(value.significant, 1))
        return built

    def _connect(self) -> None:
        """Hand the module's effects to the netlist."""
        builder, changes = self._builder, self._effects.changes
        for bit, (enable, data, builder.span, _) in changes.items():
            if bit in builder.wires:
                if enable != ONE:
                    raise LifeCircuitError(
                        f"`{self._names[bit]}` is not given a value in every branch",
                        builder.span,
                        "give it a default above, or add an `else` or a `_` arm; "
                        "to keep a value, use a `reg` and `<=`",
                    )
                builder.drive(bit, data)
        for name, state in self._registers.items():
            builder.set_next(name, [self._next(bit, changes.get(bit)) for bit in state])
        for name, ports in self._effects.writes.items():
            for port in ports:
                builder.write(name, *port)
        for port_node in self.module.outputs:
            self._check_driven(port_node.name)

    def _next(self, state: NodeId, change: Change | None) -> NodeId:
        if change is None:
            return state
        self._builder.span = change.span
        with self._builder.folding():
            return self._builder.mux(change.enable, state, change.data)

    def _check_driven(self, output: tree.Identifier) -> None:
        bits = self.outputs[output.text].bits
        undriven = [bit for bit in bits if self._builder.wires[bit].source is None]
        if undriven:
            name = output.text if len(undriven) == len(bits) else self._names[undriven[0]]
            made = [symbol.name.text for symbol in self._unsized]
            hint = f"give it a value: `{name} = ...;`"
            if slip := nearest(output.text, made):
                hint += f" or is `{slip}` a slip for it?"
            raise LifeCircuitError(f"the output `{name}` is undriven", output.span, hint)


class Inlined(Instance):
    """An instance of a module of another format. Its insides exist at once."""

    def __init__(
        self,
        context: Context,
        netlist: Netlist,
        name: tree.Identifier,
        prefix: str = "",
        callers: tuple[tuple[Instance, Span], ...] = (),
    ) -> None:
        super().__init__(context, outline(netlist, name), {}, prefix, callers)
        context.budget.spend(len(netlist.nodes), name.span)
        new = inline(context.builder, netlist, {n: s.bits for n, s in self.inputs.items()}, prefix)
        for port, signal in self.outputs.items():
            self.drive(signal.bits, tuple(new[node] for node in netlist.outputs[port]), name.span)
        states = {register.name: register.state for register in netlist.registers}
        symbols = []
        for inner, bus in {**states, **netlist.signals}.items():
            form = netlist.format(inner)
            self.inner[inner] = BusValue.whole(tuple(new[n] for n in bus), form.element or 1, form)
            if inner in states or inner not in self.scope.symbols:
                kind = "register" if inner in states else "wire"
                symbols.append(Symbol(name._replace(text=inner), kind, self.inner[inner]))
        for memory in netlist.memories:
            shape = len(memory.start), memory.width, netlist.format(memory.name)
            words = Mem(prefix + memory.name, *shape)
            symbols.append(Symbol(name._replace(text=memory.name), "memory", words))
        context.declared += [(None, symbol, prefix + symbol.name.text) for symbol in symbols]

    def build(self) -> None:
        pass
