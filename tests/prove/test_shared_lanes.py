"""Four channels on one lane: they are read as four streams, and each fault of theirs is refused."""

import random
from dataclasses import replace

import numpy as np
import pytest

from lifecircuit.engines import create_engine
from lifecircuit.library.catalogue import parts
from lifecircuit.library.part import CHANNELS, SPACING
from lifecircuit.life.gliders import PERIOD, Glider
from lifecircuit.life.pattern import Pattern
from lifecircuit.machine.extract.clearance import check_clearance
from lifecircuit.machine.extract.lanes import trace_lanes
from lifecircuit.machine.extract.sites import Violation, find_sites
from lifecircuit.machine.gliders.engine import GliderEngine
from lifecircuit.prove.prover import prove
from tests.prove.test_rules import flipped, refused, with_parts
from tests.prove.workbench import EAST, Workbench, check_rules

SOURCE = "module m(a, b, c, d) -> (w, x, y, z) { w = a; x = b; y = c; z = d; }"


def shared(junction="vanish-5l", reflector="buckaroo", early=0, time=0):
    """Four inputs are merged, turned together and parted. The second may come `early`."""
    bench, start = Workbench(), EAST.delayed(time)
    bench.fit("gosper-gun", 0, start)
    for channel, name in enumerate("abcd"):
        lane = start.ahead(60 + 70 * channel).delayed(SPACING * channel - early * (channel == 1))
        bench.input(name, bench.fit(junction, 0, lane)[1])
    _, onward = bench.fit(reflector, 0, start.ahead(560))
    for channel, name in enumerate("wxyz"):
        ports = bench.fit(junction, 0, onward.ahead(60 + 70 * channel).delayed(SPACING * channel))
        bench.gun(ports[1])
        bench.output(name, ports[3])
    return bench


def listed(bench):
    """Its parts, with the twins of the shared ones."""
    return [
        replace(part, time=(part.time + SPACING * channel) % PERIOD)
        for part in bench.placed
        for channel in range(CHANNELS if part.name in ("gosper-gun", "buckaroo", "snark") else 1)
    ]


@pytest.fixture(scope="module")
def lane():
    bench = shared()
    return with_parts(bench.build(SOURCE, 20 * PERIOD), listed(bench))


def refused_unbuilt(lane, bench, words):
    """Such parts would wreck each other, so only their places are checked."""
    sites = find_sites(
        with_parts(replace(lane, ports=replace(lane.ports, inputs=bench.inputs)), listed(bench))
    )
    with pytest.raises(Violation, match=words):
        check_clearance(sites, trace_lanes(sites), np.zeros((0, 2), int))


def test_each_channel_is_proved_to_carry_its_own_input(lane):
    assert prove(lane)
    outputs = lane.ports.outputs
    swapped = replace(lane.ports, outputs=outputs | {"w": outputs["x"], "x": outputs["w"]})
    assert not prove(replace(lane, ports=swapped))


def race(lane, slots):
    """The model has the cells of Life on any inputs, and the rules accept them all."""
    life, draw = create_engine(lane.pattern, "bitparallel"), random.Random(0)
    model = GliderEngine(lane)
    for slot in range(slots):
        for (switch,) in draw.sample(list(lane.ports.inputs.values()), draw.randrange(5)):
            life.toggle(switch.toggle), model.toggle(switch.toggle)
        for generations in (slot * 7 % PERIOD, PERIOD - slot * 7 % PERIOD):
            life.advance(generations), model.advance(generations)
            assert model.pattern().cells.tolist() == life.pattern().cells.tolist()
        if slot % 4 == 0:
            check_rules(replace(lane, pattern=Pattern(life.pattern().cells)))


def test_the_model_has_the_cells_of_life(lane):
    race(lane, 60)


@pytest.mark.slow
def test_the_twins_are_read_at_every_moment():
    for time in range(1, SPACING):
        bench = shared(time=time)
        race(with_parts(bench.build(SOURCE, 20 * PERIOD), listed(bench)), 30)


def test_channels_that_are_too_close_are_refused(lane):
    refused_unbuilt(lane, shared(early=2), "out of phase")


@pytest.mark.parametrize("wrong", [{"reflector": "snark"}, {"junction": "vanish-3l"}], ids=str)
def test_a_part_that_is_too_slow_is_refused(lane, wrong):
    assert not parts()[next(iter(wrong.values()))].shares
    refused_unbuilt(lane, shared(**wrong), "out of phase|fed on one lane")


@pytest.mark.parametrize("time", range(0, SPACING, 5))
def test_a_full_lane_cannot_be_crossed(lane, time):
    bench = shared()
    bench.gun(stream := Glider(1, 360, 0, time))
    bench.eat(stream)
    refused_unbuilt(lane, bench, "generations apart")


def test_a_lane_beside_a_shared_one_is_no_channel_of_it(lane):
    bench = shared()
    bench.gun(stream := Glider(0, 330, 6, 660 + SPACING), 0)
    bench.eat(stream)
    refused_unbuilt(lane, bench, "too close|touches")


@pytest.mark.parametrize("name", ["gosper-gun", "buckaroo"])
def test_every_twin_must_be_listed_in_its_turn(lane, name):
    placed = list(lane.blueprint.parts)
    last = max(n for n, part in enumerate(placed) if part.name == name)
    refused(with_parts(lane, placed[:last] + placed[last + 1 :]), "once for each of 4 channels")
    refused(with_parts(lane, placed[: last - 2] + placed[last + 1 :]), "channels|fed on one lane")
    placed[last] = replace(placed[last], time=placed[last].time + 1)
    refused(with_parts(lane, placed), "once for each of 4 channels")


def test_a_glider_that_is_lost_or_astray_is_found(lane):
    of_last_channel = EAST.delayed(-2 * PERIOD + 3 * SPACING - PERIOD)
    refused(flipped(lane, of_last_channel.cells()), "has a gap")
    refused(flipped(lane, EAST.delayed(-735).cells()), "belong to no part")
