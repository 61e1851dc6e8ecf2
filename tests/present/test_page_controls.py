"""The page takes every input that it is given, and shows no old value as if it were new."""

from dataclasses import replace

import pytest

from lifecircuit.life.pattern import Pattern, as_cells
from lifecircuit.netlist.nodes import Key

pytestmark = pytest.mark.slow

ESCAPE, TAB, LEFT = "\ue00c", "\ue004", "\ue012"
BLOCK = Pattern(as_cells([(0, 0), (1, 0), (0, 1), (1, 1)]))
ENABLE, WRITE = 'button[aria-label="enable"]', 'button[aria-label="write"]'


def typed(page, name):
    return page.field(name).get_property("value")


def focus(page):
    return page.driver.switch_to.active_element.tag_name


def words(page):
    return [int(page.text(f'[title="ram[{address}]"]'), 16) for address in range(4)]


def slow_down(page):
    page.driver.execute_script("speed.value = 0; speed.oninput()")


def test_settle_stops_when_it_takes_a_whole_cycle(visit, compiled):
    circuit = compiled("counter2")
    clock = circuit.ports.clock
    page = visit(replace(circuit, ports=replace(circuit.ports, settle=clock)))
    for _ in range(2):
        page.click("#settle")
        assert (page.number("#generation"), page.text("#status")) == (clock, "Settled in cycle 0")
    page.click(ENABLE)
    page.click("#tick")
    assert (page.number("#generation"), page.output("value")) == (2 * clock, 2)


def test_clock_after_pause_takes_the_inputs_set_between(visit, compiled):
    page = visit(compiled("counter2"))
    slow_down(page)
    page.click("#play")
    page.wait_until(lambda: page.number("#generation") > 0)
    page.at_once("#play", ENABLE, "#tick")
    assert (page.output("value"), page.text("#status")) == (2, "Settled in cycle 1")
    page.at_once("#tick", "#reset", "#follow", "#step", ENABLE, "#tick")
    assert page.output("value") == 2


def test_quick_presses_of_clock_keep_the_inputs_between_them(visit, notepad):
    page = visit(notepad)
    bit = 'button[aria-label="{}[{}]"]'.format
    first = WRITE, bit("data", 0), "#tick"
    second = bit("address", 1), bit("data", 1), "#tick"
    page.at_once(*first, *second, WRITE, bit("address", 0), "#tick")
    assert (words(page), page.text("#status")) == ([1, 0, 3, 0], "Settled in cycle 3")


def test_typing_replaces_the_value_and_counts_once_applied(visit, compiled):
    page = visit(compiled("adder2"))
    page.type("a", 3, "")
    assert page.text(".hint:has(+ .pending)") == "Enter applies"
    assert page.output("sum") == 0
    page.press(TAB)
    page.wait()
    assert (typed(page, "a"), page.output("sum"), page.has(".pending")) == ("3", 3, False)
    page.type("a", 1)
    assert (typed(page, "a"), focus(page)) == ("1", "body")
    page.type("a", 2, ESCAPE)
    assert (typed(page, "a"), page.output("sum"), focus(page)) == ("1", 1, "body")


def test_nothing_is_written_while_an_address_is_refused(visit, notepad):
    page = visit(notepad)
    page.type("data", 3)
    page.type("address", 9)
    assert page.text("#status").endswith("from 0 to 3, like 3, 0x3 or 0b11.")
    for control in (WRITE, "#tick", "#play", "#step"):
        page.click(control)
    assert words(page) == [0, 0, 0, 0]
    assert "address was refused" in page.text("#status") and page.has("#outputs.stale")
    page.press("2")
    page.click("#tick")
    assert (words(page), page.output("word")) == ([0, 0, 3, 0], 3)


def test_reset_and_escape_clear_refused_text(visit, compiled):
    page = visit(compiled("adder2"))

    def escape_from_elsewhere():
        page.click("h1")
        page.press(ESCAPE)

    for clear in (lambda: page.click("#reset"), lambda: page.press(ESCAPE), escape_from_elsewhere):
        page.type("a", 9)
        assert page.has("input:invalid")
        clear()
        assert (typed(page, "a"), page.has("input:invalid")) == ("0", False)


def test_clocked_outputs_are_stale_until_they_are_read(visit, compiled):
    page = visit(compiled("counter2"))
    assert not page.has(".stale")
    page.at_once("#follow", ENABLE)
    assert page.has("#outputs.stale") and page.has("#registers.stale")
    page.click("#tick")
    assert (page.output("value"), page.has(".stale")) == (2, False)


