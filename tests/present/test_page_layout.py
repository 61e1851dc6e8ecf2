"""What the user came to see is in view at every size, and it stays where it is."""

import base64
import io
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from lifecircuit.life.pattern import Box
from lifecircuit.netlist.nodes import Display, Key
from lifecircuit.present import rules
from lifecircuit.present.pictures import Shot, render
from lifecircuit.present.scene import build_scene

pytestmark = pytest.mark.slow

SIZES = (390, 720), (720, 390), (1366, 650)
HOME, END, RIGHT = "\ue011", "\ue010", "\ue014"
# The things that are cut off, scrolled away or covered.
OUT_OF_VIEW = """
const things = [...document.querySelectorAll(arguments[0])];
if (things.length < arguments[1]) return `only ${things.length}`;
return things.filter((thing) => {
  const {left, top, width, height} = thing.getBoundingClientRect();
  const spots = [0.25, 0.75].map((at) => [left + at * width, top + at * height]);
  return !spots.every((spot) => thing.contains(document.elementFromPoint(...spot)));
}).map((thing) => thing.outerHTML)"""
PLACES = """return [...document.querySelectorAll(arguments[0])].map(
  (thing) => JSON.stringify(thing.getBoundingClientRect()))"""


def with_outputs(circuit, widths, **more):
    """More outputs than a quick layout could have: each repeats the bits of the first."""

    def widened(owner):
        bits = next(iter(owner.outputs.values()))
        outputs = {name: (tuple(bits) * width)[:width] for name, width in widths.items()}
        return replace(owner, outputs=outputs)

    netlist = replace(widened(circuit.netlist), **more)
    return replace(circuit, ports=widened(circuit.ports), netlist=netlist)


@pytest.fixture
def game(compiled):
    keys = tuple(Key(f"Arrow{way}", "enable") for way in ("Left", "Right", "Up", "Down"))
    displays = Display("well", "pixels", 10), Display("score.digits", "segments", spells="score")
    widths = {"well": 160, "score": 8, "over": 1, "score.digits": 21}
    return with_outputs(compiled("counter2"), widths, keys=keys, displays=displays)


def test_the_well_the_score_and_the_buttons_are_seen_together(visit, game):
    page = visit(game)
    for _ in page.at_sizes(SIZES):
        things = "#screens .bit, .digit, [aria-label=score], .cap, #play, #tick, #reset, #plane"
        assert page.run(OUT_OF_VIEW, things, 160 + 3 + 1 + 4 + 4) == []
        assert page.find("#screens .bit").rect["width"] >= 10


def test_many_outputs_are_in_view_and_lamps_wrap_in_eights(visit, compiled):
    page = visit(with_outputs(compiled("counter2"), {"a": 32, "b": 32, "c": 12, "d": 8, "e": 1}))
    for _ in page.at_sizes(SIZES):
        assert page.run(OUT_OF_VIEW, "#outputs output", 5) == []
    for _ in page.at_sizes([(1366, 1200)]):
        places = [page.find(f'[title="c[{bit}]"]').rect for bit in range(12)]
        assert [place["y"] < places[0]["y"] for place in places] == [False] * 8 + [True] * 4
        assert places[8]["x"] == places[0]["x"] > places[1]["x"]


def test_nothing_jumps_when_a_status_or_a_hint_appears(visit, loops):
    page = visit(loops)
    for _ in page.at_sizes(SIZES):
        before = page.run(
            PLACES, "nav button, #tabs button, #plane, output, #inputs :is(input, .bit)"
        )
        for text, ending in [(1, ""), (999, "\ue007")]:
            page.type("address", text, ending)
            page.run("ports.scrollTop = 0")
            assert (
                page.run(
                    PLACES, "nav button, #tabs button, #plane, output, #inputs :is(input, .bit)"
                )
                == before
            )
            assert page.run(OUT_OF_VIEW, ".hint:not(:empty), [title^='address[']", 9) == []
            page.press("\ue00c")
        page.click("#tabs [value=storage]")
        assert page.run(OUT_OF_VIEW, "output, [title='words[0]']", 2) == []


def test_addresses_are_typed_as_they_are_shown_and_pages_are_even(visit, loops):
    page = visit(loops)

    def shown():
        titles = page.run("return [...document.querySelectorAll('.words span')].map(s => s.title)")
        return [int(re.sub(r"\D", "", title)) for title in (titles[0], titles[-1])]

    assert "in hex" in page.text("#memories summary")
    page.type("Address in words", "4b")
    assert (shown(), page.text(".words [aria-current=true]")) == ([64, 127], "2")
    for way, words in [("Higher", [128, 139])] * 2 + [("Lower", [64, 127]), ("Lower", [0, 63])]:
        page.click(f'[aria-label="{way} addresses"]')
        assert shown() == words
    page.click("#hexadecimal")
    page.type("Address in words", "75")
    assert page.find(".words [aria-current=true]").get_attribute("title") == "words[75]"


