"""The page in headless browsers, worked as a user works it."""

from dataclasses import replace

import numpy as np
import pytest

from lifecircuit.life.pattern import Pattern, as_cells, symmetric_difference
from lifecircuit.netlist.formats import Format
from lifecircuit.netlist.nodes import Display
from lifecircuit.netlist.quoting import quotable
from lifecircuit.present.notebook import notebook_html
from lifecircuit.present.scene import build_scene

pytestmark = pytest.mark.slow

R_PENTOMINO = Pattern(as_cells([(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)]))
BLINKER = Pattern(as_cells([(0, 0), (1, 0), (2, 0)]), comments=("A blinker, <i>", "of period 2."))


def test_the_adder_adds(browse, compiled):
    page = browse(compiled("adder8", bare=False))
    for a, b in [(200, 100), (255, 1), (0x55, 0xAA)]:
        page.type("a", a)
        page.type("b", hex(b))
        page.wait()
        assert page.text("#status") == "Settled"
        assert page.output("carry") * 256 + page.output("sum") == a + b
    page.click('button[aria-label="b[7]"]')
    assert page.output("sum") == 0x55 + 0x2A
    page.click("#reset")
    assert (page.output("sum"), page.number("#generation")) == (0, 0)


def test_a_switch_waits_for_a_safe_generation(browse, compiled):
    page = browse(compiled("not"))
    for button in ("#reset", "#follow", "#step"):
        page.click(button)
    population = page.number("#population")
    page.click('button[aria-label="a"]')
    assert (page.number("#population"), page.text("#status")) == (
        population,
        "Paused before it has settled",
    )
    page.click("#settle")
    assert (page.output("y"), page.text("#status")) == (0, "Settled")


def test_outputs_come_from_the_cells(browse, compiled):
    circuit = compiled("not")
    opened = symmetric_difference(circuit.pattern.cells, circuit.ports.inputs["a"][0].toggle)
    page = browse(replace(circuit, pattern=Pattern(opened)))
    page.wait_until(lambda: page.output("y") == 0)
    assert page.find('button[aria-label="a"]').get_attribute("aria-checked") == "false"


def test_a_number_that_does_not_fit_is_refused(browse, compiled):
    page = browse(compiled("adder2"))
    for text in ("4", "-3", "1.5", "two", "1 1"):
        page.type("a", text)
        page.wait()
        assert "from 0 to 3" in page.find("input:invalid").get_property("validationMessage")
        assert page.output("sum") == 0


def test_the_counter_counts(browse, compiled):
    page = browse(compiled("counter2", bare=False))
    values = [page.output("value")]
    for cycle in range(6):
        if cycle in (0, 4):
            page.click('button[aria-label="enable"]')
        page.click("#tick")
        values.append(page.output("value"))
        assert page.output("count") == values[-1]
    assert values == [1, 2, 3, 0, 1, 1, 1]


def test_the_overlay_flips_switches_and_quotes_the_source(browse, compiled):
    circuit = compiled("half_adder")
    scene, box = build_scene(circuit), circuit.pattern.box
    page = browse(circuit)
    page.click("#reset")
    for terminal in scene.terminals[:2]:
        page.point_at(box, terminal.centre).click().perform()
        page.wait()
    assert (page.output("sum"), page.output("carry")) == (0, 1)

    tips = set()
    for outline in [outline for outline in scene.outlines if outline.part.span][:5]:
        page.point_at(box, np.mean(outline.points, axis=0)).perform()
        tips.add(page.text("#tip"))
    assert any("sum = a ^ b" in tip and ":1" in tip for tip in tips)

    annotated = page.pixels()
    page.click("#overlay")
    page.wait_until(lambda: page.pixels() != annotated)


@pytest.mark.parametrize(
    ("display", "steps"),
    [
        (Display("sum", "segments"), [(1, 1), (0, 1)]),
        (Display("sum", "pixels", 3), [(1, 0), (1, 0)]),
        (Display("sum", "pixels", 3, "top_right"), [(-1, 0), (-1, 0)]),
        (Display("sum", "pixels", 1, "bottom_left"), [(0, -1), (0, -1)]),
    ],
)
def test_a_display_arranges_the_lamps(browse, compiled, display, steps):
    circuit = compiled("adder2")
    page = browse(replace(circuit, netlist=replace(circuit.netlist, displays=(display,))))
    places = [page.find(f'[title="sum[{bit}]"]').location for bit in range(3)]
    assert np.array_equal(np.sign(np.diff([(at["x"], at["y"]) for at in places], axis=0)), steps)


