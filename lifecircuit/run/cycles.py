"""The one loop over clock cycles, with hooks for whatever listens to a circuit or drives it."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from enum import Enum
from types import MappingProxyType
from typing import Protocol

from lifecircuit.machine.cycles.lookout import Lookout, Sighting
from lifecircuit.options import Progress, no_progress

Values = Mapping[str, int]  # bits, by the name of a port or a register

EVERY_CYCLE: Values = MappingProxyType({})
_FIRST_STRETCH = 32  # cycles, after which the state is first compared with an earlier one
_IDLE_SECONDS = 0.02


class Hook:
    """Sees chosen cycles of a run. Compiled code tests `when`, so other cycles cost nothing."""

    reads: Sequence[str] = ()  # outputs, registers and inputs
    when: Values | None = EVERY_CYCLE  # all must hold; None sees no cycle. It may be changed
    passive = False  # it never answers or ends the run, so it may see its cycles a little late
    patient = False  # `poll` may still change an input, so a circuit at rest is waited for
    is_record = False  # it only takes notes, so it is no reason to run on
    done = False  # ends the run in the present cycle

    def see(self, cycle: int, values: Values) -> Values | None:
        """Take what a cycle shows, and perhaps give inputs new values from the next one on."""
        return None

    def poll(self) -> Values | None:
        """Called at least some times a second. It may give inputs new values too."""
        return None


class Until(Hook):
    def __init__(self, wanted: Values):
        self.when = wanted

    def see(self, cycle: int, values: Values) -> None:
        self.done = True


class Clocked(Protocol):
    """A circuit that is read once in each cycle: cells on some engine, or the logic alone."""

    cycle: int  # the next to be read

    @property
    def batch(self) -> int:
        """How many cycles make a moment's work."""

    def begin(self, values: Values) -> None:
        """Give inputs new values for the next cycle."""

    def mark(self, anew: bool) -> None:
        """Forget the marked state, and if asked mark that of the cycle that was read last."""

    def watch(self, count: int, lookout: Lookout) -> tuple[list[Sighting], bool]:
        """Read up to `count` cycles. Also says whether the marked state came back."""


class End(Enum):
    DONE = "a hook ended the run"
    LIMIT = "all the cycles were read"
    REPEATING = "the circuit goes round, and no hook will see anything new"


def run_cycles(
    clocked: Clocked, count: int | None, hooks: Sequence[Hook], progress: Progress = no_progress
) -> End:
    """Read `count` cycles, or any number, and stay in the last one that was read."""
    first, inputs = clocked.cycle, dict[str, int]()
    names = tuple(dict.fromkeys(name for hook in hooks for name in hook.reads))
    places = [[(name, names.index(name)) for name in hook.reads] for hook in hooks]
    stops = sum(1 << number for number, hook in enumerate(hooks) if not hook.passive)
    # Brent's method: the state is marked after stretches that double while nothing happens.
    stretch = _FIRST_STRETCH
    stretch_end = first + stretch
    while not any(hook.done for hook in hooks):
        size = min(clocked.batch, stretch_end - clocked.cycle)
        if count is not None and (size := min(size, first + count - clocked.cycle)) <= 0:
            return End.LIMIT
        eventful = bool(inputs)
        if inputs:
            clocked.begin(inputs)
        triggers = tuple(None if h.when is None else tuple(h.when.items()) for h in hooks)
        sightings, returned = clocked.watch(size, Lookout(triggers, stops, names))
        inputs = {}
        for cycle, fired, values in sightings:
            for number, hook in enumerate(hooks):
                if fired >> number & 1:
                    eventful |= count is not None or not hook.is_record
                    shown = {name: values[place] for name, place in places[number]}
                    inputs.update(hook.see(cycle, shown) or {})
        for hook in hooks:
            inputs.update(hook.poll() or {})
        progress("Running", clocked.cycle - first, count or 0)
        if eventful or inputs:
            clocked.mark(anew=False)
            stretch = max(clocked.batch, _FIRST_STRETCH)
            stretch_end = clocked.cycle + stretch
        elif returned:
            if not any(hook.patient for hook in hooks):
                return End.REPEATING
            time.sleep(_IDLE_SECONDS)
        if clocked.cycle >= stretch_end:
            clocked.mark(anew=True)
            stretch *= 2
            stretch_end = clocked.cycle + stretch
    return End.DONE
