"""Compile every source in the given files and folders, and tabulate size, speed and effort.

    python benchmarks/circuits.py PATH... [--panel] [--keep FOLDER] [-- COMPILE OPTIONS]
    python benchmarks/circuits.py DESIGN.hdl --tenfold NAME=VALUE

Each design is compiled by `lifecircuit compile --bare --no-verify` in a process of its own.
Delay is the clock period if the circuit has a clock, and otherwise its settling time. `--tenfold`
compiles each design with a constant at that value and at ten times it, and gives the ratios.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from lifecircuit.circuit.storage import load_compiled
from lifecircuit.library.catalogue import parts
from lifecircuit.library.part import Kind

SOURCES = (".hdl", ".bench", ".aig", ".aag", ".blif", ".v", ".sv")
COLUMNS = "Junctions Guns Reflectors Box Area Population Delay Seconds CPU MB"
HAND_MADE = (
    ("Myreen and Carneiro, half adder", "300 x 300", 90_000, 1_320, 1_080),
    ("Loizeau, 8-bit adder", "2,957 x 3,005", 8_885_785, 45_247, None),
    ("Carlini, flip-flop", "600 x 600", 360_000, None, None),
    ("Carlini, counter with display", "7,000 x 11,000", 77_000_000, None, None),
    ("Myreen and Carneiro, one Life cell", "3,150 x 3,150", 9_922_500, None, 35_160),
    ("Loizeau, computer", None, None, 1_342_255, 1_302_960),
)


class Figures(NamedTuple):
    junctions: int
    guns: int
    reflectors: int
    box: str
    area: int
    population: int
    delay: int
    seconds: float
    cpu: float
    mb: int


def row(*values: object) -> str:
    formats = {int: ",", float: ".1f"}
    cells = ("" if v is None else format(v, formats.get(type(v), "")) for v in values)
    return "| " + " | ".join(cells) + " |"


def measure(source: Path, output: Path, options: list[str]) -> Figures | None:
    command = [sys.executable, "-m", "lifecircuit", "compile", source, "-o", output, "--no-verify"]
    start = time.perf_counter()
    process = subprocess.Popen([*command, *options], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        return None
    compiled = load_compiled(output)
    kinds = Counter(parts()[placed.name].kind for placed in compiled.blueprint.parts)
    box, ports = compiled.pattern.box, compiled.ports
    assert box is not None
    return Figures(
        kinds[Kind.JUNCTION],
        kinds[Kind.GUN],
        kinds[Kind.REFLECTOR],
        f"{box.width:,} x {box.height:,}",
        box.area,
        compiled.pattern.population,
        ports.clock or ports.settle,
        seconds,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss >> 10,
    )


def ratios(small: Figures, large: Figures) -> list[str | None]:
    pairs = zip(small, large, strict=True)
    return [f"x {b / a:.1f}" if a and not isinstance(a, str) else None for a, b in pairs]


def two_sizes(text: str) -> list[str]:
    name, value = text.split("=")
    return [f"{name}={factor * int(value)}" for factor in (1, 10)]


def main() -> int:
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--panel", action="store_true", help="leave out --bare")
    parser.add_argument("--keep", type=Path, help="a folder for the patterns")
    parser.add_argument("--tenfold", type=two_sizes, metavar="NAME=VALUE", help="compare two sizes")
    args = parser.parse_args(sys.argv[1:split])
    options = sys.argv[split + 1 :] + ["--bare"] * (not args.panel)
    sources = [
        source
        for path in args.paths
        for source in (sorted(path.iterdir()) if path.is_dir() else [path])
        if source.suffix in SOURCES
    ]
    columns = COLUMNS.split()
    print(row("Design", *columns), row("---", *["---:"] * len(columns)), sep="\n", flush=True)
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        for source in sources:
            results = []
            for size in args.tenfold or [""]:
                name, define = f"{source.name} {size}".strip(), ["-D", size] * bool(size)
                output = (args.keep or Path(scratch)) / f"{name}.rle"
                results.append(measure(source, output, options + define))
                print(row(name, *results[-1] or ["failed"]), flush=True)
            failures += results.count(None)
            if args.tenfold and all(results):
                print(row(None, *ratios(*results)), flush=True)
    for name, *figures in () if args.tenfold else HAND_MADE:
        print(row(f"*{name}*", *[None] * 3, *figures, *[None] * 3))
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
