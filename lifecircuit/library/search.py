"""Search for forks: glider collisions that still lifes turn into a new glider.

Run `python -m lifecircuit.library.search DIRECTORY`. Catalysts are added one at a time, each
where the reaction first touches it and where neither glider alone would.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import click
import numpy as np

from lifecircuit.library import search_kernel as kernel
from lifecircuit.library.board import free_gliders, grow, pack, step, unpack
from lifecircuit.library.catalogue import parts
from lifecircuit.library.contract import ContractError, derive
from lifecircuit.library.part import Kind, Part
from lifecircuit.library.store import canonical, write_part
from lifecircuit.life.gliders import SAFE_CROSSING, SYMMETRIES, Glider, transform_cells
from lifecircuit.life.pattern import Cells, as_cells

CATALYSTS = {
    "eater": "oo.. o.o. ..o. ..oo",
    "block": "oo oo",
    "tub": ".o. o.o .o.",
    "boat": "oo. o.o .o.",
    "beehive": ".oo. o..o .oo.",
    "loaf": ".oo. o..o .o.o ..o.",
    "snake": "oo.o o.oo",
    "eater2": "oo.o... oo.ooo. ......o oo.ooo. .o.o... .o.o... ..o....",
    "eater5": ".......oo ...o...oo ..o.o.... .o.o..... .o....... oo.......",
}
_CENTRE = kernel.SIDE // 2
_FIRST_ARRIVAL = 8  # the generation at which the earlier glider reaches the intersection
_FLIGHT = 110  # generations between the edge of the board and its centre
_TURN_AFTER = range(40)  # units from where a new glider would be at generation 0
_CREDIT = "Found by lifecircuit.library.search"


@dataclass(frozen=True, slots=True)
class _Shapes:
    """Every orientation of the catalysts, in the forms that the kernel takes."""

    cells: tuple[Cells, ...]
    rows: kernel.Rows
    halos: kernel.Rows
    contacts: kernel.Numbers


@dataclass(frozen=True, slots=True)
class CatalystSearch:
    catalysts: Sequence[str]
    depth: int  # the most catalysts in one part
    reach: int  # how far from the meeting they may stand, in cells
    needs_a: bool = False  # look for splitters, whose catalysts may block b's onward lane


def collisions(ordered: bool = False) -> Iterator[tuple[str, tuple[Glider, Glider]]]:
    """Each meeting at right angles, named by b's lateness and its flight to a's left or right.

    If `ordered`, also those in which b is early; their names start with "e".
    """
    for late in range(1 - SAFE_CROSSING if ordered else 0, SAFE_CROSSING):
        for side, heading in (("l", 1), ("r", 3)):
            a = Glider(0, 0, 0, _FIRST_ARRIVAL + max(0, -late))
            yield f"{late}{side}".replace("-", "e"), (a, Glider(heading, 0, 0, a.time + late))


def _rows(cells: Cells, height: int = kernel.SIDE) -> kernel.Rows:
    rows = np.zeros(height, np.uint64)
    np.bitwise_or.at(rows, cells[:, 1], np.uint64(1) << cells[:, 0].astype(np.uint64))
    return rows


def _shapes(names: Sequence[str]) -> _Shapes:
    distinct: dict[int, None] = {}
    for name in names:
        cells = np.argwhere(np.array([list(row) for row in CATALYSTS[name].split()]) == "o")
        for symmetry in range(len(SYMMETRIES)):
            turned = transform_cells(cells, symmetry)
            distinct[pack(turned - turned.min(axis=0) + 1)] = None
    shapes = tuple(unpack(board) for board in distinct)
    halos = [unpack(grow(board)) for board in distinct]
    contacts = []
    for index, (cells, halo) in enumerate(zip(shapes, halos, strict=True)):
        for cell in halo:
            distance = np.abs(cells - cell).max(axis=1)
            kind = min((distance == 1).sum(), 3) - 1 if distance.all() else 3
            contacts.append((index, *cell, kind))
    return _Shapes(
        shapes,
        np.array([_rows(cells, kernel.CATALYST_SIDE) for cells in shapes]),
        np.array([_rows(cells, kernel.CATALYST_SIDE) for cells in halos]),
        np.array(contacts, np.int64),
    )


def _barred(inputs: Sequence[Glider], shapes: _Shapes, search: CatalystSearch) -> kernel.Rows:
    """The places that a lone glider would touch, or that lie too far out."""
    low, high = _CENTRE - search.reach - 2, _CENTRE + search.reach - 2
    barred = np.full((len(shapes.cells), kernel.SIDE), ~np.uint64(0))
    barred[:, low:high] = ~np.uint64((1 << high) - (1 << low))
    for glider in inputs:
        stopped = search.needs_a and glider is inputs[1]
        for age in range(-_FLIGHT, -glider.time if stopped else _FLIGHT):
            board = _rows(glider.cells(glider.time + age) + _CENTRE)
            kernel.mark_touching(board, shapes.contacts, barred)
    return barred


def catalyse(inputs: Sequence[Glider], search: CatalystSearch) -> Iterator[tuple[Cells, int]]:
    """Sets of catalysts that seem to leave only gliders, with a generation at which they do."""
    shapes = _shapes(search.catalysts)
    barred = _barred(inputs, shapes, search)
    board = _rows(np.concatenate([glider.cells() for glider in inputs]) + _CENTRE)
    pending = [(as_cells([]), 0, search.depth)]
    while pending:
        cells, after, room = pending.pop()
        for shape, x, y, contact, clean in kernel.extensions(
            board, _rows(cells), after, barred, shapes.rows, shapes.halos, shapes.contacts
        ):
            if clean or room > 1:
                more = np.concatenate([cells, shapes.cells[shape] + (x, y)])
                if clean:
                    yield more - _CENTRE, clean
                else:
                    pending.append((more, contact, room - 1))


def cost(part: Part) -> tuple[int, int]:
    return grow(pack(part.footprint)).bit_count(), len(part.cells)


def _with_reflector(cells: Cells, glider: Glider) -> Iterator[Cells]:
    """Add a reflector on a new glider's lane, to lead it away from a lane that is too near."""
    reflectors = [part for part in parts().values() if part.kind is Kind.REFLECTOR]
    for reflector, symmetry, distance in product(reflectors, range(len(SYMMETRIES)), _TURN_AFTER):
        port, corner = reflector.inputs[0].transformed(symmetry), glider.ahead(distance)
        di, dj = corner.i - port.i, corner.j - port.j
        if port.heading == corner.heading and (di + dj) % 2 == 0:
            idle = unpack(step(pack(reflector.cells), (port.time - corner.time) % reflector.period))
            placed = transform_cells(idle, symmetry, (di + dj) // 2, (di - dj) // 2)
            yield np.concatenate([cells, placed])


def _forks(candidates: Iterable[Cells], inputs: Sequence[Glider], needs_a: bool) -> Iterator[Part]:
    for cells in candidates:
        with suppress(ContractError):
            yield derive("fork", Kind.JUNCTION, cells, inputs, _CREDIT, needs_a)


def find_forks(inputs: Sequence[Glider], search: CatalystSearch) -> list[Part]:
    """The forks that this collision can make, smallest first."""
    gliders = pack(np.concatenate([glider.cells() for glider in inputs]))
    outcomes: dict[tuple[Glider, ...], Cells] = {}
    for cells, generation in catalyse(inputs, search):
        leaving = free_gliders(step(gliders | pack(cells), generation), generation)
        made = tuple(glider.ahead(-(glider.time // 2)) for glider in leaving)
        outcomes[made] = min(outcomes.get(made, cells), cells, key=len)
    found = []
    for made, cells in outcomes.items():
        forks = list(_forks([cells], inputs, search.needs_a))
        if not forks and len(made) == 1 and not search.needs_a:
            forks = list(_forks(_with_reflector(cells, made[0]), inputs, False))
        found += forks
    return sorted((part for part in found if part.outputs[-1].when == 3), key=cost)


@click.command()
@click.argument("directory", type=click.Path(file_okay=False, path_type=Path))
@click.option("--depth", type=click.IntRange(1), default=2, help="Most catalysts in a fork.")
@click.option("--reach", type=click.IntRange(4, 24), default=16, help="Cells from the meeting.")
@click.option("--catalyst", "names", type=click.Choice(list(CATALYSTS)), multiple=True)
@click.option("--collision", "wanted", multiple=True, help="Such as 9l; by default, all.")
@click.option("--splitters", is_flag=True, help="Assume that a gun feeds input a.")
def main(
    directory: Path,
    depth: int,
    reach: int,
    names: Sequence[str],
    wanted: Sequence[str],
    splitters: bool,
) -> None:
    """Write the parts that are found into DIRECTORY, in the format of the library."""
    directory.mkdir(parents=True, exist_ok=True)
    search = CatalystSearch(names or [*CATALYSTS], depth, reach, splitters)
    for label, inputs in collisions(ordered=splitters):
        if wanted and label not in wanted:
            continue
        for number, part in enumerate(find_forks(inputs, search), 1):
            name = f"{'split' if splitters else 'fork'}-{label}-{number}"
            write_part(canonical(replace(part, name=name)), directory)
            area, population = cost(part)
            click.echo(f"{name}: {population} cells, halo of {area}")


if __name__ == "__main__":
    main()
