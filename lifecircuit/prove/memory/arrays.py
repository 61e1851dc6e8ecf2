"""What the gates of an array do, whatever it holds: its results, and the words that it writes.

A result is an OR of terms. Each is one loop's bit, at a fixed time after a select. So it is enough
to compare those times, and no address need be tried.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifecircuit.machine.network import Feed, StoredMemory
from lifecircuit.prove.memory.selects import Flags, Select
from lifecircuit.prove.memory.wiring import MemoryWiring, Strobe


class Guarded(NamedTuple):
    bank: int  # among all copies
    guards: tuple[Feed, ...]  # the levels that let the select reach it


@dataclass(frozen=True, slots=True)
class ResultGate:
    """A gate that is off in slot t just if bit (t - zero) % frame of the selected word is 1."""

    memory: str
    select: Select
    turn: int  # the select is on so many slots before each place of its word
    zero: int
    banks: tuple[Guarded, ...]


def _terms(wiring: MemoryWiring, node: int) -> Iterator[tuple[Strobe | None, int]]:
    """Each with the slots from its own gate."""
    waiting = [(feed, feed.latency) for feed in wiring.gates[node].feeds]
    while waiting:
        feed, lag = waiting.pop()
        if not feed.negated and feed.source in wiring.sums:
            waiting += [(one, lag + one.latency) for one in wiring.gates[feed.source].feeds]
        else:
            yield wiring.strobe(Feed(feed.source)) if feed.negated else None, lag


def find_result(
    wiring: MemoryWiring, memories: Mapping[str, StoredMemory], node: int
) -> ResultGate | None:
    """In each slot, the terms of a bank must show just one bit of its word, and the right one."""
    lags, guards = defaultdict[tuple[int, int], list[int]](list), dict[int, set[frozenset[Feed]]]()
    common = set()
    for strobe, lag in _terms(wiring, node):
        if not strobe or not (tap := strobe.tap) or tap.negated:
            return None
        loop, stored = tap.loop, memories[tap.loop.memory]
        # Its place p comes out in slot p + first + late, and is bit p + first of the word.
        first = stored.spreads[loop.bank].bit(loop.bit, 0)
        late = (strobe.lag + lag - tap.turn - first) % loop.lap
        lags[loop.bank, loop.bit].append(late)
        guards.setdefault(loop.bank, set()).add(frozenset(feed for feed, _ in strobe.guards))
        common.add((loop.memory, strobe.select, tap.turn, late % stored.frame))
    if len(common) != 1 or any(len(g) > 1 for g in guards.values()):
        return None
    name, select, turn, zero = common.pop()
    stored = memories[name]
    frames, loops = list(range(zero, stored.lap, stored.frame)), range(len(stored.banks[0]))
    if any(sorted(lags[bank, loop]) != frames for bank in guards for loop in loops):
        return None
    banks = tuple(Guarded(bank, tuple(own.pop())) for bank, own in sorted(guards.items()))
    return ResultGate(name, select, turn, zero, banks)


def aim(select: Select, turn: int, stored: StoredMemory) -> tuple[Flags, NDArray[np.int64]]:
    """For each value of its levels: if a select is on in just one word's places, and which's."""
    words = (np.arange(stored.lap) + turn) % stored.lap
    if stored.frame:
        words = stored.spreads[0].word(words)
    first = words[select.table.argmax(axis=1)]
    return (select.table == (words == first[:, None])).all(axis=1), first


def origin(
    wiring: MemoryWiring, strobe: Strobe, lane: Feed, lag: int
) -> tuple[Feed, int, set[int]] | None:
    """The word that a lane brings to a strobe, with the lag from its gate.

    Earlier ports shoot gliders out of the lane. That never takes one that this strobe meets, if
    theirs come from the same gate in other slots of a word's round of the loops. Those gates are
    returned too, since this holds only while their select is regular.
    """
    own, loops, shared = dict(strobe.path), wiring.loops_in_bank(lane.source), set()
    while lane.source in wiring.lanes:
        onward, shot = wiring.lanes[lane.source]
        other = wiring.strobe(Feed(shot.source))
        common = next((step for step in other.path if step[0] in own), None) if other else None
        lag += lane.latency
        if not common or not 0 < abs(own[common[0]] - lag - shot.latency - common[1]) < loops:
            return None
        shared.add(common[0])
        lane = onward.inverted(lane.negated)
    return lane, lag, shared
