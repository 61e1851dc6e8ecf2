"""The part of a pattern that runs by itself: the clock, and the pulses that are made from it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from math import lcm

from lifecircuit.machine.network import CONSTANT, Network
from lifecircuit.prove.equivalence import Functions
from lifecircuit.prove.finding import unproved
from lifecircuit.prove.free import FreeRun
from lifecircuit.prove.waves import FOREVER, OFF, UNKNOWN, Wave, delayed, steady

LOOK_AHEAD = 4  # the proof of a cycle may look this many cycles on from its start
_MOST_CYCLES = 128


@dataclass(frozen=True, slots=True)
class Clock:
    """Exact waves, for long enough to see them repeat and `LOOK_AHEAD` cycles more."""

    slots: int  # in a cycle
    nodes: set[int]
    waves: dict[int, Wave]  # of those that other gates read
    cycles: int  # at the start of this cycle everything is as at the start of an earlier one


def run_clock(
    logic: Network, functions: Functions, slots: int, laps: Collection[int] = ()
) -> Clock:
    """Run the gates that no input or state reaches. Loops of the `laps` must come round too."""
    free = set(logic.gates) - logic.downstream(logic.variable_nodes())
    # The pulses on their way to other gates are part of what must repeat.
    feeds = {feed for node, gate in logic.gates.items() if node not in free for feed in gate.feeds}
    feeds |= {feed for bits in logic.outputs.values() for feed, _ in bits}
    leaving = [feed for feed in feeds if feed.source in free or feed.source == CONSTANT]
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
        in_flight = tuple((*(s - now for s in wave.slots), *wave.values) for wave in arriving)
        if (state := (now % lap, run.state(), in_flight)) in states:
            for later in range(cycle, cycle + LOOK_AHEAD):
                advance(later)
            return Clock(slots, free, waves, cycle)
        states.add(state)
        advance(cycle)
    raise unproved(
        "the clock does not repeat in step with the period in the port map",
        logic.gates[min(free)].place if free else None,
    )
