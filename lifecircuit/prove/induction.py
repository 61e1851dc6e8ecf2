"""The proof of a clocked pattern, by induction over its cycles.

If each loop shows its state steadily between two writes, then the outputs are right at `settle` and
each loop shows the next state steadily until the write after. Other cycles' values are unknown, so
a missed setup or hold time lets an unknown bit into a loop, and the proof fails.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from lifecircuit.circuit.model import PortMap
from lifecircuit.machine.network import Feed, StateBit, TimedNetwork
from lifecircuit.machine.state import Held, Home
from lifecircuit.prove.clock import LOOK_AHEAD, ClockWaves, find_rings, run_clock
from lifecircuit.prove.finding import Finding, ProofStopped, unproved
from lifecircuit.prove.memory.memories import Memories
from lifecircuit.prove.memory.reads import Reads
from lifecircuit.prove.memory.writes import Writes
from lifecircuit.prove.outputs import check_outputs, compare, given_inputs
from lifecircuit.prove.pulses import check_pulses
from lifecircuit.prove.simulation import Simulation, in_order, latch_feeders
from lifecircuit.prove.source import CycleStep, Source
from lifecircuit.prove.stations import Loop, Station, find_loops, run_blind
from lifecircuit.prove.waves import UNKNOWN, Value, Wave, brought, known, repeating


class _Spare(Enum):
    """What is claimed of the spare slots of serial registers. Each is tried if the last fails."""

    CONSTANT = auto()  # they stay as they start
    STEADY = auto()  # they hold junk, which changes only when the loop is written
    UNKNOWN = auto()


class _SpareSlotChanges(Exception):
    pass


@dataclass(slots=True)
class _Cycle:
    number: int
    step: CycleStep
    run: Simulation


def _one_bit(place: int, bit: int) -> tuple[list[int], list[int]]:
    return [place], [bit]


class Induction:
    def __init__(self, logic: TimedNetwork, ports: PortMap, source: Source, slots: int):
        self._logic, self._ports, self._source = logic, ports, source
        functions = source.functions
        rings = find_rings(logic, functions, ports.frame // ports.period)
        self._clock: ClockWaves = run_clock(logic, functions, slots, rings)
        blind = run_blind(logic, functions, self._clock)
        self._loops = find_loops(logic, blind, self._clock)
        self._memories = Memories(logic, source, blind, slots)
        laps = {len(loop.contents) for loop in self._loops if not loop.is_uniform}
        laps |= {stored.frame for stored in logic.memories.values() if stored.frame}
        if any(slots % lap for lap in laps):
            self._clock = run_clock(logic, functions, slots, rings, laps)
        homes = {s.node: index for index, loop in enumerate(self._loops) for s in loop.stations}
        if shared := homes.keys() & self._memories.nodes:
            raise unproved("a register is on a loop of a memory", logic.gates[min(shared)].place)
        others = set(logic.gates) - set(homes) - self._clock.nodes - self._memories.nodes
        self._groups = in_order(logic.gates, others)
        self._feeders = latch_feeders(logic.gates, self._groups)
        self._memories.classify(self._groups)
        # A claim is made for each gate of a loop that is read from outside the loop.
        self._claimed = set(logic.state_nodes())
        self._claimed |= {feed.source for feed in logic.shown_feeds()}
        self._claimed |= {
            feed.source
            for node, gate in logic.gates.items()
            for feed in gate.feeds
            if homes.get(feed.source) != homes.get(node)
        }
        self._claimed &= set(homes)
        self._spare = _Spare.CONSTANT
        self._screen = self._screen_gates()

    def _screen_gates(self) -> set[int]:
        """Those of a screen's loops, and those that only they depend on."""
        logic, shown = self._logic, set[int]()
        for loop in self._loops:
            if self._source.is_on_screen(next(iter(loop.holds.values()))[0].register):
                shown.update(station.node for station in loop.stations)
        inner = {node for group in self._groups for node in group}
        needed = {feed.source for feed in logic.shown_feeds()} - shown
        roots = logic.gates.keys() - inner - shown
        needed.update(feed.source for node in roots for feed in logic.gates[node].feeds)
        for group in reversed(self._groups):
            if not needed.isdisjoint(group):
                needed.update(feed.source for node in group for feed in logic.gates[node].feeds)
        return shown | inner - needed if shown else shown

    def check(self) -> None:
        for self._spare in _Spare:
            with suppress(_SpareSlotChanges):
                return self._check_cycles()

    def _check_cycles(self) -> None:
        """Cycle 0 starts from the real cells. Once the clock repeats, so does the argument."""
        for number in range(self._clock.cycles + 1):
            cycle = self._simulate(number)
            for loop in self._loops:
                self._check_loop(loop, cycle)
            now = number * self._clock.slots
            Writes(self._memories, number, cycle.step, cycle.run).check()
            check_outputs(self._logic, self._ports, self._source, cycle.step, cycle.run, now, 1)
            check_pulses(self._logic, self._ports, cycle.step, cycle.run, now)

    def homes(self) -> tuple[Home, ...]:
        """The claims, for those who read and set the state."""
        homes, slots = self._memories.homes(), self._clock.slots
        for loop in self._loops:
            holds = tuple(
                Held(bit.register, partial(_one_bit, place, bit.index), negated)
                for place, (bit, negated) in loop.holds.items()
            )
            lap = len(loop.contents)
            spare = sum(bit << place for place, bit in enumerate(loop.contents))
            junk = sum(1 << place for place in self._junk(loop))
            homes += [
                Home(
                    s.node, s.negated, lap, s.offset, s.steady - slots, s.disturbed, holds, spare,
                    junk,
                )
                for s in self._stations(loop)
            ]  # fmt: skip
        return tuple(homes)

    def _junk(self, loop: Loop) -> list[int]:
        return loop.spare_places() if loop.is_serial and self._spare != _Spare.CONSTANT else []

    def _stations(self, loop: Loop) -> list[Station]:
        return [station for station in loop.stations if station.node in self._claimed]

    def _simulate(self, number: int) -> _Cycle:
        logic, slots = self._logic, self._clock.slots
        step = self._source.any_step() if number else self._source.first_step()
        now = number * slots
        latest = max((s.disturbed for loop in self._loops for s in loop.stations), default=0)
        end = now + min(slots + max(latest, self._memories.latest, 1), LOOK_AHEAD * slots)
        run = Simulation(logic.gates, self._source.functions, max(now - slots, 0), end, not number)
        run.free_running, run.rings = self._clock.waves, self._clock.rings
        run.feeders = self._feeders
        run.waves = self._clock.waves | given_inputs(logic, self._source, now, now + slots)
        run.waves |= {node: Wave() for node in self._memories.nodes}
        junk = iter(self._source.junk)
        for loop in self._loops:
            places = self._places(loop, step.state)
            for place in self._junk(loop) if number else ():
                places[place] = known(next(junk)) if self._spare == _Spare.STEADY else UNKNOWN
            for station in self._stations(loop):
                word = brought(tuple(places), Feed(station.node, station.negated, station.offset))
                run.waves[station.node] = repeating(word, *self._window(station, number))
        memories = Reads(self._memories, number, step, run)
        for group in self._groups:
            run.functions.skips_rare = group[0] in self._screen
            if group[0] in self._memories.results:
                run.waves |= memories.result(group[0])
            else:
                reads = self._memories.is_latch(group)
                run.waves |= memories.read(group) if reads else run.solve(group)
        run.functions.skips_rare = False
        return _Cycle(number, step, run)

    def _window(self, station: Station, number: int) -> tuple[int, int]:
        """The slots in which a gate shows the state of a cycle."""
        now = number * self._clock.slots
        return now - self._clock.slots + station.steady if number else 0, now + station.disturbed

    def _places(self, loop: Loop, state: Mapping[str, Sequence[int]]) -> list[Value]:
        """What each place of a loop holds, if the spare ones are as they start."""
        shown = list(loop.contents)
        for place, (bit, negated) in loop.holds.items():
            shown[place] = state[bit.register][bit.index] ^ negated
        return list(map(known, shown))

    def _check_loop(self, loop: Loop, cycle: _Cycle) -> None:
        number, run, stations = cycle.number, cycle.run, self._stations(loop)
        pasts = {s.node: (run.waves[s.node], self._window(s, number)[1]) for s in stations}
        lap = 1 if loop.is_uniform else len(loop.contents)
        run.functions.skips_rare = loop.stations[0].node in self._screen
        waves = run.solve_state([s.node for s in loop.stations], lap, pasts if number else {})
        run.functions.skips_rare = False
        duties = [(number + 1, cycle.step.next)]
        if not number:
            duties.insert(0, (0, cycle.step.state))
        for shows, state in duties:
            wanted = dict(enumerate(self._places(loop, state)))
            for place in self._junk(loop) if shows else ():
                del wanted[place]
            for station in stations:
                start, end = self._window(station, shows)
                if end > run.end:
                    raise unproved("a loop is written too late", self._place(station))
                for slot, value in waves[station.node].samples(start, end, lap):
                    place = (slot - station.offset) % lap
                    value = value[::-1] if station.negated else value
                    if place not in wanted and self._spare == _Spare.UNKNOWN:
                        continue
                    literal = wanted.setdefault(place, value)[0]  # junk may become anything
                    sure, witness = compare(self._source.functions, value, literal)
                    if not sure and shows and loop.is_serial and place not in loop.holds:
                        raise _SpareSlotChanges
                    if not sure:
                        raise self._explain(loop, station, cycle, shows, slot, witness)

    def _place(self, station: Station) -> tuple[int, int]:
        return self._logic.gates[station.node].place

    def _explain(
        self, loop: Loop, station: Station, cycle: _Cycle, shows: int, slot: int,
        witness: list[bool] | None,
    ) -> ProofStopped:  # fmt: skip
        held = loop.holds.get((slot - station.offset) % len(loop.contents))
        bit: StateBit = (held or next(iter(loop.holds.values())))[0]
        what = f"`{bit.label}`" if held else f"a spare slot in the loop of `{bit.label}`"
        place, span = self._place(station), self._source.span_of_register(bit.register)
        if witness is not None:
            when = self._source.describe(witness, cycle.step)
            fault = f"takes the wrong next value {when}" if shows else "has the wrong start value"
            return ProofStopped(Finding("wrong", f"{what} {fault}", place, span))
        if not shows:
            return unproved(f"{what} may be disturbed before the first clock edge", place, span)
        kind = "setup" if slot == self._window(station, shows)[0] else "hold"
        kind = "setup or hold" if loop.is_serial else kind
        return unproved(f"{what} may be written wrongly: its {kind} time is not met", place, span)
