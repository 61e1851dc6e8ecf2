"""Rows of like blocks, which put levels on a word's lane, take them off it, or multiply by them.

The blocks of a row abut, and the layout places the row as a whole. Each row has a marker ring of
its own: one that passed from row to row would save less area than it cost in time.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from lifecircuit.mapping.builder import NetworkBuilder, Signal
from lifecircuit.mapping.memory.blocks import exact, merged
from lifecircuit.mapping.network import Role
from lifecircuit.mapping.serial.blocks import ROW_SHIFTS

_USUAL = {"packer": 16, "unpacker": 8, "multiplier": 8}  # blocks in a row
_REPEATS = 6  # of one level, from which a ring that masks it is smaller than its packers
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


def _stretches(name: str, slots: Sequence[int]) -> Iterator[range]:
    """The slots of each row, so that all of these are served. A long run is shared out evenly."""
    runs: list[range] = []
    for slot in sorted(set(slots)):
        is_near = runs and slot - runs[-1].stop <= _WIDEST_GAP[name]
        runs.append(range(runs.pop().start if is_near else slot, slot + 1))
    for run in runs:
        count = max(round(len(run) / _USUAL[name]), 1)
        for number in range(count):
            yield run[number * len(run) // count : (number + 1) * len(run) // count]


def pack(builder: NetworkBuilder, levels: Sequence[Signal | None], frame: int) -> Signal:
    """The word whose slot n carries `levels[n]`. None, and the slots past the end, are 0."""
    zero, words = ~builder.one, []
    for level, count in Counter(filter(None, levels)).items():
        if count >= _REPEATS:
            mask = ring(builder, [own == level for own in levels] + [False] * (frame - len(levels)))
            words.append(builder.both(mask, level.framed(1)))
            levels = [None if own == level else own for own in levels]
    for slots in _stretches("packer", [n for n, level in enumerate(levels) if level is not None]):
        sides = [[(levels[slot] or zero).framed(1)] for slot in slots]
        _, (_, word) = _row(builder, "packer", [marker(builder, slots[0], frame), zero], sides)
        words.append(word)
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
        gate = marker(builder, own[0], frame)
        if len(own) == 1:
            levels[own[0]] = sample(builder, gate, word, own[0])
            continue
        nodes, _ = _row(builder, "unpacker", [gate, word], [()] * len(own))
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
