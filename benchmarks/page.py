"""How long Chromium takes to open the page of a very large circuit, and how much memory.

    python benchmarks/page.py COMPILED.rle [--copies 17]

The circuit is copies of one without inputs, side by side. It needs selenium, chromium and Linux.
"""

from __future__ import annotations

import argparse
import math
import os
import re
import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from selenium import webdriver

from lifecircuit.circuit.model import Compiled, Owner
from lifecircuit.circuit.storage import load_compiled
from lifecircuit.life.pattern import Pattern
from lifecircuit.present.owners import owners_of
from lifecircuit.present.page import page_html

LEAST_AREA = 150_000_000
GAP = 100


def tiled(one: Compiled, copies: int) -> Compiled:
    box, columns = one.pattern.box, math.ceil(math.sqrt(copies))
    rows = -(-copies // columns)
    spread = max(math.sqrt(LEAST_AREA / (columns * rows * box.width * box.height)), 1)
    across, down = (2 * round(side * spread / 2) + GAP for side in (box.width, box.height))
    cells, parts, lanes, owners = [], [], [], owners_of(one)
    for copy in range(copies):
        x, y = copy % columns * across, copy // columns * down
        cells.append(one.pattern.cells + np.array([x, y]))
        for part, owner in zip(one.blueprint.parts, owners, strict=True):
            name = f"copy{copy}.{owner.name}" if owner else f"copy{copy}"
            own = Owner(owner.kind if owner else "instance", name)
            parts.append(replace(part, x=part.x + x, y=part.y + y, owner=own, span=None))
        lanes += [
            replace(lane, start=lane.start.transformed(0, x, y)) for lane in one.blueprint.lanes
        ]
    blueprint = replace(one.blueprint, parts=tuple(parts), lanes=tuple(lanes))
    return replace(one, pattern=Pattern(np.concatenate(cells)), blueprint=blueprint)


def usage(process: int) -> np.ndarray:
    """CPU seconds and bytes of a process and its descendants. Shared pages count once."""
    folder = Path("/proc", str(process))
    ticks = folder.joinpath("stat").read_text().rpartition(")")[2].split()[11:13]
    kibibytes = re.search(r"Pss: +(\d+)", folder.joinpath("smaps_rollup").read_text())[1]
    own = np.array([sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), int(kibibytes) * 1024])
    children = " ".join(path.read_text() for path in folder.glob("task/*/children")).split()
    return own + sum(usage(int(child)) for child in children)


def measure(page: Path, picture: Path | None) -> None:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless=new", "no-sandbox", "disable-dev-shm-usage", "window-size=1280,900"):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        time.sleep(5)  # until the browser has started
        steps = {
            "open": lambda: driver.get(page.as_uri()),
            "one clock cycle": lambda: driver.find_element("id", "tick").click(),
        }
        for name, step in steps.items():
            before, start = usage(driver.service.process.pid), time.monotonic()
            step()
            while driver.execute_script("return document.body.ariaBusy") != "false":
                time.sleep(0.1)
            seconds, (cpu, memory) = time.monotonic() - start, usage(driver.service.process.pid)
            print(
                f"{name}: {seconds:.1f} s, {cpu - before[0]:.1f} s of CPU; "
                f"the whole browser holds {memory / 1e6:,.0f} MB"
            )
        if picture:
            driver.save_screenshot(picture)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pattern", type=Path)
    parser.add_argument("--copies", type=int, default=17)
    parser.add_argument("--picture", type=Path, help="keep a screenshot here")
    options = parser.parse_args()
    circuit = tiled(load_compiled(options.pattern), options.copies)
    box, start = circuit.pattern.box, time.process_time()
    print(f"{box.width * box.height:,} cells of area, {circuit.pattern.population:,} alive")
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page.html")
        page.write_text(page_html(circuit, "copies"), encoding="utf-8")
        print(f"write: {time.process_time() - start:.1f} s of CPU, {page.stat().st_size:,} bytes")
        measure(page, options.picture)


if __name__ == "__main__":
    main()
