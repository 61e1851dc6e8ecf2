"""The course's built-in chips, written from their published specifications."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lifecircuit.frontend.nand2tetris.memories import ADDRESS_BITS, ROM, WORD
from lifecircuit.netlist.arithmetic import add
from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.gates import constant
from lifecircuit.netlist.nodes import Bus, NodeId, Op
from lifecircuit.netlist.tables import decode, select

_LETTERS = "abcdefgh"
KEYBOARD = "Keyboard"
CPU_REGISTERS = ("ARegister", "DRegister", "PC")

# From a builder, a name for any state, and the input buses, to the output buses.
# A memory also gets its words, as `start`, and the keyboard gets the input that stands for it.
_Logic = Callable[..., Sequence[Bus]]


@dataclass(frozen=True, slots=True)
class Builtin:
    inputs: dict[str, int]  # widths
    outputs: dict[str, int]
    logic: _Logic


def _bitwise(op: Op) -> _Logic:
    return lambda g, name, *buses: [tuple(g.gate(op, *bits) for bits in zip(*buses, strict=True))]


def _nand(g: Builder, name: str, a: Bus, b: Bus) -> list[Bus]:
    return [(g.not_(g.and_(a[0], b[0])),)]


def _choose(g: Builder, selector: NodeId, low: Bus, high: Bus) -> Bus:
    return tuple(g.mux(selector, *pair) for pair in zip(low, high, strict=True))


def _multiplex(g: Builder, name: str, *buses: Bus) -> list[Bus]:
    *ways, selector = buses
    with g.folding():
        return [tuple(select(g, selector, column) for column in zip(*ways, strict=True))]


def _demultiplex(g: Builder, name: str, value: Bus, selector: Bus) -> list[Bus]:
    with g.folding():
        return [(g.and_(value[0], decode(g, selector, way)),) for way in range(1 << len(selector))]


def _add(g: Builder, *terms: Bus, plus: int = 0, width: int = WORD) -> Bus:
    with g.folding():
        return add(g, terms, plus, width)


def _count_ones(g: Builder, name: str, *bits: Bus) -> list[Bus]:
    return [(bit,) for bit in _add(g, *bits, width=2)]


def _alu(g: Builder, name: str, x: Bus, y: Bus, *controls: Bus) -> list[Bus]:
    zx, nx, zy, ny, f, no = (bit for (bit,) in controls)

    def prepared(bus: Bus, zero: NodeId, negate: NodeId) -> Bus:
        keep = g.not_(zero)
        return tuple(g.xor(g.and_(bit, keep), negate) for bit in bus)

    x, y = prepared(x, zx, nx), prepared(y, zy, ny)
    result = _choose(g, f, tuple(map(g.and_, x, y)), _add(g, x, y))
    out = tuple(g.xor(bit, no) for bit in result)
    return [out, (g.not_(g.reduce(Op.OR, out)),), out[-1:]]


def _flip_flop(g: Builder, name: str, value: Bus) -> list[Bus]:
    state = g.register(name)
    g.set_next(name, value)
    return [state]


def _register(g: Builder, name: str, value: Bus, load: Bus) -> list[Bus]:
    state = g.register(name, len(value))
    g.set_next(name, _choose(g, load[0], state, value))
    return [state]


def _counter(g: Builder, name: str, value: Bus, load: Bus, inc: Bus, reset: Bus) -> list[Bus]:
    state = g.register(name, WORD)
    with g.folding():
        new = _choose(g, load[0], _add(g, state, plus=1), value)
        new = _choose(g, reset[0], new, constant(0, WORD))
        g.set_next(name, _choose(g, g.reduce(Op.OR, load + inc + reset), state, new))
    return [state]


def _ram(g: Builder, name: str, value: Bus, load: Bus, address: Bus, start: list[int]) -> list[Bus]:
    out = _rom(g, name, address, start)
    if start:
        g.write(name, load[0], address, value)
    return out


def _rom(g: Builder, name: str, address: Bus, start: list[int]) -> list[Bus]:
    if not start:
        return [constant(0, WORD)]
    g.memory(name, WORD, start)
    return [g.read(name, address)]


def _pins(names: str, width: int = 1) -> dict[str, int]:
    return dict.fromkeys(names.split(), width)


def _table() -> dict[str, Builtin]:
    word_in, word_out = _pins("in", WORD), _pins("out", WORD)
    bit_out, adder_out = _pins("out"), _pins("sum carry")
    chips = {
        "Nand": Builtin(_pins("a b"), bit_out, _nand),
        "Xor": Builtin(_pins("a b"), bit_out, _bitwise(Op.XOR)),
        "Or8Way": Builtin({"in": 8}, bit_out, lambda g, _, bus: [(g.reduce(Op.OR, bus),)]),
        "HalfAdder": Builtin(_pins("a b"), adder_out, _count_ones),
        "FullAdder": Builtin(_pins("a b c"), adder_out, _count_ones),
        "Add16": Builtin(_pins("a b", WORD), word_out, lambda g, _, a, b: [_add(g, a, b)]),
        "Inc16": Builtin(word_in, word_out, lambda g, _, bus: [_add(g, bus, plus=1)]),
        "ALU": Builtin(
            _pins("x y", WORD) | _pins("zx nx zy ny f no"), word_out | _pins("zr ng"), _alu
        ),
        "DFF": Builtin(_pins("in"), bit_out, _flip_flop),
        "Bit": Builtin(_pins("in load"), bit_out, _register),
        "PC": Builtin(word_in | _pins("load inc reset"), word_out, _counter),
    }
    for suffix, width in (("", 1), ("16", WORD)):
        pair, out = _pins("a b", width), _pins("out", width)
        chips[f"Not{suffix}"] = Builtin(_pins("in", width), out, _bitwise(Op.NOT))
        chips[f"And{suffix}"] = Builtin(pair, out, _bitwise(Op.AND))
        chips[f"Or{suffix}"] = Builtin(pair, out, _bitwise(Op.OR))
        chips[f"Mux{suffix}"] = Builtin(pair | {"sel": 1}, out, _multiplex)
    for bits, suffix in enumerate(("", "4Way", "8Way"), 1):
        ways = " ".join(_LETTERS[: 1 << bits])
        chips[f"DMux{suffix}"] = Builtin({"in": 1, "sel": bits}, _pins(ways), _demultiplex)
        chips[f"Mux{suffix}16"] = Builtin(_pins(ways, WORD) | {"sel": bits}, word_out, _multiplex)
    for name in ("Register", "ARegister", "DRegister"):
        chips[name] = Builtin(word_in | {"load": 1}, word_out, _register)
    for name, bits in ADDRESS_BITS.items():
        chips[name] = Builtin(word_in | {"load": 1, "address": bits}, word_out, _ram)
    chips[ROM] = Builtin({"address": ADDRESS_BITS[ROM]}, word_out, _rom)
    chips[KEYBOARD] = Builtin({}, word_out, lambda g, _, key: [key])
    return chips


BUILTINS = _table()
