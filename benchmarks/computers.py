"""Compile the RISC-V computer and the falling-blocks game, run them, and time it all.

    python benchmarks/computers.py [riscv] [blocks] [--patterns FOLDER] [--golly] [--suite FOLDER]

A pattern that is already in FOLDER is not compiled again. Times are by the wall clock, and those of
commands include start-up and loading. It needs Linux, chromium, chromedriver and selenium. The exit
code is 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from glider_sweep import browser

import lifecircuit

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
RISCV = EXAMPLES / "riscv"
RESULTS = {"square": 9, "fibonacci": 55, "factorial": 479001600, "primes": 25}
EXECUTE = 1  # the phase that each instruction passes once
CYCLES_OF_MOVE = 5  # one to choose it, and one for each row of the piece
PLAY_SECONDS = 10
GOLLY_STEP = 1 << 15  # generations; HashLife is quick only in steps that are powers of 2
# Sweeps the first piece from wall to wall at 6 taps a second, resting at each end. Returns the
# columns that the page showed it to move, the seconds that they took, and the frames a second.
SWEEPS = ("ArrowLeft", 3), ("ArrowRight", 7), ("ArrowLeft", 7), ("ArrowRight", 7)
SWEEP = """
const field = document.querySelector('#registers output[aria-label="x"]');
const now = () => performance.now() / 1000;
const sleepUntil = (time) => new Promise((resolve) => setTimeout(resolve, 1000 * (time - now())));
const send = (type, key) =>
  document.body.dispatchEvent(new KeyboardEvent(type, {key, bubbles: true}));
