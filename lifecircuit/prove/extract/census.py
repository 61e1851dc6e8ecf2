"""Account for every live cell: it is a part's, a glider's on a lane, or still decoration."""

from __future__ import annotations

from functools import cache, lru_cache

import numpy as np

from lifecircuit.library.board import unpack
from lifecircuit.library.part import Kind
from lifecircuit.life.gliders import GENERATIONS_PER_UNIT, PERIOD, Glider, transform_cells
from lifecircuit.life.pattern import Cells
from lifecircuit.prove.extract.clearance import NEIGHBOURHOOD, key, unkey
from lifecircuit.prove.extract.lanes import gun_links
from lifecircuit.prove.extract.sites import Link, Site, Violation
from lifecircuit.prove.extract.stages import Schedule, stages_at


def _keys(cells: Cells) -> list[int]:
    return key(cells[:, 0], cells[:, 1]).tolist()


_RIGHT, _DOWN = _keys(np.eye(2, dtype=np.int64))


@cache
def _glider_shape(heading: int, parity: int, age: int) -> list[int]:
    return _keys(Glider(heading, parity, 0, 0).cells(age))


def _glider_keys(glider: Glider, generation: int) -> list[int]:
    units, age = divmod(generation - glider.time, GENERATIONS_PER_UNIT)
    here = glider.ahead(units)
    x, parity = divmod(here.i + here.j, 2)
    base = x * _RIGHT + (x - here.j) * _DOWN
    return [base + cell for cell in _glider_shape(glider.heading, parity, age)]


@cache
def _stages(schedule: Schedule, clock: int) -> list[tuple[int, Cells, Cells]]:
    return [(s.mask, unpack(s.own), unpack(s.visible)) for s in stages_at(schedule, clock)]


@lru_cache(maxsize=4096)
def _looks(schedule: Schedule, clock: int, symmetry: int) -> list[tuple[int, list[int], list[int]]]:
    """The mask, own cells and visible cells of each stage, as keys."""
    return [
        (mask, _keys(transform_cells(own, symmetry)), _keys(transform_cells(visible, symmetry)))
        for mask, own, visible in _stages(schedule, clock)
    ]


class Census:
    """Takes cells away from the pattern as their owners are found, and fills the links."""

    def __init__(self, cells: Cells):
        self._left = set(_keys(cells))
        self._masks: dict[Site, list[int]] = {}  # the inputs that each part's cells agree with
        self.closed: set[Site] = set()  # the switches whose eaters are there

    def _take(self, cells: list[int]) -> bool:
        if found := self._left.issuperset(cells):
            self._left.difference_update(cells)
        return found

    def find_part(self, site: Site) -> None:
        x, y = site.place
        base, symmetry = x * _RIGHT + y * _DOWN, site.placed.symmetry
        if site.bit:
            if self._take([base + c for c in _keys(transform_cells(site.part.cells, symmetry))]):
                self.closed.add(site)
            return
        opens = site.schedule.opens
        looks = _looks(site.schedule, opens + (-site.origin - opens) % PERIOD, symmetry)
        for mask, own, visible in looks:
            if all(base + cell in self._left for cell in visible):
                self._take([base + cell for cell in own])
                self._masks[site] = [mask, *(m for m, cells, _ in looks if cells == own)]
                return
        raise site.violation("is missing, damaged or out of phase")

    def find_gliders(self, link: Link) -> None:
        glider, window = link.glider, link.window
        for slot in range(len(link.contents)):
            age = PERIOD * (len(link.contents) - slot)
            if age < window.start:
                link.contents[slot] = self._masks[link.source][0] == link.when
            elif age >= window.stop:
                link.contents[slot] = bool(self._masks[link.sink][0] >> link.input & 1)
            else:
                link.contents[slot] = self._take(_glider_keys(glider, age))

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
        left = np.array(sorted(self._left), np.int64)
        near, counts = np.unique(left[:, None] + key(*NEIGHBOURHOOD.T), return_counts=True)
        following = near[(counts == 3) | (counts == 4) & np.isin(near, left)]
        for x, y in unkey(np.setxor1d(left, following)[:1]).tolist():
            raise Violation(f"the cells around {(x, y)} belong to no part and no lane", (x, y))
        return unkey(left)
