"""Time the engines beside bgolly, in CPU seconds.

    python benchmarks/engines.py [JOB...] [--settling c432.rle] [--clocked s298.rle]

The options take compiled patterns, or sources to compile first. Start-up, compiling kernels and
loading are left out on both sides and shown apart: bgolly's share is that of a run of 0
generations. python-lifelib is timed too if it is installed. Every run must end with the same
population.

The job `page` is timed by the wall clock, and needs chromium, chromedriver and selenium.
"""

from __future__ import annotations

import argparse
import importlib.util
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from glider_sweep import browser, open_page
from golly_sweep import DEBIAN_PATTERNS

from lifecircuit.circuit.model import Compiled
from lifecircuit.circuit.storage import load_compiled
from lifecircuit.engines import Engine, create_engine
from lifecircuit.life.formats import encode_pattern, read_pattern
from lifecircuit.life.pattern import Pattern, symmetric_difference
from lifecircuit.machine.gliders.engine import GliderEngine
from lifecircuit.machine.ports import switch_cells
from lifecircuit.resources import data_directory

TURING_MACHINE = DEBIAN_PATTERNS / "Life/Signal-Circuitry/Turing-Machine-3-state.rle"
TWIN_PRIMES = DEBIAN_PATTERNS / "Life/Miscellaneous/twinprimes.rle"
COMPUTER = Path(__file__).parents[1] / "examples" / "computer.hdl"
INSTRUCTIONS = 1000
PAGE_SECONDS = 30  # a page that is slower is timed on the instructions that it has done by then
SOUP_SIDE = 2048
CYCLES = 100
MEMORY_MIB = 800  # with the interpreter and numba, this keeps a process within 1 GB
GUN_PERIOD, GLIDER_CELLS = 30, 5


@dataclass(frozen=True)
class Timing:
    name: str
    loading: float
    running: float
    population: int | None


def timed(name: str, load: Callable, run: Callable, population: Callable) -> Timing:
    start = time.process_time()
    loaded = load()
    middle = time.process_time()
    result = run(loaded)
    end = time.process_time()
    return Timing(name, middle - start, end - middle, population(loaded, result))


def time_engine(name: str, pattern: Pattern, generations: int) -> Timing:
    return timed(
        name,
        lambda: create_engine(pattern, name, MEMORY_MIB << 20),
        lambda engine: engine.advance(generations),
        lambda engine, _: engine.population,
    )


def time_bgolly(algorithm: str, pattern: Pattern, generations: int) -> Timing:
    def run(path: Path, steps: int) -> tuple[float, str]:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        # One step of the whole distance is the fastest way to ask; -q -q would hide the result.
        command = ["bgolly", "-a", algorithm, "-M", str(MEMORY_MIB), "-m", str(steps)]
        command += ["-i", str(steps)] if steps else []
        output = subprocess.run([*command, path], check=True, capture_output=True, text=True).stdout
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pattern.rle")
        path.write_bytes(encode_pattern(Pattern(pattern.cells), ".rle"))
        (loading, _), (total, output) = run(path, 0), run(path, generations)
    population = int(re.findall(r": ([\d,]+)$", output, re.MULTILINE)[-1].replace(",", ""))
    return Timing(f"bgolly {algorithm}", loading, total - loading, population)


def time_lifelib(pattern: Pattern, generations: int) -> list[Timing]:
    if importlib.util.find_spec("lifelib") is None:
        print("python-lifelib is not installed")
        return []
    import lifelib

    tree = lifelib.load_rules("b3s23").lifetree(n_layers=1, memory=MEMORY_MIB)
    body = encode_pattern(Pattern(pattern.cells), ".rle").decode().split("\n", 2)[2]
    timing = timed(
        "python-lifelib",
        lambda: tree.pattern(body),
        lambda loaded: loaded[generations],
        lambda _, result: result.population,
    )
    return [timing]


