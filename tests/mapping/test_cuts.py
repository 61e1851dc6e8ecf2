"""Cuts, and the pieces of a graph that are matched to blocks."""

from itertools import combinations

import pytest

from lifecircuit.frontend.load import parse_design
from lifecircuit.library.blocks import FUNCTIONS
from lifecircuit.logic.aig import from_netlist
from lifecircuit.mapping.cuts import enumerate_cuts, match_blocks
from lifecircuit.netlist.random import random_netlist

FULL_ADDER = "p = a ^ b; y = p ^ c; z = (a & b) | (p & c);"


def graph(body):
    return from_netlist(parse_design(f"module m(a, b, c) -> (y, z) {{ {body} }}").netlist)


def on_all_inputs(aig):
    """The value of each literal in each row of the truth table."""
    rows = range(1 << aig.inputs)
    columns = [sum((row >> pin & 1) << row for row in rows) for pin in range(aig.inputs)]
    values = aig.simulate(columns, len(rows))
    return [[value >> row & 1 for value in values] for row in rows]


def look_up(table, literals, row):
    return table >> sum(row[literal] << pin for pin, literal in enumerate(literals)) & 1


@pytest.mark.parametrize("seed", range(5))
def test_a_cut_decides_its_node(seed):
    aig = from_netlist(random_netlist(seed, 14))
    rows, cuts = on_all_inputs(aig), enumerate_cuts(aig)
    assert max(len(leaves) for found in cuts for leaves in found) == 3
    for node, found in enumerate(cuts):
        for leaves, table in found.items():
            literals = [2 * leaf for leaf in leaves]
            assert all(look_up(table, literals, row) == row[2 * node] for row in rows)


@pytest.mark.parametrize(
    ("body", "blocks"),
    [
        ("y = a ^ b; z = c;", ["xor"]),
        ("y = ~((a | b) & ~(a & b)); z = c;", ["xor"]),
        ("y = a ^ b; z = a & b;", ["half_adder"]),
        ("y = a ^ b; z = ~a & b;", ["half_adder"]),
        ("y = a ? b : c; z = c;", ["multiplexer"]),
        ("y = c ? ~a : b; z = c;", ["multiplexer"]),
        (FULL_ADDER, ["full_adder"]),
        ("y = a & b & c; z = a | c;", []),
        ("z = a & b; y = z | (~a & c);", []),  # a multiplexer would hide `z`
    ],
)
def test_blocks_are_found_by_function_and_not_by_spelling(body, blocks):
    assert [match.block for match in match_blocks(graph(body), FUNCTIONS)] == blocks


def test_only_the_blocks_that_are_allowed_are_used():
    assert match_blocks(graph(FULL_ADDER), ()) == []
    assert [m.block for m in match_blocks(graph(FULL_ADDER), ["half_adder"])] == ["half_adder"] * 2


def test_matches_compute_what_they_replace_and_do_not_overlap():
    used = set()
    for seed in range(20):
        aig = from_netlist(random_netlist(seed, 14))
        rows, matches = on_all_inputs(aig), match_blocks(aig, FUNCTIONS)
        assert all(a.covered.isdisjoint(b.covered) for a, b in combinations(matches, 2))
        for match in matches:
            used.add(match.block)
            for table, output in zip(FUNCTIONS[match.block].tables, match.outputs, strict=True):
                assert all(look_up(table, match.inputs, row) == row[output] for row in rows)
    assert used >= {"xor", "multiplexer"}
