"""Delay lines, run on cells and held against the design rules."""

from itertools import combinations

import numpy as np
import pytest

from lifecircuit.circuit.model import PlacedPart
from lifecircuit.layout.db.claims import band, free_run
from lifecircuit.layout.db.primitives import keys_of, squares_of
from lifecircuit.library import spiral as spirals
from lifecircuit.library.delay import SLACK, delay_line, shortest_delay
from lifecircuit.library.tracing import inner_flights, trace
from lifecircuit.life.gliders import PERIOD
from lifecircuit.machine.extract.rules import check_rules

NOMINALS = [4, 9, 16, 29, 63, 64, 65, 100, 128, 200, 250, 256, 500, 512, 1024, 4096]


def ports(line):
    return line.members[0].input(), line.members[-1].output()


def outline(line):
    corners = np.array([(member.input().i, member.input().j) for member in line.members])
    return np.concatenate([-corners.min(axis=0), corners.max(axis=0)])


@pytest.mark.parametrize("nominal", NOMINALS)
def test_each_slot_adds_one_period_and_moves_no_port(nominal):
    entry, exit_ = ports(delay_line(nominal, nominal))
    assert (nominal - 1) * PERIOD < exit_.time - entry.time <= nominal * PERIOD
    least, most = shortest_delay(nominal), nominal * 3 // 2
    assert least <= (nominal + 1) // 2
    room, widest = outline(delay_line(nominal, nominal)), outline(delay_line(most, nominal))
    close = range(max(least, nominal - SLACK), nominal)
    for slots in {*close, *range(least, most + 1, 1 + nominal // 100 * 7)}:
        line = delay_line(slots, nominal)
        assert ports(line) == (entry, exit_.delayed((slots - nominal) * PERIOD))
        assert (outline(line) <= (room if slots in close else widest)).all(), slots
    with pytest.raises(ValueError, match="as short as"):
        delay_line(least - 1, nominal)


@pytest.mark.parametrize(
    ("slots", "nominal"),
    [(2, 4), (5, 4), (15, 16), (41, 40), (16, 64), (25, 64), (37, 64), (64, 64), (90, 64)]
    + [pytest.param(slots, 256, marks=pytest.mark.slow) for slots in (249, 256, 300)],
)
def test_a_full_line_keeps_every_glider(bench, slots, nominal):
    check_full(bench, delay_line(slots, nominal), slots)


@pytest.mark.parametrize("windings", spirals.WINDINGS)
def test_each_slot_of_a_spiral_adds_one_period_and_moves_no_port(windings):
    entry, exit_ = ports(spirals.spiral(124, 124, windings))
    assert 123 * PERIOD < exit_.time - entry.time <= 124 * PERIOD
    for slots in range(spirals.shortest_spiral(124, windings), 124):
        line = spirals.spiral(slots, 124, windings)
        assert ports(line) == (entry, exit_.delayed((slots - 124) * PERIOD))
        assert outline(line)[2] <= spirals.length(line)
    with pytest.raises(ValueError, match="as short as"):
        spirals.spiral(spirals.shortest_spiral(124, windings) - 1, 124, windings)


@pytest.mark.parametrize("windings", spirals.WINDINGS)
def test_a_spiral_of_any_nominal_length_can_be_as_short_as_it_says(windings):
    for nominal in range(100, 180):
        slots = spirals.shortest_spiral(nominal, windings)
        entry, exit_ = ports(spirals.spiral(slots, nominal, windings))
        assert (slots - 1) * PERIOD < exit_.time - entry.time <= slots * PERIOD
        # Only a short spiral of the most windings lacks the room to lose half of its slots.
        assert slots == nominal // 2 or (windings == 5 and nominal < 150 and slots <= nominal - 24)


@pytest.mark.slow
@pytest.mark.parametrize("windings", spirals.WINDINGS)
def test_a_full_spiral_keeps_every_glider(bench, windings):
    check_full(bench, spirals.spiral(101, 124, windings), 101)


@pytest.mark.parametrize("windings", spirals.WINDINGS)
def test_stacked_spirals_keep_apart_at_any_lengths(windings):
    def squares(dy):
        lengths = range(spirals.shortest_spiral(124, windings), 125)
        lines = [
            [m.transformed(0, 0, dy) for m in spirals.spiral(slots, 124, windings).members]
            for slots in lengths
        ]
        flights = trace(lines[-1], {(len(lines[-1]) - 1, 0)})
        lanes = (free_run(lines[-1], flight) for flight in flights)
        members = {member._replace(time=0) for line in lines for member in line}
        return set().union(*map(squares_of, members), *(keys_of(band(g, 1, n)) for g, n in lanes))

    assert squares(0).isdisjoint(squares(spirals.pitch(windings)))
    assert not squares(0).isdisjoint(squares(spirals.pitch(windings) - 3))


@pytest.mark.parametrize("windings", spirals.TAPPED_WINDINGS)
def test_a_tapped_spiral_is_one_lap_long_and_keeps_clear_of_itself_and_the_next(windings):
    loop = spirals.tapped_spiral(128, windings)
    members, flights = loop.members, inner_flights(loop)
    lags = (
        start.ahead(length).time - members[sink].input(number).time
        for _, (sink, number), start, length in flights
    )
    assert sorted(filter(None, lags)) == [128 * PERIOD]
    stack = [*members, *(m.transformed(0, 0, spirals.pitch(windings)) for m in members)]
    assert all(one.isdisjoint(other) for one, other in combinations(map(squares_of, stack), 2))


def check_full(bench, line, slots):
    entry, exit_ = ports(line)
    bench.placed += [PlacedPart(*member[:4], member.time % PERIOD) for member in line.members]
    bench.gun(entry, back=150)
    bench.output("y", exit_.ahead(100))
    compiled = bench.build(settle=(slots + 10) * PERIOD)
    feed = check_rules(compiled).probes[compiled.ports.outputs["y"][0]]
    assert feed.contents == (1 << feed.latency) - 1
    assert slots + 3 <= feed.latency <= slots + 7
