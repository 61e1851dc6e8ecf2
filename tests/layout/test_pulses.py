"""The pulses of a design with RAMs: where they start, and how long they wait."""

from unittest.mock import patch

import numpy as np
import pytest

from lifecircuit import api
from lifecircuit.frontend.load import parse_design
from lifecircuit.layout.db.graphing import graph_of
from lifecircuit.layout.place.placer import PlaceSettings
from lifecircuit.layout.place.pulses import trace_pulses
from lifecircuit.life.gliders import PERIOD
from lifecircuit.mapping.network import Role
from lifecircuit.options import Options

# A register is loaded from a large RAM, and a small RAM from that register.
TWO_RAMS = """
    module m(address[8], data[8], write, load) -> (value[2]) {
        mem large[256][8] = [1, 2, 3];
        mem small[8][2];
        reg word[8];
        if (write) large[address] <= data ^ word;
        if (load) word <= large[address];
        small[word[2:0]] <= word[4:3];
        value = small[word[2:0]];
    }"""


@pytest.fixture(scope="module")
def rams(floor):
    with patch("lifecircuit.memory.forms.arrays_for", return_value=()):
        return floor(TWO_RAMS)


def test_each_window_and_the_last_wait_is_a_hub(rams):
    hubs, takers, relayed = trace_pulses(rams.timer, graph_of(rams.network))
    nodes = [rams.network.nodes[hub] for hub in hubs]
    assert [(node.owner.name, node.role) for node in nodes] == [
        ("large", Role.REGISTER),
        ("small", Role.REGISTER),
        ("small", Role.DELAY),
    ]
    # A port samples its select and its data, and an enable has a gate of its own.
    assert takers.tolist() == [2 * 8 + 1, 2 * 2, 8 + 1]
    assert relayed.max() == 2 * 8


def test_a_design_without_ram_has_no_hubs(floor):
    plain = floor("module m(d, e) -> (y) { reg y; if (e) y <= d; }")
    hubs, _, relayed = trace_pulses(plain.timer, graph_of(plain.network))
    assert not len(hubs) and not relayed.any()


def test_the_hubs_stand_together(rams):
    def distance(**settings):
        placer = rams.placer(PlaceSettings(**settings))
        cells = [placer.place(seed).cells[placer.pulses.hubs] for seed in range(2)]
        return np.ptp(cells, axis=1).max(axis=1).mean()

    assert distance() < 0.7 * distance(hub_pull=0.0)


def test_an_estimate_takes_each_wait_to_be_as_long_as_needed(rams):
    placer, flights = rams.placer(PlaceSettings()), np.full(len(rams.network.wires), 3.0 * PERIOD)
    periods = set()
    for longer in (0, 50):
        flights[rams.timer.waits] += PERIOD * longer
        timing = rams.timer.estimate(placer.graph, flights, placer.delays)
        assert timing.spare_flight(rams.timer.waits[0]) >= -1
        assert timing.spare_flight(rams.timer.waits[-1]) == pytest.approx(0, abs=1)
        periods.add(timing.schedule().period)
    assert len(periods) == 1


@pytest.mark.slow
def test_the_pattern_is_right(confirm):
    confirm(api.build(parse_design(TWO_RAMS).netlist, Options(bare=True, effort="low")), vectors=4)
