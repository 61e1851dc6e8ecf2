"""Long, rigid things in a placement: rows of blocks that abut, rings, loops, padding, adders
and flat banks.

All lie along u, so that they can be packed side by side. The placer chooses which way round, and
parts them as rectangles. The router never turns them, and never moves a row or a bank.
"""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lifecircuit.layout.db.catalogue import Catalogue
from lifecircuit.layout.db.graph import Reals
from lifecircuit.layout.db.records import BAND, MOST_PINS
from lifecircuit.layout.db.scale import CORNER, LOCAL, NEAR
from lifecircuit.layout.db.structs import Records
from lifecircuit.layout.place.packing import POSES
from lifecircuit.library.block import Block, Step
from lifecircuit.life.gliders import HEADING_STEPS, SYMMETRIES
from lifecircuit.life.pattern import Cell
from lifecircuit.mapping.network import Network, Role
from lifecircuit.mapping.serial.blocks import ROW_SHIFTS

_LONG = 300  # units; a shorter ring or loop is placed like any other node
CHANNEL = 2 * BAND  # units between bodies


class Body(NamedTuple):
    """Its poses are the symmetries that lay it along u. It is one rectangle, unless it slants."""

    nodes: list[int]
    blocks: int  # how many of those; the rest are switches, probes and eaters at their ports
    symmetries: list[int]
    centres: Reals  # [pose, node], from the middle of the body
    ports: Reals  # [pose, node, pin], from the centre of their node
    pieces: Reals  # [pose, rectangle], from the middle of the body
    halves: Reals  # of each rectangle

    @property
    def sides(self) -> Reals:
        """Along u and v."""
        sides: Reals = 2 * self.halves + np.ptp(self.pieces[0], axis=0)
        return sides


def _approaches(
    variants: Records, block: Block, lanes: int, is_wired: bool, has_switches: bool
) -> Reals:
    """[variant, pin]: where each wire is first free, from the variant's centre.

    The side of a row needs a channel for its wires, and half of one for probes. Switches need two,
    since some must stand back to be in phase and clear of each other.
    """
    pins, ports, inputs = np.arange(MOST_PINS), variants["ports"], len(block.inputs)
    runs = np.where(pins < inputs, -NEAR - (1 + has_switches) * NEAR * (pins >= lanes), NEAR)
    runs += (pins >= inputs + lanes) * (NEAR if is_wired else CORNER)
    points = np.stack([ports[axis] - variants[f"centre_{axis}"][:, None] for axis in "uv"], axis=2)
    approaches: Reals = points + runs[:, None] * np.array(HEADING_STEPS)[ports["heading"]]
    approaches[:, inputs + len(block.outputs) :] = 0
    return approaches


def _body(
    name: str, nodes: Sequence[int], terminals: Mapping[int, tuple[int, int]], catalogue: Catalogue,
    choice: range,
) -> Body:  # fmt: skip
    """From the first of the blocks that may serve. A row takes in the ways to its ports."""
    block, count = catalogue.variants[choice.start].block, len(SYMMETRIES)
    steps = np.array([(block.step or Step(0, 0, 0)).transformed(n)[:2] for n in range(count)])
    sides = np.array([catalogue.sides[variant] for variant in choice[:count]])
    uprightness = np.diff(np.abs(steps) if len(nodes) > 1 else sides)[:, 0]
    symmetries = np.argsort(uprightness, kind="stable")[:POSES]
    lanes = len(ROW_SHIFTS[name]) if block.step else MOST_PINS
    variants = catalogue.tables()[2][choice.start + symmetries]
    has_switches = any(lanes <= pin < len(block.inputs) for _, pin in terminals.values())
    points = _approaches(variants, block, lanes, len(terminals) < len(nodes), has_switches)
    reached, half = points * bool(name), sides[symmetries[0]] / 2
    low, high = np.minimum(reached.min(axis=1), -half), np.maximum(reached.max(axis=1), half)
    pieces = steps[symmetries, None] * (np.arange(len(nodes)) - (len(nodes) - 1) / 2)[:, None]
    centres, halves = pieces - (low + high)[:, None] / 2, (high[0] - low[0]) / 2
    if not steps.all() or len(nodes) == 1:
        pieces, halves = np.zeros((POSES, 1, 2)), halves + np.abs(pieces[0, 0])
    hosts, pins = np.array([*terminals.values()], int).reshape(-1, 2).T
    centres = np.concatenate([centres, centres[:, hosts] + points[:, pins]], axis=1)
    ports = points[:, None] * (np.arange(centres.shape[1]) < len(nodes))[:, None, None]
    everything = [*nodes, *terminals]
    return Body(everything, len(nodes), symmetries.tolist(), centres, ports, pieces, halves)


