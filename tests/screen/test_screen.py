"""A memory as a raster of spaceships."""

import random
from dataclasses import replace

import numpy as np
import pytest

from lifecircuit import api
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.engines import create_engine
from lifecircuit.frontend.load import parse_design
from lifecircuit.layout.discover.sketch import Sketch
from lifecircuit.layout.screen.macro import screen_macro
from lifecircuit.layout.sides import box_of
from lifecircuit.library.board import glider_at, shift, step, unpack
from lifecircuit.library.catalogue import CUTS, HEAD, LEAD, PIXEL, TAIL, parts
from lifecircuit.library.feed import ScreenShape
from lifecircuit.library.screen import FLIGHT, courses_of, depth_of, step_between
from lifecircuit.library.tracing import trace
from lifecircuit.life.gliders import PERIOD, transform_cells
from lifecircuit.life.pattern import Pattern, symmetric_difference
from lifecircuit.machine.extract.sites import Violation
from lifecircuit.netlist.serialise import from_json, to_json
from lifecircuit.options import Options
from lifecircuit.present.scene import build_scene
from lifecircuit.prove.prover import prove
from lifecircuit.run.choice import start_circuit
from lifecircuit.run.program import program
from tests.prove.workbench import check_rules
from tests.screen.designs import READ, START, source


@pytest.fixture(params=["screen", pytest.param("screen(16)", marks=pytest.mark.slow)])
def easel(request, compiled):
    return compiled(source(request.param), bare=False)


def pixels(circuit):
    found = [part for part in circuit.blueprint.parts if part.name == PIXEL]
    return sorted(found, key=lambda part: (part.y, part.x))


def words_seen(circuit, cells):
    """As an eye would: a pixel is lit if it holds four spaceships, and dark if it is empty."""
    lit = []
    for part in pixels(circuit):
        x = part.x - CUTS[PIXEL].start - len(CUTS[PIXEL]) // 2
        count = (np.abs(cells - (x, part.y)) <= 29).all(axis=1).sum()
        assert count == 0 or 36 <= count <= 48
        lit.append(count > 0)
    return np.packbits(lit, bitorder="little").tolist()


def test_pieces_in_a_row_obey_the_rule_together():
    names = HEAD, LEAD, PIXEL, LEAD, TAIL
    rng, lamp = random.Random(1), parts()["segment"]
    stream = [rng.random() < 0.5 for _ in range(90)]
    depth, xs = depth_of(lamp), np.cumsum([0, *map(step_between, names, names[1:])]).tolist()
    assert len({tuple(stream[n : n + depth]) for n in range(8, 80)}) == 1 << depth

    def row(time):
        board = 0
        for name, x in zip(names, xs, strict=True):
            slot, age = divmod(time - FLIGHT * x, PERIOD)
            history = sum(stream[slot - back] << depth - 1 - back for back in range(depth))
            board |= shift(courses_of(parts()[name])[history][age], x, 0)
        return board

    for time in range(8 * PERIOD, 86 * PERIOD):
        slot, age = divmod(time + 1, PERIOD)
        arriving = glider_at(lamp.inputs[0], lamp.busy[0]) if stream[slot] and not age else 0
        assert step(row(time)) | arriving == row(time + 1)


