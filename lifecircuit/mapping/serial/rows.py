"""Rows of like blocks, which put levels on a word's lane, take them off it, or multiply by them.

The blocks of a row abut, and the layout places the row as a whole. A chain of rows has a marker
ring of its own. From row to row the marker flies beside the word, so neither needs padding.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from lifecircuit.mapping.builder import NetworkBuilder, Signal
from lifecircuit.mapping.memory.blocks import exact, merged
from lifecircuit.mapping.network import Role
from lifecircuit.mapping.serial.blocks import ROW_SHIFTS

_USUAL = {"packer": 16, "unpacker": 8, "multiplier": 8}  # blocks in a row
_CHAINED = {"packer": 32, "unpacker": 16}  # blocks to a ring; a word passes all of them in turn
_WIDEST_GAP = {"packer": 3, "unpacker": 1}  # idle blocks that cost less than another ring


def ring(builder: NetworkBuilder, bits: Sequence[bool]) -> Signal:
    """A word that never changes."""
    node = builder.node(Role.RING)
    builder.network.nodes[node].holds = tuple(bits)
    return builder.output_of(node).framed(len(bits))


def marker(builder: NetworkBuilder, slot: int, frame: int) -> Signal:
    return ring(builder, [index == slot % frame for index in range(frame)])


def _row(
    builder: NetworkBuilder, name: str, lanes: Sequence[Signal], sides: Sequence[Sequence[Signal]]
) -> tuple[tuple[int, ...], list[Signal]]:
    """Each block has its own of the `sides`. Returns the nodes, and the lanes from the last."""
    nodes, shifts = [], ROW_SHIFTS.get(name, ())
    for own in sides:
        nodes.append(builder.block(name, [*lanes, *own]))
        lanes = [exact(builder.output_of(nodes[-1], n), shift) for n, shift in enumerate(shifts)]
    if len(nodes) > 1:
        builder.network.rows.append(tuple(nodes))
    return tuple(nodes), list(lanes)


def _shared_out(run: range, usual: int) -> list[range]:
    count = max(round(len(run) / usual), 1)
    return [run[n * len(run) // count : (n + 1) * len(run) // count] for n in range(count)]


def _stretches(name: str, slots: Iterable[int]) -> Iterator[range]:
    """The slots of each chain, so that all of these are served."""
    runs: list[range] = []
    for slot in sorted(slots):
        is_near = runs and slot - runs[-1].stop <= _WIDEST_GAP[name]
        runs.append(range(runs.pop().start if is_near else slot, slot + 1))
    for run in runs:
        yield from _shared_out(run, _CHAINED[name])


def _chain(
    builder: NetworkBuilder, name: str, word: Signal, sides: Mapping[int, Sequence[Signal]],
    frame: int,
) -> tuple[list[int], Signal]:  # fmt: skip
    """A block for each slot of the `sides`. Returns their nodes, and the word from the last."""
    lanes, nodes = [marker(builder, min(sides), frame), word], list[int]()
    for slots in _shared_out(range(min(sides), max(sides) + 1), _USUAL[name]):
        row, lanes = _row(builder, name, lanes, [sides[slot] for slot in slots])
        lanes = [lane.framed(frame, lane.shift) for lane in lanes]
        nodes += row
    return nodes, lanes[-1]


def pack(builder: NetworkBuilder, levels: Sequence[Signal | None], frame: int) -> Signal:
    """The word whose slot n carries `levels[n]`. None, and the slots past the end, are 0."""
    zero, words = ~builder.one, []
    for slots in _stretches("packer", [n for n, level in enumerate(levels) if level is not None]):
        sides = {slot: [(levels[slot] or zero).framed(1)] for slot in slots}
        words.append(_chain(builder, "packer", zero, sides, frame)[1])
    return merged(builder, words, frame) if words else zero


def sample(builder: NetworkBuilder, gate: Signal, word: Signal, slot: int) -> Signal:
    """The bit in the slot of a marker. It passes nothing on, and so is half of an unpacker."""
    node = builder.block("sampler", [gate, word])
    builder.network.nodes[node].samples = dict.fromkeys((0, 1), (slot, gate.frame))
    return builder.output_of(node)


def unpack(builder: NetworkBuilder, word: Signal, slots: Sequence[int], frame: int) -> list[Signal]:
    """The bits in some slots of a word, as steady levels."""
    levels = {}
    for own in _stretches("unpacker", slots):
        if len(own) == 1:
            levels[own[0]] = sample(builder, marker(builder, own[0], frame), word, own[0])
            continue
        nodes, _ = _chain(builder, "unpacker", word, dict.fromkeys(own, ()), frame)
        for slot, node in zip(own, nodes, strict=True):
            levels[slot] = builder.output_of(node, 2)
            builder.network.nodes[node].samples = dict.fromkeys((0, 1), (slot, frame))
    return [levels[slot] for slot in slots]


def multiply(builder: NetworkBuilder, word: Signal, levels: Sequence[Signal], frame: int) -> Signal:
    """The sum of `word << n` for each level n that is on, in `frame` bits."""
    total, count = ~builder.one, _USUAL["multiplier"]
    for first in range(0, min(len(levels), frame), count):
        sides = [[level.framed(1)] for level in levels[:frame][first : first + count]]
        lanes = [marker(builder, -1, frame), word, total]
        nodes, (_, word, total) = _row(builder, "multiplier", lanes, sides)
        word, total = word.framed(frame, word.shift), total.framed(frame)
        for node in (builder.network.nodes[node] for node in nodes):
            node.samples = dict.fromkeys(range(4), (0, frame))
            node.detours = {(0, 1): (0, -1), (1, 1): (0, -1)}  # the slot before bit 0 is always 0
    return total
