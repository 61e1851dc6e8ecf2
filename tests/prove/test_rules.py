"""The design rules accept what is sound, read it correctly, and name each kind of fault."""

import random
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest

from lifecircuit.circuit.model import Blueprint, PlacedPart, Probe, Switch
from lifecircuit.engines import create_engine
from lifecircuit.library.catalogue import CUTS, parts
from lifecircuit.library.contract import BAND_WIDTH
from lifecircuit.library.font import lettering
from lifecircuit.library.part import Kind, Output
from lifecircuit.life.gliders import PERIOD, SAFE_CROSSING, Glider, transform_cells
from lifecircuit.life.pattern import Pattern, as_cells, symmetric_difference
from lifecircuit.machine.extract import clearance
from lifecircuit.machine.extract.clearance import check_clearance
from lifecircuit.machine.extract.sites import Site, TracedLane, Violation
from lifecircuit.machine.extract.stages import PartTimes
from lifecircuit.machine.extract.tables import NEIGHBOURHOOD
from lifecircuit.machine.machine import Machine
from lifecircuit.machine.network import CONSTANT, Feed
from tests.prove.workbench import EAST, around, check_rules

BLOCK = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])


def flipped(compiled, cells):
    cells = symmetric_difference(compiled.pattern.cells, as_cells(cells))
    return replace(compiled, pattern=Pattern(cells))


def with_parts(compiled, placed):
    return replace(compiled, blueprint=Blueprint(tuple(placed)))


def refused(compiled, words):
    with pytest.raises(Violation, match=words) as caught:
        check_rules(compiled)
    return caught.value


def predict(network, inputs):
    """What each probe shows in each slot, according to the network alone."""
    levels = []

    def brings(feed, slot):
        if slot < feed.latency:
            return bool(feed.contents >> slot & 1)
        return levels[slot - feed.latency][feed.source] != feed.negated

    for slot, values in enumerate(inputs):
        levels.append({CONSTANT: 0} | {bus[0]: values[n] for n, bus in network.inputs.items()})
        for node, gate in sorted(network.gates.items()):
            levels[slot][node] = all(brings(feed, slot) for feed in gate.feeds)
        yield {probe: brings(feed, slot) for probe, feed in network.probes.items()}


def follow(compiled, slots, seed=0):
    """Flip inputs at random. From every snapshot on, the network must foretell the probes."""
    draw, ports = random.Random(seed), compiled.ports
    inputs = [{name: draw.getrandbits(1) for name in ports.inputs} for _ in range(slots)]
    engine, held = create_engine(compiled.pattern, "bitparallel"), dict.fromkeys(ports.inputs, 0)
    networks, seen = [], []
    for values in inputs:
        now = replace(compiled, pattern=engine.pattern(), ports=replace(ports, values=held))
        networks.append(check_rules(now))
        seen.append({p: engine.alive(as_cells(p.cells)).all() for p in networks[-1].probes})
        for name in (name for name in values if values[name] != held[name]):
            engine.toggle(as_cells(ports.inputs[name][0].toggle))
        held = values
        engine.advance(PERIOD)
    for slot, network in enumerate(networks):
        assert list(predict(network, inputs[slot:])) == seen[slot:]


def test_the_network_foretells_the_cells(gates):
    follow(gates, 40)


@pytest.mark.parametrize("name", ["gun", "eater", "buckaroo", "vanish-15l", "fork-16r", "lamp"])
def test_a_part_is_read_in_mid_reaction(name, make_bench):
    part = parts()[name]
    middle = (part.inputs or [part.outputs[0].glider])[0].time - sum(part.busy) // 2
    follow(around(make_bench(), name, middle), 14)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", sorted(parts().keys() - {*CUTS, "gosper-gun"})
)  # those that stand alone
def test_each_part_is_read_at_every_moment(name, make_bench):
    part = parts()[name]
    named = (part.inputs or [part.outputs[0].glider])[0].time
    moments = range(part.busy[0] - 1, part.busy[1] + 2)
    for clock in moments[::41] if part.kind is Kind.LAMP else moments:
        follow(around(make_bench(), name, named - clock), 14, seed=clock)


def test_a_pattern_saved_between_slots_is_run_on_to_the_next(gates):
    engine = create_engine(gates.pattern, "bitparallel")
    engine.advance(77)
    assert check_rules(replace(gates, pattern=engine.pattern())) == check_rules(gates)


def test_no_cell_can_be_missing(gates):
    for cell in gates.pattern.cells[::3]:
        refused(flipped(gates, [cell]), "damaged|belong to no part|touches")


