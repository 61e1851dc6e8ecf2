"""The timeline in browsers: no input is lost, no edge is added, and no value lags or blinks."""

from dataclasses import replace

import pytest

from lifecircuit.netlist.nodes import Key

pytestmark = pytest.mark.slow

ENABLE, WRITE = 'button[aria-label="enable"]', 'button[aria-label="write"]'
# Notes, at every frame of the browser, what an expression gives.
RECORD = """
window.record = [];
const look = new Function(`return ${arguments[0]}`);
(function again() { record.push(look()); requestAnimationFrame(again); })();
"""


def word(page, address):
    return int(page.text(f'[title="words[{address}]"]'), 16)


def play_at(page, speed):
    script = """for (speed.value = 0; speed.oninput(), pace.textContent != arguments[0]; )
        speed.value++"""
    page.driver.execute_script(script, f"{speed:,} gen/s")
    page.click("#play")


def test_what_is_given_in_play_is_written(visit, loops):
    page = visit(loops)
    page.type("data", 3)
    for address, ending in [(1, ["#settle"]), (2, ["#play", "#tick"])]:
        page.type("address", address)
        for _ in range(2):  # the address may have to wait for one edge before the next sees it
            page.click("#tick")
        play_at(page, 960)
        page.at_once(WRITE, WRITE)
        assert page.text("#status").endswith("inputs wait for 1 clock edge")
        assert word(page, address) == 0
        for control in ending:
            page.click(control)
        assert (word(page, address), page.has(".stale")) == (3, False)
    play_at(page, 960)
    page.click(WRITE)
    page.type("address", 5)
    page.type("address", 6)
    page.at_once(WRITE, "#settle")
    assert [word(page, address) for address in range(8)] == [0, 3, 3, 0, 0, 3, 3, 0]


def test_a_game_takes_a_key_while_paused_and_plays_after_reset(visit, compiled):
    circuit = compiled("counter2")
    page = visit(replace(circuit, netlist=replace(circuit.netlist, keys=(Key("e", "enable"),))))
    page.click("#play")
    page.press("e")
    page.wait()
    assert page.output("value") == 1
    for _ in range(2):
        page.click("#tick")
        assert page.output("value") == 2
    page.click("#reset")
    assert (page.output("value"), page.find("#play").get_attribute("aria-pressed")) == (1, "true")
    page.press("e")
    page.wait_until(lambda: page.output("value") == 2)


def test_the_counter_neither_gains_nor_skips_a_count(visit, compiled):
    circuit = compiled("counter2")
    page = visit(replace(circuit, ports=replace(circuit.ports, settle=circuit.ports.clock)))
    page.click(ENABLE)
    page.click("#draw")
    for _ in range(2):
        page.point_at(circuit.pattern.box, circuit.pattern.cells[99] + 0.5).click().perform()
    for _ in range(2):
        page.click(ENABLE)
        assert (page.output("value"), page.text("#status")) == (1, "Settled in cycle 0")
    for value in (2, 3):
        page.click("#step")
        page.click("#tick")
        assert page.output("value") == value
    page.actions.click(page.find(ENABLE)).pause(0.1).send_keys(" ").perform()
    page.wait_until(lambda: page.number("#generation") > 3 * circuit.ports.clock)


def test_typed_text_costs_no_click_and_refused_text_stops_the_adder(visit, compiled):
    circuit = compiled("adder2")
    page = visit(circuit)
    page.type("a", 2, "")
    page.click('button[aria-label="a[0]"]')
    page.type("b", 1, "")
    page.click('button[aria-label="a[1]"]')
    assert page.output("sum") == 2
    page.click("#play")
    page.type("a", 3, "")
    page.click("#play")
    assert (page.output("sum"), page.find("#play").get_attribute("aria-pressed")) == (4, "true")
    page.type("a", 9)
    generation = page.number("#generation")
    for control in ('button[aria-label="b[1]"]', "#play", "#settle", "#step"):
        page.click(control)
    assert page.number("#generation") == generation
    page.press("0\ue007")
    page.wait()
    assert page.output("sum") == 3


def test_values_do_not_blink_at_one_cycle_a_second(visit, compiled):
    circuit = compiled("counter2")
    page = visit(circuit)
    page.click(ENABLE)
    page.click("#play")
    page.driver.execute_script(RECORD, "outputs.className + outputs.querySelector('h2').innerText")
    page.wait_until(lambda: page.output("value") == 3)
    assert len(set(page.driver.execute_script("return record"))) == 1


def test_the_memory_is_of_the_same_cycle_as_the_outputs(visit, compiled):
    page = visit(
        compiled("""module tally() -> (count[4]) {
            stored mem words[8][4];
            reg count;
            words[0] <= count + 1;
            count <= words[0] + 1;
        }""")
    )
    value = "document.querySelector('{}').textContent".format
    page.driver.execute_script(
        RECORD, f"[+{value('output')}, parseInt({value('.words span')}, 16)]"
    )
    page.driver.execute_script("speed.value = speed.max; speed.oninput(); play.click()")
    page.wait_until(lambda: page.driver.execute_script("return new Set(record.flat()).size") > 8)
    assert all(count == stored for count, stored in page.driver.execute_script("return record"))