def test_values_are_signed_or_named_as_the_design_says(visit, compiled):
    circuit = compiled("adder2")
    names = Format(names=(("NONE", 0), ("<b>FEW", 2), ("MANY", 5)))
    formats = {"a": Format(signed=True), "b": replace(names, names=names.names[:2]), "sum": names}
    page = visit(replace(circuit, netlist=replace(circuit.netlist, formats=formats)))
    assert page.text("output") == "NONE"
    page.type("a", -1)
    assert (page.field("a").get_property("value"), page.text("output")) == ("-1", "3")
    page.type("b", "<b>FEW")
    assert page.text("output") == "MANY"
    page.type("a", -3)
    assert "from -2 to 1" in page.text("#status")


def test_decimal_digits_show_under_their_output(browse, compiled):
    page = browse(compiled("module m(a) -> (y[2], z) { y = a; z = a; show y as decimal; }"))
    page.click('button[aria-label="a"]')
    lit = page.driver.find_elements("css selector", ".spelt + .port .digit .on")
    assert [bar.get_attribute("title") for bar in lit] == ["y.digits[1]", "y.digits[2]"]
    assert "y.digits" not in page.find("#outputs").text


def test_an_array_is_typed_and_shown_by_its_elements(browse, compiled):
    circuit = compiled("adder2")
    formats = {"a": Format(element=1), "sum": Format(signed=True, element=1)}
    page = browse(replace(circuit, netlist=replace(circuit.netlist, formats=formats)))
    page.type("a", "[0, 1]")
    page.type("b", -1)
    assert (page.field("b").get_property("value"), page.text("output")) == ("3", "[-1, 0, -1]")


def test_names_stay_text(visit, awkwardly_named, awkward_name):
    page = visit(awkwardly_named, awkward_name)
    page.point_at(
        awkwardly_named.pattern.box, build_scene(awkwardly_named).terminals[0].centre
    ).perform()
    assert page.text("h1") == page.text("#inputs .name") == page.text("#tip strong") == awkward_name
    page.click("#tree .entry")
    line = quotable(awkwardly_named.blueprint.parts[0].span).text
    assert page.text("#selected") == awkward_name
    assert "<b>" in line and page.text("#source code") == page.text("#path code") == line
    assert not page.has("b")


def test_a_plain_pattern_runs(browse):
    page = browse(R_PENTOMINO)
    page.actions.send_keys("nnn").perform()
    page.wait()
    assert (page.number("#generation"), page.number("#population")) == (3, 9)
    page.find("#settle").click()
    page.wait_until(lambda: page.number("#generation") > 1103)
    page.click("#play")
    assert (page.number("#population"), page.text("#status")) == (116, "Paused")


def test_cells_can_be_drawn_and_erased(visit):
    page = visit(BLINKER)
    assert page.text("#remarks") == "A blinker, <i> of period 2."
    page.click("#draw")
    page.point_at(BLINKER.box, (5.5, 5.5)).click_and_hold().move_by_offset(
        48, 0
    ).release().perform()
    page.wait()
    assert page.number("#population") == 7
    page.point_at(BLINKER.box, (0.5, 0.5)).click().perform()
    page.click("#settle")
    assert (page.number("#population"), page.text("#status")) == (6, "Periodic")  # a beehive


def test_mouse_touch_and_keys_move_the_view(visit):
    page = visit(BLINKER)
    canvas, wheel = (
        page.find("#plane"),
        pytest.importorskip("selenium.webdriver.common.actions.wheel_input"),
    )
    page.click("#reset")
    fitted = page.pixels()
    for gesture in (
        page.actions.drag_and_drop_by_offset(canvas, 40, 30).perform,
        lambda: page.actions.send_keys("+").perform(),
        lambda: page.actions.send_keys("\ue012").perform(),  # the left arrow
        page.pinch,
        page.actions.scroll_from_origin(wheel.ScrollOrigin(canvas, 0, 0), 0, 200).perform,
    ):
        gesture()
        page.wait_until(lambda: page.pixels() != fitted)
        page.actions.send_keys("f").perform()
        page.wait_until(lambda: page.pixels() == fitted)


def test_the_page_runs_inside_a_notebook(visit, compiled, tmp_path):
    page = visit(BLINKER)
    (tmp_path / "notebook.html").write_text(
        f"<meta charset=utf-8>{notebook_html(compiled('not'))}", encoding="utf-8"
    )
    page.driver.get((tmp_path / "notebook.html").as_uri())
    page.driver.switch_to.frame(page.find("iframe"))
    page.wait()
    assert page.output("y") == 1
    page.click('button[aria-label="a"]')
    assert page.output("y") == 0