@pytest.fixture(scope="module")
def digits(compiled):
    source = "module digits(a[2]) -> (y[2], z[2]) { y = a; z = ~a;\nshow y as hex; }"
    return compiled(source, bare=False)


def test_an_output_leads_to_its_lamps_and_no_name_covers_one(visit, digits):
    page, scene = visit(digits), build_scene(digits)
    assert page.text(".digits small") == "hex"
    things = [glow.points for glow in scene.glows] + [[t.centre] for t in scene.terminals[:2]]
    to_screen = "return arguments[0].map(all => all.map(at => viewer.camera.toScreen(...at)))"
    page.click("#tree summary:last-of-type")
    entry = page.run("return [...tree.querySelectorAll('.entry')].find(e => e.innerText[0] == 'y')")
    page.run("arguments[0].click()", entry)
    left, top, right, bottom = page.run("return viewer.camera.fitted")
    inside = [left < x < right and top < y < bottom for x, y in (np.mean(t, 0) for t in things)]
    assert sum(inside) == 7
    for _ in page.at_sizes(SIZES[:1]):
        plates = np.array(page.run("return viewer.painter.lettering.plates"))
        assert len(plates) >= 2
        for points in page.run(to_screen, things):
            low, high = np.min(points, 0), np.max(points, 0)
            assert not ((plates[:, :2] < high) & (plates[:, 2:] > low)).all(1).any()


def test_a_tip_goes_away_after_a_tap(visit, compiled):
    circuit = compiled("not")
    page = visit(circuit)
    part = build_scene(circuit).outlines[-1]
    page.point_at(circuit.pattern.box, np.mean(part.points, axis=0)).click().perform()
    assert page.find("#tip").is_displayed()
    page.wait_until(lambda: not page.find("#tip").is_displayed())


def test_the_source_comes_into_view_and_the_list_stays(visit, notepad):
    page = visit(notepad)
    for _ in page.at_sizes(SIZES):
        page.click("#tabs [value=inspector]")
        before = page.run(PLACES, "#lists .entry")
        page.click("#tree .entry")
        assert page.run(PLACES, "#lists .entry") == before
        assert page.run(OUT_OF_VIEW, "#selected, #source .own:not(.own ~ *) code", 2) == []
        before = page.run(PLACES, "#source .line")
        page.click("#source .own")
        assert page.run(PLACES, "#source .line") == before


def test_the_waveform_draws_a_screen_and_scrolls_by_keyboard(visit, game):
    page = visit(game)

    def first():
        return int(re.findall(r"\d+", page.find("#waveform").get_attribute("aria-label"))[0])

    page.run("""window.texts = new Set();
        waveform.getContext("2d").fillText = (text) => texts.add(`${text}`);
        speed.value = speed.max - 2; speed.oninput()""")
    page.wait_until(lambda: first() > 3)
    page.click("#settle")
    assert not re.search(r"\d{5}", page.run("return [...texts].join()"))
    last = first()
    page.run("drawer.focus()")
    for key, cycle in [(HOME, 0), (RIGHT, 1), (END, last)]:
        page.press(key)
        assert first() == cycle


@pytest.mark.parametrize("zoom", [0.5, 2])
def test_the_page_looks_like_a_picture(browse, digits, zoom, monkeypatch):
    page, centre = browse(digits), digits.pattern.cells.mean(axis=0).astype(int).tolist()
    page.click("#reset")
    for _ in page.at_sizes([(1370, 685)]):
        page.run(
            "viewer.restore(arguments[0])",
            {"camera": dict(zip("xy", centre, strict=True), zoom=zoom)},
        )
        page.wait_until(lambda: page.run("return viewer.camera.zoom") == zoom)
        page.click("#reset")
        shown = Image.open(io.BytesIO(base64.b64decode(page.pixels().partition(",")[2])))
    (x, y), (across, down) = centre, (round(side / zoom / 2) for side in shown.size)
    shot = Shot(Box(x - across, y - down, x + across - 1, y + down - 1), scale=zoom)

    def difference():
        images = shown, Image.open(io.BytesIO(render(digits, ".png", shot)))
        ours, theirs = (
            np.asarray(image.convert("RGB").resize((40, 30)), float) for image in images
        )
        return np.abs(ours - theirs).mean()

    alike = difference()
    inks = rules.inks(build_scene(digits))
    monkeypatch.setattr(rules, "inks", lambda _: [ink for ink in inks if "lanes" not in ink.shapes])
    assert alike < 2 and difference() > 1.3 * alike
