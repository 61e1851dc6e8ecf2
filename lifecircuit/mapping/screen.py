"""Feeds each row of a screen from the loops that hold its words."""

from __future__ import annotations

from lifecircuit.circuit.model import Owner
from lifecircuit.mapping.builder import NetworkBuilder, Signal
from lifecircuit.mapping.network import Role, Screen
from lifecircuit.mapping.serial.forms import Forms
from lifecircuit.netlist.nodes import Memory

_LEAST_WAIT = 5  # slots in a line


def cover_screen(builder: NetworkBuilder, memory: Memory) -> None:
    """The words of a row take turns. Padding keeps each in step with generation 0."""
    network, width = builder.network, memory.width
    forms, count, rows = Forms(builder, memory.screen), memory.screen // width, list[int]()
    builder.span, builder.owner = memory.span, Owner("memory", memory.name)

    def in_step(address: int) -> Signal:
        loop, builder.name = network.registers[f"{memory.name}[{address}]"][0], "padding"
        network.paddings.append(len(network.nodes))
        return builder.delay(builder.output_of(loop).framed(width), width // 2 + _LEAST_WAIT)

    for first in range(0, len(memory.start), count):
        pixels, *others = map(in_step, range(first, first + count))
        builder.name = f"{memory.name} row {len(rows)}"
        for turn, word in enumerate(others, 1):
            pixels = forms.choice(forms.constant(range(turn * width, memory.screen)), pixels, word)
        rows.append(builder.node(Role.LAMP))
        builder.connect(~pixels, rows[-1])
    network.screen = Screen(memory.name, memory.screen, tuple(rows))
    network.abreast += rows
