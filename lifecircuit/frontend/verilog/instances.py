"""A walk over the elaborated design, which lists its processes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from pyslang import ast, syntax

from lifecircuit.diagnostics import LifeCircuitError, warn
from lifecircuit.frontend.hierarchy import MAX_DEPTH
from lifecircuit.frontend.verilog.design import SlangDesign
from lifecircuit.frontend.verilog.draft import Bits, Z
from lifecircuit.frontend.verilog.processes import ClockedProcess, Combinational, Continuous
from lifecircuit.frontend.verilog.uses import Uses
from lifecircuit.frontend.verilog.variables import VariableWord
from lifecircuit.netlist.gates import ONE, ZERO
from lifecircuit.netlist.nodes import Bus, Op

MAX_MEMBERS = 200_000
_Block, _Direction = ast.ProceduralBlockKind, ast.ArgumentDirection
_GATES = {"and": Op.AND, "or": Op.OR, "xor": Op.XOR, "buf": Op.AND, "bufif": Op.AND}
_INVERTED = {"nand": "and", "nor": "or", "xnor": "xor", "not": "buf", "notif": "bufif"}
_SCOPES = (
    ast.GenerateBlockSymbol,
    ast.GenerateBlockArraySymbol,
    ast.InstanceArraySymbol,
    ast.StatementBlockSymbol,
    ast.CompilationUnitSymbol,
    ast.PackageSymbol,
)


@dataclass(eq=False)
class Job:
    """A process that has yet to be built."""

    uses: Uses
    build: Callable[[], object]
    edges: int = 0


def members(design: SlangDesign) -> list[tuple[ast.Symbol, str]]:
    """Everything in the design, each with its instance. Slang elaborates no more than this sees."""
    found: list[tuple[ast.Symbol, str]] = []

    def walk(scope: Iterable[ast.Symbol], instance: str, depth: int) -> None:
        for member in scope:
            found.append((member, instance))
            is_deep = depth >= MAX_DEPTH and isinstance(member, ast.InstanceSymbol)
            if len(found) > MAX_MEMBERS or is_deep:
                raise LifeCircuitError(
                    f"modules are nested more than {MAX_DEPTH} deep"
                    if is_deep
                    else f"the design has more than {MAX_MEMBERS:,} declarations and processes",
                    design.sources.span(member.location),
                    "use fewer instances, and end every recursion",
                )
            if isinstance(member, ast.InstanceSymbol):
                walk(member.body, design.name(member), depth + 1)
            elif isinstance(member, _SCOPES) and not member.isUninstantiated:
                walk(member, instance, depth)

    walk(design.elaboration.root.compilationUnits, "", 0)
    walk(design.elaboration.top.body, "", 0)
    return found


class Jobs:
    def __init__(self, design: SlangDesign, found: Iterable[tuple[ast.Symbol, str]]) -> None:
        self._design = design
        self.jobs: list[Job] = []
        self.initialised: list[tuple[ast.ValueSymbol, ast.Expression, str]] = []
        self.initial_blocks: list[tuple[ast.Statement, str]] = []
        self.inouts: list[Job] = []  # to be built last: they hand each inner net the whole bus
        for member, instance in found:
            self._add(member, instance)

    def _add(self, member: ast.Symbol, instance: str) -> None:
        for part in ("body", "assignment", "initializer"):
            if getattr(getattr(member, part, None), "bad", False):  # slang only warned of it
                raise self._refusal("this, which breaks a rule of the standard,", member)
        if _is_weak(member):
            raise self._refusal("a drive strength", member)
        match member:
            case ast.NetSymbol():
                if member.netType.netKind.name in ("TriReg", "UserDefined"):
                    raise self._refusal(f"a `{member.netType.name}` net", member)
                if member.isImplicit:
                    warn(
                        f"identifier `{member.name}` is implicitly declared",
                        self._design.span(member),
                    )
                if member.initializer is not None:
                    self._follow(member, member.initializer, instance)
            case ast.VariableSymbol() if member.lifetime == ast.VariableLifetime.Static:
                if (
                    member.initializer is not None
                    and member.type.isFixedSize
                    and not member.type.isFloating
                ):
                    self.initialised.append((member, member.initializer, instance))
            case ast.PortSymbol() if member.direction == _Direction.Out:
                if member.initializer is not None and isinstance(
                    member.internalSymbol, ast.NetSymbol
                ):
                    self._follow(member.internalSymbol, member.initializer, instance)
                elif member.initializer is not None:
                    self.initialised.append((member.internalSymbol, member.initializer, instance))
            case ast.ContinuousAssignSymbol():
                build = partial(
                    Continuous(self._design, instance).run_assignment, member.assignment
                )
                self.jobs.append(Job(Uses(member.assignment), build))
            case ast.ProceduralBlockSymbol() if member.procedureKind == _Block.Initial:
                self.initial_blocks.append((member.body, instance))
            case ast.ProceduralBlockSymbol() if member.procedureKind != _Block.Final:
                self._always(member, instance)
            case ast.InstanceSymbol():
                for connection in member.portConnections:
                    if (
                        isinstance(connection.port, ast.PortSymbol)
                        and connection.expression is not None
                    ):
                        self._connect(connection.port, connection.expression, instance)
            case ast.PrimitiveInstanceSymbol():
                self.jobs.append(
                    Job(Uses(*member.portConnections), partial(self._gate, member, instance))
                )
            case ast.DefParamSymbol() if _changes_type(member):
                name = member.target.name
                raise LifeCircuitError(
                    f"this `defparam` would change the width or sign of `{name}`",
                    self._design.sources.span(member.location),
                    f"give the value where the module is used, as in `#(.{name}(...))`",
                )
            case ast.NetAliasSymbol():
                raise self._refusal("an `alias`", member)

    def _refusal(self, what: str, member: ast.Symbol) -> LifeCircuitError:
        span = self._design.sources.span(member.location)
        return LifeCircuitError(f"{what} cannot be built from gates", span, "use plain logic")

    def _follow(self, symbol: ast.ValueSymbol, source: ast.Expression, instance: str) -> None:
        def build() -> None:
            process = Continuous(self._design, instance)
            bits, process.draft.span = process.value(source), process.span(source)
            process.write(self._design.variable(symbol), 0, bits)

        uses = Uses(source)
        uses.writes[symbol] = None
        self.jobs.append(Job(uses, build))

    def _always(self, block: ast.ProceduralBlockSymbol, instance: str) -> None:
        body, events = block.body, list[ast.TimingControl]()
        if block.procedureKind in (_Block.Always, _Block.AlwaysFF):
            while isinstance(body, ast.BlockStatement):
                body = body.body
            timing = body.timing if isinstance(body, ast.TimedStatement) else None
            if not Uses(body).writes:  # an assertion, or a monitor
                return
            events = timing.events if isinstance(timing, ast.EventListControl) else [timing]
            if isinstance(timing, ast.ImplicitEventControl):
                events = []
            elif not all(
                isinstance(e, ast.SignalEventControl) and e.iffCondition is None for e in events
            ):
                raise self._refusal("an `always` that waits for no plain edge or change", block)
            body = body.stmt
        edges = [event for event in events if event.edge.name != "None_"]
        if edges and len(edges) < len(events):
            raise self._refusal("an `always` that waits for both edges and levels", block)
        if edges:
            build = partial(ClockedProcess(self._design, instance).build, edges, body)
            self.jobs.append(Job(Uses(body, *(edge.expr for edge in edges)), build, len(edges)))
        else:
            self.jobs.append(
                Job(Uses(body), partial(Combinational(self._design, instance).build, body))
            )

    def _connect(self, port: ast.PortSymbol, outer: ast.Expression, instance: str) -> None:
        symbol, inner = port.internalSymbol, port.internalExpr
        if symbol is None and inner is None:
            return
        if port.direction == _Direction.In and inner is None:
            return self._follow(symbol, outer, instance)
        process = Continuous(self._design, instance)
        if inner is not None and port.direction in (_Direction.In, _Direction.Out):
            uses = Uses(outer, inner)
            if port.direction == _Direction.Out:
                return self.jobs.append(
                    Job(uses, lambda: process.run_assignment(outer, process.value(inner)))
                )
            uses.writes.update(dict.fromkeys(Uses(inner).mentions))
            return self.jobs.append(Job(uses, lambda: process.assign(inner, process.value(outer))))
        if inner is not None or port.direction == _Direction.Ref:
            raise self._refusal(f"the port `{port.name}`", port)
        variable, uses = self._design.variable(symbol), Uses(outer)
        uses.mentions[symbol] += 1
        if port.direction == _Direction.Out:
            variable.is_output = True
            return self.jobs.append(
                Job(uses, lambda: process.run_assignment(outer, process.whole(variable)))
            )
        if (
            variable.count > 1
            or variable.net is None
            or variable.net.name not in ("Wire", "Tri", "Unknown")
        ):
            raise self._refusal(f"the `inout` port `{port.name}`, which is no plain wire,", port)
        word, variable.is_inout = variable.word(0), True

        def hand_in() -> None:
            bits = process.value(outer.left)
            word.connect(bits + word.driven[len(bits) :])

        def hand_out() -> None:
            width = outer.left.type.bitstreamWidth
            process.assign(outer.left, (word.outward() + (Z,) * width)[:width])

        self.jobs.append(Job(uses, hand_out))
        self.inouts.append(Job(uses, hand_in))

    def _gate(self, gate: ast.PrimitiveInstanceSymbol, instance: str) -> None:
        process, draft = Continuous(self._design, instance), self._design.draft
        kind = gate.primitiveType.name
        outputs = [p for p in gate.portConnections if isinstance(p, ast.AssignmentExpression)]
        if _is_pull(gate):
            return _Pull(self._design, instance).assign(
                outputs[0].left, (ONE if kind == "pullup" else ZERO,)
            )
        family = kind.rstrip("01")
        op = _GATES.get(_INVERTED.get(family, family))
        if op is None or gate.primitiveType.primitiveKind.name == "UserDefined":
            raise self._refusal(f"the primitive `{kind}`", gate)
        inputs = [process.levels(pin)[0] for pin in list(gate.portConnections)[len(outputs) :]]
        draft.span = self._design.sources.span(gate.location, instance)
        on = (
            ONE if family == kind else inputs.pop() if kind[-1] == "1" else draft.not_(inputs.pop())
        )
        value = draft.written(op, *inputs) if len(inputs) == 2 else draft.reduce(op, inputs)
        bit = draft.either(on, Z, draft.written(Op.NOT, value) if family in _INVERTED else value)
        for output in outputs:
            process.run_assignment(output, (bit,))


class _Pull(Continuous):
    def store(self, word: VariableWord, offset: int, bits: Bits, mask: Bus, later: bool) -> None:
        if word.variable.is_inout:
            raise LifeCircuitError(
                f"`{word.name}` is pulled inside its module", self.draft.span, "pull the outer net"
            )
        word.pulls[offset] = bits[0]


def _changes_type(override: ast.DefParamSymbol) -> bool:
    """A parameter with no range takes the type of its value, but slang keeps its default's."""
    spelt = override.target.declaredType.typeSyntax
    if spelt is None or spelt.kind != syntax.SyntaxKind.ImplicitType or len(spelt.dimensions):
        return False
    old, new = override.target.type, override.initializer
    while isinstance(new, ast.ConversionExpression) and new.isImplicit:
        new = new.operand
    return len({(kind.isFloating, kind.bitWidth, kind.isSigned) for kind in (old, new.type)}) > 1


def _is_weak(member: ast.Symbol) -> bool:
    if not hasattr(type(member), "driveStrength") or member.syntax is None or _is_pull(member):
        return False
    strength = getattr(member.syntax.parent, "strength", None)
    return strength is not None and str(strength).count("strong") < 2


def _is_pull(member: ast.Symbol) -> bool:
    is_gate = isinstance(member, ast.PrimitiveInstanceSymbol)
    return is_gate and member.primitiveType.name in ("pullup", "pulldown")
