"""The left sides of `=` and `<=`."""

from __future__ import annotations

from typing import NamedTuple

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.frontend.hdl import tree
from lifecircuit.frontend.hdl.expressions import Evaluator, article
from lifecircuit.frontend.hdl.indexing import address, check_index, elements, slice_value
from lifecircuit.frontend.hdl.limits import STORED_BIT_WORK
from lifecircuit.frontend.hdl.values import BusValue, Mem, Number, element_format, is_signed
from lifecircuit.netlist.gates import ONE, ZERO
from lifecircuit.netlist.masks import MaskedWrite
from lifecircuit.netlist.nodes import Bus, NodeId
from lifecircuit.netlist.tables import decode


class MemoryWord(NamedTuple):
    memory: Mem
    address: Bus


class Destination(NamedTuple):
    """Bit `offset + i` of the value goes to bit `i` of `signal`, if `when` is on."""

    when: NodeId
    offset: int
    signal: BusValue
    word: MemoryWord | None = None  # if set, the bits of `signal` are positions in this word


class Target(NamedTuple):
    width: int
    places: list[Destination]

    @property
    def signed(self) -> bool:
        return all(is_signed(place.signal) and not place.offset for place in self.places)


def resolve_target(evaluator: Evaluator, node: tree.Expression, clocked: bool) -> Target:
    if isinstance(node, tree.Identifier):
        signal = _whole(evaluator, node, clocked)
        return Target(len(signal.bits), [Destination(ONE, 0, signal)])
    if isinstance(node, tree.Concatenation):
        width, places = 0, []
        for item in reversed(node.items):
            part = resolve_target(evaluator, item, clocked)
            places += [place._replace(offset=width + place.offset) for place in part.places]
            width += part.width
        return Target(width, places)
    assert isinstance(node, tree.Index | tree.Slice)
    if isinstance(node.base, tree.Concatenation):
        raise LifeCircuitError(
            "part of a `{...}` cannot be assigned to", node.span, "name the bits that you mean"
        )
    if clocked and isinstance(node, tree.Index) and isinstance(node.base, tree.Identifier):
        symbol = evaluator.scope.find(node.base.text)
        if symbol and isinstance(memory := symbol.value, Mem):
            word = MemoryWord(memory, address(memory, evaluator.scalar(node.position), node))
            positions = BusValue.whole(tuple(range(memory.width)), format=memory.format)
            return Target(memory.width, [Destination(ONE, 0, positions, word)])
    places = []
    for place in resolve_target(evaluator, node.base, clocked).places:
        if isinstance(node, tree.Slice):
            high, low = evaluator.integer(node.high), evaluator.integer(node.low)
            piece = slice_value(place.signal, high, low, node)
            assert isinstance(piece, BusValue)
            places.append(place._replace(signal=piece))
        else:
            places += _indexed(evaluator, place, node, clocked)
    return Target(len(places[0].signal.bits), places)


def word_write(place: Destination, bits: Bus) -> MaskedWrite:
    """The write of a value's `bits` to a place in a memory."""
    assert place.word
    given = dict(zip(place.signal.bits, bits[place.offset :], strict=False))
    positions = range(place.word.memory.width)
    data = tuple(given.get(bit, ZERO) for bit in positions)
    mask = tuple(place.when if bit in given else ZERO for bit in positions)
    return MaskedWrite(ONE, place.word.address, data, mask)


def describe(node: tree.Expression) -> str:
    return f"`{node.text}`" if isinstance(node, tree.Identifier) else "the left side"


def _indexed(
    evaluator: Evaluator, place: Destination, node: tree.Index, clocked: bool
) -> list[Destination]:
    position = evaluator.scalar(node.position) if clocked else evaluator.number(node.position)
    base, form = place.signal, element_format(place.signal.format)
    if isinstance(position, Number):
        check_index(position.value, len(base.bits) // base.stride, node)
        start = position.value * base.stride
        bits = base.bits[start : start + base.stride]
        return [place._replace(signal=BusValue.whole(bits, format=form))]
    builder = evaluator.context.builder
    work = len(base.bits) * (place.word.memory.width if place.word else 1)
    evaluator.context.budget.spend(STORED_BIT_WORK * work, node.span)
    with builder.folding():
        return [
            place._replace(
                when=builder.and_(place.when, decode(builder, position.bits, index)),
                signal=BusValue.whole(bits, format=form),
            )
            for index, bits in enumerate(elements(base))
        ]


def _whole(evaluator: Evaluator, name: tree.Identifier, clocked: bool) -> BusValue:
    declaration = f"{'reg' if clocked else 'wire'} {name.text}[width];"
    symbol = evaluator.scope.look_up(name, f"declare it: `{declaration}`")
    if symbol.kind in (("register",) if clocked else ("wire", "output")):
        assert isinstance(symbol.value, BusValue)
        return symbol.value
    hints = {
        "register": f"a register changes at the clock edge: `{name.text} <= ...;`",
        "memory": f"write one word at the clock edge: `{name.text}[address] <= ...;`",
        "wire": f"use `=`, or declare it as `{declaration}`",
        "output": f"use `=`, or make it a register: `{declaration}`",
    }
    raise LifeCircuitError(
        f"`{name.text}` is {article(symbol.kind)}, "
        f"so it cannot take this `{'<=' if clocked else '='}`",
        name.span,
        hints.get(symbol.kind, "assign to a wire of another name"),
    )
