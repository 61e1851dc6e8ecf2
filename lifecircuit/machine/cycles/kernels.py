"""The hot loops: clock cycles of generated code, and streams of which some bits are not known."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from lifecircuit.jit import lean_kernel
from lifecircuit.life.gliders import PERIOD
from lifecircuit.machine.gliders.kernels import NEAR, Agenda, place, run, word_from
from lifecircuit.machine.gliders.model import (
    NOBODY,
    WORD_SHIFT,
    WORD_SLOTS,
    Numbers,
    Records,
    Wires,
)

_Longs = NDArray[np.int64]
_Words = NDArray[np.uint32]

# The counters of `step`. They are kept in an array, so that Ctrl-C cannot part them from the state.
TICKS, ROWS, RETURNED, DIFFERS = range(4)
JUNK = -1  # in place of the position of a bit


@intrinsic
def _call(_: Any, address: Any, array: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[1])(context, builder, arguments[1]).data
        kind = ir.FunctionType(ir.VoidType(), [data.type])
        builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), [data])

    return types.void(types.int64, array), emit


@lean_kernel
def step(
    look: int,
    tick: int,
    state: _Words,
    ticks: int,
    tests: _Longs,
    stops: int,
    columns: _Longs,
    rows: _Longs,
    mark: _Words,
    counters: _Longs,
) -> None:
    """Look at the present cycle, and then tick and look again, at most so many times.

    Each row of `tests` is a trigger's bit, a word, a mask and a value, and a trigger fires unless
    one of its tests fails. If any do, a row gets the ticks, their bits and the words in `columns`.
    The run ends early at a trigger in `stops`, with full rows, or on coming back to `mark`.
    """
    triggers = 0
    for test in range(len(tests)):
        triggers |= tests[test, 0]
    while True:
        _call(look, state)
        fired = triggers
        for test in range(len(tests)):
            if state[np.uint32(tests[test, 1])] & tests[test, 2] != tests[test, 3]:
                fired &= ~tests[test, 0]
        if fired:
            row = counters[ROWS]
            rows[row, 0], rows[row, 1] = counters[TICKS], fired
            for column in range(len(columns)):
                rows[row, 2 + column] = state[columns[column]]
            counters[ROWS] = row + 1
            if fired & stops or row + 1 == len(rows):
                return
        if counters[TICKS] == ticks or counters[RETURNED]:
            return
        _call(tick, state)
        counters[TICKS] += 1
        # The word that differed last time most likely still does.
        word, left = counters[DIFFERS], len(mark)
        while left and state[np.uint32(word)] == mark[np.uint32(word)]:
            word, left = word + 1 if word + 1 < len(mark) else 0, left - 1
        counters[DIFFERS], counters[RETURNED] = word, len(mark) > 0 and not left


@lean_kernel
def record(
    wires: Wires, words: Numbers, agenda: Agenda, now: _Longs, streams: _Longs, out: Numbers
) -> None:
    """Run on, and give each of some streams a row of its words, from the present one on."""
    for column in range(out.shape[1]):
        if column:
            run(wires, words, agenda, now, now[0] + PERIOD * WORD_SLOTS)
        for row in range(len(streams)):
            out[row, column] = words[
                place(wires.streams[streams[row]], now[0] // PERIOD >> WORD_SHIFT)
            ]


class Knowledge(NamedTuple):
    """Rings as in a model. A bit that is neither surely `on` nor surely `off` is not known."""

    on: Numbers
    off: Numbers
    told_on: Numbers  # for each stream, the bits of the next word that need no working out
    told_off: Numbers
    stale: NDArray[np.bool_]  # for each junction


@lean_kernel
def tell(
    tracks: Records, places: Numbers, states: _Words, clock: int, slot: int, known: Knowledge
) -> None:
    """Say what the tracks show in the word from `slot` on, which counts from the first state."""
    for index in range(len(tracks)):
        track, on, off = tracks[index], 0, 0
        cycle, within = divmod(slot - track.start, clock)
        turn = (slot + track.phase) % track.lap
        for bit in range(WORD_SLOTS):
            source = places[track.first + turn]
            shown = not track.span or (0 <= cycle < len(states) and within < track.span)
            if shown and source != JUNK:
                word = states[cycle if track.span else 0, source >> WORD_SHIFT + 1]
                level = (word >> (source >> 1 & WORD_SLOTS - 1) ^ source) & 1
                on, off = on | level << bit, off | (level ^ 1) << bit
            turn = turn + 1 if turn + 1 < track.lap else 0
            cycle, within = (cycle, within + 1) if within + 1 < clock else (cycle + 1, 0)
        known.told_on[track.stream], known.told_off[track.stream] = on, off


@lean_kernel
def deduce(wires: Wires, known: Knowledge, number: int) -> None:
    """Work out word `number` of every stream as far as it can be known, in the way of `solve`."""
    junctions, streams, slot = wires.junctions, wires.streams, number << WORD_SHIFT
    on, off, told_on, told_off, stale = known
    for index in range(len(streams)):
        here, before = place(streams[index], number), place(streams[index], number - 1)
        on[here] = on[before] >> WORD_SLOTS - 1 & ~told_off[index] | told_on[index]
        off[here] = off[before] >> WORD_SLOTS - 1 & ~told_on[index] | told_off[index]
    for index in range(len(stale)):
        stale[index] = True
    restart = 0
    while restart < len(junctions):
        index, restart = restart, len(junctions)
        while index < len(junctions):
            following = index + 1
            if stale[np.uint32(index)]:
                stale[index], junction = False, junctions[index]
                a, b = streams[junction.a], streams[junction.b]
                a_slot, b_slot = slot - junction.a_delay, slot - junction.b_delay
                a_on, a_off = word_from(on, a, a_slot), word_from(off, a, a_slot)
                b_on, b_off = word_from(on, b, b_slot), word_from(off, b, b_slot)
                for output in range(junction.first_output, junction.end_output):
                    stream = streams[output]
                    a_yes, a_no = (a_on, a_off) if stream.when & 1 else (a_off, a_on)
                    b_yes, b_no = (b_on, b_off) if stream.when & 2 else (b_off, b_on)
                    yes = np.int32(a_yes & b_yes & ~told_off[output] | told_on[output])
                    no = np.int32((a_no | b_no) & ~told_on[output] | told_off[output])
                    here = place(stream, number)
                    if on[here] == yes and off[here] == no:
                        continue
                    on[here], off[here] = yes, no
                    if stream.reader != NOBODY and not stream.lag:
                        stale[stream.reader] = True
                        if stream.reader > index - NEAR:
                            following = min(following, stream.reader)
                        else:
                            restart = min(restart, stream.reader)
            index = following
