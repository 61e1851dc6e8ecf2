"""Work out every stream from the tracks, by a simulation in which a bit may be unknown.

It starts knowing nothing, is told only what is true, and so ends with the one true answer or with
bits that are still unknown.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lifecircuit.machine.cycles import kernels
from lifecircuit.machine.cycles.tracks import Flags, Track
from lifecircuit.machine.cycles.vector import Words
from lifecircuit.machine.gliders.model import WORD_SLOTS, Model, Numbers, record_of

TRACK = record_of("stream", "first", "lap", "phase", "start", "span")


class Deduction:
    def __init__(self, model: Model, tracks: Sequence[Track], clock: int):
        self._wires, self._clock = model.wires, clock
        self._size, self.offsets = len(model.words), [track.offset for track in tracks]
        self.places = np.concatenate([np.zeros(0, np.int32), *(track.places for track in tracks)])
        firsts = np.cumsum([0, *(len(track.places) for track in tracks)])
        self.tracks = np.array(
            [
                (track.stream, first, len(track.places), 0, track.start, track.span)
                for track, first in zip(tracks, firsts, strict=False)
            ],
            TRACK,
        )
        # The streams that no junction makes: guns, silence, and whether each switch is closed.
        self.switches = np.array(list(model.switches.values()), np.int64)
        streams, made = model.wires.streams, len(model.nodes)
        self.given = np.arange(made, len(streams))
        self.levels = model.words[streams["ring"][made:]]

    def run(
        self, states: Words, slot: int, local: int, slots: int,
        changes: Sequence[tuple[int, Flags]], guess: Numbers | None = None,
    ) -> tuple[Numbers, Numbers]:  # fmt: skip
        """The rings so many slots after `slot`, and which of their bits are known.

        The first of `states` is that of the cycle that starts in `slot`, which the rings count as
        `local`. `changes` say which switches are closed, and from how many slots later on.
        """
        on, off = np.zeros((2, self._size), np.int32) if guess is None else (guess.copy(), ~guess)
        told_on, told_off = np.zeros((2, len(self._wires.streams)), np.int32)
        told_on[self.given], told_off[self.given] = self.levels, ~self.levels
        stale = np.ones(len(self._wires.junctions), bool)
        known = kernels.Knowledge(on, off, told_on, told_off, stale)
        tracks, laps = self.tracks.copy(), self.tracks["lap"].tolist()
        tracks["phase"] = [(slot - o) % lap for o, lap in zip(self.offsets, laps, strict=True)]
        closed, opened = np.zeros((2, len(self.switches)), np.int32)
        coming = list(reversed(changes))
        for number in range(local // WORD_SLOTS, (local + slots) // WORD_SLOTS + 1):
            first = number * WORD_SLOTS - local
            closed, opened = closed >> WORD_SLOTS - 1, opened >> WORD_SLOTS - 1
            while coming and coming[-1][0] < first + WORD_SLOTS:
                when, levels = coming.pop()
                onward = np.int32(-1 << when - first)
                closed = closed & ~onward | onward * levels
                opened = opened & ~onward | onward * ~levels
            told_on[self.switches], told_off[self.switches] = closed, opened
            kernels.tell(tracks, self.places, states, self._clock, first, known)
            kernels.deduce(self._wires, known, number)
        return on, on | off
