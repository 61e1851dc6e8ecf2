"""Tri-state buses inside a design, as logic: a driver that is off gives 0, and drivers are ORed."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce

from lifecircuit.diagnostics import LifeCircuitError, warn
from lifecircuit.frontend.yosys.checks import TRISTATE_HINT, declared_at, tristate_port
from lifecircuit.frontend.yosys.draft import Draft, reconnect
from lifecircuit.frontend.yosys.modules import BUFFER, Bit, Bits, Cell, Port
from lifecircuit.netlist.gates import ONE
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.netlist.rewrite import remove_dead_logic
from lifecircuit.netlist.writes import Exclusions

# The pins whose z a cell hands on. Any other logic turns it into an x.
_PASSING = {BUFFER: "A", "$pos": "A", "$mux": "AB", "$pmux": "AB", "$_MUX_": "AB", "$dff": "D"}
_FLAG = "floats#{}"
_ENABLES = {"$tribuf": "EN", "$_TBUF_": "E"}


@dataclass(frozen=True, slots=True)
class Doubt:
    """Bits that a z can reach, and where it would matter. An added output tells if it does."""

    bits: Bits
    problem: LifeCircuitError
    is_fatal: bool


def resolve_buses(draft: Draft) -> list[Doubt]:
    for cell in [cell for cell in draft.cells if cell.type in _ENABLES]:
        draft.span, width = cell.span, len(cell.pins.get("Y", ()))
        pins = {"B": cell.pin("A", width), "S": cell.pin(_ENABLES[cell.type])}
        draft.add("$mux", {"WIDTH": width}, "Y", A=("z",) * width, Y=cell.pins["Y"], **pins)
        draft.remove([cell])
    draft.survey()
    floating = _floating_nets(draft)
    buses = [bit for bit in floating if _is_bus(draft, bit, floating)]
    doubts = [
        _doubt(draft, port, floating, set(buses))
        for port in draft.ports_of("output")
        if floating.keys() & port.bits
    ]
    doubts += _identity_tests(draft, floating)
    branches = {bus: _part_drivers(draft, bus) for bus in buses}
    if doubts:
        _add_flags(
            draft, doubts, [*floating, *(b for bs in branches.values() for b in bs)], branches
        )
    for bus, bits in branches.items():
        draft.assign((bus,), (reduce(lambda a, b: draft.gate("OR", A=a, B=b), bits),))
    for cell in draft.cells:
        for pin in _PASSING.get(cell.type, ""):
            cell.pins[pin] = tuple("0" if bit == "z" else bit for bit in cell.pins.get(pin, ()))
    draft.survey()
    return doubts


def settle_doubts(netlist: Netlist, doubts: list[Doubt]) -> Netlist:
    """Refuse the outputs that really are tri-state, and take the flags off again."""
    if not doubts:
        return netlist
    outputs, exclusions = dict(netlist.outputs), Exclusions(netlist.nodes)
    for index, doubt in enumerate(doubts):
        if not exclusions.never_both(outputs.pop(_FLAG.format(index))[0], ONE):
            if doubt.is_fatal:
                raise doubt.problem
            warn(doubt.problem.message, doubt.problem.spans[0], doubt.problem.hint)
    return remove_dead_logic(replace(netlist, outputs=outputs))


def _passed(cell: Cell, column: int) -> Iterator[Bit]:
    for pin in _PASSING.get(cell.type, ""):
        yield from cell.pins.get(pin, ())[column :: len(cell.pins[cell.outputs[0]])]


def _floating_nets(draft: Draft) -> dict[Bit, None]:
    """The nets that a z can reach, nearest first.

    A register passes on only a z that its own block assigns. One loaded from a bus holds 0.
    """
    onward: dict[Bit, list[tuple[Bit, bool]]] = {}
    for bit, drivers in draft.drivers.items():
        for cell, _, column in drivers:
            for source in _passed(cell, column):
                onward.setdefault(source, []).append((bit, cell.type == "$dff"))
    names = draft.module().bit_names()
    reached: dict[Bit, bool] = {"z": True}  # and whether no named net lay on the way
    pending = deque[Bit](["z"])
    while pending:
        source = pending.popleft()
        in_block = reached[source] and source not in names
        for bit, is_stored in onward.get(source, ()):
            if (in_block or not is_stored) and (bit not in reached or in_block > reached[bit]):
                reached[bit] = in_block
                pending.append(bit)
    return dict.fromkeys(reached)


def _is_bus(draft: Draft, bit: Bit, floating: dict[Bit, None]) -> bool:
    """Any other net with several drivers is refused later."""
    drivers = draft.drivers.get(bit, ())
    return len(drivers) > 1 and all(
        floating.keys() & _passed(cell, column) for cell, _, column in drivers
    )


def _identity_tests(draft: Draft, floating: dict[Bit, None]) -> Iterator[Doubt]:
    for cell in draft.cells:
        if cell.type in ("$eqx", "$nex"):
            operands = (draft.origin(bit) for pin in "AB" for bit in cell.pins.get(pin, ()))
            if bits := tuple(bit for bit in operands if bit in floating and bit != "z"):
                problem = LifeCircuitError(
                    "`===` and `!==` cannot tell whether a tri-state signal is z",
                    cell.span,
                    "use `==`, or test the enables of its drivers",
                )
                yield Doubt(bits, problem, is_fatal=True)


def _doubt(draft: Draft, port: Port, floating: dict[Bit, None], buses: set[Bit]) -> Doubt:
    """Walk back from the port, and blame a bus, or else the named net nearest to the z."""
    module, cone = draft.module(), {bit for bit in port.bits if bit in floating}
    pending = list(cone)
    while pending:
        for cell, _, column in draft.drivers.get(pending.pop(), ()):
            pending += (found := (floating.keys() & _passed(cell, column)) - cone)
            cone |= found
    names, inner = module.bit_names(), (buses & cone) - set(port.bits)
    bit = next(bit for bit in floating if bit in (inner or cone & names.keys() or cone))
    span = next(iter(declared_at(module, bit)), port.span)
    name = names.get(bit, port.name).removesuffix("[0]")
    if inner:
        message = f"`{port.name}` shows 0 whenever nothing drives the bus `{name}`"
        problem = LifeCircuitError(message, span, "keep one driver on at all times")
    elif bit in port.bits:
        problem = tristate_port(port)
    else:
        message = f"`{port.name}` is a tri-state port: it shows the z of `{name}`"
        problem = LifeCircuitError(message, [span, port.span], TRISTATE_HINT)
    return Doubt(port.bits, problem, is_fatal=not inner)


def _part_drivers(draft: Draft, bus: Bit) -> list[Bit]:
    """Give each driver a net of its own."""
    branches = draft.nets(len(draft.drivers[bus]))
    for branch, (cell, pin, column) in zip(branches, draft.drivers[bus], strict=True):
        reconnect(cell, pin, column, branch)
    return list(branches)


def _add_flags(
    draft: Draft, doubts: list[Doubt], nets: list[Bit], branches: dict[Bit, list[Bit]]
) -> None:
    """Copy the paths of the z, so that each copy is 1 while its original floats."""
    flags = dict(zip(nets, draft.nets(len(nets)), strict=True)) | {"z": "1"}
    taken: set[Bit] = {"1"}
    for cell in list(draft.cells):
        results = cell.pins[cell.outputs[0]] if cell.type in _PASSING and cell.outputs else ()
        if flags.keys() & results:
            pins = {
                pin: tuple(flags.get(bit, "0") for bit in cell.pins[pin])
                for pin in _PASSING[cell.type]
            }
            copies = list(draft.nets(len(results)))
            for column, bit in enumerate(results):
                if bit in flags and flags[bit] not in taken:
                    copies[column] = flags[bit]
                    taken.add(flags[bit])
            pins[cell.outputs[0]] = tuple(copies)
            draft.cells.append(replace(cell, pins=cell.pins | pins))
    for bus, bits in branches.items():
        off = reduce(lambda a, b: draft.gate("AND", A=a, B=b), map(flags.__getitem__, bits))
        draft.assign((flags[bus],), (off,))
    for index, doubt in enumerate(doubts):
        some = [flags[bit] for bit in doubt.bits if bit in flags]
        flag = reduce(lambda a, b: draft.gate("OR", A=a, B=b), some)
        draft.ports.append(Port(_FLAG.format(index), "output", (flag,), draft.span))
