"""Setup, hold, the clock period and the settling time. Delays of a routed layout are exact."""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil, inf

import numpy as np

from lifecircuit.diagnostics import Span
from lifecircuit.layout.db.catalogue import PROBE_MARGIN
from lifecircuit.layout.db.graph import Graph, Numbers, Reals
from lifecircuit.layout.db.layout import Layout
from lifecircuit.layout.db.records import MOST_SIDES, NONE, Records
from lifecircuit.layout.powers import exp
from lifecircuit.layout.timing.paths import CHANGE, LEAST, MOST, SAMPLE, propagate, share_blame
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD
from lifecircuit.mapping.clock import PULSE
from lifecircuit.mapping.network import Link, Network, Role

_LAMP_SLOTS = 7  # that a lamp takes to light or go dark
_CLEARANCE = 2  # slots between generation 0 and a pulse's passing of the clock or of a register
_SOFTNESS = 0.03  # of the longest path: paths this much shorter still count as critical
# How much of a late pulse counts as time gained. In full, nothing would keep the clock tree
# shallow, and its skew would cost long detours for hold times.
_CREDIT = 0.7
_AGES = 1e9  # generations, longer than any path


@dataclass(frozen=True, slots=True)
class Schedule:
    """In slots."""

    settle: int
    period: int = 0  # of the clock; 0 without one
    launch: int = 0  # the slot in which the pulse that begins cycle 0 would leave the clock


class Timer:
    """Knows where the paths of a network start and end."""

    def __init__(self, network: Network) -> None:
        def having(role: Role) -> Numbers:
            return np.array([n for n, node in enumerate(network.nodes) if node.role is role], int)

        self.network = network
        self.switches, self.outputs = having(Role.INPUT), having(Role.OUTPUT)
        pulses = [n for o in network.openings if o.pulse and not o.is_input for n in o.nodes]
        self.pulsed = np.array(pulses, int)
        self.lamps = having(Role.LAMP)
        watched = [node for bits in network.registers.values() for node in bits]
        watched += network.screen.nodes[:1] if network.screen else ()
        self.registers, self.frame = np.array([*dict.fromkeys(watched)], int), network.frame
        # The slots that it takes to read each: a serial register passes its probe bit by bit.
        self.readings = np.array([len(network.nodes[node].holds) for node in self.registers], int)
        self.samples = np.zeros(len(network.wires), SAMPLE)
        self._usual_waits = np.zeros(len(network.wires))
        for node in network.nodes:
            for pin, (slot, frame) in node.samples.items():
                wire = node.inputs[pin]
                self.samples[wire] = PERIOD * frame, PERIOD * slot, PERIOD * slot
                is_in_step = network.nodes[network.wires[wire].source].samples
                self._usual_waits[wire] = 0 if is_in_step else PERIOD * frame / 3
        links = Link.SAMPLED, Link.SHARED
        sampled = [n for n, wire in enumerate(network.wires) if wire.link in links]
        waking = [n for n, node in enumerate(network.nodes) if node.wakes]
        self.waking = np.array(waking, int)
        self.sampled = np.array(sampled, int)
        sinks = (network.nodes[network.wires[wire].sink] for wire in sampled)
        pulsed = (
            node if node.pulsed_at is None else network.nodes[node.pulsed_at] for node in sinks
        )
        self.pulses = np.array([node.inputs[0] for node in pulsed], int)  # of each sampled wire
        # The wires that leave the lines which keep the pulse back while a memory is written.
        lines = (node.outputs[0] for node in network.nodes if node.slots)
        self.waits = [wire for wire in lines if network.wires[wire].frame == 1]
        self.detours = np.zeros((len(network.nodes), 2, MOST_SIDES, MOST_SIDES))
        for detours, node in zip(self.detours, network.nodes, strict=True):
            for (pin, side), slots in node.detours.items():
                detours[:, pin, side] = slots
        self.detours[having(Role.REGISTER), MOST] -= PULSE  # only the pulse's front matters

    def estimate(self, graph: Graph, flights: Reals, delays: Reals) -> Timing:
        """As if each wait were just as long as the hold times need."""
        flights = flights + self._usual_waits
        flights[self.waits] += _AGES / 10
        for wire in self.waits:
            spare = Timing(self, graph, flights, delays).spare_flight(wire)
            flights[wire] -= min(spare, _AGES / 10 + delays[graph.sources[wire], LEAST, 0, 0])
        return Timing(self, graph, flights, delays)

    def measure(self, layout: Layout) -> Timing:
        routes, centres = layout.routes, layout.centres()
        direct = PACE * np.abs(centres[layout.graph.sources] - centres[layout.graph.sinks]).sum(1)
        flights = np.where(routes["count"] == NONE, direct, routes["flight"]).astype(float)
        delays = layout.delays[layout.spots["variant"][:-1]]
        times = layout.port_times("source"), layout.port_times("sink")
        return Timing(self, layout.graph, flights, delays, times)


