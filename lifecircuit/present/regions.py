"""Where the instances, registers, memories and the clock lie.

A placer mixes them at their borders, so each place goes to the one whose parts are densest there.
The pieces of an instance share out its ground in the same way.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lifecircuit.circuit.model import Compiled, Owner
from lifecircuit.netlist.nodes import Netlist
from lifecircuit.present import palette
from lifecircuit.present.contours import Grid, Mask, Points, signed_area
from lifecircuit.present.owners import owners_of
from lifecircuit.present.shapes import Point, lane_ends

# The level of detail, in pixels along the side of a square of a region's area.
_LEAST_PIXELS = 26  # a smaller one is left out, unless it is a memory or the clock
_OPEN_PIXELS = 170  # a larger instance shows its pieces

_MOST_REGIONS = 1000
_DEEPEST = 8
_SPACING = 55  # cells between neighbouring parts, roughly
_LOOP_STEP = 100  # cells of a memory's lanes that weigh as much as a part
_MOST_LOOP_POINTS = 1_000_000
_THINNEST = 0.33  # of the usual density; emptier ground is nobody's
_LEAST_ISLAND = 0.12  # of the largest
_TOP = -1


@dataclass(frozen=True, slots=True, eq=False)
class Region:
    owner: Owner
    detail: str  # such as "RAM, 16 x 8"
    parent: int  # its place in the list, or -1
    colour: str
    loops: tuple[tuple[Point, ...], ...]  # the largest first
    anchors: tuple[tuple[Point, float], ...]  # for its name: the middle and size of each island
    size: float  # the root of its area
    members: tuple[int, ...]  # its own parts in the blueprint, without those of its pieces

    @property
    def short_name(self) -> str:
        return self.owner.name if self.parent == _TOP else self.owner.name.rpartition(".")[2]

    @property
    def top(self) -> Point:
        """For its name when its pieces show, since the middle then belongs to them."""
        return min(self.loops[0], key=lambda point: point[1])

    @property
    def is_landmark(self) -> bool:
        return self.owner.kind in ("memory", "clock")


def find_regions(compiled: Compiled) -> tuple[Region, ...]:
    """Each comes before its pieces."""
    owners = owners_of(compiled)
    lineages = _lineages(Counter(owner for owner in owners if owner))
    if not lineages:
        return ()
    numbers = {owner: number for number, owner in enumerate(lineages)}
    # Each row leads from the top to an owner. The last one is for the top module's own parts.
    paths = np.full((len(numbers) + 1, _DEEPEST + 1), _TOP)
    for number, lineage in enumerate(lineages.values()):
        paths[number, : len(lineage)] = [numbers[owner] for owner in lineage]
    homes = np.array([numbers.get(_nearest_kept(owner, numbers), _TOP) for owner in owners])
    points = np.array([(part.x, part.y) for part in compiled.blueprint.parts], float)
    memories = [number for owner, number in numbers.items() if owner.kind == "memory"]
    loop_points, loop_homes = _along_loops(compiled, points, homes, memories)
    points, paths = np.r_[points, loop_points], paths[np.r_[homes, loop_homes]]
    listed, details = list(numbers), _details(compiled.netlist)
    regions: list[Region] = []

    def divide(inside: NDArray[np.intp], depth: int, parent: int, ground: _Ground) -> None:
        pieces = paths[inside, depth]
        for rank, (piece, grid, mask) in enumerate(_share_out(points[inside], pieces, ground)):
            owner, loops = listed[piece], _main_loops(grid.outlines(mask))
            islands = [loops[0], *(loop for loop in loops[1:] if signed_area(loop) > 0)]
            tints = [tint for tint in palette.TINTS if depth == 0 or tint != regions[parent].colour]
            regions.append(
                Region(
                    owner,
                    details.get(owner, owner.kind if owner.kind != "clock" else ""),
                    parent,
                    palette.CLOCK if owner.kind == "clock" else tints[rank % len(tints)],
                    tuple(tuple(map(tuple, loop.round().tolist())) for loop in loops),
                    tuple(
                        (grid.middle(mask, loop), abs(signed_area(loop)) ** 0.5) for loop in islands
                    ),
                    math.sqrt(mask.sum()) * grid.step,
                    tuple(np.flatnonzero(homes == piece).tolist()),
                )
            )
            divide(inside[pieces == piece], depth + 1, len(regions) - 1, _ground(grid, mask))

    divide(np.arange(len(points)), 0, _TOP, lambda places: np.ones(len(places), bool))
    return tuple(regions)


def shown_at(regions: Sequence[Region], scale: float) -> list[Region]:
    """Those worth drawing at this many pixels a cell."""
    return [region for region in regions if scale >= least_scale(regions, region)]


def least_scale(regions: Sequence[Region], region: Region) -> float:
    own = 0 if region.is_landmark else _LEAST_PIXELS / region.size
    if region.parent == _TOP:
        return own
    parent = regions[region.parent]
    return max(own, _OPEN_PIXELS / parent.size, least_scale(regions, parent))


_Ground = Callable[[Points], Mask]


def _ground(grid: Grid, mask: Mask) -> _Ground:
    return lambda places: mask[grid.squares(places)]


def _lineage(owner: Owner) -> list[Owner]:
    steps = owner.name.split(".", _DEEPEST - 1)
    outer = (".".join(steps[:end]) for end in range(1, len(steps)))
    return [*(Owner("instance", name) for name in outer if name), owner]


def _lineages(counts: Counter[Owner]) -> dict[Owner, list[Owner]]:
    """The owners with the most parts, and the instances around them."""
    totals: Counter[Owner] = Counter()
    for owner, count in counts.items():
        totals.update(dict.fromkeys(_lineage(owner), count))
    return {owner: _lineage(owner) for owner, _ in totals.most_common(_MOST_REGIONS)}


def _nearest_kept(owner: Owner | None, kept: dict[Owner, int]) -> Owner:
    if owner in kept:
        return owner
    lineage = _lineage(owner) if owner else []
    return next((outer for outer in reversed(lineage) if outer in kept), Owner("instance", ""))


def _along_loops(
    compiled: Compiled, points: Points, homes: NDArray[np.intp], memories: list[int]
) -> tuple[Points, NDArray[np.intp]]:
    """A memory is mostly lanes, so count points along those that join two of its parts."""
    near = {}
    stored = np.isin(homes, memories)
    for (x, y), home in zip((points[stored] // _SPACING).tolist(), homes[stored], strict=True):
        near.update({(x + dx, y + dy): home for dx in (-1, 0, 1) for dy in (-1, 0, 1)})
    found: list[Point] = []
    owners: list[int] = []
    for lane in compiled.blueprint.lanes if near else ():
        (x0, y0), (x1, y1) = ends = lane_ends(lane)
        first, last = (near.get((x // _SPACING, y // _SPACING)) for x, y in ends)
        steps = int(math.dist(*ends) // _LOOP_STEP)
        if first is not None and first == last and len(found) + steps < _MOST_LOOP_POINTS:
            shares = (step / steps for step in range(1, steps))
            found += [(x0 + (x1 - x0) * share, y0 + (y1 - y0) * share) for share in shares]
            owners += [first] * (len(found) - len(owners))
    return np.array(found, float).reshape(-1, 2), np.array(owners, np.intp)


def _share_out(
    points: Points, pieces: NDArray[np.intp], ground: _Ground
) -> Iterator[tuple[int, Grid, Mask]]:
    """The ground of each piece, the largest first. No piece goes without."""
    counts = Counter(pieces.tolist())
    named = [piece for piece, _ in counts.most_common() if piece != _TOP]
    if not named:
        return
    usual = float(np.median([counts[piece] for piece in pieces.tolist() if piece != _TOP]))
    blur = _SPACING * max(0.1 * math.sqrt(usual), 0.6)
    grid = Grid(points, blur)
    total = grid.density(points)
    allowed = ground(grid.centres()).reshape(grid.shape)
    allowed &= total > _THINNEST * np.median(total[grid.squares(points)])
    # A piece with fewer parts than one blur covers would lose everywhere, so it weighs more.
    covered = 2 * math.pi * (blur / _SPACING) ** 2
    best, winners, peaks = np.zeros(grid.shape), np.full(grid.shape, _TOP), {}
    for piece, count in counts.items():
        density = grid.density(points[pieces == piece])
        density *= 1 if piece == _TOP else max(covered / count, 1)
        winners[density > best] = piece
        best = np.maximum(best, density)
        peak = density * (allowed + 1e-6)
        peaks[piece] = peak >= 0.85 * peak.max()
    winners[~allowed] = _TOP
    for piece in named:
        if np.count_nonzero(winners == piece) < np.count_nonzero(peaks[piece]):
            winners[peaks[piece]] = piece
    for piece in named:
        mask = winners == piece
        yield piece, grid, mask if mask.any() else peaks[piece]


def _main_loops(loops: list[Points]) -> list[Points]:
    """Without the specks, but with every hole that another region may lie in."""
    loops.sort(key=signed_area, reverse=True)
    least = _LEAST_ISLAND * signed_area(loops[0])
    return [loops[0], *(loop for loop in loops[1:] if not -least / 8 < signed_area(loop) < least)]


def _details(netlist: Netlist) -> dict[Owner, str]:
    details = {
        Owner("register", register.name): f"register, {len(register.state)} bits"
        for register in netlist.registers
        if len(register.state) > 1
    }
    for memory in netlist.memories:
        kind = "RAM" if memory.writes else "ROM"
        details[Owner("memory", memory.name)] = f"{kind}, {len(memory.start)} x {memory.width}"
    return details
