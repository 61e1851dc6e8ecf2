"""Prove that timed logic does what the source says, on time.

Combinational logic is simulated once: inputs are unknown before slot 0 and variables from then on,
and so is everything in flight. Sequential logic is proved by induction over clock cycles: if each
loop shows its state steadily between two writes, then the outputs are right at `settle` and each
loop shows the next state steadily until the write after. Other cycles' values are unknown, so a
missed setup or hold time lets an unknown bit into a loop, and the proof fails.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lifecircuit.circuit.model import PortMap
from lifecircuit.logic.aig import FALSE
from lifecircuit.machine.network import CONSTANT, Network, StateBit
from lifecircuit.machine.state import Held, Home
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.prove.clock import LOOK_AHEAD, Clock, run_clock
from lifecircuit.prove.finding import Finding, ProofStopped, unproved
from lifecircuit.prove.loops import Loop, Station, find_loops, run_blind
from lifecircuit.prove.memory.cycle import Memories, MemoryCycle
from lifecircuit.prove.memory.wiring import Wiring
from lifecircuit.prove.source import Source, Step
from lifecircuit.prove.waves import (
    FOREVER,
    OFF,
    UNKNOWN,
    Simulation,
    Value,
    Wave,
    in_order,
    is_known,
    is_loop,
    known,
    steady,
)


def check_contents(network: Network, netlist: Netlist) -> str | None:
    """Say if the loops do not hold the start values. Nothing else in a proof depends on these."""
    try:
        Wiring(network.folded(), {m.name: m for m in netlist.memories})
    except ProofStopped as stopped:
        return stopped.finding.message
    return None


def check_logic(logic: Network, ports: PortMap, netlist: Netlist, time_limit: float) -> Finding:
    try:
        logic = logic.folded()
        source = Source(netlist, logic, time_limit)
        if ports.clock is None:
            if logic.memories:
                raise unproved("the pattern has a memory but no clock")
            _check_combinational(logic, ports, source)
            return Finding("proved", "the outputs equal the source's, and settle in time")
        if not 0 <= ports.settle <= ports.clock or ports.clock < ports.period:
            raise unproved("the port map's settling time is longer than its clock period")
        induction = _Induction(logic, ports, source, ports.clock // ports.period)
        induction.check()
        message = "outputs and state follow the source in every cycle, in time"
        return Finding("proved", message, homes=induction.homes())
    except ProofStopped as stopped:
        return stopped.finding


def _check_combinational(logic: Network, ports: PortMap, source: Source) -> None:
    run = Simulation(logic.gates, source.functions, 0, FOREVER)
    step = source.any_step()
    run.waves = _given(logic, source, 0, FOREVER) | {CONSTANT: steady(OFF, 0, FOREVER)}
    for group in in_order(logic.gates, logic.gates):
        if is_loop(logic.gates, group):
            raise unproved("the pattern has a loop but no clock", logic.gates[group[0]].place)
        run.waves.update(run.solve(group))
    _check_outputs(logic, ports, source, step, run, 0, FOREVER)


def _given(logic: Network, source: Source, start: int, end: int) -> dict[int, Wave]:
    return {
        node: steady(known(literal), start, end)
        for name, nodes in logic.inputs.items()
        for node, literal in zip(nodes, source.inputs[name], strict=True)
    }


def _check_outputs(
    logic: Network, ports: PortMap, source: Source, step: Step, run: Simulation, now: int,
    last: int,
) -> None:  # fmt: skip
    """Each output must be right `settle` after slot `now`, for `last` slots."""
    due = now + ports.settle // ports.period
    for name, bits in logic.outputs.items():
        for index, (feed, place) in enumerate(bits):
            label = f"{name}[{index}]" if len(bits) > 1 else name
            span = source.span_of_output(name, index)
            for _, end, value in run.seen(feed).runs(due, min(due + last, run.end)):
                sure, witness = _compare(source, value, step.outputs[name][index])
                if witness is not None:
                    message = f"output `{label}` is wrong {source.describe(witness, step)}"
                    inputs = source.replay(witness, step)
                    raise ProofStopped(Finding("wrong", message, place, span, inputs))
                if not sure:
                    late = f"may not have settled after {ports.settle:,} generations"
                    if end < run.end:
                        late += f"; it can take {(end - now) * ports.period:,}"
                    raise unproved(f"output `{label}` {late}", place, span)


def _compare(source: Source, value: Value, wanted: int) -> tuple[bool, list[bool] | None]:
    """Whether the value is surely the wanted one, and an assignment if it is surely not."""
    functions, (on, off) = source.functions, value
    if is_known(value):
        witness = functions.difference(on, wanted)
        return witness is None, witness
    witness = functions.difference(functions.choose(wanted, on, off), FALSE)
    sure = witness is None and functions.difference(on, off ^ 1) is None
    return sure, witness


@dataclass(slots=True)
class _Cycle:
    number: int
    step: Step
    run: Simulation
    memories: MemoryCycle


class _Induction:
    def __init__(self, logic: Network, ports: PortMap, source: Source, slots: int):
        self._logic, self._ports, self._source = logic, ports, source
        functions = source.functions
        self._clock: Clock = run_clock(logic, functions, slots)
        blind = run_blind(logic, functions, self._clock)
        self._loops = find_loops(logic, blind, self._clock)
        self._memories = Memories(logic, source, blind, slots)
        laps = {len(loop.contents) for loop in self._loops if not _is_uniform(loop)}
        if laps:
            self._clock = run_clock(logic, functions, slots, laps)
        homes = {s.node: index for index, loop in enumerate(self._loops) for s in loop.stations}
        if shared := homes.keys() & self._memories.nodes:
            raise unproved("a register is on a loop of a memory", logic.gates[min(shared)].place)
        others = set(logic.gates) - set(homes) - self._clock.nodes - self._memories.nodes
        self._groups = in_order(logic.gates, others)
        self._memories.classify(self._groups)
        # A claim is made for each gate of a loop that is read from outside the loop.
        self._claimed = set(logic.state_nodes())
        self._claimed |= {feed.source for bits in logic.outputs.values() for feed, _ in bits}
        self._claimed |= {
            feed.source
            for node, gate in logic.gates.items()
            for feed in gate.feeds
            if homes.get(feed.source) != homes.get(node)
        }
        self._claimed &= set(homes)

    def check(self) -> None:
        """Cycle 0 starts from the real cells. Once the clock repeats, so does the argument."""
        for number in range(self._clock.cycles + 1):
            cycle = self._simulate(number)
            for loop in self._loops:
                self._check_loop(loop, cycle)
            now = number * self._clock.slots
            cycle.memories.check_writes()
            _check_outputs(self._logic, self._ports, self._source, cycle.step, cycle.run, now, 1)

    def homes(self) -> tuple[Home, ...]:
        """The claims, for those who read and set the state."""
        homes, slots = self._memories.homes(), self._clock.slots
        for loop in self._loops:
            holds = tuple(
                Held(bit.register, [place], [bit.index], negated)
                for place, (bit, negated) in loop.holds.items()
            )
            lap = len(loop.contents)
            spare = sum(bit << place for place, bit in enumerate(loop.contents))
            homes += [
                Home(s.node, s.negated, lap, s.offset, s.steady - slots, s.disturbed, holds, spare)
                for s in self._stations(loop)
            ]
        return tuple(homes)

    def _stations(self, loop: Loop) -> list[Station]:
        return [station for station in loop.stations if station.node in self._claimed]

    def _simulate(self, number: int) -> _Cycle:
        logic, slots = self._logic, self._clock.slots
        step = self._source.any_step() if number else self._source.first_step()
        now = number * slots
        latest = max((s.disturbed for loop in self._loops for s in loop.stations), default=0)
        end = now + min(slots + max(latest, self._memories.latest, 1), LOOK_AHEAD * slots)
        run = Simulation(logic.gates, self._source.functions, max(now - slots, 0), end, not number)
        run.free_running = self._clock.waves
        run.waves = self._clock.waves | _given(logic, self._source, now, now + slots)
        run.waves |= {node: Wave() for node in self._memories.nodes}
        for loop in self._loops:
            for station in self._stations(loop):
                run.waves[station.node] = self._claim(loop, station, number, step.state)
        memories = self._memories.cycle(number, step, run)
        for group in self._groups:
            if not is_loop(logic.gates, group):
                run.waves |= run.solve(group)
            elif self._memories.is_latch(group):
                run.waves |= memories.read(group)
            else:
                run.waves |= {node: _settled(wave, run) for node, wave in run.solve(group).items()}
        return _Cycle(number, step, run, memories)

    def _window(self, station: Station, number: int) -> tuple[int, int]:
        """The slots in which a gate shows the state of a cycle."""
        now = number * self._clock.slots
        return now - self._clock.slots + station.steady if number else 0, now + station.disturbed

    def _claim(
        self, loop: Loop, station: Station, number: int, state: Mapping[str, Sequence[int]]
    ) -> Wave:
        shown = list(loop.contents)  # a place that holds no bit never changes
        for place, (bit, negated) in loop.holds.items():
            shown[place] = state[bit.register][bit.index] ^ negated
        values = [known(literal ^ station.negated) for literal in shown]
        start, end = self._window(station, number)
        if len(set(values)) == 1:
            return steady(values[0], start, end)
        wave = Wave()
        for slot in range(start, end):
            wave.change(slot, values[(slot - station.offset) % len(values)])
        wave.change(end, UNKNOWN)
        return wave

    def _check_loop(self, loop: Loop, cycle: _Cycle) -> None:
        number, run, stations = cycle.number, cycle.run, self._stations(loop)
        pasts = {s.node: (run.waves[s.node], self._window(s, number)[1]) for s in stations}
        waves = run.solve([station.node for station in loop.stations], pasts if number else None)
        duties = [(number + 1, cycle.step.next)]
        if not number:
            duties.insert(0, (0, cycle.step.state))
        for shows, state in duties:
            for station in stations:
                start, end = self._window(station, shows)
                if end > run.end:
                    raise unproved("a loop is written too late", self._place(station))
                for first, last, wanted in self._claim(loop, station, shows, state).runs(
                    start, end
                ):
                    for slot, _, value in waves[station.node].runs(first, last):
                        sure, witness = _compare(self._source, value, wanted[0])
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
        return unproved(f"{what} may be written wrongly: its {kind} time is not met", place, span)


def _is_uniform(loop: Loop) -> bool:
    """Whether every place holds the same bit, so that it does not matter which comes first."""
    return len(loop.holds) == len(loop.contents) and len(set(loop.holds.values())) == 1


def _settled(wave: Wave, run: Simulation) -> Wave:
    """Forget what a latch shows while it fills: all of it, or else its longest-lived value."""
    runs = [stretch for stretch in wave.runs(run.start, run.end) if stretch[2] != UNKNOWN]
    longest = max(runs, key=lambda stretch: stretch[1] - stretch[0], default=None)
    kept = Wave()
    for stretch in runs:
        if is_known(stretch[2]) or stretch is longest:
            kept.change(stretch[0], stretch[2])
            kept.change(stretch[1], UNKNOWN)
    return kept
