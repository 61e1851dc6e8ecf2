"""Running a block on its cells, to see that it does what its name says."""

from functools import cache
from itertools import accumulate, product

from lifecircuit.engines import create_engine, reference
from lifecircuit.layout.db.claims import entrance, exit_of
from lifecircuit.library.blocks import (
    FUNCTIONS,
    LATCH,
    REGISTER,
)
from lifecircuit.library.catalogue import parts
from lifecircuit.library.tracing import state_probe
from lifecircuit.life.gliders import PERIOD, transform_cells
from lifecircuit.life.pattern import Pattern, symmetric_difference
from lifecircuit.mapping.clock import PULSE
from lifecircuit.mapping.memory.blocks import INNER_RING

# The blocks of memories are exact to the slot: their outputs, from the inputs of the same slot.
EXACT = {
    "comparator": lambda one, other: [one == other],
    "reader": lambda select, old: [select and not old, select and old, old],
    "writer": lambda strobe, data, old: [data if strobe else old],
    "port": lambda window, select, data, old: [
        *EXACT["reader"](select, old)[:2],
        *EXACT["writer"](window and select, data, old),
    ],
}
MATCHERS = {"matcher": False, "twisted_matcher": True}
CLEAR = 10  # units outside a claim, where gliders are put in and taken out
LEAD = 16  # slots without input, in which the block's own guns fill its lanes
WRITES = (0, 1, 1, 0, 0)  # every change of a register, and none
CYCLE = 12  # slots from one write to the next


@cache
def idle(name, age):
    return reference.step(idle(name, age - 1)) if age else parts()[name].cells


