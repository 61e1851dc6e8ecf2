"""A finished layout as single parts and the lanes between them."""

from __future__ import annotations

from lifecircuit.layout.db.claims import entrance, exit_of
from lifecircuit.layout.db.layout import Layout
from lifecircuit.library.block import Block, Member, Port
from lifecircuit.library.tracing import End, Flight, trace
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import Glider


class Assembly:
    """Members are in the coordinates of the layout's box."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.members: list[Member] = []
        self.occupants: list[int] = []  # of each member: a node or a wire, numbered as on the board
        self.blocks: list[tuple[Block, int]] = []  # of each node, with its first member
        self.legs: list[list[tuple[End, bool]]] = []  # of each wire: outputs, and if inverted
        for index, spot in enumerate(layout.spots[:-1].tolist()):
            self.blocks.append(self._add(index, *spot))
        turns = layout.routes["turns"]
        for index, count in enumerate(layout.routes["count"].tolist()):
            self._follow(index, turns[index, :count].tolist())

    def switch(self, node: int) -> int:
        """The eater of an input."""
        return self.output(node, 0)[0][0]

    def switches(self) -> set[int]:
        return {self.switch(node) for bus in self.layout.network.inputs.values() for node in bus}

    def _add(self, occupant: int, variant: int, u: int, v: int, time: int) -> tuple[Block, int]:
        (x, y), chosen = self.layout.origin, self.layout.catalogue.variants[variant]
        first = len(self.members)
        self.members += chosen.members(u - x - y, v - x + y, time)
        self.occupants += [occupant] * (len(self.members) - first)
        return chosen.block, first

    def input(self, node: int, side: int) -> tuple[End, bool]:
        block, first = self.blocks[node]
        return _end(block.inputs[side], first)

    def output(self, node: int, side: int) -> tuple[End, bool]:
        block, first = self.blocks[node]
        return _end(block.outputs[side], first)

    def entrance(self, node: int, side: int = 0) -> Glider:
        """The glider of a node's slot 0, where it enters the claim of its first part."""
        (member, number), _ = self.input(node, side)
        return entrance(self.members[member], number)

    def _follow(self, index: int, turns: list[tuple[int, int, int]]) -> None:
        layout, variants = self.layout, self.layout.board.variants
        source = layout.graph.sources[index]
        is_open = not self.blocks[source][
            0
        ].outputs  # the bare lane into a block that is searched for
        legs = [] if is_open else [self.output(source, layout.graph.sides[index])]
        for variant, u, v in turns:
            (member, number), inverted = legs[-1]
            glider, port = exit_of(self.members[member], number), variants["ports"][variant, 0]
            x, y = layout.origin
            units = abs(u + port["u"] - x - y - glider.i) + abs(v + port["v"] - x + y - glider.j)
            time = int(glider.time + PACE * units - port["time"])
            block, first = self._add(len(layout.nodes) + index, variant, u, v, time)
            end, flips = _end(block.outputs[0], first)
            legs.append((end, inverted != flips))
        self.legs.append(legs)

    def flights(self) -> list[Flight]:
        return trace(self.members, switches=self.switches())


def _end(port: Port, first: int) -> tuple[End, bool]:
    return (first + port.member, port.number), port.inverted