def find_bodies(
    network: Network, catalogue: Catalogue, choices: Sequence[range], fixed: Container[int]
) -> list[Body]:
    nodes, wires, bodies = network.nodes, network.wires, []
    coiled = {index for index, node in enumerate(nodes) if node.role in (Role.RING, Role.LOOP)}
    for row in network.rows:
        terminals = {}  # the place in the row and the pin at which each stands
        for place, node in enumerate(nodes[index] for index in row):
            ends = [wires[wire].source for wire in node.inputs]
            ends += [wires[wire].sink for _, wire in sorted(node.outputs.items())]
            for pin, end in enumerate(ends):
                is_free = end not in fixed and end not in coiled
                if is_free and len(nodes[end].inputs) + len(nodes[end].outputs) == 1:
                    terminals[end] = place, pin
        bodies.append(_body(nodes[row[0]].block, row, terminals, catalogue, choices[row[0]]))
    in_rows, singles = {index for row in network.rows for index in row}, [*network.paddings]
    for index, node in enumerate(nodes):
        if node.bank and node.bank.flat:
            singles.append(index)
        elif index in coiled or (node.samples and index not in in_rows):
            longest = max(catalogue.sides[choices[index].start])
            singles += [index] * (longest > (_LONG if index in coiled else LOCAL))
    return bodies + [_body(nodes[n].block, [n], {}, catalogue, choices[n]) for n in singles]


def slimmed(body: Body, catalogue: Catalogue, choice: range, spread: float) -> Body:
    """A ring is wide only at its head, so neighbours can nest.

    Wires must get past too, so it counts as halfway between its mean width and its head's, or more
    with a wider `spread`.
    """
    _, pieces, variants = catalogue.tables()
    variant = variants[choice.start + body.symmetries[0]]
    own = pieces[variant["first_piece"] : variant["last_piece"]]
    along = np.arange(own["u0"].min(), own["u1"].max())[:, None]
    is_there = (own["u0"] <= along) & (along <= own["u1"])
    edges = np.where(is_there, own["v1"], -np.inf), np.where(is_there, own["v0"], np.inf)
    widths = (edges[0].max(axis=1) - edges[1].min(axis=1))[is_there.any(axis=1)]
    half = max(spread, 1) * (widths.mean() + widths.max()) / 4
    return body._replace(halves=np.minimum(body.halves, (np.inf, half)))


def rooms_of(body: Body) -> list[float]:
    """What each of its nodes takes, with half of the channel round it."""
    each = float((body.sides[0] + CHANNEL) * (2 * body.halves[1] + CHANNEL)) / body.blocks
    return [each] * body.blocks + [1.0] * (len(body.nodes) - body.blocks)


def least_side(bodies: Sequence[Body]) -> float:
    """Of a box that holds any one of them, in cells."""
    return max((body.sides.sum() / 2 for body in bodies), default=0.0)


def posed_blocks(
    network: Network, catalogue: Catalogue, choices: Sequence[range], cells: Reals,
    symmetries: Mapping[int, int],
) -> Iterator[tuple[int, range, Cell]]:  # fmt: skip
    """Each block of a body, with its one variant and its cell. A row's times are fixed too."""
    rows, known = {row[0]: row for row in network.rows}, dict[tuple[int, int], range]()
    for first, symmetry in symmetries.items():
        variant = choices[first][symmetry]
        block = catalogue.variants[variant].block
        u, v = catalogue.tables()[2][["centre_u", "centre_v"]][variant].tolist()
        x, y = np.round(cells[first] - ((u + v) / 2, (u - v) / 2)).astype(int).tolist()
        if first not in rows:
            yield first, range(variant, variant + 1), (x, y)
            continue
        assert block.step is not None
        u, v, time = block.step.transformed(symmetry)
        for number, node in enumerate(rows[first]):
            if (variant, number) not in known:
                known[variant, number] = catalogue.add_pinned(block, symmetry, number * time)
            yield (
                node,
                known[variant, number],
                (x + number * (u + v) // 2, y + number * (u - v) // 2),
            )