def test_a_file_with_new_inputs_opens_unsettled(visit, compiled):
    from lifecircuit.run.preset import with_inputs

    page = visit(with_inputs(compiled("counter2"), {"enable": 1}))
    assert page.has("#outputs.stale")
    page.click("#settle")
    assert not page.has(".stale")


@pytest.mark.parametrize("design", ["not", "counter2"])
def test_a_circuit_that_was_drawn_on_never_says_settled(visit, compiled, design):
    circuit = compiled(design)
    page = visit(circuit)
    page.at_once("#reset", "#draw")
    spot = circuit.pattern.box, circuit.pattern.cells[circuit.pattern.population // 2] + 0.5
    for _ in range(2):  # the second click takes the first back
        page.point_at(*spot).click().perform()
        page.wait()
    assert page.text("#status").startswith("Settled")
    page.point_at(*spot).click().perform()
    page.click("#settle")
    assert page.text("#status").startswith("Edited") and page.has("#outputs.stale")
    page.click("#reset")
    assert page.text("#status").startswith("Settled")


def test_a_paused_circuit_does_not_say_settling(visit, compiled):
    page = visit(compiled("not"))
    slow_down(page)
    page.at_once("#follow", 'button[aria-label="a"]')
    assert page.text("#status") == "Settling"
    page.click("#play")
    assert page.text("#status") == "Paused before it has settled"


def test_space_and_arrows_work_after_a_click(visit, compiled):
    page = visit(compiled("not"))
    for control in ("#fit", "#speed", "#follow", ".option", "button.bit", "summary"):
        page.click("#reset")
        page.click(control)
        assert focus(page) == "body"
        page.press(" ")
        page.wait()
        assert page.find("#play").get_attribute("aria-pressed") == "true"
    page.click("#reset")
    before = page.pixels()
    page.press(LEFT)
    page.wait_until(lambda: page.pixels() != before)


def test_a_pinch_zooms_and_draws_nothing(visit):
    page = visit(BLOCK)
    page.click("#draw")
    before = page.pixels()
    page.pinch()
    page.wait_until(lambda: page.pixels() != before)
    page.wait()
    assert page.number("#population") == 4


def test_a_phone_shows_the_picture_the_controls_and_each_panel(visit, notepad):
    page = visit(notepad)

    def room(selector):
        box = page.find(selector).rect
        assert box["x"] + box["width"] <= 390.5 and box["y"] + box["height"] <= 720.5
        return min(box["width"], box["height"])

    for _ in page.at_sizes([(390, 720)]):
        assert room("#plane") >= 170 and room("#status") > 0
        for control in ("#play", "#step", "#settle", "#tick", "#reset", "#fit", "button.bit"):
            assert room(control) >= 40
        for panel in ("inspector", "drawer", "storage", "ports"):
            page.click(f'#tabs [value="{panel}"]')
            assert room(f"#{panel}") >= 170


def test_a_bound_key_holds_its_input(visit, compiled):
    circuit = compiled("adder2")
    keys = Key("r", "a", 1), Key("ArrowLeft", "a", 2), Key(" ", "b", 3)
    page = visit(replace(circuit, netlist=replace(circuit.netlist, keys=keys)))
    for move, key, total in [
        ("key_down", "r", 1),
        ("key_down", LEFT, 2),
        ("key_down", " ", 5),
        ("key_up", LEFT, 4),
        ("key_up", "r", 3),
        ("key_up", " ", 0),
    ]:
        getattr(page.actions, move)(key).perform()
        page.wait()
        assert page.output("sum") == total
    page.actions.click_and_hold(page.find(".cap")).perform()
    page.wait()
    assert page.output("sum") == 1
    page.actions.release().perform()
    page.wait_until(lambda: page.output("sum") == 0)


def test_the_page_starts_at_the_pace_of_the_design(visit, compiled):
    circuit = compiled("counter2")
    page = visit(replace(circuit, netlist=replace(circuit.netlist, pace=7)))
    assert page.text("#pace") == f"{7 * circuit.ports.clock:,} gen/s"


def test_each_tap_of_a_key_lasts_for_a_cycle(visit, compiled):
    circuit = compiled("counter2")
    page = visit(replace(circuit, netlist=replace(circuit.netlist, keys=(Key("e", "enable"),))))
    slow_down(page)
    page.wait()
    page.press("ee")
    later = page.number("#generation") + 7 * circuit.ports.clock
    page.driver.execute_script("speed.value = speed.max; speed.oninput()")
    page.wait_until(lambda: page.number("#generation") > later)
    assert page.output("value") == 3