@numba.njit
def per_cell_loop(grid: np.ndarray, generations: int) -> np.ndarray:
    """The textbook loop. It covers only the soup's square, so it does less than the others."""
    following = np.zeros_like(grid)
    for _ in range(generations):
        for y in range(1, grid.shape[0] - 1):
            for x in range(1, grid.shape[1] - 1):
                count = -grid[y, x]
                for dy in range(-1, 2):
                    for dx in range(-1, 2):
                        count += grid[y + dy, x + dx]
                following[y, x] = count == 3 or (count == 2 and grid[y, x] == 1)
        grid, following = following, grid
    return grid


def report(title: str, ours: Timing, *others: Timing) -> None:
    print(f"\n{title}\n  {'':24}{'loading':>9}{'running':>10}{'ratio':>8}")
    for timing in (ours, *others):
        ratio = timing.running / ours.running
        print(f"  {timing.name:24}{timing.loading:9.3f}{timing.running:10.3f}{ratio:8.1f}")
        if timing.population not in (None, ours.population):
            sys.exit(f"the populations differ: {ours.population} and {timing.population}")


def soup() -> None:
    grid = np.random.default_rng(0).integers(0, 2, (SOUP_SIDE, SOUP_SIDE), dtype=np.int8)
    pattern = Pattern(np.argwhere(grid.T))
    per_cell_loop(np.zeros((3, 3), dtype=np.int8), 1)
    report(
        f"{SOUP_SIDE} x {SOUP_SIDE} soup, 1,000 generations",
        time_engine("bitparallel", pattern, 1000),
        time_bgolly("QuickLife", pattern, 1000),
        timed(
            "per-cell loop",
            lambda: np.pad(grid, 1),
            lambda g: per_cell_loop(g, 1000),
            lambda *_: None,
        ),
    )


def turing_machine() -> None:
    pattern = read_pattern(TURING_MACHINE)
    report(
        f"{TURING_MACHINE.name}, 20,000 generations",
        time_engine("bitparallel", pattern, 20_000),
        time_bgolly("QuickLife", pattern, 20_000),
    )


def gosper_gun() -> None:
    gun = read_pattern(data_directory("library_patterns") / "zoo" / "gosper-gun.rle")
    periods, rest = divmod(2**64, GUN_PERIOD)
    expected = time_engine("reference", gun, rest + GUN_PERIOD).population
    timing = time_engine("hashlife", gun, 2**64)
    report(f"Gosper gun, 2^64 generations: population {timing.population}", timing)
    if timing.population != expected + GLIDER_CELLS * (periods - 1):
        sys.exit("the population is wrong")


def twin_primes() -> None:
    pattern = read_pattern(TWIN_PRIMES)
    for power in (20, 22):
        report(
            f"{TWIN_PRIMES.name}, 2^{power} generations, in {MEMORY_MIB} MiB",
            time_engine("hashlife", pattern, 1 << power),
            time_bgolly("HashLife", pattern, 1 << power),
        )