def run(block, levels):
    """Give the inputs `levels[slot]`, and return what the outputs and the state show in each slot.

    Also says whether the cells end as they were under the first levels, with nothing left over.
    """
    members = block.members
    ins = [entrance(members[port.member], port.number).ahead(-CLEAR) for port in block.inputs]
    outs = [exit_of(members[port.member], port.number).ahead(CLEAR) for port in block.outputs]
    cells = symmetric_difference(*(
        transform_cells(idle(m.part, -m.time % parts()[m.part].period), m.symmetry, m.x, m.y)
        for m in members
    ))  # fmt: skip
    shown, history = [{} for _ in range(len(outs) + 1)], {}
    for now in range(-2 * LEAD, len(levels) + LEAD):
        flips, alive = [], set(map(tuple, cells.tolist()))
        for pin, (port, glider) in enumerate(zip(block.inputs, ins, strict=True)):
            slot = now - glider.time // PERIOD
            if now >= -2 * LEAD + 2 and levels[min(max(slot, 0), len(levels) - 1)][pin] != port[2]:
                flips.append(glider.cells(PERIOD * (now - slot)))
        for side, (port, glider) in enumerate(zip(block.outputs, outs, strict=True)):
            slot = now + -glider.time // PERIOD
            leaving = glider.cells(PERIOD * (now - slot))
            there = alive.issuperset(map(tuple, leaving.tolist()))
            shown[side][slot] = there != port.inverted
            flips += [leaving] * there
        cells = history[now] = symmetric_difference(cells, *flips)
        engine, rest = create_engine(Pattern(cells), "bitparallel"), PERIOD
        if block.state:
            probe = state_probe(block)
            engine.advance(probe.time % PERIOD)
            alive, rest = (
                set(map(tuple, engine.pattern().cells.tolist())),
                rest - probe.time % PERIOD,
            )
            there = alive.issuperset(map(tuple, probe.cells(probe.time).tolist()))
            shown[-1][now - probe.time // PERIOD] = there != block.state.inverted
        engine.advance(rest)
        cells = engine.pattern().cells
    return shown, history[-LEAD // 2].tolist() == history[now].tolist()


def lags(block):
    """For each input and output, the slots by which the stated delays let the output follow."""
    times = [block.members[port.member].output(port.number).time for port in block.outputs]
    times += [state_probe(block).time] if block.state else []
    found = {}
    for pin, side, least, most in block.delays:
        port = block.inputs[pin]
        same_slot = times[side] - block.members[port.member].input(port.number).time
        found[pin, side] = range(-((same_slot - least) // PERIOD), (most - same_slot) // PERIOD + 1)
    return found


def logic_fault(block, function):
    """Wherever the delays say that an output has settled, it must have the table's value."""
    window = lags(block)
    hold = max(lag.stop for lag in window.values()) - min(lag.start for lag in window.values()) + 1
    rows = [row for row in (*range(1 << function.inputs), 0) for _ in range(hold)]
    shown, recovers = run(
        block, [[row >> pin & 1 for pin in range(function.inputs)] for row in rows]
    )
    for side, table in enumerate(function.tables):
        seen = set()
        for slot, value in shown[side].items():
            causes = [
                {rows[slot - lag] & 1 << pin if 0 <= slot - lag < len(rows) else 0 for lag in span}
                for pin in range(function.inputs)
                for span in [window[pin, side]]
            ]
            if slot >= -LEAD // 2 and all(len(cause) == 1 for cause in causes):
                seen.add(row := sum(cause.pop() for cause in causes))
                if value != table >> row & 1:
                    return f"output {side} is wrong for row {row}"
        if len(seen) < 1 << function.inputs:
            return f"output {side} never settles"
    return None if recovers else "it leaves something behind"


def register_fault(block):
    """The data is right only during each pulse. The first write has no beginning."""
    levels = [(slot < PULSE, bit == (slot < PULSE)) for bit in WRITES for slot in range(CYCLE)] + [
        (True, False)
    ]
    shown, recovers = run(block, levels)
    for side in range(2):
        window = lags(block)[0, side]
        for write, bit in enumerate(WRITES):
            for slot in range(CYCLE * write + window[-1], CYCLE * (write + 1) + window[0]):
                if shown[side][slot] != bit:
                    return f"output {side} is wrong after write {write}"
    return None if recovers else "it leaves something behind"


def exact_fault(block, function):
    """Each row of levels comes for one slot, after a rest; then every row follows the last."""
    rows = list(product((False, True), repeat=len(block.inputs)))
    levels = [level for row in rows for level in (rows[0], row)] + rows[::-1]
    shown, recovers = run(block, levels)
    for slot, row in enumerate(levels):
        if [side[slot] for side in shown[:-1]] != function(*row):
            return f"an output is wrong in slot {slot}"
    return None if recovers else "it leaves something behind"


def latch_fault(block):
    """Single gliders come in every order, with and without a slot between them."""
    pulses = [0, None, 1, None, 1, 1, None, 0, None, 0, 1, 0, 1, None, None, 0]
    shown, recovers = run(block, [(pulse == 0, pulse == 1) for pulse in pulses])
    for slot, held in enumerate(accumulate(pulses, lambda old, new: old if new is None else new)):
        if (shown[0][slot], shown[1][slot]) != (held, held):
            return f"it is wrong in slot {slot}"
    return None if recovers else "it leaves something behind"


def matcher_fault(block, twisted):
    """The ring holds whatever the guns first put in it."""
    levels = [bool(slot % 3) for slot in range(4 * INNER_RING)]
    (matches, ring), _ = run(block, [[level] for level in levels])
    for slot, level in enumerate(levels):
        if ring[slot] != ring[slot - INNER_RING] ^ twisted:
            return f"the ring does not repeat in slot {slot}"
        if matches[slot] != (ring[slot] == level):
            return f"the output is wrong in slot {slot}"
    return None


def fault(name, block):
    if name in EXACT:
        return exact_fault(block, EXACT[name])
    if name in MATCHERS:
        return matcher_fault(block, MATCHERS[name])
    if name == LATCH:
        return latch_fault(block)
    return register_fault(block) if name == REGISTER else logic_fault(block, FUNCTIONS[name])
