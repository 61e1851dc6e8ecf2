"""Find the loops that hold state, and guess when each one is steady.

Nothing here is trusted: `behaviour` proves what these guesses claim, or fails.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from lifecircuit.machine.network import Feed, StateBit, TimedNetwork
from lifecircuit.prove.clock import LOOK_AHEAD, ClockWaves
from lifecircuit.prove.equivalence import Functions
from lifecircuit.prove.finding import unproved
from lifecircuit.prove.simulation import Simulation, in_order
from lifecircuit.prove.waves import ON, Wave


@dataclass(frozen=True, slots=True)
class Station:
    """A gate on a loop. In slot t it shows the loop's place (t - offset) % length."""

    node: int
    offset: int
    negated: bool
    # The first write disturbs it from one slot until the other; later ones follow every cycle.
    disturbed: int
    steady: int


@dataclass(slots=True)
class Loop:
    stations: list[Station]
    contents: list[int]  # of each place, at generation 0
    holds: dict[int, tuple[StateBit, bool]] = field(default_factory=dict)  # place: bit, negated

    @property
    def is_serial(self) -> bool:
        return any(bit.lap for bit, _ in self.holds.values())

    @property
    def is_uniform(self) -> bool:
        """Whether every place holds the same bit, so that it does not matter which comes first."""
        return len(self.holds) == len(self.contents) and len(set(self.holds.values())) == 1

    def spare_places(self) -> list[int]:
        return [place for place in range(len(self.contents)) if place not in self.holds]


def find_loops(logic: TimedNetwork, blind: Simulation, clock: ClockWaves) -> list[Loop]:
    """The loop behind each state bit's probe, and which of its places hold the bit."""
    loops: list[Loop] = []
    homes: dict[int, tuple[Loop, Station]] = {}
    for bit in logic.state:
        if bit.feed.source not in homes:
            loops.append(_describe(_shortest_loop(logic, blind, bit, clock), blind, clock))
            for station in loops[-1].stations:
                if homes.setdefault(station.node, (loops[-1], station))[0] is not loops[-1]:
                    raise unproved(f"the loop of `{bit.label}` runs into another one", bit.place)
        loop, station = homes[bit.feed.source]
        length = len(loop.contents)
        if bit.lap not in (None, length):
            message = f"the loop of `{bit.label}` is {length} slots long, not {bit.lap}"
            raise unproved(message, bit.place)
        places: Sequence[int] = range(length)
        if bit.slot is not None:
            places = [(bit.slot - bit.feed.latency - station.offset) % length]
        for place in places:
            if place in loop.holds:
                other = loop.holds[place][0].label
                raise unproved(f"`{bit.label}` and `{other}` are probed at one place", bit.place)
            loop.holds[place] = bit, bit.feed.negated != station.negated
    return loops


def run_blind(logic: TimedNetwork, functions: Functions, clock: ClockWaves) -> Simulation:
    """What the clock alone forces on every gate, whatever the inputs and the state are."""
    end = (clock.cycles + LOOK_AHEAD) * clock.slots
    run = Simulation(logic.gates, functions, 0, end, at_generation_zero=True, rings=clock.rings)
    run.waves = {node: Wave() for node in logic.variable_nodes()} | clock.waves
    for group in in_order(logic.gates, set(logic.gates) - set(run.waves) - clock.nodes):
        run.waves.update(run.solve(group))
    return run


def _shortest_loop(
    logic: TimedNetwork, blind: Simulation, bit: StateBit, clock: ClockWaves
) -> list[tuple[int, Feed, Feed]]:
    """Gates that the clock sometimes leaves open, each with its feeds from the loop and from aside.

    The list starts after the probed gate and ends with it.
    """
    home = bit.feed.source
    onward: dict[int, tuple[int, Feed, Feed]] = {}
    waiting = deque([home])
    while waiting and home not in onward:
        node = waiting.popleft()
        # No state reaches the clock's gates, so no way through them leads back.
        feeds = logic.gates[node].feeds if node in logic.gates and node not in clock.nodes else ()
        for along, aside in zip(feeds, reversed(feeds), strict=True):
            if along.source not in onward and any(ON in word for word in blind.seen(aside).words):
                onward[along.source] = node, along, aside
                waiting.append(along.source)
    if home not in onward:
        raise unproved(f"the probe of `{bit.label}` is not on a loop", bit.place)
    steps = [onward[home]]
    while steps[-1][0] != home:
        steps.append(onward[steps[-1][0]])
    return steps


def _describe(steps: list[tuple[int, Feed, Feed]], blind: Simulation, clock: ClockWaves) -> Loop:
    length = sum(along.latency for _, along, _ in steps)
    contents, gates = [0] * length, []
    offset, negated = 0, False
    for node, along, aside in steps:
        offset, negated = offset + along.latency, negated != along.negated
        for slot in range(along.latency):
            contents[(slot - offset) % length] = (along.contents >> slot & 1) ^ negated
        gates.append((node, offset, negated, _first_write(blind.seen(aside), blind.end, clock)))
    stations = []
    for index, (node, offset, negated, _) in enumerate(gates):
        # A write shows here when the first gate's change comes round, and is whole with the last.
        arrivals = [
            write + offset - other_offset + (length if other > index else 0)
            for other, (_, other_offset, _, write) in enumerate(gates)
            if write is not None
        ] or [clock.slots]
        stations.append(Station(node, offset, negated, min(arrivals), max(arrivals)))
    return Loop(stations, contents)


def _first_write(aside: Wave, end: int, clock: ClockWaves) -> int | None:
    """When a gate first stops passing the loop's bits; a slot earlier if a later cycle does so."""
    # By whole words: a write has begun even while its constant slots leave this gate idle.
    starts = [slot for slot, _, word in aside.stretches(0, end) if word != (ON,)]
    if not starts:
        return None
    leeway = clock.slots // 8
    return starts[0] - leeway + min((s - starts[0] + leeway) % clock.slots for s in starts)
