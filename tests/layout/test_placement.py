"""Global placement and the reshaping of fan-out trees."""

from itertools import combinations

import numpy as np
import pytest

from lifecircuit.layout.attempt import Attempt, Terms
from lifecircuit.layout.db.graphing import graph_of
from lifecircuit.layout.db.primitives import squares_of
from lifecircuit.layout.floor import Floor
from lifecircuit.layout.place.bodies import posed_blocks
from lifecircuit.layout.place.density import Field
from lifecircuit.layout.place.packing import Tile, TileWire, anneal, crowding, packing_of
from lifecircuit.layout.place.placer import PlaceSettings
from lifecircuit.mapping.builder import NetworkBuilder
from lifecircuit.mapping.network import Role
from lifecircuit.mapping.serial import rows

# Neighbours talk to each other, and `pick` goes everywhere.
CHAIN = """
    module chain(a[12], pick) -> (y[11]) {
        for i in 0..11 { y[i] = (a[i] & pick) | a[i + 1]; }
    }"""


@pytest.fixture(scope="module")
def chain(floor):
    return floor(CHAIN)


@pytest.fixture(scope="module")
def placement(chain):
    return chain.placer(PlaceSettings()).place(0)


def wire_length(cells, graph):
    return np.linalg.norm(cells[graph.sources] - cells[graph.sinks], axis=1).sum()


def drivers(network, graph):
    """For each wire that ends at a reader, the output at the root of its tree."""
    found = {}
    for wire in (n for n, sink in enumerate(graph.sinks) if not network.nodes[sink].loose):
        root = wire
        while network.nodes[graph.sources[root]].loose:
            root = graph.inputs[graph.sources[root], 0]
        found[wire] = graph.sources[root], graph.sides[root]
    return found


def test_nodes_fill_the_box_and_stay_inside(placement):
    assert ((placement.cells >= 0) & (placement.cells <= placement.size)).all()
    counts, *_ = np.histogram2d(*placement.cells.T, 2, [(0, side) for side in placement.size])
    assert counts.min() > len(placement.cells) / 10


def test_wires_are_far_shorter_than_by_chance(placement):
    shuffled = np.random.default_rng(0).permutation(placement.cells)
    graph = placement.graph
    assert wire_length(placement.cells, graph) < 0.4 * wire_length(shuffled, graph)


def test_trees_change_their_shape_but_not_their_readers(chain, placement):
    before, after = graph_of(chain.network), placement.graph
    assert (before.sources != after.sources).any()
    assert drivers(chain.network, after) == drivers(chain.network, before)
    assert after.outputs[after.sources, after.sides].tolist() == list(range(len(after.sources)))


def test_the_last_push_parts_close_neighbours(chain, placement):
    def usual_gap(points):
        gaps = np.linalg.norm(points[:, None] - points, axis=2) + np.eye(len(points))
        return np.median(gaps.min(axis=1))

    first, full, _ = PlaceSettings().pushes
    gentle = chain.placer(PlaceSettings(pushes=(first, full, full))).place(0)
    assert usual_gap(placement.points()) > 1.2 * usual_gap(gentle.points())


def test_the_seed_decides_the_placement(chain, placement):
    placer = chain.placer(PlaceSettings())
    assert (placer.place(1).cells != placement.cells).any()
    assert (placer.place(0).cells == placement.cells).all()


def test_more_spread_gives_more_room(chain, placement):
    roomy = chain.placer(PlaceSettings(spread=2 * PlaceSettings().spread)).place(0)
    assert np.prod(roomy.size) > 1.5 * np.prod(placement.size)


def test_switches_and_lamps_stay_where_the_panel_has_them(floor):
    panelled = floor("module m(a[2], b) -> (y[2]) { y = a & {b, b}; }", bare=False)
    placement = panelled.placer(PlaceSettings()).place(0)
    fixtures = panelled.layout(placement)[1].fixtures
    assert len(fixtures) == 5
    for node, fixture in fixtures.items():
        assert placement.cells[node] == pytest.approx((fixture.x, fixture.y), abs=1)


