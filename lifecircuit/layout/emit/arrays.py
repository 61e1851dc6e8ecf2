"""What the loops of arrays hold at first, and where they are watched."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from lifecircuit.circuit.arrays import Spread, bits_of
from lifecircuit.layout.db.layout import Layout
from lifecircuit.layout.emit.assembly import Assembly
from lifecircuit.layout.emit.streams import Seed
from lifecircuit.layout.timing.paths import LEAST
from lifecircuit.library.bank import Bank, bank
from lifecircuit.library.tracing import End
from lifecircuit.life.gliders import PERIOD, Glider
from lifecircuit.mapping.network import Stored
from lifecircuit.netlist.nodes import Netlist

_PROBE_RUN = 20  # after the junction that parts a loop from the others of its lane
_PORT_SLOTS = 14  # at most, from there round to the writer


def _bank(layout: Layout, node: int) -> Bank:
    shape = layout.network.nodes[node].bank
    assert shape is not None
    return bank(shape)


def select_lags(layout: Layout, stored: Stored) -> list[int]:
    """Each bank numbers its slots by bit. Its first word comes so many slots after slot 0."""
    return [int(layout.routes["lag"][wire]) % stored.lap for wire in stored.selects]


def array_seeds(assembly: Assembly, netlist: Netlist) -> Iterator[tuple[End, Seed]]:
    def repeating(bits: list[bool], later: int) -> Seed:
        return lambda slot: bits[(slot - later) % len(bits)]

    for memory in netlist.memories:
        stored = assembly.layout.network.memories.get(memory.name)
        if not stored or not stored.frame:
            continue
        bits, places = bits_of(memory, stored.bank_words, stored.frame), np.arange(stored.lap)
        lags = select_lags(assembly.layout, stored)
        for number, ((node,), lag) in enumerate(zip(stored.lines, lags, strict=True)):
            exits, first = _bank(assembly.layout, node).exits, assembly.blocks[node][1]
            spread, own = Spread(stored.frame, len(exits), lag), bits[number % len(bits)]
            for loop, port in enumerate(exits):
                held = own[spread.word(places), spread.bit(loop, places)].tolist()
                yield (first + port.member, port.number), repeating(held, lag + loop)


def first_places(assembly: Assembly, node: int, lag: int) -> Iterator[Glider]:
    """The glider of each loop's first place, at the end of its way round."""
    for loop, port in enumerate(_bank(assembly.layout, node).ends):
        member = assembly.members[assembly.blocks[node][1] + port.member]
        yield member.output(port.number).ahead(_PROBE_RUN).delayed(PERIOD * (lag + loop))


def probe_lead(layout: Layout, node: int) -> float:
    """The slots by which a write can reach a bank's probes sooner than its results."""
    shape, delays = layout.network.nodes[node].bank, layout.delays[layout.spots["variant"][node]]
    if shape is None or not shape.kind.writes:
        return 0
    return float(delays[LEAST, 0, 0]) / PERIOD - shape.lap + _PORT_SLOTS
