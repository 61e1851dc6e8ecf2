"""Account for every live cell: it is a part's, a glider's on a lane, or still decoration."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from lifecircuit.library.board import pack, unpack
from lifecircuit.library.part import Kind
from lifecircuit.life.gliders import (
    GENERATIONS_PER_UNIT,
    HEADING_STEPS,
    PERIOD,
    SYMMETRIES,
    Glider,
)
from lifecircuit.life.pattern import Cells
from lifecircuit.machine.extract.lanes import gun_links
from lifecircuit.machine.extract.sites import Site, TracedLane, Violation
from lifecircuit.machine.extract.stages import PartTimes, Stage, stages_at
from lifecircuit.machine.extract.tables import (
    NEIGHBOURHOOD,
    Flags,
    Numbers,
    Shapes,
    key,
    pairs,
    unkey,
)

# For each symmetry, the keys of the images of (1, 0) and (0, 1).
_AXES = key(np.array(SYMMETRIES)[:, :2], np.array(SYMMETRIES)[:, 2:])


@cache
def _glider_shapes() -> Numbers:
    """The keys of a glider's cells, by heading, parity of i + j, and generations past its point."""
    shape = (len(HEADING_STEPS), 2, GENERATIONS_PER_UNIT)
    cells = np.array([Glider(h, parity, 0, 0).cells(age) for h, parity, age in np.ndindex(shape)])
    return key(cells[..., 0], cells[..., 1]).reshape(*shape, -1)


def _glider_keys(gliders: Numbers, generation: Numbers) -> Numbers:
    """A row of keys for each row (heading, i, j, time)."""
    heading, i, j, time = gliders.T
    units, age = np.divmod(generation - time, GENERATIONS_PER_UNIT)
    di, dj = np.array(HEADING_STEPS)[heading].T
    i, j = i + di * units, j + dj * units
    x, parity = np.divmod(i + j, 2)
    return key(x, x - j)[:, None] + _glider_shapes()[heading, parity, age]


class _Look(NamedTuple):
    stage: Stage
    visible: Cells
    masks: list[int]  # its own first, then those of all the stages with the same own cells
    own: Cells


@cache
def _looks(schedule: PartTimes, clock: int | None) -> list[_Look]:
    if clock is None:  # a switch: its eater is there or not
        eater = pack(schedule.part.cells)
        stages = [Stage(0, eater, eater), Stage(0, 0, 0)]
    else:
        stages = stages_at(schedule, clock)
    looks = []
    for stage in stages:
        visible = unpack(stage.visible)
        masks = [stage.mask, *(other.mask for other in stages if other.own == stage.own)]
        own = visible if stage.own == stage.visible else unpack(stage.own)
        looks.append(_Look(stage, visible, masks, own))
    return looks


def _clock(site: Site) -> int | None:
    opens = site.schedule.opens
    return None if site.bit else opens + (-site.origin - opens) % PERIOD


