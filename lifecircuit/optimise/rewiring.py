"""The annealer's move: give one node of a window other inputs that leave every port the same.

A window has so few leaves that every node has a whole truth table, so each rewiring is exact. A
divisor is a signal that the node could read, and a cover is one that is 1
wherever the node must be.
"""

from __future__ import annotations

import math

import numpy as np

from lifecircuit.jit import kernel
from lifecircuit.optimise.graphs import NODE, Record, Records, below, distance, rebuild, record_type
from lifecircuit.optimise.truth import Table, Tables, new_tables, store_table, table_of
from lifecircuit.optimise.windows import MOST_NODES
from lifecircuit.optimise.wires import approach, settle_between, wire_length

_DIVISOR = record_type(
    left=np.uint32,  # a node twice, or the inputs of a minterm that its junction does not yet make
    right=np.uint32,
    host=np.uint32,  # that node, or that junction
    cover=np.uint32,  # unrelated: the cover with this number, as 2 * divisor + negated
)
_MOST_COVERS = 40
_LEAST_DELAY_PRICE = 0.25  # so that paths with slack do not drift
_NO_OUTER = -1
_ADDED = 5  # nodes, by one rewiring
# The tables hold the nodes, then the same with the rewired node inverted, then two lists of covers.
_FLIPPED, _OUTER, _INNER = MOST_NODES, 2 * MOST_NODES, 2 * MOST_NODES + _MOST_COVERS


def new_workspace() -> tuple[Records, Records, Tables]:
    """The last arguments of `rewire_windows`. Each thread needs its own."""
    tables = new_tables(_INNER + _MOST_COVERS)
    return np.zeros(MOST_NODES, NODE), np.zeros(4 * MOST_NODES, _DIVISOR), tables


@kernel(_nrt=False)
def rewire_windows(
    shapes: Records, windows: Records, ports: Records, climate: Record,
    trial: Records, divisors: Records, tables: Tables,
) -> int:  # fmt: skip
    """Anneal each window in place, and count the moves.

    Each gets one move for each AND: cutting new windows often gains more than staying longer.
    """
    moves = 0
    for index in range(len(shapes)):
        shape = shapes[index]
        moves += np.int64(shape.size) - shape.first
        for leaf in range(1, shape.first):
            store_table(tables, leaf, table_of(tables, 2 * (len(tables) - leaf)))
        _anneal(shape, windows[index], ports[index], climate, trial, divisors, tables)
    return moves


@kernel(_nrt=False)
def _anneal(
    shape: Record, nodes: Records, ports: Records, climate: Record,
    trial: Records, divisors: Records, tables: Tables,
) -> None:  # fmt: skip
    cost = _settle(shape, nodes, ports, np.int64(shape.size), trial, climate, math.inf)
    if climate.wire_price:
        cost = _regroup(shape, nodes, ports, climate, trial, cost)
    count = 0
    for _ in range(shape.first, shape.size):
        end = np.int64(shape.size)
        if end == shape.first:
            break
        count = count or _prepare(shape, nodes, tables, divisors)
        node = shape.first + below(shape, end - shape.first)
        care = _find_care(shape, nodes, ports, node, tables)
        gate, phase, outers = nodes[node], below(shape, 2), 0
        left, right = gate.left, gate.right
        # The node, or its inverse, becomes x AND y, or x AND (y AND z), or x AND NOT (y AND z).
        for attempt in range(4):
            nested = attempt & 1
            if nested and not outers:
                continue
            phase ^= 1 - nested
            ones = care & table_of(tables, 2 * node + phase)
            zeros, inverted, outer, start, found = care ^ ones, 0, _OUTER, _OUTER, outers
            if nested:
                outer += below(shape, outers)
                zeros = zeros & table_of(tables, 2 * outer)
                inverted = below(shape, 2)
                if inverted:
                    ones, zeros, start = zeros, ones, _INNER
            if inverted or not nested:
                found = _list_covers(shape, nodes, divisors, count, tables, ones, start)
                outers = found
            one, other = _pick_pair(shape, tables, start, start + found, zeros)
            if not one:
                continue
            x, y, z = divisors[outer].cover, divisors[one].cover, divisors[other].cover
            if not nested | phase and (y ^ z == left ^ right) & ((y == left) | (y == right)):
                continue
            for row in range(3):
                divisor = divisors[(x if row == 2 else z if row else y) >> 1]
                fresh = nodes[end + row]
                fresh.left, fresh.right = divisor.left, divisor.right
                if climate.wire_price:
                    _approach(shape, fresh, nodes[divisor.host], gate)
            x_negated = x & 1 if nested else _NO_OUTER
            tried = _try(
                shape, nodes, ports, climate, trial, gate, x_negated, y & 1, z & 1, inverted, phase,
                cost,
            )  # fmt: skip
            if tried < math.inf:
                cost, count = tried, 0
                break


