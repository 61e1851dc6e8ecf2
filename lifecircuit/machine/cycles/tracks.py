"""What some streams are known to show at any time: the homes of the state, and the clock's loops.

All else in a pattern follows from these within a few cycles.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from math import lcm
from typing import NamedTuple

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from lifecircuit.machine.cycles import kernels
from lifecircuit.machine.cycles.vector import BITS, Vector, Words
from lifecircuit.machine.gliders.kernels import full_agenda, solve
from lifecircuit.machine.gliders.model import NOBODY, WORD_SLOTS, Model, Numbers, Wires
from lifecircuit.machine.state import Home

WARM_CYCLES = 3  # by then, what runs by itself must have begun to repeat
LONGEST_PERIOD = 1 << 18  # slots

Flags = NDArray[np.bool_]


class Track(NamedTuple):
    """In slot t a stream shows place (t - offset) % len(places).

    A place is twice the position of a bit in the vector, plus 1 if it is inverted, or JUNK. So 0
    and 1 are constants. The state after k edges shows for `span` slots from k * clock + start on.
    """

    stream: int
    places: Numbers
    offset: int = 0
    start: int = 0
    span: int = 0  # 0: at all times, and the first state that is given


def home_tracks(homes: Iterable[Home], vector: Vector, nodes: Mapping[int, int]) -> list[Track]:
    tracks = []
    for home in homes:
        places = _bits(home.spare, home.lap).astype(np.int32)
        for name, places_and_bits, inverted in home.holds:
            where, bits = places_and_bits()
            places[np.asarray(where, int)] = 2 * vector.positions(name, bits) + inverted
        places ^= home.negated
        places[_bits(home.junk, home.lap)] = kernels.JUNK
        if home.end > home.start:
            span = home.end - home.start
            tracks.append(Track(nodes[home.node], places, home.offset, home.start, span))
    return tracks


def _bits(number: int, count: int) -> Flags:
    data = (number & (1 << count) - 1).to_bytes(-(-count // 8), "little")
    return np.unpackbits(np.frombuffer(data, np.uint8), count=count, bitorder="little").view(bool)


def record(wires: Wires, words: Numbers, streams: Sequence[int], slots: int) -> Flags:
    """What some streams send in the first slots of a model, with the inputs held."""
    words, agenda = words.copy(), full_agenda(wires)
    solve(wires, words, agenda, 0)
    out = np.empty((len(streams), slots // WORD_SLOTS + 1), np.int32)
    kernels.record(wires, words, agenda, np.zeros(1, np.int64), np.array(streams, np.int64), out)
    bits = np.unpackbits(out.astype("<i4").view(np.uint8), axis=1, bitorder="little")
    return bits[:, :slots].view(bool)


def read_state(
    model: Model, tracks: Sequence[Track], slot: int, boundary: int, state: Words
) -> None:
    """Put into `state` what the homes show of the cycle that starts in slot `boundary`.

    The pattern's `slot` is the model's first.
    """
    wait = boundary - slot
    ends = [max(wait + track.start + track.span, len(track.places)) for track in tracks]
    shown = record(model.wires, model.words, [t.stream for t in tracks], max(ends, default=0))
    bits = np.unpackbits(state.astype("<u4").view(np.uint8), bitorder="little")
    for only_within in (False, True):  # a home that is open for less than a lap must be stretched
        for track, end, row in zip(tracks, ends, shown, strict=True):
            lap = len(track.places)
            times = np.arange(end - (min(lap, track.span) if only_within else lap), end)
            places = track.places[(times + (slot - track.offset) % lap) % lap]
            held = places >= 2 * BITS
            bits[places[held] >> 1] = row[times[held]] ^ places[held] & 1
    state[:] = np.packbits(bits, bitorder="little").view("<u4")


def downstream(wires: Wires, streams: Iterable[int]) -> Flags:
    """These streams, and all that they reach."""
    readers = wires.streams["reader"].tolist()
    outputs = wires.junctions[["first_output", "end_output"]].tolist()
    reached, waiting = set(streams), list(streams)
    while waiting:
        if (reader := readers[waiting.pop()]) != NOBODY:
            fresh = set(range(*outputs[reader])) - reached
            reached |= fresh
            waiting += fresh
    flags = np.zeros(len(readers), bool)
    flags[list(reached)] = True
    return flags


def free_tracks(
    wires: Wires, words: Numbers, free: Flags, clock: int, laps: Collection[int]
) -> list[Track] | None:
    """The loops among the `free` streams, from WARM_CYCLES on; None if one does not repeat.

    A stream repeats for ever once all that is in flight towards it, at any remove, has come back.
    """
    graph: nx.DiGraph[int] = nx.DiGraph()
    longest = 1
    for a, a_delay, b, b_delay, first, end in wires.junctions.tolist():
        if free[a] and free[b]:
            graph.add_edges_from((one, output) for one in (a, b) for output in range(first, end))
            longest = max(longest, a_delay, b_delay)
    groups = nx.condensation(graph)
    members = {group: list(groups.nodes[group]["members"]) for group in groups}
    loops = {group for group, (one, *more) in members.items() if more or graph.has_edge(one, one)}
    streams, start = sorted(graph), WARM_CYCLES * clock
    rows = {stream: row for row, stream in enumerate(streams)}
    tracks: list[Track] = []
    for periods in ({clock, *laps}, {lcm(clock, lap) for lap in laps}):
        periods = {period for period in periods if period <= LONGEST_PERIOD}
        if not loops or not periods:
            break
        shown = record(wires, words, streams, start + longest + max(periods))[:, start:]
        for period in sorted(periods):
            same = (shown[:, :longest] == shown[:, period : period + longest]).all(axis=1)
            repeating: set[int] = set()
            for group in nx.topological_sort(groups):
                if repeating.issuperset(groups.predecessors(group)) and all(
                    same[rows[stream]] for stream in members[group]
                ):
                    repeating.add(group)
            tracks += [
                Track(stream, shown[rows[stream], :period].astype(np.int32), start)
                for group in sorted(loops & repeating)
                for stream in sorted(members[group])
            ]
            loops -= repeating
    return None if loops else tracks
