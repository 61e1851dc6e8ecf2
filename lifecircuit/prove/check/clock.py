"""The part of a pattern that runs by itself: the clock, and the counters that time its memories."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from math import lcm

from lifecircuit.prove.check.equivalence import Functions
from lifecircuit.prove.check.finding import unproved
from lifecircuit.prove.check.timed import CONSTANT, TimedLogic
from lifecircuit.prove.check.waves import OFF, Simulation, Wave, in_order, steady

LOOK_AHEAD = 4  # the proof of a cycle may look this many cycles on from its start
_MOST_CYCLES = 128


@dataclass(frozen=True, slots=True)
class Clock:
    """Exact waves, for long enough to see them repeat and `LOOK_AHEAD` cycles more."""

    slots: int  # in a cycle
    waves: dict[int, Wave]
    cycles: int  # at the start of this cycle everything is as at the start of an earlier one


def run_clock(
    logic: TimedLogic, functions: Functions, slots: int, laps: Collection[int] = ()
) -> Clock:
    """Run the gates that no input or state reaches. Loops of the `laps` must come round too."""
    free = set(logic.gates) - logic.downstream([*logic.input_nodes(), *logic.state_nodes()])
    groups = in_order(logic.gates, free)
    # The pulses on their way to other gates are part of what must repeat.
    feeds = [feed for _, gate in sorted(logic.gates.items()) for feed in gate.feeds]
    feeds += [feed for bits in logic.outputs.values() for feed, _ in bits]
    feeds = [feed for feed in feeds if feed.source in free or feed.source == CONSTANT]
    lap, cycles = lcm(*laps), 2
    while cycles <= _MOST_CYCLES:
        end = (cycles + LOOK_AHEAD) * slots + max((feed.latency for feed in feeds), default=0)
        run = Simulation(logic.gates, functions, 0, end, at_generation_zero=True)
        run.waves[CONSTANT] = steady(OFF, 0, end)
        for group in groups:
            run.waves.update(run.solve(group))
        arriving = [(run.seen(feed), feed.latency) for feed in feeds]
        states = set()
        for cycle in range(cycles + 1):
            now = cycle * slots
            in_flight = tuple(
                tuple((slot - now, value) for slot, _, value in wave.runs(now, now + latency))
                for wave, latency in arriving
            )
            if (now % lap, in_flight) in states:
                return Clock(slots, run.waves, cycle)
            states.add((now % lap, in_flight))
        cycles *= 4
    raise unproved(
        "the clock does not repeat in step with the period in the port map",
        logic.gates[min(free)].place if free else None,
    )
