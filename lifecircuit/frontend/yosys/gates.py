"""A flat Yosys module of one-bit gates and flip-flops, as a netlist."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

from lifecircuit.diagnostics import Span
from lifecircuit.frontend.clock import ClockPin, finish_clocked, latch_error, without_clock
from lifecircuit.frontend.ports import no_outputs_error, tristate_error, warn_of_open_output
from lifecircuit.frontend.starts import warn_of_chosen_starts
from lifecircuit.frontend.yosys.modules import Bit, Bits, Cell, YosysModule, YosysPort, is_named
from lifecircuit.netlist.builder import MAX_WIDTH, Builder
from lifecircuit.netlist.gates import ONE, ZERO
from lifecircuit.netlist.nodes import Bus, Netlist, NodeId
from lifecircuit.netlist.tables import select

# The input pins of each gate, and its function of them. Every gate drives the pin Y.
_GATES: dict[str, tuple[str, Callable[..., NodeId]]] = {
    "$_BUF_": ("A", lambda g, a: a),
    "$_NOT_": ("A", Builder.not_),
    "$_AND_": ("AB", Builder.and_),
    "$_OR_": ("AB", Builder.or_),
    "$_XOR_": ("AB", Builder.xor),
    "$_MUX_": ("SAB", Builder.mux),
    "$_NAND_": ("AB", lambda g, a, b: g.not_(g.and_(a, b))),
    "$_NOR_": ("AB", lambda g, a, b: g.not_(g.or_(a, b))),
    "$_XNOR_": ("AB", lambda g, a, b: g.not_(g.xor(a, b))),
    "$_NMUX_": ("SAB", lambda g, s, a, b: g.not_(g.mux(s, a, b))),
    "$_ANDNOT_": ("AB", lambda g, a, b: g.and_(a, g.not_(b))),
    "$_ORNOT_": ("AB", lambda g, a, b: g.or_(a, g.not_(b))),
    "$_AOI3_": ("ABC", lambda g, a, b, c: g.not_(g.or_(g.and_(a, b), c))),
    "$_OAI3_": ("ABC", lambda g, a, b, c: g.not_(g.and_(g.or_(a, b), c))),
    "$_AOI4_": ("ABCD", lambda g, a, b, c, d: g.not_(g.or_(g.and_(a, b), g.and_(c, d)))),
    "$_OAI4_": ("ABCD", lambda g, a, b, c, d: g.not_(g.and_(g.or_(a, b), g.or_(c, d)))),
    "$_MUX4_": ("STABCD", lambda g, *pins: select(g, pins[:2], pins[2:])),
    "$_MUX8_": ("STUABCDEFGH", lambda g, *pins: select(g, pins[:3], pins[3:])),
    "$_MUX16_": ("STUVABCDEFGHIJKLMNOP", lambda g, *pins: select(g, pins[:4], pins[4:])),
}

# What the letters stand for in a name like `$_SDFFE_PN0P_`: each is the polarity of a pin, but
# V is the value that R resets to.
_FLIP_FLOP_LETTERS = {
    ("FF", 0): "",
    ("DFF", 1): "C",
    ("DFF", 3): "CRV",
    ("DFFE", 2): "CE",
    ("DFFE", 4): "CRVE",
    ("SDFF", 3): "CRV",
    ("SDFFE", 4): "CRVE",
    ("SDFFCE", 4): "CRVE",
    ("DFFSR", 3): "CSR",
    ("DFFSRE", 4): "CSRE",
    ("ALDFF", 2): "CL",
    ("ALDFFE", 3): "CLE",
}
_FLIP_FLOP = re.compile(r"\$_([A-Z]+)_(?:([PN01]+)_)?")
_LATCHES = ("$_DLATCH", "$_SR_")
_NO_LOGIC = ("$scopeinfo",)


@dataclass(frozen=True, slots=True)
class _FlipFlop:
    family: str
    letters: dict[str, str]
    cell: Cell


def _flip_flop(cell: Cell) -> _FlipFlop | None:
    found = _FLIP_FLOP.fullmatch(cell.type)
    family, letters = found.groups("") if found else ("", "")
    meanings = _FLIP_FLOP_LETTERS.get((family, len(letters)))
    if meanings is None:
        return None
    return _FlipFlop(family, dict(zip(meanings, letters, strict=True)), cell)


def is_gate_level(module: YosysModule) -> bool:
    """Whether `convert` can do without Yosys."""
    return all(
        (cell.type in _GATES or cell.type.startswith(_LATCHES + _NO_LOGIC) or _flip_flop(cell))
        and not any("z" in bits for bits in cell.pins.values())
        for cell in module.cells
    )


def convert(module: YosysModule, fold: bool) -> Netlist:
    for port in module.ports:
        if port.direction == "inout" or "z" in port.bits:
            raise tristate_error(port.name, port.span)
    if not any(port.direction == "output" for port in module.ports):
        raise no_outputs_error(module.span)
    return without_clock(*_Converter(module, Builder(module.name, fold=fold)).convert())


class _Converter:
    def __init__(self, module: YosysModule, builder: Builder) -> None:
        self._module, self._builder = module, builder
        self._names = module.bit_names()
        self._nodes: dict[Bit, NodeId] = {"0": ZERO, "1": ONE, "x": ZERO, "z": ZERO}
        self._clock_pins: list[ClockPin] = []
        self._starts = module.starts()

    def convert(self) -> tuple[Netlist, NodeId | None]:
        module, builder = self._module, self._builder
        for port in module.ports:
            if port.direction == "input":
                builder.span = port.span
                self._drive(port.bits, builder.input(port.name, len(port.bits)))
        flip_flops: dict[Bit, _FlipFlop] = {}
        for cell in module.cells:
            builder.span = cell.span
            if cell.type in _GATES:
                pins, function = _GATES[cell.type]
                operands = [self._node(*cell.pin(pin)) for pin in pins]
                self._drive(cell.pin("Y"), (function(builder, *operands),))
            elif flip_flop := _flip_flop(cell):
                flip_flops[cell.pin("Q")[0]] = flip_flop
            elif cell.type.startswith(_LATCHES):
                raise latch_error(self._name(*cell.pin("Q")), cell.span)
        unstarted: dict[str, Span | None] = {}
        for name, bits in self._group(flip_flops).items():
            self._add_register(name, [flip_flops[bit] for bit in bits], bits)
            if not self._starts.keys() >= set(bits):
                unstarted[name] = flip_flops[bits[0]].cell.span
        warn_of_chosen_starts(unstarted, "give one with `initial`")
        for port in module.ports:
            if port.direction == "output":
                self._add_output(port)
        for named in filter(is_named, module.wires):
            if named.bits and all(bit in self._nodes for bit in named.bits):
                builder.signal(named.name, self._bus(named.bits))
        return finish_clocked(builder, self._clock_pins)

    def _add_output(self, port: YosysPort) -> None:
        builder = self._builder
        builder.span, bus = port.span, self._bus(port.bits)
        wires = {node: builder.wires[node] for node in bus if node in builder.wires}
        loose = [node for node, wire in wires.items() if wire.source is None]
        for node in loose:
            builder.drive(node, ZERO)
        warn_of_open_output(port.name, len(loose), len(bus), port.span)
        builder.output(port.name, bus)

    def _group(self, states: Collection[Bit]) -> dict[str, Bits]:
        """Flip-flops that make up a whole named wire are one register. Others stand alone."""
        free = dict.fromkeys(states)
        groups: dict[str, Bits] = {}
        wires = list(filter(is_named, self._module.wires))
        for wire in wires:
            whole = all(bit in free for bit in wire.bits)
            if whole and 0 < len(wire.bits) == len(set(wire.bits)) <= MAX_WIDTH:
                groups[wire.name] = wire.bits
                for bit in wire.bits:
                    del free[bit]
        for wire in wires:
            for index, bit in enumerate(wire.bits):
                if bit in free and (name := f"{wire.name}[{index}]") not in groups:
                    groups[name] = (bit,)
                    del free[bit]
        return groups | {f"flip-flop {bit}": (bit,) for bit in free}

    def _add_register(self, name: str, flip_flops: list[_FlipFlop], bits: Bits) -> None:
        builder = self._builder
        builder.span = flip_flops[0].cell.span
        start = sum((self._starts.get(bit) == "1") << index for index, bit in enumerate(bits))
        states = builder.register(name, len(bits), start)
        following = []
        for flip_flop, state in zip(flip_flops, states, strict=True):
            builder.span = flip_flop.cell.span
            with builder.folding():
                following.append(self._add_flip_flop(flip_flop, state))
            if "C" in flip_flop.letters:
                clock, rising = self._node(*flip_flop.cell.pin("C")), flip_flop.letters["C"] == "P"
                self._clock_pins.append(ClockPin(name, clock, rising, builder.span))
        builder.set_next(name, following)

    def _add_flip_flop(self, flip_flop: _FlipFlop, state: NodeId) -> NodeId:
        """Drive Q, and return the next state as MUX(enable, state, new value)."""
        builder, cell, letters = self._builder, flip_flop.cell, flip_flop.letters

        def active(pin: str) -> NodeId:
            node = self._node(*cell.pin(pin))
            return node if letters[pin] == "P" else builder.not_(node)

        enable = active("E") if "E" in letters else ONE
        value, shown = self._node(*cell.pin("D")), state
        for pin in filter(letters.__contains__, "LSR"):  # later ones win
            on = pin == "S" or letters.get("V") == "1"
            forced = self._node(*cell.pin("AD")) if pin == "L" else ONE if on else ZERO
            value = builder.mux(active(pin), value, forced)
            if flip_flop.family != "SDFFCE":  # there, a reset waits for the enable
                enable = builder.or_(enable, active(pin))
            if not flip_flop.family.startswith("S"):  # asynchronous, so it shows at once
                shown = builder.mux(active(pin), shown, forced)
        self._drive(cell.pin("Q"), (shown,))
        return builder.mux(enable, state, value)

    def _name(self, bit: Bit) -> str:
        return self._names.get(bit) or f"net {bit}"

    def _node(self, bit: Bit) -> NodeId:
        if bit not in self._nodes:
            self._nodes[bit] = self._builder.wire(self._name(bit))
        return self._nodes[bit]

    def _bus(self, bits: Bits) -> Bus:
        return tuple(map(self._node, bits))

    def _drive(self, bits: Bits, bus: Bus) -> None:
        for bit, node in zip(bits, bus, strict=True):
            if isinstance(bit, int):
                self._builder.drive(self._node(bit), node)
