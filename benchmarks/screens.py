"""Compile and prove screens alone, and print their sizes.

python benchmarks/screens.py 64x32 128x64 --width 32
"""

from __future__ import annotations

import argparse
import time

from lifecircuit import api
from lifecircuit.frontend.load import parse_design
from lifecircuit.layout.screen.macro import screen_macro
from lifecircuit.layout.sides import box_of
from lifecircuit.library.feed import ScreenShape
from lifecircuit.options import Options
from lifecircuit.prove.prover import prove

EASEL = """module easel(write, address[log2({words})], bits[{width}]) -> (busy) {{
    mem picture[{words}][{width}] = [i * i % 256 for i in 0..{words}];
    if (write) picture[address] <= bits;
    busy = write;
    show picture as screen({columns});
}}"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sizes", nargs="+", metavar="COLUMNSxROWS")
    parser.add_argument("--width", type=int, default=32, help="the bits of a word")
    options, failed = parser.parse_args(), False
    for size in options.sizes:
        columns, rows = map(int, size.split("x"))
        source = EASEL.format(
            words=columns * rows // options.width, width=options.width, columns=columns
        )
        start = time.process_time()
        machine = api.build_machine(parse_design(source).netlist, Options(effort="low"))
        verdict = prove(machine)
        macro = screen_macro(ScreenShape(columns, rows, options.width))
        box = box_of([*macro.pins, *macro.members])
        print(
            f"{size}: {box.width:,} x {box.height:,}, {box.area // (columns * rows):,} cells a "
            f"pixel, clock {machine.compiled.ports.clock:,}, {verdict.status}, "
            f"{time.process_time() - start:.0f} s",
            flush=True,
        )
        failed |= not verdict
    return int(failed)


if __name__ == "__main__":
    raise SystemExit(main())
