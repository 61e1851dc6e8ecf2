"""Draws an assembly as cells, and describes it in a port map and a blueprint."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, pairwise
from math import inf

import numpy as np

from lifecircuit.circuit.model import (
    Blueprint,
    Compiled,
    Lane,
    MemoryMap,
    PlacedPart,
    PortMap,
    Probe,
    Switch,
)
from lifecircuit.layout.db.catalogue import PROBE_MARGIN
from lifecircuit.layout.db.claims import free_run
from lifecircuit.layout.db.layout import Layout
from lifecircuit.layout.emit.arrays import array_seeds, first_places, probe_lead, select_lags
from lifecircuit.layout.emit.assembly import Assembly
from lifecircuit.layout.emit.edges import with_edges
from lifecircuit.layout.emit.overlays import age_at_start, overlay, resting
from lifecircuit.layout.emit.screen import screen_cells, screen_seeds, screen_words
from lifecircuit.layout.emit.streams import Seed, Streams
from lifecircuit.layout.panel import Panel
from lifecircuit.layout.timing.analysis import Schedule, Timing
from lifecircuit.library.block import Port
from lifecircuit.library.catalogue import CUTS, parts
from lifecircuit.library.part import Kind
from lifecircuit.library.tracing import End, Flight
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT as PACE
from lifecircuit.life.gliders import PERIOD, Glider, transform_cells
from lifecircuit.life.pattern import Cell, Cells, Pattern, symmetric_difference
from lifecircuit.mapping.clock import is_pulse
from lifecircuit.mapping.network import Link, Network, Role, Stored, Tap
from lifecircuit.netlist.nodes import Netlist

_PROBE_UNITS = 30  # before the last turn of a delay line
_PROBE_LEAD = 2  # slots, at most, from there to the line's output
_TURNS = Kind.REFLECTOR, Kind.JUNCTION
_JUNCTIONS = {Role.GATE: "and", Role.SPLIT: "split"}


def emit(layout: Layout, panel: Panel, timing: Timing, period: int, netlist: Netlist) -> Compiled:
    """Every input is 0, and the pattern is already settled."""
    network, assembly, schedule = layout.network, Assembly(layout), timing.schedule(period)
    flights = assembly.flights()
    wires = zip(network.wires, assembly.legs, strict=True)
    sampled = {legs[-1][0] for wire, legs in wires if wire.link is Link.SAMPLED}
    lap = max([network.frame, *(stored.lap for stored in network.memories.values())])
    seeds = dict(_seeds(assembly, schedule)) | dict(array_seeds(assembly, netlist))
    seeds |= screen_seeds(assembly, netlist)
    streams = Streams(assembly.members, flights, seeds, sampled, lap, network.screen_slots)
    drawn = *_cells(assembly, flights, streams), *screen_cells(assembly, streams)
    cells = symmetric_difference(*drawn, *panel.letters)
    corner = cells.min(axis=0) // 2 * 2  # lettering stays at even coordinates
    left, top = corner.tolist()
    probes = _Probes(assembly, flights, corner)
    ports = PortMap(
        PERIOD,
        PERIOD * schedule.settle,
        PERIOD * schedule.period or None,
        {name: tuple(map(probes.switch, bus)) for name, bus in network.inputs.items()},
        {name: tuple(map(probes.output, bus)) for name, bus in network.outputs.items()},
        {name: tuple(map(probes.register, bus, count())) for name, bus in network.registers.items()}
        | probes.screen(),
        {name: tuple(map(probes.tap, bus)) for name, bus in network.signals.items()},
        memories={
            name: probes.memory(stored, _shown(layout, stored, timing, schedule))
            for name, stored in network.memories.items()
        },
        frame=PERIOD * network.frame,
        late=dict(_late_signals(network, timing, schedule)),
    )
    ports = with_edges(ports, layout, timing, schedule, probes.output)
    blueprint = Blueprint(
        tuple(_placed_parts(assembly, left, top)),
        tuple(_lanes(assembly, flights, left, top)),
        tuple(replace(label, x=label.x - left, y=label.y - top) for label in panel.labels),
        timing.critical_path(),
        tuple(_critical_route(assembly, flights, timing, left, top)),
        timing.critical_rest(schedule.period),
    )
    return Compiled(Pattern(cells - corner), ports, netlist, blueprint)


def _shown(layout: Layout, stored: Stored, timing: Timing, schedule: Schedule) -> int:
    """The start of the last lap in cycle 0 that no write can reach at any loop's probe."""
    first = min(timing.first_change(line) for bank in stored.lines for line in bank) / PERIOD
    first -= max(probe_lead(layout, node) for node, *_ in stored.lines) if stored.frame else 0
    slot = schedule.launch + schedule.period + first - _PROBE_LEAD - stored.lap
    return PERIOD * max(int(slot), 0) if first < inf else 0