let [shown, moves, seconds, changed, frames] = [field.value, 0, 0, 0, 0];
new MutationObserver(() => {
  if (field.value !== shown) changed = now();
  moves += Math.abs(field.value - shown);
  shown = field.value;
}).observe(field, { childList: true });
new MutationObserver(() => frames++).observe(generation, { childList: true });
const begun = now();
for (const [key, taps] of arguments[0]) {
  const start = now();
  for (let tap = 0; tap < taps; tap++) {
    await sleepUntil(start + tap / 6);
    send("keydown", key);
    await sleepUntil(start + (tap + 0.5) / 6);
    send("keyup", key);
  }
  await sleepUntil(now() + 1);
  seconds += changed - start;
}
return [moves, seconds, frames / (now() - begun)];
"""


class Figure(NamedTuple):
    name: str
    value: float
    most: float | None = None
    least: float | None = None

    @property
    def missed(self) -> bool:
        return self.value > (self.most or self.value) or self.value < (self.least or 0)

    def __str__(self) -> str:
        value = (
            f"{self.value:,.1f}" if self.value < 100 and self.value % 1 else f"{self.value:,.0f}"
        )
        target = f"at most {self.most:,}" if self.most else ""
        target = f"at least {self.least:,}" if self.least else target
        return f"| {self.name} | {value} | {target}{', missed' * self.missed} |"


class Finished(NamedTuple):
    report: dict[str, Any]
    seconds: float
    megabytes: int


def command(*words: object) -> Finished:
    start = time.perf_counter()
    line = [sys.executable, "-m", "lifecircuit", *map(str, words), "--json"]
    with subprocess.Popen(line, stdout=subprocess.PIPE) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"`{' '.join(line[2:])}` failed: {printed.decode()}")
    return Finished(json.loads(printed), time.perf_counter() - start, usage.ru_maxrss >> 10)


def compile_and_prove(source: Path, pattern: Path, most_area: int) -> Iterator[Figure]:
    if not pattern.exists():
        done = command("compile", source, "-o", pattern)
        assert done.report["proof"]["status"] == "proved", done.report["proof"]
        yield Figure("Seconds to compile and prove", done.seconds, most=600)
        yield Figure("Peak memory, MB", done.megabytes, most=4000)
    circuit = lifecircuit.load(pattern)
    yield Figure("Area", circuit.box.area, most=most_area)
    yield Figure("Live cells", circuit.population, most=1_300_000)
    yield Figure("Generations a clock cycle", circuit.clock)


def count_on_logic(image: Path) -> tuple[int, int]:
    """The instructions and the clock cycles until a program halts."""
    bench = lifecircuit.logic_bench(RISCV / "riscv.hdl", defines={"PROGRAM": str(image)})
    instructions = 0
    while not bench.get("halted"):
        instructions += bench.get("phase") == EXECUTE
        bench.tick()
    return instructions, bench.cycle


def open_page(driver: Any, pattern: Path) -> Figure:
    page = pattern.with_suffix(".html")
    lifecircuit.load(pattern).save(page)
    start = time.perf_counter()
    driver.get(page.resolve().as_uri())
    while driver.execute_script("return document.body.ariaBusy") != "false":
        time.sleep(0.05)
    return Figure("Seconds to open the page", time.perf_counter() - start)


def fastest_play(driver: Any) -> float:
    """Generations a second, with the slider at its end."""

    def generation() -> int:
        return int(driver.execute_script("return generation.textContent").replace(",", ""))

    driver.execute_script(
        "speed.value = speed.max; speed.oninput(); if (play.ariaPressed !== 'true') play.click()"
    )
    before, start = generation(), time.perf_counter()
    time.sleep(PLAY_SECONDS)
    return (generation() - before) / (time.perf_counter() - start)


def in_golly(pattern: Path, generations: int, scratch: Path) -> Figure:
    """Runs `square` to its end, and reads the result from the cells that bgolly leaves."""
    out, start = scratch / "golly.mc", time.perf_counter()
    flags = ["-q", "-q", "-a", "HashLife", "-M", "8000", "-m", generations, "-i", GOLLY_STEP]
    subprocess.run(
        ["bgolly", *map(str, flags), "-o", out, pattern], check=True, capture_output=True
    )
    seconds = time.perf_counter() - start
    outputs = command("read", out, "--ports", pattern).report["outputs"]
    assert (outputs["halted"], outputs["result"]) == (1, RESULTS["square"]), outputs
    return Figure("Seconds for `square` in bgolly", seconds)


def riscv(pattern: Path, scratch: Path, options: argparse.Namespace) -> Iterator[Figure]:
    yield from compile_and_prove(RISCV / "riscv.hdl", pattern, 32_000_000)
    circuit = lifecircuit.load(pattern)
    for name, result in RESULTS.items():
        image, programmed = RISCV / f"{name}.hex", scratch / f"{name}.mc"
        loading = command("program", pattern, f"ram={image}", "-o", programmed)
        run = command("run", programmed, "--until", "halted=1")
        instructions, cycles = count_on_logic(image)
        assert (run.report["outputs"]["result"], run.report["cycles"]) == (result, cycles)
        each = circuit.clock * cycles / instructions
        label = f"`{name}`, {instructions:,} instructions"
        yield Figure(f"{label}: generations each", each, most=175_000 if name == "primes" else None)
        yield Figure(f"{label}: seconds in `run`", run.seconds)
        if name == "square" and options.golly:
            yield in_golly(programmed, circuit.clock * (cycles + 1), scratch)
    yield Figure("Seconds for `program`", loading.seconds)
    with browser() as driver:
        yield open_page(driver, programmed)
    if options.suite:
        tests = sorted(options.suite.glob("*.elf"))
        runs = (circuit.program(ram=test).run(until={"halted": 1}) for test in tests)
        passed = sum(not run.missed and run.outputs["result"] == 1 for run in runs)
        yield Figure("Tests passed on the pattern", passed, least=len(tests))


def blocks(pattern: Path, _scratch: Path, _options: argparse.Namespace) -> Iterator[Figure]:
    yield from compile_and_prove(EXAMPLES / "blocks" / "blocks.hdl", pattern, 15_000_000)
    each = CYCLES_OF_MOVE * lifecircuit.load(pattern).clock
    yield Figure("Generations a move", each, most=200_000)
    with browser() as driver:
        yield open_page(driver, pattern)
        moves, seconds, frames = driver.execute_script(SWEEP, SWEEPS)
        taps = sum(count for _, count in SWEEPS)
        yield Figure("Taps of the arrow keys that moved the piece", moves, least=taps)
        yield Figure("Moves a second, from first tap to last move", moves / seconds, least=5)
        yield Figure("Frames a second then", frames)
        yield Figure("Moves a second with the slider at its end", fastest_play(driver) / each)


def main() -> int:
    jobs = {"riscv": riscv, "blocks": blocks}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help="riscv or blocks; default: both")
    parser.add_argument("--patterns", type=Path, metavar="FOLDER", help="where NAME.mc is kept")
    parser.add_argument("--golly", action="store_true", help="also run square.c in bgolly")
    parser.add_argument(
        "--suite", type=Path, metavar="FOLDER", help="RISC-V .elf tests, whose result must be 1"
    )
    options = parser.parse_args()
    if unknown := set(options.names) - set(jobs):
        parser.error(f"there is no design called {min(unknown)}")
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name in options.names or jobs:
            print(f"\n| {name} | Measured | Target |\n| --- | ---: | --- |")
            for figure in jobs[name](
                (options.patterns or scratch) / f"{name}.mc", scratch, options
            ):
                print(figure, flush=True)
                missed |= figure.missed
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
