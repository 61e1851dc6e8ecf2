"""The generated banks of arrays, held against the design rules without a layout."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

from lifecircuit.circuit.arrays import Spread
from lifecircuit.circuit.model import Blueprint, PlacedPart
from lifecircuit.layout.sides import square_of
from lifecircuit.library.bank import BankShape, bank, fitting
from lifecircuit.library.ports import KINDS, PortKind
from lifecircuit.library.tracing import inner_flights
from lifecircuit.life.gliders import PERIOD
from lifecircuit.machine.extract.clearance import check_clearance
from lifecircuit.machine.extract.lanes import trace_lanes
from lifecircuit.machine.extract.sites import Violation, find_sites

SMALL = [BankShape(kind, 2, 48) for kind in (*KINDS, PortKind(1, True, True))]
LARGE = [
    pytest.param(BankShape(kind, loops, lap), marks=pytest.mark.slow)
    for kind, (loops, lap) in zip(KINDS * 2, product((4, 16), (32, 80, 160, 512)), strict=True)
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


@pytest.mark.parametrize("shape", [*SMALL, *LARGE], ids=str)
def test_a_square_keeps_the_rules_and_each_loop_is_a_lap(shape):
    check_rules(closed(square_of(shape, 2)))
    block = bank(shape).block
    lags = [
        (start.ahead(length).time - block.members[sink].input(number).time) / PERIOD
        for (source, _), (sink, number), start, length in inner_flights(block)
        if block.members[source].part != "gun"
    ]
    selects = shape.kind.readers + shape.kind.writes
    assert (
        sorted(filter(None, lags)) == [1] * selects * (shape.loops - 1) + [shape.lap] * shape.loops
    )


def test_a_spiral_that_is_moved_breaks_the_rules():
    members = closed(square_of(SMALL[0], 2))
    turn = next(n for n in reversed(range(len(members))) if members[n].part == "bouncer")
    members[turn] = members[turn].transformed(0, later=1)
    with pytest.raises(Violation):
        check_rules(members)


@pytest.mark.parametrize(("frame", "loops"), [(8, 2), (12, 4), (32, 32)])
def test_every_bit_has_a_place_of_its_own(frame, loops):
    spread, places = Spread(frame, loops), list(product(range(loops), range(4 * frame)))
    bits = [(spread.word(place), spread.bit(loop, place)) for loop, place in places]
    assert sorted(bits) == list(product(range(4 * loops), range(frame)))
    assert [spread.find(*bit) for bit in bits] == places