def _late_signals(
    network: Network, timing: Timing, schedule: Schedule
) -> Iterator[tuple[str, int]]:
    for name, taps in network.signals.items():
        slots = timing.settled([tap.wire for tap in taps if tap], schedule) - schedule.settle
        if slots and schedule.period:
            yield name, PERIOD * slots


def _seeds(assembly: Assembly, schedule: Schedule) -> Iterator[tuple[End, Seed]]:
    """One stream of each loop, and the clock's pulses from the one that ends cycle 0 onwards."""
    layout, network = assembly.layout, assembly.layout.network
    lags = layout.routes["lag"].tolist()

    def closing(wire: int, brings: Seed) -> tuple[End, Seed]:
        end, inverted = assembly.legs[wire][0]
        flip = inverted != network.wires[wire].negated
        return end, lambda slot: brings(slot + lags[wire]) != flip

    def repeating(bits: Sequence[bool]) -> Seed:
        return lambda slot: bits[slot % len(bits)]

    def held(node: int, shows: Seed) -> tuple[End, Seed]:
        block, first = assembly.blocks[node]
        assert block.state is not None
        member, number, inverted = block.state
        return (first + member, number), lambda slot: shows(slot) != inverted

    def counting(launch: int, slots: int) -> Seed:
        return lambda slot: bool((slot - launch) // slots & 1)

    for index, wire in enumerate(network.wires):
        if wire.start:
            yield closing(index, repeating(wire.start))
    for index, node in enumerate(network.nodes):
        if assembly.blocks[index][0].state and not node.samples:  # or words set and clear it
            yield held(index, repeating(node.holds or [node.start]))
    if clock := network.clock:
        root = layout.graph.outputs[clock.node, clock.side]
        launch = schedule.launch - int(layout.port_times("source")[root]) // PERIOD
        ring = schedule.period >> clock.dividers
        yield closing(clock.closing, lambda slot: is_pulse(slot - launch, ring))
        for number, counter in enumerate(clock.counters):
            yield held(counter, counting(launch, ring << number))
        end, inverted = assembly.legs[root][0]
        yield end, lambda slot: inverted != (
            slot >= launch + schedule.period and is_pulse(slot - launch, schedule.period)
        )  # fmt: skip


def _cells(assembly: Assembly, flights: Sequence[Flight], streams: Streams) -> Iterator[Cells]:
    """Things that look alike are drawn together."""
    looks: dict[tuple[str, int, int, int], list[Cell]] = defaultdict(list)
    unseen = resting(assembly.members)
    for index, (name, symmetry, x, y, time) in enumerate(assembly.members):
        age = age_at_start(parts()[name], time)[1]
        if name not in CUTS and index not in unseen:
            looks[name, symmetry, streams.arrived(index), age].append((x, y))
    for (name, symmetry, arrived, age), places in looks.items():
        cells = transform_cells(overlay(parts()[name], arrived, age), symmetry)
        yield np.array(places)[:, None] + cells
    gliders: dict[Glider, list[Cell]] = defaultdict(list)
    for source, _, start, length in flights:
        slots = range((-start.time - PACE * length) // PERIOD + 1, -start.time // PERIOD + 1)
        for slot in streams.sent(source, slots):
            units, age = divmod(-PERIOD * slot - start.time, PACE)
            here = start.ahead(units)
            x, parity = divmod(here.i + here.j, 2)
            gliders[Glider(here.heading, parity, 0, -age)].append((x, x - here.j))
    for glider, places in gliders.items():
        yield np.array(places)[:, None] + glider.cells()


class _Probes:
    def __init__(self, assembly: Assembly, flights: Sequence[Flight], corner: Cells) -> None:
        self._assembly, self._corner = assembly, corner
        self._flights = {flight.source: flight for flight in flights}

    def _moved(self, cells: Cells) -> tuple[Cell, ...]:
        return tuple((x, y) for x, y in (cells - self._corner).tolist())

    def switch(self, node: int) -> Switch:
        name, symmetry, x, y, _ = self._assembly.members[self._assembly.switch(node)]
        return Switch(self._moved(transform_cells(parts()[name].cells, symmetry, x, y)))

    def output(self, node: int) -> Probe:
        layout, glider = self._assembly.layout, self._assembly.entrance(node)
        spot = layout.spots[node]
        start = int(spot["time"] + layout.board.variants["ports"]["time"][spot["variant"], 0])
        start += PACE * PROBE_MARGIN
        return Probe(self._moved(glider.cells(start + -start % PERIOD)))

    def register(self, node: int, bit: int) -> Probe:
        """A serial register takes a loop for each frame of its bits."""
        period = PERIOD * (len(self._assembly.layout.network.nodes[node].holds) or 1)
        block, first = self._assembly.blocks[node]
        assert block.state is not None
        flight = self._flights[first + block.state.member, block.state.number]
        middle = flight.start.ahead(flight.length // 2)
        cells = self._moved(middle.cells(middle.time))
        return Probe(cells, block.state.inverted, (middle.time + PERIOD * bit) % period, period)

    def screen(self) -> dict[str, tuple[Probe, ...]]:
        """Its words count as serial registers."""
        found, screen = {}, self._assembly.layout.network.screen
        for name, glider in screen_words(self._assembly):
            assert screen is not None
            cells, lap = self._moved(glider.cells(glider.time)), PERIOD * screen.shape.lap
            phases = ((glider.time + PERIOD * bit) % lap for bit in range(screen.shape.width))
            found[name] = tuple(Probe(cells, False, phase, lap) for phase in phases)
        return found

    def memory(self, stored: Stored, shown: int) -> MemoryMap:
        def on_line(node: int) -> Probe:
            block, first = self._assembly.blocks[node]
            watched = block.state or Port(len(block.members) - 2, 0, block.inputs[0].inverted)
            flight = self._flights[first + watched.member, watched.number]
            glider = flight.start.ahead(max(flight.length // 2, flight.length - _PROBE_UNITS))
            cells = self._moved(glider.cells(glider.time))
            return Probe(cells, watched.inverted, glider.time % lap)

        def in_bank(bank: tuple[int, ...], lag: int) -> Iterator[Probe]:
            for glider in first_places(self._assembly, bank[0], lag):
                yield Probe(self._moved(glider.cells(glider.time)), False, glider.time % lap)

        lap, lags = PERIOD * stored.lap, select_lags(self._assembly.layout, stored)
        loops = (map(on_line, bank) for bank in stored.lines)
        banks = tuple(map(tuple, map(in_bank, stored.lines, lags) if stored.frame else loops))
        shifts = tuple(lag % stored.frame for lag in lags)
        markers = tuple(map(on_line, stored.markers))
        return MemoryMap(lap, stored.bank_words, banks, markers, shown, stored.frame, shifts)

    def tap(self, tap: Tap | None) -> Probe | None:
        """In the middle of the longest free run of its wire."""
        runs, members = [], self._assembly.members
        for end, inverted in self._assembly.legs[tap.wire] if tap else ():
            if flight := self._flights.get(end):
                runs.append((*free_run(members, flight), inverted))
        if tap is None or not runs:
            return None
        start, length, inverted = max(runs, key=lambda run: run[1])
        middle = start.ahead(length // 2)
        cells, period = self._moved(middle.cells(middle.time)), PERIOD * tap.frame
        return Probe(
            cells, inverted != tap.negated, (middle.time + PERIOD * tap.slot) % period, period
        )


def _placed_parts(assembly: Assembly, left: int, top: int) -> Iterator[PlacedPart]:
    layout, nodes = assembly.layout, assembly.layout.network.nodes
    switches, steps = (
        assembly.switches(),
        (step for legs in assembly.legs for step in pairwise(legs)),
    )
    inverters = {end[0] for (_, before), (end, after) in steps if before != after}
    for index, (member, occupant) in enumerate(
        zip(assembly.members, assembly.occupants, strict=True)
    ):
        kind, wire = parts()[member.part].kind, occupant - len(layout.nodes)
        node = nodes[occupant if wire < 0 else layout.graph.sources[wire]]
        if wire >= 0:
            inverts = index in inverters
            role = "" if kind not in _TURNS else "not" if inverts else "turn"
        elif index in switches or node.role is Role.LAMP:
            role = f"{node.role.name.lower()} {node.name}"
        elif node.role in _JUNCTIONS and (node.role is Role.SPLIT or not node.name):
            role = _JUNCTIONS[node.role] if kind is Kind.JUNCTION else ""
        else:
            role = node.name or node.block
        name, symmetry, x, y, time = member
        yield PlacedPart(
            name, symmetry, x - left, y - top, time % PERIOD, role, node.span, node.owner
        )


def _lanes(assembly: Assembly, flights: Sequence[Flight], left: int, top: int) -> Iterator[Lane]:
    network = assembly.layout.network
    names: Mapping[End, str] = {
        end: "~" * (inverted != network.names[wire.tree].negated) + network.names[wire.tree].text
        for wire, legs in zip(network.wires, assembly.legs, strict=True)
        if wire.tree in network.names
        for end, inverted in legs
    }
    for source, _, start, length in flights:
        moved = Glider(
            start.heading, start.i - left - top, start.j - left + top, start.time % PERIOD
        )
        yield Lane(moved, length, names.get(source, ""))


def _critical_route(
    assembly: Assembly, flights: Sequence[Flight], timing: Timing, left: int, top: int
) -> Iterator[tuple[int, int, int]]:
    by_source = {flight.source: flight for flight in flights}
    for number, (wire, time) in enumerate(timing.critical_wires()):
        lanes = [by_source[end] for end, _ in assembly.legs[wire] if end in by_source]
        corners = [(lane.start, 0) for lane in lanes[:1] if number == 0]
        corners += [(lane.start.ahead(units), time) for lane in lanes for units in (0, lane.length)]
        for point, when in corners:
            yield (point.i + point.j) // 2 - left, (point.i - point.j) // 2 - top, when
