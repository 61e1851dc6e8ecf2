"""The part of a pattern that runs by itself: the clock and its pulses, and rings of constants."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from math import lcm

from lifecircuit.machine.network import CONSTANT, TimedNetwork
from lifecircuit.prove.equivalence import Functions
from lifecircuit.prove.finding import unproved
from lifecircuit.prove.free import FreeRun
from lifecircuit.prove.waves import (
    FOREVER,
    OFF,
    UNKNOWN,
    Wave,
    Word,
    brought,
    delayed,
    follows_from,
    steady,
)

LOOK_AHEAD = 4  # the proof of a cycle may look this many cycles on from its start
_MOST_CYCLES = 128
_LONGEST_FRAME = 1 << 20  # slots


@dataclass(frozen=True, slots=True)
class ClockWaves:
    """Exact waves, for long enough to see them repeat and `LOOK_AHEAD` cycles more."""

    slots: int  # in a cycle
    nodes: set[int]
    waves: dict[int, Wave]  # of those that other gates read
    rings: dict[int, Word]  # instead, of those that repeat in each frame
    cycles: int  # at the start of this cycle everything is as at the start of an earlier one


def free_nodes(logic: TimedNetwork) -> set[int]:
    """The gates that no input or state reaches."""
    return set(logic.gates) - logic.downstream(logic.variable_nodes())


def find_rings(logic: TimedNetwork, functions: Functions, frame: int) -> dict[int, Word]:
    """The markers and constants of serial words, and what is made of them alone."""
    if frame > _LONGEST_FRAME:
        raise unproved(f"the port map's frame is longer than {_LONGEST_FRAME:,} slots")
    return FreeRun(logic.gates, free_nodes(logic), functions.check_time).rings(frame)


def run_clock(
    logic: TimedNetwork, functions: Functions, slots: int, rings: dict[int, Word],
    laps: Collection[int] = (),
) -> ClockWaves:  # fmt: skip
    """Run the free gates until they repeat. Loops of the `laps` must come round too."""
    free = free_nodes(logic)
    # The pulses on their way to other gates are part of what must repeat.
    feeds = {feed for node, gate in logic.gates.items() if node not in free for feed in gate.feeds}
    feeds |= set(logic.shown_feeds())
    rings = {node: word for node, word in rings.items() if len(word) > 1}
    from_rings = {feed for feed in feeds if feed.source in rings}
    regular = max((follows_from(f, brought(rings[f.source], f)) for f in from_rings), default=0)
    leaving = [f for f in feeds - from_rings if f.source in free or f.source == CONSTANT]
    waves = {feed.source: Wave() for feed in leaving} | {CONSTANT: steady(OFF, 0, FOREVER)}
    run, lap, states = FreeRun(logic.gates, free, functions.check_time), lcm(*laps), set()

    def advance(cycle: int) -> None:
        for node, stretch in run.advance(slots).items():
            if node in waves:
                stretch.add_to(waves[node], cycle * slots, functions.check_time)
                waves[node].change((cycle + 1) * slots, UNKNOWN)

    for cycle in range(_MOST_CYCLES + 1):
        now = cycle * slots
        arriving = (delayed(waves[f.source], f, now, now + f.latency) for f in leaving)
        in_flight = tuple((*(s - now for s in wave.slots), *wave.words) for wave in arriving)
        if (state := (now % lap, min(now, regular), run.state(), in_flight)) in states:
            for later in range(cycle, cycle + LOOK_AHEAD):
                advance(later)
            return ClockWaves(slots, free, waves, rings, cycle)
        states.add(state)
        advance(cycle)
    raise unproved(
        "the clock does not repeat in step with the period in the port map",
        logic.gates[min(free)].place if free else None,
    )
