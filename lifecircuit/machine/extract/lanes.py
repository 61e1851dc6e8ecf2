"""Follow every output along its lane to the input that it meets, and check the time."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict

from lifecircuit.library.part import SPACING, Kind
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT, HEADING_NAMES, PERIOD, Glider
from lifecircuit.machine.extract.sites import Site, TracedLane

# Units of all lanes together, so that a small file cannot claim any amount of memory.
_FLIGHT, _FLIGHT_PER_PART = 1 << 24, 1 << 12


def track(glider: Glider) -> tuple[tuple[int, int], int]:
    """A glider's heading and lane, and how far along it the named point lies."""
    along, lane = (glider.j, glider.i) if glider.heading % 2 else (glider.i, glider.j)
    return (glider.heading, lane), along if glider.heading < 2 else -along


class _Tracer:
    def __init__(self, sites: list[Site]):
        self._sites = sites
        self._sinks: dict[tuple[int, int], list[tuple[int, int, int]]] = defaultdict(list)
        self._flight, self._longest = 0, _FLIGHT + _FLIGHT_PER_PART * len(sites)
        for site in sites:
            for number, glider in enumerate(site.part.inputs):
                lane, along = track(site.port(glider))
                self._sinks[lane].append((along, site.index, number))
        for sinks in self._sinks.values():
            sinks.sort()

    def follow(self, source: Site, output: int) -> TracedLane:
        glider = source.port(source.part.outputs[output].glider)
        lane, along = track(glider)
        sinks = self._sinks.get(lane, [])
        passes = []
        for end, index, number in sinks[bisect_right(sinks, along, key=lambda sink: sink[0]) :]:
            sink, arrival = self._sites[index], glider.time + GENERATIONS_PER_UNIT * (end - along)
            if not _is_of_other_channel(sink, number, arrival):
                break
            passes += [sink] * (sink.part.kind is Kind.JUNCTION)
        else:
            heading = HEADING_NAMES[glider.heading]
            raise source.violation(f"can send gliders {heading} that no part stops")
        if number in sink.inputs:
            raise sink.violation(f"is fed on one lane by {sink.inputs[number].source} and {source}")
        self._flight += end - along
        if self._flight > self._longest:
            raise source.violation(f"makes the lanes longer than {self._longest:,} units in all")
        link = TracedLane(source, output, sink, number, end - along, glider, tuple(passes))
        source.outputs[output] = sink.inputs[number] = link
        _time(link, arrival)
        return link


def _is_of_other_channel(sink: Site, number: int, arrival: int) -> bool:
    """A glider that comes then flies through the junction, or is turned by a twin."""
    is_shared = sink.schedule.turn < PERIOD or (
        sink.part.shares and sink.part.kind is Kind.JUNCTION
    )
    late = (arrival - sink.origin - sink.part.inputs[number].time) % PERIOD
    return is_shared and late > 0 and late % SPACING == 0


def _time(link: TracedLane, arrival: int) -> None:
    sink = link.sink
    due = sink.part.inputs[link.input].time
    if sink.bit:
        if link.source.bit:
            raise sink.violation("is behind another switch")
        sink.set_clock(arrival - due)
        if sink.origin + sink.schedule.exits[0] > PERIOD:
            raise sink.violation(f"has a glider near it at multiples of {PERIOD}")
    latency, late = divmod(arrival - sink.origin - due, PERIOD)
    if late:
        raise sink.violation(f"gets its gliders from {link.source} {late} generations out of phase")
    link.contents = [False] * latency
    if latency < 0 or link.window.start > link.window.stop:
        raise sink.violation(f"takes each glider before it has left {link.source}")


def gun_links(link: TracedLane | None) -> list[TracedLane]:
    """The lanes that lead here from a gun by reflectors alone; none if it is no such stream."""
    chain = []
    while link is not None:
        chain.append(link)
        if link.source.part.kind is not Kind.REFLECTOR:
            return chain if link.source.part.kind is Kind.GUN else []
        link = link.source.inputs.get(0)
    return []


def trace_lanes(sites: list[Site]) -> list[TracedLane]:
    """Join the sites. An output stays open only if a gun on the other input rules it out."""
    tracer = _Tracer(sites)
    links = [
        tracer.follow(site, 0) for site in sites if site.part.kind in (Kind.GUN, Kind.REFLECTOR)
    ]
    for site in sites:
        if site.part.kind is Kind.JUNCTION:
            certain = sum(1 << side for side in (0, 1) if gun_links(site.inputs.get(side)))
            if site.part.needs_a and not certain & 1:
                raise site.violation("needs a gun on its first input")
            links += [
                tracer.follow(site, number)
                for number, output in enumerate(site.part.outputs)
                if output.when & certain == certain
            ]
    return links + [tracer.follow(site, 0) for site in sites if site.bit and site.inputs]
