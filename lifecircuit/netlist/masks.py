"""Writes to part of a word, and how they become writes of the whole word."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from lifecircuit.netlist.gates import ONE, ZERO, Gates
from lifecircuit.netlist.nodes import Bus, NodeId, Op, WritePort


class MaskedWrite(NamedTuple):
    """A write that leaves a bit as it is while that bit of `mask` is off."""

    enable: NodeId
    address: Bus
    data: Bus
    mask: Bus

    @property
    def is_whole(self) -> bool:
        return all(bit == ONE for bit in self.mask)


def joined(gates: Gates, first: MaskedWrite, second: MaskedWrite) -> MaskedWrite:
    """Two writes to one address, as one. The second wins."""
    data, mask = [], []
    with gates.folding():
        for old, new, was, now in zip(
            first.data, second.data, first.mask, second.mask, strict=True
        ):
            wins = gates.and_(second.enable, now)
            data.append(new if was == ZERO else gates.mux(wins, old, new))
            mask.append(was if was == now else gates.or_(gates.and_(first.enable, was), wins))
        enable = gates.or_(first.enable, second.enable)
    return MaskedWrite(enable, first.address, tuple(data), tuple(mask))


def whole_word(
    gates: Gates, write: MaskedWrite, earlier: Sequence[WritePort], read: Callable[[Bus], Bus]
) -> WritePort:
    """Write back the masked bits as they are read, or as an earlier port is writing them."""
    if write.is_whole:
        return WritePort(write.enable, write.address, write.data)
    kept = read(write.address)
    with gates.folding():
        for port in earlier:
            pairs = zip_longest(port.address, write.address, fillvalue=ZERO)
            same = gates.reduce(Op.AND, (gates.not_(gates.xor(a, b)) for a, b in pairs))
            hit = gates.and_(port.enable, same)
            kept = tuple(gates.mux(hit, a, b) for a, b in zip(kept, port.data, strict=True))
        data = tuple(gates.mux(*bit) for bit in zip(write.mask, kept, write.data, strict=True))
    return WritePort(write.enable, write.address, data)
