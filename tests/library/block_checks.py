"""Running a block on its cells, to see that it does what its name says."""

import random
from dataclasses import replace
from functools import cache
from itertools import accumulate, product

from lifecircuit.engines import create_engine, reference
from lifecircuit.layout.db.claims import entrance, exit_of
from lifecircuit.library.blocks import (
    DIVIDER,
    FUNCTIONS,
    GATED_LATCH,
    LATCH,
    LOOP,
    REGISTER,
    RING,
)
from lifecircuit.library.catalogue import parts
from lifecircuit.library.rings import lap, least_lap, resized
from lifecircuit.library.tracing import state_probe
from lifecircuit.life.gliders import PERIOD, transform_cells
from lifecircuit.life.pattern import Pattern, symmetric_difference
from lifecircuit.mapping.clock import PULSE
from lifecircuit.mapping.memory.blocks import INNER_RING
from lifecircuit.mapping.serial.blocks import ROW_SHIFTS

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
# Those of words also hold a bit. From that and the inputs: the next such bit, and the outputs.
SERIAL = {
    GATED_LATCH: lambda held, keep, set_, clear: [not clear and (set_ or (keep and held))] * 2,
    "serial_adder": lambda c, last, a, b: [a + b + c > 1 and not last, a ^ b ^ c],
    "serial_carry_adder": lambda *bits: SERIAL["serial_full_adder"](*bits)[:2],
    "serial_full_adder": lambda c, last, a, b, carry_in: [
        carry_in if last else a + b + c > 1,
        a ^ b ^ c,
        a + b + c > 1,
    ],
    "serial_comparator": lambda less, first, a, b: [a < b or (a == b and less and not first)] * 2,
    "sampler": lambda held, gate, word: [word if gate else held] * 2,
    "packer": lambda _, marker, word, level: [False, marker, word or (marker and level)],
    "multiplier": lambda c, last, word, total, level: [
        total + (word and level) + c > 1 and not last,
        last,
        word and not last,
        total ^ (word and level) ^ c,
    ],
    "unpacker": lambda held, marker, word: [
        word if marker else held,
        marker,
        word and not marker,
        word if marker else held,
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


def run(block, levels, *gliders, lead=LEAD):
    """Give the inputs `levels[slot]`, and return what the outputs and the state show in each slot.

    Also says whether the cells end as they were under the first levels, with nothing left over.
    """
    members = block.members
    ins = [entrance(members[port.member], port.number).ahead(-CLEAR) for port in block.inputs]
    outs = [exit_of(members[port.member], port.number).ahead(CLEAR) for port in block.outputs]
    cells = symmetric_difference(*(
        transform_cells(idle(m.part, -m.time % parts()[m.part].period), m.symmetry, m.x, m.y)
        for m in members
    ), *gliders)  # fmt: skip
    shown, history = [{} for _ in range(len(outs) + 1)], {}
    for now in range(-2 * lead, len(levels) + lead):
        flips, alive = [], set(map(tuple, cells.tolist()))
        for pin, (port, glider) in enumerate(zip(block.inputs, ins, strict=True)):
            slot = now - glider.time // PERIOD
            if now >= -2 * lead + 2 and levels[min(max(slot, 0), len(levels) - 1)][pin] != port[2]:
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
    return shown, history[-lead // 2].tolist() == history[now].tolist()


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


def row_of(block, lanes, count):
    """Copies of a block that abut, as one block. Its side ports follow the lanes, copy by copy."""
    (u, v, time), size = block.step, len(block.members)

    def ports(own, copies):
        return tuple(p._replace(member=p.member + n * size) for n in copies for p in own)

    members = (
        member.transformed(0, n * (u + v) // 2, n * (u - v) // 2, n * time)
        for n in range(count)
        for member in block.members
    )
    inputs = block.inputs[:lanes] + ports(block.inputs[lanes:], range(count))
    outputs = ports(block.outputs[:lanes], [count - 1]) + ports(block.outputs[lanes:], range(count))
    return replace(block, members=tuple(members), inputs=inputs, outputs=outputs)


def modelled(name, streams):
    held, rows = False, []
    for row in zip(*streams, strict=True):
        held, *outputs = SERIAL[name](held, *row)
        rows.append(outputs)
    return [[bool(bit) for bit in stream] for stream in zip(*rows, strict=True)]


def serial_fault(name, block, slots=60):
    """Random inputs, after some that leave a 0 held. A block of a row is run between two more."""
    shifts, draw = ROW_SHIFTS.get(name, ()), random.Random(name).random
    count, sides = 3 if shifts else 1, len(block.inputs) - len(shifts)
    block = row_of(block, len(shifts), count) if shifts else block
    resting = [pin == (2 if name == GATED_LATCH else 0) for pin in range(len(block.inputs))]
    levels = [resting] * 3 + [[draw() < 0.5 for _ in resting] for _ in range(slots)] + [resting] * 6
    streams = list(map(list, zip(*levels, strict=True)))
    lanes, others = streams[: len(shifts)], []
    for number in range(count):
        outputs = modelled(name, lanes + streams[len(shifts) + number * sides :][:sides])
        ends, others = outputs[: len(shifts)], others + outputs[len(shifts) :]
        lanes = [(s[:shift] + s)[: len(s)] for s, shift in zip(ends, shifts, strict=True)]
    shown, recovers = run(block, levels, lead=LEAD + 8 * len(shifts))
    for side, stream in enumerate(ends + others):
        if [shown[side][slot] for slot in range(len(stream))] != stream:
            return f"output {side} is wrong"
    return None if recovers else "it leaves something behind"


def loop_fault(block):
    """A word is written from an odd slot on, over one that differs in every bit, and then kept."""
    frame, draw = lap(block), random.Random(lap(block)).random
    word = [draw() < 0.5 for _ in range(frame)]
    levels = [(True, not word[slot % frame]) for slot in range(3)]
    levels += [(True, word[slot % frame]) for slot in range(3, frame + 3)]
    levels += [(False, draw() < 0.5) for _ in range(2 * frame)]
    shown, _ = run(block, levels)
    for side, stream in enumerate(shown):
        if any(stream[slot] != (word[slot % frame] == (slot > 2)) for slot in range(2 * frame + 3)):
            return f"output {side} is wrong"
    return None


def ring_fault(block):
    """One glider is put in, at the probe."""
    probe, frame = state_probe(block), lap(block)
    later = -probe.time
    block = replace(block, members=tuple(m.transformed(0, later=later) for m in block.members))
    (output, state), _ = run(block, [()] * 2 * frame, probe.cells(probe.time))
    held = [state[slot] for slot in range(2 * frame)]
    if len(set(held)) < 2 or held[:frame] != held[frame:]:
        return "it does not repeat what it was given"
    return None if held == [output[slot] for slot in range(2 * frame)] else "the output differs"


def divider_fault(block):
    """Pulses come as close as they may, and further apart."""
    levels = [[slot < PULSE] for gap in (8, 8, 9, 13, 10, 8) for slot in range(gap)]
    (passed, state), _ = run(block, levels)
    for slot, (pulse,) in enumerate(levels):
        before = state[slot - PULSE]
        if (state[slot], passed[slot]) != (before != pulse, before and pulse):
            return f"it is wrong in slot {slot}"
    return None


def fault(name, block):
    if name == DIVIDER:
        return divider_fault(block)
    if name in SERIAL:
        return serial_fault(name, block)
    if name in (RING, LOOP):
        return (ring_fault if name == RING else loop_fault)(resized(block, least_lap(block)))
    if name in EXACT:
        return exact_fault(block, EXACT[name])
    if name in MATCHERS:
        return matcher_fault(block, MATCHERS[name])
    if name == LATCH:
        return latch_fault(block)
    return register_fault(block) if name == REGISTER else logic_fault(block, FUNCTIONS[name])