def test_crowded_nodes_push_each_other_apart():
    left, right = Field(32, 1.0).push(np.array([[-0.05, 0], [0.05, 0]]), np.array([0.01, 0.01]))
    assert left[0] < 0 < right[0]


def product_of_switches(frame=20):
    builder = NetworkBuilder()
    levels = [builder.output_of(builder.node(Role.INPUT)) for _ in range(12)]
    word = rows.pack(builder, [*levels[:4], None, *levels[4:9]], frame)
    product = rows.multiply(builder, word, levels[9:], frame)
    for level in rows.unpack(builder, product, [*range(13), 15, 17], frame):
        builder.connect(level, builder.node(Role.OUTPUT))
    return builder.finish()


def test_rows_bridge_small_gaps_and_share_out_long_runs():
    network = product_of_switches()
    found = [(network.nodes[row[0]].block, len(row)) for row in network.rows]
    assert found == [("packer", 10), ("multiplier", 3), *(("unpacker", n) for n in (6, 7, 3))]


@pytest.mark.parametrize("is_packed", [False, True])
def test_bodies_keep_apart_even_in_too_small_a_box(is_packed):
    floor = Floor(product_of_switches(), None)
    placer = floor.placer(PlaceSettings(spread=0.5, most_overlap=1, steps=20, moves=2000))
    placer.is_packed = is_packed
    placement, claims = placer.place(1), {}
    posed = placement.cells, placement.symmetries
    for node, (variant,), (x, y) in posed_blocks(
        floor.network, floor.catalogue, floor.choices, *posed
    ):
        members = floor.catalogue.variants[variant].members(x + y, x - y, 0)
        assert all(0 < m.x < placement.size[0] and 0 < m.y < placement.size[1] for m in members)
        claims[node] = set().union(*map(squares_of, members))
    assert len(claims) > 26
    assert all(one.isdisjoint(other) for one, other in combinations(claims.values(), 2))


def test_only_rows_stay_where_the_placer_put_them():
    floor = Floor(product_of_switches(), None)
    placement = floor.placer(PlaceSettings(steps=20, moves=2000)).place(1)
    attempt = Attempt(floor, placement, Terms(1e8), 0, 0)
    in_rows = {node for row in floor.network.rows for node in row}
    assert set(np.flatnonzero(attempt.layout.nodes["fixed"][:-1])) > in_rows
    assert attempt.negotiation.construct(placement.weights)
    assert set(np.flatnonzero(attempt.layout.nodes["fixed"][:-1])) == in_rows


def test_rings_nest_in_a_packing_unless_it_is_given_more_room():
    floor = Floor(product_of_switches(), None)

    def widths(spread):
        bodies = floor.placer(PlaceSettings(spread=spread)).bodies
        return {floor.network.nodes[body.nodes[0]].role: body.sides[1] for body in bodies}

    usual, roomy = widths(1), widths(2)
    assert 0.6 < usual[Role.RING] / roomy[Role.RING] < 0.9
    assert usual[Role.BLOCK] == roomy[Role.BLOCK]


def test_cold_annealing_untangles_tiles_without_piling_them_up():
    draw, count = np.random.default_rng(0), 8
    tiles, wires = np.zeros(count, Tile.dtype), np.zeros(count, TileWire.dtype)
    tiles["half_u"] = tiles["half_v"] = 50
    tiles["pieces"] = tiles["firmness"] = wires["weight"] = 1
    tiles["u"], tiles["v"] = draw.uniform(-1000, 1000, (2, count))
    wires["tiles"] = [(n, (n + 1) % count) for n in range(count)]
    tiles["first"], tiles["last"] = range(0, 2 * count, 2), range(2, 2 * count + 1, 2)
    owned = np.argsort(wires["tiles"].ravel(), kind="stable") // 2
    packing = packing_of(tiles, wires, owned, (3000, 3000))
    anneal(packing, draw.random((20_000, 5)), 5.0, 1000.0, 0.3, 1.0)
    assert crowding(packing) < 0.01
    assert np.abs(packing.ends[:2] - packing.ends[2:4]).sum() < 2 * 100 * count