def computer(compiled: Compiled) -> None:
    """Each engine stops after every instruction, as `run --until` does, and then in one leap."""
    clock = compiled.ports.clock or compiled.ports.settle
    GliderEngine(replace(compiled)).advance(clock)  # loads the kernels and the parts' looks
    for stops in (INSTRUCTIONS, 1):

        def run(engine: Engine, stops: int = stops) -> None:
            for _ in range(stops):
                engine.advance(clock * INSTRUCTIONS // stops)

        loaders = {
            "gliders": lambda: GliderEngine(replace(compiled)),
            "hashlife": lambda: create_engine(compiled.pattern, "hashlife", MEMORY_MIB << 20),
        }
        report(
            f"{compiled.netlist.name}, {INSTRUCTIONS:,} instructions in {stops:,} steps",
            *(timed(name, load, run, lambda e, _: e.population) for name, load in loaders.items()),
        )


def play(driver: Any, clock: int) -> tuple[float, float]:
    """The seconds until an open page is ready, and its instructions a second at full speed."""
    return driver.execute_script(
        """
        const [clock, instructions, seconds] = arguments;
        const byId = (id) => document.getElementById(id);
        const done = () => Number(byId("generation").textContent.replaceAll(",", "")) / clock;
        const until = async (test) => {
          while (!test()) await new Promise((resolve) => setTimeout(resolve, 5));
          return performance.now() / 1000;
        };
        const ready = await until(() => document.body.ariaBusy === "false");
        byId("speed").value = byId("speed").max;
        byId("speed").dispatchEvent(new Event("input"));
        byId("play").click();
        const end = await until(
          () => done() >= instructions || performance.now() / 1000 > ready + seconds,
        );
        return [ready, done() / (end - ready)];
        """,
        clock,
        INSTRUCTIONS,
        PAGE_SECONDS,
    )


def page(compiled: Compiled) -> None:
    clock = compiled.ports.clock or compiled.ports.settle
    print(f"\n{compiled.netlist.name} in the page\n{'opening':>35}{'a second':>14}")
    with browser() as driver, tempfile.TemporaryDirectory() as folder:
        open_page(driver, compiled, Path(folder))
        opening, rate = play(driver, clock)
    print(f"{opening:35.3f}{rate:14,.0f}")


def with_random_inputs(compiled: Compiled) -> Pattern:
    """A circuit is compiled already settled, so give it something to do."""
    ports, random = compiled.ports, np.random.default_rng(0)
    values = {
        name: sum(int(bit) << i for i, bit in enumerate(random.integers(0, 2, len(switches))))
        for name, switches in ports.inputs.items()
    }
    flips = switch_cells(ports, ports.values, values)
    return replace(compiled.pattern, cells=symmetric_difference(compiled.pattern.cells, flips))


def settling(compiled: Compiled) -> None:
    pattern, generations = with_random_inputs(compiled), compiled.ports.settle
    report(
        f"{compiled.netlist.name}, random inputs, until it settles ({generations:,} generations)",
        time_engine("bitparallel", pattern, generations),
        time_bgolly("QuickLife", pattern, generations),
        time_engine("hashlife", pattern, generations),
        time_bgolly("HashLife", pattern, generations),
    )


def clocked(compiled: Compiled) -> None:
    if compiled.ports.clock is None:
        sys.exit(f"{compiled.netlist.name} has no clock")
    # bgolly cannot change cells during a run, so the inputs stay as they are first set.
    pattern, generations = with_random_inputs(compiled), CYCLES * compiled.ports.clock
    ours = time_engine("hashlife", pattern, generations)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    report(
        f"{compiled.netlist.name}, random inputs, {CYCLES} cycles ({generations:,} generations)",
        ours,
        time_bgolly("HashLife", pattern, generations),
        *time_lifelib(pattern, generations),
        time_engine("bitparallel", pattern, generations),
    )
    print(f"  peak memory of this process after its HashLife run: {peak} MiB")


@cache
def load_circuit(path: Path) -> Compiled:
    if path.suffix in (".rle", ".mc", ".gz"):
        return load_compiled(path)
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "circuit.rle")
        command = [sys.executable, "-m", "lifecircuit", "compile", path, "-o", out, "--no-verify"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return load_compiled(out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--settling", type=Path, help="a combinational circuit, such as c432")
    parser.add_argument("--clocked", type=Path, help="a sequential circuit, such as s298")
    parser.add_argument("--computer", type=Path, default=COMPUTER, help="for `computer` and `page`")
    jobs = {
        "soup": soup,
        "turing-machine": turing_machine,
        "gosper-gun": gosper_gun,
        "twin-primes": twin_primes,
        "computer": lambda: computer(load_circuit(options.computer)),
        "page": lambda: page(load_circuit(options.computer)),
    }
    parser.add_argument("jobs", nargs="*", help=f"some of {', '.join(jobs)}; default: all")
    options = parser.parse_args()
    if unknown := set(options.jobs) - set(jobs):
        parser.error(f"there is no job called {min(unknown)}")

    start = time.process_time()
    for name in ("bitparallel", "hashlife"):  # large enough to make the tables grow
        time_engine(
            name, Pattern(np.argwhere(np.random.default_rng(0).random((400, 400)) < 0.5)), 500
        )
    print(f"CPU seconds. Loading or compiling the kernels took {time.process_time() - start:.1f}.")
    if options.clocked:  # first, so that the peak memory is its own
        clocked(load_circuit(options.clocked))
    if options.settling:
        settling(load_circuit(options.settling))
    for name in options.jobs or jobs:
        jobs[name]()


if __name__ == "__main__":
    main()
