import io
import random
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageColor

from lifecircuit.circuit.model import Blueprint, Owner, PlacedPart
from lifecircuit.frontend.load import parse_design
from lifecircuit.life.pattern import Pattern, as_cells
from lifecircuit.present.contours import Grid, signed_area
from lifecircuit.present.owners import owners_of
from lifecircuit.present.pictures import Shot, render
from lifecircuit.present.regions import find_regions, shown_at

ALU, PC = Owner("instance", "cpu.alu"), Owner("register", "cpu.pc")
RAM, CLOCK = Owner("memory", "ram"), Owner("clock", "clock")
HOMES = {ALU: (0, 0, 300), PC: (0, 1000, 300), RAM: (1000, 0, 300), None: (1000, 1000, 300)}


@pytest.fixture
def scattered(compiled):
    """Four squares of parts. One in ten strays anywhere, and the clock is a few in a corner."""
    rng, parts = random.Random(1), []
    for owner, (left, top, count) in HOMES.items():
        for _ in range(count):
            x, y = left + rng.randrange(1000), top + rng.randrange(1000)
            if rng.random() < 0.1:
                x, y = rng.randrange(2000), rng.randrange(2000)
            parts.append(PlacedPart("eater", 0, x, y, 0, owner=owner))
    parts += [PlacedPart("eater", 0, 1800 + 20 * n, 300, 0, owner=CLOCK) for n in range(3)]
    corners = Pattern(as_cells([(0, 0), (2000, 2000)]))
    return replace(compiled("not"), pattern=corners, blueprint=Blueprint(tuple(parts)))


def test_an_owner_gets_the_ground_where_its_parts_are_dense(scattered):
    regions = {region.owner: region for region in find_regions(scattered)}
    for owner in (ALU, PC, RAM):
        left, top, _ = HOMES[owner]
        (x, y), _ = regions[owner].anchors[0]
        assert left < x < left + 1000 and top < y < top + 1000
        assert regions[owner].size == pytest.approx(1000, rel=0.15)
    assert regions[CLOCK].anchors[0][0] == pytest.approx((1820, 300), abs=100)


def test_detail_follows_the_zoom(scattered):
    regions = find_regions(scattered)
    assert {region.short_name for region in shown_at(regions, 0.05)} == {"cpu", "ram", "clock"}
    assert {"alu", "pc"} < {region.short_name for region in shown_at(regions, 0.5)}


def test_a_picture_tints_and_names_the_regions(scattered):
    shot = Shot(size=600)
    texts = {text.text for text in ElementTree.fromstring(render(scattered, ".svg", shot)).iter()}
    assert {"cpu", "alu", "pc", "ram", "clock"} <= texts
    image = np.asarray(Image.open(io.BytesIO(render(scattered, ".png", shot))), int)
    (ram,) = (region for region in find_regions(scattered) if region.owner == RAM)
    tint, bare = image[60, 400] - image[500, 500], image[500, 500]
    assert tint == pytest.approx(0.2 * (ImageColor.getrgb(ram.colour) - bare), abs=2)


def test_a_rom_of_gates_owns_its_lines_and_the_panel_has_no_owner(compiled):
    netlist = parse_design(
        """module m(a[2]) -> (y[2], z) {
            mem rom[4][2] = [1, 2, 3, 0];
            y = rom[a];
            z = a[0] & rom[~a][1];
        }"""
    ).netlist
    lines = {node.span.line: node.span for node in netlist.nodes[2:] if node.span}
    cases = [
        ("lamp pc", None, PC, None),
        ("turn", lines[3], RAM, RAM),
        ("and", lines[4], ALU, ALU),
        ("and", lines[3], ALU, Owner("memory", "rom")),
        ("and", lines[4], None, None),
    ]
    parts = tuple(PlacedPart("eater", 0, 0, 0, 0, *case[:3]) for case in cases)
    circuit = replace(compiled("not"), netlist=netlist, blueprint=Blueprint(parts))
    assert owners_of(circuit) == [owner for *_, owner in cases]


@pytest.mark.parametrize("seed", range(5))
def test_any_owners_anywhere_get_a_region_each(compiled, seed):
    rng = random.Random(seed)
    names = ["a", "a.b", "a.b.c", ".", "a..b", "d." * 20 + "e", "f"]
    owners = [Owner(rng.choice(["instance", "register"]), name) for name in names]
    spread = rng.choice([1, 100, 10**9])
    parts = tuple(
        PlacedPart("eater", 0, rng.randrange(spread), rng.randrange(spread), 0, owner=owner)
        for owner in owners * rng.randint(1, 9)
    )
    regions = find_regions(replace(compiled("not"), blueprint=Blueprint(parts)))
    assert set(owners) <= {region.owner for region in regions}
    assert all(region.size > 0 and region.parent < n for n, region in enumerate(regions))


def test_outlines_go_round_islands_and_back_round_holes():
    grid = Grid(np.array([(0, 0), (600.0, 600)]), 60)
    mask = np.zeros(grid.shape, bool)
    mask[10:70, 10:70] = True
    mask[30:50, 30:50] = False
    areas = sorted(signed_area(loop) / grid.step**2 for loop in grid.outlines(mask))
    assert areas == pytest.approx([-400, 3600], rel=0.07)
