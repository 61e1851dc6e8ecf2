"""The panel: named switches along the top of the core, and named lamps along its bottom.

A tall grid of pixels reaches up into the core, so that its streams can come from three sides.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from lifecircuit.circuit.model import Label
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.layout.db.primitives import lamp, switches
from lifecircuit.layout.db.records import BIN_SHIFT
from lifecircuit.library.block import Block
from lifecircuit.library.catalogue import parts
from lifecircuit.library.font import LINE_HEIGHT, lettering
from lifecircuit.library.lamps import DIGIT
from lifecircuit.life.gliders import SYMMETRIES
from lifecircuit.life.pattern import Box, Cell, Cells, bounding_box
from lifecircuit.mapping.network import Network
from lifecircuit.netlist.nodes import Display

MAX_WIDTH = 30_000
_SWITCH = 46  # the side of the tile of a gun and its eater
_STACK = 36  # from one row of switches to the next; the upper streams pass between the lower guns
# The symmetries that send a switch's stream so, and that take a lamp's down from that side.
_SOUTH_EAST, _SOUTH_WEST = (SYMMETRIES.index((right, 0, 0, 1)) for right in (1, -1))
_FROM_LEFT, _FROM_RIGHT = (SYMMETRIES.index((right, 0, 0, -1)) for right in (1, -1))
_MOST_ROWS_BELOW = 3  # of a grid that stays below the core
_PIXEL_PITCH = 150  # leaves channels for the streams of the inner pixels
_ROOM_OF_CELL = 2.4  # square units: two, and a margin that keeps logic from among the pixels
_DIGIT_SIZE = 400, 720  # leaves such channels too
_MOST_APART = {"segments": 1.5}  # times that width, where the panel has room to spare
_SPACE = 12  # between a name and what follows it
_GROUP_GAP = 2 * _SPACE
_CLEARANCE = 4  # between a lamp and its lettering, wherever rounding puts that
_ROWS = "switches", "lamps"  # the kinds of group that are plain rows of bits
_LONGEST_NAME = 24
_OBSTACLE_WIDTH = 1 << BIN_SHIFT


class Fixture(NamedTuple):
    """A switch or a lamp, which stands where the panel says."""

    block: Block
    symmetry: int
    x: int
    y: int


@dataclass(slots=True)
class Panel:
    """In cells, with the top left of the core at (0, 0)."""

    box: Box
    fixtures: dict[int, Fixture] = field(default_factory=dict)  # by node
    rooms: dict[int, float] = field(
        default_factory=dict
    )  # square units that lamps take of the core
    letters: list[Cells] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    walls: list[tuple[int, int, int, int]] = field(default_factory=list)  # room that stays empty
    banked: set[int] = field(default_factory=set)  # 0 if banks stand at its left, 1 at its right

    def write(self, text: str, x: int, top: int, label: str = "") -> None:
        """Letter a text, centred on x. At even coordinates it stays crisp when zoomed out."""
        cells = _letters(text)
        self.letters.append(cells + np.array([x - _width(text) // 2, top]) // 2 * 2)
        if label:
            self.labels.append(Label(label, x, top + LINE_HEIGHT // 2))

    def cells(self) -> dict[int, Cell]:
        return {node: (at.x, at.y) for node, at in self.fixtures.items()}

    def obstacles(self) -> Iterator[tuple[int, int, int, int]]:
        """Small rectangles that cover the lettering and the walls, as x, y, width and height."""
        yield from self.walls
        boxes = filter(None, map(bounding_box, self.letters))
        for box in (box for box in boxes if box.right >= self.box.left):  # not a screen's name
            for x in range(box.left - 1, box.right + 2, _OBSTACLE_WIDTH):
                yield x, box.top - 1, min(_OBSTACLE_WIDTH, box.right + 2 - x), box.height + 2


@cache
def _lamp_box() -> Box:
    box = bounding_box(parts()["lamp"].footprint)
    assert box is not None
    return box


def _lamp_tile() -> tuple[int, int]:
    return _lamp_box().width + _SPACE // 2, _lamp_box().height + _CLEARANCE


@lru_cache(maxsize=1024)
def _letters(text: str) -> Cells:
    return lettering(text[:_LONGEST_NAME])


def _width(text: str) -> int:
    box = bounding_box(_letters(text))
    return box.right + 1 if box else 0


@dataclass(frozen=True, slots=True)
class _PortGroup:
    """A port, as a grid of equal tiles."""

    name: str
    nodes: Sequence[int]
    kind: str
    columns: int
    rows: int
    tile: tuple[int, int]
    under: str = ""  # the name of a second bus, in a second row

    @property
    def margin(self) -> int:
        """What the name of a bus takes, to the left of its tiles."""
        if not self.numbered:
            return 0
        name = max(_width(self.name), _width(self.under)) + _SPACE
        if self.kind == "switches":
            return max(name - (self.tile[0] - _SWITCH) // 2, 0)
        return max(name + _width(str(self.columns - 1)) - self.tile[0], 0)

    @property
    def width(self) -> int:
        return max(self.margin + self.columns * self.tile[0], _width(self.name)) + _GROUP_GAP

    @property
    def height(self) -> int:
        return self.rows * self.tile[1]

    @property
    def is_tall(self) -> bool:
        return self.rows > _MOST_ROWS_BELOW

    @property
    def numbered(self) -> bool:
        return self.kind in _ROWS and self.columns > 1


def _row(name: str, nodes: Sequence[int], kind: str, pitch: int, height: int) -> _PortGroup:
    pitch = max(pitch, _width("0" * len(str(len(nodes) - 1))) + _GROUP_GAP // 2)
    return _PortGroup(name, nodes, kind, len(nodes), 1, (pitch, height))


def _switch_groups(network: Network) -> list[_PortGroup]:
    """Two buses of one width stand as in a written sum: their bits mostly meet in pairs."""
    groups: list[_PortGroup] = []
    opened = {opening.name for opening in network.openings if opening.is_input}
    for name, bits in network.inputs.items():
        if name in opened:
            continue
        if groups and groups[-1].rows == 1 and groups[-1].columns == len(bits) > 1:
            nodes, tile = [*groups[-1].nodes, *bits], (2 * _SWITCH, _STACK)
            groups[-1] = replace(groups[-1], nodes=nodes, rows=2, tile=tile, under=name)
        else:
            groups.append(_row(name, bits, "switches", _SWITCH, _SWITCH))
    return groups


def _groups(
    network: Network, displays: Sequence[Display]
) -> tuple[list[_PortGroup], list[_PortGroup]]:
    shown: Mapping[str, Display] = {display.output: display for display in displays}
    bottom = []
    for name, nodes in network.lamps.items():
        if name not in shown:
            bottom.append(_row(name, nodes, "lamps", *_lamp_tile()))
        elif shown[name].kind == "segments":
            digits = -(-len(nodes) // len(DIGIT))
            bottom.append(
                _PortGroup(shown[name].spells or name, nodes, "segments", digits, 1, _DIGIT_SIZE)
            )
        else:
            columns = shown[name].columns
            rows = -(-len(nodes) // columns)
            pitch = _PIXEL_PITCH + 4 * min(rows, columns)
            nodes = [nodes[bit] for bit in shown[name].reading_order(len(nodes))]
            bottom.append(_PortGroup(name, nodes, "pixels", columns, rows, (pitch, pitch)))
    # Single lamps go to the left, where a carry stands in a written sum.
    bottom.sort(key=lambda group: len(group.nodes) > 1)
    tall, low = ([group for group in bottom if group.is_tall == wanted] for wanted in (True, False))
    return _switch_groups(network), low[: len(low) // 2] + tall + low[len(low) // 2 :]


def least_width(network: Network, displays: Sequence[Display]) -> int:
    return max(sum(group.width for group in edge) for edge in _groups(network, displays))


def _band(bottom: Sequence[_PortGroup]) -> int:
    """The height that the lamps take below the core."""
    return max((group.tile[1] if group.is_tall else group.height for group in bottom), default=0)


def least_height(network: Network, displays: Sequence[Display]) -> int:
    bottom = _groups(network, displays)[1]
    reaches = (group.height + group.tile[1] for group in bottom if group.is_tall)
    return max(max(reaches, default=0) - _band(bottom), 0)


def check_width(network: Network, displays: Sequence[Display]) -> None:
    if (width := least_width(network, displays)) > MAX_WIDTH:
        raise LifeCircuitError(
            f"the panel would be {width:,} cells wide, and at most {MAX_WIDTH:,} can be laid out",
            hint="use --bare, or show wide outputs as pixels",
        )


def _spread(groups: Sequence[_PortGroup], width: int) -> list[tuple[_PortGroup, int, float]]:
    """Each group, the centre of its tiles, and by how much its tiles may move apart."""
    stretch, left, spread = width / max(sum(group.width for group in groups), 1), 0.0, []
    for group in groups:
        apart = min(stretch, 2.0 if group.kind in _ROWS else _MOST_APART.get(group.kind, 1.0))
        spread.append((group, round(left + (group.width * stretch + group.margin) / 2), apart))
        left += group.width * stretch
    return spread


def build_panel(network: Network, displays: Sequence[Display], width: int, height: int) -> Panel:
    """Buses read as binary numbers, with the highest bit on the left."""
    top, bottom = _groups(network, displays)
    stack = _STACK * any(group.under for group in top)
    above, floor = (LINE_HEIGHT + stack + _SWITCH) * bool(top), height + _band(bottom)
    panel = Panel(Box(0, -above, width, floor + _CLEARANCE + LINE_HEIGHT * bool(bottom)))
    for group, centre, apart in _spread(top, width):
        _add_switches(panel, group, centre, apart)
    for group, centre, apart in _spread(bottom, width):
        _name_lamps(panel, group, centre, apart, floor + _CLEARANCE)
        for bit, node in enumerate(group.nodes):
            panel.fixtures[node] = _lamp(group, centre, apart, floor, bit)
            if panel.fixtures[node].y < height:
                panel.rooms[node] = _ROOM_OF_CELL * group.tile[0] * group.tile[1]
    return panel


def _column(group: _PortGroup, centre: int, apart: float, column: int) -> int:
    return centre + round((column - (group.columns - 1) / 2) * group.tile[0] * apart)


def _add_switches(panel: Panel, group: _PortGroup, centre: int, apart: float) -> None:
    """The bits' numbers go above the switches, and the name of a bus to their left."""
    line = -_SWITCH - LINE_HEIGHT - (group.rows - 1) * group.tile[1]
    xs = [_column(group, centre, apart, column) for column in reversed(range(group.columns))]
    if not group.numbered:
        panel.write(group.name, centre, line, group.name)
    for row, name in enumerate((group.name, group.under)[: group.rows]):
        y = -_SWITCH // 2 - (group.rows - 1 - row) * group.tile[1]
        for bit, x in enumerate(xs):
            # Its stream heads down, for the middle of the core, but never for the lower name.
            is_left = 2 * x < panel.box.right or (group.under and x == xs[-1])
            symmetry = _SOUTH_EAST if is_left else _SOUTH_WEST
            node = group.nodes[row * group.columns + bit]
            panel.fixtures[node] = Fixture(switches()[0], symmetry, x, y)
            if row:
                panel.labels.append(Label(f"{name}[{bit}]", x, y))
            elif group.numbered:
                panel.write(str(bit), x, line, f"{name}[{bit}]")
        if group.numbered:
            right = xs[-1] - _SWITCH // 2 - _SPACE
            panel.write(name, right - _width(name) // 2, y - LINE_HEIGHT // 2 + _CLEARANCE)


def _name_lamps(panel: Panel, group: _PortGroup, centre: int, apart: float, top: int) -> None:
    """The name of a bus goes before the number of its highest bit, which makes way for it."""
    if not group.numbered:
        panel.write(group.name, centre, top, group.name)
        return
    name = _width(group.name)
    for column, bit in enumerate(reversed(range(group.columns))):
        x, half = _column(group, centre, apart, column), _width(str(bit)) // 2
        if not column:
            edge = x - round(group.tile[0] * apart / 2) - group.margin - _GROUP_GAP // 3
            x = max(x, edge + name + _SPACE + half)
            panel.write(group.name, x - half - _SPACE - name // 2, top)
        panel.write(str(bit), x, top, f"{group.name}[{bit}]")


def _lamp(group: _PortGroup, centre: int, apart: float, floor: int, bit: int) -> Fixture:
    if group.kind == "segments":
        digit, segment = divmod(bit, len(DIGIT))
        x, y = _column(group, centre, apart, group.columns - 1 - digit), floor - group.tile[1] // 2
        at = DIGIT[segment]
        return Fixture(lamp("segment"), at.symmetry, x + at.x + 24, y + at.y)
    row, column = divmod(bit, group.columns)
    if group.kind == "lamps":
        column = group.columns - 1 - column
    y = floor - (group.rows - row) * group.tile[1] + group.tile[1] // 2
    x = _column(group, centre, apart, column)
    offset = -(_lamp_box().left + _lamp_box().right) // 2  # from the middle of its tile
    if group.is_tall and x > centre:
        return Fixture(lamp("lamp"), _FROM_RIGHT, x - offset, y)
    return Fixture(lamp("lamp"), _FROM_LEFT, x + offset, y)
