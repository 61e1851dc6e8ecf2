"""Time a long program on the RISC-V pattern: in `run`, in the page, on the logic and in Verilator.

    python benchmarks/cycles.py riscv.mc [--only run logic verilator page]

Times are CPU seconds, with start-up and loading; the page is timed by the wall clock too. It needs
Linux, verilator, chromium, chromedriver and selenium. The exit code is 1 if a target is missed.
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

from computers import RISCV, Figure, fastest_play, open_page
from glider_sweep import browser

import lifecircuit
from lifecircuit.circuit.storage import load_compiled
from lifecircuit.frontend.export.verilog import to_verilog

ROUNDS = 1 << 20
PROGRAM = [
    0x000000B7 | ROUNDS,  # lui  x1, ROUNDS >> 12
    0x0FC0F193,  # andi x3, x1, 252
    0x4001A203,  # lw   x4, 1024(x3)
    0x00410133,  # add  x2, x2, x4
    0x00114133,  # xor  x2, x2, x1
    0x4021A023,  # sw   x2, 1024(x3)
    0xFFF08093,  # addi x1, x1, -1
    0xFE0094E3,  # bne  x1, x0, back to the andi
    0x100002B7,  # lui  x5, 0x10000
    0x0022A023,  # sw   x2, 0(x5)
    0x00000073,  # ecall
]
HARNESS = """
#include <cstdio>
#include "Vtop.h"
int main() {
    Vtop top;
    long cycles = 0;
    for (top.eval(); !top.halted; cycles++) {
        top.clk = 1; top.eval();
        top.clk = 0; top.eval();
    }
    printf("{\\"cycles\\": %ld, \\"outputs\\": {\\"result\\": %u}}", cycles, top.result);
}
"""


def expected_result() -> int:
    total, table = 0, [0] * 64
    for count in range(ROUNDS, 0, -1):
        total = table[count >> 2 & 63] = (total + table[count >> 2 & 63]) % (1 << 32) ^ count
    return total


def timed(*words: object) -> tuple[dict, float]:
    before = os.times()
    report = json.loads(subprocess.check_output(list(map(str, words))))
    return report, sum(os.times()[2:4]) - sum(before[2:4])


def our_run(pattern: Path, *words: str) -> tuple[dict, float]:
    line = "run", pattern, "--until", "halted=1", "--json", *words
    return timed(sys.executable, "-m", "lifecircuit", *line)


def rate(name: str, report: dict, seconds: float, least: int | None = None) -> Figure:
    assert report["outputs"]["result"] == expected_result(), report
    return Figure(
        f"{name}: of {report['cycles']:,} cycles, a second", report["cycles"] / seconds, least=least
    )


def in_verilator(pattern: Path, folder: Path) -> Figure:
    """Its time to build is left out."""
    (folder / "top.v").write_text(to_verilog(load_compiled(pattern).netlist))
    (folder / "main.cpp").write_text(HARNESS)
    flags = "--cc --exe --build -O3 --x-assign fast --x-initial fast --prefix Vtop -Wno-fatal"
    command = ["verilator", *flags.split(), "-MAKEFLAGS", "OPT_FAST=-O3", "top.v", "main.cpp"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return rate("Verilator, without building", *timed(folder / "obj_dir" / "Vtop"))


def cpu_seconds(process: int) -> float:
    """Of a running process and its descendants."""
    folder = Path("/proc", str(process))
    fields = (folder / "stat").read_text().rpartition(")")[2].split()
    children = (int(n) for path in folder.glob("task/*/children") for n in path.read_text().split())
    return sum(map(int, fields[11:13])) / os.sysconf("SC_CLK_TCK") + sum(map(cpu_seconds, children))


def in_page(pattern: Path) -> Iterator[Figure]:
    with browser() as driver:
        yield open_page(driver, pattern)
        driver.execute_script(
            "window.shown = 0;"
            "new MutationObserver(() => shown++).observe(generation, { childList: true })"
        )
        fastest_play(driver)  # its skips grow, and its code is optimised
        driver.execute_script("shown = 0")
        start, used = time.perf_counter(), cpu_seconds(driver.service.process.pid)
        generations = fastest_play(driver)
        seconds = time.perf_counter() - start
        cores = (cpu_seconds(driver.service.process.pid) - used) / seconds
        frames = driver.execute_script("return shown") / seconds
    cycles = generations / lifecircuit.load(pattern).clock
    yield Figure("The page: cycles a second", cycles, least=250_000)
    yield Figure("The page: cycles a CPU-second of the browser", cycles / cores)
    yield Figure("The page: frames a second", frames, least=2)


def figures(pattern: Path, only: list[str], folder: Path) -> Iterator[Figure]:
    circuit, long = lifecircuit.load(pattern), folder / "long.mc"
    circuit.program(ram=PROGRAM).save(long)
    if "run" in only:
        circuit.program(ram=RISCV / "primes.hex").save(folder / "primes.mc")
        yield Figure("Seconds for `primes.c`", our_run(folder / "primes.mc")[1], most=6)
        yield rate("`run`", *our_run(long), least=500_000)
    if "logic" in only:
        yield rate("`run --logic`", *our_run(long, "--logic"))
    if "verilator" in only:
        yield in_verilator(long, folder)
    if "page" in only:
        yield from in_page(long)


def main() -> int:
    ways = ["run", "logic", "verilator", "page"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pattern", type=Path, help="examples/riscv/riscv.hdl, compiled")
    parser.add_argument("--only", nargs="+", choices=ways, default=ways)
    options, missed = parser.parse_args(), False
    with tempfile.TemporaryDirectory() as folder:
        for figure in figures(options.pattern, options.only, Path(folder)):
            print(figure, flush=True)
            missed |= figure.missed
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
