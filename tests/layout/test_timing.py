"""Static timing, on networks whose wires are given lengths and whose nodes take no time."""

import numpy as np
import pytest

from lifecircuit.layout.db.graphing import graph_of
from lifecircuit.layout.db.records import MOST_SIDES
from lifecircuit.layout.timing.analysis import Timer, Timing
from lifecircuit.layout.timing.strain import Strain
from lifecircuit.life.gliders import PERIOD
from lifecircuit.mapping.builder import NetworkBuilder
from lifecircuit.mapping.clock import PULSE
from lifecircuit.mapping.network import Role
from lifecircuit.mapping.serial.forms import Forms

LOGIC = """module m(a, b, c) -> (y) {
    both = a & b;
    y = both & c;
}"""
SHIFT = "module m(d) -> (y) { reg x = 0, y = 0; x <= d; y <= x; }"


def timed(network, slots):
    """`slots` has the lengths of some wires. The rest take one slot."""
    flights = np.array([PERIOD * slots.get(wire, 1.0) for wire in range(len(network.wires))])
    delays = np.zeros((len(network.nodes), 2, MOST_SIDES, MOST_SIDES))
    return Timer(network).estimate(graph_of(network), flights, delays)


@pytest.fixture(scope="module")
def logic(floor):
    network = floor(LOGIC).network
    return network, *(network.nodes[network.inputs[name][0]].outputs[0] for name in "abc")


@pytest.fixture(scope="module")
def shift(floor):
    """With the wires of the second register's pulse and data."""
    network = floor(SHIFT).network
    (register,) = network.registers["y"]
    assert network.nodes[register].role is Role.REGISTER
    return network, *network.nodes[register].inputs


def test_the_longest_path_sets_the_settling_time(logic):
    network, a, _, c = logic
    settle = timed(network, {}).schedule().settle
    assert settle in (3, 4), "three wires, and the wait for a whole slot"
    assert timed(network, {a: 11}).schedule().settle == settle + 10
    assert timed(network, {c: 2}).schedule().settle == settle
    assert timed(network, {c: 7}).schedule().settle == settle + 5


def test_only_wires_on_long_paths_are_critical(logic):
    network, a, b, c = logic
    flows, _ = timed(network, {a: 20}).flows()
    assert flows[[a, b, c]] == pytest.approx([1, 0, 0], abs=0.01)
    flows, _ = timed(network, {a: 20, b: 20}).flows()
    assert flows[[a, b, c]] == pytest.approx([0.5, 0.5, 0], abs=0.01)


def test_the_critical_path_names_its_source_lines(logic):
    network, a, _, c = logic
    assert [span.line for span, _ in timed(network, {a: 20}).critical_path()] == [1, 2, 3]
    path = [(span.line, time) for span, time in timed(network, {c: 20}).critical_path()]
    assert path == [(1, 0), (3, 21 * PERIOD)]


@pytest.mark.parametrize(("late", "pulse"), [(1, 0), (31, -30)])
def test_the_rest_of_the_cycle_is_put_down_to_its_causes(shift, late, pulse):
    network, clocking, data = shift
    level = dict(timed(network, {data: 100}).critical_rest(100))["pulse"]
    timing = timed(network, {data: 100, clocking: late})
    rest = dict(timing.critical_rest(timing.schedule().period + 7))
    assert (rest["pulse"] - level, rest["rounding"]) == (pulse * PERIOD, 7 * PERIOD)
    total = timing.critical_path()[-1][1] + sum(rest.values())
    assert total == (timing.schedule().period + 7) * PERIOD


def test_setup_sets_the_clock_period(shift):
    network, _, data = shift
    assert [timed(network, {data: slots}).schedule().period for slots in (100, 150)] == [100, 150]


def test_a_late_pulse_gives_its_register_more_time(shift):
    network, pulse, data = shift
    assert timed(network, {data: 100, pulse: 11}).schedule().period == 90


def test_data_must_hold_until_the_pulse_has_passed(shift):
    network, pulse, data = shift
    assert timed(network, {}).least_flights()[data] == PERIOD * PULSE
    least = timed(network, {pulse: 11}).least_flights()
    assert least[data] == PERIOD * (PULSE + 10)
    assert np.flatnonzero(least).tolist() == [data]


def test_a_slower_clock_can_be_asked_for_but_not_a_faster_one(shift):
    timing = timed(shift[0], {})
    fastest = timing.schedule()
    assert timing.schedule(fastest.period - 1) == fastest
    assert timing.schedule(500).period == 500
    assert 0 < fastest.settle <= fastest.period


def test_only_the_wires_of_a_loop_that_is_too_long_gain_weight(floor):
    network = floor("module m(a) -> (y) { reg r = 0; r <= a; y = r; }").network
    (line,) = (node for node in network.nodes if node.role is Role.DELAY)
    strain, flights = Strain(network), np.full(len(network.wires), PERIOD * line.slots)
    strain.update(flights)
    assert {*np.flatnonzero(strain.weights)} == {*line.inputs, *line.outputs.values()}
    for _ in range(3):
        strain.update(flights / 100)
    assert not strain.weights.any()


@pytest.mark.parametrize("side", range(2))
def test_a_carry_that_goes_in_at_the_last_slot_counts_only_for_the_next_word(side):
    builder, frame = NetworkBuilder(), 8
    forms, carry = Forms(builder, frame), builder.output_of(builder.node(Role.INPUT))
    word = forms.full_adder(forms.constant([1]), forms.constant([2]), carry)[side]
    builder.connect(*forms.levels(word, [frame - 1]), builder.node(Role.OUTPUT))
    network = builder.finish()
    timer, instant = Timer(network), np.zeros(len(network.wires), int)
    timing = Timing(timer, graph_of(network), instant * 1.0, 0 * timer.detours, (instant, instant))
    assert timing.least_period() == 2 * frame