def test_a_stray_cell_is_named(gates):
    assert refused(flipped(gates, [(900, -700)]), "belong to no part").place == (900, -700)


def test_lettering_must_be_out_of_reach(gates):
    check_rules(flipped(gates, lettering("sum") + np.array([500, 500])))
    refused(flipped(gates, BLOCK + np.array([10, 12])), "lane from .* touches a still life")


def test_the_blueprint_is_not_trusted(gates):
    placed = gates.blueprint.parts
    for index, part in enumerate(placed):
        if any(switch.toggle for (switch,) in gates.ports.inputs.values() if _is(part, switch)):
            continue
        rest = placed[:index] + placed[index + 1 :]
        refused(with_parts(gates, rest), None)
        for change in ({"x": part.x + 1}, {"time": part.time + 8}, {"name": "teapot"}):
            refused(with_parts(gates, [*rest, replace(part, **change)]), None)
    refused(with_parts(gates, [*placed, PlacedPart("eater", 0, 1 << 70, 0, 0)]), "too far out")


def _is(part, switch):
    return part.name == "eater" and max(np.abs(np.array(switch.toggle[0]) - (part.x, part.y))) < 8


def test_a_stream_must_end(bench):
    bench.gun(EAST)
    refused(bench.build(), "can send gliders SE that no part stops")


def test_only_a_gun_excuses_a_missing_eater(make_bench):
    def circuit(feed):
        bench = make_bench()
        a, b, only_a, _ = bench.fit("vanish-5l", 0, EAST)
        feed(bench, a)
        bench.input("b", b)
        bench.output("y", only_a)
        return bench.build()

    inverter = circuit(lambda bench, stream: bench.gun(stream, 160))
    follow(inverter, 8)
    refused(flipped(inverter, EAST.cells(-PERIOD)), "relies on a gun, but .* has a gap")
    refused(circuit(lambda bench, stream: bench.input("a", stream)), "no part stops")


def test_gliders_that_exclude_each_other_cannot_both_leave(bench):
    a, b, only_a, only_b = bench.fit("vanish-5l", 0, EAST.delayed(-60))
    for name, stream, onward in (("a", a, only_a), ("b", b, only_b)):
        bench.input(name, stream)
        bench.eat(onward, 80)
    circuit = bench.build()
    check_rules(circuit := flipped(circuit, only_a.cells()))
    refused(flipped(circuit, only_b.cells()), "cannot have sent")


def test_a_ring_of_reflectors_keeps_its_gliders(bench):
    stream = Glider(0, 0, 0, 60)
    for _ in range(4):
        _, turned = bench.fit("snark", 0, stream)
        stream = turned.ahead(43)
    glider = Glider(0, 0, 0, 60)
    bench.outputs["y"] = (Probe(tuple(map(tuple, glider.cells().tolist()))),)
    circuit = bench.build(extra=glider.cells())
    (gate,) = check_rules(circuit).gates.values()
    assert (gate.feeds[0].latency, gate.feeds[0].contents.bit_count()) == (3, 1)
    follow(circuit, 8)


def test_a_splitter_needs_its_gun(bench):
    a, b, *outputs = bench.fit("split-16r", 0, EAST)
    bench.input("a", a)
    bench.input("b", b)
    for stream in outputs:
        bench.eat(stream)
    refused(bench.build(), "needs a gun")


def two_streams(bench, other):
    """Their switches are closed, so that no simulation would show a clash."""
    bench.input("a", EAST, 200)
    bench.input("b", other, 80)
    bench.eat(EAST, 40)
    bench.eat(other, 40)
    return bench.build()


@pytest.mark.parametrize("heading", [1, 3])
@pytest.mark.parametrize("sign", [1, -1])
def test_crossings_must_be_safe(make_bench, heading, sign):
    safe = Glider(heading, 0, 0, sign * SAFE_CROSSING)
    follow(two_streams(make_bench(), safe), 8)
    refused(two_streams(make_bench(), safe.delayed(-sign)), "crosses .* only 18 generations apart")


@pytest.mark.parametrize("gap", [7, 8])
def test_parallel_lanes_must_keep_apart(gap):
    """Real parts are wider than a lane, so these lanes are checked without their ends."""
    lanes = []
    for side, stream in enumerate((EAST, Glider(2, 100, gap, 0))):
        schedule = PartTimes(replace(parts()["gun"], outputs=(Output(stream, 0),)), (), (), {})
        ends = (Site(schedule, PlacedPart("", 0, 0, 0, 0), index=2 * side + n) for n in (0, 1))
        lanes.append(TracedLane(next(ends), 0, next(ends), 0, 60, stream))
    with pytest.raises(Violation, match="too close") if gap < BAND_WIDTH else nullcontext():
        check_clearance([], lanes, as_cells([]))


