"""Compare the gliders engine with bgolly on random designs, in Python and in the page.

    python benchmarks/glider_sweep.py [--count 100] [--keep FOLDER] [PATTERN...]

Each design is run by bgolly to a random generation and handed to both engines there. Then all
three go on by random distances, with inputs changed on the way, and must have the same cells at
every stop. It needs bgolly, chromium, chromedriver and selenium.
"""

from __future__ import annotations

import argparse
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
from golly_sweep import circuits, run_bgolly

from lifecircuit import api
from lifecircuit.circuit.model import Compiled
from lifecircuit.life.formats import as_pattern, encode_pattern
from lifecircuit.life.gliders import PERIOD
from lifecircuit.life.pattern import Cell, Cells, Pattern, as_cells, symmetric_difference
from lifecircuit.machine.gliders.engine import GliderEngine
from lifecircuit.netlist.random import random_netlist
from lifecircuit.options import Options
from lifecircuit.present.page import page_html
from lifecircuit.present.plane import plane_data

STOPS = 4
# Runs a function of (Plane, argument) in a worker that has the page's own script.
IN_WORKER = """
const [source, argument] = arguments;
const script = document.getElementById("worker").textContent;
const driver = `self.onmessage = ({data}) => postMessage((${source})(Plane, data));`;
const worker = new Worker(URL.createObjectURL(new Blob([script, driver])));
worker.postMessage(JSON.parse(argument));
return new Promise((resolve, reject) => {
  worker.onmessage = ({data}) => resolve(JSON.stringify(data));
  worker.onerror = ({message}) => reject(new Error(message));
}).finally(() => worker.terminate());
"""
PLAY = """(Plane, [design, moves]) => {
  const plane = new Plane(design);
  return moves.map(([switches, generations]) => {
    for (const cells of switches) plane.flip(cells.flat());
    const end = plane.generation + generations;
    while (plane.generation < end) plane.run(end - plane.generation, true);
    const cells = [];
    plane.forEachCell(-Infinity, -Infinity, Infinity, Infinity, (x, y) => cells.push(x, y));
    return {cells, method: plane.method};
  });
}"""


class Move(NamedTuple):
    switches: list[tuple[Cell, ...]]  # flipped first
    generations: int


@contextmanager
def browser() -> Iterator[Any]:
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or "chromium"
    for flag in ("headless=new", "no-sandbox", "disable-dev-shm-usage", "window-size=1280,900"):
        options.add_argument(f"--{flag}")
    driver = webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
    driver.set_script_timeout(600)
    try:
        yield driver
    finally:
        driver.quit()


def open_page(driver: Any, subject: Compiled | Pattern, folder: Path) -> None:
    path = folder / "page.html"
    path.write_text(page_html(subject, "benchmark"), encoding="utf-8")
    driver.get(path.as_uri())


def in_worker(driver: Any, function: str, argument: Any) -> Any:
    return json.loads(driver.execute_script(IN_WORKER, function, json.dumps(argument)))


def plane_design(compiled: Compiled) -> dict[str, Any]:
    """As much of the page's data as a `Plane` reads."""
    bare = {"period": PERIOD, "torus": None}
    return bare | plane_data(compiled) | {"generation": compiled.pattern.generation}


def random_circuit(seed: int) -> Compiled:
    """Every second one has registers, and every fifth its lamps and lettering."""
    random = Random(seed)
    netlist = random_netlist(seed, random.randint(3, 14), seed % 2 * random.randint(1, 3))
    return api.build(netlist, Options(seed=seed, effort="low", bare=bool(seed % 5)))


def random_moves(compiled: Compiled, random: Random) -> Iterator[Move]:
    """Inputs change at any whole slot, which is more than a clocked circuit allows."""
    ports, generation = compiled.ports, compiled.pattern.generation
    switches = [switch.toggle for bits in ports.inputs.values() for switch in bits]
    for _ in range(STOPS):
        yield Move([], -generation % PERIOD + PERIOD)
        generation = random.randint(1, random.choice((1, 3)) * (ports.clock or ports.settle) + 1)
        yield Move([cells for cells in switches if random.getrandbits(1)], generation)


def in_golly(pattern: Pattern, move: Move, folder: Path) -> Pattern:
    cells = symmetric_difference(pattern.cells, *map(as_cells, move.switches))
    path = folder / "step.mc"
    path.write_bytes(encode_pattern(Pattern(cells), ".mc"))
    cells = as_pattern(run_bgolly(path, move.generations, move.generations)).cells
    return Pattern(cells, pattern.generation + move.generations)


def in_python(compiled: Compiled, moves: list[Move]) -> Iterator[Cells]:
    engine = GliderEngine(compiled)
    for switches, generations in moves:
        engine.toggle([cell for cells in switches for cell in cells])
        engine.advance(generations)
        yield engine.pattern().cells


def in_page(compiled: Compiled, moves: list[Move], driver: Any) -> Iterator[Cells]:
    for stop in in_worker(driver, PLAY, [plane_design(compiled), moves]):
        cells = as_cells(stop["cells"] if stop["method"] == "gliders" else [])
        yield cells[np.lexsort(cells.T)]


def compare(compiled: Compiled, seed: int, driver: Any, folder: Path) -> list[str]:
    """The engines that differ from bgolly. The driver must have a page open."""
    random = Random(seed)
    pattern = compiled.pattern
    for move in list(random_moves(compiled, random))[: seed % 3]:
        pattern = in_golly(pattern, move, folder)
    compiled = replace(compiled, pattern=pattern)
    moves, expected = list(random_moves(compiled, random)), []
    for move in moves:
        pattern = in_golly(pattern, move, folder)
        expected.append(pattern.cells)
    found = {"Python": in_python(compiled, moves), "page": in_page(compiled, moves, driver)}
    return [
        name
        for name, stops in found.items()
        if not all(np.array_equal(*pair) for pair in zip(stops, expected, strict=True))
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("patterns", nargs="*", type=Path, help="compiled patterns to try as well")
    parser.add_argument("--count", type=int, default=100, help="how many random designs")
    parser.add_argument("--keep", type=Path, help="a folder that keeps them for the next run")
    options = parser.parse_args()
    verdicts = []
    with browser() as driver, tempfile.TemporaryDirectory() as folder:
        open_page(driver, Pattern(as_cells([])), Path(folder))
        for seed, compiled in enumerate(circuits(options, random_circuit, "random{}.rle")):
            verdicts.append(compare(compiled, seed, driver, Path(folder)))
            verdict = f"DIFFERS in {' and '.join(verdicts[-1])}" if verdicts[-1] else "matches"
            print(f"{compiled.netlist.name}: {verdict}", flush=True)
    print(f"{verdicts.count([])} of {len(verdicts)} match bgolly, in Python and in the page")
    return int(any(verdicts))


if __name__ == "__main__":
    sys.exit(main())