class Timing:
    """`times` are when slot 0 leaves and enters each wire. Without them no word waits for a slot.

    The inputs flip in slot `flip` of a frame.
    """

    def __init__(
        self, timer: Timer, graph: Graph, flights: Reals, delays: Reals,
        times: tuple[Numbers, Numbers] | None = None, flip: int = 0,
    ) -> None:  # fmt: skip
        self._timer, self._graph, self._flights = timer, graph, flights
        self._given = delays, times
        self._delays = delays + PERIOD * timer.detours
        leaves, enters = times or (np.zeros(len(flights), np.int64),) * 2
        self._enters = enters
        self._propagate(leaves, np.zeros(len(flights), SAMPLE))
        pulses = timer.pulses
        clocked = self._changes["first_clocked"][pulses] < inf
        self._sampled, self._pulses = timer.sampled[clocked], pulses[clocked]
        skew = enters[self._sampled] - enters[self._pulses]
        self._opens = self._changes["first_clocked"][self._pulses] + skew
        self._closes = self._changes["last_clocked"][self._pulses] + skew
        if times and timer.frame > 1:
            # Pulses wait for no slot, so their launch is known. It may yet move by whole frames.
            samples = timer.samples.copy()
            samples["clocked"] += enters - PERIOD * self._latest_launch()
            samples["flipped"] += enters - PERIOD * flip
            self._propagate(leaves, samples)
        self._shown_wires, self._shown = self._find_shown()

    def _propagate(self, leaves: Numbers, samples: Records) -> None:
        timer, graph = self._timer, self._graph
        self._changes = changes = np.empty(len(leaves), CHANGE)
        changes[:] = inf, -inf, inf, -inf
        starts = graph.outputs[timer.switches, 0]
        changes["first_flipped"][starts] = changes["last_flipped"][starts] = leaves[starts] % PERIOD
        woken = graph.outputs[timer.waking]
        changes["last_flipped"][woken[woken != NONE]] = PERIOD * _CLEARANCE
        if clock := timer.network.clock:
            root = graph.outputs[clock.node, clock.side]
            changes[root] = leaves[root] % PERIOD, leaves[root] % PERIOD + PERIOD * PULSE, inf, -inf
        self._order = order = np.empty(len(graph.inputs), np.int64)
        waiting = np.bincount(graph.sinks[graph.plain], minlength=len(graph.inputs))
        count = propagate(graph, self._flights, self._delays, samples, changes, order, waiting)
        assert count == len(order), "a loop has no closing wire"

    def _find_shown(self) -> tuple[Numbers, Records]:
        """The whole slots in which each output, lamp and register can be seen to change."""
        timer, inputs = self._timer, self._graph.inputs[:, 0]
        wires = inputs[np.concatenate([timer.outputs, timer.lamps, timer.registers])]
        shown, lamps = (
            self._changes[wires],
            slice(len(timer.outputs), -len(timer.registers) or None),
        )
        for field in CHANGE.names or ():
            first = field.startswith("first")
            stored = self._delays[timer.registers, LEAST if first else MOST, 0, 1]
            stored = stored - PERIOD * timer.readings * first
            shown[field][: len(timer.outputs)] += PACE * PROBE_MARGIN + PERIOD - 1
            shown[field][lamps] += inf if first else PERIOD * _LAMP_SLOTS
            shown[field][len(wires) - len(stored) :] += stored
            shown[field] = np.floor(shown[field] / PERIOD)
        return wires, shown

    def first_change(self, node: int) -> float:
        """The generations from the clock's pulse until a change can leave a node."""
        wire = self._graph.outputs[node, 0]
        return float(self._changes["first_clocked"][wire] - self._flights[wire])

    def settled(self, wires: list[int], schedule: Schedule) -> int:
        """The slot of a cycle from which some wires are steady, or else the outputs."""
        changes = self._changes[wires]
        last = np.maximum(
            changes["last_flipped"], changes["last_clocked"] + PERIOD * schedule.launch
        )
        return ceil(last.max(initial=PERIOD * schedule.settle) / PERIOD)

    def least_flights(self) -> Reals:
        """The flight that keeps each sampled wire still until its pulse has passed: its hold."""
        least = np.zeros(len(self._flights))
        leaving = self._changes["first_clocked"][self._sampled] - self._flights[self._sampled]
        least[self._sampled] = np.maximum(self._closes - leaving, 0)
        return least

    def spare_flight(self, wire: int) -> float:
        """How much sooner a pulse could pass a wire and keep the hold times of earlier pulses."""
        flights = self._flights.copy()
        flights[wire] -= _AGES
        lacking = Timing(self._timer, self._graph, flights, *self._given).least_flights() - flights
        return _AGES - float(lacking[self._sampled].max(initial=0))

    def arrival(self, wire: int) -> float:
        """The generations from the clock's pulse until its front reaches a wire's sink."""
        return float(self._changes["first_clocked"][wire])

    def _latest_launch(self) -> float:
        """Where pulses come in, the strobe must meet those that enter as a cycle starts."""
        if not (catching := self._timer.network.catching):
            return self.free_launch()
        (strobe, entry), enters = self._graph.inputs[catching.clearer, :2], self._enters
        due = self._changes["first_flipped"][entry] - enters[entry] + enters[strobe]
        return min((due - self.arrival(strobe)) // PERIOD, self.free_launch())

    def free_launch(self) -> float:
        """The pulse before cycle 0 is left out of the pattern, so it must have left the clock by
        generation 0. And every pulse must have passed before the next cycle's inputs arrive."""
        room = (self._changes["first_flipped"][self._sampled] - self._closes) / PERIOD
        room = np.append(room, -1 - self.pulse_arrivals())  # each leaves within its own cycle
        return np.floor(room.min(initial=-PULSE - _CLEARANCE - 1))

    def pulse_arrivals(self) -> Reals:
        """The slots from the launch until each output's pulse is at its probe."""
        arrivals = self._changes["first_clocked"][self._graph.inputs[self._timer.pulsed, 0]]
        return np.ceil((arrivals + PACE * PROBE_MARGIN) / PERIOD)

    def _span(self, event: str) -> tuple[float, float]:
        """The first and the last slot in which anything can be seen to change after an event."""
        first, last = self._shown[f"first_{event}"], self._shown[f"last_{event}"]
        return first.min(initial=inf), last.max(initial=1 if event == "flipped" else -inf)

    def _earliest_launch(self) -> float:
        """Of the pulse that ends cycle 0."""
        data = self._changes["last_flipped"][self._sampled]
        waits = np.maximum(data, PERIOD * _CLEARANCE) - self._opens
        read = self._span("flipped")[1] - self._span("clocked")[0] + 1
        return float(max(waits.max(initial=-inf) / PERIOD, read))

    def least_period(self) -> float:
        """Of the clock, in slots and before any rounding; without one, the time to settle."""
        flipped, (first, last) = self._span("flipped")[1], self._span("clocked")
        if self._timer.network.clock is None:
            return flipped
        data, earliest = self._changes["last_clocked"][self._sampled], self._earliest_launch()
        setup = (data - self._opens).max(initial=-inf) / PERIOD
        launches = earliest - self._latest_launch(), (earliest + last) / 2
        if self._timer.network.catching:  # then the launch cannot be earlier
            flipped = max(flipped, self._latest_launch() + last)
        return float(max(flipped, setup, last - first + 1, *launches))

    def schedule(self, least_period: int = 1) -> Schedule:
        """The fastest one whose clock is at least so slow. Both are whole frames."""
        timer, frame = self._timer, self._timer.frame
        if timer.network.clock is None:
            given = timer, self._graph, self._flights, *self._given
            others = (Timing(*given, flip) for flip in range(1, frame))
            return Schedule(frame * ceil(max(t.least_period() for t in (self, *others)) / frame))
        latest, last = self._latest_launch(), self._span("clocked")[1]
        period = frame * ceil(max(self.least_period(), least_period) / frame)
        while True:
            launch = latest - frame * ceil(max(latest + last - period, 0) / frame)
            settle = int(max(self._span("flipped")[1], launch + last))
            is_read = launch + period >= self._earliest_launch()
            if timer.network.screen:  # its picture stands square at whole frames
                settle = frame * ceil(settle / frame)
                is_read &= settle < launch + period + self._span("clocked")[0]
            if is_read:
                return Schedule(settle, period, int(launch))
            period += frame

    def _lateness(self) -> tuple[Reals, Numbers, Reals]:
        """Every wire's last change on one time line; and the ends of paths, with their lengths."""
        launch = PERIOD * self._latest_launch() if self._timer.network.clock else 0.0
        arrivals = np.maximum(self._changes["last_clocked"], self._changes["last_flipped"] - launch)
        shown = PERIOD * np.maximum(
            self._shown["last_clocked"], self._shown["last_flipped"] - launch / PERIOD
        )
        begins = min(PERIOD * self._shown["first_clocked"].min(initial=inf), -launch)
        lengths = np.concatenate([arrivals[self._sampled] - self._opens, shown - begins])
        return arrivals, np.concatenate([self._sampled, self._shown_wires]), lengths

    def flows(self) -> tuple[Reals, float]:
        """How much the longest delay depends on each wire's, from 0 to 1; and that delay."""
        arrivals, ends, lengths = self._lateness()
        flows, longest = np.zeros(len(arrivals)), lengths.max(initial=0.0)
        if longest > 0:
            softness = _SOFTNESS * longest + PERIOD / 4
            shares = exp((lengths - longest) / softness)
            shares /= shares.sum()
            np.add.at(flows, ends, shares)
            np.add.at(flows, self._pulses, -_CREDIT * shares[: len(self._pulses)])
            graph, delays = self._graph, self._delays
            share_blame(graph, delays, arrivals, self._flights, self._order, flows, softness)
        return np.maximum(flows, 0), max(longest, PERIOD)

    def critical_wires(self) -> list[tuple[int, int]]:
        """The wires of the slowest path, with the generations from its start to their ends."""
        graph, nodes = self._graph, self._timer.network.nodes
        arrivals, ends, lengths = self._lateness()
        if lengths.max(initial=-inf) == -inf:
            return []
        wires = [ends[lengths.argmax()]]
        while True:
            wire = wires[-1]
            source = graph.sources[wire]
            feeds = [w for w in graph.inputs[source] if w != NONE and graph.plain[w]]
            feeds = [feed for feed in feeds if arrivals[feed] > -inf]
            if not feeds or nodes[source].role is Role.REGISTER:
                break
            through = self._delays[source, MOST, :, graph.sides[wire]]
            pins = nodes[source].inputs
            wires.append(max(feeds, key=lambda w: arrivals[w] + through[pins.index(w)]))
        start = arrivals[wire] - self._flights[wire]
        return [(int(w), PERIOD * int((arrivals[w] - start) // PERIOD)) for w in reversed(wires)]

    def critical_path(self) -> tuple[tuple[Span, int], ...]:
        """The source lines along the slowest path, with the generations since its start."""
        graph, nodes, wires = self._graph, self._timer.network.nodes, self.critical_wires()
        steps = [(graph.sources[wire], 0) for wire, _ in wires[:1]]
        path: list[tuple[Span, int]] = []
        for node, time in steps + [(graph.sinks[wire], time) for wire, time in wires]:
            if span := nodes[node].span or (path and path[-1][0]):
                if path and (path[-1][0].file, path[-1][0].line) == (span.file, span.line):
                    path.pop()
                path.append((span, time))
        return tuple(path)

    def critical_rest(self, period: int) -> tuple[tuple[str, int], ...]:
        """What fills a clock cycle of `period` slots besides the slowest path, in generations."""
        network, wires = self._timer.network, self.critical_wires()
        if not (network.clock and wires):
            return ()
        (last, total), schedule = wires[-1], self.schedule()
        arrivals, _, lengths = self._lateness()
        rest = {}
        if last in self._sampled:
            rest["pulse"] = PERIOD * int(np.ceil(lengths.max() / PERIOD)) - total
            owner = network.nodes[self._graph.sinks[last]].owner
            stored = network.memories.get(owner.name) if owner and owner.kind == "memory" else None
            if stored and PERIOD * stored.lap <= rest["pulse"]:
                rest = {"write": PERIOD * stored.lap, "pulse": rest["pulse"] - PERIOD * stored.lap}
        elif arrivals[last] == self._changes["last_clocked"][last]:
            rest["start"] = PERIOD * (int(arrivals[last] // PERIOD) + schedule.launch) - total
        rest["ports"] = PERIOD * schedule.period - total - sum(rest.values())
        return (*rest.items(), ("rounding", PERIOD * (period - schedule.period)))
