"""Finding the one clock of a design whose flip-flops each have a clock pin."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from lifecircuit.diagnostics import LifeCircuitError, Span
from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.nodes import Netlist, NodeId, Op
from lifecircuit.netlist.rewrite import remove_dead_logic, roots

_MARKER = "\n"  # a signal name that no format can spell, to follow a node through `finish`


@dataclass(frozen=True, slots=True)
class ClockPin:
    owner: str  # the register or memory
    node: NodeId
    rising: bool
    span: Span | None


@dataclass(frozen=True, slots=True)
class _Clock:
    input: NodeId
    rising: bool
    name: str = field(compare=False)
    pin: ClockPin = field(compare=False)  # the first that it reaches


def finish_clocked(builder: Builder, pins: Iterable[ClockPin]) -> tuple[Netlist, NodeId | None]:
    """Finish a netlist whose pins must all be one edge of one input that nothing else reads.

    Return that input's node too. Inputs must reach the pins through wires that name them.
    """
    distinct: dict[tuple[NodeId, bool], ClockPin] = {}
    for pin in pins:
        distinct.setdefault((pin.node, pin.rising), pin)
    clocks = list(dict.fromkeys(_trace(builder, pin) for pin in distinct.values()))
    if not clocks:
        return builder.finish(), None
    if len(clocks) > 1:
        raise _conflict(*clocks[:2])
    builder.signal(_MARKER, [clocks[0].input])
    netlist = builder.finish()
    signals = dict(netlist.signals)
    (node,) = signals.pop(_MARKER)
    readers = [gate.span for gate in netlist.nodes if node in gate.inputs]
    if readers or node in roots(netlist):
        raise LifeCircuitError(
            f"the clock `{clocks[0].name}` is also used as data",
            next(filter(None, readers), clocks[0].pin.span),
            "the pattern's clock has no level to read: use it only to clock registers",
        )
    return replace(netlist, signals=signals), node


def without_clock(netlist: Netlist, clock: NodeId | None) -> Netlist:
    """A clock that is one bit of a wider port stays as an unused bit, so the others do not move."""
    inputs = {name: bus for name, bus in netlist.inputs.items() if bus != (clock,)}
    if len(inputs) == len(netlist.inputs):
        return netlist
    return remove_dead_logic(replace(netlist, inputs=inputs))


def _trace(builder: Builder, pin: ClockPin) -> _Clock:
    """Follow wires and inverters back to an input."""
    node, rising = pin.node, pin.rising
    names: list[str] = []
    seen: set[NodeId] = set()
    while node not in seen:
        seen.add(node)
        if wire := builder.wires.get(node):
            names.append(wire.name)
            node = node if wire.source is None else wire.source
        elif builder.nodes[node].op is Op.NOT:
            node, rising = builder.nodes[node].inputs[0], not rising
        elif builder.nodes[node].op is Op.INPUT:
            return _Clock(node, rising, names[-1], pin)
    source = f"`{names[0]}`" if names else "a constant"
    raise LifeCircuitError(
        f"`{pin.owner}` is clocked by {source}, which is not an input",
        pin.span,
        "a pattern has one clock: in place of a gated or divided clock, use an enable",
    )


def _conflict(one: _Clock, other: _Clock) -> LifeCircuitError:
    spans = [span for span in dict.fromkeys((one.pin.span, other.pin.span)) if span]
    if one.input != other.input:
        return LifeCircuitError(
            f"two clocks: `{one.name}` clocks `{one.pin.owner}`, "
            f"and `{other.name}` clocks `{other.pin.owner}`",
            spans,
            "a pattern has one clock: use it everywhere, with enables",
        )
    rising, falling = (one, other) if one.rising else (other, one)
    return LifeCircuitError(
        f"mixed edges of `{one.name}`: `{rising.pin.owner}` takes the rising edge, "
        f"and `{falling.pin.owner}` the falling one",
        spans,
        "use the same edge everywhere",
    )


def latch_error(name: str, span: Span | None) -> LifeCircuitError:
    return LifeCircuitError(
        f"`{name}` is a level-sensitive latch",
        span,
        "give it a value on every path, with an `else` or a `default`, or store it at a clock edge",
    )
