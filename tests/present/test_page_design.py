"""What the page shows of a design: its tree, source, memory, critical path and waveform."""

import json
import math
import random
import re

import numpy as np
import pytest

from lifecircuit.circuit.storage import load_compiled
from lifecircuit.present.page import page_data
from lifecircuit.present.scene import build_scene
from lifecircuit.present.shapes import lane_ends
from lifecircuit.testbench.bench import LogicBench

pytestmark = pytest.mark.slow


def texts(page, selector):
    return [found.text for found in page.driver.find_elements("css selector", selector)]


def test_the_tree_leads_to_each_region_and_its_source(visit, notepad):
    page = visit(notepad)
    page.click("#tabs [value=inspector]")
    entries = page.driver.find_elements("css selector", "#tree > .entry")
    names = [entry.text.split()[0] for entry in entries]
    assert {"ram", "wrote", "swap", "clock"} <= set(names)
    for name, source in [("ram", "mem ram[4][2];"), ("swap", "module swap(")]:
        before = page.pixels()
        entries[names.index(name)].click()
        page.wait_until(lambda: page.pixels() != before)  # noqa: B023
        assert any(line.startswith(source) for line in texts(page, "#source .own code"))


def test_a_click_on_a_part_shows_its_source(visit, compiled):
    circuit = compiled("full_adder")
    page = visit(circuit)
    gate = next(o for o in build_scene(circuit).outlines if o.part.span and o.part.name == "gun")
    page.point_at(circuit.pattern.box, np.mean(gate.points, axis=0)).click().perform()
    assert texts(page, "#source .own code") == [gate.part.span.text.strip()]


def test_the_critical_path_is_listed_and_drawn(visit, compiled):
    circuit = compiled("full_adder")
    page = visit(circuit)
    page.click("#reset")
    span, generation = circuit.blueprint.critical_path[-1]
    assert texts(page, "#path code")[-1] == span.text.strip()
    before = page.pixels()
    page.click("#path .entry")
    assert f"{generation:,} generations" in page.text("#about")
    page.wait_until(lambda: page.pixels() != before)
    terms = [int(text.replace(",", "")) for text in texts(page, "#path .term :last-child")]
    assert generation + sum(terms[:-1]) == terms[-1] == circuit.ports.settle


def test_the_critical_path_follows_lanes_from_a_switch_to_an_output(compiled):
    circuit = compiled("full_adder")
    route = np.array(circuit.blueprint.critical_route)[:, :2]
    corners = np.array([end for lane in circuit.blueprint.lanes for end in lane_ends(lane)])
    assert all(np.abs(corners - point).max(axis=1).min() <= 2 for point in route)
    ports = build_scene(circuit).terminals
    ends = [min(ports, key=lambda port: math.dist(port.centre, route[end])) for end in (0, -1)]
    assert [bool(port.probe) for port in ends] == [False, True]


def test_memory_and_registers_follow_the_logic(browse, notepad):
    page, bench, chance = browse(notepad), LogicBench(notepad.netlist), random.Random(2)
    page.click("#follow")
    for _ in range(5):
        values = {"address": chance.randrange(4), "data": chance.randrange(1, 4)}
        for name, value in values.items():
            page.type(name, value)
        page.at_once('button[aria-label="write"]')
        bench.set(**values, write=1 - bench.get("write"))
        page.click("#tick")
        bench.tick()
        assert texts(page, ".words span") == [str(bench.get(f"ram[{n}]")) for n in range(4)]
        for name in ("word", "mixed", "wrote"):
            assert page.output(name) == bench.get(name)
    assert not page.has(".stale")


def test_the_page_has_no_row_for_each_word_of_a_memory(loops):
    data = page_data(loops, "")
    (memory,) = data["memories"]
    loop_count = sum(map(len, loops.ports.memories["words"].banks))
    assert len(json.dumps(memory)) < 1000 and len(memory["group"]) <= loop_count
    assert len(data["probes"]["rows"]) // 6 <= len(loops.blueprint.lanes) + loop_count + 2


def test_a_pattern_of_format_1_shows_its_memory_and_regions(browse, checkout):
    circuit = load_compiled(checkout / "tests" / "released" / "ram.mc")
    page, words = browse(circuit), list(circuit.netlist.memories[0].start)
    page.click("#tabs [value=inspector]")
    assert {"words", "clock"} <= set(texts(page, "#tree > .entry .name"))
    page.click("#tabs [value=storage]")
    page.at_once("#follow", 'button[aria-label="write"]')
    for address in (0, 9, 15):
        words[address] ^= 3
        page.type("address", address)
        page.type("data", words[address])
        page.click("#tick")
        assert texts(page, ".words span") == list(map(str, words))


def test_the_waveform_follows_the_newest_cycle_until_scrolled_back(visit, compiled):
    page = visit(compiled("counter2"))

    def shown():
        return [*map(int, re.findall(r"\d+", page.find("#waveform").get_attribute("aria-label")))]

    page.driver.execute_script("speed.value = speed.max - 2; speed.oninput()")
    page.click("#play")
    page.wait_until(lambda: shown()[0] > 3)
    page.click("#settle")
    assert page.text("#status") == f"Settled in cycle {shown()[1]:,}"
    page.driver.execute_script("drawer.scrollLeft = 0")
    page.wait_until(lambda: shown()[0] == 0)
    page.click("#tick")
    assert shown()[0] == 0
    page.click("#reset")
    assert shown() == [0, 0]
