"""The page glider by glider: the same cells and readings as cell by cell, and it says which."""

import importlib
import shutil
from dataclasses import replace

import pytest

from lifecircuit.life.pattern import Pattern, as_cells, symmetric_difference
from lifecircuit.present import plane
from lifecircuit.present.page import page_data

pytestmark = pytest.mark.slow

# One plane changes method, flips switches and goes back at random; the other only runs cells.
WANDER = """(Plane, [design, switches]) => {
  let seed = 1;
  const below = (n) => (seed = (seed * 48271) % 2147483647) % n;
  const planes = [new Plane(design), new Plane({...design, gliders: null, cells: design.all})];
  const look = (plane) => {
    const cells = [];
    plane.forEachCell(-Infinity, -Infinity, Infinity, Infinity, (x, y) => cells.push([x, y]));
    const levels = plane.sample(unpackProbes(design.probes));
    cells.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
    const beside = cells.map(([x, y]) => plane.alive(x + 1, y));
    return JSON.stringify([plane.generation, plane.population, cells, levels, beside]);
  };
  const methods = new Set();
  let saved = planes.map((plane) => plane.save());
  for (let move = 0; move < 50; move++) {
    const [kind, fast, cells] = [below(8), below(3) > 0, switches[below(switches.length)]];
    const distance = kind < 3 ? 120 - (planes[0].generation % 120) : [1, 7, 500, 2000][below(4)];
    planes.forEach((plane, n) => {
      const end = plane.generation + distance;
      while (plane.generation < end) plane.run(end - plane.generation, fast);
      if (kind < 2) plane.flip(cells.flat());
      if (kind === 2) saved[n] = plane.save();
      if (kind === 3) plane.restore(saved[n]);
    });
    if (look(planes[0]) !== look(planes[1])) return `they differ after move ${move}`;
    methods.add(planes[0].method);
  }
  return [...methods].sort();
}"""
DRAW = """(Plane, design) => {
  const plane = new Plane(design);
  const seen = [];
  const run = () => {
    plane.run(4, true);
    seen.push([plane.method, plane.declined, plane.alive(-900, 0)]);
  };
  const block = () => [-900, -901].forEach((x) => [0, 1].forEach((y) => plane.toggle(x, y)));
  const clean = plane.save();
  const undone = () => [block(), block()];
  for (const action of [() => {}, undone, block, block, () => plane.restore(clean)]) {
    action();
    run();
  }
  return seen;
}"""


@pytest.fixture
def sweep(checkout, monkeypatch):
    monkeypatch.syspath_prepend(checkout / "benchmarks")
    return importlib.import_module("glider_sweep")


@pytest.fixture
def driver(browse):
    return browse(Pattern(as_cells([]))).driver


def at_full_speed(page):
    page.driver.execute_script(
        """const slider = document.getElementById("speed");
        slider.value = slider.max;
        slider.dispatchEvent(new Event("input"));"""
    )
    page.click("#play")
    page.wait_until(lambda: page.number("#generation") > 20_000)
    return page.text("#method")


@pytest.mark.skipif(not shutil.which("bgolly"), reason="bgolly is not installed")
@pytest.mark.parametrize("seed", range(3))
def test_both_engines_have_bgollys_cells(seed, sweep, driver, compiled, tmp_path):
    circuit = compiled(["half_adder", "counter2", "not"][seed], bare=seed < 2)
    assert sweep.compare(circuit, seed, driver, tmp_path) == []


def test_the_sweep_sees_wrong_cells(sweep, driver, compiled, tmp_path, monkeypatch):
    monkeypatch.setattr(sweep, "in_golly", lambda pattern, *_: pattern)
    assert sweep.compare(compiled("half_adder"), 0, driver, tmp_path) == ["Python", "page"]


def test_changing_method_changes_nothing(sweep, driver, compiled):
    circuit = compiled("counter2")
    design = page_data(circuit, "") | {"all": plane.plane_data(circuit.pattern)["cells"]}
    switches = [bit.toggle for bit in circuit.ports.inputs["enable"]]
    assert sweep.in_worker(driver, WANDER, [design, switches]) == ["cells", "gliders"]


def test_a_drawing_is_run_cell_by_cell(sweep, driver, compiled):
    clean, drawn = ["gliders", "", False], ["cells", "it has been drawn on"]
    seen = sweep.in_worker(driver, DRAW, sweep.plane_design(compiled("not")))
    assert seen == [clean, clean, [*drawn, True], [*drawn, False], clean]


def test_the_page_says_how_it_runs(browse, compiled):
    circuit = compiled("counter2")
    # The page goes over from gliders to skipping once it is fast enough.
    assert at_full_speed(browse(circuit)).startswith(("Run glider by glider", "Skipping clock"))
    cells = symmetric_difference(circuit.pattern.cells, [(-90, 0), (-90, 1), (-90, 2)])
    damaged = replace(circuit, pattern=replace(circuit.pattern, cells=cells))
    assert "belong to no part" in at_full_speed(browse(damaged))


def test_a_large_pattern_needs_no_tiles(browse, compiled, monkeypatch):
    monkeypatch.setattr(plane, "_FEW_TILES", 1)
    monkeypatch.setattr(plane, "_MAX_TILES", 1)
    page = browse(compiled("counter2"))
    page.click("#step")
    assert page.number("#generation") == 1
    assert page.text("#method").startswith("Run glider by glider")
