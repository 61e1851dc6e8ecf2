"""Finds the lanes between parts that stand in their places."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from lifecircuit.library.block import Block, Delay, Member
from lifecircuit.library.catalogue import parts
from lifecircuit.library.part import SPACING, Kind
from lifecircuit.life.gliders import PERIOD, Glider

End = tuple[int, int]  # a member, and the number of one of its inputs or outputs


class Flight(NamedTuple):
    """A lane from the point of an output to the point of an input."""

    source: End
    sink: End
    start: Glider
    length: int


def _track(glider: Glider) -> tuple[tuple[int, int], int]:
    along, lane = (glider.j, glider.i) if glider.heading % 2 else (glider.i, glider.j)
    return (glider.heading, lane), along if glider.heading < 2 else -along


def trace(
    members: Sequence[Member], ports: Collection[End] = (), switches: Collection[int] = ()
) -> list[Flight]:
    """Follow every output but the `ports`. The `switches` are eaters that may be taken away."""
    library = parts()
    inputs: dict[tuple[int, int], list[tuple[int, End]]] = defaultdict(list)
    for index, member in enumerate(members):
        for number in range(len(library[member.part].inputs)):
            lane, along = _track(member.input(number))
            inputs[lane].append((along, (index, number)))
    for found in inputs.values():
        found.sort()

    def follow(source: End) -> Flight:
        start = members[source[0]].output(source[1])
        lane, along = _track(start)
        nearest = bisect_right(inputs[lane], along, key=lambda entry: entry[0])
        flights = (Flight(source, sink, start, end - along) for end, sink in inputs[lane][nearest:])
        return next(flight for flight in flights if not passes(flight))

    def passes(flight: Flight) -> bool:
        """The input is that of another channel."""
        member = members[flight.sink[0]]
        late = flight.start.ahead(flight.length).time - member.input(flight.sink[1]).time
        return library[member.part].shares and late % SPACING == 0 != late % PERIOD

    guns = {n for n, member in enumerate(members) if library[member.part].kind is Kind.GUN}
    flights = [follow((n, 0)) for n in sorted({*guns, *switches}) if (n, 0) not in ports]
    fed = {flight.sink[0]: 1 << flight.sink[1] for flight in flights if flight.source[0] in guns}
    for index, member in enumerate(members):
        certain = fed.get(index, 0)  # a gun on one input rules out the other coming alone
        for number, output in enumerate(library[member.part].outputs):
            if index not in guns and output.when & certain == certain:
                flights += [] if (index, number) in ports else [follow((index, number))]
    return flights


def inner_flights(block: Block) -> list[Flight]:
    return trace(block.members, {port[:2] for port in block.outputs})


def state_probe(block: Block) -> Glider:
    """Where the stored bit is watched: in the middle of its lane."""
    assert block.state is not None
    (flight,) = (flight for flight in inner_flights(block) if flight.source == block.state[:2])
    return flight.start.ahead(flight.length // 2)


def exact_delays(block: Block) -> tuple[Delay, ...]:
    """The delays of a block that is exact to the slot, to each output that an input reaches."""
    onward = defaultdict(list)
    for flight in inner_flights(block):
        onward[flight.source[0]].append(flight.sink[0])
    ends = [(port, block.members[port.member].output(port.number)) for port in block.outputs]
    ends += [(block.state, state_probe(block))] if block.state else []
    delays = []
    for pin, (member, number, _) in enumerate(block.inputs):
        reached, start = [member], block.members[member].input(number).time
        for each in reached:
            reached += [sink for sink in onward[each] if sink not in reached]
        times = [(side, g.time - start) for side, (p, g) in enumerate(ends) if p.member in reached]
        delays += [Delay(pin, side, time, time) for side, time in times]
    return tuple(delays)
