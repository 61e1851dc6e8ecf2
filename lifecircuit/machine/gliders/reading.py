"""Read a pattern's cells as a model, or decline them.

The design rules do the finding: they show that every cell belongs to a part, a lane or a
still life, and that these will never meet but as their contracts say.
"""

from __future__ import annotations

from functools import cache, cached_property

import numpy as np

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.engines import Engine, create_engine
from lifecircuit.engines.choose import choose_engine
from lifecircuit.library.board import GLIDER_PERIOD
from lifecircuit.life.gliders import PERIOD, Glider, transform_cells
from lifecircuit.life.pattern import Cell, Cells
from lifecircuit.life.sorting import distinct_rows
from lifecircuit.machine.extract.rules import Extraction
from lifecircuit.machine.extract.sites import Site, TracedLane, Violation
from lifecircuit.machine.gliders.atlas import Atlas
from lifecircuit.machine.gliders.looks import Album, looks_of
from lifecircuit.machine.gliders.model import BUCKET_SHIFT, LANE, SITE, Model, Scenery
from lifecircuit.machine.gliders.wiring import GliderWiring, StreamPoint
from lifecircuit.machine.machine import Machine

_Row = tuple[int, ...]


class Declined(LifeCircuitError):
    """The cells are not ones that the engine can run exactly."""

    def __init__(self, cause: str, engine: str = "gliders"):
        super().__init__(
            f"the {engine} engine declines this pattern: {cause}",
            hint="leave out --engine, or use bitparallel or hashlife, which run any cells",
        )
        self.cause, self.engine = cause, engine


class Recognition:
    """A pattern's model. Parts are recognised only at whole slots, so it starts at the next."""

    def __init__(self, machine: Machine):
        compiled = machine.compiled
        if not compiled.blueprint.parts and compiled.pattern.population:
            raise Declined("the file does not list its parts")
        self._start = compiled.pattern
        self.lead_in = -self._start.generation % PERIOD
        try:
            self.model = _model(machine.extraction)
        except Violation as violation:
            raise Declined(violation.message) from None

    def cells_after(self, generations: int, memory: int | None = None) -> Engine:
        """A cell engine, this far on from the pattern that was given."""
        name = choose_engine(self._start, generations, memory)
        engine = create_engine(self._start, name, memory)
        engine.advance(generations)
        return engine

    @cached_property
    def atlas(self) -> Atlas:
        return Atlas(self.model.scenery)


def _model(found: Extraction) -> Model:
    wiring, album = GliderWiring(found), Album()
    sites = [_site(site, found, wiring, album) for site in found.sites]
    sites += _still_sites(found.decoration, wiring.silence, album)
    lanes = [_lane(link, wiring.starts[link], album) for link in found.links]
    scenery = Scenery(np.array(sites, SITE), np.array(lanes, LANE), *album.tables())
    wires, words = wiring.wires()
    switches = {_eater_cells(site): stream for site, stream in wiring.eaters.items()}
    return Model(wires, scenery, words, switches, wiring.nodes)


def _site(site: Site, found: Extraction, wiring: GliderWiring, album: Album) -> _Row:
    looks, (a, b) = looks_of(site), wiring.taps(site)
    opens = site.origin + looks.opens
    past = looks.history_of(found.stages[site].own, -opens % PERIOD) if opens > 0 else 0
    if row := wiring.rows.get(site):  # its cells alone do not tell what is yet to come
        past = row.history(site)
    place = (*site.place, site.placed.symmetry, looks.reach)
    return (*place, opens, *a, *b, looks.depth, past, album.first_look(looks), len(looks.rows[0]))


def _still_sites(cells: Cells, silence: StreamPoint, album: Album) -> list[_Row]:
    """Lettering, as one site that never changes for each square that it touches."""
    squares, owners = distinct_rows(cells >> BUCKET_SHIFT)
    order, reach = np.argsort(owners, kind="stable"), 1 << BUCKET_SHIFT - 1
    groups = np.split(cells[order], np.cumsum(np.bincount(owners)))
    return [
        (x, y, 0, reach, 0, *silence, *silence, 1, 0, album.still_look(group - (x, y)), 0)
        for (x, y), group in zip(((squares << BUCKET_SHIFT) + reach).tolist(), groups, strict=False)
    ]


def _lane(link: TracedLane, start: StreamPoint, album: Album) -> _Row:
    glider, window = link.glider, link.window
    x, parity = divmod(glider.i + glider.j, 2)
    model, dx, dy = _model_glider(glider.heading, parity)
    ages = window.start - glider.time, window.stop - glider.time
    return (x, x - glider.j, dx, dy, album.first_shape(model), glider.time, *ages, *start)


@cache
def _model_glider(heading: int, parity: int) -> tuple[Glider, int, int]:
    """A glider named at the origin, and how far it moves in one of its periods."""
    glider = Glider(heading, parity, 0, 0)
    dx, dy = (glider.cells(GLIDER_PERIOD)[0] - glider.cells()[0]).tolist()
    return glider, dx, dy


def _eater_cells(site: Site) -> frozenset[Cell]:
    cells = transform_cells(site.part.cells, site.placed.symmetry, *site.place)
    return frozenset((x, y) for x, y in cells.tolist())
