"""Delay lines, run on cells and held against the design rules."""

import numpy as np
import pytest

from lifecircuit.circuit.model import PlacedPart
from lifecircuit.library import spiral as spirals
from lifecircuit.library.delay import SLACK, delay_line, shortest_delay
from lifecircuit.life.gliders import PERIOD
from tests.prove.workbench import check_rules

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


@pytest.mark.slow
@pytest.mark.parametrize("windings", spirals.WINDINGS)
def test_a_full_spiral_keeps_every_glider(bench, windings):
    line = spirals.coil(windings)
    check_full(bench, line, -(-line.delays[0].most // PERIOD), lead=20)


def check_full(bench, line, slots, lead=0):
    """The gun and the probe stand `lead` slots further off."""
    entry, exit_ = ports(line)
    entry, exit_, slots = entry.ahead(-60 * lead), exit_.ahead(60 * lead), slots + 2 * lead
    bench.placed += [PlacedPart(*member[:4], member.time % PERIOD) for member in line.members]
    bench.gun(entry, back=150)
    bench.output("y", exit_.ahead(100))
    compiled = bench.build(settle=(slots + 10) * PERIOD)
    feed = check_rules(compiled).probes[compiled.ports.outputs["y"][0]]
    assert feed.contents == (1 << feed.latency) - 1
    assert slots + 3 <= feed.latency <= slots + 7
