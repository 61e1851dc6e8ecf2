"""The inner loops of the search for catalysts. A board is 64 rows of 64 bits."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from lifecircuit.jit import kernel

Rows = NDArray[np.uint64]
Numbers = NDArray[np.int64]

SIDE = 64
CATALYST_SIDE = 11  # a catalyst and its neighbouring cells fit a square of this side
LAST_GENERATION = 124

_ONE = np.uint64(1)
_NONE = np.uint64(0)
_EDGES = np.uint64(1 | 1 << SIDE - 1)
_MOST_ACTIVE = 90  # a reaction with more live cells than this is past taming
_MOST_MISSING = 4  # a large catalyst that lacks more cells than this is lost
_SMALL = 6  # a catalyst of so few cells may vanish altogether and come back
_LONGEST_RECOVERY = 48
_STEADY_FLIGHT = 12  # generations of 5 or 10 moving cells that pass for gliders


@kernel(inline="always")
def _count(word: np.uint64) -> int:
    count = 0
    while word:
        word &= word - _ONE
        count += 1
    return count


@kernel(inline="always")
def _neighbours(board: Rows, y: int) -> tuple[np.uint64, np.uint64, np.uint64]:
    """Three bit planes: an odd count, a count of 2 or 3, and a count under 2."""
    up, row, down = board[y - 1], board[y], board[y + 1]
    up_low = up << _ONE ^ up ^ up >> _ONE
    up_high = up << _ONE & up | (up << _ONE ^ up) & up >> _ONE
    down_low = down << _ONE ^ down ^ down >> _ONE
    down_high = down << _ONE & down | (down << _ONE ^ down) & down >> _ONE
    low, high = row << _ONE ^ row >> _ONE, row << _ONE & row >> _ONE
    carry = up_low & down_low | (up_low ^ down_low) & low
    one_two = (up_high ^ down_high ^ high ^ carry) & ~(up_high & down_high | high & carry)
    return up_low ^ down_low ^ low, one_two, ~(up_high | down_high | high | carry)


@kernel
def _step(board: Rows, following: Rows) -> None:
    for y in range(1, SIDE - 1):
        odd, one_two, _ = _neighbours(board, y)
        following[y] = one_two & (odd | board[y])


@kernel
def mark_touching(board: Rows, contacts: Numbers, touching: Rows) -> None:
    """Set bit x of touching[shape, y] if that catalyst at (x, y) would change the next step.

    Each contact is (shape, dx, dy, kind): a dead cell with one (0), two (1) or more (2)
    neighbours in the catalyst, or a cell of the catalyst itself (3).
    """
    triggers = np.zeros((4, SIDE + CATALYST_SIDE), np.uint64)
    for y in range(1, SIDE - 1):
        odd, one_two, few = _neighbours(board, y)
        alive = board[y] | one_two & odd
        triggers[0, y] = alive | one_two
        triggers[1, y] = alive | few & odd
        triggers[2, y] = alive
        triggers[3, y] = board[y] | odd | ~few
    for contact in range(len(contacts)):
        shape, dx, dy, kind = contacts[contact]
        source, target = triggers[kind, dy:], touching[shape]
        for y in range(SIDE):
            target[y] |= source[y] >> np.uint64(dx)


@kernel
def _recovers(board: Rows, cells: Rows, halo: Rows, x: int, y: int, scratch: Rows) -> bool:
    """Whether a catalyst added here soon stands whole and alone again."""
    scratch[0] = board
    for dy in range(CATALYST_SIDE):
        scratch[0, y + dy] |= cells[dy] << np.uint64(x)
    calm, size = 0, 0
    for dy in range(CATALYST_SIDE):
        size += _count(cells[dy])
    for age in range(1, _LONGEST_RECOVERY):
        now = scratch[age & 1]
        _step(scratch[~age & 1], now)
        missing, changed = 0, _NONE
        for dy in range(CATALYST_SIDE):
            row = now[y + dy] >> np.uint64(x)
            missing += _count(cells[dy] & ~row)
            changed |= row & halo[dy] ^ cells[dy]
        calm = 0 if changed else calm + 1
        if (missing > _MOST_MISSING and size > _SMALL) or calm == 2:
            break
    return calm == 2


@kernel
def follow(states: Rows, catalysts: Rows, start: int) -> tuple[int, bool]:
    """Fill in the states after `start` until the outcome is known.

    Return the last generation worth a catalyst, and whether only gliders remain.
    """
    whole, steady = start, 0
    for generation in range(start + 1, LAST_GENERATION + 1):
        now, earlier = states[generation], states[max(start, generation - 2)]
        _step(states[generation - 1], now)
        active, missing, moved, spread = 0, _NONE, _NONE, _NONE
        for y in range(SIDE):
            active += _count(now[y] ^ catalysts[y])
            missing |= catalysts[y] & ~now[y]
            moved |= now[y] ^ earlier[y]
            spread |= now[y]
        if not missing:
            whole = generation
        escaped = spread & _EDGES | now[1] | now[SIDE - 2]
        if not moved or escaped or active > _MOST_ACTIVE or generation - whole > _LONGEST_RECOVERY:
            break
        steady = steady + 1 if active in (5, 10) and not missing else 0
        if steady > _STEADY_FLIGHT:
            stayed = now & states[generation - _STEADY_FLIGHT] & ~catalysts
            return generation, not stayed.any()
    return whole, False


@kernel
def extensions(
    board: Rows,
    catalysts: Rows,
    after: int,
    barred: Rows,
    shapes: Rows,
    halos: Rows,
    contacts: Numbers,
) -> list[tuple[int, int, int, int, int]]:
    """Every catalyst that the reaction first touches later than `after`, and that recovers.

    Each is (shape, x, y, generation of contact, generation at which only gliders remain or 0).
    """
    states = np.zeros((LAST_GENERATION + 1, SIDE), np.uint64)
    branch, scratch = np.zeros_like(states), np.zeros((2, SIDE), np.uint64)
    states[0] = board | catalysts
    last, _ = follow(states, catalysts, 0)
    seen, touching = barred.copy(), barred.copy()
    found = []
    for generation in range(last):
        mark_touching(states[generation], contacts, touching)
        for shape in range(len(shapes) if generation > after else 0):
            for y in range(1, SIDE - CATALYST_SIDE):
                fresh = touching[shape, y] & ~seen[shape, y]
                while fresh:
                    x = _count(~fresh & fresh - _ONE)
                    fresh &= fresh - _ONE
                    if _recovers(states[generation], shapes[shape], halos[shape], x, y, scratch):
                        added = np.zeros(SIDE, np.uint64)
                        added[y : y + CATALYST_SIDE] = shapes[shape] << np.uint64(x)
                        branch[generation] = states[generation] | added
                        end, clean = follow(branch, catalysts | added, generation)
                        found.append((shape, x, y, generation, end if clean else 0))
        seen[:] = touching
    return found
