"""One-bit signals known by name and defined in any order, as netlist files give them."""

from __future__ import annotations

import re
from collections.abc import Iterable

from lifecircuit.diagnostics import Span
from lifecircuit.netlist.builder import Builder
from lifecircuit.netlist.gates import ZERO
from lifecircuit.netlist.nodes import NodeId

Declared = tuple[str, Span | None]
_BUS_BIT = re.compile(r"(.+)\[(0|[1-9][0-9]{0,8})\]")


class NamedSignals:
    """`signals[name]` reads a signal and `signals[name] = node` drives it.

    `Builder.finish` then reports undriven signals and names any combinational loop.
    """

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._wires: dict[str, NodeId] = {}

    def __getitem__(self, name: str) -> NodeId:
        if name not in self._wires:
            self._wires[name] = self._builder.wire(name)
        return self._wires[name]

    def __setitem__(self, name: str, node: NodeId) -> None:
        self._builder.drive(self[name], node)
        self._builder.signal(name, (self[name],))

    def declare_inputs(self, declared: Iterable[Declared]) -> None:
        """Call once with every input: `a[3]` becomes bit 3 of the port `a`."""
        for port, bits in group_bits(declared).items():
            self._builder.span = bits[0][2]
            bus = self._builder.input(port, max(index for index, _, _ in bits) + 1)
            for index, name, self._builder.span in bits:
                self._builder.drive(self[name], bus[index])

    def declare_outputs(self, declared: Iterable[Declared]) -> None:
        """Call once with every output. Bits that a port skips are 0."""
        for port, bits in group_bits(declared).items():
            nodes = {}
            for index, name, self._builder.span in bits:
                nodes[index] = self[name]
            self._builder.check_width("output", port, max(nodes) + 1)
            self._builder.output(port, [nodes.get(i, ZERO) for i in range(max(nodes) + 1)])


def group_bits(declared: Iterable[Declared]) -> dict[str, list[tuple[int, str, Span | None]]]:
    """Beside a plain `a`, the name `a[3]` stays a port of its own."""
    declared = list(declared)
    names = {name for name, _ in declared}
    ports: dict[str, list[tuple[int, str, Span | None]]] = {}
    for name, span in declared:
        bit = _BUS_BIT.fullmatch(name)
        port, index = (bit[1], int(bit[2])) if bit and bit[1] not in names else (name, 0)
        ports.setdefault(port, []).append((index, name, span))
    return ports