class Census:
    """Takes cells away from the pattern as their owners are found, and fills the links."""

    def __init__(self, cells: Cells):
        # The last key stands for no cell, and ends every search.
        self._keys = np.append(np.sort(key(cells[:, 0], cells[:, 1])), np.iinfo(np.int64).max)
        self._left = np.arange(len(self._keys)) < len(cells)
        self._masks: dict[Site, list[int]] = {}  # the inputs that each part's cells agree with
        self.stages: dict[Site, Stage] = {}  # of every part but the switches
        self.closed: set[Site] = set()  # the switches whose eaters are there

    def _are_left(self, keys: Numbers) -> Flags:
        index = np.searchsorted(self._keys, keys)
        return (self._keys[index] == keys) & self._left[index]

    def _take(self, keys: Numbers) -> None:
        index = np.sort(np.searchsorted(self._keys, keys))
        twice = index[~self._left[index] | (np.diff(index, prepend=-1) == 0)]
        for x, y in unkey(self._keys[twice[:1]]).tolist():
            raise Violation(f"one part or glider touches another, at {(x, y)}", (x, y))
        self._left[index] = False

    def find_parts(self, sites: Sequence[Site]) -> None:
        """Give each site the first of its stages whose cells are all there."""
        looks: list[_Look] = []
        ranges: dict[tuple[PartTimes, int | None], tuple[int, int]] = {}
        rows = []
        for site in sites:
            moment = site.schedule, _clock(site)
            if moment not in ranges:
                ranges[moment] = len(looks), len(looks) + len(_looks(*moment))
                looks += _looks(*moment)
            rows.append((*ranges[moment], *site.place, site.placed.symmetry))
        look, end, x, y, symmetry = np.array(rows, np.int64).reshape(-1, 5).T
        own, visible = Shapes([one.own for one in looks]), Shapes([one.visible for one in looks])

        def placed(shapes: Shapes, chosen: Numbers) -> Iterator[tuple[Numbers, Numbers]]:
            origins, (right, down) = key(x[chosen], y[chosen]), _AXES[symmetry[chosen]].T
            for n, cells in shapes.copies(look[chosen]):
                yield n, origins[n] + cells[:, 0] * right[n] + cells[:, 1] * down[n]

        unsure = np.arange(len(sites))
        while len(unsure):
            missing = [n[~self._are_left(keys)] for n, keys in placed(visible, unsure)]
            unsure = unsure[np.unique(np.concatenate(missing))]
            look[unsure] += 1
            for index in unsure[look[unsure] == end[unsure]][:1]:
                raise sites[index].violation("is missing, damaged or out of phase")
        for _, keys in placed(own, np.arange(len(sites))):
            self._take(keys)
        for site, number in zip(sites, look.tolist(), strict=True):
            stage, masks = looks[number].stage, looks[number].masks
            if not site.bit:
                self.stages[site], self._masks[site] = stage, masks
            elif stage.own:
                self.closed.add(site)

    def find_gliders(self, links: Sequence[TracedLane]) -> None:
        """Fill each link's contents: from its source, the lane's cells or its sink, by age."""
        rows = []
        for link in links:
            glider, window = link.glider, link.window
            source, sink = self._masks.get(link.source), self._masks.get(link.sink)
            sent = source is not None and source[0] == link.when
            held = sink is not None and sink[0] >> link.input & 1
            times = len(link.contents), window.start, window.stop
            rows.append((*times, sent, held, glider.heading, glider.i, glider.j, glider.time))
        table = np.array(rows, np.int64).reshape(-1, 9)
        slots, leaves, enters, was_sent, is_held = table.T[:5]
        contents: list[bool] = []
        for n, slot in pairs(np.zeros_like(slots), slots):
            age = PERIOD * (slots[n] - slot)
            full = np.where(age < leaves[n], was_sent[n], is_held[n]).astype(bool)
            flying = (leaves[n] <= age) & (age < enters[n])
            keys = _glider_keys(table[n[flying], 5:], age[flying])
            full[flying] = found = self._are_left(keys).all(axis=1)
            self._take(keys[found].ravel())
            contents += full.tolist()
        for link, end in zip(links, np.cumsum(slots).tolist(), strict=True):
            link.contents = contents[end - len(link.contents) : end]

    def check_history(self, site: Site) -> None:
        """The gliders in and around a part must be ones that its contract allows together."""
        if site.bit:
            return
        masks, schedule = self._masks[site], site.schedule
        under_way = -site.origin >= schedule.opens
        for side, entry in enumerate(schedule.entries):
            if side not in site.inputs and -site.origin >= entry and masks[0] >> side & 1:
                raise site.violation("holds a glider that nothing sent")
        for number, output in enumerate(site.part.outputs):
            leaving = not under_way and PERIOD - site.origin < schedule.exits[number]
            if number not in site.outputs and leaving and masks[0] == output.when:
                raise site.violation("is sending a glider that no part stops")
        for back in (1, 2):
            sent = {
                link.when
                for link in site.outputs.values()
                if len(link.contents) >= back and link.contents[-back]
            }
            if len(sent) > 1 or (back == 1 and not under_way and not sent <= set(masks)):
                raise site.violation("cannot have sent the gliders that are leaving it")
        if site.part.kind is Kind.JUNCTION:
            for link in (link for feed in site.inputs.values() for link in gun_links(feed)):
                if not all(link.contents):
                    raise site.violation(f"relies on a gun, but {link} has a gap")

    def decoration(self) -> Cells:
        """The cells that are left, which must be a still life."""
        left = self._keys[self._left]
        near, counts = np.unique(left[:, None] + key(*NEIGHBOURHOOD.T), return_counts=True)
        following = near[(counts == 3) | (counts == 4) & np.isin(near, left)]
        for x, y in unkey(np.setxor1d(left, following)[:1]).tolist():
            raise Violation(f"the cells around {(x, y)} belong to no part and no lane", (x, y))
        return unkey(left)