def random_shape(seed, most_rows):
    rng = random.Random(seed)
    width = rng.randint(8, 64)
    return ScreenShape(width * rng.randint(1, 128 // width), rng.randint(1, most_rows), width)


@pytest.mark.parametrize(
    "shape",
    [
        ScreenShape(16, 1, 8),
        *(random_shape(seed, 12) for seed in range(2)),
        *(pytest.param(random_shape(seed, 40), marks=pytest.mark.slow) for seed in range(2, 6)),
    ],
    ids=str,
)
def test_no_part_or_lane_of_a_screen_is_in_the_way_of_another(shape):
    macro, sketch = screen_macro(shape), Sketch()
    members = [m for m in (*macro.pins, *macro.members) if m.part == HEAD or m.part not in CUTS]
    for member in members:
        sketch.add(member)
    for pin in macro.pins:
        sketch.arrive(pin)
    for (source_, output), (sink, number), start, length in trace(members):
        sketch.join(members[source_], output, members[sink], number)
        assert (start.ahead(length).time - members[sink].input(number).time) % PERIOD == 0
    assert box_of(macro.members).area < 1.5 * shape.area


def test_it_starts_with_its_words_in_the_cells_and_in_pictures(easel):
    assert words_seen(easel, easel.pattern.cells) == START
    alive = set(map(tuple, easel.pattern.cells.tolist()))
    glows = sorted(build_scene(easel).glows[1:], key=lambda glow: glow.points[0][::-1])
    rows = {}
    for glow in glows:
        rows.setdefault(round(np.mean(glow.points, axis=0)[1]), []).append(glow)
    lit = [alive.issuperset(glow.probe.cells) for y in sorted(rows) for glow in rows[y]]
    assert np.packbits(lit, bitorder="little").tolist() == START


@pytest.mark.parametrize("engine", ["gliders", pytest.param("cycles", marks=pytest.mark.slow)])
def test_every_engine_has_the_same_cells_and_a_square_picture(easel, engine):
    ports, words, rng = easel.ports, [*START], random.Random(2)
    runs = [start_circuit(easel, 0, name) for name in ("bitparallel", engine)]
    for cycles in (1, 1, 1, 12):
        inputs = {"write": 1, "address": rng.randrange(4), "bits": rng.randrange(256)}
        for run in runs:
            run.flip(inputs)
        now = 0
        for time in (rng.randrange(PERIOD), 5 * PERIOD + 7, ports.settle, cycles * ports.clock):
            for run in runs:
                run.advance(time - now)
            cells, others = (run.engine.pattern().cells for run in runs)
            assert len(symmetric_difference(cells, others)) == 0
            if (now := time) == ports.settle:
                assert words_seen(easel, cells) == words
        words[inputs["address"]] = inputs["bits"]


def test_the_rules_accept_it_at_any_moment(easel):
    engine = create_engine(easel.pattern, "bitparallel")
    for _ in range(3):
        engine.advance(3 * PERIOD)
        check_rules(replace(easel, pattern=engine.pattern()))


def test_the_rules_refuse_a_damaged_screen(easel):
    dark, listed = pixels(easel)[5], easel.blueprint.parts

    def refusal(parts_listed=listed, extra=()):
        cells = symmetric_difference(easel.pattern.cells, *extra)
        blueprint = replace(easel.blueprint, parts=tuple(parts_listed))
        with pytest.raises(Violation) as caught:
            check_rules(replace(easel, pattern=Pattern(cells), blueprint=blueprint))
        return caught.value.message

    def with_dark(**changes):
        return [replace(part, **changes) if part is dark else part for part in listed]

    assert "nothing stops" in refusal([part for part in listed if part is not dark])
    assert "out of phase" in refusal(with_dark(time=dark.time + 4))
    assert "no row" in refusal([*listed, replace(dark, y=dark.y - 1000)])
    block = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])
    assert "touches" in refusal(extra=[block + np.array([dark.x - 10, dark.y])])
    lead = next(part for part in listed if part.name == LEAD)
    courses, age = courses_of(parts()[LEAD]), (-lead.time - parts()[LEAD].busy[0]) % PERIOD
    ships = transform_cells(unpack(courses[0][age]), lead.symmetry, lead.x, lead.y)
    assert "cannot have sent" in refusal(extra=[ships])


def test_the_proof_covers_each_word(easel):
    (memory,) = easel.netlist.memories
    (port,) = memory.writes

    def verdict(**changes):
        return prove(easel, replace(easel.netlist, memories=(replace(memory, **changes),)))

    assert verdict()
    assert "`picture[2][7]` has the wrong start" in verdict(start=(15, 1, 7, 0x55)).message
    for wrong in (replace(port, address=port.address[::-1]), replace(port, data=port.data[::-1])):
        assert "takes the wrong next value" in verdict(writes=(wrong,)).message


def test_a_new_picture_can_be_programmed(easel):
    changed = program(easel, {"picture": [1, 0, 0xFF, 0x18]})
    assert words_seen(changed, changed.pattern.cells) == [1, 0, 0xFF, 0x18]


@pytest.mark.slow
def test_a_screen_that_is_read_has_a_copy(compiled):
    circuit = compiled(READ, bare=False)
    assert prove(circuit)
    run, words = start_circuit(circuit, 0, "gliders"), [*circuit.netlist.screen.start]
    for address in (8, 4, 9, 0, 14):
        run.flip({"write": 1, "address": address, "bits": 9})
        run.advance(circuit.ports.settle)
        assert words_seen(circuit, run.engine.pattern().cells) == words
        run.advance(circuit.ports.clock - circuit.ports.settle)
        words[address : address + 1] = [word & 0xC3 | 9 << 2 for word in words[address:][:1]]


def test_a_screen_takes_one_write_at_a_time():
    text = source().replace("busy = write;", "busy = write; picture[0] <= 1;")
    with pytest.raises(LifeCircuitError, match="several writes"):
        api.build_machine(parse_design(text).netlist, Options())


def test_a_file_keeps_its_screen():
    netlist = parse_design(source("screen(16)")).netlist
    assert from_json(to_json(netlist)).screen.screen == 16


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"bare": True}, {"bare": False, "form": "parallel"}])
def test_other_options_are_proved(compiled, options):
    circuit = compiled(source(), **options)
    api.confirm(api.Machine.of(circuit))
    assert len(pixels(circuit)) == (0 if options["bare"] else 32)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (source("screen(12)"), "multiple of 8 columns"),
        (source("screen(0)"), "multiple of 8 columns"),
        (source("screen(24)"), "multiple of 3 words"),
        (source("screen(256)", "[32][8]"), "at most 128 columns"),
        (source(sizes="[65][8]"), "and 64 rows"),
        (source(sizes="[4][65]"), "from 8 to 64 bits"),
        (source("screen from top_right"), "another corner"),
        (source().replace("show picture", "show busy"), "not a memory"),
        (source("screen; show picture as screen"), "only one screen"),
        (source().replace("if (write) picture[address] <= bits;", ""), "never written"),
    ],
)
def test_what_cannot_be_a_screen(text, complaint):
    with pytest.raises(LifeCircuitError) as caught:
        parse_design(text)
    assert complaint in f"{caught.value.message} {caught.value.hint}"