def test_parts_must_not_touch(bench):
    bench.eat(EAST, 0)
    bench.eat(Glider(0, 0, 7, 0), 0)
    refused(bench.build(), "eater at .* touches the eater")


def test_halos_are_compared_exactly_in_every_strip(monkeypatch):
    monkeypatch.setattr(clearance, "_PARTS_PER_STRIP", 1)
    draw, verdicts = random.Random(0), []
    small = [part for part in parts().values() if part.kind is not Kind.LAMP]
    for _ in range(300):
        sites, halos = [], []
        for index, part in enumerate(draw.choices(small, k=3)):
            where = draw.randrange(8), draw.randint(-25, 25), draw.randint(-25, 25)
            schedule = PartTimes(part, (), (), {})
            sites.append(Site(schedule, PlacedPart("", *where, 0), index=index))
            cells = transform_cells(part.footprint, *where)[:, None] + NEIGHBOURHOOD
            halos.append(set(map(tuple, cells.reshape(-1, 2).tolist())))
        verdicts.append(len(set().union(*halos)) < sum(map(len, halos)))
        with pytest.raises(Violation, match="touches") if verdicts[-1] else nullcontext():
            check_clearance(sites, [], as_cells([]))
    assert 50 < sum(verdicts) < 250


@pytest.mark.parametrize("strip", [1, 7])
def test_narrow_strips_miss_no_lane(make_bench, gates, monkeypatch, strip):
    monkeypatch.setattr(clearance, "_PARTS_PER_STRIP", strip)
    monkeypatch.setattr(clearance, "_CROSSING_STRIP", strip)
    check_rules(replace(gates))
    refused(flipped(gates, BLOCK + np.array([10, 12])), "lane from .* touches a still life")
    refused(two_streams(make_bench(), Glider(1, 0, 0, 5)), "crosses")


def test_a_machine_reads_its_cells_once(gates):
    machine = Machine(gates)
    assert machine.network is machine.network
    assert machine.network == check_rules(gates)


def test_a_lane_must_miss_other_parts(bench):
    bench.input("a", EAST)
    bench.eat(EAST, 80)
    bench.eat(Glider(0, 30, 6, 0), 0)
    refused(bench.build(), "lane from .* touches the eater")


def test_a_stream_must_arrive_in_phase(bench):
    _, turned = bench.fit("bouncer", 0, EAST)
    bench.input("a", EAST.delayed(3))
    bench.eat(turned)
    refused(bench.build(), "3 generations out of phase")


def test_a_switch_must_be_idle_at_whole_slots(make_bench):
    """Every phase that the rules allow survives flipping; the others are few."""
    barred = 0
    for phase in (*range(-24, 20, 2), 60):
        bench = make_bench()
        bench.input("a", EAST, phase=phase)
        bench.output("y", EAST)
        try:
            check_rules(circuit := bench.build())
        except Violation:
            barred += 1
        else:
            follow(circuit, 8)
    assert 4 <= barred <= 16


def test_the_port_map_is_checked(gates):
    ports = gates.ports
    (probe,) = ports.outputs["both"]
    early = Probe(tuple(map(tuple, EAST.cells(-50).tolist())))
    for wrong in (early, Probe(EAST.cells(-50).tolist()[:1]), Probe(())):
        wrong = Probe(tuple(map(tuple, wrong.cells)))
        outputs = {**ports.outputs, "both": (wrong,)}
        refused(replace(gates, ports=replace(ports, outputs=outputs)), "probe of `both")
    inputs = {**ports.inputs, "a": (Switch(probe.cells),)}
    refused(replace(gates, ports=replace(ports, inputs=inputs)), "not an eater")
    inputs = {**ports.inputs, "a": ports.inputs["b"]}
    refused(replace(gates, ports=replace(ports, inputs=inputs)), None)
    refused(replace(gates, ports=replace(ports, settle=1001)), "not whole slots")


def test_a_probe_that_only_another_lane_crosses_is_zero(bench):
    bench.gun(EAST, 80)
    bench.eat(EAST, 80)
    probe = Probe(tuple(map(tuple, replace(EAST, heading=1).cells().tolist())))
    bench.outputs["zero"] = (probe,)
    assert check_rules(bench.build()).probes == {probe: Feed(CONSTANT)}


def test_a_probe_that_nothing_reaches_is_zero(gates):
    probe = Probe(((5000, 5000),))
    ports = replace(gates.ports, outputs={"zero": (probe,)})
    assert check_rules(replace(gates, ports=ports)).probes == {probe: Feed(CONSTANT)}
