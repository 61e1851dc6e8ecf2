"""A design's state, stepped from one clock edge to the next by generated code."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from lifecircuit.machine.cycles import kernels
from lifecircuit.machine.cycles.code import generate
from lifecircuit.machine.cycles.lookout import NO_LOOKOUT, Lookout, Sighting
from lifecircuit.machine.cycles.native import Native
from lifecircuit.machine.cycles.vector import BITS, ONES, SavedCycle, Words
from lifecircuit.netlist.nodes import Netlist

_STEPS_PER_CALL = 100_000_000  # about 50 ms, between chances to notice Ctrl-C
_MOST_ROWS = 4096
_NO_MARK: Words = np.zeros(0, np.uint32)


class Stepper:
    """Starts with every input 0 and all state at its start value."""

    def __init__(self, netlist: Netlist):
        self.code = code = generate(netlist)
        self._native = Native(code)
        self.batch = max(_STEPS_PER_CALL // (sum(map(len, code.look)) + 50), 1)  # in cycles
        self._words: Words = np.zeros(code.size, np.uint32)
        self._state = self._words[: code.vector.size]
        self._counters = np.zeros(4, np.int64)
        self._aim(NO_LOOKOUT)
        self._start = SavedCycle(0, code.vector.start())
        self.restart()

    def restart(self) -> None:
        self.restore(self._start)

    @property
    def cycle(self) -> int:
        return self._cycle + self._counters.item(kernels.TICKS)

    def save(self) -> SavedCycle:
        return SavedCycle(self.cycle, self._state.copy())

    def restore(self, snapshot: SavedCycle) -> None:
        self._cycle, self._state[:] = snapshot
        self._counters[kernels.TICKS], self._looked = 0, False

    def set(self, values: Mapping[str, int]) -> None:
        """Change inputs, registers or words of memory, in the present cycle."""
        vector = self.code.vector
        for name, value in values.items():
            field = vector.inputs.get(name) or vector.registers.get(name) or self.code.field(name)
            field.set(self._words, value)
        self._looked = False

    def fill(self, memories: Mapping[str, Sequence[int]]) -> None:
        for name, words in memories.items():
            self.code.vector.fill(self._words, name, words)
        self._looked = False

    def get(self, name: str) -> int:
        """An output, a register, an input or a word of memory."""
        if not self._looked:
            self._step(0, NO_LOOKOUT, _NO_MARK)
        return self.code.field(name).get(self._words)

    def seek(self, cycle: int) -> None:
        """Go on to a cycle with the inputs held. If the state goes round, skip whole rounds."""
        stride = min(self.batch, 256)
        while (left := cycle - self.cycle) > 0:
            mark = self.save() if left > stride else SavedCycle(0, _NO_MARK)
            end = self.cycle + min(left, stride)
            while self.cycle < end:
                if self._step(min(end - self.cycle, self.batch), NO_LOOKOUT, mark.state):
                    period = self.cycle - mark.cycle
                    self._cycle += (cycle - self.cycle) // period * period
                    break
            stride *= 2

    def watch(
        self, count: int, lookout: Lookout, mark: Words | None = None
    ) -> tuple[list[Sighting], bool]:
        """Look at up to `count` cycles from the present one on, and stay in the last.

        Gives the cycles that were watched for, and whether the state came back to `mark`.
        """
        first = self.cycle
        returned = self._step(count - 1, lookout, _NO_MARK if mark is None else mark)
        if not (found := self._counters[kernels.ROWS]):
            return [], returned
        ticks, fired, *words = self._rows[:found].T.tolist()
        columns, rest = [], iter(words)
        for field in map(self.code.field, lookout.names):
            column = [0] * found
            for index in range(len(field.words)):
                part, shift = next(rest), BITS * index
                column = (
                    [a | b << shift for a, b in zip(column, part, strict=True)] if index else part
                )
            columns.append(column)
        rows = zip(ticks, fired, *columns, strict=True)
        return [Sighting(first + n, bits, values) for n, bits, *values in rows], returned

    def with_outputs(self, netlist: Netlist) -> Stepper:
        """Another in the same state, for the same design with more outputs."""
        other = Stepper(netlist)
        other.restore(self.save())
        return other

    def find(self, outputs: Sequence[str], most: int) -> int:
        """In how many cycles one of these outputs will be 1, or else `most`. The state is kept."""
        present = self.save()
        cycles = self._tick_until(outputs, most)
        self.restore(present)
        return cycles

    def _tick_until(self, outputs: Sequence[str], most: int) -> int:
        first, stride = self.cycle, 256
        lookout = Lookout(tuple(((name, 1),) for name in outputs), stops=(1 << len(outputs)) - 1)
        while (left := first + most - self.cycle) > 0:
            mark, end = self.save().state, self.cycle + min(left, stride)
            while self.cycle < end:
                found, returned = self.watch(min(end - self.cycle, self.batch) + 1, lookout, mark)
                if found or returned:
                    return self.cycle - first if found else most
            stride *= 2
        return most

    def _aim(self, lookout: Lookout) -> None:
        tests: list[Sequence[int]] = []
        for number, when in enumerate(lookout.triggers):
            if when is not None:
                tests.append((1 << number, 0, 0, 0))  # so that it is known, even with no test
                for name, value in when:
                    for index, word in enumerate(self.code.field(name).words):
                        tests.append((1 << number, word, ONES, value >> BITS * index & ONES))
        columns = [word for name in lookout.names for word in self.code.field(name).words]
        self._lookout, self._tests = lookout, np.array(tests, np.int64).reshape(-1, 4)
        self._columns = np.array(columns, np.int64)
        self._rows = np.empty((_MOST_ROWS, 2 + len(columns)), np.int64)

    def _step(self, ticks: int, lookout: Lookout, mark: Words) -> bool:
        if lookout is not NO_LOOKOUT and lookout != self._lookout:
            self._aim(lookout)
        native, counters = self._native, self._counters
        self._cycle, counters[: kernels.DIFFERS] = self.cycle, 0
        tests = self._tests[:0] if lookout is NO_LOOKOUT else self._tests
        sights = tests, lookout.stops, self._columns, self._rows
        kernels.step(native.look, native.tick, self._words, ticks, *sights, mark, counters)
        self._looked = True
        return bool(counters[kernels.RETURNED])
