"""The generated banks of arrays, held against the design rules without a layout."""

import random
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

from lifecircuit.circuit.arrays import Spread
from lifecircuit.circuit.model import Blueprint, PlacedPart
from lifecircuit.layout.discover.quads import search
from lifecircuit.layout.sides import square_of
from lifecircuit.library.bank import BankShape, bank, extent, fitting, shortest_lap
from lifecircuit.library.ports import KINDS, PortKind
from lifecircuit.library.quads import quads
from lifecircuit.library.tracing import inner_flights
from lifecircuit.life.gliders import PERIOD
from lifecircuit.machine.extract.clearance import check_clearance
from lifecircuit.machine.extract.lanes import trace_lanes
from lifecircuit.machine.extract.sites import Violation, find_sites

SMALL = [BankShape(kind, 4, shortest_lap(kind)) for kind in (*KINDS, PortKind(1, True, True))]
LARGE = [
    pytest.param(BankShape(kind, loops, lap), marks=pytest.mark.slow)
    for kind, (loops, lap) in zip(KINDS * 2, product((8, 32), (48, 80, 256, 512)), strict=True)
]


def check_rules(members):
    placed = tuple(PlacedPart(*member[:4], member.time % PERIOD) for member in members)
    sites = find_sites(
        SimpleNamespace(ports=SimpleNamespace(inputs={}), blueprint=Blueprint(placed))
    )
    check_clearance(sites, trace_lanes(sites), np.zeros((0, 2), int))


def closed(square):
    """With an eater behind each output pin."""
    members = []
    for block, runs, y in zip(*square[:3], strict=True):
        own, count = list(block.members), len(block.inputs)
        for port, run in zip(block.outputs, runs[count:], strict=True):
            own.append(fitting("eater", own[port.member].output().ahead(run + 10)))
        members += [member.transformed(0, 0, y) for member in own]
    return members


def laps(bank):
    """The slots from the exit of each port until its loop has passed the junction that feeds it."""
    members, found = bank.block.members, []
    by_output = {flight.source: flight for flight in inner_flights(bank.block)}
    flights = {member: flight for (member, _), flight in by_output.items()}
    for (member, number, _), end in zip(bank.exits, bank.ends, strict=True):
        flight, late = by_output[member, number], 0
        while True:
            member, number = flight.sink
            late += flight.start.ahead(flight.length).time - members[member].input(number).time
            if member == end.member:
                break
            flight = flights[member]
        found.append(late / PERIOD)
    return found


@pytest.mark.parametrize("shape", [*SMALL, *LARGE], ids=str)
def test_a_square_keeps_the_rules_and_each_loop_is_a_lap(shape):
    check_rules(closed(square_of(shape, 2)))
    assert laps(bank(shape)) == [shape.lap] * shape.loops
    assert square_of(shape, 1).height == pytest.approx(extent(shape)[0], abs=250)


def test_banks_of_any_lap_keep_the_rules():
    draw = random.Random(0)
    for kind, flat in product(KINDS, (False, True)):
        shape = BankShape(
            kind, draw.choice((4, 8, 16)), draw.randint(shortest_lap(kind), 300), flat
        )
        members, block = list(bank(shape).block.members), bank(shape).block
        for member, number, _ in block.outputs:
            members.append(fitting("eater", members[member].output(number).ahead(200)))
        check_rules(members)
        assert laps(bank(shape)) == [shape.lap] * shape.loops


@pytest.mark.parametrize("flat", [False, True])
def test_the_longest_lap_has_a_size(flat):
    depth, length = extent(BankShape(PortKind(1), 4, 1 << 17, flat))
    assert 200 < depth * length / (2 if flat else 4) / (4 << 17) < 280


@pytest.mark.slow
def test_the_search_finds_the_stored_quads():
    assert tuple(search(PortKind(1, True))) == quads(PortKind(1, True))


def test_a_corner_that_is_moved_breaks_the_rules():
    members = closed(square_of(SMALL[0], 2))
    turn = next(n for n in reversed(range(len(members))) if members[n].part == "buckaroo")
    members[turn] = members[turn].transformed(0, later=1)
    with pytest.raises(Violation):
        check_rules(members)


@pytest.mark.parametrize(("frame", "loops"), [(8, 2), (12, 4), (32, 32)])
def test_every_bit_has_a_place_of_its_own(frame, loops):
    spread, places = Spread(frame, loops), list(product(range(loops), range(4 * frame)))
    bits = [(spread.word(place), spread.bit(loop, place)) for loop, place in places]
    assert sorted(bits) == list(product(range(4 * loops), range(frame)))
    assert [spread.find(*bit) for bit in bits] == places