@kernel(_nrt=False)
def _regroup(
    shape: Record, nodes: Records, ports: Records, climate: Record, trial: Records, cost: float
) -> float:
    """Turn (x AND z) AND y into x AND (y AND z), here and there. Returns the window's new cost.

    The general move seldom finds this one, by which a wide AND sorts its inputs by place.
    """
    no = np.int64(0)
    for _ in range(shape.first, shape.size):
        end = np.int64(shape.size)
        gate = nodes[shape.first + below(shape, end - shape.first)]
        child, y = (gate.left, gate.right) if below(shape, 2) else (gate.right, gate.left)
        if end > shape.first and child >= 2 * shape.first and not child & 1:
            inner = nodes[child >> 1]
            x, z = (inner.left, inner.right) if below(shape, 2) else (inner.right, inner.left)
            for row in range(3):
                literal = x if row == 2 else z if row else y
                nodes[end + row].left = nodes[end + row].right = literal
                _approach(shape, nodes[end + row], nodes[literal >> 1], gate)
            tried = _try(shape, nodes, ports, climate, trial, gate, no, no, no, no, no, cost)
            cost = cost if tried == math.inf else tried
    return cost


@kernel(_nrt=False)
def _approach(shape: Record, fresh: Record, source: Record, gate: Record) -> None:
    """A signal with other uses can be picked up anywhere along its wires."""
    approach(fresh, source, gate, (source.uses > 1) & (fresh.left == fresh.right) & below(shape, 2))


@kernel(_nrt=False)
def _try(
    shape: Record, nodes: Records, ports: Records, climate: Record, trial: Records, gate: Record,
    x: int, y: int, z: int, inverted: int, phase: int, cost: float,
) -> float:  # fmt: skip
    """Make `gate` x AND (y AND z), from the three nodes y, z and x that follow the window.

    The five flags negate those, the bracket and the whole. Returns the new cost, or infinity if
    the move is undone.
    """
    end, left, right = np.int64(shape.size), gate.left, gate.right
    inner, top = nodes[end + 3], nodes[end + 4]
    settle_between(inner, nodes[end], nodes[end + 1], gate)
    settle_between(top, inner, nodes[end + 2], gate)
    inner.left, inner.right = 2 * end + y, 2 * (end + 1) + z
    top.left = 2 * (end + 3) + inverted
    top.right = 1 if x == _NO_OUTER else 2 * (end + 2) + x
    gate.left = gate.right = 2 * (end + 4) + phase
    limit = cost - climate.heat * math.log((1 + below(shape, 1 << 30)) / (1 << 30))
    tried = _settle(shape, nodes, ports, end + _ADDED, trial, climate, limit)
    if tried == math.inf:
        gate.left, gate.right = left, right
    return tried


@kernel(_nrt=False)
def _settle(
    shape: Record, nodes: Records, ports: Records, end: int, trial: Records, climate: Record,
    limit: float,
) -> float:  # fmt: skip
    """Price a changed window, and keep it in tidy form unless that is over `limit`."""
    size, area = rebuild(shape, nodes, ports, end, trial, 0)
    cost = np.float64(area)
    for index in range(shape.ports):
        port = ports[index]
        source = trial[port.moved >> 1]
        later = source.ready + distance(source, port) - port.ready
        if later:
            growth = climate.softness * (math.exp(later / climate.softness) - 1)
            cost += climate.delay_price * port.criticality * growth
            cost += _LEAST_DELAY_PRICE * later
    if climate.wire_price and cost <= limit:
        cost += climate.wire_price * wire_length(shape, trial, size, ports)
    if size > MOST_NODES - _ADDED or cost > limit:
        return math.inf
    for node in range(size):
        nodes[node] = trial[node]
    for index in range(shape.ports):
        ports[index].literal = ports[index].moved
    shape.size = size
    return cost


