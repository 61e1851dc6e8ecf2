"""Joins the pins of a screen to the rest of a network."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from lifecircuit.library.feed import LEVEL_SLOTS, ScreenShape
from lifecircuit.library.rings import padding_slots
from lifecircuit.mapping.builder import NetworkBuilder, Signal
from lifecircuit.mapping.memory.loops import Write
from lifecircuit.mapping.network import Link, Role, Screen
from lifecircuit.mapping.serial.forms import Forms
from lifecircuit.mapping.serial.rows import pack
from lifecircuit.memory.screen import SHOWN, shape_of
from lifecircuit.netlist.nodes import Memory


def cover_screen(
    builder: NetworkBuilder, memory: Memory, window: Signal, bits: Sequence[Write],
    word: Signal | None,
) -> None:  # fmt: skip
    """It takes the data of the `bits` while the `window` is open, unless it is given a `word`."""
    network, shape, address = builder.network, shape_of(memory), bits[0].address
    place, row = address[: len(address) - shape.levels], address[len(address) - shape.levels :]
    levels = [None if bit.data == ~builder.one else bit.data for bit in bits]
    words = [word or pack(builder, levels, shape.width), *_keep(builder, shape, place)]
    gate = builder.gate(window.framed(1), bits[0].enable, Link.SAMPLED)
    network.nodes[gate].detours = {(0, 0): (0, LEVEL_SLOTS * shape.levels)}
    nodes = [builder.node(Role.SCREEN)]
    builder.connect(builder.minterm(gate, True, True), nodes[0])
    data, *_ = [builder.connect(own, nodes[0], Link.SAMPLED) for own in words]
    for line in row:
        nodes.append(builder.node(Role.SCREEN))
        network.nodes[nodes[-1]].pulsed_at = nodes[0]
        builder.connect(line, nodes[-1], Link.SAMPLED)
    if word and word.frame > 1:  # the screen keeps step with generation 0, and other words need not
        lengths = padding_slots(word.frame)
        builder.pad(data, lengths[len(lengths) // 2])
    network.screen = Screen(memory.name.removesuffix(SHOWN), shape, tuple(nodes))
    network.abreast += nodes


def _keep(builder: NetworkBuilder, shape: ScreenShape, place: Sequence[Signal]) -> list[Signal]:
    """A word as long as a lap, which is off in just one place. It takes a count in rings."""
    forms = Forms(builder, shape.lap)
    counts = (
        forms.constant([slot for slot in range(shape.lap) if slot // shape.width >> bit & 1])
        for bit in range(len(place))
    )
    agrees = [~forms.differ(count, level) for count, level in zip(counts, place, strict=True)]
    return [~reduce(forms.both, agrees)] if agrees else []
