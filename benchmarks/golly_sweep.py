"""Run Golly's own pattern collection through lifecircuit and bgolly, and compare every cell.

    python benchmarks/golly_sweep.py [PATTERNS_FOLDER] [-g 1000]

Each file must match, or be refused with a stated cause. The exit code is 1 if one differs.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from lifecircuit import api
from lifecircuit.circuit.model import Compiled
from lifecircuit.circuit.storage import load_compiled, load_pattern_or_tree
from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.engines import create_engine, snapshot
from lifecircuit.life.formats import as_pattern
from lifecircuit.life.pattern import Pattern
from lifecircuit.life.quadtree import Quadtree

DEBIAN_PATTERNS = Path("/usr/share/golly/Patterns")
SUFFIXES = (".rle", ".mc", ".lif", ".rle.gz", ".mc.gz")
LARGEST_LISTED = 1_000_000  # more cells than this are compared as trees, and only in HashLife


def pattern_files(folder: Path) -> list[Path]:
    found = (path for part in ("Life", "HashLife") for path in (folder / part).rglob("*"))
    return sorted(path for path in found if path.name.endswith(SUFFIXES))


def run_bgolly(path: Path, generation: int, step: int = 1) -> Pattern | Quadtree:
    """Only macrocell output keeps the position."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out.mc")
        command = ["bgolly", "-q", "-q", "-m", str(generation), "-i", str(step), "-o", str(out)]
        if subprocess.run([*command, "-a", "HashLife", path], capture_output=True).returncode:
            loader = ["-a", "RuleLoader", "-s", f"{DEBIAN_PATTERNS.parent}/Rules/"]  # LifeHistory
            subprocess.run([*command, *loader, path], check=True, capture_output=True)
        return load_pattern_or_tree(out)


def same_cells(ours: Pattern | Quadtree, theirs: Pattern | Quadtree) -> bool:
    if not (isinstance(ours, Quadtree) and isinstance(theirs, Quadtree)):
        return np.array_equal(as_pattern(ours).cells, as_pattern(theirs).cells)
    # Number the squares of both trees alike, by their contents, from the leaves up.
    numbers: dict[object, int] = {}
    roots = []
    for tree, other in ((ours, theirs), (theirs, ours)):
        while tree.level < other.level:
            tree = tree.padded()
        names = [numbers.setdefault(bits, len(numbers)) for bits in tree.leaves.tolist()]
        for table in tree.branches:
            rows = np.array(names)[table].tolist()
            names = [numbers.setdefault(tuple(row), len(numbers)) for row in rows]
        roots.append(names[-1])
    return roots[0] == roots[1]


def check(path: Path, generations: int) -> dict[str, str]:
    """Each engine's verdict: `matches`, `DIFFERS` or `refused: ...`."""
    try:
        start = load_pattern_or_tree(path)
    except LifeCircuitError as error:
        return {"reader": f"refused: {error.message}"}
    expected = run_bgolly(path, start.generation + generations)
    names = ["bitparallel"] * (start.population <= LARGEST_LISTED)
    names += ["hashlife"] * (getattr(start, "torus", None) is None)
    verdicts = {}
    for name in names:
        try:
            engine = create_engine(start, name)
            engine.advance(generations)
            same = engine.generation == expected.generation and same_cells(
                snapshot(engine), expected
            )
            verdicts[name] = "matches" if same else "DIFFERS"
        except LifeCircuitError as error:
            verdicts[name] = f"refused: {error.message}"
    return verdicts


def circuits(
    options: argparse.Namespace, make: Callable[[int], Compiled], file_name: str
) -> Iterator[Compiled]:
    """The patterns that were named, then random ones, which `--keep` saves for the next run."""
    yield from map(load_compiled, options.patterns)
    for seed in range(options.count):
        path = options.keep and options.keep / file_name.format(seed)
        compiled = load_compiled(path) if path and path.exists() else make(seed)
        if path and not path.exists():
            api.save(compiled, path)
        yield compiled


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, default=DEBIAN_PATTERNS)
    parser.add_argument("-g", "--generations", type=int, default=1000)
    options = parser.parse_args()
    paths = pattern_files(options.folder)
    if not paths:
        parser.error(f"there are no patterns under {options.folder}")
    totals: Counter[tuple[str, str]] = Counter()
    for path in paths:
        for name, verdict in check(path, options.generations).items():
            totals[name, verdict.partition(":")[0]] += 1
            if verdict != "matches":
                print(f"{path.relative_to(options.folder)}: {name} {verdict}", flush=True)
    print(f"{len(paths)} files")
    for (name, verdict), count in sorted(totals.items()):
        print(f"{name} {verdict}: {count}")
    return int(any(verdict == "DIFFERS" for _, verdict in totals))


if __name__ == "__main__":
    sys.exit(main())
