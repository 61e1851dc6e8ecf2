"""The banks of memories, which stand to the left and the right of the core.

Two banks make a square, with the pins of both at one corner. The squares of one side are stacked so
that their pins are near the middle. Only those pins are on the router's grid.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from math import sqrt
from typing import NamedTuple

import numpy as np

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.layout.db.catalogue import Catalogue
from lifecircuit.layout.db.scale import SAMPLES
from lifecircuit.layout.edges import wall
from lifecircuit.layout.panel import Fixture, Panel
from lifecircuit.library.bank import BankShape, bank
from lifecircuit.library.block import Block, Member
from lifecircuit.library.catalogue import parts
from lifecircuit.life.gliders import SYMMETRIES, Glider, transform_cells
from lifecircuit.life.pattern import Box, Cell
from lifecircuit.mapping.network import Network
from lifecircuit.memory.arrays import CELLS_PER_SLOT, core_area, core_width, score

_MIRROR = SYMMETRIES.index((0, -1, -1, 0))  # in the long side of a bank
CLEARANCE = 6  # cells between any two of a square's parts, its pins and the core
_LEAST_GLIDE, _GLIDE_STEP = 40, 20  # cells; the turns at the far ends of two rows must not face
PIN_ROOM = 60  # cells of the core's side beyond the outermost pins
ROOM_OF_PIN = 12_000  # square units of the core, in which its wire can turn
APRON = 100  # cells
TALLEST = 2.5  # times the side of a square core


class _Square(NamedTuple):
    """As it stands left of the core, with its pins at the top. They are at x = 0, its top y = 0."""

    blocks: tuple[Block, ...]  # each with its origin among its pins
    runs: tuple[tuple[int, ...], ...]  # the units from the ports of each block to its pins
    origins: tuple[int, ...]  # their y
    width: int
    height: int
    pins: int  # the y of the lowest


@cache
def _extent(name: str, symmetry: int) -> tuple[int, ...]:
    cells = transform_cells(parts()[name].footprint, symmetry)
    return (*cells.min(axis=0).tolist(), *cells.max(axis=0).tolist())


def box_of(members: Sequence[Member]) -> Box:
    edges = np.array([(m.x, m.y, m.x, m.y) for m in members]) + [_extent(*m[:2]) for m in members]
    return Box(*edges[:, :2].min(axis=0).tolist(), *edges[:, 2:].max(axis=0).tolist())


def _moved(block: Block, symmetry: int, dx: int, dy: int) -> Block:
    return replace(block, members=tuple(m.transformed(symmetry, dx, dy) for m in block.members))


def _ends(block: Block) -> list[Glider]:
    inputs = (block.members[port.member].input(port.number) for port in block.inputs)
    return [*inputs, *(block.members[port.member].output() for port in block.outputs)]


@cache
def square_of(shape: BankShape, count: int) -> _Square:
    """The mirror image slides along the long side, so that it leaves room for the other's pins."""
    own = bank(shape).block
    box, lowest = box_of(own.members), max(end.i for end in _ends(own))

    def bounds(glide: int) -> Box:
        mirrored = Box(glide - box.bottom, -glide - box.right, glide - box.top, -glide - box.left)
        left, top, right, bottom = zip(*(box, mirrored)[:count], strict=True)
        edge = max(right) + 2 * CLEARANCE
        highest = -edge - lowest * (count - 1) - CLEARANCE
        return Box(min(left), min(*top, highest), edge, max(*bottom, lowest - edge + CLEARANCE))

    glide = min(range(_LEAST_GLIDE, 2 * lowest, _GLIDE_STEP), key=lambda glide: bounds(glide).area)
    whole, blocks, runs, origins = bounds(glide), [], [], []
    for block in (own, _moved(own, _MIRROR, glide, -glide))[:count]:
        ends = _ends(block)
        y = sum(end.i for end in ends) // len(ends) - whole.right
        blocks.append(_moved(block, 0, -whole.right, -y))
        runs.append(tuple(2 * whole.right - end.i - end.j for end in ends))
        origins.append(y - whole.top)
    pins = lowest - whole.right - whole.top
    return _Square(tuple(blocks), tuple(runs), tuple(origins), whole.width, whole.height, pins)


class _Stack(NamedTuple):
    """The squares of one side, each with its nodes and the y of its top."""

    squares: list[tuple[_Square, Sequence[int], int, bool]]  # and whether it is upside down
    width: int
    height: int
    pins: tuple[int, int]  # the y of the highest and the lowest


def _stack(squares: Sequence[tuple[_Square, Sequence[int]]]) -> _Stack:
    """They go below the middle and above it by turns."""
    above, placed, pins, y = squares[1::2][::-1], [], [], 0
    for number, (square, nodes) in enumerate([*above, *squares[::2]]):
        placed.append((square, nodes, y, is_above := number < len(above)))
        first = y + (square.height - square.pins) * is_above
        pins += [first, first + square.pins]
        y += square.height + CLEARANCE
    width = max((square.width for square, _ in squares), default=0)
    return _Stack(placed, width, y, (min(pins, default=0), max(pins, default=0)))