@kernel(_nrt=False)
def _prepare(shape: Record, nodes: Records, tables: Tables, divisors: Records) -> int:
    """Simulate a window and list its divisors. Returns their number."""
    count = np.int64(shape.size)
    for node in range(count):
        gate, divisor = nodes[node], divisors[node]
        divisor.left = divisor.right = 2 * node
        divisor.host = node
        if node < shape.first:
            continue
        left, right = gate.left, gate.right
        one, other = nodes[left >> 1].rank, nodes[right >> 1].rank
        gate.rank = one if one > other else other
        store_table(tables, node, table_of(tables, left) & table_of(tables, right))
        for minterm in range(4 if gate.minterms else 0):
            divisor = divisors[count]
            divisor.left, divisor.right = left & ~1 | minterm >> 1, right & ~1 | minterm & 1
            divisor.host = node
            count += ~gate.minterms >> minterm & 1
    return count  # type: ignore[return-value]


@kernel(_nrt=False)
def _find_care(shape: Record, nodes: Records, ports: Records, node: int, tables: Tables) -> Table:
    """Find where the value of `node` reaches a port, and bar the nodes that it may not read."""
    store_table(tables, _FLIPPED + node, table_of(tables, 2 * node + 1))
    for other in range(shape.size):
        gate = nodes[other]
        gate.barred = other == node
        if other > node and nodes[gate.left >> 1].barred | nodes[gate.right >> 1].barred:
            gate.barred = 1
            left = table_of(tables, gate.left + 2 * _FLIPPED * nodes[gate.left >> 1].barred)
            right = table_of(tables, gate.right + 2 * _FLIPPED * nodes[gate.right >> 1].barred)
            store_table(tables, _FLIPPED + other, left & right)
    care, earliest = table_of(tables, 0), 1 << 32
    for index in range(shape.ports):
        literal, root = ports[index].literal, ports[index].node
        if nodes[literal >> 1].barred:
            earliest = root if root < earliest else earliest
            care = care | table_of(tables, literal) ^ table_of(tables, literal + 2 * _FLIPPED)
    for other in range(shape.size):
        nodes[other].barred |= nodes[other].rank >= earliest
    return care


@kernel(_nrt=False)
def _list_covers(
    shape: Record, nodes: Records, divisors: Records, count: int, tables: Tables, ones: Table,
    start: int,
) -> int:  # fmt: skip
    """From row `start`, list divisors or their inverses that cover `ones`. Returns how many."""
    row, index = start, below(shape, count)
    for _ in range(count):
        index = index + 1 if index + 1 < count else 0
        left, right = divisors[index].left, divisors[index].right
        if nodes[left >> 1].barred | nodes[right >> 1].barred:
            continue
        value = table_of(tables, left) & table_of(tables, right)
        negated = bool(ones & ~value)
        if not (negated & bool(ones & value)):
            divisors[row].cover = 2 * index + negated
            store_table(tables, row, value ^ table_of(tables, negated))
            row += 1
            if row == start + _MOST_COVERS:
                break
    return row - start


@kernel(_nrt=False)
def _pick_pair(
    shape: Record, tables: Tables, start: int, end: int, zeros: Table
) -> tuple[int, int]:
    """The rows of two covers whose AND is 0 throughout `zeros`, or (0, 0) if there are none.

    A cover that is enough alone is paired with itself.
    """
    first = second = seen = alone = 0
    rest = zeros
    for one in range(start, end):
        rest = rest & table_of(tables, 2 * one)
    for one in range(end if rest else start, end):  # not even all of them together may be enough
        rest = zeros & table_of(tables, 2 * one)
        for step in range(one - start + 1):
            other = one - step
            if alone >> (other - start) & 1 or bool(rest & table_of(tables, 2 * other)):
                continue
            weight = 1 if step else 4
            seen += weight
            if below(shape, seen) < weight:
                first, second = one, other
            if not step:
                alone |= 1 << (one - start)
                break
    return first, second
