"""Building the logic of one instance of a module."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping, Sequence

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.frontend.hdl import declarations, tree
from lifecircuit.frontend.hdl.binding import bind, check_recursion, parameter_scope
from lifecircuit.frontend.hdl.context import Context
from lifecircuit.frontend.hdl.effects import Change, Effects
from lifecircuit.frontend.hdl.expressions import Evaluator
from lifecircuit.frontend.hdl.limits import INSTANCE_WORK, STORED_BIT_WORK
from lifecircuit.frontend.hdl.scope import Scope, Symbol, in_dependency_order
from lifecircuit.frontend.hdl.targets import Target, describe, resolve_target, word_write
from lifecircuit.frontend.hdl.unroll import Placed, unroll
from lifecircuit.frontend.hdl.values import Known, Signal, as_signal, fit
from lifecircuit.frontend.syntax import nearest, suggestion
from lifecircuit.netlist.gates import ONE
from lifecircuit.netlist.nodes import Bus, NodeId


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
        self._inferred: dict[Symbol, tuple[Scope, tree.Expression, int | None]] = {}
        self._instances: dict[tuple[Scope, int], Sequence[Signal]] = {}
        self._values: dict[tuple[Scope, int], Signal] = {}  # those built to learn their width
        self._children: deque[tuple[Instance, tree.Call, Scope]] = deque()
        self._effects = Effects(self._builder, self._names)
        self.inputs = {port.name.text: self._port(port, "input") for port in module.inputs}
        self.outputs = {port.name.text: self._port(port, "output") for port in module.outputs}

    def build(self) -> None:
        self._enter()
        placed = unroll(self._context, self.scope, self.module.body, self._declare)
        self._find_undeclared(placed)
        self._infer_widths()
        self._run(placed, self._effects)
        self._connect()
        while self._children:  # connecting the inputs of one may call for more
            child, call, scope = self._children.popleft()
            self._enter()
            for name, value in bind(call, call.arguments, list(child.inputs), "input").items():
                wires = child.inputs[name].bits
                bits = self._evaluator(scope).bits(value, len(wires), f"the input `{name}`")
                self.drive(wires, bits, call.span)
            child.build()

    def _enter(self) -> None:
        self._builder.instance = self.scope.prefix.removesuffix(".")

    def drive(self, wires: Bus, bits: Bus, span: Span) -> None:
        self._builder.span = span
        for wire, bit in zip(wires, bits, strict=True):
            self._builder.drive(wire, bit)

    def _evaluator(self, scope: Scope) -> Evaluator:
        return Evaluator(self._context, scope, self._instantiate)

    def _instantiate(self, call: tree.Call, scope: Scope) -> Sequence[Signal]:
        """Arguments are evaluated last, so that an instance's result may feed its own inputs."""
        if (scope, id(call)) not in self._instances:
            self._context.budget.spend(INSTANCE_WORK, call.span)
            module = self._context.modules[call.name.text]
            names = [name.text for name, _ in module.parameters]
            given = bind(call, call.parameters, names, "parameter")
            values = {name: self._evaluator(scope).constant(node) for name, node in given.items()}
            prefix = self._context.unique(f"{scope.prefix}{call.name.text}") + "."
            callers = (*self._callers, (self, call.span))
            child = Instance(self._context, module, values, prefix, callers)
            check_recursion(child, callers)
            self._children.append((child, call, scope))
            self._instances[scope, id(call)] = list(child.outputs.values())
        return self._instances[scope, id(call)]

    def _port(self, port: tree.Declarator, kind: str) -> Signal:
        width, stride = declarations.bus_shape(self._evaluator(self.scope), port)
        return self._wire(self.scope.declare(port.name, kind), width, stride)

    def _wire(self, symbol: Symbol, width: int, stride: int) -> Signal:
        name = self._context.unique(symbol.prefix + symbol.name.text)
        self._builder.span = symbol.name.span
        names = declarations.bit_names(name, width, stride)
        bits = tuple(map(self._builder.wire, names))
        self._names.update(zip(bits, names, strict=True))
        if symbol.kind == "wire" or (symbol.kind == "output" and self._callers):
            self._builder.signal(name, bits)
        symbol.value = Signal.whole(bits, stride)
        return symbol.value

    def _declare(self, scope: Scope, kind: str, item: tree.Declarator) -> None:
        evaluator = self._evaluator(scope)
        if kind == "mem":
            scope.declare(item.name, "memory", declarations.declare_memory(evaluator, item))
        elif kind == "reg":
            self._declare_register(evaluator, item)
        elif item.value and not item.sizes:
            self._inferred[scope.declare(item.name, "wire")] = (scope, item.value, None)
        else:
            self._wire(scope.declare(item.name, "wire"), *declarations.bus_shape(evaluator, item))

    def _declare_register(self, evaluator: Evaluator, item: tree.Declarator) -> None:
        """A register may take the name of an output, which then shows it."""
        namesake = evaluator.scope.symbols.get(item.name.text)
        shown = namesake is not None and namesake.kind == "output"
        name = evaluator.scope.prefix + item.name.text
        if not shown:
            name = self._context.unique(name)
        elif not item.sizes:
            sizes = {port.name.text: port.sizes for port in self.module.outputs}
            item = item._replace(sizes=sizes[item.name.text])
        state = declarations.declare_register(evaluator, item, name)
        self._registers[name] = state.bits
        names = declarations.bit_names(name, len(state.bits), state.stride)
        self._names.update(zip(state.bits, names, strict=True))
        if shown:
            del evaluator.scope.symbols[item.name.text]
            wires = self.outputs[item.name.text].bits
            bits = fit(state, len(wires), f"the output `{item.name.text}`", item.name.span)
            self.drive(wires, bits, item.name.span)
        evaluator.scope.declare(item.name, "register", state)

    def _find_undeclared(self, placed: list[Placed]) -> None:
        """Assigning to a new name makes a wire. Names outside loops come first."""
        for scope, statement, _ in sorted(placed, key=lambda item: len(item.scope.prefix)):
            if isinstance(statement, tree.Assignment):
                targets: list[tuple[int | None, tree.Expression]] = [(None, statement.target)]
            elif isinstance(statement, tree.Unpacking):
                targets = list(enumerate(statement.targets))
            else:
                continue
            for position, name in targets:
                if not isinstance(name, tree.Name) or tree.is_ignored(name):
                    continue
                if not scope.find(name.text):
                    symbol = scope.home.declare(name, "wire")
                    self._inferred[symbol] = (scope, statement.value, position)

    def _infer_widths(self) -> None:
        """A wire without a width takes that of its value."""
        needs = {
            symbol: list(self._evaluator(scope).reads(value))
            for symbol, (scope, value, _) in self._inferred.items()
        }
        hint = (
            "pass one of these signals through a register; "
            "if no single bit depends on itself, declare a width: `wire name[width];`"
        )
        for symbol in in_dependency_order(needs, "combinational loop", hint):
            scope, node, position = self._inferred[symbol]
            if position is None:
                value = as_signal(self._evaluator(scope).scalar(node), node.span)
                self._values[scope, id(node)] = value
            else:
                assert isinstance(node, tree.Call)
                outputs = self._evaluator(scope).outputs(node)
                value = outputs[min(position, len(outputs) - 1)]  # `_unpack` checks the count
            self._wire(symbol, len(value.bits), value.stride)

    def _run(self, placed: list[Placed], effects: Effects) -> None:
        for scope, statement, blocks in placed:
            evaluator = self._evaluator(scope)
            match statement:
                case tree.Declaration(kind="wire"):
                    # A wire's own value holds whichever branch is taken.
                    for name, _, value in statement.items:
                        if value:
                            self._assign(evaluator, name, value, False, self._effects)
                case tree.Assignment():
                    self._assign(evaluator, statement.target, statement.value, False, effects)
                case tree.Update():
                    self._assign(evaluator, statement.target, statement.value, True, effects)
                case tree.Unpacking():
                    self._unpack(evaluator, statement, effects)
                case tree.Conditional() | tree.Switch():
                    self._choose(evaluator, statement, blocks, effects)
                case tree.Show():
                    self._show(evaluator, statement)

    def _assign(
        self,
        evaluator: Evaluator,
        left: tree.Expression,
        right: tree.Expression,
        clocked: bool,
        effects: Effects,
    ) -> None:
        target = resolve_target(evaluator, left, clocked)
        built = self._values.pop((evaluator.scope, id(right)), None)
        value = built or evaluator.scalar(right, target.width)
        bits = fit(value, target.width, describe(left), right.span)
        self._store(target, bits, left.span, effects)

    def _store(self, target: Target, bits: Bus, span: Span, effects: Effects) -> None:
        self._context.budget.spend(STORED_BIT_WORK * len(bits), span)
        self._builder.span = span
        for place in target.places:
            if place.word:
                effects.write(place.word.memory.name, word_write(place, bits))
                continue
            for bit, data in zip(place.signal.bits, bits[place.offset :], strict=False):
                effects.change(bit, Change(place.when, data, span))

    def _unpack(self, evaluator: Evaluator, statement: tree.Unpacking, effects: Effects) -> None:
        outputs = evaluator.outputs(statement.value)
        if len(outputs) != len(statement.targets):
            module = self._context.modules[statement.value.name.text]
            raise LifeCircuitError(
                f"`{module.name.text}` has {len(outputs)} outputs, not {len(statement.targets)}",
                statement.span,
                f"they are ({', '.join(port.name.text for port in module.outputs)}); "
                "write `_` for one that you do not need",
            )
        for left, value in zip(statement.targets, outputs, strict=True):
            if not tree.is_ignored(left):
                target = resolve_target(evaluator, left, False)
                bits = fit(value, target.width, describe(left), left.span)
                self._store(target, bits, left.span, effects)

    def _choose(
        self,
        evaluator: Evaluator,
        choice: tree.Conditional | tree.Switch,
        blocks: Sequence[list[Placed]],
        effects: Effects,
    ) -> None:
        builder = self._builder
        if isinstance(choice, tree.Switch):
            subject = as_signal(evaluator.scalar(choice.subject), choice.subject.span)
            arms = evaluator.arms([patterns for patterns, _ in choice.arms], subject)
            builder.span = choice.span
            conditions, complete = arms.conditions(builder, subject.bits), arms.missing is None
        else:
            conditions, complete, none_yet = [], True, ONE
            for node, _ in choice.branches:
                condition = evaluator.condition(node)
                with builder.folding():
                    conditions.append(builder.and_(none_yet, condition))
                    none_yet = builder.and_(none_yet, builder.not_(condition))
            conditions.append(none_yet)
        branches = [Effects(builder, self._names) for _ in blocks]
        for block, branch in zip(blocks, branches, strict=True):
            self._run(block, branch)
            self._context.budget.spend(STORED_BIT_WORK * len(branch.changes), choice.span)
        builder.span = choice.span
        effects.choose(list(zip(conditions, branches, strict=True)), complete)

    def _show(self, evaluator: Evaluator, show: tree.Show) -> None:
        name = show.output.text
        if name not in self.outputs:
            hint = suggestion(name, self.outputs, "only outputs can be shown")
            raise LifeCircuitError(f"`{name}` is not an output", show.output.span, hint)
        display = declarations.declare_display(evaluator, show, self.outputs[name])
        if self._callers:
            return  # only the top module has a panel
        if any(other.output == name for other in self._builder.displays):
            raise LifeCircuitError(f"`{name}` is shown twice", show.span, "remove one `show`")
        self._builder.displays.append(display)

    def _connect(self) -> None:
        """Hand the module's effects to the netlist."""
        builder, changes = self._builder, self._effects.changes
        for bit, (enable, data, builder.span) in changes.items():
            if bit in builder.wires:
                if enable != ONE:
                    raise LifeCircuitError(
                        f"`{self._names[bit]}` is not given a value in every branch",
                        builder.span,
                        "add an `else` or a `_` arm; to keep a value, use a `reg` and `<=`",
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

    def _check_driven(self, output: tree.Name) -> None:
        bits = self.outputs[output.text].bits
        undriven = [bit for bit in bits if self._builder.wires[bit].source is None]
        if undriven:
            name = output.text if len(undriven) == len(bits) else self._names[undriven[0]]
            made = [symbol.name.text for symbol in self._inferred]
            hint = f"give it a value: `{name} = ...;`"
            if slip := nearest(output.text, made):
                hint += f" or is `{slip}` a slip for it?"
            raise LifeCircuitError(f"the output `{name}` is undriven", output.span, hint)