class _Placed(NamedTuple):
    node: int
    block: Block
    runs: tuple[int, ...]
    symmetry: int
    side: int  # 0 for the left, 1 for the right
    y: int  # in its stack


class Sides:
    """A panel adds `rim` to the height of the core, and the banks may reach as far."""

    def __init__(self, network: Network, least_width: int, rim: int = 0) -> None:
        squares = []
        for stored in network.memories.values():
            banks = ((n, network.nodes[n].bank) for n, *_ in stored.lines)
            shapes = {n: shape for n, shape in banks if shape and not shape.flat}
            for shape in dict.fromkeys(shapes.values()):
                nodes = [node for node in shapes if shapes[node] == shape]
                pairs = (nodes[first : first + 2] for first in range(0, len(nodes), 2))
                squares += [(square_of(shape, len(pair)), pair) for pair in pairs]
        laps = [node.bank.lap for node in network.nodes if node.bank and node.is_beside]
        line = max((node.slots for node in network.nodes), default=0)
        self.least_width = core_width(line, len(laps)) if laps else 0
        least_width = max(least_width, self.least_width)
        core = core_area(len(network.nodes), sum(node.slots for node in network.nodes))
        # The area of all over that of the core, whose wires matter so much less than its delay.
        self.leverage = 1 + sum(square.width * square.height for square, _ in squares) / core

        def height(stacks: list[_Stack]) -> int:
            """A small core reaches up beside the squares, as far as its wires can afford."""
            tall = max(stack.height + max(PIN_ROOM - stack.pins[0], 0) for stack in stacks)
            tall = min(tall - rim, round(TALLEST * sqrt(core)))
            return max(tall, *(stack.pins[1] - stack.pins[0] + 2 * PIN_ROOM for stack in stacks))

        def cost(stacks: list[_Stack]) -> float:
            tall = max(height(stacks), sqrt(core))
            between = max(core / tall, least_width)
            area = (between + sum(s.width for s in stacks)) * max(tall, *(s.height for s in stacks))
            # A read goes out to the furthest pins and back, and the logic's paths cross the core.
            apart = [stack.pins[1] - stack.pins[0] for stack in stacks]
            cells = max(*apart, between * all(apart)) + max(tall, between)
            return score(area, max(laps) + cells / CELLS_PER_SLOT)

        def stacks(rights: Sequence[int]) -> list[_Stack]:
            sides = [rights[number % len(rights)] for number in range(len(squares))]
            pairs = list(zip(squares, sides, strict=True))
            return [_stack([one for one, own in pairs if own == side]) for side in range(2)]

        taken = {opening.side for opening in network.openings} | (
            {"left"} if network.screen else set()
        )
        free = [side for side, name in ((1, "right"), (0, "left")) if name not in taken]
        if squares and not free:
            message = "lanes of gliders take the left and the right, so the memory has no room"
            raise LifeCircuitError(message, hint="put some of them at the top or the bottom")
        choices = product(free, repeat=min(len(squares), SAMPLES))  # any more repeat these
        self._stacks = min(map(stacks, choices), key=cost) if squares else []
        self.span = height(self._stacks) if squares else 0  # the least height of the core

    def _banks(self) -> Iterator[_Placed]:
        for side, stack in enumerate(self._stacks):
            for square, nodes, top, flipped in stack.squares:
                symmetry = SYMMETRIES.index((1 - 2 * side, 0, 0, 1 - 2 * flipped))
                for node, block, runs, origin in zip(nodes, *square[:3], strict=True):
                    y = top + (square.height - origin if flipped else origin)
                    yield _Placed(node, block, runs, symmetry, side, y)

    def variants(self, catalogue: Catalogue) -> dict[int, range]:
        return {b.node: catalogue.add_pins(b.block, b.runs, b.symmetry) for b in self._banks()}

    def aprons(self, panel: Panel) -> dict[int, Cell]:
        """For the placer: the middle of the room in front of each bank's pins."""
        found = {}
        for node, _, _, symmetry, _, _ in self._banks():
            (across, _, _, down), (*_, x, y) = SYMMETRIES[symmetry], panel.fixtures[node]
            found[node] = x + across * APRON, y - down * APRON // 2
        return found

    def attach(self, panel: Panel, height: int) -> Panel:
        """Add the banks to the panel of a core that is so tall."""
        for node, block, runs, symmetry, side, y in self._banks():
            stack = self._stacks[side]
            top = (panel.box.top + panel.box.bottom - stack.height) // 2
            top = max(top, PIN_ROOM - stack.pins[0])
            top = min(top, height - PIN_ROOM - stack.pins[1])
            x = panel.box.right + CLEARANCE if side else panel.box.left - CLEARANCE
            panel.fixtures[node] = Fixture(block, symmetry, x, top + y)
            panel.rooms[node] = ROOM_OF_PIN * len(runs)
            panel.banked.add(side)
        left, top, right, bottom = panel.box
        behind_pins = Box(left - CLEARANCE, top - APRON, right + CLEARANCE, bottom + APRON)
        for side in panel.banked:
            panel.walls += wall(behind_pins, ("left", "right")[side])
        return panel
